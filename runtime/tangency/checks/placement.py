"""Checks of where things are. Rough bounds pick the few slots whose true shapes are then built."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache

import numpy as np

from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import IndexedCollider, SceneIndex
from tangency.explaining.excerpt import excerpt
from tangency.explaining.explanation import Fix, length_in_words
from tangency.explaining.fixes import verified_fixes
from tangency.geometry.transforms import Floats, Vector, as_vector, floats, normalised, turned
from tangency.kernel.box_tree import tree_of
from tangency.rules.filter_classes import FilterClasses, is_solid
from tangency.rules.verdict import judge
from tangency.scene.choices import Locomotion, Motion, Response
from tangency.scene.components import User
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError
from tangency.scene.placement import world_matrices, world_matrix
from tangency.scene.shapes import Box, ConvexHull, Mesh, Shape, Sphere
from tangency.scene.slot import Slot
from tangency.world.query_world import QueryWorld

_DEEPEST_HARMLESS = 0.02
_MOST_PAIRS = 20_000
_FAR = 1e6
_FOOT = floats([(0, 0, 0), (0.7, 0, 0), (-0.7, 0, 0), (0, 0, 0.7), (0, 0, -0.7)])


class _Layout:
    """The bounds of every collider that could block."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self.scene_index = scene_index
        self.classes = FilterClasses(scene_index.scene.settings, solving=True)
        solids = {traits: each for traits, each in scene_index.classes.items() if is_solid(traits)}
        self.members = [member for members in solids.values() for member in members]
        numbers = np.fromiter(map(self.classes.number, solids), np.int64)
        self.numbers = np.repeat(numbers, [len(members) for members in solids.values()])
        rows = {slot_id: row for row, slot_id in enumerate(scene_index.scene.slots)}
        matrices = world_matrices(scene_index.scene)[[rows[each.slot.id] for each in self.members]]
        bounds = cache(self._local_bounds)
        local = floats([bounds(each.collider.shape) for each in self.members]).reshape(-1, 2, 3)
        offsets = floats([each.collider.offset for each in self.members]).reshape(-1, 3)
        linear = matrices[:, :3, :3]
        self.centres = matrices[:, :3, 3] + turned(linear, local[:, 0] + offsets)
        self.halves = turned(np.abs(linear), local[:, 1])
        self.tree = tree_of(self.centres - self.halves, self.centres + self.halves)

    def built(self, members: Iterable[IndexedCollider]) -> closing[QueryWorld]:
        slot_ids = dict.fromkeys(each.slot.id for each in members)
        return closing(QueryWorld(excerpt(self.scene_index.scene, slot_ids)))

    def _local_bounds(self, shape: Shape) -> tuple[Vector, Vector]:
        """The centre and the half extents."""
        if isinstance(shape, Mesh | ConvexHull):
            try:
                low, high = self.scene_index.meshes.mesh(shape.mesh).bounds
            except SceneError:
                low = high = np.zeros(3)
            return as_vector((low + high) / 2), as_vector((high - low) / 2)
        if isinstance(shape, Box):
            return (0, 0, 0), (shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2)
        half_height = shape.radius if isinstance(shape, Sphere) else shape.height / 2
        return (0, 0, 0), (shape.radius, max(half_height, shape.radius), shape.radius)


def misplaced(scene_index: SceneIndex) -> Iterator[Problem]:
    present = [traits for traits in scene_index.classes if is_solid(traits)]
    if any(traits.is_character or traits.motion is Motion.dynamic for traits in present):
        layout = _Layout(scene_index)
        yield from _users_without_floor(layout)
        yield from _bodies_inside(layout)


def _bodies_inside(layout: _Layout) -> Iterator[Problem]:
    scene_index, pairs = layout.scene_index, _solved_neighbours(layout)
    if not pairs:
        return
    with layout.built(member for pair in pairs for member in pair) as world:
        queries = world.physics.queries
        ids = [(body.collider.id, other.collider.id) for body, other in pairs]
        depths = [queries.depth(a, b) if queries.has(a) and queries.has(b) else 0.0 for a, b in ids]
        told: set[frozenset[str]] = set()
        deepest_first = sorted(range(len(pairs)), key=lambda index: -depths[index])
        for index in deepest_first:
            (body, other), depth = pairs[index], depths[index]
            owners = frozenset((body.owner, other.owner))
            if depth > _DEEPEST_HARMLESS and owners not in told:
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


def _moving(scene_index: SceneIndex, slot: Slot, way: Vector) -> Fix:
    into_parent = np.linalg.inv(world_matrix(scene_index.scene, slot.parent)[:3, :3])
    place = np.round(slot.position + into_parent @ way, 6) + 0.0
    return Fix(f"Move {slot.label} out", (SetField(slot.id, ("position",), as_vector(place)),))


def _solved_neighbours(layout: _Layout) -> list[tuple[IndexedCollider, IndexedCollider]]:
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
            if pairing.solved and not pairing.has_presolve and members[a].owner != members[b].owner:
                pairs.append((members[a], members[b]))
            if len(pairs) >= _MOST_PAIRS:
                return pairs
    return pairs


def _users_without_floor(layout: _Layout) -> Iterator[Problem]:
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


def _below(layout: _Layout, origins: Floats, down: Floats, owner: str) -> list[IndexedCollider]:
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
