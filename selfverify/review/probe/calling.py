"""How a record becomes a call of a plain function, a TRL reward, a verl `compute_score` or an Inspect scorer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import PROMPT_NAMES, REPLY_NAMES, FieldSources, column_for, column_names, listed
from selfverify.records.spellings import folded
from selfverify.review.probe.answer_places import is_gold_name, prompt_of
from selfverify.review.probe.process import Call, CheckerProcess, Parameter
from selfverify.review.probe.trials import Record

_REPLY_WORDS = (*REPLY_NAMES[:-1], "solutionstr", "predict", "pred", "guess", "candidate", "submission", "generated")
_WHOLE_RECORD = ("entry", "example", "sample", "row", "record", "doc", "item", "instance")
_VERL_DEFAULTS: dict[str, Any] = {"data_source": "", "extra_info": {}}

Getter = Callable[[Record], Any]


@dataclass(frozen=True)
class Calling:
    """`reply` is the records' field for the reply. They need not have it yet."""

    process: CheckerProcess
    reply: str | None
    arguments: Sequence[Getter]
    keywords: dict[str, Getter]
    as_chat: bool = False
    in_lists: bool = False  # TRL passes a batch, and gets a list back

    def run(self, records: Sequence[Record]) -> list[Any]:
        results = [self.process.call(self._call(record)) for record in records]
        return [each[0] if self.in_lists and isinstance(each, list) and len(each) == 1 else each for each in results]

    def _call(self, record: Record) -> Call:
        if self.as_chat and self.reply:
            record = record | {self.reply: [{"role": "assistant", "content": record[self.reply]}]}
        return Call([get(record) for get in self.arguments], {name: get(record) for name, get in self.keywords.items()})


def callings(process: CheckerProcess, records: list[Record], sources: FieldSources, reply: str | None) -> list[Calling]:
    """The ways to call the checker, the likeliest first: a signature does not say if a reply is text or messages."""
    named = [each for each in process.parameters if not each.kind.startswith("VAR_")]
    if process.is_inspect_scorer:
        return [_inspect(process, records, sources, reply)]
    if any(each.name == "completions" for each in named):
        found = _trl(process, named, records, sources, reply)
    else:
        found = _plain(process, named, records, sources, reply)
    is_chat = found.reply and any(chat.messages(record.get(found.reply)) for record in records)
    return [replace(found, as_chat=as_chat) for as_chat in ((True, False) if is_chat else (False, True))]


def _inspect(process: CheckerProcess, records: list[Record], sources: FieldSources, reply: str | None) -> Calling:
    field = _reply_column(reply or "reply", records, sources, taken=["target"])
    target = _getter("target", records, sources, field) or (lambda record: "")
    keywords = {"reply": lambda record: record[field], "prompt": prompt_of, "target": target, "record": dict}
    return Calling(process, field, [], keywords)


def _trl(
    process: CheckerProcess, named: list[Parameter], records: list[Record], sources: FieldSources, reply: str | None
) -> Calling:
    names = [each.name for each in named]
    field = _reply_column(reply or "completions", records, sources, taken=names)
    given: dict[str, Getter] = {
        "prompts": lambda record: record.get("prompt") or prompt_of(record),
        "completions": lambda record: record[field],
        "completion_ids": lambda record: list(map(len, str(record[field]).split())),
    }
    takes_all = any(each.kind == "VAR_KEYWORD" for each in process.parameters)
    columns = [name for name in (*column_names(records), *sources.columns, *sources.values) if name != field]
    getters = {name: get for name, get in given.items() if takes_all or name in names}
    for name in (*names, *(columns if takes_all else [])):
        if name not in getters and (get := _getter(name, records, sources, field)):
            getters[name] = get
    _require(process, [each for each in named if each.name not in getters], records)
    return Calling(process, field, [], {name: _in_a_list(get) for name, get in getters.items()}, in_lists=True)


def _in_a_list(get: Getter) -> Getter:
    return lambda record: [get(record)]


def _plain(
    process: CheckerProcess, named: list[Parameter], records: list[Record], sources: FieldSources, reply: str | None
) -> Calling:
    names = [each.name for each in named]
    parameter = _reply_parameter(process, named, records, sources, reply)
    others = [name for name in names if name != parameter]
    field = parameter and _reply_column(reply or parameter, records, sources, taken=others)
    getters: dict[str, Getter] = {parameter: lambda record: record[field]} if parameter and field else {}
    for each in named:
        if each.name == parameter or (each.has_default and not sources.finds(each.name, records)):
            continue
        if get := _getter(each.name, records, sources, field):
            getters[each.name] = get
    if "extra_info" in names and "extra_info" not in getters:  # verl always passes it
        getters["extra_info"] = lambda record: {}
    _require(process, [each for each in named if each.name not in getters], records)
    in_order = [getters.pop(each.name) for each in named if each.kind == "POSITIONAL_ONLY" and each.name in getters]
    return Calling(process, field, in_order, getters)


def _reply_parameter(
    process: CheckerProcess, named: list[Parameter], records: list[Record], sources: FieldSources, reply: str | None
) -> str | None:
    """None for a checker of records that hold no text."""
    names = [each.name for each in named]
    if reply in names:
        return reply
    needed = [each.name for each in named if not each.has_default] or names
    open_ = [name for name in needed if folded(name) not in PROMPT_NAMES and name not in _VERL_DEFAULTS]
    open_ = [name for name in open_ if folded(name) not in _WHOLE_RECORD]
    called_so = [name for name in open_ if _is_reply_name(name) and not is_gold_name(name)]
    unfilled = [name for name in open_ if all(value is None for value in sources.take(name, records))]
    texts = [name for name in open_ if name in unfilled or any(map(_is_text, sources.take(name, records)))]
    no_gold = [name for name in texts if not is_gold_name(name) or folded(name) == "answer"]
    leading = [name for name in no_gold if name in names[:2] and len(no_gold) == 1 and len(names) <= 3]
    for candidates in (called_so, [name for name in unfilled if name in no_gold], leading, unfilled):
        if len(candidates) == 1:
            return candidates[0]
    if "text" in texts or "answer" in texts:
        return "text" if "text" in texts else "answer"
    if len(texts) < 2:
        return None
    raise InputError(f"Which parameter of {process.name} is the reply: {', '.join(texts)}? Name it with --reply.")


def _is_reply_name(name: str) -> bool:
    return any(word in folded(name) for word in _REPLY_WORDS)


def _is_text(value: Any) -> bool:
    if isinstance(value, str):
        return not re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?", value)
    return bool(chat.messages(value))


def _reply_column(name: str, records: list[Record], sources: FieldSources, taken: list[str]) -> str:
    """The column that holds the replies, or else a free name for it."""
    columns = column_names(records)
    if name in sources.columns:
        if not sources.finds(name, records):
            raise InputError(f'The records have no "{sources.path(name)}". They have: {listed(columns)}.')
        return sources.path(name)
    own = column_for(name, dict.fromkeys(columns))
    # In `score_answer(answer, entry)`, the entry's own `answer` is the gold.
    is_gold = own is not None and is_gold_name(own) and any(folded(other) in _WHOLE_RECORD for other in taken)
    is_gold = is_gold and not any(other in columns for other in taken)
    is_gold = is_gold or (
        own is not None and is_gold_name(own) and any(_lacks_gold(o, records, sources) for o in taken)
    )
    if own and not is_gold:
        return own
    found = [
        column for column in columns if _is_reply_name(column) and column not in taken and not is_gold_name(column)
    ]
    found = [column for column in found if any(_is_text(record.get(column)) for record in records)]
    if len(found) > 1:
        raise InputError(f"Which column holds the replies: {listed(found)}? Say so with --map {name}=COLUMN.")
    return found[0] if found else "reply" if own or name == "completions" else name


def _lacks_gold(name: str, records: list[Record], sources: FieldSources) -> bool:
    """Whether it is a parameter for the gold that has no column, as it might be `answer` that holds the gold."""
    golds = [column for column in column_names(records) if is_gold_name(column)]
    return is_gold_name(name) and not sources.finds(name, records) and len(golds) == 1


def _getter(name: str, records: list[Record], sources: FieldSources, reply: str | None) -> Getter | None:
    """A parameter takes its own column, or else the only one that plays its part."""
    columns = [column for column in column_names(records) if column != reply]
    paths = [sources.path(name), f"reward_model.{name}", f"{name}_answer"]
    if name not in sources.columns:
        if folded(name) in _WHOLE_RECORD and not sources.finds(name, records):
            return lambda record: {key: value for key, value in record.items() if key != reply}
        golds = [column for column in columns if is_gold_name(column) and is_gold_name(name)]
        prompts = [column for column in columns if {folded(column), folded(name)} <= set(PROMPT_NAMES)]
        paths += [found[0] for found in (golds, prompts) if len(found) == 1]
    for path in paths:
        if (source := FieldSources({name: path}, sources.values)).finds(name, records):
            return lambda record: source.take(name, [record])[0]
    return (lambda record: _VERL_DEFAULTS[name]) if name in _VERL_DEFAULTS else None


def _require(process: CheckerProcess, unfilled: list[Parameter], records: list[Record]) -> None:
    if missing := [each.name for each in unfilled if not each.has_default]:
        raise InputError(
            f'{process.name} needs "{missing[0]}", and the records have: {listed(column_names(records))}. '
            f"Give --map {missing[0]}=COLUMN or --set {missing[0]}=VALUE."
        )
