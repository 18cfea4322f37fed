# %% [markdown]
r"""
# 7. From sequences to groups

The camera at the door has recorded 36 clips, at all hours. [Chapter 6](06_baum_welch.ipynb) could
fit one model to all of them, but it would describe an average day that never happens. Office hours,
the night guard's rounds and the morning rush are different kinds of normal, and each deserves a
model. Nobody has told the camera which clip is which, or how many kinds there are.

**How do you group things that you cannot subtract?** The clips differ in length, and even two of
one kind have their visitors at different moments, so k-means has no distance to work with and no
mean to take. We shall get there in three moves: likelihoods give a distance, distances give a
graph, and the graph's eigenvectors give each clip a point in a space where the groups are obvious.

One piece of linear algebra is needed. A vector $e$ is an **eigenvector** of a matrix $M$ if
$Me = \lambda e$, and the number $\lambda$ is its **eigenvalue**. A symmetric $N \times N$ matrix has
$N$ of them, at right angles to each other. We number them from the largest eigenvalue down.
"""

# %%
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from refimpl.clustering import (
    affinity,
    agreement,
    cluster_sequences,
    eigengap,
    self_tuning,
    spectral,
)
from refimpl.clustering.additions import modelling
from refimpl.course.checks import spectral_clustering as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import SOURCE
from refimpl.learning import hmm
from refimpl.plots import charts, mixtures, style, trellis
from refimpl.plots.clustering import draw_bars, draw_matrix
from synthetic.sequences import sample

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## Four clips by hand

Take the crudest camera again, which reports *still* or *motion*, and the crudest model, a coin that
says *motion* with chance $p$. Four clips have motion in 10%, 20%, 80% and 90% of their frames. Give
each clip $\mathbf{P}_i$ a model $\mathbf{B}_i$ of its own, by maximum likelihood: $p_i$ is just
that share.

Now **swap the models**. If two clips are of one kind, each should be probable under the other's
model. Xiang and Gong's Eq. 5 averages the two directions, and divides each by the clip's length
$T$, so that long clips do not look stranger than short ones. The result is the **affinity**:

$$ S_{ij} = \frac{1}{2} \left[ \frac{\log P(\mathbf{P}_j \mid \mathbf{B}_i)}{T_j} + \frac{\log P(\mathbf{P}_i \mid \mathbf{B}_j)}{T_i} \right]. $$

Under the first clip's coin, the second scores $0.2 \log 0.1 + 0.8 \log 0.9$ = −0.545 nats per
frame. The other way round it is $0.1 \log 0.2 + 0.9 \log 0.8$ = −0.362. So $S_{12}$ = −0.453.
"""

# %%
p = np.array([0.1, 0.2, 0.8, 0.9])
swapped = np.outer(np.log(p), p) + np.outer(np.log(1 - p), 1 - p)  # [model, clip]
coins = (swapped + swapped.T) / 2
print("S:", coins, "d:", affinity.distances(coins), sep="\n")

quoted(swapped[0, 1], "−0.545")
quoted(swapped[1, 0], "−0.362")
quoted(coins[0, 1], "−0.453")
quoted(affinity.distances(coins)[0, 1], "0.041")
assert coins[1, 0] > coins[1, 1]

# %% [markdown]
r"""
Look at the second row of $S$. Clip 2 has a higher affinity with clip 1 than with *itself*. That is
because $S$ mixes two things: how alike the clips are, and how predictable each is. To remove the
second, ask how much the two clips *lose* by swapping:

$$ d_{ij} = \frac{S_{ii} + S_{jj}}{2} - S_{ij}. $$

This **distance**, printed under $S$, is 0 from a clip to itself. It cannot be negative if each
model is the best for its own clip. It is 0.041 nats per frame within each pair, and at least twenty
times that across them. (It estimates the Kullback-Leibler divergence between the two sources,
averaged over both directions.)

## Thirty-six clips

Here are the door's clips. Each frame is a motion score, as in chapter 4. The three kinds have the
same states and differ in how they move between them: the guard never stops at the reader, and in
the rush there is nearly always someone at it. We keep the true kinds aside, to mark the result.
"""

# %%
KINDS = ["office hours", "night rounds", "morning rush"]
rounds = np.array([[0.9, 0.1, 0], [0.2, 0.8, 0], [1, 0, 0]])
rush = np.array([[0.7, 0.299, 0.001], [0.001, 0.7, 0.299], [0.03, 0.02, 0.95]])
sources = [SOURCE, replace(SOURCE, transition=rounds), replace(SOURCE, transition=rush)]


def record(sizes, lengths, seed):
    """So many clips of each kind, shuffled, and their true kinds."""
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(np.repeat(range(len(sizes)), sizes))
    return [sample(sources[kind], rng.integers(*lengths), rng) for kind in kinds], kinds


clips, truth = record([16, 12, 8], lengths=(200, 400), seed=0)

figure, grid = style.new_figure(2, 3, (9, 3.2), sharex=True, sharey=True)
for kind, column in enumerate(grid.T):
    for axes, n in zip(column, np.flatnonzero(truth == kind), strict=False):
        axes.plot(clips[n], color=style.colour(kind), linewidth=0.7)
    charts.label(column[0], KINDS[kind])
figure.supxlabel("frame", fontsize=10)
figure.supylabel("motion score", fontsize=10)
figure

# %% [markdown]
r"""
Two clips of each kind are shown. Each of the 36 now gets a three-state HMM in place of a coin. One
clip is very little to learn from, and these models are made to be tried on *other* clips, where a
narrow Gaussian or an impossible move would give a huge distance for no good reason. So
`modelling.CAUTIOUS` applies the pseudo-counts, variance floor and shrinkage of chapter 6.

The definition of $S$ is a double loop. The library scores many models on many clips in one forward
pass, with the batch axes of chapter 4. The folded cell checks that the two agree.
"""

# %%
show_source(affinity.likelihood_affinity, affinity.distances)

prior = modelling.CAUTIOUS.prior(clips)
models = modelling.CAUTIOUS.fit([[clip] for clip in clips], 3, prior, seed=0)
S = affinity.likelihood_affinity(models, clips)

# %% tags=["claims"]
for i, j in combinations(range(8), 2):
    there = hmm.log_likelihood(models[i], [clips[j]])[0] / len(clips[j])
    back = hmm.log_likelihood(models[j], [clips[i]])[0] / len(clips[i])
    assert abs(S[i, j] - (there + back) / 2) < 1e-10

# %% [markdown]
r"""
## From distances to a graph

Think of each clip as a node, joined to every other by an edge whose **weight** $W_{ij}$ is near 1
if they are close and near 0 if not. But how close is close? One group may be tight and another
loose, so no single scale suits both. Zelnik-Manor and Perona let each clip bring its own scale
$\sigma_i$, the distance to its 7th nearest neighbour:

$$ W_{ij} = \exp\left( -\frac{d_{ij}^2}{\sigma_i \sigma_j} \right), \qquad W_{ii} = 0. $$

This is **local scaling**. Two clips are strongly joined if they are close *by the standards of
both their neighbourhoods*.
"""

# %%
show_source(self_tuning.local_scales, self_tuning.locally_scaled)

distances = affinity.distances(S)
W = self_tuning.locally_scaled(distances)
by_kind = np.ix_(*2 * [np.argsort(truth, kind="stable")])

figure, row = style.new_figure(1, 3, (10, 2.9))
draw_matrix(row[0], distances, "d, as recorded")
draw_matrix(row[1], distances[by_kind], "d, sorted by true kind")
draw_matrix(row[2], W[by_kind], "W, sorted by true kind")
figure

# %% [markdown]
r"""
Each small square is a pair of clips. The camera has only the left picture. Sorting its rows and
columns by the true kinds shows three blocks of small distances on the diagonal, and on the right
local scaling has left little but those blocks. Clustering is the search for that order.

## The definition: try every cut

To split a graph into parts $A$ and $B$, we would like to cut little weight. That alone would snip
off one node, so we measure the cut against the size of each part. Let $L_{ii} = \sum_j W_{ij}$ be
the **degree** of node $i$, and let $a$ and $b$ be the sums of the degrees in $A$ and $B$. Shi and
Malik's **normalised cut** is

$$ \text{Ncut} = \text{cut} \cdot \left( \frac{1}{a} + \frac{1}{b} \right), \qquad \text{cut} = \sum_{i \in A, \, j \in B} W_{ij}. $$

Take two triangles with edges of weight 1, joined by one bridge of weight 0.1. Cutting the bridge
costs $0.1 \times (1/6.1 + 1/6.1)$ = 0.0328. Trying every split confirms that none is cheaper.
"""


# %%
def normalised_cut(weights, inside):
    cut = weights[inside][:, ~inside].sum()
    return cut * (1 / weights[inside].sum() + 1 / weights[~inside].sum())


def best_cut(weights):
    splits = [np.array([True, *rest]) for rest in product([False, True], repeat=len(weights) - 1)]
    return min(splits[:-1], key=lambda inside: normalised_cut(weights, inside))


triangles = np.kron(np.eye(2), 1 - np.eye(3))
triangles[2, 3] = triangles[3, 2] = 0.1
print(triangles, "With the first node:", best_cut(triangles), sep="\n")
quoted(normalised_cut(triangles, best_cut(triangles)), "0.0328")
quoted(2**35 / 1e9, "34")

# %% [markdown]
r"""
Six nodes have 31 splits. Our 36 clips have 34 billion, and that is for only two groups.

## Relax, and it becomes an eigenvector

Describe a split by a number at each node: $f_i = 1/a$ in $A$, and $f_i = -1/b$ in $B$. Only the cut
edges join different numbers, and across each the difference is $1/a + 1/b$. So

$$ \sum_{i<j} W_{ij} (f_i - f_j)^2 = \text{cut} \cdot \left( \tfrac{1}{a} + \tfrac{1}{b} \right)^2, \qquad
\sum_i L_{ii} f_i^2 = \tfrac{1}{a} + \tfrac{1}{b}, \qquad \sum_i L_{ii} f_i = 0. $$

The first sum over the second is Ncut. Multiplying out the square turns the first into
$f^\top L f - f^\top W f$, where $L$ is the diagonal matrix of degrees. Substitute $e = L^{1/2} f$:

$$ \text{Ncut} = 1 - \frac{e^\top \bar{W} e}{e^\top e}, \qquad \bar{W} = L^{-1/2} \, W L^{-1/2}. $$

$\bar{W}$ is the **normalised** matrix, Xiang and Gong's Eq. 7. So far nothing has changed. Now
*relax*: let $f$ take any values, not only two. Write $e$ as a sum of the eigenvectors of $\bar{W}$,
and the fraction becomes a weighted mean of their eigenvalues. The largest is $\lambda_1 = 1$, for
$e_1 \propto L^{1/2} \mathbf{1}$, where $\mathbf{1}$ is a vector of ones. That is a constant $f$,
and no split at all. Our third sum says that $e$ is at right angles to $e_1$. So the best choice
left is $e_2$, and

$$ \text{Ncut} \ge 1 - \lambda_2 \quad \text{for every split.} $$

To get a split back, cut $e_2$ where it changes sign. That is not guaranteed to be the best cut, so
we check it on random graphs that have two groups in them.
"""

# %%
show_source(spectral.normalise, spectral.largest)

values, vectors = spectral.largest(spectral.normalise(triangles), 3)
print("eigenvalues:", values, "\ne2:", vectors[:, 1] * np.sign(vectors[0, 1]))

rng, matches, slack = np.random.default_rng(0), 0, []
for _ in range(30):
    side = np.arange(8) < rng.integers(3, 6)
    upper = np.triu(rng.uniform(0.3, 1, (8, 8)) * np.where(side[:, None] == side, 1, 0.2), 1)
    graph = upper + upper.T
    relaxed, exact = spectral.largest(spectral.normalise(graph), 2), best_cut(graph)
    matches += agreement.accuracy(exact, relaxed.vectors[:, 1] > 0) == 1
    slack.append(normalised_cut(graph, exact) - (1 - relaxed.values[1]))
print(f"On {matches} of 30 graphs, the sign of e2 gives the best of the 127 splits.")
assert matches == 30 and min(slack) >= 0

# %% [markdown]
r"""
## How many groups? The eigengap

Suppose that $K$ groups have no edges between them. Then each group has its own copy of $e_1$: the
roots of the degrees on its nodes, and 0 elsewhere. So the eigenvalue 1 occurs $K$ times. A further
eigenvalue near 1 would mean a cheap cut *inside* a group, so if the groups are well knit, the next
is much lower. Weak edges between groups move the eigenvalues only a little. The count is therefore
the $k$ with the largest **eigengap**, $\lambda_k - \lambda_{k+1}$.

Now put those $K$ eigenvectors side by side, as the columns of an $N \times K$ matrix $X$, and read
it by *rows*. Row $n$ is a point that stands for clip $n$. In the ideal case it has just one element
that is not 0, in the column of its group. So the clips of a group all point the same way, at right
angles to the other groups. The length of a row says only how well connected the clip is, and
`unit_rows` discards it.
"""

# %%
values, vectors = spectral.largest(spectral.normalise(W), 8)
count = int(np.argmax(-np.diff(values))) + 1
X = vectors[:, :count]

figure, (left, right) = style.new_figure(1, 2, (8, 3))
draw_bars(left, values, np.arange(count), "")
charts.label(left, "three eigenvalues near 1, then a gap", ylabel="eigenvalue λ")
labels = {"xlabel": "element of e2", "ylabel": "element of e3", "aspect": "equal"}
mixtures.draw_points(right, X[:, 1:], truth, title="each clip as a point", **labels)
right.plot(0, 0, "+", color=style.INK)
trellis.name_states(figure, KINDS)

assert count == 3 and agreement.accuracy(truth, eigengap.ward_labels(X)) == 1
figure

# %% [markdown]
r"""
On the left, the gap follows the third eigenvalue. On the right are the rows of $X$, without $e_1$,
whose elements all have one sign. The clips have become 36 points on three rays from the origin (the
cross), and almost any method can finish the job. The library uses **Ward's method** on the unit
rows: start with every point alone, and keep merging the two groups whose union adds least to the
k-means cost, until $K$ remain. It needs no random start.

To mark the result we cannot compare labels directly, since the camera's group 0 may be our kind 2.
`agreement.contingency` counts the clips of each true kind (row) in each found group (column), and
`accuracy` pairs rows with columns in the best way. Its cousin, the **adjusted Rand index**, counts *pairs* of
clips. If the truth puts $a$ pairs together and the camera $b$, of which $c$ are the same pairs, then it is

$$ \frac{c - c_0}{(a + b)/2 - c_0}, \qquad c_0 = \frac{a \, b}{N (N - 1)/2}, $$

where $c_0$ is the overlap to be expected by chance. It is 1 for a match and about 0 for a guess.
`cluster_sequences` does everything so far in one call.
"""

# %%
found = cluster_sequences(clips, n_states=3)
print(agreement.contingency(truth, found.labels))
print("accuracy:", agreement.accuracy(truth, found.labels))
assert agreement.adjusted_rand_index(truth, found.labels) == 1

# %% [markdown]
r"""
## Another way to count: turn the eigenvectors

The rays in that picture do not lie along the axes. When eigenvalues are equal, or nearly so, any
rotation of their eigenvectors serves as well, and the solver returns an arbitrary one. Zelnik-Manor
and Perona's **self-tuning** method, which Andrade, Blunsden and Fisher use, undoes it. It looks for
the rotation $R$ that leaves each row of $Z = XR$ with a single large element, by minimising

$$ J = \sum_{i=1}^{N} \sum_{j=1}^{C} \frac{Z_{ij}^2}{\max_k Z_{ik}^2}, $$

where $C$ is the number of eigenvectors in use. A row along an axis, such as $(0, 3)$, costs 1. A
row between two axes, such as $(2, 2)$, costs 2. So $J \ge N$, with equality for a perfect alignment.

Any rotation can be built from turns in the plane of two axes. Take a unit row $z$ whose largest
element is $z_a$, on axis $a$; it costs $1/z_a^2$. Turning by a small angle $\theta$ in the plane of
axes $a$ and $b$ changes $z_a$ to $z_a \cos\theta + z_b \sin\theta$. Differentiating twice at
$\theta = 0$ gives the cost a slope of $-2 z_b / z_a^3$ and a curvature of
$2/z_a^2 + 6 z_b^2 / z_a^4$. Add these up over the rows, and step to the bottom of that parabola:
$\theta = -\text{slope} / \text{curvature}$.
"""

# %%
show_source(
    self_tuning.cost,
    self_tuning.givens_angles,
    self_tuning.rotation,
    self_tuning.improve,
    self_tuning.rotation_steps,
)

turns = list(self_tuning.rotation_steps(X))


def draw_turn(step, axes):
    rotated, cost = turns[step]
    axes.imshow(np.abs(spectral.unit_rows(rotated))[by_kind[1][0]], "Blues", aspect="auto", vmax=1)
    axes.set_xticks(range(count), range(1, count + 1))
    title = f"step {step}: J = {cost:.0f}"
    charts.label(axes, title, xlabel="column of Z", ylabel="clip, sorted by kind")


step_through(draw_turn, range(len(turns)), shown=[0, 1, 2, len(turns) - 1], size=(2.2, 2.6))
quoted(turns[-1].cost, "36")

# %% [markdown]
r"""
Each picture is $Z$, with a row for each clip; darker means a larger element. At first most clips
are spread over several columns. At the end each has one, which names its group, and $J$ has fallen
to 36, the number of clips.

To count the groups, do this for $C = 2, 3, \dots$ and compare the **quality**
$1 - (J/N - 1)/C$, which is 1 for a perfect alignment. With too many eigenvectors, the extra ones
vary within a group, and no rotation can align them. Too *few* can align perfectly, by lumping
groups together. So the rule is to take the largest $C$ whose quality is within 0.001 of the best.
"""

# %%
show_source(self_tuning.alignments, self_tuning.from_eigenvectors)

tuned = self_tuning.cluster(W, max_clusters=6)
for C, quality in zip(tuned.counts, tuned.qualities, strict=True):
    print(f"{C} groups: quality {quality:.3f}")
assert tuned.n_clusters == 3 and self_tuning.QUALITY_TOLERANCE == 0.001

# %% [markdown]
r"""
## How it fails

### There may be only one group

A single eigenvector is always perfectly aligned, so the rotation has to start from $C = 2$, and
must split the clips even if they are all of one kind. The eigengap can answer 1.
"""

# %%
alike, _ = record([24], lengths=(200, 400), seed=1)
one_kind = cluster_sequences(alike, n_states=3)
split = self_tuning.cluster(self_tuning.locally_scaled(affinity.distances(one_kind.affinity)), 6)
print("The eigengap finds", one_kind.n_clusters, "group.")
print("The rotation finds more:", split.n_clusters > 1)
assert one_kind.n_clusters == 1

# %% [markdown]
r"""
### A group may be smaller than the neighbourhood

If a group has only four members, the 7th neighbour of each is in *another* group. Its $\sigma$ is
then the distance between groups, and local scaling builds the very bridges that it should remove.
Here are 23 items on a line: a heap of 15, and two heaps of four that are fairly near each other.
"""

# %%
places = np.r_[np.linspace(0, 1, 15), np.linspace(6, 6.3, 4), np.linspace(8, 8.3, 4)]
apart = np.abs(places[:, None] - places)

figure, row = style.new_figure(1, 2, (7.5, 2.9))
for axes, rank in zip(row, (7, 2), strict=True):
    draw_matrix(axes, self_tuning.locally_scaled(apart, rank), f"W, scaled by neighbour {rank}")
    axes.set(xlabel="item", ylabel="item")
figure

# %% tags=["claims"]
blurred = eigengap.ward_labels(eigengap.spectrum_at(apart, 2, neighbour=7).vectors)
assert len(set(blurred[15:])) == 1
assert eigengap.NEIGHBOURS == (13, 9, 6, 4, 2)

# %% [markdown]
r"""
On the left the two small heaps, in the bottom corner, are joined, and come out as one
group. On the right they are apart, but the large heap has thinned into a chain, which is cheap to
cut anywhere. No rank is right for everything. So the default averages the gaps of ranks 13, 9, 6, 4
and 2. It also weights the $k$th gap by $\log(1 + k)$, since the first few are wide on real data
whatever its groups. It errs towards too many groups on purpose: [chapter 9](09_mixture_of_hmms.ipynb)
shows how a mixture of HMMs then merges those that are really one.
"""

# %%
show_source(eigengap.spectrum_at, eigengap.cluster)

# %% [markdown]
r"""
### Short clips flatter their own models

A model fits the accidents of its own clip, which raises $S_{ii}$ and so every distance. It gains
about half a nat for each parameter that way, however long the clip, so per frame the excess
shrinks as $1/T$. The default takes off part of it (`overfit.without_overfit`), and never lets
$\sigma$ fall below what clips of that length can resolve (`overfit.resolution`). But no correction
can supply what is not in the data.
"""

# %%
LENGTHS = np.array([20, 40, 80, 160, 320])
agreements = np.empty((len(LENGTHS), 3))
for (k, length), seed in product(enumerate(LENGTHS), range(3)):
    some, kinds = record([16, 12, 8], (length, length + 1), seed)
    agreements[k, seed] = agreement.adjusted_rand_index(kinds, cluster_sequences(some, 3).labels)

figure, axes = style.new_figure(size=(6, 2.6))
axes.semilogx(LENGTHS, agreements, "o", color=style.GREY, alpha=0.6)
axes.set_xticks(LENGTHS, LENGTHS)
axes.minorticks_off()
labels = {"xlabel": "frames in each clip", "ylabel": "adjusted Rand index"}
charts.draw_lines(axes, 1.0 * LENGTHS, {"mean of 3 recordings": agreements.mean(axis=1)}, **labels)
assert agreements[0].mean() < 0.5 and agreements[-1].mean() > 0.9
figure

# %% [markdown]
r"""
Each grey dot is one recording of 36 clips, and 1 is a perfect grouping. A clip of 20 frames may
hold no visitor at all, and then nothing can say which kind it is. The method still returns groups,
with no warning. Always look at some members of each.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/spectral_clustering.py](solutions/spectral_clustering.py).

Exercises 3 to 6 build the whole method, with nothing from `refimpl.clustering`.
"""

# %% [markdown]
r"""
**1. On paper: a worse cut.** In the two triangles, what is the normalised cut that takes off just one
corner, away from the bridge? What would the plain cut choose if the bridge had a weight of 2.5, and what
the normalised one?

<details><summary>Answer</summary>

The corner has degree 2, and the rest 10.2, so Ncut is $2 \times (1/2 + 1/10.2)$ = 1.196. Any single node
costs more than 1. With a bridge of 2.5 the plain cut takes off the corner, for 2. The normalised cut
still takes the bridge, for $2.5 \times 2 / 8.5$ = 0.588, against 1.133 for the corner.

</details>
"""

# %% tags=["claims"]
corner, heavy = np.arange(6) == 0, np.where(triangles == 0.1, 2.5, triangles)
quoted(normalised_cut(triangles, corner), "1.196")
quoted(normalised_cut(heavy, best_cut(heavy)), "0.588")
quoted(normalised_cut(heavy, corner), "1.133")

# %% [markdown]
r"""
**2. An eigenvector without a solver.** Return the eigenvector of eigenvalue 1 of the normalised
matrix, with length 1 and positive elements, from the weights alone. Then show on paper that
$\bar{W} e_1 = e_1$.
"""


# %%
def first_eigenvector(weights):
    """Shape (N,), from (N, N) weights."""
    raise NotImplementedError


checks.first_eigenvector(first_eigenvector)

# %% [markdown]
r"""
**3. From scores to distances.** `totals[i, j]` is $\log P(\mathbf{P}_j \mid \mathbf{B}_i)$, and `lengths[j]` is $T_j$.
Find the affinity $S$, and return the distances $d$.
"""


# %%
def distances_from_scores(totals, lengths):
    """From (N, N) and (N,), the (N, N) distances."""
    raise NotImplementedError


checks.distances_from_scores(distances_from_scores)

# %% [markdown]
r"""
**4. Local scaling.** Write Zelnik-Manor and Perona's weights $W$ from the distances. The neighbour of
rank 1 is the nearest *other* item.
"""


# %%
def locally_scaled_affinity(distances, neighbour):
    """Shape (N, N), with zeros on the diagonal."""
    raise NotImplementedError


checks.locally_scaled_affinity(locally_scaled_affinity)

# %% [markdown]
r"""
**5. The count.** Normalise the weights, and return the $k$ of the largest eigengap. Read what `np.linalg.eigh` says
about the order of its results.
"""


# %%
def count_by_eigengap(weights, most):
    """From (N, N) weights, a count from 1 to `most`."""
    raise NotImplementedError


checks.count_by_eigengap(count_by_eigengap)

# %% [markdown]
r"""
**6. The groups.** Finish the method: take the eigenvectors, scale each *row* to length 1, and group the rows, by k-means
or in any way that you like. Then put your last four functions in a chain, and cluster the door's clips from
`hmm.log_likelihood(models, clips)`.
"""


# %%
def groups_of(weights, n_groups):
    """From (N, N) weights, (N,) labels. Their numbering does not matter."""
    raise NotImplementedError


checks.groups_of(groups_of)

# %% [markdown]
r"""
**7. Open: a distance of your own.** `clustering.cluster_distances` groups items by any matrix of
distances. Try the distance between the clips' histograms of motion scores. Then make a fourth kind of
clip by playing office hours backwards. Which distance can tell it from the first kind?

<details><summary>Answer</summary>

Histograms can part the three kinds, which spend different shares of their time in each state. They
cannot see a reversal at all. The HMMs can, since office hours go round the three states in one direction
only. A good answer reports the adjusted Rand index over several recordings for both, and notes the
general lesson: try the order-blind baseline first, to learn whether order matters in your data.

</details>
"""

# %% [markdown]
r"""
## What to remember

- Sequences are alike if they lose little by swapping models.
- The cheapest normalised cut is hard to find, but its relaxation is an eigenvector.
- $K$ groups give $K$ eigenvalues near 1, and rows that point $K$ ways. The eigengap counts by the
  first fact, and the rotation by the second.

Xiang and Gong count in a third way, which is the main idea of their paper and the subject of
[chapter 8](08_eigenvector_relevance.ipynb).

**Sources.** Xiang and Gong, sections IV-A and IV-B; they apply Eq. 7 to $S$ itself, and the
distance $d$ is this library's departure. Shi and Malik, "Normalized cuts and image segmentation"
(2000). Zelnik-Manor and Perona, "Self-tuning spectral clustering" (2004), who find the angles by
gradient descent. Von Luxburg, "A tutorial on spectral clustering" (2007).
"""
