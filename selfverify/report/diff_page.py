"""The page of a diff."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selfverify.report import code, diff
from selfverify.report.html import render
from selfverify.report.review import record_lines

if TYPE_CHECKING:
    from selfverify.review.diff_results import Diff
    from selfverify.runtime.lock import Winner


def differences(found: Diff, before: Winner, after: Winner) -> str:
    return render(
        "diff.html.j2",
        diff=found,
        english=[(each.part, diff.word_changes(each.before, each.after)) for each in found.english],
        paragraph=after.spec.paragraph,
        code=code.changed_lines(before.code, after.code),
        words=diff,
        record_lines=record_lines,
    )
