"""A picture of a scene, made with no window: what `tangency render` does."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.edits import apply_edits
from tangency.scene.errors import SceneError
from tangency.scene.file_io import write_atomically
from tangency.scene.scene import Scene
from tangency.world.frame import Frame
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.gl import GraphicsError
from tangency_editor.render.headless import Canvas, headless_context
from tangency_editor.render.palette import Mode, Palette, Style
from tangency_editor.render.picking import framing
from tangency_editor.render.renderer import Renderer
from tangency_editor.render.sketch import Sketch
from tangency_editor.render.stage import Stage
from tangency_editor.render.traces import sketch_contacts, sketch_queries


def render_to_png(
    scene: Scene,
    path: str | PathLike[str],
    steps: int = 0,
    size: tuple[int, int] = (1280, 720),
    allow_scripts: bool = False,
) -> list[str]:
    """Draws the whole scene as it is after `steps`, with that step's contacts and rays.

    Returns a warning for each mesh that could not be read, or raises SceneError.
    """
    stage = Stage(scene.copy(), MeshLibrary(scene.folder))
    palette = Palette(stage, Style(mode=Mode.SIMULATE if steps else Mode.EDIT))
    # The start is framed, so that a body which has fallen far does not shrink the picture.
    view = View(framing(palette, View(Camera(), *size)), *size)
    sketches = []
    if steps:
        frame = _play(stage, steps, allow_scripts)
        sketches = [sketch_queries(view, frame.queries), sketch_contacts(view, frame)]
    # A thread has one current context, and the caller's may be a window's.
    with ThreadPoolExecutor(1) as thread:
        try:
            pixels = thread.submit(_draw, palette, view, sketches).result()
        except GraphicsError as error:
            raise SceneError(f"cannot draw: {error}") from None
    write_atomically(Path(path), png_bytes(pixels))
    return stage.unreadable_meshes()


def png_bytes(pixels: NDArray[np.uint8]) -> bytes:
    png = BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return png.getvalue()


def _play(stage: Stage, steps: int, allow_scripts: bool) -> Frame:
    from tangency.world.world import World

    with World(stage.scene, allow_scripts=allow_scripts, watch=True) as world:
        for _ in range(steps):
            world.step()
            frame = world.frame()
            apply_edits(stage.scene, frame.edits)
            stage.apply(frame.edits)
    stage.show(frame)
    return frame


def _draw(palette: Palette, view: View, sketches: list[Sketch]) -> NDArray[np.uint8]:
    with (
        headless_context(),
        closing(Renderer()) as renderer,
        closing(Canvas(*view.device_size, samples=4)) as canvas,
    ):
        renderer.draw(palette, view, sketches=sketches)
        return canvas.pixels()
