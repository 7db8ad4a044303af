"""A renderer with real OpenGL and no window, and the views that tests of pixels use."""

from contextlib import closing

from tangency_editor.render.camera import Camera, View
from tangency_editor.render.headless import OffscreenTarget, headless_context
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.renderer import Renderer
from tests.editor.render.builders import palette_of

SIZE = 200
PIXELS_A_METRE = 40
FRONT = View(Camera((0, 0, 0), 0, 0, 2.5, orthographic=True, field_of_view=90), SIZE, SIZE)
SLANTED = View(Camera((0, 0, 0), 0, -35, 8), SIZE, SIZE)


class OffscreenRenderer:
    """Keeps a context in a thread of its own, where no window's context can displace it."""

    def __init__(self, thread, stack):
        self.run = lambda job, *arguments: thread.submit(job, *arguments).result()
        self.run(stack.enter_context, headless_context())
        self.renderer = stack.enter_context(closing(self.run(Renderer)))
        self.target = stack.enter_context(closing(self.run(OffscreenTarget, SIZE, SIZE, 0)))

    def draw(self, palette, view=FRONT, selected=NO_ROWS, debug_draws=()):
        self.run(self.renderer.draw, palette, view, selected, debug_draws)
        return self.run(self.target.pixels).astype(int)

    def covered(self, *slots, **options):
        """The pixels that some slots change in the front view."""
        palette = palette_of(*slots, grid=False, **options)
        return (self.draw(palette) != self.draw(palette_of(grid=False))).any(axis=-1)


def at(pixels, point, view=FRONT):
    x, y = view.project((*point, 0)[:3]).astype(int)
    return pixels[y, x]
