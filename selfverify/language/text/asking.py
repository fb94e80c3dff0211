"""Whether a question wants one answer, all of them, their number or a length of time, and of what kind."""

import re
from typing import Literal

Wanted = Literal["one", "all", "how many", "how often", "how long"]

_PLURAL = r"(?!(?:was|has|does|news|series|species)\b)(?:[a-z]+[^\Wsui]s|people|children|men|women)\b"
_ASKS_FOR_ALL = re.compile(
    r"^(?i:list\b|name (?:all|every|each)\b)"
    rf"|^(?i:name the) {_PLURAL}"
    r"|\b(?i:(?:who|what|which) (?:are|were|all))\b"
    r"|\b(?i:which of the)(?: \w+){1,3} (?:are|were|have)\b"
    # "Which Halden factories ...", but not "Which sports team did ..."
    rf"|\b(?i:which|what)(?: [A-Z]\S*)* {_PLURAL}(?! [a-z]+ (?:is|was|did|does|has)\b)"
    rf"|\b(?i:which|what)(?: [a-z]+){{1,2}} {_PLURAL} (?:are|were|do|did|does|have|has)\b"
)


_ASKS_HOW_LONG = re.compile(
    r"\bhow long (?:was|were|did|has|have|had|after|before|between)\b"
    r"|\bhow many (?:days|weeks|months|years) (?:passed|elapsed|went|lay|after|before|between|apart|did|was|were)\b",
    re.IGNORECASE,
)
_LASTING = (
    "based|located|situated|employed|married|owned|called|named|supported|chaired|used|led|headed|managed|listed|priced"
)
_ASKS_ABOUT_EVENTS = re.compile(
    r"\bhow (?:many times|often)\b"
    rf"|\b(?:was|were|be|been|first|last|recently)\b.*\b(?!(?:{_LASTING})\b)(?:[a-z]{{2,}}[^e]ed|made|sold|sent|held)\b"
    r"|\b(?:made|won|did|carried out) the (?:first|second|third|fourth|fifth|last|latest|most recent)\b"
)
_TELLS_OF_A_START = re.compile(
    r"\b(?:from|since|until|bec[ao]m|beg[aiu]n|start|appoint|join|elect|named|promot|hir|marr|mov|came|took|succe|open"
    r"|found|effect|sign)|\b(?:has|have|is|are)\b|\d ?[-–—](?!\d\d\b)|:",
    re.IGNORECASE,
)


def asks_about_events(question: str) -> bool:
    """A guess from its grammar, for a model that is too small to be asked: "was released", "made the last ..."."""
    return bool(_ASKS_ABOUT_EVENTS.search(question[:1].lower() + question[1:]))


def tells_of_a_start(sentence: str) -> bool:
    """Whether its date could open something that lasts, as in "became chair in 1990" and not "won in 1990"."""
    return bool(_TELLS_OF_A_START.search(sentence))


def wanted_by(question: str) -> Wanted:
    if _ASKS_HOW_LONG.search(question):
        return "how long"
    if found := re.search(r"\bhow (?:(many times|often)|many)\b", question, re.IGNORECASE):
        return "how often" if found[1] else "how many"
    return "all" if _ASKS_FOR_ALL.search(question.strip()) else "one"
