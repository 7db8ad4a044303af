"""Turns material keys into materials under the current overlay, and makes the legend."""

from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple
from zlib import crc32

import numpy as np

from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Absence, Subject, Traits
from tangency.rules.verdict import judge
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Response
from tangency_editor.render.instance_builder import TRANSLUCENT, InstanceKind, MaterialKey
from tangency_editor.render.instance_table import InstanceFlag
from tangency_editor.render.render_scene import RenderScene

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
CUTOUT_COLOR = rgb(0x3FE0C5)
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


class ViewMode(Enum):
    """Editing, playing with the editor's camera, or playing as the game would show it."""

    EDIT = auto()
    SIMULATE = auto()
    GAME = auto()


class RenderPass(IntEnum):
    """The pass in which a material's faces are drawn. WIREFRAME draws only edges.

    BLENDED is for a Visual's translucent colour, and is drawn from far to near. TRANSPARENT is for
    the editor's faint colours, whose order does not show.
    """

    OPAQUE = 0
    TRANSPARENT = 1
    BLENDED = 2
    WIREFRAME = 3
    SKIPPED = 4


@dataclass(frozen=True)
class RenderStyle:
    """The view's display settings. `left_out` names the legend's entries that are switched off.

    `subject` is the collider that the RESPONSE overlay judges all others against.
    """

    overlay: Overlay = Overlay.SCENE
    mode: ViewMode = ViewMode.EDIT
    left_out: frozenset[str] = frozenset()
    subject: Subject | None = None
    grid: bool = True
    shadows: bool = True
    triggers: bool = True
    """Off: a game does not show the triggers that have no Visual."""


class Material(NamedTuple):
    """How faces and edges are drawn. The fields after the pass are what `shape.vert` reads.

    With `own_color`, faces take the Visual's colour or the mesh's in place of `color`.
    """

    render_pass: RenderPass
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
    """Owns the Material of each of a RenderScene's material keys, under one style.

    `passes`, `edged` and `texels` have a row for each material. The shader reads `texels`.
    """

    def __init__(self, render_scene: RenderScene, style: RenderStyle) -> None:
        self.render_scene = render_scene
        self.style = style
        self._settings = render_scene.scene.settings
        self._rules = Rulebook(self._settings)
        self._name_colors: dict[str, Rgb] = dict.fromkeys(_DEFAULT_NAMES, _NEUTRAL)
        self._names: list[str | None] = []
        self._materials: list[Material] = []
        self.catch_up()

    def is_for(self, render_scene: RenderScene, style: RenderStyle) -> bool:
        same_rules = style.subject is None or self._settings is render_scene.scene.settings
        return render_scene is self.render_scene and style == self.style and same_rules

    def catch_up(self) -> None:
        """Makes materials for the keys that edits have added since the last call."""
        if not (new := self.render_scene.material_keys[len(self._materials) :]):
            return
        for key in new:
            name, color = (None, _NEUTRAL) if key.traits is None else self._entry(key.traits)
            self._names.append(name)
            if name in self.style.left_out:
                self._materials.append(Material(RenderPass.SKIPPED, color))
            else:
                self._materials.append(_material_for(key, color, self.style))
        self.passes = np.array([each.render_pass for each in self._materials], np.int64)
        self.edged = np.array([each.edge_opacity > 0 for each in self._materials])
        self.texels = np.array([(*each.color, *each[2:]) for each in self._materials], np.float32)

    def legend(self) -> list[LegendEntry]:
        """An entry for each name that some collider has, apart from the subject's own."""
        entries: dict[str, LegendEntry] = {}
        table = self.render_scene.table
        own = np.bincount(
            table.materials[self.render_scene.flagged(InstanceFlag.SUBJECT)],
            minlength=len(table.material_uses),
        )
        uses = (table.material_uses - own).tolist()
        for name, material, count in zip(self._names, self._materials, uses, strict=False):
            if name is not None and count:
                so_far = entries[name].colliders if name in entries else 0
                entries[name] = LegendEntry(name, material.color, so_far + count)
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
        """The next colour-blind-safe colour, or once those run out, one hashed from the name."""
        if name not in self._name_colors:
            taken = len(self._name_colors) - len(_DEFAULT_NAMES)
            made_up = rgb(crc32(name.encode(errors="replace")) & 0xFFFFFF | 0x404040)
            self._name_colors[name] = _NAME_COLORS[taken] if taken < len(_NAME_COLORS) else made_up
        return self._name_colors[name]


def _material_for(key: MaterialKey, color: Rgb, style: RenderStyle) -> Material:
    if key.kind is InstanceKind.NOTHING or (not key.active and style.mode is not ViewMode.EDIT):
        return Material(RenderPass.SKIPPED, color)
    if key.kind is InstanceKind.MISSING_MESH:
        return Material(RenderPass.TRANSPARENT, MISSING_COLOR, 0.15, 1.0)
    if key.kind is InstanceKind.CUTOUT:
        if style.mode is ViewMode.GAME:
            return Material(RenderPass.SKIPPED, color)
        return Material(RenderPass.WIREFRAME, CUTOUT_COLOR, 0.0, 0.9 if key.active else 0.35)
    if not key.active:
        return Material(RenderPass.WIREFRAME, color, 0.0, 0.35)
    if key.traits is not None:
        return _collider_material(key, key.traits, color, style)
    if style.overlay is Overlay.SCENE:
        render_pass = RenderPass.BLENDED if key.opacity == TRANSLUCENT else RenderPass.OPAQUE
        return Material(render_pass, own_color=True)
    if key.has_both:
        return Material(RenderPass.SKIPPED)
    return Material(RenderPass.TRANSPARENT, color, 0.1)


def _collider_material(
    key: MaterialKey, traits: Traits, color: Rgb, style: RenderStyle
) -> Material:
    game, scene_colors = style.mode is ViewMode.GAME, style.overlay is Overlay.SCENE
    covered = scene_colors and key.has_both
    tinted = scene_colors and key.opacity is not None and not covered
    is_sensor = traits.type in TRIGGER_TYPES or traits.type in HAPTIC_TYPES
    # A user in NoClip takes part in nothing, but is still there to be seen.
    absent = traits.absence not in (None, Absence.NO_CLIP) and not tinted
    unseen = traits.type is ColliderType.HapticSampler or not (style.triggers or tinted)
    if game and (covered or absent or (is_sensor and unseen)):
        return Material(RenderPass.SKIPPED, color)
    # A bare head or hand would hide the user's model.
    is_bare_part = traits.is_body_part and scene_colors and not (game or tinted)
    if absent or is_bare_part or (covered and not is_sensor):
        return Material(RenderPass.WIREFRAME, color, 0.0, 0.45)
    translucent = tinted and key.opacity == TRANSLUCENT
    if not is_sensor:
        render_pass = RenderPass.BLENDED if translucent else RenderPass.OPAQUE
        return Material(render_pass, color, 1.0, 0.0 if game else 0.4, tinted, chequered=True)
    opacity = 0.06 if game else 0.14
    if tinted:
        opacity = 1.0 if translucent else 0.4  # The shader multiplies it by the Visual's alpha.
    edge_opacity = 0.0 if game else 0.9
    render_pass = RenderPass.BLENDED if tinted else RenderPass.TRANSPARENT
    return Material(render_pass, color, opacity, edge_opacity, tinted, lights_up=True)
