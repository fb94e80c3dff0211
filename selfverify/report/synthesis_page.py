"""The page of a verifier, or of a synthesis that ended without one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report import conversation, evidence, tries
from selfverify.report.code import CodeLine, functions, numbered
from selfverify.report.html import render
from selfverify.report.winners import NOT_PROOF

if TYPE_CHECKING:
    from selfverify.runtime.laws import Law
    from selfverify.runtime.lock import Winner
    from selfverify.runtime.transcript import Event
    from selfverify.specs import Example, Spec


class Tests(NamedTuple):
    """What a winner was tested with, as far as its spec's folder still shows."""

    spec: Spec  # with its labelled records, if they are still those of the lock
    laws: Sequence[Law] = ()
    laws_changed: bool = False  # properties.py is no longer the one in the lock
    references: Mapping[str, str] = {}  # by NAME/reference.py, the sources that are still those of the lock


def synthesis(winner: Winner, tests: Tests, events: Sequence[Event], *, stale: str | None) -> str:
    spec, lock = tests.spec, winner.lock
    return render(
        "synthesis.html.j2",
        spec=spec,
        lock=lock,
        stale=stale,
        tests=tests,
        whole=numbered(winner.code),
        pairs=_pairs(spec, winner.code, with_steps=lock.origin.steps),
        against=evidence.TESTED_AGAINST[lock.evidence],
        tested=list(evidence.tested(lock, spec)),
        checker=evidence.checker,
        conversation=conversation,
        not_tested=list(evidence.not_tested(lock, spec)),
        survivors=list(evidence.survivors(lock, spec, tests.references)),
        history=tries.history(spec, events),
        not_proof=NOT_PROOF,
    )


def failed_synthesis(spec: Spec, events: Sequence[Event], error: str) -> str:
    return render(
        "failure.html.j2",
        spec=spec,
        defeat=tries.defeat(error, spec, events),
        pairs=_pairs(spec, "", with_steps=any(event.rule in spec.steps for event in events)),
        history=tries.history(spec, events),
    )


class EnglishAndCode(NamedTuple):
    heading: str
    english: str
    code: list[CodeLine]
    examples: Sequence[Example] = ()


class Pairs(NamedTuple):
    main: list[EnglishAndCode]
    steps: list[EnglishAndCode]  # helper rules that a small model was given
    is_split: bool  # whether each part has a function of its own; if not, all stand beside the whole file


def _pairs(spec: Spec, code: str, *, with_steps: bool) -> Pairs:
    own = functions(code)

    def pair(heading: str, english: str, function: str) -> EnglishAndCode:
        rule = spec.rules.get(function)
        return EnglishAndCode(heading, english, own.get(function, []), rule.examples if rule else ())

    if spec.paragraph is None:  # each signature has its own sentence
        main = [pair(name, rule.prose, name) for name, rule in spec.rules.items()]
        steps = []
    else:
        main = [pair(f"Check {at}", item.sentence, item.rule) for at, item in enumerate(spec.conditions, 1)]
        written = spec.match or spec.select or spec.entry or ""
        function = written if spec.kind == "plain" or written not in spec.steps else spec.kind
        main.append(pair("The rule" if spec.kind == "plain" else spec.kind.capitalize(), spec.paragraph, function))
        paired = {function, *(item.rule for item in spec.conditions)}
        steps = [pair(name, spec.rules[name].prose, name) for name in spec.steps if with_steps and name not in paired]
    return Pairs(main, steps, len(main) > 1 and all(each.code for each in main))
