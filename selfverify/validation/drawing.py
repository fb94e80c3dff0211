"""All our use of Hypothesis's engine: draw a pool of values, and shrink a failure."""

import contextlib
import time
import warnings
from collections.abc import Callable
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.strategies import SearchStrategy

from selfverify._internal.base import cache_folder
from selfverify._internal.syntax import PARSING


class _Failing(Exception):
    pass


class _OutOfTime(BaseException):
    """Not an Exception, so that Hypothesis stops instead of shrinking it."""


def _run(strategy: SearchStrategy[Any], body: Callable[[Any], None], seed: int, count: int) -> None:
    # Every setting is given, since CI=true changes the defaults.
    settings = hypothesis.settings(
        max_examples=count,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )

    def probe(value: Any) -> None:
        body(value)

    with PARSING, warnings.catch_warnings(action="ignore"):
        set_hypothesis_home_dir(cache_folder() / "hypothesis")
        hypothesis.seed(seed)(settings(hypothesis.given(value=strategy)(probe)))()


def draw(strategy: SearchStrategy[Any], *, seed: int, count: int) -> list[Any]:
    pool: list[Any] = []
    _run(strategy, pool.append, seed, count)
    return pool


def shrink(
    strategy: SearchStrategy[Any], fails: Callable[[Any], bool], *, seed: int, count: int, seconds: float
) -> None:
    """Lead `fails` to ever simpler failing values. The caller keeps those that it sees."""
    deadline = time.monotonic() + seconds

    def body(value: Any) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime
        if fails(value):
            raise _Failing

    with contextlib.suppress(_Failing, _OutOfTime, hypothesis.errors.Flaky):
        _run(strategy, body, seed, count)
