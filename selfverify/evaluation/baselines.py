"""Ways to answer without Check and Match, to compare the pipeline with. To add one, list it in `BASELINES`."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from selfverify._internal.templates import renderer
from selfverify.language.text.sentences import sentences
from selfverify.llm import Message, Model, Request, profile_of
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.direct import ShortAnswer, read_directly, reading_prompt
from selfverify.qaap.prompting import Shape, conversation, reply_text, request_data
from selfverify.qaap.results import Result
from selfverify.runtime.replies import code_in
from selfverify_sandbox.host import Refused, Sandbox

REACT_STEPS = 7

render = renderer(Path(__file__).with_name("templates"))


class Setting(NamedTuple):
    """What a baseline may use."""

    model: Model
    question: str
    search: Callable[[str], Sequence[Passage]]  # the passages about an entity, from the pipeline's sources
    checked: Callable[[], Result]  # the pipeline's own result

    @property
    def passages(self) -> Sequence[Passage]:
        return self.search(self.question)


class _Reasoned(Shape):
    reasoning: str
    answer: str | int | None


class _Step(Shape):
    thought: str
    action: Literal["search", "lookup", "finish"]
    argument: str


def _room(model: Model) -> int:
    """Tokens for a reply that reasons or holds a program. One that is cut off would count against the method."""
    return 2 * profile_of(model).step_tokens


def chain_of_thought(model: Model, question: str, passages: Sequence[Passage] = ()) -> str | int | None:
    """Reason, then answer. Closed-book unless given passages."""
    messages = conversation(render("cot.j2", reading=bool(passages)), [], reading_prompt(question, passages))
    return request_data(model, _Reasoned, messages, max_tokens=_room(model)).answer


def program(model: Model, question: str, passages: Sequence[Passage]) -> str | int | float | None:
    """The model writes a program that computes the answer, and the sandbox runs it. A failure is no answer."""
    messages = conversation(render("program.j2"), [], reading_prompt(question, passages))
    request = Request(messages=messages, max_tokens=_room(model), opening="```python\ndef solution():", stop=("```",))
    code = code_in(reply_text(model, request))
    try:
        with Sandbox(code) as sandbox:
            (answer,) = sandbox.map("solution", [()])
    except Refused:
        return None
    if isinstance(answer, list | tuple) and answer:  # any one of several right answers is scored as right
        answer = answer[0]
    return answer if isinstance(answer, str | int | float) else None


def react(model: Model, question: str, search: Callable[[str], Sequence[Passage]]) -> str | None:
    """Alternate thoughts with searches and look-ups."""
    messages = conversation(render("react.j2", steps=REACT_STEPS), [], question)
    page: list[str] = []
    seen: set[str] = set()
    for steps_left in reversed(range(REACT_STEPS)):
        step = request_data(model, _Step, messages, max_tokens=_room(model))
        if step.action == "finish":
            return step.argument or None
        if step.action == "search":
            page, seen = [sentence for passage in search(step.argument) for sentence in sentences(passage.text)], set()
            observed = " ".join(page[:5])
        else:
            observed = next(
                (text for text in page if step.argument.casefold() in text.casefold() and text not in seen), ""
            )
            seen.add(observed)
        observed = observed or "Nothing found."
        messages += (
            Message(role="assistant", content=step.model_dump_json()),
            Message(
                role="user", content=f"{observed}\n\nThis is your last step: finish." if steps_left == 1 else observed
            ),
        )
    return None


def model_choice(model: Model, question: str, result: Result) -> str | int | None:
    """The model chooses among the facts that passed Check. They are sorted as text, so that Match's order is hidden."""
    facts = sorted(
        json.dumps({k: v for k, v in kept.fact.items() if k != "quote"}, ensure_ascii=False)
        for kept in result.candidates
    )
    if not facts:
        return None
    listed = "\n".join(facts)
    messages = conversation(render("choice.j2"), [], f"Text: {listed}\nQuestion: {question}")
    return request_data(model, ShortAnswer, messages, max_tokens=60).answer


BASELINES: dict[str, Callable[[Setting], Any]] = {
    "direct": lambda given: read_directly(given.model, given.question, given.passages),
    "cot": lambda given: chain_of_thought(given.model, given.question),
    "cot-context": lambda given: chain_of_thought(given.model, given.question, given.passages),
    "program": lambda given: program(given.model, given.question, given.passages),
    "react": lambda given: react(given.model, given.question, given.search),
    "model-choice": lambda given: model_choice(given.model, given.question, given.checked()),
}
