"""The physics of one world, put together: with Bullet, or with bounding boxes alone."""

from tangency.physics.bullet.client import BulletUnavailableError, Client
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.narrow_phase import BoundingBoxes, ExactShapes, NarrowPhase
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.gc_pause import gc_paused
from tangency.scene.scene import Scene


class PhysicsSystem:
    """`dynamics` is None with physics off. `notice` says so if that was not by choice."""

    def __init__(self, scene: Scene, *, physics: bool, lenient: bool = False) -> None:
        self.notice = ""
        self._client: Client | None = None
        try:
            self._client = Client() if physics else None
        except BulletUnavailableError as error:
            self.notice = f"Physics is off, because pybullet would not load: {error}"
        client = self._client
        try:
            with gc_paused():
                self.stage = stage = PhysicsScene(
                    scene, solving=client is not None, lenient=lenient
                )
        except BaseException:
            self.close()
            raise
        colliders = stage.colliders
        self.broad = BroadPhase(colliders)
        self.narrow: NarrowPhase = (
            ExactShapes(colliders, client) if client else BoundingBoxes(colliders)
        )
        self.pairs = PairCache(colliders, stage.classes, self.broad, self.narrow)
        self.dynamics = (
            Dynamics(stage, self.broad, self.narrow, self.pairs, client) if client else None
        )

    def settle(self) -> None:
        """Forgets what was changed, once all that depends on it has caught up."""
        colliders, bodies = self.stage.colliders, self.stage.bodies
        for noted in (colliders.changed, colliders.jumped, bodies.changed, bodies.jumped):
            noted.clear()
        colliders.release_removed()
        bodies.release_removed()

    def close(self) -> None:
        if self._client:
            self._client.close()
