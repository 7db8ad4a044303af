"""Debug drawings and labels of what a playtest found: findings, routes and misses."""

import math
from collections.abc import Sequence

import numpy as np

from tangency.explaining.explanation import length_in_words
from tangency.geometry.transforms import Vector, as_vector, floats
from tangency.playtesting.report import Finding, Miss
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.labels import Label
from tangency_editor.render.palette import rgb

FINDING_COLOR = rgb(0xFFD23F)
ROUTE_COLOR = rgb(0xFFFFFF)
GAP_COLOR = rgb(0xFF7AB8)
MOST_NUMBERED = 30
"""More numbers than this would hide the level. The other findings have only their dots."""
_OFF_THE_FLOOR = 0, 0.06, 0


def draw_findings(findings: Sequence[Finding]) -> DebugDraw:
    debug_draw = DebugDraw()
    debug_draw.dots([each.position for each in findings], FINDING_COLOR, 9)
    return debug_draw


def finding_labels(findings: Sequence[Finding]) -> list[Label]:
    numbered = enumerate(findings[:MOST_NUMBERED], 1)
    return [Label(each.position, str(number), FINDING_COLOR) for number, each in numbered]


def draw_route(path: Sequence[Vector]) -> DebugDraw:
    debug_draw = DebugDraw(occluded_opacity=0.35)
    if path:
        points = floats(path) + _OFF_THE_FLOOR
        debug_draw.outlined_path(points, ROUTE_COLOR, 2.5)
        debug_draw.dots(points[[0, -1]], ROUTE_COLOR, 7)
    return debug_draw


def draw_miss(miss: Miss) -> list[DebugDraw]:
    """A thin line stands for the user, from its feet on the arc to where the gap begins."""
    gap = DebugDraw()
    if miss.arc:
        feet = min(miss.arc, key=lambda each: math.dist(each, miss.gap[0]))
        gap.path((feet, miss.gap[0]), ROUTE_COLOR, 1.2)
    gap.outlined_path(miss.gap, GAP_COLOR, 3)
    gap.dots(miss.gap, GAP_COLOR, 6)
    return [draw_route(miss.arc), gap]


def miss_label(miss: Miss) -> Label:
    middle = as_vector(np.mean(miss.gap, axis=0))
    return Label(middle, f"{length_in_words(math.dist(*miss.gap))} short", GAP_COLOR)
