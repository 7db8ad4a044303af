"""What a model's file has that its copy in an export lacks."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from tangency.formats.gltf.export_report import ExportReport
from tangency.formats.gltf.extras import own_extras
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.meshes import is_surface, meshes_named
from tangency.formats.gltf_core.nodes import walk
from tangency.formats.gltf_core.schema import Primitive
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.render_mesh import RenderMesh
from tangency.scene.errors import SceneError

_ANIMATIONS, _SKINS = "Models' animations", "Skins, so models keep their rest pose"


class ArtLosses:
    def __init__(self, library: MeshLibrary, report: ExportReport) -> None:
        self._library, self._report = library, report
        self._rigs: dict[str, _Rig] = {}

    def note_model(self, source: str) -> None:
        """For a model that can be read."""
        name, fragment = split_reference(source)
        self._report.art.include(self._library.notes(source))
        file = self._library.file_of(source)
        if isinstance(file, GltfFile):
            rig = self._rigs.setdefault(name, _Rig(file))
            for mesh in dict(meshes_named(file, fragment)):
                for topic in rig.losses(mesh):
                    self._note(topic, source)

    def note_materials(self, source: str, written: RenderMesh) -> None:
        for primitive in written.primitives:
            for feature in primitive.material.unread if primitive.material else ():
                self._note(f"Materials lose their {feature}", source)

    def _note(self, topic: str, source: str) -> None:
        self._report.art.add(topic, self._report.as_in_scene(split_reference(source)[0]))


class _Rig:
    """What moves each mesh of one glTF file. A level may name thousands of them."""

    def __init__(self, file: GltfFile) -> None:
        self._document = file.document

    def losses(self, mesh: int) -> Iterator[str]:
        yield from self._of_nodes.get(mesh, ())
        for primitive in self._document.meshes[mesh].primitives:
            if primitive.targets:
                yield "Morph targets"
            if not is_surface(primitive):
                yield "Points and lines"
            if "TANGENT" in primitive.attributes and self._has_normal_map(primitive):
                yield "Tangents, which other programs will compute"
            if {"TEXCOORD_1", "COLOR_1"} & primitive.attributes.keys():
                yield "Second sets of UVs or vertex colours"

    def _has_normal_map(self, primitive: Primitive) -> bool:
        index = primitive.material
        materials = () if index is None else self._document.materials[index : index + 1]
        return any(isinstance(each, dict) and "normalTexture" in each for each in materials)

    @cached_property
    def _of_nodes(self) -> dict[int | None, dict[str, None]]:
        document = self._document
        targets = {c.target.node for each in document.animations for c in each.channels}
        moved: set[int | None] = set()
        found: dict[int | None, dict[str, None]] = defaultdict(dict)
        with suppress(SceneError):  # One mesh can be read from a file whose nodes are damaged.
            for number, node, parent, _ in walk(document):
                # An earlier export's animations are Movers, which the scene still has.
                if parent in moved or (number in targets and not own_extras(node)):
                    moved.add(number)
                if number in moved or (node.skin is not None and targets):
                    found[node.mesh][_ANIMATIONS] = None
                if node.skin is not None:
                    found[node.mesh][_SKINS] = None
        return found
