"""The search for telling inputs: the user's records, their variations, and variations of the promising ones."""

import random
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from selfverify.records.reader import Arguments
from selfverify.review.shorten import shortened
from selfverify.specs import Rule
from selfverify.validation.variations.change import Topic, size_of
from selfverify.validation.variations.varier import Variation, Varier

T = TypeVar("T")

_FEWEST_PARENTS = 4  # share a budget, however many variations each has


class Run(NamedTuple):
    """What code does with an input."""

    answer: Any
    branches: int = 0  # bit 2n is set if condition n was false at some point, and bit 2n + 1 if it was true
    unmet: tuple[str, ...] = ()  # the sentences of the clauses that it fails
    scope: Literal["tested", "nothing to test", "does not apply"] = "tested"

    @property
    def path(self) -> Hashable:
        """Equal for inputs that the code treats in the same way."""
        return self.branches, self.unmet, self.scope


Runner = Callable[[Sequence[Arguments]], list[Run | None]]


@dataclass(eq=False)
class Tried:
    arguments: Arguments
    run: Run | None  # None if the code fails
    parent: "Tried | None" = None
    variation: Variation | None = None  # how it came from its parent

    @property
    def answer(self) -> Any:
        return self.run and self.run.answer

    @property
    def topic(self) -> Topic | None:
        return self.variation.topic if self.variation else None

    @cached_property
    def size(self) -> float:
        return size_of(self.arguments)

    @cached_property
    def flips(self) -> bool:
        return self.parent is not None and self.answer != self.parent.answer

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0


def mixed(items: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """The first of each sort, then the second of each, and so on."""
    sorts: dict[Hashable, list[T]] = {}
    for item in items:
        sorts.setdefault(key(item), []).append(item)
    return [item for item in chain.from_iterable(zip_longest(*sorts.values())) if item is not None]


def batches(inputs: Sequence[Tried], size: float) -> Iterator[list[Tried]]:
    """Each ends with the input that brings it to this size."""
    batch: list[Tried] = []
    total = 0.0
    for tried in inputs:
        batch.append(tried)
        if (total := total + tried.size) >= size:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch


class Search:
    """`run` calls the code under study. Only `fields` vary, or else any. `allows` says which inputs can occur.

    `literals` are texts in the code, which may be choices that no record has yet.
    """

    def __init__(
        self,
        rule: Rule,
        run: Runner,
        *,
        fields: Collection[str] | None = None,
        literals: Collection[str] = (),
        allows: Callable[[Arguments], bool] = lambda arguments: True,
        seed: int = 0,
    ) -> None:
        self._names, self._run, self.allows = list(rule.parameters), run, allows
        self.varier = Varier(rule, fields, literals, natural=True)
        self._fixed = [at for at, name in enumerate(self._names) if fields is not None and name not in fields]
        self._random = random.Random(seed)
        self._by_input: dict[str, Tried] = {}
        self.families: dict[Tried, list[Tried]] = {}  # the variations of each input that has been varied

    @property
    def inputs(self) -> list[Tried]:
        return list(self._by_input.values())

    def record(self, tried: Tried) -> dict[str, Any]:
        return dict(zip(self._names, tried.arguments, strict=True))

    def add(self, calls: Sequence[Arguments]) -> list[Tried]:
        """What happens with each, new or not."""
        fresh = {repr(call): call for call in calls if repr(call) not in self._by_input}
        for (key, call), run in zip(fresh.items(), self._run(list(fresh.values())), strict=True):
            self._by_input[key] = Tried(call, run)
        return [self._by_input[repr(call)] for call in calls]

    def vary(self, parents: Iterable[Tried], budget: float) -> list[Tried]:
        """Adds the variations of each in turn, until their sizes come to `budget`. Returns the new ones."""
        added: list[Tried] = []
        share = budget / _FEWEST_PARENTS
        for parent in parents:
            if budget <= 0:
                break
            if parent in self.families or parent.run is None:
                continue
            size = size_of(parent.arguments) + 2
            found = {repr(each.arguments): each for each in self.varier.of(parent.arguments)}
            fresh = [each for key, each in found.items() if key not in self._by_input and self.allows(each.arguments)]
            if len(fresh) > (most := int(min(budget, share) / size) + 1):
                fresh = mixed(self.shuffled(fresh), lambda each: (each.path, each.kind))[:most]
            runs = self._run([each.arguments for each in fresh])
            family = [Tried(each.arguments, run, parent, each) for each, run in zip(fresh, runs, strict=True)]
            self._by_input |= {repr(tried.arguments): tried for tried in family}
            self.families[parent] = family
            added += family
            budget -= min(size * max(len(found), 1), share)
        return added

    def shortest(self, tried: Tried) -> Tried:
        """A short form that the code treats alike."""

        def keeps(calls: list[Arguments]) -> list[bool]:
            return [run == tried.run and self.allows(call) for call, run in zip(calls, self._run(calls), strict=True)]

        return self.add([shortened(tried.arguments, keeps, fixed=self._fixed)])[0]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self._random.sample(items, len(items))

    def promising(self, inputs: Sequence[Tried]) -> list[Tried]:
        """Inputs worth varying further: those just across a boundary and those on a path of their own, well mixed."""
        known = {parent.run and parent.run.path for parent in self.families}
        usable = [tried for tried in self.shuffled(inputs) if tried.run]
        novel = mixed((p for p in usable if p.run and p.run.path not in known), lambda p: p.run and p.run.path)[:6]
        across = mixed((p for p in usable if p.flips), lambda p: (p.answer is True, p.topic))
        beside = mixed((p for p in usable if p.answer and not p.flips), lambda p: p.topic)
        return [tried for row in zip_longest(across[::2], novel, across[1::2], beside) for tried in row if tried]
