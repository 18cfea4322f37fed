"""The default behaviour detector on further recordings of each simulated scene.

    python -m tests.benchmarks.behaviour

`refimpl reproduce` follows the paper in splitting one recording 20 times. This shows how much the
result owes to that one recording.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

from refimpl.behaviour import DEFAULT
from refimpl.behaviour.detector import fit_profile
from refimpl.experiments import apron, corridor, scenes
from refimpl.experiments.form import seeds
from refimpl.experiments.scene_recording import cut, record
from refimpl.experiments.scene_scores import mean_rates
from refimpl.experiments.scene_trials import N_CLASSES, Found, Split, by_profile, draw_training

SCENES = {"corridor": corridor.SCENE, "apron": apron.SCENE}
N_RECORDINGS = 5


def trials(name, seed):
    scene = SCENES[name]
    method, cue = scene.cuts["default"]
    run = scene.simulator.simulate(scene.n_patterns, seed=seed)
    recording = record(scene.simulator, run, {"default": (cue, DEFAULT)})
    spans, owners, _ = cut(recording, "default", method)
    frames, kinds = recording.tracks["default"].frames, scenes.kinds_of(scene, run)
    found, results = Found(DEFAULT.for_cue(cue), [frames[s.frames] for s in spans], owners), []
    for trial in seeds(scenes.N_TRIALS):
        training = draw_training(len(kinds), scene.n_training, trial)
        part = Split(found, recording.view, kinds, training, None)  # outlines need no event classes
        train, test = part.sequences(found.settings)
        fitted = fit_profile(train, found.settings, trial)
        results.append(
            part.gathered(by_profile(fitted, test, part.known, kinds[part.tested]), test)
        )
    return results


def report(name, results):
    six = sum(result.n_classes == N_CLASSES for result in results)
    print(f"{name}: {scenes.summary(mean_rates(results)[0])}; six classes in {six}", flush=True)


if __name__ == "__main__":
    further = seeds(1 + N_RECORDINGS)[1:]
    for name in SCENES:
        with ProcessPoolExecutor() as pool:
            recordings = list(pool.map(partial(trials, name), further))
        for seed, results in zip(further, recordings, strict=True):
            report(f"{name}, seed {seed}", results)
        report(f"{name}, all", [result for results in recordings for result in results])
