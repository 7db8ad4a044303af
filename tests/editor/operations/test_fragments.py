import pytest

from tangency.scene.components import Behaviour, CharacterController, Collider, Visual
from tangency.scene.edits import apply_edits
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.settings import Profile, Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.operations.clipboard import clipboard_fragment, copy_to_clipboard
from tangency_editor.operations.fragments import duplicate, fragment_of, insert_fragment
from tangency_editor.operations.renaming import rename_collider

WIRED = Graph(
    nodes=(
        Node("touch", "OnContactStart", {"collider": "plate.zone", "other_tag": "door"}),
        Node("open", "DestroySlot", {"slot": "door"}),
        Node("count", "Increment", {"variable": "opened"}),
    )
)


@pytest.fixture
def document(tmp_path):
    plate = Collider(id="plate.zone", profile="Game.Plate"), Behaviour(graph="wired")
    door = Visual(mesh="door.obj"), CharacterController(launch_responses={"plate": "Stop"})
    slots = [
        Slot("room", position=(10, 0, 0)),
        Slot("plate", "Plate", "room", (1, 0, 0), components=plate),
        Slot("door", "Door", "plate", components=(*door, Behaviour(graph="idle"))),
    ]
    settings = Settings(
        variables={"opened": 0, "unused": 1},
        profiles={"Game.Plate": Profile("Overlap"), "Game.Unused": Profile()},
        graphs={"wired": WIRED, "idle": Graph()},
    )
    return Document(Scene(slots, settings, tmp_path))


def test_a_duplicate_refers_to_its_own_parts(document):
    duplicate(document, "Duplicate", ["plate"])
    scene = document.scene
    plate, door = scene.slot("plate2"), scene.slot("door2")
    assert document.selection.ids == ("plate2",)
    assert (plate.name, plate.parent, door.name, door.parent) == (
        "Plate 2",
        "room",
        "Door",
        "plate2",
    )
    assert door.components[1].launch_responses == {"plate2": "Stop"}
    touch, opener, _ = scene.settings.graphs[plate.components[1].graph].nodes
    assert touch.inputs == {"collider": "plate2.zone", "other_tag": "door"}
    assert opener.inputs == {"slot": "door2"}
    assert scene.settings.graphs["wired"] == WIRED
    assert door.components[2].graph == "idle"


def test_pasting_into_another_scene_brings_what_the_slots_use(document, tmp_path):
    copy_to_clipboard(fragment_of(document, ["plate"]))
    own = Settings(graphs={"idle": WIRED})
    other = Document(Scene([Slot("door")], own, tmp_path / "elsewhere"))
    insert_fragment(other, "Paste", clipboard_fragment(other.scene.folder))
    settings, plate, door = other.scene.settings, *map(other.scene.slot, ("plate", "door2"))
    assert (plate.parent, plate.position) == (None, (11, 0, 0))
    assert door.components[0].mesh == "../door.obj"
    assert (list(settings.variables), list(settings.profiles)) == (["opened"], ["Game.Plate"])
    assert settings.graphs["wired"].nodes[1].inputs == {"slot": "door2"}
    assert (settings.graphs["idle"], settings.graphs[door.components[2].graph]) == (WIRED, Graph())
    other.undo()
    assert other.scene == Scene([Slot("door")], own)


@pytest.mark.parametrize("text", ["hello", '{"format": "tangency.scene", "slots": ['])
def test_other_text_on_the_clipboard_is_refused(qapp, tmp_path, text):
    qapp.clipboard().setText(text)
    with pytest.raises(SceneError):
        clipboard_fragment(tmp_path)


def coin_with_variables(node_type, port, *components):
    """Both variables say "coin". `label` is logged as text, and `target` feeds a node's port."""
    graph = Graph(
        variables={"label": "", "target": ""},
        nodes=(
            Node("label", "GetVariable", {"variable": "label"}),
            Node("target", "GetVariable", {"variable": "target"}),
            Node("start", "OnStart"),
            Node("log", "Log"),
            Node("it", node_type),
        ),
        wires=(
            ("start.next", "log.run"),
            ("label.value", "log.text"),
            ("target.value", f"it.{port}"),
        ),
    )
    own = Behaviour(graph="main", variables={"label": "coin", "target": "coin"})
    return Scene([Slot("coin", components=(*components, own))], Settings(graphs={"main": graph}))


@pytest.mark.parametrize("by_pasting", [False, True])
def test_a_copy_rewrites_references_and_no_other_text(by_pasting):
    document = Document(coin_with_variables("SlotInfo", "slot"))
    if by_pasting:
        insert_fragment(document, "Paste", fragment_of(document, ["coin"]))
    else:
        duplicate(document, "Duplicate", ["coin"])
    (behaviour,) = document.scene.slot("coin2").components
    assert (behaviour.graph, behaviour.variables) == ("main", {"label": "coin", "target": "coin2"})


def test_renaming_a_collider_reaches_the_variables_that_name_it():
    scene = coin_with_variables("SlotOfCollider", "collider", Collider(id="coin"))
    apply_edits(scene, rename_collider(scene, "coin", "zone"))
    collider, behaviour = scene.slot("coin").components
    assert (collider.id, behaviour.variables) == ("zone", {"label": "coin", "target": "zone"})
