"""Score the pipeline, and baselines beside it, on case files and public data sets."""

from selfverify.evaluation.metrics import Summary
from selfverify.evaluation.runs import evaluate

__all__ = ["Summary", "evaluate"]
