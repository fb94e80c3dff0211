"""The date that a document gives itself: "Effective 1 April 2020", "Last updated: March 2024", `date: 2024-03-01`."""

import re
from typing import NamedTuple

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.words import WEEKDAY

HEAD_LINES, FOOT_LINES = 25, 5
_DATELINE_LINES = 5  # a date alone on a line counts only this near the top
_LINE_CHARACTERS = 300

# The first of these that a document has is its date.
_LABELS = {
    "effective": r"(?:date )?effective|valid|in (?:force|effect)|(?:takes?|took|with|c[oa]mes? into) (?:effect|force)"
    r"|appl(?:y|ies|icable)|commencement|start date|(?:prices|rates|fees) from",
    "updated": r"(?:date )?(?:last )?(?:updated?|revised|revision|modified|amended|edited|changed)|last ?mod"
    r"|(?:last )?reviewed|as amended|(?:correct |current )?as (?:of|at)",
    "published": r"(?:date (?:of )?)?(?:first )?(?:publish(?:ed)?|publication|posted|issued?|released)"
    r"|(?:date )?(?:approved|adopted|created)|pub ?date|dated?|version:? [\w.]+",
}
_SUBJECT = (
    r"(?:th(?:is|ese) (?:\w+ ){1,2}?|the \w+ below "
    r"|(?:all )?(?:page|policy|document|prices?|rates?|fees?|tariffs?|terms) )"
    r"(?:(?:is|are|was|were|becomes?|became|will be) )?"
)
# A label opens its line, or follows a separator or a title's last word.
_OPENING = r"^\W*|[,.;(|·•–—-] ?|\b(?:tariff|policy|list|schedule) (?=effective|valid)"
_ANY_LABEL = "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items())
_LABELLED = re.compile(
    rf"(?:{_OPENING})(?:{_SUBJECT})?(?:{_ANY_LABEL})(?: ?(?:date|on|at|in|from|since|as of|as from|time))*"
    rf"\W*(?:on |from |the |(?:{WEEKDAY}|mon|tue|wed|thu|fri|sat|sun),? )*\Z",
    re.IGNORECASE,
)
# After the date, as in "Published in 1954, the novel" or a table's "Date: 3 May 2020; Event: flood".
_GOES_ON = re.compile(r",? (?!(?:by|at|to|until|through)\b)[a-z]|; [\w ]+:")


class DocumentDate(NamedTuple):
    date: str  # spelt as in a case. With a `problem`, only what is certain, which may be nothing
    line: str
    problem: str | None


def document_date(text: str) -> DocumentDate | None:
    """From the top or the foot of the document."""
    lines = [line for raw in text.splitlines() if (line := raw.strip()[:_LINE_CHARACTERS])]
    by_kind: dict[str, list[DocumentDate]] = {kind: [] for kind in (*_LABELS, "alone")}
    for number in [*range(len(lines))[:HEAD_LINES], *range(len(lines))[HEAD_LINES:][-FOOT_LINES:]]:
        for kind, found in _dates_in(lines, number):
            by_kind[kind].append(found)
    for kind, dates in by_kind.items():
        if dates and kind == "updated":
            return max(dates, key=lambda each: each.date)
        # Several that differ date the parts of a log or of a list of rates, and not the document.
        if dates and all(each.date[:7] == dates[0].date[:7] or not each.date for each in dates):
            return dates[0]
    return None


def _dates_in(lines: list[str], number: int) -> list[tuple[str, DocumentDate]]:
    line, dates = lines[number], []
    plain = " ".join(re.sub(r"[_*\"]|(?<=[a-z])-(?=[a-z])|(?<= )'(?=\d{4})", " ", line).split())
    for mention in find_dates(plain):
        before, after = plain[: mention.at], plain[mention.until :]
        found = DocumentDate(mention.start, line, mention.problem)
        is_alone = not re.search(r"\w", before + after)
        if is_alone and number and _LABELLED.match(lines[number - 1]):  # its label is on the line above
            before, found = lines[number - 1], found._replace(line=f"{lines[number - 1]} {line}")
        label = _LABELLED.search(before)
        if label and label.lastgroup and (label.lastgroup == "effective" or not _GOES_ON.match(after)):
            dates.append((label.lastgroup, found))
        elif is_alone and number < _DATELINE_LINES and mention.start == mention.end and "#" not in before:
            dates += [("alone", found)] if len(mention.start) > len("YYYY") else []
    return dates
