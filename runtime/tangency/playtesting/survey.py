"""What a playtest needs to know of a scene before it moves: the user, the targets, the buttons."""

from collections import defaultdict
from collections.abc import Iterator

from tangency.behaviour.contact_listeners import ContactListener, ListenerIndex
from tangency.behaviour.declaration import Style
from tangency.behaviour.parse_cache import ParseCache
from tangency.behaviour.wiring import Wiring
from tangency.explaining.listeners import tags_of
from tangency.geometry.transforms import Vector, as_vector
from tangency.playtesting.conditions import acting_nodes, deciding_variables
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import context_of, subject_of
from tangency.rules.verdict import Verdict, judge
from tangency.scene.choices import ColliderType, Locomotion, Motion, ObjectiveRole, Part, Phase
from tangency.scene.components import (
    Anchor,
    Behaviour,
    Body,
    BodyPart,
    CharacterController,
    Grabbable,
    Joint,
    Objective,
    Script,
    User,
)
from tangency.scene.errors import SceneError
from tangency.scene.placement import world_matrix
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot

_UNMODELLED_NODES = {
    "OnKey": "its graph answers keys, and none is pressed",
    "IsKeyDown": "its graph answers keys, and none is pressed",
    "OnPreSolve": "its PreSolve handler is not asked",
    "SetLocomotion": "its graph changes how the user gets about",
    "OnGrab": "its graph answers picking up, and nothing is carried",
    "OnRelease": "its graph answers letting go, and nothing is carried",
}
_UNMODELLED_BODIES = {
    (False, False): "it is a dynamic body, and none is pushed on purpose",
    (True, False): "it is on a joint, and is not swung, tipped or broken on purpose",
    (False, True): "it can be carried, and nothing is picked up or pushed on purpose",
    (True, True): "it is on a joint and can be grabbed, and is not pulled or swung on purpose",
}
"""By whether a joint holds the body, and whether it is Grabbable."""


class Survey:
    """It reads the scene as authored, and runs nothing. Raises SceneError if no user can walk."""

    def __init__(self, scene: Scene, *, allow_scripts: bool) -> None:
        self.scene = scene
        self.allow_scripts = allow_scripts
        self._parsed = ParseCache(scene)
        self._rules = Rulebook(scene.settings)
        self.user, self.shape = _find_user(scene)
        self._own = set(scene.subtree(self.user))
        self.deciding = deciding_variables(scene, self._parsed)
        self.roles = {
            collider.id: objective.role
            for slot in scene.slots.values()
            if (objective := slot.enabled(Objective))
            for collider in slot.colliders
        }
        self.heard = self.heard_in(scene)
        self.lasers = set(self._laser_buttons())
        self.hand_buttons = set(self._hand_buttons()) - self.lasers
        self.not_modelled = dict(self._left_out())
        self.shows_messages = False
        """Whether a run has met a full-screen message, which its witnesses must then answer."""

    def with_role(self, role: ObjectiveRole) -> list[str]:
        return [collider for collider, its in self.roles.items() if its is role]

    def verdict(self, collider_id: str) -> Verdict:
        """Between the user and a collider, as authored."""
        user, other = subject_of(self.scene, self.shape), subject_of(self.scene, collider_id)
        return judge(user, other, self._rules)

    def label(self, collider_id: str) -> str:
        known = collider_id in self.scene.collider_slots
        return subject_of(self.scene, collider_id).label if known else collider_id

    def position(self, collider_id: str) -> Vector:
        """Of a collider's centre, as authored."""
        matrix = world_matrix(self.scene, self.scene.collider_slots[collider_id])
        return as_vector((matrix @ (*self.scene.collider(collider_id).offset, 1.0))[:3])

    def heard_in(self, scene: Scene) -> dict[str, set[Phase]]:
        """For each collider, the phases of its contact with the user that something listens to."""
        index, tags = ListenerIndex(scene, self._parsed), self._possible_tags()
        heard: dict[str, set[Phase]] = defaultdict(set)
        for slot in scene.slots.values():
            for listener in (
                index.of_slot(slot) if slot.enabled(Behaviour) or slot.enabled(Script) else ()
            ):
                own = _listened_to(scene, listener) if listener.wired else []
                if self.shape in own:
                    own = self._met_by_user(scene, listener.other_tag)
                elif listener.other_tag not in tags:
                    continue
                for each in own:
                    heard[each].add(listener.phase)
        if scene.settings.collision_tables:
            group = self.scene.collider(self.shape).group
            for each in scene.collider_slots:
                found = self._rules.filter_for(group, scene.collider(each).group)
                if found and found.blocks:
                    heard[each] |= {Phase.Start, Phase.End}
        return {
            x: phases for x, phases in heard.items() if scene.collider_slots[x] not in self._own
        }

    def is_shared(self, graph: str, variable: str) -> bool:
        """Whether a graph's own variable can matter after the contact that changed it."""
        wiring = self._parsed.wiring(graph)
        events = {kind.name for kind in wiring.types.values() if kind.style is Style.EVENT}
        return any(not name.startswith("OnContact") for name in events) or any(
            values.get("variable") == variable
            and (values.get("slot") or each.is_wired(node, "slot"))
            for each in map(self._parsed.wiring, self.scene.settings.graphs)
            for node, values in each.values.items()
        )

    def _possible_tags(self) -> set[str | None]:
        nodes = (node for graph in self.scene.settings.graphs.values() for node in graph.nodes)
        given = {str(node.inputs.get("tag")) for node in nodes if node.type == "SetTag"}
        return {None, *tags_of(self.scene, self.shape), *given}

    def _met_by_user(self, scene: Scene, tag: str | None) -> list[str]:
        """A listener on the user with no tag would make every floor a target, so those are left."""
        if tag is None:
            return [each for each in scene.collider_slots if scene.collider(each).is_trigger]
        return [each for each in scene.collider_slots if tag in tags_of(scene, each)]

    def _graphs(self) -> Iterator[tuple[Slot, Wiring]]:
        for slot in self.scene.slots.values():
            for each in slot.components:
                if type(each) is Behaviour and each.graph in self.scene.settings.graphs:
                    yield slot, self._parsed.wiring(each.graph)

    def _laser_buttons(self) -> Iterator[str]:
        for slot, wiring in self._graphs():
            if any(kind.name == "OnLaserPress" for kind in wiring.types.values()):
                yield from _listened_to(self.scene, ContactListener(slot.id, Phase.Start))[:1]

    def _hand_buttons(self) -> Iterator[str]:
        scene, index = self.scene, ListenerIndex(self.scene, self._parsed)
        parts = (scene.slots[each].enabled(BodyPart) for each in self._own)
        if any(part and part.part is Part.RightHand for part in parts):
            for slot in {slot.id: slot for slot, _ in self._graphs()}.values():
                for listener in index.of_slot(slot):
                    for each in _listened_to(scene, listener) if listener.wired else ():
                        is_active = scene.collider(each).type is ColliderType.Active
                        owner = context_of(scene, scene.collider_slots[each])
                        if is_active and owner.motion is not Motion.dynamic and not owner.user:
                            yield each

    def _owners_of(self, kind: type[Joint | Grabbable]) -> set[str | None]:
        """The bodies that have such a component at or below them, or that such a joint holds."""
        slots = self.scene.slots
        ends = (
            end
            for slot in slots.values()
            for each in slot.components
            if type(each) is kind and each.enabled
            for end in (slot.id, getattr(each, "other", None))
        )
        return {context_of(self.scene, each).owner for each in ends if each in slots}

    def _left_out(self) -> Iterator[tuple[str, str]]:
        jointed, grabbable = self._owners_of(Joint), self._owners_of(Grabbable)
        for slot in self.scene.slots.values():
            body = slot.enabled(Body)
            if body and body.effective_motion is Motion.dynamic:
                yield slot.id, _UNMODELLED_BODIES[slot.id in jointed, slot.id in grabbable]
            elif slot.enabled(CharacterController) and slot.id != self.user:
                yield slot.id, "it is another character, which is taken to ignore the user"
            elif slot.enabled(Anchor):
                yield slot.id, "it is an anchor, and the search stops there"
            elif slot.enabled(Script):
                yield slot.id, "its script runs, but what that keeps to itself is not followed"
        for slot, wiring in self._graphs():
            acting = acting_nodes(wiring, self.deciding) - _restarts(wiring)
            used = {*acting, *wiring.pulled_by(x for node in acting for x in wiring.feeders(node))}
            for node in sorted(used):
                if reason := _UNMODELLED_NODES.get(wiring.types[node].name):
                    yield slot.id, reason


def _restarts(wiring: Wiring) -> set[str]:
    """The nodes that only restart the scene, which opens no way."""
    return {
        start.node
        for start, ends in wiring.targets.items()
        if all(wiring.types[end.node].name == "Restart" for end in ends)
    }


def _find_user(scene: Scene) -> tuple[str, str]:
    """The slot that the controls go to, and its collider."""
    users = [
        (controller.update_order, slot, user)
        for slot in scene.slots.values()
        if (user := slot.enabled(User)) and (controller := slot.enabled(CharacterController))
        if scene.is_active(slot.id)
    ]
    if not users:
        raise SceneError("a playtest needs a user, and the scene has none: choose Add > Player")
    _, slot, user = min(users, key=lambda each: each[0])
    shape = context_of(scene, slot.id).character_shape
    if shape is None:
        raise SceneError(f"the user {slot.label} has no collider of Type CharacterController")
    if user.locomotion is not Locomotion.Walk:
        cause = f"a playtest needs a user that walks, and {slot.label} is in {user.locomotion}"
        raise SceneError(cause)
    if not scene.settings.physics.gravity[1] < 0:
        raise SceneError("a playtest needs gravity that pulls down", "physics.gravity")
    return slot.id, shape


def _listened_to(scene: Scene, listener: ContactListener) -> list[str]:
    if listener.collider:
        return [listener.collider] if listener.collider in scene.collider_slots else []
    owner = context_of(scene, listener.slot).owner
    below = scene.subtree(listener.slot) if owner else [listener.slot]
    own = (each for each in below if context_of(scene, each).owner == owner)
    return [collider.id for each in own for collider in scene.slots[each].colliders]
