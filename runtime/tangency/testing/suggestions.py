"""Expectations that a recorded play meets, for the author of a test to choose from."""

from collections.abc import Iterator
from itertools import islice
from math import isfinite
from typing import NamedTuple

from tangency.behaviour.contact_listeners import ListenerIndex
from tangency.recording.playhead import Playhead
from tangency.recording.recording import Recording
from tangency.recording.tracks import Track, TrackKind
from tangency.scene.choices import Response
from tangency.scene.components import Body, CharacterController, User
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.testing.scene_test import Expectation, Inside, Loads, NeverTouches, Touches, Variable

_MAX_OF_A_KIND = 200
_SLACK_SECONDS = 0.25
"""How much earlier or later a touch may come, so that a small edit does not fail the test."""
_MAX_ACTORS = 5
_MAX_LIKELY_TOUCHES = 12


class Suggestion(NamedTuple):
    """`likely` marks those that most authors would want."""

    expectation: Expectation
    likely: bool


def suggestions(recording: Recording, steps: int) -> list[Suggestion]:
    """For a test that ends after `steps`."""
    playhead = Playhead(recording)
    playhead.go_to(steps)
    contacts = [
        track
        for track in recording.tracks.all
        if track.kind is TrackKind.CONTACT and track.first_step <= steps
    ]
    loaded = recording.frame(steps).loaded_scene
    kinds = (
        [Suggestion(Loads(loaded), True)] if loaded else [],
        _variables(recording, steps),
        _touches(recording, contacts, steps),
        _insides(playhead.scene, contacts, steps),
        _never_touches(recording.scene, contacts),
    )
    return [each for kind in kinds for each in islice(kind, _MAX_OF_A_KIND)]


def _variables(recording: Recording, steps: int) -> Iterator[Suggestion]:
    at_first = recording.scene.settings.variables
    for name, value in sorted(recording.frame(steps).variables.items()):
        is_fraction = isinstance(value, float) and isfinite(value) and not value.is_integer()
        plain = {"kind": "Variable", "name": name, "equals": value}
        if is_fraction:
            plain |= {"equals": round(value, 4), "within": 0.001}
        try:
            yield Suggestion(conform(plain, Variable), at_first.get(name) != value)
        except SceneError:  # A script may have stored what no file can hold.
            continue


def _touches(recording: Recording, contacts: list[Track], steps: int) -> Iterator[Suggestion]:
    """Those that something listens to come first, and then those of triggers."""
    scene, index = recording.scene, ListenerIndex(recording.scene)
    slack = max(round(_SLACK_SECONDS * scene.settings.physics.step_rate), 1)

    def interest(track: Track) -> tuple[bool, bool]:
        known = [scene.locate(each) for each in track.names if each in scene.collider_slots]
        is_heard = any(index.of_slot(slot) for slot, _ in known)
        return is_heard, bool(track.bars) and track.bars[0].detail == Response.Overlap

    ranked = sorted(
        ((interest(each), each) for each in contacts), key=lambda pair: pair[0], reverse=True
    )
    for rank, ((is_heard, overlaps), track) in enumerate(ranked):
        between = max(track.first_step - slack, 1), min(track.first_step + slack, steps)
        likely = rank < _MAX_LIKELY_TOUCHES and (is_heard or overlaps) and track.first_step > 1
        yield Suggestion(Touches(*track.names, between), likely)


def _insides(scene: Scene, contacts: list[Track], steps: int) -> Iterator[Suggestion]:
    found: dict[Inside, None] = {}
    for track in contacts:
        if any(bar.start <= steps < (bar.end or steps + 1) for bar in track.bars):
            for trigger, slot in zip(track.names, reversed(track.slots), strict=True):
                if trigger in scene.collider_slots and scene.collider(trigger).is_trigger:
                    found[Inside(slot, trigger)] = None
    return (Suggestion(each, False) for each in found)


def _never_touches(scene: Scene, contacts: list[Track]) -> Iterator[Suggestion]:
    """The triggers that the user, or else the first few bodies, stayed out of."""
    slots = scene.slots.values()
    actors = [slot for slot in slots if slot.enabled(User) and scene.is_active(slot.id)] or [
        slot
        for slot in slots
        if (slot.enabled(Body) or slot.enabled(CharacterController)) and scene.is_active(slot.id)
    ]
    for actor in actors[:_MAX_ACTORS]:
        family = set(scene.subtree(actor.id))
        met = {name for each in contacts if family & {*each.slots} for name in each.names}
        for slot in slots:
            for each in () if slot.id in family else slot.colliders:
                if each.is_trigger and each.id not in met:
                    yield Suggestion(NeverTouches(actor.id, each.id), False)
