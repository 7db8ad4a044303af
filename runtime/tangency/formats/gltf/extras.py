"""What glTF cannot say of a scene travels in `extras`, under the key "tangency".

The default scene holds the settings and scripts, a slot's node holds its id and components, and a
copy of a mesh file holds that file's path. Poses and the tree are left to the nodes themselves.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from tangency.formats.gltf.references import References
from tangency.formats.gltf.schema import Document, Property, entry, typed
from tangency.formats.script_copies import is_script_name
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import normalised
from tangency.scene.components import Body, Collider, Component
from tangency.scene.conform import conform_quickly
from tangency.scene.errors import SceneError
from tangency.scene.layout import to_plain
from tangency.scene.scene_file import FORMAT, VERSION, scene_from_plain
from tangency.scene.settings import Settings
from tangency.scene.shapes import Capsule, Primitive, Shape, Sphere
from tangency.scene.slot import Slot

KEY = "tangency"
PART_OF = "part_of"
"""Marks a node that only places a collider or a visual of the slot that it names."""
COLLIDER = "collider"
"""The id of the collider that the node's physics stands for."""
ORDER = "order"
"""The slot's place in scene order, which decides ties. Other programs renumber nodes."""
SOURCE = "source"


def ours(holder: Property) -> dict[str, Any]:
    found = holder.extras.get(KEY) if isinstance(holder.extras, dict) else None
    return found if isinstance(found, dict) else {}


def scene_extras(settings: Settings, scripts: Mapping[str, bytes]) -> dict[str, Any]:
    texts = {path: code.decode(errors="surrogateescape") for path, code in scripts.items()}
    carried = {"scripts": texts} if texts else {}
    return {"format": FORMAT, "version": VERSION, **to_plain(settings), **carried}


def read_scene_extras(document: Document, folder: Path) -> tuple[Settings, dict[str, bytes]]:
    given = dict(ours(entry(document.scenes, document.scene, "scenes"))) if document.scenes else {}
    if not given:
        return Settings(), {}
    try:
        scripts = typed(given.pop("scripts", {}), dict[str, Any], "scripts")
        for path, text in scripts.items():
            if not is_script_name(path) or not isinstance(text, str):
                raise SceneError(f'"{path[:80]}" is not a Python file in the project', "scripts")
        settings = scene_from_plain(given, folder).settings
        return settings, {p: text.encode(errors="surrogateescape") for p, text in scripts.items()}
    except UnicodeError:
        raise SceneError("a script is not valid Unicode", "the scene's extras") from None
    except SceneError as error:
        raise error.under("the scene's extras") from None


def slot_extras(slot: Slot, rotation: object) -> dict[str, Any]:
    """`rotation` is the node's. It must have length 1, so it may differ from the slot's."""
    told_by_node = {"parent", "position", "scale", "rotation" * (rotation == slot.rotation)}
    return {key: value for key, value in to_plain(slot).items() if key not in told_by_node}


def restored_slot(extras: Mapping[str, Any], of_node: Slot) -> Slot:
    """The node's name and pose win, since another program may have changed them."""
    plain = {key: value for key, value in extras.items() if key not in (COLLIDER, ORDER)}
    slot = conform_quickly(plain, Slot, "extras")
    unturned = "rotation" in plain and _close(normalised(slot.rotation), of_node.rotation)
    return structs.replace(
        slot,
        name=slot.name if of_node.name in (slot.label, "") else of_node.name,
        position=of_node.position,
        rotation=slot.rotation if unturned else of_node.rotation,
        scale=of_node.scale,
        active=slot.active and of_node.active,
    )


def reconciled(own: Component, theirs: Body | Collider | None) -> Component:
    """Our component, with what another program has since changed in the standard fields."""
    if isinstance(own, Body) and isinstance(theirs, Body):
        if own.effective_motion is not theirs.effective_motion:
            own = structs.replace(own, motion=theirs.motion)
        return _adopt(own, theirs, "mass", "gravity_scale", "velocity", "angular_velocity")
    if isinstance(own, Collider) and isinstance(theirs, Collider):
        if isinstance(theirs.shape, Primitive) and not _same_shape(own.shape, theirs.shape):
            own = structs.replace(own, shape=theirs.shape)
        return own if theirs.is_trigger else _adopt(own, theirs, "friction", "restitution")
    return own


def mesh_sources(document: Document, references: References) -> dict[str, str]:
    """For each exported mesh file that is gone or differs, the copy that stands in for it."""
    copies = {}
    for index, mesh in enumerate(document.meshes):
        if isinstance(source := ours(mesh).get(SOURCE), str) and source not in copies:
            copies[source] = copy = references.mesh(index)
            with suppress(SceneError):
                if _same_surface(references.meshes.mesh(source), references.meshes.mesh(copy)):
                    copies[source] = source
    return copies


def _close(a: Any, b: Any) -> bool:
    """To within what survives 32-bit numbers."""
    return a is b or bool(np.allclose(a, b, rtol=1e-5, atol=1e-6))


def _adopt(own: Component, theirs: Component, *names: str) -> Component:
    pairs = {name: (getattr(own, name), getattr(theirs, name)) for name in names}
    changed = {name: b for name, (a, b) in pairs.items() if a != b and not _close(a, b)}
    return structs.replace(own, **changed) if changed else own


def _same_shape(own: Shape, theirs: Primitive) -> bool:
    if isinstance(own, Capsule) and own.height <= 2 * own.radius:
        own = Sphere(own.radius)
    return own == theirs or (
        type(own) is type(theirs) and _close(structs.astuple(own), structs.astuple(theirs))
    )


def _same_surface(a: TriangleMesh, b: TriangleMesh) -> bool:
    return a.triangles.shape == b.triangles.shape and _close(a.corners, b.corners)
