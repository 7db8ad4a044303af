"""Finds slots by name, tag, Type, profile, group or kind of component."""

from collections.abc import Callable, Iterable

from tangency.scene.scene import Scene
from tangency.scene.slot import Slot

_FACETS: dict[str, Callable[[Slot], Iterable[str]]] = {
    "name": lambda slot: (slot.name, slot.id),
    "tag": lambda slot: slot.tags,
    "type": lambda slot: (each.type for each in slot.colliders),
    "profile": lambda slot: (each.profile for each in slot.colliders),
    "group": lambda slot: (each.group for each in slot.colliders),
    "has": lambda slot: (type(each).__name__ for each in slot.components),
}
_BY_DEFAULT = ("name", "tag", "type", "profile")

HELP = (
    "Every word must be in the name, a tag, a Type or a profile.\n"
    "To look in one place, put name: tag: type: profile: group: or has: before it, "
    "as in type:trigger or has:body."
)


def matching_slots(scene: Scene, query: str) -> list[str]:
    slots: Iterable[Slot] = scene.slots.values()
    for word in query.casefold().split():
        slots = filter(_matcher(word), slots)
    return [slot.id for slot in slots]


def _matcher(word: str) -> Callable[[Slot], bool]:
    prefix, colon, rest = word.partition(":")
    names, wanted = ((prefix,), rest) if colon and prefix in _FACETS else (_BY_DEFAULT, word)
    facets = [_FACETS[name] for name in names]
    return lambda slot: any(wanted in text.casefold() for facet in facets for text in facet(slot))
