"""A spec's English, each part beside the code that was written for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report.code import CodeLine, functions

if TYPE_CHECKING:
    from selfverify.specs import Spec
    from selfverify.specs.model import Example


class EnglishAndCode(NamedTuple):
    heading: str
    english: str
    code: list[CodeLine]
    examples: Sequence[Example] = ()


class Pairs(NamedTuple):
    main: list[EnglishAndCode]
    steps: list[EnglishAndCode]  # helper rules that a small model was given
    is_split: bool  # whether each part has a function of its own; if not, all stand beside the whole file


def pairs(spec: Spec, code: str, *, with_steps: bool) -> Pairs:
    own = functions(code)

    def pair(heading: str, english: str, function: str) -> EnglishAndCode:
        rule = spec.rules.get(function)
        return EnglishAndCode(heading, english, own.get(function, []), rule.examples if rule else ())

    if spec.paragraph is None:  # each signature has its own sentence
        main = [pair(name, rule.prose, name) for name, rule in spec.rules.items()]
        steps = []
    else:
        main = [pair(f"Check {at}", item.sentence, item.rule) for at, item in enumerate(spec.conditions, 1)]
        written = spec.match or spec.select or spec.entry or ""
        function = written if spec.kind == "plain" or written not in spec.steps else spec.kind
        main.append(pair("The rule" if spec.kind == "plain" else spec.kind.capitalize(), spec.paragraph, function))
        paired = {function, *(item.rule for item in spec.conditions)}
        steps = [pair(name, spec.rules[name].prose, name) for name in spec.steps if with_steps and name not in paired]
    return Pairs(main, steps, len(main) > 1 and all(each.code for each in main))
