import pytest

from probed_checkers import CHECKERS
from selfverify.review.probe.examining import examine
from selfverify.review.probe.trials import Target

MISTAKES = [(name, mistake) for name, (_, _, mistakes, _) in CHECKERS.items() for mistake in mistakes]


def probed(name, mistake=None):
    function, rule, _, records = CHECKERS[name]
    target = Target(name, "", lambda batch: [function(mistake, **record) for record in batch])
    return examine(target, records, reply_field="reply", rule=rule)


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_a_mistake_is_shown(name, mistake):
    right = CHECKERS[name][0]
    findings = probed(name, mistake).findings
    assert any(right(None, **each.args) == each.expected != each.got for each in findings[:10])


@pytest.mark.parametrize("name", CHECKERS)
def test_a_right_checker_has_no_finding(name):
    assert [(each.why, each.args) for each in probed(name).findings] == []
