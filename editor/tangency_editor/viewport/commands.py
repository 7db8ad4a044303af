"""The viewport's commands, for its tool strip and for the window's menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tangency_editor.render.palette import Overlay
from tangency_editor.render.picking import framing
from tangency_editor.viewport import arranging, joining
from tangency_editor.viewport.graph_links import GraphLinks
from tangency_editor.viewport.navigation import Navigation
from tangency_editor.viewport.overlap_preview import OverlapPreview
from tangency_editor.viewport.playtest_overlay import PlaytestOverlay
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.tools import Tool, Toolbox
from tangency_editor.viewport.user_control import UserControl
from tangency_editor.widgets.style import icon

_SIDE_KEYS = {
    "Front": "1",
    "Right": "3",
    "Top": "7",
    "Back": "Alt+1",
    "Left": "Alt+3",
    "Bottom": "Alt+7",
}
_ALIGNED_SIDES = {"minimum": 0.0, "centre": 0.5, "maximum": 1.0}
_ARRANGE_ICONS = {
    "Align": "align-horizontal-left",
    "Distribute": "distribute-horizontal-center",
    "Mirror": "flip-horizontal",
}


class ViewportCommands(QObject):
    """Owns the viewport's actions, their shortcuts and their menus."""

    def __init__(
        self,
        panel: QWidget,
        presenter: Presenter,
        toolbox: Toolbox,
        navigation: Navigation,
        overlap_preview: OverlapPreview,
        control: UserControl,
        playtest_overlay: PlaytestOverlay,
        links: GraphLinks,
    ) -> None:
        super().__init__(panel)
        self._panel = panel
        self._presenter, self._toolbox = presenter, toolbox
        self._overlap_preview, self._control = overlap_preview, control
        add, toggle = self._add, self._toggle

        self.tools = {tool: self._tool_action(tool) for tool in Tool}
        self.local = toggle("Local axes", "T", "axis-arrow", False, partial(self._set, "local"))
        self.snap = toggle("Snap to the grid", "Y", "magnet", True, partial(self._set, "snapping"))
        self.to_vertices = toggle(
            "Snap to vertices", "V", "vector-triangle", False, partial(self._set, "to_vertices")
        )
        self.to_surfaces = toggle(
            "Snap to surfaces", "U", "layers-outline", False, partial(self._set, "to_surfaces")
        )
        for action, help in (
            (self.snap, "Holding Ctrl in a drag does the opposite."),
            (self.to_vertices, "Point at a corner in a drag, and the nearest corner goes to it."),
            (self.to_surfaces, "Point at a surface in a move, and the selection rests on it."),
        ):
            action.setToolTip(f"{action.toolTip()}\n{help}")
        self.snaps = [self.snap, self.to_vertices, self.to_surfaces]
        self.finer = add("Finer grid", "[", "", partial(toolbox.scale_grid, 0.5))
        self.coarser = add("Coarser grid", "]", "", partial(toolbox.scale_grid, 2))
        self.drop = add("Drop to floor", "PgDown", "arrow-collapse-down", toolbox.drop_to_floor)
        self.frame = add("Frame selection", "F", "image-filter-center-focus", self.frame_selection)
        self.frame_all = add(
            "Frame everything", "Shift+F", "fit-to-screen-outline", self.frame_everything
        )
        self.orthographic = toggle("Orthographic", "5", "", False, navigation.set_orthographic)
        self.sides = {
            side: add(f"{side} view", key, "", partial(navigation.look_at_side, side))
            for side, key in _SIDE_KEYS.items()
        }
        self.overlays = {overlay: self._overlay_action(overlay) for overlay in Overlay}
        self.grid = toggle("Grid", "", "", True, lambda on: presenter.restyle(grid=on))
        self.shadows = toggle("Shadows", "", "", True, lambda on: presenter.restyle(shadows=on))
        self.touches = toggle(
            "What the selection touches", "", "", True, overlap_preview.set_enabled
        )
        self.unmet = toggle("Pairs that never meet", "", "", False, overlap_preview.set_lists_unmet)
        self.links = toggle("What graphs act on", "", "", True, links.set_enabled)
        self.joints = toggle("Joints", "", "", True, lambda _: presenter.changed.emit())
        self.traces = toggle(
            "Contacts and rays in play", "", "", True, lambda _: presenter.changed.emit()
        )
        self.playtest = toggle("Playtest paint", "", "", True, playtest_overlay.set_enabled)
        self.control = toggle(
            "Control the user", "", "gamepad-variant-outline", False, control.set_enabled
        )
        for group in (self.tools, self.overlays):
            exclusive = QActionGroup(self)
            for action in group.values():
                exclusive.addAction(action)
        # Lists and number boxes need these keys for themselves.
        for action in (self.drop, self.orthographic, *self.sides.values()):
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

        self.camera_menu = self._menu(
            "Camera", self.frame, self.frame_all, None, self.orthographic, *self.sides.values()
        )
        self.overlay_menu = self._menu("Colour by", *self.overlays.values())
        self.show_menu = self._menu(
            "Show",
            self.grid,
            self.shadows,
            self.touches,
            self.unmet,
            self.links,
            self.joints,
            self.traces,
            self.playtest,
        )
        self.tool_menu = self._menu(
            "Tools",
            *(action for tool, action in self.tools.items() if tool is not Tool.ARRAY),
            None,
            self.local,
            *self.snaps,
            self.finer,
            self.coarser,
            self.drop,
            self.control,
        )
        self.arrange_menu = self._arrange_menu()
        toolbox.tool_changed.connect(self._follow_tool)

    def frame_selection(self) -> None:
        """With nothing selected, it frames everything."""
        presenter = self._presenter
        rows = presenter.selected_rows
        presenter.set_camera(
            framing(presenter.palette, presenter.view, rows if len(rows) else None)
        )

    def frame_everything(self) -> None:
        self._presenter.set_camera(framing(self._presenter.palette, self._presenter.view))

    def show_playtest(self) -> None:
        if not self.playtest.isChecked():
            self.playtest.trigger()

    def refresh(self) -> None:
        document = self._presenter.document
        self.orthographic.setChecked(self._presenter.camera.orthographic)
        self.drop.setEnabled(bool(document.selection))
        self.control.setVisible(bool(document.frame and document.frame.user))
        self.control.setChecked(self._control.enabled)

    def _set(self, name: str, value: object) -> None:
        setattr(self._toolbox, name, value)
        self._presenter.changed.emit()

    def _follow_tool(self) -> None:
        self.tools[self._toolbox.tool].setChecked(True)
        if self._toolbox.tool is not Tool.PROBE:
            self._overlap_preview.probe(None)

    def _arrange_menu(self) -> QMenu:
        def command(
            text: str, run: Callable[..., None], *rest: float, key: str = "", icon: str = ""
        ) -> QAction:
            def attempt() -> None:
                with self._presenter.document.reporting(text):
                    run(self._presenter, *rest)

            return self._add(text, key, icon, attempt)

        def group(presenter: Presenter) -> None:
            arranging.group(presenter, self._toolbox.steps().metres)

        def join(presenter: Presenter) -> None:
            joining.join(presenter)
            self._toolbox.choose(Tool.JOINT)

        menu = self._menu(
            "Arrange",
            command("Group", group, key="Ctrl+G", icon="group"),
            command("Ungroup", arranging.ungroup, key="Ctrl+Shift+G", icon="ungroup"),
            command("Join", join, key="Ctrl+J", icon="angle-acute"),
            None,
            self.tools[Tool.ARRAY],
        )
        align, distribute, mirror = (
            menu.addMenu(icon(icon_name), title) for title, icon_name in _ARRANGE_ICONS.items()
        )
        for axis, letter in enumerate("XYZ"):
            for side, share in _ALIGNED_SIDES.items():
                align.addAction(command(f"Align {letter} {side}", arranging.align, axis, share))
            align.addSeparator()
            distribute.addAction(command(f"Distribute along {letter}", arranging.distribute, axis))
            mirror.addAction(command(f"Mirror along {letter}", arranging.mirror, axis))
        return menu

    def _tool_action(self, tool: Tool) -> QAction:
        chosen = tool is self._toolbox.tool
        action = self._toggle(
            tool.label, tool.key, tool.icon, chosen, lambda _: self._toolbox.choose(tool)
        )
        action.setToolTip(f"{tool.label} ({tool.key})\n{tool.help}")
        return action

    def _overlay_action(self, overlay: Overlay) -> QAction:
        def choose(_: bool) -> None:
            self._presenter.restyle(overlay=overlay, left_out=frozenset())

        return self._toggle(overlay.value, "", "", overlay is Overlay.SCENE, choose)

    def _add(self, text: str, key: str, icon_name: str, run: Callable[[], object]) -> QAction:
        action = QAction(text, self, toolTip=f"{text} ({key})" if key else text)
        action.setShortcut(QKeySequence(key))
        action.setAutoRepeat(False)
        if icon_name:
            action.setIcon(icon(icon_name))
        action.triggered.connect(lambda: run())
        self._panel.addAction(action)
        return action

    def _toggle(
        self, text: str, key: str, icon_name: str, on: bool, run: Callable[[bool], object]
    ) -> QAction:
        action: QAction = self._add(text, key, icon_name, lambda: run(action.isChecked()))
        action.setCheckable(True)
        action.setChecked(on)
        return action

    def _menu(self, title: str, *actions: QAction | None) -> QMenu:
        menu = QMenu(title, self._panel)
        for action in actions:
            if action is None:
                menu.addSeparator()
            else:
                menu.addAction(action)
        return menu
