"""Changes to a text: to the whole of it, and to its lines, words, marks and numbers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from selfverify.validation.variations.change import Change, Topic, quoted, spread

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_NUMERAL = re.compile(r"\d{1,12}(?:[.,:]\d{1,6})*")
_MARK = re.compile(r"([^\w\s])\1*")
_ENCLOSED = re.compile(r"(<<|\[|\(|\{|<|\*\*|\*|\"|`)([^\n]{1,80}?)(>>|\]|\)|\}|>|\*\*|\*|\"|`)")
_CLOSERS = {"<<": ">>", "[": "]", "(": ")", "{": "}", "<": ">"}
_ALIKE = ("\"“'", "\"”'", "'’", "-*+•", "-–—", ".!?…", ",;:", "，,", "[({", "])}", "*_", "$€£")
_PLACES = 4  # words, lines or marks changed in each way; a text that has few has all of them changed
_FEW = 8
_LONGEST = 2000  # words or characters that a text is stretched to

_Way = tuple[Topic, str, Callable[[str], str]]


def _accented(word: str) -> str:
    return re.sub("[aeiouAEIOU]", lambda vowel: "áéíóúÁÉÍÓÚ"["aeiouAEIOU".index(vowel[0])], word, count=1)


_ANY_TEXT: tuple[_Way, ...] = (
    (Topic.CASE, "in capitals", str.upper),
    (Topic.CASE, "in lower case", str.lower),
    (Topic.CASE, "with the case of its first letter changed", lambda text: text[:1].swapcase() + text[1:]),
    (Topic.WHITESPACE, "with a space at the start", lambda text: f" {text}"),
    (Topic.WHITESPACE, "with a space at the end", lambda text: f"{text} "),
    (Topic.WHITESPACE, "with a line break at the end", lambda text: f"{text}\n"),
    (Topic.WHITESPACE, "without whitespace at its ends", str.strip),
    (Topic.EMPTY, "empty", lambda text: ""),
    (Topic.EMPTY, "blank", lambda text: " "),
)
_PROSE: tuple[_Way, ...] = (
    (Topic.CASE, "with each word capitalised", str.title),
    (Topic.WHITESPACE, "with a line break at the start", lambda text: f"\n{text}"),
    (Topic.WHITESPACE, "with every line indented", lambda text: re.sub(r"(?m)^(?=.)", "    ", text)),
    (Topic.LINES, "with Windows line breaks", lambda text: re.sub(r"\r?\n", "\r\n", text)),
    (Topic.LINES, "with no empty lines", lambda text: re.sub(r"\n\s*\n", "\n", text)),
    (Topic.QUOTES, "in double quotation marks", lambda text: f'"{text}"'),
    (Topic.QUOTES, "in single quotation marks", lambda text: f"'{text}'"),
    (Topic.QUOTES, "in curly quotation marks", lambda text: f"“{text}”"),
    (Topic.QUOTES, "with its quotation marks curly", lambda text: re.sub(r'"([^"]*)"', r"“\1”", text)),
    (Topic.QUOTES, "with its quotation marks single", lambda text: text.replace('"', "'")),
    (Topic.PUNCTUATION, "in bold", lambda text: f"**{text}**"),
    (Topic.PUNCTUATION, "in a code fence", lambda text: f"```\n{text}\n```"),
    (Topic.PUNCTUATION, "with no mark at the end", lambda text: re.sub(r"[.!?]$", "", text)),
    (Topic.PUNCTUATION, "with a full stop at the end", lambda text: f"{text}."),
    (Topic.PUNCTUATION, "with a dash between two words", lambda text: re.sub(r"(?<=\w) (?=\w)", " - ", text, count=1)),
    (Topic.POSITION, "after an opening line", lambda text: f"Here it is:\n{text}"),
    (Topic.POSITION, "after an opening word", lambda text: f"Well, {text}"),
    (Topic.POSITION, "before a closing line", lambda text: f"{text}\nHope that helps."),
    (Topic.POSITION, "before a closing word", lambda text: f"{text} Thanks"),
    (Topic.REPEAT, "twice over", lambda text: f"{text} {text}"),
    (Topic.REPEAT, "twice, on separate lines", lambda text: f"{text}\n{text}"),
    (Topic.SIZE, "cut to its first word", lambda text: "".join(text.split()[:1])),
    (Topic.SIZE, "cut to its first character", lambda text: text.lstrip()[:1]),
)
_LINE: tuple[_Way, ...] = (
    (Topic.REPEAT, "repeated", lambda line: f"{line}\n{line}"),
    (Topic.LINES, "followed by an empty line", lambda line: f"{line}\n"),
    (Topic.LINES, "followed by two empty lines", lambda line: f"{line}\n\n"),
    (Topic.LINES, "followed by a line of spaces", lambda line: f"{line}\n  "),
    (Topic.WHITESPACE, "indented by one more space", lambda line: f" {line}"),
    (Topic.WHITESPACE, "indented by four more spaces", lambda line: f"    {line}"),
    (Topic.WHITESPACE, "indented by one space less", lambda line: line.removeprefix(" ")),
    (Topic.WHITESPACE, "indented with a tab", lambda line: f"\t{line.lstrip()}"),
    (Topic.WHITESPACE, "ending in a space", lambda line: f"{line} "),
    (Topic.PUNCTUATION, "as a bullet", lambda line: f"- {line}"),
    (Topic.PUNCTUATION, "numbered", lambda line: f"1. {line}"),
    (Topic.PUNCTUATION, "followed by a ruled line", lambda line: f"{line}\n---"),
    (Topic.PUNCTUATION, "followed by a line in bold", lambda line: f"{line}\n**Note**"),
    (Topic.EMPTY, "cut to its first word", lambda line: re.sub(r"(?<=\S)\s.*", "", line)),
)
_WORDS: tuple[_Way, ...] = (
    (Topic.CASE, "in capitals", str.upper),
    (Topic.CASE, "in lower case", str.lower),
    (Topic.CASE, "capitalised", str.capitalize),
    (Topic.REPEAT, "repeated", lambda word: f"{word} {word}"),
    (Topic.REPEAT, "repeated in another case", lambda word: f"{word} {word[0].swapcase()}{word[1:]}"),
    (Topic.PUNCTUATION, "before a comma", lambda word: f"{word},"),
    (Topic.PUNCTUATION, "before a full stop", lambda word: f"{word}."),
    (Topic.PUNCTUATION, "before a question mark", lambda word: f"{word}?"),
    (Topic.PUNCTUATION, "before a colon", lambda word: f"{word}:"),
    (Topic.PUNCTUATION, "before an ellipsis", lambda word: f"{word}..."),
    (Topic.PUNCTUATION, "in brackets", lambda word: f"({word})"),
    (Topic.PUNCTUATION, "in italics", lambda word: f"*{word}*"),
    (Topic.QUOTES, "in quotation marks", lambda word: f'"{word}"'),
    (Topic.QUOTES, "in curly quotation marks", lambda word: f"“{word}”"),
    (Topic.SPELLING, "before a hyphen", lambda word: f"{word}-based"),
    (Topic.REPEAT, "twice in one word", lambda word: f"{word}-to-{word}"),
    (Topic.SPELLING, "after a hyphen", lambda word: f"non-{word}"),
    (Topic.SPELLING, "possessive", lambda word: f"{word}'s"),
    (Topic.SPELLING, "with an ending", lambda word: f"{word}{'S' if word.isupper() else 's'}"),
    (Topic.SPELLING, "with a prefix", lambda word: f"{'UN' if word.isupper() else 'un'}{word}"),
    (Topic.SPELLING, "cut to one letter", lambda word: word[0]),
    (Topic.SPELLING, "without its last letter", lambda word: word[:-1] or word),
    (Topic.SPELLING, "with an accent", _accented),
    (Topic.NUMERALS, "ending in a digit", lambda word: f"{word}2"),
    (Topic.NUMERALS, "after a number", lambda word: f"2nd {word}"),
    (Topic.NUMERALS, "replaced by a number", lambda word: "42"),
    (Topic.WHITESPACE, "after an extra space", lambda word: f" {word}"),
    (Topic.WHITESPACE, "before an extra space", lambda word: f"{word} "),
)
_NUMERALS: tuple[_Way, ...] = (
    (Topic.NUMERALS, "negative", lambda number: f"-{number}"),
    (Topic.NUMERALS, "with a fraction", lambda number: f"{_whole(number)}.5"),
    (Topic.NUMERALS, "with decimal zeros", lambda number: f"{_whole(number)}.00"),
    (Topic.NUMERALS, "in thousands", lambda number: f"{_whole(number) * 1000:,}"),
    (Topic.NUMERALS, "in millions", lambda number: f"{_whole(number) * 1_000_000:,}"),
    (Topic.NUMERALS, "with a leading zero", lambda number: f"0{number}"),
    (Topic.NUMERALS, "with a digit before it", lambda number: f"1{number}"),
    (Topic.NUMERALS, "with a digit after it", lambda number: f"{number}0"),
    (Topic.NUMERALS, "as a price", lambda number: f"${number}"),
    (Topic.NUMERALS, "as a percentage", lambda number: f"{number}%"),
    (Topic.NUMERALS, "as a time", lambda number: f"{number}:15"),
    (Topic.NUMERALS, "as a ratio", lambda number: f"{number}/4"),
    (Topic.NUMERALS, "in a range", lambda number: f"2-{number}"),
    (Topic.NUMERALS, "with a unit", lambda number: f"{number}kg"),
    (Topic.NUMERALS, "after a letter", lambda number: f"A{number}"),
    (Topic.PUNCTUATION, "before a full stop", lambda number: f"{number}."),
    (Topic.PUNCTUATION, "before a comma", lambda number: f"{number},"),
    (Topic.REPEAT, "repeated", lambda number: f"{number} and {number}"),
    (Topic.POSITION, "before another number", lambda number: f"{number} or 17"),
    (Topic.POSITION, "after another number", lambda number: f"17 or {number}"),
    (Topic.BOUNDARY, "one higher", lambda number: _stepped(number, 1)),
    (Topic.BOUNDARY, "one lower", lambda number: _stepped(number, -1)),
    (Topic.BOUNDARY, "zero", lambda number: "0"),
)
_WRITTEN_NUMBERS = {
    "1,250": 1250,
    "1,250,000": 1_250_000,
    "$1,250.50": 1250.5,
    "12.00": 12,
    "-12": -12,
    "-$12": -12,
    "0.5": 0.5,
    "0": 0,
}
_CHARACTERS = {
    "a small letter": "x",
    "a capital": "Q",
    "a digit": "7",
    "a zero": "0",
    "a space": " ",
    "a hyphen": "-",
    "an underscore": "_",
    "a full stop": ".",
    "an exclamation mark": "!",
    "an accented letter": "é",
}


def any_text_changes(text: str) -> Iterator[Change]:
    for topic, kind, way in _ANY_TEXT:
        yield Change(way(text), topic, kind, kind)


def framing_changes(text: str) -> Iterator[Change]:
    """Changes to the whole of a running text, and to what stands around it."""
    for topic, kind, way in _PROSE:
        yield Change(way(text), topic, kind, kind)


def prose_changes(text: str, notable: Sequence[str]) -> Iterator[Change]:
    """`notable` are texts, from other fields or the English, whose words are always among those changed."""
    yield from framing_changes(text)
    yield from _line_changes(text)
    yield from _word_changes(text, notable)
    yield from _mark_changes(text)
    for found in _chosen(list(_NUMERAL.finditer(text))):
        yield from _each_way(text, found, _NUMERALS, "a number")
        yield _without(text, found, Topic.SIZE, "a number")


def token_changes(text: str, counts: Iterable[int]) -> Iterator[Change]:
    """For a code, a name or a single word, where each character counts."""
    for at in spread(range(len(text)), _FEW):
        before, old, after = text[:at], text[at], text[at + 1 :]
        yield Change(before + after, Topic.SIZE, "a character taken out", f"without {quoted(old)}", at)
        yield Change(
            before + old.swapcase() + after, Topic.CASE, "a letter re-cased", f"with {quoted(old)} re-cased", at
        )
        for times in (2, 3):
            phrase = f"with {quoted(old)} {times} times over"
            yield Change(before + old * times + after, Topic.REPEAT, f"a character {times} times", phrase, at)
        for name, new in _CHARACTERS.items():
            yield Change(before + new + after, Topic.SPELLING, name, f"with {name} for {quoted(old)}", at)
    for name, new in _CHARACTERS.items():
        for at, place in ((0, "start"), (len(text) // 2, "middle"), (len(text), "end")):
            yield Change(
                text[:at] + new + text[at:], Topic.SPELLING, f"{name} added", f"with {name} at the {place}", at
            )
    yield Change(text[::-1], Topic.ORDER, "reversed", "reversed")
    for count, length in _around(counts) if text else ():
        yield _length_change((text * length)[:length], count, length, "characters")


def length_changes(text: str, counts: Iterable[int]) -> Iterator[Change]:
    """The text cut or stretched to each count of words or characters, and to one more and one less."""
    words = re.findall(r"\s*\S+", f" {text}")
    for count, length in _around(counts) if words else ():
        yield _length_change("".join(words[at % len(words)] for at in range(length))[1:], count, length, "words")
        by_characters = (f"{text} " * (length // len(text) + 1))[:length]
        yield _length_change(by_characters, count, length, "characters")


def _around(counts: Iterable[int]) -> list[tuple[int, int]]:
    return [(count, count + step) for count in counts if 2 < count <= _LONGEST for step in (0, 1, -1)]


def _length_change(text: str, count: int, length: int, unit: str) -> Change:
    return Change(text, Topic.LENGTH, f"{length} {unit} long", f"{length} {unit} long", f"{count} {unit}")


def insertions(text: str, piece: str, called: str, topic: Topic) -> Iterator[Change]:
    """`piece` put into the text, or taken out of it."""
    ways = {
        "at the start": f"{piece} {text}",
        "at the end": f"{text} {piece}",
        "on a first line": f"{piece}\n{text}",
        "on a last line": f"{text}\n{piece}",
        "alone": piece,
        "in a short sentence": f"It is {piece} for now.",
    }
    for place, changed in ways.items():
        yield Change(changed, topic, f"{called} {place}", f"with {quoted(piece)} {place}")
    for found in spread(list(re.finditer(r"\S+", text)), _PLACES):
        yield _splice(text, found, piece, topic, called, f"replaced by {quoted(piece)}")
    pattern = re.compile(re.escape(piece), re.IGNORECASE)
    for found in spread(list(pattern.finditer(text)), 2):
        yield _without(text, found, Topic.CONTENT, called)
        yield _splice(text, found, f"{found[0]} {found[0]}", Topic.REPEAT, called, "repeated")
        yield _splice(text, found, found[0].swapcase(), Topic.CASE, called, "in the other case")


def renumberings(text: str, number: float) -> Iterator[tuple[str, float, str]]:
    """If the text writes `number`: other ways to write a number there, each with its value and the new text."""
    for found in re.finditer(r"-?[$€£]?-?\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?", text):
        if float(re.sub(r"[^\d.]", "", found[0])) == abs(number):
            for written, value in _WRITTEN_NUMBERS.items():
                yield written, value, text[: found.start()] + written + text[found.end() :]
            return


def occurrences(text: str, piece: str) -> re.Pattern[str] | None:
    """A pattern for `piece`, if the text holds it in any letter case."""
    pattern = re.compile(re.escape(piece.strip()), re.IGNORECASE)
    return pattern if piece.strip() and pattern.search(text) else None


def _line_changes(text: str) -> Iterator[Change]:
    lines = list(re.finditer(r"(?m)^.*\S.*$", text))
    for found in _chosen(lines):
        yield from _each_way(text, found, _LINE, "a line")
        if len(lines) > 1:
            before, after = text[: found.start()], text[found.end() :]
            without = before + after[1:] if after else before[:-1]
            yield Change(without, Topic.SIZE, "a line taken out", f"without {quoted(found[0])}", found.start())
    if len(lines) > 1:
        yield _splice(text, lines[-1], lines[0][0], Topic.REPEAT, "a line", "replaced by a copy of the first")
    for first, second in spread(list(pairwise(lines)), _PLACES):
        yield _swap(text, first, second, "two lines swapped")
        joined = f"{text[: first.end()]} {text[second.start() :].lstrip()}"
        yield Change(joined, Topic.LINES, "two lines joined", f"with no break after {quoted(first[0])}", first.end())


def _word_changes(text: str, notable: Sequence[str]) -> Iterator[Change]:
    words = list(_WORD.finditer(text))
    wanted = {word.casefold() for piece in notable for word in _WORD.findall(piece)}
    marked = [found for found in words if found[0].casefold() in wanted]
    for found in {found.start(): found for found in [*_chosen(words), *spread(marked, _PLACES)]}.values():
        yield from _each_way(text, found, _WORDS, "a word")
        yield _without(text, found, Topic.SIZE, "a word")
        yield _splice(text, found, f"{found[0]} more", Topic.SIZE, "a word", "followed by another")
    for first, second in spread(list(pairwise(words)), _PLACES):
        yield _swap(text, first, second, "two words swapped")
    for gap in _chosen(list(re.finditer(r"(?<=\S) (?=\S)", text))):
        after = quoted(text[: gap.start()].split()[-1])
        for topic, name, new in (
            (Topic.LINES, "a line break", "\n"),
            (Topic.LINES, "an empty line", "\n\n"),
            (Topic.WHITESPACE, "a tab", "\t"),
            (Topic.WHITESPACE, "no space", ""),
            (Topic.PUNCTUATION, "a hyphen", "-"),
            (Topic.PUNCTUATION, "a dash", "—"),
        ):
            changed = text[: gap.start()] + new + text[gap.end() :]
            yield Change(changed, topic, f"{name} between words", f"with {name} after {after}", gap.start())


def _mark_changes(text: str) -> Iterator[Change]:
    marks: dict[str, list[re.Match[str]]] = {}
    for found in _MARK.finditer(text):
        marks.setdefault(found[0], []).append(found)
    for mark, places in list(marks.items())[:_FEW]:
        topic = Topic.QUOTES if mark[0] in "\"'“”‘’" else Topic.PUNCTUATION
        alike = dict.fromkeys(other for group in _ALIKE if mark[0] in group for other in group if other != mark[0])
        for found in spread(places, 2):
            yield _splice(text, found, mark[1:], topic, "a mark", "shortened" if mark[1:] else "taken out")
            yield _splice(text, found, mark + mark[0], topic, "a mark", "doubled")
            yield _splice(text, found, f" {mark}", Topic.WHITESPACE, "a mark", "after a space")
            yield _splice(text, found, f"{mark} ", Topic.WHITESPACE, "a mark", "before a space")
            for other in alike:
                yield _splice(text, found, other * len(mark), topic, "a mark", f"replaced by {quoted(other)}")
    pairs = [found for found in _ENCLOSED.finditer(text) if _CLOSERS.get(found[1], found[1]) == found[3]]
    for found in spread(pairs, 2):
        opener, inside, closer = found.groups()
        for topic, how, new in (
            (Topic.EMPTY, "emptied", opener + closer),
            (Topic.EMPTY, "left blank", f"{opener} {closer}"),
            (Topic.WHITESPACE, "padded", f"{opener} {inside} {closer}"),
            (Topic.LINES, "running over two lines", f"{opener}{inside}\nand more{closer}"),
            (Topic.REPEAT, "repeated", f"{found[0]} {found[0]}"),
            (Topic.PUNCTUATION, "enclosed twice", opener + found[0] + closer),
            (Topic.ORDER, "with its marks swapped", closer + inside + opener),
            (Topic.POSITION, "after an empty pair", f"{opener} {closer} {found[0]}"),
        ):
            yield _splice(text, found, new, topic, "an enclosed part", how)


def _chosen(places: list[re.Match[str]]) -> list[re.Match[str]]:
    return places if len(places) <= _FEW else spread(places, _PLACES)


def _each_way(text: str, found: re.Match[str], ways: Iterable[_Way], what: str) -> Iterator[Change]:
    return (_splice(text, found, way(found[0]), topic, what, how) for topic, how, way in ways)


def _splice(text: str, found: re.Match[str], new: str, topic: Topic, what: str, how: str) -> Change:
    changed = text[: found.start()] + new + text[found.end() :]
    return Change(changed, topic, f"{what} {how}", f"with {quoted(found[0])} {how}", found.start())


def _without(text: str, found: re.Match[str], topic: Topic, what: str) -> Change:
    before, after = text[: found.start()], text[found.end() :]
    changed = before + after[1:] if after.startswith(" ") else before.removesuffix(" ") + after
    return Change(changed, topic, f"{what} taken out", f"without {quoted(found[0])}", found.start())


def _swap(text: str, first: re.Match[str], second: re.Match[str], kind: str) -> Change:
    changed = text[: first.start()] + second[0] + text[first.end() : second.start()] + first[0] + text[second.end() :]
    return Change(changed, Topic.ORDER, kind, f"with {quoted(first[0])} and {quoted(second[0])} swapped", first.start())


def _whole(number: str) -> int:
    return int(re.split("[.:]", number)[0].replace(",", "")[:15])


def _stepped(number: str, step: int) -> str:
    return re.sub(r"\d+$", lambda digits: str(abs(int(digits[0]) + step)).zfill(len(digits[0])), number)
