"""Captions that follow points in the world."""

from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from tangency_editor.render.camera import View
from tangency_editor.render.labels import Label, label_boxes
from tangency_editor.viewport.caption import Caption
from tangency_editor.widgets import style

_CSS = f"color: {style.DEEP}; font-size: 11px; font-weight: bold; padding: 1px 2px;"


class WorldLabels:
    """Owns as many captions as it has ever needed at once."""

    def __init__(self, canvas: QWidget) -> None:
        self.captions: list[Caption] = []
        self._canvas = canvas

    def present(self, view: View, labels: Sequence[Label]) -> None:
        while len(self.captions) < len(labels):
            self.captions.append(caption := Caption(_CSS, centred=True))
            caption.setParent(self._canvas)
            caption.lower()
        used = self.captions[: len(labels)]
        for caption, label in zip(used, labels, strict=True):
            caption.recolor(QColor.fromRgbF(*label.color).name())
            caption.show_text(label.text, view.width)
        sizes = [(each.width(), each.height()) for each in used]
        for caption, box in zip(used, label_boxes(view, labels, sizes), strict=True):
            caption.setVisible(box is not None)
            if box:
                caption.move(box.left, box.top)
        for caption in self.captions[len(labels) :]:
            caption.hide()
