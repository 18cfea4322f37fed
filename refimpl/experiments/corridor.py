"""Xiang and Gong's section VI-A: people in a corridor, with idle gaps between them."""

from concurrent.futures import Executor

from refimpl.behaviour import PUBLISHED
from refimpl.experiments.form import Outcome
from refimpl.experiments.scene_scores import Rates
from refimpl.experiments.scene_trials import LABELLED, UNLABELLED
from refimpl.experiments.scenes import Scene, reproduce
from synthetic import corridor

SCENE = Scene(
    title="Behaviour in a corridor",
    simulator=corridor,
    letter="C",
    n_patterns=142,
    n_training=80,
    published=PUBLISHED,
    published_cut="gaps",
    paper={UNLABELLED: Rates(85.4, 6.1, 77.9), LABELLED: Rates(73.1, 8.4, 84.7)},
    goal=Rates(90, 5, 85),
    sources={
        "tables": "Tables II and III",
        "behaviours": "Fig. 5",
        "events": "Figs. 1 and 5",
        "clustering": "Fig. 6",
        "accuracy": "Fig. 7",
        "traces": "Figs. 8 and 9",
    },
    discussion="",
)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """The paper's protocol, on the simulated corridor."""
    return reproduce(SCENE, quick, executor)
