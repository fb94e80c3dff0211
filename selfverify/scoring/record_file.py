"""Judge a file of records, a chunk at a time."""

import functools
import itertools
import shlex
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from selfverify._internal.parallel import spread
from selfverify.errors import InputError
from selfverify.records.columns import Row, column_names, likeliest_column, listed, steps
from selfverify.records.files import Record, read_rows
from selfverify.records.types import choices, type_name, without_none
from selfverify.scoring.binding import Binding
from selfverify.scoring.pass_rates import Place
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.verdicts import Judged

CHUNK_ROWS, CHUNK_CHARACTERS = 1000, 1 << 20  # one trip to the sandbox, and all that is held of the file
SMALL_CHUNK_ROWS = 50
CHUNKS_HERE = 10  # done in this process, since starting a worker takes about as long


class RecordFile:
    """A file's records, and the rubric as its first rows show that it must read them. It can be gone through once.

    `also` names other columns that the file may have, which helps to find a table's header.
    `small_chunks` is for slow work, whose progress should show.
    """

    def __init__(self, path: Path, rubric: Rubric, *, also: Sequence[str] = (), small_chunks: bool = False) -> None:
        chunks = _chunks(read_rows(path, columns={*_header_names(rubric), *also}), CHUNK_ROWS)
        self.path, self.first = path, next(chunks, [])
        self.records: Iterable[Record] = itertools.chain(self.first, itertools.chain.from_iterable(chunks))
        self.place: Place = "line"
        if len({record.line for record in self.first}) < len(self.first):  # as in an array on one line
            self.place = "record"
            self.records = (record._replace(line=number) for number, record in enumerate(self.records, 1))
        self._chunk_rows = SMALL_CHUNK_ROWS if small_chunks else CHUNK_ROWS
        self.rubric = self.fitted(rubric)

    def fitted(self, rubric: Rubric) -> Rubric:
        """Names all the missing columns at once."""
        rows = [record.data for record in self.first if not record.problem]
        if not rows:
            return rubric
        bindings = [binding.located(rows) for binding in rubric.bindings]
        advice = {
            binding.sources.path(field): _advice(binding, field, rows)
            for binding in bindings
            for field in binding.missing(rows)
        }
        if advice:
            names = " or ".join(f'"{column}"' for column in advice)
            next_steps = " ".join(dict.fromkeys(advice.values()))
            raise InputError(f"{self.path}: no column {names}. It has: {listed(column_names(rows))}. {next_steps}")
        return Rubric(tuple(binding.settled(rows) for binding in bindings))

    def chunks(self) -> Iterator[list[Record]]:
        return _chunks(self.records, self._chunk_rows)

    def judged(
        self, *, workers: int = 1, scheduler: str | None = None, trace: bool = False
    ) -> Iterator[tuple[Record, Judged]]:
        """In the file's order. The records wait here for their verdicts, so that workers need not send them back."""
        waiting: deque[list[Record]] = deque()

        def sent() -> Iterator[list[Record]]:
            for chunk in self.chunks():
                waiting.append(chunk)
                yield chunk

        job = functools.partial(self.rubric.judge, trace=trace)
        for results in spread(job, sent(), workers=workers, scheduler=scheduler, head=CHUNKS_HERE, batch=1):
            yield from zip(waiting.popleft(), results, strict=True)


def _chunks(records: Iterable[Record], rows: int) -> Iterator[list[Record]]:
    chunk, size = [], 0
    for record in records:
        chunk.append(record)
        size += record.size
        if len(chunk) == rows or size > CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _header_names(rubric: Rubric) -> set[str]:
    paths = [binding.sources.path(field) for binding in rubric.bindings for field in binding.fields]
    return {name for path in paths for name in (path, *steps(path)[:1])}


def _advice(binding: Binding, field: str, rows: list[Row]) -> str:
    rule = binding.grader.rule
    if field not in rule.parameters:
        or_mark = ", or give --pass-at NUMBER" if set(choices(without_none(rule.returns))) <= {int, float} else ""
        return (
            f'"{binding.name}" returns {type_name(rule.returns)}, not true or false, so a row passes by giving the '
            f"right value. Name its column with --map {field}=COLUMN{or_mark}."
        )
    if likely := likeliest_column(binding.sources.path(field), rows):
        return f"Try --map {field}={shlex.quote(likely)}."
    return "Use --map FIELD=COLUMN, or --set FIELD=VALUE for one value in every row."
