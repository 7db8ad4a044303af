"""What glTF cannot say of a scene travels in `extras`, under the key "tangency".

The default scene holds the settings and scripts, and a slot's node holds its id and components.
Nodes and meshes also record what was written for them, so that an import can tell what has changed.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from tangency.formats.gltf_core.schema import Count, Document, Property, Triple, entry, typed
from tangency.formats.script_copies import is_script_name
from tangency.scene.choices import Combine
from tangency.scene.errors import SceneError
from tangency.scene.fields import AnyFinite
from tangency.scene.layout import to_plain
from tangency.scene.scene import Scene
from tangency.scene.scene_file import scene_from_plain
from tangency.scene.scene_format import FORMAT, VERSION
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

KEY = "tangency"
PART_OF = "part_of"
"""Marks a node that only places a collider or a visual of the slot that it names."""
COLLIDER = "collider"
"""The id of the collider that the node's physics stands for."""
JOINT = "joint"
"""Marks a node that only places one end of a joint, and gives that component's key."""
ORDER = "order"
"""The slot's place in scene order, which decides ties. Other programs renumber nodes."""
EXPORTED = "exported"
"""A node's `NodeRecord`. Files from release 0.1.0 have none."""


class MeshRecord(Struct):
    """Only a mesh that was made from a file, or was cut, has one."""

    source: str | None = None
    """The file of which it is an exact copy."""
    made_from: str | None = None
    outline: Annotated[tuple[AnyFinite, ...], Meta(min_length=20, max_length=20)] | None = None
    """The mesh's `mesh_fit.short_signature`."""
    is_cut: bool = False
    """Whether it is a shape with cutouts taken out."""
    is_bare: bool = False
    """Whether it was written for collisions, with no art."""


class NodeRecord(Struct):
    """What an export wrote on a node. Components are named by their index in the slot."""

    pose: Annotated[tuple[AnyFinite, ...], Meta(min_length=10, max_length=10)] | None = None
    """Translation, rotation and scale."""
    parent: str | None = None
    has_motion: bool = False
    is_driven: bool = False
    """Whether its motion was written only because a Mover carries it."""
    center_of_mass: Triple | None = None
    colliders: tuple[Count, ...] = ()
    """The slot's colliders that were written, on this node or on a part."""
    joints: tuple[str, ...] = ()
    """The keys of the slot's joints that were written."""
    drawn: tuple[Count, ...] = ()
    """The slot's components that were written as meshes, on this node or on a part."""
    shows: Count | None = None
    """The component that this node's mesh draws."""
    model: MeshRecord | None = None
    """Set if that is a model in pieces, which are the nodes below this one."""
    convex_hull: bool | None = None
    """None if the collider was written as an implicit shape."""
    baked: Annotated[tuple[AnyFinite, ...], Meta(min_length=9, max_length=9)] | None = None
    """The 3x3 matrix, row by row, that was applied to the collider's mesh."""
    friction_is_root: bool = False
    friction_combine: Combine | None = None
    restitution_combine: Combine = Combine.Maximum


class SceneExtras(NamedTuple):
    settings: Settings
    scripts: dict[str, bytes]
    slot_ids: tuple[str, ...]


def own_extras(holder: Property) -> dict[str, Any]:
    found = holder.extras.get(KEY) if isinstance(holder.extras, dict) else None
    return found if isinstance(found, dict) else {}


def joint_key(node: Property) -> str | None:
    key = own_extras(node).get(JOINT)
    return key if isinstance(key, str) else None


def scene_extras(scene: Scene, scripts: Mapping[str, bytes]) -> dict[str, Any]:
    texts = {path: code.decode(errors="surrogateescape") for path, code in scripts.items()}
    lists = {"scripts": texts, "slot_ids": list(scene.slots)}
    present = {key: value for key, value in lists.items() if value}
    return {"format": FORMAT, "version": VERSION, **to_plain(scene.settings), **present}


def read_scene_extras(document: Document, folder: Path) -> SceneExtras:
    given = (
        dict(own_extras(entry(document.scenes, document.scene, "scenes")))
        if document.scenes
        else {}
    )
    if not given:
        return SceneExtras(Settings(), {}, ())
    try:
        slot_ids = typed(given.pop("slot_ids", ()), tuple[str, ...], "slot_ids")
        texts = typed(given.pop("scripts", {}), dict[str, Any], "scripts")
        for path, text in texts.items():
            if not is_script_name(path) or not isinstance(text, str):
                raise SceneError(f'"{path[:80]}" is not a Python file in the project', "scripts")
        scripts = {path: text.encode(errors="surrogateescape") for path, text in texts.items()}
        return SceneExtras(scene_from_plain(given, folder).settings, scripts, slot_ids)
    except UnicodeError:
        raise SceneError("a script is not valid Unicode", "the scene's extras") from None
    except SceneError as error:
        raise error.under("the scene's extras") from None


def slot_extras(slot: Slot, rotation: object) -> dict[str, Any]:
    """`rotation` is the node's. It must have length 1, so it may differ from the slot's."""
    on_node = {"parent", "position", "scale"}
    if rotation == slot.rotation:
        on_node.add("rotation")
    return {key: value for key, value in to_plain(slot).items() if key not in on_node}
