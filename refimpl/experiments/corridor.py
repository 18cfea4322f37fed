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
    discussion=(
        "The published preset leaves the anomalies in its classes, whose models then learn them."
        " The paper counts a pattern as abnormal only if training held nothing like it, and few"
        " here are so new. Eq. 3 also hides an event's size and direction, and Eq. 16 discounts"
        " whatever happens late in a pattern. The default misses its goal for two reasons, which"
        " the table by kind separates. Most kinds of anomaly occur about twice in training, and it"
        " learns them. And some differ from a normal route by a few pixels or a second's pause,"
        " which it misses even after clean training. Settings that find more here raise more false"
        " alarms on real footage, which decided them."
    ),
)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """The paper's protocol, on the simulated corridor."""
    return reproduce(SCENE, quick, executor)
