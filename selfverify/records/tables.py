"""Read CSV and TSV as people and spreadsheets save them, one row at a time.

`csv.Sniffer` is not used: it is misled by a title above the header, and by cells of prose.
"""

import csv
import itertools
import re
import statistics
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from selfverify.errors import InputError
from selfverify.records.spellings import folded

__all__ = ["column_key", "folded", "read_table"]

SEPARATORS = ",\t;|"
# The header is looked for in this many lines, or characters, at the top of the file.
_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 18
_LONGEST_NAME = 80
_NOT_UTF8 = "not UTF-8 text. Save the file as CSV in UTF-8"


class TableRow(NamedTuple):
    line: int
    cells: dict[str, str] | None = None
    problem: str | None = None


class _Header(NamedTuple):
    separator: str
    cells: list[str]
    last_line: int
    rank: tuple[int, bool, float]  # of the readings with each separator, the highest wins


def column_key(name: str) -> str:
    """A name in snake case, to look up fixed keys. Other marks stay, so that a data set's `_id` is not its `id`."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def read_table(file: IO[str], path: Path, *, columns: Collection[str], limit: int) -> Iterator[TableRow]:
    """The rows under the header. A short row lacks its last keys. `limit` bounds a line and a cell."""
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    lines = _Lines(file, limit)
    head = lines.head()
    if any("\0" in line for line in head[:1]):
        raise InputError(f"{path}: {_NOT_UTF8}.")
    wanted = {folded(name) for name in columns} - {""}  # which every empty cell would match
    header = _find_header(head, wanted, prefer="\t" if ".tsv" in path.name.lower() else ",")
    if header is None:
        return
    names = _names(header, wanted, path)
    # Whoever types "a, b, c" as the header pads the rows too. Otherwise a cell's spaces belong to its text.
    padded = len(names) > 1 and all(cell.startswith(" ") for cell in header.cells[1 : len(names)])
    rest = itertools.chain(head[header.last_line :], lines)
    reader = csv.reader(rest, delimiter=header.separator, strict=True, skipinitialspace=padded)
    title = [cell.strip() for cell in _trimmed(header.cells)]
    while True:
        line = header.last_line + reader.line_num + 1
        try:
            cells = next(reader)
            "".join(cells).encode("utf-8")
        except StopIteration:
            return
        except UnicodeEncodeError:
            yield TableRow(line, problem=_NOT_UTF8)
            continue
        except csv.Error as error:
            yield TableRow(line, problem=_explain(error, line, header.last_line + reader.line_num))
            continue
        filled = [cell.strip() for cell in _trimmed(cells)]
        if len(filled) > len(names):
            advice = f"Quote a cell that holds {header.separator!r}"
            yield TableRow(line, problem=f"more cells than the header's {len(names)}. {advice}")
        elif filled and filled != title:  # files that were joined end to end repeat their header
            yield TableRow(line, _by_name(names, [cell.strip() for cell in cells] if padded else cells))


class _Lines:
    """A file's lines. One over the limit is passed over, and stands as a line that the CSV reader refuses."""

    def __init__(self, file: IO[str], limit: int) -> None:
        self.file, self.limit = file, limit

    def __iter__(self) -> Iterator[str]:
        while line := self.file.readline(self.limit):
            if len(line) == self.limit and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = self.file.readline(self.limit)
                line = "x" * (csv.field_size_limit() + 1) + "\n"
            yield line

    def head(self) -> list[str]:
        head, size = [], 0
        for line in itertools.islice(self, _HEAD_LINES):
            head.append(line)
            if (size := size + len(line)) > _HEAD_CHARACTERS:
                break
        return head


def _find_header(head: list[str], wanted: set[str], *, prefer: str) -> _Header | None:
    if stated := re.fullmatch(r'"?sep=(.)"?[,;\t|]*\n?', head[0] if head else "", re.IGNORECASE):  # Excel's own hint
        return _header_with(stated[1], ["\n", *head[1:]], wanted)
    readings = (_header_with(separator, head, wanted) for separator in dict.fromkeys(prefer + SEPARATORS))
    return max(filter(None, readings), key=lambda header: header.rank, default=None)


def _header_with(separator: str, head: list[str], wanted: set[str]) -> _Header | None:
    """The row that names most of the wanted columns, or else the first row of names that is as wide as the table."""
    reader = csv.reader((line[:_HEAD_CHARACTERS] for line in head), delimiter=separator)
    rows = [(cells, reader.line_num) for cells in reader if _trimmed(cells)]
    if not rows:
        return None
    named = [len(wanted.intersection(folded(cell) for cell in cells)) for cells, _ in rows]
    at = named.index(max(named))
    if named[at] == 0 or (named[at] == 1 and not _are_names(rows[at][0])):  # a value may spell a name by chance
        at = _first_wide_row([cells for cells, _ in rows])
    cells, last_line = rows[at]
    below = [len(row) for row, _ in rows[at + 1 :]] or [len(cells)]
    columns_explained = len(cells) * below.count(len(cells)) / len(below)
    return _Header(separator, cells, last_line, (named[at], len(cells) > 1 and _are_names(cells), columns_explained))


def _first_wide_row(rows: list[list[str]]) -> int:
    """Passes over titles and notes, which fill fewer cells than the table has."""
    width = max(statistics.multimode(len(_trimmed(cells)) for cells in rows))
    if statistics.mode(map(len, rows)) > 1:  # a spreadsheet pads its title with empty cells
        width = max(width, 2)
    at = next((at for at, cells in enumerate(rows) if len(_trimmed(cells)) >= width), 0)
    return at if _are_names(rows[at]) else 0


def _are_names(cells: list[str]) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    return all(
        len(name) <= _LONGEST_NAME and any(map(str.isalpha, name)) and name.lower() not in ("true", "false")
        for name in names
    )


def _names(header: _Header, wanted: set[str], path: Path) -> list[str]:
    """A repeated name is an error, unless the caller said which columns it wants and this is none of them."""
    names: list[str] = []
    seen: set[str] = set()
    for number, cell in enumerate(_trimmed(header.cells), 1):
        name = " ".join(_unquoted(cell).split())
        if name != name.encode("utf-8", "replace").decode():
            raise InputError(f"{path}:{header.last_line}: {_NOT_UTF8}.")
        if name and name in seen:
            if not wanted or folded(name) in wanted:
                raise InputError(f'{path}:{header.last_line}: the column "{name}" is given twice.')
            name = f"{name} (column {number})"
        names.append(name)
        seen.add(name)
    return names


def _by_name(names: list[str], cells: list[str]) -> dict[str, str]:
    """A cell under no name is kept as `column 3`, unless it is empty."""
    numbered = enumerate(zip(names, cells, strict=False), 1)
    return {name or f"column {number}": cell for number, (name, cell) in numbered if name or cell.strip()}


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _unquoted(cell: str) -> str:
    """A name after a space keeps its quotes: `a, "b"`."""
    return cell.strip().strip('"')


def _explain(error: csv.Error, first: int, last: int) -> str:
    swallowed = f"{last - first:,} more line{'s' * (last - first > 1)}, up to line {last}"
    if "field limit" in str(error):
        too_long = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
        return f"{too_long}. If a quote is not closed, it swallowed {swallowed}" if last > first else too_long
    if last > first:
        return f"not CSV: a quote is not closed, and swallowed {swallowed}"
    if "end of data" in str(error):
        return "not CSV: a quote is not closed"
    return 'not CSV: text follows a closing quote. Quote the whole cell, and write "" for each quote inside it'
