"""What is installed: each spec, the state of its winner, and the sandbox's layers on this system."""

import contextlib
from typing import Literal

from selfverify._base import Frozen, Root
from selfverify.errors import InputError, VerifierError
from selfverify.runtime.lock import find_winner, winner_names
from selfverify.specs import folders, is_own, load_spec
from selfverify_sandbox.host import LAYERS, Sandbox, Unavailable


class Entry(Frozen):
    name: str
    own: bool
    kind: str | None = None
    state: Literal["ok", "stale", "no winner", "rules only", "broken"]
    written_by: str | None = None
    evidence_level: str | None = None
    mutants_killed: str | None = None
    problem: str | None = None


class Inventory(Frozen):
    specs: tuple[Entry, ...]
    sandbox: dict[str, bool]  # whether each layer is in force


def inventory(*, root: Root = None) -> Inventory:
    layers = dict.fromkeys(("process", *LAYERS), False)
    with contextlib.suppress(Unavailable), Sandbox("") as sandbox:
        layers |= dict.fromkeys(sandbox.layers, True)
    names = sorted({*folders(root), *winner_names(root)})
    return Inventory(specs=tuple(_entry(name, root) for name in names), sandbox=layers)


def _entry(name: str, root: Root) -> Entry:
    own = is_own(name, root)
    try:
        winner = find_winner(name, root)
        if winner is None:
            kind = load_spec(name, root=root).kind
            return Entry(name=name, own=own, kind=kind, state="rules only" if kind == "library" else "no winner")
        changed, mutation = winner.changes(root), winner.lock.tested.mutation
        return Entry(
            name=name,
            own=own,
            kind=winner.spec.kind,
            state="stale" if changed else "ok",
            written_by=str(winner.lock.origin),
            evidence_level=winner.lock.evidence,
            mutants_killed=f"{mutation['killed']}/{mutation['mutants']}" if mutation.get("mutants") else None,
            problem=winner.complaint(changed, root) if changed else None,
        )
    except (InputError, VerifierError) as error:
        return Entry(name=name, own=own, state="broken", problem=str(error))
