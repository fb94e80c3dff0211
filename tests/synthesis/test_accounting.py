"""Every sentence of a rule is accounted for."""

import pytest

import selfverify
from conftest import Scripted, cli, lines, write
from selfverify import adopt, new_spec, synthesize
from selfverify.errors import UncheckedSentences
from selfverify.runtime.lock import current_winner
from selfverify.specs import load_spec
from selfverify.synthesis.accounting import account, declared

RULE = "The reply is polite, and under 5 words. It must be sent within an hour. We sell shoes."
CODE = "def brief(reply):\n    return len(reply.split()) < 5\n"
POLITE, HOUR = ("polite", "model", "it takes a reader"), ("It must be sent within an hour", "nothing", "no times")
SHOES = ("We sell shoes.", "background", "")
LABELS = {"Thank you.": True, "Glad to help.": True, "Thank you so very much indeed.": False}


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def brief(rule=RULE, labels=LABELS):
    records = write("replies.jsonl", lines(*({"reply": reply, "expected": ok} for reply, ok in labels.items())))
    new_spec("brief", rule=rule, examples=records, update=True)
    return load_spec("brief")


def leaving_out(*items):
    return f"LEFT_OUT = {list(items)!r}\n{CODE}"


def checkers(sentences):
    return [sentence.checked_by for sentence in sentences]


def test_an_unchecked_sentence_stops_the_lock_until_it_is_set_aside():
    brief()
    model = Scripted(lambda request: leaving_out(POLITE, HOUR, SHOES))
    with pytest.raises(UncheckedSentences, match=r"(?s)no times.*--set-aside 2") as stopped:
        synthesize("brief", model, set_aside=["shoes"])
    assert stopped.value.sentences == ("It must be sent within an hour.",)
    lock = synthesize("brief", model, set_aside=["within an HOUR"], review=False, samples=1).lock
    assert checkers(lock.sentences) == ["model", "nothing", "background"] and lock.judged == ("polite",)
    assert lock.origin.tries == {"whole verifier": 1} and lock.tested.review is None

    assert selfverify.relock("brief").sentences == lock.sentences
    brief(RULE.replace("an hour", "an hour or so"))
    with pytest.raises(UncheckedSentences):
        synthesize("brief", model, review=False)


def test_a_sample_that_pretends_loses_to_one_that_does_not():
    brief("The reply is polite, and under 5 words.")
    pretending = "LEFT_OUT = []\ndef brief(reply):\n    return len(reply.split()) < 5 and 'idiot' not in reply"
    replies = iter([pretending, leaving_out(POLITE)])
    assert synthesize("brief", Scripted(lambda request: next(replies)), samples=2, review=False).lock.judged


def test_adopted_code_is_read_by_the_model_if_there_is_one():
    brief()
    model = Scripted(lambda request: f"```python\nLEFT_OUT = {[POLITE, HOUR]}\n```")
    assert checkers(adopt(CODE, "brief", author="A", model=model, set_aside=[2]).sentences)[:2] == ["model", "nothing"]
    assert selfverify.retest("brief").sentences == current_winner("brief").lock.sentences

    write("generated/brief/verifier.py", f"# Edited.\n{CODE}")
    assert selfverify.relock("brief").locked and current_winner("brief").lock.judged == ("polite",)


def test_an_account_may_use_names_but_must_be_readable():
    brief()
    assert declared(f"TONE = 'polite'\nLEFT_OUT = [(TONE, 'model', '')]\n{CODE}") == [("polite", "model", "")]
    for account_given in ("[('polite', 'a judge', '')]", "list()", "['polite']"):
        assert "LEFT_OUT" in str(selfverify.validate(f"LEFT_OUT = {account_given}\n{CODE}", "brief").verdict.failure)


def test_code_for_one_sentence_is_not_adopted_as_a_whole_policy():
    brief(" ".join(["The reply is under 5 words.", *(f"Clause {letter}x holds." for letter in "abcdef")]))
    code = write("code.py", f"# The reply is under 5 words.\n{CODE}")
    done = cli("validate", code, "-c", "brief", "--adopt", "--author", "A")
    assert done.returncode == 1 and "--set-aside 7" in done.stderr and "--set-aside 1" not in done.stderr


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Polite, and under 5 words.", ["nothing"]),
        ('The reply is polite if it says "please".', ["code"]),
        ("The reply is under 5 words. Words are separated by whitespace.", ["code", "code"]),
        ("The reply is under 5 words. The reply must name the order.", ["code", "nothing"]),
        ("# Style\n\n- It is under 5 words.\n\nBackground, which needs no check:\nBe polite.", ["code", "background"]),
    ],
)
def test_code_that_gives_no_account_is_searched(rule, expected):
    sentences = account(brief(rule), CODE, declared(CODE))
    assert checkers(sentences) == expected
    assert not any(sentence.confirmed for sentence in sentences if sentence.checked_by == "code")


def test_a_misquotation_is_never_dropped():
    code = leaving_out(("courtesy", "model", ""))
    assert [each.words for each in account(brief(), code, declared(code)) if each.checked_by == "model"] == ["courtesy"]


def judging(code):
    """Writes this code, and finds a reply rude if it has "idiot"."""

    def script(request):
        if not request.json_schema:
            return code
        kept = "idiot" not in request.messages[-1].content
        return {"sentences": [{"number": 1, "why": "its tone", "turn": None, "kept": kept}]}

    return Scripted(script)


def test_a_label_may_rest_on_a_judged_sentence_if_the_model_finds_that_broken():
    brief("The reply is polite, and under 5 words.", LABELS | {"You idiot.": False})
    lock = synthesize("brief", judging(leaving_out(POLITE)), review=False).lock
    assert (lock.tested.labels.agreed, lock.tested.labels.deferred) == (4, 0)
    assert selfverify.retest("brief").labels.deferred == 1

    lax = leaving_out(POLITE).replace("< 5", "< 50")
    with pytest.raises(selfverify.SynthesisError, match="so very much"):
        synthesize("brief", judging(lax), review=False, samples=1, max_samples=1)


def test_a_sentence_that_the_code_forgets_excuses_no_label():
    brief("The reply is under 5 words. The reply must name the order.", LABELS | {"No idea.": False})
    assert not selfverify.validate(CODE, "brief").passed


def test_a_rule_that_code_cannot_check_at_all_is_locked_as_judged():
    brief("The reply is polite.", {"Thank you.": None})
    code = "LEFT_OUT = [('The reply is polite.', 'model', '')]\ndef brief(reply):\n    return True"
    lock = synthesize("brief", judging(code), review=False, samples=1).lock
    assert (lock.judged, lock.evidence) == (("The reply is polite.",), "untested")
