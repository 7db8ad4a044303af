import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from tangency.geometry.transforms import from_euler
from tangency.rules.traits import subject_of
from tangency.scene.choices import ColliderType
from tangency.scene.components import Body, Collider, Cutout, Mover, Visual
from tangency.scene.edits import AddSlots, RemoveSlots, SetField, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.placement import world_matrix
from tangency.scene.shapes import Box, Capsule, Mesh, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.batches import POINT_LOD, sort_into_batches
from tangency_editor.render.camera import Camera, Ray, View
from tangency_editor.render.models import FINEST_LOD
from tangency_editor.render.palette import (
    RESPONSE_COLORS,
    TYPE_COLORS,
    Overlay,
    Palette,
    RenderStyle,
)
from tangency_editor.render.picking import framing, picks_along, slots_within
from tests.editor.render.builders import (
    ACTIVE,
    NOTCH,
    TRIGGER,
    collider_slot,
    edit,
    frame_of,
    palette_of,
)

VIEW = View(Camera((0, 0, 0), 0, 0, 10), 800, 600)


def random_edit(scene, rng):
    ids = list(scene.slots)
    new_id = f"s{rng.getrandbits(40)}"
    kinds = [
        Body(),
        Mover(),
        Visual(color=(1, 0, 0)),
        Visual(shape=Sphere()),
        Collider(shape=Mesh(NOTCH)),
        Collider(),
        Collider(shape=Box((5, 5, 5))),
        Cutout(shape=Box((2, 9, 2))),
    ]
    components = tuple(rng.sample(kinds, rng.randrange(4)))
    vector = tuple(rng.uniform(0.5, 2) * rng.choice((1, -1)) for _ in range(3))
    if len(ids) < 6:
        return AddSlots(
            (Slot(new_id, parent=rng.choice([None, *ids]), position=vector, components=components),)
        )
    slot = rng.choice(ids)
    return rng.choice(
        [
            RemoveSlots((slot,)),
            SetField(slot, ("parent",), rng.choice([None, *ids])),
            SetField(slot, ("parent",), rng.choice(ids)),
            SetField(slot, (rng.choice(("position", "scale")),), vector),
            SetField(slot, ("rotation",), tuple(from_euler(np.array(vector) * 40).tolist())),
            SetField(slot, ("active",), rng.random() < 0.6),
            SetField(slot, ("components",), components),
        ]
    )


def instances_of(render_scene, slot_id):
    rows = render_scene.rows([slot_id])
    materials = [render_scene.material_keys[each] for each in render_scene.table.materials[rows]]
    sizes = [
        len(render_scene.models.model(each).mesh.triangles)
        for each in render_scene.table.models[rows]
    ]
    return materials, sizes, render_scene.table.records["color"][rows].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_a_render_scene_that_follows_edits_matches_one_built_afresh(seed):
    rng, render_scene = random.Random(seed), palette_of().render_scene
    for _ in range(60):
        batch = []
        for _ in range(rng.randint(1, 4)):
            batch.append(random_edit(render_scene.scene, rng))
            try:
                apply_edit(render_scene.scene, batch[-1])
            except SceneError:
                batch.pop()
        render_scene.apply(batch)
        fresh = palette_of(*render_scene.scene.slots.values()).render_scene
        assert render_scene.movers == fresh.movers
        assert render_scene.table.material_uses[1:].sum() == fresh.table.material_uses[1:].sum()
        for slot_id in render_scene.scene.slots:
            assert instances_of(render_scene, slot_id) == instances_of(fresh, slot_id)
            assert np.allclose(
                render_scene.world_matrix(slot_id), world_matrix(render_scene.scene, slot_id)
            )


def test_spawning_and_destroying_does_not_grow_the_table():
    palette = palette_of(collider_slot("a"))
    for count in range(200):
        edit(palette, AddSlots((collider_slot(f"n{count}"),)))
        edit(palette, RemoveSlots((f"n{count}",)))
    assert palette.render_scene.table.count == 2


def test_a_frame_moves_slots_and_an_earlier_frame_puts_them_back():
    palette = palette_of(collider_slot("a", (1, 0, 0)), collider_slot("b", (2, 0, 0)))
    render_scene = palette.render_scene
    render_scene.show(frame_of({"a": (1, 5, 0), "gone": (0, 0, 0)}))
    edit(
        palette,
        SetField("a", ("components", 0, "shape"), Sphere()),
        AddSlots((collider_slot("c", (0, 1, 0), parent="a"),)),
    )
    assert render_scene.world_matrices("abc")[:, :3, 3].tolist() == [
        [1, 5, 0],
        [2, 0, 0],
        [1, 6, 0],
    ]
    render_scene.show(frame_of({"b": (7, 0, 0)}))
    assert render_scene.world_matrices("ab")[:, :3, 3].tolist() == [[1, 0, 0], [7, 0, 0]]


def test_a_frame_touches_only_what_has_moved_since_the_last():
    render_scene = palette_of(collider_slot("a"), collider_slot("b")).render_scene
    render_scene.show(frame_of({"a": (1, 0, 0), "b": (2, 0, 0)}))
    render_scene.table.take_changes()
    render_scene.show(frame_of({"a": (1, 0, 0), "b": (3, 0, 0)}))
    assert render_scene.table.take_changes().tolist() == render_scene.rows(["b"]).tolist()


def test_instances_out_of_view_are_culled_and_far_ones_are_coarse():
    places = {
        "near": (0, 0, 8),
        "mid": (0, 0, -50),
        "far": (0, 0, -5000),
        "behind": (0, 0, 20),
        "aside": (30, 0, 0),
    }
    palette = palette_of(
        *(collider_slot(name, at, Sphere()) for name, at in places.items()),
        collider_slot("edge", (8, 0, 0), Box((5, 1, 1))),
    )
    rows, batches, _ = sort_into_batches(palette, VIEW.matrix, VIEW.height)
    details = {palette.render_scene.table.slot_ids[rows[each.start]]: each.lod for each in batches}
    assert details == {"near": FINEST_LOD, "mid": 1, "far": POINT_LOD, "edge": FINEST_LOD}


def ray_along_z(x, y):
    return Ray(np.array((x, y, 10.0)), np.array((0, 0, -1.0)))


def test_picking_hits_all_that_is_drawn_nearest_first():
    palette = palette_of(
        collider_slot("solid", (0, 0, -2), collider={"ignore_raycasts": True}),
        collider_slot("zone", (0, 0, 2), collider={"type": TRIGGER}),
        collider_slot("none", (0, 0, 4), collider={"type": ColliderType.NoCollision}),
        Slot("visual", components=(Visual(shape=Box()),)),
        Slot("empty"),
    )
    picks = list(picks_along(palette, ray_along_z(0, 0)))
    assert [(pick.slot, pick.distance) for pick in picks] == [
        ("none", 5.5),
        ("zone", 7.5),
        ("visual", 9.5),
        ("solid", 11.5),
    ]
    assert picks[0].normal.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("shape", "x", "y", "hit"),
    [
        (Sphere(1), 0.69, 0.69, True),
        (Sphere(1), 0.72, 0.72, False),
        (Capsule(4, 1), 0.95, 0.95, True),
        (Capsule(4, 1), 0.1, 1.95, True),
        (Capsule(4, 1), 0.8, 1.8, False),
        (Mesh(NOTCH), 0, 0.6, False),
        (Mesh(NOTCH), 0.1, -0.6, True),
    ],
)
def test_picking_uses_the_exact_shape(shape, x, y, hit):
    assert (
        bool(list(picks_along(palette_of(collider_slot("a", shape=shape)), ray_along_z(x, y))))
        == hit
    )


def test_a_rectangle_takes_what_is_hidden_but_not_what_is_behind_the_camera():
    palette = palette_of(
        collider_slot("a"),
        collider_slot("b", (0, 0, -5)),
        collider_slot("c", (3, 0, 0)),
        collider_slot("d", (0, 0, 30)),
    )
    assert slots_within(palette, VIEW, (450, 350), (350, 250)) == ["a", "b"]


@pytest.mark.parametrize("orthographic", [False, True])
def test_framing_shows_the_level_and_not_its_kill_zone(orthographic):
    zone = collider_slot("zone", (0, -9, 0), Box((900, 1, 900)), collider={"type": TRIGGER})
    palette = palette_of(collider_slot("a", (20, 0, 0)), collider_slot("b", (40, 5, -30)), zone)
    view = View(Camera(orthographic=orthographic), 800, 600)
    pixels = View(framing(palette, view), 800, 600).project([(20, 0, 0), (40, 5, -30)])
    assert ((pixels > 0) & (pixels < (800, 600))).all()
    assert np.linalg.norm(pixels[0] - pixels[1]) > 400


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_pixels_ray_projects_back_to_it(orthographic):
    view = View(Camera((1, 2, 3), 70, -40, 9, orthographic), 800, 600, 2.0)
    assert view.project(view.ray((123, 456)).at(400)) == pytest.approx((123, 456))


def test_the_legend_counts_colliders_under_each_overlay():
    render_scene = palette_of(
        collider_slot("ball", (0, 0, 0), None, Body(), collider={"type": ACTIVE, "group": "Balls"}),
        collider_slot("wall"),
        collider_slot("ghost", collider={"profile": "Engine.IgnoreAll"}),
        collider_slot("zone", collider={"type": TRIGGER}),
    ).render_scene

    def legend(overlay, **style):
        return Palette(render_scene, RenderStyle(overlay, **style)).legend()

    def counts(overlay):
        return Counter({entry.name: entry.colliders for entry in legend(overlay)})

    assert counts(Overlay.TYPE) == {"Static": 2, "Active": 1, "Trigger": 1}
    assert counts(Overlay.PROFILE) == {"Engine.WorldStatic": 3, "Engine.IgnoreAll": 1}
    assert counts(Overlay.GROUP) == {"Default": 3, "Balls": 1}
    palette = Palette(
        render_scene,
        RenderStyle(Overlay.RESPONSE, subject=subject_of(render_scene.scene, "ball.c")),
    )
    tints = palette.texels[
        render_scene.table.materials[render_scene.rows(["wall", "zone", "ghost"])], :3
    ]
    assert np.allclose(tints, [RESPONSE_COLORS[each] for each in ("Block", "Overlap", "Ignore")])


# Approximate simulations of each kind of colour blindness, for linear RGB.
COLOR_VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.11, 0.89, 0], [0.11, 0.89, 0], [0, 0, 1]],
    "deuteranopia": [[0.29, 0.71, 0], [0.29, 0.71, 0], [-0.02, 0.02, 1]],
    "tritanopia": [[1, 0.14, -0.14], [0, 0.86, 0.14], [0, 0.86, 0.14]],
}


@pytest.mark.parametrize("vision", COLOR_VISION)
@pytest.mark.parametrize("colors", [TYPE_COLORS, RESPONSE_COLORS])
def test_colours_stay_apart_for_colour_blind_people(vision, colors):
    seen = {
        name: np.clip(COLOR_VISION[vision] @ np.array(color) ** 2.2, 0, 1) ** (1 / 2.2)
        for name, color in colors.items()
    }
    assert (
        min((np.linalg.norm(seen[a] - seen[b]), a, b) for a, b in combinations(seen, 2))[0] > 0.14
    )
