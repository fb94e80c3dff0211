"""A question's facts as the lanes of its timeline: data that the page's script draws."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from selfverify.report import answer_facts
from selfverify.report.excerpts import excerpts, quoted

if TYPE_CHECKING:
    from selfverify.qaap.cases import Case
    from selfverify.qaap.results import Candidate, Dropped, Result, Sourced

Lane = dict[str, Any]
Bar = tuple[float | None, float | None]  # in years; None is an open side

_DATE = re.compile(r"\s*(\d{1,4})(?:-(\d\d?)(?:-(\d\d?))?)?\s*")


def lanes(case: Case, result: Result) -> list[Lane]:
    """The question; the facts that meet it, best first; then the others in order of time."""
    kept = [_kept(case, outcome.fact, outcome.state) for outcome in answer_facts.outcomes(result)]
    meeting = [lane for lane in kept if lane["state"] != "ruled out"]
    meeting.sort(key=lambda lane: lane["state"] != "chosen")
    others = [lane for lane in kept if lane["state"] == "ruled out"] + [_dropped(case, gone) for gone in result.dropped]
    others.sort(key=lambda lane: (not lane["bar"], next(filter(None, lane["bar"] or ()), 0)))
    return [_asked(case, result), *(meeting + others or _unscored(case))]


def _asked(case: Case, result: Result) -> Lane:
    anchors = filter(None, (_bar(gone.fact) for gone in result.dropped if gone.condition == "is_the_anchor"))
    earliest_anchor = min(anchors, key=lambda bar: bar[0] or bar[1] or 0, default=None)
    values = answer_facts.stated(case.query or {})
    read = [line for line in case.reading if line.partition(": ")[2] not in values.split("; ")]  # or it says no more
    lane: Lane = {
        "state": "asked",
        "name": " + ".join(case.constraint),
        "values": values,
        "bar": _bar(dict(result.asked)) if result.asked else _bar(case.query) or earliest_anchor,
        "notes": [*(f"Read: {line}" for line in read), *(f"Not understood: {line}" for line in case.unread)],
    }
    match (case.meta or {}).get("events"):
        case [{"quote": str(quote), "meta": dict() | None as meta}, *_]:
            lane |= {"quotes": [quote], "source": answer_facts.place(meta, "a passage")}
    return lane


def _kept(case: Case, fact: Candidate, state: answer_facts.State) -> Lane:
    notes = [_sentence(note) for note in answer_facts.implied(fact)]
    notes += ["Only an implied date rules it out."] if fact.excluded_by == "implied" else []
    notes += [f"In doubt: {fact.note}."] if fact.note else []
    scored = dict(fact.period) if fact.period else {}
    implied = {date.side for date in fact.implied}
    own = {side: day for side, day in scored.items() if day and side not in implied}
    lane = _sourced(case, fact) | {
        "state": state,
        "values": answer_facts.as_scored(fact),
        "notes": notes,
        "bar": _bar(scored),
    }
    if implied:  # only the stated date is drawn solid
        lane["solid"] = next((_bar({"start": day, "end": day}) for day in own.values()), None)
        lane["implied"] = True
    return lane


def _dropped(case: Case, fact: Dropped) -> Lane:
    lane = _sourced(case, fact) | {"values": answer_facts.stated(fact.fact), "bar": _bar(fact.fact)}
    if fact.condition == "is_the_anchor":
        return lane | {"state": "anchor", "notes": ["The question measures from this fact, so it is no answer."]}
    return lane | {"state": "dropped", "notes": [f"Fails this condition: {fact.sentence or fact.condition}"]}


def _unscored(case: Case) -> list[Lane]:
    """The facts of a case that gave no result, as it wrote them."""
    return [
        {
            "state": "not scored",
            "name": _answer(case, fact) or "(blank)",
            "values": answer_facts.stated(fact),
            "bar": _bar(fact),
            "quotes": [str(fact["quote"])] if fact.get("quote") else [],
            "source": answer_facts.place(passage.meta, passage.id or f"passage {index + 1}"),
            "passage": index,
        }
        for index, passage in enumerate(case.passages or ())
        for fact in passage.facts
    ]


def _sourced(case: Case, fact: Sourced) -> Lane:
    text, answer = (case.passages or ())[fact.passage].text, _answer(case, fact.fact)
    written = [day for value in fact.fact.values() if answer_facts.is_period(value) for day in value.values()]
    years = [str(int(found[1])) for day in written if (found := _DATE.fullmatch(str(day)))]
    spans = excerpts(text, fact.span, answer, years)
    quotes = [quoted(text, span, fact.span) for span in spans]
    if fact.quote and not fact.span:
        quotes.insert(0, fact.quote)
    match fact.meta:
        case {"also": {"quote": str(second)}}:
            quotes.append(second)
    missing = "its quote is not in it" if fact.quote else "it never names this answer"
    return {
        "name": answer or "(blank)",
        "quotes": quotes,
        "marks": [answer, *years],
        "source": answer_facts.source(fact) if fact.span else f"{answer_facts.source(fact)} ({missing})",
        "passage": fact.passage,
        "spans": spans,
    }


def _answer(case: Case, fact: dict[str, Any]) -> str:
    return str(fact.get(case.answer_key or "object") or "").strip()


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _bar(value: Any) -> Bar | None:
    """The first dated period inside a query or a fact."""
    if not isinstance(value, dict):
        return None
    bar = _year(value.get("start"), end=False), _year(value.get("end"), end=True)
    return bar if any(bar) else next(filter(None, map(_bar, value.values())), None)


def _year(written: Any, *, end: bool) -> float | None:
    """Near enough to draw: every month has 31 days."""
    if not (found := _DATE.fullmatch(str(written))):
        return None
    year, *rest = (int(part) for part in found.groups() if part)
    units = (1, 1 / 12, 1 / 372)[: 1 + len(rest)]
    return round(year + sum((part - 1) * unit for part, unit in zip(rest, units[1:], strict=True)) + end * units[-1], 4)
