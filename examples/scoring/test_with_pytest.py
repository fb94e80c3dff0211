"""Hold an application's replies to a rule. A test that fails prints the sentence that was not met."""

from pathlib import Path

import selfverify

bullets = selfverify.load("bullets", root=Path(__file__).parent.parent)


def test_a_short_list_passes() -> None:
    selfverify.assert_passes(bullets, reply="- Wash the lens\n- Dry it", n=2, limit=6)


def test_prose_does_not() -> None:
    selfverify.assert_fails(bullets, reply="Wash the lens, then dry it.", n=2, limit=6)
