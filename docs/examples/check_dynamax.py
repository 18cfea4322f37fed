"""dynamax under test: `refimpl verify docs/examples/check_dynamax.py`.

JAX compiles each function again for each shape, so this takes half a minute.
"""

import jax
import numpy as np
from dynamax.hidden_markov_model import inference

jax.config.update("jax_enable_x64", True)


def hmm_log_likelihood(start, transition, log_emissions):
    return inference.hmm_filter(start, transition, log_emissions).marginal_loglik


def hmm_filter(start, transition, log_emissions):
    return inference.hmm_filter(start, transition, log_emissions).filtered_probs


def hmm_beta(start, transition, log_emissions):
    return inference.hmm_backward_filter(transition, log_emissions)[1]


def hmm_posterior(start, transition, log_emissions):
    posterior = inference.hmm_smoother(start, transition, log_emissions)
    return posterior.smoothed_probs, posterior.trans_probs


def hmm_best_path(start, transition, log_emissions):
    """dynamax gives the path alone, so its score is added up here."""
    path = np.asarray(inference.hmm_posterior_mode(start, transition, log_emissions))
    chances = np.append(start[path[0]], transition[path[:-1], path[1:]])
    return np.log(chances).sum() + log_emissions[np.arange(len(path)), path].sum(), path
