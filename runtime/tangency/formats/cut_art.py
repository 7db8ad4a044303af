"""Takes holes out of a render mesh. What is left keeps its normals, UVs and materials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tangency.formats.render_mesh import RenderMesh, RenderPrimitive
from tangency.geometry.booleans import traced_difference
from tangency.geometry.mesh import TriangleMesh, weld
from tangency.geometry.transforms import Floats, Ints, lengths, normalised


def art_left(art: RenderMesh, cutters: Sequence[TriangleMesh]) -> RenderMesh | None:
    """None if nothing is taken out. A hole's sides look like the middle of the largest triangle."""
    if (made := traced_difference(art.joined, cutters)) is None:
        return None
    left, sources = made
    a, b, c = art.joined.corners.transpose(1, 0, 2)
    is_side = sources < 0
    sources = np.where(is_side, lengths(np.cross(b - a, c - a)).argmax(), sources)
    weights = _barycentric(art.joined.corners[sources], left.corners)
    weights[is_side] = 1 / 3
    pieces, start = [], 0
    for whole in art.primitives:
        rows = np.flatnonzero((sources >= start) & (sources < start + len(whole.triangles)))
        if len(rows):
            corners = whole.triangles[sources[rows] - start]
            piece = _piece(whole, corners, weights[rows], left.corners[rows])
            if piece.normals is not None:
                sides = rows[is_side[rows]]
                piece.normals[is_side[rows].repeat(3)] = left.normals[sides].repeat(3, axis=0)
            pieces.append(_welded(piece))
        start += len(whole.triangles)
    return RenderMesh(tuple(pieces))


def _barycentric(triangles: Floats, points: Floats) -> Floats:
    """For three points in each triangle, the weights of its corners."""
    origins = triangles[:, :1]
    along = (points - origins) @ np.linalg.pinv(triangles[:, 1:] - origins)
    return np.concatenate([1 - along.sum(axis=2, keepdims=True), along], axis=2)


def _piece(
    whole: RenderPrimitive, corners: Ints, weights: Floats, points: Floats
) -> RenderPrimitive:
    normals, uvs, colors = (
        None if each is None else (weights @ each[corners]).reshape(-1, each.shape[1])
        for each in (whole.normals, whole.uvs, whole.colors)
    )
    return RenderPrimitive(
        points.reshape(-1, 3),
        np.arange(corners.size).reshape(-1, 3),
        None if normals is None else normalised(normals),
        uvs,
        None if colors is None else colors.clip(0, 1),
        whole.material,
    )


def _welded(piece: RenderPrimitive) -> RenderPrimitive:
    columns = [x for x in (piece.vertices, piece.normals, piece.uvs, piece.colors) if x is not None]
    first, labels = weld(np.hstack(columns).round(9))
    return replace(piece, triangles=first[labels][piece.triangles]).only(slice(None))
