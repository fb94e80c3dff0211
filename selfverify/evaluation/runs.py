"""An evaluation run, and the folder that keeps it."""

import contextlib
import functools
import heapq
import json
import random
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from selfverify._base import Root, file_errors, read_text
from selfverify._ordered import in_threads
from selfverify._records import read_stored
from selfverify.errors import InputError
from selfverify.evaluation.datasets import Item, read_items
from selfverify.evaluation.metrics import FORMAT, Row, Summary, Tally
from selfverify.evaluation.parallel import spread
from selfverify.evaluation.scoring import score
from selfverify.evaluation.verifiers import Verifiers
from selfverify.evaluation.work import METHODS, ModelWork
from selfverify.qaap.choose.check import Checks

if TYPE_CHECKING:
    from selfverify.llm import Model
    from selfverify.qaap.extract.extractors import Unit
    from selfverify.qaap.sources.gather import Retriever

RESULTS, CASES, SUMMARY, WORK = "results.jsonl", "cases.jsonl", "summary.json", "work.sqlite"
SUMMARY_BYTES = 64 << 20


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
    progress: Callable[[Sequence[Row]], None] = lambda rows: None,
) -> Summary:
    """Score a file of cases or questions, or the cases of an earlier run's folder. The first method is the headline.

    `model` is needed only for questions and baselines, and may be a function that makes it. The same call resumes an
    interrupted run: the model's work is kept in `out`, or without one in the user's cache folder. That work is done
    here, `concurrency` questions at a time. Check and Match run in `workers` processes, or on a Dask cluster.
    """
    path, methods = Path(path), list(dict.fromkeys(methods))
    constraints = [constraint] if isinstance(constraint, str) else list(constraint)
    if not methods or set(methods) - set(METHODS):
        raise InputError(f"The methods are: {', '.join(METHODS)}.")
    if concurrency < 1 or (limit is not None and limit < 1):
        raise InputError(f"concurrency={concurrency}, limit={limit}: each must be at least 1.")

    def get_model() -> "Model":
        if model is None:
            raise InputError(f"{path} needs a model: it holds questions, or a baseline was asked for.")
        return model() if callable(model) else model

    items = _sampled(functools.partial(_saved_items if path.is_dir() else read_items, path), limit, seed)
    sources = {"docs": docs, "wikipedia": wikipedia, "retriever": retriever, "memory": memory}
    options = {"constraints": constraints, "extract": extract, "today": today, "root": root}
    tally, count = Tally(methods), 0
    with (
        Verifiers(verifier=verifier, constraint=constraints, checks=checks, root=root) as verifiers,
        _files(out) as files,
    ):
        work = ModelWork(methods, verifiers, get_model, Path(out, WORK) if out else None, sources, options)
        attempts = in_threads(work.attempt, items, concurrency, slow=work.is_needed)
        verifiers.check_scheduler(scheduler)
        job = functools.partial(score, verifiers, methods=methods, path=path)
        for rows in spread(job, attempts, workers=workers, scheduler=scheduler):
            count += 1
            tally.add(rows)
            progress(rows)
            if files:
                _write(rows, files)
        if not count:
            raise InputError(f"{path}: holds no records.")
        settings = {
            "file": path.name,
            "model": work.model and work.model.name,
            "verifier": str(verifier or "generated"),
            "checks": checks,
            "limit": limit,
            "seed": seed,
            "unreadable": work.problems,
        }
        summary = tally.summary(settings, other_errors=len(work.problems))
        if files:
            files[SUMMARY].write(summary.model_dump_json(indent=2) + "\n")
    return summary


def _write(rows: Sequence[Row], files: dict[str, IO[str]]) -> None:
    cases = [_case(row) for row in rows]
    for row, case in zip(rows, cases, strict=True):
        files[RESULTS].write(_line(row.model_dump(exclude={"case"}) | {"case": case}))
    files[CASES].writelines([_line(case) for case in cases if case][:1])


def _case(row: Row) -> dict[str, Any] | None:
    return row.case.model_dump(exclude_unset=True) if row.case else None


def _line(data: dict[str, Any]) -> str:
    return json.dumps(data, default=str) + "\n"


def _sampled(read: Callable[[], Iterator[Item]], limit: int | None, seed: int) -> Iterator[Item]:
    """A random sample, in file order. With the same seed, a larger sample contains a smaller one."""
    if limit is None:
        return read()
    chance = random.Random(seed)
    chosen = heapq.nsmallest(limit, ((chance.random(), at, item) for at, item in enumerate(read())))
    return (item for _, _, item in sorted(chosen, key=lambda entry: entry[1]))


def read_summary(folder: Path) -> Summary:
    if not (folder / SUMMARY).exists():
        raise InputError(f"The run in {folder} has not finished. Run its eval command again to resume it.")
    try:
        summary = Summary.model_validate_json(read_text(folder / SUMMARY, limit=SUMMARY_BYTES))
    except ValueError:
        summary = None
    if summary is None or summary.format > FORMAT:
        raise InputError(f"{folder / SUMMARY}: not the summary of a run that this release can read.")
    return summary


def read_rows(folder: Path) -> Iterator[Row]:
    """The rows of a finished run."""
    return read_stored(folder / RESULTS, Row, newest=FORMAT, what="a row of a run")


def _saved_items(folder: Path) -> Iterator[Item]:
    """Records that never became a case stay in the count, as errors."""
    first = None
    for row in read_rows(folder):
        if row.method == (first := first or row.method):
            problem = None if row.case else row.result.error or "the run kept no case for this record"
            known: dict[str, Any] = {
                "question": row.question,
                "gold": row.gold,
                "types": row.types,
                "id": row.result.id,
            }
            yield Item(line=row.result.line or 0, case=_case(row), problem=problem, **known)


@contextlib.contextmanager
def _files(out: str | Path | None) -> Iterator[dict[str, IO[str]]]:
    """The run's files take their names only once they are whole, so an interrupted run spoils no finished one."""
    if out is None:
        yield {}
        return
    from filelock import FileLock, Timeout

    folder = Path(out)
    if not (folder / ".lock").exists() and not (folder / SUMMARY).exists():
        for name in (RESULTS, CASES):
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not from a run and would be replaced. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    partial = {name: folder / f"{name}.partial" for name in (RESULTS, CASES, SUMMARY)}
    try:
        with FileLock(folder / ".lock", timeout=0):
            with contextlib.ExitStack() as stack:
                yield {
                    name: stack.enter_context(path.open("w", encoding="utf-8", buffering=1))
                    for name, path in partial.items()
                }
            for name, path in partial.items():
                path.replace(folder / name)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}.") from None
