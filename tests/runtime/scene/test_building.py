"""Scenes built in Python, from public names alone."""

import re
from enum import Enum, StrEnum

import numpy as np
import pytest

import tangency
from tangency import (
    ABSENT,
    AddComponent,
    AddSlots,
    BlockPhase,
    Body,
    Box,
    Collider,
    ColliderType,
    CollisionTable,
    ConvexHull,
    Filter,
    FilterBlock,
    Graph,
    InlineMesh,
    MoveComponent,
    Node,
    Physics,
    Profile,
    RemoveComponent,
    RemoveSlots,
    Response,
    Scene,
    SceneError,
    SetField,
    Settings,
    Slot,
    Sphere,
    Visual,
    World,
    player_slots,
)
from tangency.scene.json_schema import scene_schema
from tests.samples import ROOT

CORNERS = ((0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
LOOSE = Slot(
    "a",
    position=np.array([1, 2, 3]),
    tags=["red"],
    components=[
        Collider(id="c", shape=ConvexHull(InlineMesh(np.array(CORNERS))), type="trigger"),
        Visual(shape=Box([1, 2, 3]), color="#ff0000"),
    ],
)
EXACT = Slot(
    "a",
    position=(1.0, 2.0, 3.0),
    tags=("red",),
    components=(
        Collider(id="c", shape=ConvexHull(InlineMesh(CORNERS)), type=ColliderType.Trigger),
        Visual(shape=Box((1.0, 2.0, 3.0)), color=(1.0, 0.0, 0.0)),
    ),
)
EDITS_THAT_MAKE_IT = {
    "AddSlots": [RemoveSlots(["a"]), AddSlots(each for each in [LOOSE])],
    "SetField": [SetField("a", ["components"], LOOSE.components)],
    "AddComponent": [AddComponent("a", each) for each in LOOSE.components],
}


def bare_scene():
    return Scene([Slot("a", position=[1, 2, 3], tags=["red"])])


def test_the_example_in_the_manual_runs(capsys):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    example = re.search(r"### Building a scene\s+```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out.splitlines()[0] == "Start ball"


def test_every_record_and_enum_of_a_scene_file_is_public():
    assert scene_schema()["$defs"].keys() <= set(tangency.__all__)


def test_loose_values_become_the_declared_types():
    assert repr(Scene([LOOSE]).slot("a")) == repr(EXACT)


@pytest.mark.parametrize("edits", EDITS_THAT_MAKE_IT.values(), ids=EDITS_THAT_MAKE_IT)
def test_edits_take_loose_values_in_a_scene_and_in_a_world(edits):
    scene = bare_scene()
    undo = scene.apply(*edits)
    assert repr(scene.slot("a")) == repr(EXACT)
    scene.apply(*undo)
    assert scene == bare_scene()
    with World(scene) as world:
        world.apply(*edits)
        assert repr(world.scene.slot("a")) == repr(EXACT)


def test_settings_take_loose_values_and_survive_a_save(tmp_path):
    table = CollisionTable([Filter("A", "B", "SkipResolution", [FilterBlock("start")])])
    graph = Graph(nodes=[Node("s", "OnStart"), Node("j", "Jump")], wires=[["s.next", "j.run"]])
    settings = Settings(
        physics=Physics(gravity=[0, -1, 0]),
        profiles={"Ghost": Profile("Ignore", {"Engine.Pawn": "overlap"})},
        collision_tables={"main": table},
        graphs={"main": graph},
    )
    scene = Scene([LOOSE, *player_slots("hero", [0, 1, 0])], settings, tmp_path)
    assert scene.settings.profiles["Ghost"].responses["Engine.Pawn"] is Response.Overlap
    assert scene.settings.collision_tables["main"].filters[0].blocks[0].phase is BlockPhase.Start
    assert scene.settings.graphs["main"].wires == (("s.next", "j.run"),)
    tangency.save(scene, tmp_path / "a.scene.json")
    assert tangency.load(tmp_path / "a.scene.json") == scene


def test_the_inverses_come_in_the_order_that_undoes_them():
    original = Scene([EXACT], Settings(variables={"score": 0}))
    scene = original.copy()
    undo = scene.apply(
        SetField("a", ["components", "Collider", "friction"], 1),
        MoveComponent("a", "Visual", before="Collider"),
        RemoveComponent("a", "Collider"),
        SetField(None, ["variables", "score"], ABSENT),
    )
    assert (scene.slot("a").components, scene.settings.variables) == (EXACT.components[1:], {})
    scene.apply(*undo)
    assert scene == original


@pytest.mark.parametrize("base", [Enum, StrEnum])
def test_a_registered_enum_member_names_the_profile_of_an_added_collider(base):
    game, scene = base("Game", ["Ghost"]), bare_scene()
    scene.register_profiles("Game", game)
    ghost = Collider(profile=game.Ghost)
    scene.apply(AddSlots([Slot("b", components=[ghost])]), AddComponent("a", ghost))
    assert {scene.collider(f"{each}.collider").profile for each in "ab"} == {"Game.Ghost"}


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ([Slot("b", position=[1, 2])], r'slot "b", slots\[0\].position: expected 3 values'),
        ([Slot("b", components=[Collider(type="Triger")])], 'type: .*Did you mean "Trigger"'),
        ([Slot("b", components=[Visual(color="red")])], 'color: expected a list, but found "red"'),
        ([Slot("b", components=[Collider(shape=Sphere(0))])], "radius: must be more than 0"),
        ([Slot("b", components=Body())], "components: expected a list"),
        ([Slot("b", components=[Body])], "expected one of Collider, Body"),
        ([Slot("b", tags="red")], "tags: expected a list"),
        ([Slot(1)], "id: expected text"),
        ([Body()], "expected Slot, but found Body"),
        (Slot("b"), "expected a list of slots"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_slot_is_refused_with_its_place_and_cause(slots, message):
    with pytest.raises(SceneError, match=message):
        Scene(slots)
    with pytest.raises(SceneError, match=message):
        bare_scene().apply(AddSlots(slots))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(physics=Physics(step_rate=0)), "physics.step_rate: must be at least 1"),
        (Settings(profiles={"A": Profile("Blok")}), 'Did you mean "Block"'),
        (Physics(), "expected Settings, but found Physics"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(SceneError, match=message):
        Scene(settings=settings)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (SetField("a", "position", [0, 0, 0]), "path: expected field names"),
        (SetField("a", [["position"]], [0, 0, 0]), "path: expected field names"),
        (SetField("a", ["position"], ABSENT), "position: expected a list of 3"),
        (SetField(["a"], ["name"], "A"), "there is no slot"),
        (AddSlots([Slot("b")], places=["first"]), "expected a whole number"),
        (RemoveSlots("a"), "expected a list of slot ids"),
        (AddComponent("a", Body(mass=-1)), "mass: must be at least 0"),
        (AddComponent("a", Sphere()), "expected one of Collider"),
        (RemoveComponent("a", "Body"), 'there is no component "Body"'),
        ([RemoveSlots(["a"])], "expected an edit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_edit_is_refused_and_changes_nothing(edit, message):
    scene = bare_scene()
    with pytest.raises(SceneError, match=message):
        scene.apply(SetField("a", ["name"], "A"), edit)
    assert scene == bare_scene()
    with World(scene) as world, pytest.raises(SceneError, match=message):
        world.apply(edit)
