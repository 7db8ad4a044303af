"""Variables of an instance, and of the scene."""

from collections.abc import Mapping
from typing import Any

from tangency.behaviour.declaration import action, value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import SlotId, VariableName, as_number
from tangency.scene.errors import SceneError, unknown


def _probe_variable(it: Instance, inputs: Mapping[str, Any]) -> tuple[str | None, str, Any]:
    store = it.store_of(inputs["variable"], inputs["slot"])
    return (
        None if store is it.shared else inputs["slot"],
        inputs["variable"],
        store.get(inputs["variable"]),
    )


@value("Variables", "value")
def get_variable(it: Instance, variable: VariableName = "count", slot: SlotId = None) -> Any:
    """A variable: this instance's own if it has one of that name, or else the scene's.

    With another `slot`, it is the variable of a graph on that slot.
    """
    try:
        return it.store_of(variable, slot)[variable]
    except SceneError:
        raise
    except KeyError:
        raise unknown("variable", variable, [*it.variables, *it.shared]) from None


@action("Variables", changes=_probe_variable)
def set_variable(
    it: Instance, variable: VariableName = "count", value: Any = None, slot: SlotId = None
) -> None:
    """Gives a variable a value. A name that nothing declares becomes a scene variable."""
    it.write(it.store_of(variable, slot), variable, value)


@action("Variables", "value", _probe_variable)
def increment(
    it: Instance, variable: VariableName = "count", amount: float = 1, slot: SlotId = None
) -> float:
    """Adds to a number variable, and gives its new value. A new variable starts at 0."""
    store = it.store_of(variable, slot)
    try:
        total = as_number(as_number(store.get(variable, 0)) + amount)
    except SceneError as error:
        raise error.under(f'variable "{variable}"') from None
    it.write(store, variable, total)
    return total
