"""One graph on one slot: its variables, its listeners, and the loop that carries an impulse."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from tangency.behaviour.clock import Rank
from tangency.behaviour.context import BehaviourContext
from tangency.behaviour.declaration import Wait
from tangency.behaviour.listener import Listener
from tangency.behaviour.program import Program, Step, as_step
from tangency.behaviour.variables import Store
from tangency.scene.components import Behaviour
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.references import Names

if TYPE_CHECKING:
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
    def __init__(
        self, context: BehaviourContext, slot_id: str, program: Program, place: int, aliases: Names
    ) -> None:
        """`aliases` maps a template's ids to those of the spawned copy that this is part of."""
        self.context = context
        self.world = context.world
        self.clock = context.clock
        self.shared: Store = context.world.variables
        self.slot_id = slot_id
        self.program = program
        self.rank: Rank = (0, place)
        self.variables: Store = {}
        self.results: dict[str, Any] = dict(program.blanks)
        self.pending: list[Step] = []
        self.budget = 0
        self._budget_step = -1
        self._slot_aliases = aliases.get(Role.SLOT, {})
        self._collider_aliases = aliases.get(Role.COLLIDER, {})
        self._declared: Store = {}
        self._memories: dict[str, Memory] = {}
        self._listeners: dict[str, Listener] = {}
        self._enabled = False
        self._waits_valid_from = 0

    def update(self, program: Program, component: Behaviour, *, active: bool) -> None:
        """Follows an edit of the graph, the component or the slot, keeping all the state it can."""
        if program is not self.program:
            self.program, self.results = program, program.blanks | self.results
        self.rank, self._enabled = (component.update_order, self.rank[1]), component.enabled
        self._declare(program.graph.variables | component.variables)
        wanted = {
            key: event
            for key, event in program.events.items()
            if component.enabled
            and (active or (event.type.outlives_activity and key in self._listeners))
        }
        for key in [key for key in self._listeners if key not in wanted]:
            self._listeners.pop(key).cancel()
        for key, event in wanted.items():
            if key not in self._listeners:
                self._listeners[key] = Listener(self, key, event)
            self._listeners[key].follow(event)

    def close(self) -> None:
        """Stops listening and waiting. An impulse that is under way goes on to its end."""
        self._enabled = False
        while self._listeners:
            self._listeners.popitem()[1].cancel()

    def _declare(self, declared: Store) -> None:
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

    def slot_named(self, reference: str) -> str:
        """The slot that an id written in the graph means for this instance."""
        return self._slot_aliases.get(reference, reference)

    def collider_named(self, reference: str) -> str:
        return self._collider_aliases.get(reference) or own_collider(self.slot_id, reference)

    def slot(self, slot_id: str | None, *, missing_ok: bool = False) -> "SlotHandle":
        return self.world.slot(needed(slot_id), missing_ok=missing_ok)

    def store_of(self, variable: str, slot_id: str | None) -> Store:
        """Where a variable is kept: in this instance, another on that slot, or else the scene."""
        if slot_id == self.slot_id:
            return self.variables if variable in self.variables else self.shared
        for other in self.context.instances.get(needed(slot_id), ()):
            if variable in other.variables:
                return other.variables
        raise SceneError(f'the slot "{slot_id}" has no variable "{variable}" of its own')

    def write(self, store: Store, variable: str, value: Any) -> None:
        store[variable] = value
        if store is not self.shared:
            self.context.watcher.written(store)

    def run(self, step: Step | None, listener: Listener | None) -> None:
        """Carries an impulse to its end. A node that raises ends only its own branch."""
        if self._budget_step != self.clock.step:
            self._budget_step, self.budget = self.clock.step, BUDGET
        if self.program.overran_in_step == self._budget_step:
            self.budget = min(self.budget, BUDGET_AFTER_OVERRUN)
        pending = self.pending
        while step is not None:
            if self.budget <= 0:
                self._overrun(step.node, listener)
                return
            self.budget -= 1
            try:
                following = step(self)
            except Exception as error:
                self.report(error, step.node)
                following = None
            step = pending.pop() if following is None and pending else following

    def report(self, error: Exception, node: str) -> None:
        clear = isinstance(error, SceneError)
        message = str(error) if clear else f"{type(error).__name__}: {error}"
        culprit = self.program.node_that_raised(error) or node
        self.context.report(message, self.slot_id, self.program.name, culprit)

    def _overrun(self, node: str, listener: Listener | None) -> None:
        self.pending.clear()
        if self.budget > -BUDGET:
            self.program.overran_in_step, self.budget = self.clock.step, -BUDGET
            cause = f'a runaway loop or event storm at "{node}" used up the budget of {BUDGET:,}'
            cause += " nodes a step"
            if listener:
                listener.halt()
                cause += f'; "{listener.event.node}" is off until the graph is edited'
            else:
                self._waits_valid_from = self.clock.step + 1
                cause += "; the impulses that were waiting are dropped"
            self.context.report(cause, self.slot_id, self.program.name, node)

    def routine(self, node: str, key: str, yields: Iterator[Any]) -> Step:
        """The step that takes a routine to its next exit, and comes back for the one after."""

        def advance(it: Instance) -> Step | None:
            for item in yields:
                if isinstance(item, str):
                    it.pending.append(step)
                    return it.program.exits.get(key, {}).get(item)
                if isinstance(item, Wait):
                    seen = {each: it.results.get(each) for each in it.program.upstream(key)}
                    resume = partial(it._resume, key, step, seen, it.clock.step)
                    it.clock.after(item.steps, it.rank, resume)
                    break
                it.results[key] = item
            return None

        step = as_step(node, advance)
        return step

    def _resume(self, key: str, step: Step, seen: dict[str, Any], since: int) -> None:
        """Goes on after a wait, with the outputs that this impulse had seen on its way."""
        if not self._enabled or key not in self.program.exits or since < self._waits_valid_from:
            return
        latest = {each: self.results.get(each) for each in seen}
        self.results.update(seen)
        if self.context.tracer:
            self.context.tracer.begin(self, step.node, None)
        self.run(step, None)
        self.results.update({k: v for k, v in latest.items() if self.results[k] is seen[k]})


def needed(slot_id: str | None) -> str:
    if not slot_id:
        raise SceneError("it was given no slot")
    return slot_id
