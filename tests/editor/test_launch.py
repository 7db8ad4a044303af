import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tangency.scene.scene_file import save
from tangency_editor.launch import main
from tangency_editor.locations import example_scenes
from tangency_editor.render.playtest_drawing import GAP_COLOR
from tests.editor.playtest.levels import teal, violet, yard
from tests.editor.render.builders import coloured

WITHOUT_QT = """
import sys
from tangency_editor.launch import main
status = main(sys.argv[1:])
assert "PySide6" not in sys.modules
sys.exit(status)
"""


def headless(*arguments, **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-c", WITHOUT_QT, *arguments]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_names_the_commands_that_need_none(tmp_path):
    result = headless()
    assert result.returncode == 2
    assert all(word in result.stderr for word in ("no display", "run", "render"))
    assert "Traceback" not in result.stderr
    picture = tmp_path / "out.png"
    assert headless("render", example_scenes()[0], picture).returncode == 0
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has EGL")
def test_a_playtests_picture_has_the_paint_and_the_miss_and_needs_no_display(tmp_path):
    save(yard(), scene := tmp_path / "yard.scene.json")
    result = headless("playtest", scene, "--picture", picture := tmp_path / "out.png")
    assert result.returncode == 1, result.stderr
    level = np.asarray(Image.open(picture), int)[:720]  # The legend is below.
    assert teal(level).sum() > 5000
    assert violet(level).sum() > 500
    assert coloured(level, GAP_COLOR).sum() > 500


def test_when_qt_cannot_start_it_says_why_and_does_not_abort():
    result = headless(QT_QPA_PLATFORM="nonesuch")
    assert result.returncode == 2
    assert "cannot open a window" in result.stderr
    assert "nonesuch" in result.stderr


@pytest.mark.parametrize("arguments", [["nowhere.json"], ["play", "nowhere.json"], ["rnu", "x"]])
def test_bad_usage_is_status_2_with_the_reason(arguments, capsys):
    assert main(arguments) == 2
    assert "there is no" in capsys.readouterr().err


def test_help_lists_every_command(capsys):
    assert main(["--help"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in ("play", "render", "run"))
