# %% [markdown]
r"""
# 3. How many groups? The Bayesian information criterion

In chapter 2 the camera learnt where people stand in a lobby, but we helped: we told it to look for
three groups. A camera on a strange ceiling gets no such help. With too few components it calls the
gaps between groups normal. With too many it learns the accidents of one morning, and raises alarms
at ordinary people in the afternoon.

**How can the data itself say how many components it deserves?** Xiang and Gong's system asks this
twice, to count the kinds of event and the kinds of behaviour, and both times answers with one short
formula. This chapter shows where the formula comes from, and when not to believe it.
"""

# %%
import math

import numpy as np
from scipy.integrate import trapezoid
from scipy.special import logsumexp

from refimpl.course.checks import bic as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import sightings
from refimpl.learning import bic, gmm
from refimpl.plots import charts, mixtures, style

FLOOR_PLAN = {"xlim": (0, 11), "ylim": (0, 7), "xlabel": "east (m)", "ylabel": "north (m)"}

# %% [markdown]
r"""
## The likelihood cannot choose

Recall that the log-likelihood $\ell$ is the sum of the log-densities of the $N$ points, and that EM
finds a mixture that makes it large. Why not choose the number of components, $K$, in the same way?
Fit 1 to 8 components to 150 simulated sightings. Then score each fit on those points, and on fresh
ones that it has never seen.
"""

# %%
points, fresh = sightings(150, seed=0)[0], sightings(5000, seed=1)[0]
selection = gmm.select_by_bic(points, max_components=8, seed=0, finish_losers=True)
sizes = np.arange(1, 9)
seen = np.array([fit.log_likelihood for fit in selection.fits]) / len(points)
unseen = np.array([gmm.e_step(fit.model, fresh)[1].mean() for fit in selection.fits])

figure, axes = style.new_figure(size=(6.5, 2.8))
curves = {"the points that were fitted": seen, "fresh points": unseen}
charts.draw_lines(axes, sizes, curves, xlabel="components, K", ylabel="ℓ per point (nats)")
assert sizes[unseen.argmax()] == 3 and sizes[seen.argmax()] > 6
figure

# %% [markdown]
r"""
On its own points the fit goes on improving. Wherever it does not, EM has stopped at a local
optimum, for a mixture of $K + 1$ can imitate any mixture of $K$, and has freedom to spare. On fresh
points it peaks at the true 3 and then gets worse. The gap between the curves is **overfitting**.

Keeping fresh points aside is a sound way to choose, when there are plenty. But Xiang and Gong may
have only a few dozen behaviours to learn from. We want to find the peak without giving up any data.

## An example by hand: is the door fair?

Put mixtures aside, and take a model with one parameter. Ten people come through the door, and seven
turn left. There are two theories.

- **Fair.** Left and right are equally likely. Nothing is adjustable. The chance of the ten choices,
  in the order seen, is $(1/2)^{10}$, or 1 in 1,024.
- **Biased.** People turn left with some chance $\theta$. The chance of the choices is
  $\theta^7 (1 - \theta)^3$. At its best, $\theta = 0.7$, that is 1 in 450.

The biased theory fits better, but the contest was rigged: it picked its $\theta$ *after* seeing the
data, and can never lose. To be fair, it must place its bet beforehand. Suppose that it thought
every $\theta$ from 0 to 1 equally plausible. That belief is its **prior**, $p(\theta)$. The chance
that it gave to the data is then the *average* of the likelihood over the prior, not the maximum:

$$ p(\text{data}) = \int p(\text{data} \mid \theta) \, p(\theta) \, d\theta = \int_0^1 \theta^7 (1 - \theta)^3 \, d\theta = \frac{7! \, 3!}{11!}, $$

which is 1 in 1,320. This average is the **marginal likelihood**, and by that measure the fair
theory wins. A flexible model spreads its bets over many possible data sets, and so has less on
each.

That is the definition, and for one parameter we can evaluate it by brute force, on a grid.
"""

# %%
theta = np.linspace(0, 1, 20001)[1:-1]


def log_likelihoods(lefts, n_people):
    return lefts * np.log(theta) + (n_people - lefts) * np.log(1 - theta)


def log_marginal(lefts, n_people):
    return logsumexp(log_likelihoods(lefts, n_people)) + np.log(theta[1] - theta[0])


quoted(1 / 0.5**10, "1,024")
quoted(1 / np.exp(log_likelihoods(7, 10).max()), "450")
quoted(1 / np.exp(log_marginal(7, 10)), "1,320")

# %% [markdown]
r"""
Three Gaussians in a plane have 17 parameters. A grid of just ten values for each would have
$10^{17}$ points. We need a short cut.

## From the integral to the formula

An area is a height times a width. The height of the likelihood is its maximum, which we know how to
find. So watch the *width*, as more people come through the door and seven in ten still turn left.
Each curve is divided by its own peak, so that the shaded area is the width.
"""

# %%
crowds = [10, 20, 40, 80, 160, 320, 640, 1280, 2560]


def relative_likelihood(n_people):
    logs = log_likelihoods(0.7 * n_people, n_people)
    return np.exp(logs - logs.max())


def draw_peak(n_people, axes):
    curve = relative_likelihood(n_people)
    title = f"N = {n_people}: width {trapezoid(curve, theta):.3f}"
    charts.draw_lines(axes, theta, {"": curve}, title=title, xlabel="θ", ylabel="likelihood / peak")
    axes.fill_between(theta, curve, color=style.BLUE, alpha=0.2)


step_through(draw_peak, crowds, shown=[10, 40, 160, 640], name="people", size=(2.4, 2.0))

# %% tags=["claims"]
widths = np.array([trapezoid(relative_likelihood(n), theta) for n in (10, 40, 160, 640)])
assert np.allclose(widths[1:] / widths[:-1], 0.5, atol=0.03)

# %% [markdown]
r"""
Four times the data halves the width: it goes as $1/\sqrt{N}$, like the standard error of an
average. To see why, expand the log-likelihood about its peak $\hat\theta$, where its slope is zero.
It is a sum of $N$ terms, so its curvature is $N$ times some constant $h$:

$$ \ell(\theta) \approx \ell(\hat\theta) - \tfrac{1}{2} N h \, (\theta - \hat\theta)^2. $$

The exponential of that is a Gaussian bump, whose area is its height times $\sqrt{2\pi/(Nh)}$. The
prior is nearly constant across so narrow a bump. Taking logarithms,

$$ \log p(\text{data}) \approx \ell(\hat\theta) - \tfrac{1}{2} \log N + \Big[ \log p(\hat\theta) + \tfrac{1}{2} \log \frac{2\pi}{h} \Big]. $$

With $C$ parameters the bump is narrow in $C$ directions, and each contributes its own
$-\frac{1}{2} \log N$. The bracket does not grow with $N$, so we boldly drop it, and the prior goes
with it. Change the sign, and we have Schwarz's **Bayesian information criterion**:

$$ \text{BIC} = -\ell(\hat\theta) + \frac{C}{2} \log N. $$

**The lowest BIC wins.** The first term rewards fit, and the second charges $\frac{1}{2} \log N$
nats for each parameter. This is Xiang and Gong's Eq. 11. Many books, and scikit-learn, use twice
this value, which makes the same choice.
"""

# %%
show_source(bic.bic)

# %% [markdown]
r"""
## Do the two agree?

For the door we have the exact answer to compare with: minus the log of the marginal likelihood.
"""

# %%
print("people     exact       BIC   difference   fair theory")
for n_people in (10, 100, 1000, 10000):
    lefts = 0.7 * n_people
    exact = -log_marginal(lefts, n_people)
    approximate = bic.bic(log_likelihoods(lefts, n_people).max(), 1, n_people)
    fair = bic.bic(n_people * math.log(0.5), 0, n_people)
    print(f"{n_people:6} {exact:9.2f} {approximate:9.2f} {approximate - exact:12.2f} {fair:13.2f}")

# %% tags=["claims"]
for n in (10, 100, 1000):
    by_bic = bic.bic(log_likelihoods(0.7 * n, n).max(), 1, n)
    assert (-log_marginal(0.7 * n, n) < n * math.log(2)) == (by_bic < n * math.log(2)) == (n > 10)
bracket = math.log(2 * math.pi * 0.7 * 0.3) / 2  # here p(θ) = 1 and h = 1 / (0.7 × 0.3)
assert abs(approximate - exact - bracket) < 1e-3
quoted(bracket, "0.14")

# %% [markdown]
r"""
The two grow into the thousands, while their difference settles at 0.14, which is the bracket that
we dropped. They also agree on the verdict. Seven in ten is no reason to call the door biased;
seventy in a hundred is.

## Counting a mixture's parameters

Count only what is free to vary. With $K$ components and $D$ features there are:

- $K - 1$ weights, since the last is whatever makes them sum to 1;
- $D$ numbers in each mean;
- $D(D + 1)/2$ in each covariance matrix, since it is symmetric. A **diagonal** covariance, which
  assumes that the features are independent within a component, has only $D$.
"""

# %%
show_source(bic.mixture_parameters)

counts = np.array([bic.mixture_parameters(k, 2, diagonal=False) for k in sizes])
quoted(counts[2], "17")
quoted((counts[1] - counts[0]) / 2 * np.log(len(points)), "15")

# %% [markdown]
r"""
In the lobby each further component brings six parameters, and with 150 points it must improve
$\ell$ by 15 nats to pay for them.

## Back to the question

`gmm.select_by_bic` fits each $K$ and keeps the lowest BIC. It normally abandons EM on a size that
can no longer win; we asked it to `finish_losers`, so as to see them. Step through its candidates. One
panel shows the fit, with an ellipse at two deviations round each component. The other shows the
misfit $-\ell$, and the BIC, which is the misfit plus the charge.
"""

# %%
misfits = -seen * len(points)


def draw_candidate(k, plan, scores):
    model = selection.fits[k - 1].model
    mixtures.draw_points(plan, points, gmm.classify(model, points), title=f"K = {k}", **FLOOR_PLAN)
    mixtures.draw_gaussians(plan, model)
    curves = {"BIC": selection.bics, "−ℓ": misfits}
    title = f"BIC {selection.bics[k - 1]:.0f}"
    charts.draw_lines(scores, sizes, curves, title=title, xlabel="components, K", ylabel="nats")
    scores.plot(k, selection.bics[k - 1], "o", color=style.INK)


step_through(draw_candidate, range(1, 9), [1, 2, 3, 6], name="K", panels=2, size=(2.4, 2.1))

assert len(selection.model.weights) == 3
assert np.allclose(selection.bics[:3], (misfits + counts / 2 * np.log(len(points)))[:3])

# %% [markdown]
r"""
Up to three, each component explains a real group and pays for itself several times over. After that
the new ones only split a group or ring a few stragglers. BIC picks 3, as the fresh points did,
without having seen any of them.

## How it fails

The derivation assumed many points, a model that can describe them, and a well-behaved peak. Each
assumption can fail.

### Too few points for so many features

Make four tight, obvious groups of 20 points in a plane. Then append features that are pure noise.
The groups are exactly as far apart as before. But the price of a component grows as $D^2$, while
what it can gain stays the same.
"""

# %%
rng = np.random.default_rng(0)
corners = np.repeat([[0.0, 0], [0, 8], [8, 0], [8, 8]], 20, axis=0)
padded = np.hstack([corners, np.zeros((80, 14))]) + rng.normal(size=(80, 16))

print("features   price of a component   groups found")
found = {}
for n_features in (2, 4, 8, 16):
    choice = gmm.select_by_bic(padded[:, :n_features], max_components=5, seed=0)
    found[n_features] = len(choice.model.weights)
    if n_features == 2:
        gain = choice.fits[3].log_likelihood - choice.fits[0].log_likelihood
    price = (bic.mixture_parameters(1, n_features, diagonal=False) + 1) / 2 * np.log(80)
    print(f"{n_features:8} {price:17.0f} nats {found[n_features]:14}")
assert found[2] == 4 and found[16] < 4
print(f"With 2 features, four components gain {gain:.0f} nats over one.")
assert price > 2 * gain

# %% [markdown]
r"""
With 16 features, a single further component costs more than twice what all the real structure is
worth. BIC **under-counts**. These sizes are no accident: Xiang and Gong cluster 80 sequences with
16 features each, meet just this failure, and answer it by throwing away the useless features first.
That is the subject of chapter 8.

### Groups that are not Gaussian

BIC counts Gaussians, and we would like it to count *groups*. Let people walk along one curved path.
"""

# %%
figure, panels = style.new_figure(1, 3, (9, 2.4), sharey=True)
needed = []
for axes, n_points in zip(panels, (40, 200, 1000), strict=True):
    angles = rng.uniform(0, np.pi, n_points)
    path = np.column_stack([5.5 + 4.5 * np.cos(angles), 1 + 4.5 * np.sin(angles)])
    path += rng.normal(0, 0.25, path.shape)
    model = gmm.select_by_bic(path, max_components=8, seed=0, tolerance=1e-4).model
    needed.append(len(model.weights))
    mixtures.draw_points(axes, path, None, title=f"N = {n_points}: K = {needed[-1]}", **FLOOR_PLAN)
    mixtures.draw_gaussians(axes, model)
assert 1 < needed[0] < needed[-1]
figure

# %% [markdown]
r"""
There is one path, and the more data BIC sees the more pieces it cuts it into. As a *density* that
is right: each extra ellipse follows the bend better, its gain grows as $N$, and its price only as
$\log N$. As a count of behaviours it is wrong. Read BIC's $K$ as a number of groups only if the
groups are roughly Gaussian.

### A collapsed component cheats

Any two points lie on a line. A Gaussian flattened onto that line has an enormous density at both,
limited only by the variance floor, and this accident can be worth more than BIC's price. Take two
ordinary neighbours in the lobby, and give them a very thin component of their own.
"""

# %%
pair = points[np.linalg.norm(points - points[0], axis=1).argsort()[:2]]
three = selection.model
flat = np.cov(pair.T, bias=True) + 1e-10 * np.eye(2)
cheat = gmm.GMM(
    np.append(three.weights * 148, 2) / 150,
    np.vstack([three.means, pair.mean(axis=0)]),
    np.concatenate([three.covariances, [flat]]),
)
by_formula = bic.bic(gmm.e_step(cheat, points)[1].sum(), counts[3], 150)
honest = gmm.score(three, points)
print(f"three components:            {honest:.0f}")
print(f"four, by the formula:        {by_formula:.0f}")
print(f"four, by the library's rule: {gmm.score(cheat, points):.0f}")
assert by_formula < honest < gmm.score(cheat, points)

# %% [markdown]
r"""
By the bare formula the cheat wins, and its margin depends on nothing but the tiny variance that we
happened to allow. The library's `score`, which `select_by_bic` uses, gives no credit for that. A
component with too few points to have a shape is scored with the average covariance instead.
"""

# %%
show_source(gmm.score)

# %% [markdown]
r"""
Finally, BIC is only as good as the fits that it compares. If EM stops at a poor local optimum for
the true $K$, a larger $K$ can win by default. A BIC curve with a jagged dip is the sign of it.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/bic.py](solutions/bic.py).
"""

# %% [markdown]
r"""
**1. On paper: nine out of ten.** At another door, nine of ten people turn left. Which theory wins by the
marginal likelihood, and which by BIC? You will need $\int_0^1 \theta^a (1 - \theta)^b \, d\theta = a! \, b! / (a + b + 1)!$.

<details><summary>Answer</summary>

The fair theory still gives 1 in 1,024. The biased one gives $9! \, 1!/11!$, which is 1 in 110, and wins.
The fair theory has no parameter, so its BIC is $10 \log 2$ = 6.93. The biased one's is
$-9 \log 0.9 - \log 0.1 + \frac{1}{2} \log 10$ = 4.40. BIC agrees, and is not far from the exact
$\log 110$ = 4.70.

</details>
"""

# %% tags=["claims"]
quoted(1 / np.exp(log_marginal(9, 10)), "110")
quoted(bic.bic(10 * math.log(0.5), 0, 10), "6.93")
quoted(bic.bic(log_likelihoods(9, 10).max(), 1, 10), "4.40")
quoted(-log_marginal(9, 10), "4.70")

# %% [markdown]
r"""
**2. On paper: a change of units.** Measure the lobby in millimetres in place of metres. What happens to
each BIC, and to the choice of $K$? What does that say about using BIC to choose which *features* to keep?

<details><summary>Answer</summary>

A density is per unit of area, so each is divided by $1000^2$. Every BIC rises by $2N \log 1000$, which is
2,072 nats for 150 points, and the choice is the same. Only differences of BIC mean anything, and only
between models of *the same numbers*. Models of different features are densities in different units, so
a change of units could make either win.

</details>
"""

# %% tags=["claims"]
in_millimetres = gmm.GMM(three.weights, 1e3 * three.means, 1e6 * three.covariances)
quoted(gmm.score(in_millimetres, 1e3 * points) - honest, "2,072")

# %% [markdown]
r"""
**3. A cheaper mixture.** Suppose that all the components share *one* full covariance matrix. How
many free parameters are there? Compare the price of a further component at $D = 16$ with the table
above.
"""


# %%
def shared_covariance_parameters(n_components, n_features):
    raise NotImplementedError


checks.shared_covariance_parameters(shared_covariance_parameters)

# %% [markdown]
r"""
**4. How much data does it take?** A further component would gain `gain` nats *per point*, and has
`n_parameters` parameters. Return the smallest $N$, from 3 up, at which BIC strictly prefers to add
it.
"""


# %%
def points_needed(gain, n_parameters):
    raise NotImplementedError


checks.points_needed(points_needed)

# %% [markdown]
r"""
**5. BIC from nothing.** Return the BIC of a mixture with full covariances, on this chapter's scale. Use
your density from chapter 2, or `scipy.stats.multivariate_normal`, but nothing from `bic` or `gmm`. The
verification kit of chapter 20 checks it.
"""


# %%
def gmm_bic(weights, means, covariances, points):
    """From (K,), (K, D), (K, D, D) and (N, D), a number."""
    raise NotImplementedError


checks.gmm_bic(gmm_bic)

# %% [markdown]
r"""
**6. The rival: cross-validation.** Deal the points into `n_folds` heaps, so that point `n` goes to heap
`n % n_folds`. Score each heap under `gmm.fit` of all the *other* heaps, with `gmm.log_likelihood`. Return
the mean log-density over all the points. Which $K$ does it choose for `points`, and for how many fits?
"""


# %%
def cross_validate(points, n_components, n_folds):
    """The mean of the held-out log-densities, a number."""
    raise NotImplementedError


checks.cross_validate(cross_validate)

# %% [markdown]
r"""
**7. Open: is the true count the best one?** The camera wants good alarms, not a true $K$. Akaike's criterion,
$\text{AIC} = -\ell + C$, charges less than BIC once there are 8 points or more. Design an experiment, in the
lobby and on the curved path, that says which gives the better detector.

<details><summary>Answer</summary>

Say first what is abnormal, for instance a point drawn evenly from the whole floor. Set each model's
threshold for the same share of false alarms on fresh normal points, and count the abnormal ones that it
catches. Repeat over many seeds and several $N$, with a single Gaussian as a baseline. The two criteria aim
at different things: BIC at the true model, if it is among the candidates, and AIC at the likelihood of fresh
data. So look for BIC to do well in the lobby, which really is three Gaussians, and for AIC to gain on the
path, which no mixture fits exactly. Does one component too many cost as much as one too few?

</details>
"""

# %% [markdown]
r"""
## What to remember

- The best likelihood favours the biggest model. The *average* likelihood does not, and BIC
  approximates it by charging $\frac{1}{2} \log N$ for each parameter.
- BIC under-counts when features are many and points are few, and over-counts groups that are not
  Gaussian.

So far every sighting has stood alone. [Chapter 4](04_forward_algorithm.ipynb) brings in time.

**Sources.** Schwarz, "Estimating the dimension of a model" (1978); Xiang and Gong's section IV-C.
"""
