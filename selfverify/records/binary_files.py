"""Read Parquet files and spreadsheets' workbooks, through libraries that are imported only when needed."""

from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any

from selfverify.errors import InputError
from selfverify.records.values import as_json, built_in

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_BYTES = 64 << 20  # a workbook is held in memory whole
_BATCH_ROWS = 1000


def parquet_rows(path: Path) -> Iterator[tuple[int, dict[str, Any], int]]:
    """Each row's number, its values as JSON would hold them, and about how large it is."""
    import pyarrow as arrow
    from pyarrow import parquet

    number = 0
    try:
        with _opened(path) as file:
            for batch in parquet.ParquetFile(file).iter_batches(_BATCH_ROWS):
                size = batch.nbytes // max(batch.num_rows, 1)
                for row in batch.to_pylist(maps_as_pydicts="strict"):
                    number += 1
                    yield number, as_json(built_in(row)), size
    except (arrow.ArrowException, ValueError, KeyError) as error:
        raise InputError(f"{path}: cannot be read as Parquet: {str(error).rstrip('.')}.") from None


def sheets(path: Path) -> dict[str, list[list[str]]]:
    """The visible sheets by name, with each cell as the text that a CSV file would hold."""
    import python_calamine as calamine

    try:
        with _opened(path) as file:
            if path.stat().st_size > WORKBOOK_BYTES:
                raise InputError(f"{path}: larger than the limit of {WORKBOOK_BYTES:,} bytes. Save it as CSV.")
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
        grids = {name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except calamine.CalamineError as error:
        raise InputError(f"{path}: cannot be read as a workbook: {str(error).rstrip('.')}.") from None
    return {name: [list(map(_as_text, row)) for row in grid] for name, grid in grids.items()}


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
