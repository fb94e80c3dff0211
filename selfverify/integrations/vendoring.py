"""Copy the code that reads records into an exported module, so that it reads them as selfverify does.

Each of our modules becomes a function that returns its names, which keeps them apart from the verifier's own.
"""

import ast
import dataclasses
import importlib
import inspect
from collections.abc import Collection

from selfverify.records.types import fields_of, may_be_missing, records_in, type_name
from selfverify.scoring.clauses import APPLIES
from selfverify.specs import Rule

PACKAGE = "selfverify"

_READING = """

# The rule ends here. The rest reads a raw record by the fields' types, as selfverify does, and then calls it.


{vendored}

def _reading(tested):
    import ast
    import functools

    types, records = {types}, {{}}

    def parsed(text):
        return types.parse_type(ast.parse(text, mode="eval").body, records)

    for name, (fields, optional) in {records!r}.items():
        kinds = {{key: parsed(text) for key, text in fields.items()}}
        records[name] = types.record_type(name, kinds, frozenset(optional))
    fields = {{name: parsed(text) for name, text in {fields!r}.items()}}
    reader = {reader}.RecordReader(fields, {settings})

    @functools.wraps(tested)
    def rule(*arguments, **given):
        record = dict(zip(fields, arguments)) | given
        missing = [name for name in fields if not {columns}.FieldSources().finds(name, [record])]
        if missing or len(arguments) > len(fields):
            raise TypeError(f"{name} takes {{', '.join(fields)}}")
        try:
            values = reader.read_one(record)
        except {values}.CutOff:
            return {cut_off}
        except {values}.BadValue as problem:
            raise ValueError(problem.described) from None
        return {result}

    return rule


{name} = _reading({name})
"""
_VENDORED = {name: f"selfverify.records.{name}" for name in ("types", "values", "columns", "reader")}
_USED = ("parse_type", "record_type", "RecordReader", "FieldSources", "CutOff", "BadValue")


def reading(rule: Rule, may_not_apply: bool) -> str:
    """Source that follows a verifier's, and makes its entry point take raw records."""
    reader = rule.reader
    settings = {each.name: getattr(reader, each.name) for each in dataclasses.fields(reader) if each.name != "fields"}
    records = {}
    for record in records_in(*reader.fields.values()):
        fields = {key: type_name(kind) for key, kind in (fields_of(record) or {}).items()}
        records[type_name(record)] = fields, [key for key in fields if may_be_missing(record, key)]
    return _READING.format(
        vendored=_vendored(_VENDORED.values(), _USED),
        name=rule.name,
        records=records,
        fields={name: type_name(kind) for name, kind in reader.fields.items()},
        settings=", ".join(f"{name}={value!r}" for name, value in settings.items()),
        result=f"tested(*values) if {APPLIES}(*values) else None" if may_not_apply else "tested(*values)",
        cut_off=False if rule.returns is bool else None,
        **{name: _namespace_of(module) for name, module in _VENDORED.items()},
    )


def _namespace_of(module: str) -> str:
    """The exported module's variable that stands for one of ours."""
    return "_" + module.replace(".", "_")


def _vendored(modules: Collection[str], used: Collection[str]) -> str:
    """Source that needs only the standard library: what the names in `used` reach, from those modules."""
    bodies: dict[str, list[ast.stmt]] = {}
    for module in modules:
        _collect(module, bodies)
    needed = _reached([statement for body in bodies.values() for statement in body], set(used))
    parts = []
    for module, body in bodies.items():
        kept = [statement for statement in body if _defined(statement) & needed]
        (function,) = ast.parse("def _load():\n    import types\n    return types.SimpleNamespace(**locals())").body
        assert isinstance(function, ast.FunctionDef)
        function.body[:0] = kept
        parts.append(f"{ast.unparse(function)}\n\n\n{_namespace_of(module)} = _load()\n")
    return "\n\n".join(parts)


def _collect(module: str, bodies: dict[str, list[ast.stmt]]) -> None:
    """Adds the module after those that it imports, with one statement for each name that it imports."""
    if module in bodies:
        return
    body: list[ast.stmt] = []
    for statement in ast.parse(inspect.getsource(importlib.import_module(module))).body:
        match statement:
            case ast.ImportFrom(module=str(source), names=aliases) if source.startswith(PACKAGE):
                body += [_our_import(source, alias, bodies) for alias in aliases]
            case ast.ImportFrom(module=str(source), names=aliases):
                body += [ast.ImportFrom(source, [alias], 0) for alias in aliases]
            case ast.Import(names=[ast.alias(name="typing_extensions")]):
                body.append(ast.Import([ast.alias("typing", "typing_extensions")]))
            case _:
                body.append(statement)
    bodies[module] = body


def _our_import(source: str, alias: ast.alias, bodies: dict[str, list[ast.stmt]]) -> ast.stmt:
    is_module = inspect.ismodule(getattr(importlib.import_module(source), alias.name))
    module = f"{source}.{alias.name}" if is_module else source
    _collect(module, bodies)
    value = _namespace_of(module) if is_module else f"{_namespace_of(module)}.{alias.name}"
    return ast.parse(f"{alias.asname or alias.name} = {value}").body[0]


def _reached(statements: list[ast.stmt], names: set[str]) -> set[str]:
    """Those names, the names that their definitions mention, and so on."""
    waiting = [(_defined(statement), _mentioned(statement)) for statement in statements]
    while new := {name for defined, mentioned in waiting if defined & names for name in mentioned} - names:
        names = names | new
    return names


def _defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _mentioned(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    variables = {node.id for node in nodes if isinstance(node, ast.Name)}
    return variables | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
