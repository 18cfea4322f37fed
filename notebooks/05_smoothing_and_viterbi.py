# %% [markdown]
r"""
# 5. Hindsight: forward-backward and Viterbi

The camera at the door has flagged a clip, and a guard wants to know what went on in it. Was anyone
there at frame 33? When did they reach the reader? The forward algorithm of chapter 4 gave a belief
for each frame, but it formed that belief *at the time*, from the past alone. The guard has the
whole recording.

**Given all of a clip, what were its hidden states?** The question has two honest answers, which can
disagree: the most probable state of each frame, and the most probable story as a whole. This
chapter finds both. The first is also just what the camera will need, in chapter 6, to learn its own
model.
"""

# %%
from itertools import product

import numpy as np

from refimpl.course.checks import smoothing_and_viterbi as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, STATES, door_clip
from refimpl.course.textbook import CASINO, ROLLS, UMBRELLA, WEEK
from refimpl.learning import forward_backward as fb
from refimpl.learning import hmm, viterbi
from refimpl.learning.forward_backward import forward_backward
from refimpl.plots import charts, style, trellis

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
r"""
## Three frames by hand

Take the two-state corridor of chapter 4 again. The state $s_t$ is *empty* or *occupied*; $\pi$ is
`start`; $A_{ij}$ is the chance of moving from state $i$ to $j$; and $b_j(x_t)$, the likelihood, is
the chance of what was seen at frame $t$ if the state was $j$. This time the camera sees *motion,
still, motion*. Did someone pause for a moment, or was the corridor empty in between?

The definition needs no new idea. List every path with its probability, and divide by the total, so
that they sum to 1. That is the **posterior** over paths: their chances given the observations.
"""

# %%
NAMES, SIGHTS = ["empty", "occupied"], ["motion", "still", "motion"]
start = np.array([0.8, 0.2])
transition = np.array([[0.9, 0.1], [0.3, 0.7]])
likelihoods = np.array([[0.1, 0.8], [0.9, 0.2], [0.1, 0.8]])  # (T, Q)


def all_paths(start, transition, likelihoods):
    """Every path, (P, T), and its probability together with the observations, (P,)."""
    n_frames, n_states = likelihoods.shape
    paths = np.array(list(product(range(n_states), repeat=n_frames)))
    moves = transition[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    sights = likelihoods[range(n_frames), paths].prod(axis=1)
    return paths, start[paths[:, 0]] * moves * sights


paths, joint = all_paths(start, transition, likelihoods)
posterior = joint / joint.sum()
for path, chance in zip(paths, posterior, strict=True):
    print(*(f"{NAMES[state]:9}" for state in path), f"{chance:.3f}")

quoted(posterior[paths[:, 1] == 1].sum(), "0.435")
quoted(posterior[-1], "0.386")
assert posterior.argmax() == 7

# %% [markdown]
r"""
Now answer the guard. The chance that frame 2 was occupied is the sum of the four rows that say so:
0.435. So it was more probably empty. And yet the single most probable row, at 0.386, is *occupied*
throughout. There is no paradox. *Empty* at frame 2 is backed by several middling stories, and
*occupied* by one good one.

As before, there are $Q^T$ rows for $Q$ states and $T$ frames, and we need a better way to each
answer.

## Each frame alone: smoothing

The **smoothed** belief is $\gamma_t(j) = P(s_t = j \mid x_{1:T})$. To find it, cut the clip at
frame $t$. Once the state there is known, the past tells us nothing more about the future, so the
probability of the whole splits into two factors:

$$ p(x_{1:T}, \, s_t = j) = \underbrace{p(x_{1:t}, \, s_t = j)}_{\alpha_t(j)} \; \underbrace{p(x_{t+1:T} \mid s_t = j)}_{\beta_t(j)}. $$

We have $\alpha$ from the forward algorithm. The new factor, $\beta_t(j)$, says how well state $j$
would explain *what comes next*. It has a recursion of its own, which runs backwards. After the last
frame there is nothing to explain, so $\beta_T = 1$. From state $i$ at any earlier frame, the chain
must move to some $j$, produce the next observation there, and explain the rest:

$$ \beta_t(i) = \sum_j A_{ij} \, b_j(x_{t+1}) \, \beta_{t+1}(j), \qquad \gamma_t(j) = \frac{\alpha_t(j) \, \beta_t(j)}{p(x_{1:T})}. $$

The two passes together are the **forward-backward algorithm**. For frame 2, with *empty* first:

| | empty | occupied | |
|---|---|---|---|
| $\alpha_2$ | 0.108 | 0.024 | from the forward pass; alone it gives *occupied* a share of 0.182 |
| $\beta_2$ | $0.9 \times 0.1 + 0.1 \times 0.8 = 0.17$ | $0.3 \times 0.1 + 0.7 \times 0.8 = 0.59$ | the motion at frame 3 favours *occupied* |
| product | 0.01836 | 0.01416 | *occupied* has a share of 0.435, as in the list |

Hindsight has more than doubled the chance that someone was there.

Step through the backward pass, from the end. The nodes hold $\beta$, and the heavy lines are the
moves that the step has just summed. `fb.tables` gives $\alpha$, $\beta$ and $\gamma$ unscaled, as
you would get them by hand.
"""

# %%
by_hand = fb.tables(start, transition, likelihoods)


def draw_betas(done, axes):
    t = 3 - done  # the index of the frame just reached
    known = np.where(np.arange(3)[:, None] >= t, by_hand.beta, np.nan)
    links = list(product([t + 1], range(2), range(2)))
    trellis.draw_trellis(axes, known, NAMES, SIGHTS, links, f"β, back to frame {t + 1}")


step_through(draw_betas, [1, 2, 3], shown=[1, 2, 3], size=(3.1, 2.2))

assert np.allclose([by_hand.alpha[1], by_hand.beta[1]], [[0.108, 0.024], [0.17, 0.59]])
assert np.allclose([joint[paths[:, 1] == j].sum() for j in (0, 1)], [0.01836, 0.01416])
assert np.isclose(by_hand.gamma[1, 1], posterior[paths[:, 1] == 1].sum())
quoted(by_hand.alpha[1, 1] / by_hand.alpha[1].sum(), "0.182")

# %% [markdown]
r"""
### Scaling the backward pass

Like $\alpha$, $\beta$ shrinks until it underflows. The forward pass divided $\alpha_t$ by the
evidences so far, $c_1 \cdots c_t$. Divide $\beta_t$ by all the *others*, $c_{t+1} \cdots c_T$, one at
each step. Between them the two have then been divided by every evidence once, and the product of all
the evidences is $p(x_{1:T})$. So $\gamma_t$ is just the product of the scaled $\alpha_t$ and
$\beta_t$, with nothing left to normalise.
"""

# %%
show_source(fb.backward, fb.gamma)

# %% [markdown]
r"""
### Pairs of frames

To learn $A$, chapter 6 will ask how often the chain moved from $i$ to $j$. The chance that it did
so between two given frames comes from the same cut, made through the move itself: the past up to
$t$, then the move, then the next frame, then everything after that.

$$ \xi_t(i, j) = P(s_t = i, \, s_{t+1} = j \mid x_{1:T}) = \frac{\alpha_t(i) \, A_{ij} \, b_j(x_{t+1}) \, \beta_{t+1}(j)}{p(x_{1:T})} $$

The scaled $\alpha_t$ and $\beta_{t+1}$ have been divided by every evidence but $c_{t+1}$, so that
one is all that remains of the denominator. Summing $\xi_t$ over $j$ gives $\gamma_t(i)$, and summing
it over time gives the **expected number of moves**.
"""

# %%
show_source(fb.xi, fb.xi_sum)

print("ξ for the move from frame 1 (row) to frame 2 (column):", by_hand.xi[0], sep="\n")
assert np.isclose(by_hand.xi[0, 1, 1], posterior[(paths[:, :2] == 1).all(axis=1)].sum())
assert np.allclose(by_hand.xi.sum(axis=2), by_hand.gamma[:-1])

# %% [markdown]
r"""
Here is the whole algorithm. It sets each frame's peak aside, as in chapter 4, and runs the two
passes: scaled if that is exact, and otherwise in logarithms. `forward_backward` checks its input and
calls this.
"""

# %%
show_source(fb.posterior)

# %% [markdown]
r"""
### Watch hindsight arrive

Now the three-state door with its motion scores, on a simulated clip. Cut the clip short after some
frame, and smooth what there is. Each frame's column is shared among the states by their
probabilities: blue for empty, orange for walking, green for at the reader. The dots have the
colours of the true states.
"""

# %%
scores, truth = door_clip(80, seed=3)
log_emissions = hmm.log_emissions(DOOR, scores)


def draw_hindsight(t, above, below):
    trellis.draw_scores(above, scores[:t], truth[:t], title=f"up to frame {t}", xlabel="frame")
    above.set(xlim=(10, 36), ylim=(-1, 11), ylabel="motion score")
    smoothed = forward_backward(DOOR.start, DOOR.transition, log_emissions[:t]).smoothed
    trellis.draw_beliefs(below, smoothed, xlim=above.get_xlim(), xlabel="frame", ylabel="γ")


step_through(draw_hindsight, range(12, 36), [19, 21, 22, 26], "frame", panels=2, size=(2.4, 1.9))

whole = forward_backward(DOOR.start, DOOR.transition, log_emissions)
assert whole.filtered[18, 2] > 0.5 > 0.01 > whole.smoothed[18, 2]  # the reader, at frame 19
assert whole.filtered[21, 2] < 0.5 < whole.smoothed[21, 2]  # and at frame 22

# %% [markdown]
r"""
At frame 19 the scores have dipped, and it looks as if the walker has reached the reader. Then come
high scores again. People hardly ever go from the reader back to walking, so the *earlier* frames
are revised, and the green is wiped out. The next dip is followed by more low scores, and this time
the green spreads backwards. The last column of each picture has no future to draw on, so there the
smoothed belief is the filtered one.

## The whole story: Viterbi

For the most probable *path*, repeat the argument of chapter 4 with one word changed. Of all the
paths that reach state $j$ at frame $t$, only the best can be the beginning of the best path
overall, since they all share the same futures. So keep that one, and call its probability
$\delta_t(j)$:

$$ \delta_1(j) = \pi_j \, b_j(x_1), \qquad \delta_t(j) = \max_i \big[ \delta_{t-1}(i) \, A_{ij} \big] \, b_j(x_t). $$

This is the forward recursion with a maximum for the sum. Note also *which* $i$ won, as $\psi_t(j)$.
At the end, take the state of largest $\delta_T$ and follow the $\psi$ backwards.

By hand: $\delta_1 = (0.08, \; 0.16)$. The two ways into *empty* at frame 2 are worth
$0.08 \times 0.9 = 0.072$ and $0.16 \times 0.3 = 0.048$. The first wins, and seeing stillness makes
it $0.072 \times 0.9 = 0.0648$. The rest is in the strip, where a heavy line marks each winning
move.

The library works with $\log \delta$, which cannot underflow. That is easy here, since the logarithm
of a maximum is the maximum of the logarithms. `trellis` fills the two tables, and `backtrack`
reads the path from them.
"""

# %%
show_source(viterbi.trellis, viterbi.backtrack, viterbi.viterbi)

log_deltas, psi = viterbi.trellis(np.log(start), np.log(transition), np.log(likelihoods))
deltas = np.exp(log_deltas)


def draw_deltas(t, axes):
    links = [(u, i, j) for u in range(1, t) for j, i in enumerate(psi[u])]
    trellis.draw_trellis(axes, deltas[:t], NAMES, SIGHTS, links, f"δ after frame {t}")


step_through(draw_deltas, [1, 2, 3], shown=[1, 2, 3], name="frame", size=(3.1, 2.2))

quoted(deltas[1, 0], "0.0648")
assert deltas[1].argmax() == 0 and np.isclose(deltas[2, 1], joint.max())

# %% [markdown]
r"""
After two frames the *empty* path leads. The third frame puts *occupied* ahead, and following its
heavy line back gives *occupied* throughout. A greedy method, which committed to the leader at each
frame, would have got this wrong. Viterbi keeps one candidate for every state, and decides at the
end.

## Do they agree with the definition?

Compare all three results with the list of paths, on random models with nothing symmetric in them.
"""

# %%
rng, agreements = np.random.default_rng(0), []
for _ in range(100):
    n_states, n_frames = rng.integers(2, 4), rng.integers(2, 7)
    chain = rng.dirichlet(np.ones(n_states)), rng.dirichlet(np.ones(n_states), n_states)
    table = rng.random((n_frames, n_states))
    every, chances = all_paths(*chain, table)
    chances /= chances.sum()
    visits = np.eye(n_states)[every]  # (P, T, Q): 1 where a path is in a state
    moves = visits[:, :-1].mT @ visits[:, 1:]  # (P, Q, Q): each path's own counts

    result = forward_backward(*chain, np.log(table))
    best = viterbi.viterbi(*chain, np.log(table))
    agreements += [
        np.allclose(result.smoothed, np.tensordot(chances, visits, 1)),
        np.allclose(result.transition_counts, np.tensordot(chances, moves, 1)),
        np.isclose(best.log_probability - result.log_likelihood, np.log(chances.max())),
    ]
print("All 100 agree:", all(agreements))
assert all(agreements)

# %% [markdown]
r"""
## Two examples from the textbooks

Use these to check a program of your own against other people's. In Russell and Norvig's **umbrella** world
(exercise 1 of chapter 4) the weather repeats with chance 0.7, and an umbrella is seen on 90% of rainy days
and 20% of dry ones. Here it is seen on every day of five but the third. Given a model and a list of clips,
`hmm.posteriors` and `hmm.decode` return $\gamma$ and the best path of each.
"""

# %%
[rain], [weather] = hmm.posteriors(UMBRELLA, [WEEK]), hmm.decode(UMBRELLA, [WEEK])
print("chance of rain:", rain[:, 0])
print("best path:     ", *np.array(["rain", "dry"])[weather])
assert np.allclose(rain[:, 0], [0.8673, 0.8204, 0.3075, 0.8204, 0.8673], atol=5e-5)

# %% [markdown]
r"""
Durbin, Eddy, Krogh and Mitchison's **dishonest casino** has a fair die, and a loaded one that rolls a six
half of the time. After each roll it puts down the fair die with chance 0.05, and the loaded one with chance
0.1. These are the 300 rolls in their book. Symbols count from 0, so a six is symbol 5.
"""

# %%
[belief], [dice] = hmm.posteriors(CASINO, [ROLLS]), hmm.decode(CASINO, [ROLLS])

figure, axes = style.new_figure(size=(9, 2.4))
trellis.draw_spells(axes, belief[:, 1], dice == 1, "γ(loaded)", "loaded on the best path")
sixes = np.flatnonzero(ROLLS == 5) + 1
axes.plot(sixes, np.full(len(sixes), -0.06), "|", color=style.INK, label="a six")
charts.label_above(axes, xlabel="roll")
figure

# %% tags=["claims"]
spells = np.flatnonzero(np.diff(dice)).reshape(-1, 2) + np.array([2, 1])
assert spells.tolist() == [[49, 66], [79, 112], [180, 192], [271, 289]]
assert belief[125:140, 1].max() > 0.5

# %% [markdown]
r"""
The best path has four loaded spells, the first from roll 49 to 66. Near roll 135, $\gamma$ rises above a
half and the path does not follow: a short spell must pay for two switches, and no single choice of its ends
is good enough, though all of them together are.

## Back to the question

Here is the guard's clip, read in four ways. *Frame alone* takes the state of highest likelihood,
and ignores time. *Filtered* and *smoothed* take the most probable state of each frame.
"""


# %%
def readings(log_emissions):
    result = forward_backward(DOOR.start, DOOR.transition, log_emissions)
    return {
        "frame alone": log_emissions.argmax(axis=1),
        "filtered": result.filtered.argmax(axis=1),
        "smoothed": result.smoothed.argmax(axis=1),
        "Viterbi": viterbi.viterbi(DOOR.start, DOOR.transition, log_emissions).states,
    }


long_scores, long_truth = door_clip(20_000, seed=4)
long_logs = hmm.log_emissions(DOOR, long_scores)
long_readings = readings(long_logs)
assert np.array_equal(hmm.decode(DOOR, [long_scores])[0], long_readings["Viterbi"])
errors = {name: (path != long_truth).mean() for name, path in long_readings.items()}
print("Frames read wrongly, in a clip of 20,000:")
for name, error in errors.items():
    print(f"  {name:12}{error:6.1%}")
assert errors["frame alone"] > errors["filtered"] > 2 * errors["smoothed"]
assert abs(errors["Viterbi"] - errors["smoothed"]) < 0.002

figure, (above, below) = style.new_figure(2, 1, (9, 3.8), sharex=True)
trellis.draw_scores(above, scores, truth, ylabel="motion score")
trellis.draw_paths(below, {"truth": truth, **readings(log_emissions)}, xlabel="frame")
trellis.name_states(figure, STATES)
assert log_emissions[32].argmax() == 2
assert whole.smoothed[[32, 20, 21]].argmax(axis=1).tolist() == [0, 1, 2]
figure

# %% [markdown]
r"""
Now we can answer the guard: nobody was there at frame 33, though that frame alone suggests it, and
the first visitor reached the reader at frame 22. Judged alone, frames flicker between states. The
past removes most of the flicker, and the future most of what is left. On average nothing can make
fewer mistakes than smoothing, since it picks the most probable state every time, but here Viterbi
is all but level with it. The two differ in how they fail.

## How it fails

### The best states need not make a possible story

Let some moves be impossible. Someone in state 0 is waiting, and stays so. Someone in state 1 is on
the way out, and will be in state 2, gone, which also lasts. The camera sees two frames that tell it
nothing.
"""

# %%
fork = np.array([0.4, 0.3, 0.3]), np.array([[1.0, 0, 0], [0, 0, 1], [0, 0, 1]])
blind = np.zeros((2, 3))  # log-likelihoods that favour no state
smoothed = forward_backward(*fork, blind).smoothed
print("smoothed:", smoothed, sep="\n")
print("best state of each frame:", smoothed.argmax(axis=1))
print("best path:               ", viterbi.viterbi(*fork, blind).states)
assert fork[1][tuple(smoothed.argmax(axis=1))] == 0

# %% [markdown]
r"""
Frame by frame, the answer is 0 and then 2, a move of probability zero. Use smoothing to be right
about as many frames as possible, and Viterbi when the answer has to hang together.

### The best story is almost surely false

*Most probable* does not mean *probable*. Each uncertain boundary between two states could be a
frame earlier or later, and those choices multiply.
"""

# %%
lengths = np.array([10, 100, 250, 500, 1000, 1500, 2000])
chances = [
    viterbi.viterbi(DOOR.start, DOOR.transition, long_logs[:n]).log_probability
    - forward_backward(DOOR.start, DOOR.transition, long_logs[:n]).log_likelihood
    for n in lengths
]
figure, axes = style.new_figure(size=(6.5, 2.5))
labels = {"xlabel": "frames in the clip", "ylabel": "P(best path | clip)", "yscale": "log"}
charts.draw_lines(axes, lengths, {"": np.exp(chances)}, **labels)
assert np.exp(chances)[lengths >= 1000].max() < 1e-6
figure

# %% [markdown]
r"""
By 1,000 frames the best path has less than one chance in a million of being exactly what happened.
So do not treat it as the truth. In particular, score a clip by the sum over all paths, not by the
best.

### Beliefs cannot say "none of these"

Someone forces the door, and the scores jump to 20, far beyond anything in the model.
"""

# %%
forced = scores.copy()
forced[40:50] = 20
result = forward_backward(DOOR.start, DOOR.transition, hmm.log_emissions(DOOR, forced))
print("smoothed belief at frame 45:", result.smoothed[44])
print(f"log-likelihood: {whole.log_likelihood:.0f} before, {result.log_likelihood:.0f} now")
assert result.smoothed[44, 1] > 0.9999

# %% [markdown]
r"""
The model is *certain* that this is someone walking. Beliefs must sum to 1, so the least bad state
takes everything. The surprise shows only in the number that was divided out, the likelihood. That
is why both papers raise alarms on likelihoods, and never on states.

### Hindsight has to wait

A live alarm cannot use frames that have not happened. The compromise is to report on each frame a
fixed number of frames late, which is exercise 8.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/smoothing_and_viterbi.py](solutions/smoothing_and_viterbi.py).

Exercises 3 to 7 build both algorithms from nothing, and each may call the ones before it. Use only NumPy and
your filter from chapter 4, for which `fb.forward` may stand in. Most are checked by the verification kit of
chapter 20. As before, the likelihoods are `np.exp(log_emissions)`.
"""

# %% [markdown]
r"""
**1. On paper: yesterday's weather.** In the umbrella world, the umbrella is seen on days 1 and 2. Chapter 4
found $\alpha_1 = (0.45, \; 0.1)$, with rain first. Find $\beta_1$, the smoothed chance of rain on day 1, and the
chance that it rained on both days.

<details><summary>Answer</summary>

$\beta_1 = (0.7 \times 0.9 + 0.3 \times 0.2, \; 0.3 \times 0.9 + 0.7 \times 0.2) = (0.69, \; 0.41)$. Its product with
$\alpha_1$ is $(0.3105, \; 0.041)$, whose sum is 0.3515. So the chance of rain on day 1 has risen from 0.818 to
0.883. For both days, $\xi_1 = 0.45 \times 0.7 \times 0.9 / 0.3515$ = 0.807.

</details>
"""

# %% tags=["claims"]
two_days = fb.tables(UMBRELLA.start, UMBRELLA.transition, UMBRELLA.emission.T[WEEK[:2]])
assert np.allclose([two_days.alpha[0], two_days.beta[0]], [[0.45, 0.1], [0.69, 0.41]])
quoted(two_days.alpha[0] @ two_days.beta[0], "0.3515")
quoted(two_days.gamma[0, 0], "0.883")
quoted(two_days.xi[0, 0, 0], "0.807")

# %% [markdown]
r"""
**2. On paper: a test for free.** From the two recursions alone, show that $\sum_j \alpha_t(j) \, \beta_t(j)$ is
the same at every frame. What is its value? Why need a row of $\beta$ not sum to 1?

<details><summary>Answer</summary>

Put the recursion for $\beta_t$ into the sum, and do the sum over $i$ first:

$$ \sum_i \alpha_t(i) \, \beta_t(i) = \sum_j \Big[ \sum_i \alpha_t(i) \, A_{ij} \, b_j(x_{t+1}) \Big] \beta_{t+1}(j) = \sum_j \alpha_{t+1}(j) \, \beta_{t+1}(j). $$

At the last frame $\beta = 1$, so the value is $p(x_{1:T})$. A backward pass that uses the wrong frame or a
transposed $A$ breaks this, unless you hide the fault by normalising. A row of $\beta$ holds the chances of one
future under different states. Like a row of likelihoods, it is no distribution over the states.

</details>
"""

# %% [markdown]
r"""
**3. The backward pass.** Write it first with no scaling, and see how far the kit says that you have come.
Then make it last for a thousand frames. Any usual scaling passes: the evidences of the forward pass, for which
you are given `start`, or each row's own sum.
"""


# %%
def hmm_beta(start, transition, log_emissions):
    """From (Q,), (Q, Q) and (T, Q), the (T, Q) table of β."""
    raise NotImplementedError


checks.hmm_beta(hmm_beta)

# %% [markdown]
r"""
**4. Pairs of frames.** Return every $\xi_t$. Each is a distribution over the pairs $(i, j)$, and you can use that
to be rid of whatever scaling your $\alpha$ and $\beta$ have.
"""


# %%
def hmm_xi(start, transition, log_emissions):
    """Shape (T − 1, Q, Q). Entry [t, i, j] is for the move from i at t to j at t + 1."""
    raise NotImplementedError


checks.hmm_xi(hmm_xi)

# %% [markdown]
r"""
**5. Forward-backward.** Return the two things that Baum-Welch will need. Keep this function for chapter 6.
"""


# %%
def hmm_posterior(start, transition, log_emissions):
    """γ, (T, Q), and the expected number of moves, (Q, Q)."""
    raise NotImplementedError


checks.hmm_posterior(hmm_posterior)

# %% [markdown]
r"""
**6. Viterbi's tables.** Fill $\log \delta$ and $\psi$. Nothing here is impossible, and there are no ties.
"""


# %%
def viterbi_tables(start, transition, log_emissions):
    """log δ and ψ, both (T, Q). The first row of ψ is not looked at."""
    raise NotImplementedError


checks.viterbi_tables(viterbi_tables)

# %% [markdown]
r"""
**7. The best path.** Follow $\psi$ backwards. This time some starts, moves and frames are impossible; `fb.log`
takes the logarithm of 0 without a warning. If paths tie, any of them will do.
"""


# %%
def hmm_best_path(start, transition, log_emissions):
    """log p(path, frames), a number; then the path, (T,) integers."""
    raise NotImplementedError


checks.hmm_best_path(hmm_best_path)

# %% [markdown]
r"""
**8. A little hindsight.** Return the belief about the frame with index `t`, given the frames up to
and including index `t + lag`. Then try it on `long_logs[:500]`: how long a lag gets most of the
benefit?
"""


# %%
def lagged_belief(start, transition, log_emissions, t, lag):
    """Shape (Q,)."""
    raise NotImplementedError


checks.lagged_belief(lagged_belief)

# %% [markdown]
r"""
**9. Open: how many people came?** The guard wants the number of visitors in a clip, with an error bar. What
can you get from the best path, what from $\xi$, and what needs something new? Try your ideas on the casino,
counting loaded spells, where `hmm.sample` gives you the truth.

<details><summary>Answer</summary>

The best path gives a count with no error bar, and one that is too low when spells are faint, since it drops
the doubtful ones. The sum of $\xi_t(i, j)$ over $t$ and $i \ne j$ is the exact *expected* number of arrivals in $j$.
Its spread depends on more than pairs of frames, so draw whole paths from the posterior. Draw $s_T$ from the last
filtered belief, and then each earlier $s_t$ in proportion to $\alpha_t(i) \, A_{i s_{t+1}}$: this is Viterbi's
backtracking with a draw in place of the maximum. Check that the drawn counts average to the figure from $\xi$,
and that your 90% intervals hold the truth in about 90% of simulated clips.

</details>
"""

# %% [markdown]
r"""
## What to remember

- A state splits a clip into a past and a future. One pass sums up each, and their product is the
  smoothed belief $\gamma$. The same passes give the expected number of moves.
- Viterbi is the forward algorithm with a maximum for the sum, and a note of each winner.
- Beliefs say *which* state. Only the likelihood says whether any state fits.

So far we have handed the camera its model. In [chapter 6](06_baum_welch.ipynb) it learns one.

**Sources.** The symbols $\beta$, $\gamma$, $\xi$, $\delta$ and $\psi$ follow Rabiner's tutorial
(1989), and the library's files give the number of each of his equations. The umbrella is from Russell
and Norvig's *Artificial Intelligence: A Modern Approach*, and the casino from section 3.2 and Fig. 3.5 of
Durbin, Eddy, Krogh and Mitchison's *Biological Sequence Analysis* (1998).
"""
