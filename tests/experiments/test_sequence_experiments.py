from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from refimpl.experiments import direct_learning, drift, late_anomalies, robustness, sequences
from refimpl.learning import hmm
from synthetic.sequences import random_source, sample


def quickly(experiment):
    with ThreadPoolExecutor(1) as executor:
        return experiment.run(True, executor)


def test_figure_4_has_every_panel_and_its_claims_are_judged(monkeypatch):
    monkeypatch.setattr(sequences, "QUICK_DRAWS", 1)
    outcome = quickly(sequences)
    titles = [axes.get_title() for axes in outcome.plates[0].figure.axes]
    assert sorted(title[1] for title in titles if title) == list("abcdefghijklmno")
    assert [claim.result for claim in outcome.claims[1:3]] == 2 * ["true in 1 of 1 draws"]
    assert outcome.tables[1].rows[0] == (4, 47, 71)
    assert not sequences.claim("a", "", [True, False]).reproduced


def test_a_draw_is_right_only_with_the_right_count_and_labels():
    truth = np.repeat([0, 1, -1], [20, 20, 2])
    assert robustness.is_right(truth, np.repeat([1, 0, 2], [18, 22, 2]))
    assert not robustness.is_right(truth, np.repeat([1, 0, 2], [17, 23, 2]))
    assert not robustness.is_right(truth, np.repeat([1, 0, 2], [20, 19, 3]))


def test_the_default_survives_outliers_and_other_units(monkeypatch):
    monkeypatch.setattr(robustness, "QUICK_SETTINGS", ["outliers"])
    assert [row[2] for row in quickly(robustness).tables[0].rows] == 2 * ["1 of 1"]


def test_an_anomaly_loses_the_stated_likelihood():
    rng = np.random.default_rng(0)
    source = random_source(rng)
    patterns = [sample(s, 10_000, rng) for s in (source, late_anomalies.shifted(source, 4, rng))]
    usual, odd = hmm.log_likelihood(late_anomalies.as_hmm(source), patterns) / 10_000
    assert usual - odd == pytest.approx(4, abs=0.3)


def test_only_cusum_finds_late_anomalies(monkeypatch):
    monkeypatch.setattr(late_anomalies, "PER_CLASS", 1)
    outcome = quickly(late_anomalies)
    published, default = outcome.numbers["found"][0]
    assert (published[:, -1].max(), default.min()) == (0, 1)
    assert not outcome.claims[0].reproduced


def test_direct_learning_is_judged_on_new_sequences(monkeypatch):
    monkeypatch.setattr(direct_learning, "MAX_COMPONENTS", 4)
    outcome = quickly(direct_learning)
    index, _, counted = ({row[0]: row[1] for row in table.rows} for table in outcome.tables)
    assert (index["direct, from the default groups"], counted["default preset"]) == ("1.00", "1")


def test_only_the_frozen_profile_goes_on_alarming_at_a_new_class(monkeypatch):
    monkeypatch.setattr(drift, "N_PERIODS", 3)
    monkeypatch.setattr(drift, "N_FIRST", 8)
    new = quickly(drift).numbers["shares alarmed"]["new"]
    assert new["frozen"][-1] > 0.9 > 0.1 > max(new["updated"][-1], new["refitted"][-1])
