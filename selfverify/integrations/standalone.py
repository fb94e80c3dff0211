"""Export a winner as a plain module and a pytest file, neither of which needs selfverify."""

import ast
import builtins
import contextlib
import dataclasses
import io
import itertools
import keyword
import math
import sys
import textwrap
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from selfverify._internal.base import Frozen, Root, file_errors
from selfverify._internal.files import replacing
from selfverify._internal.syntax import parse_module
from selfverify.errors import InputError, VerifierError
from selfverify.integrations.vendoring import namespace_of, vendored
from selfverify.records.types import choices, fields_of, may_be_missing, records_in, type_name
from selfverify.runtime import lock
from selfverify.runtime.catalogue import Catalogue
from selfverify.scoring.clauses import APPLIES
from selfverify.specs import Example, Rule, load_spec
from selfverify.specs.sets import is_set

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


_READING = """

# The rule ends here. The rest reads a raw record by the fields' types, as selfverify does, and then calls it.


{vendored}

def _reading(tested):
    import ast
    import functools

    types, records = {types}, {{}}

    def parsed(text):
        return types.parse_type(ast.parse(text, mode="eval").body, records)

    for name, (fields, optional) in {records!r}.items():
        kinds = {{key: parsed(text) for key, text in fields.items()}}
        records[name] = types.record_type(name, kinds, frozenset(optional))
    fields = {{name: parsed(text) for name, text in {fields!r}.items()}}
    reader = {reader}.RecordReader(fields, {settings})

    @functools.wraps(tested)
    def rule(*arguments, **given):
        record = dict(zip(fields, arguments)) | given
        missing = [name for name in fields if not {columns}.FieldSources().finds(name, [record])]
        if missing or len(arguments) > len(fields):
            raise TypeError(f"{name} takes {{', '.join(fields)}}")
        try:
            values = reader.read_one(record)
        except {values}.CutOff:
            return {cut_off}
        except {values}.BadValue as problem:
            raise ValueError(problem.described) from None
        return {result}

    return rule


{name} = _reading({name})
"""
_VENDORED = {name: f"selfverify.records.{name}" for name in ("types", "values", "columns", "reader")}
_USED = ("parse_type", "record_type", "RecordReader", "FieldSources", "CutOff", "BadValue")


class Exported(Frozen):
    module: Path
    tests: Path
    records: int  # labelled ones, each of which is a test


@file_errors()
def export(constraint: str, out: str | Path = ".", *, force: bool = False, root: Root = None) -> Exported:
    """Write NAME.py and test_NAME.py in the folder `out`. The module runs outside the sandbox, so read it first."""
    name = Catalogue(None, root).name(constraint)
    if is_set(name, root):
        raise InputError(f'"{name}" is a set of rules. Export one of them: cd generated/{name}, then name the rule.')
    winner = lock.current_winner(name, root)
    if judged := winner.lock.judged:
        raise InputError(
            f'"{name}" cannot stand alone: a model judges "{judged[0]:.200}", which code would pass unread.'
        )
    spec = winner.spec
    if spec.kind != "plain":
        raise InputError(f'"{spec.name}" is about facts. Only a rule over records can be exported.')
    rule, module = spec.entry_rule, _module_name(spec.name)
    # A lock has a copy of a spec's text, but not of its file of records.
    examples = (load_spec(spec.name, root=root).entry_rule if rule.examples_file else rule).labelled
    exported = Exported(module=Path(out, f"{module}.py"), tests=Path(out, f"test_{module}.py"), records=len(examples))
    files = {
        exported.module: _module(winner, rule),
        exported.tests: _tests(module, rule, examples, _has_scope(winner.code)),
    }
    if not force and (there := [str(path) for path in files if path.exists()]):
        raise InputError(f"{' and '.join(there)}: already there. Pass --force to replace, or another --out.")
    with contextlib.ExitStack() as stack:  # both files, or neither
        for path, text in files.items():
            staged = stack.enter_context(replacing(path))
            staged.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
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
        f"Exported from selfverify. Written by {winner.lock.origin}. "
        "A field that cannot be read as its type raises ValueError. Nothing here limits time or memory."
        + " The result is None for a record that the rule does not apply to."
        * _has_scope(winner.code),
    ]
    paragraphs = (textwrap.fill(_in_docstring(paragraph), _WIDTH, break_long_words=False) for paragraph in about)
    text = '"""The rule "' + winner.spec.name + '".\n\n' + "\n\n".join(paragraphs) + '\n"""\n\n'
    return (
        text
        + _with_quoted_annotations(_without_docstring(winner.code)).strip("\n")
        + "\n"
        + _reading(rule, winner.code)
    )


def _reading(rule: Rule, code: str) -> str:
    reader = rule.reader
    settings = {each.name: getattr(reader, each.name) for each in dataclasses.fields(reader) if each.name != "fields"}
    records = {}
    for record in records_in(*reader.fields.values()):
        fields = {key: type_name(kind) for key, kind in (fields_of(record) or {}).items()}
        records[type_name(record)] = fields, [key for key in fields if may_be_missing(record, key)]
    return _READING.format(
        vendored=vendored(_VENDORED.values(), _USED),
        name=rule.name,
        records=records,
        fields={name: type_name(kind) for name, kind in reader.fields.items()},
        settings=", ".join(f"{name}={value!r}" for name, value in settings.items()),
        result=f"tested(*values) if {APPLIES}(*values) else None" if _has_scope(code) else "tested(*values)",
        cut_off=False if rule.returns is bool else None,
        **{name: namespace_of(module) for name, module in _VENDORED.items()},
    )


def _has_scope(code: str) -> bool:
    return any(isinstance(node, ast.FunctionDef) and node.name == APPLIES for node in parse_module(code).body)


def _with_quoted_annotations(code: str) -> str:
    """The sandbox ignores annotations, so they may name what the code never imports. As text they do no harm."""
    tree, source = parse_module(code), code.encode()
    starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    for node in sorted(_unsafe_annotations(tree), key=lambda node: (node.lineno, node.col_offset), reverse=True):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        source = source[:start] + repr(ast.unparse(node)).encode() + source[end:]
    return source.decode()


def _unsafe_annotations(tree: ast.Module) -> Iterator[ast.expr]:
    """All but those whose every name is built in, or is imported by then. Dataclasses read some of those."""
    known = set(vars(builtins))
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            known |= {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        for node in ast.walk(statement):
            annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
            if annotation and not isinstance(annotation, ast.Constant) and not _is_evaluable(annotation, known):
                yield annotation
        if isinstance(statement, ast.ClassDef):
            known.add(statement.name)


def _is_evaluable(annotation: ast.expr, known: set[str]) -> bool:
    """Not `"Item" | None`, nor `datetime.date`, whose first name may be the module or the class."""
    for node in ast.walk(annotation):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text or isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id not in known):
            return False
    return True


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


def _tests(module: str, rule: Rule, examples: list[Example], has_scope: bool) -> str:
    pairs = [(dict(zip(rule.parameters, each.arguments, strict=True)), each.expected) for each in examples]
    records = "".join(f"    {_source(pair)},\n" for pair in pairs)
    imports = "import datetime\n\n" if "datetime." in records else ""
    if rule.returns is bool and has_scope:
        comparison = "in ((True, None) if expected else (False,))"
    elif rule.returns is bool:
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
