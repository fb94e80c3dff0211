"""Read how a winner was made."""

from pathlib import Path

from pydantic import ConfigDict

from selfverify._base import Frozen
from selfverify.errors import InputError
from selfverify.verifiers.lock import TRANSCRIPT
from selfverify.verifiers.records import read_records

TRANSCRIPT_FORMAT = 1


class Step(Frozen):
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
    steps = []
    for record in read_records(folder / TRANSCRIPT) if (folder / TRANSCRIPT).exists() else ():
        try:
            step = Step.model_validate(record.data)
        except ValueError:
            step = None
        if step is None or step.format > TRANSCRIPT_FORMAT:
            raise InputError(f"{folder / TRANSCRIPT}:{record.line}: not a transcript that this release can read.")
        steps.append(step)
    return steps
