"""A fact on its way through Check and Match."""

from dataclasses import dataclass
from typing import Any

from selfverify.qaap.cases import Passage


@dataclass
class Item:
    raw: dict[str, Any]  # as the case wrote it
    fact: dict[str, Any]  # as verifiers receive it
    passage: Passage
    index: int  # of the passage
    context: str
    answer: str
    failed: str | None = None  # the first condition that it failed
    claimed: dict[str, Any] | None = None  # `fact` before an ungrounded date was blanked
    note: str | None = None  # why it cannot make an answer verified
    score: float = 0.0
    rank: float = 0.0  # the score with hand-overs settled

    def sourced(self) -> dict[str, Any]:
        passage = self.passage
        where = {"source": passage.source, "passage": self.index, "id": passage.id, "meta": passage.meta}
        return {"fact": self.raw, "quote": self.raw.get("quote"), **where}


def fold(text: str) -> str:
    return text.strip().casefold()
