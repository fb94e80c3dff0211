"""Ways to answer without Check and Match, to compare the pipeline with."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from selfverify._templates import renderer
from selfverify.language.sentences import sentences
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage
from selfverify.qaap.results import Result
from selfverify.qaap.structured import Shape, conversation, obtain
from selfverify.runtime.replies import code_in
from selfverify_sandbox.host import Refused, Sandbox

REACT_STEPS = 7

render = renderer(Path(__file__).with_name("templates"))
_EXAMPLE = {
    "text": "Mira Oduya led the Harbour Players from 1979. In 1988 she left for the Tarn Philharmonic.",
    "question": "Which orchestra did Mira Oduya conduct in June 1984?",
}


class _Direct(Shape):
    answer: str | int | None


class _Reasoned(Shape):
    reasoning: str
    answer: str | int | None


class _Step(Shape):
    thought: str
    action: Literal["search", "lookup", "finish"]
    argument: str


def _reading(question: str, passages: Sequence[Passage]) -> str:
    return render(
        "reading.j2", text=" ".join(" ".join(passage.text for passage in passages).split()), question=question
    )


def direct(model: Model, question: str, passages: Sequence[Passage]) -> str | int | None:
    """Read the passages and answer."""
    shown = [(render("reading.j2", **_EXAMPLE), {"answer": "Harbour Players"})]
    return obtain(
        model, _Direct, conversation(render("direct.j2"), shown, _reading(question, passages)), max_tokens=60
    ).answer


def chain_of_thought(model: Model, question: str, passages: Sequence[Passage] = ()) -> str | int | None:
    """Reason, then answer. Closed-book unless given passages."""
    messages = conversation(render("cot.j2", reading=bool(passages)), [], _reading(question, passages))
    return obtain(model, _Reasoned, messages, max_tokens=300).answer


def program(model: Model, question: str, passages: Sequence[Passage]) -> str | int | float | None:
    """The model writes a program that computes the answer, and the sandbox runs it. A failure is no answer."""
    messages = conversation(render("program.j2"), [], _reading(question, passages))
    (reply,) = model.complete(
        Request(messages=messages, max_tokens=250, opening="```python\ndef solution():", stop=("```",))
    )
    try:
        with Sandbox(code_in(reply.text)) as sandbox:
            (answer,) = sandbox.map("solution", [()])
    except Refused:
        return None
    return answer if isinstance(answer, str | int | float) else None


def react(model: Model, question: str, search: Callable[[str], Sequence[Passage]]) -> str | None:
    """Alternate thoughts with searches and look-ups."""
    messages = conversation(render("react.j2"), [], question)
    page: list[str] = []
    seen: set[str] = set()
    for _ in range(REACT_STEPS):
        step = obtain(model, _Step, messages, max_tokens=200)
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
        messages += (
            Message(role="assistant", content=step.model_dump_json()),
            Message(role="user", content=observed or "Nothing found."),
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
    messages = conversation(render("choice.j2"), [], render("reading.j2", text="\n".join(facts), question=question))
    return obtain(model, _Direct, messages, max_tokens=60).answer
