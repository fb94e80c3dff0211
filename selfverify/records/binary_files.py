"""Read Parquet files and spreadsheets' workbooks, through libraries that are imported only when needed."""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any

from selfverify.errors import InputError
from selfverify.records.values import built_in

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_BYTES = 64 << 20  # a workbook is held in memory whole
UNPACKED_BYTES = 1 << 30
_BATCH_ROWS = 1000
_ERROR_CELL = re.compile(rb'(<c [^<>]*\bt=)"e"')
_UNCALCULATED_CELL = re.compile(rb'<c (r="\w+")(?![^<>]*\bt="str")[^<>]*><f[^<>]*>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')


def parquet_rows(path: Path) -> Iterator[tuple[int, dict[str, Any], int]]:
    """Each row's number, its values as JSON would hold them, and about how large it is."""
    import pyarrow as arrow
    from pyarrow import parquet

    number = 0
    try:
        with _opened(path) as file:
            for batch in parquet.ParquetFile(file).iter_batches(_BATCH_ROWS):
                size = batch.nbytes // max(batch.num_rows, 1)
                for row in _as_written(batch).to_pylist(maps_as_pydicts="strict"):
                    number += 1
                    yield number, _json_value(built_in(row)), size
    except (arrow.ArrowException, ValueError, KeyError) as error:
        raise InputError(f"{path}: cannot be read as Parquet: {str(error).rstrip('.')}.") from None


def _as_written(batch: Any) -> Any:
    """A 32-bit 0.1 goes through its text, so as not to become 0.10000000149. Times lose their nanoseconds."""
    import pyarrow as arrow

    def cast(column: Any, kind: Any) -> Any:
        return column if kind == column.type else column.cast(kind, safe=False)

    columns = [
        cast(cast(column, _retyped(column.type, arrow.string())), _retyped(column.type, arrow.float64()))
        for column in batch.columns
    ]
    return arrow.RecordBatch.from_arrays(columns, names=batch.schema.names)


def _retyped(kind: Any, float32: Any) -> Any:
    """The Arrow type with `float32` in place of that type, and microseconds for nanoseconds, at any depth."""
    import pyarrow as arrow

    def inner(field: Any) -> Any:
        return field.with_type(_retyped(field.type, float32))

    if arrow.types.is_struct(kind):
        return arrow.struct(list(map(inner, kind)))
    if arrow.types.is_map(kind):
        return arrow.map_(kind.key_field, inner(kind.item_field))
    if arrow.types.is_fixed_size_list(kind):
        return arrow.list_(inner(kind.value_field), kind.list_size)
    if arrow.types.is_large_list(kind):
        return arrow.large_list(inner(kind.value_field))
    if arrow.types.is_list(kind):
        return arrow.list_(inner(kind.value_field))
    if arrow.types.is_timestamp(kind) and kind.unit == "ns":
        return arrow.timestamp("us", kind.tz)
    return float32 if kind == arrow.float32() else kind


def _json_value(value: Any) -> Any:
    """What JSON has no form for becomes text. Bytes that are not UTF-8 are escaped."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, dict):
        return {str(_json_value(key)): _json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_json_value, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def sheets(path: Path) -> dict[str, list[list[str]]]:
    """The visible sheets by name, with each cell as the text that a CSV file would hold."""
    import python_calamine as calamine

    try:
        with _opened(path) as file:
            if path.stat().st_size > WORKBOOK_BYTES:
                raise InputError(f"{path}: larger than the limit of {WORKBOOK_BYTES:,} bytes. Save it as CSV.")
            workbook = calamine.CalamineWorkbook.from_filelike(_with_every_cell(file, path))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
        grids = {name: _grid(workbook.get_sheet_by_name(name)) for name in names}
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a workbook: {str(error).rstrip('.')}.") from None
    return {name: [list(map(_as_text, row)) for row in grid] for name, grid in grids.items()}


def _with_every_cell(file: Any, path: Path) -> Any:
    """The library reads an error, such as #N/A, and a formula that was never calculated as empty. They become text."""
    is_xml = path.suffix.lower() in (".xlsx", ".xlsm") and zipfile.is_zipfile(file)
    file.seek(0)
    if not is_xml:
        return file
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as given, zipfile.ZipFile(copy, "w") as written:
        if sum(part.file_size for part in given.infolist()) > UNPACKED_BYTES:
            raise InputError(f"{path}: unpacks to more than the limit of {UNPACKED_BYTES:,} bytes. Save it as CSV.")
        for name in given.namelist():
            part = given.read(name)
            if "worksheets/" in name:
                part = _UNCALCULATED_CELL.sub(rb'<c \1 t="str"><v>=\2</v></c>', _ERROR_CELL.sub(rb'\1"str"', part))
            written.writestr(name, part)
    copy.seek(0)
    return copy


def _grid(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down a column holds for each of its rows."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if any(cell != "" for cell in row):
                row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"  # a spreadsheet's digits
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _opened(path: Path) -> Any:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
