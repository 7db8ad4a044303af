"""Finds slots by name, tag, Type, profile, group or kind of component."""

from collections.abc import Callable, Iterable

from tangency.scene.components import Collider
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.widgets.search import search_words

_FACETS: dict[str, Callable[[Slot], Iterable[str]]] = {
    "name": lambda slot: (slot.name, slot.id),
    "tag": lambda slot: slot.tags,
    "type": lambda slot: (each.type for each in slot.colliders),
    "profile": lambda slot: (each.profile for each in slot.colliders),
    "group": lambda slot: (each.group for each in slot.colliders),
    "has": lambda slot: (type(each).__name__ for each in slot.components),
}

HELP = (
    "Every word must be in the name, a tag, a Type or a profile.\n"
    "To look in one place, put name: tag: type: profile: group: or has: before it, "
    "as in type:trigger or has:body."
)


def matching_slots(scene: Scene, query: str) -> list[str]:
    slots: Iterable[Slot] = scene.slots.values()
    for word in search_words(query):
        slots = filter(_matcher(word), slots)
    return [slot.id for slot in slots]


def _matcher(word: str) -> Callable[[Slot], bool]:
    prefix, colon, rest = word.partition(":")
    facet, wanted = (_FACETS[prefix], rest) if colon and prefix in _FACETS else (_usual, word)
    return lambda slot: wanted in " ".join(facet(slot)).casefold()


def _usual(slot: Slot) -> list[str]:
    texts = [slot.name, slot.id, *slot.tags]
    for each in slot.components:
        if type(each) is Collider:
            texts += each.type, each.profile
    return texts
