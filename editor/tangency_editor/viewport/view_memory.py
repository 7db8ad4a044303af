"""Remembers each scene's camera, and its hidden and locked slots, in the user's preferences."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec
from PySide6.QtCore import QObject, QTimer

from tangency.geometry.transforms import Vector
from tangency_editor.preferences.storage import preferences
from tangency_editor.render.camera import FARTHEST, NEAREST, Camera
from tangency_editor.viewport.presenter import Presenter

_WRITE_MILLISECONDS = 1000


class _ViewState(msgspec.Struct):
    target: Vector
    yaw: float
    pitch: Annotated[float, msgspec.Meta(ge=-90, le=90)]
    distance: Annotated[float, msgspec.Meta(ge=NEAREST, le=FARTHEST)]
    orthographic: bool
    hidden: tuple[str, ...]
    locked: tuple[str, ...]


class ViewMemory(QObject):
    """Writes a little after each change, and before another scene takes this one's place."""

    def __init__(self, presenter: Presenter) -> None:
        super().__init__(presenter)
        self._presenter, self._document = presenter, presenter.document
        self._scene = self._document.authored
        self._noted: tuple[Path, _ViewState] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_WRITE_MILLISECONDS)
        self._timer.timeout.connect(self._write)
        for signal in (
            presenter.camera_moved,
            self._document.hidden.changed,
            self._document.locked.changed,
            self._document.state_changed,
        ):
            signal.connect(self._note)

    def flush(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._write()

    def restore(self) -> Camera | None:
        """Hides and locks what was so in the scene just opened, and returns its last camera."""
        self.flush()
        document = self._document
        state = _read(document.path) if document.path else None
        if state:
            document.hidden.set(each for each in state.hidden if each in document.scene.slots)
            document.locked.set(each for each in state.locked if each in document.scene.slots)
        self._scene = document.authored
        if state is None:
            return None
        return Camera(state.target, state.yaw, state.pitch, state.distance, state.orthographic)

    def _note(self) -> None:
        document, camera = self._document, self._presenter.camera
        # Opening a scene first clears what is hidden and locked, which is not the user's doing.
        if document.path is None or document.authored is not self._scene:
            return
        pose = camera.target, camera.yaw, camera.pitch, camera.distance, camera.orthographic
        noted = document.path, _ViewState(*pose, document.hidden.ids, document.locked.ids)
        if noted != self._noted:
            self._noted = noted
            self._timer.start()

    def _write(self) -> None:
        if self._noted:
            path, state = self._noted
            preferences().setValue(_key(path), msgspec.json.encode(state, enc_hook=float).decode())


def _read(path: Path) -> _ViewState | None:
    try:
        return msgspec.json.decode(str(preferences().value(_key(path))), type=_ViewState)
    except msgspec.DecodeError:  # Nothing is stored, or it was damaged.
        return None


def _key(path: Path) -> str:
    return f"views/{sha256(os.fsencode(path.resolve())).hexdigest()[:20]}"
