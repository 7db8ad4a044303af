"""What could come to a trigger and set it off, and which solids stop all of that."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from tangency.behaviour.contact_listeners import ListenerIndex
from tangency.checks.layout import Layout
from tangency.checks.motion import Motions
from tangency.checks.scene_index import IndexedCollider
from tangency.geometry.transforms import Floats, Vector, as_vector, floats, lengths
from tangency.rules.filter_classes import is_solid
from tangency.rules.traits import Traits, traits_of
from tangency.scene.choices import ColliderType, Motion, Response
from tangency.scene.components import Body, CharacterController, Mover

_MOST_STARTS = 20
_FAR = 1e9

_Tags = frozenset[str] | None
"""Those that a trigger's listeners ask for, or None if anything will do."""


class Visitors(NamedTuple):
    """Bodies and characters. `starts` are the lowest ones' centres, and `width` is the least.

    `stopped_by` says, for each class of the Layout, whether it stops them all.
    """

    starts: list[Vector]
    width: float
    stopped_by: list[bool]


class VisitorIndex:
    """Owns everything that moves, templates and disabled colliders included."""

    def __init__(self, layout: Layout, motions: Motions) -> None:
        self._layout, self._motions = layout, motions
        self._movers: dict[Traits, list[IndexedCollider]] = defaultdict(list)
        for traits, members in layout.scene_index.classes.items():
            for member in members if _may_come(traits) else ():
                collider, slot, context = member
                brought_in = traits_of(collider, slot, context._replace(active=True, no_clip=False))
                if collider.type is not ColliderType.NoCollision:
                    self._movers[brought_in._replace(absence=None)].append(member)
        self._wanted = _tags_listened_for(layout)
        self._gathered = cache(self._gather)

    def of(
        self, traits: Traits, trigger: IndexedCollider, low: Floats, high: Floats
    ) -> Visitors | None:
        """None if there are none, or if something that no solid stops may get to these bounds."""
        keys = (trigger.collider.id, None), (None, trigger.owner)
        tags = {tag for key in keys for tag in self._wanted.get(key, ())}
        wanted = frozenset(filter(None, tags)) if tags and None not in tags else None
        visitors, reaches = self._gathered(traits, wanted)
        is_reached = ((reaches[:, 0] <= high) & (reaches[:, 1] >= low)).all(axis=1).any()
        return None if is_reached else visitors

    def _gather(self, trigger: Traits, tags: _Tags) -> tuple[Visitors | None, Floats]:
        """The visitors, and the bounds within which each unstoppable thing travels."""
        classes, slots = self._layout.classes, self._layout.scene_index.scene.slots
        solid_count = int(self._layout.numbers.max(initial=-1)) + 1
        stopped_by, stoppable, unstoppable = [True] * solid_count, [], []
        for traits, members in self._movers.items():
            number = classes.number(traits)
            if classes.pairing(classes.number(trigger), number).response is Response.Ignore:
                continue
            if tags is not None:
                members = [x for x in members if tags & {*x.slot.tags, *slots[x.owner].tags}]
            if not (is_solid(traits) and (traits.is_character or traits.motion is Motion.dynamic)):
                unstoppable += [each for each in members if self._motions.may_move(each.slot.id)]
            elif members:
                stoppable += members
                for solid in range(solid_count):
                    pairing = classes.pairing(number, solid)
                    stopped_by[solid] &= (
                        pairing.response is Response.Block and not pairing.has_presolve
                    )
        reaches = floats([self._reach(each, tags) for each in unstoppable]).reshape(-1, 2, 3)
        if not stoppable:
            return None, reaches
        centres, axes = self._layout.boxes(stoppable)
        starts = centres[np.argsort(centres[:, 1], kind="stable")[:_MOST_STARTS]]
        width = 2 * float(np.linalg.norm(axes, axis=1).min())
        return Visitors(list(map(as_vector, starts)), max(width, 1e-3), stopped_by), reaches

    def _reach(self, member: IndexedCollider, tags: _Tags) -> tuple[Floats, Floats]:
        layout = self._layout
        (centre,), (axes,) = layout.boxes([member])
        half = np.abs(axes).sum(axis=1)
        low, high = centre - half, centre + half
        if self._motions.is_steered(member.slot.id):
            # One that is made to set triggers off may be sent anywhere. A door goes up and down.
            is_meant = tags is not None or member.collider.type is ColliderType.Active
            way = floats([_FAR] * 3 if is_meant else [0, _FAR, 0])
            low, high = low - way, high + way
        for slot in layout.scene_index.scene.lineage(member.slot.id):
            body, index = slot.enabled(Body), slot.index_of(Mover)
            if slot.enabled(CharacterController) or (body and _is_free(body)):
                return low - _FAR, high + _FAR
            mover = None if index is None else slot.components[index]
            if (body and any(body.angular_velocity)) or (
                isinstance(mover, Mover) and any(mover.spin)
            ):
                pivot = layout.matrix(slot.id)[:3, 3]
                radius = lengths(np.maximum(np.abs(low - pivot), np.abs(high - pivot)))
                low, high = pivot - radius, pivot + radius
            if isinstance(mover, Mover):
                path = floats([(0, 0, 0), *mover.waypoints]) @ layout.matrix(slot.parent)[:3, :3].T
                low, high = low + path.min(axis=0), high + path.max(axis=0)
        return low, high


def _may_come(traits: Traits) -> bool:
    seeking = (ColliderType.Active, ColliderType.CharacterController)
    return traits.motion is not Motion.static or traits.type in seeking


def _is_free(body: Body) -> bool:
    return body.effective_motion is Motion.dynamic or any(body.velocity)


def _tags_listened_for(layout: Layout) -> dict[tuple[str | None, str | None], set[str | None]]:
    """By collider or else by owner. None stands for any tag, or for one that play may give."""
    scene_index = layout.scene_index
    index = ListenerIndex(scene_index.scene, scene_index.parsed)
    graphs = scene_index.scene.settings.graphs.values()
    nodes = (node for graph in graphs for node in graph.nodes if node.type == "SetTag")
    given = {node.inputs.get("tag") for node in nodes} | scene_index.script_words
    wanted: dict[tuple[str | None, str | None], set[str | None]] = defaultdict(set)
    for slot in scene_index.with_other_components:
        owner = scene_index.contexts[slot.id].owner or slot.id
        for each in index.of_slot(slot):
            key = (each.collider, None) if each.collider else (None, owner)
            wanted[key].add(None if each.other_tag in given else each.other_tag)
    return wanted
