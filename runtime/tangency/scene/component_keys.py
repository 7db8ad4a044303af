"""A component's key, which stays with it when others on its slot come, go or move.

Most keys are implied: the first Visual is "Visual", and the second "Visual2". Only a key that the
order does not imply is stored, so most files hold none.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from tangency.scene.components import Component
from tangency.scene.errors import unknown
from tangency.scene.fields import kind_of
from tangency.scene.names import unique_name
from tangency.scene.slot import Slot


def keyed_components(slot: Slot) -> dict[str, Component]:
    """The slot's components by key, in order."""
    stored = {each.key for each in slot.components}
    keyed: dict[str, Component] = {}
    for each in slot.components:
        keyed[each.key or unique_name(str(kind_of(each)), stored, keyed)] = each
    return keyed


def with_components(slot: Slot, keyed: Mapping[str, Component]) -> Slot:
    """The slot with these components, under these keys."""
    components: dict[str, Component] = {}
    for key, each in keyed.items():
        stored = "" if key == unique_name(str(kind_of(each)), components) else key
        components[key] = each if each.key == stored else replace(each, key=stored)
    return replace(slot, components=tuple(components.values()))


def key_of(slot: Slot, component: str | int) -> str:
    """The key of a component that is given by key or by index. Raises SceneError."""
    keys = list(keyed_components(slot))
    if isinstance(component, int) and 0 <= component < len(keys):
        return keys[component]
    if component not in keys:
        raise unknown("component", component, keys)
    return str(component)


def persistent_part(slot: Slot) -> Slot:
    """The slot without the components that a save leaves out."""
    if all(each.persistent for each in slot.components):
        return slot
    keyed = keyed_components(slot)
    return with_components(slot, {key: each for key, each in keyed.items() if each.persistent})
