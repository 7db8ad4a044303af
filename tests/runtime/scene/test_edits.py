import random

import numpy as np
import pytest
from msgspec import Struct

from tangency import AddSlots, RemoveSlots, Scene, SceneError, SetField, Slot
from tangency.scene.copying import copies, fresh_ids
from tangency.scene.edits import apply_edit, apply_edits
from tangency.scene.fields import fields_of
from tangency.scene.placement import reparent_edits, world_matrices, world_matrix
from tests.mutation import ODD_VALUES
from tests.random_scenes import random_record, random_scene, random_value
from tests.scenes import ball, scene, slot, thing


@pytest.fixture
def level():
    return scene(
        slot("cart", (1, 0, 0), rotation=[0, 0.6, 0, 0.8], scale=[2, 2, 2]),
        ball(),
        thing("wheel", (0, 1, 0), parent="cart"),
        variables={"score": 0},
    )


def snapshot(level):
    """A scene's settings, slots and indices."""
    children = {each: list(level.children(each)) for each in (None, *level.slots)}
    return level.settings, list(level.slots.values()), children, dict(level.collider_slots)


def declared_fields(value, path=()):
    if isinstance(value, Struct):
        for name, field in fields_of(type(value)).items():
            yield (*path, name), field
            yield from declared_fields(getattr(value, name), (*path, name))
    elif isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from declared_fields(item, (*path, key))


def random_edit(level, rng):
    ids, roll = [None, *level.slots], rng.random()
    target = rng.choice(ids)
    if roll < 0.15:
        new = random_record(Slot, rng, id=f"n{rng.randrange(99)}", parent=target)
        return AddSlots((new,), (rng.randrange(len(ids)),))
    if target and roll < 0.22:
        return RemoveSlots((target, rng.choice(ids[1:])))
    if target and roll < 0.4:
        return SetField(target, ("parent",), rng.choice(ids))
    holder = level.slot(target) if target else level.settings
    path, field = rng.choice(list(declared_fields(holder)))
    odd = rng.choice(ODD_VALUES)
    if roll < 0.5:
        return SetField(target, (*path, rng.choice([0, -1, 7, "a"])), odd)
    return SetField(target, path, odd if roll < 0.65 else random_value(field.type, rng))


@pytest.mark.parametrize("seed", range(25))
def test_any_edits_undo_and_redo_exactly_and_a_refusal_changes_nothing(seed, tmp_path):
    rng = random.Random(seed)
    level = random_scene(rng, tmp_path)
    done = []
    for _ in range(80):
        before = snapshot(level)
        try:
            done.append((before, apply_edit(level, random_edit(level, rng))))
        except SceneError:
            assert snapshot(level) == before
    assert len(done) > 20
    last = snapshot(level)
    assert snapshot(Scene(level.slots.values(), level.settings)) == last
    redo = []
    for before, inverse in reversed(done):
        redo.append(apply_edit(level, inverse))
        assert snapshot(level) == before
    apply_edits(level, reversed(redo))
    assert snapshot(level) == last


def test_removing_takes_the_children_and_undo_restores_their_places(level):
    inverse = apply_edit(level, RemoveSlots(("cart",)))
    assert (list(level.slots), list(level.collider_slots)) == (["ball"], ["ball"])
    apply_edit(level, inverse)
    assert list(level.slots) == ["cart", "ball", "wheel"]


def test_a_key_is_added_and_removed(level):
    inverse = apply_edit(level, SetField(None, ("variables", "lives"), 3))
    apply_edit(level, SetField(None, ("variables", "score")))
    assert level.settings.variables == {"lives": 3}
    apply_edit(level, inverse)
    assert level.settings.variables == {}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (SetField("ball", ("components", 1, "mas"), 1), 'Body has no field "mas".*"mass"'),
        (SetField("ball", ("components", 1, "mass"), -1), r'"ball", components\[1\].mass: must'),
        (SetField("ball", ("components", -1, "mass"), 1), 'no component "-1"'),
        (SetField("bal", ("name",), ""), 'no slot "bal". Did you mean "ball"'),
        (SetField("ball", ("id",), "b"), "cannot change"),
        (SetField("ball", (), 1), "must name a field"),
        (SetField("cart", ("parent",), "wheel"), "below itself"),
        (SetField("ball", ("components", 0, "id"), "wheel"), "duplicate id"),
        (SetField(None, ("profiles", "Engine.Pawn"), {}), "read-only"),
        (AddSlots((Slot("a", position=(0, float("nan"), 0)),)), "finite"),
        (AddSlots((Slot("a"), Slot("b")), (1,)), "one place"),
        (AddSlots((Slot("a"), Slot("b")), (2, 1)), "rising"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_refused_edit_takes_back_the_whole_batch(level, edit, message):
    before = snapshot(level)
    with pytest.raises(SceneError, match=message):
        apply_edits(level, [SetField("cart", ("name",), "Cart"), edit])
    assert snapshot(level) == before


def test_a_copy_is_independent(level):
    before = snapshot(level)
    apply_edits(level.copy(), [SetField("ball", ("parent",), "cart"), RemoveSlots(("cart",))])
    assert snapshot(level) == before


def test_reparenting_keeps_the_world_pose(level):
    before = world_matrices(level)
    apply_edits(level, reparent_edits(level, "ball", "wheel"))
    assert level.slot("ball").scale == pytest.approx((0.5, 0.5, 0.5))
    assert np.allclose(world_matrices(level), before)
    assert world_matrix(level, "wheel")[:3, 3] == pytest.approx((1, 2, 0))


def test_copies_get_the_lowest_free_ids_and_keep_their_family():
    level = scene(slot("box"), slot("box3", parent="box"), slot("box4", parent="box3"))
    slots = list(level.slots.values())
    made = copies(slots, fresh_ids(level, slots))
    assert [(each.id, each.parent) for each in made] == [
        *(("box2", None), ("box5", "box2"), ("box6", "box5"))
    ]
