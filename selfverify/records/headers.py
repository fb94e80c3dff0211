"""Find a table's header, and with it the separator.

`csv.Sniffer` is not used: it is misled by a title above the header, and by cells of prose.
"""

import csv
import re
import statistics
from typing import NamedTuple

from selfverify.records.spellings import folded

SEPARATORS = ",\t;|"
# The header is looked for in this many lines, or characters, at the top of the file.
HEAD_LINES = 200
HEAD_CHARACTERS = 1 << 18
_LONGEST_NAME = 80


class Header(NamedTuple):
    separator: str
    cells: list[str]
    last_line: int
    rank: tuple[int, bool, float]  # of the readings with each separator, the highest wins


def find_header(head: list[str], wanted: set[str], *, prefer: str) -> Header | None:
    if stated := re.fullmatch(r'"?sep=(.)"?[,;\t|]*\s*', head[0] if head else "", re.IGNORECASE):  # Excel's own hint
        return _header_with(stated[1], ["\n", *head[1:]], wanted)
    readings = (_header_with(separator, head, wanted) for separator in dict.fromkeys(prefer + SEPARATORS))
    return max(filter(None, readings), key=lambda header: header.rank, default=None)


def _header_with(separator: str, head: list[str], wanted: set[str]) -> Header | None:
    reader = csv.reader((line[:HEAD_CHARACTERS] for line in head), delimiter=separator)
    rows = [(cells, reader.line_num) for cells in reader if trimmed(cells)]
    return header_among(rows, wanted, separator) if rows else None


def header_among(rows: list[tuple[list[str], int]], wanted: set[str], separator: str) -> Header:
    """The row that names most of the wanted columns, or else the first row of names that is as wide as the table."""
    named = [len(wanted.intersection(folded(cell) for cell in cells)) for cells, _ in rows]
    at = named.index(max(named))
    if named[at] == 0 or (named[at] == 1 and not _are_names(rows[at][0])):  # a value may spell a name by chance
        at = _first_wide_row([cells for cells, _ in rows])
    cells, last_line = rows[at]
    below = [len(row) for row, _ in rows[at + 1 :]] or [len(cells)]
    columns_explained = len(cells) * below.count(len(cells)) / len(below)
    return Header(separator, cells, last_line, (named[at], len(cells) > 1 and _are_names(cells), columns_explained))


def _first_wide_row(rows: list[list[str]]) -> int:
    """Passes over titles and notes, which fill fewer cells than the table has."""
    width = max(statistics.multimode(len(trimmed(cells)) for cells in rows))
    if statistics.mode(map(len, rows)) > 1:  # a spreadsheet pads its title with empty cells
        width = max(width, 2)
    at = next((at for at, cells in enumerate(rows) if len(trimmed(cells)) >= width), 0)
    return at if _are_names(rows[at]) else 0


def _are_names(cells: list[str]) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    return all(
        len(name) <= _LONGEST_NAME and any(map(str.isalpha, name)) and name.lower() not in ("true", "false")
        for name in names
    )


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
