"""Asks before a project's scripts first run."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from tangency.behaviour.runner import scripts_in
from tangency.scene.loaded_scenes import with_all_it_can_run
from tangency.scene.scene import Scene
from tangency_editor.preferences.trust import is_trusted, set_trusted
from tangency_editor.widgets.dialogs import confirm
from tangency_editor.widgets.plain_text import first_few

_MOST_LISTED = 6


def scripts_allowed(
    parent: QWidget | None, scene: Scene, action: str = "Trust and Play", bundle: Path | None = None
) -> bool | None:
    """Whether scripts may run, or None if the scene has some and the user declines to trust it.

    Trust in a `bundle` is for one play, since another zip may come under the same name.
    """
    if is_trusted(scene.folder):
        return True
    paths = sorted({script.path for _, script in scripts_in(with_all_it_can_run(scene))})
    if not paths:
        return False
    listed = "\n".join(f"    {path}" for path in first_few(paths, _MOST_LISTED))
    text = (
        f"This scene runs Python scripts:\n\n{listed}\n\n"
        "A script can do anything that you can do on this computer. "
        f"Do you trust everything in this {'zip' if bundle else 'folder'}?\n\n"
        f"    {bundle or scene.folder}"
    )
    if not confirm(parent, "Trust this project?", text, action, cautious=True):
        return None
    if not bundle:
        set_trusted(scene.folder, True)
    return True
