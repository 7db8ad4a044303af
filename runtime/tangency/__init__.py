"""Tangency's runtime: load a scene, step it, and listen to its contacts. It needs no Qt."""

from tangency.checks.checking import check
from tangency.checks.problem import Problem, Severity
from tangency.events.listeners import Listener
from tangency.events.types import ContactEvent, NamedEvent, ObjectEvent
from tangency.explaining.explanation import Explanation, Fix, Reason
from tangency.physics.hit import Hit, Hits
from tangency.player.user_input import UserInput
from tangency.scene.choices import (
    ColliderType,
    EndReason,
    LaunchResponse,
    Locomotion,
    Phase,
    Response,
    Sensation,
)
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, save
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Cylinder, Mesh, Sphere
from tangency.simulation.character_handle import CharacterHandle
from tangency.simulation.handles import ColliderHandle, ComponentHandle, SlotHandle
from tangency.simulation.messages import Fault, LogLine
from tangency.world.world import World

__all__ = [
    "Box",
    "Capsule",
    "CharacterHandle",
    "ColliderHandle",
    "ColliderType",
    "ComponentHandle",
    "Cone",
    "ContactEvent",
    "ConvexHull",
    "Cylinder",
    "EndReason",
    "Explanation",
    "Fault",
    "Fix",
    "Hit",
    "Hits",
    "LaunchResponse",
    "Listener",
    "Locomotion",
    "LogLine",
    "Mesh",
    "NamedEvent",
    "ObjectEvent",
    "Phase",
    "Problem",
    "Reason",
    "Response",
    "Scene",
    "SceneError",
    "Sensation",
    "Severity",
    "SlotHandle",
    "Sphere",
    "UserInput",
    "World",
    "check",
    "load",
    "save",
]
