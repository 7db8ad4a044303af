"""The Jump arcs tool: the user's jumps from the point under the mouse."""

import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from tangency.compiled import IS_COMPILED
from tangency.geometry.transforms import Vector, as_vector, floats
from tangency.scene.components import CharacterController
from tangency.scene.errors import SceneError
from tangency.scene.placement import parents_first
from tangency.scene.scene import Scene
from tangency_editor.render.camera import Pixel, Ray
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.labels import Label
from tangency_editor.render.palette import rgb
from tangency_editor.render.picking import nearest_opaque, rows_in_column
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, is_tool_press, pixel_of
from tangency_editor.viewport.jump_arcs import FLIGHT_SECONDS, Arc, Jump, Jumper, user_of
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.tool_input import CLICK_PIXELS
from tangency_editor.viewport.tools import Tool, Toolbox

JUMP_COLORS = {Jump.RUNNING: rgb(0x7CF29A), Jump.STANDING: rgb(0x6CC4FF), Jump.UP: rgb(0xF5EE5A)}
_HEADINGS = 12 if IS_COMPILED else 1
"""Running jumps all round. Uncompiled, the mover is too slow to follow the mouse with them."""
_SPARE_METRES = 30.0
"""The level reaches this far past any jump, for launches and so that it is seldom made again."""


class JumpTool(InputFilter):
    """Owns the take-off point, the heading and the arcs, which are flown only in `refresh`."""

    def __init__(self, canvas: GlCanvas, presenter: Presenter, toolbox: Toolbox) -> None:
        super().__init__(canvas)
        self.arcs: dict[Jump, Arc] = {}
        self._around: list[Arc] = []
        self._presenter, self._document, self._toolbox = presenter, presenter.document, toolbox
        self._point: Vector | None = None
        self._heading: float | None = None
        """Radians from X toward Z. Until the user aims, jumps go to the right of the view."""
        self._pressed_at: Pixel | None = None
        self._pinned = False
        self._jumper: tuple[Jumper, Vector] | None = None
        self._why_none = ""
        self._stale = True
        self._document.edited.connect(self._forget_level)
        self._document.replaced.connect(self._forget_level)
        self._document.opened.connect(self._reset)

    @property
    def active(self) -> bool:
        return self._toolbox.tool is Tool.JUMP and not self._document.playing

    def press(self, event: QMouseEvent) -> bool:
        if not (self.active and is_tool_press(event)):
            return False
        self._pressed_at, self._pinned = pixel_of(event), True
        self._start_under(self._presenter.view.ray(self._pressed_at))
        return True

    def move(self, event: QMouseEvent) -> bool:
        if not self.active:
            return False
        pixel = pixel_of(event)
        if not (event.buttons() or self._pinned):
            self._start_under(self._presenter.view.ray(pixel))
        elif self._pressed_at and math.dist(pixel, self._pressed_at) > CLICK_PIXELS:
            self._aim_along(self._presenter.view.ray(pixel))
        return False

    def release(self, event: QEvent) -> bool:
        self._pressed_at = None
        return False

    def key_down(self, event: QKeyEvent) -> bool:
        if not (self.active and self._pinned and event.key() == Qt.Key.Key_Escape):
            return False
        self._pinned = False
        self._invalidate()
        return True

    def refresh(self) -> None:
        if not self.active:
            self.arcs, self._around, self._jumper, self._stale = {}, [], None, True
        elif self._stale:
            self.arcs, self._around, self._why_none, self._stale = {}, [], "", False
            try:
                self._fly()
            except SceneError as error:
                self._why_none = f"There are no jumps to show: {error}."

    def draw(self) -> DebugDraw:
        debug_draw = DebugDraw(occluded_opacity=0.3)
        for arc in self._around:
            debug_draw.path(arc.points, JUMP_COLORS[Jump.RUNNING], 1.2, 0.4)
        landings = [each.points[-1] for each in self._around if each.lands]
        debug_draw.dots(
            floats(landings).reshape(-1, 3) + (0, 0.05, 0), JUMP_COLORS[Jump.RUNNING], 5
        )
        for jump, arc in reversed(self.arcs.items()):
            debug_draw.outlined_path(arc.points, JUMP_COLORS[jump], 2.5)
            if arc.lands:
                debug_draw.dots(floats(arc.points[-1]) + (0, 0.05, 0), JUMP_COLORS[jump], 9)
        return debug_draw

    def labels(self) -> list[Label]:
        return [
            Label(arc.top, f"{arc.height:.2f} m high", JUMP_COLORS[jump])
            if jump is Jump.UP
            else Label(arc.end, f"{jump.label} {arc.length:.2f} m", JUMP_COLORS[jump])
            for jump, arc in self.arcs.items()
        ]

    def report(self) -> list[str]:
        if self._document.playing:
            return ["Stop play to see jump arcs."]
        lines = [_in_words(jump, arc) for jump, arc in self.arcs.items() if jump is not Jump.UP]
        hint = "Pinned. Esc follows the mouse again." if self._pinned else Tool.JUMP.help
        return [*lines, *filter(None, [self._why_none]), hint]

    def _start_under(self, ray: Ray) -> None:
        if pick := nearest_opaque(self._presenter.palette, ray, self._is_character):
            self._point = as_vector(pick.point)
        elif self._document.scene.settings.physics.ground:
            point = ray.intersect_plane((0, 0, 0), (0, 1, 0))
            self._point = self._point if point is None else as_vector(point)
        self._invalidate()

    def _aim_along(self, ray: Ray) -> None:
        if self._point is None:
            return
        camera = self._presenter.camera
        # From the side, the floor is edge on, and only left and right can be meant.
        plane = camera.forward if abs(camera.pitch) < 5 else floats((0, 1, 0))
        if (aim := ray.intersect_plane(self._point, plane)) is not None:
            self._heading = math.atan2(aim[2] - self._point[2], aim[0] - self._point[0])
            self._invalidate()

    def _is_character(self, slot_id: str) -> bool:
        return any(
            each.enabled(CharacterController) for each in self._document.scene.lineage(slot_id)
        )

    def _fly(self) -> None:
        jumper = self._jumper_near(self._point or self._presenter.camera.target)
        if self._point is None:
            return
        if (standing := jumper.stand_at(self._point)) is None:
            self._why_none = "The user cannot stand here."
            return
        aimed = (
            -math.radians(self._presenter.camera.yaw) if self._heading is None else self._heading
        )
        angles = (aimed + math.tau * each / _HEADINGS for each in range(_HEADINGS))
        ahead, *others = ((math.cos(each), 0.0, math.sin(each)) for each in angles)
        self.arcs = {jump: jumper.fly(standing, ahead, jump) for jump in Jump}
        self._around = [jumper.fly(standing, each, Jump.RUNNING) for each in others]

    def _jumper_near(self, point: Vector) -> Jumper:
        """Its level has only the slots around the point, so that a huge scene costs no more."""
        if self._jumper and math.dist(point, self._jumper[1]) < _SPARE_METRES / 2:
            return self._jumper[0]
        scene, table = self._document.scene, self._presenter.render_scene.table
        user = user_of(scene)
        controller = scene.slots[user].enabled(CharacterController) if user else None
        if user is None or controller is None:
            raise SceneError("the scene has no user. Choose Add > Player")
        reach = controller.speed * FLIGHT_SECONDS + _SPARE_METRES
        near = table.slot_ids[rows_in_column(table, floats(point) - reach, floats(point) + reach)]
        wanted = dict.fromkeys([*scene.subtree(user), *near.tolist()])
        ids = dict.fromkeys(slot.id for each in wanted for slot in scene.lineage(each))
        slots = [scene.slots[each] for each in parents_first(scene, ids)]
        self._jumper = Jumper(Scene(slots, scene.settings, scene.folder), user), point
        return self._jumper[0]

    def _forget_level(self) -> None:
        self._jumper, self._stale = None, True

    def _reset(self) -> None:
        self._point, self._heading, self._pinned = None, None, False

    def _invalidate(self) -> None:
        self._stale = True
        self._presenter.changed.emit()


def _in_words(jump: Jump, arc: Arc) -> str:
    start = f"{jump.label} jump: {arc.height:.2f} m high, "
    if not arc.lands:
        return f"{start}{arc.length:.2f} m long, and finds no landing."
    level = f" and {abs(arc.rise):.2f} m {'up' if arc.rise > 0 else 'down'}"
    return f"{start}lands {arc.length:.2f} m away{level if abs(arc.rise) >= 0.02 else ''}."
