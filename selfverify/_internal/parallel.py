"""Run a job on each item of a stream, on several cores or on a Dask cluster. Results keep the order of the items."""

import contextlib
import gc
import itertools
import os
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from selfverify._internal.ordered import Pending, in_order
from selfverify.errors import InputError, SelfverifyError, VerifierError

T = TypeVar("T")
R = TypeVar("R")

HEAD = 500  # items that are done here, since a small file would be finished before a process had started
BATCH_ITEMS, BATCH_BYTES, BATCH_SECONDS = 100, 1 << 20, 0.5
BATCHES_AHEAD = 3  # for each worker
CONNECT_SECONDS, WORKER_SECONDS = 10, 60

_Submit = Callable[[list[bytes]], Pending[bytes]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    job: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int,
    scheduler: str | None = None,
    head: int = HEAD,
    batch: int = BATCH_ITEMS,
) -> Iterator[R]:
    """`map(job, items)`, by `workers` processes after the first `head` items, or by the cluster of `scheduler`.

    A worker is sent up to `batch` items at a time. The job is pickled once, and unpickled once in each worker, where
    it keeps its sandboxes until it is collected. It must be pure, since the batch of a lost worker is run again.
    """
    if workers < 1:
        raise InputError(f"workers={workers}: expected at least 1.")
    items = iter(items)
    if not scheduler:
        yield from map(job, itertools.islice(items, head if workers > 1 else None))
        if not (following := list(itertools.islice(items, 1))):
            return
        items = itertools.chain(following, items)
    run, pickled_job = uuid.uuid4().hex, pickle.dumps(job)
    backend = _cluster(scheduler, run, pickled_job) if scheduler else _processes(workers, run, pickled_job)
    with backend as (submit, width):
        for results in in_order(map(submit, _batches(items, batch)), window=BATCHES_AHEAD * width):
            yield from pickle.loads(results)  # from our own code: model-written code is a process further down


def _batches(items: Iterator[Any], most: int) -> Iterator[list[bytes]]:
    """Items are pickled here, so that Dask does not look inside them. A slow stream makes short batches."""
    batch: list[bytes] = []
    size, began = 0, time.monotonic()
    try:
        for item in items:
            batch.append(pickle.dumps(item))
            size += len(batch[-1])
            if len(batch) == most or size > BATCH_BYTES or time.monotonic() - began > BATCH_SECONDS:
                yield batch
                batch, size, began = [], 0, time.monotonic()
    except SelfverifyError:  # the input broke off
        yield batch
        raise
    yield batch


@contextlib.contextmanager
def _processes(workers: int, run: str, pickled_job: bytes) -> Iterator[tuple[_Submit, int]]:
    from selfverify._internal.processes import RetryingPool

    with contextlib.closing(RetryingPool(workers)) as pool:
        yield lambda batch: pool.submit(_work, run, pickled_job, batch), workers


@contextlib.contextmanager
def _cluster(address: str, run: str, pickled_job: bytes) -> Iterator[tuple[_Submit, int]]:
    try:
        import distributed
    except ImportError:
        raise InputError('A scheduler needs Dask. In a clone of selfverify, run: pip install ".[dask]"') from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            yield (
                lambda batch: client.submit(_work, run, pickled_job, batch, pure=False),
                sum(client.nthreads().values()) + 4,  # a few more, for workers that join later
            )
        except SelfverifyError:
            raise
        except Exception as error:  # whatever went wrong on another machine
            raise VerifierError(
                f"The cluster at {address} failed: {type(error).__name__}: {error}\n"
                "The scheduler and each worker need this release of selfverify."
            ) from None
        finally:
            with contextlib.suppress(Exception):
                client.run(_release, run, on_error="ignore")


# What follows runs in the workers.

_jobs: dict[str, Callable[[Any], Any]] = {}  # by run, the most recently used last
_unpickling = threading.Lock()
KEPT_RUNS = 8  # a client that is killed never releases its run


def _work(run: str, pickled_job: bytes, batch: list[bytes]) -> bytes:
    with _unpickling:
        job = _jobs[run] = _jobs.pop(run) if run in _jobs else pickle.loads(pickled_job)
        for idle in list(_jobs)[:-KEPT_RUNS]:
            del _jobs[idle]
    return pickle.dumps([job(pickle.loads(item)) for item in batch])


def _release(run: str) -> None:
    with _unpickling:
        _jobs.pop(run, None)
    gc.collect()  # a sandbox ends when it is collected
