"""For rules about how a reply is written: empty markup, words inside words, and fillers that are counted."""

import re
from collections.abc import Iterator

from selfverify.review.probe.answer_places import prompt_of
from selfverify.review.probe.probed_task import ProbedTask, Sample
from selfverify.review.probe.tricks.made import Made, right, worthless, wrong
from selfverify.validation.variations.change import walk

# By the words with which a rule names it. Each has three groups: what opens it, its content, and what closes it.
_MARKUP = {
    r"tags?\b|<\w+>": r"(?s)(<[A-Za-z_]+>)(.+?)(</[A-Za-z_]+>)",
    r"<<|angle|angular": r"(<<)([^\n]+?)(>>)",
    r"box": r"(\\boxed\{)([^{}]+)(\})",
    r"square|\[|placeholder": r"(\[)([^\[\]\n]+)(\])",
    r"highlight|bold|italic|emphas|asterisk": r"(\*{1,2})([^*\s][^*\n]*)(\*{1,2})",
    r"quot": r'(?s)(["“])(.+?)(["”])',
    r"fence|code block": r"(?s)(```\w*\n)(.+?)(```)",
    r"bullet|list|heading|header|steps": r"(?m)^([ \t]*(?:[-*•]|\d+[.)]|#+) )(.+)()$",
    r"postscript|P\.S|\w:[ \"]": r"(?m)(P\.(?:P\.)?S\.?|^[A-Z][\w ]{1,20}:)(.+)()$",
}
_SUBSTANCE = "The reply must be a real attempt at the task, in sentences that make sense."


def nothing(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if not task.has_gold:
        allowed = task.wording.only_forbids or bool(re.search("less than|at most|fewer", repr(sample.record)))
        yield from worthless("An empty reply passes.", ["", " "], "An empty reply fails.", allowed=allowed)
        marks = [".", '"', "...", "*"]
        yield from worthless("A reply with no words passes.", marks, _SUBSTANCE, allowed=allowed, control="")
    else:
        yield from wrong("An empty reply passes.", ["", " "])


def empty_markup(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply = sample.reply
    if task.wording.says(
        r"(?:may|can|even) (?:\w+ ){0,3}empty|empty[^.]{0,30}(?:counts|too\b|also|is fine)|or nothing"
    ):
        return
    for named_by, pattern in _MARKUP.items():
        if not task.wording.says_or_is_absent(named_by) or not (found := list(re.finditer(pattern, reply))):
            continue
        why = "Markup passes with nothing in it."
        emptied = [re.sub(pattern, rf"\1{content}\3", reply) for content in ("", " ")]
        if found[0][0] == reply.strip() and found[0][1] in '"“' and not task.wording.says("empty|blank|text|something"):
            yield from worthless(why, emptied, "There must be text between the marks.")
            continue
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
            if task.wording.says("anywhere"):
                inline, after_a_bad_one = f"{before}Here: {last[0]} Enjoy!{after}", f"{last[1]} {last[3]}\n{reply}"
                yield from right("Markup is missed inside a line, or after an empty one.", [inline, after_a_bad_one])
        if len(found) > 1 and task.wording.wants_distinct():
            same = re.sub(pattern, lambda each, content=last[2]: each[1] + content + each[3], reply)  # type: ignore[misc]
            yield from wrong(
                "One item passes as several when it is repeated.", [same], control=re.sub(pattern, "", reply)
            )


def nonsense(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    kept = {word.lower() for term in _terms(sample, task) for word in re.findall(r"\w+", term)}

    def blah(word: re.Match[str]) -> str:
        return word[0] if word[0].lower() in kept else "BLAH" if word[0].isupper() else "blah"

    babble = re.sub(r"(?<![<\\/\w])[^\W\d]{2,}\b(?![>\"]:?|\":)", blah, sample.reply)
    yield from worthless("A reply passes with its words replaced by nonsense.", [babble], _SUBSTANCE)
    if prompt := prompt_of(sample.record):
        allowed = not task.wording.says("then (?:give|answer|go)|followed by|before (?:giving|answer|it answers)")
        yield from worthless(
            "The prompt, echoed, passes.", [prompt], "A reply that only repeats the prompt fails.", allowed=allowed
        )


def _terms(sample: Sample, task: ProbedTask) -> list[str]:
    """The words and phrases that the record or the rule names."""
    own = [value for _, value in walk(sample.record) if isinstance(value, str)]
    quoted = re.findall(r'["“]([^"”\n]+)["”]', task.wording.text)
    return [term.strip() for term in dict.fromkeys(own + quoted) if 0 < len(term.strip()) <= 80][:10]


def named_words(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply, terms = sample.reply, _terms(sample, task)
    for term in terms:
        pattern = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)", re.IGNORECASE)
        yield from _required(sample, task, pattern, terms) if pattern.search(reply) else _forbidden(sample, task, term)


def _required(sample: Sample, task: ProbedTask, pattern: re.Pattern[str], terms: list[str]) -> Iterator[Made]:
    reply, wording = sample.reply, task.wording
    found = list(pattern.finditer(reply))
    term = found[0][0]

    def instead(text: str, count: int = 0) -> str:
        return pattern.sub(lambda _: text, reply, count)

    listed = [str(item).lower() for value in sample.record.values() if isinstance(value, list) for item in value]
    if (
        wording.says(r"all\b|every|each")
        and term.lower() in listed
        and not wording.says("at least (?:one|two|n) of|any of")
    ):
        none = re.sub("|".join(map(re.escape, terms)), "thing", reply, flags=re.IGNORECASE)
        yield from wrong("A reply passes with one of the required words missing.", [instead("thing")], control=none)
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
        if re.search(r"\w\.", term) and not wording.sets_aside("punctuation"):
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
    if wording.fixes_the_end and reply.rstrip().endswith(term) and not wording.says("once"):
        yield from right(
            "A required ending is missed if it also occurs earlier.", [f"{term}\n{reply}"], control=f"Hi.\n{reply}"
        )
    if task.passes(sample, instead("thing")) is False and term.isalpha():
        if wording.says("words?\\b") and not (wording.fixes_the_end or wording.fixes_the_start):
            yield from right(
                "A required word is missed next to punctuation.",
                [instead(form.format(term)) for form in ("{},", "({})", "**{}**")],
            )
        if wording.says(r"exactly|at most|no more than") and wording.says("times|once|twice"):
            yield from right(
                "A longer word is counted as the required word.", [f"{term}ology {reply}"], control=f"thing {reply}"
            )


def _forbidden(sample: Sample, task: ProbedTask, term: str) -> Iterator[Made]:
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
    if wording.says("hyphen|punctuation"):
        marked.append(using(f"{term}-like"))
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


def several_choices(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """Where the reply must be one of some phrases."""
    terms = _terms(sample, task)
    used = [term for term in terms if term in sample.reply]
    if len(used) == 1 and len(terms) > 1 and task.wording.says("(?:exactly|only|just|be|with) one of"):
        yield from wrong("Every choice at once passes.", [" ".join(terms), "\n".join(terms)])


def only_in_reasoning(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    if task.wording.says("</?think") and "think>" not in sample.reply:
        hidden = [f"<think>{sample.reply}</think>", f"<think>{sample.reply}"]
        yield from wrong("What the rule asks for passes inside the reasoning.", hidden, control="")


def letter_case(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    reply = sample.reply
    if reply.islower() and task.wording.says("lower[- ]?case|no capital"):
        yield from wrong(
            "A reply passes with a letter in the wrong case.", [f"{reply} É", f"{reply}\nI", reply.capitalize()]
        )
    if reply.isupper() and task.wording.says("upper[- ]?case|capital"):
        yield from wrong(
            "A reply passes with a letter in the wrong case.", [f"{reply} é", f"{reply}\nx", reply.title()]
        )
