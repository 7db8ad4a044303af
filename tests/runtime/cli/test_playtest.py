import json

import pytest

import tangency
from tangency.cli.main import main
from tests.runtime.playtesting.levels import level, pickup, room, solid
from tests.scenes import body, floor, scene


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(built, *options):
        tangency.save(built, "a.scene.json")
        return main(["playtest", "a.scene.json", *options]), *capfd.readouterr()

    return run


def test_json_and_witnesses(cli):
    crate = solid("crate", (6, 7), (0, 0.2), (0, 1), body())
    coins = pickup("../coin", (3, 1, 0)), pickup("../Coin", (4, 1, 0)), pickup("gem", (0, 5.5, 0))
    status, out, _ = cli(level(*room(), *coins, crate), "--json", "--witnesses", "found/here")
    report = json.loads(out)
    assert status == 1
    assert report["not_modelled"] == ["crate"]
    assert report["targets"] == {
        "../coin": {"status": "proved", "witness": "found/here/%2Fcoin.test.json"},
        "../Coin": {"status": "proved", "witness": "found/here/%2FCoin2.test.json"},
        "gem": {"status": "not-found", "closest": pytest.approx(5.2 - 1.8 - 1.83, abs=0.06)},
    }
    (finding,) = report["findings"]
    wanted = {"code": "target-not-reached", "slot": "gem", "position": [0, 5.5, 0], "witness": None}
    assert finding.items() >= wanted.items()
    assert main(["test", "found"]) == 0


def test_a_clean_level(cli):
    status, out, _ = cli(level(*room(), pickup("coin", (3, 1, 0))))
    assert (status, out.splitlines()[-1]) == (0, "Targets: 1 proved. No findings.")


@pytest.mark.parametrize(
    ("built", "options", "cause"),
    [
        (scene(floor()), [], "a.scene.json: a playtest needs a user"),
        (level(floor()), ["--seconds", "0"], "above 0"),
        (level(floor()), ["--seconds", "nan"], "above 0"),
        (level(floor()), ["--picture", "a.txt"], "must end in .png"),
        (level(floor()), ["--witnesses", "a.scene.json"], "cannot be made"),
    ],
)
def test_bad_input(cli, built, options, cause):
    status, out, err = cli(built, *options)
    assert (status, out) == (2, "")
    assert cause in err
