"""A review as plain text: the questions, and how much of the code the labelled records pin down."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from selfverify.report.text import printable

if TYPE_CHECKING:
    from selfverify.review.question import Question, Review


def review_lines(review: Review) -> list[str]:
    lines = [pinned_line(review)]
    if count := len(review.questions):
        lines.append(f"{count} open question{'s' * (count != 1)}, the most telling first:")
    for number, question in enumerate(review.questions, 1):
        first, *rest = question_lines(question)
        lines += ["", f"{number}. {first}", *(f" {line}" for line in rest)]
    return lines


def pinned_line(review: Review) -> str:
    pinned = review.pinned
    if review.skipped and not pinned.edits:
        return printable(f"No questions were sought: {review.skipped}.")
    line = f"The labelled records tell apart {pinned.told_apart} of {pinned.edits} small edits of the code"
    if not pinned.edits:
        line = "No small edit of the code changes any answer"
    elif pinned.branches:
        line += f", and reach {pinned.reached} of its {pinned.branches} branches"
    return printable(f"{line}." + (f" The review is incomplete: {review.skipped}." if review.skipped else ""))


def question_lines(question: Question) -> list[str]:
    """The input is shown whole and as JSON, since a space or a line break may be the very point."""
    outcome = f"the code {question.error}" if question.error else f"{as_text(question.answer)}. Right?"
    lines = [f"{question.summary}: {outcome}"]
    lines += [f"    {name} = {as_text(value)}" for name, value in question.args.items()]
    lines.append(f"  In doubt: {question.doubt}.")
    if question.sentence:
        lines.append(f"  The rule: {question.sentence}")
    return [printable(" ".join(line.split("\n"))) for line in lines]


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
