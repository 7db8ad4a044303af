"""Checks of where users and bodies start."""

from collections.abc import Iterator

import numpy as np

from tangency.checks.buried_triggers import buried_triggers
from tangency.checks.layout import Layout
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import IndexedCollider, SceneIndex
from tangency.explaining.explanation import Fix, length_in_words
from tangency.explaining.fixes import verified_fixes
from tangency.geometry.transforms import Floats, Vector, as_vector, floats, normalised
from tangency.rules.filter_classes import is_solid
from tangency.rules.verdict import judge
from tangency.scene.choices import Locomotion, Motion, Response
from tangency.scene.components import User
from tangency.scene.edits import SetField
from tangency.scene.placement import world_matrix
from tangency.scene.slot import Slot

_DEEPEST_HARMLESS = 0.02
_MOST_PAIRS = 20_000
_FAR = 1e6
_FOOT = floats([(0, 0, 0), (0.7, 0, 0), (-0.7, 0, 0), (0, 0, 0.7), (0, 0, -0.7)])


def misplaced(scene_index: SceneIndex) -> Iterator[Problem]:
    """All the checks that need a Layout. With nothing that a solid stops, none applies."""
    moving = [x for x in scene_index.classes if x.is_character or x.motion is Motion.dynamic]
    if not moving:
        return
    layout = Layout(scene_index)
    if any(map(is_solid, moving)):
        yield from _users_without_floor(layout)
        yield from _bodies_inside(layout)
    # A template is in nothing's way yet, but its copies set triggers off.
    yield from buried_triggers(layout)


def _bodies_inside(layout: Layout) -> Iterator[Problem]:
    scene_index, pairs = layout.scene_index, _solved_neighbours(layout)
    if not pairs:
        return
    with layout.built(member for pair in pairs for member in pair) as world:
        queries = world.physics.queries
        ids = [(body.collider.id, other.collider.id) for body, other in pairs]
        built = {x for pair in ids for x in pair if queries.has(x) and not queries.is_cut_away(x)}
        depths = [queries.depth(a, b) if {a, b} <= built else 0.0 for a, b in ids]
        told: set[frozenset[str]] = set()
        deepest_first = sorted(range(len(pairs)), key=lambda index: -depths[index])
        for index in deepest_first:
            (body, other), depth = pairs[index], depths[index]
            owners = frozenset((body.owner, other.owner))
            if depth > _DEEPEST_HARMLESS and owners not in told and _meet(scene_index, body, other):
                told.add(owners)
                slot = scene_index.scene.slot(body.owner)
                way = queries.way_out(*ids[index])
                fixes = () if way is None else (_moving(scene_index, slot, way),)
                text = (
                    f"{slot.label} starts {length_in_words(depth)} inside "
                    f"{scene_index.subject(other).label}, and will be thrown out."
                )
                yield Problem(
                    "starts-inside", Severity.warning, text, slot.id, fixes, other.slot.id
                )


def _meet(scene_index: SceneIndex, a: IndexedCollider, b: IndexedCollider) -> bool:
    """Their classes do, but a joint may keep these two apart."""
    verdict = judge(scene_index.subject(a), scene_index.subject(b), scene_index.rules)
    return verdict.response is Response.Block


def _moving(scene_index: SceneIndex, slot: Slot, way: Vector) -> Fix:
    into_parent = np.linalg.inv(world_matrix(scene_index.scene, slot.parent)[:3, :3])
    place = np.round(slot.position + into_parent @ way, 6) + 0.0
    return Fix(f"Move {slot.label} out", (SetField(slot.id, ("position",), as_vector(place)),))


def _solved_neighbours(layout: Layout) -> list[tuple[IndexedCollider, IndexedCollider]]:
    """The pairs that the solver keeps apart and whose bounds overlap, with a dynamic one first."""
    traits, numbers, members = layout.classes.traits, layout.numbers, layout.members
    is_dynamic = np.array([each.motion is Motion.dynamic for each in traits])[numbers]
    bodies = np.flatnonzero(is_dynamic)
    inner = np.maximum(layout.halves[bodies] - _DEEPEST_HARMLESS, 0)
    pairs = []
    # In batches, because a heap of bodies in one place has a number of pairs that is its square.
    for start in range(0, len(bodies), 256):
        part = slice(start, start + 256)
        centres = layout.centres[bodies[part]]
        asking, others = layout.tree.overlapping_each(centres - inner[part], centres + inner[part])
        own = bodies[part][asking]
        once = ~is_dynamic[others] | (own > others)
        for a, b in zip(own[once].tolist(), others[once].tolist(), strict=True):
            pairing = layout.classes.pairing(int(numbers[a]), int(numbers[b]))
            one_way = (members[a].collider.one_way and is_dynamic[b]) or members[b].collider.one_way
            may_pass = pairing.has_presolve or one_way
            if pairing.solved and not may_pass and members[a].owner != members[b].owner:
                pairs.append((members[a], members[b]))
            if len(pairs) >= _MOST_PAIRS:
                return pairs
    return pairs


def _users_without_floor(layout: Layout) -> Iterator[Problem]:
    scene_index, physics = layout.scene_index, layout.scene_index.scene.settings.physics
    if not any(physics.gravity):
        return
    down = normalised(physics.gravity)
    is_character = np.array([each.is_character for each in layout.classes.traits])
    for row in np.flatnonzero(is_character[layout.numbers]).tolist():
        member = layout.members[row]
        user, centre = member.slot.enabled(User), layout.centres[row]
        on_ground = physics.ground and down[1] < 0 and centre[1] > 0
        if not user or user.locomotion is not Locomotion.Walk or on_ground:
            continue
        below = _below(layout, centre + _FOOT * layout.halves[row], down, member.owner)
        one = scene_index.subject(member)
        judged = [
            (each, judge(one, each, scene_index.rules)) for each in map(scene_index.subject, below)
        ]
        if any(verdict.response is Response.Block for _, verdict in judged):
            continue
        why, other = "There is nothing solid below it.", None
        fixes: tuple[Fix, ...] = ()
        if judged:
            (floor, verdict), other = judged[0], below[0].slot.id
            why = f"It falls through {floor.label}. {verdict.deciding.text}"
            fixes = verified_fixes(scene_index.scene, one, floor, verdict)[:1]
        elif down[1] < 0 < centre[1]:
            fixes = (Fix("Turn the ground on", (SetField(None, ("physics", "ground"), True),)),)
        text = f"{member.slot.label} has no floor. {why}"
        yield Problem("user-without-floor", Severity.warning, text, member.slot.id, fixes, other)


def _below(layout: Layout, origins: Floats, down: Floats, owner: str) -> list[IndexedCollider]:
    """The solid colliders under these points, nearest first."""
    tried = [
        (origin, layout.members[row])
        for origin in map(as_vector, origins)
        for row in layout.tree.crossed(origin, as_vector(down * _FAR), (0, 0, 0))
        if layout.members[row].owner != owner
    ]
    if not tried:
        return []
    with layout.built(member for _, member in tried) as world:
        queries = world.physics.queries
        # One whose mesh is missing gets the benefit of the doubt: that is reported anyway.
        distances = [
            queries.ray_distance(each.collider.id, origin, as_vector(down))
            if queries.has(each.collider.id)
            else _FAR
            for origin, each in tried
        ]
    hit = [tried[index][1] for index in np.argsort(distances) if distances[index] < np.inf]
    return list({member.collider.id: member for member in hit}.values())
