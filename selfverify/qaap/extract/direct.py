"""Direct reading: the model is shown the passages and the whole question, and answers it.

Code rules out, and the model breaks ties. Its direct answer enters as one more fact, so that a missed extraction is not
fatal. It is also the model's choice wherever the dates leave it open. Only if that settles nothing is the model asked
again, with the quotes in view. Both replies are kept in the case, which so needs no model again.
"""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Literal

from selfverify.errors import BadReply
from selfverify.language.text.phrases import holds
from selfverify.language.text.sentences import sentences
from selfverify.language.text.statements import YEAR
from selfverify.llm import Model, profile_of
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.decide.names import meant_by
from selfverify.qaap.extract.by_sentence import dated_drafts
from selfverify.qaap.extract.nearest import nearest_sentences
from selfverify.qaap.extract.task import Draft, ExtractionTask
from selfverify.qaap.facts import fold
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.prompting import Shape, conversation, render, request_data, shape_of
from selfverify.qaap.results import Result
from selfverify.qaap.sources.passages import is_long

EXCERPT_WORDS = 450  # that a model which reads by the sentence is shown of a long text
CANDIDATES, QUOTES = 8, 3  # that the model is shown: the best answers, and the quotes of each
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


def judged(
    task: ExtractionTask,
    case: Case,
    extracted: Result,
    best: Sequence[Passage],
    check_and_match: Callable[[Case], Result],
) -> tuple[Case, Result]:
    """For a task that `is_judged`. `extracted` is the case's result so far, and `best` the passages that rank first."""
    documents = _to_read_directly(case, extracted, best)
    # One stray name would shift a whole order, so an order takes the direct answer only when it has none.
    if extracted.error or (task.selects and extracted.answers):
        return case, extracted
    result = extracted
    with contextlib.suppress(BadReply):  # code's own result stands without the model's help
        if documents:
            answer = read_directly(task.model, _with_its_period(task.parsed), excerpt(task, documents))
            case = _with_direct_answer(task, case, "" if answer is None else str(answer).strip(), extracted)
            result = check_and_match(case)
        if not task.selects and (open_answers := _left_open(result, extracted, case.direct_answer)):
            case = case.model_copy(update={"choice": _choose(task, case, result, open_answers)})
            result = check_and_match(case)
    return case, result


def _to_read_directly(case: Case, extracted: Result, best: Sequence[Passage]) -> list[Passage]:
    """However many were read for facts: those that rank first, and those that hold the leading candidates."""
    texts, leading = {passage.text for passage in best}, {kept.passage for kept in extracted.candidates[:QUOTES]}
    passages = enumerate(case.passages or ())
    return [passage for at, passage in passages if _is_a_document(passage) and (at in leading or passage.text in texts)]


def _with_its_period(parsed: Parsed) -> str:
    """The model does not know today's date, so it is told what "now" or "last year" means."""
    if not parsed.period or YEAR.search(parsed.question):
        return parsed.question
    dates = ", ".join(f"{side} {known}" for side, known in parsed.period.dates.items())
    return f"{parsed.question} (The period asked about: {dates})"


def _is_a_document(passage: Passage) -> bool:
    """And not a copy of two, made for a joined fact."""
    return passage.source == "document" and "also" not in (passage.meta or {})


def excerpt(task: ExtractionTask, documents: list[Passage]) -> list[Passage]:
    """All that was gathered. A model that reads by the sentence gets the nearest of a long text, in their own order."""
    if profile_of(task.model).reads == "passage" or not is_long(documents):
        return documents
    nearest = nearest_sentences(task, documents)
    words = itertools.accumulate(len(sentence.text.split()) for sentence in nearest)
    chosen = sorted(sentence for sentence, so_far in zip(nearest, words, strict=True) if so_far <= EXCERPT_WORDS)
    return [Passage(text=sentence.text, meta=documents[sentence.passage].meta) for sentence in chosen]


def _with_direct_answer(task: ExtractionTask, case: Case, direct: str, extracted: Result) -> Case:
    """Each sentence that names it gives a fact, with the dates that code reads there. A name in none gives no fact."""
    passages = list(case.passages or ())
    for at, passage in enumerate(passages) if direct and _is_new(direct, extracted, case) else ():
        if _is_a_document(passage) and (drafts := _mentions(task, direct, passage)):
            facts = [dict(fact.written) for fact in task.facts(drafts, passage, at)]
            passages[at] = passage.model_copy(update={"facts": (*passage.facts, *facts)})
    return case.model_copy(update={"passages": tuple(passages), "direct_answer": direct})


def _is_new(direct: str, extracted: Result, case: Case) -> bool:
    """Whether no fact gives it. Another wording of an answer that is neither verified nor ruled out counts as new."""
    anchors = [gone.fact[case.answer_key or ""] for gone in extracted.dropped if gone.condition == "is_the_anchor"]
    names = meant_by(direct, [*(kept.answer for kept in extracted.candidates), *anchors])
    if not names or fold(direct) in names:
        return not names
    is_open = any(fold(kept.answer) in names and kept.score for kept in extracted.candidates)
    return is_open and not (extracted.status == "verified" and fold(extracted.answer) in names)


def _mentions(task: ExtractionTask, name: str, passage: Passage) -> list[Draft]:
    """A sentence may name it in passing, with the date of something else. So one with no date is kept as well."""
    naming = [text for text in sentences(passage.text) if holds(text, name)]
    drafts = [draft for text in naming for draft in dated_drafts(task, [{"answer": name}], text)]
    dated = [draft for draft in drafts if any(any(draft[field].values()) for field in task.periods)]
    return dated[:QUOTES] + [draft for draft in drafts if draft not in dated][:1]


def _left_open(result: Result, extracted: Result, direct: str | None) -> list[str]:
    """The answers for the model to choose among. Empty if the dates, or its direct answer, decide."""
    is_confirmed = bool(direct) and fold(result.answer or "") in meant_by(direct or "", result.answers)
    if result.status in ("ambiguous", "unverified") and not is_confirmed:
        return list(result.answers[:CANDIDATES]) if len(result.answers) > 1 else []
    # The direct answer does not displace one whose evidence states both ends, unless it was extracted with dates too.
    if extracted.status == "verified" and result.answer != extracted.answer and extracted.evidence[0].is_closed:
        sound = {kept.answer for kept in extracted.candidates if kept.score and not kept.note}
        return [] if result.answer in sound else [extracted.answer, result.answer]
    return []


def _choose(task: ExtractionTask, case: Case, result: Result, answers: list[str]) -> str | None:
    """The candidates are shown in the order of the text, which tells the story and hides code's ranking."""
    texts, names = [passage.text for passage in case.passages or ()], {fold(answer): answer for answer in answers}
    quotes: dict[str, list[str]] = {}
    for kept in sorted(result.candidates, key=lambda kept: (kept.passage, texts[kept.passage].find(kept.quote or ""))):
        if fold(kept.answer) in names:
            quotes.setdefault(names[fold(kept.answer)], []).append(kept.quote or "")
    shown = {name: list(dict.fromkeys(own))[:QUOTES] for name, own in quotes.items()}
    one_of: Any = Literal[tuple(shown)]
    messages = conversation(render("tie.j2"), [], render("candidates.j2", candidates=shown, question=case.question))
    chosen: str | None = request_data(
        task.model, shape_of("Choice", answer=one_of | None), messages, max_tokens=60
    ).model_dump()["answer"]
    return chosen
