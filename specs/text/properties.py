"""Strategies for answers and their corroboration, shared by the specs that use `text`."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from hypothesis import strategies as st

NAMES = ["Oslo", "Lena Voss", "Straße", "Oslo City", "LenaVoss", "Lena  Voss", "Øverland", "Overland", "Οδός", "Oslo."]
ODD_NAMES = ["0", "None", "null", "x", "-", "1994", "Győri ETO", "Gyori ETO", "the Oslo", "東京", "a.c", "abc", "(Oslo"]
BLANKS = [None, "", " ", "\t\n", "\xa0", "\u3000"]


def spellings(name: str) -> list[str]:
    """Ways to write a name that all fold to the same."""
    return [name, name.upper(), f" {name.lower()} ", f"\t{name}\n", f"{name.swapcase()}\xa0"]


names = st.sampled_from([spelling for name in NAMES + ODD_NAMES for spelling in spellings(name)])


def sides(answer_key: str, answer: str | None, other: str | None, relation: str | None = "chair") -> dict[str, Any]:
    """The subject, relation and object of a query or a fact."""
    subject, object_ = (answer, other) if answer_key == "subject" else (other, answer)
    return {"subject": subject, "relation": relation, "object": object_}


Answering = tuple[dict[str, Any], dict[str, Any], str, list[str] | None]  # query, fact, answer_key, external_answers


@st.composite
def answering(draw: st.DrawFn) -> Answering:
    """Most draws pass the rules about answers, so that the other conditions decide."""
    key, given, answer = draw(st.sampled_from(["object", "subject"])), draw(names), draw(names)
    external = None
    twist = draw(st.integers(0, 11))
    if twist > 7:
        external = draw(st.lists(names | st.sampled_from(spellings(answer)), max_size=4))
    spoilt: dict[int, Sequence[str | None]] = {6: BLANKS, 7: spellings(given)}
    written = draw(st.sampled_from(spoilt.get(twist, [answer])))
    other, relation = draw(st.sampled_from([(given, "chair"), (given, "led"), ("He", None), (None, ""), (answer, "x")]))
    return sides(key, None, given), sides(key, written, other, relation), key, external


def answering_corners() -> Iterator[Answering]:
    """Every pair of names as answer and given side, and as answer and corroboration."""
    for key in ("object", "subject"):
        query = sides(key, None, "Borel Labs")
        pairs = [(a, b) for name in NAMES for a, b in product(spellings(name), repeat=2)]
        for answer, other in [*pairs, *product(NAMES, repeat=2), *product(ODD_NAMES, repeat=2)]:
            yield query, sides(key, answer, "Borel Labs"), key, [other]
            yield sides(key, None, other), sides(key, answer, "He"), key, None
        lists: list[list[str] | None] = [None, [], [""], ["Borel Labs"], ["a", "oslo", "b"], [*"abcdefghijkl", "Oslo"]]
        for written, external in product([*BLANKS, "Oslo", "chair"], lists):
            yield query, sides(key, written, "Borel Labs"), key, external
        yield sides(key, "Oslo", "Borel Labs"), sides(key, "Oslo", "Oslo", None), key, None
