"""Assertions for pytest, or any other test runner, that say which sentence of a rule failed."""

from typing import Any

from selfverify.runtime.catalogue import Catalogue
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.verdicts import Verdict

VALUE_CHARACTERS = 400
KEPT_SANDBOXES = 16

_started: dict[str, RuleVerifier] = {}  # hundreds of tests share one sandbox, until the verifier changes


def assert_passes(rule: str | RuleVerifier, /, *arguments: Any, **fields: Any) -> Verdict:
    """`rule` is a constraint's name, or what `load` gave. A bad field or failing code raises, as in a call."""
    __tracebackhide__ = True  # pytest shows the test's own line
    loaded = _loaded(rule)
    verdict = loaded(*arguments, **fields)
    _require_applying(loaded, verdict)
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
    _require_applying(loaded, verdict)
    if verdict:
        headline = f'"{loaded.name}" is met, but should not be: {loaded.grader.wording:.{VALUE_CHARACTERS}}'
        raise AssertionError("\n".join([headline, *_record(loaded, arguments, fields)]))
    return verdict


def _require_applying(rule: RuleVerifier, verdict: Verdict) -> None:
    __tracebackhide__ = True
    if not verdict.applies:
        raise AssertionError(f'"{rule.name}" does not apply to this record, so it neither passes nor fails.')


def _loaded(rule: str | RuleVerifier) -> RuleVerifier:
    if not isinstance(rule, str):
        return rule
    catalogue = Catalogue(None, None)
    program = catalogue.program(catalogue.name(rule))
    key = program.model_dump_json()
    if key not in _started:
        if len(_started) == KEPT_SANDBOXES:
            _started.clear()
        _started[key] = RuleVerifier(program)
    return _started[key]


def _record(rule: RuleVerifier, arguments: tuple[Any, ...], fields: dict[str, Any]) -> list[str]:
    given = dict(zip(rule.fields, arguments, strict=False)) | fields
    return [f"  {name} = {value!r:.{VALUE_CHARACTERS}}" for name, value in given.items()]
