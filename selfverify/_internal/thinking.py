"""Take a model's thinking off the front of its reply, and leave alone the tags that the reply only mentions."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
_TAG_OR_QUOTATION = re.compile(
    r"""
      (?P<tag></?think>)
    | (?s:(?P<fence>```+|~~~+|\"\"\"|''').*?(?P=fence))
    | `[^`\n]*`
    | "(?:\\.|[^"\\\n])*+"
    | (?<!\w)[rbf]{0,2}'(?:\\.|[^'\\\n])*+'
    | \#[ ].*
    """,
    re.VERBOSE,
)


def without_thinking(text: str) -> str:
    """Some chat templates open the <think> block themselves, and a cut-off reply never closes it."""
    is_opened = text.lstrip().startswith(_OPEN)
    if _CLOSE not in text:
        return "" if is_opened else text
    unquoted = [found for found in _TAG_OR_QUOTATION.finditer(text) if found["tag"]]
    closing = [tag for tag in unquoted if tag[0] == _CLOSE]
    if is_opened:
        end = next((tag for tag in closing if not _is_in_a_sentence(tag)), closing[0] if closing else None)
        return text[end.end() :] if end else text.partition(_CLOSE)[2]
    if closing and closing[0] is unquoted[0] and not _is_in_a_sentence(closing[0]):
        return text[closing[0].end() :]
    return text


def _is_in_a_sentence(tag: re.Match[str]) -> bool:
    """As in "it reads what follows </think> alone". A tag that ends thinking starts a line or touches its last word."""
    return tag.string[: tag.start()].endswith((" ", "(", "...", "…"))
