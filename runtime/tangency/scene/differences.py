"""The edits that turn one scene into another."""

from tangency.scene.edits import ABSENT, AddSlots, Edit, RemoveSlots, SetField
from tangency.scene.fields import fields_of, same_value
from tangency.scene.settings import Settings
from tangency.scene.tree import SceneTree

_MOST_ENTRY_EDITS = 8
"""Each edit of the settings checks all of them, so more entries than this are set at once."""


def edits_between(old: SceneTree, new: SceneTree) -> list[Edit]:
    """A slot that differs, or has another place in scene order, is removed and added again."""
    same = {id for id, slot in old.slots.items() if same_value(slot, new.slots.get(id))}
    orders = ([id for id in scene.slots if id in same] for scene in (old, new))
    same -= {id for id, other in zip(*orders, strict=True) if id != other}
    removed: set[str] = set()
    for id in old.slots:
        if id not in same and id not in removed:
            removed.update(old.subtree(id))
    roots = tuple(id for id, x in old.slots.items() if id in removed and x.parent not in removed)
    added = {
        place: slot
        for place, slot in enumerate(new.slots.values())
        if slot.id in removed or slot.id not in same
    }
    return [
        *settings_edits(old.settings, new.settings),
        *([RemoveSlots(roots)] if roots else []),
        *([AddSlots(tuple(added.values()), tuple(added))] if added else []),
    ]


def settings_edits(old: Settings, new: Settings) -> list[Edit]:
    edits: list[Edit] = []
    for part in fields_of(Settings):
        before, after = getattr(old, part), getattr(new, part)
        if before is after:
            continue
        if isinstance(after, dict):
            changed = [
                SetField(None, (part, name), after.get(name, ABSENT))
                for name in before | after
                if not same_value(before.get(name, ABSENT), after.get(name, ABSENT))
            ]
            edits += (
                changed if len(changed) <= _MOST_ENTRY_EDITS else [SetField(None, (part,), after)]
            )
        elif before != after:
            edits.append(SetField(None, (part,), after))
    return edits
