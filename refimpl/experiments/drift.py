"""A world that changes: an updated profile, against a frozen one and one refitted to everything."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour import profile
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots.monitoring import alarms_over_time
from synthetic.sequences import N_STATES, Source, random_source, sample, unrelated

N_DRAWS, QUICK_DRAWS = 5, 1
LENGTHS = (40, 120)
N_FIRST = 20  # training patterns of each of the four first classes
N_PERIODS, PER_CLASS, ONE_OFFS = 12, 10, 4  # patterns in each period
REFIT_EVERY = 4  # periods, counted from the third, by which the new class has had 30 patterns
DRIFT = 0.02  # in each period, in every mean of the drifting class; deviations are 0.1 to 0.3
N_PROBES = 20  # of each kind, after each period; they are never learnt from
KINDS = ("steady", "drifting", "new", "stopped", "one-off")
LEARNERS = ("frozen", "updated", "refitted")
AFTER_THIRTY = 30 // PER_CLASS


def trial(seed: int) -> Array:
    """The share of probes that raise an alarm, shape (learners, kinds, periods + 1)."""
    rng = np.random.default_rng(seed)
    *steady, drifting, stopped, new = unrelated(5, rng)
    direction = rng.choice([-1, 1], drifting.means.shape)

    def patterns(sources: list[Source]) -> list[Array]:
        order = rng.permutation(len(sources)).tolist()
        return [sample(sources[n], int(rng.integers(*LENGTHS)), rng) for n in order]

    def one_offs(count: int) -> list[Source]:
        return [random_source(rng) for _ in range(count)]

    seen = patterns(N_FIRST * [*steady, drifting, stopped])
    frozen = updated = refitted = profile.fit(seen, N_STATES, seed)
    shares = np.empty((len(LEARNERS), len(KINDS), N_PERIODS + 1))
    for period in range(N_PERIODS + 1):
        moved = replace(drifting, means=drifting.means + period * DRIFT * direction)
        if period > 0:
            latest = patterns(PER_CLASS * [*steady, moved, new] + one_offs(ONE_OFFS))
            updated, seen = profile.update(updated, latest, seed), seen + latest
        if period >= AFTER_THIRTY and (period - AFTER_THIRTY) % REFIT_EVERY == 0:
            refitted = profile.fit(seen, N_STATES, seed)
        usual = [(N_PROBES * each)[:N_PROBES] for each in (steady, [moved], [new], [stopped])]
        probes = [pattern for each in [*usual, one_offs(N_PROBES)] for pattern in patterns(each)]
        for row, learner in enumerate([frozen, updated, refitted]):
            alarms = learner.assess(probes)[0] > learner.threshold
            shares[row, :, period] = alarms.reshape(len(KINDS), -1).mean(axis=1)
    return shares


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Average over several worlds."""
    draws = seeds(QUICK_DRAWS if quick else N_DRAWS)
    shares = np.mean(map_jobs(trial, draws, executor, "Drifting"), axis=0)
    steady, drifting, new, stopped, one_off = shares[LEARNERS.index("updated")]

    def goal(text: str, share: float, met: bool) -> Claim:
        return Claim(OURS, text, f"{share:.1%} alarm", bool(met))

    staying, learnt, odd = np.mean([steady, drifting]), new[AFTER_THIRTY], one_off[1:].mean()
    goals = [
        goal("At most 2% of the steady and drifting classes alarm", staying, staying <= 0.02),
        goal("After 30 patterns of a new class, at most 5% of it alarms", learnt, learnt <= 0.05),
        goal("At least 90% of one-offs still alarm", odd, odd >= 0.9),
        goal("Most of a class that stopped alarms by the end", stopped[-1], stopped[-1] > 0.5),
    ]
    tables = [
        Table(
            f"The share of each kind that raises an alarm after period {period}.",
            ("Profile", *KINDS),
            [
                (name, *(f"{x:.0%}" for x in shares[n, :, period]))
                for n, name in enumerate(LEARNERS)
            ],
        )
        for period in (AFTER_THIRTY, N_PERIODS)
    ]
    curves = {k: dict(zip(LEARNERS, shares[:, n], strict=True)) for n, k in enumerate(KINDS)}
    return Outcome(
        "A world that drifts",
        f"Simulated, from seeds {draws[0]} to {draws[-1]}. A default profile learns four classes"
        f" from {4 * N_FIRST} unlabelled patterns. Then one class stops, a new one appears, and the"
        f" means of a third move by {DRIFT} in each of {N_PERIODS} periods. A period has"
        f" {PER_CLASS} patterns of each current class and {ONE_OFFS} one-offs. The updated profile"
        " sees each period once. The refitted one starts again from all patterns so far, after"
        f" period {AFTER_THIRTY} and then every {REFIT_EVERY} periods. After each period, all are"
        f" tested on {N_PROBES} further patterns of each kind.",
        goals,
        tables,
        [Plate("alarms", "Alarms on each kind of pattern.", alarms_over_time(curves))],
        {"shares alarmed": curves},
    )
