"""Where exactly the answer turns, as one number, date or time moves."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from selfverify.review.search import Search, Tried, mixed
from selfverify.validation.variations.change import (
    Path,
    column,
    field_name,
    is_number,
    name_of,
    replaced,
    spread,
    value_at,
    walk,
)
from selfverify.validation.variations.moments import as_moment, units_of, written_like

_TURNS = 120
_HALVINGS = 24
_LABELLED = 400  # values of labelled records that are looked at


class Edge(NamedTuple):
    """An input to which one step in one field would give another answer."""

    tried: Tried
    across: Tried  # the input after that step
    field: str
    landmark: frozenset[str]  # the words for where that is, such as 30 days after delivery; none if nowhere special
    summary: str
    is_date: bool  # or a time


class _Turn(NamedTuple):
    """Two inputs that differ only at `path`, and have different answers."""

    path: Path
    near: Tried
    far: Tried


def edges_among(inputs: Sequence[Tried], search: Search) -> list[Edge]:
    """Both sides of the boundaries that these variations crossed."""
    turns = mixed(_turns(search.shuffled(inputs), search), lambda turn: (column(turn.path), turn.near))[:_TURNS]
    return [
        Edge(
            tried,
            across,
            field_name(path),
            *_described(tried, path, search),
            not is_number(value_at(search.record(tried), path)),
        )
        for path, near, far in _narrowed(turns, search)
        for tried, across in ((near, far), (far, near))
    ]


def landmarks_of(labelled: Sequence[Tried], search: Search) -> set[tuple[frozenset[str], object]]:
    """Those that labelled records sit on, each with the answer there."""
    places = [(tried, path) for tried in labelled for path, value in walk(search.record(tried)) if _is_measure(value)]
    found = {(_described(tried, path, search)[0], tried.answer is True) for tried, path in spread(places, _LABELLED)}
    return {(landmark, answer) for landmark, answer in found if landmark}


def summary_of(tried: Tried, edges: Sequence[Edge], search: Search) -> str | None:
    """What is special about an input. "One day later" would mean nothing to a person who never saw the day before."""
    if own := [edge for edge in edges if edge.tried is tried]:
        return max(own, key=lambda edge: bool(edge.landmark)).summary
    if tried.variation and as_moment(value_at(search.record(tried), tried.variation.path)):
        return _described(tried, tried.variation.path, search)[1]
    return tried.variation.change if tried.variation else None


def _is_measure(value: Any) -> bool:
    return (is_number(value) and abs(value) < 1e300) or as_moment(value) is not None


def _turns(inputs: Sequence[Tried], search: Search) -> Iterator[_Turn]:
    for tried in inputs:
        if tried.parent and tried.variation and tried.run and tried.flips:
            path, before, after = tried.variation.path, search.record(tried.parent), search.record(tried)
            old, new = value_at(before, path), value_at(after, path)
            is_like = _is_measure(old) and _is_measure(new) and is_number(old) == is_number(new)
            if is_like and replaced(before, path, new) == after:
                yield _Turn(path, tried.parent, tried)


def _narrowed(turns: Sequence[_Turn], search: Search) -> list[_Turn]:
    """Bisects all of them at once, until each one's inputs are a day, a minute, a hundredth or 1 apart."""
    done = []
    for _ in range(_HALVINGS):
        wide, calls = [], []
        for turn in turns:
            near, far = search.record(turn.near), search.record(turn.far)
            middle = _between(value_at(near, turn.path), value_at(far, turn.path))
            if middle is None:
                done.append(turn)
            elif search.allows(call := tuple(replaced(near, turn.path, middle).values())):
                wide.append(turn)
                calls.append(call)
        turns = [
            turn._replace(near=tried) if tried.answer == turn.near.answer else turn._replace(far=tried)
            for turn, tried in zip(wide, search.add(calls), strict=True)
            if tried.run
        ]
    return done


def _between(first: Any, second: Any) -> Any:
    """None if they are neighbours."""
    if (start := as_moment(first)) and (end := as_moment(second)):
        step = timedelta(**{f"{units_of(first)[0]}s": 1})
        middle = written_like(first, start + int((end - start) / step / 2) * step)
    elif isinstance(first, float) or isinstance(second, float):
        middle = round((first + second) / 2, 2)
    else:
        middle = (first + second) // 2
    return None if middle in (first, second) else middle


def _described(tried: Tried, path: Path, search: Search) -> tuple[frozenset[str], str]:
    """A landmark and a summary. As sets of words, "a 3 days after b" and "b 3 days before a" are one landmark."""
    found, field = search.varier.landmark(tried.arguments, path), field_name(path)
    if not found:
        return frozenset(), f"{name_of(path)} set to {value_at(search.record(tried), path)}"
    words = re.sub(r"\[\d+\]", "", f"{field} {found.kind if is_number(found.value) else found.phrase}").split()
    return frozenset(words) - {"before", "after"}, f"{name_of(path)} {found.phrase}"
