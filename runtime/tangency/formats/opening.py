"""Reads a scene from a scene file or a model file, by its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tangency.formats.gltf.importer import import_gltf
from tangency.formats.imported import Imported
from tangency.formats.mesh_files import GLTF_SUFFIXES, MESH_SUFFIXES
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.plain_models import ModelOptions, furnished
from tangency.formats.script_copies import unpacked
from tangency.scene.components import Visual
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import SUFFIX, load
from tangency.scene.slot import Slot


def read_any(path: Path) -> Imported:
    """A plain model comes with no colliders: `furnished` adds them. Raises SceneError."""
    meshes, suffix = MeshLibrary(path.absolute().parent), path.suffix.lower()
    try:
        if suffix in GLTF_SUFFIXES:
            return import_gltf(path.name, meshes)
        if suffix in MESH_SUFFIXES:
            meshes.mesh(path.name)
            slot = Slot(path.stem, path.stem, components=(Visual(mesh=path.name),))
            return Imported(Scene([slot], folder=meshes.folder), meshes, is_plain=True)
        if suffix not in (".json", "") and path.is_file():
            kinds = ", ".join((SUFFIX, *MESH_SUFFIXES))
            raise SceneError(f"{suffix} files cannot be read: the name must end in one of {kinds}")
        return Imported(load(path), meshes)
    except SceneError as error:
        raise SceneError(error.cause, error.place, str(path)) from None


@contextmanager
def opened(path: str | Path) -> Iterator[Imported]:
    """Any file, ready to run. The scripts that it carries are on disk until the block ends."""
    imported = furnished(read_any(Path(path)), ModelOptions())
    if not imported.scripts:
        yield imported
        return
    with TemporaryDirectory() as folder:
        scene = unpacked(imported.scene, imported.scripts, Path(folder), "carried")
        yield replace(imported, scene=scene, meshes=MeshLibrary(scene.folder), scripts={})
