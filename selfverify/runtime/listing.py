"""What is installed: each spec, the state of its winner, and the sandbox's layers on this system."""

from typing import Literal

from selfverify._internal.base import Frozen, Root
from selfverify.errors import InputError, VerifierError
from selfverify.runtime.lock import find_winner, winner_names
from selfverify.runtime.verifier import LEVELS
from selfverify.specs import folders, is_own, load_spec
from selfverify.specs.sets import current_set, is_set, read_set
from selfverify_sandbox.host import probe


class Entry(Frozen):
    name: str
    own: bool
    kind: str | None = None
    state: Literal["ok", "stale", "no winner", "rules only", "broken"]
    written_by: str | None = None
    evidence_level: str | None = None
    mutants_killed: str | None = None
    edits_pinned: str | None = None  # with no reference: the edits of the code that a labelled record tells apart
    open_questions: int | None = None
    problem: str | None = None


class Inventory(Frozen):
    specs: tuple[Entry, ...]
    sandbox: dict[str, bool]  # whether each layer is in force
    sandbox_problems: tuple[str, ...] = ()  # layers that this system should have, and why they did not start


def inventory(*, root: Root = None) -> Inventory:
    """A winner is not `ok` unless a real call has just worked in the sandbox."""
    health = probe()
    entries = [_entry(name, root) for name in sorted({*folders(root), *winner_names(root)})]
    problems = [f"The sandbox's layer {layer} did not start: {health.missing[layer]}" for layer in health.failed]
    if health.problem:
        broken = {"state": "broken", "problem": f"No verifier can run here. {health.problem}"}
        entries = [entry.model_copy(update=broken) if entry.state == "ok" else entry for entry in entries]
    return Inventory(specs=tuple(entries), sandbox=health.layers, sandbox_problems=tuple(problems))


def _set_entry(name: str, root: Root) -> Entry:
    """A set is as good as its weakest rule."""
    rule_set = read_set(name, root)
    kind = f"records, in {len(rule_set.members)} rules"
    try:
        current_set(name, root)
    except VerifierError as error:
        return Entry(name=name, own=True, kind=kind, state="stale", problem=str(error))
    members = [_entry(member.name, rule_set.folder) for member in rule_set.members]
    weakest = min(
        members, key=lambda each: LEVELS.index(each.evidence_level) if each.state == "ok" else -1, default=None
    )
    own = {"name": name, "own": True, "kind": kind, "edits_pinned": None, "open_questions": None}
    return weakest.model_copy(update=own) if weakest else Entry(name=name, own=True, kind=kind, state="no winner")


def _entry(name: str, root: Root) -> Entry:
    own = is_own(name, root)
    try:
        if is_set(name, root):
            return _set_entry(name, root)
        winner = find_winner(name, root)
        if winner is None:
            kind = load_spec(name, root=root).kind
            return Entry(name=name, own=own, kind=kind, state="rules only" if kind == "library" else "no winner")
        changed, mutation = winner.changes(root), winner.lock.tested.mutation
        review = winner.lock.tested.review
        return Entry(
            name=name,
            own=own,
            kind=winner.spec.kind,
            state="stale" if changed else "ok",
            written_by=str(winner.lock.origin),
            evidence_level=winner.lock.evidence,
            mutants_killed=f"{mutation['killed']}/{mutation['mutants']}" if mutation.get("mutants") else None,
            edits_pinned="{told_apart}/{edits}".format(**review["pinned"]) if review else None,
            open_questions=len(review["questions"]) if review else None,
            problem=winner.complaint(changed, root) if changed else None,
        )
    except (InputError, VerifierError) as error:
        return Entry(name=name, own=own, state="broken", problem=str(error))
