"""What a spec says in English, apart from its examples, types and layout."""

import re
from collections.abc import Collection

from selfverify.specs.model import Spec


def wording(spec: Spec, specs: Collection[str], *, steps: bool) -> dict[str, str]:
    """Each sentence and paragraph that one of `specs` gives it. Code written for one wording may not suit another."""
    left_out = [] if steps else spec.steps
    said = {name: rule.prose for name, rule in spec.rules.items() if rule.spec in specs and name not in left_out}
    if spec.paragraph is None:  # between signatures, a heading is a title and no part of a rule
        said = {name: re.sub(r"(?m)^# .*", "", prose) for name, prose in said.items()}
    elif spec.name in specs:
        said |= {f"Check {item.name}": item.sentence for item in spec.conditions if item.rule == item.name}
        said["the paragraph"] = spec.paragraph
    if spec.name in specs:
        said["the notes"] = spec.notes
    return {name: " ".join(text.split()) for name, text in said.items()}
