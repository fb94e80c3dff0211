"""Small edits of a regular expression, or of a fragment of one. An edit that does not compile simply fails later."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])
      | (?P<escape>\\.)
      | (?P<open>\((?:\?(?:[:=!>]|<[=!]|P<\w+>|[a-z]+:?))?)
      | (?P<quantifier>(?:[*+?]|\{\d*,?\d*\})[?+]?)
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(r"(?:\\u\w{4}|\\.|.)(?:-(?:\\u\w{4}|\\.|.))?", re.DOTALL)
_LOOKS_LIKE_ONE = re.compile(r"\\[wdsbWDSB.\[\]()*]|\[.+\][*+?{]|\(\?|\.[*+]")
_INSTEAD = {
    r"\w": ("[A-Za-z]", r"[\w'’]", r"[\w-]", r"\S"),
    r"\W": (r"\s", "[^A-Za-z]"),
    r"\d": (r"[\d,]", r"[\d.]", r"(?:-?\d)", r"\w"),
    r"\s": (" ", r"[^\S\n]", r"\W"),
    r"\S": (r"\w", "."),
    r"\b": ("", r"(?:(?<!\S)|(?!\S))"),
    r"\n": (r"(?:\n\s*)",),
    " ": (r"\s",),
    ".": (r"[\s\S]", r"[\w ]", r"\S"),
    "^": ("", r"^\s*"),
    "$": ("", r"\s*$", r"\W*$", r"\Z"),
}
_QUANTIFIERS = {"*": ("+", "?", "{0}"), "+": ("*", "", "{2,}"), "?": ("", "*", "{0}")}
_NEW_MEMBERS = (r"\d", "a-z", "A-Z", "À-ÿ", r"\-", "'", r"\n", " ", ".,", "!-/:-@")


def looks_like_pattern(text: str) -> bool:
    return bool(_LOOKS_LIKE_ONE.search(text))


def pattern_edits(pattern: str) -> Iterator[str]:
    tokens = list(_TOKEN.finditer(pattern))
    opened: list[re.Match[str]] = []
    for at, token in enumerate(tokens):
        before, text, after = pattern[: token.start()], token[0], pattern[token.end() :]
        is_repeated = at + 1 < len(tokens) and tokens[at + 1].lastgroup == "quantifier"
        others = list(_INSTEAD.get(text, ()))
        if token.lastgroup == "quantifier":
            others += _other_quantifiers(text)
        elif token.lastgroup == "set":
            others += _other_sets(text)
        elif token.lastgroup == "open":
            opened.append(token)
        elif text == ")" and opened and (start := opened.pop())[0].endswith(("=", "!")):
            yield pattern[: start.start()] + after
        elif text == "|":
            yield f"{before}(?!)|{after}"  # the choice before never matches
            others.append("|(?!)")
        if not is_repeated and _is_atom(token):
            others += [f"{text}?", f"{text}+"]
        yield from (before + other + after for other in others)


def _is_atom(token: re.Match[str]) -> bool:
    is_mark = token.lastgroup == "other" and not token[0].isalnum() and token[0] not in "^$|)"
    return is_mark or token.lastgroup == "set" or (token.lastgroup == "escape" and token[0][1] not in "bBAZ")


def _other_quantifiers(text: str) -> list[str]:
    count, is_lazy = (text[:-1], True) if len(text) > 1 and text[-1] in "?+" else (text, False)
    others = list(_QUANTIFIERS.get(count, ()))
    for digits in re.finditer(r"\d{1,6}", count):
        for step in (1, -1):
            others.append(f"{count[: digits.start()]}{abs(int(digits[0]) + step)}{count[digits.end() :]}")
    if count.startswith("{"):
        others.append(re.sub(r"(,\d*)?\}", ",}", count))
    return [*(other + "?" * (is_lazy and bool(other)) for other in others), count if is_lazy else f"{count}?"]


def _other_sets(text: str) -> list[str]:
    opening = "[^" if text.startswith("[^") else "["
    members = [r"\-" if member == "-" else member for member in _MEMBER.findall(text[len(opening) : -1])]
    fewer = [members[:at] + members[at + 1 :] for at in range(len(members))] if 1 < len(members) <= 12 else []
    more = [[*members, new] for new in _NEW_MEMBERS if new not in members]
    return [".", *(f"{opening}{''.join(changed)}]" for changed in fewer + more)]
