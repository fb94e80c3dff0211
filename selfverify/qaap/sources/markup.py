"""The visible text of an HTML page, a line for each block. Each table row becomes a line that names its columns.

trafilatura was tried. It loses the cells that span rows, and drops a short list, which is often a list of dates.
"""

import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from soupsieve import SelectorSyntaxError

_NOISE = (
    "script, style, nav, noscript, template, del, [hidden], dialog:not([open]), sup.reference, .mw-editsection, "
    ".navbox, .reflist, .references, .hatnote, #toc"
)
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))\s*(?:;|!|$)", re.IGNORECASE
)
_SHOWING = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible", re.IGNORECASE)
_BLOCKS = (
    "p, div, li, dt, dd, h1, h2, h3, h4, h5, h6, title, table, blockquote, pre, section, article, header, footer, "
    "aside, main, address, summary, br, hr, figcaption"
)
_LINE = "\ue000"  # marks a line break, since HTML's own newlines mean nothing
_OPEN_START = re.compile(r"^\??\s*[–—]\s*(?=(?:\w+ ){0,2}[12]\d{3}\b)")  # an infobox's "–2005"
_LONGEST_SPAN = 100  # rows or columns


def parse_html(html: str | bytes) -> BeautifulSoup:
    """Without what a reader does not see."""
    return page_and_metadata(html)[0]


def page_and_metadata(html: str | bytes) -> tuple[BeautifulSoup, list[str]]:
    """Also the dates that the page gives to machines, each as a line such as "modified: 2024-03-01"."""
    with warnings.catch_warnings(action="ignore"):
        page = BeautifulSoup(html, "lxml")
    metadata = list(_dates_for_machines(page))
    for node in [*_hidden(page), *page.select(_NOISE)]:
        if node.name not in ("html", "body"):  # some pages hide these until a script has run
            node.extract()
    return page, metadata


def _dates_for_machines(page: BeautifulSoup) -> Iterator[str]:
    named = [
        (str(tag.get("property") or tag.get("name") or tag.get("itemprop") or tag.get("http-equiv")), value)
        for tag in page.select("meta[content], time[itemprop][datetime]")
        if (value := tag.get("content") or tag.get("datetime"))
    ]
    for script in page.select("script[type='application/ld+json']"):
        named += re.findall(r'"(date(?:Modified|Published))"\s*:\s*"([^"]+)"', script.string or "")
    for name, value in named:
        if kind := re.search(
            r"effective|modified|updated|revised|published|issued|created|(?:\b|pub)date$", name.lower()
        ):
            yield f"{kind[0]}: {' '.join(str(value).split())}"


class _Rule(NamedTuple):
    selector: str
    declarations: str
    is_conditional: bool  # it stands in a block such as @media


def _hidden(page: BeautifulSoup) -> Iterator[Tag]:
    """By its own style, or by a rule in the page that holds on every screen and that no rule for its class undoes."""
    yield from (node for node in page.select("[style]") if _HIDING.search(str(node["style"])))
    rules = [rule for sheet in page.select("style:not([media=print])") for rule in _rules(sheet.string or "")]
    showing = [rule.selector for rule in rules if _SHOWING.search(rule.declarations)]
    in_page = {name for tag in page.find_all(True) for name in [*tag.get_attribute_list("class"), tag.get("id")]}
    for rule in rules:
        names = _names(rule.selector)
        if rule.is_conditional or not _HIDING.search(rule.declarations) or not names <= in_page:
            continue
        shown = {id(node) for other in showing if names & _names(other) for node in _selected(page, other)}
        for node in _selected(page, rule.selector):
            if id(node) not in shown and not _SHOWING.search(str(node.get("style"))):
                yield node


def _names(selector: str) -> set[str]:
    """The classes and ids that it requires."""
    return set(re.findall(r"[.#]([\w-]+)", re.sub(r"\(.*?\)|\[.*?\]", "", selector)))


def _selected(page: BeautifulSoup, selector: str) -> list[Tag]:
    try:
        return list(page.select(selector))
    except (SelectorSyntaxError, NotImplementedError):  # such as ::before
        return []


def _rules(css: str) -> Iterator[_Rule]:
    """One for each selector."""
    opened: list[str] = []
    text = ""
    for piece in re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)", "", css, flags=re.DOTALL)):
        if piece == "{":
            opened.append(text.rpartition(";")[2])
        elif piece == "}" and opened:
            selectors = opened.pop().split(",")
            yield from (_Rule(selector.strip(), text.strip(), bool(opened)) for selector in selectors)
        text = piece


def page_text(page: BeautifulSoup) -> str:
    for node in page.select(_BLOCKS):
        node.insert_before(_LINE)
        node.insert_after(_LINE)
    for table in reversed(page.find_all("table")):  # inner tables first
        table.replace_with(_LINE.join(_row_lines(table)))
    return "\n".join(_lines(page))


def _lines(node: Tag) -> list[str]:
    return [line for text in node.get_text().split(_LINE) if (line := " ".join(text.split()))]


def _text(cell: Tag) -> str:
    return ", ".join(_OPEN_START.sub("until ", line) for line in _lines(cell))


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "")).strip()
    return min(max(int(value), 1), _LONGEST_SPAN) if re.fullmatch(r"[0-9]{1,8}", value) else 1


def _grid(table: Tag) -> Iterator[tuple[list[Tag], list[str]]]:
    """Each row's own cells, and the text in each of its columns. A cell that spans rows is repeated in each."""
    rows = table.find_all("tr")
    texts: list[dict[int, str]] = [{} for _ in rows]  # by row, then by column
    for number, row in enumerate(rows):
        cells, column = row.find_all(["th", "td"], recursive=False), 0
        for cell in cells:
            while column in texts[number]:
                column += 1
            for spanned in texts[number : number + _span(cell, "rowspan")]:
                spanned[column] = _text(cell)
            column += _span(cell, "colspan")
        yield cells, [texts[number].get(at, "") for at in range(max(texts[number], default=-1) + 1)]


def _row_lines(table: Tag) -> list[str]:
    lines, heading = [], _text(caption) if isinstance(caption := table.find("caption"), Tag) else ""
    columns: list[str] = []
    grid = list(_grid(table))
    for number, (cells, values) in enumerate(grid):
        is_header = bool(cells) and all(cell.name == "th" for cell in cells)
        # Word, and many pages, do not mark a header. Two columns need none: they are a name and its value.
        looks_like_header = number == 0 and len(grid) > 1 and len(values) > 2 and not re.search(r"\d", "".join(values))
        if is_header and len(cells) == 1:
            heading, columns = values[0], []  # an infobox's section, such as an office held
        elif is_header or (looks_like_header and not table.find("th")):
            columns = values
        elif any(values):
            names = columns + [""] * len(values)
            named = [f"{name}: {value}" if name else value for name, value in zip(names, values, strict=False) if value]
            row = (": " if not columns and len(named) == 2 else "; ").join(named)
            lines.append(f"{heading}: {row}" if heading else row)
    return lines or [_text(table)]
