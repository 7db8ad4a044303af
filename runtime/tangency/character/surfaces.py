"""Works out an obstacle's response from the scene's Surfaces, overrides and masses."""

from math import cos, radians

from tangency.character.response import PROP_GRIP, SurfaceResponse
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import length
from tangency.physics.character_access import SHOVING_RATIO
from tangency.physics.obstacle import Obstacle
from tangency.scene.choices import LaunchResponse
from tangency.scene.components import CharacterController, SlopeResponse, Surface
from tangency.scene.scene import Scene


def surface_response(
    scene: Scene, controller: CharacterController, shape: BakedShape, obstacle: Obstacle
) -> SurfaceResponse:
    response = _of_slot(scene, controller, obstacle.slot_id)
    if mass := obstacle.mass:
        response.is_pushed = (
            mass * length(scene.settings.physics.gravity) <= 2 * controller.push_force
        )
        response.yield_speed = controller.push_force / mass / scene.settings.physics.step_rate
        response.pushes = mass >= SHOVING_RATIO * controller.mass
        if obstacle.radius and mass < controller.mass:
            # It is a prop, and not a platform. One smaller than the feet takes them nowhere.
            half_width = min(shape.half_extents[::2]) + shape.convex_radius
            response.grip = PROP_GRIP if obstacle.radius > half_width else 0.0
    return response


def _of_slot(scene: Scene, controller: CharacterController, slot_id: str | None) -> SurfaceResponse:
    """Looks from the slot upward. The character's own overrides win over any Surface."""
    lineage = list(scene.lineage(slot_id))
    surfaces = [surface for slot in lineage if (surface := slot.enabled(Surface))]
    launches = [controller.launch_responses.get(slot.id) for slot in lineage]
    slopes = [controller.slope_responses.get(slot.id, SlopeResponse()) for slot in lineage]
    nearest = surfaces[0] if surfaces else Surface()
    steepest = [*(each.max_slope for each in slopes), *(each.max_slope for each in surfaces)]
    max_slope = next((each for each in steepest if each is not None), controller.max_slope)
    friction = next(
        (each.friction for each in slopes if each.friction is not None), nearest.friction
    )
    launch = next((each for each in launches if each is not None), nearest.launch)
    response = SurfaceResponse(max(cos(radians(max_slope)) - 1e-4, 0.01), friction)
    response.sticks = launch is LaunchResponse.Stop
    response.bounces = launch is LaunchResponse.Bounce
    response.launch_speed = nearest.launch_speed
    return response
