"""Users' tables: CSV with any usual separator, a title above the header, and column names in any case."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from claimstream.models.errors import InputError
from claimstream.streams.files.opening import DAMAGED, container_of, display_name, marked_encoding, open_bytes
from claimstream.streams.formats.dates import AmbiguousDate, moment, order_of, time_ms
from claimstream.streams.formats.fields import YES_NO, cell_id, cell_word
from claimstream.streams.formats.mapping import plain
from claimstream.streams.formats.rejection import Unreadable, shown
from claimstream.streams.records import Verdict

T = TypeVar("T")
Aliases = Mapping[str, Collection[str]]

SEPARATORS = ",\t;|"
HEADER_WITHIN = 30
"""The header must be among this many first lines."""

_LABELS = YES_NO | {"credible": True, "real": True, "not credible": False, "fake": False}
_VERDICTS = {word: str(yes).lower() for word, yes in YES_NO.items()}
_VERDICTS |= {"confirmed": "true", "refuted": "false", "withdrawn": "withdrawn"}


@dataclass(frozen=True)
class Header:
    """Where the wanted columns are. `line` is the header's line number."""

    places: dict[str, int]
    names: list[str]
    separator: str
    line: int


class NoHeader(InputError):
    def __init__(self, message: str, missing: list[str]) -> None:
        super().__init__(message)
        self.missing = missing


Locate = Callable[[list[str]], tuple[dict[str, int], list[str]]]
"""Given a line's cells, the places of the wanted columns, and the required ones that are missing."""


def find_header(lines: Iterator[str], file: str, locate: Locate) -> Header:
    """Consume lines up to the first that names every required column. Raises NoHeader."""
    nearest: tuple[int, int, list[str], list[str]] = (-1, 0, [], locate([])[1])
    for number, line in zip(range(1, HEADER_WITHIN + 1), lines, strict=False):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            try:
                names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            places, missing = locate(names)
            if not missing:
                return Header(places, names, separator, number)
            if any(map(plain, names)) and (len(places), len(names)) > nearest[:2]:
                nearest = (len(places), len(names), names, missing)
    *_, names, missing = nearest
    if not names:
        raise NoHeader(f"{file} is empty: expected the columns {', '.join(missing)}", missing)
    if any("\ufffd" in name or not name.replace("\t", "").isprintable() for name in names[:12]):
        raise NoHeader(f"{file} is in no format that is known, or needs --encoding", [])
    found = ", ".join(shown(name.strip()) for name in names[:12])
    raise NoHeader(f"{file} has no column named {' or '.join(missing)}; found {found}", missing)


def _locate(required: Aliases, optional: Aliases, names: list[str]) -> tuple[dict[str, int], list[str]]:
    """A column is known by its own name, or else by the earliest of its aliases."""
    spelled, places = list(map(plain, names)), {}
    for column, aliases in {**required, **optional}.items():
        if found := [name for name in map(plain, (column, *aliases)) if name in spelled]:
            places[column] = spelled.index(found[0])
    return places, [column for column in required if column not in places]


@dataclass(frozen=True)
class CsvTable:
    """The columns that were found, as stripped strings. `table["name"]` is one of them."""

    file: str
    columns: dict[str, list[str]]
    lines: list[int]

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.file}, line {self.lines[row]}: {message}")

    def ids(self, column: str) -> list[str]:
        """A column of ids. Raises InputError at one that is empty or was rounded by a spreadsheet."""
        cells, mended = self.columns[column], {}
        for cell in [cell for cell in dict.fromkeys(cells) if not cell.isdigit()]:
            try:
                mended[cell] = cell_id(cell)
            except Unreadable as error:
                raise self.error(cells.index(cell), str(error)) from None
            if not mended[cell]:
                raise self.error(cells.index(cell), f"{column} is empty")
        return [mended.get(cell, cell) for cell in cells] if mended else cells

    def times(self, column: str) -> list[str]:
        """A column of times as UTC ISO 8601. Raises InputError at one that is unreadable or ambiguous."""
        cells, times = self.columns[column], []
        order = next(filter(None, map(order_of, cells)), None)
        for row, cell in enumerate(cells):
            try:
                when = moment(time_ms(cell, order))
            except AmbiguousDate as error:
                raise self.error(row, f"{error}: write it as 2024-03-05") from None
            except Unreadable as error:
                raise self.error(row, str(error)) from None
            times.append(when.isoformat(timespec="seconds").replace("+00:00", "Z") if when else "")
        return times

    def choices(self, column: str, meanings: Mapping[str, T], expected: str) -> list[T | None]:
        """The meaning of each cell, whatever its case; None if it is empty. Raises InputError at any other."""
        cells = self.columns[column]
        meaning = {cell: meanings.get(cell_word(cell)) for cell in dict.fromkeys(cells)}
        for cell, meant in meaning.items():
            if cell and meant is None:
                raise self.error(cells.index(cell), f"{column} is {shown(cell)}; expected {expected}")
        return [meaning[cell] for cell in cells]


def read_table(path: Path | str, required: Aliases, optional: Aliases | None = None) -> CsvTable:
    """Read columns, each known by its own name and its aliases. Skips empty rows. Raises InputError."""
    with open_bytes(Path(path)) as (content, _):
        return table_in(content, display_name(Path(path)), required, optional or {})


def _refuse(message: str) -> None:
    raise InputError(message) from None


def table_in(
    content: io.BufferedReader,
    file: str,
    required: Aliases,
    optional: Aliases,
    on_bad_row: Callable[[str], None] = _refuse,
) -> CsvTable:
    """As `read_table`, of an open file. If `on_bad_row` returns, the row is left out."""
    if container_of(content.peek(8)):
        raise InputError(f"{file} is not CSV: save it as CSV")
    text = io.TextIOWrapper(content, marked_encoding(content.peek(4)) or "utf-8-sig", newline="")
    try:
        header = find_header(text, file, partial(_locate, required, optional))
        return _read_rows(text, header, file, on_bad_row)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8: save it as UTF-8") from None
    except DAMAGED as error:
        raise InputError(f"{file} is cut off or damaged: {error}") from None
    finally:
        text.detach()


def _rows(text: list[str], header: Header, on_bad_row: Callable[[int, str], None]) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    done = 0
    while done < len(text):
        rest, before = map(text.__getitem__, range(done, len(text))), done
        reader = csv.reader(rest, delimiter=header.separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield header.line + done + 1, row
                done = before + reader.line_num
        except csv.Error as error:
            done += 1  # an open quote may have swallowed good lines
            cause = "a quote is not closed where its cell ends" if "expected" in str(error) else str(error)
            on_bad_row(header.line + done, cause)


def _read_rows(text: Iterable[str], header: Header, file: str, on_bad_row: Callable[[str], None]) -> CsvTable:
    def bad(line: int, cause: str) -> None:
        on_bad_row(f"{file}, line {line}: {cause}")

    width = len(header.names)
    cells: list[str] = []  # row after row: a list for each row would keep the garbage collector busy
    lines = []
    for line, row in _rows(list(text), header, bad):
        if len(row) != width:
            if any(cell.strip() for cell in row[width:]):
                bad(line, f"it has {len(row)} cells and the header has {width}: quote cells with separators")
                continue
            row = list(chain(row, [""] * width))[:width]
        if "".join(row).strip() and row != header.names:
            cells += row
            lines.append(line)
    columns = {column: list(map(str.strip, cells[place::width])) for column, place in header.places.items()}
    if any("\0" in "".join(column) for column in columns.values()):
        raise InputError(f"{file} holds NUL bytes: save it as UTF-8 CSV")
    return CsvTable(file, columns, lines)


def read_verdicts(path: Path | str) -> list[Verdict]:
    """The columns `claim_id` and `verdict`, and perhaps a Verdict's other fields. A row with no verdict is skipped."""
    optional = dict.fromkeys(("by", "note", "at", "text", "post_id", "status", "judged_text", "judged_post_id"), ())
    table = read_table(path, {"claim_id": ("claim", "id"), "verdict": ("label",)}, optional)
    verdicts = table.choices("verdict", _VERDICTS, "true, false or withdrawn")
    columns: dict[str, list[Any]] = {"claim_id": table.ids("claim_id"), "verdict": verdicts}
    judged = "judged_" * ("status" in table)  # in a table of claims, `text` is a post, which may even be a denial
    names = {"by": "by", "note": "note", "text": f"{judged}text", "post_id": f"{judged}post_id"}
    columns |= {field: table.columns[name] for field, name in names.items() if name in table}
    if "at" in table:
        columns["at"] = table.times("at")
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    return [Verdict(**{name: cell for name, cell in row.items() if cell}) for row in rows if row["verdict"]]


def read_labels(path: Path | str) -> dict[str, bool]:
    """The columns `id` and `label`; True is credible. A row with no label is skipped."""
    table = read_table(path, {"id": ("id_str", "post_id", "tweet_id", "status_id"), "label": ("credible",)})
    labels: dict[str, bool] = {}
    rows = zip(table.ids("id"), table.choices("label", _LABELS, "1 (credible) or 0"), strict=True)
    for row, (post_id, label) in enumerate(rows):
        if label is not None and labels.setdefault(post_id, label) != label:
            raise table.error(row, f"{shown(post_id)} is labelled both 1 and 0")
    return labels


@dataclass(frozen=True)
class PairColumns:
    """Who made which claim, one item a row. `tagged` is None if the file has no such column."""

    source: list[str]
    claim: list[str]
    tagged: list[bool] | None


def read_pairs(path: Path | str) -> PairColumns:
    table = read_table(path, {"source": ("source_id", "user_id", "author_id"), "claim": ("claim_id",)}, {"tagged": ()})
    tagged = list(map(bool, table.choices("tagged", YES_NO, "1 or 0"))) if "tagged" in table else None
    return PairColumns(table.ids("source"), table.ids("claim"), tagged)
