"""A scene test, and its file, `*.test.json`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from tangency.recording.inputs import InputRecord, inputs_from_plain, inputs_to_plain
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.conform import conform
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.scene.fields import Name, NotNegative, Record, Value, Vec3
from tangency.scene.file_io import write_atomically
from tangency.scene.layout import lay_out, to_plain
from tangency.scene.paths import folder_for, folder_of, relative_path, resolve_path
from tangency.scene.scene_format import check_envelope
from tangency.scene.text_files import read_json
from tangency_pytest import discovery

FORMAT = "tangency.test"
VERSION = 1
SUFFIX = discovery.SUFFIX
_MULTILINE_KEYS = {"expect", "setup", "input", "add"}
_Step = Annotated[int, Meta(ge=1, le=10**7)]


class _Expectation(Record, frozen=True, tag_field="kind"):
    pass


class Touches(_Expectation, frozen=True):
    """Two colliders or slots start to touch, within these steps or else at any time."""

    a: Name
    b: Name
    between: tuple[_Step, _Step] | None = None


class NeverTouches(_Expectation, frozen=True):
    a: Name
    b: Name


class Variable(_Expectation, frozen=True):
    """A scene variable ends with this value. Numbers may be off by `within`."""

    name: Name
    equals: Value
    within: NotNegative = 1e-6


class Inside(_Expectation, frozen=True):
    """A slot ends in contact with a trigger."""

    slot: Name
    trigger: Name


class Near(_Expectation, frozen=True):
    """A slot ends within some metres of a place."""

    slot: Name
    position: Vec3
    within: NotNegative = 0.25


class Receives(_Expectation, frozen=True):
    """A slot is sent a named event, such as FellOut."""

    slot: Name
    event: Name


class Loads(_Expectation, frozen=True):
    """Play goes on to a scene file, whose path starts at the folder of the test's scene."""

    scene: Name


Expectation = Touches | NeverTouches | Variable | Inside | Near | Receives | Loads


class SceneTest(Struct, frozen=True):
    """`setup` changes the scene before the world is made."""

    scene: Path
    steps: int
    expect: tuple[Expectation, ...]
    input: tuple[InputRecord, ...] = ()
    setup: tuple[Edit, ...] = ()
    warnings: tuple[str, ...] = ()


class _TestFile(Record, frozen=True):
    format: str
    version: int
    scene: Name
    steps: _Step
    expect: tuple[Expectation, ...]
    setup: Any = None
    input: Any = None


def load_test(path: str | PathLike[str]) -> SceneTest:
    file = Path(path)
    try:
        plain, warning = read_json(file)
        check_envelope(plain, FORMAT, VERSION)
        written = conform(plain, _TestFile)
        _validate(written)
        return SceneTest(
            resolve_path(folder_for(file, [written.scene]), written.scene),
            written.steps,
            written.expect,
            tuple(inputs_from_plain(written.input or [])),
            edits_from_plain(written.setup or [], "setup"),
            (warning,) if warning else (),
        )
    except SceneError as error:
        raise error.in_file(file) from None


def save_test(test: SceneTest, path: str | PathLike[str]) -> None:
    file = Path(path)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "scene": relative_path(folder_of(file), test.scene),
        "steps": test.steps,
        "expect": to_plain(test.expect),
        "setup": list(map(edit_to_plain, test.setup)),
        "input": inputs_to_plain(test.input),
    }
    text = lay_out({key: item for key, item in document.items() if item}, _MULTILINE_KEYS)
    write_atomically(file, text.encode(errors="backslashreplace"))


def tests_under(path: Path) -> Iterator[Path]:
    """The file itself, or the tests in a folder and in those below it that are not hidden."""
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob(f"*{SUFFIX}")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if not is_hidden and discovery.is_scene_test(file):
            yield file


def _validate(written: _TestFile) -> None:
    if not written.expect:
        raise SceneError("a test must expect something", "expect")
    for index, each in enumerate(written.expect):
        if isinstance(each, Touches | NeverTouches) and each.a == each.b:
            raise SceneError("nothing touches itself", f"expect[{index}]")
        if isinstance(each, Touches) and each.between:
            first, last = each.between
            if not first <= min(last, written.steps):
                cause = f"no step from {first} to {last} is among the test's {written.steps}"
                raise SceneError(cause, f"expect[{index}].between")
