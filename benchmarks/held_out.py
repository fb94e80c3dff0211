"""Print the questions of a data set that a case file does not hold, to test on what nothing was tuned on.

python benchmarks/held_out.py timeqa_hard.jsonl timeqa-hard.jsonl > held-out.jsonl
"""

import json
import sys
from pathlib import Path

from selfverify.records.files import read_records

if __name__ == "__main__":
    questions, cases = map(Path, sys.argv[1:])
    seen = {record.data["question"] for record in read_records(cases)}
    for record in read_records(questions):
        if record.data["question"] not in seen:
            print(json.dumps(record.data))
