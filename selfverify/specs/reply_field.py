"""Which field of a rule holds a model's reply, and whether the rule sees the reasoning before it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import column_for, reply_field
from selfverify.records.inference import ExampleRow
from selfverify.records.reader import chat_in_cell
from selfverify.records.spellings import folded
from selfverify.specs.markdown import SpecText
from selfverify.specs.model import Rule

_NAMES_THE_TAGS = re.compile(r"</?think(ing)?>|\b(think|thinking|reasoning)[\"'`]? (tag|block|section)", re.IGNORECASE)
_ABOUT_REASONING = re.compile(rf"{_NAMES_THE_TAGS.pattern}|\b(reasoning|thinking|chain.of.thought)\b", re.IGNORECASE)


class ReplyChoice(NamedTuple):
    """What the user said, or what was settled. None is for what was not."""

    field: str | None = None
    reasoning: bool | None = None

    @property
    def front_matter(self) -> dict[str, str]:
        reasoning = None if self.reasoning is None else "shown" if self.reasoning else "hidden"
        return {key: value for key, value in {"reply": self.field, "reasoning": reasoning}.items() if value}


def with_reply(document: SpecText, rule: Rule) -> Rule:
    """The rule, with the field that holds the text under test and whether that comes with the model's reasoning.

    A spec that does not say gets the field that is named like a reply, and the reasoning if its English speaks of it.
    """
    reply, reasoning = document.text("reply") or reply_field(rule.parameters), document.text("reasoning")
    if reply == "none" and reply not in rule.parameters:
        reply = None
    if reply and reply not in rule.parameters:
        raise document.error("reply", f"reply is none, or one of the fields: {', '.join(rule.parameters)}.")
    if reasoning not in (None, "shown", "hidden"):
        raise document.error("reasoning", "reasoning is shown or hidden.")
    sees_reasoning = reasoning == "shown" if reasoning else bool(_ABOUT_REASONING.search(document.body))
    return rule.model_copy(update={"reply": reply, "sees_reasoning": sees_reasoning})


def settled(given: ReplyChoice, fields: dict[str, Any], paragraph: str, rows: Sequence[ExampleRow]) -> ReplyChoice:
    """For a new spec. Only a field's name, or the user, says that it is the reply."""
    field = next((name for name in fields if folded(name) == folded(given.field)), None) if given.field else None
    if given.field and not field:
        raise InputError(f'There is no field "{given.field}" to be the reply. The fields are: {", ".join(fields)}.')
    field = field or reply_field(fields)
    if given.reasoning is None and field:
        return ReplyChoice(field, _is_about_reasoning(paragraph, replies(rows, field)))
    return ReplyChoice(field, given.reasoning)


def updated(given: ReplyChoice, current: SpecText, paragraph: str, rows: Sequence[ExampleRow]) -> ReplyChoice:
    """A rule that has come to be about the reasoning gets to see it."""
    if given.reasoning is None and current.text("reasoning") == "hidden":
        seen = replies(rows, current.text("reply"))
        if _is_about_reasoning(paragraph, seen) and not _is_about_reasoning(current.body, seen):
            return given._replace(reasoning=True)
    return given


def remarks(choice: ReplyChoice, fields: dict[str, Any], paragraph: str, rows: Sequence[ExampleRow]) -> list[str]:
    """Where the user may have meant something else."""
    if not choice.field:
        thinkers = [name for name in fields if any(reply.reasoning for reply in replies(rows, name))]
        return [f"{name} holds reasoning. If it is a model's reply, write reply: {name}." for name in thinkers]
    found = []
    if not choice.reasoning and _ABOUT_REASONING.search(paragraph):
        found.append("The rule will not see a <think> block. If it should, write reasoning: shown.")
    if not choice.reasoning and (cut_off := sum(reply.cut_off for reply in replies(rows, choice.field))):
        found.append(f"{cut_off} of the replies end inside their reasoning. Those fail, and are left out.")
    return found


def replies(rows: Sequence[ExampleRow], field: str | None) -> list[chat.AssistantTurn]:
    if field is None:
        return []
    values = ((row, row.data.get(column_for(field, row.data) or field)) for row in rows)
    found = (chat.reply_of(chat_in_cell(value) if row.cells else value) for row, value in values)
    return [reply for reply in found if reply]


def _is_about_reasoning(paragraph: str, replies: list[chat.AssistantTurn]) -> bool:
    """Where no reply has a <think> block, "reasoning" means what the reply itself explains."""
    have_reasoning = any(reply.reasoning is not None for reply in replies)
    return bool((_ABOUT_REASONING if have_reasoning else _NAMES_THE_TAGS).search(paragraph))
