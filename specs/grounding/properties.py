"""Inputs for each of the usual conditions."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.text.properties import BLANKS, names, spellings
    from specs.time.properties import Inputs, dated_check_corners, dated_checks

NUMERALS = ["5", "4.5", "4.50", "1200", "0", "0.5"]
AROUND_A_NUMERAL = ["{} km", "({})", "{}km", "-{}", "{}.", "1{}", "{}5", "{}.5", "0.{}", "{}..5", "{},000", "1,200", ""]


def _from_checks(arguments: Callable[..., Inputs]) -> tuple[st.SearchStrategy[Inputs], Callable[[], Iterator[Inputs]]]:
    """`arguments` picks a condition's arguments out of the period and the passage of an input of `time`'s check."""

    def picked(inputs: Inputs) -> Inputs:
        return arguments(inputs[1]["time"], inputs[3])

    return dated_checks().map(picked), lambda: map(picked, dated_check_corners())


def _numerals_in_passages() -> list[tuple[str, str]]:
    return [(wanted, form.format(written)) for wanted, written, form in product(NUMERALS, NUMERALS, AROUND_A_NUMERAL)]


@st.composite
def _names_in_a_passage(draw: st.DrawFn) -> Inputs:
    wanted = draw(st.lists(names, max_size=3))
    written = [draw(st.sampled_from([*spellings(name.strip()), name.strip()[:-1], ""])) for name in wanted]
    return wanted, "by".join(written)


_dated = {
    "in_order": _from_checks(lambda time, context: (time["start"], time["end"])),
    "is_dated": _from_checks(lambda time, context: (time["start"], time["end"])),
    "start_mentioned": _from_checks(lambda time, context: (time["start"], context)),
    "end_mentioned": _from_checks(lambda time, context: (time["end"], context)),
    "year_mentioned": _from_checks(lambda time, context: (time["start"], context)),
}
_two_names = names.flatmap(lambda name: st.tuples(st.just(name), names | st.sampled_from(spellings(name))))

INPUTS = {name: strategy for name, (strategy, _) in _dated.items()} | {
    "has_answer": st.tuples(names | st.sampled_from(BLANKS)),
    "differs_from_given": _two_names,
    "corroborated": _two_names.flatmap(
        lambda pair: st.tuples(st.just(pair[0]), st.sampled_from([None, [], [pair[1]], ["Tarn", pair[1]]]))
    ),
    "has_amount": st.tuples(st.sampled_from([None, 0.0, -2.5, 7.0])),
    "amount_mentioned": st.sampled_from(_numerals_in_passages()),
    "value_mentioned": st.builds(
        lambda pair, sign: (sign and sign * float(pair[0]), pair[1]),
        st.sampled_from(_numerals_in_passages()),
        st.sampled_from([1, 1, -1, None]),
    ),
    "places_mentioned": _names_in_a_passage(),
    "words_mentioned": _names_in_a_passage().map(lambda found: (next(iter(found[0]), None), found[1])),
}
CORNERS = {name: corners for name, (_, corners) in _dated.items()} | {"amount_mentioned": _numerals_in_passages}
