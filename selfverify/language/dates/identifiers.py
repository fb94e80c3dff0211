"""Digits that look like a date, and belong to an identifier, a version or a name."""

import re
from typing import Literal

from selfverify.language.dates.words import MONTH, SEASON

_CONTEXT_CHARACTERS = 40
_DATE_WORD = rf"(?i:{MONTH}|{SEASON}|early|mid|late|pre|post|end|year|[FC]Y|AD|to|until)"
_CODE_BEFORE = re.compile(rf"\b(?!{_DATE_WORD}-)[A-Z][A-Z\d]*[A-Z]-\Z")  # CVE-2023
_WORD_BEFORE = re.compile(rf"\b(?!{_DATE_WORD}-)[A-Za-z]+-\Z")
_SERIAL_AFTER = re.compile(r"[-:]\d{5}")
_VERSION_BEFORE = re.compile(r"\b(?:version|v\.?) \Z|\d[.:]\Z", re.IGNORECASE)
_REVISION_AFTER = re.compile(r"-\d{1,2}(?!\d|\.\d+\.)|[+~]\w|\.\d")

_KIND_OF_WORK = r"(?:novel|book|film|movie|album|song|play|opera|poem|game|called|named|titled|entitled)"
_TITLE_BEFORE = re.compile(rf"(?:^who \w+|\b{_KIND_OF_WORK}|\b(?:author|director|plot) of) \Z", re.IGNORECASE)
_NAME = r"(?:[A-Z][\w.&'’-]* )+\Z"


def is_in_identifier(text: str, at: int, until: int) -> bool:
    """For what would be a date from `at` up to `until`: BUG-2023-38545, version 2020.10.1, 1.2.2021-1."""
    before, written = text[max(0, at - _CONTEXT_CHARACTERS) : at], text[at:until]
    if re.fullmatch(r"\d+(?:\.\d+)+", written):
        return bool(_VERSION_BEFORE.search(before) or _REVISION_AFTER.match(text, until))
    if not re.fullmatch(r"\d{4}(?:-\d\d?)?", written):
        return False
    is_inside_a_word = _WORD_BEFORE.search(before) and re.match(r"[-:]\d", text[until : until + 2])
    is_numbered = _CODE_BEFORE.search(before) or _VERSION_BEFORE.search(before) or _SERIAL_AFTER.match(text, until)
    return bool(is_inside_a_word or is_numbered)


def year_or_name(question: str, at: int, until: int, this_year: int) -> Literal["year", "name", "unsure"]:
    """For four digits that no "in" or "since" leads: "Nokia 2110" against "the president of Chile 2011"."""
    before, after = question[:at], question[until:]
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    if is_quoted or (_TITLE_BEFORE.search(before) and not re.match(r" (?!(?:in|and|for|by|on)\b)\w", after)):
        return "name"
    if not (name := re.search(rf"(?<= ){_NAME}", before)):
        return "year"
    if int(question[at:until]) > this_year + 1:
        return "name"
    return "year" if re.search(r"\b(?:of|for|at|in) \Z", before[: name.start()]) else "unsure"
