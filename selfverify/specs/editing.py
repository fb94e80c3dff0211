"""The two ways in which selfverify writes to a spec: starting one, and adding an example that the user gave."""

import re
from pathlib import Path

from selfverify._base import Root, file_errors
from selfverify.errors import InputError
from selfverify.specs.load import NAME, SIDES, folders
from selfverify.specs.model import Example, Spec


@file_errors()
def new_spec(name: str, *, plain: bool = False, root: Root = None) -> Path:
    """Write a commented spec.md that already works, and return its path."""
    if not NAME.fullmatch(name) or name in SIDES:
        raise InputError(f'"{name}" cannot name a spec. Use a letter, then letters, digits, _ or -.')
    if taken := next((folder for known, folder in folders(root).items() if known.lower() == name.lower()), None):
        raise InputError(f"{taken} already exists. Choose another name.")
    path = Path(root or "") / "specs" / name / "spec.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    starter = Path(__file__).with_name("starters") / ("plain.md" if plain else "constraint.md")
    path.write_text(starter.read_text(encoding="utf-8").replace("NAME", name), encoding="utf-8")
    return path


def add_example(spec: Spec, example: Example) -> None:
    """Put it after its rule's last example. The rest of the file, BOM and line endings included, stays as it is."""
    rule = spec.rules[example.rule]
    path = (spec.folders[rule.spec] / "spec.md").resolve()
    lines = path.read_bytes().splitlines(keepends=True)
    after = int(rule.examples[-1].where.rpartition(":")[2])
    ending = found[0] if (found := re.search(rb"\r\n?|\n", lines[0])) else b"\n"
    lines[after - 1] = lines[after - 1].rstrip(b"\r\n") + ending + f"- {example}".encode() + ending
    staged = path.with_name("spec.md.new")
    staged.write_bytes(b"".join(lines))
    staged.replace(path)
