"""Poses within a hierarchy of slots that may be scaled, sheared and mirrored."""

import math

from tangency.kernel.vectors import (
    Matrix,
    Pose,
    Quat,
    Vec,
    diagonal,
    inverse,
    matrix_of,
    multiply,
    product,
    relative,
    solve,
    to_world,
    transform,
    unit_quat,
)
from tangency.physics.state.objects import Transform


def subtree(root: Transform) -> list[Transform]:
    """Parents come before their children."""
    found = [root]
    for slot in found:
        found += slot.children
    return found


def depth(slot: Transform) -> int:
    count, parent = 0, slot.parent
    while parent is not None:
        count, parent = count + 1, parent.parent
    return count


def set_parent(slot: Transform, parent: Transform | None) -> None:
    if slot.parent is not None:
        slot.parent.children.remove(slot)
    slot.parent = parent
    if parent is not None:
        parent.children.append(slot)


def local_pose(slot: Transform) -> Pose:
    """The position and the rotation as a scene would give them."""
    parent = slot.parent
    if parent is None:
        return slot.pose
    position, rotation = relative(parent.pose, slot.pose)
    return solve(parent.stretch, position), mirrored(rotation, parent.stretch)


def steady_local_pose(slot: Transform) -> Pose:
    """As `local_pose`, but rounded, and the same to the last bit wherever the parent goes."""
    parent = slot.parent
    assert parent is not None
    position, rotation = relative(parent.pose, slot.pose) if slot.free else slot.held
    (x, y, z), (i, j, k, w) = solve(parent.stretch, position), mirrored(rotation, parent.stretch)
    position = round(x, 9), round(y, 9), round(z, 9)
    return position, (round(i, 12), round(j, 12), round(k, 12), round(w, 12))


def world_pose(slot: Transform, local: Pose) -> Pose:
    parent = slot.parent
    if parent is None:
        return local
    position = to_world(parent.pose, transform(parent.stretch, local[0]))
    return position, multiply(parent.pose[1], mirrored(local[1], parent.stretch))


def set_local_pose(slot: Transform, local: Pose) -> None:
    """Sets the pose and the stretch of this slot alone."""
    parent = slot.parent
    slot.pose, slot.stretch = world_pose(slot, local), diagonal(slot.scale)
    if parent is not None:
        inherited = parent.stretch
        slot.held = transform(inherited, local[0]), mirrored(local[1], inherited)
        if inherited != diagonal((inherited[0][0], inherited[0][0], inherited[0][0])):
            turned = product(inherited, matrix_of(local[1]))
            x, y, z = product(matrix_of(inverse(slot.held[1])), turned)
            inherited = _rounded(x), _rounded(y), _rounded(z)
        slot.stretch = product(inherited, slot.stretch)


def restretch(root: Transform) -> list[Transform]:
    """Brings a slot and all below it up to date with its scale and its parent."""
    slots = subtree(root)
    for slot, local in [(slot, local_pose(slot)) for slot in slots]:
        set_local_pose(slot, local)
    return slots


def hold(slot: Transform) -> None:
    """Records where a slot is within its parent, so that it can follow."""
    parent = slot.parent
    if parent is not None:
        position, rotation = relative(parent.pose, slot.pose)
        slot.held = position, unit_quat(rotation)


def is_evenly_stretched(slot: Transform) -> bool:
    (x, xy, xz), (yx, y, yz), (zx, zy, z) = slot.stretch
    shear = abs(xy) + abs(xz) + abs(yx) + abs(yz) + abs(zx) + abs(zy)
    return shear + abs(abs(y) - abs(x)) + abs(abs(z) - abs(x)) <= 1e-6 * abs(x)


def mirrored(rotation: Quat, stretch: Matrix) -> Quat:
    """A rotation as it looks through the mirroring of `stretch`."""
    x, y = math.copysign(1.0, stretch[0][0]), math.copysign(1.0, stretch[1][1])
    z = math.copysign(1.0, stretch[2][2])
    return rotation[0] * y * z, rotation[1] * x * z, rotation[2] * x * y, rotation[3]


def _rounded(row: Vec) -> Vec:
    """To 12 decimals, so that equal shapes stay equal."""
    return round(row[0], 12), round(row[1], 12), round(row[2], 12)
