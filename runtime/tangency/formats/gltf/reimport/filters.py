"""Takes up changes to collision filters, pair by pair."""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.gltf.filters_in import filter_key, filters_meet
from tangency.formats.gltf.filters_out import CollisionSystem, SystemRules
from tangency.formats.gltf.physics_out import is_written_as_trigger
from tangency.formats.gltf.physics_schema import CollisionFilter
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.notes import group_label
from tangency.scene.choices import Response
from tangency.scene.components import DEFAULT_GROUP, Collider
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.scene.settings import BUILT_IN_PROFILES, Profile


class FilteredCollider(NamedTuple):
    """A collider that the file's physics has, and its filter there."""

    slot_id: str
    component: int
    filter: CollisionFilter | None


class _Class(NamedTuple):
    system: CollisionSystem
    filter: object


_Changes = dict[tuple[_Class, _Class], bool]
"""Whether the file now lets each pair meet."""


class FilterMerger:
    def __init__(
        self, scene: Scene, colliders: list[FilteredCollider], report: ChangeReport
    ) -> None:
        self._scene, self._colliders, self._report = scene, colliders, report
        self._rules = SystemRules(scene.settings)
        self._members: dict[_Class, list[FilteredCollider]] = {}

    def run(self, is_from_blender: bool) -> None:
        """Afterwards, two colliders meet in the scene if and only if they do in the file."""
        systems = dict.fromkeys(map(self._system, self._colliders))
        named = {system.name: system for system in systems}
        for each in self._colliders:
            self._follow_named_system(each, named)
            key = each.filter and filter_key(each.filter)
            self._members.setdefault(_Class(self._system(each), key), []).append(each)
        # Blender's add-on reads no filters, and writes its default one on everything.
        were_dropped = is_from_blender or len({each.filter for each in self._members}) == 1
        changes: _Changes = {}
        for a, b in combinations_with_replacement(self._members, 2):
            meet = filters_meet(self._members[a][0].filter, self._members[b][0].filter)
            both_triggers = a.system.is_trigger and b.system.is_trigger
            is_alone = a is b and len(self._members[a]) == 1
            if both_triggers or is_alone or meet == self._rules.meet(a.system, b.system):
                continue
            pair = f"{self._label(a)} with {self._label(b)}"
            unprofiled = (each.system._replace(profile="Engine.BlockAll") for each in (a, b))
            if meet and were_dropped:
                self._report.refused("filters no longer keep these apart", pair)
            elif meet and not self._rules.meet(*unprofiled):
                self._report.note("The collision table still keeps these apart", pair)
            else:
                self._report.note(f"Changed filters, to {'meet' if meet else 'pass'}", pair)
                changes[a, b] = meet
        if changes:
            self._split_profiles(changes)

    def _collider(self, entry: FilteredCollider) -> Collider:
        collider = self._scene.slots[entry.slot_id].components[entry.component]
        assert isinstance(collider, Collider)
        return collider

    def _system(self, entry: FilteredCollider) -> CollisionSystem:
        collider = self._collider(entry)
        is_trigger = is_written_as_trigger(collider, self._scene.slots[entry.slot_id])
        return self._rules.system_of(collider, is_trigger)

    def _label(self, key: _Class) -> str:
        return group_label([self._scene.slots[each.slot_id].label for each in self._members[key]])

    def _set(self, entry: FilteredCollider, **fields: str) -> None:
        slot = self._scene.slots[entry.slot_id]
        components = list(slot.components)
        components[entry.component] = replace(self._collider(entry), **fields)
        self._scene.set_slot(replace(slot, components=tuple(components)))

    def _follow_named_system(
        self, entry: FilteredCollider, named: dict[str, CollisionSystem]
    ) -> None:
        """A collider that was given another's filter takes that one's profile and group."""
        if entry.filter is None or len(entry.filter.collision_systems) != 1:
            return
        (name,), own = entry.filter.collision_systems, self._system(entry)
        if name == own.name or (wanted := named.get(name)) is None:
            return
        label = self._scene.slots[entry.slot_id].label
        if wanted.profile != own.profile:
            self._report.changed("profile", label, self._collider(entry).profile, wanted.profile)
            self._set(entry, profile=wanted.profile)
        if wanted.group != own.group:
            self._report.changed("group", label, self._collider(entry).group, wanted.group or None)
            self._set(entry, group=wanted.group or DEFAULT_GROUP)

    def _split_profiles(self, changes: _Changes) -> None:
        """Each class with a change gets a copy of its profile, so no other pair is affected."""
        settings = self._scene.settings
        known = BUILT_IN_PROFILES | settings.profiles
        names: dict[_Class, str] = {}
        for key in dict.fromkeys(each for pair in changes for each in pair):
            wanted = f"Imported.{key.system.profile.rpartition('.')[2]}"
            names[key] = unique_name(wanted, known, names.values())
        copies = [(name, key.system.profile) for key, name in names.items()]
        profiles = {name: _extended(each, copies) for name, each in settings.profiles.items()}
        profiles |= {name: _extended(known[base], copies) for name, base in copies}
        for (a, b), meet in changes.items():
            response = Response.Block if meet else Response.Ignore
            profiles[names[a]].responses[names[b]] = response
            profiles[names[b]].responses[names[a]] = response
        self._scene.set_settings(replace(settings, profiles=profiles))
        for key, name in names.items():
            for each in self._members[key]:
                self._set(each, profile=name)


def _extended(profile: Profile, copies: Iterable[tuple[str, str]]) -> Profile:
    """The profile, with the same response to each copy as to its original."""
    responses = {
        name: profile.responses[base] for name, base in copies if base in profile.responses
    }
    return replace(profile, responses=profile.responses | responses)
