# %% [markdown]
r"""
# 13. Raising the alarm

The monitor of chapter 12 knows how probable each frame is. But its measure begins in alarm and ends blind, and its
threshold of −0.2 was chosen for other footage, with the labels in hand. Our camera has no labels. Worse, nobody
has vetted its training footage, so the intruder may be in there too.

**When should the camera speak up, and how can it decide that for itself?** The default preset has four answers,
none of which is in Xiang and Gong's paper: a measure that does not age, a threshold from patterns that the model
has not seen, a rule for setting rare patterns aside, and one for closing rare states. We build each on the door of
chapter 4, and then run the whole detector on the corridor.
"""

# %%
from dataclasses import replace
from functools import partial
from statistics import mode

import numpy as np

from refimpl import behaviour
from refimpl.behaviour import detector, monitor, online, profile
from refimpl.behaviour.additions import calibration, cusum, peak_hold, pruning, rarity
from refimpl.course.checks import raising_the_alarm as checks
from refimpl.course.filming import BRISK, CORRIDOR, film_corridor
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import door_clip
from refimpl.plots import charts, crowds, pictures, style
from refimpl.plots.monitoring import measures_at_onsets
from synthetic.corridor import CLASSES

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## A measure that does not age: CUSUM

Start again from the evidence $c_t$ of each frame. Let $m$ and $s$ be the mean and deviation of $\log c_t$ in normal
footage, and call

$$ z_t = \frac{m - \log c_t}{s} $$

the frame's **surprise**. Some classes are harder to predict than others, so each has its own $m_k$, and
$m = \sum_k P(k \mid \mathbf{P}_t) \, m_k$. Normally $z_t$ has mean 0 and deviation 1.
Suppose that an anomaly raises its mean to 1. If we treat it as Gaussian, one frame favours the
anomaly by

$$ \log \frac{\mathcal{N}(z_t \mid 1, 1)}{\mathcal{N}(z_t \mid 0, 1)} = \frac{z_t^2 - (z_t - 1)^2}{2} = z_t - \tfrac{1}{2}. $$

We do not know when the anomaly began, so try every onset $u$ and take the most convincing:

$$ g_t = \max_{u \le t + 1} \; \sum_{i=u}^{t} \left( z_i - \tfrac{1}{2} \right). $$

The choice $u = t + 1$ is the empty sum, 0: nothing has begun. Every other candidate is one of the
last frame's candidates plus the same new term, so the best of them is the last best plus that term:

$$ g_t = \max\left(0, \; g_{t-1} + z_t - \tfrac{1}{2}\right). $$

This is Page's **CUSUM**, for *cumulative sum*. Think of a bucket that surprise pours into, and that
leaks half a unit a frame. The surprises 0, 2.5, −3, 1.5, 2.5 fill it to 0, 2, 0, 1, 3.

The library's form has three settings, and gives the above with $\lambda = 0$, $a = 1/2$ and no cap:

$$ g_t = \max\left(0, \; (1 - \lambda) \, g_{t-1} + \min(z_t, \text{cap}) - a\right). $$

The **allowance** $a$ is the leak. The **cap**, here 4, keeps one corrupt frame from filling the bucket alone. We
shall meet the **forgetting** $\lambda$ in the corridor. Given long enough, chance alone fills any bucket, so
past the length $T_{\max}$ of the longest training pattern the score is $g_t / (1 + \log(t / T_{\max}))$.

`profile.fit` learns the composite model, $m$, $s$ and a threshold. We give it 30 normal clips of the door, and
slip in two faulty ones.
"""

# %%
show_source(cusum.Cusum)

training = [door_clip(300, seed)[0] for seed in range(32)]
training[30:] = [each + 6 for each in training[30:]]
door = profile.fit(training, n_states=3)
assert door.measure.cap == 4 and door.measure.allowance == 0.5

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
The strip shows a test clip whose scores turn erratic after frame 60. Above is what each frame adds
to the bucket or takes from it, and below is the level. Up to frame 60, each change of state is a
splash that soon drains away. Afterwards the splashes come faster than the leak, and the level
passes the dashed threshold.

Now the torch that Eq. 16 missed, after 30, 300 and 3,000 normal frames. Both measures use the same model.
"""

# %%
ONSETS = [30, 300, 3000]
torch = rng.normal(20, 1, (40, 1))
tests = [np.vstack([door_clip(onset, seed=1002)[0], torch]) for onset in ONSETS]
readings = monitor.read(door, tests)
eq16 = [-online.Accumulation(rate=0.1).levels(0.0, each.evidence) for each in readings]

assert [q[-40:].max() > 0.2 for q in eq16] == [True, False, False]
assert all(each.alarm[-25] and not each.alarm[:-40].any() for each in readings)
traces = {
    "Eq. 16: $-Q_t$": (eq16, 0.2),
    "CUSUM": ([each.score for each in readings], door.threshold),
}
measures_at_onsets(ONSETS, traces, shown=40)

# %% [markdown]
r"""
CUSUM starts quietly and sees all three. It rises more slowly on the right, which is the discount for a pattern ten
times as long as any in training.

## Where the threshold comes from

A pattern raises an alarm if its highest score, its **peak**, passes the threshold. So for false alarms in a share
$\rho$ of the normal patterns, say 1%, we want the level that only 1% of their peaks pass. There are two snags.

**A model is too fond of its own training patterns,** and a threshold set on them would be too low. So deal the
patterns into five **folds**, and score each fold by models that were fitted to the other four. $m$ and $s$ come from
these **held-out** scores too.
"""

# %%
show_source(calibration.hold_out)

modelling = door.settings.modelling
fitter = partial(modelling.fit, n_states=3, prior=modelling.prior(training), seed=0)
held = calibration.hold_out(training, door.labels, fitter)
peaks = np.array([profile.scores(door.measure, held[n]).max() for n in range(32)])
assert calibration.N_FOLDS == 5 and door.settings.false_alarm_rate == 0.01

# %% [markdown]
r"""
**Thirty peaks cannot show a level that one in a hundred passes.** We must reach beyond the data, and the way to do
so is called **peaks over threshold**. Of $N$ values, take the highest quarter, $k$ in number, and let $u$ be the next
one down. A new value is as likely to fall in any of the $N + 1$ gaps, so it passes $u$ with chance $(k + 1)/(N + 1)$.
Beyond $u$, suppose that the tail is exponential, and let $e$ be the mean excess of those $k$ values over $u$.

If $e$ were the true mean, an excess would pass $x$ with chance $\exp(-x/e)$. But it comes from only $k$ values, and may
be too small by luck. Allowing for that gives a heavier tail (exercise 2):

$$ P(\text{a new value} > u + x) = \frac{k + 1}{N + 1} \left( 1 + \frac{x}{k e} \right)^{-k}. $$

Set that to $\rho$, and solve:

$$ \text{limit} = u + k e \left[ \left( \rho \, \frac{N + 1}{k + 1} \right)^{-1/k} - 1 \right]. $$

The library applies this to the square roots of the peaks, whose tail is nearer to exponential on real data. It takes
at least eight values, and does not let $e$ be tiny. Compare the fitted tail with 300 new normal clips.
"""

# %%
show_source(calibration.upper_limit, calibration.threshold)

fresh = door.assess([door_clip(300, seed)[0] for seed in range(1000, 1300)])[0]
rates = np.geomspace(0.25, 0.003, 30)

figure, axes = style.new_figure(size=(6.5, 3))
for name, values, marks in ("300 new clips", fresh, "."), ("30 held out", peaks[:30], "o"):
    passing = np.arange(len(values), 0, -1) / (len(values) + 1)
    axes.plot(np.sort(values), passing, marks, markersize=4, label=name)
limits = [calibration.threshold(peaks[:30], rate) for rate in rates]
axes.plot(limits, rates, color=style.INK, linewidth=1, label="the fitted tail")
charts.label(axes, xlabel="peak", ylabel="share of clips that pass it", yscale="log")

print(f"{(fresh > door.threshold).sum()} of the 300 new clips raise an alarm. At most 3 should.")
assert (fresh > door.threshold).mean() <= 0.02 and calibration.TAIL_SHARE == 0.25
assert (
    calibration.LEAST_TAIL == 8
    and 0.1 < (fresh > calibration.threshold(peaks[:30], 0.1)).mean() < 0.3
)
figure

# %% [markdown]
r"""
The line is drawn from the 30 held-out peaks alone, and at a share of 10% it is out by a factor of about two. That is
the accuracy to expect. Take a false alarm rate as an order of magnitude, until you have measured it.

## The intruder in the training footage

We left the two faulty clips out of that picture, but the camera is not told which they are. The paper keeps every
pattern, and trusts that the rare ones are too few to matter. Yet a model with states to spare learns them, and a
threshold set on their peaks is too high to catch their like. Dropping the highest tenth will not do either: if all
were normal, a tenth of all normal patterns would raise alarms from then on.

So a pattern is **rare** only if its peak lies *beyond a gap*. The **fence** of some peaks is the limit above, for
$\rho$ = 0.5%, taken on their logarithms to allow for a heavier tail. It is never more than four times the highest. A
**forward search** starts from the lowest 65% of the peaks, and takes in the next for as long as it is within their
fence. It must go upwards, because outliers that are let in widen the fence, and so hide one another.
"""

# %%
show_source(rarity.fence, rarity.forward_search)

ordered, room = np.sort(peaks), int(door.settings.rarity.most * len(peaks))


def draw_search(n, axes):
    colours = np.where(np.arange(32) < n, style.BLUE, style.GREY)
    axes.scatter(np.arange(1, 33), ordered, 12, colours)
    axes.axhline(rarity.fence(ordered[:n], 0.005), color=style.INK, linewidth=0.9, linestyle="--")
    limits = {"yscale": "log", "ylim": (2, 6000)}
    charts.label(axes, f"the lowest {n}", xlabel="rank", ylabel="peak", **limits)


step_through(draw_search, range(32 - room, 33), [32 - room, 26, 30, 32], "peaks", size=(2.4, 2.3))
print("The class of each training clip:", door.labels)

assert door.labels.tolist() == 30 * [0] + 2 * [-1] and door.settings.rarity.most == 0.35
assert ordered[29] < rarity.forward_search(peaks, room, 0.005) < ordered[30]
assert rarity.fence(peaks, 0.005) > peaks.max()
assert profile.MOST_MISTAKEN == 0.005 and rarity.WIDEST_GAP == 4

# %% [markdown]
r"""
The dashed line is the fence of the blue peaks. The search stops in the third column, where the next peak is beyond
it, and the two faulty clips get the label −1. The last column shows what would have happened had we begun with all 32.

Rare patterns also hide one another in training: hold out one intruder, and the model has still seen the other. So while
the peaks are measured, **suspects** are kept out of the classes. They are the patterns that are far from their nearest
neighbours, by the distances of chapter 7, and those in groups of fewer than three. A suspect whose peak is within the
fence is put back. The normal patterns that are taken for rare use up half of the 1%, so the threshold is set for the
other half. It is never above the fence.

## The intruder who blends in

Those two clips were odd from end to end. A real intruder walks like anyone else for most of the way, and so is
grouped with the normal patterns. If the class has a state to spare, Baum-Welch gives it to the odd part. Holding the
pattern out does not show it up, as long as one accomplice stays in.

But that state gives itself away, since hardly any pattern goes there. Pattern $n$ is expected to spend
$\sum_t \gamma^n_t(j)$ frames in state $j$, and the state's **support** counts the patterns that visit it:

$$ \text{support}(j) = \#\Big\{ n : \sum_t \gamma^n_t(j) > \tfrac{1}{2} \Big\}. $$

A state with too little support is **closed**: the moves into it are struck out, and the other moves share their
probability. This is **pruning**. It counts patterns and not frames, so one long stay earns no more than a short one.

Take 20 clips of the door, and shine the torch for 30 frames in two of them. We fit one class with four states, keep
every clip, and bound the threshold as the video preset will.
"""

# %%
show_source(pruning.unsupported, pruning.close)

clips = [door_clip(300, seed)[0] for seed in range(20)]
for clip in clips[:2]:
    clip[100:130] = rng.normal(20, 1, (30, 1))
bounded = replace(profile.DEFAULT, highest_threshold=30.0)
naive, pruned = (
    profile.fit(clips, 4, settings=replace(bounded, least_support=least), labels=20 * [0])
    for least in (0, 4)
)

frames = pruning.stays(naive.model.classes[0], clips)
means, support = naive.model.classes.means.ravel(), (frames > 0.5).sum(axis=0)
for j in means.argsort():
    print(f"The state at {means[j]:4.1f} has the support of {support[j]:2} clips.")
caught = [bool(monitor.read(each, tests[1:2])[0].alarm.any()) for each in (naive, pruned)]
print("The torch raises an alarm without pruning: {}. With it: {}.".format(*caught))

assert caught == [False, True] and support[means.argmax()] == 2
assert np.flatnonzero(pruning.closed_states(pruned.model.classes)).tolist() == [means.argmax()]

# %% [markdown]
r"""
The torch had a state of its own, which two clips of the twenty visited. With that state closed it is a surprise again,
and what those two clips said about the door is still learnt. The price is that a *normal* variant which training
holds only two or three times is closed out too. Without labels, nothing can tell the two apart.

## The whole detector

Now from pixels. `detector.learn` puts the chapters together. Both presets run it, and differ
only in their settings.

| Step | `PUBLISHED` | `DEFAULT` | Chapter |
|---|---|---|---|
| Foreground | The background model | A difference of frames, and whoever has stopped | 10, 11 |
| Patterns | Gaps, or else relevance | Episodes, or else windows | 11 |
| A frame | Eq. 3 | Ten numbers of movement | 11 |
| Classes | Eq. 5, and eigenvector relevance | Eq. 5, the eigengap, and merging | 7, 8, 9 |
| Rare patterns | Kept | Set aside, and states with the support of fewer than 4 are closed | 13 |
| Model and recognition | Eq. 14 and 19 | The same | 12 |
| Alarm | Eq. 16, below −0.2 | CUSUM, above a held-out threshold | 12, 13 |

We film 36 visits by the corridor's six routes, and give them to the default with no labels.
"""

# %%
show_source(detector.learn)

film = film_corridor(patterns=36, anomalies=0, seed=0)
model = behaviour.learn([behaviour.observe(film.frames, CORRIDOR, BRISK)], CORRIDOR, BRISK)
learnt, routes = model.profile, np.array(film.labels_of(model.source.times))
class_of = {route: mode(learnt.labels[routes == route].tolist()) for route in CLASSES}

figure, grid = style.new_figure(2, 3, (7.5, 4.1))
scaling, pixels_per_unit = model.features.scaling, np.sqrt(CORRIDOR.width * CORRIDOR.height) / 100
for axes, (route, k) in zip(grid.flat, class_of.items(), strict=True):
    pictures.draw_picture(axes, film.frames[0].pixels, f"C{k + 1}: {route}")
    is_open = ~pruning.closed_states(learnt.model.classes)[k]
    states = learnt.model.classes.means[k, is_open, 0] / scaling.factors + scaling.means
    places, velocities = pixels_per_unit * states[:, :2], states[:, 5:7]
    axes.plot(*places.T, ".", color=style.YELLOW)
    axes.quiver(*places.T, *velocities.T, color=style.YELLOW, angles="xy", scale=18, width=0.01)

assert len(set(class_of.values()) - {-1}) == 6
figure

# %% [markdown]
r"""
Each of the six routes has a class of its own; we added the names afterwards. (From so few examples, a route or a
piece of one may get a second class.) A dot is the mean place of one open state of
the class's HMM, and its arrow is that state's mean velocity. A route and its reverse have much the same dots, with
opposite arrows.

Video asks for four changes to what we built on the door.

- **Forgetting.** A pattern may go on long after its anomaly, and Page's bucket would take as long to drain. With
  $\lambda > 0$ a steady surprise $z$ holds the level at $(z - a)/\lambda$, so the score follows the last $1/\lambda$
  frames or so. The allowance is negative, which keeps the score off 0, so that normal frames are ranked too. And the
  cap is high, since a fall is over in a few frames.
- **A bound on the threshold.** Faults of the picture fill any gap among the peaks, and would push the threshold up
  without limit. A pattern that stays above the bound is rare, gap or no gap. In our short film the held-out peaks ask
  for more than the bound, so the bound is the threshold, and the 1% is no longer promised.
- **A rare pattern must last.** One that is odd for only a moment is learnt from.
- **The score is held while little moves.** Someone who falls surprises the model only during the fall, since lying still is
  easy to predict. So a level that $g$ has kept up for eight frames is held, and comes down only in proportion to the area
  $A_t$ that moves, at a rate $\kappa$. `behaviour.watch` reports the larger of $g_t$ and this $h_t$, from `peak_hold`. That changes
  how long an alarm lasts, and never whether there is one.

  $$ h_t = \max\left(\min(g_{t-7}, \dots, g_t), \; \left(1 - \kappa \, \frac{A_t}{\max_{i \le t} A_i}\right) h_{t-1}\right) $$

Here are the settings, and then ten new visits, of which three are abnormal. `behaviour.watch` would take us straight
from frames to verdicts. We go by its steps as far as $g_t$, to see inside.
"""

# %%
measure = learnt.measure
print(
    f"λ = {measure.forgetting}, a = {measure.allowance}, cap = {measure.cap}, κ = {BRISK.release}"
)
print(f"The threshold is at most {learnt.settings.highest_threshold}.\n")

test = film_corridor(patterns=10, anomalies=0.3, seed=2)
found = detector.find_patterns([behaviour.observe(test.frames, CORRIDOR, BRISK)], model.cutter)
visits = [model.features.describe(pattern.frames)[0] for pattern in found]
readings = monitor.read(learnt, visits)
kinds = test.labels_of(detector.Source.of(found).times)

for kind, reading in zip(kinds, readings, strict=True):
    alarm = f"ALARM after {reading.alarm.argmax() / CORRIDOR.frame_rate:.0f} s"
    print(f"{kind:24}", alarm if reading.alarm.any() else f"C{reading.label[-1] + 1}")

assert np.isclose(learnt.threshold, learnt.settings.highest_threshold)
assert measure.forgetting > 0 > measure.allowance and measure.cap > 4 and peak_hold.LASTING == 8
assert {k for k, r in zip(kinds, readings, strict=True) if r.alarm.any()} == {
    "turning-back",
    "sneaking-in",
}
assert class_of.items() <= {k: r.label[-1] for k, r in zip(kinds, readings, strict=True)}.items()

# %% [markdown]
r"""
Each route is recognised, and two of the three abnormal visits raise the alarm. One small simulated run
proves little; [the manual](../docs/real-data.md) has the figures on real footage. Step through the visit of someone who
waits by the office door, and slips in when another person comes out. The bars are the posterior of the classes, and
frames count from the start of the visit.
"""

# %%
sneak = kinds.index("sneaking-in")
reading, first = readings[sneak], round(found[sneak].times[0] * CORRIDOR.frame_rate)
raised, length = int(reading.alarm.argmax()) + 1, len(reading.score)
numbers = np.arange(learnt.n_classes) + 1


def draw_visit(t, top, middle, bottom):
    title = f"frame {t}" + (": ALARM" if reading.alarm[t - 1] else "")
    pictures.draw_picture(top, test.frames[first + t - 1].pixels, title)
    middle.bar(numbers, np.exp(reading.evidence.log_posterior[t - 1]))
    charts.label(middle, xlabel="class", xticks=numbers, ylabel="posterior", ylim=(0, 1))
    crowds.mark_threshold(bottom, learnt.threshold)
    limits = {"xlim": (0, length), "ylim": (0, 1.05 * reading.peak)}
    line = {"": reading.score[:t]}
    charts.draw_lines(bottom, np.arange(1, t + 1), line, xlabel="frame", ylabel="score", **limits)


highest = int(reading.score.argmax()) + 1
shown = [raised // 4, 2 * raised // 3, highest, length - 4]
step_through(draw_visit, range(1, length + 1), shown, "frame", 3, size=(2.4, 1.7))
assert raised > 30 and np.exp(reading.evidence.log_posterior[highest - 1]).max() > 0.9

# %% [markdown]
r"""
The visit begins like any walk up the corridor, and nothing could tell it from one. The score climbs only when it stops
fitting every route, and the forgetting brings it down again. Notice that the posterior is sure of *some* class even during the alarm.

## How it fails

### The right steps in the wrong order

The visit that was missed is *tampering*: someone comes out of the office, handles the card reader, and leaves by a side
door. Each of those happens every day. In an HMM a move in the wrong order costs a few nats once, and the frames after it
fit as well as ever. The detector is much better at "never seen" than at "never seen in this order".

### Abnormal means unfamiliar

A route that was too rare in training has no class, however innocent it is. Take one class out of the model, and show it
a visitor who goes that way.
"""

# %%
ROUTE = "office-to-near-end"
rest = np.flatnonzero(np.arange(learnt.n_classes) != class_of[ROUTE])
fewer = online.Composite(np.full(len(rest), 1 / len(rest)), learnt.model.classes[rest])
forgetful = replace(
    learnt, model=fewer, measure=replace(learnt.measure, means=learnt.measure.means[rest])
)

[verdict] = monitor.read(forgetful, [visits[kinds.index(ROUTE)]])
print(f"{ROUTE} raises an alarm:", verdict.alarm.any())
assert verdict.alarm.any()

# %% [markdown]
r"""
The reverse holds too. An intrusion that happens every day becomes a class, and one that is much like a normal route may be
learnt from only two examples.

## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives a hint if it is
wrong. The answers are in [solutions/raising_the_alarm.py](solutions/raising_the_alarm.py).

**1. On paper: how soon?** An anomaly has a steady surprise of 2.5, the allowance is 1/2, and the threshold is 9. Starting
from an empty bucket, at which frame does Page's CUSUM raise the alarm? If the anomaly lasts 100 frames and the surprise
is then 0, how long does the alarm outlast it? Answer both again for $\lambda = 0.2$. Which anomalies does that miss?

<details><summary>Answer</summary>

Page's bucket gains 2 a frame, and passes 9 at frame 5. It reaches 200, and needs 382 frames to leak back to 9.

With forgetting, $g_t = 10 \, (1 - 0.8^t)$, which passes 9 at frame 11. The first calm frame takes it to 7.5, and the alarm
is over. But a surprise of 2.3 or less is now missed, however long it lasts, while Page's would catch anything above 1/2.

</details>

**2. On paper: the heavier tail.** Excesses are exponential with an unknown mean $\theta$, and $k$ of them have the mean $e$.
Show that a new one passes $c \cdot ke$ with chance $(1 + c)^{-k}$, whatever $\theta$ is. For $k = 8$, what is the true chance
of the excess that $\exp(-x/e)$ puts at 1%?

<details><summary>Answer</summary>

Given the $k$ excesses $y_i$, the chance is $\exp(-c \sum y_i / \theta) = \prod_i \exp(-c y_i / \theta)$. They are independent,
so average each factor by itself: $\int_0^\infty e^{-c y/\theta} \, e^{-y/\theta} \, dy / \theta = 1/(1 + c)$. The product is
$(1 + c)^{-k}$, and $c = x / ke$ gives the formula of the text.

The plain exponential puts 1% at $x = e \log 100$. The true chance of that is $(1 + \log(100)/8)^{-8}$, or 2.6%.

</details>
"""

# %% tags=["claims"]
steady = online.Evidence(None, -np.r_[100 * [2.5], 400 * [0]], None, np.zeros((500, 1)))
for forgetting, alarms in (0, (5, 481)), (0.2, (11, 100)):
    bucket = cusum.Cusum(np.zeros(1), 1, 4, 500, forgetting=forgetting).levels(0.0, steady)
    assert tuple(np.flatnonzero(bucket > 9)[[0, -1]] + 1) == alarms
quoted(100 * (1 + np.log(100) / 8) ** -8, "2.6")

# %% [markdown]
r"""
**3. The bucket.** Write the library's recursion, with its three settings, from $g_0 = 0$.
"""


# %%
def cusum_levels(surprises, allowance, cap, forgetting):
    """From (T,) surprises, the (T,) levels."""
    raise NotImplementedError


checks.cusum_levels(cusum_levels)

# %% [markdown]
r"""
**4. Beyond the data.** Return the limit that a new value passes with chance `rate`, from the `k` highest of some `values`
and the one below them.
"""


# %%
def tail_limit(values, k, rate):
    """A number. `values` are in no particular order."""
    raise NotImplementedError


checks.tail_limit(tail_limit)

# %% [markdown]
r"""
**5. Code review.** A colleague has removed the loop from Page's CUSUM. The result is never negative, and is
right if the anomaly starts at the first frame. Why is it nearly as blind as Eq. 16? Mend it. It can
still be done without a loop: think of the lowest point that the sum has reached.
"""


# %%
def reviewed_cusum(surprises):
    return np.maximum(0, np.cumsum(surprises - 0.5))


checks.reviewed_cusum(reviewed_cusum)

# %% [markdown]
r"""
**6. Open: catch the tamperer.** Change the model or the measure so that the right steps in the wrong order raise an alarm.
Test it on seeds that you did not use while designing it. What happens to the false alarms?

<details><summary>Answer</summary>

One way is a left-to-right HMM for each class, as in chapter 6. A move in the wrong order is then forbidden, so *every* later
frame fits badly. It also punishes whoever hesitates and steps back, and it cannot describe an activity that repeats. Another
is a second measure, of the moves alone: the log-probability of the transitions on the best path. Two measures must share the
1% of false alarms. Either needs many more than six examples of each route, before a move that was never seen can be called
rare. A good answer reports each kind of anomaly apart, beside the false alarms.

</details>

## What to remember

- CUSUM tries every onset at once, in one line. Forgetting makes it fall again, at the price of faint anomalies.
- Set thresholds on patterns that the model has not seen, and allow for how few they are.
- Set a training pattern aside only if a gap parts it from the rest. Close the states that few patterns visit.

That completes the first detector. In [chapter 14](14_incremental_learning.ipynb) it goes on learning.

**Sources.** Page, "Continuous inspection schemes" (1954). Peaks over threshold and the forward search are standard methods
of statistics. [The manual](../docs/sequences.md) measures what each of them adds.
"""
