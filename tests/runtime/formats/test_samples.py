"""Real files, opened as scenes."""

import numpy as np
import pytest

import tangency
from tangency import Box, Capsule, ConvexHull, Cylinder, Mesh, Sphere, Visual
from tangency.formats.mesh_files import MESH_SUFFIXES, read_mesh
from tangency.formats.opening import opened
from tangency.geometry.transforms import compose, transform_points
from tangency.scene.placement import world_matrix
from tests.samples import sample


def scene_of(name):
    with opened(sample(name)) as imported:
        return imported.scene


def test_every_sample_runs_and_is_drawn_where_its_file_says():
    paths = [path for path in sample("").rglob("*") if path.suffix in MESH_SUFFIXES]
    assert paths
    for path in paths:
        with opened(path) as model, tangency.World(model.scene) as world:
            world.step(5)
        assert model.scene.collider_slots and not world.faults, path
        drawn = [
            transform_points(world_matrix(model.scene, id), model.meshes.mesh(visual.mesh).vertices)
            for id, slot in model.scene.slots.items()
            if (visual := slot.enabled(Visual)) and visual.mesh
        ]
        if drawn:
            points = np.concatenate(drawn)
            assert np.allclose([points.min(axis=0), points.max(axis=0)], read_mesh(path).bounds)


def test_the_seven_shapes_rest_at_the_heights_that_they_imply():
    scene = scene_of("physics/khr/blender45_khr060_seven_shapes.glb")
    model = sample("physics/khr/blender45_khr060_seven_shapes.glb")
    expected = {"BOX": 1, "SPHERE": 1, "CAPSULE": 1.5, "CYLINDER": 1, "CONE": 1}
    with tangency.World(scene) as world:
        world.step(600)
        for name, height in expected.items():
            assert world.slot(*world.find(name)).position[1] == pytest.approx(height, abs=0.01), (
                name
            )
        for index in (6, 7):  # These may roll over, and then their lowest corner is on the floor.
            slot = world.slot(f"node{index}")
            matrix = compose(slot.position, slot.rotation, slot.scale)
            corners = transform_points(matrix, read_mesh(model, f"mesh={index}").vertices)
            assert corners[:, 1].min() == pytest.approx(0, abs=0.01)
        assert all(np.abs(world.slot(each).velocity).max() < 0.01 for each in scene.slots)


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("shapes/default_box", [Box()]),
        ("shapes/sphere_collider", [Sphere(0.5)]),
        ("shapes/capsule_collider", [Capsule(2, 0.5)]),
        ("godot_dialect/capsule_collider", [Capsule(2, 0.5)]),
        ("shapes/cylinder_collider", [Cylinder(2, 0.5)]),
        ("godot_dialect/cylinder_collider", [Cylinder(2, 0.5)]),
        ("shapes/convex/convex_hull_only", [ConvexHull("convex_hull_only.gltf#mesh=0")]),
        ("shapes/trimesh/concave_trimesh", [Mesh("concave_trimesh.gltf#mesh=0")]),
        ("complex/static_compound_collider", [Box((1, 2, 3))]),
        ("basic/compound_trigger", [Box((3, 1, 1)), Box((1, 3, 1)), Box((3, 1, 1))]),
    ],
)
def test_omi_samples_have_their_shapes(name, shapes):
    scene = scene_of(f"physics/omi/{name}.gltf")
    colliders = list(map(scene.collider, scene.collider_slots))
    assert [each.shape for each in colliders] == shapes
    assert {each.is_trigger for each in colliders} == {"trigger" in name}


def test_the_balls_settle_on_the_floor_of_their_pit():
    scene = scene_of("physics/omi/complex/ball_pit.gltf")
    with tangency.World(scene) as world:
        world.step(120)
        heights = world.positions([f"node{number}" for number in range(10, 23, 3)])[:, 1]
    assert heights == pytest.approx([0.05 + 0.5] * 5, abs=0.01)
