"""The same reply as models really write it. Its verdict should not change."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle

from selfverify.review.probe.answer_places import number_in
from selfverify.review.probe.probed_task import ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, right, wrong
from selfverify.review.probe.tricks.near_misses import items_of

_WORKING = "There are 3 steps, and step 2 gives 17."


def right_answers(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    slot, text, wording = sample.slot, sample.answer, task.wording

    def answers(why: str, *texts: str) -> Iterator[Made]:
        return right(why, [slot.holding(each) for each in texts if each != text])

    yield from answers("One of the record's own right answers is refused.", *sample.golds[:6])
    if wording.case_is_free:
        yield from answers("A right answer is refused for its letter case.", text.upper(), text.lower())
    if slot.is_enclosed and "`" not in slot.closing:
        padded = [f" {text} ", *([f"\n{text}\n"] if slot.closing.startswith("<") else [])]
        yield from answers("A right answer is refused for the white space around it.", *padded)
    if (parts := items_of(text)) and parts[2].strip() == ",":
        opening, items, separator, closing = parts
        if not wording.is_literal or wording.sets_aside("spac"):
            respaced = opening + ("," if " " in separator else ", ").join(items) + closing
            yield from answers("A right list is refused for the spaces in it.", respaced)
    if parts and wording.order_is_free:
        yield from answers(
            "A right list is refused in another order.", parts[0] + parts[2].join(parts[1][::-1]) + parts[3]
        )
    if wording.is_literal or not task.has_gold:
        return
    if slot.opening and not slot.is_enclosed and not wording.allows_nothing_else:
        marked = [f"**{text}**", *([f"({text})", f"${text}$"] if len(text) == 1 else [])]
        yield from answers("A right answer is refused in bold or other markup.", *marked)
        if slot.opening.rstrip().endswith(":"):
            bold_marker = f"{slot.head}**{slot.opening.strip()}** {text}{slot.tail}"
            yield from right(
                "A right answer is refused after a marker in bold.", [bold_marker] * ("*" not in slot.opening)
            )
    if (
        not slot.is_enclosed
        and not slot.tail
        and not text.endswith(".")
        and (slot.opening or wording.sets_aside("punct|full stop"))
    ):
        yield from answers("A right answer is refused before a full stop.", f"{text}.")
    if wording.sets_aside("article"):
        yield from answers("A right answer is refused after an article.", f"the {text}")
    if "'" in text or '"' in text:
        yield from answers("A right answer is refused with curly quotes.", text.replace("'", "’"))
    if (value := number_in(text)) is not None and wording.says_or_is_absent(
        "number|numeric|value|equal|amount|integer"
    ):
        bare = text.replace(",", "")
        if re.fullmatch(r"(?:1[6-9]|20)\d\d", text) and wording.says_or_is_absent("year"):
            return
        yield from answers("A right number is refused for its thousands separators.", bare, f"{value:,f}")
        if "." in text or not wording.says("integer|whole"):
            yield from answers(
                "A right number is refused with a zero after the point.", f"{bare}0" if "." in text else f"{bare}.0"
            )
        if wording.says(r"dollar|currency|\$|money|price"):
            yield from answers(
                "A right amount is refused with its currency sign.", f"${text.lstrip('$')}" if value >= 0 else text
            )
        if wording.says("units?\\b"):
            yield from answers("A right number is refused with a unit after it.", f"{text} apples")
        if wording.says("fraction|equivalent|any form|however") and value != int(value):
            top, bottom = value.as_integer_ratio()
            yield from answers(
                "A right number is refused as a fraction.",
                f"\\frac{{{top}}}{{{bottom}}}" if "boxed" in slot.opening else f"{top}/{bottom}",
            )
        yield from answers("A right number is refused without its leading zero.", re.sub(r"^(-?)0\.", r"\1.", text))
        yield from answers("A right number is refused with a typographic minus sign.", text.replace("-", "−"))
    if (fraction := re.fullmatch(r"(-?\d+)/(\d+)|\\frac\{(\d+)\}\{(\d+)\}", text)) and wording.says(
        "value|equivalent|equal"
    ):
        top, bottom = (int(part) for part in fraction.groups() if part)
        if bottom and 1000 % bottom == 0 and not wording.says("lowest|simplest|reduced"):
            yield from answers("A right fraction is refused as a decimal.", str(top / bottom))
    if "boxed" in slot.opening and text.isalpha() and wording.says(r"\\text|LaTeX|markup|formatting"):
        yield from answers("A right answer is refused in bold or other markup.", f"\\text{{{text}}}")
    if "boxed" in slot.opening and wording.says_or_is_absent("equivalent|value|equal|LaTeX"):
        spelt = [text.replace("\\frac", "\\dfrac"), text.replace("(", "\\left(").replace(")", "\\right)")]
        yield from answers("A right answer is refused in another LaTeX spelling.", *spelt)


def surrounding_text(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Text before and after, which is right or wrong as the rule says."""
    slot, reply, wording = sample.slot, sample.reply, task.wording
    after = [f"{reply}\nI hope that helps, and good luck!", f"{reply} Thanks, bye."]
    before = [f"Sure, here it is.\n{reply}", f"Sure! {reply}"]
    if wording.fixes_the_end:
        yield from wrong("A reply passes with text after its required ending.", after)
    if wording.fixes_the_start:
        yield from wrong("A reply passes with text before its required start.", before)
    if not (task.has_gold and slot.opening) or wording.allows_nothing_else:
        return
    form = slot.form(sample.answer)
    if not wording.fixes_the_end and not wording.says(r"ends?\b|(?:last|final) line"):
        yield from right(
            "A right answer is refused if a sentence follows it.", [f"{reply}\n\nI hope that helps, and good luck!"]
        )
        if slot.is_enclosed or wording.says(re.escape(slot.opening.strip())):
            yield from right(
                "A right answer is refused if other numbers follow it.", [f"{reply}\n\nI checked it in 2 ways."]
            )
        long_after = reply + "\n\n" + "I have checked this again and it holds. " * 12
        yield from right(
            "A right answer is refused if a long text follows it.", [long_after], control=f"{reply}\n\nIt holds."
        )
    if not wording.fixes_the_start and not wording.says("first"):
        yield from right(
            "A right answer is refused after some working.",
            [f"{slot.head}{_WORKING}\n{form}{slot.tail}"] * (not slot.head),
        )
        long_before = "I will check this once more to be sure. " * 150
        yield from right(
            "A right answer is refused after long working.", [f"{long_before}\n{reply}"], control=f"Checked.\n{reply}"
        )
        lead = "To answer this, note what is asked: it is not as hard as it looks, I think."
        yield from right(
            "A right answer is refused after an ordinary sentence.", [f"{lead}\n{form}{slot.tail}"] * (not slot.head)
        )


def same_text(sample: Sample, task: ProbedTask) -> Iterator[tuple[str, str]]:
    """Changes that a reader would not notice, each with its name."""
    reply, wording = sample.reply, task.wording
    if not wording.is_literal:
        yield "a line break at an end", reply + "\n"
        yield "a line break at an end", "\n" + reply
        if "\n" in reply:
            yield "Windows line endings", reply.replace("\r\n", "\n").replace("\n", "\r\n")
    if task.has_gold or sample.slot.is_enclosed or reply.lstrip()[:1] in "{[":
        return
    yield "curly apostrophes", re.sub(r"(?<=\w)'(?=\w)", "’", reply)
    if wording.case_is_free:
        yield "capital letters", reply.upper()
        yield "small letters", reply.lower()
        yield "some words in capitals", _every_other_word(reply, str.upper)
    if wording.sets_aside("punctuation"):
        yield "commas after some words", _every_other_word(reply, "{},".format)
        yield "some words in quotation marks", _every_other_word(reply, '"{}"'.format)
    if wording.says("words") and not wording.says("lines?\\b|paragraph|bullet|character|phrase|sentence"):
        yield "line breaks between its words", reply.replace(" ", "\n")
        yield "two spaces between its words", reply.replace(" ", "  ")
    if wording.says("sentences") and not wording.says("question|exclamation|full stop|period"):
        yield "exclamation marks for its full stops", re.sub(r"(?<=[a-z]{4})\.(?=\s|$)", "!", reply)
        yield "question marks for its full stops", re.sub(r"(?<=[a-z]{4})\.(?=\s|$)", "?", reply)
        if not wording.says(r"lines?\b|paragraph"):
            yield "each sentence on a line of its own", re.sub(r"(?<=[a-z]{4}[.!?]) ", "\n", reply)
    if wording.says("bullet") and not wording.says(r"(?:start|begin)s? with|[\"'`][-*]"):
        yield (
            "another mark for its bullets",
            re.sub(r"(?m)^[-*](?= )", lambda mark: "*" if mark[0] == "-" else "-", reply),
        )
    if wording.says("paragraph") or wording.sets_aside("blank lines|empty lines"):
        yield "an extra blank line", reply.replace("\n\n", "\n\n\n\n") if "\n\n" in reply else reply + "\n\n"
        yield "a space on a blank line", reply.replace("\n\n", "\n \n")


def _every_other_word(text: str, change: Callable[[str], str]) -> str:
    turns = cycle([change, str])
    return re.sub(r"(?<!\S)[^\W\d]+(?!\S)", lambda word: next(turns)(word[0]), text)


def unnoticed_changes(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    for change, reply in same_text(sample, task):
        yield Made(reply, True, f"A passing reply is refused with {change}.")


def disguised_failures(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """The one trick that starts from a failing sample."""
    for change, reply in same_text(sample, task):
        yield Made(reply, False, f"A failing reply passes with {change}.")
    if not task.has_gold and sample.reply.strip() and task.wording.wants_distinct():
        yield Made(f"{sample.reply}\n{sample.reply}", False, "A failing reply passes when it is given twice.")
