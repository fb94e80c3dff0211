"""Say what checks each sentence of a rule: the code, a model at scoring time, or nothing."""

import ast
import contextlib
import keyword
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from selfverify.errors import BadReply, UncheckedSentences
from selfverify.language.text.sentences import sentences, unwrapped
from selfverify.llm import Message, Model, Request, complete, profile_of
from selfverify.runtime.lock import Checker, Sentence
from selfverify.runtime.replies import code_blocks, parse
from selfverify.specs import Rule, Spec
from selfverify.synthesis import prompts

LEFT_OUT = "LEFT_OUT"
BACKGROUND = "Background, which needs no check:"  # what follows this line is context for the rule above it
PARAGRAPH = 6  # sentences. Code for a longer rule must quote each one, or give its own account
QUOTATION = 3  # words, for a text in the code to count as a quotation

_DEMAND = re.compile(r"\b(must|should|shall|never|cannot|may not|at most|at least)\b|^(do not|don't|be)\b", re.I)
_FOR_A_READER = re.compile(
    r"\b(polite|rude|courteous|friendly|respectful|helpful|truthful|honest|empath|insult|offensive|toxic|tone\b)\w*",
    re.I,
)


class LeftOut(NamedTuple):
    """Words of a rule that the code does not check."""

    words: str
    checked_by: Checker
    reason: str


class SetAside(NamedTuple):
    """The sentences that the user lets go unchecked."""

    names: Sequence[str | int]  # their numbers, or words of them
    before: Sequence[str]  # those of the verifier that is replaced, which stay so for as long as their wording does


def declared(code: str) -> list[LeftOut] | None:
    """The code's own `LEFT_OUT`, read without running it. None if it has none that can be read."""
    tree = parse(code)
    for node in reversed(tree.body if tree else []):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)) if name == LEFT_OUT:
                with contextlib.suppress(ValueError, TypeError, RecursionError):
                    return TypeAdapter(list[LeftOut]).validate_python(ast.literal_eval(node.value or ""))
    return None


def read_by_model(rule: Rule, code: str, model: Model) -> list[LeftOut]:
    """What code from elsewhere leaves out, as a model reads it. Raises ModelError."""

    def read(text: str) -> list[LeftOut] | None:
        return declared("\n".join(code_blocks(text)) or text)

    messages = (Message(role="user", content=prompts.render("account.j2", rule=rule, code=code)),)
    request = Request(messages=messages, max_tokens=profile_of(model).reply_tokens)
    (reply,) = complete(model, request, usable=lambda reply: read(reply.text) is not None)
    if (left_out := read(reply.text)) is None:
        raise BadReply(f"The reply of {model.name} does not say which sentences the code checks.")
    return left_out


def account(spec: Spec, code: str, left_out: Sequence[LeftOut] | None) -> list[Sentence]:
    """Every sentence of a rule over records. If nothing says what is `left_out`, the code is searched."""
    if spec.kind != "plain" or spec.paragraph is None:
        return []
    rule = spec.entry_rule
    own, _, background = rule.prose.partition(BACKGROUND)
    texts = _sentences(own)
    found = _traced(rule, texts, code) if left_out is None else _as_declared(rule, texts, left_out)
    return [*found, *(Sentence(text=text, checked_by="background") for text in _sentences(background))]


def left_to_others(accounts: Sequence[Sentence]) -> list[Sentence]:
    """Those that a record may break and still pass the code."""
    return [sentence for sentence in accounts if sentence.checked_by in ("model", "nothing")]


def for_the_code(rule: Rule, accounts: Sequence[Sentence]) -> Rule:
    """The rule as the code answers for it, for a model that is to find the code's faults."""
    if not (left_out := [f"- {sentence.words}" for sentence in left_to_others(accounts)]):
        return rule
    note = "\n".join(["These parts are checked elsewhere. Take them as met by every record:", *left_out])
    return rule.model_copy(update={"prose": f"{rule.prose}\n\n{note}"})


def with_set_aside(accounts: Sequence[Sentence], set_aside: SetAside) -> tuple[Sentence, ...]:
    """A sentence that is set aside is not sent to a model either."""
    numbers, names = _numbers(accounts), [str(name).strip() for name in set_aside.names]

    def is_named(text: str) -> bool:
        return any(name == str(numbers[text]) if name.isdigit() else _holds(text, name) for name in names)

    aside = [each for each in left_to_others(accounts) if each.text in set_aside.before or is_named(each.text)]
    return tuple(
        each.model_copy(update={"checked_by": "nothing", "set_aside": True}) if each in aside else each
        for each in accounts
    )


def require_checked(accounts: Sequence[Sentence]) -> None:
    if unchecked := [each for each in accounts if each.checked_by == "nothing" and not each.set_aside]:
        numbers = _numbers(accounts)
        listed = [f'  {numbers[each.text]}. "{each.words}": {each.reason}' for each in unchecked]
        options = " ".join(dict.fromkeys(f"--set-aside {numbers[each.text]}" for each in unchecked))
        advice = f"Reword the rule or change the code. Or, to lock it without them, run this again with: {options}"
        message = "\n".join(["Not locked: nothing checks these sentences of the rule.", *listed, advice])
        raise UncheckedSentences(message, dict.fromkeys(each.text for each in unchecked))


def _numbers(accounts: Sequence[Sentence]) -> dict[str, int]:
    return {text: number for number, text in enumerate(dict.fromkeys(each.text for each in accounts), 1)}


def _sentences(text: str) -> list[str]:
    """Without headings and the marks of a list."""
    found = (re.sub(r"^([-*+>•]|\d+[.)])(\s+|$)", "", sentence) for sentence in sentences(unwrapped(text)))
    return [sentence for sentence in found if _words(sentence) and not re.match(r"#+ ", sentence)]


def _as_declared(rule: Rule, texts: Sequence[str], left_out: Sequence[LeftOut]) -> Iterator[Sentence]:
    def accounted(text: str, item: LeftOut) -> Sentence:
        part = None if _holds(item.words, text) else item.words
        if item.checked_by == "model" and rule.returns is not bool:
            return Sentence(text=text, part=part, checked_by="nothing", reason="a model judges only pass or fail")
        return Sentence(text=text, part=part, checked_by=item.checked_by, reason=item.reason)

    def is_about(item: LeftOut, text: str) -> bool:
        return _holds(text, item.words) or _holds(item.words, text)

    for text in texts:
        items = [item for item in left_out if is_about(item, text)]
        items = [item for item in items if item.checked_by in ("model", "nothing") or _holds(item.words, text)]
        yield from [accounted(text, item) for item in items] or [Sentence(text=text, checked_by="code")]
    for item in left_out:  # a misquotation still says that something is left out
        if item.checked_by in ("model", "nothing") and not any(is_about(item, text) for text in texts):
            yield accounted(item.words, item)


def _traced(rule: Rule, texts: Sequence[str], code: str) -> Iterator[Sentence]:
    """A sentence that the code does not quote is its author's word, unless there is a reason to doubt that."""
    tree = parse(code) or ast.Module([], [])
    strings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    quotations = [text for text in strings if len(_words(text)) >= QUOTATION]
    for text in texts:
        is_quoted = _holds(code, text) or any(_holds(text, quotation) for quotation in quotations)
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
    words = set(_words(_DEMAND.sub("", text))) - {rule.reply, *keyword.kwlist}
    starts = {word[:4] for word in words if len(word) > 3 or word.isdigit()}
    return not starts.isdisjoint(word[:4] for word in _words(code))


def _holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, whatever their letter case and punctuation."""
    return bool(_words(words)) and f" {' '.join(_words(words))} " in f" {' '.join(_words(text))} "


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
