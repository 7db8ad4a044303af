"""Checks that each Mover can move, and that its mode heeds `open` where that is set."""

from collections.abc import Iterator

from tangency.checks.changes import Change, Changes
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix
from tangency.scene.choices import MoverMode
from tangency.scene.component_keys import key_of
from tangency.scene.components import Mover
from tangency.scene.edits import RemoveComponent, SetField
from tangency.scene.slot import Slot

_USUAL_SPEED = Mover().speed


class _FieldsSet:
    """Which fields of which Movers may be set in play."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self._words = scene_index.script_words
        self._changes: dict[tuple[str | None, str | None], Change] = {}
        for change in Changes(scene_index).by({"SetField"}):
            if change.given("component") in ("Mover", None):
                field = change.given("field")
                self._changes.setdefault((change.target, field and field.split(".")[0]), change)

    def surely(self, slot: Slot, field: str) -> Change | None:
        return self._changes.get((slot.id, field))

    def maybe(self, slot: Slot, field: str) -> bool:
        keys = ((target, name) for target in (slot.id, None) for name in (field, None))
        return field in self._words or any(key in self._changes for key in keys)


def stuck_movers(scene_index: SceneIndex) -> Iterator[Problem]:
    stuck = [
        (slot, mover, field)
        for slot, mover in _movers(scene_index)
        if mover.enabled and (field := _lacking(mover))
    ]
    if not stuck:
        return
    fields_set = _FieldsSet(scene_index)
    for slot, mover, field in stuck:
        has_no_path = field == "waypoints"
        if fields_set.maybe(slot, field) or (has_no_path and fields_set.maybe(slot, "spin")):
            continue
        speed = {} if mover.speed else {"speed": _USUAL_SPEED}
        if has_no_path:
            why = "its waypoints are all at its start" if mover.waypoints else "it has no waypoints"
            fixes = [
                _setting(slot, "Give it a waypoint 2 m up", waypoints=((0.0, 2.0, 0.0),), **speed),
                Fix("Remove the Mover", (RemoveComponent(slot.id, _key(slot)),)),
            ]
        else:
            why = "its speed is 0"
            fixes = [_setting(slot, f"Set its speed to {_USUAL_SPEED:g} m/s", **speed)]
        text = f"The Mover of {slot.label} cannot move: {why}."
        yield Problem("mover-cannot-move", Severity.warning, text, slot.id, tuple(fixes))


def ignored_opens(scene_index: SceneIndex) -> Iterator[Problem]:
    deaf = [each for each in _movers(scene_index) if each[1].mode is not MoverMode.OpenClose]
    if not deaf:
        return
    fields_set = _FieldsSet(scene_index)
    for slot, mover in deaf:
        change = fields_set.surely(slot, "open")
        if not (change or (mover.open and mover.enabled)) or fields_set.maybe(slot, "mode"):
            continue
        lead = (
            f'Set Field in the graph "{change.wiring.name}" sets Open' if change else "Open is on"
        )
        text = f"{lead} for the Mover of {slot.label}, but its mode {mover.mode} ignores that."
        fixes = [_setting(slot, "Set its mode to OpenClose", mode=MoverMode.OpenClose)]
        if not change:
            fixes.append(_setting(slot, "Turn Open off", open=False))
        host = change.host if change and change.host != slot.id else None
        yield Problem("mover-ignores-open", Severity.warning, text, slot.id, tuple(fixes), host)


def _movers(scene_index: SceneIndex) -> Iterator[tuple[Slot, Mover]]:
    for slot in scene_index.with_other_components:
        for each in slot.components:
            if type(each) is Mover:
                yield slot, each


def _lacking(mover: Mover) -> str | None:
    """The field that keeps it still. One that only spins lacks nothing."""
    if not any(map(any, mover.waypoints)):
        return None if any(mover.spin) else "waypoints"
    return None if mover.speed else "speed"


def _key(slot: Slot) -> str:
    return key_of(slot, slot.index_of(Mover) or 0)


def _setting(slot: Slot, label: str, **fields: object) -> Fix:
    edits = (SetField(slot.id, ("components", _key(slot), name), to) for name, to in fields.items())
    return Fix(label, tuple(edits))
