"""Scripted models that answer the prompts of question answering, and the questions that they know."""

import json
import re

from conftest import ROOT, Scripted, completion

DOCS = ROOT / "examples/docs"
PEOPLE = ("Piet Aalders", "Lena Voss", "Omar Haddad", "Ines Corvo")
QUESTION = "Who chaired Borel Labs in May 1994?"
TEXT = "Lena Voss was chair from 1990 to 1995. Omar Haddad was chair from 1996 to 2003."
QUESTIONS = [
    {"id": n, "question": f"Who chaired Borel Labs in {year}?", "context": f"{TEXT} It had {n} plants.", "answer": name}
    for n, (year, name) in enumerate([(1991, "Lena Voss"), (1999, "Omar Haddad"), (1980, ""), (2001, "Omar Haddad")])
]


def read(keys, task, **given):
    """What a careful model would reply to a request for these keys."""
    replies = {
        "constraints": {"constraints": ["time"]},
        "entity": {"entity": "Borel Labs", "relation": "chair", "answer_key": "object", "others": []},
        "answers": {"answers": [name for name in PEOPLE if name in task]},
        "answer": {"answer": "Lena Voss", "reasoning": "..."},
        "": "Piet Aalders chaired it from 1993 to 1994.",
    }
    replies = given | {key: reply for key, reply in replies.items() if key not in given}
    if "period" in keys:
        return parsed_at_once(task, replies)
    reply = next(reply for key, reply in replies.items() if key in keys or not key)
    return reply(task) if callable(reply) else reply


def parsed_at_once(task, replies):
    """With no period marked, code looks for one. `time` is no choice for a capable model."""
    chosen = replies["constraints"]["constraints"]
    each = [{"constraint": one} if isinstance(one, str) else one for one in chosen if one != "time"]
    return replies["entity"] | {"constraints": each}


def reader(profile="small", **given):
    return Scripted(
        lambda r: read((r.json_schema or {}).get("properties", ()), r.messages[-1].content, **given), profile
    )


def served(body):
    keys = body["response_format"]["json_schema"]["schema"]["properties"]
    return completion(json.dumps(read(keys, body["messages"][-1]["content"])))


def model(names, direct=None, choice=None, **given):
    """It names whatever the pattern `names` finds, answers `direct` when it reads, and `choice` in a tie."""

    def reply(request):
        replies = {
            "answers": lambda task: {"answers": re.findall(names, task)},
            "answer": lambda task: {"answer": choice if task.startswith("Candidate") else direct},
        }
        return read(request.json_schema["properties"], request.messages[-1].content, **replies | given)

    return Scripted(reply, profile="small")
