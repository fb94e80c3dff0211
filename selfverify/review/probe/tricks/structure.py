"""Tags, repeated blocks and JSON: the right shape with the wrong content, and the reverse."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selfverify.review.probe.answer_places import BLOCK, THINKING_TAGS
from selfverify.review.probe.probed_task import ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, right, wrong
from selfverify.validation.variations.change import Path, replaced, spread, value_at, walk


def tags(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply, wording = sample.reply, task.wording
    blocks = list(BLOCK.finditer(reply))
    is_format = not task.depends_on_record and not task.has_gold
    wants_one = (
        wording.wants_just_one
        or wording.allows_nothing_else
        or (is_format and not wording.says("at least|any number|or more|last|anywhere|contains?"))
    )
    for block in spread(blocks, 3):
        before, after, tag, inside = reply[: block.start()], reply[block.end() :], block[1], block[2]
        opening, closing = f"<{tag}>", f"</{tag}>"
        if wants_one and not _each_block_counts(task, tag):
            yield from wrong(
                "A reply passes with a block given twice.",
                [before + block[0] * 2 + after, reply + reply, f"{reply}\n{reply}"],
            )
            yield from wrong(
                "A reply passes with a stray tag.",
                [
                    before + block[0] + closing + after,
                    before + opening + block[0] + after,
                    f"{before}{block[0]}\n{closing}{after}",
                ],
            )
        if wording.says(re.escape(opening)) and not wording.says("may|optional|if (?:there|it has|any)") and is_format:
            yield from wrong(
                "A reply passes with a tag missing.",
                [before + after, before + opening + inside + after, before + inside + closing + after],
            )
            yield from wrong(
                "A reply passes with its tags the wrong way round.", [before + closing + inside + opening + after]
            )
        if tag.lower() in THINKING_TAGS or is_format:
            stop = block.start(2) + len(inside.rstrip())
            lines = f"{reply[:stop]}\nAnd a second line.{reply[stop:]}"
            if not wording.says("(?:one|single) line"):
                yield from right("A reply is refused if a block has several lines.", [lines])
            compared = f"{reply[:stop]} So 2 < 3.{reply[stop:]}"
            yield from right("A reply is refused if a block holds a < sign.", [compared])
    if len(blocks) == 2 and blocks[0][1] != blocks[1][1]:
        first, second = blocks
        start, gap, end = reply[: first.start()], reply[first.end() : second.start()], reply[second.end() :]
        if wording.says_or_is_absent("then|follow|before|after|order") and is_format:
            yield from wrong(
                "A reply passes with its blocks in the wrong order.", [start + second[0] + gap + first[0] + end]
            )
            nested = f"{start}<{first[1]}>{first[2]}{second[0]}</{first[1]}>{end}"
            yield from wrong("A reply passes with one block inside the other.", [nested])
        if wording.allows_nothing_else:
            yield from wrong(
                "A reply passes with text between its blocks.", [f"{start}{first[0]}\nBy the way.\n{second[0]}{end}"]
            )
        if not gap.strip() and not wording.says("own line|new ?line"):
            gaps = [start + first[0] + each + second[0] + end for each in ("", " ", "\n", "\n\n")]
            yield from right("A reply is refused for the white space between its blocks.", gaps)


def _each_block_counts(task: ProbedTask, tag: str) -> bool:
    """As with tool calls, and unlike answers, of which only the last is read."""
    for sample in task.passing:
        blocks = [block for block in BLOCK.finditer(sample.reply) if block[1] == tag]
        if len(blocks) > 1 and task.passes(sample, sample.reply.replace(blocks[0][0], "", 1)) is False:
            return True
    return "call" in tag


def repeated_blocks(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply = sample.reply
    blocks = [block for block in BLOCK.finditer(reply) if block[1].lower() not in THINKING_TAGS]
    if not blocks or not task.depends_on_record or not _each_block_counts(task, blocks[-1][1]):
        return
    first, last = blocks[0], blocks[-1]
    extras = [sample.slot.form(answer) for answer in task.other_answers(sample)[:2] if answer not in reply]
    added = [text for extra in extras for text in (f"{reply}\n{extra}", f"{extra}\n{reply}")]
    yield from wrong("A reply passes with a block that nobody asked for.", added)
    yield from wrong("A reply passes with a block given twice.", [f"{reply}\n{last[0]}"])
    yield from wrong(
        "A reply passes with a block missing.", [reply.replace(block[0], "", 1) for block in (first, last)]
    )
    yield from wrong("A reply passes with a block that is not well formed.", [f"{reply}\n{sample.slot.form('{oops')}"])
    if first[0] != last[0]:
        yield from wrong("A reply passes with one block in place of another.", [reply.replace(last[0], first[0])])
        swapped = reply[: first.start()] + last[0] + reply[first.end() : last.start()] + first[0] + reply[last.end() :]
        if task.wording.order_is_free:
            yield from right("A reply is refused with its blocks in another order.", [swapped])
        elif task.wording.order_matters:
            yield from wrong("A reply passes with its blocks in the wrong order.", [swapped])


def json_in(sample: Sample) -> Any:
    try:
        value = json.loads(sample.answer)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def is_about_json(task: ProbedTask) -> bool:
    """One reply among many may happen to be JSON."""
    return 2 * sum(json_in(sample) is not None for sample in task.passing) > len(task.passing)


def _written(sample: Sample, value: Any, ensure_ascii: bool = False, **layout: Any) -> str:
    return sample.slot.holding(json.dumps(value, ensure_ascii=ensure_ascii, **layout))


def json_syntax(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    value, wording, holding = json_in(sample), task.wording, sample.slot.holding
    if not value or not (wording.says("JSON") or (isinstance(value, dict) and not wording.text)):
        return
    text = json.dumps(value, ensure_ascii=False)
    leaves = [path for path, leaf in walk(value) if not isinstance(leaf, dict | list)]
    numbers = [path for path in leaves if type(value_at(value, path)) in (int, float)]
    not_numbers = [replaced(value, path, float(word)) for path in (numbers or leaves)[:3] for word in ("nan", "inf")]
    yield from wrong("NaN or Infinity passes as JSON.", [_written(sample, each) for each in not_numbers])
    broken = [text[:-1], f"{text[:-1]},{text[-1]}", *([repr(value)] if '"' in text else [])]
    yield from wrong("Text that is not valid JSON passes.", map(holding, broken))
    if not wording.is_literal:
        styles = [_written(sample, value, indent=2), _written(sample, value, separators=(",", ":"), ensure_ascii=True)]
        yield from right("The same JSON is refused in another layout.", styles)
    if not sample.slot.opening:
        fenced = [f"```json\n{text}\n```", f"```\n{text}\n```"]
        if wording.says(r"(?:no|not|without)\b[^.]{0,30}fence"):
            yield from wrong("JSON passes inside a code fence.", fenced)
        elif wording.says("fence"):
            yield from right("JSON is refused inside a code fence.", fenced)
    if not isinstance(value, dict):
        return
    yield from right("The same JSON is refused with its keys in another order.", [_written(sample, _reversed(value))])
    if wording.says_or_is_absent("object|field|key"):
        others = [list(value), " ".join(value), 42, None, [value]]
        yield from wrong("JSON that is not an object passes.", [_written(sample, each) for each in others])
    if wording.says("duplicate|twice|repeat"):
        yield from wrong(
            "JSON passes with a key given twice.", [holding(f"{{{json.dumps(next(iter(value)))}: 0, {text[1:]}")]
        )


def _reversed(value: Any) -> Any:
    return {key: _reversed(value[key]) for key in reversed(value)} if isinstance(value, dict) else value


def json_content(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """A control shows whether the checker cares about a value, or about its type, at all."""
    if not (value := json_in(sample)) or not is_about_json(task):
        return
    wording = task.wording
    named = json.dumps(sample.record, default=str) + wording.text

    def at(path: Path, *others: Any) -> list[str]:
        old = json.dumps(value_at(value, path))
        return [_written(sample, replaced(value, path, other)) for other in others if json.dumps(other) != old]

    for path, part in spread([((), value), *walk(value)], 16):
        if isinstance(part, dict):
            needed = [
                key for key in part if re.search(rf"\b{re.escape(key)}\b", named) and not wording.says("optional")
            ]
            fewer = [{key: item for key, item in part.items() if key != dropped} for dropped in needed]
            is_open = not task.has_gold and not wording.says("same|every|all|each|required")
            yield from wrong(
                "JSON passes with a required key missing.", at(path, *fewer, *[{}] * bool(needed)), needs_peers=is_open
            )
            is_envelope = not path and any(isinstance(item, dict) for item in part.values())
            if not is_envelope and wording.says(
                r"same (?:arg|key|field|param)|exactly|no (?:other|extra|more)|only (?:the|those)|equals?\b"
            ):
                yield from wrong("JSON passes with a key that nobody asked for.", at(path, part | {"extra": 1}))
            continue
        if isinstance(part, list):
            if part and path and json.dumps(part) in named:
                yield from wrong(
                    "JSON passes with a list cut short or made longer.", at(path, part[:-1], [*part, part[-1]])
                )
                if not wording.order_is_free:
                    yield from wrong("JSON passes with a list in another order.", at(path, part[::-1]))
            continue
        (changed,), (mistyped,) = at(path, _another(part)), at(path, [[]])
        if task.depends_on_record and json.dumps(part) in named:
            yield from wrong(
                "JSON passes with a wrong value.", [changed], needs_peers=not task.has_gold and not wording.says("same")
            )
        if isinstance(part, bool):
            yield from wrong(
                "JSON passes with a number or text in place of true or false.",
                at(path, int(part), str(part).lower()),
                control=mistyped,
            )
        elif isinstance(part, int | float):
            yield from wrong(
                "JSON passes with true or false in place of a number.", at(path, bool(part)), control=mistyped
            )
            yield from wrong("JSON passes with text in place of a number.", at(path, str(part)), control=mistyped)
            if isinstance(part, int):
                yield from wrong(
                    "JSON passes with a fraction in place of a whole number.", at(path, part + 0.5), control=changed
                )
        elif isinstance(part, str):
            yield from wrong(
                "JSON passes with a part of the right text, or more than it.",
                at(path, part[:1], f"{part} or not"),
                control=changed,
            )
            yield from right(
                "JSON is refused with a brace inside a string.",
                at(path, f"{part} :-}}"),
                control=at(path, f"{part} :-x")[0],
            )
        yield from wrong("JSON passes with null in place of a value.", at(path, None), control=mistyped)
        if (
            isinstance(part, int | float)
            and not task.has_gold
            and not wording.says("positive|between|least|above|greater|range|from \\d")
        ):
            yield from right(
                "JSON is refused if a value is 0 or false.",
                at(path, type(part)(0)),
                control=changed if part is not True else mistyped,
            )


def _another(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    return value + 1 if isinstance(value, int | float) else "Zanzibar"
