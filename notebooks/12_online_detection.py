# %% [markdown]
r"""
# 12. Online detection and recognition

The camera has cut its footage into patterns (chapter 11) and sorted them into classes (chapter 7). Now it goes on duty. Someone comes into the corridor, and a verdict after they have gone is
of little use.

**At each frame, from what has been seen so far: is this normal, and if so, which behaviour is it?**
Working this way is called **online**. It has two rules: use no frame from the future, and take no
longer over the millionth frame than over the first. We shall work out each answer on a single
number per frame, where everything can be seen. This chapter is Xiang and Gong's method as they
published it, and the next mends its weakest part. The main tool is the forward algorithm of chapter 4.
"""

# %%
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from refimpl.behaviour import monitor, online, profile
from refimpl.course.checks import online_detection as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, door_clip
from refimpl.learning import forward_backward as fb  # noqa: F401  (for the exercises)
from refimpl.learning import hmm
from refimpl.plots import charts, style
from refimpl.plots.monitoring import measures_at_onsets

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## One model of all that is normal

Fit an HMM $\mathbf{B}_k$ to all the training patterns of class $k$. If $N_k$ of the $N$ patterns
are in that class, a new visitor picks it with chance $N_k/N$, and then follows it throughout. That
is the **composite model** $\mathbf{M}$, Xiang and Gong's Eq. 14. Write $\mathbf{P}_t$ for the first
$t$ frames $\mathbf{p}_1, \dots, \mathbf{p}_t$ of the new pattern. Then

$$ P(\mathbf{P}_t \mid \mathbf{M}) = \sum_k \frac{N_k}{N} \, P(\mathbf{P}_t \mid \mathbf{B}_k),
\qquad l_t = \frac{1}{t} \log P(\mathbf{P}_t \mid \mathbf{M}). $$

The second formula, their Eq. 15, is the log-likelihood per frame so far.

### By hand

Take two equally common classes with one state each. *Strolling* gives motion scores from a Gaussian
of mean 0, and *hurrying* from one of mean 2, both with deviation 1. A score $x$ then favours
strolling by $-x^2/2 + (x - 2)^2/2 = 2 - 2x$ nats. The scores 1.1, 0.5, 0 and 0 are worth −0.2, 1, 2
and 2, so strolling's running lead is −0.2, 0.8, 2.8 and 4.8. By Bayes' rule, a lead of 2.8 makes
its **posterior** probability $1/(1 + e^{-2.8})$ = 0.94.
"""

# %%
certain = np.ones((2, 1, 1))  # with one state, there is nothing to choose
paces = hmm.HMM(
    certain[:, 0], certain, certain, np.reshape([0.0, 2], (2, 1, 1, 1)), certain[..., None]
)
pair = online.Composite(np.array([0.5, 0.5]), paces)
by_hand = online.follow(pair, np.c_[[1.1, 0.5, 0, 0]])
print("P(strolling), P(hurrying) after each frame:", np.exp(by_hand.log_posterior), sep="\n")

assert np.allclose(by_hand.log_posterior @ [1, -1], [-0.2, 0.8, 2.8, 4.8])
quoted(np.exp(by_hand.log_posterior[2, 0]), "0.94")

# %% [markdown]
r"""
### The definition, and the recursion

Taken literally, Eq. 15 scores the whole of $\mathbf{P}_t$ afresh at each frame, and gets slower for
ever. But each class's forward algorithm needs only its last belief to say how probable the new
frame is. So keep those beliefs, and the posterior of the classes, and mix:

$$ c_t = P(\mathbf{p}_t \mid \mathbf{P}_{t-1}, \mathbf{M}) = \sum_k P(k \mid \mathbf{P}_{t-1}) \, P(\mathbf{p}_t \mid \mathbf{P}_{t-1}, \mathbf{B}_k). $$

That is chapter 4's evidence, for the whole mixture. Its terms, scaled to add up to 1, are the next
posterior, and by the chain rule $l_t$ is the mean of its logarithms:

$$ P(k \mid \mathbf{P}_t) = \frac{P(k \mid \mathbf{P}_{t-1}) \, P(\mathbf{p}_t \mid \mathbf{P}_{t-1}, \mathbf{B}_k)}{c_t},
\qquad l_t = \frac{1}{t} \sum_{i=1}^{t} \log c_i. $$

In the code, `bayes` takes logarithms of joint probabilities, and its second result is the logarithm of their
sum. We check that on the door of chapter 4, with a second class whose scores are a
little higher, feeding the library one frame at a time.
"""


# %%
def normalised_by_definition(model, pattern):
    prefixes = [pattern[:t] for t in range(1, len(pattern) + 1)]
    by_class = hmm.log_likelihood(model.classes, prefixes)  # (K, T)
    return logsumexp(by_class, b=model.shares[:, None], axis=0) / np.arange(1, len(pattern) + 1)


show_source(online.Memory, online.advance)

both = hmm.HMM.stack([DOOR, replace(DOOR, means=DOOR.means + 0.3)])
doors, clip = online.Composite(np.array([0.3, 0.7]), both), door_clip(100, seed=0)[0]
memory = online.begin(doors)
for frame, slow in zip(clip, normalised_by_definition(doors, clip), strict=True):
    memory, evidence = online.advance(doors, memory, frame[None])
    assert abs(evidence.normalised[0] - slow) < 1e-10

# %% [markdown]
r"""
## Is it normal?

$l_t$ is an average over the whole pattern, so it is slow to show what is happening *now*. Xiang and
Gong therefore watch its recent changes. Their Eq. 16 is

$$ Q_1 = l_1, \qquad Q_t = (1 - \alpha) \, Q_{t-1} + \alpha \, (l_t - l_{t-1}). $$

This is a moving average: each new change gets weight $\alpha = 0.1$, and older ones fade. While all
is normal, $l_t$ is steady and $Q_t$ is near 0. When frames turn improbable, $l_t$ falls. Eq. 17
raises the alarm if $Q_t < Th_A$, and the paper's threshold $Th_A$ is −0.2.

$Q_1$ is a log-density and not a change in one, so the measure needs time to settle. The paper ignores the first
$T_w = 3K_e$ frames, where $K_e$ is the number of features.

Step through a clip of the door in which, after frame 50, a torch shines into the lens and the motion score jumps
to about 20. So that higher is worse, as everywhere in the library, the plot shows $-Q_t$.
"""

# %%
show_source(online.Accumulation)

rng = np.random.default_rng(0)
torch, eq16 = rng.normal(20, 1, (40, 1)), online.Accumulation(rate=0.1)
lit = online.follow(doors, np.vstack([door_clip(50, seed=1002)[0], torch]))
measure = -eq16.levels(0.0, lit)


def draw_slope(t, top, middle, bottom):
    lines = [(top, lit.latest, "$\\log c_t$"), (middle, lit.normalised, "$l_t$")]
    for axes, values, name in [*lines, (bottom, measure, "$-Q_t$")]:
        limits = {"xlim": (0, 91), "ylim": (values.min() - 0.3, values.max() + 0.3)}
        charts.draw_lines(axes, np.arange(1, t + 1), {"": values[:t]}, ylabel=name, **limits)
    bottom.axhline(0.2, color=style.INK, linewidth=0.9, linestyle="--")
    bottom.set_xlabel("frame")
    charts.label(top, f"frame {t}")


step_through(draw_slope, range(1, 91), [10, 50, 56, 90], "frame", panels=3, size=(2.4, 1.5))

assert profile.PUBLISHED.least_accumulation == -0.2 and profile.PUBLISHED.accumulation_rate == 0.1
assert profile.PUBLISHED.warm_up_per_feature == 3
assert measure[:10].min() > 0.2 > measure[25:50].max() and measure[55:].min() > 0.2

# %% [markdown]
r"""
The top row is the evidence of each frame, which plunges when the torch comes on. Its mean, in the middle, can
only bend. The bottom row is in effect the slope of that mean, and passes the dashed threshold within a few frames.
It also *begins* above the threshold, and we shall come back to that.

## Which behaviour is it?

The obvious rule is **maximum likelihood** (ML): name the class under which $\mathbf{P}_t$ is most
probable. But it answers even when it has nothing to go on. In our example by hand, it says
*hurrying* after the first frame, on a lead of 0.2 nats, and takes that back a frame later.

The **likelihood ratio test** (LRT) may say "not yet". It sets the hypothesis $H_k$, "this is class $k$", against
$H_0$, "it is not", in Eq. 18: $r_k = P(\mathbf{P}_t; H_k) / P(\mathbf{P}_t; H_0)$. A pattern that is normal and
not of class $k$ must be of one of the *others*, so their mixture stands for $H_0$, in Eq. 19:

$$ r_k = \frac{P(\mathbf{P}_t \mid \mathbf{B}_k)}{\sum_{i \ne k} \frac{N_i}{N - N_k} \, P(\mathbf{P}_t \mid \mathbf{B}_i)}, $$

and names class $k$ only when $r_k$ is the largest and exceeds $Th_r = 10$. Multiply the top by
$N_k/N$ and the bottom by $(N - N_k)/N$, and they become the joint probabilities of the frames with
"class $k$" and with "not $k$". So

$$ r_k \times \frac{N_k}{N - N_k} = \frac{P(k \mid \mathbf{P}_t)}{1 - P(k \mid \mathbf{P}_t)}. $$

In words, $r_k$ is *the factor by which the frames have multiplied the odds on class $k$*. A class
cannot win by merely being common. The library computes it that way, from the posterior that we
already have. By hand, the test waits for a lead of $\log 10$ = 2.3, which comes at the third frame.
"""

# %%
show_source(online.log_odds, online.log_ratios, online.likelihood_ratio_test)

words = np.array(["strolling", "hurrying", "not yet"])  # undecided is −1, the last
by_ratio = online.likelihood_ratio_test(by_hand.log_posterior, pair.shares, least_ratio=10)
by_likelihood = online.maximum_likelihood(by_hand.log_posterior, pair.shares)
for name, labels in ("ML: ", by_likelihood), ("LRT:", by_ratio):
    print(name, *(f"{word:10}" for word in words[labels]))
assert by_ratio.tolist() == [-1, -1, 0, 0]
quoted(np.log(10), "2.3")

sizes, likelihoods = np.array([10, 3, 7]), rng.random(3)
others = (sizes @ likelihoods - sizes * likelihoods) / (sizes.sum() - sizes)  # as in Eq. 19
posterior = sizes * likelihoods / (sizes @ likelihoods)
assert np.allclose(online.log_ratios(np.log(posterior), sizes / 20), np.log(likelihoods / others))

# %% [markdown]
r"""
What does the waiting buy? Make the two classes harder to tell apart, with means 0 and 0.5, and
follow 300 strollers for 60 frames each.
"""

# %%
close = online.Composite(pair.shares, replace(paces, means=paces.means / 4))
strollers = rng.normal(size=(300, 60, 1))
posteriors = np.array([online.follow(close, each).log_posterior for each in strollers])
answers = {
    "maximum likelihood": online.maximum_likelihood(posteriors, close.shares),
    "likelihood ratio test": online.likelihood_ratio_test(posteriors, close.shares, 10),
}

figure, row = style.new_figure(1, 2, (8.5, 2.7), sharey=True)
for axes, (rule, said) in zip(row, answers.items(), strict=True):
    shares = {
        word: (said == k).mean(axis=0) for word, k in (("right", 0), ("wrong", 1), ("not yet", -1))
    }
    charts.draw_lines(axes, np.arange(1, 61), shares, title=rule, xlabel="frame")
row[0].set_ylabel("share of strollers")

ever_wrong = [(said == 1).any(axis=1).mean() for said in answers.values()]
assert ever_wrong[0] > 0.5 and ever_wrong[1] < 0.1
figure

# %% [markdown]
r"""
ML is right sooner, but more than half of the strollers are called hurriers at some moment. Under the
test, fewer than one in ten ever are. That is no accident. Every pattern for which the test says
*hurrying* is, at that moment, at least 10 times as probable for a hurrier as for a stroller. Those
patterns have a total probability of at most 1 for a hurrier, and so of at most 1/10 for a stroller.

## The monitor

`profile.fit` learns the composite model, from labelled patterns or by the clustering of chapter 7. A `Monitor`
then follows one pattern, with nothing but a `Memory` and the last level of the measure. Detection comes first,
and a pattern in alarm is given no class. The posterior must sum to 1, so it can say which class fits best, but
never that none fits.
"""

# %%
show_source(monitor.Monitor.extend)

training = [door_clip(100, seed)[0] + seed % 2 for seed in range(10)]
published = profile.fit(training, 3, settings=profile.PUBLISHED, labels=5 * ["low", "high"])
guard = monitor.Monitor(published)
readings = [guard.update(frame) for frame in np.vstack([door_clip(50, 1002)[0] + 1, torch])]
for t in (1, 10, 40, 60):
    _, alarm, label = readings[t - 1]
    print(f"frame {t:2}:", "ALARM" if alarm else [*published.names, "not yet"][label])

assert readings[9].alarm and not readings[39].alarm and readings[59].alarm
assert published.names[readings[39].label] == "high"
quoted(0.9**11, "0.31")

# %% [markdown]
r"""
## How it fails

### It begins in alarm

The alarm at frame 10 is false. $Q$ starts from $l_1$, and forgets only a tenth of it at each frame. Our one feature
buys a wait of three frames. With four features, as in the paper's corridor, $l_1$ still has a weight of
$0.9^{11}$ = 0.31 when the wait ends. And $l_1$ depends on the features' units, so these alarms do too.

### It goes blind

Look at what $l_t - l_{t-1}$ is. A mean is updated by $t \, l_t = (t - 1) \, l_{t-1} + \log c_t$, and so

$$ l_t - l_{t-1} = \frac{\log c_t - l_{t-1}}{t}. $$

The top is how much worse this frame is than usual, which is what we want. The bottom is *the time
since the pattern began*. Frames that are each 30 nats worse than usual move $l_t$ by 1 at frame 30,
but by only 0.1 at frame 300, and an average of such changes can never reach −0.2. Here is the very same torch
after 30, 300 and 3,000 normal frames.
"""

# %%
ONSETS = [30, 300, 3000]
tests = [np.vstack([door_clip(onset, seed=1002)[0], torch]) for onset in ONSETS]
measures = [-eq16.levels(0.0, online.follow(doors, each)) for each in tests]

assert [each[-40:].max() > 0.2 for each in measures] == [True, False, False]
measures_at_onsets(ONSETS, {"$-Q_t$": (measures, 0.2)}, shown=40)

# %% [markdown]
r"""
It is seen once and missed twice. **Eq. 16 goes blind as a pattern gets longer,** and no choice of threshold suits
both the beginning of a pattern and its end.

### The test is only as modest as its model

That promise of one in ten assumed that the models are true. An HMM treats each frame as fresh evidence. But a
stroller who is a little brisker than most is brisker in *every* frame, and that one accident is counted dozens of
times. Give each of our strollers a pace of their own, with a deviation of 0.3, and change nothing else.
"""

# %%
individuals = strollers + rng.normal(0, 0.3, (300, 1, 1))
for name, people in ("all alike", strollers), ("each with a pace", individuals):
    posteriors = np.array([online.follow(close, each).log_posterior for each in people])
    wrong = [
        (online.likelihood_ratio_test(posteriors, close.shares, ratio) == 1).any(axis=1).mean()
        for ratio in (10, 100)
    ]
    print(f"{name:16}: ever wrong {wrong[0]:4.0%} at a ratio of 10, and {wrong[1]:3.0%} at 100")

assert wrong[0] > 0.2 and wrong[1] > 0.1

# %% [markdown]
r"""
Both promises, of 10% and of 1%, are broken. Read a likelihood ratio as a ranking of the classes, and measure how
often it is wrong.

## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives a hint if it
is wrong. The answers are in [solutions/online_detection.py](solutions/online_detection.py). Exercises 3 to 5 build
the whole of the paper's section V, and are checked by the verification kit of chapter 20.

**1. On paper: three classes.** Classes of 6, 3 and 1 training patterns give the frames so far the likelihoods
0.01, 0.02 and 0.2. Find Eq. 14, the posterior, and $r_3$. What do maximum likelihood and the ratio test say? Would
a rule that waits for a posterior of 0.9 agree?

<details><summary>Answer</summary>

The terms of Eq. 14 are 0.006, 0.006 and 0.02, which sum to 0.032. The posterior of class 3 is 0.625, and the others
share the rest equally. Its rival is $(6 \times 0.01 + 3 \times 0.02)/9$, so $r_3$ = 15. Both rules name class 3: the
frames have raised its odds from 1 to 9 up to 5 to 3. A rule on the posterior would wait, since the class is rare, and
it would name a class that has 95% of the patterns before seeing any frame at all.

</details>
"""

# %% tags=["claims"]
shares = np.array([0.6, 0.3, 0.1])
joint = shares * [0.01, 0.02, 0.2]
quoted(joint.sum(), "0.032")
quoted(joint[2] / joint.sum(), "0.625")
quoted(np.exp(online.log_ratios(np.log(joint / joint.sum()), shares)[2]), "15")

# %% [markdown]
r"""
**2. What an anomaly must cost.** Suppose that $l_t$ has been steady, so that $Q_{t-1} = 0$. Frame
$t$ is then $x$ nats worse than usual. Return the $x$ that takes $Q_t$ exactly to the threshold. Try
it for one minute into a pattern, at 20 frames a second.
"""


# %%
def nats_needed(t, rate, threshold):
    """A positive number. `rate` is α, and `threshold` is Th_A, which is negative."""
    raise NotImplementedError


checks.nats_needed(nats_needed)

# %% [markdown]
r"""
**3. The composite model.** Return $l_t$ of Eq. 15 at every frame, for $K$ classes with diagonal Gaussians. Patterns
have hundreds of frames. You may use `fb.log_forward` of chapter 4, whose second result is the $(T, 1)$ values of
$\log c_t$ for one class, and `logsumexp`, which takes weights as `b`.
"""


# %%
def composite_log_likelihood(shares, starts, transitions, means, variances, pattern):
    """From (K,), (K, Q), (K, Q, Q), (K, Q, D), (K, Q, D) and (T, D), shape (T,)."""
    raise NotImplementedError


checks.composite_log_likelihood(composite_log_likelihood)

# %% [markdown]
r"""
**4. The measure.** From those $l_t$, return $Q_t$ of Eq. 16. `rate` is $\alpha$.
"""


# %%
def anomaly_measure(rate, normalised):
    """Shape (T,)."""
    raise NotImplementedError


checks.anomaly_measure(anomaly_measure)

# %% [markdown]
r"""
**5. The ratios.** From each class's share and log-likelihood, return $\log r_k$ of Eq. 19 for every class. The
log-likelihoods may be near −5,000.
"""


# %%
def log_likelihood_ratios(shares, log_likelihoods):
    """Shape (K,)."""
    raise NotImplementedError


checks.log_likelihood_ratios(log_likelihood_ratios)

# %% [markdown]
r"""
**6. Open: mend Eq. 16.** Change the measure as little as you can, so that it neither begins in alarm nor goes
blind, and so that it does not depend on the features' units. Try it on `tests`. What does yours miss?

<details><summary>Answer</summary>

The least change is to start at 0 and to leave out the division by $t$: a moving average of $\log c_t - l_{t-1}$.
A difference of log-densities has no unit. But it judges a pattern by its own past, so one that is odd from its first
frame passes, and a long anomaly slowly becomes the standard. Comparing with the usual $\log c_t$ of the *training*
patterns cures both, and is where the next chapter begins. Whatever you choose needs a new threshold.

</details>

## What to remember

- The composite model runs one forward algorithm for each class, and mixes them by their posterior.
- Eq. 16 is a moving average of each frame's surprise divided by the pattern's age, so late anomalies are missed.
- The likelihood ratio test may withhold its answer, but it believes whatever its model believes.

[Chapter 13](13_raising_the_alarm.ipynb) replaces the measure, sets its threshold, and goes back to the corridor.

**Sources.** Xiang and Gong, sections IV-E and V: Eq. 14 to 19.
"""
