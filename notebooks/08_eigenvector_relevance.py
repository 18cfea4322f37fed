# %% [markdown]
r"""
# 8. Eigenvector relevance, and the 80 sequences

The camera has turned its clips into eigenvectors, and must decide how many kinds of behaviour it
has seen. [Chapter 7](07_spectral_clustering.ipynb) counted by the eigengap. [Chapter
3](03_bic.ipynb) offers a more general tool: treat each clip's row of eigenvector elements as a
point, fit Gaussian mixtures of every size, and let BIC choose. There is a circle in that plan.
$K$ groups need about $K$ eigenvectors, and $K$ is what we do not know. Take plenty to be safe, and
most of them will be noise.

**Can an eigenvector tell us, by itself, whether it is worth keeping?** Xiang and Gong's answer is
the main idea of their paper. We shall build it, repeat the experiment that they test it on, and
then see what the paper leaves unsaid. You need EM from chapter 2, and chapters 3 and 7.
"""

# %%
from itertools import islice

import numpy as np
from scipy.stats import norm

from refimpl.clustering import (
    DEFAULT,
    PUBLISHED,
    agreement,
    alternatives,
    cluster_sequences,
    pipeline,
    relevance,
    spectral,
)
from refimpl.course.checks import eigenvector_relevance as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.plots import charts, style
from refimpl.plots.clustering import draw_bars, draw_count, draw_matrix
from synthetic.sequences import SETTINGS, draw

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## The 80 sequences

The paper's test, its Fig. 4, needs no video. Make four MOHMMs at random (chapter 6's HMMs, in which
each feature has its own Gaussian), each with four states and four features. Draw 20 sequences of
200 to 600 frames from each, shuffle them, and forget where they came from. Think of four kinds of
visitor to the door, seen through four numbers a frame.

As in chapter 7, each of the $N = 80$ sequences gets a model, and swapping models gives the affinity
$S$. The paper then normalises $S$ itself, with no distances or local scaling, to get $\bar{S}$. It
supposes that a group has five members or more on average, so that there are at most
$K_m = N/5 = 16$, and takes the 16 eigenvectors whose eigenvalues are largest in magnitude.
"""

# %%
sequences, truth, _ = draw(seed=1000)
compared = pipeline.compare(sequences, n_states=4, seed=0, settings=PUBLISHED)
S = compared.affinity
values, vectors = spectral.largest_in_magnitude(spectral.normalise(S), 16)
elements = relevance.standardise(vectors)  # (16, 80), each with mean 0 and variance 1

figure, grid = style.new_figure(2, 4, (9.5, 3.8), sharey=True)
for axes, k in zip(grid.flat, [0, 1, 2, 3, 4, 5, 6, 15], strict=True):
    heaps = [elements[k, truth == kind] for kind in range(4)]
    axes.hist(heaps, 24, stacked=True, color=style.COLOURS[:4])
    charts.label(axes, f"e{k + 1}: |λ| = {abs(values[k]):.3f}")
figure.supxlabel("element of the eigenvector, standardised", fontsize=10)
figure.supylabel("sequences", fontsize=10)
figure

# %% [markdown]
r"""
Each panel is a histogram of one eigenvector's 80 elements, one for each sequence. The colours are
the true sources, which the camera cannot see. But cover the colours, and you can still tell the
useful eigenvectors from the rest: $e_2$, $e_3$ and $e_4$ have *separate heaps*, and from $e_5$ on
there is one heap round 0. ($e_1$ reflects only the sums of the rows of $S$, as in chapter 7, and
says little.)

## Why not use them all?

Because BIC charges for every dimension. A Gaussian in $D$ dimensions has $D$ means, $D(D+1)/2$
covariances and a weight, and BIC (the paper's Eq. 11) charges $\frac{1}{2} \log N$ nats for each.
With $D = 4$, one more group costs 15 parameters, or 33 nats. With $D = 16$ it costs 153 parameters,
or 335 nats, and the twelve dimensions of noise do nothing to earn that back.

`spectral.choose_by_bic` fits mixtures of 1 to $K_m$ Gaussians to the rows that it is given. Here it
is, stopped at 8 to save time, on all 16 eigenvectors, and on just the first four. Lower is better.
"""

# %%
show_source(spectral.fit_from, spectral.choose_by_bic)

figure, row = style.new_figure(1, 2, (8, 2.7))
chosen = {}
for axes, D in zip(row, (16, 4), strict=True):
    bics = spectral.choose_by_bic(vectors[:, :D], max_clusters=8).bics
    count = alternatives.Count(bics.argmin() + 1, np.arange(1, 9), bics)
    draw_count(axes, count, f"With {D} eigenvectors, the choice")
    axes.set_ylabel("BIC (nats)")
    chosen[D] = count.n_clusters

assert chosen[16] < chosen[4] == 4
quoted((4 + 4 * 5 / 2 + 1) * np.log(80) / 2, "33")
quoted((16 + 16 * 17 / 2 + 1) * np.log(80) / 2, "335")
figure

# %% [markdown]
r"""
All the information on the right is there on the left too, and yet the left gets the count wrong.
We need to do by calculation what we just did by eye.

## One heap or two?

Stage a contest between two accounts of an eigenvector's elements $e_1, \dots, e_N$. (For this
section, $e_n$ is the $n$th element of one eigenvector.) The first says that they are one heap: a
single Gaussian with their own mean and variance, which after standardising is $\mathcal{N}(0, 1)$.
The second says that they are two heaps. Mix the accounts, with a weight $R$ on the second:

$$ p(e) = (1 - R) \underbrace{\mathcal{N}(e \mid 0, 1)}_{\text{one heap}} + R \underbrace{\left[ w \, \mathcal{N}(e \mid \mu_2, \sigma_2^2) + (1 - w) \, \mathcal{N}(e \mid \mu_3, \sigma_3^2) \right]}_{\text{two heaps}}. $$

Here $\mathcal{N}(e \mid \mu, \sigma^2)$ is a Gaussian density. The two heaps are Gaussians number 2
and 3, and $w$ is the share of the first of them. Fit everything except the single Gaussian by
maximum likelihood. The fitted $R$ is the **relevance**: the share of the elements that prefer the
second account. An eigenvector is kept if $R \ge 0.5$ (Eq. 12 and 13). Two heaps are enough even if
there are really four, since they only have to beat one.

### By hand

Let the elements be $-1, -1, 1, 1$. Start with $R = w = 0.5$, and two heaps at $\pm 1$ with
deviation 0.5. At $e = 1$, the single Gaussian has density 0.242. The heap at 1 has density 0.798
and the other has next to none, so the pair has half of that, 0.399. By Bayes' rule, the chance that
this element came from the pair is

$$ \frac{0.5 \times 0.399}{0.5 \times 0.242 + 0.5 \times 0.399} = 0.623. $$

The other three elements give the same, by symmetry. As in chapter 2, EM's new weight is the mean of
these chances, so $R$ rises from 0.5 to 0.623.

### In general

The model is a mixture of three Gaussians with weights $1 - R$, $Rw$ and $R(1 - w)$. The E-step is
the usual one, and gives each element its responsibilities $r_{n1}, r_{n2}, r_{n3}$. The M-step
maximises a sum with a separate term for each Gaussian, so holding one still changes nothing for the
others. They take their weighted means and variances, and

$$ R = 1 - \frac{1}{N} \sum_n r_{n1}, \qquad w = \frac{\sum_n r_{n2}}{\sum_n (r_{n2} + r_{n3})}. $$

The code below is these formulas, with `h` for the responsibilities. Holding the first Gaussian is
the whole point. If it were free, it would settle on a heap of its own, and $R$ would be no more than
the size of the other two.
"""

# %%
show_source(
    relevance.Parameters, relevance.log_pair, relevance.e_step, relevance.m_step, relevance.steps
)

four = np.array([-1.0, -1, 1, 1])
halves = np.array([0.5, 0.5])
guess = relevance.Parameters(np.array(0.5), halves, np.array([-1.0, 1]), np.array([0.25, 0.25]))
by_hand = [model.relevance for model in islice(relevance.steps(guess, four), 5)]
print("R at each step:", np.array(by_hand))

quoted(by_hand[1], "0.623")
quoted(norm.pdf(1), "0.242")
quoted(norm.pdf(1, 1, 0.5), "0.798")
quoted(norm.pdf(1, [-1, 1], 0.5).mean(), "0.399")

# %% [markdown]
r"""
Now watch the contest on two of our eigenvectors, $e_2$ above and $e_7$ below. To be fair to both,
they start from the same guess, with $R = 0.3$. The solid curve is the first term of $p(e)$ and the
dashed curve is the second, so the area under the dashed curve is $R$.
"""

# %%
start = guess._replace(relevance=np.array(0.3), variances=halves)
contests = {k: list(islice(relevance.steps(start, elements[k]), 51)) for k in (1, 6)}
axis = np.linspace(-3.5, 3.5, 400)


def terms(model, x):
    """The weighted density of the one heap, and of the two, at each x."""
    pair = norm.pdf(x[:, None], model.means, model.variances**0.5) @ model.weights
    return (1 - model.relevance) * norm.pdf(x), model.relevance * pair


def draw_contest(step, *panels):
    for axes, (k, models) in zip(panels, contests.items(), strict=True):
        axes.hist(elements[k], 28, range=(-3.5, 3.5), density=True, color=style.FAINT)
        curves = dict(zip(["one heap", "two heaps"], terms(models[step], axis), strict=True))
        title = f"e{k + 1}, step {step}: R = {models[step].relevance:.2f}"
        labels = {"xlabel": "element", "ylabel": "density", "ylim": (0, 2.1)}
        charts.draw_lines(axes, axis, curves, title=title, **labels)


step_through(draw_contest, range(51), shown=[0, 3, 10, 50], panels=2, size=(2.4, 2.1))
assert contests[1][-1].relevance > 0.9 > 0.5 > contests[6][-1].relevance

# %% [markdown]
r"""
Above, the single Gaussian wastes its probability on the empty ground between the heaps, and soon
has no weight left. Below it is about right already. The pair finds only small bumps to explain, and
$R$ is still under a half after 50 steps.

### Does EM find the best R?

The definition of $R$ is that it maximises the likelihood. So let EM run until it stops moving, keep
its heaps, try every $R$ from 0 to 1 in steps of 0.001, and see which is best. We do so for $e_2$,
$e_{16}$ and $e_7$.
"""

# %%
trials, ends = np.linspace(0, 1, 1001)[:, None], []
for k in (1, 15, 6):
    model = next(islice(relevance.steps(start, elements[k]), 4000, None))
    one, two = norm.pdf(elements[k]), terms(model, elements[k])[1]
    R = model.relevance
    log_likelihoods = np.log((1 - trials) * one + trials * two / R).sum(axis=1)
    searched = trials[log_likelihoods.argmax(), 0]
    print(f"e{k + 1}: EM gives R = {R:.2f}, and the search {searched:.2f}")
    ends.append((R, searched))
assert np.ptp(ends, axis=1).max() < 0.001 and min(ends[0] + ends[2]) > 0.99

# %% [markdown]
r"""
They agree, but look at the last line. Given 4,000 steps, even $e_7$ comes out as wholly relevant.
Keep that in mind: we shall come back to it.

## The whole method

EM needs a start, and the paper uses it to bring in a hint: an eigenvector with a large eigenvalue
is more likely to matter. It rescales the eigenvalues to run from 1 down to 0, and starts each $R$
there, at $(|\lambda_k| - |\lambda_{K_m}|) / (|\lambda_1| - |\lambda_{K_m}|)$. The two heaps start at random, several times over, and the best pair is kept. Then come the
threshold and BIC.
"""

# %%
show_source(relevance.initialise, relevance.learn, relevance.cluster)

steps = relevance.cluster(S, max_clusters=16, seed=0)
order = np.argsort(steps.labels, kind="stable")

figure, row = style.new_figure(1, 3, (10, 2.9))
draw_bars(row[0], steps.relevance, steps.kept, "Relevance, R")
row[0].axhline(relevance.LEAST_RELEVANCE, color=style.INK, linewidth=0.9, linestyle="--")
draw_matrix(row[1], S, "S, as drawn")
draw_matrix(row[2], S[np.ix_(order, order)], "S, sorted by found group")

assert steps.kept.tolist() == [0, 1, 2, 3] and agreement.accuracy(truth, steps.labels) == 1
figure

# %% [markdown]
r"""
The first four eigenvectors pass the dashed threshold, BIC finds four groups in them, and all 80
sequences are in the right one. Sorting $S$ by those groups brings out its blocks. This is the
paper's result.

## The three rivals

The paper sets its method beside three other ways of counting, each given all 16 eigenvectors, and
reports that they find 2, 5 and 3 groups. We have met the first and the last: BIC on everything, and
the rotation of chapter 7, whose cost is shown here as 1 minus the quality.

The other is Porikli and Haga's **validity score**. Take the first $k$ eigenvectors, and for each
pair of sequences find the cosine of the angle between their rows. Ideally it is 1 within a group
and 0 between groups. Link the pairs whose cosine is high, and call each linked set a cluster. Then
give each sequence its mean cosine with the members of its cluster, and add these up. The total is
$N$ if all clusters are perfectly tight, and the $k$ with the highest total wins.
"""

# %%
show_source(alternatives.validity)

figure, row = style.new_figure(1, 3, (10.5, 2.7))
rivals = {name: count(vectors) for name, count in alternatives.ALTERNATIVES.items()}
units = ["BIC (lowest wins)", "score (highest wins)", "cost (lowest wins)"]
for axes, (name, count), unit in zip(row, rivals.items(), units, strict=True):
    draw_count(axes, count, name)
    charts.label(axes, axes.get_title(), ylabel=unit)
assert [count.n_clusters for count in rivals.values()] == [2, 4, 4]
figure

# %% [markdown]
r"""
BIC on all eigenvectors finds 2, just as in the paper. But both the others find 4, so that part of
the paper's figure **does not reproduce** here. One draw settles little either way, and
[the manual](../docs/sequences.md) repeats the experiment on a hundred, with the same outcome in
most. Bear in mind that the paper does not say how its random models were drawn, and that our
validity score is a reconstruction.

## How it fails, and what the paper leaves out

### Eq. 7 takes the root of a negative number

Chapter 7's argument needs weights that are never negative. But $S$ holds log-likelihoods, and here
every one of its rows has a negative sum. The published preset takes the root of the *magnitude*.
That works while all the sums have one sign: $\bar{S}$ then has a leading eigenvalue of 1 or −1,
which is why eigenvalues are ranked by magnitude.

But the signs are an accident of units. Multiply all four features by $u$, and each density is
divided by $u^4$, so every $S_{ij}$ falls by $4 \log u$. Nothing about the behaviour has changed.
Let us try a few values.
"""

# %%
assert (S.sum(axis=1) < 0).all() and np.isclose(values[0], -1)

print("   u   rows with a positive sum   published   default")
outcomes = []
for u in (10, 1, 0.58, 0.55, 0.1):
    rescaled = S - 4 * np.log(u)
    in_other_units = compared._replace(affinity=rescaled)
    found = [pipeline.group(in_other_units, 0, preset)[0] for preset in (PUBLISHED, DEFAULT)]
    outcomes.append([agreement.accuracy(truth, labels) == 1 for labels in found])
    words = (f"{'right' if right else 'WRONG':>11}" for right in outcomes[-1])
    print(f"{u:5} {(rescaled.sum(axis=1) > 0).sum():14} {'':7}", *words)
assert outcomes == [[True, True]] * 2 + [[False, True]] * 2 + [[True, True]]

# %% [markdown]
r"""
When the sums straddle 0, a few are tiny, Eq. 7 divides by them, and those few sequences take over
the eigenvectors. A mere change of units has turned a perfect answer into a wrong one. The default
preset is immune because its distance
$d_{ij} = (S_{ii} + S_{jj})/2 - S_{ij}$ cancels any constant.

### The contest is not fair

Two heaps can imitate one: put both on $\mathcal{N}(0, 1)$. So the pair can never do worse than the
single Gaussian, and on a finite sample it can always do slightly better, by fitting the accidents.
That is what happened to $e_7$. What keeps $R$ low on noise
is that EM *starts* low and moves slowly. Here are 200 "eigenvectors" of pure Gaussian noise.
"""

# %%
noise = relevance.standardise(np.random.default_rng(0).normal(size=(80, 200)))
kept_shares = {}
for first in (0.6, 0.4, 0.1):
    run = relevance.steps(relevance.initialise(noise, np.full(200, first), 1, seed=0), noise)
    history = np.array([model.relevance[0] for model in islice(run, 501)])
    kept_shares[f"starting from R = {first}"] = (history >= 0.5).mean(axis=1)

figure, axes = style.new_figure(size=(6.5, 2.9))
labels = {"xlabel": "step of EM", "ylabel": "share of noise vectors kept", "ylim": (0, 1.02)}
charts.draw_lines(axes, np.arange(501), kept_shares, **labels)
axes.axvline(relevance.N_ITERATIONS, color=style.GREY, linewidth=0.8)

high, middle, low = kept_shares.values()
assert relevance.N_ITERATIONS == 50 and high[50] > 0.2 > 0.05 > low[50]
assert low[500] > low[50] and middle[500] > middle[50]
figure

# %% [markdown]
r"""
All three curves should lie at 0. Instead, the verdict on noise depends on where $R$ started, and
the longer EM runs, the more noise gets in. So the eigenvalue is more than a hint: it
does much of the work. The paper gives no rule for stopping, and the library stops after 50 steps,
at the vertical line.

The extreme starts are worse still. With $R = 0$ the pair is given no responsibility, so $R$ stays 0
for ever, and likewise for $R = 1$. The first eigenvector is always kept and the last always
dropped, whatever is in them.

### Collapse, and a single group

As in chapter 2, one of the free Gaussians can shrink on to a single element and make the likelihood
infinite. The library holds their variances above 0.01; the paper does not mention it. And when all
the sequences come from *one* source, there is no large eigenvalue to set the noise apart.
"""

# %%
assert relevance.VARIANCE_FLOOR == 0.01
alike = draw(SETTINGS["one class"], seed=1000).sequences
counts = [cluster_sequences(alike, 4, 0, preset).n_clusters for preset in (PUBLISHED, DEFAULT)]
print("80 sequences from one source.")
print("The published method finds more than one group:", counts[0] > 1)
print("The default finds:", counts[1])
assert counts[0] > 1 and counts[1] == 1

# %% [markdown]
r"""
These are the reasons why `cluster_sequences` uses chapter 7's method unless you ask for
`PUBLISHED`. The idea of this chapter is still a good one, and applies well beyond eigenvectors:
*judge a feature by whether it has more than one heap.*

### If you read the paper beside this

| It says | Read |
|---|---|
| $\sigma_{k1}, \sigma_{k2}, \sigma_{k3}$ | Variances, not deviations |
| EM is used for $\theta^1$, the single Gaussian | For $\theta^2$, the pair, and for $R$ |
| $\frac{1}{5}N < K < K_m$ is too sparse | That range is empty, since $K_m = \frac{1}{5}N$. More than $N/5$ groups is meant. |
| $\mathbf{Y}$ in Eq. 11 | $\mathbf{D}_e$, the rows of the eigenvectors |
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/eigenvector_relevance.py](solutions/eigenvector_relevance.py).
"""

# %% [markdown]
r"""
**1. On paper: the second round.** In the example by hand, each heap is left with two equal elements, so
its variance falls to the floor of 0.01. Starting from $R$ = 0.623, find the next $R$.

<details><summary>Answer</summary>

A heap now has the density $1 / \sqrt{2 \pi \times 0.01}$ = 3.99 at its elements, and the pair half of
that. So $R = 0.623 \times 1.99 / (0.377 \times 0.242 + 0.623 \times 1.99)$ = 0.93. Once the heaps have
narrowed, the contest is soon over.

</details>
"""

# %% tags=["claims"]
quoted(by_hand[2], "0.93")

# %% [markdown]
r"""
**2. The update of R.** `one[n]` and `two[n]` are the densities of element $n$ under the single
Gaussian and under the pair, without the weights $1 - R$ and $R$. Return the next $R$. What does
your formula give when the two accounts are equally good everywhere, and how does that explain the
slow curves above?
"""


# %%
def next_relevance(R, one, two):
    """A number from 0 to 1."""
    raise NotImplementedError


checks.next_relevance(next_relevance)

# %% [markdown]
r"""
**3. The price of a group.** Return the nats that BIC charges for one more Gaussian, with a full
covariance. Use it to find how the price grows with $N$ if all $N/5$ eigenvectors are used. The gain
from a true group grows only in proportion to $N$. Would more footage cure the undercounting?
"""


# %%
def price_of_a_group(n_sequences, n_eigenvectors):
    """In nats."""
    raise NotImplementedError


checks.price_of_a_group(price_of_a_group)

# %% [markdown]
r"""
**4. A whole round.** Write the E-step and the M-step. The three `weights` are $1 - R$, $Rw$ and
$R(1 - w)$. Keep the first Gaussian at $\mathcal{N}(0, 1)$, and let no variance fall below 0.01.
"""


# %%
def relevance_step(weights, means, variances, elements):
    """The new weights, means and variances, each of shape (3,)."""
    raise NotImplementedError


checks.relevance_step(relevance_step)

# %% [markdown]
r"""
**5. Code review.** This should give each eigenvector its starting $R$, from eigenvalues that are in
the paper's order. It passed a test on the graph weights of chapter 7. On our $\bar{S}$, the method
then threw away $e_1$, which should be impossible. Why?
"""


# %%
def reviewed_starts(values):
    return (values - values.min()) / (values.max() - values.min())


checks.reviewed_starts(reviewed_starts)

# %% [markdown]
r"""
**6. Open: a fairer contest.** Fit one Gaussian and two to an eigenvector's elements, and keep it if BIC
prefers two. Does that mend the failures above? What does it lose?

<details><summary>Answer</summary>

It needs no starting $R$ and no early stop, since BIC charges the pair for its three further parameters.
A good answer tries it on the 200 noise vectors and on the single source, where little should be kept,
and on a small group, which is a heap of only a few elements. It should notice that a skewed heap or one
outlier also prefers two Gaussians, and that Eq. 7's trouble with units comes earlier, and remains.

</details>
"""

# %% [markdown]
r"""
## What to remember

- BIC pays for every dimension, so dimensions of noise make it undercount.
- An eigenvector's relevance is the weight of "two heaps" in a contest with a fixed "one heap".
- The published method clusters the 80 sequences perfectly, but depends on the features' units, on
  where EM starts and on when it stops. Test a method on data with *no* structure, too.

Chapter 9 asks whether we needed the graph at all.

**Source.** Xiang and Gong, sections IV-B to IV-D: Eq. 7 to 13 and Fig. 4.
"""
