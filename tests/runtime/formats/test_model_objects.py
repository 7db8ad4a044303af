"""OBJ and STL files that hold several objects, or things that are no triangles."""

import pytest

import tangency
from tangency import Scene, Slot, Visual
from tangency.formats.opening import read_any
from tangency.formats.plain_models import ModelOptions, with_model_options

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def pillar(heading, x):
    """Its one face spans a metre each way from (x, 0, 0)."""
    return f"{heading}\nv {x} 0 0\nv {x + 1} 1 0\nv {x} 1 1\nf -3 -2 -1\n"


def solid(name, x):
    corners = f"vertex {x} 0 0\nvertex {x + 1} 1 0\nvertex {x} 1 1"
    return f"solid {name}\nfacet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet\nendsolid\n"


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("a.obj", pillar("o Left", -3) + pillar("o Right", 3), ["Left", "Right"]),
        ("a.obj", pillar("g Left", -3) + pillar("g a/b #2", 3), ["Left", "a/b #2"]),
        ("a.obj", pillar("o Cube\ng x", -3) + pillar("o Cube\ng x", 3), ["Cube", "Cube2"]),
        ("a.obj", pillar("", -3) + "o Empty\n" + pillar("o Right", 3), ["Unnamed", "Right"]),
        ("a.stl", solid("Left", -3) + solid("Right", 3), ["Left", "Right"]),
    ],
)
def test_fitted_boxes_leave_the_gap_between_two_objects_open(tmp_path, name, text, names):
    (tmp_path / name).write_text(text)
    scene = with_model_options(read_any(tmp_path / name), ModelOptions(colliders="box")).scene
    tangency.save(scene, tmp_path / "a.scene.json")
    assert [scene.slot(each).name for each in scene.children("a")] == names
    with tangency.World(tangency.load(tmp_path / "a.scene.json")) as world:
        hits = [world.raycast((x, 0.5, 5), (0, 0, -1)) for x in (-2.5, 0, 3.5)]
    assert [hit and hit.distance for hit in hits] == [4, None, 4]
    assert tangency.check(scene) == []


@pytest.mark.parametrize(
    ("more", "note"),
    [
        ("f 1 2\n", "Faces with under three corners are left out: line 5"),
        ("l 1 2\n", "Points and lines are not drawn: line 5"),
        ("cstype bspline\nsurf 0 1 0 1 1 2 3 1\nend\n", "free-form surfaces are not read: line 6"),
        ("mtllib gone for good.mtl\n", "missing or cannot be read: gone for good.mtl"),
        ("mtllib empty.mtl\nusemtl red\n", "no material file defines: red"),
        ("face 1 2 3\n", "passed over: face"),
    ],
)
def test_what_is_passed_over_is_named_on_import_and_in_problems(tmp_path, more, note):
    (tmp_path / "a.obj").write_text(TRIANGLE + more)
    (tmp_path / "empty.mtl").touch()
    imported = read_any(tmp_path / "a.obj")
    assert len(imported.meshes.mesh("a.obj").triangles) == 1
    assert [line.endswith(note) for line in imported.notes.lines()] == [True]
    scene = Scene([Slot("a", components=(Visual(mesh="a.obj"),))], folder=tmp_path)
    assert [(each.code, note in each.message) for each in tangency.check(scene)] == [
        ("mesh-note", True)
    ]
