"""A check accepts a right answer in any style, and its hint fits the wrong one that it is given.

Each answer here is the published solution with one piece of its text replaced.
"""

import importlib
import inspect

import pytest

RIGHT = "**Right.**"

# chapter: [(exercise, text of the solutions, its replacement, what the check must say)]
EDITS = {
    "gaussians_and_em": [
        ("overall_moments", "variances + (means - mean) ** 2", "variances", "within the comp"),
        ("overall_moments", "(means - mean) ** 2", "means**2", "E[x²]. The variance"),
        ("gaussian_log_density", "len(mean) * np.log", "np.log", "not multiplied by D"),
        (
            "gaussian_log_density",
            "np.linalg.solve(covariance, deviations)",
            "(np.linalg.inv(covariance) @ deviations)",
            RIGHT,
        ),
        ("safe_responsibilities", " - log_joint.max(axis=1, keepdims=True)", "", "remote"),
        (
            "safe_responsibilities",
            "log_joint.max(axis=1, keepdims=True)",
            "log_joint.max()",
            "remote",
        ),
        (
            "safe_responsibilities",
            "log_joint.max(axis=1, keepdims=True)",
            "log_joint[:, :1]",
            RIGHT,
        ),
        (
            "safe_responsibilities",
            "joint.sum(axis=1, keepdims=True)",
            "joint.sum(axis=0)",
            "sum to 1",
        ),
        ("safe_responsibilities", " / joint.sum(axis=1, keepdims=True)", "", "largest entry"),
        ("gmm_m_step", "/ mass[:, None, None]", "/ (mass[:, None, None] - 1)", "unbiased"),
        ("gmm_em_step", "np.log(weights) +", "weights +", "without taking their own"),
    ],
    "bic": [
        ("points_needed", "n_parameters / 2", "n_parameters", "half of that"),
        ("points_needed", "n = 3", "n = 1", "Count from"),
        ("gmm_bic", "each - 1", "each", "weights"),
        ("cross_validate", "total / len(points)", "total", "the total"),
        ("cross_validate", "points[heaps != heap]", "points", "fitted to the points"),
        ("cross_validate", "n_components).model", "n_components, seed=7).model", RIGHT),
    ],
    "forward_algorithm": [
        (
            "belief_after_gap",
            "np.linalg.matrix_power(transition, n_frames)",
            "transition**n_frames",
            "each entry",
        ),
        ("belief_after_gap", "(transition, n_frames)", "(transition.T, n_frames)", "Which side"),
        ("belief_after_gap", "(transition, n_frames)", "(transition, n_frames + 1)", "too many"),
        ("hmm_alpha", "alpha[-1] @ transition", "transition @ alpha[-1]", "transposed"),
        ("hmm_alpha", "return np.array(alpha)", "return np.log(alpha).tolist()", RIGHT),
        ("hmm_filter", "= filtered[-1] @", "= joint @", "method is right"),
        ("hmm_log_likelihood", "axis=1)).sum()", "axis=1).prod())", "no scaling"),
        (
            "sturdy_log_likelihood",
            "np.logaddexp.reduce(log_alpha)",
            "np.log(np.exp(log_alpha).sum())",
            "method is right",
        ),
        (
            "reviewed_log_likelihood",
            "= start, 0.0",
            "= start @ transition, 0.0",
            "before the first",
        ),
        (
            "reviewed_log_likelihood",
            "joint.sum() @ transition",
            "joint.sum() @ transition.T",
            "which index",
        ),
    ],
    "smoothing_and_viterbi": [
        ("hmm_beta", "b[t + 1] * beta", "b[t] * beta", "frame"),
        ("hmm_beta", "return beta / beta.sum(axis=1, keepdims=True)", "return beta", RIGHT),
        ("hmm_beta", "/= beta[t].sum()", "/= beta[t].max()", RIGHT),
        ("hmm_xi", "xi.sum(axis=(1, 2)", "xi.sum(axis=2", "normalised"),
        ("hmm_posterior", "gamma / gamma.sum(axis=1, keepdims=True)", "gamma", "normalised"),
        ("viterbi_tables", "+ fb.log(transition)", "+ fb.log(transition.T)", "over the rows"),
        ("viterbi_tables", "+ fb.log(transition)", "+ transition", "`transition` too"),
        ("viterbi_tables", "ways.max(axis=0)", "np.logaddexp.reduce(ways)", "log α"),
        ("viterbi_tables", "ways.argmax(axis=0)", "ways.argmax(axis=1)", "ψ is not"),
        ("viterbi_tables", "np.zeros(len(start), int)", "np.full(len(start), np.nan)", RIGHT),
        ("hmm_best_path", "psi[:0:-1]", "psi[-2::-1]", "off by one"),
        ("lagged_belief", "t + lag + 1", "t + lag", "no hindsight"),
    ],
    "baum_welch": [
        ("fit_by_counting", "gamma[:-1].T @ gamma[1:]", "gamma[1:].T @ gamma[:-1]", "transposed"),
        (
            "fit_by_counting",
            "gamma[:-1].T @ gamma[1:]",
            "gamma[:-1].T @ gamma[1:] > 0",
            "only once",
        ),
        ("fit_by_counting", "starts += gamma[0]", "starts += gamma.sum(0)", "all the frames"),
        (
            "fit_by_counting",
            "gamma.T @ np.eye(n_symbols)[clip]",
            "gamma[:-1].T @ np.eye(n_symbols)[clip[:-1]]",
            "emits a symbol too",
        ),
        (
            "baum_welch_discrete_step",
            "moves += result.transition_counts",
            "moves = result.transition_counts",
            "one sequence alone",
        ),
        ("baum_welch_diagonal_step", "np.sqrt(variances)", "variances", "deviation"),
        ("baum_welch_mixture_step", "np.log(weights) + densities", "densities", "weights"),
    ],
    "background_model": [
        ("frames_until_background", "np.ceil", "np.floor", "other way"),
        ("frames_until_background", "np.ceil", "1 + int", RIGHT),
        ("frames_until_background", "log(share)", "log(1 - share)", "old weight"),
        ("matching_component", "(weights > 0) & ", "", "not in use"),
        ("matching_component", "np.sqrt(variances)", "variances", "deviations"),
        ("matching_component", "np.abs(x - means)", "x - means", "below its mean"),
        ("matching_component", " if close.any() else -1", "", "all False"),
        ("matching_component", "else -1", "else None", "Return −1"),
        ("background_components", "[0, *weights[:-1]]", "weights", "itself background"),
        ("pixel_step", "rho = rate / weights[k]", "rho = rate", "ρ"),
        ("pixel_step", "means.copy(), variances.copy()", "means, variances", RIGHT),
        ("pixel_step", "weights[order] / weights.sum()", "weights[order]", "normalised"),
        ("pixel_step", "= rate, x, 225", "= rate, y, 225", "NameError"),
        ("background_step", "close & (close.cumsum(axis=0) == 1)", "close", "every"),
        ("reviewed_foreground", "frame.astype(float)", "frame", "uint8"),
        ("reviewed_foreground", "np.sqrt(variance)", "variance", "units"),
    ],
    "tour": [
        ("mixture_scores", "-np.log", "np.log", "Higher should"),
        ("mixture_scores", ") @ weights)", ")) @ weights", "densities first"),
    ],
    "events_and_segmentation": [
        (
            "change_history_step",
            "255 / accumulation, -255 / decay",
            "accumulation, -decay",
            "steps",
        ),
        (
            "blob_features",
            "np.ptp(x) + 1, np.ptp(y) + 1",
            "np.ptp(y) + 1, np.ptp(x) + 1",
            "swapped",
        ),
        ("event_vector", "[event.argmax()] *= 1 - event.max()", " *= 1 - event", "most probable"),
        ("event_vector", "*= 1 - event.max()", "-= event.max()", "cannot pass 1"),
        ("movement_along", " / spread", "", "by the spread"),
        ("movement_along", "weights / weights.sum()", "weights", "need not sum"),
    ],
    "online_detection": [
        ("composite_log_likelihood", "b=shares[:, None]", "b=1 / len(shares)", "equally"),
        ("anomaly_measure", "[normalised[0]]", "[0.0]", "Q_1 is 0"),
        ("log_likelihood_ratios", "weights /= weights.sum(axis=1, keepdims=True)", "", "N_i/N"),
    ],
    "raising_the_alarm": [
        ("cusum_levels", "max(0.0, ", "max(-np.inf, ", "below 0"),
        ("cusum_levels", "surprise, cap) - allowance", "surprise - allowance, cap)", "Cap the"),
        ("cusum_levels", "(1 - forgetting)", "(forgetting or 1)", "is forgotten"),
        ("tail_limit", "return u + ", "return ", "Over what"),
        ("tail_limit", " * (len(values) + 1) / (k + 1)", "", "among those"),
    ],
    "optical_flow": [
        ("patch_flow", "-change", "change", "sign"),
        ("patch_flow", "[slope_x, slope_y]", "[slope_y, slope_x]", "(v, u)"),
        ("robust_patch_flow", "** -0.5", "** -1", "squared"),
        ("robust_patch_flow", "range(50)", "range(1)", "only once"),
        ("robust_patch_flow", "range(50)", "range(20)", RIGHT),
        ("relax_pixel", "- gradient * change", "+ gradient * change", "sign"),
        ("reviewed_warp", "rows + v", "rows - v", "Pixel (x, y)"),
        ("dense_flow", "[flow[1], flow[0]]", "[flow[0], flow[1]]", "(v, u)"),
    ],
    "verifying": [
        ("guarded_forward", "log(transition)", "log(transition + 1e-300)", "method is right"),
        ("case_that_needs_backtracking", "[0.6, 0.4]", "[0.4, 0.6]", "leaders form a best path"),
        ("case_that_needs_backtracking", "[0.5, 0.5]", "[0.5, 0.6]", "not a model"),
        ("kmeans_step", "np.unique(labels)", "range(len(centres))", "without points"),
    ],
    "spectral_clustering": [
        ("first_eigenvector", " / degrees.sum()", "", "length 1"),
        ("distances_from_scores", "totals / lengths", "totals / lengths[:, None]", "Whose length"),
        ("distances_from_scores", "(per_frame + per_frame.T) / 2", "per_frame", "both directions"),
        ("locally_scaled_affinity", "[:, neighbour]", "[:, neighbour - 1]", "neighbour"),
        ("count_by_eigengap", ") + 1", ")", "counts from 0"),
        ("count_by_eigengap", "[::-1]", "", "downwards"),
        ("count_by_eigengap", " / np.outer(roots, roots)", "", "normalised by Eq. 7"),
        ("groups_of", "[:, -n_groups:]", "[:, :n_groups]", "mixes up"),
        ("groups_of", ".argmax(axis=1)", ".argmax(axis=1) + 1", RIGHT),
    ],
    "eigenvector_relevance": [
        (
            "next_relevance",
            "R * two / ((1 - R) * one + R * two)",
            "two / (one + two)",
            "the prior too",
        ),
        ("price_of_a_group", "1 + n_eigenvectors +", "n_eigenvectors +", "also has a weight"),
        ("relevance_step", "means[0], variances[0] = 0, 1", "pass", "Gaussian"),
        ("reviewed_starts", "np.abs(values)", "values**2", "should run from 1"),
    ],
    "mixture_of_hmms": [
        ("responsibilities_of", "np.log(weights) + ", "", "weights too"),
        ("responsibilities_of", " - log_joint.max(axis=1, keepdims=True)", "", "long ones are not"),
        (
            "new_transition",
            'np.einsum("n,nij->ij", r, moves)',
            "moves.sum(axis=0)",
            "multiplied by the resp",
        ),
        ("as_one_chain", "weights[:, None] * starts", "starts", "must sum to 1"),
    ],
    "incremental_learning": [
        ("pooled", " + between\n", "\n", "distance between the means"),
        ("final_weights", "weights *= np.exp", "weights[owner] *= np.exp", "Every weight fades"),
    ],
}
CASES = [(chapter, *edit) for chapter, edits in EDITS.items() for edit in edits]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as wrong answers raise
@pytest.mark.parametrize(("chapter", "name", "old", "new", "said"), CASES)
def test_the_hint_fits_the_answer(chapter, name, old, new, said):
    solutions = importlib.import_module(f"solutions.{chapter}")
    source, namespace = inspect.getsource(getattr(solutions, name)), dict(vars(solutions))
    assert old in source
    exec(source.replace(old, new), namespace)
    check = getattr(importlib.import_module(f"refimpl.course.checks.{chapter}"), name)
    outcome = check(namespace[name])
    assert outcome.passed == (said == RIGHT), outcome
    assert said in " ".join(outcome.message.split()), outcome
