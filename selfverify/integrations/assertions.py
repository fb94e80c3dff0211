"""Assertions for pytest, or any other test runner, that say which sentence of a rule failed."""

import functools
from typing import Any

from selfverify.runtime.catalogue import Catalogue, Program
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.verdicts import Verdict

VALUE_CHARACTERS = 400


def assert_passes(rule: str | RuleVerifier, /, *arguments: Any, **fields: Any) -> Verdict:
    """`rule` is a constraint's name, or what `load` gave. A bad field or failing code raises, as in a call."""
    __tracebackhide__ = True  # pytest shows the test's own line
    loaded = _loaded(rule)
    verdict = loaded(*arguments, **fields)
    if not verdict:
        unmet = [clause for clause in verdict.clauses if not clause.met]
        lines = [f'"{loaded.name}" is not met: {unmet[0]}', *(f"and: {clause}" for clause in unmet[1:])]
        raise AssertionError("\n".join([*lines, *_record(loaded, arguments, fields)]))
    return verdict


def assert_fails(rule: str | RuleVerifier, /, *arguments: Any, **fields: Any) -> Verdict:
    """An error is not a failure: it raises. The verdict is returned, so that a test can look at its reason."""
    __tracebackhide__ = True
    loaded = _loaded(rule)
    verdict = loaded(*arguments, **fields)
    if verdict:
        headline = f'"{loaded.name}" is met, but should not be: {loaded.grader.wording}'
        raise AssertionError("\n".join([headline, *_record(loaded, arguments, fields)]))
    return verdict


def _loaded(rule: str | RuleVerifier) -> RuleVerifier:
    if not isinstance(rule, str):
        return rule
    catalogue = Catalogue(None, None)
    return _started(catalogue.program(catalogue.name(rule)).model_dump_json())


@functools.lru_cache(16)
def _started(program: str) -> RuleVerifier:
    """Hundreds of tests share one sandbox, until the winner changes."""
    return RuleVerifier(Program.model_validate_json(program))


def _record(rule: RuleVerifier, arguments: tuple[Any, ...], fields: dict[str, Any]) -> list[str]:
    given = dict(zip(rule.fields, arguments, strict=False)) | fields
    return [f"  {name} = {value!r:.{VALUE_CHARACTERS}}" for name, value in given.items()]
