"""A picture of a scene, made with no window: what `tangency render` does."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.edits import apply_edits
from tangency.scene.errors import SceneError
from tangency.scene.file_io import write_atomically
from tangency.scene.scene import Scene
from tangency.scene.visuals import drawn_files
from tangency.world.frame import Frame
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.frame_drawing import draw_contacts, draw_queries
from tangency_editor.render.gl import GraphicsError
from tangency_editor.render.headless import OffscreenTarget, headless_context
from tangency_editor.render.joint_drawing import draw_ropes
from tangency_editor.render.paint import Tiles
from tangency_editor.render.palette import Palette, RenderStyle, ViewMode
from tangency_editor.render.picking import framing
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.render.renderer import Renderer


def render_to_png(
    scene: Scene,
    path: str | PathLike[str],
    steps: int = 0,
    size: tuple[int, int] = (1280, 720),
    allow_scripts: bool = False,
) -> list[str]:
    """Draws the whole scene as it is after `steps`, with that step's contacts and rays.

    Returns a warning for each mesh or texture that could not be read, or raises SceneError.
    """
    meshes = MeshLibrary(scene.folder)
    render_scene = RenderScene(scene.copy(), meshes)
    palette = Palette(render_scene, RenderStyle(mode=ViewMode.SIMULATE if steps else ViewMode.EDIT))
    # The start is framed, so that a body which has fallen far does not shrink the picture.
    view = View(framing(palette, View(Camera(), *size)), *size)
    debug_draws = []
    if steps:
        frame = _play(render_scene, steps, allow_scripts)
        debug_draws = [draw_queries(view, frame.queries), draw_contacts(view, frame)]
    debug_draws.append(draw_ropes(render_scene, view))
    write_atomically(Path(path), png_bytes(draw_offscreen(palette, view, debug_draws)))
    files = dict.fromkeys(split_reference(each)[0] for each in drawn_files(scene))
    notes = (f"{file}: {line}" for file in files for line in meshes.notes(file).lines())
    return [*render_scene.unreadable_meshes(), *notes]


def draw_offscreen(
    palette: Palette, view: View, debug_draws: list[DebugDraw], tiles: Tiles | None = None
) -> NDArray[np.uint8]:
    """Rows of pixels from the top. Raises SceneError if this machine cannot draw."""
    # A thread has one current context, and the caller's may be a window's.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_draw, palette, view, debug_draws, tiles).result()
        except GraphicsError as error:
            raise SceneError(f"cannot draw: {error}") from None


def png_bytes(pixels: NDArray[np.uint8]) -> bytes:
    png = BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return png.getvalue()


def _play(render_scene: RenderScene, steps: int, allow_scripts: bool) -> Frame:
    from tangency.cli.starting import start_world

    with start_world(render_scene.scene, allow_scripts=allow_scripts, watch=True) as world:
        for _ in range(steps):
            world.step()
            frame = world.frame()
            apply_edits(render_scene.scene, frame.edits)
            render_scene.apply(frame.edits)
    render_scene.show(frame)
    return frame


def _draw(
    palette: Palette, view: View, debug_draws: list[DebugDraw], tiles: Tiles | None
) -> NDArray[np.uint8]:
    with (
        headless_context(),
        closing(Renderer()) as renderer,
        closing(OffscreenTarget(*view.device_size, samples=4)) as target,
    ):
        renderer.draw(palette, view, debug_draws=debug_draws, tiles=tiles)
        return target.pixels()
