"""The Add menu."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu

from tangency.geometry.transforms import as_vector, floats
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO, Role
from tangency.scene.paths import relative_path, resolve_path
from tangency.scene.rebasing import rebased
from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.fields.reference_editors import choose_file
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.operations.templates import KITS, TEMPLATES, Template, model
from tangency_editor.render.palette import Palette, RenderStyle
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.viewport.placement import free_position
from tangency_editor.viewport.surfaces import UP, Surface
from tangency_editor.widgets import style
from tangency_editor.widgets.dialogs import show_message
from tangency_editor.widgets.progress import run_with_progress
from tangency_editor.window.commands import command, finish_typing


class AddCommands(QObject):
    def __init__(self, menu: QMenu, document: Document, viewport: ViewportPanel) -> None:
        super().__init__(menu)
        self._document, self._viewport = document, viewport
        for title, templates in TEMPLATES.items():
            holder = menu.addMenu(style.icon("toy-brick-outline"), title) if title == KITS else menu
            for each in templates:
                command(holder, each.name, partial(self._add, each), "", each.icon, each.help)
            menu.addSeparator()
        help = "A glTF, OBJ or STL file, drawn and solid."
        command(menu, "Mesh…", self._choose_mesh, "", "vector-triangle", help)

    def place(self, name: str, fragment: Scene, at: QPoint | None = None) -> None:
        """Adds a fragment at a place in the viewport, or in its middle. Raises SceneError.

        It lands on the surface there, on the grid and clear of solids.
        """
        finish_typing()
        document, viewport = self._document, self._viewport
        is_first = at is None and not document.scene.slots
        surface = Surface(floats(ZERO), UP) if is_first else viewport.drop_surface(at)
        drawn = RenderScene(rebased(fragment, document.scene.folder), document.meshes)
        step = viewport.toolbox.steps().metres
        position = free_position(
            viewport.presenter.palette, Palette(drawn, RenderStyle()), surface, step
        )
        insert_fragment(document, f"Add {name}", fragment, as_vector(position))

    def add_mesh(self, file: Path, at: QPoint | None = None) -> None:
        """Adds a mesh file at a place in the viewport, or in its middle."""
        meshes, source = self._document.meshes, relative_path(self._document.scene.folder, file)
        try:
            if run_with_progress(
                self._viewport, f"Reading {file.name}", lambda _: meshes.mesh(source)
            ):
                self.place(file.stem, model(file), at)
        except SceneError as error:
            show_message(self._viewport, "The mesh was not added", str(error))

    def _choose_mesh(self) -> None:
        if path := choose_file(self._viewport, self._document, Role.MESH):
            self.add_mesh(resolve_path(self._document.scene.folder, path))

    def _add(self, template: Template) -> None:
        with self._document.reporting(f"Add {template.name}"):
            self.place(template.name, template.fragment_for(self._document))
