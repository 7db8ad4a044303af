"""Carrying the user's edits from a running scene to the authored one, without the game's state."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, structs

from tangency.geometry.transforms import Vector
from tangency.scene.edits import ABSENT, Edit, SetField, apply_edit, by_key, read_field
from tangency.scene.errors import SceneError
from tangency.scene.placement import reparent_edits
from tangency.scene.scene import Scene

_POSE_PATHS = (("position",), ("rotation",), ("scale",))
_UNMOVED = 1e-4
"""Metres. A frame's poses have single precision, and the tools round what they write."""


class PlayEdit(NamedTuple):
    """An edit made in play. `seen` is the value it replaced, which the game may have changed."""

    edit: Edit
    seen: Any = ABSENT


class KeptEdits(NamedTuple):
    """Edits for the authored scene. `left_out` counts those to what existed only in play."""

    edits: tuple[Edit, ...] = ()
    left_out: int = 0


def play_edits(
    edits: Iterable[Edit], inverses: Iterable[Edit], positions: Mapping[str, Vector]
) -> list[PlayEdit]:
    """Pairs each edit with the value it replaced.

    `positions` are the simulated ones, which the running scene's slots do not hold.
    """
    made = []
    for edit, inverse in zip(edits, inverses, strict=True):
        seen = inverse.value if isinstance(inverse, SetField) else ABSENT
        if isinstance(edit, SetField) and edit.path == ("position",) and edit.slot in positions:
            pairs = zip(positions[str(edit.slot)], edit.value, strict=True)
            seen = tuple(new if abs(new - live) < _UNMOVED else live for live, new in pairs)
        made.append(PlayEdit(by_key(edit, inverse), seen))
    return made


def kept_edits(authored: Scene, steps: Sequence[Sequence[PlayEdit]]) -> KeptEdits:
    """The edits that make the same changes in `authored`, given each undo step of the play."""
    if not steps:
        return KeptEdits()
    trial, kept, left_out = authored.copy(), list[Edit](), 0
    for step in steps:
        reparented = {e.slot for e, _ in step if isinstance(e, SetField) and e.path == ("parent",)}
        for each in step:
            try:
                for edit in _for_scene(trial, each, reparented):
                    apply_edit(trial, edit)
                    kept.append(edit)
            except SceneError:
                left_out += 1
    return KeptEdits(tuple(kept) if trial != authored else (), left_out)


def _for_scene(scene: Scene, made: PlayEdit, reparented: set[str | None]) -> list[Edit]:
    edit = made.edit
    if not isinstance(edit, SetField):
        return [edit]
    # A new parent came with the local pose that kept the live one. Keep the authored one instead.
    if edit.slot is not None and edit.path == ("parent",):
        return reparent_edits(scene, edit.slot, edit.value)
    if edit.slot in reparented and edit.path in _POSE_PATHS:
        return []
    authored = read_field(scene, edit.slot, edit.path)
    return [SetField(edit.slot, edit.path, _merged(edit.path[-1], authored, made.seen, edit.value))]


def _merged(field: str | int, authored: Any, seen: Any, new: Any) -> Any:
    """A three-way merge: `authored`, with the parts in which `new` differs from `seen`."""
    if not type(authored) is type(seen) is type(new):
        return new
    if isinstance(new, Struct):
        parts = _merged_entries(*map(structs.asdict, (authored, seen, new)))
        return structs.replace(new, **parts)
    if isinstance(new, dict):
        return _merged_entries(authored, seen, new)
    if field == "tags":
        return tuple(_merged_entries(*map(dict.fromkeys, (authored, seen, new))))
    # A vector is edited an axis at a time. A colour or a rotation is one value.
    if isinstance(new, tuple) and len(authored) == len(seen) == len(new) == 3 and field != "color":
        return tuple(a if s == n else n for a, s, n in zip(authored, seen, new, strict=True))
    return new


def _merged_entries(
    authored: dict[str, Any], seen: dict[str, Any], new: dict[str, Any]
) -> dict[str, Any]:
    merged = {key: value for key, value in authored.items() if key in new or key not in seen}
    for key, value in new.items():
        if key not in seen or seen[key] != value:
            merged[key] = _merged(key, authored.get(key, ABSENT), seen.get(key, ABSENT), value)
    return merged
