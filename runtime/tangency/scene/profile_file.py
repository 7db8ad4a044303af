"""Response tables: profiles in a JSON file of their own."""

import json
from collections.abc import Mapping
from pathlib import Path

from msgspec import field

from tangency.scene.choices import Response
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError
from tangency.scene.fields import Name, Record
from tangency.scene.file_io import write_atomically
from tangency.scene.settings import BUILT_IN_PROFILES, Profile
from tangency.scene.text_files import read_json, warn_of_comments


class _Entry(Record, frozen=True):
    defaultResponse: Response = Response.Block
    responses: dict[str, Response] = field(default_factory=dict)


class _File(Record, frozen=True):
    profiles: dict[Name, _Entry]


def read_profiles(path: Path) -> tuple[dict[str, Profile], str]:
    """The profiles, and any warning about the file's encoding."""
    plain, warning = read_json(path)
    try:
        entries = conform(plain, _File).profiles
    except SceneError as error:
        raise error.in_file(path) from None
    profiles = {
        name: Profile(each.defaultResponse, each.responses) for name, each in entries.items()
    }
    for name, built_in in BUILT_IN_PROFILES.items():
        if profiles.pop(name, built_in) != built_in:
            raise SceneError("the built-in profiles are read-only", f"profiles.{name}", str(path))
    return profiles, warning


def write_profiles(profiles: Mapping[str, Profile], path: Path) -> None:
    entries = {
        name: {"defaultResponse": profile.default_response, "responses": profile.responses}
        for name, profile in profiles.items()
    }
    text = json.dumps({"profiles": entries}, indent=2, sort_keys=True, ensure_ascii=False)
    warn_of_comments(path)
    write_atomically(path, f"{text}\n".encode())
