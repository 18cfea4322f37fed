"""Models that a release wrote must open in every later one, and give the same results.

Each folder holds the models of one format version, a clip, and the verdicts that they then gave on
it. Once a version is released, never write its files again: migrate the format instead.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from refimpl.behaviour import profile
from refimpl.behaviour.monitor import read
from refimpl.commands.detection import open_model
from refimpl.commands.pipelines import pipeline
from refimpl.files.models import VERSION, load_model
from refimpl.stream import Frame

FOLDERS = [Path(__file__).parent / f"version_{n}" for n in range(1, VERSION + 1)]
DETECTORS = ["crowd", "crowd-published", "behaviour", "behaviour-published"]


def detector_results(folder, name):
    kind, model = open_model(folder / f"{name}.npz")
    with np.load(folder / "inputs.npz") as inputs:
        grey = inputs["clip"]
    pictures = grey[..., None].repeat(3, axis=-1) if model.settings.colour else grey
    frames = (Frame(n / model.view.frame_rate, picture) for n, picture in enumerate(pictures))
    verdicts = list(pipeline(kind).watch(model, frames))
    return {"score": [v.score for v in verdicts], "alarm": [v.alarm for v in verdicts]}


def profile_results(folder):
    with np.load(folder / "inputs.npz") as inputs:
        (readings,) = read(load_model(folder / "profile.npz", profile.Profile), [inputs["pattern"]])
    return {"score": readings.score.tolist(), "alarm": readings.alarm.tolist()}


@pytest.mark.parametrize("name", [*DETECTORS, "profile"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_model_gives_the_results_that_it_gave(folder, name):
    expected = json.loads((folder / "results.json").read_text())[name]
    found = profile_results(folder) if name == "profile" else detector_results(folder, name)
    assert found["score"] == pytest.approx(expected["score"], rel=1e-3, abs=1e-3)
    assert found["alarm"] == expected["alarm"]
