"""A transcript as a conversation, cut to the turns that matter. A turn is a message, counted from 0."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from selfverify.records import chat
from selfverify.records.reader import chat_in_cell
from selfverify.report.text import counted

TURNS_BEFORE = 2  # a marked turn is often an answer to them
LAST_TURNS = 6  # are shown if none is marked
LINE_CHARACTERS = 240  # of a turn, in a terminal


class Turn(NamedTuple):
    number: int
    role: str
    text: str  # with its tool calls, each as name(arguments)
    is_marked: bool = False


def turns_of(value: Any, marked: Collection[int] = ()) -> list[Turn] | None:
    """Every turn; None if the value is no conversation."""
    messages = chat.messages(chat_in_cell(value))
    if not messages or not chat.names_its_roles(messages):
        return None
    turns = []
    for number, message in enumerate(chat.without_blocks(messages)):
        role, text = chat.role(message), chat.as_text([message])
        if message.get("tool_calls") or message.get("function_call"):  # each of whose lines then starts with the role
            text = text.removeprefix(f"{role}: ").replace(f"\n{role}: ", "\n")
        turns.append(Turn(number, role, text, number in marked))
    return turns


def that_matter(turns: Sequence[Turn]) -> list[Turn]:
    """Each marked turn, the few before it and the user's last before it; with none marked, the last few.

    A system prompt matters only if it is marked.
    """
    marked = [turn.number for turn in turns if turn.is_marked]
    said = [turn for turn in turns if turn.is_marked or turn.role not in ("system", "developer")] or list(turns)
    if not marked:
        return said[-LAST_TURNS:]
    wanted = {number - back for number in marked for back in range(TURNS_BEFORE + 1)}
    asked = [turn.number for turn in said if turn.role == "user"]
    wanted |= {max((at for at in asked if at < number), default=number) for number in marked}
    return [turn for turn in said if turn.number in wanted]


def excerpt(turns: Sequence[Turn]) -> list[Turn | str]:
    """The turns that matter, and in each gap a text that says how many are left out."""
    shown: list[Turn | str] = []
    next_number = 0
    for turn in that_matter(turns):
        shown += [*_gap(turn.number - next_number), turn]
        next_number = turn.number + 1
    return [*shown, *_gap(len(turns) - next_number)]


def as_lines(turns: Sequence[Turn]) -> list[str]:
    """For a terminal: a line for each turn that matters, with > before a marked one."""
    return [f"  {part}" if isinstance(part, str) else _line(part) for part in excerpt(turns)]


def _gap(count: int) -> list[str]:
    return [f"... {counted(count, 'turn')} left out"] if count else []


def _line(turn: Turn) -> str:
    """A message often ends with its question, so the middle goes."""
    text, half = " ".join(turn.text.split()), LINE_CHARACTERS // 2
    if len(text) > LINE_CHARACTERS:
        text = f"{text[:half]} [...] {text[-half:]}"
    return f"{'>' if turn.is_marked else ' '} {turn.number} {turn.role}: {text}"
