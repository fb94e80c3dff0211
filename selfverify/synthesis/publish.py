"""Lock code that has passed, with an account of what that shows."""

import json
from collections.abc import Sequence
from enum import Enum, auto
from importlib.metadata import version
from typing import NamedTuple

from selfverify._internal.base import Root, file_errors
from selfverify._internal.store import Store
from selfverify.errors import InputError, SpecError, VerifierError
from selfverify.review.question import Review
from selfverify.runtime.catalogue import label_range
from selfverify.runtime.lock import (
    Evidence,
    Hashes,
    Labels,
    Lock,
    Origin,
    Sentence,
    Tested,
    Winner,
    find_winner,
    save_winner,
)
from selfverify.specs import Spec
from selfverify.specs.sets import is_set, read_set
from selfverify.synthesis.accounting import SetAside, require_checked
from selfverify.synthesis.held_out import record_id, with_records
from selfverify.synthesis.trying import tally
from selfverify.validation.judge import Judgement
from selfverify.validation.strength import measure
from selfverify.validation.suite import Suite
from selfverify_sandbox import wire

COUNTEREXAMPLE_CHARACTERS = 4000


class Support(Enum):
    """What other samples say of code that passed."""

    ALONE = auto()  # there was no other
    SECONDED = auto()  # it was the best supported of several
    AGREED = auto()  # different samples gave the same results


class PassingCode(NamedTuple):
    """Code that has passed, with all that is known of it."""

    code: str
    suite: Suite  # the tests that it passed last
    verdict: Judgement
    review: Review
    support: Support
    sentences: tuple[Sentence, ...]
    warnings: Sequence[str] = ()
    probed: bool = False
    repaired: int = 0


def evidence(suite: Suite, support: Support) -> Evidence:
    if suite.reference.complete:
        return "reference"
    if all(suite.spec.rules[name].labelled for name in suite.functions if suite.is_open(name)):
        return "examples and agreement" if support is Support.AGREED else "examples"
    return "untested" if support is Support.ALONE else "agreement"


def _require_a_test(suite: Suite) -> None:
    """With no label and no other sample, code must at least have run on a real record."""
    for rule in suite.spec.rules.values():
        if suite.is_open(rule.name) and not rule.labelled and not rule.unlabelled:
            raise SpecError(
                f'Nothing shows that "{rule.name}" is right: it has no labelled record, and no other sample to compare '
                f"this code with. Answer the questions in a terminal, or add records to {rule.examples_file}, whose "
                f"fields are {', '.join(rule.parameters)} and {suite.spec.label}."
            )


@file_errors()
def publish(candidate: PassingCode, origin: Origin, transcript: str, *, root: Root) -> Winner:
    code, suite, verdict, review = candidate.code, candidate.suite, candidate.verdict, candidate.review
    require_checked(candidate.sentences)
    if (level := evidence(suite, candidate.support)) == "untested":
        _require_a_test(suite)
    key = f"{version('selfverify')} {suite.fingerprint}"  # the score belongs to the spec's tests, not to this code
    strength = Store.cached("strength").remember(key, lambda: measure(suite).model_dump_json())
    tested = Tested(
        seed=suite.seed,
        inputs=verdict.tested,
        laws=verdict.laws,
        warnings=(*verdict.warnings, *candidate.warnings, *_about_edits(origin)),
        mutation=json.loads(strength),
        labels=count_labels(suite.spec, verdict, origin),
        records=tally(code, suite.spec),
        probed=candidate.probed,
        repaired=candidate.repaired,
        label_range=label_range(suite.spec),
        review=review.model_dump(mode="json") if review != Review() else None,
    )
    counterexamples = {
        name: [text for text in map(wire.dumps, inputs) if len(text) < COUNTEREXAMPLE_CHARACTERS]
        for name, inputs in sorted(suite.counterexamples.items())
    }
    lock = Lock(
        constraint=suite.spec.name,
        evidence=level,
        origin=origin,
        hashes=Hashes.of(suite.spec, code),
        tested=tested,
        counterexamples=counterexamples,
        sentences=candidate.sentences,
        spec=suite.spec.texts,
    )
    return save_winner(lock, code, transcript, root)


def require_no_rows(constraint: str, root: Root) -> None:
    """One verifier would take the place of every row's own."""
    if is_set(constraint, root) and (column := read_set(constraint, root).column):
        raise InputError(
            f'"{constraint}" has a rule for each row. Choose another name, or run: '
            f"selfverify synthesize --constraint {constraint} --rule-column {column} --examples FILE"
        )


def setting_aside(names: Sequence[str | int], constraint: str, root: Root) -> SetAside:
    winner = readable_winner(constraint, root)
    sentences = winner.lock.sentences if winner else ()
    return SetAside(names, before=[sentence.text for sentence in sentences if sentence.set_aside])


def readable_winner(constraint: str, root: Root) -> Winner | None:
    try:
        return find_winner(constraint, root)
    except VerifierError:
        return None  # a damaged one is about to be replaced


def _about_edits(origin: Origin) -> list[str]:
    warning = (
        f"The model's code missed some labels, and selfverify edited it to fit them: {'; '.join(origin.mended)}. "
        "So the labels show less than usual. Read the code, and answer its questions."
    )
    return [warning] if origin.mended else []


def count_labels(spec: Spec, verdict: Judgement, origin: Origin | None = None) -> Labels | None:
    deferred = [miss.arguments for miss in verdict.deferred]
    agreed = [
        record_id(rule.name, arguments)
        for rule in with_records(spec)
        for arguments in (*(example.arguments for example in rule.labelled), *rule.not_applicable)
        if arguments not in deferred
    ]
    if not agreed and not deferred:
        return None
    if origin is None or origin.method == "adopted" or origin.edited or origin.mended:
        return Labels(unknown=len(agreed), deferred=len(deferred))
    shown = sum(record in origin.shown for record in agreed)
    return Labels(shown=shown, held_out=len(agreed) - shown, deferred=len(deferred))
