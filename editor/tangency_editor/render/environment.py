"""The shader uniforms for the sun, the sky, the ground and the grid."""

import math
from typing import Any

import numpy as np

from tangency.geometry.transforms import affine, floats, normalised
from tangency_editor.render.camera import View, perpendicular_axes
from tangency_editor.render.palette import AXIS_COLORS, RenderStyle, ViewMode, rgb

SUN = normalised((0.32, 1.0, 0.2))
"""Toward the light. It is high, so that a shadow shows what a thing is above."""
_SUN_AXES = np.array([*perpendicular_axes(SUN), SUN])
_STUDIO = {
    "zenith": rgb(0x1B1E24),
    "horizon": rgb(0x3A404B),
    "nadir": rgb(0x2A2D34),
    "haze": 0.0,
    "skylight": 0.3,
}
_DAYLIGHT = {
    "zenith": rgb(0x3F7FD0),
    "horizon": rgb(0xC4DAEE),
    "nadir": rgb(0x7F9DBD),
    "haze": 0.004,
    "skylight": 0.44,
}


def lighting(style: RenderStyle, view: View, shadow_size: int) -> dict[str, Any]:
    camera = view.camera
    # The shadow map grows in steps and moves by whole texels, so that shadows do not crawl.
    half_size = 1.25 ** math.ceil(math.log(max(camera.distance * 1.35, 3), 1.25))
    texel = 2 * half_size / shadow_size
    seen = np.round(_SUN_AXES @ camera.target / texel) * texel
    scale = 1 / floats((half_size, half_size, -4 * half_size))
    return {
        "sun": SUN,
        "to_shadow": affine(_SUN_AXES * scale[:, None], -seen * scale),
        "shadow_texel": texel if style.shadows else 0.0,
        **(_DAYLIGHT if style.mode is ViewMode.GAME else _STUDIO),
    }


def ground(style: RenderStyle, view: View, has_ground: bool) -> dict[str, Any] | None:
    """The floor, or the wall that a level orthographic view faces. None if nothing shows."""
    camera, game = view.camera, style.mode is ViewMode.GAME
    if not has_ground and (game or not style.grid):
        return None
    facing = abs(camera.forward)
    normal = int(np.argmax(facing)) if camera.orthographic and facing[1] < 0.01 else 1
    first, second = (normal + 1) % 3, (normal + 2) % 3
    level, between = divmod(math.log10(max(camera.distance, abs(camera.eye[normal])) / 3), 1)
    grid = (0.16 * (1 - between**2), 0.26, 0.7) if style.grid else (0, 0, 0)
    ground_color = (0.48, 0.55, 0.48, 1.0) if game else (0.27, 0.3, 0.31, 0.9)
    return {
        "plane_normal": np.eye(3)[normal],
        "first_axis": np.eye(3)[first],
        "second_axis": np.eye(3)[second],
        "first_color": AXIS_COLORS[first],
        "second_color": AXIS_COLORS[second],
        "ground_color": ground_color if has_ground else (*ground_color[:3], 0.0),
        "spacing": 1.0 if game else float(10**level),
        "line_opacities": (0.15, 0.15, 0) if game else grid,
    }
