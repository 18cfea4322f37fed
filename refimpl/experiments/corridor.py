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
        "The published clustering joins routes that share most of their events, and leaves the"
        " anomalies in its classes, whose models then learn them. With labels and no anomalies in"
        " training it recognises routes as well as the paper says, and detects twice as much. The"
        " paper's own definition of abnormal hardly helps it. The default misses its goal for two"
        " reasons, which the table by kind separates. A kind of anomaly occurs about twice in"
        " training, and may be learnt if it occurs more often or is much like a normal route. And"
        " two kinds differ from a normal route only by a short stop at the card reader, which it"
        " mostly misses even after clean training. Settings that find more here raise more false"
        " alarms on real footage, which decided them. The histogram, which has labels, ranks"
        " better. Length is measured on the default's own cuts."
    ),
)


def run(quick: bool, executor: Executor | None) -> Outcome:
    """The paper's protocol, on the simulated corridor."""
    return reproduce(SCENE, quick, executor)
