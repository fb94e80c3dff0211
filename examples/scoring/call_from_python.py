"""Call a verifier on one record, and on many. The spec and its winner are in the folder above."""

from pathlib import Path

import selfverify

bullets = selfverify.load("bullets", root=Path(__file__).parent.parent)

verdict = bullets(reply="- Wash the lens\n- Dry it\n- Store it", n=2, limit=6)
print(verdict.passed, verdict.reason)

records = [
    {"text": "- Rinse\n- Wipe", "n": "2"},
    {"text": "Rinse and wipe.", "n": "2"},
    {"text": "- Rinse", "n": "one"},
]
for verdict in bullets.batch(records, columns={"reply": "text"}, values={"limit": 6}):
    print(verdict)
