"""Names what a glTF file holds that a scene cannot."""

from collections.abc import Container

from tangency.formats.gltf.physics_schema import PHYSICS_EXTENSIONS
from tangency.formats.gltf_core.compression import DRACO, MESHOPT
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.instances import INSTANCING, check_instance_count
from tangency.formats.gltf_core.materials import MATERIAL_EXTENSIONS
from tangency.formats.gltf_core.meshes import is_surface
from tangency.formats.gltf_core.schema import Document, Node, Property
from tangency.formats.notes import Notes
from tangency.scene.errors import SceneError

_SUPPORTED = {
    *PHYSICS_EXTENSIONS,
    *MATERIAL_EXTENSIONS,
    *MESHOPT,
    DRACO,
    INSTANCING,
    "KHR_mesh_quantization",
}
_ON_NODES = {"KHR_lights_punctual": "Lights are not supported"}
_IGNORABLE_PREFIXES = (
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "OMI_physics_",
)
_MSFT_PHYSICS = ("msftrigidbodies", "msftcollisionprimitives", "msftphysics")


def refuse_what_cannot_be_read(document: Document) -> None:
    on_nodes = (name for node in document.nodes for name in node.extensions)
    for name in dict.fromkeys([*document.extensions_used, *document.extensions, *on_nodes]):
        if name.replace("_", "").lower() in _MSFT_PHYSICS:
            raise SceneError(f"{name} is not supported: export as KHR_physics_rigid_bodies")
    for name in document.extensions_required:
        if name not in _SUPPORTED and not name.startswith(_IGNORABLE_PREFIXES):
            raise SceneError(f"the file requires {name[:80]}, which is not supported")
    check_instance_count(document)


def note_node(document: Document, node: Node, label: str, notes: Notes) -> None:
    primitives = () if node.mesh is None else document.meshes[node.mesh].primitives
    topics = {
        "Cameras are not supported": node.camera is not None,
        "Skins are not supported, so the rest pose is shown": node.skin is not None,
        "Morph targets are not supported": any(each.targets for each in primitives),
        "Points and lines are not drawn": not all(map(is_surface, primitives)),
        **{topic: name in node.extensions for name, topic in _ON_NODES.items()},
    }
    for topic in filter(topics.get, topics):
        notes.add(topic, label)


def note_file(file: GltfFile, of_movers: Container[int], notes: Notes) -> None:
    """`of_movers` is the animations that an export made, which the scene holds as Movers."""
    document = file.document
    animations = enumerate(_names(document.animations, "animation"))
    notes.add_each("Animations are not supported", (n for i, n in animations if i not in of_movers))
    scenes = _names(document.scenes, "scene")
    others = (name for index, name in enumerate(scenes) if index != document.scene)
    notes.add_each("Only the default scene is read, and not", others)
    unread = (name for name in document.extensions_used if name not in {*_SUPPORTED, *_ON_NODES})
    notes.add_each("These extensions are not supported", unread)


def _names(entries: tuple[Property, ...], kind: str) -> list[str]:
    return [each.name or f"{kind} {index}" for index, each in enumerate(entries)]
