"""What holding a dynamic body needs of the physics system."""

from typing import Final, NamedTuple, final

from tangency.kernel.distance import distance
from tangency.kernel.vectors import Vec, rotate, times, unrotate, zero
from tangency.physics.state.objects import Body
from tangency.physics.state.physics_scene import PhysicsScene

_AXES: Final = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Neighbour(NamedTuple):
    """A collider that blocks a slot and is near it. `normal` points toward the slot."""

    owner: str | None
    """None for the endless ground."""
    number: int
    """That of the obstacle that it is to a character."""
    gap: float
    normal: Vec


@final
class BodyAccess:
    """It only reads. All but `is_dynamic` and `neighbours` need a slot with a dynamic Body."""

    def __init__(self, state: PhysicsScene) -> None:
        self._state = state

    def is_dynamic(self, slot_id: str | None) -> bool:
        slot = self._state.slots.get(slot_id or "")
        body = None if slot is None else slot.body
        return body is not None and body.dynamic and body.active

    def centre(self, slot_id: str) -> Vec:
        """Of mass."""
        return self._body(slot_id).pose()[0]

    def radius(self, slot_id: str) -> float:
        return self._body(slot_id).radius

    def mass_at(self, slot_id: str, point: Vec) -> float:
        """The least mass that a push at this point, along any world axis, meets."""
        body = self._body(slot_id)
        return 1.0 / max(1.0 / body.mass, max([body.inverse_mass_at(point, way) for way in _AXES]))

    def gravity(self, slot_id: str) -> Vec:
        x, y, z = self._state.scene.settings.physics.gravity
        share = self._body(slot_id).gravity_scale
        return x * share, y * share, z * share

    def torque_for(self, slot_id: str, angular_acceleration: Vec) -> Vec:
        body = self._body(slot_id)
        axes = body.pose()[1]
        return rotate(axes, times(unrotate(axes, angular_acceleration), body.inertia))

    def neighbours(self, slot_id: str, within: float) -> list[Neighbour]:
        """Of the colliders that a slot owns, as far as the broad phase has paired them."""
        state = self._state
        found: list[Neighbour] = []
        for own in state.colliders_below(slot_id):
            if own.owner.id != slot_id or not own.present:
                continue
            for pair in own.pairs:
                other = pair.other(own)
                if pair.blocks and not pair.is_open and other.present:
                    gap, normal, _ = distance(
                        own.shape, own.pose, other.shape, other.pose, within, True, zero()
                    )
                    if gap <= within:
                        owner = None if other is state.ground else other.owner.id
                        found.append(Neighbour(owner, other.number, gap, normal))
        return found

    def _body(self, slot_id: str) -> Body:
        body = self._state.slots[slot_id].body
        assert body is not None
        return body
