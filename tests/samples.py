"""Real files from other programs. They are not ours to ship, so tests that need them may skip."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = Path(os.environ.get("TANGENCY_SAMPLES", ROOT.parent / "shared" / "samples"))


def sample(name):
    if not (SAMPLES / name).exists():
        pytest.skip(f"no sample {name}: set TANGENCY_SAMPLES to the folder that holds it")
    return SAMPLES / name
