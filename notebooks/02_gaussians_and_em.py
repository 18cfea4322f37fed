# %% [markdown]
r"""
# 2. Gaussians, k-means and EM

A camera looks down on a lobby. Each time it sees a person, it notes where on the floor they stand.
After a morning it has a few hundred points, and no labels: nobody has told it that there is a door,
a walkway and a notice board. In the afternoon it sees someone at a new point.

**Is that a normal place to be?** To answer, the camera needs a *density*: a function that is high
where people often are and low where they seldom are. This chapter fits one. On the way it meets
expectation-maximisation (EM), the algorithm behind nearly all the learning in this course.

Run the cells in order. Lines with `assert` or `quoted` check the text's claims against the
computation, and say nothing while they hold. The sightings are simulated.
"""

# %%
from itertools import islice, pairwise

import numpy as np

from refimpl.course.checks import gaussians_and_em as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import sightings
from refimpl.learning import em, gaussian, gmm, kmeans, prior, probability
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from refimpl.plots import charts, mixtures, style

np.set_printoptions(precision=3, suppress=True)
FLOOR_PLAN = {"xlim": (0, 11), "ylim": (0, 7), "xlabel": "east (m)", "ylabel": "north (m)"}
points, places = sightings(300, seed=0)  # (N, 2); the true places are only for checking

# %% [markdown]
r"""
## One Gaussian

In one dimension, the Gaussian with mean $\mu$ and variance $\sigma^2$ has the density

$$ \mathcal{N}(x \mid \mu, \sigma^2) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\Big(-\frac{(x - \mu)^2}{2\sigma^2}\Big). $$

Which Gaussian best describes $N$ values $x_1, \dots, x_N$? The principle of **maximum likelihood**
says: the one under which they are most probable. If they are independent their densities multiply,
and it is easier to work with the logarithm of that product, the **log-likelihood**:

$$ \ell = -\frac{N}{2} \log 2\pi\sigma^2 - \frac{1}{2\sigma^2} \sum_n (x_n - \mu)^2. $$

Setting $\partial\ell/\partial\mu = 0$ gives $\sum_n (x_n - \mu) = 0$, so $\mu$ is the average.
Setting $\partial\ell/\partial\sigma^2 = 0$ gives $\sigma^2 = \frac{1}{N} \sum_n (x_n - \mu)^2$.
Logarithms are natural throughout the course, and the unit of a log-likelihood is called the
**nat**.

A point with $D$ coordinates, or **features**, is a vector. The mean becomes a vector too, and the
variance becomes a $D \times D$ **covariance** matrix $\Sigma$, the average of
$(x_n - \mu)(x_n - \mu)^\top$. Its diagonal holds the variance of each feature, and the other
entries say how two features vary together. With $|\Sigma|$ for its determinant,

$$ \log \mathcal{N}(x \mid \mu, \Sigma) = -\tfrac{1}{2} \big[ D \log 2\pi + \log |\Sigma| + (x - \mu)^\top \Sigma^{-1} (x - \mu) \big]. $$

The last term is the squared **Mahalanobis distance**: how far $x$ is from the mean, counted in
standard deviations along that direction. The library finds it by factoring $\Sigma = L L^\top$, the
matrix version of a square root, so that $L^{-1}(x - \mu)$ plays the part of $(x - \mu)/\sigma$. It
evaluates $K$ Gaussians at $N$ points in one call. (`.mT` transposes the last two axes, and `...` in
a shape stands for any leading axes, which you can ignore.)
"""

# %%
show_source(gaussian.full_log_density)

single = gmm.fit(points, n_components=1).model
assert np.allclose(single.means[0], points.mean(axis=0))
assert np.allclose(single.covariances[0], np.cov(points.T, bias=True))

figure, axes = style.new_figure(size=(5, 3.2))
mixtures.draw_points(axes, points, None, title="A morning's sightings", **FLOOR_PLAN)
mixtures.draw_gaussians(axes, single)
figure

# %% [markdown]
r"""
The cross is the mean, and the ellipse joins the points at Mahalanobis distance 2. This is the best
single Gaussian, and it is a poor description: it is densest at the cross, between the groups, where
hardly anyone stands. We need one Gaussian per group, and so we must first find the groups.

## k-means: every point to its nearest centre

Take five positions along a wall: 0, 1, 4, 8, 9. We want $K = 2$ centres $c_k$ that make the
**inertia** small: the sum of squared distances from each point to its nearest centre. If we knew
the centres, grouping would be easy. If we knew the groups, the best centres would be their means.
We know neither, so guess, and alternate. From the bad guess (0, 1):

| Centres | Nearest to the first | Nearest to the second | Inertia | The groups' means |
|---|---|---|---|---|
| 0, 1 | 0 | 1, 4, 8, 9 | 122 | 0, 5.5 |
| 0, 5.5 | 0, 1 | 4, 8, 9 | 21.75 | 0.5, 7 |
| 0.5, 7 | 0, 1 | 4, 8, 9 | 14.5 | 0.5, 7 |

That is **Lloyd's algorithm**. Neither move can raise the inertia, and there are only finitely many
groupings, so it must stop. In the library it is a generator, which yields each row of this table.
The `weights` are all 1 here.
"""

# %%
show_source(kmeans.steps)

wall = np.array([[0.0], [1], [4], [8], [9]])
rows = list(kmeans.steps(wall, np.ones(5), centres=np.array([[0.0], [1]])))
assert [row.inertia for row in rows] == [122, 21.75, 14.5]
*_, better = kmeans.steps(wall, np.ones(5), centres=np.array([[0.0], [9]]))
quoted(better.inertia, "9.17")

# %% [markdown]
r"""
It stopped, but not at the best answer: the groups (0, 1, 4) and (8, 9) have inertia 9.17. Such a
resting place is a **local optimum**, and every algorithm in this chapter has them. The usual
defence is a good start. **k-means++** (`kmeans.plus_plus`) draws the centres from the points one at
a time, favouring each point by its squared distance from the centres so far, so that they start far
apart.

Here is the lobby, from a deliberately poor start. Crosses are centres, and each point has the
colour of its nearest one.
"""

# %%
guess = np.array([[3.0, 1.0], [4.0, 6.0], [5.0, 5.5]])
lloyd = list(kmeans.steps(points, np.ones(len(points)), guess))


def draw_lloyd(k, axes):
    title = f"step {k}: inertia {lloyd[k].inertia:.0f}"
    mixtures.draw_points(axes, points, lloyd[k].labels, title=title, **FLOOR_PLAN)
    mixtures.draw_centres(axes, lloyd[k].centres)


step_through(draw_lloyd, range(len(lloyd)), shown=[0, 1, 2, len(lloyd) - 1], size=(2.4, 2.1))
assert len(set(lloyd[-1].labels[places == 1])) > 1  # the walkway is split

# %% [markdown]
r"""
(If you are running the notebook, the slider under the strip shows every step.) The centres find the
three groups, but the west end of the long walkway is given away to the door. Plain distance knows
nothing of a group's shape. And we still have no density.

## A mixture of Gaussians

Imagine that each sighting is made in two stages. First choose a **component** $k$, with probability
$w_k$, its **weight**. Then draw the point from that component's Gaussian. The density is

$$ p(x) = \sum_{k=1}^{K} w_k \, \mathcal{N}(x \mid \mu_k, \Sigma_k), \qquad \ell = \sum_n \log p(x_n). $$

This is a **Gaussian mixture model** (GMM). Try to maximise $\ell$ as before and you are stuck: the
sum inside the logarithm ties all the parameters together, and there is no formula. But we are in
the same position as with k-means, and can take turns in the same way.

**E-step** (expectation). Given the model, Bayes' rule says how probable it is that component $k$
made point $n$. This is called its **responsibility** for the point:

$$ r_{nk} = \frac{w_k \, \mathcal{N}(x_n \mid \mu_k, \Sigma_k)}{p(x_n)}. $$

**M-step** (maximisation). Given the responsibilities, fit each Gaussian as we did at first, letting
point $n$ count as $r_{nk}$ of a point. The **mass** $N_k$ is then the component's number of points:

$$ N_k = \sum_n r_{nk}, \quad w_k = \frac{N_k}{N}, \quad \mu_k = \frac{1}{N_k} \sum_n r_{nk} x_n, \quad \Sigma_k = \frac{1}{N_k} \sum_n r_{nk} (x_n - \mu_k)(x_n - \mu_k)^\top. $$

### One round by hand

Take the points 0, 1 and 2, and two components with equal weights, variance 1, and means 0 and 2. At
$x = 0$ the two densities are in the ratio $e^0 : e^{-2}$, so the responsibilities are 0.881 and
0.119. The point 1 is shared equally, and the point 2 mirrors the point 0. The first component has
mass $0.881 + 0.5 + 0.119 = 1.5$, and its new mean is $(0 + 0.5 + 2 \times 0.119)/1.5 = 0.492$.

Here are the formulas as plain loops. They are slow, and they are the definition.
"""


# %%
def density(x, mean, covariance):
    distance = (x - mean) @ np.linalg.inv(covariance) @ (x - mean)
    return np.exp(-distance / 2) / np.sqrt(np.linalg.det(2 * np.pi * covariance))


def naive_round(model, points):
    components = list(zip(model.weights, model.means, model.covariances, strict=True))
    joint = np.array([[w * density(x, mean, cov) for w, mean, cov in components] for x in points])
    responsibilities = joint / joint.sum(axis=1, keepdims=True)
    means, covariances = [], []
    for r in responsibilities.T:
        mean = sum(r[n] * x for n, x in enumerate(points)) / r.sum()
        scatter = sum(r[n] * np.outer(x - mean, x - mean) for n, x in enumerate(points))
        means.append(mean)
        covariances.append(scatter / r.sum())
    new = gmm.GMM(responsibilities.mean(axis=0), np.array(means), np.array(covariances))
    return responsibilities, new


tiny = gmm.GMM(np.array([0.5, 0.5]), np.array([[0.0], [2.0]]), np.ones((2, 1, 1)))
responsibilities, moved = naive_round(tiny, np.array([[0.0], [1], [2]]))
print("responsibilities:", responsibilities, sep="\n")
print("new means:", moved.means.ravel())
quoted(responsibilities[0, 0], "0.881")
quoted(responsibilities[0, 1], "0.119")
quoted(moved.means[0, 0], "0.492")

# %% [markdown]
r"""
### Why a round can only help

Let $q_1, \dots, q_K$ be any positive numbers that sum to 1, and write $p(k, x)$ for
$w_k \mathcal{N}(x \mid \mu_k, \Sigma_k)$. The logarithm curves downwards, so the logarithm of an
average is at least the average of the logarithms (Jensen's inequality). For each point,

$$ \log p(x) = \log \sum_k q_k \frac{p(k, x)}{q_k} \;\ge\; \sum_k q_k \log \frac{p(k, x)}{q_k}. $$

The right side is a **lower bound** on the log-likelihood. If $q$ is the responsibilities, every
ratio $p(k, x)/q_k$ equals $p(x)$, and the two sides are equal. So the E-step lifts the bound until
it *touches* $\ell$. Now hold $q$ still and vary the model. In the bound the logarithm acts on each
Gaussian directly, so maximising it is the easy, weighted fit of the M-step. The M-step raises the
bound, and $\ell$ is never below the bound, so $\ell$ rises at least as much.

The picture shows this for the lobby's east coordinate, with only one mean free to move.
"""

# %%
east = points[:, :1]


def line_model(mean):
    return gmm.GMM(np.array([0.4, 0.6]), np.array([[2.0], [mean]]), np.array([[1.0], [2.0]]))


def bound(q, model):
    joint = np.log(model.weights) + gaussian.log_density(east, model.means, model.covariances)
    return (q * (joint - probability.log(q))).sum()


now, candidates = 11.0, np.linspace(4, 12, 81)
q, log_densities = gmm.e_step(line_model(now), east)
after = gmm.m_step(line_model(now), east, q, MAXIMUM_LIKELIHOOD).means[1, 0]
likelihoods = np.array([gmm.e_step(line_model(mean), east)[1].sum() for mean in candidates])
bounds = np.array([bound(q, line_model(mean)) for mean in candidates])
assert (bounds <= likelihoods + 1e-9).all()
assert np.isclose(bound(q, line_model(now)), log_densities.sum())

figure, axes = style.new_figure(size=(6.5, 2.9))
axes.plot(now, log_densities.sum(), "o", color=style.INK, label="E-step: the bound touches")
axes.plot(after, bound(q, line_model(after)), "^", color=style.INK, label="M-step: its peak")
curves = {"log-likelihood": likelihoods, "lower bound": bounds}
charts.draw_lines(axes, candidates, curves, xlabel="mean of the second component", ylabel="nats")
figure

# %% [markdown]
r"""
From the dot, the M-step jumps to the triangle, at the top of the dashed bound. The solid
log-likelihood above it has gained even more. The next E-step would draw a new bound that touches
there. EM needs no step size, and a fall in $\ell$ always means a bug.

## EM in the library

The library's two steps are the same formulas on whole arrays. The E-step stays in logarithms, since
far from every component the densities themselves round to 0 and the naive code divides 0 by 0;
`bayes` normalises safely. The M-step is the three formulas, with a matrix product `@` for each sum
over the points; `.mT` transposes. `divide` is plain division, except that a component with no points
keeps its old values. The `prior` is explained below, and does nothing yet.
"""

# %%
show_source(gmm.e_step, gmm.m_step, gmm.steps)

# %% [markdown]
r"""
Start from the same poor centres, with round Gaussians. Each point's colour is now a blend, mixed in
proportion to its responsibilities. The second panel is the log-likelihood so far.
"""

# %%
first = gmm.GMM(np.full(3, 1 / 3), guess, np.stack([np.eye(2)] * 3))
rounds = list(islice(gmm.steps(first, points, MAXIMUM_LIKELIHOOD), 11))
climb = np.array([step.log_likelihood for step in rounds])


def draw_round(k, plan, progress):
    model = rounds[k].model
    shares, _ = gmm.e_step(model, points)
    mixtures.draw_points(plan, points, shares, title=f"round {k}", **FLOOR_PLAN)
    mixtures.draw_gaussians(plan, model)
    charts.draw_lines(progress, range(len(climb)), {"": climb}, xlabel="round", ylabel="ℓ (nats)")
    progress.plot(k, climb[k], "o", color=style.INK)


step_through(draw_round, range(11), [0, 1, 3, 10], name="round", panels=2, size=(2.4, 2.0))

assert (np.diff(climb) > -1e-9).all()
assert climb[1] - climb[0] > (climb[-1] - climb[0]) / 2
assert (gmm.classify(rounds[-1].model, points) == np.array([1, 0, 2])[places]).mean() > 0.97

# %% [markdown]
r"""
The first round does most of the climbing. The later ones gain little on this scale, yet they
matter: the walkway's ellipse stretches along it and wins back the end that k-means gave away.

## Do the two agree?

Check the first five rounds against the plain loops. And since `steps` never ends, meet
`em.converge`, which takes steps until a round gains less than a tolerance, and says whether that
happened or it ran out of rounds. Its `history` holds the objective after each round.
"""

# %%
for before, following in pairwise(rounds[:6]):
    _, slow = naive_round(before.model, points)
    for name in ("weights", "means", "covariances"):
        assert np.allclose(getattr(slow, name), getattr(following.model, name), rtol=0, atol=1e-10)

for limit in (3, 200):
    fit = em.converge(gmm.steps(first, points, MAXIMUM_LIKELIHOOD), 1e-3, max_iterations=limit)
    print(f"{fit.stop_reason} after {fit.n_iterations} rounds, at ℓ = {fit.log_likelihood:.1f}")

# %% [markdown]
r"""
## Back to the question

`gmm.fit` does it all: it starts from k-means, runs EM, and stops. Call a point abnormal if its
density is below that of 99% of normal sightings. We set that threshold on *fresh* sightings,
because a model always flatters the points to which it was fitted.
"""

# %%
model = gmm.fit(points, n_components=3, seed=0).model
threshold = np.quantile(gmm.e_step(model, sightings(2000, seed=1)[0])[1], 0.01)
visitors = {"A": (9.0, 1.4), "B": (4.4, 4.2)}

grid = np.stack(np.meshgrid(np.linspace(0, 11, 150), np.linspace(0, 7, 100)), axis=-1)
figure, panels = style.new_figure(1, 2, (9, 3.1), sharey=True)
for axes, each, title in zip(panels, (single, model), ("One Gaussian", "Three"), strict=True):
    least = np.quantile(gmm.e_step(each, sightings(2000, seed=1)[0])[1], 0.01)
    normal = gmm.e_step(each, grid.reshape(-1, 2))[1].reshape(grid.shape[:2])
    axes.contourf(*grid.transpose(2, 0, 1), normal, [least, normal.max()], colors=[style.FAINT])
    mixtures.draw_points(axes, points, None, title=title, **FLOOR_PLAN)
    for name, place in visitors.items():
        axes.text(*place, name, color=style.ALARM, weight="bold", size=14, ha="center", va="center")

a, b = np.array(list(visitors.values()))
assert np.linalg.norm(a - single.means) > np.linalg.norm(b - single.means)
assert gmm.e_step(model, a[None])[1] > threshold > gmm.e_step(model, b[None])[1]
figure

# %% [markdown]
r"""
The shaded floor counts as normal. Visitor A is far from the average position but on the walkway.
Visitor B is in the middle of the room, where hardly anyone goes. Only the mixture notices B.

## How it fails

### Local optima, and labels that mean nothing

EM climbs the nearest hill. Start it 30 times with three sightings, chosen at random, as the means.
(`GMM.stack` joins the 30 models along a leading axis, so that one run of `steps` trains them all.)
"""

# %%
rng = np.random.default_rng(1)
starts = [
    gmm.GMM(first.weights, rng.choice(points, 3, replace=False), first.covariances)
    for _ in range(30)
]
gentle = Prior(floor=prior.variance_floor(points))
fits = [em.converge(gmm.steps(start, points, gentle), 1e-3, 200) for start in starts]
fits.sort(key=lambda fit: round(fit.log_likelihood))
best = [fit for fit in fits if fit.log_likelihood > fits[-1].log_likelihood - 1]
print(f"{len(best)} of {len(fits)} starts reach the best fit.")
order = [tuple(fit.model.means[:, 0].argsort()) for fit in best]
renamed = best[next(k for k in range(len(best)) if order[k] != order[0])]

figure, panels = style.new_figure(1, 3, (9, 2.4), sharey=True)
for axes, fit in zip(panels, (fits[0], best[0], renamed), strict=True):
    labels = gmm.classify(fit.model, points)
    mixtures.draw_points(axes, points, labels, title=f"ℓ = {fit.log_likelihood:.0f}", **FLOOR_PLAN)
    mixtures.draw_gaussians(axes, fit.model)
assert len(best) < len(fits)
figure

# %% [markdown]
r"""
The left fit is stuck. Its lower $\ell$ gives it away, so the remedy is to try several starts and
keep the best, as `gmm.fit` does. The other two fits are the same density in different colours.
Nothing fixes which component is number 0, which is known as **label switching**. Never compare or
average two fits by their component numbers.

### A Gaussian collapses

There is a worse trap: the best fit, by likelihood, is nonsense. Put a component on a single point
and shrink its variance. The density there is $1/\sqrt{2\pi\sigma^2}$, which grows without limit,
while another component looks after the remaining points. EM finds this whenever a component is left
alone with an outlier, or with a value that repeats. Here are 20 ordinary values and a stray one at
4.5. Watch the second component creep up on the stray and close round it.
"""

# %%
stray = np.append(np.random.default_rng(0).normal(size=20), 4.5)[:, None]
pair = gmm.GMM(np.array([0.5, 0.5]), np.array([[0.0], [3.0]]), np.ones((2, 1)))
for k, step in enumerate(islice(gmm.steps(pair, stray, MAXIMUM_LIKELIHOOD), 8)):
    mean, variance = step.model.means[1, 0], step.model.covariances[1, 0]
    print(f"round {k}: mean {mean:.2f}, variance {variance:.2g}, ℓ = {step.log_likelihood:.1f}")

remedies = {"floor": Prior(floor=0.05), "shrinkage": Prior(strength=2, variance=1.0)}
for name, remedy in remedies.items():
    fit = em.converge(gmm.steps(pair, stray, remedy), 1e-6, 200)
    print(f"with {name}: variance {fit.model.covariances[1, 0]:.2f}")

# %% [markdown]
r"""
The variance is racing to 0 and $\ell$ to infinity, for a model that has learnt nothing.

A `Prior` holds what we assume before seeing data, and it offers two remedies. A **floor** forbids
any variance below a limit. **Shrinkage** pretends that each component has also seen $s$ points (the
`strength`) of variance $V$, so that the estimate is $(\text{scatter} + sV)/(N_k + s)$. That hardly
moves a component with many points, and steadies one with few. With shrinkage, the quantity that EM
never lowers is $\ell$ plus a penalty, which the library calls the `objective`.

A fixed floor such as $10^{-6}$ is a trap of its own: negligible in millimetres, and enormous in
kilometres. The default floor of `gmm.fit` follows each feature's spread and rounding, so that units
do not matter:
"""

# %%
in_kilometres = gmm.fit(points / 1000, n_components=3, seed=0).model
for each, scale in ((model, 1), (in_kilometres, 1000)):
    print("variances to the east, in m²:", np.sort(each.covariances[:, 0, 0] * scale**2).round(2))

# %% [markdown]
r"""
## Exercises

Edit a cell and run it: its last line checks your function, and gives a hint if it is wrong. The
answers are in [solutions/gaussians_and_em.py](solutions/gaussians_and_em.py).

**1. Responsibilities, safely.** You are given
$\log w_k + \log \mathcal{N}(x_n \mid \mu_k, \Sigma_k)$ for every point and component. Return the
responsibilities, using only NumPy. They must also be right for a point so remote that all its
entries are near −2,000.
"""


# %%
def safe_responsibilities(log_joint):
    """(N, K) to (N, K)."""
    raise NotImplementedError


checks.safe_responsibilities(safe_responsibilities)

# %% [markdown]
r"""
**2. Code review.** This M-step, for one feature, reaches the right answer when it is run to
convergence on two well-separated groups. Yet it is not the M-step. Find its bug, and say why
convergence hides it.
"""


# %%
def reviewed_m_step(x, responsibilities, means):
    """From (N,), (N, K) and the present (K,) means, the new weights, means and variances."""
    mass = responsibilities.sum(axis=0)
    variances = (responsibilities * (x[:, None] - means) ** 2).sum(axis=0) / mass
    means = x @ responsibilities / mass
    return mass / len(x), means, variances


checks.reviewed_m_step(reviewed_m_step)

# %% [markdown]
r"""
**3. The mixture as a whole.** Given a mixture in one dimension, return the mean and the variance of
a point drawn from it. (After any M-step without a prior, these equal the data's. Can you see why?)
"""


# %%
def overall_moments(weights, means, variances):
    """Three (K,) arrays to a pair of numbers."""
    raise NotImplementedError


checks.overall_moments(overall_moments)

# %% [markdown]
r"""
## What to remember

- A density turns "is this normal?" into a number, and a mixture of Gaussians can follow many
  shapes.
- EM alternates between guessing what is hidden and fitting as if the guess were right. No round
  lowers its objective, but it may stop on a low hill.
- Maximum likelihood alone lets a variance collapse. Always fit with a floor or a prior.

We told the camera that there are three groups. In [chapter 3](03_bic.ipynb) it counts them itself.

**Sources.** EM is from Dempster, Laird and Rubin (1977), and k-means++ from Arthur and
Vassilvitskii (2007). The mixture's log-likelihood is Xiang and Gong's Eq. 10. They use mixtures
twice: to sort moving blobs into kinds of event (chapter 10), and to group behaviours (chapter 8).
"""
