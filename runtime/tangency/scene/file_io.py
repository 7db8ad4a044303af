"""Reading files with clear errors, and writing them without ever losing the old one."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tangency.scene.errors import SceneError
from tangency.scene.limits import MAX_FILE_BYTES

Stamp = tuple[int, int] | None


def file_stamp(path: Path | None) -> Stamp:
    """What changes when a file does. It is None when there is no file."""
    try:
        found = path and path.stat()
    except (OSError, ValueError):
        return None
    return (found.st_mtime_ns, found.st_size) if found else None


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise SceneError("it is not a file" if path.exists() else "there is no such file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SceneError(f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MiB")
        return path.read_bytes()
    except SceneError as error:
        raise error.in_file(path) from None
    except (OSError, ValueError) as error:
        raise _file_error("read", path, error) from None


def holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Whether a folder has each of these files, by its path, with just those bytes."""
    try:
        return all(read_bytes(folder / path) == data for path, data in files.items())
    except SceneError:
        return False


def _file_error(verb: str, path: Path, error: OSError | ValueError) -> SceneError:
    cause = getattr(error, "strerror", None) or error
    return SceneError(f"cannot be {verb}: {cause}", file=str(path))


def write_atomically(path: Path, data: bytes) -> None:
    """Replaces the file in one step, keeping its permissions. A failure leaves it as it was."""
    try:
        target = Path(os.path.realpath(path))
        temporary = target.with_name(f".{secrets.token_hex(6)}.tmp")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        try:
            temporary.touch(exist_ok=False)
            same_owner = not target.is_file() or _copy_permissions(target, temporary)
            _write_and_sync(temporary, data)
            if same_owner or not _overwrite(target, data):
                temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise _file_error("saved", path, error) from None


def _copy_permissions(source: Path, copy: Path) -> bool:
    """Says whether the copy has the owner and group too. Only root can give a file away."""
    wanted, got = source.stat(), copy.stat()
    same_owner = (got.st_uid, got.st_gid) == (wanted.st_uid, wanted.st_gid)
    if not same_owner:
        with suppress(OSError):
            os.chown(copy, wanted.st_uid, wanted.st_gid)
            same_owner = True
    with suppress(OSError):  # Some file systems have no permissions to copy.
        shutil.copystat(source, copy)
    return same_owner


def _overwrite(target: Path, data: bytes) -> bool:
    """Writes in place, so that another user's file stays theirs. Says whether that worked."""
    with suppress(OSError):
        _write_and_sync(target, data)
        return True
    return False


def _write_and_sync(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise _file_error("made", folder, error) from None


def write_into(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes files by their paths within `folder`, which must exist, making the folders between."""
    for name, data in files.items():
        try:
            for parent in reversed(Path(name).parents[:-1]):
                (folder / parent).mkdir(exist_ok=True)
        except (OSError, ValueError) as error:
            raise _file_error("saved", folder / name, error) from None
        write_atomically(folder / name, data)
