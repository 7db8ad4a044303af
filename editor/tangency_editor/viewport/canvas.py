"""The OpenGL widget. It draws only when asked, and leaves input to event filters."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import ClassVar

from OpenGL import GL
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import (
    QHideEvent,
    QMouseEvent,
    QOffscreenSurface,
    QOpenGLContext,
    QSurfaceFormat,
    QWheelEvent,
)
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from tangency.geometry.transforms import Ints
from tangency_editor.render.camera import Pixel, View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.gl import GraphicsError, is_software
from tangency_editor.render.paint import Tiles
from tangency_editor.render.palette import Palette
from tangency_editor.render.renderer import Renderer

DrawArguments = tuple[Palette, View, Ints, Sequence[DebugDraw], Tiles | None]
_NO_OPENGL = "The viewport needs OpenGL 3.3, and cannot draw on this machine."


class GlCanvas(QOpenGLWidget):
    """Owns the Renderer. `draw_arguments` supplies what to draw at each paint."""

    failed = Signal()

    def __init__(self, draw_arguments: Callable[[], DrawArguments]) -> None:
        super().__init__()
        self.frames_drawn = 0
        """For measuring that an idle editor draws nothing."""
        self._draw_arguments = draw_arguments
        self._renderer: Renderer | None = None
        samples = _samples()
        self.failure = _NO_OPENGL if samples is None else ""
        self.setFormat(surface_format(samples or 0))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 120)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def view_size(self) -> tuple[int, int, float]:
        return max(self.width(), 1), max(self.height(), 1), self.devicePixelRatioF()

    def initializeGL(self) -> None:
        self._renderer = None

    def paintGL(self) -> None:
        if not (self._renderer or self.failure):
            try:
                self._renderer = Renderer()
            except (GraphicsError, GL.GLError) as error:
                self.failure = f"{_NO_OPENGL} {error}"
                self.failed.emit()
        if self._renderer:
            self._renderer.draw(*self._draw_arguments())
            self.frames_drawn += 1

    def hideEvent(self, event: QHideEvent) -> None:
        # Shared objects outlive a context, and Python hears too late that the context is ending.
        if self._renderer and self.isValid() and not event.spontaneous():
            self.makeCurrent()
            self._renderer.close()
            self._renderer = None
            self.doneCurrent()


class InputFilter(QObject):
    """Routes the canvas's events to the methods named in `_HANDLERS`, if a subclass has them.

    A handler returns whether it consumed the event. The filter that was made last is asked first.
    """

    _HANDLERS: ClassVar = {
        QEvent.Type.MouseButtonPress: "press",
        QEvent.Type.MouseButtonDblClick: "press",
        QEvent.Type.MouseMove: "move",
        QEvent.Type.MouseButtonRelease: "release",
        QEvent.Type.Wheel: "wheel",
        QEvent.Type.ShortcutOverride: "claim_key",
        QEvent.Type.KeyPress: "key_down",
        QEvent.Type.KeyRelease: "key_up",
        QEvent.Type.FocusOut: "lose_focus",
        QEvent.Type.Leave: "leave",
    }

    def __init__(self, canvas: GlCanvas) -> None:
        super().__init__(canvas)
        self.canvas = canvas
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        name = self._HANDLERS.get(event.type())
        used = bool(name and hasattr(self, name) and getattr(self, name)(event))
        if used:
            event.accept()
        return used


def is_tool_press(event: QMouseEvent) -> bool:
    """Whether only the left button is down, and without Alt, which makes it orbit."""
    orbiting = event.modifiers() & Qt.KeyboardModifier.AltModifier
    return event.buttons() == Qt.MouseButton.LeftButton and not orbiting


def pixel_of(event: QMouseEvent | QWheelEvent) -> Pixel:
    return event.position().x(), event.position().y()


def surface_format(samples: int = 0) -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setDepthBufferSize(24)
    wanted.setSamples(samples)
    return wanted


@cache
def _samples() -> int | None:
    """None with no OpenGL, and 0 in software, where multisampling doubles the cost of a frame."""
    context, surface = QOpenGLContext(), QOffscreenSurface()
    context.setFormat(surface_format())
    surface.setFormat(surface_format())
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    samples = 0 if is_software() else 4
    context.doneCurrent()
    return samples
