"""Keeps an instance running for each Behaviour and Script in a world."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from tangency.behaviour.activity import Activity, Debugging, Pause
from tangency.behaviour.compiler import compile_graph
from tangency.behaviour.context import BehaviourContext
from tangency.behaviour.instance import Instance
from tangency.behaviour.program import Program, same_logic
from tangency.behaviour.references import GraphRoles
from tangency.behaviour.script_files import ScriptFiles
from tangency.behaviour.scripts import ScriptInstance
from tangency.behaviour.tracing import Tracer, plain
from tangency.behaviour.wiring import Wiring
from tangency.scene.components import Behaviour, Component, Script
from tangency.scene.copying import copies
from tangency.scene.errors import SceneError, unknown
from tangency.scene.fields import Role
from tangency.scene.references import Names, renamed
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.scene.spawned_prefabs import with_spawned
from tangency.scene.validation import place_of
from tangency.simulation.api import WorldApi

_Key = tuple[str | int, ...]
"""A component's graph, or its path and class, and how many like it come before it on the slot."""
_NOT_TRUSTED = (
    "scripts run only in a project that you trust: allow them with --allow-scripts, "
    "or with allow_scripts=True"
)


def scripts_in(scene: Scene) -> list[tuple[str, Script]]:
    """The scripts that could run, each with its slot. A scene that has any needs trust."""
    return [
        (slot.id, each)
        for slot in with_spawned(scene).slots.values()
        for each in slot.components
        if type(each) is Script and each.enabled and each.path
    ]


class Behaviours:
    """Owns a world's compiled graphs, its script files, and an instance for each component.

    The world tells it of edits, and calls `before_step` and `after_step` around each step.
    """

    def __init__(
        self, world: WorldApi, *, allow_scripts: bool = False, watch: bool = False
    ) -> None:
        self.debugging = Debugging()
        self._world = world
        self._context = BehaviourContext(world, Tracer() if watch else None)
        self._files = ScriptFiles(world.scene.folder) if allow_scripts else None
        self.check_trust(world.scene)
        self._programs: dict[str, Program] = {}
        self._running: dict[str, dict[_Key, Instance | ScriptInstance]] = {}
        self._aliases: dict[str, Names] = {}
        self._roles = GraphRoles({})
        self._order_counter = count()
        for slot in list(world.scene.slots.values()):
            self._sync_slot(slot)

    def check_trust(self, scene: Scene) -> None:
        """Raises SceneError if a scene has scripts, and none are allowed."""
        if self._files is None:
            for slot_id, script in scripts_in(scene):
                raise SceneError(f'it runs "{script.path}", but {_NOT_TRUSTED}', place_of(slot_id))

    def slots_changed(self, slot_ids: Iterable[str]) -> None:
        slots = self._world.scene.slots
        for slot_id in slot_ids:
            if slot_id not in slots:
                self._aliases.pop(slot_id, None)
            self._sync_slot(slots.get(slot_id) or Slot(slot_id))

    def copies(self, slots: Sequence[Slot], names: Names) -> list[Slot]:
        """The slots under new ids. Variables that name one of them are remapped, defaults too."""
        graphs = self._world.scene.settings.graphs
        if self._roles.graphs is not graphs:
            self._roles = GraphRoles(graphs)

        def with_defaults(each: Component) -> Component:
            if not (isinstance(each, Behaviour) and each.graph in graphs):
                return each
            defaults = Behaviour(each.graph, graphs[each.graph].variables)
            remapped = renamed(defaults, names, self._roles).variables
            own = {name: new for name, new in remapped.items() if new != defaults.variables[name]}
            return replace(each, variables=own | each.variables) if own else each

        return [
            replace(slot, components=tuple(map(with_defaults, slot.components)))
            for slot in copies(slots, names, self._roles)
        ]

    def spawned(self, names: Names) -> None:
        """Records a copy's ids by its template's, so that its graphs refer to its own parts."""
        for template, copy in names[Role.SLOT].items():
            # The template may be a copy itself, whose graphs name the parts of the first.
            earlier = self._aliases.get(template, {})
            self._aliases[copy] = {
                role: {**new, **{k: new.get(v, v) for k, v in earlier[role].items()}}
                if earlier
                else new
                for role, new in names.items()
            }

    def graphs_changed(self) -> None:
        graphs = self._world.scene.settings.graphs
        stale = [
            name
            for name, program in self._programs.items()
            if name not in graphs or not same_logic(program.graph, graphs[name])
        ]
        for name in stale:
            del self._programs[name]
            self._context.forget_faults(name)
        uncompiled = {*stale, *graphs} - self._programs.keys()
        for slot in [self._world.scene.slots[each] for each in self._running]:
            if any(
                type(each) is Behaviour and each.graph in uncompiled for each in slot.components
            ):
                self._sync_slot(slot)

    def before_step(self) -> None:
        self._context.spawned_this_step = 0
        self._context.clock.begin_step()

    def before_event(self) -> None:
        self._context.clock.run_pending_starts()

    def after_step(self) -> None:
        self._context.clock.end_step()
        self._context.watcher.deliver()

    def debug(self, debugging: Debugging | None) -> None:
        """Sets breakpoints and the instance to follow. They need a watched world."""
        self.debugging = debugging or Debugging()
        if self._context.tracer:
            self._context.tracer.debugging = self.debugging

    @property
    def paused_at(self) -> Pause | None:
        """The breakpoint that has been reached since the last call of `activity`."""
        return self._context.tracer.pause if self._context.tracer else None

    def variables(self, slot_id: str | None, graph: str | None) -> dict[str, Any] | None:
        """The own variables of a graph's instance on a slot, or None if there is none."""
        instances = self._graph_instances(slot_id or "")
        return next((each.variables for each in instances if each.program.name == graph), None)

    @property
    def is_waiting(self) -> bool:
        """Whether an impulse waits in a Delay or a Tween."""
        return self._context.waiting > 0

    def instances(self) -> list[Instance]:
        return [each for slot_id in self._running for each in self._graph_instances(slot_id)]

    def activity(self) -> Activity:
        """What is on the screen now, and what ran since the last call."""
        context = self._context
        context.screen = {
            line: each for line, each in context.screen.items() if each[1] > context.clock.now
        }
        screen = tuple(context.screen[line][0] for line in sorted(context.screen))
        if context.tracer is None:
            return Activity(screen)
        runs, left_out, pause = context.tracer.take()
        followed = pause or self.debugging
        own = self.variables(followed.slot, followed.graph)
        shown = None if own is None else {name: plain(value) for name, value in own.items()}
        return Activity(screen, runs, left_out, pause, shown)

    def close(self) -> None:
        for slot_id in list(self._running):
            self._sync_slot(Slot(slot_id))

    def _sync_slot(self, slot: Slot) -> None:
        """Starts, updates and stops instances to match the slot. An empty slot stops them all."""
        wanted = _behaviour_components(slot)
        if not wanted and slot.id not in self._running:
            return
        running = self._running.setdefault(slot.id, {})
        graphs = self._world.scene.settings.graphs
        for key in [
            key for key in running if key not in wanted or _graph_is_gone(wanted[key], graphs)
        ]:
            running.pop(key).close()
        active = bool(wanted) and self._world.scene.is_active(slot.id)
        for key, component in wanted.items():
            try:
                self._sync_component(slot.id, running, key, component, active)
            except SceneError as error:
                if component.enabled:
                    self._context.report(str(error), slot.id)
        stores = [each.variables for each in self._graph_instances(slot.id)]
        self._context.slot_variables[slot.id] = stores
        if not wanted:
            del self._running[slot.id], self._context.slot_variables[slot.id]

    def _graph_instances(self, slot_id: str) -> list[Instance]:
        return [each for each in self._running.get(slot_id, {}).values() if type(each) is Instance]

    def _sync_component(
        self,
        slot_id: str,
        running: dict[_Key, Instance | ScriptInstance],
        key: _Key,
        component: Behaviour | Script,
        active: bool,
    ) -> None:
        found = running.get(key)
        if isinstance(component, Behaviour):
            program = self._program(component.graph, slot_id)
            if not isinstance(found, Instance):
                aliases = self._aliases.get(slot_id, {})
                found = Instance(
                    self._context, slot_id, program, next(self._order_counter), aliases
                )
            running[key] = found
            found.update(program, component, active=active)
        elif self._files is None:
            raise SceneError(_NOT_TRUSTED, file=component.path)
        else:
            if not isinstance(found, ScriptInstance):
                found = ScriptInstance(
                    self._context, self._files, slot_id, next(self._order_counter)
                )
            running[key] = found
            found.update(component, active=active)

    def _program(self, name: str, slot_id: str) -> Program:
        if name not in self._programs:
            graphs = self._world.scene.settings.graphs
            if name not in graphs:
                raise unknown("graph", name, graphs)
            wiring = Wiring(graphs[name], name)
            self._programs[name] = compile_graph(wiring, self._context.tracer)
            for problem in wiring.problems:
                self._context.report(problem.message, slot_id, name, problem.node)
        return self._programs[name]


def _graph_is_gone(component: Behaviour | Script, graphs: Mapping[str, object]) -> bool:
    return isinstance(component, Behaviour) and component.graph not in graphs


def _behaviour_components(slot: Slot) -> dict[_Key, Behaviour | Script]:
    found: dict[_Key, Behaviour | Script] = {}
    for component in slot.components:
        if type(component) is Behaviour and component.graph:
            name: _Key = (component.graph,)
        elif type(component) is Script and component.path:
            name = (component.path, component.class_name)
        else:
            continue
        found[*name, sum(key[:-1] == name for key in found)] = component
    return found
