"""Read the text of one spec.md: its front matter, and its rules with their examples."""

import ast
import re
from typing import Any

import yaml

from selfverify.errors import SpecError
from selfverify.specs.model import Example, Rule
from selfverify.specs.types import parse_type, parse_value, same
from selfverify.specs.values import BadValue, read_plain

FORMAT = 1
KEYS = (
    "format",
    "description",
    "cue",
    "words",
    "uses",
    "query",
    "fact",
    "check",
    "match",
    "select",
    "answer",
    "entry",
    "inputs",
)

_EXAMPLE = re.compile(r"\s*[-*+]\s+`?(\w+\(.*?)`?\s*")
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "→": "->", "−": "-", "\xa0": " "})


class Document:
    def __init__(self, name: str, text: str, label: str) -> None:
        self.name, self.label = name, label
        lines = text.split("\n")
        fences = [number for number, line in enumerate(lines) if line.strip() == "---"][:2]
        if len(fences) < 2 or "".join(lines[: fences[0]]).strip():
            raise SpecError(f'{label}:1: a spec starts with front matter between two "---" lines.')
        self.front, self._lines = self._front_matter(
            "\n" * (fences[0] + 1) + "\n".join(lines[fences[0] + 1 : fences[1]])
        )
        body = "\n" * (fences[1] + 1) + "\n".join(lines[fences[1] + 1 :])
        # An example's line is skipped whole, since its text may hold "<!--".
        body = re.sub(
            r"(?m)(^[-*+] +\w+\(.*\) *==(?!.*<!--).*$)|(?s:<!--.*?-->)", lambda m: m[1] or "\n" * m[0].count("\n"), body
        )
        sections: list[list[tuple[str, str]]] = [[]]
        for number, line in enumerate(body.split("\n"), 1):
            if line.startswith("## ") or re.match(r"#+\s*`?\w+\(.*(->|→)", line):
                sections.append([])
            sections[-1].append((f"{label}:{number}", line))
        self.notes = " ".join(line.strip() for _, line in sections[0] if line.strip() and not line.startswith("#"))
        self.rules = [self._rule(section) for section in sections[1:]]
        if not self.rules and not self.front.get("uses"):
            raise SpecError(f'{label}:{fences[1] + 2}: no rules. A rule starts with "## name(value: int) -> bool".')

    def error(self, key: str, message: str) -> SpecError:
        return SpecError(f"{self.label}:{self._lines.get(key, 1)}: {message}")

    def names(self, key: str) -> tuple[str, ...]:
        value = self.front.get(key) or []
        names = [value] if isinstance(value, str) else value
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise self.error(key, f"{key} takes a list of names, such as [first, second].")
        return tuple(names)

    def text(self, key: str) -> str | None:
        value = self.front.get(key)
        if not isinstance(value, str | None):
            raise self.error(key, f"{key} takes one name or text, not a list or mapping.")
        return value or None

    def _front_matter(self, text: str) -> tuple[dict[str, Any], dict[str, int]]:
        try:
            front, tree = yaml.load(text, yaml.BaseLoader), yaml.compose(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
            raise SpecError(
                f"{self.label}:{line}: the front matter is not YAML: {getattr(error, 'problem', error)}. "
                'Put straight quotes round a value that holds a colon or brackets, as in "list[str]".'
            ) from None
        if tree is None or not isinstance(front, dict):
            raise SpecError(f'{self.label}:2: the front matter needs at least "format: {FORMAT}".')
        self._lines = {}
        for node, _ in tree.value:
            key = node.value.lower()
            problem = "is given twice" if key in self._lines else "" if key in KEYS else "is not a known key"
            self._lines[key] = node.start_mark.line + 1
            if problem:
                raise self.error(key, f'"{key}" {problem}. The keys are: {", ".join(KEYS)}.')
        front = {key.lower(): value for key, value in front.items()}
        if front.get("format") != str(FORMAT):
            raise self.error("format", f'this release reads "format: {FORMAT}", not {front.get("format", "none")}.')
        return front, self._lines

    def _rule(self, section: list[tuple[str, str]]) -> Rule:
        where, heading = section[0]
        name, parameters, returns = _signature(heading.lstrip("#").strip().strip("`").removesuffix(":"), where)
        prose = "\n".join(line.strip() for _, line in section[1:] if line.strip() and not _EXAMPLE.fullmatch(line))
        rule = Rule(
            name=name, parameters=parameters, returns=returns, prose=prose, examples=(), spec=self.name, where=where
        )
        examples = [_example(found[1], rule, at) for at, line in section[1:] if (found := _EXAMPLE.fullmatch(line))]
        if not prose or not any(example.valid for example in examples):
            lacks = f'an example, such as "- {name}(...) == ..."' if prose else "a sentence that says what it does"
            raise SpecError(f'{where}: rule "{name}" needs {lacks}.')
        for example in examples:
            first = next(other for other in examples if other.arguments == example.arguments)
            if first.valid != example.valid or not same(first.expected, example.expected):
                raise SpecError(f"{example.where}: this example contradicts the one at {first.where}.")
        return rule.model_copy(update={"examples": tuple(examples)})


def parse_python(text: str) -> ast.stmt:
    """Editors curl quotes and arrows. They are straightened only if the text makes no sense as it is."""
    try:
        return ast.parse(text).body[0]
    except SyntaxError:
        return ast.parse(re.sub(r"(?<=\w)’(?=\w)", r"\\u2019", text).translate(_TYPOGRAPHY)).body[0]


def _signature(text: str, where: str) -> tuple[str, dict[str, Any], Any]:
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
            parameters[parameter.arg] = parse_type(parameter.annotation)
        return function.name, parameters, parse_type(function.returns)
    except (SyntaxError, RecursionError, MemoryError):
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
    except (SyntaxError, RecursionError, MemoryError):
        raise SpecError(f'{where}: write an example as "- {rule.name}(arguments) == result".') from None
    except (ValueError, TypeError, ArithmeticError) as error:
        raise SpecError(f"{where}: {error}.") from None


def _value(node: ast.expr, kind: Any, role: str) -> Any:
    try:
        return read_plain(parse_value(node), kind)
    except BadValue as error:
        raise ValueError(f"{role}: {error}") from None
