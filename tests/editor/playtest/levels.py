"""A small level with two known faults, and the hues of the paint."""

from tests.runtime.playtesting.levels import TOO_HIGH, floor_round, level, pickup, solid, walls

GEM, COIN, PIT = (0, 5, -1), (1.5, 1, 1), (4, -3, 0)
SHORTFALL = 5 - 0.3 - 1.8 - 1.83
"""The gem's height, less its radius, the user's height and the user's jump."""


def yard():
    """The gem is too high, and the pit too deep to leave."""
    x, z, hole = (-2, 6), (-2, 2), ((3, 5), (-1, 1))
    return level(
        *floor_round(*hole, x, z, depth=3),
        solid("pit", hole[0], (-4, -3), hole[1]),
        *walls(x, z, top=TOO_HIGH, bottom=0),
        pickup("gem", GEM),
        pickup("coin", COIN),
    )


def teal(pixels):
    red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
    return (green > red + 70) & (blue > red + 70) & (abs(green - blue) < 25)


def violet(pixels):
    red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
    return (blue > green + 60) & (red > green)
