"""Compare code with a spec: its examples, its laws and its reference. Passing is evidence, not proof."""

from selfverify.validation.judge import Failure, Judgement, judge
from selfverify.validation.suite import Suite

__all__ = ["Failure", "Judgement", "Suite", "judge"]
