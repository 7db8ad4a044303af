"""A Python class running on a slot."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from tangency.behaviour.clock import Cancellable
from tangency.behaviour.context import BehaviourContext
from tangency.behaviour.script_files import ScriptFiles
from tangency.events.ordered_handler import with_tie_break
from tangency.events.types import ContactEvent
from tangency.scene.choices import EndReason, Phase
from tangency.scene.components import Script
from tangency.simulation.api import WorldApi
from tangency.simulation.handles import SlotHandle

CONTACT_METHODS = {
    Phase.Start: ("on_collision_enter", "on_collision"),
    Phase.Stay: ("on_collision",),
    Phase.End: ("on_collision_exit",),
}


class ScriptApi:
    """What each of a script's methods is given. `event` is the contact that is being handled."""

    def __init__(self, world: WorldApi, slot_id: str) -> None:
        self.world = world
        self.slot = world.slot(slot_id)
        self.state = world.variables
        self.raycast = world.raycast
        self.event: ContactEvent | None = None

    def destroy(self, slot: "SlotHandle | str | None" = None) -> None:
        """Destroys a slot, by default the script's own. It is harmless twice."""
        target = self.slot if slot is None else slot
        slot_id = target if isinstance(target, str) else target.id
        if self.world.has_slot(slot_id):
            self.world.slot(slot_id).destroy()


class ScriptInstance:
    """Owns a script's object, from when its slot is first active until the component goes."""

    def __init__(
        self, context: BehaviourContext, files: ScriptFiles, slot_id: str, scene_order: int
    ) -> None:
        self._context = context
        self._files = files
        self._api = ScriptApi(context.world, slot_id)
        self._scene_order = scene_order
        self._script = Script()
        self._object: Any = None
        self._loaded = self._started = self._running = False
        self._clock_subscriptions: list[Cancellable] = []
        self._contact_subscription: Cancellable | None = None

    def update(self, script: Script, *, active: bool) -> None:
        reordered, self._script = script.update_order != self._script.update_order, script
        if reordered or not script.enabled:
            self.close()
        if not (active and script.enabled):
            self._stop_clock_calls()  # Its open contacts still send their Ends.
        elif not self._running:
            self._running = True
            if not self._loaded:
                self._loaded = True
                self._object = self._call_and_report(lambda: self._files.class_of(script)())
            self._subscribe()

    def close(self) -> None:
        self._stop_clock_calls()
        if self._contact_subscription:
            self._contact_subscription.cancel()
            self._contact_subscription = None

    def _stop_clock_calls(self) -> None:
        self._running = False
        while self._clock_subscriptions:
            self._clock_subscriptions.pop().cancel()

    def _subscribe(self) -> None:
        clock, order = self._context.clock, self._script.update_order
        rank = (order, self._scene_order)
        if not self._started:
            self._clock_subscriptions.append(clock.start_calls.add(rank, self._start))
        if on_step := self._method("on_step"):
            wants_dt = False
            with suppress(TypeError, ValueError):
                wants_dt = bool(inspect.signature(on_step).bind(self._api, 0.0))
            self._clock_subscriptions.append(
                clock.step_calls.add(rank, partial(self._step, on_step, wants_dt))
            )
        phases = [
            phase for phase, names in CONTACT_METHODS.items() if any(map(self._method, names))
        ]
        if phases and not self._contact_subscription:
            self._contact_subscription = self._api.world.on_object_contact(
                with_tie_break(self._on_contact, self._scene_order),
                slot=self._api.slot.id,
                phases=phases,
                order=order,
            )

    def _method(self, name: str) -> Callable[..., Any] | None:
        return getattr(self._object, name, None)

    def _start(self) -> None:
        self._started = True
        if on_start := self._method("on_start"):
            self._call_and_report(on_start, self._api)

    def _step(self, on_step: Callable[..., Any], wants_dt: bool) -> None:
        if wants_dt:
            self._call_and_report(on_step, self._api, self._api.world.dt)
        else:
            self._call_and_report(on_step, self._api)

    def _on_contact(self, event: ContactEvent) -> None:
        if event.reason is EndReason.destroyed:
            return
        other = self._api.world.slot(event.other_slot, missing_ok=True)
        self._api.event = event
        for name in CONTACT_METHODS[event.phase]:
            if self._contact_subscription and (method := self._method(name)):
                self._call_and_report(method, self._api, other)
        self._api.event = None

    def _call_and_report(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            code = getattr(function, "__code__", None) if inspect.ismethod(function) else None
            place = self._script.path + (f", line {code.co_firstlineno}" if code else "")
            self._context.report(self._files.explain(error, place), self._api.slot.id)
            return None
