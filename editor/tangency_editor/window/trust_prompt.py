"""Asks before a project's scripts first run."""

from PySide6.QtWidgets import QWidget

from tangency.behaviour.runner import scripts_in
from tangency.scene.scene import Scene
from tangency_editor.preferences.trust import is_trusted, set_trusted
from tangency_editor.widgets.dialogs import confirm
from tangency_editor.widgets.plain_text import first_few

_MOST_LISTED = 6


def scripts_allowed(
    parent: QWidget | None, scene: Scene, action: str = "Trust and Play"
) -> bool | None:
    """Whether scripts may run, or None if the scene has some and the user declines to trust it."""
    if is_trusted(scene.folder):
        return True
    paths = sorted({script.path for _, script in scripts_in(scene)})
    if not paths:
        return False
    listed = "\n".join(f"    {path}" for path in first_few(paths, _MOST_LISTED))
    text = (
        f"This scene runs Python scripts:\n\n{listed}\n\n"
        "A script can do anything that you can do on this computer. "
        f"Do you trust everything in this folder?\n\n    {scene.folder}"
    )
    if not confirm(parent, "Trust this project?", text, action, cautious=True):
        return None
    set_trusted(scene.folder, True)
    return True
