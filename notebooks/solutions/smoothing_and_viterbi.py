"""Solutions for chapter 5."""

import numpy as np

from refimpl.learning import forward_backward as fb


def hmm_beta(start, transition, log_emissions):
    """The sum is over j, so the vector goes on the right. The frame is the one after t.

    Only the ratios within a row are ever used, so each row can be divided by its own sum.
    """
    b, beta = np.exp(log_emissions), np.ones(log_emissions.shape)
    for t in reversed(range(len(b) - 1)):
        beta[t] = transition @ (b[t + 1] * beta[t + 1])
        beta[t] /= beta[t].sum()
    return beta / beta.sum(axis=1, keepdims=True)


def hmm_xi(start, transition, log_emissions):
    """The past runs down the rows and the future along the columns. The whole table sums to 1."""
    b = np.exp(log_emissions)
    alpha, _ = fb.forward(start, transition, b)
    ahead = b * hmm_beta(start, transition, log_emissions)
    xi = alpha[:-1, :, None] * transition * ahead[1:, None, :]
    return xi / xi.sum(axis=(1, 2), keepdims=True)


def hmm_posterior(start, transition, log_emissions):
    """γ is α β, normalised. Summing ξ over j gives it too, but not for the last frame."""
    alpha, _ = fb.forward(start, transition, np.exp(log_emissions))
    gamma = alpha * hmm_beta(start, transition, log_emissions)
    moves = hmm_xi(start, transition, log_emissions).sum(axis=0)
    return gamma / gamma.sum(axis=1, keepdims=True), moves


def viterbi_tables(start, transition, log_emissions):
    """`ways[i, j]` is the best path into i, and then a move to j. Each column has one winner."""
    delta, psi = [fb.log(start) + log_emissions[0]], [np.zeros(len(start), int)]
    for frame in log_emissions[1:]:
        ways = delta[-1][:, None] + fb.log(transition)
        delta.append(ways.max(axis=0) + frame)
        psi.append(ways.argmax(axis=0))
    return np.array(delta), np.array(psi)


def hmm_best_path(start, transition, log_emissions):
    """Only the last state is read from δ. Each earlier one is read from the next frame's ψ."""
    delta, psi = viterbi_tables(start, transition, log_emissions)
    path = [delta[-1].argmax()]
    for winners in psi[:0:-1]:
        path.append(winners[path[-1]])
    return delta[-1].max(), np.array(path[::-1])


def lagged_belief(start, transition, log_emissions, t, lag):
    """The chain soon forgets, so a lag of a few frames is nearly as good as the whole future."""
    return hmm_posterior(start, transition, log_emissions[: t + lag + 1])[0][t]
