"""Results as one self-contained page. Every value is escaped, and the page's policy lets it load nothing."""

from __future__ import annotations

import ast
import base64
import hashlib
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from selfverify._syntax import parse_module
from selfverify.report.questions import question
from selfverify.report.review import as_text
from selfverify.report.winners import NOT_PROOF, labels

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Row, Summary
    from selfverify.runtime.lock import Winner
    from selfverify.runtime.transcript import Step
    from selfverify.specs import Spec

MARK = '<meta name="generator" content="selfverify">'
TEMPLATES = Path(__file__).with_name("templates")


def _render(template: str, /, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["as_json"] = as_text
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("style.css", "questions.js"))
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    ours = {"mark": Markup(MARK), "style": Markup(style), "script": Markup(script), "policy": policy}
    return environment.get_template(template).render(values | ours)


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def evaluation(summary: Summary, rows: Iterable[Row]) -> str:
    """The rows come as a run keeps them: for each record, one for each method."""
    stream, methods = iter(rows), 1 + len(summary.baselines)
    records = iter(lambda: list(itertools.islice(stream, methods)), [])
    return _render("evaluation.html.j2", summary=summary, questions=list(map(question, records)))


def synthesis(winner: Winner, steps: Sequence[Step], *, stale: str | None) -> str:
    spec, lock = winner.spec, winner.lock
    return _render(
        "synthesis.html.j2",
        **_histories(spec, steps, _functions(winner.code), with_steps=lock.origin.steps),
        winner=winner,
        lock=lock,
        stale=stale,
        labels=lock.tested.labels and labels(lock.tested.labels),
        not_proof=NOT_PROOF,
    )


def failed_synthesis(spec: Spec, steps: Sequence[Step], error: str) -> str:
    with_steps = any(step.rule in spec.steps for step in steps)
    return _render("synthesis.html.j2", **_histories(spec, steps, {}, with_steps=with_steps), lock=None, error=error)


def _histories(spec: Spec, steps: Sequence[Step], code: dict[str, str], *, with_steps: bool) -> dict[str, Any]:
    """What was tried for each rule, and at each stage that is no rule."""

    def history(name: str | None) -> dict[str, Any]:
        own = [step for step in steps if step.rule == name]
        return {
            "samples": sum(step.code is not None for step in own),
            "rejected": [step for step in own if step.failure and not step.duplicate]
            + [
                {"code": code, "failure": f"It contradicts the answer {step.answered}.", "passed_examples": True}
                for step in own
                for code in step.refuted
            ],
            "answered": [step.answered for step in own if step.answered],
        }

    rules = [rule for rule in spec.rules.values() if with_steps or rule.name not in spec.steps]
    others = dict.fromkeys(step.rule for step in steps if step.rule and step.rule not in spec.rules)
    return {
        "spec": spec,
        "rules": [{"rule": rule, "code": code.get(rule.name)} | history(rule.name) for rule in rules],
        "stages": [{"name": name} | history(name) for name in others],
    }


def _functions(source: str) -> dict[str, str]:
    """The code is only parsed. An edited winner may not even do that."""
    try:
        body = parse_module(source).body
    except SyntaxError:
        return {}
    return {node.name: ast.get_source_segment(source, node) or "" for node in body if isinstance(node, ast.FunctionDef)}
