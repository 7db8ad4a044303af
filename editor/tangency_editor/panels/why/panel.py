"""Explains the two selected slots to each other, or a ray to the one that is selected."""

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from tangency.explaining.explanation import Explanation, Fix, Mark, Topic
from tangency.explaining.pairs import Selection, selection_of_slot
from tangency.rules.traits import subject_of
from tangency.scene.errors import SceneError
from tangency.simulation.step_log import QueryTrace
from tangency_editor.panels.fix_buttons import apply_fix
from tangency_editor.panels.problems import ProblemsPanel
from tangency_editor.panels.why.explanation_view import ExplanationView
from tangency_editor.panels.why.inquiry import Inquiry
from tangency_editor.panels.why.last_play import LastPlay
from tangency_editor.panels.why.related_problems import (
    behaviour_problems,
    shape_problems,
    unchanged,
)
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.render.palette import Overlay
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.item_views import set_items
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.lazy_panel import LazyPanel
from tangency_editor.widgets.plain_text import tooltip

_NONE = "Select two slots to see why they do or do not interact.\nCtrl+click adds the second."
_ONE = (
    "The viewport shows how everything responds to {}.\n"
    "Ctrl+click another slot to see why, or cast the ray probe to ask why a ray misses this one."
)
_MANY = "Select just two slots to see why they do or do not interact."


class WhyPanel(LazyPanel):
    contact_handler_wanted = Signal(str)

    def __init__(
        self, player: RecordingPlayer, viewport: ViewportPanel, problems: ProblemsPanel
    ) -> None:
        super().__init__(100)
        document = player.document
        self.explanation: Explanation | None = None
        self._document, self._viewport = document, viewport
        self._inquiry = Inquiry(document)
        self._problems = problems
        self._last_play = LastPlay(player, self)
        self._probe: QueryTrace | None = None
        self._wants_tint = self._tinted = False
        self.first, self.second = self._chooser(), self._chooser()
        self.summary = styled_label(role="heading", wrap=False)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        help = "Add a graph node that runs when these two touch."
        self.listen = text_button("plus", "On Contact Start", help, self._add_listener)
        self.explanation_view = ExplanationView(self._apply, self._last_play.show_step)
        self.hint = styled_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._head = QWidget()
        parts = self.first, self.second, self.summary, self.listen
        row(*parts, on=self._head, margin=4, spacing=8).setStretch(2, 1)
        layout = column(self._head, self.explanation_view, self.hint, on=self, spacing=0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        for signal in (document.selection.changed, document.replaced, document.frame_shown):
            signal.connect(self.refresh_soon)
        for signal in (
            document.edited,
            player.loaded,
            self._last_play.finished,
            problems.count_changed,
        ):
            signal.connect(self.refresh_soon)
        viewport.probed.connect(self._take_probe)
        self.destroyed.connect(self._inquiry.nearby.release)

    def refresh(self) -> None:
        try:
            self.explanation, hint = self._ask()
        except SceneError as error:
            self.explanation, hint = None, str(error)
        explanation = self.explanation
        self._tint(len(self._document.selection) == 1 and self.isVisible())
        self.hint.setText(hint)
        self.hint.setVisible(explanation is None)
        for widget in (self._head, self.explanation_view):
            widget.setVisible(explanation is not None)
        if explanation:
            self.summary.setText(explanation.summary)
            self.summary.setToolTip(tooltip(explanation.summary))
            self.explanation_view.present(explanation, self._last_play.step is not None)
            listeners = [line for line in explanation.lines if line.stage == Topic.LISTENERS]
            unheard = [line.mark for line in listeners] == [Mark.NOTES]
            self.listen.setVisible(
                unheard and bool(explanation.receivers) and not self._document.reviewing
            )

    def hideEvent(self, event: QHideEvent) -> None:
        self._tint(False)
        self._inquiry.nearby.release()
        self._last_play.release()

    def _ask(self) -> tuple[Explanation | None, str]:
        selection = self._document.selection
        if len(selection) == 2:
            a, b = map(self._selection_in, (self.first, self.second), selection)
            return self._with_findings(self._inquiry.of_pair(a, b)), ""
        if len(selection) != 1:
            return None, _MANY if selection else _NONE
        (slot_id,) = selection
        if not (rays := self._inquiry.rays(self._probe)):
            return None, _ONE.format(self._document.scene.slot(slot_id).label)
        _set_options(self.first, [(ray.name, ray.name) for ray in rays])
        trace = rays[self.first.currentIndex()].trace
        return self._inquiry.of_ray(trace, self._selection_in(self.second, slot_id)), ""

    def _with_findings(self, explanation: Explanation) -> Explanation:
        """Adds what the recording and the checks know of the pair."""
        stages, colliders = [line.stage for line in explanation.lines], explanation.colliders
        if Topic.GAP not in stages:
            return explanation
        scene, known = self._document.scene, self._problems
        problems = (
            [] if known.is_stale else unchanged(known.problems, self._document.authored, scene)
        )
        found = shape_problems(scene, colliders, problems)
        if closest := self._last_play.reason(*colliders):
            found.append(closest)
        lines, after = list(explanation.lines), stages.index(Topic.GAP) + 1
        lines[after:after] = found
        return replace(explanation, lines=(*lines, *behaviour_problems(scene, colliders, problems)))

    def _selection_in(self, chooser: QComboBox, slot_id: str) -> Selection:
        """The slot, or the one of its colliders that is chosen."""
        scene = self._document.scene
        selection = selection_of_slot(scene, slot_id)
        each = selection.colliders if len(selection.colliders) > 1 else ()
        options = [(f"   {subject_of(scene, id).label}", id) for id in each]
        _set_options(chooser, [(scene.slot(slot_id).label, ""), *options])
        return Selection(slot_id, [chooser.currentData()]) if chooser.currentData() else selection

    def _chooser(self) -> QComboBox:
        chooser = QComboBox()
        chooser.setFixedWidth(130)
        chooser.setToolTip("Ask about the whole slot, or about one of its colliders")
        chooser.activated.connect(self.refresh)
        return chooser

    def _tint(self, wanted: bool) -> None:
        """Turns the response overlay on or off, unless the user has picked another meanwhile."""
        if wanted == self._wants_tint:
            return
        self._wants_tint, overlay = wanted, self._viewport.presenter.style.overlay
        if wanted and overlay is Overlay.SCENE:
            self._tinted = True
            self._viewport.tint_by_response(True)
        elif not wanted and self._tinted:
            self._tinted = False
            if overlay is Overlay.RESPONSE:
                self._viewport.tint_by_response(False)

    def _apply(self, fix: Fix) -> None:
        """Applies a fix only if it is still on offer, since the scene may have just changed."""
        self.refresh()
        if self.explanation and any(fix in line.fixes for line in self.explanation.lines):
            apply_fix(self._document, fix)

    def _take_probe(self, trace: QueryTrace | None) -> None:
        self._probe = trace
        self.refresh_soon()

    def _add_listener(self) -> None:
        if self.explanation and self.explanation.receivers:
            scene, receivers = self._document.scene, self.explanation.receivers
            triggers = [each for each in receivers if scene.collider(each).is_trigger]
            self.contact_handler_wanted.emit((triggers or receivers)[-1])


def _set_options(chooser: QComboBox, options: list[tuple[str, str]]) -> None:
    chosen = chooser.currentData()
    if set_items(chooser, options):
        chooser.setCurrentIndex(max(chooser.findData(chosen), 0))
        chooser.view().setMinimumWidth(chooser.view().sizeHintForColumn(0) + 24)
