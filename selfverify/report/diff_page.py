"""The page of a diff."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from selfverify.report import code, diff
from selfverify.report.html import render
from selfverify.report.review import record_lines

if TYPE_CHECKING:
    from selfverify.review.diff_results import Diff
    from selfverify.runtime.lock import Winner


def differences(found: Diff, pairs: Sequence[tuple[Winner, Winner]]) -> str:
    """`pairs` has the earlier and the current verifier of each rule."""
    return render(
        "diff.html.j2",
        diff=found,
        english=[(each.part, diff.word_changes(each.before, each.after)) for each in found.english],
        paragraph=pairs[0][1].spec.paragraph if len(pairs) == 1 else None,
        code={after.spec.name: code.changed_lines(before.code, after.code) for before, after in pairs},
        words=diff,
        record_lines=record_lines,
    )
