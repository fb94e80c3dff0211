"""How a winner was made, or how a synthesis ended without one."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from pydantic import ConfigDict

from selfverify._internal.base import Root
from selfverify._internal.replacing import replacing
from selfverify.records.files import Stored, read_stored
from selfverify.runtime.lock import TRANSCRIPT
from selfverify.specs import Spec

TRANSCRIPT_FORMAT = 1
FAILURE = "failure.json"


class Event(Stored):
    """One line of a transcript. Each kind of line gives one of the groups of fields below."""

    model_config = ConfigDict(extra="ignore")

    format: int = TRANSCRIPT_FORMAT
    rule: str | None = None  # the task that it belongs to
    # The first line.
    constraint: str | None = None
    model: str | None = None
    seed: int | None = None
    author: str | None = None
    # A round's messages.
    prompt: list[dict[str, str]] = []
    # A sample with its verdict. A failure alone is that of the assembled code, on fresh inputs.
    reply: str | None = None
    code: str | None = None
    duplicate: bool = False
    passed_examples: bool = False
    failure: str | None = None
    # A small model's sample, after edits.
    mended: str | None = None
    edits: tuple[str, ...] = ()
    # An answer by the user or the probe's findings, and the samples that were ruled out.
    fooled_by: tuple[str, ...] = ()
    answered: str | None = None
    refuted: tuple[str, ...] = ()


def as_lines(events: Sequence[Event]) -> str:
    return "".join(json.dumps(event.model_dump(exclude_unset=True)) + "\n" for event in events)


def read_transcript(folder: Path) -> list[Event]:
    """Empty if the winner was copied without it."""
    path = folder / TRANSCRIPT
    return list(read_stored(path, Event, newest=TRANSCRIPT_FORMAT, what="a transcript")) if path.exists() else []


class FailedSynthesis(Stored):
    format: int = TRANSCRIPT_FORMAT
    constraint: str
    error: str
    spec: dict[str, str]


def failure_folder(name: str, root: Root = None) -> Path:
    return Path(root or "") / "runs" / f"{name}.failed"


def save_failure(spec: Spec, events: Sequence[Event], error: str, root: Root = None) -> Path:
    """Replaces that of an earlier run."""
    folder = failure_folder(spec.name, root)
    failure = FailedSynthesis(constraint=spec.name, error=error, spec=spec.texts)
    with replacing(folder / TRANSCRIPT) as staged_events, replacing(folder / FAILURE) as staged_failure:
        staged_events.write_text(as_lines(events), encoding="utf-8")
        staged_failure.write_text(json.dumps(failure.model_dump()) + "\n", encoding="utf-8")
    return folder


def read_failure(folder: Path) -> FailedSynthesis | None:
    path = folder / FAILURE
    found = read_stored(path, FailedSynthesis, newest=TRANSCRIPT_FORMAT, what="a failed synthesis")
    return next(found, None) if path.exists() else None


def forget_failure(name: str, root: Root = None) -> None:
    if ((folder := failure_folder(name, root)) / FAILURE).exists():
        shutil.rmtree(folder)
