"""Which contacts a slot's behaviour listens to, found without running any of it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tangency.behaviour.instance import own_collider
from tangency.behaviour.script_files import script_file
from tangency.behaviour.scripts import CONTACT_METHODS
from tangency.behaviour.wiring import End, Wiring
from tangency.scene.choices import Phase, Response
from tangency.scene.components import Behaviour, Script
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.text_files import read_bytes

_PHASES = {
    "OnContactStart": Phase.Start,
    "OnContactStay": Phase.Stay,
    "OnContactEnd": Phase.End,
    "OnFirstEnter": Phase.Start,
    "OnLastExit": Phase.End,
}


class ContactListener(NamedTuple):
    """It listens to `collider`, or if that is None to the object at and below `slot`.

    It is a `node` of a `graph`, or else a `script`. `wired` is False for a node that leads nowhere.
    `certain` is False where a wire gives a filter or a class inherits, so that only play can tell.
    """

    slot: str
    phase: Phase
    collider: str | None = None
    other_tag: str | None = None
    response: Response | None = None
    graph: str | None = None
    node: str | None = None
    script: str | None = None
    wired: bool = True
    certain: bool = True


def contact_listeners(scene: Scene, slot_id: str) -> list[ContactListener]:
    """The listeners of a slot's enabled Behaviours and Scripts."""
    found: list[ContactListener] = []
    for component in scene.slot(slot_id).components:
        if not component.enabled:
            continue
        if isinstance(component, Behaviour) and component.graph in scene.settings.graphs:
            wiring = Wiring(scene.settings.graphs[component.graph], component.graph)
            found.extend(_in_graph(wiring, slot_id))
        elif isinstance(component, Script):
            found.extend(_in_script(scene, component, slot_id))
    return found


def _in_graph(wiring: Wiring, slot_id: str) -> Iterator[ContactListener]:
    for node, node_type in wiring.types.items():
        if node_type.name in _PHASES and node not in wiring.broken:
            values = wiring.values[node]
            inline = {key: values[key] for key in values if End(node, key) not in wiring.sources}
            collider, response = inline.get("collider"), inline.get("response", "Any")
            yield ContactListener(
                slot_id,
                _PHASES[node_type.name],
                own_collider(slot_id, collider) if collider else None,
                inline.get("other_tag") or None,
                None if response == "Any" else Response(response),
                wiring.name,
                node,
                wired=End(node, "next") in wiring.targets,
                certain=len(inline) == len(values),
            )


def _in_script(scene: Scene, script: Script, slot_id: str) -> Iterator[ContactListener]:
    try:
        module = ast.parse(read_bytes(script_file(scene.folder, script.path)))
    except (SceneError, SyntaxError, ValueError, RecursionError):
        return
    classes = {each.name: each for each in module.body if isinstance(each, ast.ClassDef)}
    declared = classes.get(script.class_name or next(iter(classes), ""))
    members = declared.body if declared else []
    methods = {each.name for each in members if isinstance(each, ast.FunctionDef)}
    for phase, names in CONTACT_METHODS.items():
        certain = not methods.isdisjoint(names)
        if certain or declared is None or declared.bases:
            yield ContactListener(slot_id, phase, script=script.path, certain=certain)
