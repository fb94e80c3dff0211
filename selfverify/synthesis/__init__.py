"""Have a model write a verifier, test it, and lock the winner."""

from selfverify.synthesis.interview import Question
from selfverify.synthesis.loop import synthesize
from selfverify.synthesis.prompts import one_shot_prompt
from selfverify.synthesis.validating import Validation, adopt, relock, retest, validate

__all__ = ["Question", "Validation", "adopt", "one_shot_prompt", "relock", "retest", "synthesize", "validate"]
