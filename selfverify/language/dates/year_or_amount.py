"""Whether four digits are a year or an amount, by the words around them: "in 2000" against "over 2000 workers"."""

import re
from typing import Literal

from selfverify.language.dates.words import MONTH

Verdict = Literal["year", "amount", "unsure"]


def _before(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z", re.IGNORECASE)


_MONEY_OR_LABEL = _before(
    r"[$€£¥₹#] ?|\b(?:USD|EUR|GBP|no\.|number|room|flight|route|model|page|suite|unit|order|invoice|ticket|ISO|RFC"
    r"|PEP|bug|version|build|port|error) "
)
_LIMIT = _before(
    r"\b(?:(?<!take )(?<!took )over|under|above|below|exceed\w*|surpass\w*|nearly|almost|exactly|(?:total|excess) of"
    r"|(?:maximum|minimum|population|capacity) of|(?<!since )(?<!from )(?<!until )at (?:least|most)|costs?|weigh\w+"
    r"|(?:more|less|(?!earlier|later|sooner|older|newer|younger|other|rather)\w+er) than) "
)
_TIME_WORD = _before(r"\b(?:in|on|during|since|until|till|before|after|as of|year|early|mid|late|the|its|his|her)[ -]")
_MONTH = _before(rf"\b{MONTH} ")
_HAS = _before(
    r"\b(?:ha[sd]|have|having|with|employ\w*|hold\w*|held|seat\w*|sells?|sold|contain\w*|carr\w+|produc\w+|hir\w+"
    r"|about|around|roughly|some|up to|closest to|nearest to) "
)
_MEASURE = re.compile(
    r" ?(?:%|\+|[€£°])|[ -](?:k?m[23²³]?|[cm]m|k?g|mg|ml|lbs?|ft|feet|foot|mph|rpm|cc|[kmg]wh?|[kmgt]b"
    r"|hp|sq|square|cubic|kcal|(?:mile|yard|acre|hectare|ton|tonne)s?"
    r"|(?:kilo|centi|milli)?(?:met(?:re|er)|gram|lit(?:re|er)|calorie|watt)s?"
    r"|(?:euro|dollar|pound|degree|hour|minute|day|year|gallon|volt)s|yen|EUR|USD|GBP|per ?cent|[mb]illion"
    r"|or (?:more|less|fewer|over|under|above|below))\b(?<!(?-i:Miles))",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    r" (?:people|persons|workers|employees|staff|inhabitants|residents|members|students|pupils|soldiers|troops|men"
    r"|women|children|votes|pages|words|seats|copies|units|points|passengers|visitors|customers|jobs|homes|rooms|beds"
    r"|sheep|cattle|fish|aircraft)\b"
)
_NOT_PLURAL = r" (?:was|has|is|as|its|his|this|does|\w+wards|plus|versus|series|olympics|elections|finals|awards)\b"
_PLURAL = re.compile(rf"(?: [a-z-]+)?(?!{_NOT_PLURAL}) [a-z]+s\b")
_AFTER_A_VERB = re.compile(
    r"\b(?!(?:won|wins?|lost|host\w*|of|for|and|or|at|from|to|by|between|which|what|two|both|their|a|an)\b)[a-z]+ \Z"
)
_PLURAL_OR_RATE = re.compile(rf"(?!{_NOT_PLURAL}) [a-z]+s\b| (?:an?|per) (?:hour|day|night|week|month|year)\b")
_REST_OF_RANGE = re.compile(r"(?: ?[-–] ?| to | and | or )[\d,]+")
_CONTEXT_CHARACTERS = 40


def year_or_amount(text: str, at: int, until: int) -> Verdict:
    """For the digits from `at` up to `until`."""
    before, after = text[max(0, at - _CONTEXT_CHARACTERS) : at], text[until : until + _CONTEXT_CHARACTERS]
    in_time = bool(_TIME_WORD.search(before))
    if rest := _REST_OF_RANGE.match(after):  # the first number shares the unit of the second
        after = "" if in_time else after[rest.end() :]
    if _MONEY_OR_LABEL.search(before) or _MEASURE.match(after):
        return "amount"
    if _LIMIT.search(before) and not (rest and before.lower().endswith("over ") and not _PLURAL.match(after)):
        return "amount"
    if _COUNTED.match(after):  # "In 2000 workers went on strike"
        return "unsure" if in_time or _MONTH.search(before) else "amount"
    if not in_time and _AFTER_A_VERB.search(before) and _PLURAL_OR_RATE.match(after):  # "made 2000 bicycles"
        return "amount"
    is_counting = _HAS.search(re.sub(r"(?:between |from )(?:[\d,]+ (?:and|to) )?\Z", "", before))
    return "amount" if is_counting and _PLURAL.match(after) and not _is_next_clause(after) else "year"


def _is_next_clause(after: str) -> bool:
    return bool(re.match(r" (?:he|she|it|they|the|a|an|and|in|at|to|for|by|with|who|which|when|while)\b", after))
