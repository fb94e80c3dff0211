"""A review as plain text: the questions, and how many deliberate mistakes the labelled records caught."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from selfverify.report import conversation
from selfverify.report.shown_values import as_json
from selfverify.report.text import counted, printable

if TYPE_CHECKING:
    from selfverify.review.question import Question, Review


def review_lines(review: Review) -> list[str]:
    lines = [pinned_line(review)]
    if review.questions:
        lines.append(f"{counted(len(review.questions), 'open question')}, the most telling first:")
    elif not review.skipped:
        lines.append("The search found nothing to ask about.")
    for number, question in enumerate(review.questions, 1):
        first, *rest = question_lines(question)
        lines += ["", f"{number}. {first}", *(f" {line}" for line in rest)]
    if review.unasked:
        lines += ["", f"The code passes {counted(len(review.unasked), 'more input')} that should probably fail:"]
        lines += [_safe(f"  {question.summary}: {as_json(question.args)}") for question in review.unasked]
    return lines


def pinned_line(review: Review) -> str:
    pinned = review.pinned
    if review.skipped and not pinned.edits:
        return printable(f"No questions were sought: {review.skipped}.")
    line = f"The labelled records caught {pinned.told_apart} of {pinned.edits} deliberate mistakes in the code."
    if not pinned.edits:
        line = "No deliberate mistake in the code changed any verdict."
    elif not pinned.reached and not pinned.told_apart:
        line = "No labelled record would catch a mistake in the code yet."
    return printable(line + (f" The search is incomplete: {review.skipped}." if review.skipped else ""))


def question_lines(question: Question) -> list[str]:
    lines = [f"{question.summary}: {_verdict(question)}" if question.summary else _verdict(question)]
    lines += [f"    {line}" for line in record_lines(question.args, question.turns)]
    if question.sentence:
        lines.append(f"  The rule: {question.sentence}")
    if question.doubt:
        lines.append(f"  Asked because {question.doubt}.")
    return list(map(_safe, lines))


def record_lines(args: Mapping[str, Any], turns: Collection[int] = (), width: int | None = None) -> list[str]:
    """A value is shown as JSON, since a space or a line break may be the very point. A conversation is shown as one."""
    lines = []
    for name, value in args.items():
        if said := conversation.turns_of(value, turns):
            lines += [f"{name}:", *conversation.as_lines(said)]
        else:
            lines.append(f"{name} = {cut(as_json(value), width) if width else as_json(value)}")
    return lines


def cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width // 2]} … {text[-width // 2 :]}"


def _verdict(question: Question) -> str:
    if question.error:
        return f"the code {question.error}"
    if not question.applies:
        return "the rule does not apply to this record. Is that right?"
    if isinstance(question.answer, bool):
        return f"this record {'passes' if question.answer else 'fails'}. Is that right?"
    return f"the result is {as_json(question.answer)}. Is that right?"


def _safe(line: str) -> str:
    return printable(line.replace("\n", " "))
