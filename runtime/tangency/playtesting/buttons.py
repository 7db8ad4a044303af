"""Presses buttons with the laser or the hand, in a real World."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import atan2, degrees, dist, hypot

from tangency.kernel.rays import raycast
from tangency.kernel.vectors import Vec, add, highest, lowest, sub, unit
from tangency.player.user_input import UserInput
from tangency.playtesting.effects import NOTHING, Effects, join
from tangency.playtesting.exploration import Exploration
from tangency.playtesting.graph import Layer, Moment, Node
from tangency.playtesting.outcomes import route_to
from tangency.playtesting.replay import Replay
from tangency.recording.inputs import InputRecord
from tangency.scene.components import User

_TRIES = 3
_HAND_SECONDS = 0.15
"""For each metre of reach: long enough for the hand to get there."""
_EYE_BELOW_TOP = 0.15


class Buttons:
    """Each is pressed once in each layer, from the nearest place that has a view of it."""

    def __init__(self, found: Exploration, effects: Effects) -> None:
        self._found, self._effects, self._survey = found, effects, found.survey
        self._user = self._survey.scene.slots[self._survey.user].enabled(User) or User()
        self._seen: Counter[Layer] = Counter()
        self._tries: Counter[tuple[Layer, str]] = Counter()
        self._inert: set[tuple[Layer, str]] = set()

    def press_new(self, layer: Layer) -> bool:
        """Looks from the nodes that it has not seen yet, and says whether there were any."""
        nodes = layer.nodes[self._seen[layer] :]
        if layer.is_passing or not (nodes and layer.branch.buttons):
            return False
        self._seen[layer] = len(layer.nodes)
        for name in layer.branch.buttons:
            for node in self._with_view(nodes, name) if self._tries[layer, name] < _TRIES else ():
                self._tries[layer, name] += _TRIES if self._press(node, name) else 1
                if self._tries[layer, name] >= _TRIES:
                    break
        return True

    def press_from(self, nodes: list[Node]) -> None:
        """Again, from some nodes of one layer."""
        layer = nodes[0].layer
        for name in layer.branch.buttons:
            if (layer, name) not in self._inert:
                views = zip(range(_TRIES), self._with_view(nodes, name), strict=False)
                any(self._press(node, name) for _, node in views)

    def _with_view(self, nodes: Iterable[Node], name: str) -> Iterator[Node]:
        ranked = []
        for node in nodes:
            point = node.visit.branch.buttons.get(name)
            if point and node.place.kind is None:
                eye = add(
                    node.visit.state.centre(), (0.0, self._found.half[1] - _EYE_BELOW_TOP, 0.0)
                )
                ranked.append((not node.visit.is_exact, dist(eye, point), eye, point, node))
        reach = self._user.laser_length if name in self._survey.lasers else self._user.reach
        for _, gap, eye, point, node in sorted(ranked, key=lambda each: each[:2]):
            # The point is its centre, and its face may be nearer.
            if gap < reach + self._found.cell and self._sees(node, eye, point, name):
                yield node

    def _sees(self, node: Node, eye: Vec, point: Vec, name: str) -> bool:
        box, way = (lowest(eye, point), highest(eye, point)), unit(sub(point, eye))
        hits = (
            (raycast(each.shape, each.pose, eye, way, dist(eye, point))[0], each.collider_id or "")
            for each in node.visit.branch.forecast.obstacles(box, node.visit.state.step)
        )
        gap, first = min(hits, default=(0.0, name))
        return first == name or gap > dist(eye, point) - self._found.cell / 2

    def _press(self, node: Node, name: str) -> bool:
        route, moment = route_to(node.visit), Moment.of(node.visit)
        world = Replay(self._survey, route.inputs, route.steps)
        if not self._work(world, name):
            world.close()
            return False
        if (name, True) in world.touches:
            self._found.hand_touches.setdefault(
                name, route._replace(steps=world.step_count, inputs=list(world.inputs))
            )
        effect = self._effects.of_world(
            world, moment, name, was_moved=world.teleported_at > route.steps
        )
        join(node, effect)
        if effect is NOTHING:
            self._inert.add((node.layer, name))
        return True

    def _work(self, world: Replay, name: str) -> bool:
        """Looks at a button and works it. It says whether that reached the button."""
        if world.player is None or not world.physics.queries.has(name):
            return False
        x, y, z = sub(world.physics.queries.placed(name)[1], world.player.eye)
        yaw, pitch = round(degrees(atan2(-x, -z)), 2), round(degrees(atan2(y, hypot(x, z))), 2)

        def hold(steps: int, *, press: bool = False, reach: bool = False) -> None:
            controls = UserInput(yaw=yaw, pitch=pitch, press=press, reach=reach)
            world.give(InputRecord(world.step_count + 1, controls))
            world.step(steps)

        hold(1)
        if name in self._survey.lasers:
            hit = world.player.laser() if world.player else None
            if hit is None or hit.slot != world.physics.contacts.info(name).slots[-1]:
                return False
            hold(1, press=True)
            hold(1)
            return True
        began, steps = world.step_count, round((self._user.reach + 1) * _HAND_SECONDS / world.dt)
        hold(steps, reach=True)
        hold(steps)
        return world.touches.get((name, True), -1) >= began
