"""Puts a question about two colliders or slots to a running world."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tangency.events.contact import Contact
from tangency.events.listeners import Subscriber
from tangency.explaining.explanation import Explanation
from tangency.explaining.pairs import ExplainContext, explain_pair, selection_named

if TYPE_CHECKING:
    from tangency.simulation.simulation import Simulation


def explain(simulation: "Simulation", a: str, b: str) -> Explanation:
    engine, active = simulation.engine, simulation.contacts.active
    stage = engine.stage

    def handlers(own: str, other: str) -> Iterable[Subscriber]:
        rows = [stage.colliders.rows[each] for each in (own, other)]
        pairing = stage.classes.pairing(*(int(stage.colliders.number[row]) for row in rows))
        contact = Contact(0, active.collider_info(rows[0]), active.collider_info(rows[1]), pairing)
        return simulation.bus.registry.candidates(contact.sides[0])

    first, second = selection_named(stage.scene, a), selection_named(stage.scene, b)
    sides = active.sides(first.slot, None)
    touching = frozenset(frozenset((side.own.collider, side.other.collider)) for side in sides)
    at = ExplainContext(engine, frozenset(stage.anchored_users), handlers, touching)
    return explain_pair(stage.scene, first, second, at)
