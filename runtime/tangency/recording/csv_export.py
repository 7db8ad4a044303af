"""The bars of a timeline as CSV."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from tangency.recording.recording import Recording
from tangency.recording.tracks import Track, TrackKind

_COLUMNS = (
    *("kind", "a", "b", "a_id", "b_id", "start_step", "end_step"),
    *("detail", "impulse", "end_reason"),
)
_FORMULA_STARTS = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")


def track_labels(recording: Recording, track: Track) -> tuple[str, str]:
    a, b = track.names
    if track.kind is TrackKind.CONTACT:
        return recording.collider_label(a), recording.collider_label(b)
    return a, recording.slot_label(b) if b else "Scene"


def as_csv(recording: Recording, tracks: Iterable[Track]) -> bytes:
    """A row for each bar, by start. A byte order mark tells spreadsheets that it is UTF-8."""
    rows: list[tuple[Any, ...]] = []
    for track in tracks:
        names = list(map(_escaped, (*track_labels(recording, track), *track.names)))
        rows += [
            (track.kind, *names, bar.start, bar.end, _escaped(bar.detail), bar.impulse, bar.reason)
            for bar in track.bars
        ]
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS, *sorted(rows, key=lambda row: row[5])])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _escaped(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. After a quote it is text."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
