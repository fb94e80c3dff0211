"""Run a spec's own Python: reference.py and properties.py. Both are trusted, like a conftest.py.

Each file starts with the names of the same file in the specs that its spec uses.
"""

import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from selfverify._internal.base import digest, read_text
from selfverify._internal.syntax import PARSING
from selfverify.errors import SpecError
from selfverify.specs.load import SPEC_BYTES
from selfverify.specs.model import ENTRY_POINTS, Spec
from selfverify.specs.wiring import Wiring

REFERENCE, PROPERTIES = "reference.py", "properties.py"


def sources(spec: Spec, file: str) -> dict[Path, str]:
    paths = (folder / file for folder in spec.folders.values())
    return {path: read_text(path, limit=SPEC_BYTES) for path in paths if path.exists()}


def file_hashes(spec: Spec, file: str) -> dict[str, str]:
    return {path.parent.name: digest(source) for path, source in sources(spec, file).items()}


def run_file(spec: Spec, file: str, *, own: tuple[str, ...]) -> dict[str, Any]:
    """The names that `file` defines. Those in `own` are not inherited from the specs used."""
    module = ModuleType(f"selfverify_{spec.name}_{file[:-3]}")
    sys.modules[module.__name__] = module  # dataclasses looks up a class's module
    namespace = vars(module)
    for path, source in sources(spec, file).items():
        try:
            with PARSING:  # Hypothesis parses each strategy that the file defines
                exec(compile(source, path, "exec"), namespace)
        except Exception as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            raise SpecError(f"{path}:{line}: {type(error).__name__}: {error}") from None
        if path.parent != spec.folders[spec.name]:
            for name in own:
                namespace.pop(name, None)
    return namespace


class Reference:
    """The reference's functions by name. Entry points that it does not define are wired from its rules."""

    def __init__(self, spec: Spec) -> None:
        self.namespace = run_file(spec, REFERENCE, own=tuple(ENTRY_POINTS))
        self.functions = {name: self.namespace[name] for name in (*spec.rules, *ENTRY_POINTS) if name in self.namespace}
        self.wired: dict[str, Any] = {}
        if spec.conditions:
            wiring = Wiring(spec)
            exec(wiring.render(), self.namespace)  # wired calls look rules up here, where they can be traced
            ready = [entry for entry in spec.entry_points if wiring.rules_of(entry) <= self.functions.keys()]
            self.wired = {name: self.namespace[name] for name in ready + ["failed_condition"] * ("check" in ready)}
        elif spec.entry and spec.rules.keys() <= self.functions.keys():
            self.wired = {spec.entry: self.functions[spec.entry]}
        self.functions = self.wired | self.functions
        self.complete = all(name in self.functions for name in spec.entry_points)
