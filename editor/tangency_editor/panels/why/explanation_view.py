"""An explanation on the screen: the verdict on the left, and what comes of it on the right."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QScrollArea, QWidget

from tangency.explaining.explanation import Explanation, Fix, Mark, Reason, Topic
from tangency_editor.panels.fix_buttons import fix_button
from tangency_editor.widgets import style
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.labels import plain_label, styled_label
from tangency_editor.widgets.layouts import clear_layout, column, row

_MARKS = {
    Mark.PASSES: ("check", style.GOOD),
    Mark.LIMITS: ("minus-circle-outline", style.WARNING),
    Mark.STOPS: ("close-circle", style.ERROR),
    Mark.NOTES: ("information-outline", style.MUTED),
}
_MOST_LINES = 40
Jump = Callable[[], object]
"""Shows the recorded step at which the pair came closest."""


class ReasonRow(QFrame):
    def __init__(
        self, line: Reason, deciding: bool, apply: Callable[[Fix], object], jump: Jump | None
    ) -> None:
        super().__init__()
        self.deciding = deciding
        name, color = _MARKS[line.mark]
        icon, stage = QLabel(), styled_label(line.stage, wrap=False)
        self.text = plain_label(wrap=True)
        icon.setPixmap(style.icon(name, color).pixmap(16, 16))
        stage.setFixedWidth(stage.fontMetrics().horizontalAdvance(Topic.LISTENERS) + 4)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumWidth(120)
        body = column(self.text, spacing=3)
        if line.fixes:
            heading = []
            if line.mark is Mark.LIMITS:
                heading.append(styled_label(f"{line.fix_heading}:", wrap=False))
            buttons = QWidget()
            buttons.setMinimumWidth(1)
            row(*heading, *(fix_button(fix, apply) for fix in line.fixes[:2]), None, on=buttons)
            body.addWidget(buttons)
            for fix in line.fixes[2:]:
                body.addLayout(row(fix_button(fix, apply), None))
        if jump:
            help = "Show the scene as it was then."
            body.addLayout(row(text_button("chart-timeline", "Go to That Step", help, jump), None))
        layout = row(icon, stage, body, on=self, spacing=6)
        padding = 3 if deciding else 1
        # The deciding line's border makes up the rest of its margin.
        layout.setContentsMargins(3 if deciding else 6, padding, 6, padding)
        layout.setStretch(2, 1)
        for widget in (icon, stage):
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        if deciding:
            css = f"background: {style.RAISED}; border-left: 3px solid {color}; border-radius: 3px"
            self.setStyleSheet(f"ReasonRow {{ {css} }}")
            self.setToolTip("This line decides")


class ExplanationView(QScrollArea):
    def __init__(self, apply: Callable[[Fix], object], jump: Jump) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines: list[ReasonRow] = []
        self._apply, self._jump = apply, jump
        self._outline: object = None
        self._columns: tuple[QBoxLayout, QBoxLayout] = column(spacing=1), column(spacing=1)
        self.setWidget(content := QWidget())
        both = row(*self._columns, on=content, margin=4, spacing=8)
        both.setStretch(0, 1)
        both.setStretch(1, 1)

    def present(self, explanation: Explanation, can_jump: bool) -> None:
        """Rebuilds the rows only if more than their text changed, so buttons survive in play."""
        lines = explanation.lines[:_MOST_LINES]
        outline = can_jump, [(x.stage, x.mark, x.fixes, x is explanation.deciding) for x in lines]
        if outline != self._outline:
            self._outline = outline
            self._build(lines, explanation.deciding, self._jump if can_jump else None)
        for view, line in zip(self.lines, lines, strict=True):
            view.text.setText(line.text)

    def _build(self, lines: tuple[Reason, ...], deciding: Reason, jump: Jump | None) -> None:
        self.lines = [
            ReasonRow(
                line, line is deciding, self._apply, jump if line.stage == Topic.CLOSEST else None
            )
            for line in lines
        ]
        for layout in self._columns:
            clear_layout(layout)
        # The summary already names the pair, so that line goes last and may scroll out of view.
        placed = zip(self.lines, lines, strict=True)
        for view, line in sorted(placed, key=lambda each: each[1].stage == Topic.PAIR):
            left, right = self._columns
            (right if line.stage in tuple(Topic) else left).addWidget(view)
        for layout in self._columns:
            layout.addStretch(1)
        QTimer.singleShot(0, self, self._reveal_deciding)

    def _reveal_deciding(self) -> None:
        for view in filter(lambda each: each.deciding, self.lines):
            self.ensureWidgetVisible(view, 0, 4)
