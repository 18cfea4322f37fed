# %% [markdown]
r"""
# 18. The speed map and the bicycle

Real cameras seldom look straight down on a crowd that all goes one way. Ours now looks along a
footpath. People come towards it and go away from it, and those in the distance are small and cover
few pixels in a frame. Far away, someone rides a bicycle.

**How can the camera notice something that is too fast, when it is not the fastest thing in the
picture?** We keep the idea of chapter 17, a model for each place, and make each model as small as it
can be: one number for each direction. This *speed map* is the default preset's main cue. Then we set
its threshold for a stated rate of false alarms.
"""

# %%
from dataclasses import replace

import numpy as np

from refimpl import crowd, metrics
from refimpl.course.checks import the_speed_map as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.crowd import thresholds
from refimpl.crowd.additions import calibration, speed_map
from refimpl.crowd.additions.deviation import DeviationRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.plots import charts, crowds, style
from refimpl.stream import View

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## A footpath

This time we make up the flow fields themselves, so that every speed is known. A walker is a square of
3 × 3 cells, in one of five lanes. Perspective makes the same pace 0.4 pixels a frame at the top of the
picture, and 1.6 at the bottom. Walkers' paces differ by about 10%. The cyclist goes at 2.5 times a
walker's pace, and sets off from the top at frame 200.
"""

# %%
ROWS, COLUMNS, RATE, EVENT = 24, 30, 10, 200
VIEW = View(8 * COLUMNS, 8 * ROWS, RATE)


def travel(fields, first, column, pace):
    """Draw one person, from frame `first` on. A positive pace is towards the camera."""
    y = 0.0 if pace > 0 else 8.0 * ROWS - 1
    for t in range(first, len(fields)):
        if not 0 <= y < 8 * ROWS:
            return
        v, row = pace * (0.4 + 1.2 * y / (8 * ROWS)), int(y // 8)
        if t >= 0:
            fields[t, max(row - 1, 0) : row + 2, column - 1 : column + 2] = 0, v
        y += v


def footpath(n_frames, seed, cyclist=False):
    rng = np.random.default_rng(seed)
    fields = np.zeros((n_frames, ROWS, COLUMNS, 2))
    for first in rng.integers(-250, n_frames, (n_frames + 250) // 25):
        pace = rng.choice([-1, 1]) * rng.normal(1, 0.1)
        travel(fields, first, rng.choice([7, 11, 15, 19, 23]), pace)
    if cyclist:
        travel(fields, EVENT, 13, 2.5)
    return fields + rng.normal(0, 0.05, fields.shape)


training, test = footpath(2000, seed=0), footpath(350, seed=1, cyclist=True)
frames = np.arange(len(test))
cycling = np.abs(test - footpath(350, seed=1)).any(axis=(1, 2, 3))


def draw_field(t, axes):
    crowds.draw_arrows(axes, test[t], longest=1.6, title=f"frame {t}")


step_through(draw_field, range(350), [150, 220, 275], name="frame", size=(3, 3))

# %% [markdown]
r"""
In the last two pictures the cyclist is at $x \approx 108$. Near the top it moves about as fast
as a walker does at the bottom, so no limit on speed can pick it out. A mean and a standard deviation
for each cell do little better. People walk both ways, so the mean is 0, and a cell is usually empty,
so the deviation mostly says how *often* someone passes.

## A speed for each direction

First separate the directions. Average the flow $f$ over 0.4 s and over 2 × 2 cells, which in real
footage evens out swinging arms and legs. For each of eight unit vectors $d$, 45° apart, keep

$$ P = \max(f \cdot d,\; 0). $$

Someone who walks down the picture has a large $P$ for "down", 0.71 of it for the two diagonals beside
that, and 0 for the rest. Those who walk up no longer cancel them.

## The usual speed of what moves

Now we want the usual $P$ at one place in one direction. Suppose that of 100 frames, 90 are empty, with
$P = 0$. In 6 the edge of a walker gives 0.5, and in 4 a whole walker gives 1. The mean is 0.07, which
describes nobody. The maximum is right here, but one bad frame would decide it. Between the two lies a
mean in which each frame is weighted by a power of its own speed:

$$ U = \frac{\sum_t P_t^{\,k} \, P_t}{\sum_t P_t^{\,k}}. $$

Empty frames have no weight at all, so it does not matter how busy the place is. With $k = 1$ this is
$(6/4 + 4) / (6/2 + 4) = 0.79$. With $k = 5$, which the library uses, it is
$(6/64 + 4) / (6/32 + 4) = 0.98$.
"""

# %%
speeds = np.repeat([0, 0.5, 1], [90, 6, 4])
for k in (0, 1, 5):
    print(f"k = {k}: U = {np.average(speeds, weights=speeds**k):.2f}")

quoted(np.average(speeds, weights=speeds), "0.79")
quoted(np.average(speeds, weights=speeds**5), "0.98")

# %% [markdown]
r"""
Both sums simply grow, so any amount of footage can be learnt in one pass. They can also be shared.
Where one person walked in training another may walk beside them, so both sums are blurred over a
few cells before they are divided. Two gaps remain. A *direction* that nobody took would have only
noise for its $U$, so it gets 0.35 of the place's speed over all directions. A *place* where hardly
anything was seen gets the whole picture's speed. That is the whole of learning.
"""

# %%
show_source(speed_map.directed_speeds, speed_map.SpeedRecipe)
quoted(speed_map.SpeedRecipe().least, "0.35")

cue = speed_map.SpeedRecipe().learn([training], frame_rate=RATE, seed=0)
DOWN, UP = 2, 6  # rows of speed_map.DIRECTIONS

y = 8 * np.arange(1, ROWS)
lines = {
    "learnt, down": cue.usual[DOWN, :, 14],
    "learnt, up": cue.usual[UP, :, 14],
    "the mean walker's true speed": 0.4 + 1.2 * y / (8 * ROWS),
}
figure, axes = style.new_figure(size=(7, 2.8))
charts.draw_lines(axes, y, lines, xlabel="y (px)", ylabel="U (px per frame)", ylim=(0, 2))
figure

# %% [markdown]
r"""
Nobody told the model about perspective, and it has learnt it. The weights favour the quicker walkers
and, within the blur, the nearer cells, so $U$ is somewhat above the mean walker's speed in the
distance. That does no harm, since the threshold will be measured with the same $U$.

## The map

A new field's map is the largest $P / U$ over the eight directions, averaged over 2 × 2 cells. The
cue's value is the largest in the map. It has a plain meaning: 2 is twice as fast as is usual there.
"""

# %%
show_source(speed_map.SpeedMap)

maps = np.array(list(cue.maps(test)))


def draw_map(t, above, below):
    draw_field(t, above)
    crowds.draw_map(below, maps[t], 8, 2.5, title=f"P / U: up to {maps[t].max():.1f}")


step_through(draw_map, range(350), [150, 220, 275], name="frame", panels=2, size=(3, 2.6))

# %% [markdown]
r"""
Every walker is about equally bright, near or far, and the cyclist stands out in both places. Compare
the two simpler ideas. The cyclist is in view in the grey stretch.
"""

# %%
recipes = {
    "top speed": TopSpeed(window=4),
    "mean and deviation": DeviationRecipe(window=4),
    "speed map": speed_map.SpeedRecipe(),
}
figure, row = style.new_figure(1, 3, (10, 2.5))
rises = {}
for axes, (name, recipe) in zip(row, recipes.items(), strict=True):
    values = [each.value for each in recipe.learn([training], RATE, seed=0).read(test)]
    rises[name] = values[220] / np.median(values[:EVENT])
    axes.axvspan(*np.flatnonzero(cycling)[[0, -1]], color=style.GREY, alpha=0.2, linewidth=0)
    title = f"{name}: ×{rises[name]:.1f} at frame 220"
    charts.draw_lines(axes, frames, {"": values}, title=title, xlabel="frame", ylim=(0, None))
assert max(rises, key=rises.get) == "speed map"
figure

# %% [markdown]
r"""
The other two rise only as the cyclist comes near. The speed map doubles as soon as the cyclist has
cleared the edge of the picture, which it ignores. This scene was made to show the point, so the
evidence is elsewhere: [the real-data page](../docs/real-data.md#crowds) has a real footpath.

## A threshold for a stated rate

A user can say how many false alarms they will put up with, but not how many standard deviations they
want. Let $r$ be the share of normal frames that may be in alarm. As in chapter 16, measure the cue on
held-out footage. The plain threshold is then the value that a share $r$ of those frames pass.

That is a gamble. Our 2,000 frames hold only about 80 walkers, and the top 1% of the frames belong to the
quickest one or two. The next 80 may well include someone quicker. So we allow for a long tail, and
suppose that the share of values above $x$ falls only as $x^{-\alpha}$, which is Pareto's law. If a
share $p$ of the held-out values reach $x$, then a share $r$ reach

$$ x \left( \frac{p}{r} \right)^{1/\alpha}. $$

Every held-out value with $p \ge r$ gives such an estimate, and the threshold is the highest of them.
The library has $\alpha = 7$, which is about what real footage shows. Then each tenfold cut in the rate
raises the threshold by $10^{1/7} = 1.39$ times.
"""

# %%
show_source(calibration.FalseAlarmRate.threshold)

held_out = thresholds.held_out_values(speed_map.SpeedRecipe(), [training], RATE, 4, seed=0)
later = cue.settled_values([footpath(2000, seed) for seed in range(2, 7)])
rules = {
    "the plain threshold": np.quantile(held_out, 0.99),
    "with a Pareto tail": calibration.FalseAlarmRate(0.01).threshold(held_out),
}

figure, axes = style.new_figure(size=(7, 3))
for name, values in {"held-out frames": held_out, "later normal frames": later}.items():
    axes.plot(np.sort(values)[::-1], np.arange(1, len(values) + 1) / len(values), label=name)
for (name, threshold), dashes in zip(rules.items(), (":", "--"), strict=True):
    axes.axvline(threshold, color=style.INK, linestyle=dashes, label=name)
    print(f"{name}: {threshold:.2f}, which {np.mean(later > threshold):.1%} of later frames pass")
charts.label(axes, xlabel="value", ylabel="share that reach it", yscale="log", xlim=(0.5, None))
quoted(10 ** (1 / calibration.TAIL_INDEX), "1.39")
assert np.mean(later > rules["with a Pareto tail"]) <= 0.01
figure

# %% [markdown]
r"""
Our made-up paces are Gaussian, with a far shorter tail than Pareto's, and every day is like the last.
So here the plain threshold would have done, and the rule is cautious. The stated rate is an upper limit, and not a forecast.

## Back to the question

`crowd.learn` does all of this. The default rate is 2%, shared equally between the speed map and the
standstill cue of chapter 17; the command line sets it with `--false-alarm-rate`. An alarm starts at a
score of 1 and lasts until the score is down to 0.5, so that one cyclist is one alarm.
"""

# %%
for share in (0.02, 0.1):
    settings = replace(crowd.DEFAULT, calibration=calibration.FalseAlarmRate(share))
    verdicts = list(crowd.judge(crowd.learn([training], VIEW, settings), test))
    [(first, last)] = metrics.stretches([verdict.alarm for verdict in verdicts])
    print(f"At {share:.0%}, frames {first} to {last}: {verdicts[first].reason}.")
assert EVENT < first < EVENT + 30

# %% [markdown]
r"""
## How it fails

The map sees speed and direction, and nothing else. Send a wheelchair down the path at a walker's
pace, and compare it with someone who walks *across* the path at that pace.
"""

# %%
wheelchair, crossing = np.zeros((2, 20, ROWS, COLUMNS, 2))
wheelchair[:, 10:14, 13:17] = 0, 1
crossing[:, 10:14, 13:17] = 1, 0
for name, fields in {"wheelchair": wheelchair, "crossing": crossing}.items():
    *_, latest = cue.read(fields)
    print(f"{name}: {latest.value:.1f}")

# %% [markdown]
r"""
The wheelchair is invisible, though the standard benchmarks count it as abnormal. The person who
crosses is conspicuous, because nobody did so in training. Whether that is wrong depends on the place.
The detector knows only what is unusual, so its training footage must show all that you call normal.

## Exercises

The answers to those in code are in [solutions/the_speed_map.py](solutions/the_speed_map.py).

**1. On paper: one bad frame.** A cell has 1,000 frames with $P = 1$, and one in which a flow error
gives $P = 3$. What is $U$ for $k = 1$ and for $k = 5$? What does that say about raising $k$ further?

<details><summary>Answer</summary>

For $k = 1$, $1009 / 1003 = 1.01$. For $k = 5$, $1729 / 1243 = 1.39$. A high power ignores the slow
edges of people, but as it grows $U$ becomes the maximum, and one frame decides it.

</details>

**2. On paper: a rate.** Every held-out value is exactly 1.2. What is the threshold for $r = 1/128$,
with $\alpha = 7$? What would three standard deviations give?

<details><summary>Answer</summary>

The highest estimate comes from $p = 1$, and is $1.2 \cdot 128^{1/7} = 2.4$. The standard deviation is
0, so the paper's rule gives 1.2, and would alarm at 1.2001.

</details>

**3. The usual speed.** Given one place's (T, 2) flow vectors, a unit vector `direction` and the power
`k`, return $U$. At least one vector has a part along that direction.
"""


# %%
def usual_speed(flow, direction, k):
    """A number, in the flow's units."""
    raise NotImplementedError


checks.usual_speed(usual_speed)

# %% [markdown]
r"""
**4. Measure a tail.** If values follow Pareto's law above some level $x_0$, then $\log(x / x_0)$ is
exponential with mean $1/\alpha$. Return the estimate of $\alpha$ that this gives from the values
above `level`. It is called Hill's estimator. Try it on `held_out`, above its 90th percentile.
"""


# %%
def tail_index(values, level):
    """A positive number."""
    raise NotImplementedError


checks.tail_index(tail_index)

# %% [markdown]
r"""
**5. Open: night and day.** By day the path has walkers. At night, cycling is allowed. What does one
speed map learn from footage of both, and what would you change?

<details><summary>Answer</summary>

The weights favour speed so strongly that a few cyclists set $U$, and cycling by day then passes. Two
models chosen by the clock would do. So would a bank of maps chosen as in Eq. 4, but only if something
besides the cyclist tells night from day. A good answer also says what footage calibrates each.

</details>

## What to remember

- A model for each place learns perspective, and one for each direction learns two-way traffic.
- Weighting by a power of the speed describes what moves, however seldom it does.
- A threshold should come from a rate that the user understands, and allow for more than was seen.

That completes the second detector. In chapter 19 the camera is yours.

**Sources.** The idea of a model for each place is Andrade, Blunsden and Fisher's, section 3.6. The
speed map and its calibration are not in the paper.
"""
