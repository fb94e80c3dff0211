"""Compare code with a spec: its examples, its laws and its reference. Passing is evidence, not proof."""

from selfverify.validation.judge import Failure, Verdict, judge
from selfverify.validation.suite import Suite

__all__ = ["Failure", "Suite", "Verdict", "judge"]
