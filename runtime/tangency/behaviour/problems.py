"""What is wrong with a scene's graphs and scripts, found without running any."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from tangency.behaviour.instance import own_collider
from tangency.behaviour.kinds import COLLIDER, FIELD, PROFILE, SCENE, SLOT, TEMPLATE, VARIABLE
from tangency.behaviour.nodes.fields import check_field
from tangency.behaviour.parse_cache import ParseCache
from tangency.behaviour.script_files import script_file
from tangency.behaviour.script_syntax import check_class
from tangency.behaviour.wiring import GraphProblem, Wiring
from tangency.scene.components import Behaviour, Script
from tangency.scene.errors import SceneError, closest_match, unknown
from tangency.scene.fields import Role
from tangency.scene.loaded_scenes import scene_file
from tangency.scene.references import graph_roles, is_prefab_path, references
from tangency.scene.scene import Scene
from tangency.scene.settings import BUILT_IN_PROFILES
from tangency.scene.slot import Slot

_WRITERS = ("SetVariable", "Increment")


def behaviour_problems(scene: Scene, parsed: ParseCache | None = None) -> list[GraphProblem]:
    """The problems of every graph, and of every Behaviour and Script component."""
    parsed = parsed or ParseCache(scene)
    hosts: dict[str, list[Slot]] = {name: [] for name in scene.settings.graphs}
    found: list[GraphProblem] = []
    script_problem = cache(partial(_script_problem, scene, parsed))
    roles = graph_roles(scene.settings.graphs)
    for slot in scene.slots.values():
        for component in slot.components:
            if type(component) is Behaviour and component.graph in hosts:
                hosts[component.graph].append(slot)
                for each in references(component, Role.SCENE, entries=roles):
                    if cause := _why_not_loaded(scene, each.name):
                        found.append(GraphProblem("missing-scene", cause, "", slot=slot.id))
            elif type(component) is Behaviour and component.graph:
                cause = unknown("graph", component.graph, hosts).cause
                found.append(GraphProblem("unknown-graph", cause, "", slot=slot.id))
            elif type(component) is Script and (problem := script_problem(component)):
                found.append(GraphProblem(*problem, "", slot=slot.id))
    for name, slots in hosts.items():
        found += graph_problems(scene, name, slots, parsed.wiring(name))
    return found


def graph_problems(
    scene: Scene, name: str, hosts: Sequence[Slot] = (), wiring: Wiring | None = None
) -> list[GraphProblem]:
    """One graph's problems. `hosts` are the slots that run it, which some checks depend on."""
    wiring = wiring or Wiring(scene.settings.graphs[name], name)
    return [*wiring.problems, *_Checker(scene, wiring, hosts).problems()]


def _why_not_loaded(scene: Scene, path: str) -> str | None:
    try:
        scene_file(scene.folder, path)
    except SceneError as error:
        return str(error)
    return None


def _script_problem(scene: Scene, parsed: ParseCache, script: Script) -> tuple[str, str] | None:
    """A code and a cause."""
    if not script.path:
        return None
    code = "missing-script"
    try:
        if not script_file(scene.folder, script.path).is_file():
            return code, f"{script.path}: there is no such file"
        code = "bad-script"
        check_class(parsed.module(script), script)
    except (SceneError, OSError) as error:
        return code, str(error)
    return None


class _Checker:
    """Checks the inline values that name something in the scene."""

    def __init__(self, scene: Scene, wiring: Wiring, hosts: Sequence[Slot]) -> None:
        self._scene = scene
        self._wiring = wiring
        self._hosts = hosts

    def problems(self) -> Iterator[GraphProblem]:
        for node, node_type in self._wiring.types.items():
            for port in node_type.inputs.values():
                value = self._inline(node, port.name)
                if value is None and port.kind is not TEMPLATE:
                    continue
                if port.kind is COLLIDER and value:
                    yield from self._collider(node, value)
                elif port.kind in (SLOT, TEMPLATE):
                    yield from self._slot(node, port.name, value)
                elif port.kind is VARIABLE:
                    yield from self._variable(node, str(value))
                elif port.kind is PROFILE:
                    yield from self._profile(node, str(value))
                elif port.kind is FIELD:
                    yield from self._field(node, str(value))
                elif port.kind is SCENE and (cause := _why_not_loaded(self._scene, str(value))):
                    yield self._problem("missing-scene", cause, node)

    def _inline(self, node: str, port: str) -> str | None:
        return None if self._wiring.is_wired(node, port) else self._wiring.values[node].get(port)

    def _problem(self, code: str, cause: str, node: str) -> GraphProblem:
        return GraphProblem(code, cause, self._wiring.name, node)

    def _slot(self, node: str, port: str, slot_id: str | None) -> Iterator[GraphProblem]:
        if port == "template" and is_prefab_path(slot_id) and slot_id not in self._scene.slots:
            if error := self._scene.why_missing(str(slot_id)):
                yield self._problem("missing-prefab", str(error), node)
        elif slot_id and slot_id not in self._scene.slots:
            cause = unknown("slot", slot_id, self._scene.slots).cause
            yield self._problem("missing-slot", cause, node)
        elif port == "template" and not slot_id and not self._wiring.is_wired(node, port):
            yield self._problem("missing-slot", "it needs a template to copy", node)

    def _collider(self, node: str, reference: str) -> Iterator[GraphProblem]:
        colliders = self._scene.collider_slots
        slot_ids = [slot.id for slot in self._hosts] if reference.startswith(".") else [""]
        for slot_id in slot_ids:
            if (wanted := own_collider(slot_id, reference)) not in colliders:
                cause = unknown("collider", wanted, colliders).cause
                yield self._problem("missing-collider", cause, node)._replace(slot=slot_id or None)
                return

    def _profile(self, node: str, profile: str) -> Iterator[GraphProblem]:
        known = [*BUILT_IN_PROFILES, *self._scene.settings.profiles]
        if profile not in known:
            cause = unknown("profile", profile, known).cause
            yield self._problem("unknown-profile", cause, node)._replace(severity="warning")

    def _field(self, node: str, field: str) -> Iterator[GraphProblem]:
        try:
            if component := self._inline(node, "component"):
                check_field(component, field)
        except SceneError as error:
            yield self._problem("unknown-field", error.cause, node)

    def _variable(self, node: str, variable: str) -> Iterator[GraphProblem]:
        """Only a warning: a script or another program may make the variable."""
        wiring, settings = self._wiring, self._scene.settings
        if wiring.is_wired(node, "slot") or self._inline(node, "slot"):
            return
        declared = settings.variables | settings.graphs[wiring.name].variables
        if variable in declared or any(
            variable in each.variables
            for slot in self._hosts
            for each in slot.components
            if type(each) is Behaviour and each.graph == wiring.name
        ):
            return
        written = any(
            each.type in _WRITERS and each.inputs.get("variable", "count") == variable
            for graph in settings.graphs.values()
            for each in graph.nodes
        )
        if not written or closest_match(variable, declared) is not None:
            cause = unknown("variable", variable, declared).cause
            yield self._problem("unknown-variable", cause, node)._replace(severity="warning")
