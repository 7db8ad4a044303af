"""What drawing costs. The camera turns in every frame, so nothing can be reused.

`python -m tests.benchmarks.drawing frames` times whole frames with no window, on a graphics card
if there is one. It needs no Qt, pybullet or pytest.
"""

import json
import sys
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace
from OpenGL import GL

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.primitives import sphere_mesh
from tangency.scene.components import Collider, Visual
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.headless import OffscreenTarget, headless_context
from tangency_editor.render.palette import Palette, RenderStyle
from tangency_editor.render.picking import framing
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.render.renderer import Renderer
from tests.art import squares_gltf, textured, write_image
from tests.benchmarks.table import Row, against

SIZE = 1280, 720
MIXED = Box(), Sphere(), Capsule(1.5, 0.4), Cylinder(), Cone()


def field(colliders, shapes=MIXED[:1]):
    side = round(colliders**0.5)
    return Scene(
        Slot(
            f"s{i}",
            position=(i % side * 2.0 - side, 0.5, i // side * 2.0 - side),
            components=(Collider(id=f"c{i}", shape=shapes[i % len(shapes)]),),
        )
        for i in range(colliders)
    )


def textured_field(count, folder):
    """Five models of 140 triangles, each with a texture. One is cut out, and one is blended."""
    ball, models = sphere_mesh(0.5, 14), []
    points = ball.corners.reshape(-1, 3)
    for number, mode in enumerate(("OPAQUE", "OPAQUE", "OPAQUE", "MASK", "BLEND")):
        image = f"{number}.png"
        write_image(folder / image, np.random.default_rng(number).integers(256, size=(64, 64, 4)))
        arrays = {"POSITION": points, "NORMAL": points * 2, "TEXCOORD_0": points[:, :2] + 0.5}
        document = squares_gltf(textured(alphaMode=mode), image=image, **arrays)
        del document["meshes"][0]["primitives"][0]["mode"]
        (folder / f"{number}.gltf").write_text(json.dumps(document))
        models.append((Visual(mesh=f"{number}.gltf"),))
    slots = enumerate(field(count).slots.values())
    return Scene((replace(each, components=models[i % 5]) for i, each in slots), folder=folder)


def typical_seconds(job, repeats, clock=perf_counter):
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = clock()
        job()
        times.append(clock() - start)
    return median(times[1:])


@contextmanager
def draw_calls_skipped():
    """In software a draw call does the card's work in the caller's thread. That is not Python's."""
    with ExitStack() as stack:
        for name in ("Arrays", "Elements", "ArraysInstanced", "ElementsInstanced"):
            stack.enter_context(patch.object(GL, f"glDraw{name}", lambda *_: None))
        stack.enter_context(patch.object(GL, "glClear", lambda *_: None))
        yield


def paint(widget):
    widget.makeCurrent()
    widget.paintGL()


def python_and_whole(turn, repeats):
    """The seconds that Python spends on a frame, and those until the picture is finished."""
    with draw_calls_skipped():
        python = typical_seconds(turn, repeats, thread_time)
    return python, typical_seconds(lambda: (turn(), GL.glFinish()), min(repeats, 10))


def drawing(colliders=10_000):
    import pyqtgraph.opengl as peer
    from PySide6.QtTest import QTest

    from tangency.geometry.primitives import box_mesh
    from tangency_editor.document.document import Document
    from tangency_editor.viewport.panel import ViewportPanel
    from tests.benchmarks.windows import application, editor, shown

    application()
    scene = field(colliders)
    with shown(ViewportPanel(Document(scene)), *SIZE) as panel:

        def turn_ours():
            panel.presenter.set_camera(panel.presenter.camera.orbited(0.1, 0))
            panel.refresh()
            paint(panel.canvas)

        ours, distance = python_and_whole(turn_ours, 100), panel.presenter.camera.distance

    box = box_mesh((1, 1, 1))
    mesh = peer.MeshData(box.vertices, box.triangles)
    with shown(peer.GLViewWidget(), *SIZE) as widget:
        widget.setCameraPosition(distance=distance * 1.3)
        for slot in scene.slots.values():
            item = peer.GLMeshItem(meshdata=mesh, smooth=False, shader="shaded")
            item.translate(slot.position[0], slot.position[2], slot.position[1])
            widget.addItem(item)
        theirs = python_and_whole(lambda: (widget.orbit(0.1, 0), paint(widget)), 3)
    name = "pyqtgraph.opengl"
    yield against("Drawing 10,000 colliders, Python time", ours[0], theirs[0], 1 / 200, name)
    yield against("  the whole frame", ours[1], theirs[1], None, name)

    with editor() as (ui, _):
        ui.document.open(scene)
        ui.select("s0")
        QTest.qWait(2000)
        canvas = ui.workspace.viewport.canvas
        before = canvas.frames_drawn
        QTest.qWait(3000)
        yield Row("  frames that an idle editor draws in 3 s", canvas.frames_drawn - before, 0, "")


def frame_costs(renderer, scene):
    start = perf_counter()
    palette = Palette(RenderScene(scene, MeshLibrary(scene.folder)), RenderStyle())
    overview = framing(palette, View(Camera(), *SIZE))
    renderer.draw(palette, View(overview, *SIZE))
    GL.glFinish()
    first, turns = perf_counter() - start, count()

    def turning(camera):
        def turn():
            renderer.draw(palette, View(camera.orbited(next(turns) / 10, 0), *SIZE))
            GL.glFinish()

        return typical_seconds(turn, 30)

    return first, turning(overview), turning(Camera())


def frames():
    with (
        headless_context(),
        closing(Renderer()) as renderer,
        closing(OffscreenTarget(*SIZE)),
        TemporaryDirectory() as folder,
    ):
        device = GL.glGetString(GL.GL_RENDERER).decode()
        mixed, models = partial(field, shapes=MIXED), partial(textured_field, folder=Path(folder))
        for make in (mixed, models):  # Drivers finish compiling shaders on first use.
            frame_costs(renderer, make(10))
        for what, make, counts in (
            ("mixed colliders", mixed, (10_000, 100_000)),
            ("textured models", models, (1_000, 10_000)),
        ):
            for each in counts:
                first, overview, close = (x * 1000 for x in frame_costs(renderer, make(each)))
                detail = f"{close:.1f} ms close up, {first:.0f} ms the first, on {device}"
                yield Row(f"ms a 720p frame of {each:,} {what}", overview, None, detail)


BENCHMARKS = [drawing, frames]

if __name__ == "__main__":
    for each in BENCHMARKS:
        if each.__name__ in (sys.argv[1:] or ["frames"]):
            print(*each(), sep="\n")
