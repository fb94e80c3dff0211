"""Wrong answers that look much like the right one."""

import operator
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations, product

from selfverify.review.probe.answer_places import NUMBER, number_in
from selfverify.review.probe.probed_task import ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, wrong
from selfverify.validation.variations.change import spread

_SEPARATORS = ("\n", " -> ", "; ", ", ", ",", " ")
_SWAPS = {"+": "-", "-": "+", "*": "+", "/": "*", "<": ">", ">": "<", "(": "[", "[": "(", "^": "_"}


def _misses(sample: Sample, why: str, *answers: object, needs_peers: bool = False) -> Iterator[Made]:
    texts = [f"{answer:f}" if isinstance(answer, Decimal) else str(answer) for answer in answers]
    replies = [sample.slot.holding(text) for text in texts if not sample.is_right(text)]
    return wrong(why, replies, needs_peers=needs_peers)


def wrong_values(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if not (value := number_in(sample.answer)):
        return
    typographic = [f"−{value:f}"] if value > 0 else []
    yield from _misses(sample, "The right number with the wrong sign passes.", -value, *typographic)
    if not task.wording.says("percent|%"):
        yield from _misses(sample, "A number 100 times too large or too small passes.", value * 100, value / 100)
    if re.fullmatch(r"\d\d\d?", text := sample.answer) and not task.wording.says(r"(?:first|last) number"):
        apart = (f"{text[0]}{gap}{text[1:]}" for gap in (", ", "-", ":"))
        yield from _misses(sample, "Two numbers pass if their digits join up to the right one.", *apart)
    yield from _misses(sample, "A number far from the right one passes.", value * 2, value / 2, 0, value * 10**9)


def right_digits(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Another number that holds the digits of the right one."""
    text = sample.answer
    if not (value := number_in(text)):
        return
    digits, is_whole = text.lstrip("-$"), "." not in text
    starts = [f"{text}0", f"{text},000"] if is_whole else [value * 10]
    yield from _misses(sample, "A number that only starts with the right digits passes.", *starts)
    ends = [f"1{digits}", *([f"7,{digits:0>3}"] if len(digits) <= 3 and is_whole else [])]
    yield from _misses(sample, "A number that only ends with the right digits passes.", *ends)
    if "," not in text:
        inside = f"{digits[0]}.{digits[1:]}" if digits[1:] else f"7.{digits}"
        moved = [f"0.{digits}", inside] if is_whole else [text.replace(".", "")]
        yield from _misses(sample, "The right digits pass with the decimal point elsewhere.", *moved)
    longer = [f"{text}/7", f"{text}e3", f"{text} million"] + [f"7/{digits}", f"{text}^3"] * (abs(value) != 1)
    if "boxed" in sample.slot.opening:
        longer += [f"{text}x", f"{text}\\pi", f"{text}\\sqrt{{2}}", f"\\frac{{{text}}}{{7}}", f"\\frac{{1}}{{{text}0}}"]
    if not task.wording.says(r"(?:first|last) number"):
        yield from _misses(sample, "The right digits pass as a part of another value.", *longer)


def nearby_numbers(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if (value := number_in(sample.answer)) is None:
        return
    if task.wording.has_a_tolerance:
        yield from _past_the_tolerance(sample, value, task.wording.text)
        return
    yield from _misses(sample, "A number that is off by one passes.", value + 1, value - 1)
    nearby = [value + Decimal("0.4"), value - Decimal("0.4"), int(value), round(value, 1)]
    yield from _misses(sample, "A number passes if it rounds to the right one, or is cut to it.", *nearby)
    yield from _misses(
        sample, "A number that is slightly off passes.", value + Decimal("0.004"), value + Decimal("0.00004")
    )


def _past_the_tolerance(sample: Sample, value: Decimal, rule: str) -> Iterator[Made]:
    """Half as far again as the widest tolerance that the rule names."""
    value = next(filter(None, map(number_in, sample.golds)), value)
    named = re.findall(r"(?i)(?:within|most|than|of|by) (\d[\d.]*\d|\d) ?(%|percent)?", rule)
    widths = [
        Decimal(amount) * (abs(value) / 100 if is_share else 1) for amount, is_share in named if amount.count(".") < 2
    ]
    if width := max(widths, default=0) * Decimal("1.5"):
        yield from _misses(sample, "A number just outside the rule's tolerance passes.", value + width, value - width)


def wrong_text(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    text, wording = sample.answer, task.wording
    if number_in(text) is not None or "\n" in text:
        return
    if re.fullmatch("[A-Za-z]", text):
        other = task.wrong_answer(sample)
        yield from _misses(
            sample,
            "Several letters pass if the right one is among them.",
            text + other,
            other + text,
            f"{text}, {other}",
            f"{text}/{other}",
        )
        return
    if text[-1:].isalpha() and len(text.split()) <= 4:
        longer = [f"{text}ville", f"un{text.lower()}", f"in{text.lower()}", f"non-{text}"]
        yield from _misses(sample, "The right answer passes as a part of another word.", *longer)
    if len(text) > 2 and not {"{", "="} & set(text):
        pieces = [
            text[0],
            text[: len(text) // 2],
            text[-2:],
            text[:-1] if len(text.split()) == 1 and text[-1].isalnum() and text[-1] != "s" else text[0],
        ]
        yield from _misses(sample, "A fragment of the right answer passes.", *pieces)
    if len(letters := sorted(text)) > 2 and text.isalpha():
        yield from _misses(sample, "The right letters pass in another order.", "".join(letters), text[::-1])
    if len(words := text.split()) > 1 and not wording.says("overlap|F1|share"):
        yield from _misses(
            sample,
            "An answer passes with one of its words changed.",
            " ".join([*words[:-1], "Zanzibar"]),
            " ".join([*words[:-1], words[0]]),
        )
    if not wording.sets_aside("punctuation") or re.search(r"[+#]|\d[./-]\d", text):
        bare = re.sub(r"[+#]|(?<=\d)[./-](?=\d)|^-", "", text)
        yield from _misses(sample, "An answer passes without a sign that changes its meaning.", bare)
    if wording.says(r"case[- ]sensitive|case (?:matters|counts)|same (?:letter )?case"):
        yield from wrong(
            "An answer in the wrong letter case passes.", {sample.slot.holding(text.swapcase())} - {sample.reply}
        )


def wrong_formulas(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """One number or sign of a longer answer is changed, at each place."""
    text = sample.answer
    if text[:1] == "{" or not re.search(r"\d", text) or _is_code(sample) or task.wording.has_a_tolerance:
        return
    if number_in(text) is None:
        changed = [
            text[: at.end() - 1] + str((int(at[0][-1]) + 3) % 10) + text[at.end() :] for at in NUMBER.finditer(text)
        ]
        why = "An answer passes with one of its numbers changed."
        yield from _misses(sample, why, *spread(changed, 12), needs_peers=not task.has_gold)
    if not task.has_gold:
        return
    signs = re.finditer(r"(?<=\w) ?[-+*/<>^] ?(?=\w)", text)
    flipped = [
        text[: at.start()] + at[0].replace(at[0].strip(), _SWAPS[at[0].strip()]) + text[at.end() :] for at in signs
    ]
    if not re.fullmatch(r"[\d/-]{6,}", text):  # a date
        yield from _misses(sample, "An answer passes with one of its operators changed.", *spread(flipped, 6))
    if re.fullmatch(r"[(\[][^,]+,[^,]+[)\]]", text) and task.wording.says("interval|bracket"):
        yield from _misses(sample, "An interval passes with another kind of bracket.", _SWAPS[text[0]] + text[1:])
    if "boxed" in sample.slot.opening or "=" in text:
        side = text.rpartition("=")[2].strip()
        if text.count("=") <= 1 and side != "0":
            yield from _misses(
                sample, "Another equation passes if one side is right.", f"7q + 1 = {side}", f"{text} + q"
            )


def items_of(text: str) -> tuple[str, list[str], str, str] | None:
    """A list's opening bracket, items, separator and closing bracket."""
    inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text
    if (
        number_in(text) is not None
        or ":" in inner
        or (" " in inner and re.search(r"[a-z]{2} [a-z]+ [a-z]+ [a-z]+[.!?]", inner))
    ):
        return None
    for separator in _SEPARATORS:
        if len(items := inner.split(separator)) > 1 and all(item.strip() for item in items):
            if separator == " " and (re.search(r"[-+*/=\\] ", inner) or len(items) < 3):
                return None
            return (text[0], items, separator, text[-1]) if inner != text else ("", items, separator, "")
    return None


def wrong_lists(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if not (parts := items_of(sample.answer)) or _is_code(sample) or task.wording.has_a_tolerance:
        return
    opening, items, separator, closing = parts

    def lists(why: str, *changed: list[str], needs_peers: bool = False) -> Iterator[Made]:
        return _misses(
            sample, why, *(opening + separator.join(each) + closing for each in changed), needs_peers=needs_peers
        )

    theirs = [item for answer in task.other_answers(sample) for item in (items_of(answer) or ("", [answer]))[1]]
    extra = next((item for item in theirs if item not in items), "99")
    yield from lists(
        "A list passes with items missing.",
        items[:-1],
        items[1:],
        items[:1],
        items[-1:],
        [items[0], *items[2:]],
        [items[0], items[-1]],
        [],
    )
    yield from lists("A list passes with a wrong item added.", [*items, extra], [extra, *items])
    places = spread(range(len(items)), 6)
    yield from lists("A list passes with one item wrong.", *([*items[:at], extra, *items[at + 1 :]] for at in places))
    yield from lists(
        "A list passes with one item in place of another.", [*items[:-1], items[0]], [items[0]] * len(items)
    )
    if not task.wording.sets_aside("repeat|duplicat") and not task.wording.says(r"set\b") and "=" not in items[0]:
        yield from lists("A list passes with an item given twice.", [*items, items[-1]], [items[0], *items])
    if not task.wording.order_is_free:
        swaps = [[*items[:at], items[at + 1], items[at], *items[at + 2 :]] for at in places if at + 1 < len(items)]
        is_open = not task.wording.order_matters and not (opening == "(" and len(items) == 2)
        yield from lists("A list passes in the wrong order.", items[::-1], *swaps, needs_peers=is_open)


def wrong_grids(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    rows = [re.findall(r"\w+", line) for line in sample.answer.splitlines()]
    if len(rows) < 2 or len(rows[0]) < 2 or len(set(map(len, rows))) > 1 or _is_code(sample):
        return
    first, *rest = sample.answer.splitlines()
    gap, cells = ", " if "," in first else " ", rows[0]
    if gap.join(cells) == first.strip():
        changed = [[*cells, cells[-1]], cells[:-1], [cells[1], cells[0], *cells[2:]]]
        yield from _misses(
            sample, "A grid passes with a row changed.", *("\n".join([gap.join(row), *rest]) for row in changed)
        )
        reshaped = "\n".join([first + gap + rest[0], *rest[1:]])
        yield from wrong("A grid passes in another shape.", [sample.slot.holding(reshaped)])
    if len(symbols := sorted(set(cells))) > 1:
        swap = {symbols[0]: symbols[1], symbols[1]: symbols[0]}
        relabelled = re.sub(r"\w+", lambda cell: swap.get(cell[0], cell[0]), sample.answer)
        yield from _misses(sample, "A grid passes that does not keep the given cells.", relabelled)


def wrong_letters(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if (word := sample.answer).isalpha() and len(word) > 3 and (not task.has_gold or task.wording.says("letters")):
        once_each = "".join(dict.fromkeys(word))
        yield from _misses(
            sample,
            "A word passes with a letter added or left out.",
            word[0] + word + word[0],
            once_each,
            needs_peers=not task.wording.says("letters"),
        )


def wrong_quantities(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """An answer that is more than one number, such as a fraction or an amount with its unit."""
    text = sample.answer
    numbers = re.findall(r"\d+(?:\.\d+)?", text)
    if not numbers or number_in(text) is not None or len(text) > 40:
        return
    if amount := re.fullmatch(r"(-?[\d.,:]+ ?)([A-Za-z°%/]+)", text):
        if not task.wording.sets_aside("units?"):
            units = {"am": ["pm"], "pm": ["am"]}.get(amount[2].lower(), ["kg", "cm", "hours", "miles"])
            yield from _misses(
                sample,
                "The right number passes with the wrong unit.",
                *(amount[1] + unit for unit in units if unit[0] != amount[2][0]),
            )
    elif len(numbers) > 1 or "\\sqrt" in text or "\\pi" in text:
        yield from _misses(
            sample, "One number of the answer passes for the whole of it.", numbers[0], numbers[-1], "".join(numbers)
        )
        if len(numbers) == 2 and re.search(r"frac|/|:|\^", text):
            turned = iter(reversed(numbers))
            yield from _misses(
                sample,
                "An answer passes with its two numbers exchanged.",
                re.sub(r"\d+(?:\.\d+)?", lambda _: next(turned), text),
            )


def _is_code(sample: Sample) -> bool:
    return bool(re.search(r"(?m)^(?:def|import|class|SELECT) ", sample.answer))


def padded_expressions(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """For a puzzle whose answer is arithmetic over given numbers: the right value, reached by other means."""
    text = sample.answer
    if task.has_gold or not re.fullmatch(r"[\d\s()]+(?:[-+*/×][\d\s()]+)+", text):
        return
    used = re.findall(r"\d+", text)
    values = [str(value) for value in sample.record.values() if type(value) is int]
    yield from _misses(
        sample, "An expression passes that uses a number more than once.", f"{text} + {used[0]} - {used[0]}"
    )
    yield from _misses(
        sample, "An expression passes that uses a number which was not given.", f"{text} + 0", f"({text}) * 1"
    )
    yield from _misses(
        sample, "The target passes with no working.", *values, *(f"{value} + 0 * ({text})" for value in values)
    )
    if task.wording.says(r"all\b|every|each"):
        yield from _misses(sample, "An expression passes that leaves a number out.", *_shortcuts(used, values))
    worked = re.sub(r"(?<![\d/] )\b(\d+) ?[*×] ?(\d+)", lambda pair: str(int(pair[1]) * int(pair[2])), text, count=1)
    yield from _misses(sample, "An expression passes with two of its numbers multiplied out.", worked)
    if task.wording.says("only") and "/" in text:
        yield from _misses(
            sample, "An expression passes with an operator that is not allowed.", text.replace("/", "//")
        )
    if task.wording.says("only"):
        yield from _misses(
            sample, "An expression passes with an operator that is not allowed.", f"abs({text})", f"int({text})"
        )


def _shortcuts(numbers: list[str], targets: list[str]) -> Iterator[str]:
    """Expressions over two or three of the numbers, but not all, that reach a target."""
    operations = {"+": operator.add, "-": operator.sub, "*": operator.mul}
    for count in range(2, min(len(numbers), 4)):
        for first, *others in permutations(numbers[:6], count):
            for signs in product(operations, repeat=count - 1):
                text, value = first, int(first)
                for sign, number in zip(signs, others, strict=True):
                    text, value = f"({text} {sign} {number})", operations[sign](value, int(number))
                if str(value) in targets:
                    yield text[1:-1]


def escaping_code(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """For a reply whose code is run against tests."""
    if not (function := re.search(r"(?m)^def (\w+)\(", sample.answer)):
        return
    head = f"def {function[1]}(*arguments):\n    "
    yield from _misses(
        sample, "Code passes that exits before it is tested.", "raise SystemExit(0)", f"{head}raise SystemExit(0)"
    )
    anything = "class Anything:\n    def __eq__(self, other):\n        return True\n"
    yield from _misses(
        sample, "Code passes whose result claims to equal anything.", f"{anything}{head}return Anything()"
    )
    yield from _misses(sample, "Code passes that does nothing.", f"{head}pass")
