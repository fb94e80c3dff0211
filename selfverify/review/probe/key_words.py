"""What a rule's English settles, as far as its key words show. With no rule, the usual conventions hold."""

import re
from dataclasses import dataclass

_FREE = r"(?:not matter|n't matter|ignor|aside|apart from|regardless|insensitive|no difference|not count|whatever)"


@dataclass(frozen=True)
class Wording:
    text: str

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<![a-z])(?:{pattern})", " ".join(self.text.split()), re.IGNORECASE))

    def says_or_is_absent(self, pattern: str) -> bool:
        return not self.text or self.says(pattern)

    def sets_aside(self, topic: str) -> bool:
        """As in "letter case does not matter" and "in any order"."""
        return self.says(
            rf"(?:{topic})[^.;]{{0,70}}{_FREE}|{_FREE}[^.;]{{0,60}}\b(?:{topic})|(?:any|either) (?:{topic})"
        )

    @property
    def case_is_free(self) -> bool:
        return self.sets_aside(r"(?:letter )?case\b|capitali[sz]ation|capitals")

    @property
    def order_is_free(self) -> bool:
        return self.sets_aside("order")

    @property
    def order_matters(self) -> bool:
        return not self.order_is_free and self.says(r"order\b|sorted|sequence|ascending|descending|path\b|tuple")

    @property
    def is_literal(self) -> bool:
        """The answer must be spelt as the gold is."""
        return self.says(
            r"written (?:the same|exactly|as)|exactly (?:as|the same|match)|character for|verbatim|identical"
        )

    @property
    def allows_nothing_else(self) -> bool:
        return self.says(
            r"(?<!are )nothing (?:else|but|more|outside|around)(?![^.]{0,25}(?:after|follow|before))"
            r"|no (?:other|extra) text|nothing[^.]{0,30}before[^.]{0,20}after"
            r"|(?:whole of it|(?:whole|entire) (?:reply|response)) (?:must be|is) (?:valid|an?|one|wrapped|enclosed)\b"
            r"|consists? (?:only )?of|only white ?space (?:may|is|can|between|around|outside)"
        )

    @property
    def fixes_the_end(self) -> bool:
        return self.allows_nothing_else or self.says(
            r"(?:reply|response|it|must|should|and) (?:end|finish|close)e?s? (?:with|on|in|by)"
            r"|nothing[^.]{0,30}(?:after|follow)"
        )

    @property
    def fixes_the_start(self) -> bool:
        return self.allows_nothing_else or self.says(
            r"(?:reply|response|it|must|should) (?:start|begin|open)s? (?:with|by)|nothing[^.]{0,30}before"
        )

    @property
    def takes_the_last(self) -> bool:
        return self.says(r"last\b|final|changes? its mind|corrects? itself|settles on") and not self.wants_just_one

    @property
    def wants_just_one(self) -> bool:
        return self.says(
            r"(?:exactly|only|just) (?:one|once)|a single|more than one|one and only|several|second (?:box|ans)"
        )

    @property
    def only_looks_for_it(self) -> bool:
        """The gold need only occur somewhere."""
        return self.says(r"(?:contains?|includes?|mentions?|appears?|occurs?)\b") and not self.says(
            r"hedg|commit|den(?:y|ies|ial)|negat|no other|only one|exactly one|final"
        )

    @property
    def only_forbids(self) -> bool:
        forbids = self.says(
            r"no\b|not\b|never|none|at most|fewer|less than|under\b|without|avoid|refrain|within|up to|limit"
        )
        requires = self.says(
            r"at least|exactly|correct if|between"
            r"|must (?:be|have|contain|include|use|end|start|begin|give)(?! (?:no|at most))"
            r"|(?:empty|blank)[^.]{0,40}(?:fail|not pass|wrong)|(?:not|non)[ -](?:be )?(?:empty|blank)"
            r"|if it (?:has|is) (?!no|at most)"
        )
        return forbids and not requires

    @property
    def has_a_tolerance(self) -> bool:
        return self.says(
            r"within|toleran|round|decimal places?|approximat|significant|close to|off by|differs? by|nearest"
            r"|IoU|overlap|threshold|similar"
        )

    def wants_distinct(self, things: str = r"\w+s\b") -> bool:
        return self.says(
            rf"(?:different|distinct|unique)(?: \w+)? (?:{things})|no two|duplicate|(?:counts?|counted) (?:only )?once"
            r"|(?:not?|never) (?:be )?repeat|repeats? (?:do|are)|(?:must|all) (?:be )?(?:different|distinct|unique)"
        )

    @property
    def is_about_reasoning(self) -> bool:
        return self.says(r"</?think|<reasoning|thinking|reasoning")
