"""The time and memory of our own code on a changelog, and on one ten times as long. A stand-in reads at no cost.

python benchmarks/corpus_scale.py [ENTRIES]
"""

import json
import os
import re
import sys
import tempfile
import time
import tracemalloc
from datetime import date, timedelta
from pathlib import Path

import selfverify
from selfverify.llm import Reply, Request
from selfverify.report.text import table

PARTS = {"entity": "Vesk", "relation": "version", "answer_key": "object", "others": [], "events": True}
QUESTIONS = {
    "How many versions of Vesk were released since 1990?": {"constraint": "tally", "of": "events"},
    "Which version of Vesk was the last released before 2100?": {"constraint": "ordinal", "position": -1},
}


class StandIn:
    name = "stand-in"

    def complete(self, request: Request) -> list[Reply]:
        task = request.messages[-1].content
        if constraint := QUESTIONS.get(task.rpartition("Question: ")[2].strip()):
            return [Reply(text=json.dumps(PARTS | {"constraints": [constraint]}))]
        found = re.findall(r"Vesk (1\.\d+).*?Released on (\S+)", task, re.DOTALL)
        return [Reply(text=json.dumps({"facts": [{"answer": version, "time": day} for version, day in found]}))]


def changelog(entries: int) -> str:
    changes = "  * Starts faster when the cache is cold.\n" * 6
    days = (date(2000, 1, 1) + timedelta(days=number) for number in range(entries))
    return "".join(f"Vesk 1.{number}\n\n{changes}\n  Released on {day}\n\n" for number, day in enumerate(days))


def cpu_seconds() -> float:
    """With the sandbox's, once it has ended."""
    return time.process_time() + os.times().children_user + os.times().children_system


def measured(question: str, entries: int) -> tuple[float, int]:
    """Seconds, and the peak of Python's own memory. Each run starts with an empty cache."""
    figures = []
    for is_traced in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["SELFVERIFY_CACHE"] = folder
            (file := Path(folder, "CHANGELOG")).write_text(changelog(entries))
            if is_traced:
                tracemalloc.start()
            before = cpu_seconds()
            answer = selfverify.ask(question, StandIn(), docs=file, max_passages=entries)
            assert answer.status == "verified" and answer.answer in (entries, f"1.{entries - 1}"), answer.reason
            figures.append(tracemalloc.get_traced_memory()[1] if is_traced else cpu_seconds() - before)
            tracemalloc.stop()
    return figures[0], int(figures[1])


def main() -> None:
    entries = int(sys.argv[1]) if sys.argv[1:] else 500
    rows: list[tuple[object, ...]] = [("question", "seconds", "time at ten times", "memory at ten times")]
    for question in QUESTIONS:
        measured(question, 5)  # imports
        small, large = measured(question, entries), measured(question, 10 * entries)
        rows.append((question, f"{small[0]:.1f}", f"{large[0] / small[0]:.1f}", f"{large[1] / small[1]:.1f}"))
    print(table(rows))


if __name__ == "__main__":
    main()
