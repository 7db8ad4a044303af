"""Which variables can change where a user may go. A score that is only shown cannot."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from tangency.behaviour.declaration import Style
from tangency.behaviour.parse_cache import ParseCache
from tangency.behaviour.runner import scripts_in
from tangency.behaviour.wiring import Wiring
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene

_FOR_SHOW = {"ShowText", "Log", "SetColor"}
_WRITERS = {"SetVariable", "Increment"}
_READERS = {"GetVariable", "Increment", "OnVariableChanged"}
_DESTINATIONS = {("SetPosition", "position"), ("Teleport", "destination")}
"""Each checkpoint would otherwise start a layer, though it opens no way."""


def deciding_variables(scene: Scene, parsed: ParseCache) -> set[str]:
    """The names, whether they are the scene's or a graph's own."""
    wirings = [parsed.wiring(name) for name in scene.settings.graphs]
    found, count = set(_tested_by_scripts(scene, parsed)), -1
    while len(found) > count:
        count = len(found)
        for wiring in wirings:
            found |= set(_read_by(wiring, acting_nodes(wiring, found)))
    return found


def acting_nodes(wiring: Wiring, deciding: set[str]) -> set[str]:
    """The nodes that change the level or a deciding variable, and those that lead to one."""
    acting = {node for node in wiring.types if _acts(wiring, node, deciding)}
    count = -1
    while len(acting) > count:
        count = len(acting)
        for start, ends in wiring.targets.items():
            is_passing = wiring.types[start.node].style is not Style.ACTION
            if is_passing and any(_leads_to(wiring, end.node, acting) for end in ends):
                acting.add(start.node)
    return acting


def _leads_to(wiring: Wiring, node: str, acting: set[str]) -> bool:
    following = [node]
    for each in following:
        for start, ends in wiring.targets.items():
            if start.node == each:
                following += [end.node for end in ends if end.node not in following]
    return not acting.isdisjoint(following)


def _acts(wiring: Wiring, node: str, deciding: set[str]) -> bool:
    kind = wiring.types[node]
    if kind.name in _WRITERS:
        return wiring.values[node]["variable"] in deciding
    is_routine = kind.style is Style.ROUTINE and kind.category != "Flow"
    return (kind.style is Style.ACTION or is_routine) and kind.name not in _FOR_SHOW


def _read_by(wiring: Wiring, acting: set[str]) -> Iterator[str]:
    feeding = [
        source.node
        for end, source in wiring.sources.items()
        if end.node in acting and (wiring.types[end.node].name, end.port) not in _DESTINATIONS
    ]
    values = wiring.pulled_by(feeding)
    watching = [node for node in acting if wiring.types[node].style is Style.EVENT]
    for node in (*feeding, *watching, *values, *(x for v in values for x in wiring.feeders(v))):
        if wiring.types[node].name in _READERS:
            yield wiring.values[node]["variable"]


def _tested_by_scripts(scene: Scene, parsed: ParseCache) -> Iterator[str]:
    for script in {script.path: script for _, script in scripts_in(scene)}.values():
        with suppress(SceneError):
            for node in ast.walk(parsed.module(script)):
                if isinstance(node, ast.If | ast.IfExp | ast.While):
                    for part in ast.walk(node.test):
                        if isinstance(part, ast.Constant) and isinstance(part.value, str):
                            yield part.value
