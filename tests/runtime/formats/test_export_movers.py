"""A Mover's animation, played as glTF says, against where a world puts its slot."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

import tangency
from tangency import Mover
from tests.runtime.formats.editing import Export, matrix_of
from tests.scenes import body, box, scene, slot, thing

PATH = [(2, 0, 0), (2, 1.5, 0), (2, 1.5, 0), (0, 1.5, -1)]
TILT = tuple(Rotation.from_euler("xy", (20, 50), degrees=True).as_quat().tolist())


def keyframes(export, animation):
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        assert sampler["interpolation"] == "LINEAR"
        times, values = (export.read(sampler[each]) for each in ("input", "output"))
        assert (np.diff(times[:, 0]) > 0).all()
        yield target["node"], target["path"], times[:, 0].astype(float), values


def pose_at(export, name, seconds):
    """The node's own matrix with every animation playing, and those named "loop" repeating."""
    node = dict(export.node(name))
    for animation in export.json["animations"]:
        channels = list(keyframes(export, animation))
        length = max(times[-1] for _, _, times, _ in channels)
        now = seconds % length if animation["name"].endswith("loop") else min(seconds, length)
        for number, path, times, values in channels:
            if number == export.number(name) and path == "rotation":
                node[path] = Slerp(times, Rotation.from_quat(values))(now).as_quat()
            elif number == export.number(name):
                node[path] = [np.interp(now, times, axis) for axis in values.T]
    return matrix_of(node)


def assert_plays_as_the_world_does(level, export, names, seconds):
    stand = matrix_of(export.node("stand")) if "stand" in level.slots else np.eye(4)
    rate = level.settings.physics.step_rate
    with tangency.World(level) as world:
        for steps in range(13, int(seconds * rate), 13):
            world.step(13)
            for name in names:
                pose = stand @ pose_at(export, name, steps / rate)
                (position,) = world.positions([name])
                assert pose[:3, 3] == pytest.approx(position, abs=1e-3)
                turn = Rotation.from_quat(world.slot(name).rotation).as_matrix()
                assert pose[:3, :3] / np.linalg.norm(pose[:3, 0]) == pytest.approx(turn, abs=1e-3)


@pytest.mark.parametrize(
    "mover",
    [
        Mover(PATH, speed=3),
        Mover(PATH, speed=3, wait=0.4),
        Mover(PATH, "Loop", speed=3, wait=0.4),
        Mover(PATH, "Once", speed=2),
        Mover(PATH, "OpenClose", speed=2, open=True),
        Mover(spin=(40, -100, 20)),
        Mover([(0, 3, 0)], speed=2, spin=(0, 180, 0)),
    ],
    ids=["ping-pong", "waits", "loop", "once", "opens", "spin", "both"],
)
def test_an_animation_goes_where_its_mover_does(mover, tmp_path):
    level = scene(
        slot("stand", (5, 0, 1), rotation=(0, 0.6, 0, 0.8), scale=(2, 2, 2)),
        thing("lift", (1, 2, 3), box(), mover, parent="stand", rotation=TILT),
    )
    export = Export(level, tmp_path)
    assert_plays_as_the_world_does(level, export, ["lift"], 11)
    back, report = export.reimported()
    assert (back.slot("lift"), report) == (level.slot("lift"), [])


def lifts(*speeds):
    return scene(
        *(
            thing(f"lift{i}", (3 * i, 0, 0), box(), Mover([(0, 1, 0)], speed=speed))
            for i, speed in enumerate(speeds)
        )
    )


def test_movers_share_one_loop_of_whole_rounds(tmp_path):
    level = lifts(1, 2 / 3)
    export = Export(level, tmp_path)
    (animation,) = export.json["animations"]
    # Rounds of 2 s and 3 s first end together at 6 s.
    assert [times[-1] for _, _, times, _ in keyframes(export, animation)] == [6, 6]
    assert export.report == []
    assert_plays_as_the_world_does(level, export, ["lift0", "lift1"], 8)


def test_a_change_of_speed_or_a_second_loop_is_reported(tmp_path):
    # Rounds of 200 s, 199 s and 130 s, where a loop is 240 s at most.
    export = Export(lifts(2 / 200, 2 / 199, 2 / 130, 1e5), tmp_path)
    assert [each["name"] for each in export.json["animations"]] == ["Movers loop", "Movers 2 loop"]
    assert export.report == [
        "Movers that are too fast or too slow for keyframes: lift3",
        "Movers that do not fit the first loop are in another: lift2",
        "Movers' speeds change by up to 2%, to share one loop: lift1",
    ]


def test_a_mover_that_goes_nowhere_has_no_animation(tmp_path):
    level = scene(
        thing("idle", (0, 0, 0), box(), Mover()),
        thing("stopped", (0, 0, 0), box(), Mover(PATH, speed=0)),
        thing("off", (0, 0, 0), box(), Mover(PATH, enabled=False)),
        thing("hidden", (0, 0, 0), box(), Mover(PATH), active=False),
    )
    assert "animations" not in Export(level, tmp_path).json


@pytest.mark.parametrize("dialect", ["khr", "godot"])
def test_what_a_mover_carries_is_kinematic_only_in_the_file(dialect, tmp_path):
    level = scene(
        slot("arm", (0, 0, 0), Mover(PATH)),
        thing("deck", (1, 0, 0), parent="arm"),
        thing("rail", (2, 0, 0), box(), body("static"), parent="arm"),
    )
    export = Export(level, tmp_path, dialect)
    for name in ("arm", "rail"):
        motion = export.physics(name)["motion"]
        assert motion.get("isKinematic") or motion["type"] == "kinematic"
    back, report = export.reimported()
    assert (back.slots, report) == (level.slots, [])


def test_edited_keyframes_and_other_animations_are_reported(tmp_path):
    level = scene(*lifts(1).slots.values(), slot("flag"))
    export = Export(level, tmp_path)
    (animation,) = export.json["animations"]
    sampler = animation["samplers"][0]
    sampler["output"] = export.write(export.read(sampler["output"]) * 4)
    target = {"node": export.number("flag"), "path": "translation"}
    wave = {"name": "Wave", "samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}
    export.json["animations"].append(wave)
    back, report = export.reimported()
    assert back.slots == level.slots
    assert report == [
        "Edited keyframes are not taken up: change the Mover: lift0",
        "Animations are not supported: Wave",
    ]
