"""The process that draws thumbnails, so that a heavy or broken file never holds up the window.

Each line of its input is a file and the picture to write, as JSON. It answers each with a line that
says what went wrong, if anything. Beside the picture it lists the models' files that it read.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

from tangency.formats.mesh_files import MESH_SUFFIXES
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.components import Visual
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.file_io import Stamp, make_folder, write_atomically
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load
from tangency.scene.slot import Slot
from tangency_editor.panels.assets.thumbnail_sources import write_sources
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.palette import Palette, RenderStyle, ViewMode
from tangency_editor.render.picking import drawn
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.render.snapshot import draw_offscreen, png_bytes

_WIDTH, _HEIGHT = 216, 116
"""Twice the size that is shown, for dense screens."""
_NICENESS = 10


def thumbnail(file: Path) -> tuple[bytes, dict[Path, Stamp]]:
    """A PNG, and the models' files that went into it. No script is run. Raises SceneError."""
    meshes = MeshLibrary(file.parent)
    if file.suffix.lower() in MESH_SUFFIXES:
        meshes.mesh(file.name)
        scene = Scene([Slot("model", components=(Visual(mesh=file.name),))], folder=file.parent)
    else:
        scene = load(file)
        meshes = MeshLibrary(scene.folder)
    render_scene, camera = RenderScene(scene, meshes), Camera()
    table = render_scene.table
    for mode in (ViewMode.GAME, ViewMode.EDIT):  # Triggers show only if there is nothing else.
        style = RenderStyle(mode=mode, grid=False, shadows=False, triggers=False)
        palette = Palette(render_scene, style)
        if len(rows := drawn(palette, np.arange(table.count))):
            break
    if len(rows) and np.ptp(corners := table.bounds_corners(rows), axis=0).any():
        camera = camera.framing(corners, _WIDTH / _HEIGHT, 1.15, centred=False)
    return png_bytes(draw_offscreen(palette, View(camera, _WIDTH, _HEIGHT), [])), meshes.stamps


def main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    for line in sys.stdin:
        file, picture = map(Path, json.loads(line))
        try:
            make_folder(picture.parent)
            png, sources = thumbnail(file)
            write_atomically(picture, png)
            write_sources(picture, sources)  # Last, so that it never vouches for an old picture.
            problem = ""
        except (SceneError, MemoryError) as error:
            problem = as_scene_error(error).cause
        print(json.dumps(problem), flush=True)


if __name__ == "__main__":
    main()
