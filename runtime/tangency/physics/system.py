"""The one door into physics."""

from collections.abc import Callable

from tangency.physics.bullet.client import BulletUnavailableError, Client
from tangency.physics.bullet.closest_points import ExactShapes
from tangency.physics.character_access import CharacterAccess
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.narrow_phase import BoundingBoxes, NarrowPhase
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.collision.queries import Queries
from tangency.physics.contacts import ContactChanges, PreSolve
from tangency.physics.dynamics.contact_state import ContactState
from tangency.physics.dynamics.slot_motion import ANGULAR, LINEAR, CharacterDriver, SlotMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.editing import Editing
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.edits import Edit
from tangency.scene.gc_pause import gc_paused
from tangency.scene.scene import Scene

__all__ = ["ANGULAR", "LINEAR", "PhysicsSystem", "SlotMotion"]


class PhysicsSystem:
    """Owns a running scene's poses, colliders, bodies and contacts, and the step that moves them.

    `apply` takes edits and `step` gives contact changes. Between steps, `slots` has poses and
    velocities, `contacts` what touches, and `queries` rays and distances. All go by ids.

    With `solving` off nothing falls, and bounding boxes give the contacts. `notice` says so if that
    was not by choice. With `lenient`, a collider whose mesh cannot be read is left out.
    """

    def __init__(self, scene: Scene, *, solving: bool, lenient: bool = False) -> None:
        self.scene, self.notice = scene, ""
        self._client: Client | None = None
        try:
            self._client = Client() if solving else None
        except BulletUnavailableError as error:
            self.notice = f"Physics is off, because pybullet would not load: {error}"
        client, self.solving = self._client, self._client is not None
        try:
            with gc_paused():
                self._state = state = PhysicsScene(scene, solving=self.solving, lenient=lenient)
        except BaseException:
            self.close()
            raise
        colliders = state.colliders
        broad = BroadPhase(colliders)
        narrow: NarrowPhase = ExactShapes(colliders, client) if client else BoundingBoxes(colliders)
        pairs = PairCache(colliders, state.classes, broad, narrow)
        self._dynamics = dynamics = (
            Dynamics(state, broad, narrow, pairs, client) if client else None
        )
        self.slots = SlotMotion(state, dynamics)
        self.contacts = ContactState(state, broad, narrow, pairs, dynamics)
        self.queries = Queries(state, broad, narrow, solving=self.solving)
        self.character_access = CharacterAccess(
            state, broad, narrow, dynamics, self.queries, self.contacts
        )
        self._editing = Editing(state, dynamics, self.slots, self.contacts)

    def drive_characters_with(self, driver: CharacterDriver) -> None:
        self.slots.characters = driver

    def apply(self, edit: Edit) -> None:
        """Changes the scene. Raises SceneError, and changes nothing, if it could not be run."""
        self._editing.apply(edit)

    def set_anchored(self, user: str, anchored: bool) -> None:
        """An anchored user meets fewer things."""
        users = self._state.anchored_users
        (users.add if anchored else users.discard)(user)
        if user in self.scene.slots:
            self._state.refresh(user)

    def step(self, presolve: PreSolve, after_solve: Callable[[], None]) -> ContactChanges:
        """`after_solve` may move slots that follow what the solver has moved."""
        dt = 1 / self.scene.settings.physics.step_rate
        self.slots.move_kinematic(dt)
        self.contacts.absorb_edits(presolve)
        if self.slots.characters is not None:
            self.slots.characters.step(dt)
        if self._dynamics:
            self._dynamics.step(self.contacts.settings_for)
        after_solve()
        changes = self.contacts.update()
        self.slots.end_step()
        return changes

    def forget_edits(self) -> None:
        """For a system that is never stepped, which would otherwise keep what was removed."""
        self._state.settle()

    def close(self) -> None:
        if self._client:
            self._client.close()
