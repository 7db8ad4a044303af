"""A scene's graphs and scripts, each read once for all who inspect them."""

import ast

from tangency.behaviour.script_syntax import parse_script
from tangency.behaviour.wiring import Wiring
from tangency.scene.components import Script
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene


class ParseCache:
    """Owns the wirings and syntax trees of one scene, which must not change meanwhile."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._wirings: dict[str, Wiring] = {}
        self._modules: dict[str, ast.Module | SceneError] = {}

    def wiring(self, graph: str) -> Wiring:
        if graph not in self._wirings:
            self._wirings[graph] = Wiring(self._scene.settings.graphs[graph], graph)
        return self._wirings[graph]

    def module(self, script: Script) -> ast.Module:
        """Raises SceneError if the file cannot be read, or is not Python."""
        if script.path not in self._modules:
            try:
                self._modules[script.path] = parse_script(self._scene.folder, script)
            except SceneError as error:
                self._modules[script.path] = error
        found = self._modules[script.path]
        if isinstance(found, SceneError):
            raise SceneError(*found.args)
        return found
