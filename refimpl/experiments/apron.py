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
        " it merges into its blob. That preset ranks anomalies worse than chance, with labels or"
        " without, so which training leads means little. The default misses its goal, and the"
        " histogram, which has labels, ranks better. A training set has only about five patterns of"
        " each normal class, and up to three of a kind of anomaly, which may then be learnt. Cargo"
        " is loaded or unloaded, so each way is about as rare as an anomaly, and often alarms. And"
        " in the recording of seed 2000, both turns of the airbridge are joined to the activity"
        " that follows them. Each counts as a miss, and its alarm as a false one on that activity."
    ),
)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """The paper's protocol, on the simulated stand."""
    return reproduce(SCENE, quick, executor)
