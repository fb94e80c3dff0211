"""The installed package, from a wheel and from a git URL, works in an empty folder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile

import pytest
from packaging.requirements import Requirement

from conftest import ROOT, completion


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("system", "machine", "kernel", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP Debian 6.1.76-1", True),
        ("linux", "aarch64", "#1 SMP", True),
        ("linux", "armv7l", "#1 SMP", False),
        ("linux", "ppc64le", "#1 SMP", False),
        ("darwin", "arm64", "Darwin Kernel Version 24.1.0", True),
        ("darwin", "x86_64", "Darwin Kernel Version 22.6.0", True),
        ("darwin", "x86_64", "Darwin Kernel Version 21.6.0", False),
        ("win32", "AMD64", "10.0.22631", True),
        ("win32", "ARM64", "10.0.22631", False),
        ("freebsd14", "amd64", "FreeBSD 14.1", False),
    ],
)
def test_compiled_packages_are_required_only_where_they_have_wheels(system, machine, kernel, has_wheel):
    declared = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    platform = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel}
    required = [each for each in declared if not each.marker or each.marker.evaluate(platform)]
    assert any(each.name == "xllamacpp" for each in required) == has_wheel
    (splitter,) = (each.specifier for each in required if each.name == "sentencex")
    assert has_wheel or system == "darwin" or "1.0.32" not in splitter


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, tmp_path, server):
    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "runs", "__pycache__"))
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, copy)
        (target,) = tmp_path.glob("*.whl")
        assert all(name.startswith("selfverify") for name in zipfile.ZipFile(target).namelist())
    else:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m all"):
            run("git", *command.split(), cwd=copy)
        target = f"git+{copy.as_uri()}"
    venv.create(tmp_path / "env")
    site = sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"})
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, target)
    # The dependencies are borrowed. A folder named in a .pth file has its own .pth files, so the checkout, ignored.
    (tmp_path / site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(copy)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    assert run(python, "-c", "import selfverify_sandbox as s; print(s.__file__)").startswith(site)

    cases = ROOT / "examples/time.jsonl"
    built_in = run(python, "-m", "selfverify", "verify", cases)
    assert '"verified"' in built_in
    if source != "wheel":  # both hold the same files
        return
    server.play = [completion("".join((ROOT / f"specs/{name}/reference.py").read_text() for name in ("text", "time")))]
    by_steps = ["--model", "m", "--base-url", server.url, "--profile", "small"]
    run(python, "-m", "selfverify", "synthesize", "--constraint", "time", *by_steps)
    assert json.loads((tmp_path / "work/generated/time/lock.json").read_text())["origin"]["model"] == "m"
    assert run(python, "-m", "selfverify", "verify", cases) == built_in
