# %% [markdown]
r"""
# 11. Online detection and recognition

The camera has cut its footage into patterns (chapter 10) and sorted them into classes (chapters 7
and 8). Now it goes on duty. Someone comes into the corridor, and a verdict after they have gone is
of little use.

**At each frame, from what has been seen so far: is this normal, and if so, which behaviour is it?**
Working this way is called **online**. It has two rules: use no frame from the future, and take no
longer over the millionth frame than over the first. We shall work out each answer on a single
number per frame, where everything can be seen, and then go to the corridor. The main tool is
the forward algorithm of [chapter 4](04_forward_algorithm.ipynb).
"""

# %%
from dataclasses import replace
from statistics import mode

import numpy as np
from scipy.special import logsumexp

from refimpl import behaviour
from refimpl.behaviour import (
    chains,
    detector,
    monitor,
    online,
    patterns,
    profile,
)
from refimpl.behaviour.additions import calibration, cusum
from refimpl.course.checks import online_detection as checks
from refimpl.course.filming import BRISK, CORRIDOR, film_corridor
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, door_clip
from refimpl.learning import hmm
from refimpl.plots import charts, pictures, style
from refimpl.plots.monitoring import measures_at_onsets
from synthetic.corridor import CLASSES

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

The terms of that sum, scaled to add up to 1, are the next posterior. The sum itself is chapter 4's
evidence, for the whole mixture. By the chain rule, $l_t$ is simply the mean of
$\log c_1, \dots, \log c_t$. We check that on the door of chapter 4, with a second class whose scores are a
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
## Is it normal? The paper's measure

$l_t$ is an average over the whole pattern, so it is slow to show what is happening *now*. Xiang and
Gong therefore watch its recent changes. Their Eq. 16 is

$$ Q_1 = l_1, \qquad Q_t = (1 - \alpha) \, Q_{t-1} + \alpha \, (l_t - l_{t-1}). $$

This is a moving average: each new change gets weight $\alpha = 0.1$, and older ones fade. While all
is normal, $l_t$ is steady and $Q_t$ is near 0. When frames turn improbable, $l_t$ falls. Eq. 17
raises the alarm if $Q_t < Th_A$, and the paper's threshold $Th_A$ is −0.2.

It sounds right. But look at what $l_t - l_{t-1}$ is. A mean is updated by
$t \, l_t = (t - 1) \, l_{t-1} + \log c_t$, and so

$$ l_t - l_{t-1} = \frac{\log c_t - l_{t-1}}{t}. $$

The top is how much worse this frame is than usual, which is what we want. The bottom is *the time
since the pattern began*. Frames that are each 30 nats worse than usual move $l_t$ by 1 at frame 30,
but by only 0.1 at frame 300. An average of such changes can never reach −0.2. **Eq. 16 goes blind
as a pattern gets longer.**

## A measure that does not age: CUSUM

Start again from the frames. Let $m$ and $s$ be the mean and deviation of $\log c_t$ in normal footage,
and call $z_t = (m - \log c_t)/s$ the frame's **surprise**. Normally it has mean 0 and deviation 1.
Suppose that an anomaly raises its mean to 1. If we treat it as Gaussian, one frame favours the
anomaly by

$$ \log \frac{\mathcal{N}(z_t \mid 1, 1)}{\mathcal{N}(z_t \mid 0, 1)} = \frac{z_t^2 - (z_t - 1)^2}{2} = z_t - \tfrac{1}{2}. $$

We do not know when the anomaly began, so try every onset $u$ and take the most convincing:

$$ g_t = \max_{u \le t + 1} \; \sum_{i=u}^{t} \left( z_i - \tfrac{1}{2} \right). $$

The choice $u = t + 1$ is the empty sum, 0: nothing has begun. Every other candidate is one of the
last frame's candidates plus the same new term, so the best of them is the last best plus that term:

$$ g_t = \max\left(0, \; g_{t-1} + z_t - \tfrac{1}{2}\right). $$

This is Page's **CUSUM**, for *cumulative sum*. Think of a bucket that surprise pours into, and that
leaks half a unit a frame. The surprises 0, 2.5, −3, 1.5, 2.5 fill it to 0, 2, 0, 1, 3. The library
also caps each $z_t$ at 4, so that one corrupt frame cannot fill it alone.

`profile.fit` learns the classes, the composite model, $m$, $s$ and a threshold for $g_t$. We give it
30 normal clips of the door. Since training footage is not vetted, we slip in two faulty ones.
"""

# %%
show_source(cusum.Cusum.levels)

training = [door_clip(300, seed)[0] for seed in range(32)]
training[30:] = [each + 6 for each in training[30:]]
door = profile.fit(training, n_states=3)
print("The class of each training clip:", door.labels)
assert door.labels.tolist() == 30 * [0] + 2 * [-1] and door.measure.cap == 4

rng = np.random.default_rng(0)
restless = np.vstack([door_clip(60, seed=1001)[0], rng.normal(5, 4, (30, 1))])
evidence = online.follow(door.model, restless)
gains = np.minimum(door.measure.surprises(evidence), 4) - 0.5
levels = door.measure.levels(0.0, evidence)
by_definition = [max(gains[u:t].sum() for u in range(t + 1)) for t in range(1, len(gains) + 1)]
assert np.allclose(levels, by_definition)


def draw_bucket(t, above, below):
    above.bar(
        np.arange(1, t + 1), gains[:t], 1, color=np.where(gains[:t] > 0, style.ALARM, style.BLUE)
    )
    charts.label(above, f"frame {t}", ylabel="$z_t - 1/2$", xlim=(0, 91), ylim=(-2, 4))
    below.axhline(door.threshold, color=style.INK, linewidth=0.9, linestyle="--")
    labels = {
        "xlabel": "frame",
        "ylabel": "$g_t$",
        "xlim": (0, 91),
        "ylim": (0, 1.05 * levels.max()),
    }
    charts.draw_lines(below, np.arange(1, t + 1), {"": levels[:t]}, **labels)


step_through(draw_bucket, range(1, 91), [30, 60, 70, 90], "frame", panels=2, size=(2.4, 1.7))
assert levels[:60].max() < door.threshold < levels[-1]

# %% [markdown]
r"""
The two faulty clips got the label −1, *rare*, and were left out. (The module `rarity` sets aside
patterns that have few close neighbours, form a tiny class, or score far above the rest. The paper
keeps everything, and so would learn the fault as normal.) The recursion also matched the search
over all onsets.

The strip shows a test clip whose scores turn erratic after frame 60. Above is what each frame adds
to the bucket or takes from it, and below is the level. Up to frame 60, each change of state is a
splash that soon drains away. Afterwards the splashes come faster than the leak, and the level
passes the dashed threshold.

### The two measures side by side

A torch shines into the lens, and the motion score jumps to about 20. We let that happen after 30,
300 and 3,000 normal frames. Both measures use the same model. So that higher is worse for both, the
plot shows $-Q_t$.
"""

# %%
ONSETS = [30, 300, 3000]
torch = rng.normal(20, 1, (40, 1))
tests = [np.vstack([door_clip(onset, seed=1002)[0], torch]) for onset in ONSETS]
readings = monitor.read(door, tests)
eq16 = [-online.Accumulation(rate=0.1).levels(0.0, each.evidence) for each in readings]

assert profile.PUBLISHED.least_accumulation == -0.2 and profile.PUBLISHED.accumulation_rate == 0.1
assert [q[-40:].max() > 0.2 for q in eq16] == [True, False, False]
assert all(each.alarm[-25] for each in readings) and eq16[0][3:8].min() > 0.2
quoted(0.9**11, "0.31")
traces = {
    "Eq. 16: $-Q_t$": (eq16, 0.2),
    "CUSUM": ([each.score for each in readings], door.threshold),
}
measures_at_onsets(ONSETS, traces, shown=40)

# %% [markdown]
r"""
Each column is one of the three onsets, and each row a measure. Eq. 16 sees the torch at frame 30,
and misses the very same torch at frames 300 and 3,000. CUSUM sees all three. It rises more slowly
on the right, by design: given long enough, chance alone would fill the bucket, so the library
discounts the level once a pattern is longer than any in training.

The top left panel shows a second fault. $Q$ starts from $l_1$, which is a log-density and not a
change in one, so the measure *begins* beyond its threshold. The paper ignores the first
$T_w = 3K_e$ frames for this reason, where $K_e$ is the number of features. But with its four
features, $l_1$ still has a weight of $0.9^{11}$ = 0.31 when that wait ends. And $l_1$ depends on the
features' units, so the alarms do too.

### Where the threshold comes from

A model is too fond of its own training patterns, so a threshold set on them would be too low.
`calibration` deals the patterns into five folds, scores each fold by models fitted to the other
four, and notes each pattern's highest $g_t$. We want the level that only 1% of such peaks pass, but
30 peaks cannot show it. So it fits a curve to them and reads the level off its tail. The curve is
Gumbel's distribution, which is to maxima roughly what the Gaussian is to sums.
"""

# %%
show_source(calibration.upper_limit, calibration.threshold)

fresh = monitor.read(door, [door_clip(300, seed)[0] for seed in range(1000, 1200)])
n_false = sum(each.alarm.any() for each in fresh)
print(f"{n_false} of 200 new normal clips raise an alarm. The aim was 2.")
assert n_false < 20 and door.settings.false_alarm_rate == 0.01 and calibration.N_FOLDS == 5

# %% [markdown]
r"""
That is the accuracy to expect of a tail drawn from 30 values. Take a false alarm rate as an order
of magnitude, until you have measured it.

## Which behaviour is it?

The obvious rule is **maximum likelihood** (ML): name the class under which $\mathbf{P}_t$ is most
probable. But it answers even when it has nothing to go on. In our example by hand, it says
*hurrying* after the first frame, on a lead of 0.2 nats, and takes that back a frame later.

The **likelihood ratio test** (LRT) may say "not yet". It sets each class against a mixture of all
the *others*, in Eq. 19:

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

## The corridor

Now from pixels. The simulated corridor has six normal routes, between the office, the near end and
the side doors. We film 24 visits and give them to `behaviour.learn` with no labels.

The published preset would apply `profile.fit` to the event vectors of chapter 10. The default keeps
the composite model, CUSUM and the ratio test, and makes five changes, in the modules `routes`,
`traffic` and `chains`.

- A frame is described by its **outline**: the place, shape and size of what is there, and the age
  of the pattern.
- Each class is a **chain**: an HMM of 20 states, each of which can only stay or go on to the next.
  In an ordinary HMM, a move in the wrong order costs a few nats once, and is lost among the frames.
  In a chain the move is all but forbidden, so *every* later frame fits badly.
- Outlines have a unit, so "near" has a meaning without local scaling. Patterns
  are compared by swapping chains, and the nearest groups are joined until none is near.
- Rare routes are set aside, or their chains would explain the very anomalies that we want to find.
  A route counts together with its **counterpart**, the one that shares its path, such as the way
  back. So among 40 visits, two can be enough for a normal route, while three alike anomalies are
  still rare.
- CUSUM's scale is fixed at $s = 8$ nats, so the bucket leaks 4 nats a frame, and a frame counts for
  at most 20. The threshold is the level that a tenth of the held-out peaks pass, and at least
  150 nats, which is 18.75 on the plots.
"""

# %%
film = film_corridor(patterns=24, anomalies=0, seed=0)
model = behaviour.learn([behaviour.observe(film.frames, CORRIDOR, BRISK)], CORRIDOR, BRISK)
learnt = model.profile
routes = np.array([visit.label for visit in film.truth])
class_of = {route: mode(learnt.labels[routes == route].tolist()) for route in CLASSES}
n_right = sum(class_of[route] == k for route, k in zip(routes, learnt.labels, strict=True))
print(f"{learnt.n_classes} classes; {n_right} of the visits are in the main class of their route.")
assert len(set(class_of.values()) - {-1}) == 6 and learnt.model.classes.start.shape[1] == 20

figure, grid = style.new_figure(2, 3, (7.5, 4.1))
pixels_per_unit = np.sqrt(CORRIDOR.width * CORRIDOR.height) / 100
for axes, (route, k) in zip(grid.flat, class_of.items(), strict=True):
    pictures.draw_picture(axes, film.frames[0].pixels, f"C{k + 1}: {route}")
    x, y = pixels_per_unit * learnt.model.classes.means[k, :, 0, :2].T
    axes.plot(x, y, ".-", color=style.YELLOW)
    axes.plot(x[0], y[0], "o", color=style.BLUE, markeredgecolor="white", markersize=9)
figure

# %% [markdown]
r"""
Each of the six routes has a class of its own; we added the names afterwards. (With only four
examples of each, the camera may also split a route in two, or set an unusual example aside.) Each
picture shows the mean position of a chain's 20 states, starting from the large dot.

A chain needs no k-means and no random start. Cut each pattern of the class into 20 equal slices of
time, and fit state $q$ to slice $q$ of them all. One round of Baum-Welch (chapter 6) then lets the
stages stretch and shrink. The corner of a transition table shows the shape: stay, or go on.
"""

# %%
show_source(chains.initialise)
print(learnt.model.classes.transition[class_of["near-end-to-office"], :4, :5].round(1))

# %% [markdown]
r"""
Now ten new visits, three of them abnormal. `behaviour.watch` would take us straight from frames to
verdicts. We go by its steps, to see inside: find the events, cut them into patterns, describe each
frame, and let a `Monitor` read it. A monitor is just a `Memory` and a CUSUM level.
"""

# %%
show_source(monitor.Monitor.extend)

test = film_corridor(patterns=10, anomalies=0.3, seed=1)
seen = behaviour.observe(test.frames, CORRIDOR, BRISK).events["presence"]
spans = patterns.cut("gaps", seen, model.event_classes, CORRIDOR, BRISK)
visits = [
    detector.describe(seen[span.frames], model.event_classes, CORRIDOR, BRISK) for span in spans
]
readings = monitor.read(learnt, visits)

for truth, reading in zip(test.truth, readings, strict=True):
    alarm = f"ALARM after {reading.alarm.argmax() / CORRIDOR.frame_rate:.0f} s"
    print(f"{truth.label:24}", alarm if reading.alarm.any() else f"C{reading.label[-1] + 1}")
    assert reading.alarm.any() == truth.abnormal
    assert truth.abnormal or reading.label[-1] == class_of[truth.label]

# %% [markdown]
r"""
All ten come out right, though one small simulated run proves little. Step through the visit of
someone who waits by the office door and slips in when another person comes out. The bars are the
posterior of the classes, and frames count from the start of the visit.
"""

# %%
sneak = [truth.label for truth in test.truth].index("sneaking-in")
reading, first = readings[sneak], spans[sneak].first
raised = int(reading.alarm.argmax()) + 1


def draw_visit(t, top, middle, bottom):
    title = f"frame {t}" + (": ALARM" if reading.alarm[t - 1] else "")
    pictures.draw_picture(top, test.frames[first + t - 1].pixels, title)
    middle.bar(np.arange(learnt.n_classes) + 1, np.exp(reading.evidence.log_posterior[t - 1]))
    charts.label(
        middle,
        xlabel="class",
        xticks=np.arange(learnt.n_classes) + 1,
        ylabel="posterior",
        ylim=(0, 1),
    )
    bottom.axhline(learnt.threshold, color=style.INK, linewidth=0.9, linestyle="--")
    limits = {"xlim": (0, len(reading.score)), "ylim": (0, 1.05 * reading.peak)}
    line = {"": reading.score[:t]}
    charts.draw_lines(bottom, np.arange(1, t + 1), line, xlabel="frame", ylabel="CUSUM", **limits)


shown = [15, 50, raised, raised + 25]
step_through(draw_visit, range(1, len(reading.score) + 1), shown, "frame", 3, size=(2.4, 1.7))
assert np.exp(reading.evidence.log_posterior[raised + 24]).max() > 0.99

# %% [markdown]
r"""
The visit begins like any walk up the corridor, and nothing could tell it from one. The score climbs
only when it stops fitting every route. Notice that the posterior is sure of *some* class even
during the alarm. It must sum to 1, so it can say which class fits best, but never that none fits.
That is why detection comes first, and a pattern in alarm is given no class.

## How it fails

### The test is only as modest as its model

That promise of one in ten was for two classes, whose models were true. With six, Eq. 19 gives the one
serious rival only a fifth of the weight, which weakens the promise to one in two. And the corridor's
models are rough. Its routes begin in pairs, from the office, the near end or a side door, and at first a pair cannot
be told apart. This is where the LRT should earn its keep. Take every frame of the seven normal
visits, and see what each rule says.
"""

# %%
normal = [
    (r.evidence, t.label) for r, t in zip(readings, test.truth, strict=True) if not t.abnormal
]
log_posterior = np.vstack([evidence.log_posterior for evidence, _ in normal])
right = np.concatenate([np.full(len(evidence.t), class_of[route]) for evidence, route in normal])
rules = {"ML": online.maximum_likelihood(log_posterior, learnt.model.shares)}
DEFAULT_RATIO = learnt.settings.least_ratio
for name, ratio in ("LRT at 10", 10), ("LRT at 1,000", 1e3), ("LRT at $e^{20}$", DEFAULT_RATIO):
    rules[name] = online.likelihood_ratio_test(log_posterior, learnt.model.shares, ratio)

decisions = np.array(list(rules.values()))
undecided, correct = (decisions == -1).mean(axis=1), (decisions == right).mean(axis=1)
wrong = 1 - correct - undecided
figure, axes = style.new_figure(size=(7, 2.7))
bars = {"right": correct, "not yet": undecided, "wrong": wrong}
charts.draw_bars(axes, list(rules), bars, ylabel="share of frames", ylim=(0, 1))

assert (np.diff(wrong) < 0).all() and wrong[1] > 0.1 and 0.4 < wrong[-1] / wrong[1] < 0.6
assert np.isclose(np.log(DEFAULT_RATIO), 20)
figure

# %% [markdown]
r"""
The test turns some wrong answers into "not yet", and some right ones too. But at the paper's
threshold it is still wrong in more than a tenth of all frames.
Even 1,000 leaves errors, because the ratio is only as good as the model, which treats each frame as fresh evidence. A visitor who is
a little taller than the few from whom a class was learnt is taller in *every* frame, and that one
accident is counted dozens of times. So the default preset asks for a lead of 20 nats, a ratio of
half a billion. Here, with only four examples of each route, that halves the errors. Do not trust the
class until the routes have parted; by the end of each visit, as we saw, it was right.

### Abnormal means unfamiliar

A route that was too rare in training has no class, however innocent it is. Take one class out of
the model, and show it a visitor who goes that way.
"""

# %%
ROUTE = "office-to-near-end"
rest = np.flatnonzero(np.arange(learnt.n_classes) != class_of[ROUTE])
fewer = online.Composite(np.full(len(rest), 1 / len(rest)), learnt.model.classes[rest])
forgetful = replace(
    learnt, model=fewer, measure=replace(learnt.measure, means=learnt.measure.means[rest])
)

[verdict] = monitor.read(forgetful, [visits[[truth.label for truth in test.truth].index(ROUTE)]])
print(f"{ROUTE} raises an alarm:", verdict.alarm.any())
assert verdict.alarm.any()

# %% [markdown]
r"""
This can happen by itself with little footage. There are two side doors, so a route may split into
two groups, of which the smaller is set aside as rare. The reverse holds too: an intrusion that
happens every day becomes a class.

## Exercises

The answers are in [solutions/online_detection.py](solutions/online_detection.py).

**1. What an anomaly must cost.** Suppose that $l_t$ has been steady, so that $Q_{t-1} = 0$. Frame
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
**2. Code review: CUSUM.** A colleague has removed the loop. The result is never negative, and is
right if the anomaly starts at the first frame. Why is it nearly as blind as Eq. 16? Mend it. It can
still be done without a loop: think of the lowest point that the sum has reached.
"""


# %%
def reviewed_cusum(surprises):
    return np.maximum(0, np.cumsum(surprises - 0.5))


checks.reviewed_cusum(reviewed_cusum)

# %% [markdown]
r"""
**3. Code review: the ratio.** This should give $\log r_k$ of Eq. 19 from each class's
log-likelihood and its number of training patterns. It has one bug in the formula, and another that
appears only in long patterns. `logsumexp` is imported.
"""


# %%
def reviewed_log_ratio(log_likelihoods, sizes, k):
    others = np.arange(len(sizes)) != k
    mixture = np.exp(log_likelihoods[others]) @ sizes[others] / sizes.sum()
    return log_likelihoods[k] - np.log(mixture)


checks.reviewed_log_ratio(reviewed_log_ratio)

# %% [markdown]
r"""
## What to remember

- The composite model runs one forward algorithm for each class, and mixes them by their posterior.
- Eq. 16 divides each frame's surprise by the pattern's age. CUSUM does not.
- Set thresholds on patterns that the model has not seen.
- The likelihood ratio test may withhold its answer, but it believes whatever its model believes.

That completes the first detector. It needs visits that can be told apart, and in a crowd there are
none. [Chapter 12](12_optical_flow.ipynb) starts on the second.

**Sources.** Xiang and Gong, sections IV-E and V: Eq. 14 to 19. Page, "Continuous inspection
schemes" (1954). CUSUM, the held-out threshold, rare patterns and chains are this library's
departures; [the manual](../docs/sequences.md) measures the first three.
"""
