"""Exact match and F1, and their totals over a run. Text is compared as TimeQA defines it, and amounts as amounts."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from selfverify._internal.base import Frozen
from selfverify._internal.intervals import Z, wilson
from selfverify.language.amounts.quantities import Quantity, read_quantity
from selfverify.language.amounts.units import convert, is_unit
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result
from selfverify.records.files import Stored

FORMAT = 1
_NUMERAL = re.compile(r"[-−]?\d+(?:[.,/-]\d+)*")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)

Stage = Literal["error", "parse", "retrieval", "extract", "check", "match", "model"]


def words(answer: Any) -> list[str]:
    """Lower case, without punctuation or articles."""
    text = "" if answer is None else str(answer)
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def exact_match(answer: Any, gold: Sequence[str], *, as_published: bool = False) -> bool:
    """With no gold answer, only no answer is right. Amounts are compared as amounts, unless `as_published`."""

    def against(right: str) -> bool:
        same = None if as_published else _same_amount(answer, right)
        return words(answer) == words(right) if same is None else same

    return any(map(against, gold or [""]))


def f1(answer: Any, gold: Sequence[str], *, as_published: bool = False) -> float:
    """An amount is wholly right or wholly wrong."""

    def against(right: str) -> float:
        if not as_published and (same := _same_amount(answer, right)) is not None:
            return float(same)
        given, wanted = words(answer), words(right)
        shared = (Counter(given) & Counter(wanted)).total()
        return 2 * shared / (len(given) + len(wanted)) if given and wanted else float(given == wanted)

    return max(map(against, gold or [""]))


def _same_amount(answer: Any, right: str) -> bool | None:
    """None if they are to be compared as text, which drops the sign of -5 and the point of 4.5."""
    given, wanted = _amount(str(answer)), _amount(right)
    if given and wanted:
        amount = convert(given.amount, given.unit, wanted.unit) if given.unit and wanted.unit else given.amount
        return amount is not None and math.isclose(amount, wanted.amount, rel_tol=1e-9)
    if (given or wanted) and words(answer) == words(right):  # "4,5" is not 45
        return _NUMERAL.findall(str(answer)) == _NUMERAL.findall(right)
    return None


def _amount(text: str) -> Quantity | None:
    """A number, with a unit or one plain noun at most. "10 Downing Street" is a name."""
    try:
        quantity = read_quantity(text)
    except ValueError:
        return None
    is_counted = re.search(r" [a-z]+$", text) and " " not in quantity.unit
    return quantity if not quantity.unit or is_counted or is_unit(quantity.unit) else None


class EvalRow(Stored):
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
    as_published: bool = False  # scored by TimeQA's rule alone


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

    def add(self, row: EvalRow) -> None:
        self.n += 1
        self.right += row.em
        self.errors += row.result.status == "error"
        self.f1 += row.f1
        self.f1_squared += row.f1**2

    def score(self) -> Score:
        n = max(self.n, 1)
        em, mean = self.right / n, self.f1 / n
        variance = self.f1_squared / n - mean**2
        margin = Z * math.sqrt(variance / (n - 1)) if variance > 1e-12 else None
        return Score(
            n=self.n,
            em=_percent(em),
            f1=_percent(mean),
            errors=self.errors,
            em_interval=_wilson(em, n),
            f1_interval=(_percent(mean - margin), _percent(mean + margin)) if margin else _wilson(mean, n),
        )


def _wilson(share: float, n: int) -> tuple[float, float]:
    low, high = wilson(share, n)
    return _percent(low), _percent(high)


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

    def add(self, rows: Sequence[EvalRow]) -> None:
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
