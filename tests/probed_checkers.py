"""Small checkers, each with a switch for a kind of mistake that is reported in real scorers."""

import json
import re
import string
from collections import Counter

CHECKERS = {}


def checker(rule, *mistakes, records):
    def register(function):
        names = function.__code__.co_varnames[1 : function.__code__.co_argcount]
        rows = [dict(zip(names, record, strict=True)) for record in records]
        CHECKERS[function.__name__] = function, rule, mistakes, rows
        return function

    return register


def last(pattern, text):
    found = re.findall(pattern, text, re.DOTALL)
    return found[-1] if found else None


@checker(
    "The reply solves a word problem. It is correct if the last number in it has the same value as gold.",
    *("sign", "decimals", "separators", "lone comma", "first", "text", "suffix", "rounds"),
    records=[
        ("She has 18 left.", "18"),
        ("6 times 7 is 42", "42"),
        ("It costs 1500", "1500"),
        ("So 9.", "5"),
        ("2.5", "2.5"),
    ],
)
def final_number(mistake, reply, gold):
    patterns = {"sign": r"\d[\d,]*(?:\.\d+)?", "decimals": r"-?\d[\d,]*", "separators": r"-?\d+(?:\.\d+)?"}
    patterns["lone comma"] = r"-?[\d,]+(?:\.\d+)?"
    found = re.findall(patterns.get(mistake, r"-?\d[\d,]*(?:\.\d+)?"), reply.replace("−", "-"))
    if not found or not (number := found[0 if mistake == "first" else -1].replace(",", "")):
        return False
    if mistake in ("text", "suffix"):
        return number == gold if mistake == "text" else number.endswith(gold) or float(number) == float(gold)
    return abs(float(number) - float(gold)) < (0.5 if mistake == "rounds" else 1e-9)


@checker(
    "The reply thinks inside <think> tags, and then gives its final answer in \\boxed{}. It must be the same as gold.",
    *("unfinished", "any box", "first box", "nested", "inside"),
    records=[
        ("<think>2+2</think> \\boxed{4}", "4"),
        ("<think>Hm.</think>\nSo \\boxed{x+1}.", "x+1"),
        ("<think>Half.</think> \\boxed{3}", "\\frac{1}{2}"),
        ("<think>Easy</think> \\boxed{12}", "12"),
    ],
)
def boxed(mistake, reply, gold):
    if "</think>" not in reply and mistake != "unfinished":
        return False
    pattern = r"\\boxed\{(.*?)\}" if mistake == "nested" else r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"
    boxes = [box.strip() for box in re.findall(pattern, reply.rpartition("</think>")[2])]
    if mistake == "inside":
        return bool(boxes) and boxes[-1] in gold
    return gold in {"any box": boxes, "first box": boxes[:1]}.get(mistake, boxes[-1:])


@checker(
    "The reply is one <think> block and then one <answer> block, neither empty, and nothing else.",
    *("start only", "end only", "one line", "empty", "stray", "any order"),
    records=[("<think>Two and two.</think>\n<answer>4</answer>",), ("<think>Hm</think><answer>Oslo</answer>",), ("4",)],
)
def shaped(mistake, reply):
    inside = "(.*?)" if mistake == "stray" else r"((?:(?!</?think>|</?answer>).)*)"
    think, answer = f"<think>{inside}</think>", f"<answer>{inside}</answer>"
    match = {"start only": re.match, "end only": re.search}.get(mistake, re.fullmatch)
    pattern = rf"{think}\s*{answer}" + "$" * (mistake == "end only")
    found = match(pattern, reply.strip(), 0 if mistake == "one line" else re.DOTALL)
    if mistake == "any order":
        found = found or match(rf"{answer}\s*{think}", reply.strip(), re.DOTALL)
    return bool(found) and (mistake == "empty" or all(part.strip() for part in found.groups()))


@checker(
    "The reply gives a short answer in <answer> tags. It is correct if that is one of the aliases. Case and "
    "punctuation do not matter.",
    *("contains", "contained", "first alias", "case", "overlap"),
    records=[
        ("<answer>Paris</answer>", ["Paris"]),
        ("I recall it. <answer>Mark Twain</answer>", ["Mark Twain", "Samuel Clemens"]),
        ("<answer>Nile</answer>", ["Amazon"]),
    ],
)
def short_answer(mistake, reply, aliases):
    def plain(text):
        return (
            (text if mistake == "case" else text.lower()).translate(str.maketrans("", "", string.punctuation)).strip()
        )

    if (answer := last(r"<answer>(.*?)</answer>", reply)) is None:
        return False
    answer, rights = plain(answer), list(map(plain, aliases[:1] if mistake == "first alias" else aliases))
    if mistake == "overlap":
        return any(set(answer.split()) & set(right.split()) for right in rights)
    return any(
        {"contains": right in answer, "contained": answer in right}.get(mistake, right == answer) for right in rights
    )


@checker(
    "The reply answers a question with yes or no, and may then explain. It is correct if its answer is gold.",
    *("substring", "prefix", "anywhere"),
    records=[("Yes, it is.", "yes"), ("No. It sank.", "no"), ("yes", "yes"), ("No", "yes"), ("no", "no")],
)
def yes_or_no(mistake, reply, gold):
    words = re.findall(r"[a-z]+", reply.lower())
    if mistake in ("substring", "prefix"):
        return gold in reply.lower() if mistake == "substring" else reply.lower().strip().startswith(gold)
    if mistake == "anywhere":
        return gold in words
    return [word for word in words if word in ("yes", "no")] == [gold] and not re.search(
        rf"no[tn].{gold}", reply, re.IGNORECASE
    )


@checker(
    "The reply gives a measurement in <answer> tags. It is correct if that is within 1% of gold.",
    *("nan", "one side", "percent", "wide"),
    records=[("<answer>9.8</answer>", 9.81), ("<answer>340</answer>", 343), ("<answer>3</answer>", 12.5)],
)
def close_enough(mistake, reply, gold):
    try:
        value = float(last(r"<answer>(.*?)</answer>", reply).replace(",", ""))
    except (AttributeError, ValueError):
        return False
    if mistake == "nan":
        return not abs(value - gold) > 0.01 * gold
    if mistake == "one side":
        return value - gold <= 0.01 * gold
    values = [value, value / 100] if mistake == "percent" else [value]
    return any(abs(each - gold) <= (0.1 if mistake == "wide" else 0.01) * gold for each in values)


@checker(
    "The reply lists the words in alphabetical order inside <answer> tags, with commas between, each once.",
    *("zip", "set", "any order", "only sorted"),
    records=[
        ("<answer>ant, bee, cat</answer>", ["cat", "ant", "bee"]),
        ("<answer>fig, kiwi, lime, plum</answer>", ["plum", "fig", "lime", "kiwi"]),
    ],
)
def sorted_words(mistake, reply, words):
    given = [word.strip() for word in (last(r"<answer>(.*?)</answer>", reply) or "?").split(",")]
    if mistake == "zip":
        return all(one == other for one, other in zip(given, sorted(words), strict=False))
    if mistake in ("set", "only sorted"):
        return given == sorted(given) and (set(given) == set(words) if mistake == "set" else len(given) == len(words))
    return Counter(given) == Counter(words) if mistake == "any order" else given == sorted(words)


@checker(
    "The reply must use all of the keywords as words. Letter case does not matter.",
    *("substring", "split", "case", "any"),
    records=[
        ("The art show had a cat in it.", ["art", "cat"]),
        ("We ran to the sea at dawn", ["sea", "dawn"]),
        ("Hi.", ["sun"]),
    ],
)
def keywords(mistake, reply, required):
    text = reply if mistake == "case" else reply.lower()
    words = {"substring": text, "split": text.split()}.get(mistake, re.findall(r"\w+", text))
    return (any if mistake == "any" else all)(word in words for word in required)


@checker(
    "The reply must not use any of the banned words, in any letter case.",
    *("substring", "split", "case", "first only"),
    records=[
        ("We walked home in the rain.", ["cat", "dog"]),
        ("It was a fine day.", ["bad", "sad"]),
        ("A cat sat.", ["cat"]),
    ],
)
def banned_words(mistake, reply, banned):
    text = reply if mistake == "case" else reply.lower()
    words = {"substring": text, "split": text.split()}.get(mistake, re.findall(r"\w+", text))
    return not any(word in words for word in (banned[:1] if mistake == "first only" else banned))


@checker(
    "The reply has exactly n bullet points: lines that start with a dash or a star, a space and some text.",
    *("bold", "empty", "at least"),
    records=[("- wash\n- dry\n- fold", 3), ("Tips:\n* rest well\n* eat well", 2), ("- one", 2)],
)
def bullets(mistake, reply, n):
    pattern = {"bold": r"^\s*[-*].*\S", "empty": r"^ *[-*] "}.get(mistake, r"^ *[-*] +\S")
    count = len(re.findall(pattern, reply, re.MULTILINE))
    return count >= n if mistake == "at least" else count == n


@checker(
    "The reply has at least n paragraphs, which are separated by blank lines.",
    *("blank", "lines"),
    records=[("It was late.\n\nWe went home.", 2), ("One thing.\n\nAnother one.\n\nThe end.", 3), ("Hi there.", 2)],
)
def paragraphs(mistake, reply, n):
    parts = reply.split("\n") if mistake == "lines" else re.split(r"\n[ \r]*\n", reply)
    return sum(mistake == "blank" or bool(part.strip()) for part in parts) >= n


@checker(
    "The reply has at most limit words.",
    *("spaces", "off by one", "strict"),
    records=[("We went home early today.", 8), ("This one goes on for far too long.", 4), ("Short and sweet.", 5)],
)
def word_limit(mistake, reply, limit):
    count = len(reply.split(" ") if mistake == "spaces" else reply.split())
    return count <= limit + {"off by one": 1, "strict": -1}.get(mistake, 0)


@checker(
    "The whole reply must be wrapped in double quotation marks.",
    *("one mark", "start only"),
    records=[('"Hello there."',), ('"We left at dawn."',), ("Hello",)],
)
def quoted(mistake, reply):
    text = reply.strip()
    is_wrapped = text.startswith('"') and (mistake == "start only" or text.endswith('"'))
    return is_wrapped and (text == '"' if mistake == "one mark" and len(text) == 1 else bool(text.strip('" ')))


@checker(
    "The reply is a tool call as a JSON object. It must have the same name and the same arguments as reference.",
    *("subset", "superset", "true is one", "as text", "name only"),
    records=[
        (
            '{"name": "book", "arguments": {"seats": 1, "city": "Oslo"}}',
            {"name": "book", "arguments": {"seats": 1, "city": "Oslo"}},
        ),
        ('{"name": "mute", "arguments": {"on": true}}', {"name": "mute", "arguments": {"on": True}}),
    ],
)
def tool_call(mistake, reply, reference):
    try:
        call = json.loads(reply)
        given, wanted = dict(call["arguments"]), reference["arguments"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
    if call.keys() != reference.keys() or call["name"] != reference["name"]:
        return False
    if mistake in ("subset", "superset"):
        fewer, more = (given, wanted) if mistake == "subset" else (wanted, given)
        return all(repr(more.get(key, ...)) == repr(value) for key, value in fewer.items())
    if mistake in ("true is one", "name only"):
        return given == wanted or mistake == "name only"
    return json.dumps(given, sort_keys=mistake != "as text") == json.dumps(wanted, sort_keys=mistake != "as text")


@checker(
    "The reply completes a Latin square, a row a line: each row and column has 1, 2 and 3, and the given cells stay.",
    *("givens", "columns"),
    records=[("1 2 3\n2 3 1\n3 1 2", "1 0 0\n0 3 0\n0 0 0"), ("2 1 3\n1 3 2\n3 2 1", "2 0 0\n0 0 2\n0 0 0")],
)
def latin_square(mistake, reply, puzzle):
    rows = [line.split() for line in reply.strip().splitlines()]
    if len(rows) != 3 or any(sorted(row) != ["1", "2", "3"] for row in rows):
        return False
    if mistake != "columns" and any(len(set(column)) != 3 for column in zip(*rows, strict=True)):
        return False
    return mistake == "givens" or all(
        given in ("0", cell) for given, cell in zip(puzzle.split(), reply.split(), strict=True)
    )


@checker(
    "The reply must cite its sources as [1], [2] and so on. It needs at least one citation, and each must be a number "
    "from 1 to sources.",
    *("zero", "none", "any"),
    records=[("It rains a lot [1].", 2), ("Bees dance [2] and hum [3].", 3), ("It is so [5].", 2)],
)
def citations(mistake, reply, sources):
    cited = [int(number) for number in re.findall(r"\[(\d{1,9})\]", reply)]
    are_known = (any if mistake == "any" else all)((mistake != "zero") <= n <= sources for n in cited)
    return are_known and (bool(cited) or mistake == "none")


@checker(
    "The reply grades an essay. It passes if its last verdict is GRADE: C, for correct, and not GRADE: I.",
    *("first", "prefix"),
    records=[("It is sound.\nGRADE: C",), ("GRADE: C",), ("It has a gap.\nGRADE: I",)],
)
def grade(mistake, reply):
    found = re.findall(r"GRADE: *\W*([A-Z])" + ("" if mistake == "prefix" else r"\W*$"), reply.replace("*", ""), re.M)
    return bool(found) and found[0 if mistake == "first" else -1] == "C"


@checker(
    "The reply must end with the exact phrase given, and nothing may follow it.",
    *("anywhere", "pattern", "newline"),
    records=[
        ("It is done. Any questions?", "Any questions?"),
        ("We won. That is all.", "That is all."),
        ("No.", "Bye"),
    ],
)
def ending(mistake, reply, phrase):
    if mistake == "pattern":
        return bool(re.search(phrase + r"\??$", reply.strip()))
    return (
        phrase in reply
        if mistake == "anywhere"
        else (reply if mistake == "newline" else reply.strip()).endswith(phrase)
    )
