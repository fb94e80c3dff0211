"""Small rules over records, with code for each, for the tests of scoring."""

import json
from pathlib import Path

import selfverify
from conftest import lines, write

LATE, FINAL = "within 30 days of delivery", "no item is final sale"
REFUND = f'''
def rule_clauses(delivered, requested, items):
    days = 0 if delivered is None else (requested - delivered).days
    final = [item["sku"] for item in items if item["final"]]
    return [
        ("{LATE}", days <= 30, f"requested {{days}} days after delivery"),
        ("{FINAL}", not final, ", ".join(final)),
    ]


def refund(delivered, requested, items):
    return all(met for _, met, _ in rule_clauses(delivered, requested, items))
'''
CITES = """
import json


def cites(reply, source):
    return source in json.loads(reply)
"""


def order(requested="2024-03-31", final=False, delivered="2024-03-01"):
    return {"delivered": delivered, "requested": requested, "items": [{"sku": "A1", "final": final}]}


GOOD, TOO_LATE, BOTH = order(), order("2024-04-01"), order("2024-04-02", final=True)
UNDELIVERED = order(delivered=None)

RULES = {
    "refund": (
        f"An order is refunded if the request comes {LATE} and {FINAL}.",
        REFUND,
        [(GOOD, True), (TOO_LATE, False), (BOTH, False), (UNDELIVERED, True)],
    ),
    "short": (
        "The reply has fewer than n words.",
        "def short(reply, n):\n    return len(reply.split()) < n\n",
        [({"reply": "a b", "n": 3}, True), ({"reply": "a b c", "n": 2}, False)],
    ),
    "cites": (
        "The reply is a JSON list that holds the source.",
        CITES,
        [({"reply": '["a"]', "source": "a"}, True), ({"reply": '["a"]', "source": "b c"}, False)],
    ),
    "covers": (
        "The share of the words that the summary holds.",
        "def covers(summary, words):\n    return sum(summary.count(word) for word in words) / max(len(words), 1)\n",
        [({"summary": "a", "words": ["a", "b"]}, 0.5), ({"summary": "a b", "words": ["a"]}, 1.0)],
    ),
    "price": (
        "A word of the text costs 1.50.",
        "def price(text):\n    return 1.5 * len(text.split())\n",
        [({"text": "a"}, 1.5), ({"text": "a b"}, 3.0)],
    ),
    "quotes": (
        "The summary is part of the text.",
        "def quotes(text, summary):\n    return summary in text\n",
        [({"text": "a b", "summary": "a"}, True), ({"text": "a", "summary": "c d"}, False)],
    ),
}


def make(*names):
    """Write each spec in the working folder, and return options that choose the code of them all."""
    for name in names:
        paragraph, _, labelled = RULES[name]
        examples = write(f"{name}.jsonl", lines(*(record | {"expected": label} for record, label in labelled)))
        selfverify.new_spec(name, rule=paragraph, examples=examples)
    return {"verifier": write("code.py", "\n".join(RULES[name][1] for name in names))}


def read_lines(path):
    return list(map(json.loads, Path(path).read_text().splitlines()))
