"""One difference between a prefab and an instance of it."""

from typing import Annotated, Any

from tangency.scene.fields import Choice, Name, Record, about


class OverrideAction(Choice):
    Set = "Set", "Gives the field, or a dictionary's entry, the value."
    Add = "Add", "Adds the component that the value describes."
    Remove = "Remove", "Takes away the component or the entry, or the slot if there is no path."
    Order = "Order", "Puts the components in the order of the keys that the value lists."


class Override(Record, frozen=True):
    """One difference between a prefab and an instance of it."""

    slot: Annotated[Name, about("The slot's id in the prefab.")]
    path: Annotated[tuple[str, ...], about("Leads to the field. A component goes by its key.")] = ()
    action: Annotated[OverrideAction, about("What is done there.")] = OverrideAction.Set
    value: Annotated[Any, about("Its ids and paths are those of the instance's scene.")] = None
    collider: Annotated[
        str, about("The collider's id in the prefab, which finds it if its key has changed.")
    ] = ""
