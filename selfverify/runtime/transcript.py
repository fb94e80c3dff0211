"""Read how a winner was made."""

from pathlib import Path

from pydantic import ConfigDict

from selfverify._records import Stored, read_stored
from selfverify.runtime.lock import TRANSCRIPT

TRANSCRIPT_FORMAT = 1


class Step(Stored):
    """One line of a transcript: a sample with its verdict, an answer by the user, or a failure on fresh inputs."""

    model_config = ConfigDict(extra="ignore")

    format: int = TRANSCRIPT_FORMAT
    rule: str | None = None
    code: str | None = None
    duplicate: bool = False
    passed_examples: bool = False
    failure: str | None = None
    answered: str | None = None
    refuted: tuple[str, ...] = ()  # the samples that the answer ruled out


def read_transcript(folder: Path) -> list[Step]:
    """Empty if the winner was copied without it."""
    path = folder / TRANSCRIPT
    return list(read_stored(path, Step, newest=TRANSCRIPT_FORMAT, what="a transcript")) if path.exists() else []
