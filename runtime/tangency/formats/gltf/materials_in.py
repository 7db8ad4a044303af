"""Physics materials, as a collider's friction, restitution and combine modes."""

from functools import lru_cache

from msgspec.structs import replace

from tangency.formats.gltf.physics_schema import PhysicsMaterial
from tangency.formats.notes import Notes
from tangency.scene.choices import Combine
from tangency.scene.components import Collider
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError

MAX_FRICTION, _MAX_RESTITUTION = 10.0, 2.0
_DEFAULT_FRICTION = 0.6
"""The extensions' default."""


class MaterialReader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._frictions_with_no_mode: set[float] = set()
        self._restitutions_with_no_mode: set[float] = set()

    def applied(
        self, collider: Collider, given: PhysicsMaterial, is_omi: bool, label: str
    ) -> Collider:
        frictions = [f for f in (given.dynamic_friction, given.static_friction) if f is not None]
        friction = next(iter(frictions), _DEFAULT_FRICTION)
        if not (friction >= 0 and given.restitution >= 0):
            raise SceneError("friction and restitution must be at least 0")
        if len(set(frictions)) > 1:
            self._notes.add("Static friction is not supported, so dynamic friction is used", label)
        if friction > MAX_FRICTION or given.restitution > _MAX_RESTITUTION:
            self._notes.add("Friction is held to 10, and restitution to 2", label)
        collider = replace(
            collider,
            friction=min(friction, MAX_FRICTION),
            restitution=min(given.restitution, _MAX_RESTITUTION),
            friction_combine=_mode(given.friction_combine, is_omi, "frictionCombine"),
            restitution_combine=_mode(given.restitution_combine, is_omi, "restitutionCombine"),
        )
        if collider.friction_combine is None:
            self._frictions_with_no_mode.add(collider.friction)
        if collider.restitution_combine is None:
            self._restitutions_with_no_mode.add(collider.restitution)
        return collider

    def note_missing_modes(self) -> None:
        """KHR leaves a pair with no mode to the engine, which matters if their values differ."""
        if len(self._frictions_with_no_mode) > 1:
            self._notes.add("Frictions with no combine mode use the geometric mean")
        if len(self._restitutions_with_no_mode) > 1:
            self._notes.add("Restitutions with no combine mode use the larger")


@lru_cache(maxsize=32)
def _mode(given: str, is_omi: bool, place: str) -> Combine | None:
    if given:
        return conform(given, Combine, place)
    return Combine.Average if is_omi else None
