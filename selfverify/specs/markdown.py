"""Split the text of a spec.md or steps.md into its front matter and its sections."""

import functools
import re
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

from selfverify._internal.syntax import parse_expression
from selfverify.errors import SpecError
from selfverify.records.types import BUILT_IN_NAMES, parse_type, record_type

FORMAT = 2
KEYS = (
    *("format", "description", "types", "inputs"),
    *("record", "returns", "label", "dates", "reply", "reasoning"),  # of a rule over records
    *("query", "fact", "cue", "words"),  # of a constraint type
    *("uses", "entry", "check", "match", "select", "answer"),  # of rules written as signatures
)

_markdown = MarkdownIt("zero").enable(["fence", "heading", "list"])
_SIGNATURE_HEADING = re.compile(r"#+\s*`?\w+\(.*(->|→)")  # at any level, and even with no space
# An example's line is skipped whole, since its text may hold "<!--".
_EXAMPLE_OR_COMMENT = re.compile(r"(?m)(^[-*+] +\w+\(.*\) *==(?!.*<!--).*$)|(?s:<!--.*?-->)")


class Line(NamedTuple):
    where: str
    text: str
    fenced: bool = False
    starts_item: bool = False  # of a list that is inside no other


class Section(NamedTuple):
    where: str
    heading: str  # empty for the text above the first heading
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).strip()


class SpecText:
    def __init__(self, name: str, text: str, label: str) -> None:
        self.name, self.label = name, label
        lines = text.split("\n")
        fences = [number for number, line in enumerate(lines) if line.strip() == "---"][:2]
        if len(fences) < 2 or "".join(lines[: fences[0]]).strip():
            raise SpecError(f'{label}:1: a spec starts with front matter between two "---" lines.')
        opening, closing = fences
        self._key_lines: dict[str, int] = {}
        # Both parts are padded, so that a line keeps its number.
        self.front = self._front_matter("\n" * (opening + 1) + "\n".join(lines[opening + 1 : closing]))
        self.body = "\n" * (closing + 1) + "\n".join(lines[closing + 1 :])
        self.head = "\n".join(lines[: closing + 1]) + "\n"
        self.body_start = f"{label}:{closing + 2}"

    @property
    def has_signatures(self) -> bool:
        """Whether its rules are typed signatures that the front matter wires, or else it is English alone."""
        return self.front["format"] == "1" or bool(self.front.keys() & {"uses", "entry", "check", "match", "select"})

    @functools.cached_property
    def sections(self) -> list[Section]:
        """The text above the first second-level heading, then each such heading with its lines. Comments are gone."""
        body = _EXAMPLE_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), self.body)
        blocks = [(token, token.map[0], token.map[1]) for token in _markdown.parse(body) if token.map]
        fenced = {number for token, start, end in blocks if token.type == "fence" for number in range(start, end)}
        headings = {start for token, start, _ in blocks if token.type == "heading_open" and token.tag == "h2"}
        items = {start for token, start, _ in blocks if token.type == "list_item_open" and token.level == 1}
        sections = [Section(self.body_start, "", [])]
        for number, text in enumerate(body.split("\n")):
            where = f"{self.label}:{number + 1}"
            is_heading = (number in headings and text.startswith("#")) or _SIGNATURE_HEADING.match(text)
            if is_heading and number not in fenced:
                sections.append(Section(where, text.lstrip("#").strip(), []))
            else:
                sections[-1].lines.append(Line(where, text, number in fenced, number in items))
        return sections

    @property
    def notes(self) -> str:
        texts = (line.text for line in self.sections[0].lines)
        return " ".join(text.strip() for text in texts if text.strip() and not text.startswith("#"))

    def record_types(self, earlier: dict[str, Any]) -> dict[str, Any]:
        """Those under `types`, by name, after the `earlier` ones. Each may mention those above it."""
        known = dict(earlier)
        for name, fields in self.mapping("types", "a name to its fields, such as Item: {price: float}").items():
            if not name.isidentifier() or name in BUILT_IN_NAMES or not isinstance(fields, dict):
                raise self.error("types", f'"{name}" needs a name of its own, and fields such as price: float.')
            kinds = {key.removesuffix("?"): self.type(f"types.{name}", key, known) for key in fields}
            known[name] = record_type(name, kinds, frozenset(key[:-1] for key in fields if key.endswith("?")))
        return known

    def type(self, path: str, key: str, records: dict[str, Any]) -> Any:
        """The type that the front matter gives under `key`, in the mapping at the dotted `path`."""
        text = functools.reduce(dict.__getitem__, path.split(".") if path else [], self.front)[key]
        where = f"{path}.{key}".lstrip(".")
        try:
            return parse_type(parse_expression(str(text)), records)
        except (SyntaxError, TypeError):
            raise self.error(where, f'"{text}" is not a type.') from None
        except ValueError as error:
            raise self.error(where, f"{error}.") from None

    def error(self, key: str, message: str) -> SpecError:
        return SpecError(f"{self.label}:{self._key_lines.get(key, 1)}: {message}")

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

    def mapping(self, key: str, what: str) -> dict[str, Any]:
        value = self.front.get(key) or {}
        if not isinstance(value, dict):
            raise self.error(key, f"{key} maps {what}.")
        return value

    def _front_matter(self, text: str) -> dict[str, Any]:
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
        for key_node, value_node in tree.value:
            key = key_node.value.lower()
            problem = "is given twice" if key in self._key_lines else "" if key in KEYS else "is not a known key"
            self._note_lines(key, key_node, value_node)
            if problem:
                raise self.error(key, f'"{key}" {problem}. The keys are: {", ".join(KEYS)}.')
        front = {key.lower(): value for key, value in front.items()}
        if front.get("format") not in ("1", str(FORMAT)):
            found = front.get("format", "none")
            raise self.error("format", f'this release reads "format: 1" and "format: {FORMAT}", not {found}.')
        return front

    def _note_lines(self, path: str, key_node: yaml.Node, value_node: yaml.Node) -> None:
        self._key_lines[path] = key_node.start_mark.line + 1
        if isinstance(value_node, yaml.MappingNode) and path.count(".") < 2:
            for inner_key, inner_value in value_node.value:
                self._note_lines(f"{path}.{inner_key.value}", inner_key, inner_value)
