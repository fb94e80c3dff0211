"""Where exactly the answer turns, as one number, date or time moves."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from selfverify.review.pool import Pool, Probe, mixed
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

    probe: Probe
    across: Probe  # the input after that step
    field: str
    landmark: frozenset[str]  # the words for where that is, such as 30 days after delivery; none if nowhere special
    summary: str
    is_date: bool  # or a time


class _Turn(NamedTuple):
    """Two inputs that differ only at `path`, and have different answers."""

    path: Path
    near: Probe
    far: Probe


def edges_among(probes: Sequence[Probe], pool: Pool) -> list[Edge]:
    """Both sides of the boundaries that these variations crossed."""
    turns = mixed(_turns(pool.shuffled(probes), pool), lambda turn: (column(turn.path), turn.near))[:_TURNS]
    return [
        Edge(
            probe,
            across,
            field_name(path),
            *_described(probe, path, pool),
            not is_number(value_at(pool.record(probe), path)),
        )
        for path, near, far in _narrowed(turns, pool)
        for probe, across in ((near, far), (far, near))
    ]


def landmarks_of(labelled: Sequence[Probe], pool: Pool) -> set[tuple[frozenset[str], object]]:
    """Those that labelled records sit on, each with the answer there."""
    places = [(probe, path) for probe in labelled for path, value in walk(pool.record(probe)) if _is_measure(value)]
    found = {(_described(probe, path, pool)[0], probe.answer is True) for probe, path in spread(places, _LABELLED)}
    return {(landmark, answer) for landmark, answer in found if landmark}


def summary_of(probe: Probe, edges: Sequence[Edge], pool: Pool) -> str | None:
    """What is special about an input. "One day later" would mean nothing to a person who never saw the day before."""
    if own := [edge for edge in edges if edge.probe is probe]:
        return max(own, key=lambda edge: bool(edge.landmark)).summary
    if probe.variation and as_moment(value_at(pool.record(probe), probe.variation.path)):
        return _described(probe, probe.variation.path, pool)[1]
    return probe.variation.change if probe.variation else None


def _is_measure(value: Any) -> bool:
    return (is_number(value) and abs(value) < 1e300) or as_moment(value) is not None


def _turns(probes: Sequence[Probe], pool: Pool) -> Iterator[_Turn]:
    for probe in probes:
        if probe.parent and probe.variation and probe.run and probe.flips:
            path, before, after = probe.variation.path, pool.record(probe.parent), pool.record(probe)
            old, new = value_at(before, path), value_at(after, path)
            is_like = _is_measure(old) and _is_measure(new) and is_number(old) == is_number(new)
            if is_like and replaced(before, path, new) == after:
                yield _Turn(path, probe.parent, probe)


def _narrowed(turns: Sequence[_Turn], pool: Pool) -> list[_Turn]:
    """Bisects all of them at once, until each one's inputs are a day, a minute, a hundredth or 1 apart."""
    done = []
    for _ in range(_HALVINGS):
        wide, calls = [], []
        for turn in turns:
            near, far = pool.record(turn.near), pool.record(turn.far)
            middle = _between(value_at(near, turn.path), value_at(far, turn.path))
            if middle is None:
                done.append(turn)
            elif pool.allows(call := tuple(replaced(near, turn.path, middle).values())):
                wide.append(turn)
                calls.append(call)
        turns = [
            turn._replace(near=probe) if probe.answer == turn.near.answer else turn._replace(far=probe)
            for turn, probe in zip(wide, pool.add(calls), strict=True)
            if probe.run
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


def _described(probe: Probe, path: Path, pool: Pool) -> tuple[frozenset[str], str]:
    """A landmark and a summary. As sets of words, "a 3 days after b" and "b 3 days before a" are one landmark."""
    found, field = pool.varier.landmark(probe.arguments, path), field_name(path)
    if not found:
        return frozenset(), f"{name_of(path)} set to {value_at(pool.record(probe), path)}"
    words = re.sub(r"\[\d+\]", "", f"{field} {found.kind if is_number(found.value) else found.phrase}").split()
    return frozenset(words) - {"before", "after"}, f"{name_of(path)} {found.phrase}"
