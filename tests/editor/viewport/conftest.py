import pytest

from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.render.camera import Camera
from tangency_editor.viewport.panel import ViewportPanel
from tests.editor.viewport.driver import ViewportDriver


@pytest.fixture
def open_on(show):
    """Shows a viewport on some slots, seen from the front, above and a little to the right."""

    def open_on(*slots, settings=None):
        panel = ViewportPanel(Document(Scene(slots, settings)))
        panel.presenter.set_camera(Camera((0, 0, 0), 20, -30, 10))
        driver = ViewportDriver(show(panel, 640, 440))
        panel.setFocus()
        driver.until(lambda: panel.canvas.frames_drawn)
        return driver

    return open_on
