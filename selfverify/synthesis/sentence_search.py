"""Look for a rule's sentences in code that does not say what it leaves out. This can be wrong both ways."""

import ast
import keyword
import re
from collections.abc import Iterator, Sequence

from selfverify.runtime.lock import Sentence
from selfverify.runtime.replies import parse
from selfverify.specs import Rule

PARAGRAPH = 6  # sentences. Code for a longer rule must quote each one, or give its own account
QUOTATION = 3  # words, for a text in the code to count as a quotation

_DEMAND = re.compile(r"\b(must|should|shall|never|cannot|may not|at most|at least)\b|^(do not|don't|be)\b", re.I)
_FOR_A_READER = re.compile(
    r"\b(polite|rude|courteous|friendly|respectful|helpful|truthful|honest|empath|insult|offensive|toxic|tone\b)\w*",
    re.I,
)


def traced(rule: Rule, texts: Sequence[str], code: str) -> Iterator[Sentence]:
    """A sentence that the code does not quote is its author's word, unless there is a reason to doubt that."""
    tree = parse(code) or ast.Module([], [])
    strings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    quotations = [text for text in strings if len(words_of(text)) >= QUOTATION]
    for text in texts:
        is_quoted = holds(code, text) or any(holds(text, quotation) for quotation in quotations)
        if subjective := _subjective_word(rule, text):
            yield Sentence(text=text, checked_by="nothing", reason=f'code cannot judge "{subjective}"')
        elif is_quoted:
            yield Sentence(text=text, checked_by="code")
        elif len(texts) > PARAGRAPH:
            yield Sentence(text=text, checked_by="nothing", reason="the code does not quote it")
        elif len(texts) > 1 and _DEMAND.search(text) and not _has_a_trace(rule, text, code):
            yield Sentence(text=text, checked_by="nothing", reason="none of its words or numbers is in the code")
        else:
            yield Sentence(text=text, checked_by="code", confirmed=False)


def _subjective_word(rule: Rule, text: str) -> str | None:
    """One that the rule neither quotes, nor defines, nor has as a field."""
    if not (found := _FOR_A_READER.search(re.sub(r'"[^"]*"', "", text))):
        return None
    is_defined = re.search(rf"{found[0]}\W* (if|when|means|that is)\b|{found[0]}:", rule.prose, re.I)
    return None if is_defined or found[1].casefold() in rule.signature.partition("(")[2].casefold() else found[0]


def _has_a_trace(rule: Rule, text: str, code: str) -> bool:
    """Whether the code has a number of the sentence, or the start of one of its words."""
    words = set(words_of(_DEMAND.sub("", text))) - {rule.reply, *keyword.kwlist}
    starts = {word[:4] for word in words if len(word) > 3 or word.isdigit()}
    return not starts.isdisjoint(word[:4] for word in words_of(code))


def holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, whatever their letter case and punctuation."""
    return bool(words_of(words)) and f" {' '.join(words_of(words))} " in f" {' '.join(words_of(text))} "


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
