"""Boxes in CSV files with a header: the labels that `bench` uses, and other programs' results."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracking_util.boxes import Box
from tracking_util.errors import InputError

SIDES = ("x", "y", "w", "h")
SPELLINGS = {"width": "w", "height": "h"}
AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2},\d{3}")  # thousands, or decimals
NO_VALUE = ("", "nan", "none", "null", "na", "n/a", "#n/a", "-")


class Row(NamedTuple):
    place: str  # the file and the line, for messages
    frame: int | None  # None if the file has no such column
    box: Box | None
    cells: dict[str, str]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").splitlines()


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """Its line, its delimiter and its names. A title may come before it."""
    for index, line in enumerate(lines[:20]):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            names = [SPELLINGS.get(name, name) for name in (c.strip().lower() for c in cells)]
            if set(SIDES) <= set(names):
                return index, delimiter, names
    return None


def columns_of(path: Path) -> list[str]:
    """Empty if no line names x, y, w and h."""
    header = _find_header(_lines(path))
    return header[2] if header else []


def _number(cells: dict[str, str], name: str, place: str) -> float:
    text = cells[name]
    try:
        return math.nan if text.lower() in NO_VALUE else float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{place}: {name} must be a number, not {text[:40]!r}") from None


def _row(cells: dict[str, str], place: str) -> Row:
    frame = _number(cells, "frame", place) if "frame" in cells else None
    if frame is not None and not (frame.is_integer() and frame >= 0):
        raise InputError(f"{place}: frame must be a whole number from 0, not {cells['frame']!r}")
    box = Box(*(_number(cells, side, place) for side in SIDES))
    if 0 < sum(map(math.isfinite, box)) < 4:
        raise InputError(f"{place}: a box needs all of x, y, w and h, or none of them")
    return Row(place, None if frame is None else int(frame), box if box.area > 0 else None, cells)


def _cells(path: Path) -> Iterator[tuple[dict[str, str], str]]:
    lines = _lines(path)
    if not (header := _find_header(lines)):
        raise InputError(f"{path} has no header with the columns x, y, w and h")
    index, delimiter, names = header
    if twice := [name for name in ("frame", *SIDES) if names.count(name) > 1]:
        raise InputError(f"{path} has two columns that are called {twice[0]}")
    rows = csv.reader(lines[index + 1 :], delimiter=delimiter, skipinitialspace=True)
    for row in rows:
        cells, place = [cell.strip() for cell in row], f"{path} line {index + 1 + rows.line_num}"
        if any(cells[len(names) :]):
            raise InputError(f"{place} has more values than the header has names")
        if delimiter == "," and (odd := next(filter(AMBIGUOUS.fullmatch, cells), None)):
            raise InputError(f"{place}: write {odd} without a comma, which has two meanings there")
        # Without frame numbers, a row of empty cells is a frame with no box.
        if any(cells) or (len(cells) > 1 and "frame" not in names):
            yield dict(zip(names, cells + [""] * len(names), strict=False)), place


def read_rows(path: Path) -> list[Row]:
    try:
        rows, seen = [_row(*found) for found in _cells(path)], set[int]()
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from None
    for row in rows:
        if row.frame in seen:
            raise InputError(f"{row.place}: frame {row.frame} comes twice; give one target's boxes")
        seen |= set() if row.frame is None else {row.frame}
    return rows
