"""The questions of an eval run as the data of its page.

The page reads a short entry for every question when it opens. The rest comes in parts, each read when one of its
questions is opened.
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from selfverify.report import answer_facts
from selfverify.report.shown_values import shown_fields
from selfverify.report.timeline import lanes

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import EvalRow
    from selfverify.qaap.cases import Case

PART = 200  # questions
# A browser opens some tens of megabytes at once. The page says when it has left out what lies past these.
TIMELINE_CHARACTERS = 40_000_000
PASSAGE_CHARACTERS = 20_000_000

IsRight = Callable[[str, Sequence[str]], bool]  # whether an answer is one of the expected ones


class Questions:
    def __init__(self, rows: Iterable[EvalRow], methods: int, is_right: IsRight) -> None:
        """The rows come as a run keeps them: for each record, one for each method."""
        self.entries: list[dict[str, Any]] = []
        self.parts: list[dict[str, Any]] = []
        self.without_timeline = self.without_passages = self.without_why = 0
        self._is_right = is_right
        self._keys: set[str] = set()
        self._timeline_room, self._passage_room = TIMELINE_CHARACTERS, PASSAGE_CHARACTERS
        self._passages: dict[str, int] = {}  # of the last part, each with its place there
        stream = iter(rows)
        while record := list(itertools.islice(stream, methods)):
            self._add(record)

    def _add(self, rows: Sequence[EvalRow]) -> None:
        if len(self.entries) % PART == 0:
            self.parts.append({"details": [], "passages": []})
            self._passages = {}
        main, result = rows[0], rows[0].result
        others = [(row.method, row.result.error or _spelt(row.result.answer), row.em) for row in rows[1:]]
        drawn = next((row for row in rows if row.method == "pipeline"), main)
        timeline = lanes(drawn.case, drawn.result) if drawn.case and drawn.case.query else []
        answers = [*map(str, result.answers), *(answer for _, answer, _ in others)]
        for lane in timeline[1:]:
            answers.append(lane["name"])
            if main.gold and not main.em and self._is_right(lane["name"], main.gold):
                lane["expected"] = True
        timeline[1:] = sorted(timeline[1:], key=lambda lane: (lane["state"] != "chosen", "expected" not in lane))
        self.entries.append(
            {
                "key": self._key(f"line-{result.line}" if result.id is None else str(result.id)),
                "text": main.question or _untitled(main.case),
                "gold": None if main.gold is None else " | ".join(main.gold),
                "answer": _spelt(result.answer),
                "status": result.status,
                "stage": main.lost_at or "right",
                "more": " ".join(dict.fromkeys(filter(None, [*main.types, *answers]))),
            }
        )
        self.without_why += bool(drawn.result.candidates and not drawn.result.why)
        detail = {
            "types": main.types,
            "error": result.error,
            "why": drawn.result.why,
            "whose": None if drawn is main else drawn.method,
            "reason": result.reason,
            "coverage": _spelt(drawn.result.coverage),
            "direct": drawn.case and drawn.case.direct_answer,
            "others": others,
            "fields": shown_fields(main.case.args) if main.case and main.case.args is not None else None,
        }
        self.parts[-1]["details"].append(_without_blanks(detail | self._within_limits(timeline, drawn.case)))

    def _key(self, name: str) -> str:
        """What names the question in the page's address. Ids may repeat."""
        key = f"{name}~{len(self.entries) + 1}" if name in self._keys else name
        self._keys.add(key)
        return key

    def _within_limits(self, timeline: list[dict[str, Any]], case: Case | None) -> dict[str, Any]:
        if not timeline or not case:
            return {}
        timeline = list(map(_without_blanks, timeline))
        if (size := len(json.dumps(timeline))) > self._timeline_room:
            self.without_timeline += 1
            return {"too_long": True}
        self._timeline_room -= size
        passages = [
            (answer_facts.place(passage.meta, passage.id or f"passage {index + 1}"), self._passage(passage.text))
            for index, passage in enumerate(case.passages or ())
        ]
        self.without_passages += any(place is None for _, place in passages)
        return {"lanes": timeline, "passages": passages}

    def _passage(self, text: str) -> int | None:
        """Its place in the part; None if there is no room. Questions about one document share its passages."""
        if text not in self._passages and len(text) <= self._passage_room:
            self._passage_room -= len(text)
            self._passages[text] = len(self._passages)
            self.parts[-1]["passages"].append(text)
        return self._passages.get(text)


def _without_blanks(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value or value == 0}


def _spelt(value: Any) -> str | None:
    return None if value is None else str(value)


def _untitled(case: Case | None) -> str:
    if case and case.query:
        return ", ".join(str(case.query[side]) for side in ("subject", "relation", "object") if case.query.get(side))
    if case and case.args is not None:
        return " · ".join(f"{name}: {value}" for name, value in shown_fields(case.args))
    return "(no question)"
