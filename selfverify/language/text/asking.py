"""Whether a question wants one answer, all of them, or their number."""

import re
from typing import Literal

Wanted = Literal["one", "all", "how many", "how often"]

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


def wanted_by(question: str) -> Wanted:
    if found := re.search(r"\bhow (?:(many times|often)|many)\b", question, re.IGNORECASE):
        return "how often" if found[1] else "how many"
    return "all" if _ASKS_FOR_ALL.search(question.strip()) else "one"
