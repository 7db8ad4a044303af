"""The JSON Schema of a scene file, from the declarations of its fields."""

from typing import Any

import msgspec

from tangency.scene.choices import ColliderType, LaunchResponse
from tangency.scene.scene_format import FORMAT, VERSION
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot


class SceneFile(Settings, frozen=True, kw_only=True, rename={"schema": "$schema"}):
    """A Tangency scene."""

    schema: str = ""
    format: str
    version: int
    slots: tuple[Slot, ...] = ()


def scene_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(SceneFile)["$defs"]
    root = definitions.pop(SceneFile.__name__)
    root["properties"] |= {"format": {"const": FORMAT}, "version": {"const": VERSION}}
    for numbered in (ColliderType, LaunchResponse):
        definitions[numbered.__name__]["enum"] += range(len(numbered))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
