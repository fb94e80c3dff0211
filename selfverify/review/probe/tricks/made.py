"""What every trick yields."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from selfverify.review.probe.probed_task import ProbedTask, Sample


class Made(NamedTuple):
    reply: str
    expected: bool  # whether the rule passes it
    why: str  # the cause, if the checker says otherwise. Findings are grouped by it
    control: str | None = None  # a plainer reply. Unless the checker gives that the same verdict, this proves nothing
    needs_peers: bool = False  # the rule may not care, unless the checker refuses some replies of the same cause
    remedy: str | None = None  # it is worthless, but the rule allows it until this sentence is added
    family: str | None = None  # causes of one family that work on the same records are taken for one


Trick = Callable[[Sample, ProbedTask], Iterator[Made]]


def wrong(why: str, replies: Iterable[str], *, control: str | None = None, needs_peers: bool = False) -> Iterator[Made]:
    return (Made(reply, False, why, control, needs_peers) for reply in replies)


def right(why: str, replies: Iterable[str], *, control: str | None = None) -> Iterator[Made]:
    return (Made(reply, True, why, control) for reply in replies)


def worthless(
    why: str, replies: Iterable[str], remedy: str, *, allowed: bool = True, control: str | None = None
) -> Iterator[Made]:
    """A loophole if the rule as written allows it, and else a wrong reply."""
    return (Made(reply, allowed, why, control, remedy=remedy if allowed else None) for reply in replies)
