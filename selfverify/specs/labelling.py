"""Add to a spec what the user said about an input."""

import json
import re
from pathlib import Path

from selfverify._internal.base import file_errors
from selfverify.records.inference import ExampleRow
from selfverify.specs import examples as records
from selfverify.specs.load import records_path
from selfverify.specs.model import Example, Rule, Spec


@file_errors()
def add_example(spec: Spec, example: Example) -> None:
    """The rest of the file, BOM and line endings included, stays as it is."""
    rule = spec.rules[example.rule]
    if path := records_path(spec, rule):
        _add_record(path, spec, rule, example)
    else:
        _add_line(rule, example)


def _add_record(path: Path, spec: Spec, rule: Rule, example: Example) -> None:
    """A record that had another label loses it."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    kept = [line if line.endswith(b"\n") else line + b"\n" for line in lines if not _holds(line, spec, rule, example)]
    added = records.as_lines([records.as_row(rule, example.arguments, example, spec.label)])
    replace_file(path, b"".join(kept) + added)


def _holds(line: bytes, spec: Spec, rule: Rule, example: Example) -> bool:
    try:
        row = ExampleRow("", json.loads(line.decode("utf-8-sig")))
    except ValueError:
        return False
    return records.read_row(rule, row, spec.label)[0] == example.arguments


def _add_line(rule: Rule, example: Example) -> None:
    file, _, line = rule.examples[-1].where.rpartition(":")
    path, after = Path(file), int(line)
    lines = path.read_bytes().splitlines(keepends=True)
    ending = found[0] if (found := re.search(rb"\r\n?|\n", lines[0])) else b"\n"
    lines[after - 1] = lines[after - 1].rstrip(b"\r\n") + ending + f"- {example}".encode() + ending
    replace_file(path, b"".join(lines))


def replace_file(path: Path, content: bytes) -> None:
    """A crash leaves the old content or the new, never a part."""
    path = path.resolve()
    staged = path.with_name(f"{path.name}.new")
    staged.write_bytes(content)
    staged.replace(path)
