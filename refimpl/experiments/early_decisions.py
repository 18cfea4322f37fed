"""Recognising classes that begin alike: the likelihood ratio test against ML and MAP."""

from concurrent.futures import Executor

import numpy as np

from refimpl.arrays import Array
from refimpl.behaviour import online, profile
from refimpl.experiments.form import Claim, Outcome, Plate, Table, seeds
from refimpl.parallel import map_jobs
from refimpl.plots.monitoring import decisions_over_time
from synthetic.sequences import N_STATES, diverging, unrelated

N_DRAWS, QUICK_DRAWS = 10, 1
SIZES = (30, 20, 20, 10)  # patterns of each class; unequal, so that MAP differs from ML
ALIKE, APART = 40, 60  # frames from the shared source, and then from the class's own
RULES = ("ML", "MAP", "Likelihood ratio test")
OUTCOMES = ("wrong", "undecided", "right")


def trial(seed: int) -> Array:
    """The share of new patterns with each outcome, by rule and frame: shape (3, 3, T)."""
    rng = np.random.default_rng(seed)
    shared, *own = unrelated(1 + len(SIZES), rng)
    labels = np.repeat(np.arange(len(SIZES)), SIZES)
    training, test = (
        [diverging(shared, own[label], (ALIKE, APART), rng) for label in labels] for _ in range(2)
    )
    fitted = profile.fit(training, 2 * N_STATES, seed, profile.PUBLISHED, labels)
    shares, least_ratio = fitted.model.shares, fitted.settings.least_ratio
    log_posterior = np.array([online.follow(fitted.model, each).log_posterior for each in test])
    decisions = np.array(
        [
            online.maximum_likelihood(log_posterior, shares),
            online.maximum_a_posteriori(log_posterior),
            online.likelihood_ratio_test(log_posterior, shares, least_ratio),
        ]
    )  # (rules, patterns, T)
    right, undecided = decisions == labels[:, None], decisions == online.UNDECIDED
    return np.stack([~right & ~undecided, undecided, right], axis=1).mean(axis=2)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """Average over several draws."""
    draws = seeds(QUICK_DRAWS if quick else N_DRAWS)
    shares = np.mean(map_jobs(trial, draws, executor, "Recognising"), axis=0)
    early = shares[..., :ALIKE].mean(axis=-1)  # (rules, outcomes)
    rows = [
        (rule, *(f"{share:.1%}" for share in (*early[r], shares[r, -1, -1])))
        for r, rule in enumerate(RULES)
    ]
    *rivals, by_test = early[:, 0]
    claims = [
        Claim(
            "Xiang and Gong, section V",
            f"The likelihood ratio test makes fewer premature, wrong decisions than {rule}",
            f"wrong at {by_test:.1%} of the early frames, against {by_rival:.1%}",
            bool(by_test < by_rival),
        )
        for rule, by_rival in zip(RULES, rivals, strict=False)
    ]
    header = "Rule", *(f"Early frames {outcome}" for outcome in OUTCOMES), "Right at the end"
    curves = {r: dict(zip(OUTCOMES, s, strict=True)) for r, s in zip(RULES, shares, strict=True)}
    return Outcome(
        "Recognising classes that begin alike",
        f"Simulated, from seeds {draws[0]} to {draws[-1]}. Four classes share one random MOHMM for"
        f" their first {ALIKE} frames, which are the early ones, and then follow their own for"
        f" {APART}. The published preset learns from {sum(SIZES)} labelled patterns, and is tested"
        " on as many new ones, with Th_r = 10.",
        claims,
        [Table("Decisions at each frame.", header, rows)],
        [Plate("decisions", "Decisions as patterns unfold.", decisions_over_time(curves, ALIKE))],
        {"shares by frame": curves},
    )
