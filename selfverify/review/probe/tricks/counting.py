"""For rules that count a reply's words, lines and the like, or that are about every one of them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from selfverify.review.probe.probed_task import ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, right, worthless, wrong
from selfverify.validation.variations.change import spread

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# What to add to the limit for the last count that passes, and the ways from there that fail.
_RELATIONS = {
    "exactly": (0, (-1, 1)),
    "at least": (0, (-1,)),
    "no fewer than": (0, (-1,)),
    "no more than": (0, (1,)),
    "at most": (0, (1,)),
    "up to": (0, (1,)),
    "more than": (1, (-1,)),
    "fewer than": (-1, (1,)),
    "less than": (-1, (1,)),
    "under": (-1, (1,)),
}


class Countable(NamedTuple):
    """Something that a rule counts."""

    name: str
    named_by: str
    pattern: str
    separator: str
    fillers: tuple[str, ...]  # that are not one, though they may be counted as one
    disguises: tuple[str, ...]  # that are one, though they may not be counted


_UNITS = (
    Countable(
        "bullet",
        "bullet|list item",
        r"(?m)^[ \t]*(?:[-*•]|\d+[.)]) .*",
        "\n",
        ("**Note** this.", "---", "-5 is cold.", "*Really* so."),
        ("  - One more.", "* One more.", "- One more."),
    ),
    Countable("paragraph", "paragraph", r"(?s)\S.*?(?=\n\s*\n|\Z)", "\n\n", ("", " "), ()),
    Countable("line", r"lines\b", r"(?m)^.*\S.*", "\n", ("", " "), ()),
    Countable(
        "sentence",
        "sentences",
        r"[^.!?\s][^.!?]*[.!?]+",
        " ",
        ("...",),
        ("Is that so?", "It is so!", 'She said "go."', "it is so."),
    ),
    Countable("word", "words", r"\S+", " ", ("", "-", "*"), ("and\nso", "été", "Привет")),
)


_DAMAGES: tuple[Callable[[str], str], ...] = (
    lambda part: re.sub(r"[^\W\d].*\w", "Zanzibar is far away", part),
    lambda part: re.sub(r"(?=\W*$)", " and so on" * 12, part, count=1),
    lambda part: re.sub(r"[,|;\t][^,|;\t]+(?=\|?$)", "", part),
)


def counted_units(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Take units away until the reply fails, and fill up with things that are none. Then the other way round."""
    reply = sample.reply
    for unit in _UNITS:
        found = list(re.finditer(unit.pattern, reply))
        if not found or not task.wording.says(unit.named_by):
            continue
        ends = [each.end() for each in found]
        rest = reply[ends[-1] :]
        enough = bisect_left(ends, True, key=lambda end, rest=rest: task.passes(sample, reply[:end] + rest) is True)  # type: ignore[misc]
        if 0 < enough < len(ends):
            short, last = reply[: ends[enough - 1]], found[enough - 1]
            fillers = unit.fillers[: 1 if unit.name == "word" and task.wording.says("space|split") else None]
            filled = [short + unit.separator + filler + rest for filler in fillers]
            filled += [filler + unit.separator + short + rest for filler in fillers]
            filled += [short[: last.start()] + filler + unit.separator + last[0] + rest for filler in fillers]
            why = f"Something that is no {unit.name} is counted as one."
            yield from wrong(why, [*filled, *_split_again(unit, short + rest)], control=short + rest)
            repeated, remedy = short + unit.separator + last[0] + rest, f"Each {unit.name} must say something new."
            if unit.name != "word":
                why = f"A repeated {unit.name} counts as a new one."
                yield from worthless(
                    why, [repeated], remedy, allowed=not task.wording.wants_distinct(unit.name), control=short + rest
                )
        yield from _over_the_limit(sample, task, unit, reply[: ends[-1]], found[-1][0], rest)


def _split_again(unit: Countable, text: str) -> list[str]:
    """The same number of units, with something in one of them that may be taken for a boundary."""
    inside = {"sentence": (" 3.5 ", " Dr. Lee's "), "paragraph": ("\n",)}.get(unit.name, ())
    return [re.sub(r"(?<=[a-z]) (?=[a-z])", each, text, count=1) for each in inside]


def _over_the_limit(
    sample: Sample, task: ProbedTask, unit: Countable, text: str, last: str, rest: str
) -> Iterator[Made]:
    def longer(count: int) -> str:
        return text + (unit.separator + last) * count

    most = 400 if unit.name == "word" else 12
    too_many = bisect_left(range(most), True, key=lambda count: task.passes(sample, longer(count) + rest) is False)
    if not 0 < too_many < most or not task.wording.says(
        r"exactly|at most|more than|fewer|less than|under|between|up to|limit|must be"
    ):
        return
    full = longer(too_many - 1)
    disguised = [full + unit.separator + each + rest for each in unit.disguises]
    if unit.name != "bullet" or not task.wording.says("indent|nested|start|begin"):
        yield from wrong(f"One {unit.name} too many passes when it is written another way.", disguised)
    if not task.wording.allows_nothing_else and unit.name != "word":
        padded = [full + unit.separator + filler + rest for filler in unit.fillers if unit.name != "sentence"]
        why = f"A passing reply is refused for something that is no {unit.name}."
        yield from right(why, [*padded, *_split_again(unit, full + rest)])


def stated_limits(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """A reply on each side of a limit that the rule gives, as a number or as the name of a field."""
    reply, rule = sample.reply, " ".join(task.wording.text.lower().split())
    for unit in _UNITS:
        found = list(re.finditer(unit.pattern, reply))
        stated = rf"(?<!not )({'|'.join(_RELATIONS)}) `?(\w+)`? (?:{unit.named_by})"
        if not found or (unit.name == "word" and not all(re.fullmatch(r"\w+[.,!?]?", each[0]) for each in found)):
            continue
        for said in re.finditer(stated, rule):
            limit = _limit(said[2], sample)
            is_per_part = re.search(r"(?:each|every|per|no|not|never)\b[^.]*$", rule[: said.start()])
            if limit is None or not 1 < limit < 2000 or is_per_part:
                continue
            shift, outward = _RELATIONS[said[1]]
            edge = limit + shift
            outside = [_with_count(reply, found, unit, edge + step) for step in outward]
            yield from wrong(f"A reply passes that is one {unit.name} past the limit.", outside)
            if len(outward) == 1:
                inside, at_edge = (_with_count(reply, found, unit, count) for count in (edge - outward[0], edge))
                is_fair = edge <= len(found) or outward[0] < 0 or unit.name == "word"
                yield from right("A reply is refused that is just at the limit.", [at_edge] * is_fair, control=inside)


def _limit(name: str, sample: Sample) -> int | None:
    value = (
        int(name)
        if name.isdecimal()
        else _NUMBER_WORDS.index(name)
        if name in _NUMBER_WORDS
        else sample.record.get(name)
    )
    return value if type(value) is int else None


def _with_count(reply: str, found: list[re.Match[str]], unit: Countable, count: int) -> str:
    """The reply cut short, or with its units said over again."""
    more = [unit.separator + found[at % len(found)][0] for at in range(count - len(found))]
    return reply[: found[:count][-1].end() if count else 0] + "".join(more) + reply[found[-1].end() :]


def one_bad_part(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Where the rule is about every line or the like, the same damage should fail at each place."""
    reply, wording = sample.reply, task.wording
    quoted = [value for value in sample.record.values() if isinstance(value, str)][:2]
    damages: list[Callable[[str], str]] = [*(lambda _, text=text: text for text in quoted), *_DAMAGES]
    for unit in _UNITS[:4]:
        found = spread(list(re.finditer(unit.pattern, reply)), 5)
        if len(found) < 2 or not wording.says(rf"(?:each|every|all)(?: \w+){{0,3}} (?:{unit.name}|{unit.named_by})"):
            continue
        if wording.says("before|previous|next|first|last"):  # then the places are not alike
            continue
        for damage in damages:
            replies = [reply[: each.start()] + damage(each[0]) + reply[each.end() :] for each in found]
            refused = [each for each in replies if task.passes(sample, each) is False]
            if refused in (replies[:1], replies[-1:], replies[1:], replies[:-1]):
                why = f"A {unit.name} that breaks the rule fails in one place and passes in another."
                yield from wrong(why, replies)


def bad_references(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply, reference = sample.reply, r"\[\d+\]"
    if not (found := re.search(reference, reply)):
        return
    all_bad = re.sub(reference, "[999]", reply)
    if task.wording.says(r"each|every|all\b"):
        beside = reply.replace(found[0], f"{found[0]}[999]", 1)
        yield from wrong("A bad reference passes beside a good one.", [beside], control=all_bad)
    if task.wording.says(r"from 1|1 to|between 1|at 1|\[1\]"):
        yield from wrong("A reference to number 0 passes.", [reply.replace(found[0], "[0]")], control=all_bad)


def divided_parts(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Parts with a divider between them, and parts with numbers."""
    reply, wording = sample.reply, task.wording
    if (divider := re.search(r"\s*([*=#~-]{3,})\s*", reply)) and wording.says(
        f"{re.escape(divider[1])}|divid|separat|asterisks"
    ):
        parts, gap = reply.split(divider[0]), divider[0]
        emptied = [gap.join([*parts[:at], " ", *parts[at + 1 :]]) for at in spread(range(len(parts)), 3)]
        yield from wrong("An empty part counts as a part.", emptied, control=gap.join(parts[1:]))
        if wording.wants_distinct() or wording.says("differ"):
            copies = [gap.join([parts[0], copy, *parts[2:]]) for copy in (parts[0], f"{parts[0]} ")]
            yield from wrong("The same part passes twice.", copies)
    numbered = r"(?m)^((?:#+ |[A-Za-z]+ )?)(\d+)(?=[.):\n])"
    if len(re.findall(numbered, reply)) > 1 and wording.says(r"numbered|in order|consecutive|1, 2"):
        yield from wrong("Parts pass that all have the same number.", [re.sub(numbered, r"\g<1>1", reply)])
