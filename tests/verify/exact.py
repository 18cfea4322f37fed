"""The operations again, from its definition and with none of the library.

Probabilities are 50-digit decimals, whose exponent never runs out, so nothing here needs scaling or
logarithms. Short sequences are summed path by path.
"""

import itertools
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

import numpy as np

CONTEXT = Context(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX)  # the test switches to it
TWO_PI = Decimal("6.28318530717958647692528676655900576839433879875021")
MOST_PATHS = 1000

exact = np.vectorize(Decimal, otypes=[object])
ln = np.vectorize(Decimal.ln, otypes=[object])


def paths(start, transition, b):
    for path in itertools.product(range(len(start)), repeat=len(b)):
        moves = [transition[i, j] for i, j in itertools.pairwise(path)]
        yield np.prod([start[path[0]], *moves, *b[range(len(b)), path]]), path


def alphas(start, transition, b):
    return list(itertools.accumulate(b[1:], lambda a, x: a @ transition * x, initial=start * b[0]))


def smooth(start, transition, b):
    """The likelihood, γ and Σ ξ."""
    gamma, moves = 0 * b, 0 * transition
    if len(start) ** len(b) <= MOST_PATHS:
        for chance, path in paths(start, transition, b):
            gamma[range(len(b)), path] += chance
            for move in itertools.pairwise(path):
                moves[move] += chance
    else:
        alpha, beta = alphas(start, transition, b), 1 + 0 * start
        for t in reversed(range(len(b))):
            gamma[t] = alpha[t] * beta
            if t:
                moves += np.outer(alpha[t - 1], b[t] * beta) * transition
            beta = transition @ (b[t] * beta)
    total = gamma[0].sum()
    return total, gamma / total, moves / total


def chain(start, transition, log_emissions):
    return exact(start), exact(transition), np.exp(exact(log_emissions))


def hmm_log_likelihood(*given):
    start, transition, b = chain(*given)
    if len(start) ** len(b) <= MOST_PATHS:
        return sum(chance for chance, _ in paths(start, transition, b)).ln()
    return alphas(start, transition, b)[-1].sum().ln()


def betas(transition, b):
    ones = exact(np.ones(len(transition)))
    return list(
        itertools.accumulate(b[:0:-1], lambda beta, x: transition @ (x * beta), initial=ones)
    )[::-1]


def hmm_alpha(*given):
    return ln(np.array(alphas(*chain(*given))))


def hmm_beta(*given):
    return ln(np.array(betas(*chain(*given)[1:])))


def hmm_xi(*given):
    start, transition, b = chain(*given)
    alpha, beta = alphas(start, transition, b), betas(transition, b)
    joint = [np.outer(alpha[t - 1], b[t] * beta[t]) * transition for t in range(1, len(b))]
    return [each / each.sum() for each in joint]


def hmm_filter(*given):
    return [alpha / alpha.sum() for alpha in alphas(*chain(*given))]


def hmm_posterior(*given):
    return smooth(*chain(*given))[1:]


def hmm_best_path(*given):
    """A tie goes to the higher state, which is the opposite of the library's choice."""
    start, transition, b = chain(*given)
    states = range(len(start))
    best = [(start[j] * b[0, j], (j,)) for j in states]
    for x in b[1:]:
        best = [max((p * transition[q[-1], j] * x[j], (*q, j)) for p, q in best) for j in states]
    chance, path = max(paths(start, transition, b) if len(start) ** len(b) <= MOST_PATHS else best)
    return chance.ln(), path


def density(mean, covariance, points):
    """Each feature in turn, conditioned on those before it."""
    sigma = exact(covariance if covariance.ndim == 2 else np.diag(covariance))
    rest, result = exact(points) - exact(mean), 1
    for d in range(len(mean)):
        variance, slope = sigma[d, d], sigma[d] / sigma[d, d]
        result = result * np.exp(-(rest[:, d] ** 2) / variance / 2) / (TWO_PI * variance).sqrt()
        rest, sigma = rest - np.outer(rest[:, d], slope), sigma - np.outer(sigma[d], slope)
    return result


def densities(means, covariances, points):
    return np.array([density(m, c, points) for m, c in zip(means, covariances, strict=True)]).T


def gaussian_log_density(*given):
    return ln(densities(*given))


def gmm_e_step(weights, *rest):
    joint = exact(weights) * densities(*rest)
    return ln(joint.sum(axis=1)).sum(), joint / joint.sum(axis=1)[:, None]


def gmm_m_step(responsibilities, points):
    r, x = exact(responsibilities), exact(points)
    mass = r.sum(axis=0)
    means = r.T @ x / mass[:, None]
    squares = [(r[:, k] * x.T) @ x / mass[k] - np.outer(m, m) for k, m in enumerate(means)]
    return mass / len(x), means, np.array(squares)


def gmm_em_step(*given):
    score, responsibilities = gmm_e_step(*given)
    return score, *gmm_m_step(responsibilities, given[-1])


def kmeans_step(centres, points):
    c, x = exact(centres), exact(points)
    nearest = [min((sum((point - centre) ** 2), k) for k, centre in enumerate(c)) for point in x]
    costs, labels = zip(*nearest, strict=True)
    groups = [x[np.equal(labels, k)] for k in range(len(c))]
    moved = [sum(g) / len(g) if len(g) else old for g, old in zip(groups, c, strict=True)]
    return labels, sum(costs), moved


def gmm_bic(weights, means, covariances, points):
    free = weights[1:].size + means.size + sum(c[np.triu_indices(len(c))].size for c in covariances)
    return free * Decimal(len(points)).ln() / 2 - gmm_e_step(weights, means, covariances, points)[0]


def baum_welch_discrete_step(start, transition, emission, symbols):
    score, firsts, moves, seen = 0, 0, 0, exact(0 * emission)
    for x in symbols:
        total, gamma, xi = smooth(exact(start), exact(transition), exact(emission).T[x])
        score, firsts, moves = score + total.ln(), firsts + gamma[0], moves + xi
        for symbol, shares in zip(x, gamma, strict=True):
            seen[:, symbol] += shares
    return score, *(each / each.sum(axis=-1, keepdims=True) for each in (firsts, moves, seen))


def baum_welch_mixture_step(start, transition, weights, means, spreads, sequences):
    score, firsts, moves, shares = 0, 0, 0, []
    for x in sequences:
        parts = [densities(m, c, x) for m, c in zip(means, spreads, strict=True)]
        joint = exact(weights) * np.stack(parts, axis=1)
        total, gamma, xi = smooth(exact(start), exact(transition), joint.sum(axis=2))
        score, firsts, moves = score + total.ln(), firsts + gamma[0], moves + xi
        shares.append(((gamma / joint.sum(axis=2))[..., None] * joint).reshape(len(x), -1))
    mass, centres, matrices = gmm_m_step(np.concatenate(shares), np.concatenate(sequences))
    new = matrices if spreads.ndim == 4 else matrices.diagonal(axis1=1, axis2=2)
    counts = firsts, moves, mass.reshape(weights.shape)
    chances = (each / each.sum(axis=-1, keepdims=True) for each in counts)
    return score, *chances, centres.reshape(means.shape), new.reshape(spreads.shape)


def baum_welch_diagonal_step(start, transition, means, spreads, sequences):
    emissions = np.ones((len(start), 1)), means[:, None], spreads[:, None]
    *chances, _, means, spreads = baum_welch_mixture_step(start, transition, *emissions, sequences)
    return *chances, means[:, 0], spreads[:, 0]


baum_welch_full_step = baum_welch_diagonal_step


def principal_components(points, count, centre):
    x = exact(points)
    _, lengths, rows = np.linalg.svd((x - x.sum(axis=0) / len(x) * centre).astype(float))
    return lengths[:count] ** 2 / len(x), -rows[:count]


def leading_eigenvectors(matrix, count):
    """Shifted to be positive definite, a matrix has its eigenvectors as singular vectors."""
    shift = np.abs(matrix).sum()
    _, values, rows = np.linalg.svd(matrix + shift * np.eye(len(matrix)))
    return values[:count] - shift, rows[:count]


def prefix_likelihoods(start, transition, means, variances, frames):
    b = densities(means, variances, frames)
    return np.sum(alphas(exact(start), exact(transition), b), axis=1)


def hmm_bic(start, transition, means, variances, sequences):
    free = start[1:].size + transition[:, 1:].size + means.size + variances.size
    score = sum(
        prefix_likelihoods(start, transition, means, variances, x)[-1].ln() for x in sequences
    )
    return free * Decimal(sum(map(len, sequences))).ln() / 2 - score


def sequence_affinity(*given):
    models = zip(*given[:-1], strict=True)
    s = np.array([[prefix_likelihoods(*m, x)[-1].ln() / len(x) for x in given[-1]] for m in models])
    return (s + s.T) / 2


def locally_scaled_affinity(distances, neighbour):
    d, items = exact(distances), range(len(distances))
    scale = [sorted(np.delete(d[i], i))[neighbour - 1] for i in items]
    return [
        [(-(d[i, j] ** 2) / scale[i] / scale[j]).exp() * (i != j) for j in items] for i in items
    ]


def normalised_affinity(affinity):
    root = np.diag([1 / abs(row.sum()).sqrt() for row in exact(affinity)])
    return root @ exact(affinity) @ root


def relevance_step(weights, means, variances, elements):
    _, r = gmm_e_step(weights, means[:, None], variances[:, None], elements[:, None])
    weights, means, variances = gmm_m_step(r, elements[:, None])
    return weights, [0, *means[1:, 0]], [1, *(max(v, 0.01) for v in variances[1:, 0, 0])]


def rotation_cost(rotated):
    squares = [[Fraction(z) ** 2 for z in row] for row in rotated]
    return sum(z / max(row) for row in squares for z in row)


def self_tuning_labels(affinity, _):
    """The planted groups, each named after its last member."""
    return [max(i, *np.flatnonzero(row > 0.1)) for i, row in enumerate(affinity)]


def sums_of(start, transition, means, variances, x):
    """The likelihood of a sequence, and its Σ γ_1, Σ ξ, Σ γ, Σ γ x and Σ γ x²."""
    total, gamma, xi = smooth(exact(start), exact(transition), densities(means, variances, x))
    return total, [gamma[0], xi, gamma.sum(axis=0), gamma.T @ exact(x), gamma.T @ exact(x) ** 2]


def model_of(*parts):
    """The MOHMM that several lists of such sums give together."""
    firsts, moves, mass, sums, squares = (sum(each) for each in zip(*parts, strict=True))
    means = sums / mass[:, None]
    chances = (each / each.sum(axis=-1, keepdims=True) for each in (firsts, moves))
    return *chances, means, squares / mass[:, None] - means**2


def hmm_mixture_step(weights, *given):
    found = [[sums_of(*model, x) for x in given[-1]] for model in zip(*given[:-1], strict=True)]
    joint = exact(weights) * np.array([[total for total, _ in row] for row in found]).T
    r = joint / joint.sum(axis=1)[:, None]
    models = [
        model_of(*([r[n, k] * each for each in sums] for n, (_, sums) in enumerate(row)))
        for k, row in enumerate(found)
    ]
    score = ln(joint.sum(axis=1)).sum()
    return score, r, r.sum(axis=0) / len(r), *map(np.array, zip(*models, strict=True))


def incremental_update(*given):
    model, (starts, moves, mass) = given[:4], map(exact, given[4:7])
    means, variances = map(exact, model[2:])
    stored = [starts, moves, mass, mass[:, None] * means, mass[:, None] * (variances + means**2)]
    for _ in range(3):
        model = model_of(stored, *(sums_of(*model, x)[1] for x in given[-1]))
    return model


def composite_log_likelihood(shares, *given):
    each = [prefix_likelihoods(*model, given[-1]) for model in zip(*given[:-1], strict=True)]
    return [total.ln() / t for t, total in enumerate(exact(shares) @ np.array(each), 1)]


def anomaly_measure(rate, normalised):
    """The recursion solved: a sum of the changes, each faded by its age."""
    a, levels = Fraction(rate), [Fraction(value) for value in normalised]
    terms = [levels[0], *(a * (new - old) for old, new in itertools.pairwise(levels))]
    terms, fading = (
        np.array(terms, float),
        np.array([(1 - a) ** k for k in range(len(terms))], float),
    )
    return np.convolve(terms, fading)[: len(terms)]


def log_likelihood_ratios(shares, log_likelihoods):
    n, p = exact(shares), np.exp(exact(log_likelihoods))
    others = [np.delete(n * p, k).sum() / np.delete(n, k).sum() for k in range(len(n))]
    return ln(p / others)


def edge_filter_response(width, likelihoods):
    half, values = width // 2, exact(likelihoods)
    return [
        abs(values[t - half : t + 1].sum() / (half + 1) - values[t + 1 : t + half + 1].sum() / half)
        for t in range(half, len(values) - half)
    ]
