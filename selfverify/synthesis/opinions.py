"""A second opinion from a model that has not seen the code: its own readings of a rule, and edge cases."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selfverify._internal.base import json_text
from selfverify.llm import Message, Model, Request, complete, profile_of
from selfverify.records.values import BadValue
from selfverify.review.question import Proposal
from selfverify.runtime.replies import code_blocks
from selfverify.specs import Example, Rule
from selfverify.synthesis import prompts
from selfverify.synthesis.held_out import Unlabelled

READINGS, CASES = 3, 24  # that a model is asked for
RECORDS, RECORD_CHARACTERS = 4, 1500  # the shortest of those that may be shown: they only show what one looks like
_CASE = re.compile(r'\{\s*"(?:about|args|expected)"')


class Opinions(NamedTuple):
    """Of a model that has not seen the code."""

    readings: Sequence[str] = ()  # its own code for the rule
    cases: Sequence[Proposal] = ()


def second_opinions(rule: Rule, model: Model, *, shown: Sequence[Example] = (), seed: int = 0) -> Opinions:
    """One request, whose prompt has no record but those in `shown`. Raises ModelError.

    Nothing is run here. What cannot be read in the reply is left out, so there may be no opinion at all.
    """
    request = Request(
        messages=(Message(role="user", content=_prompt(rule, shown)),),
        max_tokens=profile_of(model).reply_tokens,
        seed=seed,
    )
    (reply,) = complete(model, request, usable=lambda reply: any(_opinions(rule, reply.text)))
    return _opinions(rule, reply.text)


def _prompt(rule: Rule, shown: Sequence[Example]) -> str:
    rows = [
        {"args": rule.reader.as_record(each.arguments)}
        | ({} if isinstance(each, Unlabelled) else {"expected": each.expected})
        for each in shown
    ]
    records = sorted((json_text(row) for row in rows), key=len)[:RECORDS]
    short = [record for record in records if len(record) <= RECORD_CHARACTERS]
    return prompts.render(
        "opinions.j2",
        rule=rule,
        types=prompts.record_types([rule]),
        records=short or records,
        shape="{" + ", ".join(f'"{name}": ...' for name in rule.parameters) + "}",
        modules=prompts.modules(),
        readings=READINGS,
        cases=CASES,
    )


def _opinions(rule: Rule, text: str) -> Opinions:
    readings = [block for block in code_blocks(text) if re.search(rf"^def {rule.name}\(", block, re.MULTILINE)]
    return Opinions(readings[:READINGS], list(_proposals(rule, text))[: 2 * CASES])


def _proposals(rule: Rule, text: str) -> Iterator[Proposal]:
    """Each case is read by itself, so that one bad case or a reply cut short loses no other."""
    decoder = json.JSONDecoder(strict=False)
    for start in _CASE.finditer(text):
        with contextlib.suppress(ValueError, RecursionError):
            case, _ = decoder.raw_decode(text, start.start())
            if isinstance(case.get("args"), dict):
                arguments = rule.reader.read_one(case["args"])
                yield Proposal(arguments=arguments, expected=_verdict(rule, case), about=str(case.get("about") or ""))


def _verdict(rule: Rule, case: dict[str, Any]) -> Any:
    try:
        return rule.reader.read_label(case.get("expected"), rule.returns)
    except BadValue:
        return None
