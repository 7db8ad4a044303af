"""A scene's settings and slots as its file has them, before any prefab is expanded."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tangency.scene.conform import conform
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.fields import FILE_ROLES, fields_of
from tangency.scene.limits import MAX_SLOTS, check_limit
from tangency.scene.paths import folder_for
from tangency.scene.references import references
from tangency.scene.scene_format import FORMAT, VERSION, check_envelope
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.scene.validation import conform_slots

_ENVELOPE = ("$schema", "format", "version", "slots")


class Contents(NamedTuple):
    settings: Settings
    slots: Sequence[Slot]

    def folder_for(self, file: Path) -> Path:
        """Where its paths start, if it was read from this file."""
        named = (each.name for slot in self.slots for each in references(slot, *FILE_ROLES))
        return folder_for(file, (name.partition("#")[0] for name in named))


def contents_from_plain(document: Any) -> Contents:
    check_envelope(document, FORMAT, VERSION)
    given = {key: value for key, value in document.items() if key not in _ENVELOPE}
    for key in sorted(given.keys() - fields_of(Settings).keys()):
        hint = suggestion(key, [*_ENVELOPE, *fields_of(Settings)])
        raise SceneError(f'a scene has no field "{key}"{hint}')
    slots = document.get("slots", [])
    if not isinstance(slots, list):
        raise SceneError("expected a list of slots", "slots")
    check_limit(len(slots), MAX_SLOTS, "slots", "slots")
    return Contents(conform(given, Settings), _read_slots(slots))


def _read_slots(plain: list[Any]) -> list[Slot]:
    """One call converts a well-formed list. Any other is gone through slot by slot."""
    try:
        return msgspec.convert(plain, list[Slot])
    except (msgspec.ValidationError, UnicodeError):
        return conform_slots(plain)
