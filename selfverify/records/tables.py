"""Read CSV and TSV as people and spreadsheets save them, one row at a time."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from selfverify.errors import InputError
from selfverify.records.headers import HEAD_CHARACTERS, HEAD_LINES, Header, find_header, header_among, trimmed
from selfverify.records.spellings import folded

_NOT_UTF8 = "not UTF-8 text. Save the file as CSV in UTF-8"
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")
_VERDICT_COLUMNS = {"passed", "reason", "line"}  # which mark a table that `score` wrote


class TableRow(NamedTuple):
    line: int
    cells: dict[str, str] | None = None
    problem: str | None = None


class _Line(NamedTuple):
    """A row before its cells have names."""

    number: int
    cells: list[str]
    problem: str | None = None


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. In a scored table, it is read back as it was."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell


def read_table(file: IO[str], path: Path, *, columns: Collection[str], limit: int) -> Iterator[TableRow]:
    """The rows under the header. A short row lacks its last keys. `limit` bounds a line and a cell."""
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    lines = _Lines(file, limit)
    head = lines.head()
    if any("\0" in line for line in head[:1]):
        raise InputError(f"{path}: {_NOT_UTF8}.")
    wanted = _folded(columns)
    header = find_header(head, wanted, prefer="\t" if ".tsv" in path.name.lower() else ",")
    if header is None:
        return
    lines.skip(header.last_line)
    width = len(trimmed(header.cells))
    if header.separator == "\t":
        rows = _tab_lines(lines, width, is_quoted=_shows_quoting(head, header))
    else:
        # Whoever types "a, b, c" as the header pads the rows too. Otherwise a cell's spaces belong to its text.
        padded = width > 1 and all(cell.startswith(" ") for cell in header.cells[1:width])
        rows = _csv_lines(lines, header.separator, padded=padded)
    if {re.sub("^(selfverify_)+", "", name) for name in header.cells} >= _VERDICT_COLUMNS:
        header = header._replace(cells=list(map(_from_cell, header.cells)))
        rows = (row._replace(cells=list(map(_from_cell, row.cells))) for row in rows)
    yield from _named_rows(header, rows, wanted, path)


def read_sheets(sheets: dict[str, list[list[str]]], path: Path, *, columns: Collection[str]) -> Iterator[TableRow]:
    """The rows of a workbook's only sheet, or of the one that names most of the `columns`."""
    wanted, headers = _folded(columns), {}
    for name, grid in sheets.items():
        filled = ((cells, number) for number, cells in enumerate(grid, 1) if trimmed(cells))
        if top := list(itertools.islice(filled, HEAD_LINES)):
            headers[name] = header_among(top, wanted, "")
    most = max((header.rank[0] for header in headers.values()), default=0)
    likeliest = [name for name, header in headers.items() if header.rank[0] == most]
    if len(likeliest) > 1:
        names = " and ".join(f'"{name}"' for name in likeliest)
        raise InputError(f"{path}: the sheets {names} could each hold the records. Save one of them on its own.")
    for name in likeliest:
        header, grid = headers[name], sheets[name]
        rows = (_Line(number, trimmed(cells) and cells) for number, cells in enumerate(grid, 1))
        yield from _named_rows(header, itertools.islice(rows, header.last_line, None), wanted, path)


def _folded(columns: Collection[str]) -> set[str]:
    return {folded(name) for name in columns} - {""}  # which every empty cell would match


def _named_rows(header: Header, rows: Iterable[_Line], wanted: set[str], path: Path) -> Iterator[TableRow]:
    """An empty row is no record, nor is a header that joined files repeat. In a lone column, either may be a value."""
    names = _names(header, wanted, path)
    title = [cell.strip() for cell in trimmed(header.cells)]
    for line, cells, problem in rows:
        filled = [cell.strip() for cell in trimmed(cells)]
        if problem or not _is_utf8("".join(cells)):
            yield TableRow(line, problem=problem or _NOT_UTF8)
        elif len(filled) > len(names):
            advice = f". Quote a cell that holds {header.separator!r}" if header.separator else ""
            yield TableRow(line, problem=f"more cells than the header's {len(names)}{advice}")
        elif (filled and filled != title) or len(names) == len(cells) == 1:
            yield TableRow(line, _by_name(names, cells))


def _is_utf8(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode("utf-8"))
    except UnicodeEncodeError:
        return False


class _Lines:
    """A file's lines, which can be put back. One over the limit stands as a line that the CSV reader refuses."""

    def __init__(self, file: IO[str], limit: int) -> None:
        self._file, self._limit = file, limit
        self._waiting: deque[str] = deque()
        self.number = 0  # of the last line given
        self.taken: list[str] = []  # since the row began

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._waiting.popleft() if self._waiting else self._read()
        self.number += 1
        self.taken.append(line)
        return line

    def _read(self) -> str:
        if not (line := self._file.readline(self._limit)):
            raise StopIteration
        if len(line) < self._limit or line.endswith(("\n", "\r")):
            return line
        quotes = line.count('"')
        while line and not line.endswith(("\n", "\r")):
            line = self._file.readline(self._limit)
            quotes += line.count('"')
        return "x" * (csv.field_size_limit() + 1) + '"' * (quotes % 2) + "\n"

    def begin_row(self) -> int:
        """The number of the next line."""
        self.taken = []
        return self.number + 1

    def put_back(self, lines: list[str]) -> None:
        self._waiting.extendleft(reversed(lines))
        self.number -= len(lines)

    def skip(self, count: int) -> None:
        deque(itertools.islice(self, count), maxlen=0)

    def skip_open_quote(self) -> None:
        """Passes over the rest of a row that was refused, so that its lines are not taken for rows."""
        quotes = sum(line.count('"') for line in self.taken)
        while quotes % 2 and (line := next(self, None)) is not None:
            quotes += line.count('"')
            self.taken = []

    def head(self) -> list[str]:
        head, size = [], 0
        for line in itertools.islice(self, HEAD_LINES):
            head.append(line)
            if (size := size + len(line)) > HEAD_CHARACTERS:
                break
        self.put_back(head)
        return head


def _csv_lines(lines: _Lines, separator: str, *, padded: bool) -> Iterator[_Line]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=padded)
    while True:
        number = lines.begin_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            lines.skip_open_quote()
            yield _Line(number, [], _explain(error, number, lines.number))
        else:
            yield _Line(number, [cell.strip() for cell in cells] if padded else cells)


def _tab_lines(lines: _Lines, width: int, *, is_quoted: bool) -> Iterator[_Line]:
    """Some programs quote a TSV's cells as in CSV. Others write them raw, and then a quote is part of the text.

    A row is read as quoted only if a program that quotes would have written it so.
    """
    reader = csv.reader(lines, delimiter="\t", strict=True)
    while True:
        number, cells, error = lines.begin_row(), [], None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as refusal:
            error = refusal
        first, *more = lines.taken
        raw = first.rstrip("\r\n").split("\t")
        are_rows = all(line.count("\t") >= width - 1 for line in lines.taken if line.strip())
        if error and (len(raw) < width or ("field limit" in str(error) and (is_quoted or not more))):
            lines.skip_open_quote()
            yield _Line(number, [], _explain(error, number, lines.number))
        elif more and not error and width == 1 and not is_quoted:
            doubt = f"lines {number} to {lines.number} may be one quoted cell, or a row each. Save the file as CSV"
            yield _Line(number, [], doubt)
        elif error or (more and are_rows and width > 1) or not (is_quoted or _needs_quotes(cells)):
            lines.put_back(more)
            yield _Line(number, raw)
        else:
            yield _Line(number, cells)


def _needs_quotes(cells: list[str]) -> bool:
    return cells in ([], [""]) or any(mark in cell for cell in cells for mark in '\t\r\n"')


def _shows_quoting(head: list[str], header: Header) -> bool:
    """Whether a TSV quotes its header, doubles a cell's quotes or, like Excel, quotes just the cells with commas."""
    cells = [cell for line in head[header.last_line :] for cell in line.rstrip("\r\n").split("\t")]
    quoted = [cell for cell in cells if cell.startswith('"')]
    return (
        head[header.last_line - 1].startswith('"')
        or any(re.fullmatch(r'"[^"]*+(""[^"]*+)++"', cell) for cell in quoted)
        or (bool(quoted) and quoted == [cell for cell in cells if "," in cell])
    )


def _names(header: Header, wanted: set[str], path: Path) -> list[str]:
    """A repeated name is an error, unless the caller said which columns it wants and this is none of them."""
    names: list[str] = []
    seen: set[str] = set()
    for number, cell in enumerate(trimmed(header.cells), 1):
        name = " ".join(_unquoted(cell).split())
        if not _is_utf8(name):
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


def _unquoted(cell: str) -> str:
    """A name after a space keeps its quotes: `a, "b"`."""
    return cell.strip().strip('"')


def _explain(error: csv.Error, first: int, last: int) -> str:
    swallowed = f"{last - first:,} more line{'s' * (last - first > 1)}, up to line {last}"
    if "field limit" in str(error):
        too_long = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
        return f"{too_long}. It takes {swallowed}" if last > first else too_long
    if last > first:
        return f"not CSV: a quote is not closed, and swallowed {swallowed}"
    if "end of data" in str(error):
        return "not CSV: a quote is not closed"
    return 'not CSV: text follows a closing quote. Quote the whole cell, and write "" for each quote inside it'
