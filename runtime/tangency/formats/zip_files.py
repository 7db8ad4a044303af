"""Reads and writes zips, whose names and sizes are never trusted."""

import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes, write_atomically
from tangency.scene.limits import MAX_FILE_BYTES, check_limit
from tangency.scene.paths import stays_inside

MAX_ZIPPED_FILES = 50_000
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(RuntimeError, OSError, ValueError, LookupError),
)


@contextmanager
def open_zip(path: Path, kind: str) -> Iterator[ZipFile]:
    """Any error in the block becomes a SceneError that names the file. `kind` is what it is."""
    try:
        with ZipFile(io.BytesIO(read_bytes(path))) as archive:
            check_limit(len(archive.infolist()), MAX_ZIPPED_FILES, "files")
            if sum(each.file_size for each in archive.infolist()) > MAX_FILE_BYTES:
                raise SceneError(f"it unpacks to over the limit of {MAX_FILE_BYTES // 2**20} MiB")
            yield archive
    except SceneError as error:
        raise error.in_file(path) from None
    except _DAMAGE as error:
        cause = f"it is not a {kind}, or it is damaged ({str(error)[:120]})"
        raise SceneError(cause, file=str(path)) from None


def member(archive: ZipFile, name: str) -> bytes:
    """No more is unpacked than the archive declares."""
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)


def members(archive: ZipFile, prefix: str = "") -> dict[str, bytes]:
    """Its files, by paths that stay inside any folder. A link is read as a plain file."""
    paths = {name: name.replace("\\", "/") for name in archive.namelist()}
    for name, path in paths.items():
        if not stays_inside(path):
            raise SceneError("this name leads outside the zip's own folder", f'"{name}"')
    return {
        path: member(archive, name)
        for name, path in paths.items()
        if path.startswith(prefix) and not path.endswith("/")
    }


def write_zip(files: Mapping[str, bytes], path: Path, comment: str = "", level: int = 6) -> None:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.comment = comment.encode(errors="replace")
        for name, data in files.items():
            entry = ZipInfo(name.encode(errors="replace").decode())
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED, level)
    write_atomically(path, packed.getvalue())
