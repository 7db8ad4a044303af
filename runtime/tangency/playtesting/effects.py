"""What a touch does. The route to it runs in a real World, with the scene's own graphs."""

from collections import Counter
from collections.abc import Hashable
from math import dist
from typing import NamedTuple

from tangency.kernel.vectors import Vec, sub
from tangency.player.user_input import UserInput
from tangency.playtesting.branch import Branch
from tangency.playtesting.exploration import MOST_BRANCHES, Exploration
from tangency.playtesting.graph import Moment, Node, Place, Visit
from tangency.playtesting.outcomes import Outcome, place_of, route_through, trial_of
from tangency.playtesting.replay import Replay
from tangency.recording.inputs import InputRecord
from tangency.scene.choices import Phase
from tangency.search.moves import wait
from tangency.search.trial import Touch, Trial

_TRIES = 3
_MOST_REPROBES = 4
_ALIKE = 16
"""Once this many alike slots have changed nothing in a layer, the rest are taken not to."""
_SLACK_STEPS = 3
_THROWN = 1.0
"""Metres a second that a graph has added to the user's velocity."""


class Effect(NamedTuple):
    """`node` is where the user then is. With `passes`, the move also goes on as if untouched."""

    node: Node | None = None
    passes: bool = False
    moves_user: bool = False
    respawns: bool = False
    is_timed: bool = False
    """The level goes back to a known state afterwards, as when a door shuts again."""


NOTHING = Effect(passes=True)
_NOT_FOLLOWED = Effect()


class _Link(NamedTuple):
    """A known effect that was set off from another place."""

    moment: Moment
    touch: Touch
    place: Place
    node: Node


class Effects:
    """Each touch is probed once in each layer."""

    def __init__(self, found: Exploration) -> None:
        self._found, self._survey = found, found.survey
        self._known: dict[Hashable, Effect] = {}
        self._counts: Counter[Hashable] = Counter()
        self._links: list[_Link] = []

    def follow(self, moment: Moment, touch: Touch, outcome: Outcome) -> bool:
        """Joins a visit to wherever its touch leads, and says whether the move goes on."""
        (step, name, starts), visit = touch, moment.attempt.visit
        heard = visit.branch.heard.get(name, ())
        if not ((Phase.Start in heard or Phase.Stay in heard) if starts else Phase.End in heard):
            return True
        layer = visit.node.layer.at(step)
        key: Hashable = layer.settled, layer.is_passing, name, starts
        effect = self._known.get(key)
        if effect and effect.is_timed and not layer.is_passing:
            # The best start in a race is from the side of the trigger that faces the way.
            key = key, _quadrant(moment, name)
            effect = self._known.get(key)
        if effect is None:
            effect = self._first_effect(key, moment, touch)
        elif effect.node and not effect.moves_user:
            self._links.append(_Link(moment, touch, outcome.place, effect.node))
            return effect.passes
        if starts and not effect.passes and name not in layer.settled.stops:
            layer.settled.stops |= {name}
        join(visit.node, effect)
        return effect.passes

    def resolve_links(self) -> bool:
        """To be called once their layers are explored. It says whether there were any."""
        links, self._links = self._links, []
        for moment, touch, place, first in links:
            layer, node = first.layer, moment.attempt.visit.node
            near = layer.node_near(place) or layer.settled.node_near(place)
            if near is None and place.kind is None and self._counts[first] < _MOST_REPROBES:
                self._counts[first] += 1
                near = (self._probe(moment, touch) or _NOT_FOLLOWED).node
            node.lead_to(near or first)
        return bool(links)

    def of_world(self, world: Replay, moment: Moment, name: str, *, was_moved: bool) -> Effect:
        """Takes over a world that has been run to a moment, and perhaps on from there."""
        found, (attempt, step) = self._found, moment
        parent, layer = attempt.visit.branch, attempt.visit.node.layer.at(step)
        if world.has_ended or world.user.anchor:
            with world:
                return Effect(respawns=world.has_ended)
        branch = Branch(world, self._survey, parent)
        lingers = Phase.Stay in parent.heard.get(name, ()) and branch.quiet_from > step
        if (branch.moved_user_at or lingers) and world.inputs[-1:] != [_standing_after(step)]:
            return self._after_standing(branch, moment, name)
        is_same = branch.signature == parent.signature
        is_calm = branch.settles_at <= max(branch.start.step + 1, parent.settles_at)
        if is_same and is_calm and not was_moved:
            branch.close()
            return NOTHING
        is_teleport = world.teleported_at >= step - _SLACK_STEPS
        respawns = is_teleport and found.is_painted(_landing(branch))
        visit = Visit(attempt.visit, attempt.move, branch.start, branch)
        visit.inputs, visit.is_exact = branch.inputs, True
        is_timed = found.is_known(branch) and not is_calm
        if is_calm and (is_same or (respawns and branch.signature.looks_like(parent.signature))):
            branch.close()
            visit.branch, layer = parent, layer.at(branch.start.step)
        elif len(found.branches) < MOST_BRANCHES:
            layer = found.layer_for(branch, name)
        else:
            branch.close()
            found.is_capped = True
            return _NOT_FOLLOWED
        return Effect(found.enter(visit, layer), False, was_moved, respawns, is_timed)

    def _after_standing(self, branch: Branch, moment: Moment, name: str) -> Effect:
        """For what acts on a user who stays, or acts late."""
        branch.close()
        inputs = [*branch.inputs, _standing_after(moment.step)]
        world = Replay(self._survey, inputs, branch.moved_user_at or branch.quiet_from)
        effect = self.of_world(world, moment, name, was_moved=world.teleported_at > moment.step)
        is_late = (branch.moved_user_at or 0) > moment.step + _SLACK_STEPS
        heard = moment.attempt.visit.branch.heard.get(name, ())
        can_leave = is_late and (branch.was_caught or Phase.Stay in heard)
        return effect._replace(passes=effect.passes or can_leave)

    def _first_effect(self, key: Hashable, moment: Moment, touch: Touch) -> Effect:
        scene, layer = self._survey.scene, moment.attempt.visit.node.layer.settled
        slot = scene.slots.get(scene.collider_slots.get(touch[1], ""))
        others = [each for each in slot.components if each not in slot.colliders] if slot else []
        kind = layer, slot and slot.tags, repr(others), touch[2]
        effect = NOTHING if self._counts[kind] >= _ALIKE else self._probe(moment, touch)
        if effect is None:
            self._counts[key] += 1
            if self._counts[key] < _TRIES:
                return NOTHING
            effect = NOTHING
            if slot:
                self._found.left_out[slot.id] = "no route to it replayed, so its effect is unknown"
        self._counts[kind] = self._counts[kind] + 1 if effect is NOTHING else -(10**9)
        self._known[key] = effect
        return effect

    def _probe(self, moment: Moment, touch: Touch) -> Effect | None:
        """None if the touch does not happen in a real world, where a body may be in the way."""
        (step, name, starts), route = touch, route_through(moment)
        world = Replay(self._survey, route.inputs, route.steps)
        if (name, starts) not in world.touches:
            world.close()
            return None
        was_moved, me = world.teleported_at >= step - _SLACK_STEPS, world.user
        if not world.has_ended and moment.attempt.visit.is_exact:
            foreseen = trial_of(moment.attempt, until=step).user.character
            was_moved |= me.given.jump or dist(me.state.velocity, foreseen.velocity) > _THROWN
            if me.given.jump:
                world.step()
        return self.of_world(world, moment, name, was_moved=was_moved)


def join(node: Node, effect: Effect) -> None:
    node.respawns |= effect.respawns
    node.is_unexplored |= effect == _NOT_FOLLOWED
    if effect.node:
        node.lead_to(effect.node)


def _standing_after(step: int) -> InputRecord:
    return InputRecord(step + 1, UserInput())


def _landing(branch: Branch) -> Place:
    return place_of(Trial(branch.forecast, branch.start, wait(1)).run().user, branch)


def _quadrant(moment: Moment, name: str) -> tuple[bool, bool]:
    visit = moment.attempt.visit
    trigger = visit.branch.trajectory(name, moment.step)
    offset: Vec = visit.state.centre()
    if trigger:
        offset = sub(offset, trigger.pose_at(moment.step)[0])
    return offset[0] > 0, offset[2] > 0
