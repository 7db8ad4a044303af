"""The one door into physics."""

from collections.abc import Callable

from tangency.compiled import IS_COMPILED, SLOW_NOTICE
from tangency.physics.body_access import BodyAccess
from tangency.physics.bullet.client import BulletUnavailableError, Client, Progress
from tangency.physics.character_access import CharacterAccess
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.collision.queries import Queries
from tangency.physics.contact_changes import ContactChanges
from tangency.physics.dynamics.contact_state import ContactState
from tangency.physics.dynamics.presolve import PreSolve, PreSolving
from tangency.physics.dynamics.slot_motion import ANGULAR, LINEAR, CharacterDriver, SlotMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.editing import Editing
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.edits import Edit
from tangency.scene.gc_pause import gc_paused
from tangency.scene.scene import Scene

__all__ = ["ANGULAR", "LINEAR", "ContactState", "PhysicsSystem", "Progress", "SlotMotion"]


class PhysicsSystem:
    """Owns a running scene's poses, colliders, bodies and contacts, and the step that moves them.

    `apply` takes edits and `step` gives contact changes. Between steps, `slots` has poses and
    velocities, `contacts` what touches, and `queries` rays and distances. All go by ids.

    With `solving` off nothing falls, and bounding boxes give the contacts. With `for_queries` it
    is never stepped, so it needs no Bullet, and leaves out a collider whose mesh cannot be read.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        solving: bool,
        for_queries: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.scene = scene
        self.notices = [] if IS_COMPILED else [SLOW_NOTICE]
        self._client: Client | None = None
        try:
            self._client = Client() if solving and not for_queries else None
        except BulletUnavailableError as error:
            self.notices.append(f"Physics is off, because pybullet would not load: {error}")
        self.close: Callable[[], None] = self._client.close if self._client else lambda: None
        """It refers only to the client, so a finalizer that holds it keeps no world alive."""
        self.solving = for_queries or self._client is not None
        self._state = state = PhysicsScene(scene, self.solving, for_queries)
        self._broad = broad = BroadPhase(state.poses)
        self._presolving, pairs = PreSolving(state), PairCache(state, broad)
        client = self._client
        self._dynamics = dynamics = (
            Dynamics(state, pairs, self._presolving, client) if client else None
        )
        self.slots = SlotMotion(state, dynamics)
        self.contacts = ContactState(state, pairs, dynamics)
        self.queries = Queries(state, broad)
        self.bodies = BodyAccess(state)
        self.character_access = CharacterAccess(state, broad, pairs, self._presolving, dynamics)
        self._editing = Editing(state, pairs, dynamics, self.slots)
        try:
            with gc_paused():
                self._editing.load(progress)
        except BaseException:
            self.close()
            raise

    @property
    def edit_count(self) -> int:
        """It changes with every edit, so tells when what was read from the scene is out of date."""
        return self._state.edit_count

    def drive_characters_with(self, driver: CharacterDriver) -> None:
        self.slots.characters = driver

    def apply(self, edit: Edit) -> None:
        """Changes the scene. Raises SceneError, and changes nothing, if it could not be run."""
        self._state.edit_count += 1
        self._editing.apply(edit)

    def set_anchored(self, user: str, anchored: bool) -> None:
        """An anchored user meets fewer things."""
        users = self._state.anchored_users
        (users.add if anchored else users.discard)(user)
        if user in self.scene.slots:
            self._state.refresh(user)

    def step(self, presolve: PreSolve, after_solve: Callable[[], None]) -> ContactChanges:
        """`after_solve` may move slots that follow what the solver has moved."""
        dt, characters = 1 / self.scene.settings.physics.step_rate, self.slots.characters
        self._state.step_count += 1
        self._presolving.begin_step(presolve)
        self.slots.move_kinematic(dt)
        self.contacts.absorb_edits()
        self.contacts.update_one_way()
        if self._dynamics:
            if characters is not None:
                characters.before_solve(dt)
            self._dynamics.step()
        if characters is not None:
            self._broad.cover_motion()
            characters.step(dt)
        after_solve()
        changes = self.contacts.update()
        self.slots.end_step()
        self._state.recut()
        return changes

    def forget_edits(self) -> None:
        """For a system that is never stepped, which would otherwise keep what was removed."""
        self._broad.take_refitted()
        self._state.forget_changes()
