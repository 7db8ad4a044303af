"""Makes an instance's slots the scene's own."""

from collections.abc import Collection

from msgspec.structs import replace

from tangency.scene.contents import Contents
from tangency.scene.fields import Role
from tangency.scene.names import unique_name
from tangency.scene.prefabs.linked_tree import LinkedTree
from tangency.scene.references import references, renamed
from tangency.scene.slot import Slot


def unpacked_contents(scene: LinkedTree, instances: Collection[str]) -> Contents:
    """The expanded scene, in which these instances are plain slots. Those nested stay linked."""
    slots, settings = dict(scene.slots), scene.settings
    graphs, linked = dict(settings.graphs), set(settings.from_prefabs)
    replaced: set[str] = set()
    for instance in instances:
        prefab = scene.prefab_of(slots[instance])
        slots[instance] = unlinked(slots[instance])
        if prefab is None:
            continue
        nested, in_scene = prefab.source.settings.from_prefabs, prefab.graph_names(instance)
        linked -= {each for each, _ in prefab.shared_entries() if each[0] != "graphs"}
        names: dict[str, str] = {}
        for own, shared in in_scene.items():
            if ("graphs", own) in nested or shared not in graphs:
                continue
            if own in prefab.copied_graphs:
                linked.discard(("graphs", shared))
            else:  # Other instances may go on following the prefab's, so these slots get a copy.
                names[shared] = (
                    own if graphs.get(own) == graphs[shared] else unique_name(own, graphs)
                )
                graphs[names[shared]] = graphs[shared]
        replaced.update(names)
        for each in scene.subtree(instance):
            if (member := scene.member(each)) and member.instance == instance:
                slots[each] = renamed(slots[each], {Role.GRAPH: names})
    used = {each.name for slot in slots.values() for each in references(slot, Role.GRAPH)}
    settings = replace(settings, graphs=graphs, from_prefabs=tuple(sorted(linked)))
    return Contents(settings.without(("graphs", x) for x in replaced - used), list(slots.values()))


def unpack_all(scene: LinkedTree) -> None:
    """Leaves no link but those of stand-ins, which hold all that is known of their instances."""
    for slot in list(scene.slots.values()):
        if slot.expanded:
            scene.set_slot(unlinked(slot))
    scene.set_settings(replace(scene.settings, from_prefabs=()))


def unlinked(slot: Slot) -> Slot:
    return replace(slot, prefab="", overrides=(), expanded=False)
