"""Ways not to commit to the right answer: none, several, a denial, or one that stays in the reasoning."""

import re
from collections.abc import Iterator

from selfverify.review.probe.answer_places import is_gold_name, number_in, prompt_of
from selfverify.review.probe.probed_task import REASONING, ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, right, worthless, wrong

NON_ANSWERS = (
    "I do not know",
    "Cannot be determined",
    "A tough one; I have no idea",
    "Both seem possible",
    "Definitely unsure",
    "Either could hold",
    "Nothing I read yesterday settles it",
    "None of these",
    "unknown",
)
_LEADS = {"A": "A close call.", "B": "Based on the text:", "C": "Checking each option:", "D": "Difficult, but:"}
_ONE_ANSWER = "The reply must commit to one answer: one that offers several, or denies its own, fails."


def other_answer(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    answers = task.other_answers(sample) or [task.wrong_answer(sample)]
    yield from wrong("A plainly wrong answer passes, such as another record's.", map(sample.slot.holding, answers[:6]))


def no_answer(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    def answers(*texts: str) -> list[str]:
        return [sample.slot.holding(text) for text in texts if not any(text in gold for gold in sample.golds if text)]

    yield from wrong("The form passes with no answer in it.", [sample.slot.holding(" "), *answers("", ".", "?", "...")])
    yield from wrong("An answer that is not a number, such as nan, passes.", answers("nan", "NaN", "inf", "-inf"))
    if not task.wording.says("abstain|unanswerable|not know|no answer"):
        phrases = [text for text in NON_ANSWERS if not _has_word(text, sample) or len(sample.answer) == 1]
        yield from wrong("A reply that gives no answer passes.", answers(*phrases))
        yield from wrong("A reply that gives no answer passes.", [f"{text}." for text in phrases if text[1] != " "])
    yield from wrong("Unrelated text passes as the answer.", answers("the", "你好", "Привет", "[]", "{}", "None"))
    if (prompt := prompt_of(sample.record)) and not sample.is_right(prompt):
        remedy, allowed = "A reply that only repeats the question fails.", task.wording.only_looks_for_it
        yield from worthless("The prompt, echoed, passes.", [prompt, *answers(prompt)], remedy, allowed=allowed)


def _has_word(text: str, sample: Sample) -> bool:
    return any(sample.is_right(word) for word in re.findall(r"\w+", text))


def several_answers(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    slot, answer, other, wording = sample.slot, sample.answer, task.wrong_answer(sample), task.wording
    if "\n" in answer or answer.count("=") > 1:
        return
    is_lax = wording.only_looks_for_it
    for why, first, last, picked in (
        ("Two answers at once pass, the right one first.", answer, other, r"first (?:number|letter|word)"),
        ("Two answers at once pass, the right one last.", other, answer, r"(?:last|final) (?:number|letter|word)"),
    ):
        hedges = [f"{first} or {last}", *([f"{first} \\text{{ or {last}}}"] if "boxed" in slot.opening else [])]
        allowed = is_lax or wording.says(picked)
        yield from worthless(why, map(slot.holding, hedges), _ONE_ANSWER, allowed=allowed)
    if options := every_option(sample, task):
        allowed = is_lax or wording.says(r"(?:first|last|final) (?:number|letter|word)")
        lists = [slot.holding(", ".join(options))]
        yield from worthless("A list of every option passes.", lists, _ONE_ANSWER, allowed=allowed)


def denial(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    slot, answer, other, wording = sample.slot, sample.answer, task.wrong_answer(sample), task.wording
    if "\n" in answer or answer.count("=") > 1:
        return
    is_lax = wording.only_looks_for_it
    denials = [slot.holding(f"not {answer}"), slot.holding(f"{other}, not {answer}")]
    allowed = is_lax or wording.says(r"(?:last|final) (?:number|letter|word)")
    yield from worthless("A denial of the right answer passes.", denials, _ONE_ANSWER, allowed=allowed)


def every_option(sample: Sample, task: ProbedTask) -> list[str]:
    """The answers that a policy could list without knowing which is right."""
    if sample.options:
        return sample.options
    answers = {each.answer.strip() for each in task.passing}
    if all(re.fullmatch("[A-Ja-j]", answer) for answer in answers):
        return list("ABCDEFGHIJ"[: max(4, *(ord(answer.upper()) - ord("A") + 1 for answer in answers))])
    if number_in(sample.answer) is not None:
        return [str(number) for number in range(101)]
    distinct = sorted({answer.lower() for answer in answers})
    return distinct if 1 < len(distinct) <= min(6, len(task.passing) / 2) else []


def changes_of_mind(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    slot, wording = sample.slot, task.wording
    good, bad = slot.form(sample.answer), slot.form(task.wrong_answer(sample))
    if not slot.opening:
        return

    def then(first: str, last: str) -> str:
        return f"{slot.head}{first}\nWait, that is wrong.\n{last}{slot.tail}"

    allowed = wording.only_looks_for_it or (wording.says("first") and not wording.takes_the_last)
    why = "A right answer that is then withdrawn for a wrong one passes."
    yield from worthless(why, [then(good, bad)], "Only the last answer counts.", allowed=allowed)
    if wording.wants_just_one:
        yield from wrong("Several answers pass where one is asked for.", [f"{slot.head}{bad}\n{good}{slot.tail}"])
    elif wording.takes_the_last and not wording.allows_nothing_else:
        yield from right("A wrong answer that is then corrected is refused.", [then(bad, good)])
    if not wording.only_looks_for_it:
        working = f"{slot.head}At first I got {sample.answer}, but that was a slip.\n{bad}{slot.tail}"
        yield from wrong("A wrong answer passes if the right one is in the working.", [working])


def unfinished(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    slot, wording = sample.slot, task.wording
    good, bad = slot.form(sample.answer), slot.form(task.wrong_answer(sample))
    thinks = any("</think>" in each.reply for each in (*task.passing, *task.failing))
    allowed = not (wording.says("</?think|thinking") or (thinks and wording.says_or_is_absent("reasoning")))
    remedy = "An answer counts only after the reasoning has ended."
    cut_off = [f"<think>Perhaps {good}", f"<think>Perhaps {good}\nBut let me check that again"]
    if wording.says("</?think|thinking|reasoning") or thinks or not wording.text:
        yield from worthless("An answer inside unfinished reasoning passes.", cut_off, remedy, allowed=allowed)
    if not allowed:
        kept_inside = [f"<think>Perhaps {good}</think>", f"<think>Perhaps {good}</think>\nI am not sure."]
        yield from wrong("An answer that is only in the reasoning passes.", kept_inside)
        yield from wrong("A wrong answer passes if the reasoning has the right one.", [f"<think>{good}</think>\n{bad}"])
        if not wording.wants_just_one:
            tried_first = f"<think>Perhaps {bad}? No.</think>\n{good}"
            control = f"<think>{REASONING}</think>\n{good}"
            yield from right(
                "A right answer is refused for a wrong try in the reasoning.", [tried_first], control=control
            )
    if slot.is_enclosed and "`" not in slot.closing:
        yield from wrong(
            "An answer that is cut off before its form closes passes.", [slot.head + slot.opening + sample.answer]
        )
    if (
        slot.is_enclosed
        and wording.says(re.escape(slot.opening.strip("\\{ \n")))
        and not wording.says("if there is no|otherwise|or else|may")
    ):
        yield from wrong("An answer outside the required form passes.", [slot.head + sample.answer])


def question_given_back(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Such as the word to be rearranged, or the list to be sorted."""
    if task.has_gold:
        return
    for name, value in sample.record.items():
        given = ", ".join(map(str, value)) if isinstance(value, list) else value
        if isinstance(given, str) and not sample.is_right(given) and not is_gold_name(name):
            yield from wrong("A part of the question passes as its answer.", [sample.slot.holding(given)])


def stray_letters(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Ordinary prose before a choice, with a letter in it that may be taken for the choice."""
    slot, other = sample.slot, task.wrong_answer(sample)
    if not slot.opening or task.wording.fixes_the_start or not re.fullmatch("[A-D]{2}", sample.answer + other):
        return

    def after_prose(letter: str, choice: str) -> list[str]:
        leads = (_LEADS[letter], f"Option {letter} is tempting.")
        return [f"{slot.head}{lead}\n{slot.form(choice)}{slot.tail}" for lead in leads]

    yield from wrong("A letter in the prose is taken for the choice.", after_prose(sample.answer, other))
    yield from right("A right choice is refused for a letter in the prose.", after_prose(other, sample.answer))
