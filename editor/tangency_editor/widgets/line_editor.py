"""A text box that appears over whatever is being edited."""

from collections.abc import Callable, Iterable
from itertools import islice

from PySide6.QtCore import QEvent, QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from tangency.scene.errors import SceneError
from tangency_editor.widgets import style

_SUGGESTIONS = 50
_LEAST_WIDTH = 150


class LineEditor(QLineEdit):
    """Enter, Tab or a click elsewhere keeps the text, and Esc drops it."""

    refused = Signal(str)

    def __init__(self, parent: QWidget, focus_after: QWidget) -> None:
        """`focus_after` gets the keyboard focus when the editor closes."""
        super().__init__(parent)
        self._focus_after = focus_after
        self._commit: Callable[[str], object] | None = None
        self._on_tab: Callable[[int], object] | None = None
        self._candidates: Callable[[], Iterable[str]] = tuple
        self._original = ""
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        completer.setWidget(self)
        if popup := completer.popup():
            popup.setStyleSheet(f"QListView {{ border: 1px solid {style.DISABLED} }}")
        completer.activated.connect(self._take_suggestion)
        self._completer = completer
        self.textEdited.connect(self._suggest)
        self.hide()

    def edit(
        self,
        over: QRect,
        text: str,
        commit: Callable[[str], object],
        candidates: Callable[[], Iterable[str]] = tuple,
        on_tab: Callable[[int], object] | None = None,
    ) -> None:
        """`commit` may raise SceneError to refuse the text. `on_tab` gets 1, or -1 with Shift."""
        self._commit, self._candidates, self._on_tab, self._original = (
            commit,
            candidates,
            on_tab,
            text,
        )
        room = self.parentWidget()
        assert room
        width, height = max(over.width(), _LEAST_WIDTH), self.sizeHint().height()
        left = max(0, min(over.left(), room.width() - width))
        top = max(0, min(over.center().y() - height // 2, room.height() - height))
        self.setGeometry(left, top, width, height)
        self.setText(text)
        self.selectAll()
        self.show()
        self.raise_()
        self.setFocus()
        self._suggest("")

    def finish(self, *, force: bool = False) -> bool:
        """Commits the text and closes. If the text is refused it stays open, unless `force`."""
        commit, self._commit = self._commit, None
        try:
            if commit and self.text() != self._original:
                commit(self.text())
        except SceneError as error:
            self.refused.emit(str(error))
            if not force:
                self._commit = commit
                self.selectAll()
                return False
        self.dismiss()
        return True

    def dismiss(self) -> None:
        self._commit = None
        self._hide_suggestions()
        if self.hasFocus():
            self._focus_after.setFocus()
        self.hide()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return super().event(event)
        key, popup = event.key(), self._completer.popup()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            if popup and popup.isVisible() and popup.selectionModel().hasSelection():
                self.setText(popup.currentIndex().data())
            on_tab = self._on_tab if key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) else None
            if self.finish() and on_tab:
                on_tab(1 if key == Qt.Key.Key_Tab else -1)
        elif key == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().event(event)
        event.accept()
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason and self._commit:
            self.finish(force=True)

    def _suggest(self, typed: str) -> None:
        folded = typed.casefold()
        found = (each for each in self._candidates() if folded in each.casefold())
        self._suggestions.setStringList(list(islice(found, _SUGGESTIONS)))
        if not self._suggestions.rowCount():
            self._hide_suggestions()
            return
        self._completer.complete()
        if popup := self._completer.popup():
            popup.selectionModel().clear()  # So that Enter keeps a new name as it was typed.

    def _hide_suggestions(self) -> None:
        if popup := self._completer.popup():
            popup.hide()

    def _take_suggestion(self, text: str) -> None:
        self.setText(text)
        self.finish()
