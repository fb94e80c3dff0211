"""Export a verifier as a plain module and a pytest file, neither of which needs selfverify."""

import contextlib
import keyword
import math
import pprint
import sys
import textwrap
from datetime import date
from pathlib import Path
from typing import Any

from selfverify._internal.base import Frozen, Root, file_errors
from selfverify._internal.replacing import replacing
from selfverify.errors import InputError
from selfverify.integrations.plain_python import has_scope, with_quoted_annotations, without_docstring
from selfverify.integrations.vendoring import reading
from selfverify.records.types import choices
from selfverify.runtime import lock
from selfverify.runtime.catalogue import Catalogue
from selfverify.specs import Example, Rule, load_spec, spec_from_texts
from selfverify.specs.sets import current_set, is_set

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


_SET = '''"""The rules "{name}", exported from selfverify. Each is a module in {folder}."""

import functools
import hashlib
import runpy
from pathlib import Path

FIELDS = {fields}
RULES = {members}


@functools.cache
def _rule(name):
    file, function = RULES[name]
    return runpy.run_path(str(Path(__file__).parent / "{folder}" / file))[function]


{uses}

def {function}(*arguments, **given):
    """False if the record fails a rule, None if no rule applies to it, and otherwise True."""
    record = dict(zip(FIELDS, arguments)) | given
    results = []
    for name, values in _uses(record):
        try:
            if name is None:
                raise ValueError("a part of this instruction has no verifier")
            results.append(_rule(name)(**record | values))
        except Exception as error:
            results.append(error)
    if False in results:
        return False
    for result in results:
        if isinstance(result, Exception):
            raise result
    return True if True in results else None
'''
_ALL_RULES = """def _uses(record):
    return [(name, {}) for name in RULES]
"""
_ROWS = """ROWS = {rows}


def _uses(record):
    words = record[{column!r}].split()  # the instruction, as text
    key = hashlib.sha256(ascii(words).encode()).hexdigest()[-24:]
    if key not in ROWS:
        raise ValueError("this instruction has no verifier")
    return ROWS[key]
"""


class Exported(Frozen):
    module: Path
    tests: Path
    records: int  # labelled ones, each of which is a test


@file_errors()
def export(constraint: str, out: str | Path = ".", *, force: bool = False, root: Root = None) -> Exported:
    """Write NAME.py and test_NAME.py in the folder `out`. The module runs outside the sandbox, so read it first.

    Each rule of a set gets those two files too, in the folder NAME_rules.
    """
    name = Catalogue(None, root).name(constraint)
    exported, files = (_set_files if is_set(name, root) else _rule_files)(name, Path(out), root)
    if not force and (there := [str(path) for path in files if path.exists()]):
        raise InputError(f"{' and '.join(there)}: already there. Pass --force to replace, or another --out.")
    with contextlib.ExitStack() as stack:  # all the files, or none
        for path, text in files.items():
            staged = stack.enter_context(replacing(path))
            staged.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    return exported


def _rule_files(name: str, out: Path, root: Root) -> tuple[Exported, dict[Path, str]]:
    winner = lock.current_winner(name, root)
    if winner.spec.kind != "plain":
        raise InputError(f'"{name}" is about facts. Only a rule over records can be exported.')
    if judged := winner.lock.judged:
        raise InputError(f'"{name}" cannot stand alone, since a model must judge: "{judged[0]:.200}"')
    rule, code = winner.spec.entry_rule, _module(winner, winner.spec.entry_rule)
    return _files(name, rule, code, out, root, may_not_apply=has_scope(winner.code))


def _set_files(name: str, out: Path, root: Root) -> tuple[Exported, dict[Path, str]]:
    rule_set = current_set(name, root)
    rule, folder = spec_from_texts(name, rule_set.spec).entry_rule, f"{_module_name(name)}_rules"
    members, files = {}, dict[Path, str]()
    for member in rule_set.members:
        exported, own = _rule_files(member.name, out / folder, rule_set.folder)
        members[member.name] = exported.module.name, lock.current_winner(member.name, rule_set.folder).spec.entry
        files |= own
    rows = {
        key: [*((use.rule, use.values) for use in uses), *([(None, {})] if key in rule_set.unchecked else [])]
        for key, uses in rule_set.rows.items()
        if uses
    }
    code = _SET.format(
        name=name,
        function=rule.name,
        folder=folder,
        fields=list(rule.parameters),
        members=pprint.pformat(members, sort_dicts=False),
        uses=_ROWS.format(rows=pprint.pformat(rows), column=rule_set.column) if rule_set.column else _ALL_RULES,
    )
    exported, own = _files(name, rule, code, out, root, may_not_apply=True)
    return exported, own | files


def _files(
    name: str, rule: Rule, code: str, out: Path, root: Root, *, may_not_apply: bool
) -> tuple[Exported, dict[Path, str]]:
    # A lock has a copy of a spec's text, but not of its file of records.
    examples = (load_spec(name, root=root).entry_rule if rule.examples_file else rule).labelled
    module = _module_name(name)
    exported = Exported(module=out / f"{module}.py", tests=out / f"test_{module}.py", records=len(examples))
    return exported, {exported.module: code, exported.tests: _tests(module, rule, examples, may_not_apply)}


def _module_name(name: str) -> str:
    """One that can be imported, and hides no module that the code or its tests need."""
    name = name.replace("-", "_")
    taken = name in sys.stdlib_module_names or name in ("pytest", "conftest") or keyword.iskeyword(name)
    return f"{name}_rule" if taken else name


def _module(winner: lock.Winner, rule: Rule) -> str:
    """The verifier's code as it was tested, under a new docstring."""
    about = [
        rule.signature,
        *(winner.spec.paragraph or winner.spec.description or rule.prose).split("\n\n"),
        f"Exported from selfverify. Written by {winner.lock.origin}. "
        "A field that cannot be read as its type raises ValueError. Nothing here limits time or memory."
        + " The result is None for a record that the rule does not apply to."
        * has_scope(winner.code),
    ]
    paragraphs = (textwrap.fill(_in_docstring(paragraph), _WIDTH, break_long_words=False) for paragraph in about)
    text = '"""The rule "' + winner.spec.name + '".\n\n' + "\n\n".join(paragraphs) + '\n"""\n\n'
    return (
        text
        + with_quoted_annotations(without_docstring(winner.code)).strip("\n")
        + "\n"
        + reading(rule, has_scope(winner.code))
    )


def _in_docstring(text: str) -> str:
    """The English stays text: it cannot end the docstring."""
    escaped = " ".join(text.split()).replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in escaped)


def _tests(module: str, rule: Rule, examples: list[Example], may_not_apply: bool) -> str:
    pairs = [(dict(zip(rule.parameters, each.arguments, strict=True)), each.expected) for each in examples]
    records = "".join(f"    {_source(pair)},\n" for pair in pairs)
    imports = "import datetime\n\n" if "datetime." in records else ""
    if rule.returns is bool and may_not_apply:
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
