"""Run a job on each item of a stream, on several cores or on a Dask cluster. Results keep the order of the items."""

import contextlib
import itertools
import os
import pickle
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from selfverify._ordered import Pending, in_order
from selfverify.errors import InputError, SelfverifyError, VerifierError
from selfverify.runtime.catalogue import REFERENCE

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from selfverify.qaap.verifiers import Verifiers

T = TypeVar("T")
R = TypeVar("R")

HEAD = 500  # items that are done here, since a small file would be finished before a process had started
BATCH_ITEMS, BATCH_BYTES, BATCH_SECONDS = 100, 1 << 20, 0.5
CONNECT_SECONDS, WORKER_SECONDS = 10, 60

_Submit = Callable[[list[bytes]], Pending[bytes]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    verifiers: "Verifiers",
    job: "Callable[[Verifiers, T], R]",
    items: Iterable[T],
    *,
    workers: int,
    scheduler: str | None,
) -> Iterator[R]:
    """`job` must be picklable and pure, since a cluster runs it again when a worker is lost."""
    if workers < 1:
        raise InputError(f"workers={workers}: expected at least 1.")
    if scheduler and verifiers.catalogue.verifier == REFERENCE:
        raise InputError("A cluster is sent winners and verifier files, never a reference. Drop one of the options.")
    items = iter(items)
    if not scheduler:
        yield from (job(verifiers, item) for item in itertools.islice(items, HEAD if workers > 1 else None))
        if not (following := list(itertools.islice(items, 1))):
            return
        items = itertools.chain(following, items)
    run, parcel = uuid.uuid4().hex, pickle.dumps((verifiers, job))
    with _cluster(scheduler, run, parcel) if scheduler else _processes(workers, run, parcel) as (submit, width):
        for results in in_order(map(submit, _batches(items)), window=3 * width):
            yield from pickle.loads(results)  # from our own code: model-written code is a process further down


def _batches(items: Iterator[Any]) -> Iterator[list[bytes]]:
    """Items are pickled here, so that Dask does not look inside them. A slow stream makes short batches."""
    batch: list[bytes] = []
    size, began = 0, time.monotonic()
    try:
        for item in items:
            batch.append(pickle.dumps(item))
            size += len(batch[-1])
            if len(batch) == BATCH_ITEMS or size > BATCH_BYTES or time.monotonic() - began > BATCH_SECONDS:
                yield batch
                batch, size, began = [], 0, time.monotonic()
    except SelfverifyError:  # the input broke off
        yield batch
        raise
    yield batch


@contextlib.contextmanager
def _processes(workers: int, run: str, parcel: bytes) -> Iterator[tuple[_Submit, int]]:
    """Each has its own pipe. With ProcessPoolExecutor's shared one, a worker killed mid-reply hangs the run."""
    import multiprocessing

    context, own, threads = multiprocessing.get_context("spawn"), threading.local(), ThreadPoolExecutor(workers)
    started = []

    def send(batch: list[bytes]) -> bytes:
        try:
            if not hasattr(own, "pipe"):
                own.pipe, theirs = context.Pipe()
                with theirs:
                    (process := context.Process(target=_serve, args=(theirs,), daemon=True)).start()
                started.append(process)
            own.pipe.send((run, parcel, batch))
            reply: bytes | SelfverifyError = own.pipe.recv()
        except (EOFError, OSError):
            raise VerifierError(
                "A worker process died, so the remaining records were not read. It was killed, or a script that uses "
                'workers lacks the guard: if __name__ == "__main__".'
            ) from None
        if isinstance(reply, SelfverifyError):
            raise reply
        return reply

    try:
        yield lambda batch: threads.submit(send, batch), workers
    finally:
        for wait in (False, True):  # first end the batches in flight, then any process that was still starting
            threads.shutdown(wait=wait, cancel_futures=True)
            for process in list(started):
                process.kill()
                process.join()


@contextlib.contextmanager
def _cluster(address: str, run: str, parcel: bytes) -> Iterator[tuple[_Submit, int]]:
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
                lambda batch: client.submit(_work, run, parcel, batch, pure=False),
                sum(client.nthreads().values()) + 4,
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

_runs: dict[str, tuple["Verifiers", Callable[..., Any]]] = {}
_unpacking = threading.Lock()
KEPT_RUNS = 8  # a client that is killed never releases its run


def _work(run: str, parcel: bytes, batch: list[bytes]) -> bytes:
    with _unpacking:
        verifiers, job = _runs[run] = _runs.pop(run) if run in _runs else pickle.loads(parcel)
        for idle in list(_runs)[:-KEPT_RUNS]:
            del _runs[idle]  # its sandboxes end once no batch holds it
    return pickle.dumps([job(verifiers, pickle.loads(item)) for item in batch])


def _release(run: str) -> None:
    with _unpacking:
        if run in _runs:
            _runs.pop(run)[0].close()


def _serve(pipe: "Connection") -> None:
    """Leaves Ctrl-C to the parent, and ends when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(EOFError, OSError):
        while True:
            request = pipe.recv()
            try:
                pipe.send(_work(*request))
            except SelfverifyError as error:
                pipe.send(error)
