"""Tangency's runtime: build or load a scene, step it and listen to its contacts. It needs no Qt."""

from tangency import compiled as _compiled  # noqa: F401 - It must be first, to find the build.
from tangency.checks.checking import check
from tangency.checks.problem import Problem, Severity
from tangency.events.listener import Listener
from tangency.events.types import ContactEvent, NamedEvent, ObjectEvent
from tangency.explaining.explanation import Explanation, Fix, Reason
from tangency.physics.hit import Hit, Hits
from tangency.player.user_input import UserInput
from tangency.playtesting.report import Finding, PlaytestReport, Status, TargetResult, Witness
from tangency.playtesting.session import playtest
from tangency.scene.choices import (
    BlockPhase,
    ColliderType,
    Combine,
    EndReason,
    FilterMode,
    JointType,
    LaunchResponse,
    Locomotion,
    Motion,
    MoverMode,
    ObjectiveRole,
    Part,
    Phase,
    Response,
    Sensation,
)
from tangency.scene.components import (
    Anchor,
    Behaviour,
    Body,
    BodyPart,
    CharacterController,
    Collider,
    Cutout,
    Grabbable,
    HapticPointSampler,
    HapticVolume,
    Joint,
    Mover,
    Objective,
    Script,
    SlopeResponse,
    Surface,
    User,
    Visual,
)
from tangency.scene.edits import (
    ABSENT,
    AddComponent,
    AddSlots,
    MoveComponent,
    RemoveComponent,
    RemoveSlots,
    SetField,
)
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Comment, Graph, Node
from tangency.scene.override import Override, OverrideAction
from tangency.scene.presets import player_slots
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, save
from tangency.scene.settings import CollisionTable, Filter, FilterBlock, Physics, Profile, Settings
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Cylinder,
    InlineMesh,
    Mesh,
    Ramp,
    Sphere,
    Stairs,
)
from tangency.scene.slot import Slot
from tangency.simulation.character_handle import CharacterHandle
from tangency.simulation.handles import ColliderHandle, ComponentHandle, JointHandle, SlotHandle
from tangency.simulation.messages import Fault, LogLine
from tangency.world.world import World

__all__ = [
    "ABSENT",
    "AddComponent",
    "AddSlots",
    "Anchor",
    "Behaviour",
    "BlockPhase",
    "Body",
    "BodyPart",
    "Box",
    "Capsule",
    "CharacterController",
    "CharacterHandle",
    "Collider",
    "ColliderHandle",
    "ColliderType",
    "CollisionTable",
    "Combine",
    "Comment",
    "ComponentHandle",
    "Cone",
    "ContactEvent",
    "ConvexHull",
    "Cutout",
    "Cylinder",
    "EndReason",
    "Explanation",
    "Fault",
    "Filter",
    "FilterBlock",
    "FilterMode",
    "Finding",
    "Fix",
    "Grabbable",
    "Graph",
    "HapticPointSampler",
    "HapticVolume",
    "Hit",
    "Hits",
    "InlineMesh",
    "Joint",
    "JointHandle",
    "JointType",
    "LaunchResponse",
    "Listener",
    "Locomotion",
    "LogLine",
    "Mesh",
    "Motion",
    "MoveComponent",
    "Mover",
    "MoverMode",
    "NamedEvent",
    "Node",
    "ObjectEvent",
    "Objective",
    "ObjectiveRole",
    "Override",
    "OverrideAction",
    "Part",
    "Phase",
    "Physics",
    "PlaytestReport",
    "Problem",
    "Profile",
    "Ramp",
    "Reason",
    "RemoveComponent",
    "RemoveSlots",
    "Response",
    "Scene",
    "SceneError",
    "Script",
    "Sensation",
    "SetField",
    "Settings",
    "Severity",
    "SlopeResponse",
    "Slot",
    "SlotHandle",
    "Sphere",
    "Stairs",
    "Status",
    "Surface",
    "TargetResult",
    "User",
    "UserInput",
    "Visual",
    "Witness",
    "World",
    "check",
    "load",
    "player_slots",
    "playtest",
    "save",
]
