"""Find the Python in a file or a chat reply. Nothing is executed."""

import ast
import re
import textwrap
from pathlib import Path

from selfverify._internal.syntax import parse_module
from selfverify._internal.thinking import without_thinking
from selfverify.errors import InputError
from selfverify.records.files import open_text
from selfverify_sandbox.host import Limits

_FENCED = re.compile(
    r"^[ \t]*(```+|~~~+)[ \t]*([\w+-]*)[^\n]*\n(.*?)(?:^[ \t]*\1|\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE
)
_STARTS_CODE = re.compile(r"^(def |import \w|from [\w.]+ import )", re.MULTILINE)


def parse(source: str) -> ast.Module | None:
    if len(source) > Limits.source:
        return None
    try:
        return parse_module(source)
    except SyntaxError:
        return None


def code_in(text: str) -> str:
    """A Python file as it is; of a reply, the blocks that define something. Broken code is kept, to be refused."""
    if len(text) > Limits.source or parse(text):
        return text
    text = without_thinking(text).rstrip().rstrip("`")  # a small model may close its fence with two backticks
    if wanted := [block for block in code_blocks(text) if _defines(block)]:
        return "\n\n".join(block.strip("\n") + "\n" for block in wanted)
    start = _STARTS_CODE.search(text)  # copying from a chat window loses the fences
    if not start:
        return ""
    code = text[start.start() :]
    for prose in re.finditer(r"^[A-Z*][^\n=(]* \w+ \w+", code, re.MULTILINE):
        if parse(code[: prose.start()]):
            return code[: prose.start()].rstrip() + "\n"
    return code


def code_blocks(text: str) -> list[str]:
    """The fenced blocks of a reply that may be Python. The last need not be closed."""
    return [
        textwrap.dedent(body)
        for _, language, body in _FENCED.findall(text.replace("\r\n", "\n"))
        if language.lower() in ("", "py", "python", "python3")
    ]


def _defines(block: str) -> bool:
    """False for a block that only shows how to use the code."""
    if re.search(r"^(def|class) ", block, re.MULTILINE):
        return True
    tree = parse(block)
    calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)] if tree else []
    return bool(tree and _STARTS_CODE.search(block)) and not any(isinstance(call, ast.Name) for call in calls)


def read_reply(path: Path) -> str:
    """A verifier's file, or stdin for `-`. Reading stops well past the sandbox's limit, which then refuses it."""
    with open_text(path) as file:
        text = file.read(4 * Limits.source)
    if "\0" in text or re.search("[\udc80-\udcff]", text):
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    return text
