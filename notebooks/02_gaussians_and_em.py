# %% [markdown]
r"""
# 2. Gaussians, k-means and EM

A camera looks down on a lobby. Each time it sees a person, it notes where on the floor they stand.
After a morning it has a few hundred points, and no labels: nobody has told it that there is a door,
a walkway and a notice board. In the afternoon it sees someone at a new point.

**Is that a normal place to be?** To answer, the camera needs a *density*: a function that is high
where people often are and low where they seldom are. This chapter fits one. On the way it meets
expectation-maximisation (EM), the algorithm behind nearly all the learning in this course.

Run the cells in order. The folded ones check the text's claims against the computation, and you need
not open them. The sightings are simulated.
"""

# %%
from itertools import islice, pairwise

import numpy as np
from scipy.special import rel_entr, xlogy
from scipy.stats import norm

from refimpl.course.checks import gaussians_and_em as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import sightings
from refimpl.learning import em, gaussian, gmm, kmeans, prior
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

# %% tags=["claims"]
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
## Why EM works

We have only argued that the two steps are sensible. This section shows that both climb one and the
same function, and that the M-step's formulas are its exact peak.

### A lower bound, and its gap

Write $p(k, x)$ for $w_k \mathcal{N}(x \mid \mu_k, \Sigma_k)$, so that the responsibility is
$r_k = p(k, x)/p(x)$. Let $q_1, \dots, q_K$ be *any* guess at which component made the point: numbers
that are not negative and sum to 1. Since $\log p(x) = \log p(k, x) - \log r_k$ for every $k$, we may
average the right side over $q$, and then add and subtract $\sum_k q_k \log q_k$:

$$ \log p(x) = \underbrace{\sum_k q_k \log \frac{p(k, x)}{q_k}}_{\text{bound}} + \underbrace{\sum_k q_k \log \frac{q_k}{r_k}}_{\text{gap}}. $$

The gap is the **Kullback-Leibler divergence**, $\text{KL}(q \,\|\, r)$. It is 0 if $q = r$, and it is
never negative: $\log z \le z - 1$, so $-\text{KL} \le \sum_k q_k (r_k/q_k - 1) \le 0$. Summed over the
points, each with a $q$ of its own, the first term is therefore a **lower bound** $F$ on $\ell$:

$$ \ell(\text{model}) = F(q, \text{model}) + \text{KL}(q \,\|\, r). $$

- The **E-step** holds the model still and sets $q = r$. The gap closes, and $F$ rises to touch $\ell$.
- The **M-step** holds $q$ still and moves the model to the peak of $F$. The new model has new
  responsibilities, so a gap opens again, and $\ell$ gains all that $F$ gained *and* the gap.

So no round can lower $\ell$. Watch it happen on the lobby's east coordinate, with two components of
which only the second mean is free to move.
"""

# %%
east, candidates = points[:, 0], np.linspace(4, 12, 81)


def joint(mean):
    """p(k, x_n), shape (N, 2)."""
    return [0.4, 0.6] * norm.pdf(east[:, None], loc=[2, mean], scale=[1.5, 1.5])


def posterior(mean):
    return joint(mean) / joint(mean).sum(axis=1, keepdims=True)


def bound(q, mean):
    return (xlogy(q, joint(mean)) - xlogy(q, q)).sum()


half_steps, mean = [], 11.0
for _ in range(4):
    q = posterior(mean)
    half_steps.append(("E", q, mean))
    mean = q[:, 1] @ east / q[:, 1].sum()
    half_steps.append(("M", q, mean))
likelihoods = np.array([np.log(joint(each).sum(axis=1)).sum() for each in candidates])


def draw_bound(k, curves, guesses):
    kind, q, mean = half_steps[k - 1]
    gap = rel_entr(q, posterior(mean)).sum()
    bounds = [bound(q, each) for each in candidates]
    title = f"{kind}-step {(k + 1) // 2}: gap {abs(gap):.0f} nats"
    mixtures.draw_gap(curves, candidates, likelihoods, bounds, (mean, bound(q, mean), gap))
    charts.label(curves, title, xlabel="second mean", ylabel="nats", ylim=(-1350, -620))
    order = east.argsort()
    shares = {"r, now": posterior(mean)[order, 1], "q, held": q[order, 1]}
    charts.draw_lines(guesses, east[order], shares, xlabel="east (m)", ylabel="second's share")


step_through(draw_bound, range(1, 9), [1, 2, 3, 4], name="half-step", panels=2, size=(2.4, 2.2))

# %% tags=["claims"]
for _, held, _ in half_steps:
    gaps = [rel_entr(held, posterior(each)).sum() for each in candidates]
    assert np.allclose(likelihoods - [bound(held, each) for each in candidates], gaps)
    assert min(gaps) > -1e-9
for _, held, at in half_steps[1::2]:
    assert all(bound(held, at) >= bound(held, each) for each in candidates)
assert (np.diff([bound(held, at) for _, held, at in half_steps]) > 0).all()

# %% [markdown]
r"""
The dot is $F$, and the shading is the gap that each mean would have. After an E-step the dashed bound
touches the solid $\ell$ at the dot. The M-step slides the dot to the top of the bound, and the heavy
bar is the gap that opens. The lower panel shows why it opens: the $q$ that we hold has fallen behind
the responsibilities $r$. The next E-step catches up, which lifts the dot to the top of the bar. EM
needs no step size, and a fall in $\ell$ always means a bug.

### Where the M-step comes from

With $q$ held at the responsibilities $r_{nk}$, the term $-\sum q \log q$ is a constant. What is left of
$F$ has the logarithm *inside* the sum, where it undoes each Gaussian's exponential:

$$ \sum_k N_k \log w_k - \frac{1}{2} \sum_k \sum_n r_{nk} \big[ \log |\Sigma_k| + (x_n - \mu_k)^\top \Sigma_k^{-1} (x_n - \mu_k) \big] + \text{constant}. $$

The weights and each component now have terms of their own, and can be fitted apart.

- **Weights.** Divided by $N$, the first term is a constant minus $\text{KL}(N_k/N \,\|\, w_k)$. That is
  largest when the divergence is 0, at $w_k = N_k/N$. Remember this one: *$\sum_k n_k \log p_k$ is
  largest when the probabilities are in proportion to the counts.*
- **Means.** The gradient with respect to $\mu_k$ is $\Sigma_k^{-1} \sum_n r_{nk} (x_n - \mu_k)$. It is
  zero at the weighted average, whatever $\Sigma_k$ is.
- **Covariances.** Differentiate with respect to the inverse, $\Lambda = \Sigma_k^{-1}$. The derivative
  of $\log |\Lambda|$ is $\Sigma_k$, and that of $d^\top \Lambda d$ is $d d^\top$. So the gradient is
  $\frac{1}{2} \big[ N_k \Sigma_k - \sum_n r_{nk} (x_n - \mu_k)(x_n - \mu_k)^\top \big]$, which is zero at
  the weighted covariance. The $\mu_k$ in it is the *new* mean.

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

The first five rounds match the plain loops to ten decimal places, as the folded cell checks. And since
`steps` never ends, meet `em.converge`, which takes steps until a round gains less than a tolerance,
and says whether that happened or it ran out of rounds. Its `history` holds the objective after each round.
"""

# %% tags=["claims"]
for before, following in pairwise(rounds[:6]):
    _, slow = naive_round(before.model, points)
    for name in ("weights", "means", "covariances"):
        assert np.allclose(getattr(slow, name), getattr(following.model, name), rtol=0, atol=1e-10)

# %%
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
fresh, _ = sightings(2000, seed=1)
visitors = {"A": (9.0, 1.4), "B": (4.4, 4.2)}

grid = np.stack(np.meshgrid(np.linspace(0, 11, 150), np.linspace(0, 7, 100)), axis=-1)
figure, panels = style.new_figure(1, 2, (9, 3.1), sharey=True)
for axes, each, title in zip(panels, (single, model), ("One Gaussian", "Three"), strict=True):
    least = np.quantile(gmm.log_likelihood(each, fresh), 0.01)
    normal = gmm.log_likelihood(each, grid.reshape(-1, 2)).reshape(grid.shape[:2])
    axes.contourf(*grid.transpose(2, 0, 1), normal, [least, normal.max()], colors=[style.FAINT])
    mixtures.draw_points(axes, points, None, title=title, **FLOOR_PLAN)
    for name, place in visitors.items():
        axes.text(*place, name, color=style.ALARM, weight="bold", size=14, ha="center", va="center")
figure

# %% tags=["claims"]
a, b = np.array(list(visitors.values()))
assert np.linalg.norm(a - single.means) > np.linalg.norm(b - single.means)
assert gmm.log_likelihood(model, [a]) > least > gmm.log_likelihood(model, [b])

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

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/gaussians_and_em.py](solutions/gaussians_and_em.py).

Exercises 4 to 7 build EM from nothing, and each may call the ones before it. Use only NumPy, and try not
to look back at the library's code. Most are checked by the verification kit of chapter 20, which tries
many inputs and names the mistake if it knows it.
"""

# %% [markdown]
r"""
**1. On paper: finish the round.** In "One round by hand", find the first component's new weight and
variance. What would the variance be if you took it about the old mean, 0? Why would that mistake go
unnoticed if you looked only at where EM ends?

<details><summary>Answer</summary>

The weight is $1.5/3 = 0.5$. The variance is
$(0.881 \times 0.492^2 + 0.5 \times 0.508^2 + 0.119 \times 1.508^2)/1.5$, which is 0.409. About the old
mean it would be 0.651, too large by the square of the mean's move. At convergence the mean no longer
moves, so both versions come to rest in the same places. Test single steps.

</details>
"""

# %% tags=["claims"]
quoted(moved.covariances[0, 0, 0], "0.409")
quoted(responsibilities[:, 0] @ [0, 1, 4] / 1.5, "0.651")

# %% [markdown]
r"""
**2. On paper: an M-step of your own.** The camera counts the people who pass in each minute. Model the
counts $x_n$ by a mixture of Poisson distributions, $p(x \mid k) = \lambda_k^x e^{-\lambda_k} / x!$.
Derive both steps. Can a component collapse?

<details><summary>Answer</summary>

The E-step is Bayes' rule as before: $r_{nk} \propto w_k \lambda_k^{x_n} e^{-\lambda_k}$. The weights are
$N_k/N$ again. The part of $F$ that holds $\lambda_k$ is $\sum_n r_{nk} (x_n \log \lambda_k - \lambda_k)$,
whose derivative is zero at $\lambda_k = \sum_n r_{nk} x_n / N_k$. A probability, unlike a density,
cannot exceed 1, so $\ell \le 0$ and nothing runs off to infinity.

</details>
"""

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
**4. The density.** Return $\log \mathcal{N}(x_n \mid \mu_k, \Sigma_k)$ for every point and component.
Loops are fine, and `np.linalg.slogdet` and `np.linalg.solve` will help.
"""


# %%
def gaussian_log_density(means, covariances, points):
    """From (K, D), (K, D, D) and (N, D), the (N, K) log-densities."""
    raise NotImplementedError


checks.gaussian_log_density(gaussian_log_density)

# %% [markdown]
r"""
**5. Responsibilities, safely.** You are given
$\log w_k + \log \mathcal{N}(x_n \mid \mu_k, \Sigma_k)$ for every point and component. Return the
responsibilities. They must also be right for a point so remote that all its entries are near −2,000.
"""


# %%
def safe_responsibilities(log_joint):
    """(N, K) to (N, K)."""
    raise NotImplementedError


checks.safe_responsibilities(safe_responsibilities)

# %% [markdown]
r"""
**6. The M-step.** Write the three formulas, with no floor and no prior.
"""


# %%
def gmm_m_step(responsibilities, points):
    """From (N, K) and (N, D): the weights (K,), means (K, D) and covariances (K, D, D)."""
    raise NotImplementedError


checks.gmm_m_step(gmm_m_step)

# %% [markdown]
r"""
**7. A whole round.** Put the pieces together. Return $\ell$ for the model that you were *given*, and then
the new model. When it passes, call it in a loop from `first.weights`, `first.means` and
`first.covariances`, and compare your values of $\ell$ with `climb`.
"""


# %%
def gmm_em_step(weights, means, covariances, points):
    """The log-likelihood, a number; then the new weights, means and covariances."""
    raise NotImplementedError


checks.gmm_em_step(gmm_em_step)

# %% [markdown]
r"""
**8. Open: a morning that was not all normal.** We assumed that every training point is normal. Add five
points scattered over the whole floor, and fit again. What happens to the shaded region? Change the
model so that such points do less harm, derive its EM, and decide how you would show that it is better.

<details><summary>Answer</summary>

A stray point pulls on a covariance by the square of its distance, so a few of them widen an ellipse,
and the region that counts as normal grows. One remedy is a further component with the fixed density
1/area. It has a weight and responsibilities like any other, and nothing else to fit; the Gaussians'
M-step is unchanged. Another is a component with heavier tails, such as Student's $t$. To compare them,
fix the share of fresh normal sightings that raise an alarm, and measure how much floor is left as
normal, over many seeds. Try also a morning with no strays, to see what the remedy costs.

</details>
"""

# %% [markdown]
r"""
## What to remember

- A density turns "is this normal?" into a number, and a mixture of Gaussians can follow many
  shapes.
- EM alternates between guessing what is hidden and fitting as if the guess were right. Both steps
  raise one lower bound, so no round lowers the objective, but it may stop on a low hill.
- Maximum likelihood alone lets a variance collapse. Always fit with a floor or a prior.

We told the camera that there are three groups. In [chapter 3](03_bic.ipynb) it counts them itself.

**Sources.** EM is from Dempster, Laird and Rubin (1977), and k-means++ from Arthur and
Vassilvitskii (2007). The mixture's log-likelihood is Xiang and Gong's Eq. 10. They use mixtures
twice: to sort moving blobs into kinds of event (chapter 11), and to group behaviours (chapter 8).
"""
