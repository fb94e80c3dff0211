"""From code and its rule to the questions that a person is asked."""

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from selfverify._internal.syntax import parse_module
from selfverify.records.types import conforms, same, show, type_name
from selfverify.review.choose import ChosenInput
from selfverify.review.edges import Edge, summary_of
from selfverify.review.edits import edits_of
from selfverify.review.harness import Arguments, Harness
from selfverify.review.pool import Probe
from selfverify.review.results import Proposal, Question, Review
from selfverify.review.search import Rival, Search
from selfverify.specs import Rule
from selfverify.specs.model import CLAUSES
from selfverify.specs.values import as_json, as_record
from selfverify_sandbox.host import Failed, Refused, Sandbox

_RIVALS = 6
_SUMMARY = 110  # characters
_SENTENCE = 400


def review(
    code: str,
    rule: Rule,
    *,
    rivals: Sequence[str] = (),
    proposed: Sequence[Arguments | Proposal] = (),
    allows: Callable[[Arguments], bool] = lambda arguments: True,
    limit: int = 8,
    seed: int = 0,
) -> Review:
    """Up to `limit` questions about `code`, the most telling first. The same arguments give the same review.

    `rivals` are the sources of other verifiers for the rule; one that misses a labelled record is ignored. `proposed`
    are inputs from a model. `allows` says whether an input lies in the spec's domain. All code runs in the sandbox.
    """
    proposals = [each if isinstance(each, Proposal) else Proposal(arguments=each) for each in proposed]
    with contextlib.ExitStack() as stack:
        try:
            sandbox = stack.enter_context(Sandbox(code))
            if rule.name not in sandbox.functions:
                raise Refused(f"does not define {rule.name}")
            tree = parse_module(code)
            edits = edits_of(tree)
            harness = stack.enter_context(Harness(tree, rule.name, edits))
        except (Refused, RecursionError) as error:
            return Review(skipped=f"the code {error if isinstance(error, Refused) else 'is nested too deeply'}")
        search = Search(tree, rule, harness, allows, seed)
        others = [source for source in dict.fromkeys(rivals) if source != code]
        chosen = search.questions(edits, list(_loaded(others[:_RIVALS], rule, stack)), proposals, limit)
        about = {repr(proposal.arguments): proposal.about for proposal in proposals}
        return Review(
            questions=tuple(
                _question(each, rule, sandbox, search, about.get(repr(each.probe.arguments), "")) for each in chosen
            ),
            pinned=search.pinned(),
            skipped="some inputs or edits took too long to try" if harness.timed_out else None,
        )


def _loaded(sources: Sequence[str], rule: Rule, stack: contextlib.ExitStack) -> Iterator[Rival]:
    labelled = [example for example in rule.examples if example.valid]
    for source in sources:
        with contextlib.suppress(Refused):
            rival = _rival(stack.enter_context(Sandbox(source)), rule)
            answers = rival([example.arguments for example in labelled])
            if all(same(answer, example.expected) for answer, example in zip(answers, labelled, strict=True)):
                yield rival


def _rival(sandbox: Sandbox, rule: Rule) -> Rival:
    def answers(calls: Sequence[Arguments]) -> list[object]:
        return [answer if conforms(answer, rule.returns) else None for answer in sandbox.map(rule.name, calls)]

    return answers


def _question(choice: ChosenInput, rule: Rule, sandbox: Sandbox, search: Search, about: str) -> Question:
    """The answer comes from the code as it is, not from the copy that carries the edits."""
    probe = choice.probe
    (answer,) = sandbox.map(rule.name, [probe.arguments])
    if not isinstance(answer, Failed) and not conforms(answer, rule.returns):
        answer = Failed(f"returns {show(answer):.60}, which is no {type_name(rule.returns)}")
    args = as_record(rule, probe.arguments)
    return Question(
        args=args,
        answer=None if isinstance(answer, Failed) else as_json(answer),
        summary=_one_line(about or summary_of(probe, search.edges, search.pool) or _inline(args)),
        doubt=choice.doubt.text,
        sentence=_deciding_clause(probe, search.edges, sandbox) or choice.doubt.sentence,
        error=answer.reason if isinstance(answer, Failed) else None,
    )


def _deciding_clause(probe: Probe, edges: Sequence[Edge], sandbox: Sandbox) -> str | None:
    """The clause that the input fails or, if it passes, the one that it only just meets."""
    across = [edge.across for edge in edges if edge.probe is probe] + [probe.parent] * probe.flips
    for failing in filter(None, [probe, *across]):
        if failing.run and failing.run.failed:
            at = failing.run.failed.bit_length() - 1
            match sandbox.map(CLAUSES, [probe.arguments]):
                case [[*clauses]] if at < len(clauses) and conforms(clauses[at], tuple[str, bool, str]):
                    sentence, _, detail = clauses[at]
                    return _one_line(sentence, _SENTENCE) + (f" ({_one_line(detail)})" if detail else "")
    return None


def _inline(args: dict[str, Any]) -> str:
    """A long input is shown whole below its summary, so a part of it would add nothing."""
    text = ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in args.items())
    return text if len(text) <= _SUMMARY // 2 else "this input"


def _one_line(text: str, width: int = _SUMMARY) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= width else line[: width - 1] + "…"
