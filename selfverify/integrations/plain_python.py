"""Small changes to a verifier's code, so that it runs as an ordinary module of the user's."""

import ast
import builtins
import io
import itertools
from collections.abc import Iterator

from selfverify._internal.syntax import parse_module
from selfverify.errors import VerifierError
from selfverify.scoring.clauses import APPLIES


def has_scope(code: str) -> bool:
    return any(isinstance(node, ast.FunctionDef) and node.name == APPLIES for node in parse_module(code).body)


def with_quoted_annotations(code: str) -> str:
    """The sandbox ignores annotations, so they may name what the code never imports. As text they do no harm."""
    tree, source = parse_module(code), code.encode()
    starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    for node in sorted(_unsafe_annotations(tree), key=lambda node: (node.lineno, node.col_offset), reverse=True):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        source = source[:start] + repr(ast.unparse(node)).encode() + source[end:]
    return source.decode()


def _unsafe_annotations(tree: ast.Module) -> Iterator[ast.expr]:
    """All but those whose every name is built in, or is imported by then. Dataclasses read some of those."""
    known = set(vars(builtins))
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            known |= {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        for node in ast.walk(statement):
            annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
            if annotation and not isinstance(annotation, ast.Constant) and not _is_evaluable(annotation, known):
                yield annotation
        if isinstance(statement, ast.ClassDef):
            known.add(statement.name)


def _is_evaluable(annotation: ast.expr, known: set[str]) -> bool:
    """Not `"Item" | None`, nor `datetime.date`, whose first name may be the module or the class."""
    for node in ast.walk(annotation):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text or isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id not in known):
            return False
    return True


def without_docstring(code: str) -> str:
    """Ours says not to edit the file, which is now the user's own."""
    try:
        tree = parse_module(code)
    except (SyntaxError, ValueError) as error:
        raise VerifierError(f"The verifier is not Python: {error}.") from None
    if ast.get_docstring(tree) is None or (len(tree.body) > 1 and tree.body[1].lineno == tree.body[0].end_lineno):
        return code
    return "".join(io.StringIO(code).readlines()[tree.body[0].end_lineno :])
