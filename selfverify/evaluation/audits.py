"""Audit a file of questions whose answers came from elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from selfverify._internal.base import Root
from selfverify._internal.ordered import in_threads
from selfverify.errors import BadReply, InputError, SpecError
from selfverify.evaluation.verifiers import record_id
from selfverify.language.text.sentences import unwrapped
from selfverify.llm import Model
from selfverify.qaap.cases import MAX_PASSAGES
from selfverify.qaap.extract.extractors import Unit
from selfverify.qaap.pipeline import Options, Pipeline
from selfverify.qaap.results import Result
from selfverify.qaap.sources.gather import Retriever, Sources
from selfverify.qaap.sources.passages import passages
from selfverify.records.files import Record, read_rows
from selfverify.records.spellings import folded
from selfverify.runtime.pool import VerifierPool

CONTEXT = ("context", "contexts", "passage", "passages")


def audit(
    path: str | Path,
    model: Model,
    *,
    column: str = "answer",
    concurrency: int = 4,
    docs: Iterable[str | Path] | str | Path = (),
    wikipedia: bool | str = False,
    retriever: Retriever | None = None,
    constraint: str | Sequence[str] = (),
    extract: Unit | None = None,
    today: date | None = None,
    fiscal_year_start: int = 1,
    verifier: str | Path | None = None,
    root: Root = None,
    max_passages: int = MAX_PASSAGES,
    notice: Callable[[str], None] = lambda notice: None,
) -> Iterator[Result]:
    """A result with its `audit` for each row, in order. A row has `question`, `column` and perhaps `context`.

    A document that cannot be read, and a bad row, each give a result with the status `error`. `notice` is told
    of each file that is passed over.
    """
    if concurrency < 1:
        raise InputError(f"concurrency={concurrency}: expected at least 1.")
    sources = Sources(docs=docs, wikipedia=wikipedia, retriever=retriever, memory=False)
    for passed_over in sources.notices:
        notice(passed_over)
    options = Options(
        constraint, extract, today=today, fiscal_year_start=fiscal_year_start, root=root, max_passages=max_passages
    )
    with VerifierPool(verifier, root) as verifiers:
        pipeline = Pipeline(model, verifiers, sources, options)

        def audited(record: Record) -> Result:
            try:
                result = _audited(pipeline, record, column)
            except SpecError:
                raise
            except (InputError, BadReply) as error:
                result = Result(status="error", error=str(error))
            located = result.error and f"{path}:{record.line}: {result.error}"
            return result.model_copy(update={"line": record.line, "id": record_id(record.data or {}), "error": located})

        yield from (Result(status="error", error=problem) for problem in sources.problems)
        rows = read_rows(Path(path), columns=["question", column, *CONTEXT])
        yield from in_threads(audited, rows, concurrency, slow=lambda record: not record.problem)


def _audited(pipeline: Pipeline, record: Record, column: str) -> Result:
    if record.problem:
        raise InputError(record.problem)
    row = {folded(key): value for key, value in record.data.items()}
    question, claim = row.get("question"), row.get(folded(column))
    if not isinstance(question, str):
        raise InputError("question: missing")
    if not isinstance(claim, str | int | float):
        raise InputError(f"{column}: missing, or not text. Name the column of the answers with --column")
    texts = [text for key in CONTEXT for text in _texts(row.get(key), key)]
    given = [passage for text in texts for passage in passages(unwrapped(text))]
    return pipeline.answer(question, str(claim), given).result


def _texts(value: Any, key: str) -> list[str]:
    texts = value if isinstance(value, list) else [value or ""]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{key}: expected text, or a list of texts")
    return texts
