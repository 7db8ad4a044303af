"""Puts a question about two colliders or slots to a running world."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tangency.contacts.contact import Contact
from tangency.contacts.listeners import Subscriber
from tangency.explaining.account import Explanation
from tangency.explaining.pairs import Circumstances, explain_pair, party_named

if TYPE_CHECKING:
    from tangency.world.simulation import Simulation


def explain(simulation: "Simulation", a: str, b: str) -> Explanation:
    engine, ledger = simulation.engine, simulation.contacts.ledger
    stage = engine.stage

    def handlers(own: str, other: str) -> Iterable[Subscriber]:
        rows = [stage.colliders.rows[each] for each in (own, other)]
        pairing = stage.classes.pairing(*(int(stage.colliders.number[row]) for row in rows))
        contact = Contact(0, ledger.party(rows[0]), ledger.party(rows[1]), pairing)
        return simulation.post.directory.candidates(contact.sides[0])

    first, second = party_named(stage.scene, a), party_named(stage.scene, b)
    sides = ledger.sides(first.slot, None)
    touching = frozenset(frozenset((side.own.collider, side.other.collider)) for side in sides)
    at = Circumstances(engine, frozenset(stage.anchored_users), handlers, touching)
    return explain_pair(stage.scene, first, second, at)
