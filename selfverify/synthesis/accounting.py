"""Say what checks each sentence of a rule: the code, a model at scoring time, or nothing."""

import ast
import copy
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
from selfverify.synthesis.sentence_search import holds, traced, words_of
from selfverify.validation.suite import Suite

LEFT_OUT = "LEFT_OUT"
SHOWN_OPTIONS = 8
BACKGROUND = "Background, which needs no check:"  # what follows this line is context for the rule above it


class LeftOut(NamedTuple):
    """Words of a rule that the code does not check."""

    words: str
    checked_by: Checker
    reason: str


class SetAside(NamedTuple):
    """The sentences that the user lets go unchecked."""

    names: Sequence[str | int]  # their numbers, or words of them
    before: Sequence[str]  # those of the verifier that is replaced, which stay so for as long as their wording does


_LIST = TypeAdapter(list[LeftOut])


def declared(code: str) -> list[LeftOut] | None:
    """The code's own `LEFT_OUT`, read without running it. None if it has none, or one that `is_unreadable`."""
    values = _assigned(code)
    if LEFT_OUT not in values:
        return None
    names = [node for node in ast.walk(values[LEFT_OUT]) if isinstance(node, ast.Name) and node.id in values]
    try:
        literal = copy.deepcopy(values[LEFT_OUT], {id(name): values[name.id] for name in names})
        return _LIST.validate_python(ast.literal_eval(literal))
    except (ValueError, TypeError, RecursionError):
        return None


def is_unreadable(code: str) -> bool:
    """Such code must fail, or what it says that it does not check would be lost."""
    return LEFT_OUT in _assigned(code) and declared(code) is None


def _assigned(code: str) -> dict[str, ast.expr]:
    """At the top level, by name."""
    tree, values = parse(code), {}
    for node in tree.body if tree else []:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                values[name] = value
    return values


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


def settled_account(
    suite: Suite, code: str, set_aside: SetAside, *, reader: Model | None = None, before: Sequence[Sentence] = ()
) -> tuple[Sentence, ...]:
    """From the best source there is: the code itself, its account `before`, or a capable `reader` of it."""
    spec, left_out = suite.spec, declared(code)
    if left_out is None and suite.reference.complete:  # which tests the whole rule
        left_out = []
    if left_out is None and left_to_others(before):
        left_out = [LeftOut(each.words, each.checked_by, each.reason) for each in left_to_others(before)]
    if left_out is None and reader and not profile_of(reader).needs_steps and _has_sentences(spec):
        left_out = read_by_model(spec.entry_rule, code, reader)
    return with_set_aside(account(spec, code, left_out), set_aside)


def _has_sentences(spec: Spec) -> bool:
    return spec.kind == "plain" and spec.paragraph is not None


def account(spec: Spec, code: str, left_out: Sequence[LeftOut] | None) -> list[Sentence]:
    """Every sentence of a rule over records. If nothing says what is `left_out`, the code is searched."""
    if not _has_sentences(spec):
        return []
    rule = spec.entry_rule
    own, _, background = rule.prose.partition(BACKGROUND)
    texts = _sentences(own)
    found = traced(rule, texts, code) if left_out is None else _as_declared(rule, texts, left_out)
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
        return any(name == str(numbers[text]) if name.isdigit() else holds(text, name) for name in names)

    aside = [each for each in left_to_others(accounts) if each.text in set_aside.before or is_named(each.text)]
    return tuple(
        each.model_copy(update={"checked_by": "nothing", "set_aside": True}) if each in aside else each
        for each in accounts
    )


def require_checked(accounts: Sequence[Sentence]) -> None:
    if unchecked := [each for each in accounts if each.checked_by == "nothing" and not each.set_aside]:
        numbers = _numbers(accounts)
        listed = [f'  {numbers[each.text]}. "{each.words}": {each.reason}' for each in unchecked]
        options = list(dict.fromkeys(f"--set-aside {numbers[each.text]}" for each in unchecked))
        advice = (
            "Reword the rule, or give code that checks them and quotes them. Or, to lock it without them, run this "
            f"again with: {' '.join(options[:SHOWN_OPTIONS])}{' and so on' if options[SHOWN_OPTIONS:] else ''}"
        )
        message = "\n".join(["Not locked: nothing checks these sentences of the rule.", *listed, advice])
        raise UncheckedSentences(message, dict.fromkeys(each.text for each in unchecked))


def _numbers(accounts: Sequence[Sentence]) -> dict[str, int]:
    return {text: number for number, text in enumerate(dict.fromkeys(each.text for each in accounts), 1)}


def _sentences(text: str) -> list[str]:
    """Without headings and the marks of a list."""
    found = (re.sub(r"^([-*+>•]|\d+[.)])(\s+|$)", "", sentence) for sentence in sentences(unwrapped(text)))
    return [sentence for sentence in found if words_of(sentence) and not re.match(r"#+ ", sentence)]


def _as_declared(rule: Rule, texts: Sequence[str], left_out: Sequence[LeftOut]) -> Iterator[Sentence]:
    def accounted(text: str, item: LeftOut) -> Sentence:
        part = None if holds(item.words, text) else item.words
        if item.checked_by == "model" and rule.returns is not bool:
            return Sentence(text=text, part=part, checked_by="nothing", reason="a model judges only pass or fail")
        return Sentence(text=text, part=part, checked_by=item.checked_by, reason=item.reason)

    def is_about(item: LeftOut, text: str) -> bool:
        return holds(text, item.words) or holds(item.words, text)

    for text in texts:
        items = [item for item in left_out if is_about(item, text)]
        items = [item for item in items if item.checked_by in ("model", "nothing") or holds(item.words, text)]
        yield from [accounted(text, item) for item in items] or [Sentence(text=text, checked_by="code")]
    for item in left_out:  # a misquotation still says that something is left out
        if item.checked_by in ("model", "nothing") and not any(is_about(item, text) for text in texts):
            yield accounted(item.words, item)
