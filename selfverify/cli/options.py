"""Options and output that several commands share."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from selfverify.report.text import printable

if TYPE_CHECKING:
    from pydantic import BaseModel

    from selfverify.llm import Client

Constraint = Annotated[str, Option("--constraint", "-c", metavar="NAME", help="The spec's name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="Seeds sampling and test inputs.")]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        help="A model of the endpoint, a GGUF file, or a name for --model-command. Default: the embedded SmolLM2-1.7B.",
    ),
]
ModelCommand = Annotated[
    str | None,
    Option(
        "--model-command",
        metavar="CMD",
        help="A program that reads a prompt on stdin and prints a reply. Default: SELFVERIFY_MODEL_COMMAND.",
    ),
]
ProfileName = Annotated[
    str | None,
    Option(
        "--profile",
        metavar="capable|small",
        help="What the model can do. Default: small for an embedded model, else capable.",
    ),
]
BaseUrl = Annotated[str | None, Option(help="An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL.")]
Timeout = Annotated[float, Option(min=0.1, help="Seconds to wait for each reply of an endpoint or a command.")]
VerifierPath = Annotated[
    str | None, Option("--verifier", help='A Python file, a winner\'s folder or "reference". Default: the winner.')
]


def connect_model(
    model: str | None, base_url: str | None, model_command: str | None, profile: str | None, timeout: float
) -> "Client":
    """The model that the options of these names describe."""
    from selfverify.llm import connect

    return connect(model, base_url=base_url, command=model_command, profile=profile, timeout=timeout, progress=True)


def say(text: str) -> None:
    """Progress and complaints."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


def show_json(result: "BaseModel | None" = None, **more: Any) -> None:
    print(json.dumps((result.model_dump() if result else {}) | more, ensure_ascii=False, default=str), flush=True)
