"""Lock code that has passed, with an account of what that shows."""

import json
from importlib.metadata import version
from typing import Any

from selfverify._internal.base import Frozen, Root, file_errors
from selfverify._internal.store import Store
from selfverify.errors import SpecError
from selfverify.review import Review
from selfverify.runtime.catalogue import label_range
from selfverify.runtime.lock import Evidence, Hashes, Labels, Lock, Origin, Tested, Winner, save_winner
from selfverify.synthesis.held_out import record_id
from selfverify.validation import Judgement, Suite
from selfverify.validation.strength import measure
from selfverify_sandbox import wire

COUNTEREXAMPLE_CHARACTERS = 4000


class Support(Frozen):
    """What speaks for or against code, beyond its tests."""

    agreed: bool = False  # different samples gave the same results
    seconded: bool = False  # more than one sample passed, so the best supported was chosen
    review: Review = Review()
    warnings: tuple[str, ...] = ()


def evidence(suite: Suite, *, agreed: bool, seconded: bool = False) -> Evidence | None:
    """None if nothing says what the results should be."""
    if suite.reference.complete:
        return "reference"
    if all(suite.spec.rules[name].labelled for name in suite.functions if suite.is_open(name)):
        return "examples and agreement" if agreed else "examples"
    return "agreement" if agreed or seconded else None


def unlabelled(suite: Suite) -> str:
    rule = next(rule for rule in suite.spec.rules.values() if suite.is_open(rule.name) and not rule.labelled)
    return (
        f'Nothing shows that "{rule.name}" is right: it has no labelled record, and no other sample to compare this '
        f"code with. Answer the questions in a terminal, or add records to {rule.examples_file}, whose fields "
        f"are {', '.join(rule.parameters)} and {suite.spec.label}."
    )


@file_errors()
def publish(
    code: str,
    suite: Suite,
    verdict: Judgement,
    origin: Origin,
    transcript: str | list[dict[str, Any]],
    support: Support,
    *,
    root: Root,
) -> Winner:
    if not (level := evidence(suite, agreed=support.agreed, seconded=support.seconded)):
        raise SpecError(unlabelled(suite))
    key = f"{version('selfverify')} {suite.fingerprint}"  # the score belongs to the spec's tests, not to this code
    strength = Store.cached("strength").remember(key, lambda: measure(suite).model_dump_json())
    tested = Tested(
        seed=suite.seed,
        inputs=verdict.tested,
        laws=verdict.laws,
        warnings=(*verdict.warnings, *support.warnings),
        mutation=json.loads(strength),
        labels=_labels(suite, origin),
        label_range=label_range(suite.spec),
        review=support.review.model_dump(mode="json") if support.review != Review() else None,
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
        spec=suite.spec.texts,
    )
    text = transcript if isinstance(transcript, str) else "".join(json.dumps(record) + "\n" for record in transcript)
    return save_winner(lock, code, text, root)


def _labels(suite: Suite, origin: Origin) -> Labels | None:
    rules = [rule for rule in suite.spec.rules.values() if rule.is_paragraph]
    records = [record_id(rule.name, example.arguments) for rule in rules for example in rule.labelled]
    if not records:
        return None
    if origin.method == "adopted" or origin.edited or origin.mended:
        return Labels(unknown=len(records))
    shown = sum(record in origin.shown for record in records)
    return Labels(shown=shown, held_out=len(records) - shown)
