"""Where the scene is seen from, and the mapping between the world and the pixels of a view."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.transforms import Floats, Vector, affine, as_vector, floats, normalised
from tangency.scene.fields import LARGEST

NEAREST, FARTHEST = 0.01, 1e6
"""Metres. The limits of the camera's distance from its target."""
_EDGE = 0.9 * LARGEST
"""Metres. The target stays this near the origin, which leaves room within the scene's range."""
Pixel = tuple[float, float]
"""Right and down from a view's top left corner."""


def perpendicular_axes(normal: ArrayLike) -> tuple[Floats, Floats]:
    """Two unit vectors that make a right-handed frame with `normal` as its third axis."""
    axis = normalised(normal)
    first = normalised(np.cross(np.eye(3)[np.argmin(abs(axis))], axis))
    return first, floats(np.cross(axis, first))


@dataclass(frozen=True)
class Ray:
    origin: Floats
    direction: Floats

    def at(self, distance: float) -> Floats:
        return self.origin + self.direction * distance

    def intersect_plane(self, point: ArrayLike, normal: ArrayLike) -> Floats | None:
        """None if the plane is behind the ray or parallel to it."""
        slope = self.direction @ floats(normal)
        if abs(slope) < 1e-6:
            return None
        distance = float((floats(point) - self.origin) @ floats(normal) / slope)
        return self.at(distance) if distance > 0 else None


@dataclass(frozen=True)
class Camera:
    """Looks at `target` from `distance` away. Angles are in degrees, with a User's conventions."""

    target: Vector = (0.0, 0.5, 0.0)
    yaw: float = 30.0
    pitch: float = -28.0
    distance: float = 12.0
    orthographic: bool = False
    field_of_view: float = 50.0

    @cached_property
    def axes(self) -> Floats:
        """Rows: right, up and back."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        sy, cy, sp, cp = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        return floats([(cy, 0, -sy), (sy * sp, cp, cy * sp), (sy * cp, -sp, cy * cp)])

    @property
    def forward(self) -> Floats:
        return floats(-self.axes[2])

    @cached_property
    def eye(self) -> Floats:
        return floats(self.target) - self.forward * self.distance

    @property
    def tan_half_fov(self) -> float:
        """Half the height of the view, for each metre of depth."""
        return math.tan(math.radians(self.field_of_view) / 2)

    def orbited(self, yaw: float, pitch: float) -> "Camera":
        return replace(
            self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -90), 90)
        )

    def turned(self, yaw: float, pitch: float) -> "Camera":
        """Looks around from where it stands."""
        return self.orbited(yaw, pitch).standing_at(self.eye)

    def standing_at(self, eye: ArrayLike) -> "Camera":
        return replace(self, target=as_vector(floats(eye) + self.forward * self.distance))

    def moved(self, offset: ArrayLike) -> "Camera":
        return replace(self, target=as_vector(floats(self.target) + floats(offset)))

    def clamped_to_world(self) -> "Camera":
        """Keeps the eye, and whatever is placed before it, within a scene's valid positions."""
        if max(map(abs, self.target)) <= _EDGE:
            return self
        return replace(self, target=as_vector(np.clip(self.target, -_EDGE, _EDGE)))

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, distance=min(max(self.distance * factor, NEAREST), FARTHEST))

    def framing(self, points: Floats, aspect: float, margin: float, centred: bool) -> "Camera":
        """The same direction of view, with the points filling 1 / `margin` of the picture.

        If `centred`, it looks at their middle. Otherwise it leaves the least room around them.
        """
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        seen = (points - middle) @ self.axes.T
        slopes = floats((aspect, 1)) * self.tan_half_fov / margin
        nearness = 0 if self.orthographic else seen[:, 2:] * slopes
        high, low = (nearness + seen[:, :2]).max(axis=0), (nearness - seen[:, :2]).max(axis=0)
        if centred:
            high = low = np.maximum(high, low)
        target = as_vector(middle + (high - low) / 2 @ self.axes[:2])
        distance = max(((high + low) / 2 / slopes).max(), seen[:, 2].max() * 1.1)
        return replace(self, target=target, distance=float(distance)).zoomed(1)


@dataclass(frozen=True)
class View:
    """A camera with a size in logical pixels. `ratio` is the device's pixels for each of those."""

    camera: Camera
    width: int
    height: int
    ratio: float = 1.0

    @property
    def device_size(self) -> tuple[int, int]:
        return max(round(self.width * self.ratio), 1), max(round(self.height * self.ratio), 1)

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def near(self) -> float:
        """The least depth that is drawn. An orthographic view also shows what is behind it."""
        distance = self.camera.distance
        return -(distance * 10 + 200) if self.camera.orthographic else distance * 0.004

    @cached_property
    def matrix(self) -> Floats:
        """From the world to clip space."""
        camera, near = self.camera, self.near
        focal = 1 / camera.tan_half_fov
        if camera.orthographic:
            focal /= camera.distance
            projection = np.diag([focal / self.aspect, focal, 1 / near, 1])
        else:
            projection = np.diag([focal / self.aspect, focal, -1, 0])
            projection[2, 3], projection[3, 2] = -2 * near, -1
        return floats(projection @ affine(camera.axes, -camera.axes @ camera.eye))

    def depth(self, points: ArrayLike) -> Floats:
        return floats((floats(points) - self.camera.eye) @ self.camera.forward)

    def project(self, points: ArrayLike) -> Floats:
        """The pixel of each point, or NaN for one that is behind the camera."""
        clip = floats(points) @ self.matrix[:, :3].T + self.matrix[:, 3]
        flat = clip[..., :2] / np.where(clip[..., 3:] > 1e-9, clip[..., 3:], np.nan)
        return floats((flat * (1, -1) + 1) * (self.width / 2, self.height / 2))

    def ray(self, pixel: Pixel) -> Ray:
        camera = self.camera
        right, up = pixel[0] - self.width / 2, self.height / 2 - pixel[1]
        across = (
            (camera.axes[0] * right + camera.axes[1] * up) * 2 * camera.tan_half_fov / self.height
        )
        if camera.orthographic:
            start = camera.eye + across * camera.distance + camera.forward * self.near
            return Ray(start, camera.forward)
        return Ray(camera.eye, normalised(camera.forward + across))

    def pixel_size(self, point: ArrayLike) -> float:
        """The metres that one pixel covers at a point."""
        depth = self.camera.distance if self.camera.orthographic else float(self.depth(point))
        return max(depth, 1e-6) * 2 * self.camera.tan_half_fov / self.height
