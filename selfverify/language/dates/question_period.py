"""The period that a question asks about. Whatever looks like a date is either used, or named in the result."""

import re
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from selfverify._internal.iso_dates import narrow
from selfverify.errors import InputError
from selfverify.language.dates.forms import NOT_ONE_PERIOD
from selfverify.language.dates.identifiers import year_or_name
from selfverify.language.dates.mentions import Mention, find_dates
from selfverify.language.dates.period import PartialDate, Period
from selfverify.language.dates.spans import is_gap
from selfverify.language.dates.stray import stray_dates, with_unread_neighbours
from selfverify.language.dates.words import TO, WEEKDAY

# What the words before a date make of it. "Before" and "after" leave the date itself out.
_LEADS = {
    "from": (
        r"(?:on|in|at|during|from) (?:or|and) (?:after|since)"
        r"|(?:not|no|never) (?:before|earlier than|sooner than|prior to)"
        r"|not (?:until|till)|(?:ever )?since(?: at least)?|as from|(?:with effect |effective )?from"
        r"|(?:starting|beginning|commencing)(?: (?:in|on|from|with|at))?|after or (?:on|in|at|during)"
    ),
    "until": (
        r"(?:on|in|at|during|by) (?:or|and) (?:before|prior to)|(?:by )?(?:not|no|never) (?:after|later than|beyond)"
        r"|(?:up (?:to|until|till|through)|until|through)(?: and including)?|till?|thru|by|ending(?: (?:in|on|with))?"
        r"|before or (?:on|in|at|during)|through to|upto"
    ),
    "after": r"after|(?:later|newer|more recent|more recently) than|post|following|subsequent to|beyond|past",
    "before": r"before|(?:earlier|sooner|older) than|(?:prior|previous) to|pre|ahead of|up to but not including",
    "outside": r"(?:not|except|excluding|other than|apart from|outside(?: of)?)(?: (?:in|on|during|for|since))?",
    "during": r"in|on|at|during|for|as of|as at|as on|between|throughout|over|within|across|around|circa",
}
_FILLER = rf"(?:[ -]+(?:the|about|around|circa|c\.|calendar|academic|years?|months?|season|of|{WEEKDAY},?))*[ -]*"
_LEAD = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _LEADS.items())}){_FILLER}\Z", re.IGNORECASE
)
_PHRASE_ENDS = r"(?= ?[?.,;)]|$| (?:who|what|which|where|how|did|was|were)\b)"
_TRAIL = re.compile(
    r",? (?:(?P<from>or later(?! than)|(?:and )?(?:onwards?|thereafter)|at the earliest|(?:going )?forwards?"
    rf"|(?:(?:or|and) (?:later|after(?:wards?)?|since|beyond|newer)|on){_PHRASE_ENDS}"
    r"|(?:up )?to date|so far|or (?:at |in )?any (?:time (?:after|since|later)|later (?:year|date|time)))"
    rf"|(?P<until>or earlier(?! than)|at the latest|(?:or|and) (?:earlier|before|prior|sooner|older){_PHRASE_ENDS}"
    r"|or (?:at |in )?any (?:time (?:before|earlier)|earlier (?:year|date|time)))"
    r"|(?P<inclusive>\(?inclusive\)?))(?!\w)",
    re.IGNORECASE,
)
_RANGE_JOINT = re.compile(rf",?{TO}(?:the )?(?:year |{WEEKDAY},? )?", re.IGNORECASE)
_LIST_JOINT = re.compile(r"(?:,|,? (?:and|or|&)) (?:in |on |the )?", re.IGNORECASE)
_BETWEEN = re.compile(r"between (?:the )?(?:years? )?\Z", re.IGNORECASE)
# A range may date its ends by what happened then: "from 1934 until his retirement in 1950".
_OCCASION = r"(?:his|her|its|their|the|he|she|it|they|(?:\w+ )?\w+['’]s) (?:[^\W\d][\w'’-]* ){1,6}?(?:in|on) "
_RANGE_OPENS = re.compile(rf"\b(?:(?P<during>between)|(?P<from>from|since)) (?:{_OCCASION})?\Z", re.IGNORECASE)
_UNTIL_OCCASION = re.compile(rf",? (?:(?:up )?(?:to|until|till)|through|(?P<and>and)) (?:{_OCCASION})?", re.IGNORECASE)
_ORIGIN = r"(?:born|founded|established|built|formed|created|opened|launched|released|published|chartered|incorporated)"
_AFTER_ORIGIN = re.compile(rf"\b{_ORIGIN} (?:(?:in|by|at) (?:[^\W\d]+ ){{1,3}})?\Z", re.IGNORECASE)
_AFTER_PARTICIPLE = re.compile(r"\b(?:of|at|for) the \w+ \w+ed \Z|\bdating \Z")  # "mayor of the town flooded in 1953"
_NAMED_BY_ORIGIN = re.compile(
    r"(?<!\bis )(?<!\bwas )(?<!\bare )(?<!\bwere )(?<!name )(?<!list )\b(?:the|a|an) (?:[\w'’-]+ ){1,3}?"
    r"(?:(?:that|which|who) (?:was|were) |(?<!\bwas )(?<!\bwere )(?<!\bbeen ))(?:born|founded|established|built) \Z",
    re.IGNORECASE,
)
_CLAUSE_OPENS = re.compile(r"\w(?<!\bin)(?<!\bon)(?<!\bat)(?<!\bto)(?<!\bfor),? (?:that|which|who|whose|where)\b")
_SUBORDINATE_CLAUSE = re.compile(
    r"(?:\b(?:after|before|since|while|when|once|despite) (?:he|she|it|they|\w+ing)|\b(?:having|(?:al)?though|because)"
    r"|^(?:long |just )?(?:after|before|following)) [^,]*\Z",
    re.IGNORECASE,
)
_NEXT_SENTENCE_ASKS = re.compile(r"[.;] (?:Wh\w+|How)\b")


class AskedPeriod(NamedTuple):
    period: Period | None
    timeless: str  # the question without the words that give its period
    reading: tuple[str, ...] = ()  # how each date was read
    unread: tuple[str, ...] = ()  # what looks like a date, and was not understood or not used


class _Claim(IntEnum):
    """How strongly a date's place in the question says that it is the asked one."""

    ASIDE = 0  # "Jon Pell (born 1950)"
    SUPPOSED = 1  # "if she had left in 1990"
    BACKGROUND = 2  # "the bakery founded in 1962", "the club that won in 1962"
    LABEL = 3  # "the 1998 final"
    TODAY = 4  # "the current owner"
    BARE = 5  # "early in 2020", "the president of Chile 2011"
    LED = 6  # "in 2009"
    OPENING = 7  # "In 2009, who"


_DESCRIBING = (_Claim.ASIDE, _Claim.BACKGROUND, _Claim.LABEL, _Claim.TODAY)


class _Phrase(NamedTuple):
    """A date or a range, with the words around it that say how it bounds the period."""

    at: int
    until: int
    dates: Mention
    bound: str | None  # a key of _LEADS


def asked_period(question: str, today: date, fiscal_year_start: int = 1) -> AskedPeriod:
    """InputError if the asked date is ambiguous or impossible."""
    mentions = find_dates(question, today, fiscal_year_start)
    phrases = [_phrase(question, dates) for dates in _joined(question, mentions)]
    names = {
        phrase: verdict
        for phrase in phrases
        if re.fullmatch(r"\d{4}", question[phrase.at : phrase.until])
        and (verdict := year_or_name(question, phrase.at, phrase.until, today.year)) != "year"
    }
    phrases = [phrase for phrase in phrases if phrase not in names]
    claims = {phrase: _claim(question, phrase, phrases) for phrase in phrases}
    asked = _asked(question, claims)
    unread = [f'"{words}" looks like a date, and was not understood' for words in stray_dates(question, mentions)]
    reading, period = [], Period()
    for phrase, verdict in names.items():
        digits = question[phrase.at : phrase.until]
        if verdict == "unsure" and not asked:
            unread.append(f'"{digits}" was taken for part of a name. If it is a year, write "in {digits}"')
        else:
            reading.append(f'"{digits}" is part of a name')
    for phrase, claim in claims.items():
        words = question[phrase.at : phrase.until].strip()
        if phrase in asked:
            bounds = _bounds(question, phrase)
            period = _narrowed(period, bounds)
            reading.append(f'"{words}" is {describe(bounds)}')
            unread += [f'"{words}" {phrase.dates.doubt}'] if phrase.dates.doubt else []
            if wider := with_unread_neighbours(question, phrase.at, phrase.until, is_led=bool(phrase.bound)):
                unread.append(f'"{wider}" was not understood as a whole')
        elif claim in _DESCRIBING and (_is_settled(question, phrase, claims, asked)):
            reading.append(f'"{words}" describes something in the question, and does not limit the answer')
        else:
            unread.append(f'"{words}" was not applied to the answer')
    return AskedPeriod(period or None, _without(question, asked), tuple(reading), tuple(unread))


def _asked(question: str, claims: dict[_Phrase, _Claim]) -> list[_Phrase]:
    """The phrase with the strongest claim, or the last of those, and any that bound the period together with it."""
    usable = [
        phrase
        for phrase, claim in claims.items()
        if claim > _Claim.SUPPOSED and phrase.bound != "outside" and not _NAMED_BY_ORIGIN.search(question[: phrase.at])
    ]
    if not usable:
        return []
    best = max(usable, key=lambda phrase: (claims[phrase], phrase.at))

    def goes_with_best(phrase: _Phrase) -> bool:
        """As in "after 1990 and before 2000"."""
        gap = question[min(phrase.until, best.until) : max(phrase.at, best.at)]
        bounds = {phrase.bound, best.bound}
        return bool(re.fullmatch(r",? (?:and |but )?", gap)) and None not in bounds and len(bounds) == 2

    return [best, *filter(goes_with_best, usable)]


def describe(period: Period) -> str:
    if period.start and period.end:
        return str(period.start) if period.start == period.end else f"{period.start} to {period.end}"
    return f"{period.start} or later" if period.start else f"{period.end} or earlier"


def _joined(question: str, mentions: list[Mention]) -> list[Mention]:
    """Two dates become one range in "1990 to 1995", "between 1990 and 1995" and "2004 and 2005"."""
    found: list[Mention] = []
    for mention in mentions:
        gap = question[found[-1].until : mention.at] if found else "no date before"
        is_listed = _LIST_JOINT.fullmatch(gap) and not (gap.startswith(", ") and gap[2:4] in ("in", "on"))
        is_range = _RANGE_JOINT.fullmatch(gap) or (found and _ends_a_range(question[: found[-1].at], gap))
        if not is_listed and not is_range:
            found.append(mention)
            continue
        first = found.pop()
        problem, doubt = first.problem or mention.problem, first.doubt or mention.doubt
        earlier, later = first, mention
        if is_listed and not problem:
            earlier, later = sorted([first, mention], key=lambda each: each.start)
            is_split = is_gap(Period.of(end=earlier.end).last, Period.of(later.start).first)
            doubt = NOT_ONE_PERIOD if is_split and not _BETWEEN.search(question[: first.at]) else doubt
        found.append(Mention(first.at, mention.until, earlier.start, later.end, problem, doubt, is_range=True))
    return found


def _ends_a_range(before: str, gap: str) -> bool:
    opening, joint = _RANGE_OPENS.search(before), _UNTIL_OCCASION.fullmatch(gap)
    return bool(opening and joint and bool(opening["during"]) == bool(joint["and"]))


def _phrase(question: str, dates: Mention) -> _Phrase:
    before, trail = question[: dates.at], _TRAIL.match(question, dates.until)
    lead = (_RANGE_OPENS.search(before) if dates.is_range else None) or _LEAD.search(before)
    bound = lead.lastgroup if lead else None
    written, lead_word = question[dates.at : dates.until], lead[0].split()[0].lower() if lead else ""
    has_own_end = dates.is_range and re.search(r" (?:until|till|to|through) ", written)
    if bound == "from" and (has_own_end or (dates.is_range and lead_word == "from")):  # but not "since 2003–04"
        bound = "during"
    if trail and trail.lastgroup != "inclusive" and bound in (None, "during"):
        bound = trail.lastgroup
    if lead_word == "between" and dates.doubt == NOT_ONE_PERIOD:
        dates = dates._replace(doubt=None)
    return _Phrase(lead.start() if lead else dates.at, trail.end() if trail else dates.until, dates, bound)


def _claim(question: str, phrase: _Phrase, phrases: list[_Phrase]) -> _Claim:
    before, written, after = question[: phrase.at], question[phrase.at : phrase.until], question[phrase.until :]
    if before.count("(") > before.count(")") and not (before.endswith("(") and phrase.bound):
        return _Claim.ASIDE
    if re.search(r"\b(?:if|assuming|supposing)\b[^,?]*\Z", before, re.IGNORECASE) and len(phrases) > 1:
        return _Claim.SUPPOSED
    if phrase.bound and _NEXT_SENTENCE_ASKS.search(after):
        return _Claim.BACKGROUND
    if phrase.bound and re.fullmatch(r"\W*(?:(?:and|so|back|as|sometime) )*", before, re.IGNORECASE):
        return _Claim.OPENING
    if phrase.bound:
        previous = max((other.until for other in phrases if other.until <= phrase.at), default=0)
        return _Claim.BACKGROUND if _is_background(before[previous:].lstrip(" ,")) else _Claim.LED
    if _AFTER_ORIGIN.search(before):
        return _Claim.BACKGROUND
    if re.search(r"now|current|present|today|incumbent|moment", written, re.IGNORECASE):
        return _Claim.TODAY
    is_label = before.lower().endswith("the ") or not re.search("[a-zA-Z]", written)
    stands_apart = re.search(r"\b(?:to|and|until) (?:\w+ )?\Z", before) or not after.strip(" ?.")
    return _Claim.LABEL if re.search(r"\d", written) and is_label and not stands_apart else _Claim.BARE


def _is_settled(question: str, phrase: _Phrase, claims: dict[_Phrase, _Claim], asked: list[_Phrase]) -> bool:
    """Whether it is plain that this date is not the asked one."""
    if asked:
        return claims[phrase] < claims[asked[0]] or claims[phrase] == _Claim.TODAY
    return claims[phrase] == _Claim.ASIDE and bool(_AFTER_ORIGIN.search(question[: phrase.at]))  # "(born 1950)"


def _is_background(before: str) -> bool:
    """Whether the words since the previous date make the next one part of a description."""
    is_in_clause = _CLAUSE_OPENS.search(before) or _SUBORDINATE_CLAUSE.search(before)
    if _AFTER_PARTICIPLE.search(before) or (is_in_clause and not before.endswith(", ")):
        return True
    is_main_verb = re.search(rf"\b(?:was|were|been|got) {_ORIGIN}\b", before, re.IGNORECASE)
    return bool(_AFTER_ORIGIN.search(before)) and not is_main_verb


def _bounds(question: str, phrase: _Phrase) -> Period:
    written = question[phrase.dates.at : phrase.dates.until]
    if phrase.dates.problem:
        raise InputError(f'The date "{written}" {phrase.dates.problem}.')
    whole = _ordered(Period.of(phrase.dates.start, phrase.dates.end))
    assert whole.start and whole.end
    # Part of the day lies before 10:00, and all of 2020 lies before its end.
    has_time = bool(re.search(r"\d:\d\d|\dT\d", written))
    if phrase.bound == "until" or (phrase.bound == "before" and (has_time or re.match("end|close", written))):
        return Period(end=whole.end)
    if phrase.bound == "from" or (phrase.bound == "after" and (has_time or re.match("start|beginning", written))):
        return Period(start=whole.start)
    if phrase.bound == "before":
        return Period(end=_beside(whole.start, -1))
    return Period(start=_beside(whole.end, 1)) if phrase.bound == "after" else whole


def _beside(known: PartialDate, step: int) -> PartialDate | None:
    """The year, month or day next to this one."""
    try:
        day = (known.last if step > 0 else known.first) + timedelta(days=step)
    except OverflowError:
        raise InputError("Only the years 1 to 9999 are supported.") from None
    return PartialDate.read(narrow(day, known.precision))


def _narrowed(period: Period, bounds: Period) -> Period:
    """What both allow."""
    return _ordered(
        Period(
            bounds.start if bounds.first > period.first or not period.start else period.start,
            bounds.end if bounds.last < period.last or not period.end else period.end,
        )
    )


def _ordered(period: Period) -> Period:
    if not period.is_ordered:
        raise InputError(f"The question's period ends ({period.end}) before it starts ({period.start}).")
    return period


def _without(question: str, phrases: list[_Phrase]) -> str:
    for phrase in sorted(phrases, reverse=True):
        before = re.sub(r",? (?:and|but) \Z", "", question[: phrase.at]) if len(phrases) > 1 else question[: phrase.at]
        if re.match(r" [^\W\d]", question[phrase.until :]) and (
            article := re.search(r"\bthe ", question[phrase.at : phrase.dates.at])
        ):
            before += question[phrase.at : phrase.at + article.end()]  # "in the 2010 final" leaves "in the final"
        question = f"{before} {question[phrase.until :]}"
    question = re.sub(r"\( *\)", "", question)
    return re.sub(r"[ ,]+([?.]?)$", r"\1", " ".join(question.split()).replace(" ,", ",")).lstrip(", ")
