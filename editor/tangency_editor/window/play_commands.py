"""The Play menu, and the controls and status that go with it."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QProgressBar, QToolBar, QToolButton

from tangency.behaviour.runner import scripts_in
from tangency.playtesting.report import Witness
from tangency.scene.edits import Edit, apply_edits
from tangency.simulation.messages import Fault
from tangency.world.frame import Frame
from tangency_editor.play.play_from_here import edits_to_start_at
from tangency_editor.play.session import PlaySession
from tangency_editor.preferences.trust import is_trusted, set_trusted
from tangency_editor.widgets import style
from tangency_editor.widgets.dialogs import show_message
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.plain_text import tooltip
from tangency_editor.window.commands import command, finish_typing
from tangency_editor.window.keep_play_changes import KeepPlayChanges
from tangency_editor.window.trust_prompt import scripts_allowed
from tangency_editor.window.workspace import Workspace

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_STALLED = "The simulation is not answering. A script may be stuck in a loop. Your scene is safe."
_BUSY = "The simulation is taking a long time. You can wait, or stop. Your scene is safe."


class PlayCommands(QObject):
    """Owns the PlaySession, with the actions, status text and banners that reflect it."""

    def __init__(self, menu: QMenu, workspace: Workspace) -> None:
        super().__init__(menu)
        self._workspace, self._document = workspace, workspace.document
        self._showing_stall = False
        self.session = PlaySession(self._document, workspace.recording_player)
        help = "Run the scene, as its user if it has one."
        self.play = command(menu, "&Play", self._play, "F5", "play", help)
        help = "Run the scene with its user moved to the camera."
        self.here = command(menu, "Play from &Here", self._play_here, "Shift+F5", "walk", help)
        help = "Run the scene, and keep the editor's camera and tools."
        self.simulate = command(
            menu, "Si&mulate", self._simulate, "F6", "motion-play-outline", help
        )
        menu.addSeparator()
        self.pause = command(menu, "Pa&use", self._pause, "F7", "pause", "Pause, or go on.")
        self.pause.setCheckable(True)
        self.step = command(menu, "S&tep", self._step, "F10", "step-forward", "Run one step.")
        self.stop = command(menu, "&Stop", self._stop, "F8", "stop", "Back to the authored scene.")
        self.play.setIcon(style.icon("play", style.GOOD))
        self.stop.setIcon(style.icon("stop", style.ERROR))
        self.speed_button = self._make_speed_button(menu.addMenu("Sp&eed"))
        menu.addSeparator()
        self.keep_play_changes = KeepPlayChanges(menu, self._document)
        help = "Let the scenes in this folder run their scripts."
        self.trust = command(menu, "Trust This Project", self._set_trust, help=help)
        self.trust.setCheckable(True)
        menu.aboutToShow.connect(self._refresh)
        self.status = styled_label(role="", wrap=False)
        self.preparing = QProgressBar(format="Preparing meshes: %p%")
        self.preparing.setFixedWidth(220)
        self._connect()
        self._refresh()

    def watch(self, witness: Witness) -> bool:
        """Plays a witness's input with the editor's camera, and returns whether play began."""
        finish_typing()
        self._start(control=False, witness=witness)
        return self.session.process is not None

    def fill(self, tools: QToolBar, playtest: QAction) -> None:
        tools.addActions([self.play, playtest, self.here, self.simulate])
        tools.addSeparator()
        tools.addActions([self.pause, self.step, self.stop])
        tools.addWidget(self.speed_button)
        tools.addSeparator()
        tools.addActions([self.keep_play_changes.changes, self.keep_play_changes.poses])
        tools.addWidget(self.status)
        labelled = (
            self.play,
            playtest,
            self.here,
            self.simulate,
            self.keep_play_changes.changes,
            self.keep_play_changes.poses,
        )
        for action in labelled:
            if isinstance(button := tools.widgetForAction(action), QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _make_speed_button(self, menu: QMenu) -> QToolButton:
        group = QActionGroup(self)
        for speed in SPEEDS:
            action = command(menu, f"Speed {speed:g}x", partial(self.session.set_speed, speed))
            action.setCheckable(True)
            action.setChecked(speed == 1)
            group.addAction(action)
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup, autoRaise=True)
        button.setToolTip(tooltip("Play speed"))
        button.setMinimumWidth(56)
        button.setMenu(menu)
        return button

    def _connect(self) -> None:
        session, workspace = self.session, self._workspace
        session.state_changed.connect(self._refresh)
        session.stopped.connect(self.keep_play_changes.offer)
        session.failed.connect(self._report_failure, Qt.ConnectionType.QueuedConnection)
        session.noticed.connect(self._notice)
        session.printed.connect(workspace.log.add_line)
        workspace.viewport.user_input.connect(session.send_input)
        workspace.graph.debug_changed.connect(session.set_debug)
        self._document.frame_shown.connect(self._show_frame)

    def _start(
        self, *setup: Edit, control: bool, paused: bool = False, witness: Witness | None = None
    ) -> None:
        scene = self._document.authored.copy()
        apply_edits(scene, setup)
        allowed = scripts_allowed(self._workspace, scene)
        if allowed is not None:
            self.session.start(scene, allowed, paused, setup, witness)
            self._workspace.viewport.take_control(control and self._document.playing)

    def _play(self) -> None:
        finish_typing()
        if self.session.paused:
            self.session.set_paused(False)
        else:
            self._start(control=True)

    def _play_here(self) -> None:
        finish_typing()
        eye, yaw, _ = self._workspace.viewport.camera_pose()
        self._start(*edits_to_start_at(self._document.authored, eye, yaw), control=True)

    def _simulate(self, *, paused: bool = False) -> None:
        finish_typing()
        self._start(control=False, paused=paused)

    def _pause(self) -> None:
        finish_typing()
        if self.session.process:
            self.session.set_paused(not self.session.paused)
        else:
            self._simulate(paused=True)
        self._refresh()

    def _step(self) -> None:
        finish_typing()
        if self._document.reviewing:
            self._workspace.recording_player.move_by(1)
            return
        if not self._document.playing:
            self._simulate(paused=True)
        if self._document.playing:
            self.session.step()

    def _stop(self) -> None:
        self._document.end_review()
        if self._document.playing:
            self.keep_play_changes.capture_poses()
        self.session.stop()

    def _set_trust(self) -> None:
        set_trusted(self._document.scene.folder, self.trust.isChecked())

    def _refresh(self) -> None:
        session, workspace = self.session, self._workspace
        playing = session.process is not None
        self.play.setEnabled(not playing or session.paused)
        self.here.setEnabled(not playing)
        self.simulate.setEnabled(not playing)
        self.stop.setEnabled(self._document.playing)
        self.pause.setChecked(session.paused)
        self.trust.setChecked(is_trusted(self._document.scene.folder))
        self.speed_button.setText(f"{session.speed:g}x")
        workspace.viewport.set_paused(session.paused)
        self.preparing.setVisible(session.preparing is not None)
        self.preparing.setValue(session.preparing or 0)
        if session.stalled:
            scripted = scripts_in(self._document.scene)
            workspace.play_banner.show_text(_STALLED if scripted else _BUSY, {"Stop": self._stop})
            self._showing_stall = True
        elif not playing or self._showing_stall:
            workspace.play_banner.hide()
        self._show_status()

    def _show_frame(self, frame: Frame) -> None:
        if frame.activity.paused_at is not None:
            self._workspace.show_panel(self._workspace.graph)
        if frame.faults and not self._document.reviewing:
            self._report_fault(frame.faults[-1])
        self._show_status()

    def _show_status(self) -> None:
        frame, lagging = self._document.frame, self.session.lagging_speed
        text = f"  Step {frame.step:,}   {frame.time:.1f} s" if frame else ""
        text += f"   in {frame.loaded_scene}" if frame and frame.loaded_scene else ""
        slow = f"   Too heavy for real time: slowed to {lagging:.2g}x" if lagging else ""
        self.status.setText(text + slow)

    def _report_fault(self, fault: Fault) -> None:
        self._document.notice.emit(f"Error at step {fault.step}, listed in Events: {fault.message}")

    def _notice(self, text: str) -> None:
        banner, self._showing_stall = self._workspace.play_banner, False
        banner.show_text(text, {"Dismiss": banner.hide})

    def _report_failure(self, text: str) -> None:
        first, _, rest = text.partition("\n")
        show_message(
            self._workspace, "Play has stopped", f"{first}\n\nYour scene is as you left it.", rest
        )
