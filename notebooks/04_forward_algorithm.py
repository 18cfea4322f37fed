# %% [markdown]
r"""
# 4. The forward algorithm

A camera watches a door with a card reader. All day the same thing happens: the corridor is empty,
someone walks up, they stand at the reader, they are gone. One night it happens in the opposite
order. Every single frame of that clip looks like a thousand normal frames, so the mixtures of
[chapter 2](02_gaussians_and_em.ipynb), which judge one observation at a time, see nothing wrong.

**How probable is a whole sequence, order included?** That number is the heart of both detectors in
this course: each raises its alarm when the footage becomes improbable. This chapter builds the
model that defines the number, finds that the definition would take longer than the age of the
universe to evaluate, and then evaluates it exactly with a few lines of code.

You need Bayes' rule and the Gaussian density. Run the cells in order. The folded ones check the
text's claims against the computation, and you need not open them.
"""

# %%
from itertools import product

import numpy as np
from scipy.stats import norm

from refimpl.course.checks import forward_algorithm as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, STATES, door_clip
from refimpl.course.textbook import UMBRELLA, WEEK
from refimpl.learning import forward_backward as fb
from refimpl.learning import hmm
from refimpl.plots import charts, networks, style, trellis

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
r"""
## A model small enough to do by hand

Begin with the crudest camera possible. For each frame it reports only *still* or *motion*. We call
that the **observation** $x_t$, where $t = 1, \dots, T$ counts the frames. What we care about is
whether the corridor is *empty* or *occupied*. That is the **state** $s_t$, and it is **hidden**: a
lamp can flicker in an empty corridor, and a person can stand still.

A **hidden Markov model** (HMM) with $Q$ states is three tables.

| Symbol | In the code | Meaning | Here |
|---|---|---|---|
| $\pi_j$ | `start[j]` | the chance that the first state is $j$ | empty 0.8, occupied 0.2 |
| $A_{ij}$ | `transition[i, j]` | the chance that state $i$ is followed by state $j$ | empty stays so with chance 0.9, occupied with 0.7 |
| $b_j(x)$ | `emission[j, x]` | the chance of observing $x$ in state $j$ | motion has chance 0.1 if empty, 0.8 if occupied |

Using only these tables amounts to two assumptions. The next state depends on the present state and
on nothing earlier, which is the *Markov* property. And an observation depends on the state of its
own frame and on nothing else. Neither is quite true of a real corridor. They are worth making
because of what they will let us compute.

A **graphical model** draws such assumptions. Each circle is a variable, shaded if we observe it. The
arrows into a circle say what its table depends on, and the chance of everything together is the product
of one entry for each circle. An HMM is the mixture of chapter 2 with one more row of arrows.
"""

# %%
figure, (left, right) = style.new_figure(1, 2, (7, 2.1))
networks.draw_network(left, networks.MIXTURE, "A mixture: every frame starts afresh")
networks.draw_network(right, networks.HMM, "An HMM (Xiang and Gong's Fig. 3a)")
figure

# %% [markdown]
r"""
The arrows across are $A$, and the arrows down are $b$. Every route from the past to the future passes
through $s_t$. So once that state is known, the past has nothing more to say about the future, and each
algorithm of this chapter and the next rests on that.

The camera reports *motion, motion, still*. Once the observations are known, all that we need from
the third table is a row for each frame, holding $b_j(x_t)$ for every state $j$. We call these rows
the **likelihoods**. They need not sum to 1: they are chances of one observation under different
states, not chances of the states.
"""

# %%
NAMES, SIGHTS = ["empty", "occupied"], ["still", "motion"]
start = np.array([0.8, 0.2])
transition = np.array([[0.9, 0.1], [0.3, 0.7]])  # from the row's state to the column's
emission = np.array([[0.9, 0.1], [0.2, 0.8]])  # in the row's state, the column's sight

seen = [1, 1, 0]
likelihoods = emission[:, seen].T  # (T, Q)
print(likelihoods)

# %% [markdown]
r"""
Suppose that we knew the states to be *occupied, occupied, empty*. Such a list is a **path**. The
chance of that path together with those observations is a product, read off frame by frame: start
occupied and see motion, stay and see motion, leave and see stillness.

$$ (0.2 \times 0.8) \times (0.7 \times 0.8) \times (0.3 \times 0.9) = 0.024192 $$

## The definition: add up every path

We do not know the path. But exactly one path happened, so the chance of the observations is the sum
of that product over all of them. Writing $x_{1:T}$ for the observations from 1 to $T$,

$$ p(x_{1:T}) = \sum_{s_1, \dots, s_T} \pi_{s_1} b_{s_1}(x_1) \prod_{t=2}^{T} A_{s_{t-1} s_t} \, b_{s_t}(x_t). $$

This is the **likelihood of the sequence**. The code says the same, only counting from 0.
"""


# %%
def path_probability(path, start, transition, likelihoods):
    chance = start[path[0]] * likelihoods[0, path[0]]
    for t in range(1, len(path)):
        chance *= transition[path[t - 1], path[t]] * likelihoods[t, path[t]]
    return chance


def sum_over_paths(start, transition, likelihoods):
    paths = product(range(len(start)), repeat=len(likelihoods))
    return sum(path_probability(path, start, transition, likelihoods) for path in paths)


for path in product(range(2), repeat=3):
    chance = path_probability(path, start, transition, likelihoods)
    print(*(f"{NAMES[state]:9}" for state in path), f"{chance:.6f}")
total = sum_over_paths(start, transition, likelihoods)
print(f"{'all paths':29} {total:.6f}")

quoted(path_probability((1, 1, 0), start, transition, likelihoods), "0.024192")
assert 3**100 / 1e9 / (365 * 24 * 3600) > 1e31

# %% [markdown]
r"""
Three frames gave eight paths. In general there are $Q^T$. With three states and 100 frames, four
seconds of video, a machine that did a billion paths a second would need more than $10^{31}$ years.

## Share the work

Look at the table again. The paths *empty, occupied, …* and *occupied, occupied, …* both reach
*occupied* at frame 2. From there on they are multiplied by the same factors, since the future
depends only on the present state. So we may add them up first, and multiply once. Define

$$ \alpha_t(j) = p(x_{1:t}, \, s_t = j), $$

the total chance of all paths that arrive in state $j$ at frame $t$, with the observations so far. A
path into $j$ came from some state $i$, made the move from $i$ to $j$, and produced $x_t$:

$$ \alpha_1(j) = \pi_j \, b_j(x_1), \qquad \alpha_t(j) = \Big[ \sum_i \alpha_{t-1}(i) \, A_{ij} \Big] \, b_j(x_t). $$

Every path ends somewhere, so $p(x_{1:T}) = \sum_j \alpha_T(j)$. This is the **forward algorithm**.
By hand, with *empty* first in each pair:

- $\alpha_1 = (0.8 \times 0.1, \; 0.2 \times 0.8) = (0.08, \; 0.16)$.
- Moving on gives
  $(0.08 \times 0.9 + 0.16 \times 0.3, \; 0.08 \times 0.1 + 0.16 \times 0.7) = (0.12, \; 0.12)$.
  Seeing motion makes that $\alpha_2 = (0.012, \; 0.096)$.
- Work out $\alpha_3$ yourself before you look at the picture below.

Each frame costs $Q^2$ multiplications for the moves, so 100 frames of three states cost about 900.

### Scaling

The $\alpha_t$ shrink at every frame, and we shall see that they soon become too small for a
computer. The library therefore divides each by its sum. The result has a meaning of its own: by the
definition of conditional probability, $\alpha_t(j) / p(x_{1:t})$ is the chance of state $j$ given
what has been seen so far. The recursion then falls into two moves.

**Predict.** Before frame $t$ arrives, let time pass. At the first frame the prediction is $\pi$.

$$ \text{predicted}_t(j) = P(s_t = j \mid x_{1:t-1}) = \sum_i \text{filtered}_{t-1}(i) \, A_{ij} $$

**Filter.** When it arrives, apply Bayes' rule.

$$ \text{filtered}_t(j) = P(s_t = j \mid x_{1:t}) = \frac{\text{predicted}_t(j) \, b_j(x_t)}{c_t},
\qquad c_t = \sum_j \text{predicted}_t(j) \, b_j(x_t) $$

The divisor $c_t = p(x_t \mid x_{1:t-1})$ is the **evidence**: how probable this frame was, given
all before it. Nothing has been lost by dividing, because the chain rule of probability puts the
likelihood back together from the evidences:

$$ p(x_{1:T}) = c_1 c_2 \cdots c_T, \qquad \log p(x_{1:T}) = \sum_t \log c_t. $$

Here is the library's function, whole. Every likelihood in this course, and in both detectors, comes
from this loop. It goes on calling the scaled value `alpha`. The `...` lets it take many sequences at
once, and you can ignore that for now.
"""

# %%
show_source(fb.forward)

# %% [markdown]
r"""
Multiplying the evidences back in recovers the unscaled $\alpha_t$. `fb.tables` does that, for
checking work done by hand. The picture is called a **trellis**. It has a node for each state at each frame,
and every route from left to right is a path. The nodes hold $\alpha_t(j)$, and the heavy lines are
the moves that the step has just summed.
"""

# %%
filtered, c = fb.forward(start, transition, likelihoods)
alphas = filtered * c.cumprod(axis=0)
assert np.allclose(alphas, fb.tables(start, transition, likelihoods).alpha)


def draw_alphas(t, axes):
    links = list(product([t - 1], range(2), range(2)))
    sights = [SIGHTS[x] for x in seen]
    trellis.draw_trellis(axes, alphas[:t], NAMES, sights, links, f"α after frame {t}")


step_through(draw_alphas, [1, 2, 3], shown=[1, 2, 3], name="frame", size=(3.1, 2.2))

assert np.allclose(alphas[:2], [[0.08, 0.16], [0.012, 0.096]])
assert np.isclose(alphas[-1].sum(), total)
quoted(total, "0.04932")

# %% [markdown]
r"""
The last column adds up to 0.04932, which is the sum over the eight paths. (If you are running the
notebook, there is a slider under each strip like this one. It steps through the same computation.)

## A real-valued camera

Now give the camera a better eye. It reports a **motion score** for each frame, a real number, and
the door has three states. Only $b_j$ changes: it becomes a Gaussian density with a mean and a
deviation for each state. A density can exceed 1, so from here on a log-likelihood may be positive,
and its value depends on the units of $x$. Only comparisons between log-likelihoods mean anything.

We made this model up, and the clip below is drawn from it; chapter 6 learns such a model from
footage. `hmm.log_emissions` gives $\log b_j(x_t)$ for every frame and state. Read the transition
table by rows: each state usually stays, and otherwise nearly always moves on to the next in the
cycle.
"""

# %%
scores, truth = door_clip(80, seed=3)  # (T, 1) and (T,)
door_likelihoods = np.exp(hmm.log_emissions(DOOR, scores))  # (T, Q)
print("transition:", DOOR.transition, sep="\n")

figure, (left, right) = style.new_figure(1, 2, (9, 2.7), width_ratios=[1, 2])
x = np.linspace(-1, 12, 200)
densities = np.exp(hmm.log_emissions(DOOR, x[:, None]))
curves = dict(zip(STATES, densities.T, strict=True))
charts.draw_lines(left, x, curves, xlabel="motion score", ylabel="density $b_j(x)$")
trellis.draw_scores(right, scores, truth, xlabel="frame", ylabel="motion score")
figure

# %% [markdown]
r"""
On the left are the three densities. They overlap: a score of 3 could be an empty corridor or
someone at the reader. On the right is the clip, with each dot coloured by its true state, which the
algorithm never sees.

Step through it. One panel shows the scores so far. The other shows the three quantities of one
step: the prediction, the frame's likelihoods (scaled to sum to 1, so that they fit the axis), and
the filtered belief, which is proportional to the product of the other two.
"""

# %%
filtered, c = fb.forward(DOOR.start, DOOR.transition, door_likelihoods)
predicted = np.vstack([DOOR.start, filtered[:-1] @ DOOR.transition])
arrival = int(np.argmax(truth == 1)) + 1  # the first frame with someone walking
pause = int(np.argmax(truth == 2)) + 1  # and the first at the reader


def draw_step(t, above, below):
    trellis.draw_scores(above, scores[:t], truth[:t], title=f"frame {t}", xlabel="frame")
    above.set(xlim=(0, 35), ylim=(-1, 12), ylabel="motion score")
    likelihood = door_likelihoods[t - 1]
    bars = {
        "predicted": predicted[t - 1],
        "likelihood": likelihood / likelihood.sum(),
        "filtered": filtered[t - 1],
    }
    title = f"evidence {c[t - 1, 0]:.3f}"
    names = ["empty", "walking", "reader"]
    charts.draw_bars(below, names, bars, title=title, ylim=(0, 1), ylabel="probability")


shown = [arrival - 1, arrival, pause, pause + 2]
step_through(draw_step, range(11, 35), shown, name="frame", panels=2, size=(2.4, 2.1))

assert predicted[arrival - 1].argmax() == 0 and filtered[arrival - 1].argmax() == 1
assert c[arrival - 1] < c[arrival - 2]
assert filtered[pause + 1].argmax() == 2

# %% [markdown]
r"""
In the first column the prediction and the frame agree. In the second, someone has walked in. The
prediction still says *empty*, but the score is so unlikely for an empty corridor that the frame
overrules it, and the evidence drops: the model was surprised. In the third the person has just
reached the reader, and the frame pulls against the prediction again. Two frames later the belief
has settled. A belief changes at once on strong evidence, and over several frames on weak evidence.

## Do the two agree?

One example can agree by luck, and a symmetric one hides a transposed matrix. So compare the
definition with the library's public call, `forward_backward`, on many lopsided random models. It
takes the *logarithms* of the likelihoods, for a reason that we shall meet below.
"""

# %%
rng, errors = np.random.default_rng(0), []
for _ in range(100):
    n_states, n_frames = rng.integers(1, 4), rng.integers(1, 7)
    chain = rng.dirichlet(np.ones(n_states)), rng.dirichlet(np.ones(n_states), n_states)
    table = rng.random((n_frames, n_states))
    fast = fb.forward_backward(*chain, np.log(table)).log_likelihood
    errors.append(abs(fast - np.log(sum_over_paths(*chain, table))))
print("All 100 agree to 12 decimal places:", max(errors) < 1e-12)
assert max(errors) < 1e-12

# %% [markdown]
r"""
## Back to the question

Take 200 normal clips, and play each backwards too. A reversed clip has exactly the same frames, so
any model that ignores order gives it exactly the same score. We divide each log-likelihood by the
clip's length, as Xiang and Gong do in their Eq. 5, since otherwise a long clip would look less
probable merely for being long. With natural logarithms the unit is called the **nat**.
"""

# %%
clips = [door_clip(300, seed)[0] for seed in range(200)]
normal = hmm.log_likelihood(DOOR, clips) / 300
backwards = hmm.log_likelihood(DOOR, [clip[::-1] for clip in clips]) / 300
assert (backwards < normal).all()

figure, axes = style.new_figure(size=(6.5, 2.6))
samples = {"normal": normal, "played backwards": backwards}
charts.draw_histograms(axes, samples, xlabel="log-likelihood (nats per frame)", ylabel="clips")
figure

# %% [markdown]
r"""
Every clip scores lower backwards than forwards: the camera has a sense of order. The two heaps
still overlap, so no threshold would catch every reversed clip without some false alarms. Only the
few frames at which the state changes carry any sign of the order, and an average over the whole
clip dilutes them. Chapter 13 watches the evidences $c_t$ one by one instead.

## How it fails

### Underflow

The smallest positive number in double precision is about $5 \times 10^{-324}$. Anything much
smaller becomes exactly 0, without a warning. Compare the product of the evidences, which is what
the unscaled $\alpha_t$ add up to, with the sum of their logarithms.
"""

# %%
long_scores, _ = door_clip(800, seed=1)
long_table = np.exp(hmm.log_emissions(DOOR, long_scores))
evidence = fb.forward(DOOR.start, DOOR.transition, long_table)[1][:, 0]
lost_at = int(np.argmax(evidence.cumprod() == 0)) + 1
print(f"The product is exactly 0 from frame {lost_at} on.")

figure, axes = style.new_figure(size=(6.5, 2.6))
curves = {
    "sum of the logarithms": np.log(evidence).cumsum(),
    "logarithm of the product": fb.log(evidence.cumprod()),
}
charts.draw_lines(axes, np.arange(1, 801), curves, xlabel="frame", ylabel="log-likelihood so far")
axes.axvline(lost_at, color=style.GREY, linewidth=0.8)
figure

# %% [markdown]
r"""
The dashed line stops at the vertical mark, less than half a minute into a video at 25 frames a
second. The scaled recursion goes on for ever, because each belief sums to 1.

### One very strange frame

A torch shines into the lens and the score is 100. Its density underflows under *every* state, the
evidence is 0, and Bayes' rule divides 0 by 0. An anomaly detector that breaks down on anomalies is
of little use. The cure is to compute the densities as logarithms, and to subtract the largest
before taking the exponential. A factor common to all states cancels in Bayes' rule, and we add its
logarithm back to the log-likelihood afterwards.
"""

# %%
show_source(fb.relative_to_peak)

logs = hmm.log_emissions(DOOR, np.array([[100.0]]))[0]
relative = np.exp(fb.relative_to_peak(logs)[0])
print("log-densities:       ", logs.round())
print("densities:           ", np.exp(logs))
print("relative to the peak:", relative)

# %% [markdown]
r"""
### Zeros in the transitions

That cure still rounds the hopeless states to 0, which is harmless if they can be entered again at
the next frame. But suppose that an alarm, once tripped, stays tripped: state 1 never returns to
state 0. The states have means 0 and 50 and deviation 1, and the scores are 0, 50, 0, 0.

There are two stories. Either the alarm never tripped and there was one wild reading, or it tripped
and there were two. A reading that is 50 deviations off costs $50^2/2$ = 1,250 nats, so the first
story is overwhelmingly better. But at frame 2 it trails by that much, and scaling rounds it to 0.
"""

# %%
latch = np.array([1.0, 0.0]), np.array([[0.5, 0.5], [0.0, 1.0]])
logs = norm.logpdf(np.array([[0], [50], [0], [0]]), loc=[0, 50])
relative = np.exp(fb.relative_to_peak(logs)[0])

scaled, _ = fb.forward(*latch, relative[:2])
print("scaled belief at frame 2:", scaled[1])
log_alpha, log_c = fb.log_forward(*map(fb.log, latch), logs)
print("its logarithm, kept as such:", log_alpha[1].round(1))
print("belief at frame 4, from logarithms:", np.exp(log_alpha[3]))

# %% tags=["claims"]
right_answer = fb.forward_backward(*latch, logs).log_likelihood
assert np.isclose(right_answer, log_c.sum())
quoted(right_answer, "−1255.76")
quoted(logs[1, 1] - logs[1, 0], "1,250")

# %% [markdown]
r"""
The scaled pass has lost state 0 for good, and would divide 0 by 0 at frame 3. `log_forward` keeps
*every* probability as a logarithm. Products become sums, and a sum becomes `log_sum_exp`, which
finds $\log \sum_j e^{a_j}$ without leaving the safe range. It recovers the right story and its
log-likelihood, −1255.76. Compare it with `forward`, line by line:
"""

# %%
show_source(fb.log_forward)

# %% [markdown]
r"""
Logarithms are slower, so `forward_backward` uses them only when a start, a move or a frame is
impossible, or all but so. You never have to choose.

## Making it fast

You can skip this section at a first reading. With three states, a step is so little arithmetic that
nearly all its time goes on Python's overhead. The way to be fast is to take *fewer, larger* steps,
and that is what the `...` is for. Give `forward` the likelihoods of many sequences, as an array of
shape $(T, \text{sequences}, Q)$, and they all advance together.

One long sequence has no companions, but it can be cut into windows that keep each other company. The
snag is that a window's first belief depends on the window before. But a filter forgets. Here is the
same clip, filtered once from the start and once from a wrong guess at frame 400.
"""

# %%
whole, _ = fb.forward(DOOR.start, DOOR.transition, long_table)
guessed, _ = fb.forward(np.full(3, 1 / 3), DOOR.transition, long_table[400:])
differences = np.abs(guessed - whole[400:]).max(axis=1)

figure, axes = style.new_figure(size=(6.5, 2.4))
labels = {"xlabel": "frames since the guess", "ylabel": "largest difference", "yscale": "log"}
charts.draw_lines(axes, np.arange(1, 41), {"": np.maximum(differences[:40], 1e-15)}, **labels)
assert differences[40:].max() < 1e-12
figure

# %% [markdown]
r"""
Within 40 frames the guess has left no trace. So each window can start a margin early, and keep only
what follows. The `hmm` calls do this, in the package `refimpl.learning.batching`. They check that
neighbouring windows agree where they meet. If the chain forgets too slowly, they run each window
once from every state, and join the results exactly. Either way the function that runs is the
`forward` above, which knows nothing of all this.
"""

# %% tags=["claims"]
long_clip, _ = door_clip(20_000, seed=2)
in_one_pass = fb.forward_backward(DOOR.start, DOOR.transition, hmm.log_emissions(DOOR, long_clip))
assert np.isclose(hmm.log_likelihood(DOOR, [long_clip])[0], in_one_pass.log_likelihood, rtol=1e-12)

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/forward_algorithm.py](solutions/forward_algorithm.py).

Exercises 3 to 6 build the forward algorithm from nothing, each a little sturdier than the last. Use only
NumPy, and try not to look back at the library's code. They are checked by the verification kit of chapter
20, which tries many inputs and names the mistake if it knows it. It hands you `log_emissions`, the (T, Q)
values of $\log b_j(x_t)$, so the likelihoods are `np.exp(log_emissions)`.
"""

# %% [markdown]
r"""
**1. On paper: the umbrella.** This is Russell and Norvig's example. A guard who works underground wonders
whether it is raining. Rain and dry are equally likely on day 1, and each day repeats the weather of the day
before with chance 0.7. The director brings an umbrella on 90% of rainy days and 20% of dry ones. She brings
it on days 1 and 2. Find the chance of rain after each day, and the likelihood of the two days.

<details><summary>Answer</summary>

With rain first in each pair, day 1 gives $(0.5 \times 0.9, \; 0.5 \times 0.2) = (0.45, \; 0.1)$. The evidence is
their sum, 0.55, and the chance of rain is 0.818.

The prediction of rain for day 2 is $0.818 \times 0.7 + 0.182 \times 0.3$ = 0.627. The umbrella makes that
$(0.627 \times 0.9, \; 0.373 \times 0.2)$, whose sum is 0.639, and the chance of rain is 0.883. The likelihood is
the product of the two evidences, 0.3515. The second umbrella was less of a surprise than the first.

</details>
"""

# %% tags=["claims"]
rain, days = fb.forward(UMBRELLA.start, UMBRELLA.transition, UMBRELLA.emission.T[WEEK[:2]])
quoted(rain[0, 0], "0.818")
quoted((rain[0] @ UMBRELLA.transition)[0], "0.627")
quoted(days[1, 0], "0.639")
quoted(rain[1, 0], "0.883")
quoted(days.prod(), "0.3515")

# %% [markdown]
r"""
**2. The camera drops out.** No frames arrive for a while. Given the last filtered belief, return
the belief about the state `n_frames` later. Then try 1,000 frames from two different beliefs with
`DOOR.transition`. What has the model forgotten, and what does the answer say about the door?
"""


# %%
def belief_after_gap(filtered, transition, n_frames):
    """P(state at t + n_frames | frames up to t), shape (Q,)."""
    raise NotImplementedError


checks.belief_after_gap(belief_after_gap)

# %% [markdown]
r"""
**3. The recursion.** Fill the table of $\alpha_t(j)$ just as you would by hand, with no scaling. The clips
are short.
"""


# %%
def hmm_alpha(start, transition, log_emissions):
    """From (Q,), (Q, Q) and (T, Q), the (T, Q) table of α."""
    raise NotImplementedError


checks.hmm_alpha(hmm_alpha)

# %% [markdown]
r"""
**4. Predict and filter.** Return the filtered belief at every frame. Now some clips have over a thousand
frames, so it will not do to normalise the rows of exercise 3 afterwards.
"""


# %%
def hmm_filter(start, transition, log_emissions):
    """The (T, Q) filtered beliefs. Each row sums to 1."""
    raise NotImplementedError


checks.hmm_filter(hmm_filter)

# %% [markdown]
r"""
**5. The likelihood.** Return $\log p(x_{1:T})$, for clips of thousands of frames.
"""


# %%
def hmm_log_likelihood(start, transition, log_emissions):
    """A number."""
    raise NotImplementedError


checks.hmm_log_likelihood(hmm_log_likelihood)

# %% [markdown]
r"""
**6. Whatever comes.** The same again, but now log-emissions may be near −100,000, and starts, moves and
frames may be impossible. An impossible clip has the answer $-\infty$, never NaN. You may use `fb.log`,
which takes the logarithm of 0 without a warning, and `np.logaddexp.reduce`.
"""


# %%
def sturdy_log_likelihood(start, transition, log_emissions):
    """A number, or -np.inf."""
    raise NotImplementedError


checks.sturdy_log_likelihood(sturdy_log_likelihood)

# %% [markdown]
r"""
**7. Code review.** A colleague tested this function on a model with `start = [0.5, 0.5]` and
`transition = [[0.7, 0.3], [0.3, 0.7]]`, and it matched the sum over paths. It has two bugs. Fix
them, and say why that test could find neither.
"""


# %%
def reviewed_log_likelihood(start, transition, likelihoods):
    belief, total = start, 0.0
    for likelihood in likelihoods:
        joint = (transition @ belief) * likelihood
        total += np.log(joint.sum())
        belief = joint / joint.sum()
    return total


checks.reviewed_log_likelihood(reviewed_log_likelihood)

# %% [markdown]
r"""
**8. Open: a sharper sense of order.** In "Back to the question" the two heaps overlap. Find a score for a
clip that separates them better, using only `DOOR` and the clip. Then think of an abnormal clip on which your
score does worse than the plain likelihood.

<details><summary>Answer</summary>

Most of the spread within a heap has nothing to do with order: a clip with many walking frames scores low either
way, since that state's density is wide. So take away what the same frames score under a model without order,
such as a mixture of the three Gaussians. Or look only at the few lowest evidences. Or, if you know what you fear,
subtract the likelihood of the reversed clip, which is the best test for reversal and blind to nearly all else.
Compare scores by the share of reversed clips caught at a fixed share of false alarms, on seeds that you did
not use while designing them. The more a score assumes about the anomaly, the fewer kinds it finds.

</details>
"""

# %% tags=["claims"]
orderless = hmm.HMM(DOOR.start, np.full((3, 3), 1 / 3), DOOR.weights, DOOR.means, DOOR.covariances)
baseline = hmm.log_likelihood(orderless, clips) / 300
plain = np.mean(backwards < np.quantile(normal, 0.05))
assert np.mean(backwards - baseline < np.quantile(normal - baseline, 0.05)) > plain + 0.1
assert np.var(normal - baseline) < np.var(normal) / 2

# %% [markdown]
r"""
## What to remember

- An HMM's likelihood is a sum over $Q^T$ paths. Paths that meet in a state share their future, so
  the sum takes $T$ steps of *predict* and *filter*.
- The log-likelihood is the sum of the log-evidences, and each says how expected its frame was.
- Scale the beliefs, keep densities as logarithms, and take care with exact zeros.

The filtered belief uses only the past. [Chapter 5](05_smoothing_and_viterbi.ipynb) adds hindsight.

**Sources.** The symbols $\pi$, $A$, $b$ and $\alpha$ are those of Rabiner's "A tutorial on hidden
Markov models and selected applications in speech recognition" (1989); his $c_t$ is the reciprocal
of ours. The umbrella is from Russell and Norvig's *Artificial Intelligence: A Modern Approach*. The
log-likelihood is $\log P(\mathbf{P} \mid \mathbf{B})$ in Xiang and Gong's Eq. 5, and
$L$ in Andrade, Blunsden and Fisher's Eq. 3 to 6.
"""
