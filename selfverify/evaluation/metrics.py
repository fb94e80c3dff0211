"""Exact match and F1 as TimeQA defines them, and their totals over a run."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from selfverify._base import Frozen
from selfverify._records import Stored
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result

FORMAT = 1
_Z = 1.96
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)

Stage = Literal["error", "parse", "extract", "check", "match", "model"]


def words(answer: Any) -> list[str]:
    """Lower case, without punctuation or articles."""
    text = "" if answer is None else str(answer)
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def exact_match(answer: Any, gold: Sequence[str]) -> bool:
    """With no gold answer, only no answer is right."""
    return any(words(answer) == words(right) for right in gold or [""])


def f1(answer: Any, gold: Sequence[str]) -> float:
    def against(given: list[str], right: list[str]) -> float:
        shared = (Counter(given) & Counter(right)).total()
        return 2 * shared / (len(given) + len(right)) if given and right else float(given == right)

    return max(against(words(answer), words(right)) for right in gold or [""])


class Row(Stored):
    """One method's outcome on one record."""

    format: int = FORMAT
    method: str
    question: str | None
    gold: tuple[str, ...] | None
    types: tuple[str, ...]
    em: bool
    f1: float
    lost_at: Stage | None  # the stage that lost the answer
    result: Result
    case: Case | None = None


class Score(Frozen):
    """Percentages, with 95% intervals: Wilson's for EM, and the normal one for F1 unless all its values are equal."""

    n: int
    em: float
    f1: float
    errors: int
    em_interval: tuple[float, float]
    f1_interval: tuple[float, float]


class Baseline(Score):
    wins: int  # records that the first method got right and this one wrong
    losses: int


class Summary(Score):
    format: int = FORMAT
    method: str
    verified: Score  # of the answers that were called verified
    by_type: dict[str, Score]
    lost_at: dict[str, int]
    baselines: dict[str, Baseline]
    settings: dict[str, Any]


class _Sum:
    def __init__(self) -> None:
        self.n = self.right = self.errors = 0
        self.f1 = self.f1_squared = 0.0

    def add(self, row: Row) -> None:
        self.n += 1
        self.right += row.em
        self.errors += row.result.status == "error"
        self.f1 += row.f1
        self.f1_squared += row.f1**2

    def score(self) -> Score:
        n = max(self.n, 1)
        em, mean = self.right / n, self.f1 / n
        variance = self.f1_squared / n - mean**2
        margin = _Z * math.sqrt(variance / (n - 1)) if variance > 1e-12 else None
        return Score(
            n=self.n,
            em=_percent(em),
            f1=_percent(mean),
            errors=self.errors,
            em_interval=_wilson(em, n),
            f1_interval=(_percent(mean - margin), _percent(mean + margin)) if margin else _wilson(mean, n),
        )


def _wilson(share: float, n: int) -> tuple[float, float]:
    centre, scale = share + _Z**2 / (2 * n), 1 + _Z**2 / n
    spread = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    return _percent((centre - spread) / scale), _percent((centre + spread) / scale)


def _percent(share: float) -> float:
    return round(100 * min(1.0, max(0.0, share)), 2)


class Tally:
    """Running totals, so that a run of any length takes the same memory."""

    def __init__(self, methods: Sequence[str]) -> None:
        self._methods = {method: _Sum() for method in methods}
        self._types: dict[str, _Sum] = defaultdict(_Sum)
        self._verified = _Sum()
        self._lost: Counter[str] = Counter()
        self._paired: Counter[tuple[str, int]] = Counter()

    def add(self, rows: Sequence[Row]) -> None:
        """One record's rows, the first method's first."""
        main = rows[0]
        for row in rows:
            self._methods[row.method].add(row)
            self._paired[row.method, main.em - row.em] += 1
        for kind in main.types:
            self._types[kind].add(main)
        if main.result.status == "verified":
            self._verified.add(main)
        self._lost.update([main.lost_at] if main.lost_at else [])

    def summary(self, settings: dict[str, Any], other_errors: int = 0) -> Summary:
        (method, main), *others = self._methods.items()
        return Summary(
            **main.score().model_dump(exclude={"errors"}),
            errors=main.errors + other_errors,
            method=method,
            verified=self._verified.score(),
            by_type={kind: total.score() for kind, total in sorted(self._types.items())},
            lost_at=dict(self._lost),
            baselines={
                name: Baseline(**dict(total.score()), wins=self._paired[name, 1], losses=self._paired[name, -1])
                for name, total in others
            },
            settings=settings,
        )
