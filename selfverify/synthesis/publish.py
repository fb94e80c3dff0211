"""Judge anyone's verifier, and lock one that passes."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from selfverify._base import Frozen, Root, digest, file_errors, read_text
from selfverify._store import Store
from selfverify.errors import InputError, VerifierError
from selfverify.runtime import lock as locks
from selfverify.runtime.lock import Evidence, Hashes, Lock, Origin, Tested, Winner
from selfverify.runtime.replies import code_in
from selfverify.runtime.transcript import TRANSCRIPT_FORMAT
from selfverify.specs import Spec, folders, load_spec
from selfverify.specs.wiring import Wiring
from selfverify.validation import Suite, Verdict, judge
from selfverify.validation.strength import Strength, measure
from selfverify_sandbox import wire


class Validation(Frozen):
    constraint: str
    evidence: Evidence
    verdict: Verdict
    strength: Strength | None = None
    locked: Path | None = None  # the winner's folder, if one was written

    @property
    def passed(self) -> bool:
        return self.verdict.failure is None


def validate(text: str, constraint: str, *, seed: int = 0, mutants: bool = False, root: Root = None) -> Validation:
    """Test Python source, or a chat reply that holds it. Only the entry points are required."""
    return _validate(code_in(text), _suite(constraint, seed, root), mutants)


def retest(constraint: str, *, seed: int = 0, mutants: bool = False, root: Root = None) -> Validation:
    """Test the locked winner again. VerifierError if it is missing or stale."""
    winner = locks.current_winner(constraint, root)
    return _validate(
        winner.code, _suite(constraint, seed, root), mutants, winner.lock.evidence == "examples and agreement"
    )


def adopt(text: str, constraint: str, *, author: str, seed: int = 0, root: Root = None) -> Validation:
    """Validate, and on a pass make the code the winner, credited to `author`."""
    if not author.strip():
        raise InputError("Say who wrote the verifier, such as the name of the model: --author WHO.")
    header = {"format": TRANSCRIPT_FORMAT, "constraint": constraint, "author": author}
    origin = Origin(method="adopted", author=author.strip())
    return _lock_if_passing(code_in(text), _suite(constraint, seed, root), origin, [header, {"reply": text}], root)


def relock(constraint: str, *, seed: int = 0, same_meaning: bool = False, root: Root = None) -> Validation:
    """Test a stale winner against today's spec, and on a pass lock it again. No model is involved.

    No test shows that old code suits new English. So that is a VerifierError, unless you vouch for `same_meaning`.
    """
    winner = locks.find_winner(constraint, root) or locks.current_winner(constraint, root)
    has_new_code = digest(winner.code) != winner.lock.hashes.code
    is_reworded = winner.is_reworded(root) and not has_new_code
    if is_reworded and not same_meaning:
        raise VerifierError(f'"{constraint}" cannot be re-locked. {locks.reworded_advice(constraint)}')
    suite, before = _suite(constraint, seed, root), winner.lock.origin
    origin = before.model_copy(
        update={
            "edited": before.edited or has_new_code,
            "reworded": (before.reworded and not has_new_code) or is_reworded,
            "steps": before.method == "rules" and bool(suite.spec.steps),
        }
    )
    path = winner.folder / locks.TRANSCRIPT
    transcript = read_text(path, limit=1 << 30) if path.exists() else ""
    # The samples agreed on this code's rules as they were then worded.
    agreed = "agreement" in winner.lock.evidence and not origin.edited and not is_reworded
    if Wiring(suite.spec).render() != Wiring(winner.spec).render() and not suite.reference.complete:
        raise VerifierError(
            f"The wiring changed, and no reference tests it. Run: selfverify synthesize --constraint {constraint}"
        )
    return _lock_if_passing(winner.code, suite, origin, transcript, root, agreed)


def _suite(constraint: str, seed: int, root: Root) -> Suite:
    """A suite that first replays the counterexamples in the winner's lock, if they were found under the same spec."""
    try:
        winner = locks.find_winner(constraint, root)
    except VerifierError:
        winner = None  # adopting is how a damaged winner is replaced
    spec: Spec = winner.spec if winner and constraint not in folders(root) else load_spec(constraint, root=root)
    suite = Suite(spec.runnable(), seed=seed)
    if winner and winner.lock.hashes == Hashes.of(spec, winner.code):
        for function, inputs in winner.lock.counterexamples.items():
            known = suite.counterexamples.setdefault(function, [])
            known += [arguments for arguments in map(wire.loads, inputs) if arguments not in known]
    return suite


def _validate(code: str, suite: Suite, mutants: bool = False, agreed: bool = False) -> Validation:
    verdict = judge(code, suite, suite.functions, shrink=True)
    if (failure := verdict.failure) and failure.function and failure.arguments is not None:
        suite.remember(failure.function, failure.arguments)
    strength = measure(suite) if mutants else None
    return Validation(constraint=suite.spec.name, evidence=_evidence(suite, agreed), verdict=verdict, strength=strength)


def _evidence(suite: Suite, agreed: bool) -> Evidence:
    return "reference" if suite.reference.complete else "examples and agreement" if agreed else "examples"


def _lock_if_passing(
    code: str, suite: Suite, origin: Origin, transcript: Any, root: Root, agreed: bool = False
) -> Validation:
    result = _validate(code, suite, agreed=agreed)
    if not result.passed:
        return result
    winner = publish(code, suite, result.verdict, origin, transcript, root=root, agreed=agreed)
    return result.model_copy(update={"locked": winner.folder, "strength": Strength(**winner.lock.tested.mutation)})


@file_errors()
def publish(
    code: str,
    suite: Suite,
    verdict: Verdict,
    origin: Origin,
    transcript: str | list[dict[str, Any]],
    *,
    root: Root,
    agreed: bool = False,
) -> Winner:
    """Lock code that has passed `suite`."""
    key = f"{version('selfverify')} {suite.fingerprint}"  # the score belongs to the spec's tests, not to this code
    strength = Store.cached("strength").remember(key, lambda: measure(suite).model_dump_json())
    tested = Tested(
        seed=suite.seed,
        inputs=verdict.tested,
        laws=verdict.laws,
        warnings=verdict.warnings,
        mutation=json.loads(strength),
    )
    found = {name: list(map(wire.dumps, inputs)) for name, inputs in sorted(suite.counterexamples.items())}
    lock = Lock(
        constraint=suite.spec.name,
        evidence=_evidence(suite, agreed),
        origin=origin,
        hashes=Hashes.of(suite.spec, code),
        tested=tested,
        counterexamples={name: [text for text in texts if len(text) < 4000] for name, texts in found.items()},
        spec=suite.spec.texts,
    )
    text = transcript if isinstance(transcript, str) else "".join(json.dumps(record) + "\n" for record in transcript)
    return locks.save_winner(lock, code, text, root)
