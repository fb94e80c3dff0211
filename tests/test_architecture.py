"""The directions in which packages import each other, as docs/reference/architecture.md gives them."""

import ast
import functools
import graphlib
import re
from collections import Counter

import pytest

from conftest import ROOT, case, cli_process, write
from selfverify import Verifiers
from selfverify.specs import fields

# A package may also import whatever these may. Every one but the sandbox may import errors.py.
MAY_IMPORT = {
    "sandbox": "",
    "_internal": "errors",
    "language": "_internal",
    "llm": "_internal",
    "records": "_internal",
    "specs": "records language",
    "runtime": "specs sandbox",
    "scoring": "runtime llm",
    "validation": "specs sandbox",
    "review": "validation scoring",
    "synthesis": "llm review",
    "qaap": "llm language runtime",
    "evaluation": "qaap scoring",
    "integrations": "scoring",
    "report": "records",  # to show a conversation; and result types, under TYPE_CHECKING
    "api": "synthesis evaluation integrations report",
}


def module_name(path):
    parts = path.with_suffix("").relative_to(ROOT).parts
    return ".".join(part for part in parts if part not in ("sandbox", "__init__") or part == parts[-1] == "sandbox")


MODULES = {
    module_name(path): path
    for folder in ("selfverify", "sandbox/selfverify_sandbox")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_in(source):
    """The modules of ours that it imports at run time, inside functions too."""
    found, nodes = set(), [ast.parse(source)]
    while nodes:
        match node := nodes.pop():
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                nodes += node.orelse
            case ast.Import(names=names):
                found |= {alias.name for alias in names}
            case ast.ImportFrom(module=module, names=names, level=level):
                assert level == 0, "imports are absolute"
                found |= {name if (name := f"{module}.{alias.name}") in MODULES else module for alias in names}
            case _:
                nodes += ast.iter_child_nodes(node)
    return found & MODULES.keys()


@functools.cache
def imports():
    return {name: imports_in(path.read_text()) for name, path in MODULES.items()}


def package_of(module):
    return "sandbox" if module.startswith("selfverify_sandbox") else module.partition(".")[2].partition(".")[0]


def allowed(package):
    return {package}.union(*map(allowed, MAY_IMPORT.get(package, "").split()))


def test_imports_are_found_however_they_are_written():
    source = """
from selfverify import llm
if TYPE_CHECKING:
    import selfverify.report
def later():
    from selfverify.qaap.facts import Fact
"""
    assert imports_in(source) == {"selfverify.llm", "selfverify.qaap.facts"}


def test_every_package_has_its_directions():
    assert {path.parent.name for path in ROOT.glob("selfverify/*/__init__.py")} <= {*MAY_IMPORT, "cli"}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_import_directions(package):
    pairs = [(name, other) for name, others in imports().items() if package_of(name) == package for other in others]
    assert [pair for pair in pairs if package_of(pair[1]) not in allowed(package)] == []


def test_no_two_classes_share_a_name():
    sources = [path.read_text() for name, path in MODULES.items() if package_of(name) != "sandbox"]
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle():
    graphlib.TopologicalSorter(imports()).prepare()  # its error lists the circle


def test_only_the_models_package_knows_of_the_embedded_model():
    users = {name for name, others in imports().items() if any("llm.embedded" in other for other in others)}
    assert set(map(package_of, users)) == {"llm"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "hypothesis openai jinja2 pydantic"),
        (["verify", ROOT / "examples/time.jsonl"], "hypothesis openai pint distributed multiprocessing rich"),
        (["eval", ROOT / "examples/time.jsonl"], "hypothesis openai pint distributed multiprocessing"),
    ],
)
def test_a_command_imports_only_what_it_uses(arguments, unwanted, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = cli_process(*arguments)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in loaded and not loaded & set(unwanted.split())


def test_the_manuals_field_type_needs_no_other_change(monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference/architecture.md").read_text(), re.DOTALL)
    exec(code, names := {})
    monkeypatch.setitem(fields.NAMED, "version", names["VersionField"]())
    rules = "## known(major: int) -> bool\nAny.\n- known(1) == True\n"
    rules += "## new(minor: int) -> bool\nOver 9.\n- new(1) == False\n"
    write(
        "specs/recent/spec.md", f"---\nformat: 1\nfact: {{release: version}}\ncheck: [known]\nmatch: new\n---\n{rules}"
    )
    code = write(
        "v.py", "def check(*a):\n    return True\ndef match(q, f):\n    return float(f['release']['minor'] > 9)"
    )
    facts = [{"object": "Old", "release": "3.9"}, {"object": "New", "release": "3.11"}]
    with Verifiers(verifier=code) as verifiers:
        assert verifiers.verify(case(facts, constraint="recent", asked={"object": None})).answers == ("New",)
