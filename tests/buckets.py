"""A concave mesh to turn into convex parts."""

import math

from tangency import InlineMesh

SIDES = 24
OUTLINE = ((0, 0), (0.4, 0), (0.5, 0.8), (0.46, 0.8), (0.365, 0.05), (0, 0.05))
"""Radius and height: along the base, up the outside, and down the inside to a floor 5 cm thick."""


def bucket_mesh(outline=OUTLINE):
    angles = [2 * math.pi * side / SIDES for side in range(SIDES)]
    vertices = [(r * math.cos(a), y, r * math.sin(a)) for r, y in outline for a in angles]
    triangles = []
    for ring in range(len(outline) - 1):
        for side in range(SIDES):
            a, b = ring * SIDES + side, ring * SIDES + (side + 1) % SIDES
            triangles += [(a, a + SIDES, b)] * bool(outline[ring][0])
            triangles += [(b, a + SIDES, b + SIDES)] * bool(outline[ring + 1][0])
    return InlineMesh(tuple(vertices), tuple(triangles))


def write_obj(path, mesh):
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices]
    path.write_text("\n".join(lines + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in mesh.triangles]))
    return path
