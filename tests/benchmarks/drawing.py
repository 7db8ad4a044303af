"""What drawing costs. Run `python -m tests.benchmarks.drawing [peer] [edits] [frames]`.

peer    Python time a frame for 10,000 colliders, beside pyqtgraph.opengl.
edits   The viewport's Python time for an edit and its picture, with 1,000 and 100,000 slots.
frames  Whole frames with no window, on a graphics card if there is one. It needs no Qt.

The camera turns in every frame of `peer` and `frames`, so nothing can be reused.
"""

import os
import sys
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from statistics import median
from time import perf_counter, thread_time
from unittest.mock import patch

from OpenGL import GL

from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.components import Collider
from tangency.scene.edits import AddSlots, SetField
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.headless import Canvas, headless_context
from tangency_editor.render.palette import Palette, Style
from tangency_editor.render.picking import framing, picks_along
from tangency_editor.render.renderer import Renderer
from tangency_editor.render.stage import Stage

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


def milliseconds(job, repeats, clock=perf_counter):
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = clock()
        job()
        times.append(clock() - start)
    return median(times[1:]) * 1000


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


def shown(widget):
    from PySide6.QtTest import QTest

    widget.resize(*SIZE)
    widget.show()
    assert QTest.qWaitForWindowExposed(widget, 120_000)
    QTest.qWait(50)
    return closing(widget)


def viewport(scene):
    from tangency_editor.document.document import Document
    from tangency_editor.viewport.panel import ViewportPanel

    return ViewportPanel(Document(scene))


def peer(colliders=10_000):
    import pyqtgraph.opengl as theirs

    from tangency.geometry.primitives import box_mesh

    scene, results = field(colliders), {}
    with shown(viewport(scene)) as panel:

        def turn_ours():
            panel.presenter.look(panel.presenter.camera.orbited(0.1, 0))
            panel.refresh()
            paint(panel.canvas)

        with draw_calls_skipped():
            results["Tangency"] = [milliseconds(turn_ours, 100, thread_time)]
        results["Tangency"].append(milliseconds(lambda: (turn_ours(), GL.glFinish()), 10))
        distance = panel.presenter.camera.distance

    box = box_mesh((1, 1, 1))
    mesh = theirs.MeshData(box.vertices, box.triangles)
    with shown(theirs.GLViewWidget()) as widget:
        widget.setCameraPosition(distance=distance * 1.3)
        for slot in scene.slots.values():
            item = theirs.GLMeshItem(meshdata=mesh, smooth=False, shader="shaded")
            item.translate(slot.position[0], slot.position[2], slot.position[1])
            widget.addItem(item)

        def turn_theirs():
            widget.orbit(0.1, 0)
            paint(widget)

        with draw_calls_skipped():
            results["pyqtgraph.opengl"] = [milliseconds(turn_theirs, 3, thread_time)]
        results["pyqtgraph.opengl"].append(milliseconds(lambda: (turn_theirs(), GL.glFinish()), 2))
        print(f"Drawing {colliders:,} boxes on {GL.glGetString(GL.GL_RENDERER).decode()}")
    for name, (python, whole) in results.items():
        print(f"  {name:18}{python:9.2f} ms of Python {whole:9.1f} ms in all")
    ratio = results["pyqtgraph.opengl"][0] / results["Tangency"][0]
    print(f"  Python time is {ratio:.0f} times below pyqtgraph.opengl (target: 200)")


def edit_costs(slots):
    """The slot is sunk in a floor, so there is a contact to preview."""
    with draw_calls_skipped(), shown(viewport(field(slots))) as panel:
        document, presenter, turns = panel.document, panel.presenter, count(1)
        presenter.look(Camera())
        floor = Collider(shape=Box((1000, 2, 1000)))
        document.apply("Add", AddSlots((Slot("floor", components=(floor,)),)))

        def select():
            next(picks_along(presenter.palette, presenter.view.ray((640, 360))), None)
            document.selection.set([f"s{next(turns)}"])

        def set_field(*path):
            document.apply(
                "Edit", SetField(document.selection.primary, path, 1 + next(turns) / 9999)
            )

        jobs = {
            "pick and select": select,
            "move": lambda: set_field("position", 1),
            "resize": lambda: set_field("components", 0, "shape", "size", 0),
            "undo": document.undo,
        }
        return {
            name: milliseconds(
                lambda job=job: (job(), panel.refresh(), paint(panel.canvas)), 50, thread_time
            )
            for name, job in jobs.items()
        }


def edits():
    small, large = edit_costs(1000), edit_costs(100_000)
    print(
        "An edit and its picture, in ms of Python, with 1,000 and 100,000 slots (target: 2 times)"
    )
    for name in small:
        print(
            f"  {name:18}{small[name]:7.2f}{large[name]:7.2f}{large[name] / small[name]:7.2f} times"
        )


def frame_costs(renderer, scene):
    start = perf_counter()
    palette = Palette(Stage(scene, MeshLibrary(scene.folder)), Style())
    overview = framing(palette, View(Camera(), *SIZE))
    renderer.draw(palette, View(overview, *SIZE))
    GL.glFinish()
    first, turns = (perf_counter() - start) * 1000, count()

    def turn(camera):
        renderer.draw(palette, View(camera.orbited(next(turns) / 10, 0), *SIZE))
        GL.glFinish()

    return first, milliseconds(lambda: turn(overview), 30), milliseconds(lambda: turn(Camera()), 30)


def frames():
    with headless_context(), closing(Renderer()) as renderer, closing(Canvas(*SIZE)):
        print(f"Frames of {SIZE[0]}x{SIZE[1]} on {GL.glGetString(GL.GL_RENDERER).decode()}, in ms")
        frame_costs(renderer, field(10, MIXED))  # Drivers finish compiling shaders on first use.
        print(f"  {'mixed colliders':18}{'first':>9}{'all seen':>10}{'close up':>10}")
        for colliders in (10_000, 100_000):
            first, overview, close = frame_costs(renderer, field(colliders, MIXED))
            print(f"  {colliders:<18,}{first:9.0f}{overview:10.1f}{close:10.1f}")


def main(names):
    if "frames" in names:
        frames()
    if windowed := [each for each in (peer, edits) if each.__name__ in names]:
        from PySide6.QtWidgets import QApplication

        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            sys.exit("This needs a display: run it under xvfb-run -s '-screen 0 1600x1000x24'.")
        application = QApplication([])
        for each in windowed:
            each()
        application.quit()


if __name__ == "__main__":
    main(sys.argv[1:] or ["peer", "edits", "frames"])
