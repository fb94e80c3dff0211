"""What a spec's front matter declares about its query, its facts and its inputs."""

import re
from typing import Any

from selfverify.specs.domains import Domain, item_type, read_domain, read_text_value
from selfverify.specs.fields import Field, RecordField, parse_field
from selfverify.specs.markdown import SpecText
from selfverify.specs.model import Rule

SIDES = ("subject", "relation", "object")


def query_field(document: SpecText) -> Field | None:
    declared = document.front.get("query")
    if isinstance(declared, dict):
        return RecordField(fields=named_fields(document, "query"))
    return _field(document, "query", declared) if declared else None


def named_fields(document: SpecText, key: str) -> dict[str, Field]:
    declared = document.mapping(key, "names to types, such as {price: float}")
    for name in declared:
        if not name.isidentifier() or name in (*SIDES, "quote"):
            raise document.error(key, f'"{name}" cannot be the name of a field.')
    return {name: _field(document, key, kind) for name, kind in declared.items()}


def _field(document: SpecText, key: str, kind: Any) -> Field:
    try:
        return parse_field(str(kind))
    except ValueError as error:
        raise document.error(key, f"{error}.") from None


def cue(document: SpecText) -> str | None:
    _require_pattern(document, "cue", document.text("cue") or "")
    return document.text("cue")


def words(document: SpecText, query: Field | None) -> dict[str, dict[Any, str]]:
    what = "a field of the query to its values, such as size: {1: small|tiny}"
    fields = query.fields if isinstance(query, RecordField) else {}
    found: dict[str, dict[Any, str]] = {}
    for name, meanings in document.mapping("words", what).items():
        if not isinstance(meanings, dict):
            raise document.error("words", f"words maps {what}.")
        if name not in fields or fields[name].parts:
            raise document.error("words", f'words: the query has no field "{name}" of a plain type.')
        for value, pattern in meanings.items():
            _require_pattern(document, "words", pattern)
            try:
                found.setdefault(name, {})[read_text_value(value, item_type(fields[name].kind))] = pattern
            except (ValueError, TypeError) as error:
                raise document.error("words", f"words of {name}: {error}.") from None
    return found


def _require_pattern(document: SpecText, key: str, pattern: Any) -> None:
    try:
        re.compile(pattern)
        re.compile(f"(?:{pattern})")  # as it is used
    except (re.error, TypeError) as error:
        raise document.error(key, f"{key}: {pattern} is not a regular expression: {error}.") from None


def domains(document: SpecText, rules: dict[str, Rule]) -> dict[str, Domain]:
    found = {}
    for name, value in document.mapping("inputs", "a parameter's name to its values, such as price: {min: 0}").items():
        takers = [rule for rule in rules.values() if name in rule.parameters]
        takers = [rule for rule in takers if rule.examples_file] or takers
        kinds = {item_type(rule.parameters[name]) for rule in takers}
        try:
            if len(kinds) != 1:
                raise ValueError("rules take it with different types" if kinds else "no rule has this parameter")
            found[name] = read_domain(value, kinds.pop(), document.name)
        except ValueError as error:
            raise document.error("inputs", f"inputs of {name}: {error}.") from None
    return found
