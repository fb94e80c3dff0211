"""The Check step: which of a case's facts are kept, and why the others are not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from selfverify.qaap.cases import Case, read_fact
from selfverify.qaap.choose.items import Item
from selfverify.qaap.choose.resolve import before_check, resolve_anchors
from selfverify.runtime.verifier import Verifier
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField
from selfverify.specs.periods import narrow, period

Checks = Literal["all", "grounding", "corroboration", "none"]  # which halves of Check are on


def check_facts(case: Case, query: dict[str, Any], verifiers: Sequence[Verifier], checks: Checks) -> list[Item]:
    """Documents first, since the answers of their facts corroborate those from the model's memory."""
    specs, key, items = [verifier.spec for verifier in verifiers], case.answer_key or "", []
    grounding = checks in ("all", "grounding")
    for index, passage in enumerate(case.passages or ()):
        for number, raw in enumerate(passage.facts):
            fact = read_fact(raw, specs, f"passages[{index}].facts[{number}]")
            # With grounding off, the passage is made to mention whatever the fact states.
            context = passage.text if grounding else f"{passage.text}\n{fact!r}"
            missing = (
                name for spec in specs for name, field in spec.fact.items() if field.required and fact[name] is None
            )
            failed = next((f"has_{name}" for name in missing), None)
            items.append(Item(raw, fact, passage, index, context, (fact[key] or "").strip(), failed))
    before_check(query, items, specs)

    def run(batch: list[Item], external: list[str] | None) -> None:
        batch = [item for item in batch if not item.failed]
        _check(batch, query, key, external, verifiers)
        for item in batch:
            retries = _with_one_date_blank(item, specs) if item.failed else []
            _check(retries, query, key, external, verifiers)
            if len(passed := [retry for retry in retries if not retry.failed]) == 1:
                vars(item).update(vars(passed[0]))

    run(documents := [item for item in items if item.passage.source == "document"], None)
    has_documents = any(passage.source == "document" for passage in case.passages or ())
    corroborate = has_documents and checks in ("all", "corroboration")
    remembered = [item for item in items if item.passage.source == "model"]
    run(remembered, sorted({item.answer for item in documents if not item.failed}) if corroborate else None)
    resolve_anchors(query, items, specs)
    for item in items:
        item.note = item.note or _doubt(item, specs, grounding, corroborate)
    return items


def _check(
    items: list[Item], query: dict[str, Any], key: str, external: list[str] | None, verifiers: Sequence[Verifier]
) -> None:
    for verifier in verifiers:
        items = [item for item in items if not item.failed]
        calls = [(query, item.fact, key, item.context, external) for item in items]
        passed = verifier.map("check", calls)
        refused = [(item, call) for item, call, ok in zip(items, calls, passed, strict=True) if not ok]
        names = [None] * len(refused)
        if verifier.defines("failed_condition"):
            names = verifier.map("failed_condition", [call for _, call in refused])
        for (item, _), name in zip(refused, names, strict=True):
            item.failed = name or "check"


def _with_one_date_blank(item: Item, specs: Sequence[Spec]) -> list[Item]:
    """If exactly one of these passes Check, the other date was the only fault."""
    retries = []
    for name in {name for spec in specs for name, field in spec.fact.items() if isinstance(field, PeriodField)}:
        stated = item.fact[name]
        if stated["start"] and stated["end"] and stated["start"] <= stated["end"]:
            dates = {side: narrow(stated[side], stated[f"{side}_precision"]) for side in ("start", "end")}
            for side, day in dates.items():
                note = f"its {side} ({day}) is not in the passage, and was left blank"
                fact = item.fact | {name: period(**dates | {side: None})}
                retries.append(replace(item, fact=fact, claimed=item.fact, failed=None, note=note))
    return retries


def _doubt(item: Item, specs: Sequence[Spec], grounding: bool, corroborated: bool) -> str | None:
    for spec in specs:
        for name, field in spec.fact.items():
            if not field.is_stated(item.fact[name]):
                return f"the fact states no {name}"
    if not grounding:
        return "grounding was not checked"
    if item.passage.source == "model" and not corroborated:
        return "it comes from the model's memory, and no document corroborates it"
    if quote := _squeezed(item.raw.get("quote") or ""):
        if quote not in _squeezed(item.passage.text):
            return "its quote is not in the passage"
        if _squeezed(item.answer) not in quote and not any(spec.answer for spec in specs):
            return "its quote does not hold the answer"
    return None


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
