"""From a constraint's name to its verifier's code, on this machine or on one that has none of the files."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from selfverify._internal.base import Frozen, Root
from selfverify.errors import BadCase, InputError, SelfverifyError
from selfverify.runtime import lock
from selfverify.runtime.replies import code_in, read_reply
from selfverify.specs import Spec, folders, load_spec, spec_from_texts
from selfverify.specs.sets import RuleSet, current_set, is_set

REFERENCE = "reference"


class Program(Frozen):
    """All that it takes to start a verifier."""

    constraint: str
    spec: dict[str, str]
    code: str | None  # None for the reference, which is read from the spec's folder
    evidence_level: str
    label_range: tuple[float, float] | None = None  # of a rule that returns a number
    judged: tuple[str, ...] = ()  # the sentences that the code leaves to a model
    unchecked: tuple[str, ...] = ()  # and those that the user set aside
    rule_set: RuleSet | None = None  # a set has no code of its own
    members: tuple["Program", ...] = ()  # its rules, in its order

    @classmethod
    def of(cls, winner: lock.Winner) -> "Program":
        return cls(
            constraint=winner.lock.constraint,
            spec=winner.lock.spec,
            code=winner.code,
            evidence_level=winner.lock.evidence,
            label_range=winner.lock.tested.label_range,
            judged=winner.lock.judged,
            unchecked=tuple(each.words for each in winner.lock.sentences if each.checked_by == "nothing"),
        )

    @property
    def needs_model(self) -> bool:
        return any(program.judged for program in (self, *self.members))

    def code_only(self) -> "Program":
        """For comparing or testing code. Its passes are not yet the rule's."""
        return self.model_copy(update={"judged": (), "members": tuple(each.code_only() for each in self.members)})


def label_range(spec: Spec) -> tuple[float, float] | None:
    """The least and the greatest label of a plain spec, if any is a number."""
    examples = spec.rules[spec.entry].examples if spec.entry else ()
    numbers = [example.expected for example in examples if type(example.expected) in (int, float)]
    return (min(numbers), max(numbers)) if numbers else None


class Catalogue:
    """`verifier` is "reference", a Python file or a verifier's folder; the default is the locked one."""

    def __init__(self, verifier: str | Path | None, root: Root) -> None:
        if verifier not in (None, REFERENCE) and not Path(verifier or "").exists():
            raise InputError(f'{verifier}: no such file. A verifier is a path or "{REFERENCE}".')
        self.verifier, self.root = verifier, root
        self._packed: dict[str, Program | SelfverifyError] = {}

    def names(self) -> Collection[str]:
        return self._packed or sorted({*folders(self.root), *lock.winner_names(self.root)})

    def name(self, constraint: str) -> str:
        """The spec or winner that a name means, in any letter case."""
        known = self.names()
        for name in (constraint, *(name for name in known if name.lower() == constraint.strip().lower())):
            if name in known:
                return name
        raise BadCase(f'constraint: no spec is named "{constraint:.80}". Known: {", ".join(known)}')

    def program(self, name: str) -> Program:
        found = self._packed.get(name) or self._read(name)
        if isinstance(found, SelfverifyError):
            raise type(found)(str(found))
        return found

    def is_plain(self, name: str) -> bool:
        """Whether it is a rule over records. If its verifier is refused, its spec still says."""
        try:
            return spec_from_texts(name, self.program(name).spec).kind == "plain"
        except SelfverifyError:
            with contextlib.suppress(SelfverifyError):
                return load_spec(name, root=self.root).kind == "plain"
        return False

    def packed(self) -> "Catalogue":
        """A copy that reads no file. A verifier that is refused here is refused there, when a case names it."""
        copy = Catalogue(None, self.root)
        copy.verifier = self.verifier
        for name in self.names():
            try:
                copy._packed[name] = self.program(name)
            except SelfverifyError as error:
                copy._packed[name] = error
        return copy

    def _read_set(self, name: str) -> Program:
        if self.verifier:
            raise InputError(f'"{name}" is a set of rules, each with its own code, so --verifier cannot stand for it.')
        rule_set = current_set(name, self.root)
        return Program(
            constraint=name,
            spec=rule_set.spec,
            code=None,
            evidence_level="set",
            unchecked=tuple(sentence for member in rule_set.set_aside for sentence in member.sentences),
            rule_set=rule_set,
            members=tuple(Program.of(lock.current_winner(each.name, rule_set.folder)) for each in rule_set.members),
        )

    def _read(self, name: str) -> Program:
        if is_set(name, self.root):
            return self._read_set(name)
        folder = Path(self.verifier) if self.verifier and self.verifier != REFERENCE else None
        if (folder and folder.is_dir()) or (not self.verifier and name in lock.winner_names(self.root)):
            winner = lock.current_winner(name, self.root, folder=folder)
            _require_runnable(winner.spec)
            return Program.of(winner)
        _require_runnable(spec := load_spec(name, root=self.root))
        if not self.verifier:
            raise lock.missing(name)
        code, level = (code_in(read_reply(folder)), "untested") if folder else (None, REFERENCE)
        return Program(
            constraint=name,
            spec=spec.texts,
            code=code,
            evidence_level=level,
            label_range=label_range(spec),
            judged=_left_to_a_model(name, self.root),
        )


def _require_runnable(spec: Spec) -> None:
    if spec.kind == "library":
        raise BadCase(f'constraint: "{spec.name}" only lends rules to other specs')


def _left_to_a_model(name: str, root: Root) -> tuple[str, ...]:
    """Other code in place of the locked one does not make a sentence any easier to check."""
    with contextlib.suppress(SelfverifyError):
        if winner := lock.find_winner(name, root):
            return winner.lock.judged
    return ()
