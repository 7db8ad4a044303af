"""The MIME data for dragging slots between panels."""

import json
from collections.abc import Iterable

from PySide6.QtCore import QMimeData

SLOT_IDS = "application/x-tangency-slot-ids"


def slots_mime(slot_ids: Iterable[str]) -> QMimeData:
    mime = QMimeData()
    mime.setData(SLOT_IDS, json.dumps(list(slot_ids)).encode())
    return mime


def dragged_slots(mime: QMimeData) -> list[str]:
    """The ids in a drag, or none. They may come from another window's scene."""
    if not mime.hasFormat(SLOT_IDS):
        return []
    return [str(each) for each in json.loads(bytes(mime.data(SLOT_IDS).data()))]
