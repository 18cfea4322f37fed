# %% [markdown]
r"""
# 9. A mixture of HMMs

[Chapter 7](07_spectral_clustering.ipynb) sorted the door's clips in steps: a model for each clip, a
graph, its eigenvectors, groups, and at last a model for each group. Yet what the camera wants at the
end is simply a mixture,

$$ P(X) = \sum_{k=1}^{K} w_k \, P(X \mid \mathbf{B}_k), $$

where $X$ is a whole clip, $\mathbf{B}_k$ is the HMM of the $k$th kind of clip, and $w_k$ is that
kind's share. This is Xiang and Gong's Eq. 14. [Chapter 2](02_gaussians_and_em.ipynb) fitted a
mixture by EM, and [chapter 3](03_bic.ipynb) sized it by BIC. **Why not do the same here, and skip
the graph?** The paper ends on that very question, and guesses that the start will be the trouble.
We shall build the algorithm, test the guess, and find a job that it does better than the graph.

You need EM, BIC and [Baum-Welch](06_baum_welch.ipynb).
"""

# %%
from dataclasses import replace
from itertools import islice

import numpy as np

from refimpl.clustering import agreement, cluster_sequences
from refimpl.clustering.additions import merging
from refimpl.course.checks import mixture_of_hmms as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import SOURCE
from refimpl.learning import hmm, hmm_mixture
from refimpl.plots import charts, style
from synthetic.sequences import sample

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## Two coins by hand

Begin with chapter 7's crudest model, a coin that says *motion* with chance $p$. It is an HMM with one
state. There are two kinds of clip, equally common, and we guess $p_1 = 0.2$ and $p_2 = 0.8$. Three
clips of four frames have motion in 0, 1 and 3 of them.

**The E-step** asks which coin made each *clip*. The last has the chance $0.2^3 \times 0.8$ = 0.0064
under the first coin, and $0.8^3 \times 0.2$ = 0.1024 under the second. By Bayes' rule the second
coin's **responsibility** for it is $0.1024 / (0.0064 + 0.1024)$ = 0.941. For the other two clips it
is 0.004 and 0.059.

**The M-step** refits each coin to all the clips, each counted as often as its responsibility says:

$$ p_2 = \frac{0.004 \times 0 + 0.059 \times 1 + 0.941 \times 3}{(0.004 + 0.059 + 0.941) \times 4} = 0.718, \qquad w_2 = \frac{0.004 + 0.059 + 0.941}{3} = 0.335. $$
"""

# %%
motion, p = np.array([[0], [1], [3]]), np.array([0.2, 0.8])
chances = p**motion * (1 - p) ** (4 - motion)  # [clip, coin]
r = chances / chances.sum(axis=1, keepdims=True)
new_p = (r * motion).sum(axis=0) / (4 * r.sum(axis=0))
print("responsibilities:", r, sep="\n")
print("new p:", new_p, " new w:", r.mean(axis=0))

quoted(chances[2, 0], "0.0064")
quoted(chances[2, 1], "0.1024")
quoted(r[2, 1], "0.941")
quoted(r[0, 1], "0.004")
quoted(r[1, 1], "0.059")
quoted(new_p[1], "0.718")
quoted(r[:, 1].mean(), "0.335")

# %% [markdown]
r"""
All the frames of a clip share one responsibility. That is what tells two kinds of clip apart even
when their single frames look the same.

## In general

Now there are two layers of hidden variables: the component $z_n$ that made clip $X_n$, and the path
$s$ that it took through that component's states. If we knew both, the clip's log-likelihood would be
$\log w_{z_n} + \log P(X_n, s \mid \mathbf{B}_{z_n})$. EM maximises the expectation of that. The
posterior splits as $P(z_n = k, s \mid X_n) = r_{nk} \, P(s \mid X_n, \mathbf{B}_k)$, with

$$ r_{nk} = \frac{w_k \, P(X_n \mid \mathbf{B}_k)}{\sum_j w_j \, P(X_n \mid \mathbf{B}_j)}, $$

and so the expectation is

$$ \sum_k \left( \sum_n r_{nk} \right) \log w_k \; + \; \sum_k \sum_n r_{nk} \underbrace{\sum_s P(s \mid X_n, \mathbf{B}_k) \log P(X_n, s \mid \mathbf{B}_k^{\text{new}})}_{\text{what Baum-Welch maximises for one clip}}. $$

The first term is chapter 2's, and gives $w_k = \sum_n r_{nk} / N$. The second has a separate part for
each component, and each part is Baum-Welch's own objective with a weight $r_{nk}$ on clip $n$. That
objective is linear in the expected counts. So there is nothing new to derive: **multiply each clip's
counts by its responsibility, add them up, and take Baum-Welch's M-step.** For instance

$$ A_{ij}^{(k)} \propto \sum_n r_{nk} \sum_t \xi_t^{(n,k)}(i, j), \qquad \mu_j^{(k)} = \frac{\sum_n r_{nk} \sum_t \gamma_t^{(n,k)}(j) \, x_{nt}}{\sum_n r_{nk} \sum_t \gamma_t^{(n,k)}(j)}, $$

where $\gamma^{(n,k)}$ and $\xi^{(n,k)}$ come from forward-backward on clip $n$ under $\mathbf{B}_k$.
"""

# %%
show_source(
    hmm_mixture.log_joint,
    hmm_mixture.e_step,
    hmm_mixture.expected_counts,
    hmm_mixture.m_step,
    hmm_mixture.steps,
)

# %% [markdown]
r"""
`hmm_mixture.expected_counts` skips the pairs whose responsibility is too small to change a sum in
double precision. As we are about to see, that is most of them.

## The door's clips

Here are 36 clips like chapter 7's: 16 of office hours, 12 of the night rounds and 8 of the morning
rush. We start EM as badly as we can. The clips are dealt into three groups at random, so the three
models begin nearly alike.
"""

# %%
rounds = np.array([[0.9, 0.1, 0], [0.2, 0.8, 0], [1, 0, 0]])
rush = np.array([[0.7, 0.299, 0.001], [0.001, 0.7, 0.299], [0.03, 0.02, 0.95]])
sources = [SOURCE, replace(SOURCE, transition=rounds), replace(SOURCE, transition=rush)]

rng = np.random.default_rng(0)
truth = np.repeat([0, 1, 2], [16, 12, 8])
clips = [sample(sources[kind], rng.integers(200, 400), rng) for kind in truth]
prior = hmm.default_prior(np.concatenate(clips))


def dealt(seed):
    """Three groups of twelve, at random."""
    return np.random.default_rng(seed).permutation(36) % 3


start = hmm_mixture.from_groups(hmm_mixture.members(clips, dealt(0)), 3, 0, True, prior)
history = list(islice(hmm_mixture.steps(start, clips, prior), 13))
responsibilities = [hmm_mixture.e_step(step.model, clips)[0] for step in history]


def draw_round(k, axes):
    axes.imshow(responsibilities[k], "Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(3), range(1, 4))
    axes.set_yticks([7.5, 21.5, 31.5], ["office", "night", "rush"])
    axes.hlines([15.5, 27.5], -0.5, 2.5, color=style.VERMILION, linewidth=1)
    title = f"round {k}: ℓ = {history[k].log_likelihood:,.0f}"
    charts.label(axes, title, xlabel="component")


step_through(draw_round, range(13), shown=[0, 1, 2, 12], name="round", size=(2.3, 2.8))
assert np.diff([step.objective for step in history]).min() > -1e-6
assert (responsibilities[2].max(axis=1) > 0.99).mean() > 0.75
assert len(set(responsibilities[-1][truth != 1].argmax(axis=1))) == 1

# %% [markdown]
r"""
Each picture is the matrix $r_{nk}$, with a row for each clip; darker is nearer to 1. The objective
never falls, as EM promises. But look at how soon the greys vanish. A clip's log-likelihood is a sum
over some 300 frames, so a model that is better by a mere 0.02 nats a frame wins by 6 nats, or odds of
400 to 1. In chapter 2 a point could sit between two Gaussians for many rounds while they sorted
themselves out. Here nearly every clip commits at once, to whichever model happens to suit it. In this
run the first component took both office hours and the rush, and the second was left with next to
nothing. No later round can mend that.

## The start decides

That was a local optimum. Let us run EM to the end from three kinds of start:

- **random groups**, as above;
- **random sequences**: `hmm_mixture.initialise` fits a model to each of 15 random clips, and picks the
  three that together explain all the clips best;
- **spectral groups**, from chapter 7.

To make the task harder, we cut each clip to its first 100 frames.
"""

# %%
short = [clip[:100] for clip in clips]
STARTS = {
    "random groups": dealt,
    "random sequences": lambda seed: None,
    "spectral groups": lambda seed: cluster_sequences(short, 3, seed, n_clusters=3).labels,
}

figure, axes = style.new_figure(size=(6.5, 3.2))
ends = {}
for (name, labels), marker in zip(STARTS.items(), "xos", strict=True):
    fits = [hmm_mixture.fit(short, 3, 3, seed, labels=labels(seed)) for seed in range(8)]
    found = [hmm_mixture.classify(fit.model, short) for fit in fits]
    indices = [agreement.adjusted_rand_index(truth, each) for each in found]
    ends[name] = np.array([[fit.log_likelihood for fit in fits], indices])
    axes.plot(*ends[name], marker, alpha=0.7, markerfacecolor="none", label=name)
charts.label(axes, xlabel="final log-likelihood (nats)", ylabel="adjusted Rand index")
figure

# %% tags=["claims"]
likelihoods, agreements = np.hstack(list(ends.values()))
assert np.ptp(likelihoods) > 20 and agreements.min() < 0.7
assert agreements[likelihoods.argmax()] > 0.8

# %% [markdown]
r"""
Each mark is one run. Several random starts end tens of nats behind, with the groups badly wrong, so
the paper's worry is sound. There are two ways to get stuck: one component may take two kinds of clip,
and any one component may have a poor arrangement of its own states. But the runs with the highest
likelihood also have good groups, and the likelihood needs no true labels. So the usual cure works:
try several starts, and keep the best. `refimpl reproduce direct-learning` makes this comparison on
many draws, and [the manual](../docs/sequences.md) has the outcome.

## How many components?

Each further component costs a weight and a whole HMM. With three states and one feature that is
$1 + 2 + 6 + 6 = 15$ parameters. BIC charges $\frac{1}{2} \log N$ nats for each, where $N$ is the
number of independent draws from the model. Here a draw is a *clip*, so $N = 36$, and the price of a
component is 27 nats.
"""

# %%
show_source(hmm_mixture.select_by_bic)

selection = hmm_mixture.select_by_bic(clips, max_components=5, n_states=3)
figure, axes = style.new_figure(size=(5.5, 2.7))
axes.plot(range(1, 6), selection.bics - selection.bics.min(), marker="o")
axes.set_yscale("symlog", linthresh=10)
axes.set_xticks(range(1, 6))
charts.label(axes, xlabel="components", ylabel="BIC above the lowest (nats)")

assert len(selection.model.weights) == 3 and hmm_mixture.n_parameters(selection.model) == 44
assert agreement.accuracy(truth, hmm_mixture.classify(selection.model, clips)) == 1
quoted(15 / 2 * np.log(36), "27")
figure

# %% [markdown]
r"""
BIC finds the three kinds, and every clip is in the right one. Note the scale: a missing component
costs more than a spare one does.

## Settling the graph's count

The eigengap has a failing that BIC has not. Take two sources, each of which wanders slowly between two
states, and clips so short that one happens to be mostly in the first state and another mostly in the
second. Their own models differ, so the graph of each source is a long chain, and a chain is cheap to
cut anywhere.
"""

# %%
rng = np.random.default_rng(3)
source = np.repeat([0, 1], 100)
wandering = []
for kind in source:
    state = (rng.random(rng.integers(40, 80)) < 0.1).cumsum() + rng.integers(2)
    wandering.append(rng.normal(np.c_[4 * (state % 2), np.full(len(state), 6 * kind)]))
result = cluster_sequences(wandering, n_states=2)

figure, row = style.new_figure(1, 2, (8, 2.9), sharey=True)
means = np.array([clip.mean(axis=0) for clip in wandering])
stages = {"the eigengap's groups": result.steps.labels, "after merging": result.labels}
for axes, (title, labels) in zip(row, stages.items(), strict=True):
    axes.scatter(*means.T, s=12, color=[style.colour(label) for label in labels])
    charts.label(axes, title, xlabel="a clip's mean of feature 1")
row[0].set_ylabel("its mean of feature 2")

assert result.steps.labels.max() + 1 >= 4 and agreement.accuracy(source, result.labels) == 1
figure

# %% [markdown]
r"""
On the left the graph has cut each source into pieces. But one HMM explains all the pieces of a source
nearly as well as an HMM for each does, and costs far less. So the default preset takes the graph's
groups as a mixture, and merges the pair that lowers the BIC most, until no pair does. Then EM moves
any clips that the cuts had misplaced. Each method does what it is good at: the graph needs no start,
and the mixture knows what chance looks like. This step is not in the paper.
"""

# %%
show_source(merging.pairs_to_try, merging.steps)

# %% [markdown]
r"""
### A mixture of HMMs is itself an HMM

Why does `merging.pairs_to_try` refuse the pairs that are far apart? Put two transition matrices side
by side on the diagonal of a larger one, with zeros elsewhere, and let the start be $w_k \pi_k$. A path
can never cross from one block to the other, so this single HMM *is* the mixture. Hence a component
with states to spare can house two sources, and BIC, which counts only parameters, will be pleased.
Here are two sources that each need one state, and are six deviations apart.
"""

# %%
apart = [rng.normal(6 * kind, 1, (20, 1)) for kind in np.repeat([0, 1], 10)]
counts = [len(hmm_mixture.select_by_bic(apart, 3, n_states).model.weights) for n_states in (1, 2)]
print("Components chosen with 1 state each, and with 2:", counts)
print("Groups found by cluster_sequences with 2:", cluster_sequences(apart, 2).n_clusters)
assert counts == [2, 1] and cluster_sequences(apart, 2).n_clusters == 2

# %% [markdown]
r"""
As a density, the one component is as good as the two. As a count of behaviours it is wrong. BIC also
errs the other way on real data: no HMM is exactly right there, so with enough clips one more component
always pays. That is why the default lets BIC only merge groups, and never add them.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/mixture_of_hmms.py](solutions/mixture_of_hmms.py).
"""

# %% [markdown]
r"""
**1. On paper: longer clips.** The third clip of the coins had motion in 3 frames of 4. Find the second
coin's responsibility for a clip with motion in 30 frames of 40. What about 20 of 40?

<details><summary>Answer</summary>

Each frame with motion multiplies the odds by $0.8 / 0.2 = 4$, and each without divides them by 4. So
the odds are $4^{30 - 10}$, about $10^{12}$, and the responsibility is 1 to twelve places. For 20 of 40
it is exactly a half, although neither coin explains such a clip at all well. Responsibilities compare
the components with each other; they cannot say "none of these".

</details>
"""

# %% [markdown]
r"""
**2. The E-step.** `log_likelihoods[n, k]` is $\log P(X_n \mid \mathbf{B}_k)$, and may be −5,000. Return
the responsibilities.
"""


# %%
def responsibilities_of(weights, log_likelihoods):
    """Shape (N, K), from (K,) and (N, K)."""
    raise NotImplementedError


checks.responsibilities_of(responsibilities_of)

# %% [markdown]
r"""
**3. One component's moves.** `moves[n]` is $\sum_t \xi_t$ of clip $n$ under one component, and `r[n]` is
that component's responsibility for the clip. Return its new transition matrix.
"""


# %%
def new_transition(r, moves):
    """Shape (Q, Q), from (N,) and (N, Q, Q)."""
    raise NotImplementedError


checks.new_transition(new_transition)

# %% [markdown]
r"""
**4. The mixture as one HMM.** Build the start and the transition matrix of the single HMM that equals a
mixture. State $j$ of component $k$ becomes state $kQ + j$.
"""


# %%
def as_one_chain(weights, starts, transitions):
    """Shapes (KQ,) and (KQ, KQ), from (K,), (K, Q) and (K, Q, Q)."""
    raise NotImplementedError


checks.as_one_chain(as_one_chain)

# %% [markdown]
r"""
**5. A whole round.** Write one round of EM for a mixture of MOHMMs, with no prior.
[Its description](../docs/operations.md#hmm_mixture_step) gives the shapes. You may call
`learning.baum_welch.e_step` for the counts of one clip under one `hmm.HMM`, or use your own from chapter 6.
"""


# %%
def hmm_mixture_step(weights, starts, transitions, means, variances, sequences):
    """The log-likelihood and responsibilities, then the new values of the first five arguments."""
    raise NotImplementedError


checks.hmm_mixture_step(hmm_mixture_step)

# %% [markdown]
r"""
**6. Open: slow EM down.** The responsibilities harden too soon. Divide each log-likelihood by a
*temperature* before Bayes' rule, starting at about the length of a clip and falling to 1 over some
twenty rounds. Does that rescue the random groups?

<details><summary>Answer</summary>

This is deterministic annealing. A good answer compares final log-likelihoods over many seeds, at equal
cost: annealing needs forward-backward for every pair of clip and component, so set it against several
plain runs. Watch for two things. If the first temperature is too high, the components become identical,
and EM cannot part them again. And annealing does nothing for a poor arrangement of one component's
states.

</details>
"""

# %% [markdown]
r"""
## What to remember

- EM for a mixture of HMMs is Baum-Welch with each clip's counts weighted by its responsibility.
- Whole clips give nearly hard responsibilities, so the start matters more than it did for points.
- BIC, with $N$ the number of clips, is good at telling that two groups are one. It can be fooled by
  spare states, and by real data.

Chapter 14 will use the same counts to let the mixture go on learning. But so far the camera has been handed
its numbers, and chapter 10 starts again from pixels.

**Source.** Xiang and Gong, Eq. 14 and section VII, which proposes this algorithm.
"""
