import sys
from contextlib import suppress
from textwrap import dedent

import pytest
from msgspec.structs import replace

import tangency
from tangency import Script
from tangency.behaviour.contact_listeners import ListenerIndex
from tests.runtime.behaviour.building import ball, box, empty, scene_of

DIARY = """
class Thing:
    def on_start(self, api):
        api.state["diary"] = [("start", api.slot.id)]

    def on_collision_enter(self, api, other):
        api.state["diary"].append(("enter", other.id))

    def on_collision(self, api, other):
        api.state["diary"].append(("touch", other.id))

    def on_collision_exit(self, api, other):
        api.state["diary"].append(("exit", other.id))
"""


def script(path="thing.py", class_name="Thing"):
    return Script(path, class_name=class_name)


@pytest.fixture
def run(play, tmp_path):
    def run(source, *slots, **options):
        (tmp_path / "thing.py").write_text(dedent(source).lstrip("\n"))
        slots = slots or [empty("host", script())]
        return play(None, *slots, folder=tmp_path, allow_scripts=True, **options)

    return run


@pytest.mark.parametrize(("destroyed", "ending"), [(False, [("exit", "ball")]), (True, [])])
def test_a_script_hears_a_contact_from_enter_to_exit(run, destroyed, ending):
    world = run(DIARY, box("zone", script(), type="Trigger"), ball("ball"), steps=2)
    if destroyed:
        world.slot("ball").destroy()
    else:
        world.slot("ball").position = (9, 0, 0)
    world.step(2)
    touches = [("touch", "ball")] * 2
    assert world.variables["diary"] == [("start", "zone"), ("enter", "ball"), *touches, *ending]


def test_the_api_reaches_the_world_and_each_slot_has_its_own_object(run):
    source = """
    class Thing:
        steps = 0

        def on_step(self, api):
            self.steps += 1
            hit = api.raycast(api.slot.position, (0, -1, 0), 9)
            api.state[api.slot.id] = (self.steps, round(hit.distance, 3), api.world.dt)
            if self.steps == hit.distance // 1:
                api.destroy()
    """
    slots = [empty(f"at{y}", script(), position=[0, y, 0]) for y in (3, 5)]
    world = run(source, box("floor"), *slots, steps=9)
    assert world.variables == {"at3": (2, 2.5, 1 / 60), "at5": (4, 4.5, 1 / 60)}


def test_a_coin_is_collected_once_and_the_taker_can_still_read_it(run):
    source = """
    class Thing:
        def on_collision_enter(self, api, other):
            api.state["score"] += 1
            api.destroy()

    class Taker:
        def on_collision_enter(self, api, other):
            api.state["took"] = other.tags
    """
    coin = box("coin", script(), type="Trigger", tags=["gold"])
    takers = [ball(f"b{x}", script(class_name="Taker"), position=[x, 0, 0]) for x in (-0.4, 0.4)]
    world = run(source, coin, *takers, variables={"score": 0}, steps=3)
    assert world.variables == {"score": 1, "took": ("gold",)}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Thing:\n def on_step(self, api):\n  1 / 0", "thing.py, line 3: ZeroDivisionError"),
        (
            "class Thing:\n def on_step(self, api):\n  raise SystemExit",
            "thing.py, line 3: SystemExit",
        ),
        ("class Thing:\n def on_step(self):\n  pass", "thing.py, line 2: TypeError"),
        ("class Thing:\n def on_step(s, api):\n  api.world.slot('x')", "line 3: there is no slot"),
        ("x = 1\nclass Thing(:", "thing.py, line 2: SyntaxError"),
        ("x = 1\nimport no_such_thing", "thing.py, line 2: ModuleNotFoundError"),
        ("class Thimg: pass", 'thing.py: there is no class "Thing". Did you mean "Thimg"?'),
    ],
)
def test_an_error_is_reported_once_with_its_file_and_line(run, source, message):
    (fault,) = run(source, steps=3, faulty=True).faults
    assert (fault.slot, message in fault.message) == ("host", True), fault.message


def test_worlds_share_no_state_and_leave_no_files(run, tmp_path):
    source = """
    from dataclasses import dataclass
    import tally_of_starts

    @dataclass
    class Thing:
        amount: "int" = 1

        def on_start(self, api):
            tally_of_starts.count += self.amount
            api.state["count"] = tally_of_starts.count
    """
    (tmp_path / "tally_of_starts.py").write_text("count = 0")
    path = list(sys.path)
    assert [run(source).variables["count"] for _ in range(2)] == [1, 1]
    assert (sys.path, (tmp_path / "__pycache__").exists()) == (path, False)


def test_nothing_runs_without_trust_or_from_outside_the_project(play, tmp_path):
    project, mark = tmp_path / "project", tmp_path / "ran"
    project.mkdir()
    for folder in (tmp_path, project):
        (folder / "thing.py").write_text(f"open({str(mark)!r}, 'w').close()\n{DIARY}")

    scene = scene_of(None, empty("host", script(), active=False), folder=project)
    with pytest.raises(tangency.SceneError, match=r"thing\.py.*--allow-scripts"):
        tangency.World(scene)
    listeners = ListenerIndex(scene).of_slot(scene.slot("host"))
    assert [each.phase for each in listeners] == ["Start", "Stay", "End"]

    dormant = empty("host", replace(script(), enabled=False))
    world = play(None, dormant, folder=project, faulty=True)
    world.slot("host").component("Script").enabled = True
    world.step()
    assert "--allow-scripts" in world.faults[0].message

    paths = ["../thing.py", str(tmp_path / "thing.py")]
    with suppress(OSError):  # Windows may not let us make links.
        (project / "link.py").symlink_to(tmp_path / "thing.py")
        paths.append("link.py")
    for path in paths:
        outsider = empty("host", script(path))
        world = play(None, outsider, folder=project, allow_scripts=True, faulty=True)
        assert "outside the project's folder" in world.faults[0].message
    assert not mark.exists()


@pytest.mark.parametrize("has_init", [False, True])
def test_scripts_share_their_imports_within_a_world_and_no_further(play, tmp_path, has_init):
    source = """
        from lib import notes
        class Thing:
            def on_start(self, api):
                notes.seen.append(notes.project)
                api.state["seen"] = list(notes.seen)
    """
    for project in ("one", "one", "two"):
        (lib := tmp_path / project / "lib").mkdir(parents=True, exist_ok=True)
        (lib / "notes.py").write_text(f"project, seen = {project!r}, []")
        if has_init:
            (lib / "__init__.py").touch()
        for name in "ab":
            (lib.parent / f"{name}.py").write_text(dedent(source))
        slots = (empty(name, script(f"{name}.py")) for name in "ab")
        world = play(None, *slots, folder=lib.parent, allow_scripts=True)
        assert world.variables["seen"] == [project, project]
