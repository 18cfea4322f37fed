"""Whether an online measure sees a late anomaly as well as an early one: Eq. 16 against CUSUM.

Both measures watch the same patterns through the same composite model, so only they differ.
"""

from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from refimpl.arrays import Array
from refimpl.behaviour import online, profile
from refimpl.behaviour.monitor import Readings, read
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.learning import hmm
from refimpl.parallel import map_jobs
from refimpl.plots.monitoring import measures_at_onsets
from synthetic.sequences import N_STATES, Source, draw, sample

N_DRAWS, QUICK_DRAWS = 10, 1
PER_CLASS = 5  # test patterns of each kind, in each draw
ONSETS = (30, 300, 3000)
WINDOW = 100  # frames in which an anomaly must be found
NATS = (4.0, 40.0)  # per frame, lost by a subtle anomaly and by a gross one
PROBE_FRAMES, LARGEST_SHIFT = 2000, 5.0  # for finding the shift that loses them
KINDS = [f"{nats:g} nats a frame" for nats in NATS]
MEASURES = ("Eq. 16", "CUSUM")
PAPER_DETECTION = 0.854  # Table II


class Trial(NamedTuple):
    """Each array has a first axis for the measure."""

    found: Array  # (2, kinds, onsets)  the share of anomalies alarmed within the window
    false_alarms: Array  # (2, onsets)  the share of normal patterns alarmed by its end
    examples: dict[str, tuple[list[Array], float]]  # scores for each onset, and the threshold


def as_hmm(source: Source) -> hmm.HMM:
    """The model that a source truly is."""
    gaussians = source.means[:, None], source.deviations[:, None] ** 2
    return hmm.HMM(source.start, source.transition, np.ones((len(source.start), 1)), *gaussians)


def shifted(source: Source, nats: float, rng: np.random.Generator) -> Source:
    """The source with its means moved at random, until its own model loses `nats` per frame."""
    direction, seed = rng.normal(size=source.means.shape), rng.integers(2**63)

    def moved(size: float) -> Source:
        return replace(source, means=source.means + size * direction)

    def per_frame(size: float) -> float:
        frames = sample(moved(size), PROBE_FRAMES, np.random.default_rng(seed))
        return hmm.log_likelihood(as_hmm(source), [frames])[0] / PROBE_FRAMES

    goal = per_frame(0) - nats
    return moved(brentq(lambda size: per_frame(size) - goal, 0, LARGEST_SHIFT, rtol=1e-3))


def with_equation_16(fitted: profile.Profile) -> profile.Profile:
    """The same model, watched by the published measure."""
    settings = profile.PUBLISHED
    measure = online.Accumulation(settings.accumulation_rate)
    threshold = -settings.least_accumulation
    return replace(fitted, settings=settings, measure=measure, threshold=threshold)


def alarmed(readings: list[Readings], first: int, stop: int) -> float:
    """The share of patterns with an alarm in these frames."""
    return float(np.mean([each.alarm[first:stop].any() for each in readings]))


def trial(seed: int) -> Trial:
    """Learn from one unlabelled draw, then watch new patterns that go wrong at each onset."""
    sequences, _, sources = draw(seed=seed)
    default = profile.fit(sequences, N_STATES, seed)
    profiles = with_equation_16(default), default
    rng = np.random.default_rng([seed, 1])  # independent of the draw
    origins = PER_CLASS * sources
    normal = [sample(source, ONSETS[-1] + WINDOW, rng) for source in origins]
    kinds = [[sample(shifted(each, nats, rng), WINDOW, rng) for each in origins] for nats in NATS]
    found = np.empty((len(MEASURES), len(KINDS), len(ONSETS)))
    scores: list[list[Array]] = [[], []]
    for (kind, endings), (when, onset) in product(enumerate(kinds), enumerate(ONSETS)):
        patterns = [np.vstack([a[:onset], b]) for a, b in zip(normal, endings, strict=True)]
        for measure, watcher in enumerate(profiles):
            readings = read(watcher, patterns)
            found[measure, kind, when] = alarmed(readings, onset, onset + WINDOW)
            scores[measure].append(readings[0].score)
    calm = [read(watcher, normal) for watcher in profiles]
    false_alarms = [[alarmed(each, 0, onset + WINDOW) for onset in ONSETS] for each in calm]
    examples = {
        name: (traces[: len(ONSETS)], watcher.threshold)
        for name, traces, watcher in zip(MEASURES, scores, profiles, strict=True)
    }
    return Trial(found, np.array(false_alarms), examples)


def percentages(shares: Array) -> list[str]:
    """As in "99.5%"."""
    return [f"{share:.1%}" for share in shares]


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Average over several draws."""
    draws = seeds(QUICK_DRAWS if quick else N_DRAWS)
    trials = map_jobs(trial, draws, executor, "Watching")
    found = np.mean([each.found for each in trials], axis=0)
    false_alarms = np.mean([each.false_alarms for each in trials], axis=0)
    rows = []
    for m, measure in enumerate(MEASURES):
        rows += [
            (measure, f"found: {kind}", *percentages(found[m, k])) for k, kind in enumerate(KINDS)
        ]
        rows.append((measure, "normal patterns alarmed", *percentages(false_alarms[m])))
    gross = found[0, 1]
    claim = Claim(
        "Xiang and Gong, Eq. 16 and 17",
        "Q_t detects an anomaly while a pattern unfolds",
        f"finds {', '.join(percentages(gross))} of changes of {KINDS[1]} at frames"
        f" {', '.join(map(str, ONSETS))}; the bar is Table II's {PAPER_DETECTION:.1%} at each",
        bool(gross.min() >= PAPER_DETECTION),
    )
    header = "Measure", "Share", *(f"Onset at {onset:,}" for onset in ONSETS)
    figure = measures_at_onsets(ONSETS, trials[0].examples, WINDOW)
    return Outcome(
        "Early and late anomalies",
        f"Simulated. From each of seeds {draws[0]} to {draws[-1]}, a default profile learns from 80"
        f" unlabelled sequences of 200 to 600 frames, and then watches {PER_CLASS} new patterns of"
        " each class for each cell of the table. At the onset a pattern's means shift so that it"
        " loses the stated log-likelihood under its own true model. Eq. 16 has the paper's"
        " α = 0.1, Th_A = −0.2 and T_w = 12. An anomaly counts as found by an alarm after its"
        " onset; a normal pattern counts as alarmed by any alarm since its start.",
        [claim],
        [Table(f"Alarms by {WINDOW} frames after the onset.", header, rows)],
        [Plate("scores", f"One pattern that loses {KINDS[0]}. Eq. 16 is shown as −Q_t.", figure)],
        {"found": [t.found for t in trials], "false alarms": [t.false_alarms for t in trials]},
        "A change in l_t shrinks as 1/t, so Eq. 16 cannot see an anomaly that begins late. The"
        " paper's patterns are short enough for that to matter little.",
    )
