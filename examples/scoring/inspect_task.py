"""An Inspect task that is scored by a verifier. Run: inspect eval inspect_task.py --model PROVIDER/MODEL"""

from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample

from selfverify.integrations.inspect import rule_scorer


@task
def tidy_lists() -> Task:
    samples = [
        Sample(
            input=f'How do I clean a {thing}? Answer in {n} bullets that start with "- ", each under 6 words.',
            metadata={"n": n, "limit": 6},
        )
        for thing, n in [("lens", 2), ("pan", 3)]
    ]
    return Task(dataset=samples, scorer=rule_scorer("bullets", root=str(Path(__file__).parent.parent)))
