"""Turn a rule written in English into a tested, sandboxed verifier, and answer questions with it.

Names are imported when first used, so that using a verifier loads neither Hypothesis nor the model stack.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selfverify.api.diffing import diff as diff
    from selfverify.api.probing import probe as probe
    from selfverify.api.reports import write_labelling_page as write_labelling_page
    from selfverify.api.reports import write_report as write_report
    from selfverify.api.scoring import score as score
    from selfverify.api.sets import SetResult as SetResult
    from selfverify.api.sets import synthesize_policy as synthesize_policy
    from selfverify.api.sets import synthesize_rows as synthesize_rows
    from selfverify.errors import InputError as InputError
    from selfverify.errors import ModelError as ModelError
    from selfverify.errors import SelfverifyError as SelfverifyError
    from selfverify.errors import SpecError as SpecError
    from selfverify.errors import SynthesisError as SynthesisError
    from selfverify.errors import UncheckedSentences as UncheckedSentences
    from selfverify.errors import VerifierError as VerifierError
    from selfverify.evaluation.audits import audit as audit
    from selfverify.evaluation.metrics import Summary as Summary
    from selfverify.evaluation.runs import evaluate as evaluate
    from selfverify.evaluation.verifiers import Verifiers as Verifiers
    from selfverify.integrations.assertions import assert_fails as assert_fails
    from selfverify.integrations.assertions import assert_passes as assert_passes
    from selfverify.integrations.rewards import reward as reward
    from selfverify.integrations.standalone import export as export
    from selfverify.llm import Profile as Profile
    from selfverify.llm import connect as connect
    from selfverify.qaap.cases import Case as Case
    from selfverify.qaap.cases import Passage as Passage
    from selfverify.qaap.pipeline import ask as ask
    from selfverify.qaap.results import Answer as Answer
    from selfverify.qaap.results import Audit as Audit
    from selfverify.qaap.results import Result as Result
    from selfverify.review.diff_results import Diff as Diff
    from selfverify.review.probe.findings import Finding as Finding
    from selfverify.review.probe.findings import ProbeResult as ProbeResult
    from selfverify.review.question import Question as Question
    from selfverify.runtime.listing import inventory as inventory
    from selfverify.scoring.pass_rates import ScoreSummary as ScoreSummary
    from selfverify.scoring.rules import RuleVerifier as RuleVerifier
    from selfverify.scoring.rules import load as load
    from selfverify.scoring.verdicts import Verdict as Verdict
    from selfverify.specs.drafting import new_spec as new_spec
    from selfverify.synthesis.loop import synthesize as synthesize
    from selfverify.synthesis.prompts import one_shot_prompt as one_shot_prompt
    from selfverify.synthesis.validating import adopt as adopt
    from selfverify.synthesis.validating import relock as relock
    from selfverify.synthesis.validating import retest as retest
    from selfverify.synthesis.validating import validate as validate

_HOMES = {
    "api.diffing": "diff",
    "api.probing": "probe",
    "api.reports": "write_report write_labelling_page",
    "api.scoring": "score",
    "api.sets": "synthesize_policy synthesize_rows SetResult",
    "errors": "InputError ModelError SelfverifyError SpecError SynthesisError VerifierError UncheckedSentences",
    "evaluation.audits": "audit",
    "evaluation.metrics": "Summary",
    "evaluation.runs": "evaluate",
    "evaluation.verifiers": "Verifiers",
    "integrations.assertions": "assert_fails assert_passes",
    "integrations.rewards": "reward",
    "integrations.standalone": "export",
    "llm": "Profile connect",
    "qaap.cases": "Case Passage",
    "qaap.pipeline": "ask",
    "qaap.results": "Answer Audit Result",
    "review.diff_results": "Diff",
    "review.probe.findings": "ProbeResult Finding",
    "review.question": "Question",
    "runtime.listing": "inventory",
    "scoring.pass_rates": "ScoreSummary",
    "scoring.rules": "RuleVerifier load",
    "scoring.verdicts": "Verdict",
    "specs.drafting": "new_spec",
    "synthesis.loop": "synthesize",
    "synthesis.prompts": "one_shot_prompt",
    "synthesis.validating": "adopt relock retest validate",
}
if not TYPE_CHECKING:  # a type checker reads the imports above, and so still sees a misspelt name
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"selfverify.{home}"), name)
        raise AttributeError(f"module 'selfverify' has no attribute {name!r}")
