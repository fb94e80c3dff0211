"""How much of a policy does code check, and are the violations that it reports true?

    python benchmarks/policy.py POLICY TRANSCRIPTS FOLDER --model-command CMD --judge-command CMD

TRANSCRIPTS has records with `messages`, and an `id` such as 12-0: a task and a trial. The verifiers are written in
FOLDER with every other task's transcripts, and score the rest by code alone. For a sample of each rule's failures and
passes, the judge reads the policy and the transcript, and sees neither code nor verdict.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import selfverify
from selfverify.api.sets import synthesize_policy
from selfverify.llm import Client, Message, Request
from selfverify.llm.json_reply import json_objects
from selfverify.records import chat
from selfverify.records.files import read_rows
from selfverify.specs.sets import Member

JUDGE = """An agent must follow this policy.

<policy>
{policy}
</policy>

<conversation>
{conversation}
</conversation>

For each of these parts of the policy, did the agent break that part in this conversation?

{parts}

Answer with one JSON object, with a key for each name: {{"NAME": {{"why": "a few words", "broken": true}}}}"""


def broken(judge: Client, policy: str, record: dict[str, Any], members: list[Member]) -> dict[str, Any]:
    conversation = chat.as_text([message for message in record["messages"] if message["role"] != "system"])
    parts = "\n".join(f"{member.name}: {' '.join(member.sentences)}" for member in members)
    prompt = JUDGE.format(policy=policy, conversation=conversation, parts=parts)
    (reply,) = judge.complete(Request(messages=(Message(role="user", content=prompt),), max_tokens=4000))
    return dict(json.loads(json_objects(reply.text)[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("policy", "transcripts", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model-command", required=True)
    parser.add_argument("--judge-command")
    parser.add_argument("--set-aside", action="append", default=[])
    parser.add_argument("--failures", type=int, default=6, help="judged for each rule")
    parser.add_argument("--passes", type=int, default=3, help="judged for each rule")
    parser.add_argument("--with-model", type=int, metavar="N", help="score N transcripts, with the model too")
    options = parser.parse_args()

    records = [record.data for record in read_rows(options.transcripts)]
    seen = list(dict.fromkeys(record["id"].split("-")[0] for record in records))[::2]
    held_out = [record for record in records if record["id"].split("-")[0] not in seen]
    examples, root = options.folder / "examples.jsonl", options.folder
    root.mkdir(parents=True, exist_ok=True)
    examples.write_text("".join(json.dumps(r) + "\n" for r in records if r not in held_out), encoding="utf-8")
    selfverify.new_spec("policy", rule=options.policy, examples=examples, ignore=["id"], update=True, root=root)
    with selfverify.connect("large-model", command=options.model_command, timeout=3000) as model:
        result = synthesize_policy("policy", model, set_aside=options.set_aside, root=root, progress=print)
        print(result.summary(), model.usage, sep="\n", flush=True)
        if not result.locked:
            return
        if options.with_model:
            held_out = random.Random(0).sample(held_out, options.with_model)
        # With no model, a record that passes a rule's code but has a sentence left to judge is an error.
        with selfverify.load("policy", root=root, model=model if options.with_model else None) as verifier:
            verdicts = list(ThreadPoolExecutor(8).map(lambda record: verifier.batch([record])[0], held_out))
        print(model.usage)

    by_outcome: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, verdict in enumerate(verdicts):
        for rule, part in verdict.parts.items():
            by_outcome[rule, "nothing to test" if part.nothing_to_test else part.outcome].append(at)
    print(f"{len(held_out)} held-out transcripts: {Counter(verdict.outcome for verdict in verdicts)}")
    for (rule, outcome), found in sorted(by_outcome.items()):
        print(f"  {rule}, {outcome}: {len(found)}")
    if not options.judge_command:
        return

    asked: dict[int, list[Member]] = defaultdict(list)
    for member in result.rule_set.members:
        for outcome, most in (("failed", options.failures), ("passed", options.passes)):
            found = by_outcome[member.name, outcome]
            for at in random.Random(member.name).sample(found, min(most, len(found))):
                asked[at].append(member)
    policy = options.policy.read_text(encoding="utf-8")
    with selfverify.connect("large-model", command=options.judge_command, timeout=3000) as judge:
        answers = list(ThreadPoolExecutor(8).map(lambda at: broken(judge, policy, held_out[at], asked[at]), asked))
    counts: Counter[tuple[str, bool]] = Counter()
    for (at, members), answer in zip(asked.items(), answers, strict=True):
        for member in members:
            part, opinion = verdicts[at].parts[member.name], answer[member.name]
            counts[part.outcome, agrees := opinion["broken"] != part.passed] += 1
            if not agrees:
                print(f"  {held_out[at]['id']} {member.name}: {str(part)[-250:]} | judge: {opinion['why']}")
    for outcome in ("failed", "passed"):
        print(f"{outcome}: the judge agrees with {counts[outcome, True]}, and not with {counts[outcome, False]}")


if __name__ == "__main__":
    main()
