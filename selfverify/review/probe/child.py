"""The process that holds a user's checker: it imports it, confines itself, and answers calls.

It is run as a script and imports nothing of selfverify, so that it starts quickly.
"""

import ast
import contextlib
import functools
import importlib
import importlib.util
import inspect
import numbers
import os
import pickle
import re
import site
import sys
import tempfile
import traceback
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from selfverify_sandbox import lockdown, wire

_MEMORY = 2 << 30
_SYSTEM = "/usr /lib /lib64 /bin /nix/store /etc/ld.so.cache /etc/localtime /proc/self /sys/devices/system /dev/urandom"
_SECRET = re.compile("KEY|TOKEN(?!IZER)|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_SCORES = ("score", "reward", "value", "passed", "is_correct")  # the attribute of a result object that counts
_LONGEST = 1000


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # what the checker prints must not pass for a reply
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)

    def answer(work: Callable[[], Any]) -> None:
        try:
            results, failure = [wire.dumps(work())], None
        except BaseException as error:
            results, failure = [], _reason(error)
        replies.write(wire.reply_line(results, failure, None, True, 0.0))
        replies.flush()

    setup = pickle.loads(wire.next_request(requests))
    lockdown.die_with_parent(setup["parent"])
    checker = Checker()
    answer(functools.partial(checker.load, setup))
    while request := wire.next_request(requests):
        answer(functools.partial(checker.call, *pickle.loads(request)))


class Checker:
    def load(self, setup: dict[str, Any]) -> dict[str, Any]:
        module = _imported(setup["place"], setup["scratch"])
        function = _found(module, setup["name"])
        signature = inspect.signature(function)
        about = {
            "parameters": [
                [each.name, each.kind.name, each.default is not each.empty] for each in signature.parameters.values()
            ],
            "source": _source(function, module),
            "is_inspect_scorer": list(signature.parameters) == ["state", "target"],
        }
        self._function = _inspect_scorer(function) if about["is_inspect_scorer"] else function
        return about | {"missing_layers": _confine(setup["scratch"]) if setup["confined"] else {}}

    def call(self, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        result = self._function(*arguments, **keywords)
        if inspect.isawaitable(result):
            import asyncio

            result = asyncio.run(_awaited(result))
        return _plain(result)


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def _imported(place: str, scratch: str) -> ModuleType:
    sys.argv = [place]
    if not place.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
        return importlib.import_module(place)
    file = Path(place).resolve()
    sys.path.append(str(Path.cwd()))
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    sys.path.insert(0, str(top))
    if top != file.parent and re.search(rb"(?m)^\s*from \.", file.read_bytes()):
        return importlib.import_module(".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__"))
    # By itself, since its package may import a whole trainer.
    sys.path.append(str(file.parent))
    name = file.stem if top == file.parent and file.stem not in sys.modules else f"{file.stem}_under_probe"
    if name != file.stem:  # a process that the checker spawns looks it up by that name
        with contextlib.suppress(OSError):
            Path(scratch, f"{name}.py").symlink_to(file)
        sys.path.append(scratch)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _found(module: ModuleType, name: str) -> Callable[..., Any]:
    """`name` may be an expression, such as `match(numeric=True)`. It is the user's own, like the module."""
    first = re.split(r"\W", name)[0]
    if not hasattr(module, first):
        defined = [key for key, value in vars(module).items() if inspect.isfunction(value) and key[0] != "_"]
        raise LookupError(f'it has no "{first}". Its functions: {", ".join(defined[:30]) or "none"}')
    function = eval(name, vars(module) | {first: getattr(module, first)})
    info = getattr(function, "__registry_info__", None)
    if getattr(info, "type", None) == "scorer" and not inspect.iscoroutinefunction(function):
        function = function()  # Inspect's @scorer decorates a factory
    if not callable(function):
        raise LookupError(f'"{name}" is not a function')
    return function  # type: ignore[no-any-return]


def _source(function: Any, module: ModuleType) -> str:
    """The function, with the definitions of its file that it leads to."""
    function = inspect.unwrap(function.func if isinstance(function, functools.partial) else function)
    named = function if hasattr(function, "__qualname__") else type(function)
    try:
        text = inspect.getsource(inspect.getmodule(named) or module)
    except (OSError, TypeError):
        return ""
    statements = ast.parse(text).body
    wanted, kept = {named.__qualname__.partition(".")[0]}, set[ast.stmt]()
    while more := [node for node in statements if node not in kept and _defined(node) & wanted]:
        kept.update(more)
        wanted |= {part.id for node in more for part in ast.walk(node) if isinstance(part, ast.Name)}
    lines = text.split("\n")
    return "\n\n".join("\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in statements if node in kept)


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    parts = list(ast.walk(node))
    imported = {(part.asname or part.name).partition(".")[0] for part in parts if isinstance(part, ast.alias)}
    return imported | {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def _inspect_scorer(scorer: Callable[..., Any]) -> Callable[..., Any]:
    from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
    from inspect_ai.scorer import Target, value_to_float
    from inspect_ai.solver import TaskState, multiple_choice

    async def score(reply: str, prompt: str, target: Any, record: dict[str, Any]) -> float | None:
        async def generate(state: TaskState, *_: Any, **__: Any) -> TaskState:
            state.output = ModelOutput.from_content("mockllm/model", reply)
            state.messages.append(state.output.message)
            return state

        gold = Target(list(map(str, target)) if isinstance(target, list) else str(target))
        metadata = record | (record.get("metadata") or {})
        messages: list[Any] = [ChatMessageUser(content=prompt)]
        choices = record.get("choices")
        state = TaskState(ModelName("mockllm/model"), 1, 1, prompt, messages, gold, choices, metadata=metadata)
        # It is the solver that reads a choice from the reply.
        state = await (multiple_choice()(state, generate) if choices else generate(state))
        result = await scorer(state, gold)
        value = result and result.value
        if isinstance(value, Mapping):
            value = next(iter(value.values()))
        return None if value is None else value_to_float()(value)

    return score


def _confine(scratch: str) -> dict[str, str]:
    """The layers that did not take hold, and why."""
    for name in [name for name in os.environ if _SECRET.search(name)]:
        del os.environ[name]
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    sys.dont_write_bytecode = True
    python = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *filter(None, sys.path)]
    loaded = {vars(module).get("__file__") for name, module in list(sys.modules.items()) if "." not in name and module}
    packages = [str(Path(file).parent) for file in loaded if isinstance(file, str)]  # an editable install is elsewhere
    installed = [Path(folder) for folder in os.environ["PYTHONPATH"].split(os.pathsep) if Path(folder).is_dir()]
    packages += [str(entry) for folder in installed for entry in folder.iterdir() if entry.is_symlink()]
    data = [os.environ.get("NLTK_DATA") or str(Path.home() / "nltk_data")]
    readable = [*_SYSTEM.split(), *python, *set(packages), *data]
    missing = lockdown.confine(readable, [scratch, os.devnull, "/dev/shm"], _MEMORY)
    return {layer: reason for layer, (reason, _) in missing.items()}


def _plain(value: Any) -> Any:
    """A result as JSON would hold it."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value[:_LONGEST]
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's
        return _plain(value.tolist())
    if isinstance(value, numbers.Number):
        return int(value) if isinstance(value, int) else float(value)  # type: ignore[arg-type]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value[:_LONGEST]]
    if name := next((name for name in _SCORES if hasattr(value, name)), None):
        return _plain(getattr(value, name))
    return True if isinstance(value, re.Match) else repr(value)[:_LONGEST]


def _reason(error: BaseException) -> str:
    message = "(no message)"
    with contextlib.suppress(Exception):
        message = " ".join(str(error).split())[:300]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in frames if frame.filename.endswith(".py") and not frame.filename.startswith(_STDLIB)]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"raises {type(error).__name__}: {message}{where}"


_STDLIB = tuple(str(Path(os.__file__).with_name(name)) for name in ("asyncio", "importlib", "json", "re", "fractions"))

if __name__ == "__main__":
    main()
