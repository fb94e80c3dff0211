"""Results as one self-contained page. Every value is escaped, and the page's policy lets it load nothing."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
from markupsafe import Markup

from selfverify.report import code, diff, evidence, scores, terms, tries
from selfverify.report import score_rows as scored_rows
from selfverify.report import shown_values as values
from selfverify.report.page_file import MARK
from selfverify.report.pairs import pairs
from selfverify.report.questions import PART, IsRight, Questions
from selfverify.report.text import counted, printable
from selfverify.report.winners import NOT_PROOF

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import EvalRow, Summary
    from selfverify.review.diff_results import Diff
    from selfverify.runtime.laws import Law
    from selfverify.runtime.lock import Winner
    from selfverify.runtime.transcript import Step
    from selfverify.scoring.pass_rates import ScoreSummary
    from selfverify.specs import Spec

TEMPLATES = Path(__file__).with_name("templates")


class Tests(NamedTuple):
    """What a winner was tested with, as far as its spec's folder still shows."""

    spec: Spec  # with its labelled records, if they are still those of the lock
    laws: Sequence[Law] = ()
    laws_changed: bool = False  # properties.py is no longer the one in the lock
    references: Mapping[str, str] = {}  # by NAME/reference.py, the sources that are still those of the lock


def _render(template: str, /, scripts: Sequence[str] = (), **given: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "as_json": lambda value: printable(values.shortened(values.as_json(value))),
        "counted": counted,
        "number": "{:,}".format,
        "unwrapped": values.unwrapped,
        "percent": scores.percent,
        "shortened": values.shortened,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    style, script = _text("style.css"), "\n".join(map(_text, scripts))
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    ours = {"mark": Markup(MARK), "style": Markup(style), "script": Markup(script), "policy": policy, "terms": terms}
    return environment.get_template(template).render(given | ours)


def _text(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def evaluation(summary: Summary, rows: Iterable[EvalRow], is_right: IsRight) -> str:
    return _render(
        "evaluation.html.j2",
        scripts=("list.js", "timeline.js", "questions.js"),
        summary=summary,
        questions=Questions(rows, 1 + len(summary.baselines), is_right),
        part=PART,
    )


def synthesis(winner: Winner, tests: Tests, steps: Sequence[Step], *, stale: str | None) -> str:
    spec, lock = tests.spec, winner.lock
    return _render(
        "synthesis.html.j2",
        spec=spec,
        lock=lock,
        stale=stale,
        tests=tests,
        whole=code.numbered(winner.code),
        pairs=pairs(spec, winner.code, with_steps=lock.origin.steps),
        against=evidence.TESTED_AGAINST[lock.evidence],
        tested=list(evidence.tested(lock, spec)),
        not_tested=list(evidence.not_tested(lock)),
        survivors=list(evidence.survivors(lock, spec, tests.references)),
        history=tries.history(spec, steps),
        not_proof=NOT_PROOF,
    )


def failed_synthesis(spec: Spec, steps: Sequence[Step], error: str) -> str:
    return _render(
        "failure.html.j2",
        spec=spec,
        defeat=tries.defeat(error, spec, steps),
        pairs=pairs(spec, "", with_steps=any(step.rule in spec.steps for step in steps)),
        history=tries.history(spec, steps),
    )


def score(summary: ScoreSummary, rows: scored_rows.ListedRows) -> str:
    read = [column for rule in summary.constraints.values() for column in rule.columns.values()]
    return _render(
        "score.html.j2",
        scripts=("list.js", "rows.js"),
        summary=summary,
        listed=rows.counts,
        data={"rows": rows.entries(summary), "read": read},
        limits=scored_rows,
        against=evidence.TESTED_AGAINST,
    )


def differences(found: Diff, before: Winner, after: Winner) -> str:
    return _render(
        "diff.html.j2",
        diff=found,
        english=[(each.part, diff.word_changes(each.before, each.after)) for each in found.english],
        paragraph=after.spec.paragraph,
        code=code.changed_lines(before.code, after.code),
        words=diff,
        turns={each.source: Counter(map(diff.turn, each.differences)).most_common() for each in found.comparisons},
    )
