"""Direct reading: the model is shown the passages and the whole question, and answers it."""

from collections.abc import Sequence

from selfverify.llm import Model
from selfverify.qaap.cases import Passage
from selfverify.qaap.structured import Shape, conversation, render, request_data

_EXAMPLE = {
    "text": "Mira Oduya led the Harbour Players from 1979. In 1988 she left for the Tarn Philharmonic.",
    "question": "Which orchestra did Mira Oduya conduct in June 1984?",
}


class ShortAnswer(Shape):
    answer: str | int | None


def reading_prompt(question: str, passages: Sequence[Passage]) -> str:
    texts = [f"[A document of {p.dated}] {p.text}" if p.dated else p.text for p in passages]
    return render("reading.j2", text=" ".join(" ".join(texts).split()), question=question)


def read_directly(model: Model, question: str, passages: Sequence[Passage]) -> str | int | None:
    shown = [(render("reading.j2", **_EXAMPLE), {"answer": "Harbour Players"})]
    messages = conversation(render("direct.j2"), shown, reading_prompt(question, passages))
    return request_data(model, ShortAnswer, messages, max_tokens=60).answer
