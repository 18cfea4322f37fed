"""Right answers as students write them, and edits that each put one mistake into one of them.

They share no code with the kit's own list of mistakes.
"""

# ruff: noqa: E501

SCALED = """
import numpy as np

def passes(pi, A, B):
    T, Q = B.shape
    a, b, c = np.zeros((T, Q)), np.ones((T, Q)), np.ones(T)
    for t in range(T):
        a[t] = (pi if t == 0 else a[t - 1] @ A) * B[t]
        c[t] = a[t].sum()
        a[t] /= c[t]
    for t in range(T - 2, -1, -1):
        b[t] = A @ (B[t + 1] * b[t + 1]) / c[t + 1]
    xi = np.zeros((T - 1, Q, Q))
    for t in range(T - 1):
        xi[t] = np.outer(a[t], b[t + 1] * B[t + 1]) * A / c[t + 1]
    return np.log(c).sum(), a, b, a * b, xi

def hmm_log_likelihood(pi, A, L): return passes(pi, A, np.exp(L))[0]
def hmm_alpha(pi, A, L): return passes(pi, A, np.exp(L))[1]
def hmm_filter(pi, A, L): return passes(pi, A, np.exp(L))[1]
def hmm_beta(pi, A, L): return passes(pi, A, np.exp(L))[2]
def hmm_xi(pi, A, L): return passes(pi, A, np.exp(L))[4]

def hmm_posterior(pi, A, L):
    *_, g, xi = passes(pi, A, np.exp(L))
    return g, xi.sum(0)

def chain(pi, A, tables):
    ll, first, num, den, gs = 0, 0, 0, 0, []
    for B in tables:
        score, _, _, g, xi = passes(pi, A, B)
        ll += score
        first += g[0]
        num += xi.sum(axis=0)
        den += g[:-1].sum(0)
        gs.append(g)
    return ll, first / len(tables), num / den[:, None], np.vstack(gs)

def baum_welch_discrete_step(pi, A, E, symbols):
    *new, g = chain(pi, A, [E[:, x].T for x in symbols])
    counts, x = np.zeros_like(E), np.concatenate(symbols)
    for t in range(len(x)): counts[:, x[t]] += g[t]
    return *new, counts / g.sum(0)[:, None]

def pdf(x, mu, sd): return np.exp(-((x - mu) / sd) ** 2 / 2) / sd / np.sqrt(2 * np.pi)

def baum_welch_diagonal_step(pi, A, mu, var, seqs):
    *new, g = chain(pi, A, [pdf(x[:, None], mu, np.sqrt(var)).prod(2) for x in seqs])
    x, n = np.vstack(seqs), g.sum(0)[:, None]
    m = g.T @ x / n
    return *new, m, np.einsum("tq,tqd->qd", g, (x[:, None] - m) ** 2) / n
"""
PEAKS = SCALED.replace("np.exp(L)", "np.exp(L - L.max(axis=1, keepdims=True))")

LOGS = """
import numpy as np
lse = np.logaddexp.reduce

def hmm_alpha(pi, A, L):
    a = np.zeros(L.shape)
    a[0] = np.log(pi) + L[0]
    for t in range(1, len(L)):
        a[t] = lse(a[t - 1][:, None] + np.log(A), axis=0) + L[t]
    return a

def hmm_beta(pi, A, L):
    b = np.zeros(L.shape)
    for t in range(len(L) - 2, -1, -1):
        b[t] = lse(np.log(A) + L[t + 1] + b[t + 1], axis=1)
    return b

def hmm_log_likelihood(pi, A, L): return lse(hmm_alpha(pi, A, L)[-1])

def hmm_xi(pi, A, L):
    a, b = hmm_alpha(pi, A, L), hmm_beta(pi, A, L)
    return np.exp(a[:-1, :, None] + np.log(A) + (L[1:] + b[1:])[:, None] - lse(a[-1]))

def hmm_posterior(pi, A, L):
    g = hmm_alpha(pi, A, L) + hmm_beta(pi, A, L)
    return np.exp(g - lse(g, axis=1, keepdims=True)), hmm_xi(pi, A, L).sum(0)

def hmm_best_path(pi, A, L):
    d, psi = np.log(pi) + L[0], np.zeros(L.shape, int)
    for t in range(1, len(L)):
        scores = d[:, None] + np.log(A)
        psi[t], d = scores.argmax(0), scores.max(0) + L[t]
    path = np.zeros(len(L), int)
    path[-1] = d.argmax()
    for k in range(len(L) - 2, -1, -1):
        path[k] = psi[k + 1, path[k + 1]]
    return d.max(), path
"""

POINTS = """
import numpy as np

def gaussian_log_density(mu, S, X):
    out = []
    for m, s in zip(mu, S):
        q = np.sum((X - m) @ np.linalg.inv(s) * (X - m), axis=1)
        out.append(-0.5 * (len(m) * np.log(2 * np.pi) + np.linalg.slogdet(s)[1] + q))
    return np.array(out).T

def gmm_e_step(w, mu, S, X):
    joint = np.log(w) + gaussian_log_density(mu, S, X)
    each = np.logaddexp.reduce(joint, axis=1)
    return each.sum(), np.exp(joint - each[:, None])

def gmm_m_step(R, X):
    S = [np.cov(X.T, aweights=r, bias=True) for r in R.T]
    return R.mean(0), R.T @ X / R.sum(0)[:, None], np.array(S)

def gmm_em_step(w, mu, S, X):
    ll, R = gmm_e_step(w, mu, S, X)
    return ll, *gmm_m_step(R, X)

def gmm_bic(w, mu, S, X):
    K, D = mu.shape
    free = K - 1 + K * D + K * D * (D + 1) / 2
    return -gmm_e_step(w, mu, S, X)[0] + free / 2 * np.log(len(X))

def kmeans_step(C, X):
    d = ((X[:, None] - C) ** 2).sum(2)
    z = d.argmin(1)
    new = [X[z == k].mean(axis=0) if (z == k).any() else C[k] for k in range(len(C))]
    return z, d.min(1).sum(), np.array(new)

def principal_components(X, J, centre):
    Y = X - X.mean(axis=0) if centre else X
    values, V = np.linalg.eigh(Y.T @ Y / len(Y))
    top = np.argsort(values)[::-1][:J]
    return values[top], V[:, top].T
"""

DISCRETE, DIAGONAL = "baum_welch_discrete_step", "baum_welch_diagonal_step"
TWO_PASSES = f"hmm_xi hmm_posterior {DISCRETE}"

# The source, the text to replace and its replacement, the operations that it spoils, and words
# that the mistake's name must have. With None, it is on no list and must not be given a name.
EDITS = [
    (SCALED, "a[t - 1] @ A", "A @ a[t - 1]", f"hmm_alpha hmm_filter {TWO_PASSES}", "transposed"),
    (SCALED, "in range(T):", "in range(T - 1):", "hmm_log_likelihood hmm_alpha", "a step early"),
    (SCALED, "log(c).sum()", "log(c[1:]).sum()", f"hmm_log_likelihood {DISCRETE}", "first frame's scale"),
    (SCALED, "A @ (B[t + 1]", "A.T @ (B[t + 1]", f"hmm_beta {TWO_PASSES}", "in the backward pass"),
    (SCALED, "A @ (B[t + 1]", "A @ (B[t]", f"hmm_beta {TWO_PASSES}", "backward pass takes this"),
    (SCALED, "1]) / c[t + 1]", "1]) / c[t]", f"hmm_beta {TWO_PASSES}", "β is scaled by the wrong"),
    (SCALED, "T - 2, -1, -1", "T - 2, 0, -1", f"hmm_beta hmm_posterior {DIAGONAL}", "step early"),
    (SCALED, "1] * B[t + 1])", "1] * B[t])", f"{TWO_PASSES} {DIAGONAL}", "ξ takes the emission"),
    (SCALED, "a[t], b[t + 1]", "a[t], b[t]", TWO_PASSES, "ξ takes β from the wrong frame"),
    (SCALED, "* A / c[t + 1]", "* A", TWO_PASSES, "ξ is not normalised"),
    (SCALED, "in range(T - 1):", "in range(T - 2):", TWO_PASSES, "a step early"),
    (SCALED, "g[:-1].sum", "g.sum", DISCRETE, "no move leaves the last"),
    (SCALED, "den[:, None]", "den", DISCRETE, "wrong axis"),
    (SCALED, "first += g[0]", "first = g[0]", DISCRETE, "last sequence alone"),
    (SCALED, "for t in range(len(x)): counts[:, x[t]] += g[t]", "counts[:, x] += g.T", DISCRETE, "counted once"),
    (SCALED, "first += g[0]", "first += passes(pi, A, B)[1][0]", DISCRETE, "start is taken from α"),
    (PEAKS, "1] * B[t + 1])", "1] * B[t])", "hmm_xi hmm_posterior", "ξ takes the emission"),
    (PEAKS, "A @ (B[t + 1]", "A @ (B[t]", "hmm_beta hmm_posterior", "backward pass takes this"),
    (SCALED, "np.sqrt(var)", "var", DIAGONAL, "where a standard deviation belongs"),
    (SCALED, "None] - m)", "None] - mu)", DIAGONAL, "old means"),
    (SCALED, "** 2) / n", "** 2) / (n - 1)", DIAGONAL, "unbiased"),
    (SCALED, ".prod(2)", ".sum(2)", DIAGONAL, "densities are added"),
    (SCALED, "a[t - 1] @ A", "a[t - 1] @ A @ A", f"hmm_log_likelihood hmm_alpha {TWO_PASSES}", None),
    (SCALED, "b[t + 1]) /", "b[t + 1] ** 2) /", f"hmm_beta {TWO_PASSES}", None),
    (SCALED, "** 2) / n", "** 4) / n", DIAGONAL, None),
    (LOGS, "None] + np.log(A), axis=0", "None] + A, axis=0", "hmm_log_likelihood hmm_alpha", "without taking"),
    (LOGS, "range(1, len(L)):\n        a", "range(1, len(L) - 1):\n        a", "hmm_alpha hmm_log_likelihood", "a step early"),
    (LOGS, "lse = np.logaddexp.reduce", "def lse(x, **k): return np.logaddexp.reduce(x, **k) - x.max(**k) if k else np.logaddexp.reduce(x) - x.max()", "hmm_log_likelihood hmm_alpha hmm_beta", "never adds it back"),
    (LOGS, "lse(a[t - 1]", "lse(a[max(t - 2, 0)]", "hmm_alpha hmm_posterior", "two frames back"),
    (LOGS, "psi[t], d = scores.argmax(0), scores.max(0) + L[t]", "for j in range(len(d)): psi[t, j], d[j] = (d + np.log(A[:, j])).argmax(), (d + np.log(A[:, j])).max() + L[t, j]", "hmm_best_path", "overwritten"),
    (SCALED, "for t in range(len(x)): counts[:, x[t]] += g[t]", "for y, h in zip(symbols, np.split(g, np.cumsum([len(y) for y in symbols]))): counts[:, y] += h.T", DISCRETE, "counted once"),
    (LOGS, "b = np.zeros", "b = np.ones", "hmm_beta hmm_xi", "last β is not 1"),
    (LOGS, "b[t + 1], axis=1", "b[t + 1], axis=0", "hmm_beta hmm_posterior", "never moves"),
    (LOGS, "for t in range(len(L) - 2, -1", "for t in range(len(L) - 2, 0", "hmm_beta hmm_posterior", "step early"),
    (LOGS, "(L[1:] + b[1:])", "(b[1:])", "hmm_xi hmm_posterior", "leaves out the emission"),
    (LOGS, "lse(g, axis=1", "lse(g, axis=0", "hmm_posterior", "over the frames"),
    (LOGS, "psi[k + 1,", "psi[k,", "hmm_best_path", "off by one"),
    (LOGS, "for k in range(len(L) - 2, -1", "for k in range(len(L) - 2, 0", "hmm_best_path", "step early"),
    (LOGS, "scores.argmax(0)", "scores.argmax(1)", "hmm_best_path", "wrong axis"),
    (LOGS, "path[-1] = d.argmax()", "", "hmm_best_path", "fixed state"),
    (LOGS, "d.max(), path", "d.max(), path + 1", "hmm_best_path", "counted from 1"),
    (LOGS, "d.max(), path", "np.exp(d.max()), path", "hmm_best_path", "not a logarithm"),
    (LOGS, "d.max(), path", "path, d.max()", "hmm_best_path", "in the place of"),
    (LOGS, "path[k] = psi[k + 1, path[k + 1]]", "path[k] = psi[k + 1].max()", "hmm_best_path", None),
    (LOGS, "    return a\n", "    return a.T\n", "hmm_alpha", "transposed"),
    (POINTS, "len(m) * np.log", "np.log", "gaussian_log_density gmm_bic", "not multiplied by D"),
    (POINTS, "np.linalg.inv(s)", "s", "gmm_e_step gmm_em_step", "where its inverse"),
    (POINTS, ", bias=True", "", "gmm_m_step gmm_em_step", "a library's unbiased"),
    (POINTS, "np.log(w) +", "w +", "gmm_e_step", "without taking"),
    (POINTS, "K - 1 +", "K +", "gmm_bic", "K − 1 are free"),
    (POINTS, "K - 1 +", "K + 3 +", "gmm_bic", None),
    (POINTS, "d.min(1).sum()", "np.sqrt(d.min(1)).sum()", "kmeans_step", "not their squares"),
    (POINTS, "((X[:, None] - C) ** 2)", "abs(X[:, None] - C)", "kmeans_step", "Manhattan"),
    (POINTS, " if (z == k).any() else C[k]", "", "kmeans_step", "without points"),
    (POINTS, "Y.T @ Y / len(Y)", "np.cov(Y.T)", "principal_components", "unbiased"),
    (POINTS, "V[:, top].T", "V[top]", "principal_components", "rows are taken"),
    (POINTS, "[::-1][:J]", "[:J]", "principal_components", "lowest"),
]  # fmt: skip


def functions(source):
    namespace = {}
    exec(source, namespace)
    return {name: value for name, value in namespace.items() if callable(value)}
