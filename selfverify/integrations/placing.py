"""Judge a model's completions, taking each rule's other fields from the data beside them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_origin

from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import PROMPT_NAMES, Row, column_names, listed
from selfverify.records.spellings import folded
from selfverify.records.types import fields_of, records_in, without_none
from selfverify.records.values import nested_value
from selfverify.scoring.binding import Binding
from selfverify.scoring.judging import needs_model
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.verdicts import CUT_OFF, Judged, Verdict, failure

COMPLETION = "completion"
"""The column that holds the completion. A data set's own column of that name, its reference text, is hidden."""
CONVERSATION = "selfverify_conversation"
"""The column that holds the prompt and then the completion, as messages."""
EMPTY = "The reply is empty."

# A trainer that decodes special tokens leaves them in the text, but no user would see them.
_SPECIAL_TOKEN = re.compile(
    r"<[|｜][^<>\s]{1,40}[|｜]>|</?(s|think|tool_call)>|<(bos|eos|pad|unk|end_of_turn)>|\[(EOS|PAD|SEP)\]"
)
_BLANKS = "\u2800\u3164\u115f\u1160\uffa0\ufe0f\ufffd"  # printable, but they say nothing
_OPEN_THINK = ("<think>\n", "\n<think>", "><think>")  # how some chat templates end a prompt
_CONVERSATION_NAMES = ("transcript", "conversation", "messages", "chat", "dialogue", "dialog", "trajectory", "traj")


def placed(rubric: Rubric, rows: Sequence[Row], gold: str) -> Rubric:
    """With a source for every field. If a rule lacks just one beside the completion's, that is the column `gold`."""
    return Rubric(tuple(_placed(binding, rows, gold) for binding in rubric.bindings))


def check_usable(rubric: Rubric, *, has_model: bool) -> None:
    """Raises before any training starts, if no data could give a completion its verdict."""
    for binding in rubric.bindings:
        if not _named_receiver(binding) and not _only_text(binding):
            raise _which_field(binding)
        program = binding.grader.program
        if not has_model and (judged := [sentence for each in (program, *program.members) for sentence in each.judged]):
            raise InputError(f'"{binding.name}" {needs_model(judged)}')


def judge(rubric: Rubric, completions: Sequence[Any], rows: Sequence[Row], *, reasons: bool = True) -> list[Judged]:
    """`rubric` is from `placed`. A fault in the data raises InputError, so that it never looks like a bad completion.

    A completion that says nothing fails, although a rule that only forbids would pass it.
    """
    beside = [{**row, COMPLETION: completion} for row, completion in zip(rows, completions, strict=True)]
    if any(CONVERSATION in binding.sources.columns.values() for binding in rubric.bindings):
        for row in beside:
            asked, said = _as_messages(row.get("prompt"), "user"), _as_messages(row[COMPLETION], "assistant")
            row.setdefault(CONVERSATION, [*asked, *said])
    silences = [_silence(row[COMPLETION], row.get("prompt")) for row in beside]
    by_rule = []
    for binding in rubric.bindings:
        verdicts = zip(_verdicts(binding, beside, reasons), silences, strict=True)
        by_rule.append([failure(silence, verdict.value) if silence else verdict for verdict, silence in verdicts])
    return rubric.together(by_rule)


def _verdicts(binding: Binding, rows: Sequence[Row], reasons: bool) -> list[Verdict]:
    read = binding.read(rows)
    for problem in read.problems.values():
        if (column := binding.sources.path(problem.field or "")) not in (COMPLETION, CONVERSATION):
            raise InputError(
                f'The data does not fit "{binding.name}", in its column {column}: {problem.described}. '
                "Mend that row, or leave it out."
            )
    return binding.judge(read, reasons=reasons)


def _silence(completion: Any, prompt: Any) -> str | None:
    """Why there is no reply to pay for. A tool call is a reply."""
    reply = chat.reply_of(completion)
    if reply is None:
        return None
    starts_reasoning = isinstance(prompt, str) and prompt.endswith(_OPEN_THINK)
    if reply.cut_off or (starts_reasoning and reply.reasoning is None):
        return CUT_OFF
    return None if reply.calls_tools or any(map(_is_visible, _SPECIAL_TOKEN.sub("", reply.text))) else EMPTY


def _is_visible(character: str) -> bool:
    return character.isprintable() and not character.isspace() and character not in _BLANKS


def _as_messages(said: Any, role: str) -> list[Any]:
    return [{"role": role, "content": said}] if isinstance(said, str) else chat.messages(said) or []


def _placed(binding: Binding, rows: Sequence[Row], gold: str) -> Binding:
    missing = binding.missing(rows)
    receiver = _named_receiver(binding)
    if receiver is None:
        receiver = _only_text(binding)
        if receiver is None or missing != [receiver]:  # the data has it, or lacks another field that may be the one
            raise _which_field(binding)
    binding = _receiving(binding, receiver)
    missing = [field for field in missing if binding.sources.path(field) not in (COMPLETION, CONVERSATION)]
    if len(missing) == 1 and _may_be_gold(binding, missing[0], rows[0], gold):
        return binding.reading_from(missing[0], gold)
    if missing:
        needed, first = ", ".join(map(binding.sources.path, missing)), missing[0]
        raise InputError(
            f'"{binding.name}" needs {needed}. The data has: {listed(column_names(rows))}. '
            f'Pass columns={{"{first}": "COLUMN"}} or values={{"{first}": ...}}.'
        )
    return binding


def _free_fields(binding: Binding) -> list[str]:
    """Those for which the user named no source."""
    given = {*binding.sources.columns, *binding.sources.values}
    return [name for name in binding.grader.rule.parameters if name not in given]


def _named_receiver(binding: Binding) -> str | None:
    """The field that the user or the spec names, the one that takes a conversation, or the only one that is left."""
    if chosen := [name for name, column in binding.sources.columns.items() if column == COMPLETION]:
        return chosen[0]
    free = _free_fields(binding)
    if binding.reader.reply is not None:
        return binding.reader.reply if binding.reader.reply in free else None
    candidates = [name for name in free if _takes_conversation(binding, name)] or free
    return candidates[0] if len(candidates) == 1 and not _is_asked(binding, candidates[0]) else None


def _only_text(binding: Binding) -> str | None:
    """It receives the completion only if the data gives every field but this one."""
    texts = [name for name in _free_fields(binding) if without_none(binding.fields[name]) is str]
    return texts[0] if len(texts) == 1 and not _is_asked(binding, texts[0]) and not binding.reader.reply else None


def _is_asked(binding: Binding, name: str) -> bool:
    return folded(name) in PROMPT_NAMES and len(binding.fields) > 1


def _takes_conversation(binding: Binding, name: str) -> bool:
    kind = without_none(binding.fields[name])
    holds_messages = get_origin(kind) is list and any("role" in (fields_of(item) or ()) for item in records_in(kind))
    return holds_messages or (folded(name) in _CONVERSATION_NAMES and name != binding.reader.reply)


def _receiving(binding: Binding, name: str) -> Binding:
    if _takes_conversation(binding, name):
        return binding.reading_from(name, CONVERSATION)
    return replace(binding.reading_from(name, COMPLETION), reader=binding.reader.with_reply(name))


def _may_be_gold(binding: Binding, name: str, row: Row, gold: str) -> bool:
    """Not if that column is in use, or is an object that holds some of the fields by name."""
    columns = binding.sources.columns
    if gold not in row or gold in columns.values() or name in columns or _is_asked(binding, name):
        return False
    inside = nested_value(row[gold]) if isinstance(row[gold], str) else row[gold]
    return not (isinstance(inside, Mapping) and inside.keys() & binding.fields.keys())


def _which_field(binding: Binding) -> InputError:
    return InputError(
        f'Say which field of "{binding.name}" receives the completion: pass columns={{"FIELD": "{COMPLETION}"}}, or '
        f"put `reply: FIELD` in the spec's front matter. It has: {', '.join(binding.grader.rule.parameters)}."
    )
