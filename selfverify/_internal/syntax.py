"""Parse Python source from any thread. Nothing is executed."""

import ast
import contextlib
import threading
import warnings

PARSING = threading.RLock()
"""Held by whatever parses Python, Hypothesis included.

Python 3.11 counts the depth of a tree in state that all threads share, and raises SystemError when two collide.
"""
RETRIES = 3  # for a collision with a thread that is not ours


def parse_module(source: str) -> ast.Module:
    """Raises SyntaxError, whatever is wrong with the source."""
    with PARSING, warnings.catch_warnings(action="ignore"):
        try:
            for _ in range(RETRIES):
                with contextlib.suppress(SystemError):
                    return ast.parse(source)
            return ast.parse(source)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "too deeply nested") from None


def parse_expression(source: str) -> ast.expr:
    match parse_module(source.strip()).body:
        case [ast.Expr(value)]:
            return value
    raise SyntaxError("not an expression")
