"""A winner's folder: verifier.py, the lock that describes it, and the transcript of how it was made."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from selfverify._internal.base import Frozen, Root, builtin_root, digest, explain, read_text
from selfverify.errors import InputError, VerifierError
from selfverify.records.types import same
from selfverify.specs import Spec, is_own, load_spec, spec_from_texts, trusted
from selfverify.specs.load import NAME, load_texts, record_hashes, spec_file
from selfverify.specs.wording import wording
from selfverify_sandbox.host import Refused, Sandbox, Unavailable

FORMAT = 3  # earlier formats lack some of the fields that have defaults here
FILE_BYTES = 16 << 20
CODE, LOCK, TRANSCRIPT = "verifier.py", "lock.json", "transcript.jsonl"
PREVIOUS = "previous"  # the folder, inside a winner's, of the winner that it replaced

Evidence = Literal["reference", "examples and agreement", "examples", "agreement", "untested"]
Checker = Literal["code", "model", "nothing", "background"]


class Hashes(Frozen):
    spec: str
    code: str
    reference: dict[str, str]  # by spec
    properties: dict[str, str]
    records: dict[str, str] = {}  # by file

    @classmethod
    def of(cls, spec: Spec, code: str) -> "Hashes":
        reference, properties = (trusted.file_hashes(spec, file) for file in (trusted.REFERENCE, trusted.PROPERTIES))
        return cls(
            spec=spec.hash, code=digest(code), reference=reference, properties=properties, records=record_hashes(spec)
        )


class Origin(Frozen):
    """Who wrote a winner: a model in a synthesis run, or the author named when it was adopted."""

    method: Literal["rules", "whole", "adopted"]
    model: str | None = None
    author: str | None = None
    seed: int | None = None
    tries: dict[str, int] = {}  # samples for each rule
    generated_tokens: int = 0
    steps: bool = False  # the model was shown the spec's steps, and not its English alone
    shown: tuple[str, ...] = ()  # a short hash of each labelled record that was in a prompt
    dropped: tuple[str, ...] = ()  # settings, such as the seed, that the endpoint did not take
    mended: tuple[str, ...] = ()  # the small edits that synthesis made to a sample, to fit the labels
    edited: bool = False  # the code was changed afterwards, and tested again
    reworded: bool = False  # the English was changed afterwards, and the user said that it means the same

    def __str__(self) -> str:
        mended = ", mended by selfverify" if self.mended else ""
        return f"{self.model or self.author}{mended}{', then edited' if self.edited else ''}"


class Sentence(Frozen):
    """One sentence of the rule, and what checks it. It is listed again for each further part that code leaves out."""

    text: str
    checked_by: Checker
    part: str | None = None  # the words that this is about, if code checks the rest
    reason: str = ""  # why code does not check it
    confirmed: bool = True  # False if the code neither quotes it nor says what it leaves out
    set_aside: bool = False  # by the user. A lock has no other sentence that nothing checks

    @property
    def words(self) -> str:
        return self.part or self.text


class Labels(Frozen):
    """How many labelled records the winner agrees with."""

    shown: int = 0  # in some prompt
    held_out: int = 0  # in no prompt
    unknown: int = 0  # the code came from elsewhere, or was edited
    deferred: int = 0  # and how many more it passes against their label, perhaps for a sentence that it leaves out

    @property
    def agreed(self) -> int:
        return self.shown + self.held_out + self.unknown


class RecordCounts(Frozen):
    """What the code says of the spec's records, labelled or not."""

    records: int
    passed: int
    nothing_to_test: int  # of those that passed
    not_applicable: int

    @property
    def failed(self) -> int:
        return self.records - self.passed - self.not_applicable


class Tested(Frozen):
    seed: int
    inputs: dict[str, int]
    laws: int
    warnings: tuple[str, ...]
    mutation: dict[str, Any]
    labels: Labels | None = None  # for a rule written as a paragraph
    records: RecordCounts | None = None  # for a true-or-false rule
    probed: bool = False  # a model tried to fool it
    repaired: int = 0  # records that fooled earlier samples, and that it gets right
    label_range: tuple[float, float] | None = None  # of a rule that returns a number
    review: dict[str, Any] | None = None  # the open questions, and how much of the code the labels pin down


class Lock(Frozen):
    format: int = FORMAT
    constraint: str
    evidence: Evidence
    origin: Origin
    hashes: Hashes
    tested: Tested
    counterexamples: dict[str, list[str]] = {}
    sentences: tuple[Sentence, ...] = ()  # of a rule over records
    spec: dict[str, str]

    @property
    def judged(self) -> tuple[str, ...]:
        """What a model must judge, for each record that passes the code."""
        return tuple(sentence.words for sentence in self.sentences if sentence.checked_by == "model")


class Winner(Frozen):
    folder: Path
    lock: Lock
    code: str

    @property
    def spec(self) -> Spec:
        """The spec that it was written for."""
        return spec_from_texts(self.lock.constraint, self.lock.spec)

    def changes(self, root: Root = None) -> list[str]:
        """What no longer matches the lock. A built-in spec may be reworded, since the lock carries a copy."""
        name, locked = self.lock.constraint, self.lock.hashes
        changed = [CODE] if digest(self.code) != locked.code else []
        if digest(json.dumps(self.lock.spec, sort_keys=True)) != locked.spec:
            changed.append(LOCK)
        if not (own := [key for key in self.lock.spec if is_own(spec_file(key)[0], root)]):
            return changed
        spec = load_texts(name, root=root)
        changed += ["specs/{}/{}".format(*spec_file(key)) for key in own if spec.texts.get(key) != self.lock.spec[key]]
        now = Hashes.of(spec, self.code)
        for file, before, after in (
            (trusted.REFERENCE, locked.reference, now.reference),
            (trusted.PROPERTIES, locked.properties, now.properties),
        ):
            changed += [f"specs/{used}/{file}" for used in own if before.get(used) != after.get(used)]
        files = sorted({*now.records, *locked.records}) if name in own else []
        return changed + [f"specs/{name}/{file}" for file in files if now.records.get(file) != locked.records.get(file)]

    def is_reworded(self, root: Root = None) -> bool:
        """Whether the user's English now says something else than the English that the code was written from."""
        own = {name for name in self.lock.spec if is_own(name, root)}
        if not own:
            return False
        now, steps = load_texts(self.lock.constraint, root=root), self.lock.origin.steps
        return wording(self.spec, own, steps=steps) != wording(now, own, steps=steps)

    def contradicted_labels(self, root: Root = None) -> list[str]:
        """Where the spec, as it is now, has a label that the code as it is now contradicts. It runs in the sandbox."""
        is_partial = any(sentence.checked_by in ("model", "nothing") for sentence in self.lock.sentences)
        try:
            rule = load_spec(self.lock.constraint, root=root).main_rule
            labels = [label for label in rule.labelled if label.expected or not is_partial]
            with Sandbox(self.code) as sandbox:
                calls = [label.arguments for label in labels] if rule.name in sandbox.functions else []
                results = sandbox.map(rule.name, calls, give_up=True)
        except (InputError, Refused, Unavailable):
            return []  # testing it again will say what is wrong
        return [label.where for label, got in zip(labels, results, strict=False) if not same(got, label.expected)]

    def complaint(self, changed: list[str], root: Root = None) -> str:
        name = self.lock.constraint
        lead = f'The verifier for "{name}" is out of date: {" and ".join(changed)} changed since it was locked. '
        if CODE not in changed and self.is_reworded(root):
            return lead + reworded_advice(name)
        if wrong := self.contradicted_labels(root):
            more = f", and {len(wrong) - 1} more" if wrong[1:] else ""
            return lead + (
                f"Its code contradicts the label at {wrong[0]}{more}. "
                f"To have it written again, run: selfverify synthesize --constraint {name}"
            )
        return lead + f"To test it again and re-lock it, run: selfverify validate --constraint {name} --relock"


def reworded_advice(name: str) -> str:
    return (
        "Its English changed, and the code was written for the old wording. If the meaning is the same, say so with "
        f"`selfverify validate --constraint {name} --relock --same-meaning`. "
        f"Otherwise run: selfverify synthesize --constraint {name}"
    )


def winner_names(root: Root = None) -> list[str]:
    return sorted({*own_winner_names(builtin_root()), *own_winner_names(root)})


def own_winner_names(root: Root = None) -> list[str]:
    return sorted(folder.name for folder in Path(root or "").glob("generated/*/") if NAME.fullmatch(folder.name))


def find_winner(name: str, root: Root = None) -> Winner | None:
    """The user's winner, else the built-in one, as it is on disk. A damaged one is an error and hides the next."""
    own = Path(root or "") / "generated" / name
    for folder in (own, _aside(own), builtin_root() / "generated" / name) if NAME.fullmatch(name) else ():
        if (folder / LOCK).exists() or (folder / CODE).exists():
            return read_winner(folder, name)
    return None


def current_winner(name: str, root: Root = None, *, folder: Path | None = None) -> Winner:
    """The winner to use, or the one in `folder`. Refused if it is missing or stale."""
    winner = read_winner(folder, name) if folder else find_winner(name, root)
    if winner is None:
        load_spec(name, root=root).runnable()  # an unknown name is the more useful complaint
        raise missing(name)
    if changed := winner.changes(root):
        raise VerifierError(winner.complaint(changed, root))
    return winner


def previous_winner(name: str, root: Root = None) -> Winner | None:
    """The winner that the current one replaced, as it was."""
    winner = find_winner(name, root)
    folder = winner.folder / PREVIOUS if winner else None
    return read_winner(folder, name) if folder and (folder / LOCK).exists() else None


def missing(name: str) -> VerifierError:
    return VerifierError(f'"{name}" has no verifier yet. Run: selfverify synthesize --constraint {name}')


def read_winner(folder: Path, name: str | None = None) -> Winner:
    """As it is on disk, stale or not. With a `name`, it must have been made for that constraint."""
    try:
        data = json.loads(read_text(folder / LOCK, limit=FILE_BYTES))
        if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found > FORMAT:
            raise VerifierError(f"{folder / LOCK} has format {found}, from a newer selfverify. Upgrade to use it.")
        lock = Lock.model_validate(data)
        if lock.constraint != (name or lock.constraint) or lock.constraint not in lock.spec:
            raise ValueError(f'it was made for "{lock.constraint}"')
        return Winner(folder=folder, lock=lock, code=read_text(folder / CODE, limit=FILE_BYTES))
    except (ValueError, InputError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else str(error).rstrip(".")
        raise VerifierError(
            f"The verifier in {folder} cannot be read: {cause}. Restore it, synthesize it again, or run: "
            f"selfverify validate {folder / CODE} --constraint {name or folder.name} --adopt --author NAME"
        ) from None


def _aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.previous")


def _keep_previous(lock: Lock, staged: Path, root: Root) -> None:
    """Locking the same code again replaces nothing, and code that was edited in place is no longer there to keep."""
    try:
        current = find_winner(lock.constraint, root)
    except VerifierError:  # a damaged winner is being replaced
        return
    if current is None or digest(current.code) != current.lock.hashes.code:
        return
    is_same_code = current.lock.hashes.code == lock.hashes.code
    if is_same_code and (lock.origin.reworded or not current.is_reworded(root)):
        return
    (staged / PREVIOUS).mkdir(exist_ok=True)
    for file in (CODE, LOCK):
        shutil.copyfile(current.folder / file, staged / PREVIOUS / file)


def save_winner(lock: Lock, code: str, transcript: str, root: Root = None) -> Winner:
    """Replace the whole folder. A failure leaves the earlier winner in it, and nothing else behind."""
    folder = Path(root or "") / "generated" / lock.constraint
    folder.parent.mkdir(parents=True, exist_ok=True)
    if _aside(folder).exists() and not folder.exists():  # an earlier process was killed between its two renames
        _aside(folder).rename(folder)
    target = folder.resolve()
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=target.parent) as scratch:
        staged = Path(scratch, "new")
        if folder.exists():
            shutil.copytree(folder, staged)  # keeps files that the user added
        staged.mkdir(exist_ok=True)
        _keep_previous(lock, staged, root)
        described = json.dumps(lock.model_dump(), indent=2) + "\n"
        for file, text in {CODE: code, LOCK: described, TRANSCRIPT: transcript}.items():
            (staged / file).write_text(text, encoding="utf-8", newline="\n")
        _swap_in(staged, target)
    return Winner(folder=folder, lock=lock, code=code)


def _swap_in(staged: Path, folder: Path) -> None:
    """The earlier folder ends up beside `staged`. Between the two renames, `find_winner` finds it set aside."""
    aside = _aside(folder)
    shutil.rmtree(aside, ignore_errors=True)
    try:
        if folder.exists():
            folder.rename(aside)
        staged.rename(folder)
    finally:
        if aside.exists():
            aside.rename(staged.with_name("old") if folder.exists() else folder)
