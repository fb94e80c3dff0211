"""Questions over a whole corpus: the pipeline, against the same model reading the five best passages or the whole file.

python benchmarks/corpus.py QUESTIONS.jsonl DOCS METHOD --model-command CMD

METHOD is pipeline, direct or whole. A row has `question` and `answer`. `whole` reads the files whose name the question
holds, or else all. Tokens are a quarter of the characters that are sent and received, so that any model gives them. A
reply that an earlier question already got is free. Each corpus's first question is asked alone, so that its cost shows.
"""

import argparse
import json
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import selfverify
from selfverify.evaluation.metrics import exact_match
from selfverify.language.text.phrases import holds
from selfverify.llm import Model, Reply, Request, profile_of
from selfverify.qaap.extract.direct import read_directly
from selfverify.qaap.sources.documents import load_documents
from selfverify.qaap.sources.gather import Sources
from selfverify.report.text import table


class Metered:
    """One question's view of the model. `seen` is shared by all."""

    def __init__(self, model: Model, seen: dict[str, "Metered"]) -> None:
        self.name, self.profile, self.tokens = model.name, profile_of(model), 0
        self._model, self._seen, self._turn = model, seen, threading.Lock()

    def complete(self, request: Request) -> list[Reply]:
        sent = json.dumps(request.json_schema) + "".join(message.content for message in request.messages)
        is_new = self._seen.setdefault(sent, self) is self
        replies = self._model.complete(request)
        with self._turn:
            self.tokens += (len(sent) + len(replies[0].text)) // 4 if is_new else 0
        return replies


class Outcome(NamedTuple):
    answer: Any
    status: str
    is_right: bool
    tokens: int


def files_for(question: str, docs: Path) -> tuple[Path, ...]:
    files = sorted(docs.iterdir())
    return tuple(file for file in files if holds(question, file.stem)) or tuple(files)


def outcome(row: dict[str, Any], method: str, docs: Path, model: Metered) -> Outcome:
    question, status = row["question"], ""
    if method == "pipeline":
        found = selfverify.ask(question, model, docs=docs)
        answer, status = found.answer, f"{found.status}: {found.reason or found.error or found.coverage}"
    elif method == "direct":
        answer = read_directly(model, question, Sources(docs=files_for(question, docs)).documents(question, question))
    else:
        answer = read_directly(model, question, load_documents(files_for(question, docs)).passages)
    return Outcome(answer, status, exact_match(answer, [row["answer"]]), model.tokens)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("questions", type=Path)
    parser.add_argument("docs", type=Path)
    parser.add_argument("method", choices=["pipeline", "direct", "whole"])
    parser.add_argument("--model-command")
    parser.add_argument("--model")
    given = parser.parse_args()
    corpora = defaultdict(list)
    for row in map(json.loads, given.questions.read_text().splitlines()):
        corpora[files_for(row["question"], given.docs)].append(row)
    seen: dict[str, Metered] = {}
    with selfverify.connect(given.model, command=given.model_command, timeout=3000) as model:

        def one(row: dict[str, Any]) -> Outcome:
            found = outcome(row, given.method, given.docs, Metered(model, seen))
            print(json.dumps(row | {"got": found}), flush=True)
            return found

        def all_of(rows: list[dict[str, Any]]) -> list[Outcome]:
            with ThreadPoolExecutor(8) as questions:
                return [one(rows[0]), *questions.map(one, rows[1:])]

        with ThreadPoolExecutor(len(corpora)) as each:
            runs = list(each.map(all_of, corpora.values()))
    every = [found for run in runs for found in run]
    verified = [found for found in every if found.status.startswith("verified")]
    tenth = [run[9].tokens for run in runs if len(run) > 9]
    figures = {
        "questions": len(every),
        "right": sum(found.is_right for found in every),
        "verified": len(verified),
        "wrong and verified": sum(not found.is_right for found in verified),
        "tokens, first question": round(mean(run[0].tokens for run in runs)),
        "tokens, tenth question": round(mean(tenth)) if tenth else None,
        "tokens, mean": round(mean(found.tokens for found in every)),
    }
    print(table(list(figures.items())))


if __name__ == "__main__":
    main()
