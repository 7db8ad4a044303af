"""The order of a step's events: by update order, then scene order.

A pair's two sides stay together where those allow. Only listeners aimed at a slot or a collider
count, so that watching a world does not change it.
"""

from operator import attrgetter

from tangency.events.contact import Contact, Side
from tangency.events.subscribers import Subscriber

_turn_of = attrgetter("turn")


def set_turns(contact: Contact) -> None:
    if contact.is_heard():
        first, second = contact.first, contact.second
        order_a, order_b = _order(first), _order(second)
        rank_a, rank_b = first.own.rank, second.own.rank
        leads_a = rank_a < rank_b if (order_a is None) == (order_b is None) else order_b is None
        ranks = (rank_a, rank_b) if leads_a else (rank_b, rank_a)
        first.turn = (*(order_a or order_b or (0, first.own.order)), *ranks, not leads_a)
        second.turn = (*(order_b or order_a or (0, second.own.order)), *ranks, leads_a)


def in_order(contacts: list[Contact], sorted_already: list[Side]) -> list[Side]:
    """The contacts' sides that have listeners, merged with some more."""
    sides = [side for contact in contacts for side in contact.sides() if side.subscribers]
    return sorted(sorted_already + sides, key=_turn_of)


def _order(side: Side) -> tuple[int, int] | None:
    subscribers: list[Subscriber] = side.subscribers
    for subscriber in subscribers:
        if subscriber.is_aimed():
            return subscriber.place[0], side.own.order
    return None
