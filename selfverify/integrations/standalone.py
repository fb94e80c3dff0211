"""Export a winner as a plain module and a pytest file, neither of which needs selfverify."""

import ast
import io
import keyword
import math
import sys
import textwrap
from datetime import date
from pathlib import Path
from typing import Any

from selfverify._internal.base import Frozen, Root, file_errors
from selfverify._internal.syntax import parse_module
from selfverify.errors import InputError, VerifierError
from selfverify.records.types import choices
from selfverify.runtime import lock
from selfverify.runtime.catalogue import Catalogue
from selfverify.specs import Example, Rule, load_spec

_WIDTH = 100
_TESTS = '''"""The labelled records of {module}.py, each a test."""

{imports}import pytest

import {module} as verifier

# The arguments by name, then the result.
RECORDS = [
{records}]


@pytest.mark.parametrize(("record", "expected"), RECORDS, ids=range(1, len(RECORDS) + 1))
def test_a_labelled_record(record, expected):
    assert verifier.{function}(*record.values()) {comparison}
'''


class Exported(Frozen):
    module: Path
    tests: Path
    records: int  # labelled ones, each of which is a test


@file_errors()
def export(constraint: str, out: str | Path = ".", *, force: bool = False, root: Root = None) -> Exported:
    """Write NAME.py and test_NAME.py in the folder `out`. The module runs outside the sandbox, so read it first."""
    winner = lock.current_winner(Catalogue(None, root).name(constraint), root)
    spec = winner.spec
    if spec.kind != "plain":
        raise InputError(f'"{spec.name}" is about facts. Only a rule over records can be exported.')
    rule, module = spec.entry_rule, _module_name(spec.name)
    # A lock has a copy of a spec's text, but not of its file of records.
    examples = (load_spec(spec.name, root=root).entry_rule if rule.is_paragraph else rule).labelled
    exported = Exported(module=Path(out, f"{module}.py"), tests=Path(out, f"test_{module}.py"), records=len(examples))
    files = {exported.module: _module(winner, rule), exported.tests: _tests(module, rule, examples)}
    if not force and (there := [str(path) for path in files if path.exists()]):
        raise InputError(f"{' and '.join(there)}: already there. Pass --force to replace, or another --out.")
    Path(out).mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    return exported


def _module_name(name: str) -> str:
    """One that can be imported, and hides no module that the code or its tests need."""
    name = name.replace("-", "_")
    taken = name in sys.stdlib_module_names or name in ("pytest", "conftest") or keyword.iskeyword(name)
    return f"{name}_rule" if taken else name


def _module(winner: lock.Winner, rule: Rule) -> str:
    """The winner's code as it was tested, under a new docstring."""
    about = [
        rule.signature,
        *(winner.spec.paragraph or winner.spec.description or rule.prose).split("\n\n"),
        f"Exported from selfverify. Written by {winner.lock.origin}; evidence: {winner.lock.evidence}. "
        "The arguments must have the types above: nothing here converts them, or limits time and memory.",
    ]
    paragraphs = (textwrap.fill(_in_docstring(paragraph), _WIDTH, break_long_words=False) for paragraph in about)
    text = '"""The rule "' + winner.spec.name + '".\n\n' + "\n\n".join(paragraphs) + '\n"""\n\n'
    return text + _without_docstring(winner.code).lstrip("\n")


def _in_docstring(text: str) -> str:
    """The English stays text: it cannot end the docstring."""
    escaped = " ".join(text.split()).replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in escaped)


def _without_docstring(code: str) -> str:
    """Ours says not to edit the file, which is now the user's own."""
    try:
        tree = parse_module(code)
    except (SyntaxError, ValueError) as error:
        raise VerifierError(f"The winner is not Python: {error}.") from None
    if ast.get_docstring(tree) is None or (len(tree.body) > 1 and tree.body[1].lineno == tree.body[0].end_lineno):
        return code
    return "".join(io.StringIO(code).readlines()[tree.body[0].end_lineno :])


def _tests(module: str, rule: Rule, examples: list[Example]) -> str:
    pairs = [(dict(zip(rule.parameters, each.arguments, strict=True)), each.expected) for each in examples]
    records = "".join(f"    {_source(pair)},\n" for pair in pairs)
    imports = "import datetime\n\n" if "datetime." in records else ""
    if rule.returns is bool:
        comparison = "is expected"
    else:
        comparison = "== pytest.approx(expected, rel=1e-9)" if _holds_floats(rule.returns) else "== expected"
    return _TESTS.format(module=module, function=rule.name, imports=imports, records=records, comparison=comparison)


def _holds_floats(kind: Any) -> bool:
    return float in choices(kind) or kind in (list[float], dict[str, float])


def _source(value: Any) -> str:
    """Python that needs only the datetime module."""
    if isinstance(value, date):
        return f'datetime.{type(value).__name__}.fromisoformat("{value.isoformat()}")'
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_source(key)}: {_source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_source, value))}{',' * (len(value) == 1)})"
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)
