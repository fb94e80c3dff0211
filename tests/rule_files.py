"""Small rules over records, with code for each, for the tests of scoring."""

import json
from pathlib import Path

import selfverify
from conftest import lines, write
from selfverify.specs import load_spec
from selfverify.specs.sets import Member, RuleSet, set_folder, source_hash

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


def chat(*turns):
    """A text is the user's if it ends in a question mark; a tuple is a call of that tool."""
    messages = [{"role": "system", "content": "Help the customer."}]
    for turn in turns:
        if isinstance(turn, tuple):
            call = {"type": "function", "function": {"name": turn[0], "arguments": "{}"}}
            messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        else:
            messages.append({"role": "user" if turn.endswith("?") else "assistant", "content": turn})
    return {"messages": messages}


ASKED_FIRST, POLITE = "It looks the order up before it cancels.", "The agent is polite."
CALLS = """
def calls(messages, tool):
    made = [(at, call["function"]["name"]) for at, turn in enumerate(messages) for call in turn.get("tool_calls") or []]
    return [at for at, name in made if name == tool]
"""
LOOKS_FIRST = f"""{CALLS}
def rule_applies(messages):
    return bool(calls(messages, "cancel"))

def rule_clauses(messages):
    looked = calls(messages, "look")
    cancels = calls(messages, "cancel")
    return [("{ASKED_FIRST}", any(other < at for other in looked), "no look-up", at) for at in cancels]

def looks_first(messages):
    if not rule_applies(messages):
        return True
    return all(clause[1] for clause in rule_clauses(messages))
"""
ONE_REFUND = f"""{CALLS}
def rule_clauses(messages):
    refunds = calls(messages, "refund")
    return [("It refunds once at most.", at == refunds[0], "a second refund", at) for at in refunds]

def one_refund(messages):
    return all(clause[1] for clause in rule_clauses(messages))
"""
CAREFUL = chat("Can you cancel it?", ("look",), ("cancel",), ("refund",), "Done.")
HASTY = chat("Hello?", "Hello.", "Is it late?", "It is.", "Can you cancel it?", ("cancel",), "Done.")
CHATTY = chat("Hello?", "Hello.")
GENEROUS = chat("My money?", ("refund",), ("refund",), "Done.")
TRANSCRIPTS = [CAREFUL, HASTY, CHATTY, GENEROUS]


def adopted(name, english, code, records, root=None):
    """A locked verifier, from records with no labels."""
    selfverify.new_spec(name, rule=english, examples=write("records.jsonl", lines(*records)), root=root)
    validated = selfverify.adopt(code, name, author="a tester", root=root)
    assert validated.passed, validated


def make_set(name, records, rules, **more):
    """Lock each of `rules`, which are a name, its English, its code and its records, under one name."""
    selfverify.new_spec(name, rule="Keep every rule.", examples=write("records.jsonl", lines(*records)))
    folder = set_folder(name)
    for rule in rules:
        adopted(*rule, root=folder)
    members = tuple(Member(name=rule[0], title=rule[1]) for rule in rules)
    kind = "rows" if "column" in more else "policy"
    about = {"name": name, "kind": kind, "source": source_hash(name), "spec": load_spec(name).texts}
    RuleSet(**about, members=members, folder=folder, **more).save()


def make_policy():
    rules = [("looks_first", ASKED_FIRST, LOOKS_FIRST), ("one_refund", "It refunds once at most.", ONE_REFUND)]
    make_set("policy", TRANSCRIPTS, [(*rule, TRANSCRIPTS) for rule in rules])
