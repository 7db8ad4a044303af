"""The enums of a scene."""

from typing import Self

from tangency.scene.fields import Choice


class ColliderType(Choice):
    """What a collider is for. A file may also give the member's position as a number."""

    NoCollision = "NoCollision", "Takes part in nothing."
    Static = "Static", "Solid. Waits for bodies, characters and Active colliders to find it."
    Trigger = "Trigger", "Detects, never blocks, and is never hit by the laser."
    StaticTrigger = "StaticTrigger", "A Trigger that is meant to stay still. Still right if moved."
    StaticTriggerAuto = "StaticTriggerAuto", "A StaticTrigger that becomes a Trigger when it moves."
    Active = "Active", "Solid, and looks for contacts every step."
    CharacterController = "CharacterController", "The shape of this slot's CharacterController."
    HapticTrigger = "HapticTrigger", "The shape of a haptic volume."
    HapticStaticTrigger = "HapticStaticTrigger", "A HapticTrigger that is meant to stay still."
    HapticStaticTriggerAuto = "HapticStaticTriggerAuto", "Becomes a HapticTrigger when it moves."
    HapticSampler = "HapticSampler", "Samples the haptic volumes that it touches."

    @classmethod
    def from_number(cls, number: float) -> Self | None:
        return list(cls)[int(number)] if number in range(len(cls)) else None


SOLID_TYPES = frozenset({ColliderType.Static, ColliderType.Active})
TRIGGER_TYPES = frozenset(
    {ColliderType.Trigger, ColliderType.StaticTrigger, ColliderType.StaticTriggerAuto}
)
HAPTIC_TRIGGER_TYPES = frozenset(
    {
        ColliderType.HapticTrigger,
        ColliderType.HapticStaticTrigger,
        ColliderType.HapticStaticTriggerAuto,
    }
)
MOVED_TYPES = {
    ColliderType.StaticTriggerAuto: ColliderType.Trigger,
    ColliderType.HapticStaticTriggerAuto: ColliderType.HapticTrigger,
}
"""What each Auto Type turns into when it first moves."""
HAPTIC_TYPES = HAPTIC_TRIGGER_TYPES | {ColliderType.HapticSampler}


class Response(Choice):
    """What happens when two colliders meet, from the weakest to the strongest."""

    Ignore = "Ignore", "No contact and no events."
    Overlap = "Overlap", "Events only: they pass through each other."
    Block = "Block", "Events, and they are kept apart."


class Phase(Choice):
    Start = "Start", "The first step of a contact."
    Stay = "Stay", "Each later step of a contact."
    End = "End", "The contact is over."


class EndReason(Choice):
    separated = "separated", "They moved apart."
    disabled = "disabled", "A collider was disabled, or its slot was made inactive."
    destroyed = "destroyed", "A collider or its slot was destroyed."
    changed = "changed", "A change of Type, profile, group, table or owner ended it."


class Motion(Choice):
    static = "static", "Moves only when told to."
    kinematic = "kinematic", "Moved by behaviour or its own velocity. Pushes and carries."
    dynamic = "dynamic", "Moved by gravity and contacts."


class Combine(Choice):
    """How two colliders' values make the pair's. If both choose, the earlier one here wins."""

    Average = "Average", "Halfway between the two."
    Minimum = "Minimum", "The smaller."
    Maximum = "Maximum", "The larger."
    Multiply = "Multiply", "Their product."


class FilterMode(Choice):
    Resolve = "Resolve", "The groups may block each other."
    SkipResolution = "SkipResolution", "The groups overlap at most."
    SkipDetection = "SkipDetection", "The groups ignore each other."


class BlockPhase(Choice):
    Start = "Start", "Sends GroupCollisionStarted with each Start."
    Persisted = "Persisted", "Sends GroupCollisionPersisted with each Stay."
    End = "End", "Sends GroupCollisionEnded with each End."
    PreSolve = "PreSolve", "Sends GroupCollisionPreSolve before the solver sees the contact."


class LaunchResponse(Choice):
    """What hitting a slot does to a character. A number is clamped to 0..2."""

    Slide = "Slide", "Velocity along the surface is kept."
    Stop = "Stop", "The character sticks until it gets new input."
    Bounce = "Bounce", "Velocity is reflected with no loss."

    @classmethod
    def from_number(cls, number: float) -> Self | None:
        return None if number != number else list(cls)[int(min(max(number, 0), len(cls) - 1))]


class Locomotion(Choice):
    Walk = "Walk", "Walks, jumps and falls."
    Fly = "Fly", "No gravity."
    NoClip = "NoClip", "No gravity, and no contacts of any kind."


class Viewpoint(Choice):
    FirstPerson = "FirstPerson", "The camera is at the eye, and the user turns with it."
    ThirdPerson = "ThirdPerson", "The camera follows, and the user turns to face its movement."


class Part(Choice):
    Head = "Head", "Turns with the view, and holds the eye and the laser."
    LeftHand = "LeftHand", "Follows the user."
    RightHand = "RightHand", "Reaches along the laser."
    Other = "Other", "Follows the user."


class Sensation(Choice):
    Force = "Force", "Pressure."
    Temperature = "Temperature", "Heat or cold."
    Pain = "Pain", "Pain."
    Vibration = "Vibration", "A buzz or a rumble."


class MoverMode(Choice):
    PingPong = "PingPong", "Goes to the last waypoint and back, again and again."
    Loop = "Loop", "Goes from the last waypoint straight to the start, again and again."
    Once = "Once", "Goes to the last waypoint and stays."
    OpenClose = "OpenClose", "Heads for the last waypoint while Open is on, else for the start."


class JointType(Choice):
    Hinge = "Hinge", "Turns about the axis, through the anchor."
    Slider = "Slider", "Slides along the axis, and does not turn."
    Ball = "Ball", "Turns any way about the anchor."
    Fixed = "Fixed", "Holds the two together as they are."
    Rope = "Rope", "Keeps its two ends within its length of each other."


class ObjectiveRole(Choice):
    Optional = "Optional", "The user should be able to reach it."
    Required = "Required", "The user must touch it before a Finish."
    Finish = "Finish", "Touching it ends the level."
    Forbidden = "Forbidden", "The user must not be able to touch it."
