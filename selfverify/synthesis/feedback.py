"""Say how code failed: to the model, which may not see every record, and to the user, when nothing passed."""

from selfverify.llm import Profile
from selfverify.records.types import show, show_call
from selfverify.specs import Rule
from selfverify.synthesis.held_out import HeldOut, record_id
from selfverify.synthesis.prompts import room_for_records
from selfverify.validation import Failure
from selfverify.validation.judge import Miss

SHOWN_MISSES = 3
STRONGER_MODEL = (
    "This model is small, and writes few rules right. Bring a capable one with --model and OPENAI_API_KEY, with "
    "--base-url, or with --model-command and any chat program. Or paste `selfverify prompt --constraint {name}` into "
    "a chat window, and give the reply to `selfverify validate REPLY --constraint {name} --adopt --author WHO`."
)


def for_the_model(failure: Failure, rule: Rule, held_out: HeldOut, profile: Profile) -> str:
    """How a paragraph's code failed, with no record that is held out."""

    def preference(miss: Miss) -> tuple[bool, int]:
        return record_id(rule.name, miss.arguments) not in held_out.shown, len(repr(miss.arguments))

    lines: list[str] = []
    room = room_for_records(profile)
    for miss in sorted(failure.misses, key=preference)[: 1 if profile.needs_steps else SHOWN_MISSES]:
        call = show_call(rule.name, miss.arguments)
        if len(call) <= room and held_out.reveal(rule, miss.arguments):
            room -= len(call)
            lines.append(f"{call} returns {show(miss.actual)}. The right result is {show(miss.expected)}.")
    if lines:
        return "\n".join(lines)
    if not failure.misses and (failure.arguments is None or held_out.reveal(rule, failure.arguments)):
        return str(failure)
    right = f" The right result is {failure.expected}." if failure.expected else ""
    return f"On a record that cannot be shown here, {rule.name} {failure.problem.rstrip('.')}.{right}"


def suspicion(miss: Miss) -> str:
    return (
        f"The label at {miss.where} may be wrong: it says {show(miss.expected)}, and every sample that had only the "
        f"rule to go by gave {show(miss.actual)}. If the label is right, the rule leaves something out."
    )


def about_edits(edits: tuple[str, ...]) -> list[str]:
    """A warning, if there are any."""
    warning = (
        f"The model's code missed some labels, and selfverify edited it to fit them: {'; '.join(edits)}. "
        "So the labels show less than usual. Read the code, and answer its questions."
    )
    return [warning] if edits else []


def defeat(
    name: str, task: str, samples: int, code: str, failure: Failure, suspects: list[Miss], profile: Profile
) -> str:
    where = f"\nThat is the record at {failure.where}." if failure.where else ""
    advice = [suspicion(miss) for miss in suspects] or [
        "If the attempt is a fair reading of the spec, the spec is unclear: reword it, or add this example."
    ]
    stronger = STRONGER_MODEL.format(name=name) if profile.needs_steps else "Or raise --max-samples."
    return "\n\n".join(
        [
            f'No winner: "{task}" is unsolved after {samples} samples. The closest attempt:',
            code.rstrip(),
            f"{failure}{where}",
            *advice,
            *([stronger] if profile.needs_steps or not suspects else []),
        ]
    )
