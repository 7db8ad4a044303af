"""What the Add menu offers. Each template is a fragment whose base is at its origin."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tangency.scene.choices import ColliderType
from tangency.scene.components import Body, Collider, Component, Visual
from tangency.scene.presets import player_slots
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Mesh,
    Ramp,
    Shape,
    Sphere,
    Stairs,
)
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.locations import RESOURCES, is_installed
from tangency_editor.operations.kits import own_copy
from tangency_editor.operations.prefabs import instance_fragment


class Template(NamedTuple):
    name: str
    icon: str
    help: str
    make: Callable[[], Scene]
    kit: Path | None = None
    """The prefab that it places."""

    def fragment_for(self, document: Document) -> Scene:
        """A scene that has been saved gets its own copy of a kit. Raises SceneError."""
        if self.kit and document.path and not is_installed(document.path):
            return instance_fragment(own_copy(self.kit, document.scene.folder))
        return self.make()


def solid_collider(shape: Shape) -> Collider:
    return Collider(shape=shape, character_collider=True)


def model(file: Path) -> Scene:
    """A slot that is drawn as a mesh file, and collides as its triangles."""
    components = Visual(mesh=file.name), solid_collider(Mesh(file.name))
    return Scene([Slot(file.stem, file.stem, components=components)], folder=file.absolute().parent)


def _single(name: str, icon: str, help: str, height: float, *components: Component) -> Template:
    slot = Slot(
        name.lower().replace(" ", "_"), name, position=(0, height, 0), components=components
    )
    return Template(name, icon, help, partial(Scene, [slot]))


def _dynamic(shape: Shape) -> tuple[Component, ...]:
    collider = Collider(
        shape=shape,
        type=ColliderType.Active,
        character_collider=True,
        profile="Engine.WorldDynamic",
    )
    return collider, Body()


def _kit(name: str, icon: str, help: str) -> Template:
    file = RESOURCES / "kits" / (name.lower().replace(" ", "_") + SUFFIX)
    return Template(name, icon, help, partial(instance_fragment, file), file)


def _player() -> Scene:
    return Scene(player_slots("player", (0, 0, 0)))


_TRIGGER = Collider(shape=Box((2, 2, 2)), type=ColliderType.Trigger)

KITS = "Kits"
"""The group that gets a submenu."""
TEMPLATES: dict[str, list[Template]] = {
    "Level": [
        Template("Player", "human", "A user to walk through the level as.", _player),
        _single("Floor", "floor-plan", "20 m by 20 m.", -0.1, solid_collider(Box((20, 0.2, 20)))),
        _single("Wall", "wall", "6 m long and 3 m high.", 1.5, solid_collider(Box((6, 3, 0.2)))),
        _single("Ramp", "slope-uphill", "Rises 2 m in 4 m.", 0, solid_collider(Ramp(2, 2, 4))),
        _single("Stairs", "stairs", "Rise 2 m in 3 m.", 0, solid_collider(Stairs(2, 2, 3))),
    ],
    "Shapes": [
        _single("Box", "cube-outline", "A solid box.", 0.5, solid_collider(Box())),
        _single("Sphere", "sphere", "A solid sphere.", 0.5, solid_collider(Sphere())),
        _single("Capsule", "pill", "A solid capsule.", 1, solid_collider(Capsule())),
        _single("Cylinder", "cylinder", "A solid cylinder.", 0.5, solid_collider(Cylinder())),
        _single("Cone", "cone", "A solid cone.", 0.5, solid_collider(Cone())),
        _single("Trigger", "selection", "A box that detects, and never blocks.", 1, _TRIGGER),
        _single("Empty Slot", "axis-arrow", "To group others, or to hold components.", 0),
    ],
    "Dynamic bodies": [
        _single("Ball", "basketball", "Falls and rolls.", 3, *_dynamic(Sphere(0.25))),
        _single(
            "Crate", "package-variant-closed", "Can be pushed.", 0.4, *_dynamic(Box((0.8,) * 3))
        ),
    ],
    KITS: [
        _kit("Coin", "circle-multiple-outline", "Adds 1 to the score when the player takes it."),
        _kit("Plate with Door", "door-sliding", "The door is open while the plate is stood on."),
        _kit("Button", "gesture-tap-button", "Pressed by the laser or by a hand."),
        _kit("Checkpoint", "flag-variant-outline", "Where kill zones send the player back to."),
        _kit("Kill Zone", "skull-outline", "Sends the player back to the last checkpoint."),
        _kit("Bounce Pad", "arrow-up-bold-box-outline", "Throws characters into the air."),
        _kit("Lift", "elevator", "A platform that goes up and down."),
        _kit("Swinging Door", "door", "Swings both ways when pushed, and closes itself."),
        _kit("Seesaw", "seesaw", "Tips under the player, or under a load."),
        _kit("Pendulum", "metronome", "A heavy ball that swings on a rope."),
        _kit("Rope Bridge", "bridge", "Hinged planks that give underfoot."),
    ],
}
