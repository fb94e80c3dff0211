"""A second opinion from a model that has not seen the code: its own readings of a rule, and edge cases."""

import ast
import contextlib
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from selfverify._internal.templates import renderer
from selfverify.llm import Message, Model, Request, complete, profile_of
from selfverify.records.types import fields_of, may_be_missing, records_in, type_name
from selfverify.records.values import BadValue
from selfverify.review import Proposal
from selfverify.runtime.replies import parse
from selfverify.specs import Rule
from selfverify.specs.model import Example
from selfverify.specs.values import as_record, read_arguments, read_label
from selfverify_sandbox.library import EXPORTS

_READINGS = 3
_CASES = 24
_RECORDS = 4  # the shortest of those that may be shown: they only show what a record looks like
_RECORD_CHARACTERS = 1500
_BLOCK = re.compile(r"^[ \t]*(```+)[^\n`]*\n(.*?)(?:^[ \t]*\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_CASE = re.compile(r'\{\s*"(?:about|args|expected)"')

_render = renderer(Path(__file__).with_name("templates"))


def second_opinions(
    rule: Rule, model: Model, *, shown: Sequence[Example] = (), seed: int = 0
) -> tuple[list[str], list[Proposal]]:
    """The `rivals` and `proposed` of `review`, from one request. No record but those in `shown` is in the prompt.

    Nothing is run here. What cannot be read in the reply is left out, so both lists may be empty. Raises ModelError.
    """
    request = Request(
        messages=(Message(role="user", content=_prompt(rule, shown)),),
        max_tokens=profile_of(model).reply_tokens,
        seed=seed,
    )
    (reply,) = complete(model, request, usable=lambda reply: any(_opinions(rule, reply.text)))
    return _opinions(rule, reply.text)


def _prompt(rule: Rule, shown: Sequence[Example]) -> str:
    records = [
        json.dumps(
            {"args": as_record(rule, example.arguments), "expected": example.expected}, ensure_ascii=False, default=str
        )
        for example in shown
        if example.valid
    ]
    return _render(
        "opinions.j2",
        name=rule.name,
        prose=rule.prose.strip(),
        signature=rule.signature,
        declarations=[_declaration(kind) for kind in records_in(*rule.parameters.values())],
        records=[record for record in sorted(records, key=len)[:_RECORDS] if len(record) <= _RECORD_CHARACTERS],
        shape="{" + ", ".join(f'"{name}": ...' for name in rule.parameters) + "}",
        modules=[name for name in EXPORTS if not name.startswith("_")],
        readings=_READINGS,
        cases=_CASES,
    )


def _declaration(record: Any) -> str:
    fields = [
        f"    {key}: {type_name(kind)}{'  # may be missing' * may_be_missing(record, key)}"
        for key, kind in (fields_of(record) or {}).items()
    ]
    return "\n".join([f"class {type_name(record)}(TypedDict):  # arrives as a plain dict", *fields])


def _opinions(rule: Rule, text: str) -> tuple[list[str], list[Proposal]]:
    text = text.rpartition("</think>")[2].replace("\r\n", "\n")
    blocks = (textwrap.dedent(body) for _, body in _BLOCK.findall(text))
    rivals = [block for block in blocks if _defines(block, rule.name)]
    return rivals[:_READINGS], list(_proposals(rule, text))[: 2 * _CASES]


def _defines(source: str, name: str) -> bool:
    tree = parse(source)
    return bool(tree and any(isinstance(node, ast.FunctionDef) and node.name == name for node in tree.body))


def _proposals(rule: Rule, text: str) -> Iterator[Proposal]:
    """Each case is read by itself, so that one bad case or a reply cut short loses no other."""
    decoder = json.JSONDecoder(strict=False)
    for start in _CASE.finditer(text):
        with contextlib.suppress(ValueError, RecursionError):
            case, _ = decoder.raw_decode(text, start.start())
            if isinstance(case.get("args"), dict):
                arguments = read_arguments(rule, case["args"])
                yield Proposal(arguments=arguments, expected=_verdict(rule, case), about=str(case.get("about") or ""))


def _verdict(rule: Rule, case: dict[str, Any]) -> Any:
    try:
        return read_label(rule, case.get("expected"))
    except BadValue:
        return None
