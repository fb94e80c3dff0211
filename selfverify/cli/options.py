"""Options and output that several commands share."""

import inspect
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from selfverify.report.text import printable

if TYPE_CHECKING:
    from pydantic import BaseModel

    from selfverify.llm import Client

Constraint = Annotated[str, Option("--constraint", "-c", metavar="NAME", help="The spec's name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="Seeds sampling and test inputs.")]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        help="A model of the endpoint, a GGUF file, or a name for --model-command. Where a model is needed and none "
        "is named, the embedded SmolLM2-1.7B.",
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
    str | None,
    Option("--verifier", help='A Python file, a folder in generated, or "reference". Default: the locked one.'),
]


@dataclass(frozen=True)
class ModelOptions:
    model: ModelName = None
    base_url: BaseUrl = None
    model_command: ModelCommand = None
    profile: ProfileName = None
    timeout: Timeout = 600

    def connect(self) -> "Client":
        from selfverify.llm import connect

        return connect(
            self.model,
            base_url=self.base_url,
            command=self.model_command,
            profile=self.profile,
            timeout=self.timeout,
            progress=True,
        )


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter. Typer has no groups, so it is shown the fields."""
    groups: dict[str, Any] = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            shown += inspect.signature(parameter.annotation).parameters.values()
        else:
            shown.append(parameter)

    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    by_name = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    run.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    return run


def say(text: str) -> None:
    """Progress and complaints."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


def show_json(result: "BaseModel | None" = None, **more: Any) -> None:
    print(json.dumps((result.model_dump() if result else {}) | more, ensure_ascii=False, default=str), flush=True)
