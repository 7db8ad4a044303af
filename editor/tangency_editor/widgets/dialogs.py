"""Questions and messages. All of them show their text as it is, never as markup."""

from collections.abc import Container
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from tangency.scene.errors import SceneError
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column

A = TypeVar("A", bound=str)
_Button = QDialogButtonBox.StandardButton


def ask(
    parent: QWidget | None,
    title: str,
    text: str,
    *answers: A,
    details: str = "",
    cautious: bool = False,
) -> A:
    """Returns the answer chosen. Each is its button's label: use the members of a StrEnum.

    Enter chooses the first unless `cautious`, and Esc the last.
    """
    icon = QMessageBox.Icon.Question if len(answers) > 1 else QMessageBox.Icon.Warning
    box = QMessageBox(icon, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[-1 if cautious else 0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    pairs = zip(buttons, answers, strict=True)
    return next((answer for button, answer in pairs if button is box.clickedButton()), answers[-1])


def confirm(
    parent: QWidget | None, title: str, text: str, action: str, *, cautious: bool = False
) -> bool:
    """Whether the user chose the button for `action`, and not Cancel."""
    return ask(parent, title, text, action, "Cancel", cautious=cautious) is action


def confirm_replace(parent: QWidget, path: Path) -> bool:
    """For a name that has been given a suffix: a file dialog asks only about the name as typed."""
    return confirm(parent, "Replace it?", f"{path.name} already exists.", "Replace", cautious=True)


def ask_where_to_save(
    parent: QWidget, title: str, suggestion: Path, kinds: str, suffix: str
) -> Path | None:
    """The name that is given gets `suffix`, or the rest of it."""
    if not (file := QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds)[0]):
        return None
    stem = file
    for part in reversed(suffix.split(".")[1:]):
        stem = stem.removesuffix(f".{part}")
    path = Path(stem + suffix)
    if path != Path(file) and path.exists() and not confirm_replace(parent, path):
        return None
    return path


def show_message(parent: QWidget | None, title: str, text: str, details: str = "") -> None:
    ask(parent, title, text, "OK", details=details)


def ask_name(parent: QWidget, title: str, suggestion: str, taken: Container[str]) -> str | None:
    """Asks for a name that is neither empty nor taken."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(320)
    box, problem = QLineEdit(), styled_label(role="error")
    buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    column(styled_label("Name"), box, problem, buttons, on=dialog, margin=12, spacing=6)

    def check(text: str) -> None:
        is_taken = text.strip() in taken
        problem.setText("That name is taken." if is_taken and text != suggestion else "")
        buttons.button(_Button.Ok).setEnabled(bool(text.strip()) and not is_taken)

    box.textChanged.connect(check)
    box.setText(suggestion)
    box.selectAll()
    accepted = dialog.exec()
    dialog.deleteLater()
    return box.text().strip() if accepted else None


def format_error(error: SceneError) -> str:
    parts = {"File": error.file, "Place": error.place, "Cause": error.cause}
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)
