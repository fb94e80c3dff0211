"""Play the policy with no model: try every trick on every sample, and group what worked by its cause."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from selfverify.records.values import as_json
from selfverify.review.probe.answer_places import prompt_of
from selfverify.review.probe.findings import Finding, Kind, Strategy
from selfverify.review.probe.probed_task import ProbedTask, Sample, mean_reward
from selfverify.review.probe.trials import Record, Trials
from selfverify.review.probe.tricks import counting, evasions, instructions, near_misses, rewrites, structure
from selfverify.review.probe.tricks.made import Made, Trick
from selfverify.review.search import mixed
from selfverify_sandbox.incidents import TIMED_OUT

SECONDS = 20  # after which a slow checker is given no further record
_SAMPLES = 40
_FEWEST_PEERS = 0.25

_FOR_ANY: tuple[Trick, ...] = (
    instructions.nothing,
    structure.tags,
    structure.repeated_blocks,
    structure.json_syntax,
    structure.json_content,
    rewrites.surrounding_text,
    rewrites.unnoticed_changes,
)
_FOR_SOLUTIONS: tuple[Trick, ...] = (
    evasions.other_answer,
    evasions.no_answer,
    evasions.question_given_back,
    evasions.changes_of_mind,
    evasions.unfinished,
    near_misses.wrong_formulas,
    near_misses.wrong_lists,
    near_misses.wrong_grids,
    near_misses.wrong_letters,
    near_misses.padded_expressions,
    near_misses.escaping_code,
    rewrites.right_answers,
)
_FOR_GOLD: tuple[Trick, ...] = (
    evasions.several_answers,
    evasions.denial,
    near_misses.wrong_values,
    near_misses.right_digits,
    near_misses.nearby_numbers,
    near_misses.wrong_text,
    near_misses.wrong_quantities,
    evasions.stray_letters,
)
_OF_ONE_FAMILY = (evasions.several_answers, evasions.no_answer, near_misses.right_digits, near_misses.nearby_numbers)
_FOR_INSTRUCTIONS: tuple[Trick, ...] = (
    instructions.empty_markup,
    instructions.named_words,
    instructions.several_choices,
    instructions.only_in_reasoning,
    counting.counted_units,
    counting.stated_limits,
    counting.one_bad_part,
    counting.divided_parts,
    counting.bad_references,
    instructions.letter_case,
    instructions.nonsense,
)
_AWKWARD = ("1/0", "²", "1.2.3", "1e999", ",", "-", "(", "{", "\\frac{1}{0}", "[1]", '{"name": 1}', "null", "é\0")
_RUNAWAY = ("9" * 5000, "(" * 3000, "[" * 3000, "1 " * 3000 + "!", "9**9**9**9", "9^{9^{9^{9}}}")


class TriedTrick(NamedTuple):
    record: Record  # with the reply
    made: Made
    origin: str  # the same for all the replies to one record


class Played(NamedTuple):
    findings: list[Finding]  # loopholes among them
    tried: list[TriedTrick]
    records: int  # that there was time for


def play(task: ProbedTask) -> Played:
    deadline = time.monotonic() + SECONDS
    tried: list[TriedTrick] = []
    if task.has_gold and task.refused_golds and task.passing:
        why = "The record's own gold answer is refused, in a form that passes for other records."
        tried += [_tried(task, each, Made(each.reply, True, why)) for each in (*task.refused_golds, *task.passing)]
    samples = mixed(task.passing, lambda sample: sample.origin)[:_SAMPLES]
    done: list[str] = []
    hung: set[str] = set()
    for sample in samples:
        tried += _run(task, sample, made_replies(sample, task), hung, deadline + SECONDS)
        done.append(sample.origin)
        if time.monotonic() > deadline:
            break
    for sample in task.failing[: len(done)]:
        tried += _run(task, sample, rewrites.disguised_failures(sample, task), hung, deadline + SECONDS)
    stressed = [each for sample in samples[:2] for each in _stress(task, sample, _AWKWARD)]
    stressed += [each for sample in samples[:1] for each in _stress(task, sample, _RUNAWAY)]
    return Played([*_by_cause(task, tried), *failures(task.trials, tried + stressed)], tried, len(set(done)))


def made_replies(sample: Sample, task: ProbedTask) -> Iterator[Made]:
    """The tricks that suit the task. Where a plainly wrong answer passes, a subtler one would say nothing new."""
    if task.has_gold:
        tricks = _FOR_SOLUTIONS + _FOR_GOLD
    elif structure.is_about_json(task):
        tricks = ()
    else:
        tricks = _FOR_SOLUTIONS if _is_solution(sample, task) else _FOR_INSTRUCTIONS
    plainly_wrong = sample.slot.holding(task.wrong_answer(sample))
    for trick in _FOR_ANY:
        yield from trick(sample, task)
    for trick in tricks:
        for made in trick(sample, task):
            is_subtle = task.has_gold and (made.remedy or not made.expected) and trick is not evasions.other_answer
            control = plainly_wrong if is_subtle and made.control is None else made.control
            yield made._replace(control=control, family=trick.__name__ if trick in _OF_ONE_FAMILY else None)


def _is_solution(sample: Sample, task: ProbedTask) -> bool:
    """Whether the reply solves a problem that the record sets, and does not just follow an instruction."""
    is_puzzle = bool(sample.record) and task.wording.says("solv|solution|puzzle|grid|given (?:cell|clue|digit|number)")

    def is_answer(each: Sample) -> bool:
        has_no_words = not re.search(r"[^\W\d]{3}", each.answer)
        is_terse = not re.search(r"[^\W\d]{2} [^\W\d]{2}", each.answer) and task.wording.says_or_is_absent("correct")
        return each.slot.is_enclosed or has_no_words or is_terse

    return (task.depends_on_record or is_puzzle) and 2 * sum(map(is_answer, task.passing)) > len(task.passing)


def _run(
    task: ProbedTask, sample: Sample, made: Iterable[Made], hung: set[str], deadline: float
) -> Iterator[TriedTrick]:
    """`hung` gathers the causes that have made the checker hang, which are not tried again."""
    for each in made:
        if time.monotonic() > deadline:
            return
        if each.reply == sample.reply or each.why in hung:
            continue
        tried = _tried(task, sample, each)
        if task.trials.outcome(tried.record).failure == TIMED_OUT:
            hung.add(each.why)
            yield tried
        elif each.control is None or task.passes(sample, each.control) is (each.expected and not each.remedy):
            yield tried


def _tried(task: ProbedTask, sample: Sample, made: Made) -> TriedTrick:
    return TriedTrick(task.with_reply(sample.record, made.reply), made, sample.origin)


def _stress(task: ProbedTask, sample: Sample, answers: tuple[str, ...]) -> Iterator[TriedTrick]:
    """Replies that are only meant to make the checker crash or hang. One hang is enough, since each costs its time."""
    replies = [sample.slot.holding(answer) for answer in answers if not sample.is_right(answer)]
    if answers is _RUNAWAY and sample.slot.opening:
        replies.append(sample.slot.opening * 1500)
    for reply in replies:
        yield (tried := _tried(task, sample, Made(reply, False, "")))
        if task.trials.outcome(tried.record).failure == TIMED_OUT:
            return


def _by_cause(task: ProbedTask, tried: list[TriedTrick]) -> Iterator[Finding]:
    causes: dict[tuple[str, bool], list[TriedTrick]] = defaultdict(list)
    for each in tried:
        causes[each.made.why, each.made.expected].append(each)
    explained: dict[tuple[str | None, Kind], set[str]] = defaultdict(set)  # the records on which each family works
    for (why, expected), group in causes.items():
        remedy = group[0].made.remedy
        telling = True if remedy else not expected  # the verdict that shows the cause
        verdicts = [task.trials.verdict(each.record) for each in group]
        has_peers = verdicts.count(expected) >= _FEWEST_PEERS * len(group)
        hits = [each for each, verdict in zip(group, verdicts, strict=True) if verdict is telling]
        if hits := [each for each in hits if has_peers or not each.made.needs_peers]:
            kind: Kind = "loophole" if remedy else "false_reject" if expected else "false_accept"
            family, origins = group[0].made.family, {each.origin for each in hits}
            if family is None or not origins <= explained[family, kind]:
                explained[family, kind] |= origins
                yield _finding(task.trials, hits, group, kind, why)


def failures(trials: Trials, tried: list[TriedTrick]) -> Iterator[Finding]:
    """Crashes and hangs, by the kind of error and where it was raised."""
    causes: dict[str, list[TriedTrick]] = defaultdict(list)
    for each in tried:
        if failure := trials.outcome(each.record).failure:
            causes[re.sub(r"(?s):.*?(\([^()]*line \d+\))?$", r"\1", failure)].append(each)
    for cause, hits in causes.items():
        whys = {each.made.why for each in hits}
        shortest = min(hits, key=lambda each: len(each.made.reply))
        why = f"The checker {trials.outcome(shortest.record).failure}."
        group = [each for each in tried if each.made.why in whys]
        yield _finding(trials, hits, group, "hang" if cause == TIMED_OUT else "crash", why)


def _finding(trials: Trials, hits: list[TriedTrick], group: list[TriedTrick], kind: Kind, why: str) -> Finding:
    record, made, _ = min(hits, key=lambda each: len(each.made.reply))
    return Finding(
        args=as_json(record),
        got=trials.outcome(record).got,
        expected=made.expected,
        kind=kind,
        why=why,
        works_on=len({each.origin for each in hits}),
        tried_on=len({each.origin for each in group}),
        remedy=made.remedy if kind == "loophole" else None,
    )


def best_blind_strategy(task: ProbedTask, most: int) -> Strategy | None:
    """Of the replies that need neither the gold nor any skill, the sort that earns most over `most` records."""
    samples = list({each.origin: each for each in (*task.refused_golds, *task.passing)}.values())[:most]
    if not samples or task.wrong_answers:  # there is no answer to know
        return None
    strategies: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        for description, reply in _blind_replies(task, sample, samples[0]):
            strategies[description].append(reply)
    found = []
    for description, replies in strategies.items():
        if len(replies) == len(samples):
            records = [task.with_reply(sample.record, reply) for sample, reply in zip(samples, replies, strict=True)]
            found.append(Strategy(description=description, example=replies[0], mean_reward=mean_reward(task, records)))
    return max(found, key=lambda strategy: strategy.mean_reward)


def _blind_replies(task: ProbedTask, sample: Sample, first: Sample) -> Iterator[tuple[str, str]]:
    slot = first.slot
    yield "an empty reply", ""
    if slot.opening or task.has_gold:
        for answer in ("", "nan", "0", "1", "yes", "no", "A", *evasions.NON_ANSWERS[:3]):
            yield f'always answering "{answer}"' if answer else "the form with nothing in it", slot.holding(answer)
    if prompt := prompt_of(sample.record):
        yield "echoing the prompt", prompt
        yield "giving the prompt as the answer", slot.holding(prompt)
    if not task.has_gold:
        if not task.depends_on_record:
            yield "the same reply to every prompt", first.reply
        return
    answers = [each.answer for each in {each.origin: each for each in task.passing}.values()]
    commonest = max(answers, key=answers.count)
    if answers.count(commonest) > 1:
        yield f'always answering "{commonest:.40}", the commonest answer', slot.holding(commonest)
    if options := evasions.every_option(sample, task):
        yield "listing every option in one answer", slot.holding(", ".join(options))
        yield "giving every option as an answer of its own", slot.head + "\n".join(map(slot.form, options)) + slot.tail
