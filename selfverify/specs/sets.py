"""Many rules under one name: those of a policy, or those of a data set with an instruction in each row.

`specs/NAME/spec.md` is an ordinary spec, and `generated/NAME/set.json` lists the rules made of it. That folder
is the root of those rules: each has its `specs/RULE` and `generated/RULE` there, like any other.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import pydantic

from selfverify._internal.base import Frozen, Root, digest, explain, read_text
from selfverify._internal.replacing import replacing
from selfverify.errors import InputError, VerifierError
from selfverify.records.reader import RecordReader
from selfverify.records.values import BadValue
from selfverify.specs.load import NAME, load_texts, record_hashes

FORMAT = 1
FILE = "set.json"
FILE_BYTES = 256 << 20

_INSTRUCTION = RecordReader({"instruction": str})


class Quote(Frozen):
    """A sentence of a policy."""

    section: str  # the heading above it
    text: str


class Member(Frozen):
    """One rule of a set."""

    name: str = pydantic.Field(pattern=f"^{NAME.pattern}$")
    title: str
    quotes: tuple[Quote, ...] = ()  # of a policy: the sentences that it checks
    context: tuple[Quote, ...] = ()  # and those that it needs, to be understood
    mentions: tuple[str, ...] = ()  # words in the records that it is about
    parameters: dict[str, str] = {}  # of a rule for rows: the type of each value that an instruction gives

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(quote.text for quote in self.quotes) or (self.title,)


class Use(Frozen):
    """What one instruction asks: a rule, with its numbers and words."""

    rule: str
    values: dict[str, Any] = {}


class RuleSet(Frozen):
    format: int = FORMAT
    name: str
    kind: Literal["policy", "rows"]
    source: str | None = None  # a hash of the spec and its records; None until every rule is locked
    spec: dict[str, str] = {}  # a copy of its texts, as in a lock
    members: tuple[Member, ...] = ()
    set_aside: tuple[Member, ...] = ()  # rules that the user said need no verifier
    background: tuple[Quote, ...] = ()  # a policy's sentences that ask for nothing
    earlier: tuple[Member, ...] | None = None  # a policy's rules as they were locked before the last change to them
    column: str | None = None  # that holds each row's instruction
    rows: dict[str, tuple[Use, ...]] = {}  # by `instruction_key`
    unchecked: dict[str, str] = {}  # why an instruction, or a part of one that is in `rows`, has no verifier
    folder: Path = pydantic.Field(exclude=True)

    def uses(self, instruction: Any) -> tuple[Use, ...]:
        """The rules for a row, from its instruction as text or messages. Raises BadValue if it has none."""
        key = instruction_key(instruction_text(instruction))
        if key in self.unchecked and not self.rows.get(key):
            raise BadValue(f"this instruction has no verifier: {self.unchecked[key]}")
        if key not in self.rows:
            again = f"selfverify synthesize --constraint {self.name} --rule-column {self.column} --examples FILE"
            raise BadValue(f"this instruction has no verifier yet. Run: {again}")
        return self.rows[key]

    def gap(self, instruction: Any) -> str | None:
        """Why a row that meets its rules has not passed: its instruction asks for more than they check."""
        reason = self.unchecked.get(instruction_key(instruction_text(instruction))) if self.unchecked else None
        return reason and f"a part of this instruction has no verifier: {reason}"

    def changed(self, **fields: Any) -> "RuleSet":
        return self.model_copy(update=fields)

    def save(self) -> None:
        with replacing(self.folder / FILE) as staged:
            staged.write_text(json.dumps(self.model_dump(), indent=1) + "\n", encoding="utf-8", newline="\n")


def instruction_text(raw: Any) -> str:
    """Raises BadValue."""
    try:
        return str(_INSTRUCTION.read_value("instruction", raw))
    except BadValue as problem:
        raise BadValue(str(problem)) from None


def instruction_key(text: str) -> str:
    """The same however its spaces and line endings were saved."""
    return digest(ascii(text.split()))[-24:]


def set_folder(name: str, root: Root = None) -> Path:
    return Path(root or "") / "generated" / name


def is_set(name: str, root: Root = None) -> bool:
    """A single verifier that was locked under the name later takes its place."""
    folder = set_folder(name, root)
    return bool(NAME.fullmatch(name)) and (folder / FILE).exists() and not (folder / "lock.json").exists()


def read_set(name: str, root: Root = None) -> RuleSet:
    """As it is on disk, finished or not."""
    folder = set_folder(name, root)
    try:
        data = json.loads(read_text(folder / FILE, limit=FILE_BYTES))
        if not isinstance(data, Mapping):
            raise ValueError("it is no JSON object")
        if isinstance(found := data.get("format"), int) and found > FORMAT:
            raise VerifierError(f"{folder / FILE} has format {found}, from a newer selfverify. Upgrade to use it.")
        return RuleSet.model_validate({**data, "name": name, "folder": folder})
    except (ValueError, InputError) as error:
        cause = explain(error) if isinstance(error, pydantic.ValidationError) else str(error).rstrip(".")
        raise VerifierError(f"{folder / FILE} cannot be read: {cause}. Restore it, or delete its folder.") from None


def current_set(name: str, root: Root = None) -> RuleSet:
    """The set to use. Refused if it is unfinished, or if its spec has changed."""
    rule_set = read_set(name, root)
    again = f"selfverify synthesize --constraint {name}"
    if rule_set.column:
        again += f" --rule-column {rule_set.column} --examples FILE"
    if rule_set.source is None:
        raise VerifierError(f'The verifiers of "{name}" are not all locked yet. To go on, run: {again}')
    if (Path(root or "") / "specs" / name).exists() and rule_set.source != source_hash(name, root):
        raise VerifierError(
            f'"{name}" is out of date: specs/{name} changed. To rewrite what that touches, run: {again}'
        )
    return rule_set


def source_hash(name: str, root: Root = None) -> str:
    spec = load_texts(name, root=root)
    return digest(json.dumps([spec.hash, record_hashes(spec)], sort_keys=True))
