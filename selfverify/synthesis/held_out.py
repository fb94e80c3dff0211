"""Choose the records that prompts show. Some labelled ones stay out, to test what the model has not seen."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

from selfverify._internal.base import digest
from selfverify.llm import Profile
from selfverify.records.types import show, show_call
from selfverify.specs import Example, Rule, Spec
from selfverify.synthesis.long_records import Excerpts

SHOWN_RECORDS = 6  # in the first prompt
LONG_RECORDS = 4  # that share the room, if they must be cut
RESERVED_SHARE = 0.25  # of the records, which no repair may use up
ALIKE = 0.7  # an input that shares this much of a record's words gives that record away


def record_id(rule: str, arguments: tuple[Any, ...]) -> str:
    return digest(f"{rule} {arguments!r}")[:10]


def with_records(spec: Spec) -> list[Rule]:
    """The rules that have a file of records. A signature's few examples are part of its English."""
    return [rule for rule in spec.rules.values() if rule.examples_file]


class Unlabelled(Example):
    """A real record whose result nobody gave."""

    def __str__(self) -> str:
        return show_call(self.rule, self.arguments)


class HeldOut:
    def __init__(self, spec: Spec, profile: Profile) -> None:
        # A model that needs steps is also slow to read, and is confused by long inputs.
        self.room = 700 if profile.needs_steps else profile.context_tokens  # characters of records in a prompt
        self._cuts = not profile.needs_steps
        self.shown: set[str] = set()
        self._reserved = {rule.name: int(RESERVED_SHARE * len(rule.labelled)) for rule in with_records(spec)}

    def guards(self, rule: Rule) -> bool:
        return rule.name in self._reserved

    def first_records(self, rule: Rule) -> list[Example]:
        """Short labelled ones with each result in turn, and at most half of those. Then unlabelled ones."""
        by_result: dict[str, list[Example]] = {}
        for example in sorted(rule.labelled, key=lambda example: (len(str(example)), str(example))):
            by_result.setdefault(show(example.expected), []).append(example)
        in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_result.values())))
        labelled = itertools.islice(in_turn, min(SHOWN_RECORDS, (len(rule.labelled) + 1) // 2))
        records = [*labelled, *(Unlabelled(rule=rule.name, arguments=arguments) for arguments in rule.unlabelled)]
        if self._cuts and sum(len(str(record)) for record in records[:SHOWN_RECORDS]) > self.room:
            return self._excerpts(rule, records)
        chosen, characters = [], self.room
        for record in records[:SHOWN_RECORDS]:
            if len(str(record)) <= characters and self._may_show(rule, record):
                characters -= len(str(record))
                chosen.append(record)
        return chosen

    def _excerpts(self, rule: Rule, records: list[Example]) -> list[Example]:
        """Of the records that between them show most of what the rule speaks of."""
        excerpts, chosen = Excerpts(rule.prose), []
        for _ in range(min(LONG_RECORDS, len(records))):
            record = max(records, key=lambda record: excerpts.news(record.arguments))
            records = [other for other in records if other is not record]
            if self._may_show(rule, record):
                cut = excerpts.of(record.arguments, self.room // (LONG_RECORDS + 1))
                chosen.append(record.model_copy(update={"arguments": cut}))
        return chosen

    def _may_show(self, rule: Rule, record: Example) -> bool:
        return isinstance(record, Unlabelled) or self.reveal(rule, record.arguments)

    def cut(self, rule: Rule, arguments: tuple[Any, ...], room: int) -> tuple[Any, ...]:
        return Excerpts(rule.prose).of(arguments, room * 4 // 5) if self._cuts else arguments  # its marks take room too

    def seen(self, rule: Rule) -> list[Example]:
        return [example for example in rule.labelled if record_id(rule.name, example.arguments) in self.shown]

    def reveal(self, rule: Rule, arguments: tuple[Any, ...]) -> bool:
        """Whether a prompt may show this input. If so, the record that it is, or was made from, counts as shown."""
        if not self.guards(rule) or not (source := _source(arguments, rule.labelled)):
            return True
        if (key := record_id(rule.name, source.arguments)) not in self.shown:
            if len(rule.labelled) - len(self.seen(rule)) <= self._reserved[rule.name]:
                return False
            self.shown.add(key)
        return True


def _source(arguments: tuple[Any, ...], examples: Iterable[Example]) -> Example | None:
    def words(values: tuple[Any, ...]) -> set[str]:
        return set(re.findall(r"\w+", repr(values)))

    def likeness(example: Example) -> tuple[bool, float]:
        theirs = words(example.arguments)
        return example.arguments == arguments, len(own & theirs) / max(len(theirs), 1)

    own = words(arguments)
    nearest = max(examples, key=likeness, default=None)
    return nearest if nearest and likeness(nearest) >= (False, ALIKE) else None
