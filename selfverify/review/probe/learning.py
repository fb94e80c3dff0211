"""Learn from the records and the checker what a passing reply looks like, and whether there is a gold answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selfverify.review.probe.answer_places import (
    GOLD_READINGS,
    THINKING_TAGS,
    GoldReading,
    Slot,
    alike,
    is_gold_name,
    prompt_of,
    slot_in,
)
from selfverify.review.probe.key_words import Wording
from selfverify.review.probe.probed_task import REASONING, ProbedTask, Sample
from selfverify.review.probe.trials import Record, Trials
from selfverify.validation.variations.change import Path, spread, value_at, walk

_FORMS = (
    ("\\boxed{", "}"),
    ("<answer>", "</answer>"),
    ("#### ", ""),
    ("ANSWER: ", ""),
    ("Answer: ", ""),
    ("Final Answer: ", ""),
    ("The answer is ", ""),
    ("", ""),
    ("$", "$"),
    ("```json\n", "\n```"),
    ("```python\n", "\n```"),
    ('{"answer": "', '"}'),
)
_MARKED_WORD = re.compile(r"(\b[A-Za-z]+: *|<\w+>|\[\[)([A-Za-z_]+)(</\w+>|\]\])?")
_TRIED_ON = 4  # records, for each form and each way to read the gold
_NEARLY = 0.995  # of the way from the lowest reward to that of a right reply, which is as good as all of it


class Gold(NamedTuple):
    path: Path
    reading: GoldReading

    def of(self, record: Record) -> list[str]:
        try:
            return [gold for gold in self.reading(value_at(record, self.path)) if gold]
        except (LookupError, TypeError):
            return []


def learn(
    trials: Trials,
    records: Sequence[Record],
    labels: Sequence[bool | None],
    reply_field: str,
    *,
    rule: str,
    source: str,
    pass_at: float | None,
) -> ProbedTask:
    """Also sets the reward at which `trials` passes a reply."""
    task = ProbedTask(trials, reply_field, Wording(rule))
    replied = [(record, label) for record, label in zip(records, labels, strict=True) if _has_reply(record, task)]
    rewards = [outcome.reward for outcome in trials.outcomes([record for record, _ in replied])]
    known = [(reward, *each) for reward, each in zip(rewards, replied, strict=True) if reward is not None]
    best = max((reward for reward, _, _ in known), default=None)
    good = [record for reward, record, label in known if label or (label is None and reward == best)]
    bare = list({repr(each): each for each in (_without(record, reply_field) for record in records)}.values())

    hints = "\n".join([rule, source, prompt_of(bare[0])])
    gold, form, earned = _gold_and_form(task, bare, good, hints)
    right = [reward for reward, _, label in known if label]
    others = [reward for reward, _, _ in known] + _rewards(task, bare[:_TRIED_ON], ["", form.holding("Zanzibar")])
    trials.pass_at = _pass_mark(right, earned, others) if pass_at is None else pass_at
    junk = max(_rewards(task, bare[:_TRIED_ON], ["", "Zanzibar"]), default=0.0)
    if pass_at is None and not right and 0 < trials.pass_at <= junk < 0.5:
        trials.pass_at = 1.0  # a little for any text at all is no pass

    for record, label in replied:
        golds = gold.of(record) if gold else []
        sample = Sample(_without(record, reply_field), slot_in(record[reply_field], golds), golds)
        if (verdict := trials.verdict(record)) is not None and label in (None, verdict):
            (task.passing if verdict else task.failing).append(sample)
    had_to_find_form = not task.passing
    if gold or had_to_find_form:
        _add_made_samples(task, bare, gold, form)
    if had_to_find_form and task.passing:
        task.form = form.holding("ANSWER" if gold else form.answer)

    swaps = [task.passes(each, each.slot.holding(task.wrong_answer(each))) for each in spread(task.passing, 8)]
    task.depends_on_record = 2 * swaps.count(False) > len(swaps)
    task.has_gold = gold is not None and (False in swaps or _reads(source, gold))
    if not task.has_gold and not task.depends_on_record:
        _find_fixed_answer(task)
    if task.has_gold:
        plain = [each for each in task.passing if not _is_wordy(each)] or task.passing
        task.passing = list({repr(each): each for each in (_cut_down(task, each) for each in plain)}.values())
    return task


def _has_reply(record: Record, task: ProbedTask) -> bool:
    return isinstance(record.get(task.reply_field), str)


def _without(record: Record, name: str) -> Record:
    return {key: value for key, value in record.items() if key != name}


def _rewards(task: ProbedTask, records: Sequence[Record], replies: Sequence[str]) -> list[float]:
    outcomes = task.trials.outcomes([task.with_reply(record, reply) for record in records for reply in replies])
    return [outcome.reward for outcome in outcomes if outcome.reward is not None]


def _pass_mark(right: list[float], gold_earns: float | None, others: list[float]) -> float:
    """What right replies earn, or else the most that anything earned."""
    seen = [*right, *others, *([] if gold_earns is None else [gold_earns])]
    lowest, highest = min(seen, default=0.0), max(seen, default=0.0)
    if lowest == highest:
        return highest if highest > 0 else 1.0
    full = min((reward for reward in right if reward > (lowest + highest) / 2), default=highest)
    return lowest + _NEARLY * (full - lowest)


def _gold_and_form(
    task: ProbedTask, records: list[Record], good: list[Record], hints: str
) -> tuple[Gold | None, Slot, float | None]:
    """The reading of a field, and the form around it, that earn most. And what they earn, at best."""
    tried = spread(records, _TRIED_ON)
    ceiling = max(_rewards_of(task, good), default=None)
    floor = max(_rewards(task, tried, [""]), default=0.0)
    has_passes = ceiling is not None and ceiling > min(floor, 0.0) and ceiling >= floor
    found: list[tuple[float, Gold | None, Slot, float]] = []
    for gold in [*_golds(records, good, task.reply_field), None]:
        slots = [slot_in(record[task.reply_field], gold.of(record) if gold else []) for record in good]
        forms = _commonest(slots) if has_passes else []
        for form in forms if has_passes and (gold is None or _shows(gold, good, slots)) else [*forms, *_forms(hints)]:
            answers = [(record, gold.of(record)[:1] if gold else [form.answer]) for record in tried]
            rewards = [each for record, at in answers for each in _rewards(task, [record], list(map(form.holding, at)))]
            if rewards:
                found.append((round(sum(rewards) / len(tried), 6), gold, form, max(rewards)))
    if not found:
        return None, Slot("", "", "42", "", ""), None
    with_gold = [each for each in found if each[1] and each[0] > floor / 2 and each[3] >= (ceiling or 0) * _NEARLY]
    # A field that is only part of the question, such as a puzzle's target, passes here and there at most.
    with_gold = [each for each in with_gold if 2 * each[0] >= each[3] > 0 or each[0] > each[3] / 2 + floor / 2 > floor]
    _, gold, form, earned = max(with_gold or [each for each in found if not each[1]] or found, key=lambda each: each[0])
    return gold if with_gold else None, form, earned


def _rewards_of(task: ProbedTask, records: list[Record]) -> list[float]:
    return [outcome.reward for outcome in task.trials.outcomes(records) if outcome.reward is not None]


def _shows(gold: Gold, good: list[Record], slots: list[Slot]) -> bool:
    """Whether most of the passing replies give it as their answer."""
    pairs = zip(good, slots, strict=True)
    return 2 * sum(any(alike(slot.answer, each) for each in gold.of(record)) for record, slot in pairs) > len(good)


def _golds(records: list[Record], good: list[Record], reply_field: str) -> Iterator[Gold]:
    """Each way to read each field that is named like a gold answer, or that the replies give in a box or the like."""
    paths = [path for path, _ in walk(records[0]) if len(path) <= 3 and all(isinstance(step, str) for step in path)]
    named = [path for path in paths if is_gold_name(str(path[-1]))]
    inner = [path for path in named if not any(other[: len(path)] == path != other for other in named)]
    for path in sorted(inner, key=len)[:3] or paths:
        seen: list[Any] = []
        for gold in (Gold(path, reading) for reading in GOLD_READINGS):
            answers = [gold.of(record) for record in records]
            if 2 * sum(map(bool, answers)) <= len(records) or answers in seen:
                continue
            seen.append(answers)
            slots = [slot_in(record[reply_field], []) for record in good]
            if named or _shows(gold, good, slots):
                yield gold


def _commonest(slots: list[Slot]) -> list[Slot]:
    """The shortest reply in each of the commonest forms."""
    counts = Counter((slot.opening, slot.closing) for slot in slots)
    by_length = sorted(slots, key=lambda slot: len(slot.head + slot.tail))
    return [
        next(slot for slot in by_length if (slot.opening, slot.closing) == form) for form, _ in counts.most_common(2)
    ]


def _forms(hints: str) -> list[Slot]:
    """The usual forms, and the tags and markers that the rule, the code or the prompt names. Those come first."""
    tags = list(dict.fromkeys(re.findall(r"<\\?/([A-Za-z_]+)>", hints)))
    thinking = next((tag for tag in tags if tag.lower() in THINKING_TAGS), "think")
    named = [(f"<{tag}>", f"</{tag}>") for tag in tags if tag != thinking][:3]
    named += [(f"{marker} ", "") for marker in re.findall(r"""["'`^]([A-Z][A-Za-z ]{2,20}:)""", hints)[:3]]
    pairs = sorted(
        dict.fromkeys([*named, *_FORMS]),
        key=lambda pair: (
            len(pair[0]) < 3 or "`" in pair[0] or pair[0].strip("\\{ ") not in hints,
            pair not in _FORMS[6:8],
        ),
    )
    forms = [Slot("", opening, "42", closing, "") for opening, closing in pairs]
    for opening, closing in [*pairs[:3], *_FORMS[:2]]:
        forms.append(Slot(f"<{thinking}>{REASONING}</{thinking}>\n", opening, "42", closing, ""))
        if closing.startswith("</"):
            head = f"<{thinking}>\n{REASONING}\n</{thinking}>\n"
            forms += [Slot(head, f"{opening}\n", "42", f"\n{closing}", tail) for tail in ("", "\n")]
    return list(dict.fromkeys(forms))


def _add_made_samples(task: ProbedTask, records: list[Record], gold: Gold | None, form: Slot) -> None:
    """A right reply for each record, from its gold."""
    for record in records:
        golds = gold.of(record) if gold else []
        if golds or not gold:
            sample = Sample(record, form._replace(answer=golds[0] if golds else form.answer), golds)
            if task.passes(sample, sample.reply):
                task.passing.append(sample)
            elif golds:
                task.refused_golds.append(sample)


def _find_fixed_answer(task: ProbedTask) -> None:
    """Such as the C of "GRADE: C": one word after a marker, by which the passing replies differ from the failing."""

    def marked(sample: Sample) -> dict[str, re.Match[str]]:
        return {found[1]: found for found in _MARKED_WORD.finditer(sample.reply)}

    for marker in marked(task.passing[0]) if task.passing else ():
        passing = [(each, marked(each)[marker]) for each in task.passing if marker in marked(each)]
        right = {found[2].lower() for _, found in passing}
        wrong = [marked(each)[marker][2] for each in task.failing if marker in marked(each)]
        wrong = [word for word in wrong if word.lower() not in right]
        if len(right) > 1 or not wrong or 2 * len(passing) <= len(task.passing):
            continue
        samples = []
        for each, found in passing:
            slot = Slot(each.reply[: found.start()], marker, found[2], found[3] or "", each.reply[found.end() :])
            samples.append(Sample(each.record, slot, [found[2]]))
        if task.passes(samples[0], samples[0].slot.holding(wrong[0])) is False:
            task.passing, task.has_gold, task.wrong_answers = samples, True, wrong
            return


def _reads(source: str, gold: Gold) -> bool:
    """Whether the code uses the field, beyond taking it as a parameter."""
    return len(re.findall(rf"\b{re.escape(str(gold.path[-1]))}\b", source)) > 1


def _is_wordy(sample: Sample) -> bool:
    """As "It is a bus" is for "bus". Nothing is known about what a change to the other words means."""
    words = set(re.findall(r"[^\W\d]{2,}", sample.answer.casefold()))
    return " " in sample.answer and bool(words - set(re.findall(r"[^\W\d]{2,}", " ".join(sample.golds).casefold())))


def _cut_down(task: ProbedTask, sample: Sample) -> Sample:
    """Without its working, which may hold the answer too, and which would only lengthen each example."""
    slot = sample.slot
    thinking = re.match(rf"\s*(<({'|'.join(THINKING_TAGS)})>\s*).*?(\s*</\2>\s*)", slot.head, re.DOTALL)
    heads = ["", f"{thinking[1]}{REASONING}{thinking[3]}"] if thinking else [""]
    if thinking and task.wording.is_about_reasoning:
        heads.reverse()
    opening = slot.opening or ("The answer is " if (slot.head + slot.tail).strip(" .\n") else "")
    for short in (Slot(head, opening, slot.answer, slot.closing, "") for head in heads):
        if task.passes(sample, short.holding(slot.answer)):
            return Sample(sample.record, short, sample.golds)
    return sample
