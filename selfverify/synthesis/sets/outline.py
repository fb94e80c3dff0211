"""Show a model what large records hold, in a few hundred words."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from selfverify.records import chat
from selfverify.records.values import as_json, nested_value
from selfverify.specs import Rule

TOOLS, TEXT_CHARACTERS, LINE_CHARACTERS = 40, 80, 1100


def outline(rule: Rule, records: Sequence[tuple[Any, ...]]) -> list[str]:
    """A line for each field, and for each tool that the conversations call."""
    lines = []
    for at, field in enumerate(rule.parameters):
        values = [record[at] for record in records if record[at] is not None]
        conversations = [found for value in values if isinstance(value, list) and (found := chat.messages(value))]
        if conversations:
            roles = dict.fromkeys(chat.role(message) for messages in conversations for message in messages)
            lines += [f"{field} is a conversation, with the roles {', '.join(roles)}.", *_tools(conversations)]
        elif values:
            lines.append(f"{field}, for example: {_short(values[0])}")
    return lines


def tool_lines(records: Sequence[tuple[Any, ...]]) -> list[str]:
    """What the tools in these records take and give, which no one record shows. Empty if they call none."""
    lists = (value for record in records for value in record if isinstance(value, list))
    return _tools([found for value in lists if (found := chat.messages(value))])


def _tools(conversations: Sequence[Sequence[chat.Message]]) -> list[str]:
    """For each tool, a real call with its result, and a result of another shape if there is one, such as an error."""
    counts: Counter[str] = Counter()
    shown: dict[str, dict[bool, tuple[Any, Any]]] = {}
    for name, arguments, result in (call for messages in conversations for call in _calls(messages)):
        counts[name] += 1
        shown.setdefault(name, {}).setdefault(isinstance(result, str), (arguments, result))
    lines = []
    for name, _ in counts.most_common(TOOLS):
        (arguments, result), *others = (shown[name][is_text] for is_text in sorted(shown[name]))
        other = "".join(f", or {_short(result)}" for _, result in others)
        lines.append(f"The tool {name}, called with {_short(arguments)}, gave {_short(result)}{other}")
    return lines


def _calls(conversation: Sequence[chat.Message]) -> Iterator[tuple[str, Any, Any]]:
    """Results are paired with calls by their order, since some programs use one id for several calls."""
    waiting: list[Any] = []
    for message in chat.without_blocks(conversation):
        if calls := chat.calls(message):
            waiting = [call.get("function") or call for call in calls]
        elif chat.role(message) == "tool" and waiting:
            call = waiting.pop(0)
            yield str(call.get("name")), _parsed(call.get("arguments")), _parsed(message.get("content"))


def _parsed(value: Any) -> Any:
    nested = nested_value(value) if isinstance(value, str) else None
    return value if nested is None else nested


def _short(value: Any) -> str:
    text = json.dumps(_cut(as_json(value)), ensure_ascii=False)
    return text if len(text) <= LINE_CHARACTERS else text[:LINE_CHARACTERS] + "..."


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut(item) for item in value[:1]] + ["..."] * (len(value) > 1)
    return value[:TEXT_CHARACTERS] + "..." if isinstance(value, str) and len(value) > TEXT_CHARACTERS else value
