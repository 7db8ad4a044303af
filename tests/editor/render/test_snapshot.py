import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QImage

from tangency.scene.components import Body
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import save
from tangency.scene.shapes import Box, Sphere
from tangency_editor.render.frame_drawing import CONTACT_COLORS
from tangency_editor.render.snapshot import render_to_png
from tests.editor.render.builders import ACTIVE, collider_slot, coloured, pixels_of

DROP = Scene(
    [
        collider_slot("floor", shape=Box((4, 1, 4))),
        collider_slot("ball", (0, 3, 0), Sphere(), Body(), collider={"type": ACTIVE}),
    ]
)


def ball_row(pixels):
    return np.nonzero(
        (pixels[..., 2] > pixels[..., 0] + 70) & (pixels[..., 1] > pixels[..., 0] + 55)
    )[0].mean()


def test_steps_move_the_ball_and_show_its_contact(tmp_path):
    for steps in (0, 90):
        assert render_to_png(DROP, tmp_path / f"{steps}.png", steps, (320, 240)) == []
    before, after = (pixels_of(QImage(str(tmp_path / f"{steps}.png"))) for steps in (0, 90))
    assert before.shape == (240, 320, 3) and ball_row(after) > ball_row(before) + 40
    contact = CONTACT_COLORS["Block"]
    assert coloured(after, contact).any() and not coloured(before, contact).any()
    assert DROP.slot("ball").position == (0, 3, 0)


def test_a_picture_that_cannot_be_written_is_a_clear_error(tmp_path):
    with pytest.raises(SceneError, match="nowhere"):
        render_to_png(Scene(), tmp_path / "nowhere" / "out.png", size=(16, 16))


def test_the_command_needs_no_display_and_no_qt(tmp_path):
    save(DROP, tmp_path / "drop.scene.json")
    code = "import sys; sys.modules['PySide6'] = None; from tangency_editor.launch import main"
    code += "; sys.exit(main())"
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", code, "render", "drop.scene.json", "out.png"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert ball_row(pixels_of(QImage(str(tmp_path / "out.png")))) < 360
