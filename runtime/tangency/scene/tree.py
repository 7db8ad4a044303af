"""A scene's contents: its settings and a tree of slots, indexed by id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import pairwise

from msgspec.structs import replace

from tangency.scene.component_keys import keyed_components, with_components
from tangency.scene.components import Collider
from tangency.scene.conform import expected
from tangency.scene.errors import SceneError, suggestion, unknown
from tangency.scene.limits import MAX_DEPTH, MAX_SLOTS, check_limit
from tangency.scene.names import unique_name
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of, validate_settings, validate_slot


class SceneTree:
    """Owns the settings, the slots in scene order, and the indices of children and collider ids.

    It keeps them valid: ids are unique, and parents exist and form no cycle. Edits act on this
    class, and `Scene` adds what is built on edits and files.
    """

    def __init__(self) -> None:
        self.settings = Settings()
        self._slots: dict[str, Slot] = {}
        self._children: dict[str | None, list[str]] = {}
        self._collider_slots: dict[str, str] = {}
        self._profile_members: dict[tuple[type[Enum], str], str] = {}

    @property
    def slots(self) -> Mapping[str, Slot]:
        return self._slots

    @property
    def collider_slots(self) -> Mapping[str, str]:
        """The id of the slot that holds each collider."""
        return self._collider_slots

    def slot(self, slot_id: str) -> Slot:
        try:
            return self._slots[slot_id]
        except (KeyError, TypeError):
            raise unknown("slot", slot_id, self._slots) from None

    def locate(self, collider_id: str) -> tuple[Slot, int]:
        """A collider's slot, and its index among that slot's components."""
        if collider_id not in self._collider_slots:
            raise unknown("collider", collider_id, self._collider_slots)
        slot = self._slots[self._collider_slots[collider_id]]
        ids = [each.id if type(each) is Collider else None for each in slot.components]
        return slot, ids.index(collider_id)

    def collider(self, collider_id: str) -> Collider:
        slot, index = self.locate(collider_id)
        collider = slot.components[index]
        assert isinstance(collider, Collider)
        return collider

    def children(self, slot_id: str | None) -> Sequence[str]:
        """The slots directly below one, or the roots for None, in scene order."""
        return self._children.get(slot_id, ())

    def subtree(self, slot_id: str) -> list[str]:
        """A slot and all below it, parents before their children."""
        found = [slot_id]
        for each in found:
            found.extend(self._children.get(each, ()))
        return found

    def lineage(self, slot_id: str | None) -> Iterator[Slot]:
        """A slot, then its parent, and so on up to a root."""
        while slot_id is not None:
            slot = self.slot(slot_id)
            yield slot
            slot_id = slot.parent

    def is_active(self, slot_id: str) -> bool:
        return all(slot.active for slot in self.lineage(slot_id))

    def profile_name(self, profile: str | Enum) -> str:
        """The name of a profile that is given by name or by a registered enum member."""
        if not isinstance(profile, Enum):
            return profile
        name = self._profile_members.get((type(profile), profile.name))
        if name is None and not isinstance(profile, str):
            raise SceneError(f"{profile} is no profile: call register_profiles with its enum first")
        return name or str(profile.value)

    # Edits are built on the methods below. Each validates first, so a refusal changes nothing.

    def set_settings(self, settings: Settings) -> None:
        validate_settings(settings)
        self.settings = settings

    def set_slot(self, slot: Slot) -> None:
        """Replaces the slot that has the same id."""
        old = self.slot(slot.id)
        slot = _canonical(slot)
        if slot.parent != old.parent:
            self._check_parent(slot, self._slots)
            above = [each.id for each in self.lineage(slot.parent)]
            if slot.id in above:
                raise SceneError("a slot cannot be below itself", f"{place_of(slot.id)}, parent")
            _check_depth(len(above) + self._height(slot.id), slot)
        if slot.components is not old.components:
            (slot,), claimed = self._claim_collider_ids([slot])
            self._release_collider_ids(old)
            self._collider_slots |= claimed
        self._slots[slot.id] = slot
        if slot.parent != old.parent:
            self._children[old.parent].remove(slot.id)
            siblings = self._children.setdefault(slot.parent, [])
            siblings.append(slot.id)
            if len(siblings) > 1:
                siblings[:] = [id for id, each in self._slots.items() if each.parent == slot.parent]

    def insert(self, slots: Sequence[Slot], indices: Sequence[int] = ()) -> None:
        """Adds slots at the end, or so that they end up at the rising `indices`."""
        total = len(self._slots) + len(slots)
        check_limit(total, MAX_SLOTS, "slots", "slots")
        rising = all(a < b for a, b in pairwise((-1, *indices, total)))
        if indices and (len(indices) != len(slots) or not rising):
            raise SceneError("each new slot needs one place in the scene, in rising order")
        added: dict[str, Slot] = {}
        for slot in slots:
            if slot.id in added or slot.id in self._slots:
                raise SceneError("duplicate id: another slot has it", place_of(slot.id))
            added[slot.id] = _canonical(slot)
        self._check_tree(added)
        slots, claimed = self._claim_collider_ids(list(added.values()))
        self._collider_slots |= claimed
        if indices and indices[0] < len(self._slots):
            old, new = iter(self._slots.values()), dict(zip(indices, slots, strict=True))
            ordered = [new.get(index) or next(old) for index in range(total)]
            self._slots, self._children, slots = {}, {}, ordered
        for slot in slots:
            self._slots[slot.id] = slot
            self._children.setdefault(slot.parent, []).append(slot.id)

    def remove(self, slot_ids: Iterable[str]) -> list[Slot]:
        """Takes out slots and all below them, and returns them."""
        if isinstance(slot_ids, str) or not isinstance(slot_ids, Iterable):
            raise expected("a list of slot ids", slot_ids, "ids")
        ids = {each: None for root in slot_ids for each in self.subtree(self.slot(root).id)}
        removed = [self._slots.pop(each) for each in ids]
        for slot in removed:
            self._release_collider_ids(slot)
            self._children.pop(slot.id, None)
        roots = [slot for slot in removed if slot.parent not in ids]
        if len(roots) == 1:
            self._children[roots[0].parent].remove(roots[0].id)
        else:
            for parent in {slot.parent for slot in roots}:
                self._children[parent] = [id for id in self._children[parent] if id not in ids]
        return removed

    def _check_parent(self, slot: Slot, others: Mapping[str, Slot]) -> None:
        parent = slot.parent
        if parent is not None and parent not in others and parent not in self._slots:
            cause = f'there is no slot "{parent}"{suggestion(parent, others)}'
            raise SceneError(cause, f"{place_of(slot.id)}, parent")

    def _check_tree(self, added: dict[str, Slot]) -> None:
        depths: dict[str | None, int] = {None: 0}
        for slot in added.values():
            if slot.parent in depths and depths[slot.parent] < MAX_DEPTH:
                depths[slot.id] = depths[slot.parent] + 1
                continue
            path = {slot.id: slot}
            while slot.parent not in depths:
                self._check_parent(slot, added)
                if slot.parent in path:
                    raise SceneError("its parents form a cycle", f"{place_of(slot.id)}, parent")
                slot = added.get(str(slot.parent)) or self._slots[str(slot.parent)]
                path[slot.id] = slot
            for depth, each in enumerate(reversed(path.values()), depths[slot.parent] + 1):
                _check_depth(depth, each)
                depths[each.id] = depth

    def _height(self, slot_id: str) -> int:
        """How many levels the slot's subtree has."""
        level, height = [slot_id], 1
        while level := [child for each in level for child in self._children.get(each, ())]:
            height += 1
        return height

    def _claim_collider_ids(self, slots: Sequence[Slot]) -> tuple[list[Slot], dict[str, str]]:
        """The slots with an id on every collider, and the slot of each of those ids."""
        claimed: dict[str, str] = {}
        unnamed: list[int] = []
        for index, slot in enumerate(slots):
            for collider in slot.components:
                if type(collider) is not Collider:
                    continue
                if not collider.id:
                    unnamed.append(index)
                elif (
                    collider.id in claimed
                    or self._collider_slots.get(collider.id, slot.id) != slot.id
                ):
                    cause = f'duplicate id: another collider is "{collider.id}"'
                    raise SceneError(cause, place_of(slot.id))
                else:
                    claimed[collider.id] = slot.id
        named = list(slots)
        for index in dict.fromkeys(unnamed):
            named[index] = self._name_colliders(named[index], claimed)
        return named, claimed

    def _name_colliders(self, slot: Slot, claimed: dict[str, str]) -> Slot:
        components = list(slot.components)
        for index, component in enumerate(components):
            if type(component) is Collider and not component.id:
                default_id = f"{slot.id}.collider"
                if default_id in claimed or default_id in self._collider_slots:
                    default_id = unique_name(default_id, claimed, self._collider_slots)
                claimed[default_id] = slot.id
                components[index] = replace(component, id=default_id)
        return replace(slot, components=tuple(components))

    def _release_collider_ids(self, slot: Slot) -> None:
        for collider in slot.colliders:
            del self._collider_slots[collider.id]


def _canonical(slot: Slot) -> Slot:
    """A valid slot, without the keys that its order implies, so that equal slots compare equal."""
    validate_slot(slot)
    for component in slot.components:
        if component.key:
            return with_components(slot, keyed_components(slot))
    return slot


def _check_depth(depth: int, slot: Slot) -> None:
    check_limit(depth, MAX_DEPTH, "levels of nesting", f"{place_of(slot.id)}, parent")
