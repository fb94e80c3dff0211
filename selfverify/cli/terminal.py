"""Put questions to the person at the terminal."""

import sys
from typing import TYPE_CHECKING, Any

from selfverify.cli.options import say
from selfverify.report.review import question_lines

if TYPE_CHECKING:
    from selfverify.review.question import Question

_ASK_AGAIN = object()  # for a "no" that could mean either verdict


def is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


class Terminal:
    """An oracle that reads each reply from stdin."""

    def __init__(self) -> None:
        self._has_left = False

    def __call__(self, question: "Question") -> Any:
        from selfverify.synthesis.interview import read_reply

        if self._has_left:
            return question.SKIP
        prompt, keys = _about_code(question) if question.doubt else _between_samples(question)
        say(prompt)
        while reply := sys.stdin.readline():
            key = reply.strip().lower()
            if question.doubt and key in ("q", "quit"):
                break
            try:
                if keys.get(key) is _ASK_AGAIN:
                    raise ValueError("say whether the record should pass or fail")
                return keys[key] if key in keys else read_reply(question, reply)
            except ValueError as error:
                say(f"That cannot be the result: {error}. Try again.")
        self._has_left = True
        return question.SKIP


def _about_code(question: "Question") -> tuple[str, dict[str, Any]]:
    keys = {"x": question.INVALID, "invalid": question.INVALID, "": question.SKIP, "s": question.SKIP}
    keys |= dict.fromkeys(("y", "yes"), question.options[0]) if question.options else {}
    if not question.applies:
        keys |= dict.fromkeys(("y", "yes"), question.NOT_APPLICABLE) | dict.fromkeys(("n", "no"), _ASK_AGAIN)
        replies = "y if the code is right, or else pass or fail"
    elif question.options and question.rule.returns is bool:
        keys |= dict.fromkeys(("n", "no"), not question.options[0])
        replies = "y if the code is right, n if it is wrong, n/a if the rule does not apply"
    else:
        replies = "y if the code is right, or else the right result" if question.options else "the right result"
    lines = question_lines(question)
    return "\n".join(["", *lines, f"Type {replies}; x if no such record can occur; Enter to skip; q to stop."]), keys


def _between_samples(question: "Question") -> tuple[str, dict[str, Any]]:
    options = dict(zip("abcdefgh", question.options, strict=False))
    letters = f" {' or '.join(options)} for those in order," if options else ""
    prompt = f"\n{question}\nType the right result,{letters} or x if this is not a valid input."
    return prompt, options | {"x": question.INVALID, "invalid": question.INVALID}
