"""How each slot treats a character: its launch response and its slope response."""

from math import cos, radians
from typing import NamedTuple

from tangency.scene.choices import LaunchResponse
from tangency.scene.components import CharacterController, SlopeResponse, Surface
from tangency.scene.scene import Scene


class SurfaceResponse(NamedTuple):
    """`least_up` is the smallest upward part of a normal that can be stood on."""

    launch: LaunchResponse
    launch_speed: float
    least_up: float
    friction: float


def surface_response(
    scene: Scene, controller: CharacterController, slot_id: str | None
) -> SurfaceResponse:
    """Looks from the slot upward. The character's own overrides win over any Surface."""
    lineage = list(scene.lineage(slot_id))
    surfaces = [surface for slot in lineage if (surface := slot.enabled(Surface))]
    launches = [controller.launch_responses.get(slot.id) for slot in lineage]
    slopes = [controller.slope_responses.get(slot.id, SlopeResponse()) for slot in lineage]
    nearest = surfaces[0] if surfaces else Surface()
    steepest = [*(each.max_slope for each in slopes), *(each.max_slope for each in surfaces)]
    max_slope = next((each for each in steepest if each is not None), controller.max_slope)
    return SurfaceResponse(
        next((each for each in launches if each is not None), nearest.launch),
        nearest.launch_speed,
        max(cos(radians(max_slope)) - 1e-4, 0.01),
        next((each.friction for each in slopes if each.friction is not None), nearest.friction),
    )
