"""Keep only the retrieved passages whose facts hold at the time that the question asks about.

python examples/filter_after_retrieval.py
"""

from datetime import date
from typing import Any

import selfverify

# What a retriever might find for "Who chaired Borel Labs on 10 May 1994?", each hit with the fields of its index.
HITS: list[dict[str, Any]] = [
    {"text": "Omar Haddad chaired Borel Labs from 1996 to 2003.", "who": "Omar Haddad", "start": 1996, "end": 2003},
    {"text": "Lena Voss chaired Borel Labs from 1990 to 1995.", "who": "Lena Voss", "start": 1990, "end": 1995},
    {"text": "Ines Corvo became chair in 2003.", "who": "Ines Corvo", "start": 1993, "end": None},  # indexed wrongly
]


def holding_on(day: date, hits: list[dict[str, Any]], verifiers: selfverify.Verifiers) -> list[dict[str, Any]]:
    """The hits whose dates are in their text and cover the day, best first."""
    passages = [
        {"text": hit["text"], "facts": [{"object": hit["who"], "time": {"start": hit["start"], "end": hit["end"]}}]}
        for hit in hits
    ]
    query = {"subject": "Borel Labs", "relation": "chair", "time": {"start": day, "end": day}}
    result = verifiers.verify({"constraint": "time", "answer_key": "object", "query": query, "passages": passages})
    if result.error:
        raise ValueError(result.error)
    return [hits[kept.passage] for kept in result.candidates if kept.score > 0 and not kept.note]


if __name__ == "__main__":
    with selfverify.Verifiers() as verifiers:
        for hit in holding_on(date(1994, 5, 10), HITS, verifiers):
            print(hit["text"])
