"""Xiang and Gong's section VI-B: an aircraft stand, where one activity follows hard on another.

Forward-Backward Relevance cuts these activities into parts, as the results show. The published
preset is therefore given the true boundaries, so that its later steps are still tested.
"""

from concurrent.futures import Executor
from dataclasses import replace

from refimpl.behaviour import PUBLISHED
from refimpl.experiments.form import Outcome
from refimpl.experiments.scene_scores import Rates
from refimpl.experiments.scene_trials import LABELLED, UNLABELLED
from refimpl.experiments.scenes import Scene, reproduce
from synthetic import apron

AT_TWO_HERTZ = replace(
    PUBLISHED,
    background=replace(PUBLISHED.background, learning_rate=0.01),  # the corridor's rate, in seconds
    profiling=replace(PUBLISHED.profiling, least_accumulation=-0.5),  # the paper's Th_A here
)

SCENE = Scene(
    title="Behaviour on an aircraft stand",
    simulator=apron,
    letter="A",
    n_patterns=59,
    n_training=40,
    published=AT_TWO_HERTZ,
    published_cut=None,
    paper={UNLABELLED: Rates(79.2, 5.1, 72.1), LABELLED: Rates(71.0, 12.4, 79.5)},
    goal=Rates(79.2, 5.1, 72.1),
    sources={
        "tables": "Tables V and VI",
        "behaviours": "Fig. 10",
        "events": "Fig. 1",
        "clustering": "Fig. 6",
        "accuracy": "Fig. 11",
        "traces": "Fig. 12",
    },
    discussion=(
        "Under the published preset a parked aircraft stays foreground, and whatever drives up to"
        " it merges into its blob, so the events say little of the activity. The anomalies are also"
        " left in the classes, whose models learn them. The default sets rare patterns aside, but"
        " 40 patterns give each normal class only about five, and each kind of anomaly up to three."
        " So it sometimes learns an anomaly, and sometimes sets a normal class aside."
    ),
)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """The paper's protocol, on the simulated stand."""
    return reproduce(SCENE, quick, executor)
