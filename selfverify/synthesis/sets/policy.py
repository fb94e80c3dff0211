"""Split a policy into rules that quote its sentences. After an edit, only what the edit touches is split again."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from selfverify.errors import InputError
from selfverify.llm import Model
from selfverify.specs import Example, Spec, examples
from selfverify.specs.markdown import SpecText
from selfverify.specs.sets import Member, Quote, RuleSet
from selfverify.synthesis.accounting import BACKGROUND
from selfverify.synthesis.sets.document import quotes_in
from selfverify.synthesis.sets.members import Draft, member_name
from selfverify.synthesis.sets.outline import outline
from selfverify.synthesis.sets.planning import ask

SENTENCES = 600
RECORDS, OTHER_RECORDS = 16, 4  # that test a rule: those that it is about, and others


class PlannedRule(BaseModel):
    name: str
    title: str = ""
    sentences: list[int]
    context: list[int] = []
    mentions: list[str] = []


class Split(BaseModel):
    rules: list[PlannedRule]
    background: list[int] = []


def split(rule_set: RuleSet, spec: Spec, model: Model, *, seed: int) -> RuleSet:
    """Every sentence ends in a rule or in the background. One that the model leaves out becomes a rule of its own."""
    quotes = quotes_in(spec.entry_rule.prose)
    if len(quotes) > SENTENCES:
        raise InputError(f'"{spec.name}" has more than the limit of {SENTENCES} sentences. Make it several policies.')
    numbers = {quote: number for number, quote in enumerate(quotes, 1)}
    lost = {
        member.name: [quote.text for quote in (*member.quotes, *member.context) if quote not in numbers]
        for member in rule_set.members
    }
    # What was set aside is a rule again once its words change.
    set_aside = tuple(member for member in rule_set.set_aside if numbers.keys() >= set(member.quotes))
    members = {member.name: _within(member, numbers) for member in rule_set.members}
    background = [quote for quote in rule_set.background if quote in numbers]

    def unplaced() -> list[Quote]:
        placed = {quote for member in (*members.values(), *set_aside) for quote in member.quotes} | set(background)
        return [quote for quote in quotes if quote not in placed]

    if new := [numbers[quote] for quote in unplaced()]:
        plan = ask(
            model,
            "policy.j2",
            Split,
            faults=lambda plan: _faults(plan, new, len(quotes)),
            seed=seed,
            numbers=numbers,
            new=new,
            members=list(members.values()),
            lost=lost,
            outline=outline(spec.entry_rule, [example.arguments for example in records_of(spec)]),
            signature=spec.entry_rule.signature,
        )
        for rule in plan.rules:
            member = _member(rule, quotes)
            if not _says_the_same(member, members.get(member.name)):
                members[member.name] = member
        background += _quoted(plan.background, quotes)
    for quote in unplaced():
        name = _free_name(f"sentence_{numbers[quote]}", members)
        members[name] = Member(name=name, title=quote.text, quotes=(quote,))

    in_order = sorted((member for member in members.values() if member.quotes), key=lambda m: numbers[m.quotes[0]])
    checked = {quote for member in (*in_order, *set_aside) for quote in member.quotes}
    background = [quote for quote in quotes if quote not in checked]
    return rule_set.changed(members=tuple(in_order), set_aside=set_aside, background=tuple(background))


def _within(member: Member, present: dict[Quote, int]) -> Member:
    quotes, context = (tuple(quote for quote in part if quote in present) for part in (member.quotes, member.context))
    return member.model_copy(update={"quotes": quotes, "context": context})


def _faults(plan: Split, new: list[int], count: int) -> list[str]:
    placed = {*plan.background, *(number for rule in plan.rules for number in rule.sentences)}
    names = [member_name(rule.name) for rule in plan.rules]
    found = [f"Sentence {number} is in no rule, and not in the background." for number in new if number not in placed]
    found += [f"There is no sentence {number}." for number in sorted(placed) if not 1 <= number <= count]
    return found + [f"Two rules are named {name}." for name in dict.fromkeys(names) if names.count(name) > 1]


def _member(rule: PlannedRule, quotes: list[Quote]) -> Member:
    return Member(
        name=member_name(rule.name),
        title=" ".join(rule.title.split()) or rule.name,
        quotes=_quoted(rule.sentences, quotes),
        context=_quoted([number for number in rule.context if number not in rule.sentences], quotes),
        mentions=tuple(rule.mentions),
    )


def _quoted(numbers: Sequence[int], quotes: list[Quote]) -> tuple[Quote, ...]:
    return tuple(quote for number, quote in enumerate(quotes, 1) if number in numbers)


def _says_the_same(member: Member, earlier: Member | None) -> bool:
    return earlier is not None and (member.quotes, member.context) == (earlier.quotes, earlier.context)


def _free_name(name: str, taken: dict[str, Member]) -> str:
    return _free_name(f"{name}_b", taken) if name in taken else name


def drafts(rule_set: RuleSet, spec: Spec) -> list[Draft]:
    """Each rule takes the policy's fields, and is tested on the records that it is about."""
    rule, head = spec.entry_rule, SpecText(spec.name, spec.texts[spec.name], spec.name).head
    records = records_of(spec)
    texts = [json.dumps(_without_system(example.arguments), default=str).casefold() for example in records]
    found = []
    for member in rule_set.members:
        counts = [sum(word.casefold() in text for word in member.mentions) for text in texts]
        ranked = sorted(range(len(records)), key=lambda at: -counts[at])
        chosen = ranked[:RECORDS] + ranked[RECORDS:][-OTHER_RECORDS:]
        # What keeps the policy keeps each of its rules. But after an edit, that label may be out of date.
        is_first = not (rule_set.folder / "generated" / member.name).exists()
        rows = [
            examples.as_row(rule, example.arguments, example if example.expected and is_first else None, spec.label)
            | {examples.SOURCE: spec.name}
            for example in (records[at] for at in chosen)
        ]
        found.append(Draft(member, f"{head}{_paragraph(member)}\n", rows))
    return found


def records_of(spec: Spec) -> list[Example]:
    """Those with no label have None for `expected`."""
    rule = spec.entry_rule
    others = (*rule.unlabelled, *rule.not_applicable)
    return [*rule.labelled, *(Example(rule=rule.name, arguments=arguments) for arguments in others)]


def _without_system(value: Any) -> Any:
    """A system prompt often holds the whole policy, and so mentions everything."""
    if isinstance(value, list | tuple):
        return [
            _without_system(item) for item in value if not (isinstance(item, dict) and item.get("role") == "system")
        ]
    return value


def _paragraph(member: Member) -> str:
    sections = " and ".join(f'"{name}"' for name in dict.fromkeys(quote.section for quote in member.quotes) if name)
    place = f"This is one rule of a longer policy{sections and f', from its section {sections}'}."
    scope = (
        "Other rules check the rest. The rule does not apply to a record in which its subject never comes up. "
        "A record fails only if the record itself shows the breach."
    )
    background = [place, scope, *(quote.text for quote in member.context)]
    return "\n".join(member.sentences) + f"\n\n{BACKGROUND}\n" + "\n".join(background)
