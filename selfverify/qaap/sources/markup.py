"""The text of an HTML page, a line for each block. Each table row becomes a line that names its columns."""

import warnings

from bs4 import BeautifulSoup, Tag

_NOISE = (
    "script, style, nav, noscript, template, [hidden], sup.reference, .mw-editsection, .navbox, .reflist, .references, "
    ".hatnote, #toc, [style*='display:none']"
)
_BLOCKS = "p, div, li, dt, dd, h1, h2, h3, h4, h5, h6, title, table, blockquote, pre, section, article, br, figcaption"
_LINE = "\ue000"  # marks a line break, since HTML's own newlines mean nothing


def parse_html(html: str | bytes) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):
        page = BeautifulSoup(html, "lxml")
    for node in page.select(_NOISE):
        node.extract()
    return page


def page_text(page: BeautifulSoup) -> str:
    for node in page.select(_BLOCKS):
        node.insert_before(_LINE)
        node.insert_after(_LINE)
    for table in reversed(page.find_all("table")):  # inner tables first
        table.replace_with(_LINE.join(_rows(table)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in page.get_text().split(_LINE))))


def _text(cell: Tag) -> str:
    return ", ".join(filter(None, (" ".join(line.split()) for line in cell.get_text().split(_LINE))))


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "1"))
    return min(int(value), 100) if value.isdecimal() and len(value) < 9 else 1


def _rows(table: Tag) -> list[str]:
    lines, heading = [], _text(caption) if isinstance(caption := table.find("caption"), Tag) else ""
    columns: list[str] = []
    held: dict[tuple[int, int], str] = {}  # cells that reach down from an earlier row
    for number, row in enumerate(table.find_all("tr")):
        cells = row.find_all(["th", "td"], recursive=False)
        column = 0
        for cell in cells:
            while (number, column) in held:
                column += 1
            held |= {(number + down, column): _text(cell) for down in range(max(1, _span(cell, "rowspan")))}
            column += _span(cell, "colspan")
        values = [held.pop((number, at), "") for at in range(column + 20)]
        is_header = all(cell.name == "th" for cell in cells)
        if is_header and len(cells) == 1:
            heading, columns = values[0], []  # an infobox's section, such as an office held
        elif is_header:
            columns = values
        elif any(values):
            named = [
                f"{name}: {value}" if name else value
                for name, value in zip(columns + [""] * len(values), values, strict=False)
                if value
            ]
            joint = ": " if not columns and len(named) == 2 else "; "
            lines.append(f"{heading + ': ' if heading else ''}{joint.join(named)}")
    return lines or [_text(table)]
