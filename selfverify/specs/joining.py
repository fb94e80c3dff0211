"""Join a spec's English, its steps and the specs that it uses into one `Spec`."""

from collections.abc import Callable
from typing import Any

from selfverify.errors import SpecError
from selfverify.specs import english, front_matter, reply_field
from selfverify.specs.domains import Domain
from selfverify.specs.markdown import SpecText
from selfverify.specs.model import LABEL, Condition, Rule, Spec
from selfverify.specs.signatures import read_rules
from selfverify.specs.wiring import Wiring, WiringError

Read = Callable[[str], tuple[str, str]]
"""From a key of `Spec.texts` to the text and its name in messages. Raises LookupError if there is none."""


def steps_key(name: str) -> str:
    return f"{name}/steps.md"


def join(name: str, read: Read) -> Spec:
    library = _Library(read)
    document = library.visit(name, users=())
    query = front_matter.query_field(document)
    spec = Spec(
        name=name,
        description=document.text("description") or "",
        cue=front_matter.cue(document),
        words=front_matter.words(document, query),
        query=query,
        fact=front_matter.named_fields(document, "fact"),
        label=document.text("label") or LABEL,
        rules={},
        texts={},
    )
    if document.has_signatures:
        declared = _wiring(document, library.rules) | {"notes": document.notes}
    elif "record" in document.front:
        declared = _record_rule(document, library)
    elif spec.query or spec.fact:
        declared = _constraint_type(document, spec, library)
    elif name == english.GROUNDING:
        declared = _usual_conditions(document, library)
    else:
        declared = {}
    if (entry := declared.get("entry")) in library.rules:
        library.rules[entry] = reply_field.with_reply(document, library.rules[entry])
    if not document.has_signatures:
        library.inputs |= front_matter.domains(document, library.rules)
    found = {"rules": library.rules, "texts": library.texts, "inputs": library.inputs}
    return _pruned(spec.model_copy(update=declared | found), library.steps.get(name, document))


class _Library:
    """Gathers the signatures of a spec and of those that it uses."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.documents: dict[str, SpecText] = {}
        self.steps: dict[str, SpecText] = {}
        self.texts: dict[str, str] = {}
        self.rules: dict[str, Rule] = {}
        self.records: dict[str, Any] = {}
        self.inputs: dict[str, Domain] = {}

    def visit(self, name: str, users: tuple[SpecText, ...]) -> SpecText:
        if name in self.documents:
            return self.documents[name]
        try:
            text, label = self._read(name)
        except LookupError as error:
            raise users[-1].error("uses", str(error)) if users else SpecError(str(error)) from None
        document = SpecText(name, text, label)
        if document.has_signatures:
            self._add_signatures(document, users)
        else:
            self.records = document.record_types(self.records)
            self._add_steps(name, users)
        self.documents[name], self.texts[name] = document, text
        return document

    def _add_steps(self, name: str, users: tuple[SpecText, ...]) -> None:
        try:
            text, label = self._read(steps_key(name))
        except LookupError:
            return
        self.steps[name] = SpecText(name, text, label)
        self._add_signatures(self.steps[name], users)
        self.texts[steps_key(name)] = text

    def _add_signatures(self, document: SpecText, users: tuple[SpecText, ...]) -> None:
        for used in document.names("uses"):
            if used in (user.name for user in (*users, document)):
                raise document.error("uses", f'"{document.name}" and "{used}" use each other.')
            self.visit(used, (*users, document))
        self.records = document.record_types(self.records)
        self.rules |= {rule.name: rule for rule in read_rules(document, self.rules, self.records)}
        self.inputs |= front_matter.domains(document, self.rules)

    def add_paragraphs(self, rules: list[Rule]) -> None:
        """A paragraph may call any of its own spec's steps."""
        steps = list(self.rules.values())
        for rule in rules:
            if rule.name in self.rules:
                raise SpecError(f'{rule.where}: "{rule.name}" is already defined at {self.rules[rule.name].where}.')
            own = [step.name for step in steps if step.spec == rule.spec]
            self.rules[rule.name] = rule.model_copy(update={"calls": tuple(own)})


def _wiring(document: SpecText, rules: dict[str, Rule]) -> dict[str, Any]:
    """Which signature is which entry point or condition."""
    named: dict[str, Any] = {key: document.text(key) for key in ("match", "select", "entry", "answer")}
    given = [key for key in ("match", "select", "entry") if named[key]]
    if len(given) > 1:
        raise document.error(given[1], f"give only one of match, select and entry, not {' and '.join(given)}.")
    is_about_facts = bool(named["match"] or named["select"])
    for key in ("check", "query", "fact"):
        if document.front.get(key) and not is_about_facts:
            raise document.error(key, f"a spec with {key} also needs match or select, and no entry.")
    if "record" in document.front:
        raise document.error("record", "record goes with a paragraph. Put signatures, and uses, in steps.md.")
    if named["answer"] and not named["select"]:
        raise document.error("answer", "answer goes with select.")
    if is_about_facts and not document.names("check"):
        raise document.error(given[0], "the spec also needs check, such as: check: [has_answer].")
    conditions = [
        Condition(name=name, sentence=rules[name].prose if name in rules else "", rule=name)
        for name in document.names("check")
    ]
    return named | {"conditions": tuple(conditions), "over_records": (named["entry"],) if named["entry"] else ()}


def _record_rule(document: SpecText, library: _Library) -> dict[str, Any]:
    for key in ("query", "fact"):
        if key in document.front:
            raise document.error(key, f"a rule over a record has no {key}.")
    rule = english.record_rule(document, library.records)
    library.add_paragraphs([rule])
    return {"entry": rule.name, "paragraph": rule.prose, "over_records": (rule.name,)}


def _constraint_type(document: SpecText, spec: Spec, library: _Library) -> dict[str, Any]:
    outline = english.outline(document)
    if not outline.paragraph:
        raise SpecError(f"{outline.where}: write a paragraph that says which facts meet the constraint.")
    declared = {"notes": outline.notes, "paragraph": outline.paragraph}
    steps = library.steps.get(spec.name)
    if steps and steps.names("check"):
        wiring = _wiring(steps, library.rules)
        if steps.names("check") != tuple(item.name for item in outline.conditions) or not wiring[outline.kind]:
            raise steps.error("check", f"the steps must wire {outline.kind}, and the conditions of spec.md in order.")
        return declared | wiring | {"conditions": tuple(outline.conditions)}

    offered = english.outline(library.visit(english.GROUNDING, (document,))).conditions
    library.texts[spec.name] = library.texts.pop(spec.name)  # last, so that its Python builds on the others'
    conditions = english.all_conditions(outline, spec.fact, offered)
    own = [condition for condition in conditions if condition in outline.conditions]
    rules = english.constraint_rules(document, outline._replace(conditions=own), spec.query, spec.fact)
    library.add_paragraphs(rules)
    names = tuple(rule.name for rule in rules)
    choosing = dict(zip((outline.kind, "answer"), names[len(own) :], strict=False))
    return declared | choosing | {"conditions": tuple(conditions), "over_records": names}


def _usual_conditions(document: SpecText, library: _Library) -> dict[str, Any]:
    """Each is written from its sentence. Of the steps, only the signatures are kept."""
    alone = {"spec": document.name, "examples": (), "calls": ()}
    library.rules = {
        condition.name: library.rules[condition.name].model_copy(update={"prose": condition.sentence, **alone})
        for condition in english.outline(document).conditions
    }
    return {"offers": tuple(library.rules)}


def _pruned(spec: Spec, wired_in: SpecText) -> Spec:
    """Without the borrowed rules that nothing calls."""
    try:
        needed = set(Wiring(spec).rules)
    except WiringError as error:
        raise wired_in.error(error.key, str(error)) from None
    needed |= {rule.name for rule in spec.rules.values() if rule.spec == spec.name}
    needed |= set(spec.helpers(needed))
    return spec.model_copy(update={"rules": {name: rule for name, rule in spec.rules.items() if name in needed}})
