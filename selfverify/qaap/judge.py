"""Code rules out, and the model breaks ties.

The model's direct answer enters as one more fact, so that a missed extraction is not fatal. Where the dates then leave
more than one answer open, the model chooses among those. Both are kept in the case, which so needs no model again.
"""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any, Literal

from selfverify.errors import BadReply
from selfverify.language.asking import wanted_by
from selfverify.language.phrases import holds
from selfverify.language.sentences import sentences
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.extract.by_sentence import dated_drafts
from selfverify.qaap.extract.direct import read_directly
from selfverify.qaap.extract.nearest import nearest_sentences
from selfverify.qaap.extract.task import Task
from selfverify.qaap.facts import fold
from selfverify.qaap.results import Result
from selfverify.qaap.sources.passages import PASSAGE_WORDS
from selfverify.qaap.structured import conversation, render, request_data, shape_of

EXCERPT_WORDS = 450  # for direct reading; all the passages would double a question's prompt tokens
CANDIDATES, QUOTES = 8, 3  # that the model is shown: the best answers, and the quotes of each


def judged(task: Task, case: Case, check_and_match: Callable[[Case], Result]) -> Case:
    """For a question that wants one name, and constrains only its dates. Any other case is left as it is."""
    specs, only_dates = task.parsed.specs, len(task.periods) == len(task.fields)
    if not only_dates or any(spec.answer for spec in specs) or wanted_by(task.parsed.question) != "one":
        return case
    result = check_and_match(case)
    selects = any(spec.kind == "select" for spec in specs)
    if result.error or (selects and result.status != "none"):  # one stray name would shift a whole order
        return case
    with contextlib.suppress(BadReply):  # code's own result stands without the model's help
        direct, extracted = _direct_answer(task, case), result.answer
        if direct and not _answers_like(direct, result, case):
            case = _with_direct_answer(task, case, direct)
            result = check_and_match(case)
        if not selects and (open_answers := _left_open(result, _answers_like(direct, result, case), extracted)):
            case = case.model_copy(update={"choice": _choose(task, case, result, open_answers)})
    return case


def _direct_answer(task: Task, case: Case) -> str:
    documents = [p for p in case.passages or () if p.source == "document" and "also" not in (p.meta or {})]
    answer = read_directly(task.model, task.parsed.question, excerpt(task, documents)) if documents else None
    return "" if answer is None else str(answer).strip()


def excerpt(task: Task, documents: list[Passage]) -> list[Passage]:
    """A text of one passage's length is read whole. Of a longer one, the nearest sentences are, in their own order."""
    if sum(len(passage.text.split()) for passage in documents) <= PASSAGE_WORDS:
        return documents
    nearest = nearest_sentences(task, documents)
    words = itertools.accumulate(len(sentence.text.split()) for sentence in nearest)
    chosen = sorted(sentence for sentence, so_far in zip(nearest, words, strict=True) if so_far <= EXCERPT_WORDS)
    return [Passage(text=sentence.text) for sentence in chosen]


def _answers_like(direct: str, result: Result, case: Case) -> list[str]:
    """The facts' answers that are the direct one, perhaps in more or fewer words."""
    answers = [kept.answer for kept in result.candidates]
    answers += [gone.fact[case.answer_key or ""] for gone in result.dropped if gone.condition == "is_the_anchor"]
    exact = [answer for answer in answers if fold(answer) == fold(direct)]
    return exact or [answer for answer in answers if holds(answer, direct) or holds(direct, answer)]


def _with_direct_answer(task: Task, case: Case, direct: str) -> Case:
    """Each sentence that names it gives a fact, with the dates that code reads there. A name in none gives no fact."""
    passages: list[Passage] = []
    for passage in case.passages or ():
        naming = [text for text in sentences(passage.text) if holds(text, direct)]
        drafts = [draft for text in naming for draft in dated_drafts(task, [{"answer": direct}], text)]
        dated = [draft for draft in drafts if any(any(draft[name].values()) for name in task.periods)]
        if drafts and passage.source == "document" and "also" not in (passage.meta or {}):
            facts = [dict(fact.written) for fact in task.facts((dated or drafts)[:QUOTES], passage, len(passages))]
            passage = passage.model_copy(update={"facts": (*passage.facts, *facts)})
        passages.append(passage)
    return case.model_copy(update={"passages": tuple(passages), "direct_answer": direct})


def _left_open(result: Result, direct: list[str], extracted: str | None) -> list[str]:
    """The answers for the model to choose among. Empty if the dates decide.

    A verified answer is put to the model only if direct reading and extraction differ, and no date rules either out.
    """
    rivals = [kept.answer for kept in result.candidates if kept.answer in direct and kept.excluded_by != "stated"]
    is_displaced = extracted != result.answer and extracted in result.answers
    if result.status == "verified" and not is_displaced and (not rivals or result.answer in rivals):
        return []
    answers = list(dict.fromkeys([*result.answers[: CANDIDATES - 1], *rivals[:1]]))
    return answers if len(answers) > 1 or not result.answers else []


def _choose(task: Task, case: Case, result: Result, answers: list[str]) -> str | None:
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
