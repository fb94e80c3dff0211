"""Question answering as programming: Parse, gather passages, Extract, then Check and Match."""

from selfverify.qaap.pipeline import Answer, Pipeline, ask

__all__ = ["Answer", "Pipeline", "ask"]
