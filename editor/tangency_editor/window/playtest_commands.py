"""Starts playtests, by a command or after edits, and watches and keeps their witnesses."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu

from tangency.geometry.transforms import floats
from tangency.playtesting.report import Witness
from tangency_editor.panels.playtest.panel import ICON
from tangency_editor.preferences.trust import is_trusted
from tangency_editor.widgets import style
from tangency_editor.window.commands import command, finish_typing
from tangency_editor.window.play_commands import PlayCommands
from tangency_editor.window.recording_commands import RecordingCommands
from tangency_editor.window.trust_prompt import scripts_allowed
from tangency_editor.window.workspace import Workspace

_RERUN_MILLISECONDS = 800
"""A playtest runs again by itself once edits have stopped for this long."""


class PlaytestCommands(QObject):
    def __init__(
        self, menu: QMenu, workspace: Workspace, play: PlayCommands, recordings: RecordingCommands
    ) -> None:
        super().__init__(menu)
        self._workspace, self._document, self._play = workspace, workspace.document, play
        self._session, self._panel = workspace.playtest_session, workspace.playtest
        help = "Explore the level as its user, to find its bugs before a player does."
        self.run = command(menu, "P&laytest", self._run, "Ctrl+F5", ICON, help)
        self.run.setIcon(style.icon(ICON, style.ACCENT))
        menu.insertAction(play.here, self.run)
        self._rerun_timer = QTimer(self, singleShot=True, interval=_RERUN_MILLISECONDS)
        self._rerun_timer.timeout.connect(self._rerun)
        self._session.outdated.connect(self._rerun_timer.start)
        self._panel.rerun.toggled.connect(lambda: self._rerun_timer.start())
        self._panel.run_wanted.connect(self._run)
        self._panel.watch_wanted.connect(self._watch)
        self._panel.keep_wanted.connect(recordings.save_witness)

    def _run(self) -> None:
        finish_typing()
        allowed = scripts_allowed(self._workspace, self._document.authored, "Trust and Playtest")
        if allowed is not None:
            self._play.stop.trigger()
            self._workspace.show_panel(self._panel)
            self._workspace.viewport.commands.show_playtest()
            self._session.start(self._panel.seconds.value(), allowed)

    def _rerun(self) -> None:
        """It never asks for trust. After play, the session says again that it is outdated."""
        if not (self._panel.rerun.isChecked() and self._session.stale) or self._document.playing:
            return
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._rerun_timer.start()
        else:
            trusted = is_trusted(self._document.authored.folder)
            self._session.start(self._panel.seconds.value(), trusted)

    def _watch(self, witness: Witness) -> None:
        if self._play.watch(witness):
            self._workspace.show_panel(self._workspace.timeline)
            self._workspace.timeline.setFocus()  # Or keys would be typed into its filter.
            if witness.path:
                self._workspace.viewport.frame_points(floats(witness.path))
