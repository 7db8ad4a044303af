"""Text over the viewport."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel

from tangency.player.user_input import UserView
from tangency.scene.choices import Locomotion
from tangency.scene.scene import Scene
from tangency_editor.viewport.user_control import UserControl
from tangency_editor.widgets import style

CARD = "background: rgba(18, 20, 25, 190); border-radius: 5px;"
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Caption(QLabel):
    """Plain text on a card. It lets the mouse through, and hides when it has nothing to say."""

    def __init__(self, css: str = "", centred: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._css = f"{CARD} color: {style.TEXT}; padding: 4px 8px; {css}"
        self.setStyleSheet(self._css)
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._shown = ("", 0)
        self.hide()

    def recolor(self, background: str) -> None:
        if (sheet := f"{self._css} background: {background};") != self.styleSheet():
            self.setStyleSheet(sheet)

    def set_text_size(self, pixels: int) -> None:
        if (sheet := f"{self._css} font-size: {pixels}px;") != self.styleSheet():
            self.setStyleSheet(sheet)
            self._shown = ("", 0)

    def show_text(self, text: str, widest: int) -> None:
        """Wraps the text only if it is wider than `widest`."""
        if (text, widest) == self._shown:
            return
        self._shown = text, widest
        self.setText(text)
        self.setWordWrap(False)
        size = self.sizeHint()
        if size.width() > widest:
            self.setWordWrap(True)
            size = QSize(widest, self.heightForWidth(widest))
        self.resize(size)
        self.setVisible(bool(text))


def user_keys(user: UserView, control: UserControl) -> list[tuple[str, str]]:
    walking, captured = user.locomotion is Locomotion.Walk, control.captured
    return [
        ("WASD", "move"),
        ("Space", "stand up" if user.anchor else "jump" if walking else "up"),
        *([] if walking else [("Shift", "down")]),
        ("Click", "take mouse" if not captured else "throw" if user.carrying else "press"),
        ("Hold E", "reach"),
        *([("M", user.locomotion.value)] if control.settings.allow_flying else []),
        ("V", "view"),
        *([("G", "colliders")] if control.may_show_colliders else []),
        *([("Esc", "free mouse")] if captured else []),
    ]


def carry_hint(user: UserView, scene: Scene) -> str:
    """What can be done with the body that the user holds or points at."""
    if user.carrying:
        return key_list([("F", "drop"), ("Click", "throw")])
    slot = scene.slots.get(user.can_grab or "")
    return key_list([("F", f"pick up {slot.label}")]) if slot else ""


def key_list(pairs: Iterable[tuple[str, str]]) -> str:
    return "   ".join(f"[{key}] {does}".replace(" ", _NO_BREAK) for key, does in pairs)
