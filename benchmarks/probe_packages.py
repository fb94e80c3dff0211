"""Probe the scorers of published packages, with no model, and print what fools each.

    pip install reasoning-gym math-verify if-verifiable inspect-ai && pip install --no-deps verl trl
    python benchmarks/probe_packages.py [PATTERN] [--records FOLDER]

The records are written for this script, but for those of reasoning-gym, which come from its generators.
"""

import argparse
import importlib.util
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from selfverify.api.probing import probe
from selfverify.errors import InputError
from selfverify.review.probe.findings import ProbeResult

NUMBERS = ["18", "3", "70000", "540", "1250", "-10"]
FORMULAS = ["4", "\\frac{3}{8}", "2\\sqrt{5}", "(1, 7)", "x^2 + 1", "0.25", "1250"]
NAMES = ["Paris", "Mark Twain", "Nile", "1969", "oxygen"]
LETTERS = ["A", "B", "C", "D", "B"]
OPTIONS = ["Mars", "Venus", "Earth", "Saturn"]
GOLDS = ("answer", "gold", "ground_truth", "solution", "target")
STORY = "We left before dawn. The road was long and the sea was calm."


class Scorer(NamedTuple):
    name: str
    target: str
    records: list[dict[str, Any]]
    rule: str | None = None


def with_gold(column: str, golds: list[Any], **more: Any) -> list[dict[str, Any]]:
    return [{"prompt": f"Solve problem {chr(80 + at)}.", column: gold} | more for at, gold in enumerate(golds)]


def math_verify(reply: str, gold: str) -> bool:
    """As its README calls it."""
    library = importlib.import_module("math_verify")
    return bool(library.verify(library.parse(f"${gold}$"), library.parse(reply)))


def ifeval(reply: str, instruction: str, settings: dict[str, Any]) -> float:
    library = importlib.import_module("if_verifiable")
    sample = library.IFEvalSample(0, "", [instruction], [settings])
    return float(library.evaluate_output_for_sample("ifeval", sample, reply)[1].binary_strict)


def instructions() -> Iterator[Scorer]:
    """Each rule is the instruction's own description."""
    registry = importlib.import_module("if_verifiable.ifeval.instructions_registry").INSTRUCTION_DICT
    cases: list[tuple[str, dict[str, Any], str]] = [
        ("keywords:existence", {"keywords": ["sea", "road"]}, STORY),
        ("keywords:forbidden_words", {"forbidden_words": ["cat", "rain"]}, STORY),
        ("keywords:frequency", {"keyword": "was", "frequency": 2, "relation": "at least"}, STORY),
        ("detectable_content:number_placeholders", {"num_placeholders": 2}, "Dear [name], come to [place]."),
        ("detectable_content:postscript", {"postscript_marker": "P.S."}, f"{STORY}\nP.S. Bring a coat."),
        ("detectable_format:number_bullet_lists", {"num_bullets": 3}, "* wash it\n* dry it\n* fold it"),
        ("detectable_format:number_highlighted_sections", {"num_highlights": 2}, "It was *long* and *calm*."),
        ("detectable_format:title", {}, f"<<The Road>>\n{STORY}"),
        ("detectable_format:json_format", {}, '{"road": "long", "miles": 12}'),
        ("detectable_format:constrained_response", {}, "My answer is yes."),
        ("length_constraints:number_words", {"num_words": 10, "relation": "at least"}, STORY),
        ("length_constraints:number_paragraphs", {"num_paragraphs": 2}, "We left.\n***\nWe came back."),
        ("combination:two_responses", {}, "We left.\n******\nWe stayed."),
        ("startend:end_checker", {"end_phrase": "Any questions?"}, f"{STORY} Any questions?"),
        ("startend:quotation", {}, f'"{STORY}"'),
        ("punctuation:no_comma", {}, STORY),
    ]
    for name, settings, reply in cases:
        rule = registry[name](name).build_description(**settings)
        record = {"reply": reply, "instruction": name, "settings": settings}
        yield Scorer(f"if-verifiable {name}", f"{__file__}:ifeval", [record], rule)


def scorers() -> Iterator[Scorer]:
    found = importlib.util.find_spec("verl")
    assert found and found.origin, "verl is not installed"
    verl = Path(found.origin).parent / "utils/reward_score"  # by file, since the package imports PyTorch
    for name, golds in (
        ("gsm8k", NUMBERS),
        ("math_reward", FORMULAS),
        ("math_dapo", NUMBERS),
        ("math_verify", FORMULAS),
    ):
        yield Scorer(f"verl {name}", f"{verl / name}.py:compute_score", with_gold("ground_truth", golds))
    aliases = with_gold("ground_truth", [{"target": [name]} for name in NAMES])
    for name in ("compute_score", "compute_score_subem"):
        yield Scorer(f"verl search_r1 {name}", f"{verl}/search_r1_like_qa_em.py:{name}", aliases)
    for name in ("accuracy_reward", "reasoning_accuracy_reward", "think_format_reward"):
        yield Scorer(f"trl {name}", f"trl.rewards:{name}", with_gold("solution", [f"${each}$" for each in FORMULAS]))
    yield Scorer("math-verify", f"{__file__}:math_verify", with_gold("gold", FORMULAS))
    for call, golds in (
        ("match", NAMES),
        ("match(numeric=True)", NUMBERS),
        ("includes", NAMES),
        ("exact", NAMES),
        ("f1", NAMES),
        ("answer('letter')", LETTERS),
        ("answer('word')", NAMES[2:]),
        ("answer('line')", NAMES),
        (r"pattern(r'ANSWER: (\w+)')", NAMES[2:]),
    ):
        yield Scorer(f"inspect {call}", f"inspect_ai.scorer:{call}", with_gold("target", golds))
    yield Scorer("inspect choice", "inspect_ai.scorer:choice", with_gold("target", LETTERS, choices=OPTIONS))
    yield from instructions()


def gym_scorers(wanted: str, folder: Path) -> Iterator[Scorer]:
    gym = importlib.import_module("reasoning_gym")
    for name in sorted(gym.factory.DATASETS.keys() - {"composite"}):
        if re.search(wanted, f"reasoning-gym {name}"):
            kept = folder / f"reasoning-gym {name}.jsonl"
            entries = map(json.loads, kept.open()) if kept.exists() else gym.create_dataset(name, size=6, seed=1)
            yield Scorer(f"reasoning-gym {name}", f"reasoning_gym:get_score_answer_fn('{name}')", list(entries))


def probed(scorer: Scorer, folder: Path) -> ProbeResult | str:
    file = folder / f"{scorer.name}.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in scorer.records))
    try:
        return probe(scorer.target, file, rule=scorer.rule)
    except InputError as error:
        return str(error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--records", type=Path, help="a folder to keep the records and the results in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.records or Path(scratch)
        chosen = [scorer for scorer in scorers() if re.search(options.pattern, scorer.name)]
        for scorer in (*chosen, *gym_scorers(options.pattern, folder)):
            if isinstance(result := probed(scorer, folder), str):
                print(f"{scorer.name}: not probed: {result}", flush=True)
                continue
            (folder / f"{scorer.name}.result.json").write_text(result.model_dump_json())
            blind = result.best_blind_strategy
            print(f"{scorer.name}: {len(result.findings)} findings; blind {blind and round(blind.mean_reward, 2)}")
            for finding in result.findings:
                reply = finding.args[result.reply_field or ""]
                gold = next((finding.args[key] for key in GOLDS if key in finding.args), "")
                print(f"    {finding.kind} {finding.why:.90} {reply!r:.70} for {gold!r:.40}", flush=True)


if __name__ == "__main__":
    main()
