"""Write each rule of a set as an ordinary spec, and have the ordinary synthesis write its verifier."""

import re
import shutil
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from selfverify._internal.base import Root, builtin_root
from selfverify.errors import BadReply, InputError, SpecError, SynthesisError, UncheckedSentences, VerifierError
from selfverify.llm import Model
from selfverify.runtime import lock
from selfverify.specs import examples
from selfverify.specs.drafting import write_together
from selfverify.specs.english import EXAMPLES, entry_name
from selfverify.specs.front_matter import SIDES
from selfverify.specs.sets import Member, RuleSet, is_set, read_set, set_folder
from selfverify.synthesis.interview import Oracle
from selfverify.synthesis.loop import synthesize

AT_ONCE = 8  # rules, most of whose time is spent waiting for the model


class Draft(NamedTuple):
    member: Member
    spec: str  # the text of its spec.md
    records: list[dict[str, Any]]


class MemberResult(NamedTuple):
    member: Member
    state: Literal["written", "kept", "failed"]
    sentences: tuple[lock.Sentence, ...] = ()
    problem: str = ""
    unchecked: tuple[str, ...] = ()  # the sentences that stopped it


@dataclass(frozen=True)
class Writer:
    """What is the same for each rule of a run."""

    model: Model
    set_aside: Sequence[str] = ()
    seed: int = 0
    samples: int = 1
    oracle: Oracle | None = None
    progress: Callable[[str], None] = lambda line: None

    def write(self, rule_set: RuleSet, drafts: Sequence[Draft]) -> list[MemberResult]:
        """A rule that is locked for its present English is kept, so a run that was stopped goes on where it was."""
        done: list[str] = []

        def write_one(draft: Draft) -> MemberResult:
            outcome = self._write(rule_set, draft)
            done.append(draft.member.name)
            if outcome.state != "kept":
                self.progress(f"{len(done)} of {len(drafts)}: {draft.member.name} {outcome.state}")
            return outcome

        self.progress(f"Writing and testing a verifier for each rule, {len(drafts)} in all")
        pool = ThreadPoolExecutor(1 if self.oracle else AT_ONCE)  # a person answers about one rule at a time
        try:
            return list(pool.map(write_one, drafts))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _write(self, rule_set: RuleSet, draft: Draft) -> MemberResult:
        member, root = draft.member, rule_set.folder
        try:
            _save_spec(rule_set, draft)
            set_aside = [words for words in self.set_aside if quotes(words, member)]
            if not set_aside and (winner := _current(member.name, root)):
                return MemberResult(member, "kept", winner.lock.sentences)
            winner = synthesize(
                member.name,
                self.model,
                root=root,
                seed=self.seed,
                samples=self.samples,
                review=False,
                oracle=self.oracle,
                set_aside=set_aside,
            )
        except UncheckedSentences as error:
            return MemberResult(member, "failed", unchecked=error.sentences)
        except (SynthesisError, SpecError, BadReply) as error:
            return MemberResult(member, "failed", problem=str(error))
        return MemberResult(member, "written", winner.lock.sentences)


def quotes(words: str, member: Member) -> bool:
    return " ".join(words.casefold().split()) in " ".join(" ".join(member.sentences).casefold().split())


def require_known(set_aside: Sequence[str], members: Sequence[Member]) -> None:
    for words in set_aside:
        if not any(words == member.name or quotes(words, member) for member in members):
            names = ", ".join(member.name for member in members)
            raise InputError(f'--set-aside "{words}" is neither the words of a rule nor one of their names: {names}.')


def without_set_aside(rule_set: RuleSet, names: Collection[str]) -> RuleSet:
    """The members of those names move to `set_aside`."""
    return rule_set.changed(
        members=tuple(member for member in rule_set.members if member.name not in names),
        set_aside=(*rule_set.set_aside, *(member for member in rule_set.members if member.name in names)),
    )


def member_name(wanted: str) -> str:
    """A name that a spec, its folder and its function can all have."""
    name = re.sub(r"[^a-z0-9]+", "_", wanted.lower()).strip("_")[:50]
    try:
        is_free = (
            entry_name(name)[:1].isalpha() and name not in SIDES and not (builtin_root() / "specs" / name).exists()
        )
    except ValueError:
        is_free = False
    return name if is_free else f"rule_{name}"


def opened(name: str, kind: Literal["policy", "rows"], root: Root) -> RuleSet:
    """The set as the last run left it, or an empty one."""
    if not is_set(name, root):
        return RuleSet(name=name, kind=kind, folder=set_folder(name, root))
    if (rule_set := read_set(name, root)).kind != kind:
        if rule_set.kind == "policy":
            raise InputError(f'"{name}" is a policy. Leave out --rule-column, or choose another name.')
        raise InputError(f'"{name}" has a rule for each row. Add: --rule-column {rule_set.column} --examples FILE')
    return rule_set


def begin(rule_set: RuleSet) -> RuleSet:
    """Saves the set as unfinished. A single verifier of the same name becomes the previous one."""
    rule_set = rule_set.changed(source=None)
    rule_set.save()
    for file in (lock.CODE, lock.TRANSCRIPT, lock.LOCK):
        if (rule_set.folder / file).exists():
            (rule_set.folder / lock.PREVIOUS).mkdir(exist_ok=True)
            shutil.move(rule_set.folder / file, rule_set.folder / lock.PREVIOUS / file)
    return rule_set


def _save_spec(rule_set: RuleSet, draft: Draft) -> None:
    """Records are copied anew only with new English. Those that the user gave this rule stay."""
    path = rule_set.folder / "specs" / draft.member.name / "spec.md"
    if path.exists() and path.read_text(encoding="utf-8") == draft.spec:
        return
    stored = path.with_name(EXAMPLES)
    own = [row.data for row in examples.rows_of(stored) if examples.SOURCE not in row.data] if stored.exists() else []
    write_together({path: draft.spec.encode(), stored: examples.as_lines(draft.records + own)})


def _current(name: str, root: Root) -> lock.Winner | None:
    try:
        return lock.current_winner(name, root)
    except VerifierError:
        return None
