"""The colours of things: how each look is painted under each overlay, and the legend for it."""

from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple
from zlib import crc32

import numpy as np

from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Absence, Subject, Traits
from tangency.rules.verdict import judge
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Response
from tangency_editor.render.piece_table import Mark
from tangency_editor.render.pieces import Kind, Look
from tangency_editor.render.stage import Stage

Rgb = tuple[float, float, float]


def rgb(code: int) -> Rgb:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255


# These build on Okabe and Ito's set, which stays distinct under each kind of colour blindness.
TYPE_COLORS = {
    ColliderType.NoCollision: rgb(0x50535A),
    ColliderType.Static: rgb(0x9A9FA6),
    ColliderType.Trigger: rgb(0xE69F00),
    ColliderType.StaticTrigger: rgb(0xF5EE5A),
    ColliderType.StaticTriggerAuto: rgb(0xB84A00),
    ColliderType.Active: rgb(0x56B4F5),
    ColliderType.CharacterController: rgb(0x009460),
    ColliderType.HapticTrigger: rgb(0xC060D8),
    ColliderType.HapticStaticTrigger: rgb(0x5040FF),
    ColliderType.HapticStaticTriggerAuto: rgb(0x8C1C8C),
    ColliderType.HapticSampler: rgb(0xD8FFFF),
}
RESPONSE_COLORS = {
    Response.Block: rgb(0x56B4F5),
    Response.Overlap: rgb(0xF5C542),
    Response.Ignore: rgb(0x686C75),
}
AXIS_COLORS = (rgb(0xF0524F), rgb(0x8BDC4A), rgb(0x4A90F7))
SELECTION_COLOR = rgb(0xFF9A3C)
SUBJECT_COLOR = rgb(0xF4F4F4)
MISSING_COLOR = rgb(0xFF3CC8)
_NAME_COLORS = tuple(
    map(rgb, (0x56B4F5, 0xE69F00, 0x009460, 0xF5EE5A, 0xC060D8, 0xB84A00, 0x6A3CE0, 0xF4F4F4))
)
_NEUTRAL = TYPE_COLORS[ColliderType.Static]
_DEFAULT_NAMES = ("Engine.WorldStatic", "Default")


class Overlay(StrEnum):
    """What colours the colliders. SCENE shows Visuals, and uses the Type where there is none."""

    SCENE = "Scene colours"
    TYPE = "Type"
    PROFILE = "Profile"
    GROUP = "Group"
    RESPONSE = "Response to selection"


class Mode(Enum):
    EDIT = auto()
    SIMULATE = auto()
    GAME = auto()


class Coat(IntEnum):
    """The pass in which a look's faces are drawn."""

    SOLID = 0
    GLASS = 1
    WIRE = 2
    UNSEEN = 3


@dataclass(frozen=True)
class Style:
    """`left_out` names the entries of the legend that are switched off."""

    overlay: Overlay = Overlay.SCENE
    mode: Mode = Mode.EDIT
    left_out: frozenset[str] = frozenset()
    subject: Subject | None = None
    grid: bool = True
    shadows: bool = True


class Paint(NamedTuple):
    """With `own_color`, the faces take the Visual's colour or the mesh's in place of `color`."""

    coat: Coat
    color: Rgb = _NEUTRAL
    opacity: float = 1.0
    edge_opacity: float = 0.0
    own_color: bool = False
    chequered: bool = False
    lights_up: bool = False


class LegendEntry(NamedTuple):
    name: str
    color: Rgb
    colliders: int


class Palette:
    """The paint of each of a stage's looks under one style. `texels` is what the shader reads."""

    def __init__(self, stage: Stage, style: Style) -> None:
        self.stage = stage
        self.style = style
        self._settings = stage.scene.settings
        self._rules = Rulebook(self._settings)
        self._name_colors: dict[str, Rgb] = dict.fromkeys(_DEFAULT_NAMES, _NEUTRAL)
        self._names: list[str | None] = []
        self._paints: list[Paint] = []
        self.catch_up()

    def is_for(self, stage: Stage, style: Style) -> bool:
        same_rules = style.subject is None or self._settings is stage.scene.settings
        return stage is self.stage and style == self.style and same_rules

    def catch_up(self) -> None:
        """Paints the looks that edits have brought since the last call."""
        if not (new := self.stage.looks[len(self._paints) :]):
            return
        for look in new:
            name, color = (None, _NEUTRAL) if look.traits is None else self._entry(look.traits)
            self._names.append(name)
            left_out = name in self.style.left_out
            self._paints.append(
                Paint(Coat.UNSEEN, color) if left_out else _paint(look, color, self.style)
            )
        self.coats = np.array([paint.coat for paint in self._paints], np.int64)
        self.edged = np.array([paint.edge_opacity > 0 for paint in self._paints])
        self.texels = np.array([(*paint.color, *paint[2:]) for paint in self._paints], np.float32)

    def legend(self) -> list[LegendEntry]:
        """An entry for each name that some collider has, apart from the subject's own."""
        entries: dict[str, LegendEntry] = {}
        table = self.stage.table
        own = np.bincount(
            table.looks[self.stage.marked(Mark.SUBJECT)], minlength=len(table.look_uses)
        )
        uses = (table.look_uses - own).tolist()
        for name, paint, count in zip(self._names, self._paints, uses, strict=False):
            if name is not None and count:
                so_far = entries[name].colliders if name in entries else 0
                entries[name] = LegendEntry(name, paint.color, so_far + count)
        by_type = self.style.overlay in (Overlay.SCENE, Overlay.TYPE)
        order = list(ColliderType) if by_type else list(RESPONSE_COLORS)
        known = [entries.pop(name) for name in order if name in entries]
        return known + sorted(entries.values())

    def _entry(self, traits: Traits) -> tuple[str | None, Rgb]:
        overlay, subject = self.style.overlay, self.style.subject
        if overlay is Overlay.PROFILE or overlay is Overlay.GROUP:
            name = traits.profile if overlay is Overlay.PROFILE else traits.group
            return name, self._color_for(name)
        if overlay is not Overlay.RESPONSE:
            return traits.type.value, TYPE_COLORS[traits.type]
        if subject is None:
            return None, _NEUTRAL
        response = judge(subject, Subject("", "", "", traits), self._rules).response
        return response.value, RESPONSE_COLORS[response]

    def _color_for(self, name: str) -> Rgb:
        """The safe colours while they last, and then one made from the name."""
        if name not in self._name_colors:
            taken = len(self._name_colors) - len(_DEFAULT_NAMES)
            made_up = rgb(crc32(name.encode(errors="replace")) & 0xFFFFFF | 0x404040)
            self._name_colors[name] = _NAME_COLORS[taken] if taken < len(_NAME_COLORS) else made_up
        return self._name_colors[name]


def _paint(look: Look, color: Rgb, style: Style) -> Paint:
    if look.kind is Kind.NOTHING or (not look.active and style.mode is not Mode.EDIT):
        return Paint(Coat.UNSEEN, color)
    if look.kind is Kind.MISSING_MESH:
        return Paint(Coat.GLASS, MISSING_COLOR, 0.15, 1.0)
    if not look.active:
        return Paint(Coat.WIRE, color, 0.0, 0.35)
    if look.traits is not None:
        return _collider_paint(look, look.traits, color, style)
    if style.overlay is not Overlay.SCENE:
        return Paint(Coat.UNSEEN) if look.doubled else Paint(Coat.GLASS, color, 0.1)
    return Paint(Coat.GLASS if look.opacity == 0.5 else Coat.SOLID, own_color=True)


def _collider_paint(look: Look, traits: Traits, color: Rgb, style: Style) -> Paint:
    game, dressed = style.mode is Mode.GAME, style.overlay is Overlay.SCENE
    covered = dressed and look.doubled
    tinted = dressed and look.opacity is not None and not covered
    senses = traits.type in TRIGGER_TYPES or traits.type in HAPTIC_TYPES
    # A user in NoClip takes part in nothing, but is still there to be seen.
    absent = traits.absence not in (None, Absence.NO_CLIP) and not tinted
    if game and (covered or absent or traits.type is ColliderType.HapticSampler):
        return Paint(Coat.UNSEEN, color)
    if absent or (covered and not senses):
        return Paint(Coat.WIRE, color, 0.0, 0.45)
    if senses:
        opacity = 1.0 if look.opacity == 0.5 and tinted else 0.4 if tinted else 0.14
        faint = game and not tinted
        edges = 0.0 if game else 0.9
        return Paint(Coat.GLASS, color, 0.06 if faint else opacity, edges, tinted, lights_up=True)
    coat = Coat.GLASS if tinted and look.opacity == 0.5 else Coat.SOLID
    return Paint(coat, color, 1.0, 0.0 if game else 0.4, tinted, chequered=True)
