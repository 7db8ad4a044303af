"""A build runs only with the sources that made it, and gives the same bits as they do."""

import ast
import json
import os
import shutil
import subprocess
import sys

import pytest

import tangency
from tangency import compiled
from tangency.testing.scene_test import load_test
from tests.benchmarks import levels
from tests.samples import ROOT
from tests.scenes import ball, scene

needs_a_build = pytest.mark.skipif(not compiled.IS_COMPILED, reason="the checkout is not compiled")
SCENE_TESTS = sorted((ROOT / "projects").glob("*/*.test.json"))
# repr writes every bit of a float.
TRACE = """
import sys, tangency
from pathlib import Path
from tangency.recording.inputs import replay_steps
from tangency.testing.scene_test import load_test

print(tangency.compiled.IS_COMPILED)
file, steps, *test = sys.argv[1:]
inputs = load_test(Path(test[0])).input if test else ()
with tangency.World(tangency.load(file), allow_scripts=True) as world:
    world.on_contact(lambda event: print(repr(event)), phases=["Start", "Stay", "End"])
    for _ in replay_steps(world, inputs, int(steps)):
        print([(slot.position, slot.rotation) for slot in map(world.slot, world.scene.slots)])
    print(world.variables)
"""


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def assert_same_both_ways(*arguments):
    fast, slow = (
        python("-c", TRACE, *arguments, TANGENCY_COMPILED=choice).stdout.splitlines()
        for choice in "10"
    )
    assert (fast[0], slow[0]) == ("True", "False")
    assert any(line.startswith("ContactEvent") for line in fast)
    for ours, theirs in zip(fast[1:], slow[1:], strict=True):
        assert ours == theirs


@needs_a_build
@pytest.mark.parametrize("file", SCENE_TESTS, ids=lambda file: file.parent.name)
def test_an_example_plays_the_same_bits_uncompiled(file):
    test = load_test(file)
    assert_same_both_ways(test.scene, min(test.steps, 400), file)


@needs_a_build
def test_props_tumble_on_a_mesh_with_the_same_bits_uncompiled(tmp_path):
    props = levels.props(8, row=2, spacing=0.9, height=1.5)
    tangency.save(scene(levels.terrain(cells=16), *props), tmp_path / "hills.scene.json")
    assert_same_both_ways(tmp_path / "hills.scene.json", 90)


@needs_a_build
@pytest.mark.parametrize("changed", ["kernel/gjk.py", "rules/verdict.py", "scene/fields.py"])
def test_a_stale_build_is_not_run(tmp_path, changed):
    package = shutil.copytree(compiled.PACKAGE, tmp_path / "tangency")
    code = "from tangency.kernel import gjk; print(gjk.__file__)"

    def running():
        return python("-c", code, PYTHONPATH=str(tmp_path)).stdout.strip()

    assert running().startswith(str(package / "_builds"))
    (package / changed).write_text((package / changed).read_text() + "\nCHANGED = True\n")
    assert running() == str(package / "kernel" / "gjk.py")


def test_the_digest_covers_every_package_that_compiled_code_imports():
    nodes = (node for file in compiled.sources() for node in ast.walk(ast.parse(file.read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    packages = {name.split(".")[1] for name in modules if name.startswith("tangency.")}
    assert {"kernel"} <= packages <= {*compiled.DIGESTED, "compiled"}


@pytest.mark.parametrize("command", ["run", "explain", "test"])
def test_a_command_says_once_that_it_is_slow(tmp_path, command):
    file = tmp_path / "two.scene.json"
    tangency.save(scene(ball("a"), ball("b", (3, 2, 0))), file)
    test = {"format": "tangency.test", "version": 1, "scene": file.name, "steps": 1}
    test["expect"] = [{"kind": "NeverTouches", "a": "a", "b": "b"}]
    for name in "ab":
        (tmp_path / f"{name}.test.json").write_text(json.dumps(test))
    arguments = {
        "run": [file, "--steps", 1],
        "explain": [file, "a", "b", "--steps", 1],
        "test": [tmp_path],
    }
    done = python("-m", "tangency_editor", command, *arguments[command], TANGENCY_COMPILED="0")
    assert done.stderr.count("not compiled") == 1
    assert "not compiled" not in done.stdout
