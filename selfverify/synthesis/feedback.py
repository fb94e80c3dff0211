"""Say how code failed: to the model, which may not see every record, and to the user, when nothing passed."""

import json
from collections.abc import Sequence

from selfverify.records.types import show, show_call
from selfverify.specs import Example, Rule
from selfverify.synthesis.held_out import HeldOut, record_id
from selfverify.validation.judge import Failure, Miss

SHOWN_MISSES = 3


def for_the_model(failure: Failure, rule: Rule, held_out: HeldOut) -> str:
    """How a paragraph's code failed, with no record that is held out."""

    def preference(miss: Miss) -> tuple[bool, int]:
        return record_id(rule.name, miss.arguments) not in held_out.shown, len(repr(miss.arguments))

    lines: list[str] = []
    room = held_out.room
    for miss in sorted(failure.misses, key=preference)[:SHOWN_MISSES]:
        call = show_call(rule.name, held_out.cut(rule, miss.arguments, held_out.room // 2))
        if len(call) <= room and held_out.reveal(rule, miss.arguments):
            room -= len(call)
            lines.append(f"{call} returns {show(miss.actual)}. The right result is {show(miss.expected)}.")
    if lines:
        return "\n".join(lines)
    right = f" The right result is {failure.expected}." if failure.expected else ""
    if not failure.misses and (failure.arguments is None or held_out.reveal(rule, failure.arguments)):
        call = show_call(rule.name, held_out.cut(rule, failure.arguments, room)) if failure.arguments else ""
        return f"{call} {failure.problem.rstrip('.')}.{right}" if call and len(call) <= room else str(failure)
    return f"On a record that cannot be shown here, {rule.name} {failure.problem.rstrip('.')}.{right}"


def out_of_date(misses: Sequence[Miss]) -> str:
    listed = [f"  {miss.where}: labelled {show(miss.expected)}, now {show(miss.actual)}" for miss in misses]
    return "\n".join(
        [
            "Not locked: the rule's wording changed, and every sample now contradicts these labels.",
            *listed,
            "If they were given under the old wording, correct them, or run this again with --ask. Correct them in "
            "your own file too, or the next --examples brings them back.",
        ]
    )


def unmet_finding(label: Example, rule: Rule, column: str) -> str:
    record = json.dumps(rule.reader.as_record(label.arguments) | {column: not label.expected}, ensure_ascii=False)
    return (
        f"A model made this record to fool the code, and a judge that had not seen the code said that it should "
        f"{'pass' if label.expected else 'fail'}. If the judge is wrong, say so with --ask, or add this line to "
        f"specs/{rule.spec}/{rule.examples_file}:\n{record}"
    )


def suspicion(miss: Miss) -> str:
    return (
        f"The label at {miss.where} may be wrong: it says {show(miss.expected)}, and every sample that had only the "
        f"rule to go by gave {show(miss.actual)}. If the label is right, the rule leaves something out."
    )


def defeat(subject: str, samples: int, code: str, failure: Failure, advice: list[str]) -> str:
    where = f"\nThat record comes from {failure.where}." if failure.where else ""
    headline = f'Not locked: "{subject}" is unsolved after {samples} samples. The closest attempt:'
    return "\n\n".join([headline, code.rstrip(), f"{failure}{where}", *advice])
