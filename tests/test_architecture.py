import ast
import re

import pytest

from conftest import ROOT, cli, write
from selfverify.specs import load_spec

MAY_IMPORT = {
    "specs": "language",
    "llm": "",
    "language": "specs qaap",
    "validation": "specs sandbox",
    "runtime": "specs sandbox",
    "synthesis": "specs llm validation runtime sandbox",
    "qaap": "llm specs language runtime evaluation",
    "evaluation": "qaap llm specs language runtime sandbox",
    "report": "",
}


def imported(folder):
    """The packages of ours that a folder imports at run time."""
    for path in folder.rglob("*.py"):
        body = [
            node for node in ast.parse(path.read_text()).body if not ast.unparse(node).startswith("if TYPE_CHECKING")
        ]
        for node in (node for statement in body for node in ast.walk(statement)):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [*names, *([node.module] if isinstance(node, ast.ImportFrom) else [])]:
                if found := re.match(r"selfverify[._](\w+)", name):
                    yield found[1]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_import_directions(package):
    used = {name for name in imported(ROOT / "selfverify" / package) if not name.startswith("_")}
    assert used <= {package, "errors", *MAY_IMPORT[package].split()}


def test_the_sandbox_stands_alone():
    assert set(imported(ROOT / "sandbox/selfverify_sandbox")) == {"sandbox"}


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
    done = cli(*arguments)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in loaded and not loaded & set(unwanted.split())


@pytest.mark.parametrize("page", ["specs.md", "tutorials.md"])
def test_the_manuals_specs_load(page):
    blocks = re.findall(r"```markdown\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    for block in blocks:
        write("specs/shown/spec.md", block)
        assert load_spec("shown").entry_points
    assert blocks
