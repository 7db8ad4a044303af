"""What moving a character needs of the physics system."""

import numpy as np

from tangency.geometry.transforms import as_vector
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.narrow_phase import NarrowPhase
from tangency.physics.collision.pair_cache import pair_key
from tangency.physics.collision.queries import Queries
from tangency.physics.collision.time_of_impact import ShapeHit
from tangency.physics.dynamics.character_queries import (
    LEVEL,
    SKIN,
    UP,
    CharacterContact,
    CharacterQueries,
)
from tangency.physics.dynamics.contact_state import ContactState
from tangency.physics.dynamics.pushing import Pushing
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import NONE
from tangency.physics.state.physics_scene import PhysicsScene

__all__ = [
    "LEVEL",
    "NONE",
    "SKIN",
    "UP",
    "CharacterAccess",
    "CharacterContact",
    "CharacterQueries",
    "Pushing",
]


class CharacterAccess:
    def __init__(
        self,
        state: PhysicsScene,
        broad: BroadPhase,
        narrow: NarrowPhase,
        dynamics: Dynamics | None,
        queries: Queries,
        contacts: ContactState,
    ) -> None:
        self._state, self._broad, self._narrow = state, broad, narrow
        self._dynamics, self._queries, self._contacts = dynamics, queries, contacts

    def around(self, slot_id: str, travel: float, step_height: float) -> CharacterQueries | None:
        """None if nothing can stop the character."""
        slots, colliders = self._state.slots, self._state.colliders
        shape = colliders.rows.get(slots.setting[slots.rows[slot_id]].character_shape)
        if self._dynamics is None or shape is None or not colliders.present[shape]:
            return None
        self._broad.cover(np.flatnonzero(colliders.moving))
        parts = self._state, self._broad, self._narrow, self._dynamics, self._queries
        return CharacterQueries(*parts, shape, travel, step_height, self._contacts.settings_for)

    def pushing(self, force: float) -> Pushing:
        assert self._dynamics
        return Pushing(self._state, self._dynamics, force)

    def report(self, around: CharacterQueries, met: list[CharacterContact]) -> None:
        """Notes what stopped a character, so that those pairs touch."""
        for row, gap, normal, point in met:
            hit = ShapeHit(
                1.0, gap, as_vector(normal if around.shape < row else -normal), as_vector(point)
            )
            self._contacts.character_hits[pair_key(around.shape, row)] = hit
