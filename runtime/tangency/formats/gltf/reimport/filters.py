"""Takes up changes to collision filters, pair by pair."""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.gltf.filters_in import filter_key, filters_meet
from tangency.formats.gltf.filters_out import System, SystemRules
from tangency.formats.gltf.physics_out import is_written_as_trigger
from tangency.formats.gltf.physics_schema import CollisionFilter
from tangency.formats.gltf.reimport.report import Report
from tangency.scene.choices import Response
from tangency.scene.components import DEFAULT_GROUP, Collider
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.scene.settings import BUILT_IN_PROFILES, Profile


class Filtered(NamedTuple):
    """A collider that the file's physics has, and its filter there."""

    slot_id: str
    component: int
    filter: CollisionFilter | None


class _Class(NamedTuple):
    system: System
    filter: object


_Changes = dict[tuple[_Class, _Class], bool]
"""Whether the file now lets each pair meet."""


class FilterMerger:
    def __init__(self, scene: Scene, colliders: list[Filtered], report: Report) -> None:
        self._scene, self._colliders, self._report = scene, colliders, report
        self._rules = SystemRules(scene.settings)
        self._members: dict[_Class, list[Filtered]] = {}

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

    def _collider(self, at: Filtered) -> Collider:
        collider = self._scene.slots[at.slot_id].components[at.component]
        assert isinstance(collider, Collider)
        return collider

    def _system(self, at: Filtered) -> System:
        collider = self._collider(at)
        is_trigger = is_written_as_trigger(collider, self._scene.slots[at.slot_id])
        return self._rules.system_of(collider, is_trigger)

    def _label(self, key: _Class) -> str:
        first, *others = self._members[key]
        label = self._scene.slots[first.slot_id].label
        return f"{label} and {len(others):,} like it" if others else label

    def _set(self, at: Filtered, **fields: str) -> None:
        slot = self._scene.slots[at.slot_id]
        components = list(slot.components)
        components[at.component] = replace(self._collider(at), **fields)
        self._scene.set_slot(replace(slot, components=tuple(components)))

    def _follow_named_system(self, at: Filtered, named: dict[str, System]) -> None:
        """A collider that was given the filter of another takes that one's profile and group."""
        if at.filter is None or len(at.filter.collision_systems) != 1:
            return
        (name,), own = at.filter.collision_systems, self._system(at)
        if name == own.name or (wanted := named.get(name)) is None:
            return
        label = self._scene.slots[at.slot_id].label
        if wanted.profile != own.profile:
            self._report.changed("profile", label, self._collider(at).profile, wanted.profile)
            self._set(at, profile=wanted.profile)
        if wanted.group != own.group:
            self._report.changed("group", label, self._collider(at).group, wanted.group or None)
            self._set(at, group=wanted.group or DEFAULT_GROUP)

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
    """The profile, saying to each copy what it says to the original."""
    said = {name: profile.responses[base] for name, base in copies if base in profile.responses}
    return replace(profile, responses=profile.responses | said)
