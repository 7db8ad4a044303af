"""How large a scene may be."""

from tangency.scene.errors import SceneError

MAX_FILE_BYTES = 2**30
MAX_SLOTS = 2_000_000
MAX_DEPTH = 10_000
"""A root has depth 1."""
MAX_PREFAB_DEPTH = 100


def check_limit(count: int, limit: int, what: str, place: str = "") -> None:
    if count > limit:
        raise SceneError(f"{count:,} {what} are over the limit of {limit:,}", place)
