"""What a model's file has that its copy in an export lacks."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from tangency.formats.gltf.extras import own_extras
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.meshes import is_surface, meshes_named
from tangency.formats.gltf_core.nodes import walk
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.scene.errors import SceneError
from tangency.scene.paths import resolve_path

_ANIMATIONS, _SKINS = "Models' animations", "Skins, so models keep their rest pose"


class ArtLosses:
    def __init__(self, library: MeshLibrary, notes: Notes) -> None:
        self._library, self._notes = library, notes
        self._rigs: dict[str, _Rig] = {}

    def note(self, source: str, *, is_cut: bool) -> None:
        """For a model that can be read. `is_cut` is whether cutouts take something from it."""
        model, notes = self._library.render_mesh(source), self._notes
        name, fragment = split_reference(source)
        notes.include(self._library.notes(source))
        for material in (each.material for each in model.primitives if each.material):
            for feature in material.unread:
                notes.add(f"Materials lose their {feature}", name)
        if is_cut and model.images:
            notes.add("Textures on meshes with cutouts", name)
        file = self._library.file(resolve_path(self._library.folder, name))
        if isinstance(file, GltfFile):
            rig = self._rigs.setdefault(name, _Rig(file))
            for mesh in dict(meshes_named(file, fragment)):
                for topic in rig.losses(mesh):
                    notes.add(topic, name)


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
            if {"TEXCOORD_1", "COLOR_1"} & primitive.attributes.keys():
                yield "Second sets of UVs or vertex colours"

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
