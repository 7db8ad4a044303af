"""The painted level as a picture, made with no window: what `tangency playtest --picture` does."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import wrap
from unicodedata import normalize

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import floats
from tangency.playtesting.report import PlaytestReport
from tangency.scene.file_io import write_atomically
from tangency.scene.scene import Scene
from tangency_editor.render import playtest_drawing
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.labels import Label, label_boxes
from tangency_editor.render.paint import PAINT_STYLES, Tiles, tiles_of
from tangency_editor.render.palette import Palette, RenderStyle, Rgb
from tangency_editor.render.picking import framing, framing_points
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.render.snapshot import draw_offscreen, png_bytes

_WIDTH, _HEIGHT = 1280, 720
_LINE, _MARGIN = 22, 12
"""Pixels."""
_MOST_LISTED = 12
_MOST_LINES, _MOST_LETTERS = 3, 200
"""Of one finding, and of one line."""
_FONT_FILES, _FONT_SIZE = ("DejaVuSans.ttf", "arial.ttf", "Arial.ttf"), 14
_Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
_DARK, _LIGHT = "#16181d", "#dfe3ea"


def draw_playtest(scene: Scene, report: PlaytestReport, path: Path) -> None:
    """Writes a PNG, with the legend and the findings under the level. Raises SceneError."""
    palette = Palette(RenderScene(scene.copy(), MeshLibrary(scene.folder)), RenderStyle())
    cells = floats([(*each.position, each.paint) for each in report.cells])
    tiles = tiles_of(cells, report.cell_size)
    view = _overview(palette, tiles, report)
    misses = [each.miss for each in report.findings[:_MOST_LISTED] if each.miss]
    debug_draws = [part for miss in misses for part in playtest_drawing.draw_miss(miss)]
    debug_draws.append(playtest_drawing.draw_findings(report.findings))
    labels = playtest_drawing.finding_labels(report.findings)
    labels += map(playtest_drawing.miss_label, misses)

    font, has_symbols = _font()
    # Pillow's own font lacks the ² of an area, which this makes a 2.
    texts = [each if has_symbols else normalize("NFKC", each) for each in _lines(report)]
    lines = [line for each in texts for line in _wrapped(each, font)]
    picture = Image.new("RGB", (_WIDTH, _HEIGHT + (len(lines) + 1) * _LINE + 2 * _MARGIN), _DARK)
    picture.paste(Image.fromarray(draw_offscreen(palette, view, debug_draws, tiles)))
    pen = ImageDraw.Draw(picture)
    pen.font = font
    _write_labels(pen, view, labels)
    _write_legend(pen, _HEIGHT + _MARGIN)
    for index, line in enumerate(lines, 1):
        pen.text((_MARGIN, _HEIGHT + _MARGIN + index * _LINE), line, _LIGHT)
    write_atomically(path, png_bytes(np.asarray(picture)))


def _overview(palette: Palette, tiles: Tiles, report: PlaytestReport) -> View:
    """From above at an angle, with the level's longer side across the picture."""
    places = floats([each.position for each in report.findings]).reshape(-1, 3)
    points = np.vstack([tiles.rows[:, :3], places])
    if not len(points):
        return View(framing(palette, View(Camera(), _WIDTH, _HEIGHT)), _WIDTH, _HEIGHT)
    along_x, _, along_z = np.ptp(points, axis=0)
    view = View(Camera(yaw=75 if along_z > 1.2 * along_x else 15, pitch=-62), _WIDTH, _HEIGHT)
    return View(framing_points(view, points), _WIDTH, _HEIGHT)


def _lines(report: PlaytestReport) -> list[str]:
    listed = enumerate(report.findings[:_MOST_LISTED], 1)
    lines = [f"{number}.  {' '.join(str(each).split())}" for number, each in listed]
    if more := len(report.findings) - len(lines):
        lines.append(f"and {more:,} more")
    cut_short = [] if report.complete else ["The search was cut short."]
    return [*(lines or ["No findings."]), *cut_short]


def _write_labels(pen: ImageDraw.ImageDraw, view: View, labels: Sequence[Label]) -> None:
    sizes = [(round(pen.textlength(each.text)) + 12, 20) for each in labels]
    for label, box in zip(labels, label_boxes(view, labels, sizes), strict=True):
        if box:
            corners = box.left, box.top, box.left + box.width, box.top + box.height
            pen.rounded_rectangle(corners, 5, _bytes(label.color), _DARK)
            pen.text((box.left + 6, box.top + 1), label.text, _DARK)


def _write_legend(pen: ImageDraw.ImageDraw, top: int) -> None:
    entries = {style.name: style.color for style in PAINT_STYLES.values()}
    left = float(_MARGIN)
    for name, color in (entries | {"Finding": playtest_drawing.FINDING_COLOR}).items():
        pen.rounded_rectangle((left, top + 2, left + 14, top + 16), 3, _bytes(color))
        pen.text((left + 20, top), name, _LIGHT)
        left += pen.textlength(name) + 44


def _font() -> tuple[_Font, bool]:
    """A font of the system's if there is one, since those have far more letters, and whether so."""
    for name in _FONT_FILES:
        with suppress(OSError):
            return ImageFont.truetype(name, _FONT_SIZE), True
    return ImageFont.load_default(_FONT_SIZE), False


def _wrapped(text: str, font: _Font) -> list[str]:
    for letters in range(_MOST_LETTERS, 20, -5):
        lines = wrap(text, letters, subsequent_indent=" " * 5, max_lines=_MOST_LINES)
        if max(map(font.getlength, lines)) <= _WIDTH - 2 * _MARGIN:
            break
    return lines


def _bytes(color: Rgb) -> tuple[int, ...]:
    return tuple(round(255 * each) for each in color)
