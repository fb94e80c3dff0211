"""Add to a spec what the user said about an input."""

import json
import re
from pathlib import Path

from selfverify._internal.base import file_errors
from selfverify.errors import InputError
from selfverify.specs import examples as records
from selfverify.specs.model import Example, Rule, Spec


@file_errors()
def add_example(spec: Spec, example: Example) -> None:
    """The rest of the file, BOM and line endings included, stays as it is."""
    rule = spec.rules[example.rule]
    if path := spec.records_path(rule):
        _add_record(path, spec, rule, example)
    elif not example.applies:
        raise InputError(f"{rule.where}: a signature's examples cannot say that it does not apply.")
    else:
        _add_line(rule, example)


def _add_record(path: Path, spec: Spec, rule: Rule, example: Example) -> None:
    """A record that had another label loses it."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    kept = [line if line.endswith(b"\n") else line + b"\n" for line in lines if not _holds(line, rule, example)]
    added = records.as_lines([records.as_row(rule, example.arguments, example, spec.label)])
    records.write(path, b"".join(kept) + added)


def _holds(line: bytes, rule: Rule, example: Example) -> bool:
    try:
        return rule.reader.read_one(json.loads(line.decode("utf-8-sig"))) == example.arguments
    except ValueError:
        return False


def _add_line(rule: Rule, example: Example) -> None:
    file, _, line = rule.examples[-1].where.rpartition(":")
    path, after = Path(file), int(line)
    lines = path.read_bytes().splitlines(keepends=True)
    ending = found[0] if (found := re.search(rb"\r\n?|\n", lines[0])) else b"\n"
    lines[after - 1] = lines[after - 1].rstrip(b"\r\n") + ending + f"- {example}".encode() + ending
    records.write(path, b"".join(lines))
