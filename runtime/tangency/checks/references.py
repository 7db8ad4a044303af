"""Checks of profiles, groups and tables, and of all that refers to something by name."""

from collections.abc import Iterable, Iterator

from tangency.behaviour.problems import behaviour_problems
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix, setting_collider
from tangency.explaining.fixes import response_fix
from tangency.formats.mesh_files import split_reference
from tangency.scene.choices import Response
from tangency.scene.component_keys import key_of
from tangency.scene.components import (
    DEFAULT_GROUP,
    DEFAULT_PROFILE,
    CharacterController,
)
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError, closest_match
from tangency.scene.fields import Role
from tangency.scene.references import slot_references
from tangency.scene.settings import Profile

_MAX_NAMES_LISTED = 5
_FIX_SIMILARITY = 0.75
"""From 0 to 1. A fix rewrites a name, so it needs a closer match than a hint does."""


def unknown_profiles(scene_index: SceneIndex) -> Iterator[Problem]:
    scene, known = scene_index.scene, scene_index.rules.profiles
    for traits, members in scene_index.classes.items():
        if (name := traits.profile) in known or not name:
            continue
        meant = _closest(name, known) or DEFAULT_PROFILE
        define = Fix(f"Define {name}", (SetField(None, ("profiles", name), Profile()),))
        for member in members:
            subject = scene_index.subject(member)
            text = (
                f'{subject.label} has the unknown profile "{name}", and acts as {DEFAULT_PROFILE}.'
            )
            fixes = setting_collider(scene, subject.id, f"Use {meant}", profile=meant), define
            yield Problem("unknown-profile", Severity.warning, text, member.slot.id, fixes)
    for name, profile in scene.settings.profiles.items():
        for other in (each for each in profile.responses if each not in known):
            path = ("profiles", name, "responses")
            remove = SetField(None, (*path, other))
            options = [Fix("Remove the response", (remove,))]
            if close := _closest(other, known):
                renamed = SetField(None, (*path, close), profile.responses[other])
                options.insert(0, Fix(f"Use {close}", (remove, renamed)))
            text = f'The profile {name} has a response for the unknown profile "{other}".'
            yield Problem("unknown-profile", Severity.warning, text, fixes=tuple(options))


def unknown_groups(scene_index: SceneIndex) -> Iterator[Problem]:
    """A group is known once it is declared, or is both on a collider and in a filter."""
    scene, settings = scene_index.scene, scene_index.scene.settings
    declared = {DEFAULT_GROUP, *settings.groups}
    used = {traits.group for traits in scene_index.classes}
    mentions = [
        (name, group)
        for name, table in settings.collision_tables.items()
        for each in table.filters
        for group in (each.group_a, each.group_b)
    ]
    known = declared | {group for _, group in mentions}

    def declaring(group: str) -> Fix:
        edit = SetField(None, ("groups",), (*settings.groups, group))
        return Fix(f"Declare the group {group}", (edit,))

    for traits, members in scene_index.classes.items():
        if traits.group in known:
            continue
        meant = _closest(traits.group, known)
        for member in members:
            subject = scene_index.subject(member)
            text = f'{subject.label} is in the group "{traits.group}", which no filter names.'
            fixes = [declaring(traits.group)]
            if meant:
                fixes.insert(0, setting_collider(scene, subject.id, f"Use {meant}", group=meant))
            yield Problem("unknown-group", Severity.warning, text, member.slot.id, tuple(fixes))
    for table, group in dict.fromkeys(mentions):
        if group not in declared and group not in used:
            text = f'The table "{table}" names the group "{group}", which no collider is in.'
            yield Problem("unknown-group", Severity.warning, text, fixes=(declaring(group),))


def asymmetric_ignores(scene_index: SceneIndex) -> Iterator[Problem]:
    for name, other in scene_index.rules.asymmetric_pairs():
        back = scene_index.rules.says(other, name)
        text = f"{name} says Ignore to {other}, which says {back} back. Ignore wins."
        fixes = response_fix(name, other, back), response_fix(other, name, Response.Ignore)
        yield Problem("asymmetric-ignore", Severity.warning, text, fixes=fixes)


def inactive_tables(scene_index: SceneIndex) -> Iterator[Problem]:
    active = scene_index.rules.table_name
    for name in scene_index.scene.settings.collision_tables:
        if name != active:
            why = f'the active one is "{active}"' if active else "no table is active"
            text = f'The collision table "{name}" does nothing, because {why}.'
            fix = Fix(f"Activate {name}", (SetField(None, ("physics", "collision_table"), name),))
            severity = Severity.info if active else Severity.warning
            yield Problem("inactive-table", severity, text, fixes=(fix,))


def dangling_character_responses(scene_index: SceneIndex) -> Iterator[Problem]:
    for slot in scene_index.with_other_components:
        if (index := slot.index_of(CharacterController)) is None:
            continue
        for kind in ("launch", "slope"):
            field = f"{kind}_responses"
            for target in getattr(slot.components[index], field):
                if target not in scene_index.scene.slots:
                    text = f'{slot.label} has a {kind} response for "{target}", which is no slot.'
                    edit = SetField(slot.id, ("components", key_of(slot, index), field, target))
                    fixes = (Fix("Remove the response", (edit,)),)
                    yield Problem("broken-reference", Severity.warning, text, slot.id, fixes)


def unreadable_meshes(scene_index: SceneIndex) -> Iterator[Problem]:
    noted: set[str] = set()
    scene_index.meshes.read_art(scene_index.scene)
    for slot_id, (_, _, source) in slot_references(scene_index.scene, Role.MESH):
        try:
            scene_index.meshes.mesh(source)
        except SceneError as error:
            label = scene_index.scene.slot(slot_id).label
            cause = SceneError(error.cause, error.place, source)
            yield Problem("missing-mesh", Severity.error, f"{label} needs {cause}.", slot_id)
        if (file := split_reference(source)[0]) not in noted:
            noted.add(file)
            for line in scene_index.meshes.notes(source).lines(_MAX_NAMES_LISTED):
                yield Problem("mesh-note", Severity.info, f"{file}: {line}.", slot_id)


def encoding_warnings(scene_index: SceneIndex) -> Iterator[Problem]:
    for warning in scene_index.scene.warnings:
        yield Problem("not-unicode", Severity.warning, f"{warning}.")


def graph_errors(scene_index: SceneIndex) -> Iterator[Problem]:
    for each in behaviour_problems(scene_index.scene, scene_index.parsed):
        place = f'In the graph "{each.graph}", at "{each.node}"' if each.graph else ""
        lead = place or scene_index.scene.slot(each.slot or "").label
        text = _as_sentence(f"{lead}: {each.message}")
        severity = Severity(each.severity)
        yield Problem(
            each.code, severity, text, each.slot, graph=each.graph or None, node=each.node
        )


def _closest(name: str, choices: Iterable[str]) -> str | None:
    return closest_match(name, sorted(choices), _FIX_SIMILARITY)


def _as_sentence(text: str) -> str:
    return text if text.endswith(("?", ".")) else f"{text}."
