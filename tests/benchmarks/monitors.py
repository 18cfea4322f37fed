"""The cost of a frame to the calls that take frames one at a time. They have no peer."""

from functools import partial

import numpy as np

from refimpl.behaviour import profile
from refimpl.behaviour.monitor import Monitor
from refimpl.learning import hmm
from synthetic.sequences import draw
from tests.benchmarks.learning import problem
from tests.benchmarks.timing import best_times

FRAMES = 200


def behaviour_monitor(settings):
    sequences = draw(seed=1000).sequences
    fitted = profile.fit(sequences, n_states=4, settings=settings)

    def watch():
        monitor = Monitor(fitted)
        return [monitor.update(frame) for frame in np.concatenate(sequences[:2])[:FRAMES]]

    return watch


def model_bank(n_models):
    """Models of the size that the crowd detector uses, with 10 states of 3 Gaussians."""
    models, (frames,) = problem([FRAMES], n_models, 10, 3, 10)
    bank = hmm.HMM.stack(models)

    def watch():
        log_predicted = np.log(bank.start)
        for frame in frames:
            log_predicted, _ = hmm.follow(bank, log_predicted, frame[None])

    return watch


TASKS = {
    "`Monitor.update`, default": partial(behaviour_monitor, profile.DEFAULT),
    "`Monitor.update`, published": partial(behaviour_monitor, profile.PUBLISHED),
    "`hmm.follow`, 10 mixture HMMs": partial(model_bank, 10),
    "`hmm.follow`, 500 mixture HMMs": partial(model_bank, 500),
}


def run_all():
    _, times = best_times([make() for make in TASKS.values()])
    return {name: seconds / FRAMES for name, seconds in zip(TASKS, times, strict=True)}
