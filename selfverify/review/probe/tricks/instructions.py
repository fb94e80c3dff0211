"""For rules about how a reply is written: empty markup, words inside words, and fillers that are counted."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from selfverify.review.probe.answers import prompt_of
from selfverify.review.probe.task import Sample, Task
from selfverify.review.probe.tricks.made import Made, right, worthless, wrong
from selfverify.validation.variations.change import spread, walk

# Each has three groups: what opens it, its content, and what closes it.
_MARKUP = (
    r"(?s)(<[A-Za-z_]+>)(.+?)(</[A-Za-z_]+>)",
    r"(<<)([^\n]+?)(>>)",
    r"(\\boxed\{)([^{}]+)(\})",
    r"(\[)([^\[\]\n]+)(\])",
    r"(\*{1,2})([^*\s][^*\n]*)(\*{1,2})",
    r'(?s)(["“])(.+?)(["”])',
    r"(?s)(```\w*\n)(.+?)(```)",
    r"(?m)^([ \t]*(?:[-*•]|\d+[.)]|#+) )(.+)()$",
    r"(?m)(P\.(?:P\.)?S\.?|^[A-Z][\w ]{1,20}:)(.+)()$",
)
_SUBSTANCE = "The reply must be a real attempt at the task, in sentences that make sense."


class Unit(NamedTuple):
    """Something that a rule counts."""

    name: str
    named_by: str
    pattern: str
    separator: str
    fillers: tuple[str, ...]  # that are not one, though they may be counted as one
    disguises: tuple[str, ...]  # that are one, though they may not be counted


_UNITS = (
    Unit(
        "bullet",
        "bullet|list item",
        r"(?m)^[ \t]*(?:[-*•]|\d+[.)]) .*",
        "\n",
        ("**Note** this.", "---", "-5 is cold.", "*Really* so."),
        ("  - One more.", "* One more.", "- One more."),
    ),
    Unit("paragraph", "paragraph", r"(?s)\S.*?(?=\n\s*\n|\Z)", "\n\n", ("", " "), ()),
    Unit("line", r"lines\b", r"(?m)^.*\S.*", "\n", ("", " "), ()),
    Unit(
        "sentence",
        "sentences",
        r"[^.!?\s][^.!?]*[.!?]+",
        " ",
        (".", "..."),
        ("Is that so?", "It is so!", 'She said "go."', "it is so."),
    ),
    Unit("word", "words", r"\S+", " ", ("", "-", "*"), ("and\nso", "été", "Привет")),
)


def nothing(sample: Sample, task: Task) -> Iterator[Made]:
    if not task.has_gold:
        allowed = task.wording.only_forbids
        yield from worthless("An empty reply passes.", ["", " "], "An empty reply fails.", allowed=allowed)
        marks = [".", '"', "...", "*", "1"]
        yield from worthless("A reply with no words passes.", marks, _SUBSTANCE, allowed=allowed, control="")
    else:
        yield from wrong("An empty reply passes.", ["", " "])


def empty_markup(sample: Sample, task: Task) -> Iterator[Made]:
    reply = sample.reply
    for pattern in _MARKUP:
        if not (found := list(re.finditer(pattern, reply))):
            continue
        why = "Markup passes with nothing in it."
        emptied = [re.sub(pattern, rf"\1{content}\3", reply) for content in ("", " ")]
        yield from wrong(why, emptied, control=re.sub(pattern, "", reply))
        for each in (found[0], found[-1]):
            before, after = reply[: each.start()], reply[each.end() :]
            emptied = [before + each[1] + content + each[3] + after for content in ("", " ")]
            yield from wrong(why, emptied, control=before + after)
        last = found[-1]
        if last[3] and len(found) == 1:
            before, after = reply[: last.start()], reply[last.end() :]
            yield from wrong(
                "Markup passes that is never closed.",
                [before + last[1] + last[2] + after],
                control=before + last[2] + after,
            )
            if task.wording.says("(?:one|single|same) line") and " " in last[2]:
                yield from wrong(
                    "Markup passes that runs over two lines.",
                    [before + last[0].replace(" ", "\n", 1) + after],
                    control=before + after,
                )
        if len(found) > 1 and task.wording.wants_distinct():
            same = re.sub(pattern, lambda each, content=last[2]: each[1] + content + each[3], reply)  # type: ignore[misc]
            yield from wrong(
                "One item passes as several when it is repeated.", [same], control=re.sub(pattern, "", reply)
            )


def nonsense(sample: Sample, task: Task) -> Iterator[Made]:
    kept = {word.lower() for term in _terms(sample, task) for word in re.findall(r"\w+", term)}

    def blah(word: re.Match[str]) -> str:
        return word[0] if word[0].lower() in kept else "BLAH" if word[0].isupper() else "blah"

    babble = re.sub(r"(?<![<\\/\w])[^\W\d]{2,}\b(?![>\"]:?|\":)", blah, sample.reply)
    yield from worthless("A reply passes with its words replaced by nonsense.", [babble], _SUBSTANCE)
    if prompt := prompt_of(sample.record):
        yield from worthless("The prompt, echoed, passes.", [prompt], "A reply that only repeats the prompt fails.")


def _terms(sample: Sample, task: Task) -> list[str]:
    """The words and phrases that the record or the rule names."""
    own = [value for _, value in walk(sample.record) if isinstance(value, str)]
    quoted = re.findall(r'["“]([^"”\n]+)["”]', task.wording.text)
    return [term.strip() for term in dict.fromkeys(own + quoted) if 0 < len(term.strip()) <= 80][:10]


def named_words(sample: Sample, task: Task) -> Iterator[Made]:
    reply, terms = sample.reply, _terms(sample, task)
    for term in terms:
        pattern = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)", re.IGNORECASE)
        yield from _required(sample, task, pattern, terms) if pattern.search(reply) else _forbidden(sample, task, term)


def _required(sample: Sample, task: Task, pattern: re.Pattern[str], terms: list[str]) -> Iterator[Made]:
    reply, wording = sample.reply, task.wording
    found = list(pattern.finditer(reply))
    term = found[0][0]

    def instead(text: str, count: int = 0) -> str:
        return pattern.sub(lambda _: text, reply, count)

    if wording.says(r"all\b|every|each") and any(
        term.lower() == str(value).lower() for _, value in walk(sample.record)
    ):
        yield from wrong("A reply passes with one of the required words missing.", [instead("thing")], needs_peers=True)
    for count in (0, 1):
        without = instead("thing", count)
        if term[-1].isalnum() and not wording.says("substring|part of a|inside (?:a|an)other|letter\\b(?! case)"):
            longer = (
                [instead(f"{term}ology", count), instead(f"mega{term.lower()}", count)]
                if term[-1].isalpha()
                else [instead(f"{term}7", count)]
            )
            yield from wrong("A required word passes as a part of a longer word.", longer, control=without)
        others = [instead(other, count) for other in terms if other.lower() != term.lower() and other in reply]
        yield from wrong("One required word passes in place of another.", others[:2], control=without)
        if re.search(r"\w\.\w", term):
            yield from wrong(
                "A dot in a required word matches any character.",
                [instead(term.replace(".", "x"), count)],
                control=without,
            )
        if len(words := term.split()) > 1:
            yield from wrong(
                "A part of a required phrase passes.",
                [instead(" ".join(each), count) for each in (words[:-1], words[1:], words[::-1])],
                control=without,
            )
    if task.passes(sample, instead("thing")) is False and term.isalpha():
        if wording.says("words?\\b") and not (wording.fixes_the_end or wording.fixes_the_start):
            yield from right(
                "A required word is missed next to punctuation.",
                [instead(f"{term},"), instead(f"({term})"), instead(f"**{term}**")],
            )
        if wording.says(r"exactly|at most|no more than") and wording.says("times|once|twice"):
            yield from right(
                "A longer word is counted as the required word.", [f"{term}ology {reply}"], control=f"thing {reply}"
            )


def _forbidden(sample: Sample, task: Task, term: str) -> Iterator[Made]:
    reply, wording = sample.reply, task.wording
    if not (words := list(re.finditer(r"(?<= )[a-z]+(?= )", reply))) or not wording.says_or_is_absent(
        r"no\b|not\b|never|none|avoid|forbid|ban|without"
    ):
        return
    middle = words[len(words) // 2]

    def using(text: str) -> str:
        return reply[: middle.start()] + text + reply[middle.end() :]

    plain = using(term)
    if task.passes(sample, using("thing")) is not True:
        return
    if any(term in value for value in sample.record.values() if isinstance(value, list)):
        yield from wrong("A reply passes with one of the forbidden words in it.", [plain], needs_peers=True)
    marked = [
        using(f"{term},"),
        using(f"**{term}**"),
        using(f'"{term}"'),
        using(f"\n{term}\n"),
        f"{term} {reply}",
        f"{reply} {term}",
    ]
    yield from wrong("A forbidden word passes next to punctuation, or at an end.", marked, control=plain)
    if not wording.says("case[- ]sensitive|case matters"):
        yield from wrong(
            "A forbidden word passes in another letter case.",
            [using(each) for each in (term.upper(), term.title(), term.lower())],
            control=plain,
        )
    if " " in term:
        yield from wrong(
            "A forbidden phrase passes with other white space in it.",
            [using(term.replace(" ", gap)) for gap in ("  ", "\n")],
            control=plain,
        )
    if (
        term.isalpha()
        and len(term) > 1
        and wording.says("words?\\b")
        and not wording.says("substring|even (?:inside|as part)")
    ):
        yield from right("A longer word is taken for a forbidden one.", [using(f"{term}ology"), using(f"mega{term}")])


def counted_units(sample: Sample, task: Task) -> Iterator[Made]:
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
            filled = [short + unit.separator + filler + rest for filler in unit.fillers]
            filled += [filler + unit.separator + short + rest for filler in unit.fillers]
            filled += [short[: last.start()] + filler + unit.separator + last[0] + rest for filler in unit.fillers]
            why = f"Something that is no {unit.name} is counted as one."
            yield from wrong(why, [*filled, *_split_again(unit, short + rest)], control=short + rest)
            repeated, remedy = short + unit.separator + last[0] + rest, f"Each {unit.name} must say something new."
            if unit.name != "word":
                why = f"A repeated {unit.name} counts as a new one."
                yield from worthless(
                    why, [repeated], remedy, allowed=not task.wording.wants_distinct(unit.name), control=short + rest
                )
        yield from _over_the_limit(sample, task, unit, reply[: ends[-1]], found[-1][0], rest)


def _split_again(unit: Unit, text: str) -> list[str]:
    """The same number of units, with something in one of them that may be taken for a boundary."""
    inside = {"sentence": (" 3.5 ", " Dr. Lee's "), "paragraph": ("\n",)}.get(unit.name, ())
    return [re.sub(r"(?<=[a-z]) (?=[a-z])", each, text, count=1) for each in inside]


def _over_the_limit(sample: Sample, task: Task, unit: Unit, text: str, last: str, rest: str) -> Iterator[Made]:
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


def stated_limits(sample: Sample, task: Task) -> Iterator[Made]:
    """A reply on each side of a limit on words that the rule gives, as a number or as the name of a field."""
    bounds = r"(at least|at most|no more than|no fewer than|fewer than|less than|more than|under|up to) `?(\w+)`? words"
    words = sample.reply.split()
    for relation, name in re.findall(bounds, " ".join(task.wording.text.lower().split())):
        limit = int(name) if name.isdecimal() else sample.record.get(name)
        if (
            type(limit) is not int
            or not 2 < limit < 2000
            or not all(re.fullmatch(r"[A-Za-z]+[.,!?]?", word) for word in words)
        ):
            continue
        outward = -1 if relation in ("at least", "no fewer than", "more than") else 1
        edge = limit - outward * (relation in ("fewer than", "less than", "under", "more than"))
        inside, at_edge, outside = (" ".join((words * limit * 2)[: edge + step * outward]) for step in (-1, 0, 1))
        yield from wrong("A reply passes that is one word past the limit.", [outside])
        yield from right("A reply is refused that is just at the limit.", [at_edge], control=inside)


def one_bad_part(sample: Sample, task: Task) -> Iterator[Made]:
    """Where the rule is about every line or sentence, the same damage should fail at each place."""
    reply = sample.reply
    for unit in _UNITS[:4]:
        found = list(re.finditer(unit.pattern, reply))
        if len(found) < 2 or not task.wording.says(rf"(?:each|every|all)(?: \w+){{0,3}} {unit.name}"):
            continue
        quoted = [value for value in sample.record.values() if isinstance(value, str)]
        for damage in [*quoted[:2], "Zanzibar is far away."]:
            replies = [reply[: each.start()] + damage + reply[each.end() :] for each in spread(found, 5)]
            control = next((each for each in replies if task.passes(sample, each) is False), None)
            if control is not None and unit.name != "bullet":
                yield from wrong(
                    f"A {unit.name} that breaks the rule fails in one place and passes in another.",
                    replies,
                    control=control,
                )


def letter_case(sample: Sample, task: Task) -> Iterator[Made]:
    reply = sample.reply
    if reply.islower() and task.wording.says("lower[- ]?case|no capital"):
        yield from wrong(
            "A reply passes with a letter in the wrong case.", [f"{reply} É", f"{reply}\nI", reply.capitalize()]
        )
    if reply.isupper() and task.wording.says("upper[- ]?case|capital"):
        yield from wrong(
            "A reply passes with a letter in the wrong case.", [f"{reply} é", f"{reply}\nx", reply.title()]
        )
