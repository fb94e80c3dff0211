"""Words in a question that look like a date, and are no part of one that was understood."""

from collections.abc import Sequence

from selfverify.language.amounts.numbers import WORDS
from selfverify.language.dates.mentions import Mention
from selfverify.language.dates.words import (
    APOSTROPHE,
    COUNT,
    DAY,
    MONTH,
    QUARTER_OR_HALF,
    SEASON,
    UNIT,
    WEEKDAY,
    compiled,
)

UNDERSTOOD = "\ue000"  # stands for each character of a date that was understood

_LEAD = r"(?:in|on|during|since|until|till|before|after|as of|as at|by|from|between|through|prior to)"
_TIME_LEAD = r"(?:in|during|since|until|till|before|after|as of|prior to)"
_ENDS = r"(?= ?[?;:)]| ?[.,](?!\d)|$| (?:who|what|which|where|and|or|to)\b)"
_NO_NAME_FOLLOWS = rf"(?!(?-i: [A-Z][a-z])|{APOSTROPHE}s)"  # "after June Carter"
_FEAST = r"(?:easter|christmas|thanksgiving|halloween|ramadan|lent|passover|diwali|\w+ day)"
_SIGNS = [
    # A day, month or quarter with no year.
    rf"{DAY} (?:of )?(?!may\b(?<!(?-i:May))){MONTH}|(?!may\b(?<!(?-i:May))){MONTH} {DAY}(?! \w+s\b)",
    rf"(?:{_LEAD}|{UNDERSTOOD},? (?:to|and|or)) (?:(?:early|mid|late)[ -])?{MONTH}{_NO_NAME_FOLLOWS}",
    rf"{_LEAD} {WEEKDAY}(?!,? (?:the )?{UNDERSTOOD}){_NO_NAME_FOLLOWS}",
    rf"{MONTH}(?=,? (?:to |and |or )?{UNDERSTOOD})|{MONTH}-\d\d",
    rf"{_LEAD} (?:the )?(?:{SEASON}|{QUARTER_OR_HALF}|easter|christmas){_ENDS}|(?-i:Q[1-4]|FY\w*)",
    rf"{_LEAD} the (?:first|second|third|fourth) quarter{_ENDS}",
    # Digits where a date would stand.
    rf"{_TIME_LEAD} (?:the year )?(?:\d{{2,}}|(?=two thousand){WORDS}){_ENDS}",
    rf"(?:{_TIME_LEAD}|on|from) \d+(?:[-/.]\w+)+{_ENDS}",
    rf"{_LEAD} (?:[12]\d[\dxo?]{{2}}(?<!\d{{4}})|[12]\d{{3}}[a-z]+){_ENDS}",
    rf"(?:from|between) \d{{1,3}} (?:to|and) (?={UNDERSTOOD})|(?<={UNDERSTOOD}) ?(?:[-–/]|to |and |or ) ?\d+{_ENDS}",
    rf"(?<={UNDERSTOOD}) (?:AH|BP|BS)|(?:at|on) \d{{8,}}",
    # A time that is vague, or counted from something unknown.
    r"(?:\w+ ){0,4}ago|(?<!most )(?<!more )recently|lately|in recent \w+|the other day|turn of the \w+",
    rf"(?:last|past|next|previous|coming) (?:few|several|couple of) {UNIT}",
    rf"(?:previous|preceding|prior|following) (?:{COUNT} )?{UNIT}{_ENDS}",
    rf"(?:this|(?<!the )(?<!his )(?<!her )(?<!its )(?<!s )(?<!their )(?:last|next)) (?:season|term|semester|{_FEAST})",
    # A part of a date, or a distance from it, that was not understood.
    rf"(?:{_FEAST}|weekend|trimester|semester|term|half|turn|weeks?|days?|quarters?)(?: of)? (?:the )?(?={UNDERSTOOD})",
    rf"(?:start|beginning|middle|end|(?:first|last|final) (?:few )?\w+s) of (?:the )?(?={UNDERSTOOD})",
    rf"(?:{WEEKDAY}|weekend|{SEASON} months) (?:of|in) (?={UNDERSTOOD})",
    rf"within {COUNT} {UNIT} of (?={UNDERSTOOD})",
]
_STRAY = rf"(?:(?<![\w-])|(?<={UNDERSTOOD}))(?:{'|'.join(_SIGNS)})(?!\w)"


# Words that change a date's meaning when they stand beside it, and that no pattern took in.
_SHIFT = r"(?:before|after|since|until|till|earl(?:y|ier)|later?|prior|never|onwards?|beyond)"
_PIECE = rf"(?:\w*{SEASON}|quarter|half|semester|trimester|week|fiscal|{QUARTER_OR_HALF}|(?-i:[A-Z]\d))"
_BEFORE_A_LEAD = rf"(?:{_SHIFT}|not) (?:or|and) \Z"
_BEFORE_A_SHIFT = r"(?:since|until|till|from) \Z"  # "since before 2005"
_BEFORE_A_BARE_DATE = rf"(?:{_SHIFT}|{_PIECE}|this time|far back)(?: (?:\d+|as|of|to|than|the)){{0,2}},? \Z"
_AFTER_A_DATE = (
    rf"(?:['’]s)?(?: (?:first|second|third|fourth|last))? {_PIECE}(?!(?-i: [A-Z])| (?:olympic|game|paralympic))\b"
    rf"|,? (?:or|and) (?:\w+ ){{0,3}}?{_SHIFT}(?: (?:years?|dates?|on))?{_ENDS}|[-–+](?!\w)| (?:today|year[ -]end)\b"
)


def with_unread_neighbours(question: str, at: int, until: int, *, is_led: bool) -> str | None:
    """The date from `at` up to `until` with such words, if there are any: "as early as 2005", "the 2020 spring"."""
    pattern = _BEFORE_A_LEAD if is_led else _BEFORE_A_BARE_DATE
    if compiled(_SHIFT).match(question, at):
        pattern += f"|{_BEFORE_A_SHIFT}"
    before = compiled(rf"\b(?:{pattern})").search(question, 0, at)
    after = compiled(_AFTER_A_DATE).match(question, until)
    return question[before.start() if before else at : after.end() if after else until] if before or after else None


def masked(text: str, mentions: Sequence[Mention]) -> str:
    for mention in mentions:
        text = text[: mention.at] + UNDERSTOOD * (mention.until - mention.at) + text[mention.until :]
    return text


def stray_dates(question: str, mentions: Sequence[Mention]) -> list[str]:
    """Each with the understood date that it touches, if any: "Easter 2020"."""
    text, found = masked(question, mentions), []
    for stray in compiled(_STRAY).finditer(text):
        at = len(text[: stray.start()].rstrip(UNDERSTOOD))
        until = len(text) - len(text[stray.end() :].lstrip(UNDERSTOOD))
        found.append(question[at:until].strip())
    return found
