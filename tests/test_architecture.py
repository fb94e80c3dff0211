import ast
import re

import pytest

import selfverify
from conftest import ROOT, case, fact, write
from selfverify.specs import load_spec

MAY_IMPORT = {
    "specs": "",
    "llm": "",
    "validation": "specs sandbox",
    "verifiers": "specs sandbox",
    "synthesis": "specs llm validation verifiers sandbox",
    "qaap": "llm specs verifiers",
    "evaluation": "qaap llm specs verifiers sandbox",
    "report": "",
}


def imported(folder):
    """The packages of ours that a folder imports at run time."""
    for path in folder.glob("*.py"):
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


def test_every_public_name_resolves():
    assert all(callable(getattr(selfverify, name)) for name in selfverify.__all__)


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_manuals_examples_work():
    exec(block("api.md", "python"), namespace := {})
    assert namespace["result"].answer == "Lena Voss"
    write("specs/budget/spec.md", block("specs.md", "markdown"))
    assert load_spec("budget").match == "affordable"
    with selfverify.Verifiers() as verifiers:
        assert verifiers.verify(case([fact("Ada", "1990")])).evidence_level == "reference"
