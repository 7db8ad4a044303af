"""Debug drawings of what happens in a frame: contacts, queries and the laser."""

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.transforms import Floats, floats
from tangency.physics.hit import Hit
from tangency.player.user_input import UserView
from tangency.scene.choices import Response
from tangency.simulation.step_log import QueryTrace
from tangency.world.frame import Frame
from tangency_editor.render.camera import View
from tangency_editor.render.debug_draw import DebugDraw, circle
from tangency_editor.render.palette import RESPONSE_COLORS, Rgb, rgb

CONTACT_COLORS = RESPONSE_COLORS | {Response.Block: rgb(0x5CF2FF)}
HIT_COLOR = rgb(0x7CF29A)
MISS_COLOR = rgb(0xC8CCD4)
LASER_COLOR = rgb(0xFF4A5E)
LINGER_SECONDS = 1.5
"""How long a query stays on show after it was last made."""
_NORMAL_PIXELS = 36
_MOST_SPHERES = 200
"""Each sphere costs three circles in Python, so only this many are drawn."""


class RecentQueries:
    """The queries to draw. One made for a single step would only flicker, so it lingers."""

    def __init__(self) -> None:
        self.shown: tuple[QueryTrace, ...] = ()
        self._last: tuple[QueryTrace, ...] = ()
        self._lingering: tuple[QueryTrace, ...] = ()
        self._since = 0.0

    def follow(self, frame: Frame) -> None:
        if len(frame.queries) < len(self._last):
            self._lingering, self._since = tuple({*self._last} - {*frame.queries}), frame.time
        if not 0 <= frame.time - self._since < LINGER_SECONDS:
            self._lingering = ()
        self._last = frame.queries
        self.shown = frame.queries + self._lingering


def _draw_normals(
    debug_draw: DebugDraw, view: View, points: ArrayLike, normals: ArrayLike, color: Rgb
) -> None:
    """Dots with their normals, of the same size on the screen however far away they are."""
    starts = floats(points).reshape(-1, 3)
    if not len(starts):
        return
    camera = view.camera
    depths = np.full(len(starts), camera.distance) if camera.orthographic else view.depth(starts)
    crowded = len(starts) > 200
    lengths = (
        depths * 2 * camera.tan_half_fov / view.height * _NORMAL_PIXELS / (3 if crowded else 1)
    )
    ends = starts + floats(normals).reshape(-1, 3) * lengths[:, None]
    debug_draw.lines(starts, ends, color, 1 if crowded else 2)
    debug_draw.dots(starts, color, 3 if crowded else 8)


def draw_contacts(view: View, frame: Frame) -> DebugDraw:
    debug_draw, touches = DebugDraw(), frame.touches
    for response, chosen in ((Response.Block, touches.blocks), (Response.Overlap, ~touches.blocks)):
        draw_contact_points(
            debug_draw, view, touches.points[chosen], touches.normals[chosen], response
        )
    return debug_draw


def draw_contact_points(
    debug_draw: DebugDraw, view: View, points: ArrayLike, normals: ArrayLike, response: Response
) -> None:
    # Which of a pair comes first is arbitrary, and a normal that points up is easier to read.
    either = floats(normals).reshape(-1, 3)
    upward = np.where(either[:, 1:2] < -0.01, -either, either)
    _draw_normals(debug_draw, view, points, upward, CONTACT_COLORS[response])


def draw_queries(view: View, queries: tuple[QueryTrace, ...]) -> DebugDraw:
    """Each query as far as it got, with its hit."""
    debug_draw = DebugDraw(occluded_opacity=0.35)
    hits = [(query, query.hit) for query in queries if query.hit]
    misses = [query for query in queries if not query.hit]
    debug_draw.lines([q.start for q in misses], [q.end for q in misses], MISS_COLOR, 1.5, 0.7)
    stops = [_stop(query, hit) for query, hit in hits]
    debug_draw.lines([query.start for query, _ in hits], stops, HIT_COLOR, 2)
    points, normals = [hit.point for _, hit in hits], [hit.normal for _, hit in hits]
    _draw_normals(debug_draw, view, points, normals, HIT_COLOR)
    for query in [query for query in queries if query.radius][:_MOST_SPHERES]:
        centre = _stop(query, query.hit) if query.hit else query.end
        for axis in np.eye(3):
            ring = circle(centre, axis, query.radius, 32)
            debug_draw.path(ring, HIT_COLOR if query.hit else MISS_COLOR, 1.5)
    return debug_draw


def draw_laser(view: View, user: UserView) -> DebugDraw:
    """The beam, and a ring and a normal where it lands."""
    debug_draw, start = DebugDraw(occluded_opacity=0.15), floats(user.eye)
    if np.linalg.norm(start - view.camera.eye) < 0.1:  # Seen end on, a beam would be a dot.
        start = start + floats((0.16, -0.16, -0.25)) @ view.camera.axes
    debug_draw.lines(start, user.laser_end, LASER_COLOR, 1.5, 0.55 if user.laser_hit else 0.25)
    if hit := user.laser_hit:
        size, normal = view.pixel_size(hit.point), floats(hit.normal)
        spot = floats(hit.point) + normal * size * 2
        debug_draw.path(circle(spot, normal, size * 11, 24), LASER_COLOR, 1.5)
        debug_draw.lines(spot, spot + normal * size * 22, LASER_COLOR, 1.5)
        debug_draw.lines(spot, spot, LASER_COLOR, 6)
    else:
        debug_draw.lines(user.laser_end, user.laser_end, LASER_COLOR, 4)
    return debug_draw


def _stop(query: QueryTrace, hit: Hit) -> Floats:
    """Where a ray, or the centre of a swept sphere, is when it hits."""
    return floats(hit.point) + floats(hit.normal) * query.radius
