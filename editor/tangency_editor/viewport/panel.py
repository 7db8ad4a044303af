"""The viewport: the canvas, its tools and its HUD."""

from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from tangency.geometry.transforms import Floats, Vector, as_vector, floats
from tangency_editor.document.document import Document
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.frame_drawing import draw_contacts, draw_laser, draw_queries
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.joint_drawing import draw_joints, draw_ropes
from tangency_editor.render.one_way_arrows import draw_one_way_arrows
from tangency_editor.render.palette import Overlay, ViewMode
from tangency_editor.render.picking import framing_in_sight
from tangency_editor.viewport.array_tool import ArrayTool
from tangency_editor.viewport.blockout_tool import BlockoutTool
from tangency_editor.viewport.canvas import DrawArguments, GlCanvas
from tangency_editor.viewport.caption import carry_hint, key_list, user_keys
from tangency_editor.viewport.commands import ViewportCommands
from tangency_editor.viewport.graph_links import GraphLinks
from tangency_editor.viewport.hud import MARGIN, Hud
from tangency_editor.viewport.jump_tool import JumpTool
from tangency_editor.viewport.navigation import Navigation
from tangency_editor.viewport.overlap_preview import OverlapPreview
from tangency_editor.viewport.placement import floor_at
from tangency_editor.viewport.playtest_overlay import PlaytestOverlay
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.ruler_tool import RulerTool
from tangency_editor.viewport.surfaces import UP, Surface, surface_under
from tangency_editor.viewport.tool_input import ToolInput
from tangency_editor.viewport.tool_strip import ToolStrip
from tangency_editor.viewport.tools import Tool, Toolbox
from tangency_editor.viewport.user_control import UserControl
from tangency_editor.viewport.view_memory import ViewMemory
from tangency_editor.viewport.waypoint_gizmo import draw_mover_paths
from tangency_editor.widgets import style
from tangency_editor.widgets.layouts import column
from tangency_editor.widgets.plain_text import first_few

_KEYS_SECONDS = 6.0
"""How long the keys are listed once play has the mouse."""


class ViewportPanel(QWidget):
    """Owns the viewport's parts, wires them together, and decides what each paint draws.

    With `editable` off it is a game's screen, with no tools and no selection.
    """

    user_input = Signal(object)
    """A UserInput, whenever the controls change during play."""
    probed = Signal(object)
    """The probe's QueryTrace, or None, whenever it changes."""

    def __init__(self, document: Document, editable: bool = True) -> None:
        super().__init__()
        self.document = document
        self._editable = editable
        self.window_keys: list[tuple[str, str]] = []
        """A player window's own keys, to list with the user's."""
        self._paused = False
        self._framed: View | None = View(Camera(), 0, 0)
        self.canvas = GlCanvas(self._draw_arguments)
        self.presenter = Presenter(document, self.canvas.view_size)
        self._memory = ViewMemory(self.presenter) if editable else None
        self.toolbox = Toolbox(self.presenter)
        self.overlap_preview = OverlapPreview(self.presenter)
        self.navigation = Navigation(self.canvas, self.presenter)
        parts = self.canvas, self.presenter, self.toolbox
        self.tool_input = ToolInput(*parts)
        self.jump_tool = JumpTool(*parts)
        self.playtest_overlay = PlaytestOverlay(self.presenter)
        self.links = GraphLinks(self.presenter)
        self.hud = Hud(self.canvas, self.navigation)
        self.blockout_tool = BlockoutTool(*parts, self.hud.room_bar)
        self.array_tool = ArrayTool(*parts, self.hud.array_bar)
        self.ruler = RulerTool(*parts)
        self.control = UserControl(self.canvas, self.presenter, is_tester=not editable)
        self.commands = ViewportCommands(
            self,
            self.presenter,
            self.toolbox,
            self.navigation,
            self.overlap_preview,
            self.control,
            self.playtest_overlay,
            self.links,
        )
        self.tool_strip = ToolStrip(self.commands, self.toolbox)
        self._lay_out()
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        self._connect()
        self._refresh_timer.start()

    def actions_for_menu(self) -> list[QAction]:
        commands = self.commands
        menus = commands.tool_menu, commands.camera_menu, commands.overlay_menu, commands.show_menu
        return [menu.menuAction() for menu in menus]

    def take_control(self, on: bool) -> None:
        """Gives the keys to the running scene, and the camera and mouse to any user in it."""
        self.control.set_enabled(on)

    def set_paused(self, paused: bool) -> None:
        """Shows that play is paused, and frees the mouse meanwhile."""
        if paused != self._paused:
            self._paused = paused
            if self.control.user:
                self.control.capture(not paused)
            self._refresh_timer.start()

    def camera_pose(self) -> tuple[Vector, float, float]:
        """The editor camera's eye, yaw and pitch."""
        camera = self.presenter.camera
        return as_vector(camera.eye), camera.yaw, camera.pitch

    def drop_surface(self, position: QPoint | None = None) -> Surface:
        """The surface at a place in the panel, or else the floor in its middle.

        The grid counts as a surface. Where even that is out of reach, it is one in mid-air.
        """
        view, palette = self.presenter.view, self.presenter.palette
        pixel = view.width / 2, view.height / 2
        if position is not None:
            inside = self.canvas.mapFrom(self, position)
            pixel = inside.x(), inside.y()
        camera, surface = view.camera, surface_under(palette, view, pixel)
        if surface and surface.row is not None:
            return floor_at(palette, surface) if position is None else surface
        if surface and abs(view.depth(surface.point)) <= camera.distance * 4:
            return surface
        point = view.ray(pixel).intersect_plane(camera.target, camera.forward)
        return Surface(floats(camera.target) if point is None else point, UP)

    def tint_by_response(self, on: bool) -> None:
        """Colours everything by its response to the selection, or goes back to the usual."""
        self.commands.overlays[Overlay.RESPONSE if on else Overlay.SCENE].trigger()

    def frame_selection(self) -> None:
        self.commands.frame_selection()

    def frame_points(self, points: Floats) -> None:
        view = View(self.presenter.camera, *self.canvas.view_size())
        self.presenter.set_camera(framing_in_sight(self.presenter.palette, view, points))

    def refresh(self) -> None:
        """Catches up with all the changes since the last call, and asks for one repaint."""
        self._keep_framed()
        self.presenter.restyle(mode=self._mode, triggers=self.control.settings.show_triggers)
        self.control.place_camera()
        trace = self.overlap_preview.trace
        self.overlap_preview.refresh()
        if self.overlap_preview.trace != trace:
            self.probed.emit(self.overlap_preview.trace)
        self.jump_tool.refresh()
        self.commands.refresh()
        self._color_border()
        self._update_hud()
        self._refresh_timer.stop()
        self.canvas.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._memory:
            self._memory.flush()

    def _lay_out(self) -> None:
        self.border = QFrame()
        self.border.setObjectName("playBorder")
        self._border_color = ""
        column(self.canvas, on=self.border, spacing=0)
        column(self.tool_strip, self.border, on=self, spacing=0).setStretch(1, 1)
        self.setFocusProxy(self.canvas)
        self._color_border()
        if not self._editable:
            self.tool_strip.hide()
            self.canvas.removeEventFilter(self.tool_input)
            for action in self.actions():
                action.setShortcuts([])

    def _connect(self) -> None:
        self.presenter.changed.connect(self._refresh_timer.start)
        self.control.changed.connect(self._refresh_timer.start)
        for signal in (
            self.document.edited,
            self.document.playing_changed,
            self.document.selection.changed,
        ):
            signal.connect(self._stop_framing)
        self.document.opened.connect(self._reset)
        self.control.input_changed.connect(self.user_input)
        self.hud.message.answered.connect(self.control.answer)
        self.tool_input.probed.connect(self.overlap_preview.probe)
        self.hud.probe_bar.filter_changed.connect(self.overlap_preview.set_filter)
        self.hud.legend.filtered.connect(lambda names: self.presenter.restyle(left_out=names))
        self.canvas.failed.connect(self._refresh_timer.start)
        self.destroyed.connect(self.overlap_preview.nearby.release)

    def _reset(self) -> None:
        self._framed = View(Camera(), 0, 0)
        self.presenter.restyle(left_out=frozenset())
        remembered = self._memory.restore() if self._memory else None
        self.presenter.set_camera(remembered or Camera())
        self.overlap_preview.probe(None)

    def _keep_framed(self) -> None:
        """Frames a new scene, and again while the window settles, until the user does something."""
        presenter, framed = self.presenter, self._framed
        if (
            framed
            and self.isVisible()
            and framed != View(presenter.camera, *self.canvas.view_size())
        ):
            untouched = framed.camera == presenter.camera
            if untouched:
                self.commands.frame_everything()
            self._framed = View(presenter.camera, *self.canvas.view_size()) if untouched else None

    def _stop_framing(self) -> None:
        if self._framed and self._framed.width:
            self._framed = None

    @property
    def _mode(self) -> ViewMode:
        as_game = not self.control.showing_colliders if self.control.user else not self._editable
        return (
            ViewMode.GAME
            if as_game
            else ViewMode.SIMULATE
            if self.document.playing
            else ViewMode.EDIT
        )

    @property
    def _shows_overlaps(self) -> bool:
        """Reading a playtest selects floors, and all that those touch would cover the result."""
        return self.toolbox.tool is Tool.PROBE or not self.playtest_overlay.is_being_read

    def _color_border(self) -> None:
        color = style.DEEP
        if self.document.playing:
            color = style.WARNING if self._paused else style.GOOD
        if self.document.reviewing:
            color = style.ACCENT
        if color != self._border_color and self._editable:
            self._border_color = color
            self.border.setStyleSheet(f"#playBorder {{ border: 3px solid {color}; }}")
            self.hud.badge.recolor(color)

    def _update_hud(self) -> None:
        hud, frame, user = self.hud, self.document.frame, self.control.user
        room, palette = self.canvas.width() - 2 * MARGIN, self.presenter.palette
        game = palette.style.mode is ViewMode.GAME
        hud.axes.setVisible(self._editable and not user)
        hud.axes.follow(self.presenter.camera)
        entries = [] if game else palette.legend()
        hud.legend.present(entries, palette.style.left_out, room)
        hud.probe_bar.setVisible(self.toolbox.tool is Tool.PROBE and not self.document.playing)
        hud.probe_bar.set_profiles(self.document.scene.settings)
        hud.room_bar.setVisible(self.toolbox.tool is Tool.ROOM and not user)
        hud.array_bar.setVisible(self.toolbox.tool is Tool.ARRAY and not user)
        hud.badge.show_text(self._badge(), room)
        hud.warning.show_text("\n".join(self._warnings()), room - hud.axes.width() - MARGIN)
        hud.show_screen_text(frame.activity.screen_text if frame else ())
        hud.keys.show_text(self._keys(), room)
        message = frame.message if frame else None
        hud.message.present(message, is_game=game, is_live=not self.document.reviewing)
        hud.hint.show_text(carry_hint(user, self.document.scene) if user else "", room)
        hud.report.show_text("" if game else self._report(), room)
        labelled = self.blockout_tool, self.ruler, self.jump_tool, self.playtest_overlay
        labels = [] if game else [label for each in labelled for label in each.labels()]
        hud.labels.present(self.presenter.view, labels)
        hud.arrange()

    def _keys(self) -> str:
        """They are listed at first, in a pause, and while the mouse is free of the user."""
        frame, user, control = self.document.frame, self.control.user, self.control
        is_new = frame is None or frame.time < _KEYS_SECONDS
        is_free = user and not control.captured and not (frame and frame.message)
        if not (is_new or is_free or self._paused):
            return ""
        lines = key_list(user_keys(user, control) if user else ()), key_list(self.window_keys)
        return "\n".join(filter(None, lines))

    def _badge(self) -> str:
        if not self.document.playing:
            return ""
        if self.document.frame is None:
            return "STARTING"
        if self.document.reviewing:
            return f"RECORDED STEP {self.document.frame.step:,}"
        return "PAUSED" if self._paused else "PLAYING" if self._editable else ""

    def _warnings(self) -> list[str]:
        missing = self.presenter.render_scene.unreadable_meshes()
        return [*filter(None, [self.canvas.failure]), *first_few(missing, 2)]

    def _report(self) -> str:
        overlaps = self.overlap_preview.report() if self._shows_overlaps else []
        lines = [*overlaps, *filter(None, [self.tool_input.readout])]
        drawn = self.presenter.style
        if self.toolbox.tool is Tool.PROBE and not self.overlap_preview.trace:
            lines = ["Stop play to use the probe." if self.document.playing else Tool.PROBE.help]
        elif self.toolbox.tool is Tool.JUMP:
            lines = self.jump_tool.report()
        elif self.toolbox.tool is Tool.JOINT and not self.toolbox.handles():
            lines = ["Select a slot that has a Joint, or select two and press Ctrl+J."]
        elif self.toolbox.tool is Tool.RULER:
            lines = self.ruler.report()
        elif self.toolbox.tool is Tool.ARRAY:
            lines = self.array_tool.report()
        elif self.blockout_tool.active and not self.tool_input.readout:
            lines = self.blockout_tool.report()
        elif drawn.overlay is Overlay.RESPONSE and not drawn.subject:
            lines = ["Select a collider to see how everything responds to it."]
        return "\n".join([*lines, *self.playtest_overlay.report()])

    def _draw_arguments(self) -> DrawArguments:
        if self._refresh_timer.isActive():  # Qt is painting before the pending refresh.
            self.control.place_camera()
        presenter, frame = self.presenter, self.document.frame
        view, game = presenter.view, presenter.style.mode is ViewMode.GAME
        tiles = None if game else self.playtest_overlay.tiles
        debug_draws: list[DebugDraw] = [draw_ropes(presenter.render_scene, view)]
        if not game and self.commands.joints.isChecked():
            debug_draws += [draw_joints(presenter.render_scene, view, self.document.selection)]
        if not game:
            debug_draws += [draw_mover_paths(presenter.render_scene, self.document.selection)]
            debug_draws += [draw_one_way_arrows(presenter.render_scene)]
            debug_draws += self.overlap_preview.draw(view) if self._shows_overlaps else []
            debug_draws += [*self.playtest_overlay.draw(), self.jump_tool.draw()]
            debug_draws += [self.links.draw(view)]
        if frame and not game and self.commands.traces.isChecked():
            debug_draws += [
                draw_queries(view, presenter.queries.shown),
                draw_contacts(view, frame),
            ]
        if frame and frame.user and (self.control.shows_laser or not game):
            debug_draws.append(draw_laser(view, frame.user))
        if self.control.user or not self._editable:
            return presenter.palette, view, NO_ROWS, debug_draws, tiles
        tools = self.array_tool, self.blockout_tool, self.ruler, self.tool_input
        return (
            presenter.palette,
            view,
            presenter.selected_rows,
            [*debug_draws, *(each.draw() for each in tools)],
            tiles,
        )
