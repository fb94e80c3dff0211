"""Find a spec and the specs that it uses, and join them into one."""

import builtins
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selfverify._base import Root, builtin_root, read_text
from selfverify.errors import SpecError
from selfverify.specs.domains import Domain, item_type, read_domain, read_text_value
from selfverify.specs.fields import Field, RecordField, parse_field
from selfverify.specs.markdown import Document
from selfverify.specs.model import ENTRY_POINTS, Rule, Spec
from selfverify.specs.wiring import RESERVED, Wiring, WiringError

SPEC_BYTES = 256 << 10
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
SIDES = ("subject", "relation", "object")


def folders(root: Root = None) -> dict[str, Path]:
    """Every spec's folder by name. Those under `root`, the working folder by default, hide built-in ones."""
    found = [*sorted(builtin_root().glob("specs/*/spec.md")), *sorted(Path(root or "").glob("specs/*/spec.md"))]
    return {path.parent.name: path.parent for path in found if NAME.fullmatch(path.parent.name)}


def is_own(name: str, root: Root = None) -> bool:
    return (Path(root or "") / "specs" / name / "spec.md").exists()


def load_spec(name: str, *, root: Root = None) -> Spec:
    known = folders(root)

    def read(wanted: str) -> tuple[str, str]:
        if wanted not in known:
            raise LookupError(f'no spec is named "{wanted}". Known: {", ".join(known)}.')
        path = known[wanted] / "spec.md"
        return read_text(path, limit=SPEC_BYTES), str(path)

    spec = _join(name, read)
    return spec.model_copy(update={"folders": {used: known[used] for used in spec.texts}})


def spec_from_texts(name: str, texts: dict[str, str]) -> Spec:
    """A spec as a lock carries it."""
    return _join(name, lambda wanted: (texts[wanted], f"the locked spec {wanted}"))


def _join(name: str, read: Callable[[str], tuple[str, str]]) -> Spec:
    texts: dict[str, str] = {}
    rules: dict[str, Rule] = {}
    inputs: dict[str, Domain] = {}

    def visit(wanted: str, users: tuple[Document, ...]) -> Document:
        try:
            text, label = read(wanted)
        except LookupError as error:
            raise users[-1].error("uses", str(error)) if users else SpecError(str(error)) from None
        document = Document(wanted, text, label)
        for used in document.names("uses"):
            if used in (user.name for user in (*users, document)):
                raise document.error("uses", f'"{wanted}" and "{used}" use each other.')
            if used not in texts:
                visit(used, (*users, document))
        for rule in document.rules:
            rules[rule.name] = _linked(rule, rules, document)
        inputs.update(_domains(document, rules))
        texts[wanted] = text
        return document

    return _wired(visit(name, ()), rules, texts).model_copy(update={"inputs": inputs})


def _domains(document: Document, rules: dict[str, Rule]) -> dict[str, Domain]:
    declared, domains = document.front.get("inputs") or {}, {}
    if not isinstance(declared, dict):
        raise document.error("inputs", "inputs maps a parameter's name to its values, such as price: {min: 0}.")
    for name, value in declared.items():
        kinds = {item_type(rule.parameters[name]) for rule in rules.values() if name in rule.parameters}
        try:
            if len(kinds) != 1:
                raise ValueError("rules take it with different types" if kinds else "no rule has this parameter")
            domains[name] = read_domain(value, kinds.pop(), document.name)
        except ValueError as error:
            raise document.error("inputs", f"inputs of {name}: {error}.") from None
    return domains


def _linked(rule: Rule, earlier: dict[str, Rule], document: Document) -> Rule:
    """A rule may call the earlier rules that its prose names."""
    if rule.name in earlier:
        raise SpecError(f'{rule.where}: rule "{rule.name}" is already defined at {earlier[rule.name].where}.')
    if rule.name in (*ENTRY_POINTS, *RESERVED, *vars(builtins)) or rule.name.startswith(("_", "all_", "query_")):
        raise SpecError(f'{rule.where}: the name "{rule.name}" is taken by Python or the wiring. Choose another.')
    prose = re.sub(r'"[^"\n]*"|“[^”\n]*”', "", rule.prose)
    words = [word for word in dict.fromkeys(re.findall(r"\w+", prose)) if word not in (*rule.parameters, rule.name)]
    for word in words:
        looks_like_a_rule = re.fullmatch(r"[a-z]\w*_\w+", word) or re.search(rf"\b{word}\((?!e?s\))", prose)
        if word not in earlier and looks_like_a_rule:
            later = any(word == other.name for other in document.rules)
            problem = "is defined below it. Move it up." if later else "is not defined."
            raise SpecError(
                f'{rule.where}: rule "{rule.name}" calls "{word}", which {problem} '
                f"Defined here: {', '.join(earlier) or 'nothing yet'}. Put quotes round a word that is no rule."
            )
    return rule.model_copy(update={"calls": tuple(word for word in words if word in earlier)})


def _wired(document: Document, rules: dict[str, Rule], texts: dict[str, str]) -> Spec:
    query = document.front.get("query")
    spec = Spec(
        name=document.name,
        description=document.text("description") or "",
        cue=document.text("cue"),
        notes=document.notes,
        rules=rules,
        query=RecordField(fields=_fields(document, "query"))
        if isinstance(query, dict)
        else _field(document, "query", query)
        if query
        else None,
        fact=_fields(document, "fact"),
        check=document.names("check"),
        match=document.text("match"),
        select=document.text("select"),
        answer=document.text("answer"),
        entry=document.text("entry"),
        texts=texts,
    )
    _require_pattern(document, "cue", spec.cue or "")
    given = [key for key in ("match", "select", "entry") if getattr(spec, key)]
    if len(given) > 1:
        raise document.error(given[1], f"give only one of match, select and entry, not {' and '.join(given)}.")
    for key in ("check", "query", "fact"):
        if getattr(spec, key) and spec.kind in ("plain", "library"):
            raise document.error(key, f"a spec with {key} also needs match or select, and no entry.")
    if spec.answer and not spec.select:
        raise document.error("answer", "answer goes with select.")
    if spec.kind in ("match", "select") and not spec.check:
        raise document.error(spec.kind, "the spec also needs check, such as: check: [has_answer].")
    try:
        wired = Wiring(spec).rules
    except WiringError as error:
        raise document.error(error.key, str(error)) from None
    needed = {*wired, *(rule.name for rule in document.rules)}
    needed |= set(spec.helpers(needed))
    kept = {name: rule for name, rule in rules.items() if name in needed}
    return spec.model_copy(update={"rules": kept, "words": _words(document, spec)})


def _words(document: Document, spec: Spec) -> dict[str, dict[Any, str]]:
    declared, fields = (
        document.front.get("words") or {},
        spec.query.fields if isinstance(spec.query, RecordField) else {},
    )
    if not isinstance(declared, dict) or not all(isinstance(meanings, dict) for meanings in declared.values()):
        raise document.error("words", "words maps a field of the query to its values, such as size: {1: small|tiny}.")
    words: dict[str, dict[Any, str]] = {}
    for name, meanings in declared.items():
        if name not in fields or fields[name].parts:
            raise document.error("words", f'words: the query has no field "{name}" of a plain type.')
        for value, pattern in meanings.items():
            _require_pattern(document, "words", pattern)
            try:
                words.setdefault(name, {})[read_text_value(value, item_type(fields[name].kind))] = pattern
            except (ValueError, TypeError) as error:
                raise document.error("words", f"words of {name}: {error}.") from None
    return words


def _require_pattern(document: Document, key: str, pattern: Any) -> None:
    try:
        re.compile(pattern)
        re.compile(f"(?:{pattern})")  # as it is used
    except (re.error, TypeError) as error:
        raise document.error(key, f"{key}: {pattern} is not a regular expression: {error}.") from None


def _fields(document: Document, key: str) -> dict[str, Field]:
    declared = document.front.get(key) or {}
    if not isinstance(declared, dict):
        raise document.error(key, f"{key} maps names to types, such as {{price: float}}.")
    for name in declared:
        if not name.isidentifier() or name in (*SIDES, "quote"):
            raise document.error(key, f'"{name}" cannot be the name of a field.')
    return {name: _field(document, key, kind) for name, kind in declared.items()}


def _field(document: Document, key: str, kind: Any) -> Field:
    try:
        return parse_field(str(kind))
    except ValueError as error:
        raise document.error(key, f"{error}.") from None
