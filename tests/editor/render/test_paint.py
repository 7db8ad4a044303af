import numpy as np
import pytest

from tangency.playtesting.report import Paint
from tangency_editor.render.camera import Camera, Ray, View
from tangency_editor.render.labels import Label, label_boxes
from tangency_editor.render.paint import tiles_of


def cells_on(height, side=8):
    """One in each half-metre square, off its centre, as a search leaves them."""
    x, z = np.mgrid[:side, :side].reshape(2, -1) * 0.5 + 0.1
    return np.column_stack([x, height(x, z), z, np.zeros(len(x))])


def test_tiles_lie_in_a_slope_and_stay_flat_beside_a_step():
    ramp = tiles_of(cells_on(lambda x, z: 0.6 * x - 0.3 * z), 0.5).rows
    assert ramp[:, 3:5] == pytest.approx(np.tile((0.6, -0.3), (64, 1)))
    assert ramp[:, 1] == pytest.approx(0.6 * ramp[:, 0] - 0.3 * ramp[:, 2])
    assert not tiles_of(cells_on(lambda x, z: 0.4 * (x > 2)), 0.5).rows[:, 3:5].any()


def test_each_floor_has_its_own_tile_with_the_worst_paint_and_a_ray_finds_the_nearest():
    low, high = cells_on(lambda x, z: 0 * x), cells_on(lambda x, z: 0 * x + 3)
    tiles = tiles_of(np.vstack([low, high, (0.2, 0.01, 0.2, Paint.NO_WAY_BACK)]), 0.5)
    assert np.bincount(tiles.rows[:, 5].astype(int)).tolist() == [127, 0, 1]
    down = Ray(np.array((1.1, 10, 1.4)), np.array((0, -1, 0)))
    assert tiles.under(down, 100) == (1.25, 3, 1.25)
    assert tiles.under(down, 5) is None


def test_labels_of_one_place_do_not_cover_each_other_and_one_behind_is_left_out():
    view = View(Camera(), 640, 400)
    places = (0, 0, 0), (0, 0, 0), tuple(view.camera.eye * 2)
    first, second, behind = label_boxes(view, [Label(p, "", ()) for p in places], [(40, 16)] * 3)
    assert second.top + second.height <= first.top
    assert behind is None
