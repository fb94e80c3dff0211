"""Which small edits of the code the labelled records would catch, and which inputs would catch the rest."""

import ast
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

from selfverify.records.reader import Arguments
from selfverify.review.harness import Harness
from selfverify.review.question import Pinned
from selfverify.review.search import Tried, batches
from selfverify.review.shorten import shortened
from selfverify.validation.edits.edit import Edit
from selfverify.validation.edits.slips import builds_patterns
from selfverify.validation.variations.change import spread

_CALLS = 100_000  # of edits on new inputs, for code of up to `_NODES` nodes; longer code gets fewer
_NODES = 400
_FEW_EDITS = 25  # with fewer open, each is still tried on no more inputs
_KEPT = 0.7
_WITNESSES = 16  # edits that a record tells apart, of which its short form must keep `_KEPT`
_LABELLED = 4000  # size of the records tried at a time; an edit that they tell apart is not tried on the rest
_LISTED = 20


class Pinning:
    """An edit that makes the code fail on a labelled record is no rival to it, and counts for nothing."""

    def __init__(self, tree: ast.Module, harness: Harness, edits: Sequence[Edit], labelled: Sequence[Tried]) -> None:
        self._harness, self._labelled = harness, labelled
        self._calls = _CALLS * _NODES // max(len(list(ast.walk(tree))), _NODES) // (3 if builds_patterns(tree) else 1)
        self._told: dict[Edit, list[Tried]] = {}  # edits that labelled records tell apart, and which do
        waiting = list(edits)
        for batch in batches(labelled, _LABELLED):
            found = harness.compare(waiting, [each.arguments for each in batch], [each.answer for each in batch])
            sound = [(edit, result.differs) for edit, result in zip(waiting, found, strict=True) if not result.fails]
            self._told |= {edit: [batch[at] for at in differs] for edit, differs in sound if differs}
            waiting = [edit for edit, differs in sound if not differs]
        self.open: dict[Edit, list[Tried]] = {edit: [] for edit in waiting}  # the others, and the inputs that would

    def try_on(self, inputs: Sequence[Tried], share: float = 1.0) -> list[Tried]:
        """Tries the open edits on as many of the first inputs as this share of the budget allows, and gives those."""
        sample = list(inputs[: int(share * self._calls / max(len(self.open), _FEW_EDITS))])
        calls, answers = [each.arguments for each in sample], [each.answer for each in sample]
        for shown_by, result in zip(
            self.open.values(), self._harness.compare(list(self.open), calls, answers), strict=True
        ):
            shown_by += [sample[at] for at in result.differs]
        return sample

    def short_form(self, tried: Tried, allows: Callable[[Arguments], bool]) -> Arguments:
        """It takes the same way through the code, and still tells apart most of the edits that the record did."""
        witnesses = spread([edit for edit, told_by in self._told.items() if tried in told_by], _WITNESSES)

        def keeps(calls: list[Arguments]) -> list[bool]:
            usable = [at for at, call in enumerate(calls) if allows(call)]
            needed = int(_KEPT * len(witnesses))
            at = tried.run and self._harness.first_alike([calls[at] for at in usable], tried.run, witnesses, needed)
            return [] if at is None else [False] * usable[at] + [True]

        return shortened(tried.arguments, keeps)

    def summary(self, inputs: Sequence[Tried]) -> Pinned:
        missed = [edit for edit, shown_by in self.open.items() if shown_by]
        return Pinned(
            edits=len(self._told) + len(missed),
            told_apart=len(self._told),
            missed=tuple(spread(list(dict.fromkeys(edit.description for edit in missed)), _LISTED)),
            branches=_branches(inputs).bit_count(),
            reached=_branches(self._labelled).bit_count(),
        )


def _branches(inputs: Sequence[Tried]) -> int:
    return reduce(or_, (tried.run.branches for tried in inputs if tried.run), 0)
