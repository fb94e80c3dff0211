"""An evaluation run."""

import contextlib
import functools
import heapq
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from selfverify._internal.base import Root, file_errors
from selfverify._internal.ordered import in_threads
from selfverify._internal.parallel import spread
from selfverify.errors import InputError
from selfverify.evaluation.datasets import read_items
from selfverify.evaluation.labelled import LabelledRecords
from selfverify.evaluation.methods import score
from selfverify.evaluation.metrics import EvalRow, Summary, Tally
from selfverify.evaluation.run_folder import WORK, saved_items, writing_run
from selfverify.evaluation.verifiers import Verifiers
from selfverify.evaluation.work import ModelWork, check_methods
from selfverify.qaap.cases import MAX_PASSAGES
from selfverify.qaap.decide.check import Checks

if TYPE_CHECKING:
    from selfverify.llm import Model
    from selfverify.qaap.extract.extractors import Unit
    from selfverify.qaap.sources.gather import Retriever

T = TypeVar("T")


@file_errors()
def evaluate(
    path: str | Path,
    model: "Model | Callable[[], Model] | None" = None,
    *,
    out: str | Path | None = None,
    methods: Sequence[str] = ("pipeline",),
    limit: int | None = None,
    seed: int = 0,
    concurrency: int = 4,
    workers: int = 1,
    scheduler: str | None = None,
    verifier: str | Path | None = None,
    checks: Checks = "all",
    constraint: str | Sequence[str] = (),
    docs: Sequence[str | Path] = (),
    wikipedia: bool | str = False,
    retriever: "Retriever | None" = None,
    memory: bool | None = None,
    extract: "Unit | None" = None,
    today: date | None = None,
    root: Root = None,
    progress: Callable[[Sequence[EvalRow]], None] = lambda rows: None,
    judge: bool = True,
    fiscal_year_start: int = 1,
    max_passages: int = MAX_PASSAGES,
) -> Summary:
    """Score cases, questions, a plain spec's labelled records, or an earlier run. The first method is the headline.

    `model` is needed only for questions and baselines, and may be a function that makes it. Given outright, it also
    judges the sentences of a rule that code cannot check. The same call resumes an
    interrupted run: the model's work is kept in `out`, or without one in the user's cache folder. That work is done
    here, `concurrency` questions at a time. Check and Match run in `workers` processes, or on a Dask cluster.
    """
    path, methods = Path(path), list(dict.fromkeys(methods))
    constraints = [constraint] if isinstance(constraint, str) else list(constraint)
    check_methods(methods)
    if concurrency < 1 or (limit is not None and limit < 1):
        raise InputError(f"concurrency={concurrency}, limit={limit}: each must be at least 1.")

    def get_model() -> "Model":
        if model is None:
            raise InputError(f"{path} needs a model: it holds questions, or a baseline was asked for.")
        return model() if callable(model) else model

    sources = {"docs": docs, "wikipedia": wikipedia, "retriever": retriever, "memory": memory}
    options: dict[str, Any] = {"constraints": constraints, "extract": extract, "judge": judge, "root": root}
    options |= {"today": today, "fiscal_year_start": fiscal_year_start, "max_passages": max_passages}
    with contextlib.ExitStack() as stack:
        opened = functools.partial(Verifiers, verifier=verifier, constraint=constraints, checks=checks, root=root)
        verifiers = stack.enter_context(opened())
        if verifiers.rubric and verifiers.rubric.needs_model and model and not callable(model):
            verifiers = stack.enter_context(opened(model=model))  # only then, since a model cannot go to a worker
            workers = 1
        verifiers.check_scheduler(scheduler)
        records = LabelledRecords(path, verifiers.rubric) if verifiers.rubric and not path.is_dir() else None
        sample = functools.partial(_sampled, limit=limit, seed=seed)
        work = ModelWork(methods, verifiers, get_model, Path(out, WORK) if out else None, sources, options)
        scored: Iterator[list[EvalRow]]
        if records:
            if methods != ["pipeline"]:
                raise InputError(f"{constraints[0]} is a rule over records, and a baseline needs questions.")
            scored = ([row] for row in records.rows(sample, workers=workers, scheduler=scheduler))
        else:
            items = sample(saved_items(path) if path.is_dir() else read_items(path))
            attempts = in_threads(work.attempt, items, concurrency, slow=work.is_needed)
            job = functools.partial(score, verifiers, methods=methods, path=path)
            scored = spread(job, attempts, workers=workers, scheduler=scheduler)
        writer = None if out is None else stack.enter_context(writing_run(Path(out)))
        tally = Tally(methods)
        for rows in scored:
            tally.add(rows)
            progress(rows)
            if writer:
                writer.add(rows)
        settings: dict[str, Any] = {
            "file": path.name,
            "model": work.model and work.model.name,
            "verifier": str(verifier or "generated"),
            "checks": checks,
            "limit": limit,
            "seed": seed,
            "unreadable": work.problems,
            "skipped": work.notices,
        }
        if records:
            settings |= records.settings()
        summary = tally.summary(settings, other_errors=len(work.problems))
        if not summary.n:
            raise InputError(records.why_empty() if records else f"{path}: holds no records.")
        if writer:
            writer.finish(summary)
    return summary


def _sampled(items: Iterable[T], limit: int | None, seed: int) -> Iterator[T]:
    """A random sample, in file order. With the same seed, a larger sample contains a smaller one."""
    if limit is None:
        return iter(items)
    chance = random.Random(seed)
    chosen = heapq.nsmallest(limit, ((chance.random(), at, item) for at, item in enumerate(items)))
    return (item for _, _, item in sorted(chosen, key=lambda entry: entry[1]))
