"""A door or a window that is being dragged out on a wall. No widgets."""

from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Floats
from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.operations import blockout
from tangency_editor.operations.blockout import Volume
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.operations.hierarchy import reparent_edits
from tangency_editor.render.camera import Ray
from tangency_editor.render.palette import Palette, RenderPass
from tangency_editor.render.picking import nearest_opaque, picks_along, ray_mesh_hit
from tangency_editor.viewport.sketches import Sketch
from tangency_editor.viewport.surfaces import UP, Surface

DOOR_SILL = 0.5
"""Metres. An opening that starts no higher than this above the floor is taken down to it."""
_OVERCUT = 0.1
"""Metres that a cutout stands out from each face, so that it survives a thicker wall."""
_THICKEST_LINING = 1.0
"""Metres. What stands against the back of a wall is cut too, if it is no thicker than this."""
_GAP = 0.01


class _Wall(NamedTuple):
    """`low` and `high` bound it along the sketch's axes, and across it where it was pressed."""

    slot: str
    low: Floats
    high: Floats


class CutoutSketch(Sketch):
    """`surface` is on the grid, and `pressed` is the point of the wall that was really pressed."""

    has_height = False

    def __init__(self, surface: Surface, pressed: Floats, palette: Palette) -> None:
        super().__init__(surface)
        self.name = "Cutout"
        self._palette = palette
        self._walls = self._walls_behind(pressed)
        self._low, self._high = self._walls[0].low, self._walls[0].high

    @property
    def volume(self) -> Volume:
        return self._through(self._cut_walls())

    def stretch_to(self, point: Floats, step: float, least: float) -> None:
        super().stretch_to(point, step, least)
        dragged, wall = super().volume, self._walls[0]
        low, high = np.maximum(dragged.low, wall.low), np.minimum(dragged.high, wall.high)
        # Dragged off the wall's edge, it keeps its size and cuts nothing.
        self._low, self._high = np.where(
            high - low > _GAP, (low, high), (dragged.low, dragged.high)
        )
        if self.surface.axis != 1:
            floor = max(self._floor_level(), wall.low[1])
            is_door = self._low[1] - floor <= DOOR_SILL + 1e-6 and self._high[1] - floor > _GAP
            self._low[1] = floor if is_door else self._low[1]
            self.name = "Door" if is_door else "Window"

    def dimensions(self) -> dict[int, str]:
        return {axis: "" for axis in range(3) if axis != self.surface.axis}

    def preview(self) -> Scene:
        return blockout.box(self.volume)

    def add_to(self, document: Document) -> None:
        label, added = f"Add {self.name}", []
        with document.transaction(label):
            for wall in self._cut_walls():
                insert_fragment(document, label, blockout.cutout(self._through([wall]), self.name))
                added.append(document.selection.ids[0])
                document.apply(label, *reparent_edits(document, added[-1], wall.slot))
        document.selection.clear()  # So that the outliner opens the branch that they moved to.
        document.selection.set(reversed(added))

    def _cut_walls(self) -> list[_Wall]:
        """The wall that was pressed, and those behind it that the whole opening lies within."""
        sides = list(self.dimensions())
        first, *others = self._walls
        return [first] + [
            each
            for each in others
            if ((each.low - _GAP <= self._low) & (self._high <= each.high + _GAP))[sides].all()
        ]

    def _through(self, walls: list[_Wall]) -> Volume:
        low, high, axis = self._low.copy(), self._high.copy(), self.surface.axis
        low[axis] = min(each.low[axis] for each in walls) - _OVERCUT
        high[axis] = max(each.high[axis] for each in walls) + _OVERCUT
        return Volume(self.axes, low, high)

    def _floor_level(self) -> float:
        """Of what lies below the middle of the opening, just in front of the wall."""
        middle = (self._low + self._high) / 2
        middle[self.surface.axis] = self.axes[self.surface.axis] @ self.surface.point
        start = middle @ self.axes + self.surface.normal * _GAP
        floor = nearest_opaque(self._palette, Ray(start, -UP))
        return float(self.axes[1] @ floor.point) if floor else -np.inf

    def _walls_behind(self, pressed: Floats) -> list[_Wall]:
        """Rooms that are side by side have two walls between them, and a door needs both cut."""
        row, inward = self.surface.row, -self.surface.normal
        assert row is not None
        walls = [self._wall(row, pressed)]
        for pick in picks_along(self._palette, Ray(pressed - inward * _GAP, inward)):
            if pick.distance > sum(map(self._thickness, walls)) + 2 * _GAP:
                break
            if pick.render_pass is RenderPass.OPAQUE and all(it.slot != pick.slot for it in walls):
                wall = self._wall(pick.row, pick.point)
                if not pick.from_inside and self._thickness(wall) <= _THICKEST_LINING:
                    walls.append(wall)
        return walls

    def _wall(self, row: int, entry: Floats) -> _Wall:
        render_scene, inward = self._palette.render_scene, -self.surface.normal
        mesh, axis = render_scene.mesh(row), self.surface.axis
        ray = Ray(entry + inward * 1e-5, inward)
        back = ray_mesh_hit(mesh, ray)
        vertices = mesh.vertices @ self.axes.T
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        faces = entry, ray.at(back[0]) if back else entry
        low[axis], high[axis] = sorted(float(self.axes[axis] @ each) for each in faces)
        return _Wall(render_scene.table.slot_ids[row], low, high)

    def _thickness(self, wall: _Wall) -> float:
        return float((wall.high - wall.low)[self.surface.axis])
