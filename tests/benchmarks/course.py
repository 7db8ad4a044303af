"""A walk on the obstacle course. Release 0.1.0 runs this too, so it uses only that API."""

from pathlib import Path

import tangency

SCENE = Path(tangency.__file__).parents[2] / "projects/obstacle_course/obstacle_course.scene.json"
"""Each release walks its own copy."""
LEG = 240
"""The steps from the start to just short of the first checkpoint."""


def stepper():
    """A function that runs one step. The player walks up the course and back, again and again."""
    world = tangency.World(tangency.load(SCENE))

    def step():
        legs, since = divmod(world.step_count, LEG)
        if since == 0:
            far = world.slot("player").position[2] < -8
            assert far == legs % 2, "the player is stuck"
            world.set_input(tangency.UserInput(move=(0, 0, 1), yaw=180 * far))
        world.step()

    return step
