"""A strip with an important message, and buttons that act on it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.layouts import clear_layout, row


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.hide()
        self.label = plain_label(wrap=True)
        self.label.setIndent(6)
        self._buttons = row(spacing=6)
        row(self.label, self._buttons, on=self, margin=4).setStretch(0, 1)

    def show_text(self, text: str, choices: Mapping[str, Callable[[], object]]) -> None:
        self.label.setText(text)
        clear_layout(self._buttons)
        for name, act in choices.items():
            button = QPushButton(name)
            button.clicked.connect(partial(self._choose, act))
            self._buttons.addWidget(button)
        self.show()

    def _choose(self, act: Callable[[], object]) -> None:
        self.hide()
        act()
