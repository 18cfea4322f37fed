# %% [markdown]
r"""
# 6. Learning the model: Baum-Welch

In chapters 4 and 5 we wrote the door's model ourselves: three states, how long each lasts, and what
each looks like. A real camera is screwed to the wall and left alone. All that it ever gets is a
stream of numbers, and nobody tells it that there is such a thing as a card reader.

**Can it learn the states, and the order in which they come, from unlabelled clips?** It can, by
joining two things that you already have: EM from chapter 2, and forward-backward from chapter 5. We
then widen the model into the two kinds that the papers use, and see how learning goes wrong.
"""

# %%
from itertools import islice, product

import numpy as np
from scipy.stats import norm

from refimpl.course.checks import baum_welch as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, STATES, door_clip
from refimpl.course.textbook import CASINO, DIARY, WEATHER
from refimpl.learning import baum_welch, bic, em, hmm
from refimpl.learning.batching import training
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from refimpl.plots import charts, networks, style, trellis

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## If the states were known, learning would be counting

Suppose that someone had labelled six frames for us.

| Frame $t$ | 1 | 2 | 3 | 4 | 5 | 6 |
|---|---|---|---|---|---|---|
| State $s_t$ | empty | empty | empty | walking | walking | empty |
| Motion score $x_t$ | 1 | 2 | 3 | 6 | 8 | 2 |

Three moves start from *empty*: two stay and one goes to *walking*. So the first row of the
transition matrix $A$ is $(2/3, \, 1/3)$. The last frame starts no move, and does not count. Of the
two moves from *walking*, one stays, so the second row is $(1/2, \, 1/2)$. The *empty* frames have
mean 2 and variance 0.5, and the *walking* frames mean 7 and variance 1.

These obvious estimates are the maximum-likelihood ones. With the path known, its log-probability is

$$ \log p(s_{1:T}, x_{1:T}) = \log \pi_{s_1} + \sum_{i,j} n_{ij} \log A_{ij} + \sum_t \log b_{s_t}(x_t), $$

where $\pi$ is the start distribution, $n_{ij}$ counts the moves from $i$ to $j$, and $b_j$ is the Gaussian
of state $j$. Each parameter is in one term only, so each term can be maximised alone. The last is a
Gaussian fit for each state. For a row of $A$, recall from chapter 2 that $\sum_j n_j \log p_j$ is largest
when the probabilities are in proportion to the counts.

## They are hidden, so count in expectation

EM's recipe is to work out how probable each value of the hidden variable is under the present
model, and then to fit as if every value had happened with that weight. Here the hidden variable is
the whole path. So the definition of a round is: count along *every* path, and average the counts,
weighting each path by its posterior probability. The lower bound of chapter 2 holds word for word,
with paths in place of components, so no round lowers the likelihood.
"""


# %%
def simple_hmm(start, transition, means, variances):
    """A model with one feature, and one Gaussian in each state."""
    shape = len(start), 1, 1  # states, Gaussians in each, features
    gaussians = (np.reshape(values, shape).astype(float) for values in (means, variances))
    return hmm.HMM(np.array(start), np.array(transition), np.ones(shape[:2]), *gaussians)


def naive_round(model, x):
    n_states = len(model.start)
    densities = norm.pdf(x[:, None], model.means.ravel(), np.sqrt(model.covariances.ravel()))
    visits, moves = np.zeros((len(x), n_states)), np.zeros((n_states, n_states))
    for path in map(np.array, product(range(n_states), repeat=len(x))):
        weight = model.start[path[0]] * model.transition[path[:-1], path[1:]].prod()
        weight *= densities[range(len(x)), path].prod()
        visits[range(len(x)), path] += weight
        np.add.at(moves, (path[:-1], path[1:]), weight)
    means = x @ visits / visits.sum(axis=0)
    variances = (visits * (x[:, None] - means) ** 2).sum(axis=0) / visits.sum(axis=0)
    rows = moves / moves.sum(axis=1, keepdims=True)
    return simple_hmm(visits[0] / visits[0].sum(), rows, means, variances)


six = np.array([1.0, 2, 3, 6, 8, 2])
vague = simple_hmm([0.5, 0.5], [[0.5, 0.5], [0.5, 0.5]], means=[3, 5], variances=[4, 4])
model = vague
for k in range(1, 10):
    model = naive_round(model, six)
    print(f"round {k}: means {model.means.ravel()}, first row of A {model.transition[0]}")

assert np.allclose(model.transition, [[2 / 3, 1 / 3], [1 / 2, 1 / 2]], atol=1e-3)
assert np.allclose([model.means.ravel(), model.covariances.ravel()], [[2, 7], [0.5, 1]], atol=1e-2)

# %% [markdown]
r"""
Without any labels, and from a vague start, it arrives at the numbers that we counted by hand.

## The efficient round

That loop visits $Q^T$ paths for $Q$ states and $T$ frames. But look at what the M-step has to maximise:
the log-probability above, averaged over the posterior of the paths. It is a sum, and each of its terms
involves one frame or two neighbours. So the average needs only the chance of each state, $\gamma_t(j)$,
and of each move, $\xi_t(i, j)$:

$$ \sum_j \gamma_1(j) \log \pi_j + \sum_i \sum_j \Big[ \sum_t \xi_t(i, j) \Big] \log A_{ij} + \sum_j \sum_t \gamma_t(j) \log b_j(x_t). $$

These are the loop's `visits` and `moves`, once normalised, and forward-backward finds both in two passes.
That is the **E-step**. The **M-step** maximises the three terms apart. The first, and each row of the
second, is again a sum of counts times log-probabilities, so

$$ \pi_j = \gamma_1(j), \qquad A_{ij} = \frac{\sum_t \xi_t(i, j)}{\sum_k \sum_t \xi_t(i, k)}. $$

In the third, state $j$ has $-\frac{1}{2} \sum_t \gamma_t(j) \big[ \log 2\pi\sigma_j^2 + (x_t - \mu_j)^2/\sigma_j^2 \big]$.
Its derivative by $\mu_j$ is zero when $\sum_t \gamma_t(j) (x_t - \mu_j) = 0$, and that by $\sigma_j^2$ when
$\sum_t \gamma_t(j) \big[ \sigma_j^2 - (x_t - \mu_j)^2 \big] = 0$:

$$ \mu_j = \frac{\sum_t \gamma_t(j) \, x_t}{\sum_t \gamma_t(j)}, \qquad \sigma_j^2 = \frac{\sum_t \gamma_t(j) \, (x_t - \mu_j)^2}{\sum_t \gamma_t(j)}. $$

This is the **Baum-Welch algorithm**. The last line is the mixture's M-step, with $\gamma$ for the
responsibilities: an HMM is a mixture whose choice of component has a memory. Several clips add their
log-probabilities, so add up all their counts *before* dividing.

Here is the library's E-step. It runs forward-backward, and keeps only the sums that these formulas
need, as `Counts`. For now follow the `else` branch, and take `shares` to be 1 and the axis $M$ to have
length 1. They are for the mixtures further down, as the other branch is for symbols.
"""

# %%
show_source(baum_welch.Counts, baum_welch.e_step, baum_welch.count_gaussians)

# %% [markdown]
r"""
The M-step divides. `total_counts` adds up the counts of all the clips first, and `steps` goes round.
With the prior `MAXIMUM_LIKELIHOOD`, `with_pseudo_counts` and `regularise` change nothing.
"""

# %%
show_source(baum_welch.m_step, baum_welch.total_counts, baum_welch.steps)

# %% [markdown]
r"""
## Do the two agree?

Compare single rounds, and not just where they end up: many wrong M-steps have the right resting
place.
"""


# %%
def rounds_from(model, clips, n_rounds, prior=MAXIMUM_LIKELIHOOD):
    """The model and its log-likelihood, before the first round and after each."""
    steps = baum_welch.steps(model, clips, prior)
    return [(step.model, step.log_likelihood) for step in islice(steps, n_rounds + 1)]


slow, errors = vague, []
for fast, _ in rounds_from(vague, [six[:, None]], 4):
    for name in ("start", "transition", "means", "covariances"):
        errors.append(np.abs(getattr(fast, name) - getattr(slow, name)).max())
    slow = naive_round(slow, six)
print("Every parameter agrees at every round:", max(errors) < 1e-10)
assert max(errors) < 1e-10

# %% [markdown]
r"""
## The camera learns the door

Give it ten simulated clips of 200 frames, and a start that knows almost nothing: three wide, nearly
equal Gaussians, and every move as likely as any other. The panels show the three densities; the
transition matrix; and the smoothed beliefs $\gamma$ for the beginning of one clip, in the same
colours.
"""

# %%
clips = [door_clip(200, seed)[0] for seed in range(3, 13)]
uniform = np.full((3, 3), 1 / 3)
ignorant = simple_hmm(uniform[0], uniform, means=[3, 5, 4], variances=[5, 5, 5])
history = rounds_from(ignorant, clips, 30)
x = np.linspace(-1, 12, 200)


def draw_round(k, bells, table, beliefs):
    model, log_likelihood = history[k]
    densities = np.exp(hmm.log_emissions(model, x[:, None]))
    curves = {f"state {j}": densities[:, j] for j in range(3)}
    title = f"round {k}: ℓ = {log_likelihood:.0f}"
    charts.draw_lines(bells, x, curves, title=title, xlabel="motion score", ylabel="density")
    bells.set_ylim(0, 0.55)
    charts.draw_probabilities(table, model.transition, ["0", "1", "2"], xlabel="to", ylabel="from")
    logs = hmm.log_emissions(model, clips[0])
    smoothed = forward_backward(model.start, model.transition, logs).smoothed
    trellis.draw_beliefs(beliefs, smoothed[:80], xlabel="frame", ylabel="γ")


step_through(draw_round, range(31), [0, 2, 6, 30], name="round", panels=3, size=(2.4, 1.9))

learnt = history[-1][0]
assert (np.diff([log_likelihood for _, log_likelihood in history]) > -1e-8).all()
assert np.abs(learnt.transition - DOOR.transition).max() < 0.03
assert np.abs(learnt.means - DOOR.means).max() < 0.15
print("The truth, for comparison:")
for name, mean, row in zip(STATES, DOOR.means.ravel(), DOOR.transition, strict=True):
    print(f"  {name:14} mean {mean:.0f}, moves {row}")

# %% [markdown]
r"""
The two halves of the model teach each other. Slightly different Gaussians give slightly different
beliefs; those reveal that states tend to last; a chain that expects states to last pools the
evidence of neighbouring frames; and that sharpens the Gaussians. The log-likelihood $\ell$ rises at
every round. By the end the camera has found a cycle, $0 \to 1 \to 2 \to 0$, with every transition
within 0.03 of the truth. It has even found the reader, whose scores lie hidden between those of the
other two states.

In practice call `hmm.fit`. It picks a start by a short trial of several, and runs these same steps
until they stop paying. If the number of states is not known either, `hmm.select_by_bic` tries each,
and charges for the parameters as in chapter 3.
"""

# %%
selection = hmm.select_by_bic(clips, max_states=5, seed=0)
print("BIC chooses", len(selection.model.start), "states.")
assert len(selection.model.start) == 3

# %% [markdown]
r"""
## Other kinds of frame

Nothing in forward-backward cares how $b_j(x)$, the chance or density of a frame in state $j$, is
computed. Only the last line of the M-step changes.

### Symbols: ice creams and dice

If a frame is one of $K$ symbols, $b_j$ is a table. The third term becomes
$\sum_j \sum_k \big[ \sum_{t:\, x_t = k} \gamma_t(j) \big] \log b_j(k)$, which is counts times log-probabilities once
more. Of the time spent in state $j$, what share was spent seeing symbol $k$?

$$ b_j(k) = \frac{\sum_{t:\, x_t = k} \gamma_t(j)}{\sum_t \gamma_t(j)} $$

Eisner's example recovers a summer's weather from a diary of the ice creams eaten on each of 33 days. The
first guess is that a cold day means 1, 2 or 3 of them with chances 0.7, 0.2 and 0.1, a hot day the reverse,
and that weather lasts. (His diary can also end, which here is a third state with a symbol of its own.)
"""

# %%
show_source(baum_welch.count_symbols)

summers = [model for model, _ in rounds_from(WEATHER, [DIARY], 10)]
hot = [hmm.posteriors(model, [DIARY])[0][:-1, 1] for model in summers]


def draw_summer(k, days, table):
    days.bar(range(1, 34), (DIARY[:-1] + 1) / 3, color=style.FAINT)
    labels = {"title": f"round {k}", "xlabel": "day", "ylabel": "γ(hot)", "ylim": (0, 1.05)}
    charts.draw_lines(days, range(1, 34), {"": hot[k]}, **labels)
    emission = summers[k].emission[:2, :3]
    charts.draw_probabilities(
        table, emission, ["cold", "hot"], ["1", "2", "3"], xlabel="ice creams"
    )


step_through(draw_summer, range(11), [0, 1, 10], name="round", panels=2, size=(3.0, 1.7))

# %% tags=["claims"]
quoted(hot[0][0], "0.871")
quoted(summers[1].emission[0, 0], "0.6765")
assert summers[0].emission[0, 1] == summers[0].emission[1, 1]
assert summers[10].emission[1, 1] > 2 * summers[10].emission[0, 1]
assert summers[10].emission[1, 0] < 0.005

# %% [markdown]
r"""
The grey bars are the diary. To check a program of your own: day 1 is at first hot with chance 0.871, and one
round makes the chance of one ice cream on a cold day 0.6765. The first guess had no view on two ice creams. But
such days mostly fall among days of three, so the model learns from their *neighbours* that two means hot.

With more data, no good guess is needed. Draw 10,000 rolls from the dishonest casino of chapter 5, and learn
both dice from the rolls alone.
"""

# %%
rolls, dice = hmm.sample(CASINO, n_frames=10_000, seed=0)
suspected = hmm.fit_discrete([rolls], n_states=2, n_symbols=6, seed=0).model
fair, loaded = suspected.emission[:, 5].argsort()
for name, j in ("fair", fair), ("loaded", loaded):
    print(f"{name:7} {suspected.emission[j]}, kept with chance {suspected.transition[j, j]:.2f}")
assert np.abs(suspected.emission[[fair, loaded]] - CASINO.emission).max() < 0.04

figure, axes = style.new_figure(size=(9, 2.2))
belief = hmm.posteriors(suspected, [rolls])[0][:300, loaded]
trellis.draw_spells(axes, belief, dice[:300] == 1, "γ(loaded), as learnt", "truly loaded")
charts.label_above(axes, xlabel="roll")
figure

# %% [markdown]
r"""
It finds both dice. Long spells with the loaded die stand out, but a short one looks like luck.

### Many features: the MOHMM

Xiang and Gong describe a frame by $D$ numbers, one for each kind of event. A full covariance matrix
in every state would take $D(D + 1)/2$ parameters, and they fit a model to *each single clip*. So
they assume that the features are independent once the state is known:

$$ b_j(x) = \prod_{d=1}^{D} \mathcal{N}(x_d \mid \mu_{jd}, \sigma^2_{jd}). $$

They call this a **multi-observation HMM** (MOHMM). It is the same thing as a diagonal covariance,
and it is the library's default. The features can still rise and fall together, through the state. The
first two graphs are their Fig. 3: the MOHMM has a circle for each feature, and no arrows among them. We come
to the third below.
"""

# %%
figure, panels = style.new_figure(1, 3, (9.4, 2.0), width_ratios=[2.6, 6.3, 4.2])
networks.draw_network(panels[0], networks.HMM, "HMM", n_frames=2)
networks.draw_network(panels[1], networks.MOHMM, "MOHMM, with D = 3", n_frames=2)
networks.draw_network(panels[2], networks.MOGHMM, "MOGHMM", n_frames=2)
figure

# %% [markdown]
r"""
Is the simpler model worth it even when it is *wrong*? Give the door eight sensors whose noise is
correlated, fit both kinds to one clip, and score them on another.
"""


# %%
def eight_sensors(n_frames, seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n_frames, 8)) + 0.6 * rng.normal(size=(n_frames, 1))
    return patterns[door_clip(n_frames, seed)[1]] + noise


patterns = np.random.default_rng(0).normal(0, 2, (3, 8))  # each state's means
unseen, lengths = [eight_sensors(1000, seed=1)], np.array([100, 200, 400, 800, 1600])
curves = {}
for kind, diagonal in (("MOHMM", True), ("full covariances", False)):
    fits = [hmm.fit([eight_sensors(n, seed=2)], 3, diagonal=diagonal) for n in lengths]
    name = f"{kind}: {bic.hmm_parameters(3, 1, 8, diagonal)} parameters"
    curves[name] = [hmm.log_likelihood(fit.model, unseen)[0] / 1000 for fit in fits]

figure, axes = style.new_figure(size=(6.5, 2.7))
charts.draw_lines(axes, lengths, curves, xlabel="training frames", ylabel="unseen ℓ per frame")
simple, full = curves.values()
assert simple[0] > full[0] and simple[-1] < full[-1]
figure

# %% [markdown]
r"""
With plenty of frames the full model wins, since it is the true one. On a short clip the MOHMM wins,
since it has less to get wrong. The patterns in Xiang and Gong's corridor average 121 frames.

### Several looks for one state: mixture emissions

Andrade, Blunsden and Fisher give each state a mixture of $M$ diagonal Gaussians, with weights
$w_{jm}$:

$$ b_j(x) = \sum_{m=1}^{M} w_{jm} \, \mathcal{N}(x \mid \mu_{jm}, \Sigma_{jm}). $$

This is their **MOGHMM**, a mixture-of-Gaussians HMM. There are now two hidden choices at each
frame: the state, and the Gaussian $m_t$ within it, as in the third graph. The chance of both is the chance of the state times
that Gaussian's share of the state's density:

$$ \gamma_t(j, m) = \gamma_t(j) \, \frac{w_{jm} \, \mathcal{N}(x_t \mid \mu_{jm}, \Sigma_{jm})}{b_j(x_t)}. $$

The third term of the M-step becomes
$\sum \gamma_t(j, m) \big[ \log w_{jm} + \log \mathcal{N}(x_t \mid \mu_{jm}, \Sigma_{jm}) \big]$. So each Gaussian is fitted as
before, with $\gamma_t(j, m)$ for its responsibility, and $w_{jm} = \sum_t \gamma_t(j, m) / \sum_t \gamma_t(j)$.
`evaluate` returns $\log b_j$ and the
shares. To try it, add 3 or 9 at random to each walking frame, as a swinging coat might, and train
on from the model that we learnt above.
"""

# %%
show_source(hmm.HMM.evaluate)

scores, states = door_clip(2000, seed=5)
walking = states == 1
scores[walking, 0] += np.random.default_rng(0).choice([3, 9], walking.sum())

figure, panels = style.new_figure(1, 2, (9, 2.5), sharey=True)
wide, reached = np.linspace(4, 22, 200), []
for axes, nudges in zip(panels, ([0.0], [-0.5, 0.5]), strict=True):
    means = learnt.means + np.array(nudges)[:, None]  # (Q, M, D)
    weights = np.full((3, len(nudges)), 1 / len(nudges))
    guess = hmm.HMM(uniform[0], learnt.transition, weights, means, np.full_like(means, 4))
    model, log_likelihood = rounds_from(guess, [scores], 25)[-1]
    reached.append(log_likelihood)
    axes.hist(scores[walking, 0], 30, density=True, color=style.FAINT, label="walking frames")
    curve = {"the state's density": np.exp(hmm.log_emissions(model, wide[:, None]))[:, 1]}
    title = f"M = {len(nudges)}: ℓ = {log_likelihood:.0f}"
    charts.draw_lines(axes, wide, curve, title=title, xlabel="motion score")
panels[0].set(ylabel="density", ylim=(0, 0.22))
assert reached[1] > reached[0] + 50
figure

# %% [markdown]
r"""
One Gaussian puts its peak in the valley, where frames are rare. Two follow the data. We could
instead have given each hump a state of its own, and a start from k-means may do just that. A
mixture is the cheaper way to say that the two humps share their past and their future.

## How it fails

### Local optima and label switching

EM climbs the nearest hill, here as in chapter 2. Try 24 random starts. To save time,
`training.steps` runs `baum_welch.steps` on all of them side by side, as a *stack* of models.
"""

# %%
rng, safe = np.random.default_rng(0), Prior(pseudo_count=0.01, floor=0.01)
starts = [
    simple_hmm(uniform[0], rng.dirichlet(np.ones(3), 3), rng.uniform(0, 10, 3), [1, 1, 1])
    for _ in range(24)
]
runs = list(islice(training.steps(hmm.HMM.stack(starts), 24 * [clips[:3]], safe), 61))
climbs = np.array([step.log_likelihood for step in runs])
good = np.flatnonzero(climbs[-1] > climbs[-1].max() - 1)
print(f"{len(good)} of 24 are at the top after 60 rounds. The means of the first four of them:")
print(runs[-1].model.means[good[:4], :, 0, 0].round(1))

figure, axes = style.new_figure(size=(6.5, 2.8))
axes.plot(climbs, color=style.BLUE, linewidth=0.8)
charts.label(axes, xlabel="round", ylabel="ℓ (nats)", ylim=climbs.max() + np.array([-250, 15]))
assert len(good) < 24
figure

# %% [markdown]
r"""
Each line is one start. Some rest on a ledge for many rounds before they climb again, and some are
still there at the end, so a small gain in one round is no proof of having arrived. The winners
agree on the states but not on their numbering. So two models cannot be compared by subtracting
their parameters. Chapter 7 compares them by how well each explains the other's clip, which needs no
numbering.

### What was never seen becomes impossible

An expected count is proportional to the present $A_{ij}$, so a zero stays zero for ever. And a move
that the training clips happen to lack is driven towards zero. In the six frames above, the clip
began *empty*, so maximum likelihood concludes that every clip does. Score a clip that begins with a
walker:
"""

# %%
quoted(hmm.PSEUDO_COUNT, "0.01")
late = [np.array([[7.0], [7], [2], [2]])]
for name, prior in (("maximum likelihood", MAXIMUM_LIKELIHOOD), ("pseudo-count 0.01", safe)):
    model, _ = rounds_from(vague, [six[:, None]], 10, prior)[-1]
    print(f"{name:19} start {model.start}, ℓ = {hmm.log_likelihood(model, late)[0]:.0f}")

# %% [markdown]
r"""
The first model would rather believe that an empty corridor scored 7. A **pseudo-count**, a small
number added to every count before dividing, keeps everything possible at a price. `hmm.fit` adds
0.01.

Sometimes a zero is wanted. In a **left-to-right** model the states are the stages of one action, and
none is returned to. Give `hmm.fit` such a model to `start_from`: its exact zeros get no pseudo-count,
and stay. Here it learns single visits to the door, from walking up to having gone.
"""

# %%
stages = np.array([[0.9, 0.1, 0], [0, 0.88, 0.12], [0, 0, 1]])
visit = simple_hmm([1.0, 0, 0], stages, means=[7, 4, 2], variances=[2.25, 1, 0.64])
visits = [hmm.sample(visit, n_frames=40, seed=seed)[0] for seed in range(100)]
rough = simple_hmm([1.0, 0, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]], [5, 4, 3], [5, 5, 5])
fit = hmm.fit(visits, n_states=3, start_from=rough)
print("transition:", fit.model.transition, sep="\n")
assert np.array_equal(fit.model.transition == 0, stages == 0)
assert np.abs(fit.model.transition - stages).max() < 0.03
assert (np.diff(fit.history) > 0).all()

# %% [markdown]
r"""
### More parameters than the data can bear

Andrade, Blunsden and Fisher fit 10 states of 3 Gaussians to segments of 100 frames with 10
features. That is 719 parameters for 1,000 numbers, and about three frames for each Gaussian. The
paper does not say what keeps the variances from collapsing. Try it on pure noise of variance 1, for
which the best possible average on unseen frames is −14.2 nats each.
"""

# %%
rng = np.random.default_rng(0)
segment, unseen = rng.normal(size=(100, 10)), rng.normal(size=(1000, 10))
priors = {
    "a floor of 0.001": Prior(pseudo_count=0.01, floor=1e-3),
    "shrinkage": Prior(pseudo_count=0.01, strength=5, variance=segment.var(axis=0)),
}
print("ℓ per frame         trained on   unseen")
results = []
for name, prior in priors.items():
    [fit] = hmm.fit_each([[segment]], n_states=10, n_mixtures=3, prior=prior)
    results.append((fit.log_likelihood / 100, hmm.log_likelihood(fit.model, [unseen])[0] / 1000))
    print(f"{name:19} {results[-1][0]:10.0f} {results[-1][1]:8.0f}")

quoted(bic.hmm_parameters(10, 3, 10, diagonal=True), "719")
quoted(-10 * norm.entropy(), "−14.2")
assert results[0][0] > results[1][0] and results[0][1] < results[1][1] - 3

# %% [markdown]
r"""
With only a floor, the model memorises its segment, and then finds ordinary unseen frames abnormal.
Shrinkage (chapter 2) gives each Gaussian five imaginary frames with the segment's overall variance.
It fits the training frames worse and the unseen ones far better. Even so the two columns differ, so
**never set an alarm threshold from the frames that a model was trained on**.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/baum_welch.py](solutions/baum_welch.py).

Exercises 4 to 7 build Baum-Welch from nothing, with no floor and no pseudo-count. For the E-step use your own
functions from chapters 4 and 5, or `forward_backward`, whose result has `log_likelihood`, `smoothed` and
`transition_counts`. The verification kit of chapter 20 checks whole rounds. Each returns the total log-likelihood
of the model that it was *given*, and then the new model in the order of its arguments.
"""

# %% [markdown]
r"""
**1. On paper: one round.** The corridor of chapter 5 sees *motion, still, motion*. The E-step gives *occupied* the
chances $\gamma$ = 0.632, 0.435 and 0.679. The expected moves from *occupied* are 0.248 to *empty* and 0.820 to
itself. Find the new $\pi$, the new row of $A$ for *occupied*, and its new chance of motion. Why do the two moves add
up to less than the three $\gamma$?

<details><summary>Answer</summary>

The clip starts occupied with chance 0.632. The row is $(0.248, \; 0.820)$ divided by its sum, so *occupied* stays
with chance 0.77. Motion was seen at frames 1 and 3, so its chance is $(0.632 + 0.679)/(0.632 + 0.435 + 0.679)$ = 0.75.
The last frame emits, but starts no move. To divide the moves by all three $\gamma$ is a common bug, and leaves rows
that sum to less than 1.

</details>
"""

# %% tags=["claims"]
corridor = hmm.DiscreteHMM([0.8, 0.2], [[0.9, 0.1], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]]).checked()
sights = np.array([1, 0, 1])
hindsight = forward_backward(corridor.start, corridor.transition, corridor.log_emissions(sights))
assert np.allclose(hindsight.smoothed[:, 1], [0.632, 0.435, 0.679], atol=5e-4)
assert np.allclose(hindsight.transition_counts[1], [0.248, 0.820], atol=5e-4)
after, _ = rounds_from(corridor, [sights], 1)[-1]
quoted(after.transition[1, 1], "0.77")
quoted(after.emission[1, 1], "0.75")

# %% [markdown]
r"""
**2. On paper: a start that favours nobody.** It is tempting to start with $\pi$ and every row of $A$ uniform, and
the same Gaussian in every state. Work out the first two rounds. What will `em.converge` report?

<details><summary>Answer</summary>

Every path is equally probable, so $\gamma_t(j) = 1/Q$ and $\xi_t(i, j) = 1/Q^2$. The M-step leaves $\pi$ and $A$
uniform, and gives every state the mean and variance of all the frames. The states are still equal, so the second
round changes nothing, and EM reports that it has converged. It has learnt a single Gaussian. EM can widen a
difference between states, but cannot make one.

</details>
"""

# %% tags=["claims"]
twins = simple_hmm(uniform[0], uniform, means=[4, 4, 4], variances=[5, 5, 5])
stuck = em.converge(baum_welch.steps(twins, clips, MAXIMUM_LIKELIHOOD), 0.01, 100)
assert (stuck.stop_reason, stuck.n_iterations) == ("converged", 2)
assert np.allclose(stuck.model.means, np.mean(clips))

# %% [markdown]
r"""
**3. How long does a state last?** Return the mean number of frames that the chain spends in each
state, per visit. What is the most *probable* length of a visit, and is that true of people at a
card reader?
"""


# %%
def mean_durations(transition):
    """(Q, Q) to (Q,)."""
    raise NotImplementedError


checks.mean_durations(mean_durations)

# %% [markdown]
r"""
**4. With the states known.** `paths` and `symbols` are lists with one integer array for each clip. Count, and divide.
Every state is left at least once.
"""


# %%
def fit_by_counting(paths, symbols, n_states, n_symbols):
    """The start (Q,), transition (Q, Q) and emission (Q, K)."""
    raise NotImplementedError


checks.fit_by_counting(fit_by_counting)

# %% [markdown]
r"""
**5. With the states hidden.** Replace each count by its expectation. `symbols` is again a list of clips. When it
passes, run it from `WEATHER` on `[DIARY]`, and compare with the tables in the strip. That model has
zeros, so expect NumPy to warn of their logarithm, which is rightly $-\infty$.
"""


# %%
def baum_welch_discrete_step(start, transition, emission, symbols):
    """The log-likelihood, then the new start, transition and emission."""
    raise NotImplementedError


checks.baum_welch_discrete_step(baum_welch_discrete_step)

# %% [markdown]
r"""
**6. The MOHMM.** Now each of the `sequences` is (T, D), and `means` and `variances` are (Q, D). This is the round
that Xiang and Gong run. You may use `norm.logpdf`, which takes a deviation and not a variance.
"""


# %%
def baum_welch_diagonal_step(start, transition, means, variances, sequences):
    """The log-likelihood, then the new start, transition, means and variances."""
    raise NotImplementedError


checks.baum_welch_diagonal_step(baum_welch_diagonal_step)

# %% [markdown]
r"""
**7. The MOGHMM.** And this is Andrade, Blunsden and Fisher's. The `weights` are (Q, M), and `means` and `variances` are
(Q, M, D).
"""


# %%
def baum_welch_mixture_step(start, transition, weights, means, variances, sequences):
    """The log-likelihood, then the new start, transition, weights, means and variances."""
    raise NotImplementedError


checks.baum_welch_mixture_step(baum_welch_mixture_step)

# %% [markdown]
r"""
**8. Code review.** This update of $A$ from several clips is right for one clip, and its rows always
sum to 1. But with clips of different lengths the likelihood sometimes *falls*. Fix it.
"""


# %%
def reviewed_transitions(start, transition, log_emissions_of_clips):
    estimates = []
    for log_emissions in log_emissions_of_clips:
        counts = forward_backward(start, transition, log_emissions).transition_counts
        estimates.append(counts / counts.sum(axis=1, keepdims=True))
    return np.mean(estimates, axis=0)


checks.reviewed_transitions(reviewed_transitions)

# %% [markdown]
r"""
**9. Open: someone lingers.** People stand at a real card reader for about the same time, say 20 frames give or take
3. Someone who stays for 60 is worth an alarm. Simulate such a door and fit three states. How surprised is the model by
the long stay? Change the model so that it is more so, while keeping Baum-Welch as it is.

<details><summary>Answer</summary>

A state that lasts 20 frames on average stays with chance 0.95, so the 40 further frames cost only
$-40 \log 0.95$, about 2 nats. That is lost in the noise of the frames themselves. One remedy is to replace the state
by a left-to-right chain of $n$ stages, given to `start_from`. The visit's length is then a sum of $n$ waits, which
is more sharply peaked. The stages can share one Gaussian if you pool their counts. Another is to give each state
a distribution of durations, which makes a *semi-Markov* model and needs new recursions. Compare on unseen clips, at
equal false alarms, with the plain baseline of timing the visits on the best path.

</details>
"""

# %% [markdown]
r"""
## What to remember

- Baum-Welch is counting, with expected counts from forward-backward in place of real ones.
- A discrete HMM, the MOHMM and the MOGHMM differ only in how a state emits. One algorithm trains all.
- Start the states apart, try several starts, add pseudo-counts, hold the variances up, and judge a
  model on frames that it has not seen.

The camera can now learn one routine. A real corridor has several, and nobody says which clip shows
which. Chapter 7 sorts them out.

**Sources.** Rabiner's tutorial (1989) gives the re-estimation formulas. The MOHMM is in Xiang and
Gong's section IV-A and Fig. 3, and the MOGHMM in Andrade, Blunsden and Fisher's section 3.3. The
casino is from chapter 3 of Durbin, Eddy, Krogh and Mitchison's *Biological Sequence Analysis* (1998),
and the ice creams from Eisner's "An interactive spreadsheet for teaching the forward-backward algorithm" (2002).
"""
