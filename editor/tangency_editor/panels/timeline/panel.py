"""The Timeline panel: its tools, the tracks, and the details of a step."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QSplitter, QToolButton

from tangency.recording.tracks import Track
from tangency_editor.panels.timeline.details import StepDetails
from tangency_editor.panels.timeline.track_view import TrackView
from tangency_editor.panels.timeline.transport import Transport
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.lazy_panel import LazyPanel
from tangency_editor.widgets.plain_text import tooltip
from tangency_editor.widgets.search import filter_box, has_words, search_words

_EMPTY = "Every play is recorded. Press Play, then drag here to go back to any step."


class TimelinePanel(LazyPanel):
    def __init__(self, recording_player: RecordingPlayer) -> None:
        super().__init__(30)
        self._recording_player = recording_player
        self._passing: dict[Track, bool] = {}
        self._detailed: object = None
        self.transport, self.view, self.details = (
            Transport(recording_player),
            TrackView(recording_player),
            StepDetails(),
        )
        self.filter = filter_box(150)
        self.summary, self.message = styled_label(wrap=False), styled_label(role="warning")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.message.setIndent(8)
        self.hint = styled_label(_EMPTY)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        last = icon_button("skip-previous", "Last event (Ctrl+Left)", lambda: self.view.jump(-1))
        next = icon_button("skip-next", "Next event (Ctrl+Right)", lambda: self.view.jump(1))
        parts = self.transport, last, next, self.filter, self.summary
        self._tools = row(*parts, margin=4, spacing=4)
        self._tools.setStretch(len(parts) - 1, 1)
        self._body = QSplitter(childrenCollapsible=False)
        self._body.addWidget(self.view)
        self._body.addWidget(self.details)
        self._body.setSizes([680, 320])
        layout = column(self._tools, self.message, self._body, self.hint, on=self, spacing=0)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.setFocusProxy(self.view)
        self.filter.textChanged.connect(self._refilter)
        self.view.chosen.connect(self._select_slots)
        recording_player.loaded.connect(self._refilter)
        recording_player.changed.connect(self.refresh_soon)

    def add_commands(self, *actions: QAction) -> None:
        """Adds a button for each action. The last one also shows its text."""
        for action in actions:
            button = QToolButton(autoRaise=action is not actions[-1])
            button.setDefaultAction(action)
            if action is actions[-1]:
                button.setProperty("role", "button")
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            self._tools.addWidget(button)

    def shown_tracks(self) -> list[Track]:
        recording, words = self._recording_player.recording, search_words(self.filter.text())
        tracks = [each for each in recording.tracks.all if each.bars] if recording else []
        if not words:
            return tracks
        for track in tracks:
            if track not in self._passing:
                parts = self.view.label(track), *track.names, track.kind, track.bars[0].detail
                self._passing[track] = has_words(" ".join(parts), words)
        return [each for each in tracks if self._passing[each]]

    def refresh(self) -> None:
        recording_player, recording = self._recording_player, self._recording_player.recording
        self.transport.refresh()
        self._body.setVisible(recording is not None)
        self.hint.setVisible(recording is None)
        set_text_or_hide(self.message, recording.note if recording else "")
        self.view.present(self.shown_tracks())
        self._summarise()
        is_running = recording_player.document.playing and not recording_player.document.reviewing
        wanted = (
            None
            if is_running or not recording
            else (recording, recording_player.step, self.view.current)
        )
        if wanted != self._detailed:
            self._detailed = wanted
            self.details.show_hint()
            if wanted and recording_player.step >= wanted[0].first_step:
                scene = (
                    recording_player.document.scene
                    if recording_player.document.reviewing
                    else wanted[0].scene
                )
                self.details.present(wanted[0], scene, recording_player.step, self.view.current)

    def _summarise(self) -> None:
        recording, text = self._recording_player.recording, ""
        if recording:
            seconds = recording.last_step / recording.scene.settings.physics.step_rate
            text = (
                f" {seconds:,.1f} s, {recording.size / 2**20:.1f} of {recording.budget >> 20} MiB"
            )
            if recording.first_step:
                text += f". Steps before {recording.first_step:,} were let go"
        self.summary.setText(text)
        self.summary.setToolTip(tooltip(text.strip()))

    def _refilter(self) -> None:
        self._passing = {}
        self.refresh_soon()

    def _select_slots(self) -> None:
        """Selects the chosen track's slots, so that the Why panel and the plots follow it."""
        document, track = self._recording_player.document, self.view.current
        if track:
            document.selection.set(each for each in track.slots if each in document.scene.slots)
        self.refresh_soon()
