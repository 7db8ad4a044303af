"""What the editor and the playtest process say to each other."""

from msgspec import Struct

from tangency.geometry.transforms import Floats, Vector
from tangency.playtesting.report import PlaytestReport, Witness
from tangency.scene.scene import Scene


class Search(Struct):
    """The first message."""

    scene: Scene
    seconds: float
    allow_scripts: bool


class Searching(Struct):
    """`cells` are new rows of a position and a Paint. An array is far quicker to unpickle."""

    text: str
    cell_size: float
    cells: Floats


class Searched(Struct):
    """`cells` has all of the report's, which are left out of it."""

    report: PlaytestReport
    cells: Floats


class Route(Struct):
    """The editor asks with a position, and is answered with the witness too, if one was proved."""

    position: Vector
    witness: Witness | None = None
