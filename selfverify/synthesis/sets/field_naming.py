"""Ask a model which fields a rule speaks of, when the user has no records to show."""

from typing import Any

from pydantic import BaseModel

from selfverify.errors import SpecError
from selfverify.llm import Model, profile_of
from selfverify.specs import spec_from_texts
from selfverify.specs.drafting import declared_head
from selfverify.specs.reply_field import ReplyChoice
from selfverify.synthesis.sets.planning import ask


class Fields(BaseModel):
    fields: dict[str, Any]


def fields_for(paragraph: str, model: Model, *, seed: int = 0) -> dict[str, Any]:
    """As `new_spec` takes them. A small model is not asked, and the rule is then about a reply."""
    if profile_of(model).needs_steps:
        return {"reply": "str"}

    def faults(plan: Fields) -> list[str]:
        try:
            spec_from_texts("rule", {"rule": declared_head("rule", paragraph, plan.fields, ReplyChoice()) + paragraph})
        except SpecError as error:
            return [str(error)]
        return [] if plan.fields else ["A rule needs at least one field."]

    return ask(model, "fields.j2", Fields, faults=faults, seed=seed, paragraph=paragraph).fields
