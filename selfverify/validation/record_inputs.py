"""Inputs that look like the user's: real records, changed in ways that respect their structure."""

import functools
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify.specs import Rule
from selfverify.validation.variations import Topic, Varier
from selfverify.validation.variations.change import spread

Arguments = tuple[Any, ...]

RECORDS = 24  # that are changed
TWICE_CHANGED = 16  # changed records that are changed again


class RecordInputs:
    def __init__(self, rule: Rule) -> None:
        records = [*(example.arguments for example in rule.labelled), *rule.unlabelled]
        self._records, self._varier = spread(records, RECORDS), Varier(rule)

    @functools.cached_property
    def changed_once(self) -> dict[Topic, list[Arguments]]:
        return self._changed(self._records)

    def _changed(self, records: list[Arguments]) -> dict[Topic, list[Arguments]]:
        by_topic: dict[Topic, list[Arguments]] = {}
        for record in records:
            for variation in self._varier.of(record):
                by_topic.setdefault(variation.topic, []).append(variation.arguments)
        return by_topic

    @functools.cached_property
    def strategy(self) -> SearchStrategy[Arguments]:
        """Each topic is as likely as any other, or the many ways to change a word would swamp the rest."""
        once = list(self.changed_once.values())
        starts = spread([records[len(records) // 2] for records in once], TWICE_CHANGED)
        groups = [self._records, *once, *self._changed(starts).values()]
        return st.one_of([st.sampled_from(group) for group in groups])
