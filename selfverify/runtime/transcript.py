"""How a winner was made, or how a synthesis ended without one."""

import json
import shutil
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from selfverify._internal.base import Root
from selfverify.records.files import Stored, read_stored
from selfverify.runtime.lock import TRANSCRIPT
from selfverify.specs import Spec

TRANSCRIPT_FORMAT = 1
FAILURE = "failure.json"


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


class FailedSynthesis(Stored):
    format: int = TRANSCRIPT_FORMAT
    constraint: str
    error: str
    spec: dict[str, str]


def failure_folder(name: str, root: Root = None) -> Path:
    return Path(root or "") / "runs" / f"{name}.failed"


def save_failure(spec: Spec, records: list[dict[str, Any]], error: str, root: Root = None) -> Path:
    """Replaces that of an earlier run."""
    folder = failure_folder(spec.name, root)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / TRANSCRIPT).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    failure = FailedSynthesis(constraint=spec.name, error=error, spec=spec.texts)
    (folder / FAILURE).write_text(json.dumps(failure.model_dump()) + "\n", encoding="utf-8")
    return folder


def read_failure(folder: Path) -> FailedSynthesis | None:
    path = folder / FAILURE
    found = read_stored(path, FailedSynthesis, newest=TRANSCRIPT_FORMAT, what="a failed synthesis")
    return next(found, None) if path.exists() else None


def forget_failure(name: str, root: Root = None) -> None:
    if ((folder := failure_folder(name, root)) / FAILURE).exists():
        shutil.rmtree(folder)
