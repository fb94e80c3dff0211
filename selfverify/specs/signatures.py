"""Read rules that are written as a typed signature, a sentence and examples: steps, and hand-written specs."""

import ast
import builtins
import re
from typing import Any

from selfverify._internal.syntax import parse_module
from selfverify.errors import SpecError
from selfverify.records.types import parse_type, parse_value, same
from selfverify.records.values import BadValue, read_plain
from selfverify.specs.markdown import Line, Section, SpecText
from selfverify.specs.model import CLAUSES, ENTRY_POINTS, Example, Rule
from selfverify.specs.wiring import RESERVED

_EXAMPLE = re.compile(r"\s*[-*+]\s+`?((\w+)\(.*?)`?\s*")
_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”')
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "→": "->", "−": "-", "\xa0": " "})


def read_rules(document: SpecText, earlier: dict[str, Rule], records: dict[str, Any]) -> list[Rule]:
    """The document's rules. Each may call those above it, and the `earlier` ones, by naming them in its prose."""
    rules = [_rule(section, document.name, records) for section in document.sections[1:]]
    if not rules and not document.front.get("uses"):
        raise SpecError(f'{document.body_start}: no rules. A rule starts with "## name(value: int) -> bool".')
    known = dict(earlier)
    for rule in rules:
        known[rule.name] = _linked(rule, known, later={other.name for other in rules})
    return [known[rule.name] for rule in rules]


def require_consistent(examples: list[Example]) -> None:
    first_seen: dict[str, Example] = {}
    for example in examples:
        first = first_seen.setdefault(repr(_comparable(example.arguments)), example)
        if (first.valid, first.applies) != (example.valid, example.applies) or not same(
            first.expected, example.expected
        ):
            raise SpecError(f"{example.where}: this example contradicts the one at {first.where}.")


def _comparable(arguments: tuple[Any, ...]) -> list[Any]:
    return [int(value) if isinstance(value, float) and value.is_integer() else value for value in arguments]


def _rule(section: Section, spec: str, records: dict[str, Any]) -> Rule:
    where = section.where
    name, parameters, returns = _signature(section.heading.strip("`").removesuffix(":"), where, records)

    def call_in(line: Line) -> str | None:
        found = _EXAMPLE.fullmatch(line.text)
        return found[1] if found and (found[2] == name or not line.fenced) else None

    prose = "\n".join(
        line.text if line.fenced else line.text.strip()
        for line in section.lines
        if line.text.strip() and not call_in(line)
    )
    rule = Rule(name=name, parameters=parameters, returns=returns, prose=prose, spec=spec, where=where)
    examples = [_example(call, rule, line.where) for line in section.lines if (call := call_in(line))]
    if not prose or not any(example.valid for example in examples):
        lacks = f'an example, such as "- {name}(...) == ..."' if prose else "a sentence that says what it does"
        raise SpecError(f'{where}: rule "{name}" needs {lacks}.')
    require_consistent(examples)
    return rule.model_copy(update={"examples": tuple(examples)})


def _linked(rule: Rule, earlier: dict[str, Rule], later: set[str]) -> Rule:
    if rule.name in earlier:
        raise SpecError(f'{rule.where}: rule "{rule.name}" is already defined at {earlier[rule.name].where}.')
    taken = (*ENTRY_POINTS, *RESERVED, CLAUSES, *vars(builtins))
    if rule.name in taken or rule.name.startswith(("_", "all_", "query_")):
        raise SpecError(f'{rule.where}: the name "{rule.name}" is taken by Python or the wiring. Choose another.')
    prose = _QUOTED.sub("", rule.prose)
    words = [word for word in dict.fromkeys(re.findall(r"\w+", prose)) if word not in (*rule.parameters, rule.name)]
    for word in words:
        # A word such as final_sale is just prose, unless the sentence says to call it.
        if word not in earlier and "_" in word and re.search(rf"\b[Cc]all `?{word}\b", prose):
            problem = "is defined below it. Move it up." if word in later else "is not defined."
            raise SpecError(
                f'{rule.where}: rule "{rule.name}" calls "{word}", which {problem} '
                f"Defined here: {', '.join(earlier) or 'nothing yet'}. Put quotes round a word that is no rule."
            )
    return rule.model_copy(update={"calls": tuple(word for word in words if word in earlier)})


def parse_python(text: str) -> ast.stmt:
    """Editors curl quotes and arrows. They are straightened only if the text makes no sense as it is."""
    try:
        return parse_module(text).body[0]
    except SyntaxError:
        return parse_module(re.sub(r"(?<=\w)’(?=\w)", r"\\u2019", text).translate(_TYPOGRAPHY)).body[0]


def _signature(text: str, where: str, records: dict[str, Any]) -> tuple[str, dict[str, Any], Any]:
    shape = 'a rule\'s heading is a typed signature, such as "## within(value: float, limit: float) -> bool"'
    try:
        function = parse_python(f"def {text.removeprefix('def ')}: pass")
        assert isinstance(function, ast.FunctionDef)
        listed = function.args
        if listed.defaults or listed.vararg or listed.kwarg or listed.kwonlyargs or listed.posonlyargs:
            raise ValueError("a rule takes plain parameters, with no defaults or stars")
        if not function.returns or not listed.args:
            raise ValueError(shape)
        parameters = {}
        for parameter in listed.args:
            if not parameter.annotation or parameter.arg in parameters:
                raise ValueError(f'parameter "{parameter.arg}" must appear once, with a type')
            parameters[parameter.arg] = parse_type(parameter.annotation, records)
        return function.name, parameters, parse_type(function.returns, records)
    except (SyntaxError, RecursionError):
        raise SpecError(f"{where}: {shape}.") from None
    except ValueError as error:
        raise SpecError(f"{where}: {error}.") from None


def _example(text: str, rule: Rule, where: str) -> Example:
    try:
        match parse_python(text):
            case ast.Expr(ast.Compare(ast.Call(ast.Name(name), values, named), [ast.Eq() | ast.Is()], [result])):
                pass
            case _:
                raise SyntaxError
        if name != rule.name:
            raise ValueError(f'this example calls "{name}" but stands under rule "{rule.name}"')
        given = dict(zip(rule.parameters, values, strict=False)) | {item.arg or "": item.value for item in named}
        if len(values) + len(named) != len(rule.parameters) or given.keys() != rule.parameters.keys():
            raise ValueError(f"the example's arguments do not fit {rule.signature}")
        arguments = tuple(_value(given[key], kind, key) for key, kind in rule.parameters.items())
        if isinstance(result, ast.Name) and result.id == "invalid":
            return Example(rule=name, arguments=arguments, valid=False, where=where)
        return Example(rule=name, arguments=arguments, expected=_value(result, rule.returns, "the result"), where=where)
    except (SyntaxError, RecursionError):
        raise SpecError(f'{where}: write an example as "- {rule.name}(arguments) == result".') from None
    except (ValueError, TypeError, ArithmeticError) as error:
        raise SpecError(f"{where}: {error}.") from None


def _value(node: ast.expr, kind: Any, role: str) -> Any:
    try:
        return read_plain(parse_value(node), kind)
    except BadValue as error:
        raise ValueError(f"{role}{error.where}: {error}") from None
