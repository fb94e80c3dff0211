"""Options and output that several commands share."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from selfverify.report.text import printable

if TYPE_CHECKING:
    from pydantic import BaseModel

Constraint = Annotated[str, Option("--constraint", "-c", metavar="NAME", help="The spec's name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="Seeds sampling and test inputs.")]
ModelName = Annotated[
    str | None, Option("--model", help="A model of the endpoint, or a GGUF file. Default: the embedded SmolLM2-1.7B.")
]
BaseUrl = Annotated[str | None, Option(help="An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL.")]
Timeout = Annotated[float, Option(min=0.1, help="Seconds to wait for each of an endpoint's replies.")]
VerifierPath = Annotated[
    str | None, Option("--verifier", help='A Python file, a winner\'s folder or "reference". Default: the winner.')
]


def say(text: str) -> None:
    """Progress and complaints."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


def show_json(result: "BaseModel | None" = None, **more: Any) -> None:
    print(json.dumps((result.model_dump() if result else {}) | more, ensure_ascii=False, default=str), flush=True)
