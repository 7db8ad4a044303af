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
from tangency.formats.model_file import ModelFile, quoted_fragment
from tangency.formats.notes import Notes
from tangency.formats.plain_models import ModelOptions, with_model_options
from tangency.formats.script_copies import unpacked
from tangency.formats.unbundling import is_zip, read_bundle
from tangency.scene.components import Visual
from tangency.scene.errors import SceneError
from tangency.scene.file_io import write_into
from tangency.scene.paths import real_path
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load
from tangency.scene.scene_format import SUFFIX
from tangency.scene.slot import Slot


def read_any(path: Path) -> Imported:
    """A plain model comes with no colliders: `with_model_options` adds them. Raises SceneError."""
    meshes, suffix = MeshLibrary(real_path(path.parent)), path.suffix.lower()
    try:
        if suffix in MESH_SUFFIXES:
            read = import_gltf if suffix in GLTF_SUFFIXES else _import_objects
            imported = read(path.name, meshes)
            meshes.read_art(imported.scene)
            imported.notes.include(meshes.notes(path.name))
            return imported
        if is_zip(path):
            raise SceneError("a zip can be opened, played or run. To convert it, unzip it first")
        if suffix not in (".json", "") and path.is_file():
            kinds = ", ".join((SUFFIX, *MESH_SUFFIXES))
            raise SceneError(f"{suffix} files cannot be read: the name must end in one of {kinds}")
        scene, notes = load(path), Notes()
    except SceneError as error:
        raise SceneError(error.cause, error.place, str(path)) from None
    for warning in scene.warnings:
        notes.add(warning)
    return Imported(scene, MeshLibrary(scene.folder), notes)


def _import_objects(name: str, meshes: MeshLibrary) -> Imported:
    """An OBJ or STL file as one slot. If it has several objects, each is a child of that."""
    meshes.mesh(name)
    file, stem = meshes.file(meshes.folder / name), Path(name).stem
    assert isinstance(file, ModelFile)
    slots = [Slot(stem, stem, components=(Visual(mesh=name),))]
    if len(file.objects) > 1:
        slots = [Slot(stem, stem)]
        for number, each in enumerate(file.objects, 1):
            visual = Visual(mesh=f"{name}#object={quoted_fragment(each)}")
            slots.append(Slot(f"{stem}_{number}", each, stem, components=(visual,)))
    return Imported(Scene(slots, folder=meshes.folder), meshes, is_plain=True)


@contextmanager
def opened(path: str | Path) -> Iterator[Imported]:
    """Any file, ready to run. What it carries is on disk until the block ends."""
    if is_zip(Path(path)):
        bundle = read_bundle(Path(path))
        with TemporaryDirectory(prefix="tangency-") as folder:
            write_into(Path(folder), bundle.files)
            try:
                imported = read_any(Path(folder, bundle.scene))
            except SceneError as error:
                raise SceneError(error.cause, error.place, f"{path}/{bundle.scene}") from None
            yield imported
        return
    imported = with_model_options(read_any(Path(path)), ModelOptions())
    if not imported.scripts:
        yield imported
        return
    with TemporaryDirectory() as folder:
        scene = unpacked(imported.scene, imported.scripts, Path(folder), "carried")
        yield replace(imported, scene=scene, meshes=MeshLibrary(scene.folder), scripts={})
