"""A game's full-screen message, over the viewport."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from tangency.player.user_input import Answer
from tangency.simulation.messages import ScreenMessage
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import plain_label, set_text_or_hide
from tangency_editor.widgets.layouts import column, row

ANSWER_KEYS = {Answer.Continue: ("Return", "Enter"), Answer.Restart: ("R",)}
_MARGIN = 16
_CARD = f"""
#card {{ background: rgba(18, 20, 25, 225); border-radius: 12px; }}
QLabel {{ background: none; color: white; }}
QPushButton {{ background: {style.SELECTED}; border-radius: 6px; color: white; padding: 8px 18px; }}
QPushButton:hover {{ border-color: {style.ACCENT}; }}
QPushButton:disabled {{ background: {style.WINDOW}; color: {style.MUTED}; }}
"""


class MessageScreen(QObject):
    """Owns the card, and the veil that dims a game behind it."""

    answered = Signal(object)

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._shown: object = None
        self.veil = QFrame(canvas)
        self.veil.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.veil.setStyleSheet("background: rgba(10, 12, 18, 120);")
        self.card = QFrame(canvas)
        self.card.setObjectName("card")
        self.card.setStyleSheet(_CARD)
        self.title, self.text = plain_label(wrap=True), plain_label(wrap=True)
        self.buttons = {each: self._button(each) for each in Answer}
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, *self.buttons.values(), None, spacing=12)
        column(self.title, self.text, buttons, on=self.card, margin=24, spacing=16)
        self.present(None, is_game=False, is_live=False)

    def present(self, message: ScreenMessage | None, *, is_game: bool, is_live: bool) -> None:
        self.veil.setVisible(message is not None and is_game)
        self.card.setVisible(message is not None)
        area = self._canvas.rect()
        if message is None or self._shown == (message, area, is_live):
            return
        self._shown, size = (message, area, is_live), min(max(area.height() // 30, 12), 22)
        self.title.setStyleSheet(f"font-size: {2 * size}px; font-weight: bold;")
        self.text.setStyleSheet(f"font-size: {size}px;")
        set_text_or_hide(self.title, message.title)
        set_text_or_hide(self.text, message.text)
        for answer, button in self.buttons.items():
            button.setVisible(answer in message.answers)
            button.setEnabled(is_live)
        width = min(area.width() - 2 * _MARGIN, 30 * size)
        self.card.ensurePolished()
        height = max(self.card.heightForWidth(width), self.card.minimumSizeHint().height())
        self.card.resize(width, min(height, area.height() - 2 * _MARGIN))
        self.card.move(area.center() - self.card.rect().center())
        self.veil.setGeometry(area)

    def _button(self, answer: Answer) -> QPushButton:
        button = QPushButton(f"{answer}   [{ANSWER_KEYS[answer][-1]}]")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(partial(self.answered.emit, answer))
        return button
