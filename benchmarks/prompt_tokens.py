"""Prompt tokens that the pipeline sends for a question, counted with SmolLM2's tokenizer and without generating.

    pip install ".[bench]"
    python benchmarks/prompt_tokens.py human_train.hard.json.gzip [SAMPLE]

A stand-in gives replies of the right shape that find nothing, so no tie is broken.
Every prompt counts in full, cached prefix included.
"""

import json
import random
import statistics
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from selfverify import Verifiers
from selfverify.evaluation.datasets import read_items
from selfverify.llm import CAPABLE, SMALL, Reply, Request
from selfverify.llm.embedded import weights
from selfverify.qaap.pipeline import Options, Pipeline
from selfverify.qaap.sources.gather import Sources
from selfverify.qaap.sources.passages import passages


class Counter:
    name = "counter"
    profile = CAPABLE

    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(weights.DEFAULT, "tokenizer.json"))
        self.tokens = self.calls = 0
        self.question = ""

    def complete(self, request: Request) -> list[Reply]:
        chat = "".join(f"<|im_start|>{turn.role}\n{turn.content}<|im_end|>\n" for turn in request.messages)
        self.tokens += len(self.tokenizer.encode(f"{chat}<|im_start|>assistant\n{request.opening}").ids)
        self.calls += 1
        # The whole question stands in for the entity and the relation, which overstates both.
        kinds = (
            (request.json_schema or {}).get("properties", {}).get("constraints", {}).get("items", {}).get("enum", [])
        )
        reply: dict[str, object] = {
            "constraints": [kind for kind in kinds if kind == "time"] or kinds[:1],
            "position": 1,
            "about": None,
        }
        reply |= {"signal": "after", "anchor": "it", "side": "start", "region": "it"}
        reply |= dict.fromkeys(("over", "at_least", "under", "at_most", "near"))
        reply |= {"entity": self.question, "relation": self.question, "answer_key": "object"}
        return [Reply(text=json.dumps(reply | {"others": [], "answers": [], "facts": [], "answer": None}))]


def main() -> None:
    every, model = list(read_items(Path(sys.argv[1]))), Counter()
    items = random.Random(0).sample(every, int(sys.argv[2])) if sys.argv[2:] else every
    for profile in (SMALL, CAPABLE):
        model.profile, unit = profile, profile.reads
        with Verifiers() as verifiers:
            pipeline, counts, model.calls = Pipeline(model, verifiers.pool, Sources(), Options(extract=unit)), [], 0
            for item in items:
                model.question, model.tokens = item.question or "", 0
                pipeline.answer(model.question, given=passages(item.context))
                counts.append(model.tokens)
        print(
            f"--extract {unit}: {len(counts)} questions, mean {statistics.mean(counts):,.0f} prompt tokens, "
            f"most {max(counts):,}, {model.calls / len(counts):.1f} calls"
        )


if __name__ == "__main__":
    main()
