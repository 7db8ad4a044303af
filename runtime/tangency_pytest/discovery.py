"""Telling scene tests from other tools' `*.test.json` files, without loading the runtime."""

import re
from pathlib import Path

SUFFIX = ".test.json"
_FORMAT = re.compile(rb'"format"\s*:\s*"tangency\.')
_SCENE = re.compile(rb'"scene"\s*:\s*"[^"]*\.scene\.json"')


def is_scene_test(file: Path) -> bool:
    """It is not parsed, so that one of ours with a typing slip fails, and is not skipped."""
    try:
        if not (file.name.endswith(SUFFIX) and file.is_file()):
            return False
        data = file.read_bytes().replace(b"\0", b"")  # UTF-16 and UTF-32 pad ASCII with zeros.
    except OSError:
        return False
    return bool(_FORMAT.search(data) or (_SCENE.search(data) and b'"expect"' in data))
