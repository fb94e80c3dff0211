"""Whether rules over records give the same results in the sandbox as in plain Python.

    python benchmarks/sandbox_rules.py RULES

RULES has a folder for each rule, with `right.py`, `test.jsonl` and perhaps `wrong*.py`. Every function also runs in
this process, so give it only code that you trust.
"""

import json
import re
import sys
from datetime import date, datetime
from pathlib import Path
from typing import Any

from selfverify_sandbox.host import Sandbox

Calls = list[tuple[Any, ...]]


def typed(value: Any) -> Any:
    """Dates and times reach a verifier as objects."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, str) and (found := re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?", value)):
        return datetime.fromisoformat(value) if found[1] else date.fromisoformat(value)
    return value


def read_calls(folder: Path) -> Calls:
    with (folder / "test.jsonl").open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [tuple(typed(value) for name, value in record.items() if name != "expected") for record in records]


def differences(file: Path, calls: Calls) -> int:
    code, name = file.read_text(encoding="utf-8"), file.parent.name
    with Sandbox(code) as sandbox:
        results = sandbox.map(name, calls)
    plain: dict[str, Any] = {}
    exec(code, plain)
    return sum(result != plain[name](*arguments) for arguments, result in zip(calls, results, strict=True))


def main() -> None:
    files = sorted([*Path(sys.argv[1]).glob("*/right.py"), *Path(sys.argv[1]).glob("*/wrong*.py")])
    made = differing = 0
    for file in files:
        calls = read_calls(file.parent)
        if found := differences(file, calls):
            print(f"{file}: {found} results differ")
        made, differing = made + len(calls), differing + found
    print(f"{len(files)} functions, {made:,} calls: {differing} results differ.")


if __name__ == "__main__":
    main()
