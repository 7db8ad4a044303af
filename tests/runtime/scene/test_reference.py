import json
import random

import pytest
from jsonschema import Draft202012Validator

from tangency.scene.generate_docs import generated_files
from tangency.scene.json_schema import scene_schema
from tangency.scene.scene_file import scene_text
from tests.random_scenes import random_scene
from tests.samples import ROOT
from tests.scenes import document, slot, sphere, thing

VALIDATOR = Draft202012Validator(scene_schema())


@pytest.mark.parametrize("name", ["components.md", "scene.schema.json"])
def test_the_generated_docs_are_current(name):
    published = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert published == generated_files()[name], "run: python -m tangency.scene.generate_docs docs"


def test_the_schema_accepts_the_examples_the_kits_and_whatever_is_saved():
    Draft202012Validator.check_schema(scene_schema())
    files = [*ROOT.glob("projects/*/*.scene.json"), *ROOT.glob("resources/kits/*.scene.json")]
    assert files
    for file in files:
        VALIDATOR.validate(json.loads(file.read_bytes()))
    for seed in range(5):
        VALIDATOR.validate(json.loads(scene_text(random_scene(random.Random(seed), ROOT))))
    VALIDATOR.validate(document(thing("a", type=2)) | {"$schema": "scene.schema.json"})


@pytest.mark.parametrize(
    "bad",
    [
        {"slots": []},
        document() | {"version": 2},
        document({"id": "a", "postion": [0, 0, 0]}),
        document(slot("a", (0, 0))),
        document(thing("a", shape=sphere(0))),
        document(thing("a", type="Triger")),
    ],
)
def test_the_schema_refuses_mistakes(bad):
    assert not VALIDATOR.is_valid(bad)
