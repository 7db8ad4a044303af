"""One graph running on one slot, and the loop that carries an impulse through it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from tangency.behaviour.clock import Cancellable, Rank
from tangency.behaviour.context import BehaviourContext
from tangency.behaviour.declaration import Wait
from tangency.behaviour.program import Event, Program, RunningGraph, Step, as_step
from tangency.behaviour.variable_watcher import Store
from tangency.scene.components import Behaviour
from tangency.scene.errors import SceneError, describe_error
from tangency.scene.fields import Role
from tangency.scene.references import Names
from tangency.simulation.handles import SlotHandle

BUDGET = 100_000
"""How many nodes one instance may run in one step."""
BUDGET_AFTER_OVERRUN = 1_000
"""The same for the rest of a step in which another instance of the graph has run out."""


class Memory:
    """What one node keeps from one run to the next, in one instance."""

    __slots__ = ("key", "value")

    def __init__(self, key: str) -> None:
        self.key = key
        self.value: Any = None


def own_collider(slot_id: str, reference: str) -> str:
    """The id that a reference means on a slot: ".zone" on the slot "coin" is "coin.zone"."""
    return slot_id + reference if reference.startswith(".") else reference


class Instance:
    """Owns a graph's state on one slot: variables, node outputs and memories, and subscriptions.

    Node functions are given it as `it`. `shared` is the scene's variables.
    """

    def __init__(
        self,
        context: BehaviourContext,
        slot_id: str,
        program: Program,
        scene_order: int,
        aliases: Names,
    ) -> None:
        """`aliases` maps a template's ids to those of the spawned copy that this is part of."""
        self.context = context
        self.world = context.world
        self.clock = context.clock
        self.shared: Store = context.world.variables
        self.slot_id = slot_id
        self.program = program
        self.rank: Rank = (0, scene_order)
        self.variables: Store = {}
        self.results: dict[str, Any] = dict(program.blanks)
        self.pending: list[Step] = []
        self.budget = 0
        self._budget_step = -1
        self._slot_aliases = aliases.get(Role.SLOT, {})
        self._collider_aliases = aliases.get(Role.COLLIDER, {})
        self._declared: Store = {}
        self._memories: dict[str, Memory] = {}
        self._bindings: dict[str, EventBinding] = {}
        self._enabled = False
        self._waits_valid_from = 0

    def update(self, program: Program, component: Behaviour, *, active: bool) -> None:
        """Takes up an edit of the graph, the component or the slot, keeping what state it can."""
        if program is not self.program:
            self.program, self.results = program, program.blanks | self.results
        self.rank, self._enabled = (component.update_order, self.rank[1]), component.enabled
        self._declare(program.graph.variables | component.variables)
        wanted = {
            key: event
            for key, event in program.events.items()
            if component.enabled
            and (active or (event.type.outlives_activity and key in self._bindings))
        }
        for key in [key for key in self._bindings if key not in wanted]:
            self._bindings.pop(key).cancel()
        for key, event in wanted.items():
            if key not in self._bindings:
                self._bindings[key] = EventBinding(self, key, event)
            self._bindings[key].sync(event)

    def close(self) -> None:
        """Stops listening and waiting. An impulse that is under way goes on to its end."""
        self._enabled = False
        while self._bindings:
            self._bindings.popitem()[1].cancel()

    def _declare(self, declared: Store) -> None:
        """Adds and removes own variables, and resets those whose starting value was edited."""
        if declared or self._declared:
            for name in self._declared.keys() - declared.keys():
                del self.variables[name]
            for name, value in declared.items():
                if name not in self._declared or repr(value) != repr(self._declared[name]):
                    self.variables[name] = value
            self._declared = declared
            self.context.watcher.written(self.variables)

    def memory(self, key: str) -> Memory:
        if key not in self._memories:
            self._memories[key] = Memory(key)
        return self._memories[key]

    def changed_variables(self) -> Store:
        """Those of its own that are not at their starting values."""
        return {k: v for k, v in self.variables.items() if repr(v) != repr(self._declared.get(k))}

    def remembered(self, node_type: str) -> list[tuple[str, Any]]:
        """What the nodes of one type keep, by their keys."""
        own = (each for key, each in self._memories.items() if key.startswith(f"{node_type}:"))
        return [(each.key, each.value) for each in own]

    def slot_named(self, reference: str) -> str:
        """The slot that an id in the graph means for this instance. Compiled steps call it."""
        return self._slot_aliases.get(reference, reference)

    def collider_named(self, reference: str) -> str:
        """As `slot_named`, for a collider."""
        return self._collider_aliases.get(reference) or own_collider(self.slot_id, reference)

    def slot(self, slot_id: str | None, *, missing_ok: bool = False) -> SlotHandle:
        return self.world.slot(required_slot(slot_id), missing_ok=missing_ok)

    def store_of(self, variable: str, slot_id: str | None) -> Store:
        """Where a variable is kept: in this instance, another on that slot, or else the scene."""
        if slot_id == self.slot_id:
            return self.variables if variable in self.variables else self.shared
        for store in self.context.slot_variables.get(required_slot(slot_id), ()):
            if variable in store:
                return store
        raise SceneError(f'the slot "{slot_id}" has no variable "{variable}" of its own')

    def write(self, store: Store, variable: str, value: Any) -> None:
        store[variable] = value
        if store is not self.shared:
            self.context.watcher.written(store)

    def run(self, step: Step | None, binding: "EventBinding | None") -> None:
        """Carries an impulse to its end. A node that raises ends only its own branch."""
        if self._budget_step != self.clock.step:
            self._budget_step, self.budget = self.clock.step, BUDGET
        if self.program.overran_in_step == self._budget_step:
            self.budget = min(self.budget, BUDGET_AFTER_OVERRUN)
        pending = self.pending
        while step is not None:
            if self.budget <= 0:
                self._overrun(step.node, binding)
                return
            self.budget -= 1
            try:
                following = step(self)
            except Exception as error:
                self.report(error, step.node)
                following = None
            step = pending.pop() if following is None and pending else following

    def report(self, error: Exception, node: str) -> None:
        culprit = self.program.node_that_raised(error) or node
        self.context.report(describe_error(error), self.slot_id, self.program.name, culprit)

    def _overrun(self, node: str, binding: "EventBinding | None") -> None:
        """Drops the impulse that used up the budget, and reports that once a step."""
        self.pending.clear()
        if self.budget > -BUDGET:
            self.program.overran_in_step, self.budget = self.clock.step, -BUDGET
            cause = f'a runaway loop or event storm at "{node}" used up the budget of {BUDGET:,}'
            cause += " nodes a step"
            if binding:
                binding.halt()
                cause += f'; "{binding.event.node}" is off until the graph is edited'
            else:
                self._waits_valid_from = self.clock.step + 1
                cause += "; the impulses that were waiting are dropped"
            self.context.report(cause, self.slot_id, self.program.name, node)

    def routine(self, node: str, key: str, yields: Iterator[Any]) -> Step:
        """The step that takes a routine to its next exit, and comes back for the one after."""

        def advance(_: RunningGraph) -> Step | None:
            for item in yields:
                if isinstance(item, str):
                    self.pending.append(step)
                    return self.program.exits.get(key, {}).get(item)
                if isinstance(item, Wait):
                    saved = {each: self.results.get(each) for each in self.program.upstream(key)}
                    resume = partial(self._resume, key, step, saved, self.clock.step)
                    self.clock.after(item.steps, self.rank, resume)
                    self.context.waiting += 1
                    break
                self.results[key] = item
            return None

        step = as_step(node, advance)
        return step

    def _resume(self, key: str, step: Step, saved: dict[str, Any], since: int) -> None:
        """Continues after a wait, with the upstream outputs as they were when the wait began."""
        self.context.waiting -= 1
        if not self._enabled or key not in self.program.exits or since < self._waits_valid_from:
            return
        latest = {each: self.results.get(each) for each in saved}
        self.results.update(saved)
        if self.context.tracer:
            self.context.tracer.begin(self, self.world.step_count, step.node, None)
        self.run(step, None)
        self.results.update({k: v for k, v in latest.items() if self.results[k] is saved[k]})


class EventBinding:
    """An event node's subscription in one instance."""

    __slots__ = ("_halted", "_it", "_key", "_subscribed_with", "_subscription", "event")

    def __init__(self, it: Instance, key: str, event: Event) -> None:
        self.event = event
        self._it = it
        self._key = key
        self._subscription: Cancellable | None = None
        self._subscribed_with: object = None
        self._halted = False

    def fire(self, outputs: Any = None, cause: Any = None, /) -> None:
        it = self._it
        it.results[self._key] = outputs
        if it.context.tracer:
            it.context.tracer.begin_event(it, it.world.step_count, self.event, outputs, cause)
        it.run(self.event.first, self)

    def sync(self, event: Event) -> None:
        """Subscribes anew only if the inputs have changed, so timers and contacts carry on."""
        if self._halted and event is self.event:
            return
        it, self.event, self._halted = self._it, event, False
        try:
            inputs = event.read_inputs(it)
            if (inputs, it.rank) != self._subscribed_with:
                self.cancel()
                context = {"it": it, "fire": self.fire}
                given = [context.get(name) or it.memory(self._key) for name in event.type.context]
                self._subscription = event.type.function(*given, *inputs)
                self._subscribed_with = (inputs, it.rank)
        except Exception as error:
            self.cancel()
            it.report(error, event.node)

    def cancel(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        self._subscription = self._subscribed_with = None

    def halt(self) -> None:
        """Stays off until the graph is compiled again."""
        self.cancel()
        self._halted = True


def required_slot(slot_id: str | None) -> str:
    if not slot_id:
        raise SceneError("it was given no slot")
    return slot_id
