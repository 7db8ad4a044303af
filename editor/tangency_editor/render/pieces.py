"""What a slot is drawn as: a piece for each collider, then one for each Visual with a form."""

from enum import Enum, auto
from typing import NamedTuple

from tangency.rules.traits import ROOT, SlotContext, Traits, is_built_as_hull, traits_of
from tangency.scene.components import Collider, Visual
from tangency.scene.errors import SceneError
from tangency.scene.fields import ONE, ZERO
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Cylinder, Mesh, Shape, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.models import BOX, CAPSULE, CONE, CYLINDER, ModelLibrary

NO_COLOR = (-1.0, -1.0, -1.0, 1.0)
MODEL, SIZE, STRETCH, OFFSET, COLOR, LOOK = 0, slice(1, 4), 4, slice(5, 8), slice(8, 12), 12
NUMBERS = 13
"""A piece is described by this many numbers, laid out as above."""

Form = tuple[float, float, float, float, float]
_NOTHING = (BOX, *ZERO, 0, *ZERO, *NO_COLOR, 0)


class Kind(Enum):
    NOTHING = auto()
    COLLIDER = auto()
    VISUAL = auto()
    MISSING_MESH = auto()


class Look(NamedTuple):
    """All that decides how a piece is painted. Scenes have few looks, however many pieces."""

    kind: Kind
    traits: Traits | None = None
    active: bool = True
    doubled: bool = False
    """The slot has both colliders and a Visual with a form."""
    opacity: float | None = None
    """Of the colour that a Visual gives it: None with no colour, else 1 or one half for less."""
    fault: str = ""


class Describer:
    """Turns slots into rows of numbers, and numbers their looks as it meets them."""

    def __init__(self, models: ModelLibrary) -> None:
        self._models = models
        self.looks = [Look(Kind.NOTHING)]
        self._look_numbers = {self.looks[0]: 0}
        self._plain_looks: dict[tuple[object, ...], int] = {}

    def describe(self, slot: Slot, setting: SlotContext, numbers: list[float]) -> int:
        """Appends the slot's pieces and returns their count. An empty slot has one, unseen."""
        colliders, visuals, tint = _parts(slot)
        for collider in colliders:
            shape = collider.shape
            try:
                form = self._form(
                    shape, type(shape) is Mesh and is_built_as_hull(collider, setting)
                )
                look = self._collider_look(collider, slot, setting, bool(visuals), tint)
            except SceneError as error:
                form, look = self._stand_in(setting, error)
            numbers += (*form, *collider.offset, *(tint or NO_COLOR), look)
        for visual in visuals:
            color = _rgba(visual) or tint
            try:
                form = self._form(Mesh(visual.mesh) if visual.mesh else visual.shape or Box())
                look = self._number(
                    Look(Kind.VISUAL, None, setting.active, bool(colliders), _opacity(color))
                )
            except SceneError as error:
                form, look = self._stand_in(setting, error)
            numbers += (*form, *ZERO, *(color or NO_COLOR), look)
        if not (colliders or visuals):
            numbers += _NOTHING
        return len(colliders) + len(visuals) or 1

    def _collider_look(
        self,
        collider: Collider,
        slot: Slot,
        setting: SlotContext,
        doubled: bool,
        tint: tuple[float, ...] | None,
    ) -> int:
        plain = setting is ROOT and is_lone_collider(slot)
        key = (
            collider.type,
            collider.profile,
            collider.group,
            collider.character_collider,
            collider.enabled,
            type(collider.shape),
        )
        if plain and (known := self._plain_looks.get(key)):
            return known
        traits = traits_of(collider, slot, setting)
        number = self._number(Look(Kind.COLLIDER, traits, setting.active, doubled, _opacity(tint)))
        if plain:
            self._plain_looks[key] = number
        return number

    def _stand_in(self, setting: SlotContext, error: SceneError) -> tuple[Form, int]:
        look = Look(Kind.MISSING_MESH, active=setting.active, fault=str(error))
        return (BOX, 0.5, 0.5, 0.5, 0), self._number(look)

    def _number(self, look: Look) -> int:
        number = self._look_numbers.setdefault(look, len(self.looks))
        if number == len(self.looks):
            self.looks.append(look)
        return number

    def _form(self, shape: Shape, as_hull: bool = False) -> Form:
        """The model, its scale along each axis and its stretch."""
        if type(shape) is Box:
            x, y, z = shape.size
            return BOX, x / 2, y / 2, z / 2, 0
        if isinstance(shape, Sphere | Capsule):
            radius = shape.radius
            stretch = max(shape.height / 2 / radius - 1, 0) if type(shape) is Capsule else 0
            return CAPSULE, radius, radius, radius, stretch
        if isinstance(shape, Cylinder | Cone):
            model = CONE if type(shape) is Cone else CYLINDER
            return model, shape.radius, shape.height / 2, shape.radius, 0
        assert isinstance(shape, Mesh | ConvexHull)
        number = self._models.number_of(shape.mesh, as_hull or type(shape) is ConvexHull)
        return number, *ONE, 0


def is_lone_collider(slot: Slot) -> bool:
    """Most slots of a very large scene are, so they are worth a short cut."""
    return len(slot.components) == 1 and type(slot.components[0]) is Collider


def _parts(slot: Slot) -> tuple[list[Collider], list[Visual], tuple[float, ...] | None]:
    """The colliders, the Visuals that have a form, and the colour from one that has none."""
    colliders, visuals, tint = [], [], None
    for each in slot.components:
        if type(each) is Collider:
            colliders.append(each)
        elif type(each) is Visual and each.enabled:
            if each.mesh is None and each.shape is None:
                tint = tint or _rgba(each)
            else:
                visuals.append(each)
    return colliders, visuals, tint


def _rgba(visual: Visual) -> tuple[float, ...] | None:
    return visual.color and (*visual.color, 1.0)[:4]


def _opacity(color: tuple[float, ...] | None) -> float | None:
    return None if color is None else 1.0 if color[3] == 1 else 0.5
