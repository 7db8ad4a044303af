"""Jointed bodies for tests and benchmarks."""

import math

from tangency import Joint
from tests.scenes import body, box, sphere, thing

G = 9.81
X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def free(mass=1, **fields):
    return body(**{"mass": mass, "angular_damping": 0, **fields})


def pendulum(length=1, degrees=10, type="Hinge", mass=1, id="bob", **joint):
    """A small ball that hangs from the origin, drawn aside toward +X."""
    x, y = length * math.sin(math.radians(degrees)), -length * math.cos(math.radians(degrees))
    if type == "Rope":
        hung = Joint(type, rope_end=(-x, -y, 0), **joint)
    else:
        hung = Joint(type, anchor=(-x, -y, 0), axis=Z, **joint)
    return thing(id, (x, y, 0), sphere(0.05), free(mass), hung)


def door(id="door", at=(0, 0, 0), mass=12, spin=0, **joint):
    """1 m wide toward +X from a hinge at `at`, 2 m high and 5 cm thick."""
    moving = free(mass, angular_velocity=(0, spin, 0), velocity=(0, 0, -spin / 2))
    centre, hinge = (at[0] + 0.5, at[1] + 1.05, at[2]), Joint(anchor=(-0.5, 0, 0), **joint)
    return thing(id, centre, box(1, 2, 0.05), moving, hinge, character_collider=True)


DOOR_INERTIA = 12 * (1 / 3 + 0.05**2 / 12)


def chain(count=20, type="Ball", link=0.25, last_mass=1, height=10):
    """Level, toward +X from the world."""
    return [
        thing(
            f"link{n}",
            ((n + 0.5) * link, height, 0),
            box(link, 0.05, 0.05),
            free(last_mass if n == count - 1 else 1),
            Joint(type, f"link{n - 1}" if n else None, (-link / 2, 0, 0), Z),
        )
        for n in range(count)
    ]


def bridge(count=15, sag=0.0, mass=5, plank=0.5):
    """Toward -Z from the origin, hinged to the world at both ends. `sag` is radians at an end."""
    planks, y, z = [], -0.05, 0.0
    for n in range(count):
        slope = sag * (2 * n / (count - 1) - 1)
        dy, dz = plank * math.sin(slope), -plank * math.cos(slope)
        joints = [Joint(other=f"plank{n - 1}" if n else None, anchor=(0, 0, plank / 2), axis=X)]
        joints += [Joint(anchor=(0, 0, -plank / 2), axis=X)] * (n == count - 1)
        fields = {
            "rotation": (math.sin(slope / 2), 0, 0, math.cos(slope / 2)),
            "character_collider": True,
        }
        shape = box(1.5, 0.1, plank - 0.04)
        planks.append(
            thing(f"plank{n}", (0, y + dy / 2, z + dz / 2), shape, free(mass), *joints, **fields)
        )
        y, z = y + dy, z + dz
    return planks, z
