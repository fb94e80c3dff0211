"""Say how code failed: to the model, which may not see every record, and to the user, when nothing passed."""

from selfverify.records.types import show, show_call
from selfverify.specs import Rule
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
        call = failure.arguments and show_call(rule.name, held_out.cut(rule, failure.arguments, room))
        return f"{call} {failure.problem.rstrip('.')}.{right}" if call and len(call) <= room else str(failure)
    return f"On a record that cannot be shown here, {rule.name} {failure.problem.rstrip('.')}.{right}"


def suspicion(miss: Miss) -> str:
    return (
        f"The label at {miss.where} may be wrong: it says {show(miss.expected)}, and every sample that had only the "
        f"rule to go by gave {show(miss.actual)}. If the label is right, the rule leaves something out."
    )


def defeat(subject: str, samples: int, code: str, failure: Failure, advice: list[str]) -> str:
    where = f"\nThat is the record at {failure.where}." if failure.where else ""
    headline = f'No winner: "{subject}" is unsolved after {samples} samples. The closest attempt:'
    return "\n\n".join([headline, code.rstrip(), f"{failure}{where}", *advice])
