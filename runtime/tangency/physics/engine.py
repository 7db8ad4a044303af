"""The physics of one world, put together: with Bullet, or with bounding boxes alone."""

from tangency.physics.broad_phase import BroadPhase
from tangency.physics.bullet import BulletUnavailableError, Client
from tangency.physics.dynamics import Dynamics
from tangency.physics.narrow_phase import BoundingBoxes, ExactShapes, NarrowPhase
from tangency.physics.pairs import PairTable
from tangency.physics.stage import Stage
from tangency.scene.bulk import collector_paused
from tangency.scene.scene import Scene


class Engine:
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
            with collector_paused():
                self.stage = stage = Stage(scene, solving=client is not None, lenient=lenient)
        except BaseException:
            self.close()
            raise
        colliders = stage.colliders
        self.broad = BroadPhase(colliders)
        self.narrow: NarrowPhase = (
            ExactShapes(colliders, client) if client else BoundingBoxes(colliders)
        )
        self.pairs = PairTable(colliders, stage.classes, self.broad, self.narrow)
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
