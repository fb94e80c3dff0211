"""A scripted model, which stands in for `MODEL` in the manual's examples."""

import json
import re

from conftest import ROOT, completion
from selfverify.language.text.sentences import sentences

TIDY_LIST = """
def rule_clauses(reply, n):
    bullets = [line[2:] for line in reply.split("\\n") if line.startswith("- ")]
    longest = max((len(bullet.split()) for bullet in bullets), default=0)
    return [
        ("The reply has exactly n bullets", len(bullets) == n, f"found {len(bullets)}; n is {n}"),
        ("each has fewer than 6 words", longest < 6, f"the longest has {longest}"),
    ]


def tidy_list(reply, n):
    return all(met for _, met, _ in rule_clauses(reply, n))
"""
FISCAL = """
import re


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = (fact[answer_key] or "").strip().casefold()
    given = (query["subject" if answer_key == "object" else "object"] or "").strip().casefold()
    start, end, numbers = fact["time"]["start"], fact["time"]["end"], re.findall(r"\\d+", context)
    met = {
        "has_answer": answer,
        "differs_from_given": answer != given,
        "time_in_order": not (start and end) or start <= end,
        "time_start_mentioned": not start or str(start.year) in numbers,
        "time_end_mentioned": not end or str(end.year) in numbers,
        "corroborated": external_answers is None or answer in [other.strip().casefold() for other in external_answers],
    }
    return next((name for name in met if not met[name]), None)


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def meets_fiscal(query_year, time_start, time_end):
    starts_in_time = time_start is None or (time_start.year, time_start.month) <= (query_year, 9)
    return starts_in_time and (time_end is None or (time_end.year, time_end.month) >= (query_year - 1, 10))


def match(query, fact):
    return float(meets_fiscal(query["fiscal"]["year"], fact["time"]["start"], fact["time"]["end"]))
"""
TERMS = {
    "Piet Aalders": ("1978", "1989"),
    "Lena Voss": ("1990", "1995"),
    "Omar Haddad": ("1996", "2003"),
    "Ines Corvo": ("2003-03", None),
    "Tarn": ("2015", "2020-09"),
    "Skarvik": ("2020-10", "2023"),
}
DIRECT_ANSWERS = {"May 1994": "Lena Voss", "1999": "Omar Haddad", "2021": "Skarvik"}


def respond(request):
    prompt = request["messages"][-1]["content"]
    if schema := request.get("response_format"):
        return completion(json.dumps(reading(schema["json_schema"]["schema"]["properties"], prompt)))
    return completion(writing(prompt))


def writing(prompt):
    if members_need := re.search(r"(\d+) for members", prompt):
        return (ROOT / "examples/shipping/reply.md").read_text().replace("25", members_need[1])
    return f"```python\n{TIDY_LIST if 'tidy_list' in prompt else FISCAL}```"


def reading(keys, prompt):
    facts = [
        {"quote": sentence, "answer": name, "time": {"start": start, "end": end}}
        for sentence in sentences(prompt.removeprefix("Text: "))
        for name, (start, end) in TERMS.items()
        if name in sentence and start[:4] in sentence
    ]
    question = prompt.rpartition("Question:")[2]
    known = {
        "constraints": [{"constraint": "fiscal", "year": 2021}] if "fiscal year" in question else [],
        "events": False,
        "wants": "one",
        "period": None,
        "unnamed": None,
        "entity": "Borel Labs",
        "relation": "auditor" if "audited" in question else "chair",
        "answer_key": "object",
        "others": [],
        "facts": facts,
        "answer": next((name for date, name in DIRECT_ANSWERS.items() if date in question), None),
    }
    return {key: known[key] for key in keys}
