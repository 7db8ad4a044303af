"""Which contacts a slot's behaviour listens to, found without running any of it."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tangency.behaviour.instance import own_collider
from tangency.behaviour.parse_cache import ParseCache
from tangency.behaviour.scripts import CONTACT_METHODS
from tangency.behaviour.wiring import End, Wiring
from tangency.scene.choices import Phase, Response
from tangency.scene.components import Behaviour, Script
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot

CONTACT_NODES = {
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


class ListenerIndex:
    """Finds the listeners of each graph and script once, however many slots run it."""

    def __init__(self, scene: Scene, parsed: ParseCache | None = None) -> None:
        self._scene = scene
        self._parsed = parsed or ParseCache(scene)
        self._cache: dict[str | tuple[str, str], list[ContactListener]] = {}

    def of_slot(self, slot: Slot) -> list[ContactListener]:
        """The listeners of a slot's enabled Behaviours and Scripts."""
        return [
            each._replace(
                slot=slot.id, collider=each.collider and own_collider(slot.id, each.collider)
            )
            for component in slot.components
            if isinstance(component, Behaviour | Script) and component.enabled
            for each in self._of_component(component)
        ]

    def of_collider(self, collider_id: str, chain: Sequence[Slot]) -> list[ContactListener]:
        """The listeners to a collider. `chain` is its slot, and those above it up to its owner."""
        on_chain = {slot.id for slot in chain}
        slots = {slot.id: slot for slot in chain}
        if self._is_named_in_full(collider_id):
            slots |= self._scene.slots
        else:
            # A graph on the slot "coin" may call "coin.zone" just ".zone", wherever that is.
            prefixes = (collider_id[:at] for at, letter in enumerate(collider_id) if letter == ".")
            slots |= {id: self._scene.slots[id] for id in prefixes if id in self._scene.slots}
        return [
            each
            for slot in slots.values()
            for each in self.of_slot(slot)
            if (each.collider == collider_id if each.collider else slot.id in on_chain)
        ]

    def _is_named_in_full(self, collider_id: str) -> bool:
        """Whether a graph gives the collider's whole id, so that any slot might listen to it."""
        graphs = self._scene.settings.graphs.values()
        return any(
            node.inputs.get("collider") == collider_id for each in graphs for node in each.nodes
        )

    def _of_component(self, component: Behaviour | Script) -> list[ContactListener]:
        graphs = self._scene.settings.graphs
        if isinstance(component, Script):
            if (key := (component.path, component.class_name)) not in self._cache:
                self._cache[key] = list(_in_script(self._parsed, component))
            return self._cache[key]
        if (name := component.graph) not in self._cache:
            self._cache[name] = list(_in_graph(self._parsed.wiring(name))) if name in graphs else []
        return self._cache[name]


def _in_graph(wiring: Wiring) -> Iterator[ContactListener]:
    for node, node_type in wiring.types.items():
        if node_type.name in CONTACT_NODES and node not in wiring.broken:
            values = wiring.values[node]
            inline = {key: values[key] for key in values if not wiring.is_wired(node, key)}
            collider, response = inline.get("collider"), inline.get("response", "Any")
            yield ContactListener(
                "",
                CONTACT_NODES[node_type.name],
                collider or None,
                inline.get("other_tag") or None,
                None if response == "Any" else Response(response),
                wiring.name,
                node,
                wired=End(node, "next") in wiring.targets,
                certain=len(inline) == len(values),
            )


def _in_script(parsed: ParseCache, script: Script) -> Iterator[ContactListener]:
    try:
        module = parsed.module(script)
    except SceneError:
        return
    classes = {each.name: each for each in module.body if isinstance(each, ast.ClassDef)}
    declared = classes.get(script.class_name or next(iter(classes), ""))
    members = declared.body if declared else []
    methods = {each.name for each in members if isinstance(each, ast.FunctionDef)}
    for phase, names in CONTACT_METHODS.items():
        certain = not methods.isdisjoint(names)
        if certain or declared is None or declared.bases:
            yield ContactListener("", phase, script=script.path, certain=certain)
