"""Writes a scene as a scene file, as glTF, or as a folder or zip that stands alone."""

from pathlib import Path

from tangency.formats.bundle import make_bundle, write_folder
from tangency.formats.gltf.exporter import export_gltf
from tangency.formats.mesh_files import GLTF_SUFFIXES
from tangency.formats.notes import Notes
from tangency.formats.script_copies import project_scripts, unpacked
from tangency.formats.zip_files import write_zip
from tangency.scene.component_keys import persistent_part
from tangency.scene.errors import SceneError
from tangency.scene.fields import kind_of
from tangency.scene.paths import folder_of
from tangency.scene.scene import Scene
from tangency.scene.scene_file import write_scene
from tangency.scene.scene_format import SUFFIX
from tangency.scene.text_files import has_comments

DIALECTS = ("khr", "godot")
MOST_NAMES_REPORTED = 5


def write_any(
    scene: Scene,
    path: Path,
    dialect: str = "khr",
    scripts: dict[str, bytes] | None = None,
    *,
    as_folder: bool = False,
) -> Notes:
    """`scripts` are those of an import, which are not on disk. Raises SceneError."""
    notes, folder = Notes(), folder_of(path)
    suffix = "" if as_folder else path.suffix.lower()
    if suffix not in ("", ".json", ".zip", *GLTF_SUFFIXES):
        cause = f"{suffix} files cannot be written: give {SUFFIX}, .glb, .gltf, .zip or a folder"
        raise SceneError(cause, file=str(path))
    scene = _persistent(scene, notes)
    scripts = scripts or project_scripts(scene, notes)
    if suffix == ".json":
        name = path.stem.removesuffix(".scene")
        if has_comments(path):
            notes.add("The comments in the file that it replaced are gone")
        write_scene(unpacked(scene, scripts, folder, name), path)
    elif suffix in GLTF_SUFFIXES:
        export_gltf(scene, scripts, path, dialect, notes)
    elif suffix == ".zip":
        bundle = make_bundle(scene, scripts, path.stem, notes)
        write_zip(bundle.files, path, comment=bundle.scene)
    else:
        write_folder(make_bundle(scene, scripts, path.resolve().name, notes).files, path)
    return notes


def _persistent(scene: Scene, notes: Notes) -> Scene:
    kept = scene.copy()
    for slot in scene.slots.values():
        if left_out := [each for each in slot.components if not each.persistent]:
            names = (f"{kind_of(each)} on {slot.label}" for each in left_out)
            notes.add_each("Left out, because Persistent is off", names)
            kept.set_slot(persistent_part(slot))
    return kept
