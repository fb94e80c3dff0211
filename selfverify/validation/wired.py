"""With no reference, an entry point must still give what the wiring makes of the code's own rules."""

from collections.abc import Callable
from typing import Any

from selfverify.specs.wiring import Wiring
from selfverify.validation.suite import Suite, Trial
from selfverify_sandbox.host import Failed, Sandbox


class _RuleFailed(Exception):
    pass


def wired_trials(sandbox: Sandbox, suite: Suite, entry: str) -> list[Trial]:
    """The entry point's trials, each with the wiring's result. The wiring is ours; every rule runs in the sandbox."""
    spec, reference = suite.spec, suite.reference.functions
    namespace = {name: reference.get(name) or _sandboxed(sandbox, name) for name in spec.rules}
    exec(Wiring(spec).render(), namespace)
    trials = []
    for trial in suite.trials(entry):
        try:
            trials.append(trial._replace(expected=namespace[entry](*trial.arguments)))
        except _RuleFailed as failed:
            if not spec.rules[failed.args[0]].is_paragraph:  # see Suite.may_be_invalid
                trials.append(trial)
        except (ValueError, TypeError, AttributeError):  # a reference's rule, given what Check would have dropped
            continue
    return trials


def _sandboxed(sandbox: Sandbox, rule: str) -> Callable[..., Any]:
    results: dict[str, Any] = {}

    def call(*arguments: Any) -> Any:
        if (key := repr(arguments)) not in results:
            (results[key],) = sandbox.map(rule, [arguments])
        if isinstance(results[key], Failed):
            raise _RuleFailed(rule)
        return results[key]

    return call
