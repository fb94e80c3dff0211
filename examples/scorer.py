"""Score replies with a plain spec, where an eval harness would call a model judge.

    python examples/scorer.py

The spec and its winner are those of the tutorial, in specs/bullets and generated/bullets beside this file.
"""

import asyncio
from pathlib import Path

import selfverify

# Replies to "Answer in exactly 2 bullets, each under 6 words."
REPLIES = [
    "- Wash the lens\n- Dry it",
    "- Wash the lens\n- Dry it\n- Store it",
    "- Wash the lens in plenty of warm water\n- Dry it",
    "Here you are:\n- Rinse\n- Wipe",
]


async def score(reply: str, verifiers: selfverify.Verifiers) -> float:
    """A verifier that fails raises, so an error is never scored as a pass."""
    return float(await asyncio.to_thread(verifiers.call, "bullets", reply=reply, n=2, limit=6))


async def main() -> None:
    with selfverify.Verifiers(root=Path(__file__).parent) as verifiers:
        print(await asyncio.gather(*(score(reply, verifiers) for reply in REPLIES)))


if __name__ == "__main__":
    asyncio.run(main())
