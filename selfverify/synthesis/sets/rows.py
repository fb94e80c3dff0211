"""Find the rules that a data set's instructions give. Rows that differ only in their numbers or words share one."""

import json
import keyword
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from selfverify._internal.syntax import parse_expression
from selfverify.errors import InputError
from selfverify.llm import Model
from selfverify.records import chat
from selfverify.records.columns import FieldSources, column_names, listed, reply_field
from selfverify.records.files import read_rows
from selfverify.records.inference import parameter_name
from selfverify.records.reader import RecordReader, chat_in_cell
from selfverify.records.spellings import folded
from selfverify.records.types import parse_type
from selfverify.records.values import BadValue
from selfverify.specs import examples
from selfverify.specs.drafting import declared_head
from selfverify.specs.reply_field import ReplyChoice
from selfverify.specs.sets import Member, RuleSet, Use, instruction_key, instruction_text
from selfverify.synthesis.sets.members import Draft, member_name
from selfverify.synthesis.sets.planning import ask

BATCH_ROWS, BATCH_CHARACTERS = 40, 40_000  # that one request sorts
RECORDS = 12  # that test a rule
REPLY = "reply"


class Instruction(NamedTuple):
    text: str
    reply: str | None  # one that the file gives to it
    where: str


class PlannedRowRule(BaseModel):
    name: str
    rule: str
    parameters: dict[str, str] = {}


class PlannedRow(BaseModel):
    row: int
    uses: dict[str, dict[str, Any] | list[dict[str, Any]]] = {}
    unchecked: str | None = None


class Sorting(BaseModel):
    new_rules: list[PlannedRowRule] = []
    rows: list[PlannedRow]


def instructions(path: Path, column: str, reply: str | None) -> dict[str, Instruction]:
    """Each different instruction of a file, by its key. The rows need no replies."""
    found: dict[str, Instruction] = {}
    for record in read_rows(path, columns=[column]):
        where = f"{path}:{record.line}"
        if record.problem:
            raise InputError(f"{where}: {record.problem.rstrip('.')}.")
        named = reply or reply_field({name: str for name in record.data if folded(name) != folded(column)})
        sources = FieldSources({"instruction": column, REPLY: named or REPLY})
        if not sources.finds("instruction", [record.data]):
            raise InputError(f'{where}: no column "{column}". It has: {listed(column_names([record.data]))}.')
        raw, said = (chat_in_cell(sources.take(name, [record.data])[0]) for name in ("instruction", REPLY))
        try:
            text = instruction_text(raw)
        except BadValue as problem:
            raise InputError(f"{where}: {column}: {problem}.") from None
        answer = chat.reply_of(said)
        found.setdefault(instruction_key(text), Instruction(text, answer.text if answer else None, where))
    if not found:
        raise InputError(f"{path} holds no records.")
    return found


def unsorted(rule_set: RuleSet, given: dict[str, Instruction]) -> list[Instruction]:
    return [each for key, each in given.items() if key not in rule_set.rows and key not in rule_set.unchecked]


def batches(rule_set: RuleSet, given: dict[str, Instruction]) -> Iterator[dict[str, Instruction]]:
    """Of the instructions that no earlier run has sorted."""
    batch: dict[str, Instruction] = {}
    for instruction in unsorted(rule_set, given):
        batch[instruction_key(instruction.text)] = instruction
        if len(batch) == BATCH_ROWS or sum(len(each.text) for each in batch.values()) > BATCH_CHARACTERS:
            yield batch
            batch = {}
    if batch:
        yield batch


def sort(rule_set: RuleSet, batch: dict[str, Instruction], model: Model, *, seed: int) -> RuleSet:
    """The set with these instructions too. One that the model gets wrong twice is left for the next run."""
    plan = ask(
        model,
        "rows.j2",
        Sorting,
        faults=lambda plan: _with_plan(rule_set, plan, list(batch))[1],
        seed=seed,
        column=instruction_field(rule_set),
        members=[*rule_set.members, *rule_set.set_aside],
        instructions=[json.dumps(instruction.text, ensure_ascii=False) for instruction in batch.values()],
    )
    return _with_plan(rule_set, plan, list(batch))[0]


def instruction_field(rule_set: RuleSet) -> str:
    return parameter_name(rule_set.column or "")


def _with_plan(rule_set: RuleSet, plan: Sorting, keys: list[str]) -> tuple[RuleSet, list[str]]:
    """The set with all that is sound in the plan, and the plan's faults."""
    known = {member.name: member for member in (*rule_set.members, *rule_set.set_aside)}
    new: dict[str, Member] = {}
    clashes, faults = set(), []
    for rule in plan.new_rules:
        member = Member(name=member_name(rule.name), title=" ".join(rule.rule.split()), parameters=rule.parameters)
        try:
            _reader(member, rule_set)
            if (known | new).get(member.name, member) != member:
                raise ValueError("another rule has this name")
        except ValueError as error:
            clashes.add(member.name)
            faults.append(f"The rule {rule.name}: {error}.")
        else:
            new |= {} if member.name in known else {member.name: member}
    usable = {name: member for name, member in (known | new).items() if name not in clashes}
    rows, unchecked, planned = dict(rule_set.rows), dict(rule_set.unchecked), {row.row: row for row in plan.rows}
    for number, key in enumerate(keys, 1):
        try:
            if (row := planned.get(number)) is None or not (row.uses or row.unchecked):
                raise ValueError("it needs its uses, or a reason under unchecked")
            if row.uses:
                rows[key] = tuple(_uses(row, usable, rule_set))
            if row.unchecked:
                unchecked[key] = " ".join(row.unchecked.split()).rstrip(".")
        except ValueError as error:
            faults.append(f"Row {number}: {error.described if isinstance(error, BadValue) else error}.")
    used = {use.rule for uses in rows.values() for use in uses}
    members = (*rule_set.members, *(member for member in new.values() if member.name in used))
    return rule_set.changed(members=members, rows=rows, unchecked=unchecked), faults


def _uses(row: PlannedRow, members: dict[str, Member], rule_set: RuleSet) -> Iterator[Use]:
    for name, given in row.uses.items():
        if (member := members.get(member_name(name))) is None:
            raise ValueError(f"no sound rule is named {name}")
        reader = _reader(member, rule_set)
        for values in (given or [{}]) if isinstance(given, list) else [given]:
            if extra := values.keys() - member.parameters.keys():
                raise ValueError(f"{name} has no parameter {min(extra)}")
            reader.read_one({**values, REPLY: "", instruction_field(rule_set): ""})
            own = [key for key in member.parameters if key != instruction_field(rule_set)]
            yield Use(rule=member.name, values={key: values.get(key) for key in own})


def _reader(member: Member, rule_set: RuleSet) -> RecordReader:
    """Raises ValueError for a parameter that no spec could have."""
    fields: dict[str, Any] = {REPLY: str}
    for name, kind in member.parameters.items():
        if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_") or name in (REPLY, "expected"):
            raise ValueError(f"{name} cannot name a parameter")
        try:
            fields[name] = parse_type(parse_expression(kind))
        except (SyntaxError, TypeError):
            raise ValueError(f"{kind} is not a type") from None
    return RecordReader(fields)


def without_rules(rule_set: RuleSet, names: Sequence[str]) -> RuleSet:
    """A row that needs one of these rules can fail by its other rules, but does not pass on them alone."""
    needs = {key: use.rule for key, uses in rule_set.rows.items() for use in uses if use.rule in names}
    kept = {key: tuple(use for use in uses if use.rule not in names) for key, uses in rule_set.rows.items()}
    return rule_set.changed(
        rows={key: uses for key, uses in kept.items() if uses},
        unchecked=rule_set.unchecked | {key: f"its rule {name} was set aside" for key, name in needs.items()},
    )


def drafts(rule_set: RuleSet, given: dict[str, Instruction]) -> list[Draft]:
    """Each rule is tested on the rows that use it. Where a row has no reply, its instruction stands in as some text."""
    records: dict[str, list[dict[str, Any]]] = {member.name: [] for member in rule_set.members}
    members, field = {member.name: member for member in rule_set.members}, instruction_field(rule_set)
    for key, (text, reply, where) in given.items():
        for use in rule_set.rows.get(key, ()):
            if len(records[use.rule]) < RECORDS:
                own = {field: text} if field in members[use.rule].parameters else {}
                records[use.rule].append({REPLY: reply or text, **use.values, **own, examples.SOURCE: Path(where).name})
    found = []
    for member in rule_set.members:
        head = declared_head(member.name, member.title, {REPLY: "str", **member.parameters}, ReplyChoice(REPLY))
        found.append(Draft(member, f"{head}{member.title}\n", records[member.name]))
    return found
