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
from dataclasses import replace
from itertools import islice, product

import numpy as np
from scipy.stats import norm

from refimpl.course.checks import baum_welch as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, STATES, door_clip
from refimpl.learning import baum_welch, bic, em, hmm
from refimpl.learning.batching import training
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior
from refimpl.plots import charts, style, trellis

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

$$ \log \pi_{s_1} + \sum_{i,j} n_{ij} \log A_{ij} + \sum_t \log \mathcal{N}(x_t \mid \mu_{s_t}, \sigma^2_{s_t}), $$

where $\pi$ is the start distribution and $n_{ij}$ counts the moves from $i$ to $j$. Each parameter
is in one term only, so each term can be maximised alone. The last is the Gaussian fit of chapter 2.
In the middle one, a row of $A$ must sum to 1. At the best row, shifting a little probability
between two entries can gain nothing, so their slopes $n_{ij}/A_{ij}$ are equal: $A_{ij}$ is
proportional to $n_{ij}$.

## They are hidden, so count in expectation

EM's recipe is to work out how probable each value of the hidden variable is under the present
model, and then to fit as if every value had happened with that weight. Here the hidden variable is
the whole path. So the definition of a round is: count along *every* path, and average the counts,
weighting each path by its posterior probability. The proof in chapter 2 that a round never lowers
the likelihood holds word for word, with paths in place of components.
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

That loop visits $Q^T$ paths for $Q$ states and $T$ frames. But look at what it keeps. Once
normalised, `visits[t, j]` is the chance of being in state $j$ at frame $t$, which is the smoothed
belief $\gamma_t(j)$. And `moves` is the expected number of moves, $\sum_t \xi_t(i, j)$.
Forward-backward finds both in two passes. With it as the **E-step**, the **M-step** is:

$$ \pi_j = \gamma_1(j), \qquad A_{ij} = \frac{\sum_t \xi_t(i, j)}{\sum_k \sum_t \xi_t(i, k)}, $$

$$ \mu_j = \frac{\sum_t \gamma_t(j) \, x_t}{\sum_t \gamma_t(j)}, \qquad \sigma_j^2 = \frac{\sum_t \gamma_t(j) \, (x_t - \mu_j)^2}{\sum_t \gamma_t(j)}. $$

This is the **Baum-Welch algorithm**. The second line is the mixture's M-step, with $\gamma$ for the
responsibilities: an HMM is a mixture whose choice of component has a memory. With several clips,
add up all their counts *before* dividing, so that each counts in proportion to what it saw.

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


slow = vague
for fast, _ in rounds_from(vague, [six[:, None]], 4):
    for name in ("start", "transition", "means", "covariances"):
        assert np.allclose(getattr(fast, name), getattr(slow, name), rtol=0, atol=1e-10)
    slow = naive_round(slow, six)
print("Every parameter agrees at every round.")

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

### Symbols: the dishonest casino

If a frame is one of $K$ symbols, $b_j$ is a table, and learning it is counting again. Of the time
spent in state $j$, what share was spent seeing symbol $k$?

$$ b_j(k) = \frac{\sum_{t:\, x_t = k} \gamma_t(j)}{\sum_t \gamma_t(j)} $$

The classic case is Durbin, Eddy, Krogh and Mitchison's casino. It mostly uses a fair die, but now and
then switches to one that rolls a six half of the time. We draw 10,000 rolls with `hmm.sample`, and
learn the casino back from the rolls alone. Symbols count from 0, so a six is symbol 5.
"""

# %%
show_source(baum_welch.count_symbols)

casino = hmm.DiscreteHMM(
    start=np.array([0.5, 0.5]),
    transition=np.array([[0.95, 0.05], [0.1, 0.9]]),
    emission=np.array([6 * [1 / 6], 5 * [0.1] + [0.5]]),
)
rolls, dice = hmm.sample(casino, n_frames=10_000, seed=0)
suspected = hmm.fit_discrete([rolls], n_states=2, n_symbols=6, seed=0).model
fair, loaded = suspected.emission[:, 5].argsort()
for name, j in ("fair", fair), ("loaded", loaded):
    print(
        f"{name:7} faces {suspected.emission[j]}, kept with chance {suspected.transition[j, j]:.2f}"
    )
assert np.abs(suspected.emission[[fair, loaded]] - casino.emission).max() < 0.04

figure, axes = style.new_figure(size=(9, 2.2))
axes.fill_between(range(1, 301), dice[:300], step="mid", color=style.FAINT, label="truly loaded")
belief = {"γ(loaded)": hmm.posteriors(suspected, [rolls])[0][:300, loaded]}
charts.draw_lines(axes, range(1, 301), belief, xlabel="roll", ylabel="probability", ylim=(0, 1.3))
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
and it is the library's default. The features can still rise and fall together, through the state.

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
frame, the state and the Gaussian within it. The chance of both is the chance of the state times
that Gaussian's share of the state's density:

$$ \gamma_t(j, m) = \gamma_t(j) \, \frac{w_{jm} \, \mathcal{N}(x_t \mid \mu_{jm}, \Sigma_{jm})}{b_j(x_t)}. $$

Use that as the responsibility, and the M-step is as before. `evaluate` returns $\log b_j$ and the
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

### Equal states stay equal

It is tempting to start every state at the mean of the data, so as to favour none. Then all states
have the same beliefs, get the same update, and stay the same for ever. EM reports that it has
converged.
"""

# %%
safe = Prior(pseudo_count=0.01, floor=0.01)
twins = simple_hmm(uniform[0], uniform, means=[4, 4, 4], variances=[5, 5, 5])
fit = em.converge(baum_welch.steps(twins, clips, safe), 0.01, 100)
print(fit.stop_reason, "with means", fit.model.means.ravel(), f"and ℓ = {fit.log_likelihood:.0f}")

# %% [markdown]
r"""
### Local optima and label switching

Unequal starts do better, but not all equally. Here are 24 random ones. To save time,
`training.steps` runs `baum_welch.steps` on all of them side by side, as a *stack* of models.
"""

# %%
rng = np.random.default_rng(0)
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

## Exercises

Edit a cell and run it: its last line checks your function, and gives a hint if it is wrong. The
answers are in [solutions/baum_welch.py](solutions/baum_welch.py).

**1. How long does a state last?** Return the mean number of frames that the chain spends in each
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
**2. Code review.** This update of $A$ from several clips is right for one clip, and its rows always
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
**3. Code review.** This should renumber a model's states, so that new state `k` is old state
`order[k]`. Renumbering must not change any likelihood, and here it does.
"""


# %%
def reviewed_renumbering(model, order):
    return replace(
        model,
        start=model.start[order],
        transition=model.transition[order],
        weights=model.weights[order],
        means=model.means[order],
        covariances=model.covariances[order],
    )


checks.reviewed_renumbering(reviewed_renumbering)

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
casino is from chapter 3 of Durbin, Eddy, Krogh and Mitchison's *Biological Sequence Analysis* (1998).
"""
