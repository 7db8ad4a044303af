"""Any run of the editor's operations can be undone, redone and recovered, byte for byte."""

from contextlib import closing, suppress

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tangency.scene.component_keys import keyed_components
from tangency.scene.components import Body, Collider, Visual
from tangency.scene.edits import (
    ABSENT,
    AddComponent,
    MoveComponent,
    RemoveComponent,
    RemoveSlots,
    SetField,
)
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import scene_text
from tangency.scene.settings import CollisionTable, Filter, Profile
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Sphere
from tangency_editor.document.autosave import Autosave, RecoveryFile
from tangency_editor.document.document import Document
from tangency_editor.operations import renaming
from tangency_editor.operations.fragments import duplicate, fragment_of, insert_fragment
from tangency_editor.operations.hierarchy import move_slots
from tangency_editor.operations.shapes import switch_shape_edits
from tangency_editor.operations.templates import TEMPLATES

ALL_TEMPLATES = [each for group in TEMPLATES.values() for each in group]


def add(document, pick):
    insert_fragment(document, "Add", pick(ALL_TEMPLATES).make(), (pick([0, 1.5]), 0, 0))


def delete(document, pick):
    document.apply("Delete", RemoveSlots((pick(document.scene.slots),)))


def copy(document, pick):
    duplicate(document, "Duplicate", [pick(document.scene.slots)])


def paste(document, pick):
    insert_fragment(document, "Paste", fragment_of(document, [pick(document.scene.slots)]))


def move(document, pick):
    parent = pick([None, *document.scene.slots])
    before = pick([None, *document.scene.children(parent)])
    move_slots(document, [pick(document.scene.slots)], parent, before)


def set_field(document, pick):
    fields = [("name", "é\n\ud800"), ("scale", (-2, 1, 3)), ("scale", (0, 1, 1)), ("active", False)]
    name, value = pick([*fields, ("rotation", (0, 0.6, 0, 0.8)), ("components", ())])
    edit = SetField(pick(document.scene.slots), (name,), value)
    document.apply("Set", edit, merge_key=pick([None, "merged"]))


def set_collider_field(document, pick):
    slot, index = document.scene.locate(pick(document.scene.collider_slots))
    fields = [("profile", "Game.A"), ("group", "Red"), ("persistent", False), ("type", "Trigger")]
    name, value = pick(fields)
    document.apply("Set", SetField(slot.id, ("components", index, name), value), merge_key="merged")


def rearrange_components(document, pick):
    slot = document.scene.slot(pick(document.scene.slots))
    keys = list(keyed_components(slot))
    before, key = pick([None, *keys]), pick(["Visual2", *keys])
    added = AddComponent(slot.id, pick([Visual(), Collider(), Body()]), before)
    edits = [added, RemoveComponent(slot.id, key), MoveComponent(slot.id, key, before)]
    document.apply("Components", pick(edits))


def reshape(document, pick):
    slot, index = document.scene.locate(pick(document.scene.collider_slots))
    kind = pick([Box, Sphere, Capsule, Cone, ConvexHull])
    document.apply("Shape", *switch_shape_edits(document, slot.id, index, kind))


def set_setting(document, pick):
    choices = [(("variables", "n"), each) for each in (1, 1.0, True, (1.0, 2.0), None, ABSENT)]
    choices += [
        (("profiles", "Game.A"), Profile(responses={"Game.A": "Ignore"})),
        (("collision_tables", "t"), CollisionTable((Filter("Red", "Default"),))),
        (("physics", "collision_table"), "t"),
    ]
    document.apply("Setting", SetField(None, *pick(choices)), merge_key=pick([None, "merged"]))


def rename(document, pick):
    scene = document.scene
    renames = [(renaming.rename_profile, "Game.A"), (renaming.rename_group, "Red")]
    if "t" in scene.settings.collision_tables:
        renames.append((renaming.rename_table, "t"))
    edits_for, old = pick(renames)
    document.apply("Rename", *edits_for(scene, old, pick([None, "Other"])))


def drag(document, pick):
    slot_id, gesture = pick(document.scene.slots), document.gesture("Drag")
    for x in (1, 2, pick([0, 3])):
        gesture.update([SetField(slot_id, ("position", 0), x)])
    pick([gesture.end, gesture.cancel])()


def step_back(document, pick):
    pick([document.undo, document.undo, document.redo])()


OPERATIONS = (
    *(add, delete, copy, paste, move, set_field, set_collider_field),
    *(rearrange_components, reshape, set_setting, rename, drag, step_back),
)


def text(scene):
    return scene_text(scene, keep_transient=True)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    st.lists(st.sampled_from(OPERATIONS), min_size=8, max_size=25),
    st.randoms(use_true_random=False),
)
def test_any_edits_are_undone_redone_and_recovered_exactly(user_home, operations, random):
    def pick(options):
        if not options:
            raise SceneError("there is nothing to pick")
        return random.choice(list(options))

    document = Document()
    for _ in range(3):
        add(document, pick)
    document.open(document.scene)
    with closing(Autosave(document)) as autosave:
        texts = {document.history.state: text(document.scene)}
        for operation in operations:
            with suppress(SceneError):
                operation(document, pick)
            assert texts.setdefault(document.history.state, text(document.scene)) == text(
                document.scene
            )

        assert autosave.flush()
        journals = list(user_home.glob("autosave/*.journal"))
        folder = document.scene.folder
        recovered = [RecoveryFile(each, None, folder, None).recover() for each in journals]
        assert len(recovered) == document.modified
        for scene in recovered:
            assert text(scene) == text(document.scene)

    last, count = text(document.scene), len(document.history.done)
    for _ in range(count):
        document.undo()
        assert text(document.scene) == texts[document.history.state]
    assert not document.modified
    for _ in range(count):
        document.redo()
    assert text(document.scene) == last
    rebuilt = Scene(document.scene.slots.values(), document.scene.settings)
    assert rebuilt.collider_slots == document.scene.collider_slots
    assert all(list(rebuilt.children(s)) == list(document.scene.children(s)) for s in rebuilt.slots)
