"""Code with line numbers. It is only parsed, never run."""

import ast
import difflib
import re
from typing import NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.report.text import printable


class CodeLine(NamedTuple):
    number: int
    text: str


class ChangedLine(NamedTuple):
    change: str  # "removed", "added", "same", or "gap" for lines that are left out
    before: int | None
    after: int | None
    text: str


def numbered(code: str) -> list[CodeLine]:
    """As Python counts lines. A character that would reorder or hide the code around it is spelt out."""
    return [CodeLine(number, printable(text)) for number, text in enumerate(re.split(r"\r\n?|\n", code.rstrip()), 1)]


def functions(code: str) -> dict[str, list[CodeLine]]:
    """By name, with their numbers in the whole. An edited winner may not parse, and then has none."""
    try:
        body = parse_module(code).body
    except SyntaxError:
        return {}
    lines = numbered(code)
    return {node.name: lines[node.lineno - 1 : node.end_lineno] for node in body if isinstance(node, ast.FunctionDef)}


def changed_lines(before: str, after: str) -> list[ChangedLine]:
    old, new = numbered(before), numbered(after)
    matcher = difflib.SequenceMatcher(None, [line.text for line in old], [line.text for line in new])
    lines: list[ChangedLine] = []
    for group in matcher.get_grouped_opcodes():
        lines += [ChangedLine("gap", None, None, "…")] if lines else []
        for tag, old_start, old_end, new_start, new_end in group:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if tag == "equal":
                lines += [ChangedLine("same", a.number, b.number, b.text) for a, b in zip(removed, added, strict=True)]
            else:
                lines += [ChangedLine("removed", line.number, None, line.text) for line in removed]
                lines += [ChangedLine("added", None, line.number, line.text) for line in added]
    return lines
