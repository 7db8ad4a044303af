"""Any run of edits with prefabs saves as it stands, undoes to the same bytes, and runs unpacked."""

import random
from contextlib import suppress

import pytest

import tangency
from tangency import SetField, World
from tangency.scene.errors import SceneError
from tangency.scene.scene_file import scene_text
from tangency_editor.document.document import Document
from tangency_editor.operations import prefabs
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.operations.prefab_files import apply_to_prefab, make_prefab
from tests.editor.document import test_any_edits as plain
from tests.prefabs import ball, link, room, write


def instance(document, pick):
    return pick([each for each, _ in document.scene.instances()])


def some_changes(document, pick):
    every = prefabs.changes_of(document.scene, instance(document, pick))
    chosen = (tuple(x for x in part if pick([True, True, False])) for part in every[1:])
    return prefabs.Changes(every.instance, *chosen)


def place(document, pick):
    file = pick(sorted(document.scene.folder.glob("**/*.scene.json")))
    insert_fragment(document, "Place", prefabs.instance_fragment(file), (pick([0, 3]), 0, 0))


def make(document, pick):
    slots = document.scene.slots
    document.selection.set([pick(slots), pick(slots)])
    file = document.scene.folder / f"made{pick([1, 2, 3])}.scene.json"
    make_prefab(document, document.selection.roots(document.scene), file, (1, 0, 0))


def apply(document, pick):
    changes, scene = some_changes(document, pick), document.scene
    count = len(scene.subtree(changes.instance))
    apply_to_prefab(document, changes)
    left = prefabs.changes_of(scene, changes.instance)
    assert not {*changes.added} & {*left.added} and not {*changes.graphs} & {*left.graphs}
    assert len(scene.subtree(changes.instance)) == count


def revert(document, pick):
    prefabs.revert(document, some_changes(document, pick))


def revert_all(document, pick):
    changes = prefabs.changes_of(document.scene, instance(document, pick))
    prefabs.revert(document, changes)
    assert not prefabs.changes_of(document.scene, changes.instance)


def unpack(document, pick):
    prefabs.unpack(document, [instance(document, pick)])


def edit_graph(document, pick):
    path = ("graphs", pick(document.scene.settings.graphs), "variables", "n")
    document.apply("Graph", SetField(None, path, pick([1, 1.0, "a"])))


def reload(document, pick):
    document.reload_prefabs()


OPERATIONS = (
    *(place, place, make, apply, apply, apply, revert, revert_all, unpack, edit_graph, reload),
    *(plain.delete, plain.copy, plain.paste, plain.move, plain.move, plain.set_field),
    *(plain.rearrange_components, plain.rearrange_components, plain.drag, plain.step_back),
)


def edited(seed, folder):
    """Gives the document after each operation."""
    chance = random.Random(seed)

    def pick(options):
        if not options:
            raise SceneError("there is nothing to pick")
        return chance.choice(list(options))

    room(folder / "prefabs")
    slots = link("r", "prefabs/room"), link("c", "prefabs/coin"), ball("ball", [0, 0, 0])
    file = write(folder / "level.scene.json", *slots, ball("other", [6, 0, 0]))
    yield (document := Document(tangency.load(file), file))
    for _ in range(30):
        with suppress(SceneError):
            pick(OPERATIONS)(document, pick)
        yield document


def bytes_of(document):
    files = sorted(document.scene.folder.glob("**/*.scene.json"))
    return scene_text(document.scene), {each: each.read_bytes() for each in files}


@pytest.mark.parametrize("seed", range(12))
def test_edits_save_as_they_stand_and_undo_to_the_same_bytes(tmp_path, seed):
    states, copy = {}, tmp_path / "copy.json"
    for document in edited(seed, tmp_path):
        assert states.setdefault(document.history.state, bytes_of(document)) == bytes_of(document)
        tangency.save(document.scene, copy)
        assert tangency.load(copy) == document.scene
    last, count = bytes_of(document), len(document.history.done)
    for _ in range(count):
        document.undo()
        assert bytes_of(document) == states[document.history.state]
    assert not document.modified
    for _ in range(count):
        document.redo()
    assert bytes_of(document) == last


def run(scene):
    with World(scene) as world:
        events = []
        world.on_contact(events.append)
        world.step(20)
        slots = {id: (world.slot(id).position, world.slot(id).active) for id in world.scene.slots}
        return slots, world.variables, events


@pytest.mark.parametrize("seed", range(100, 108))
def test_an_unpacked_scene_runs_as_the_linked_one(tmp_path, seed):
    *_, document = edited(seed, tmp_path)
    linked = run(document.scene)
    while instances := [each for each, _ in document.scene.instances()]:
        prefabs.unpack(document, instances)
    (tmp_path / "far").mkdir()
    tangency.save(document.scene, tmp_path / "far/copy.json")
    for file in tmp_path.glob("**/*.scene.json"):
        file.unlink()
    assert run(tangency.load(tmp_path / "far/copy.json")) == linked
