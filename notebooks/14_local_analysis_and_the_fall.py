# %% [markdown]
r"""
# 14. Local analysis and the fall

In the same crowded passage, one person trips and stays down. The others walk round, and the crowd
flows on. The eigenflows of chapter 13 describe the crowd as a whole, and of a hundred people in
view, ninety-odd are doing just what they always do.

**How can the camera notice a small change, and say where it is?** We follow Andrade, Blunsden and
Fisher's *local analysis*, which repeats chapter 13 in every small patch of the picture and looks
for a step in each patch's likelihood. Then we build a much simpler detector, the *deviation map*,
and compare the two.
"""

# %%
import numpy as np
from scipy.stats import norm

from refimpl import crowd
from refimpl.course.checks import local_analysis_and_the_fall as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.crowd import averages, eigenflows, local_analysis
from refimpl.crowd.additions import deviation
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.settings import LOCAL
from refimpl.experiments.crowd_footage import Crop, Shot, film
from refimpl.plots import charts, crowds, style
from refimpl.stream import alarm_place

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## The footage

`film` simulates a run, draws it and estimates its fields, as we did in chapter 13. We take a normal
run to learn from, and another in which someone falls at frame 300. To keep the chapter quick, the
camera watches only 160 × 96 pixels around the place. The ring marks where they fell.
"""

# %%
CROP, EVENT = Crop(left=128, top=48, width=160, height=96), 300
shot = Shot(CROP, "fall", frames=501, event_frame=EVENT, seed=1)
normal, fall = film(Shot(CROP, "normal", frames=401, event_frame=0, seed=0)), film(shot)
training, test, place = normal.flow.astype(float), fall.flow.astype(float), fall.event_place
frames = np.arange(len(test))

figure, (left, right) = style.new_figure(1, 2, (9, 3), sharey=True)
crowds.draw_picture(left, shot.last_picture(), title="the last frame")
crowds.draw_arrows(right, test[-1], title="its field")
for axes in (left, right):
    crowds.mark_place(axes, place)
figure

# %% [markdown]
r"""
## One bank for each patch

A **patch**, which the paper calls a block, is 4 × 4 cells, or 32 × 32 pixels. Its flow is a vector
of 32 numbers. The paper's picture has 108 patches and ours has $P = 15$. Each gets eigenflows of
its own, with $J = 20$, its own segments and its own bank. No new code is needed: the whole picture
was one *region*, and now there are $P$ of them, learnt side by side.
"""

# %%
show_source(eigenflows.regions)

local = LOCAL.learn([training], seed=0)
likelihoods = np.array(list(local.likelihood.trace(test, stretch=100)))  # (T, P)
rows, columns = local.swing.shape
at_fall = int(place[1] // 32) * columns + int(place[0] // 32)
far_away = rows * columns - 1

figure, axes = style.new_figure(size=(7, 2.8))
crowds.mark_event(axes, EVENT)
lines = {
    "the patch of the fall": likelihoods[50:, at_fall],
    "a far one": likelihoods[50:, far_away],
}
charts.draw_lines(axes, frames[50:], lines, xlabel="frame", ylabel=crowds.LIKELIHOOD)
figure

# %% [markdown]
r"""
As before, $L$ is the log-likelihood per frame of the last 50 frames, so the curves start at frame
50. A patch holds only a person or two, and each has its own level and its own wobble. The paper
found these too unruly for a plain threshold, and looks for a *step* instead.

## The edge filter

To ask whether there is a step at frame $t$, compare the mean before it with the mean after it. With
a width of $W_s$ frames, the paper's Eq. 6 is

$$ F(t) = \left| \frac{1}{W_s/2 + 1} \sum_{l = t - W_s/2}^{t} L(l) \;-\; \frac{1}{W_s/2} \sum_{l = t + 1}^{t + W_s/2} L(l) \right|. $$

Here $L(l)$ is a patch's $L$ at frame $l$. Its level cancels in the difference, and its wobble is
averaged away. Try it by hand with $W_s = 4$, so that three frames are compared with the next two:

| $L$ | Before | After | $F$ |
|---|---|---|---|
| a step: 6, 6, 6, 0, 0 | 6 | 0 | 6 |
| a blip: 6, 6, 6, 0, 6 | 6 | 3 | 3 |
| a wobble: 9, 3, 6, 9, 3 | 6 | 6 | 0 |

A lasting step gives its full height, and a blip is divided by $W_s/2$. The paper takes $W_s$ = 200,
or 8 seconds. The price is that $F(t)$ needs the future: it is not known until frame $t + W_s/2$.
The library's filter is a generator that keeps only the last $W_s + 1$ values, works on all patches
at once, and gives each response at the frame when it becomes known. Check it against the definition.
"""

# %%
show_source(local_analysis.edge_filter)


def edge_by_definition(values, t, width):
    half = width // 2
    return np.abs(values[t - half : t + 1].mean(axis=0) - values[t + 1 : t + half + 1].mean(axis=0))


for values, answer in [([6, 6, 6, 0, 0], 6), ([6, 6, 6, 0, 6], 3), ([9, 3, 6, 9, 3], 0)]:
    assert edge_by_definition(np.array(values), t=2, width=4) == answer

streamed = np.array(list(local_analysis.edge_filter(likelihoods, width=200)))
defined = [edge_by_definition(likelihoods, t, 200) for t in range(100, len(test) - 100)]
assert np.allclose(streamed[200:], defined)
print("They agree in every patch, 100 frames apart.")

# %% [markdown]
r"""
Step through it. Above, the two orange bars are the means that are being compared in the patch of
the fall. Below is the response of every patch, divided by that patch's **swing**, the standard
deviation of its $L$ in training, so that one threshold can serve them all.
"""

# %%
maps = np.array(list(local.maps(test)))  # (T, patch rows, patch columns)


def draw_filter(now, above, below):
    curve = likelihoods[:, at_fall]
    charts.draw_lines(above, frames[50 : now + 1], {"": curve[50 : now + 1]}, xlabel="frame")
    for first, last in [(now - 200, now - 100), (now - 99, now)]:
        above.hlines(curve[first : last + 1].mean(), first, last, style.ORANGE, linewidth=3)
    limits = {"xlim": (50, 500), "ylim": (curve.min() - 5, curve.max() + 5)}
    charts.label(above, f"frame {now}", ylabel=crowds.LIKELIHOOD, **limits)
    crowds.draw_map(
        below, maps[now], 32, maps.max(), title=f"largest: {maps[now].max():.0f} swings"
    )
    crowds.mark_place(below, place)


step_through(draw_filter, range(250, 500), [290, 340, 400], name="frame", panels=2, size=(3, 2.45))

assert maps[EVENT:].max() > 3 * maps[:EVENT].max()

# %% [markdown]
r"""
The maps share one colour scale, from dark at 0 to yellow at the highest response of the run. After
the fall, the response grows to over three times anything seen before it. It is strongest to the left
of the ring: the people behind, who brake and swerve, are more unusual than the one on the floor.

The cue is the largest response in the picture, and the patch where it occurs is the alarm's place.

## How it fails

### The foreground mask

We have left out one step of the paper: it sets the flow to zero outside the foreground, to silence
noise. Here is a normal field with and without that mask, and local analysis run again with it.
"""

# %%
masked_training, masked_test = (run.fields(crowd.PUBLISHED.preparation) for run in (normal, fall))
masked_maps = np.array(list(LOCAL.learn([masked_training], seed=0).maps(masked_test)))
masked_frames = frames[-len(masked_test) :]  # the first few go to settle the background model

figure, row = style.new_figure(1, 3, (10.5, 2.6))
crowds.draw_arrows(row[0], test[250], longest=1.2, title="frame 250, all the flow")
crowds.draw_arrows(row[1], test[250] * fall.foreground[250], longest=1.2, title="in the mask")
crowds.mark_event(row[2], EVENT)
lines = {"all the flow": maps[masked_frames].max((1, 2)), "in the mask": masked_maps.max((1, 2))}
charts.draw_lines(row[2], masked_frames, lines, xlabel="frame", ylabel="largest response (swings)")
assert masked_maps.max() < maps.max() / 2
figure

# %% [markdown]
r"""
Without the mask, the estimated flow spreads over the gaps between people, so a normal patch always
moves. With it, a patch's flow comes and goes as people pass, and *no motion* is among the most
ordinary things that it sees. A person lying still then looks like empty floor, and the response is
less than half as strong. `refimpl reproduce density` measures this in thinner and denser crowds.

### Many chances to be wrong

Three deviations is a strict test for one Gaussian value: it fails by chance once in 741 tries. But
we test every patch, and alarm if any fails.
"""

# %%
draws = np.random.default_rng(0).normal(size=(20_000, 108))
print(f"One patch passes 3 deviations in {(draws > 3).mean():.2%} of tries.")
print(f"One or more of 108 do so in {(draws.max(axis=1) > 3).mean():.0%}.")
quoted(1 / norm.sf(3), "741")

# %% [markdown]
r"""
So the library never sets a threshold for one place. It measures the *largest* response of each
held-out frame, and puts the threshold well above those. That allows for the number of places, and
for neighbours that rise and fall together, without any formula for either.

### The filter forgets

Eq. 6 sees changes, not states. Once both of its halves lie after the fall, the response dies away
although the person is still on the floor. And because of the absolute value, it rings just as
loudly when all returns to normal.
"""

# %%
down_and_up = np.repeat([0.0, -10.0, 0.0], [300, 500, 300])
response = np.array(list(local_analysis.edge_filter(down_and_up, width=200)))
assert response[399] == response[899] == 10 and response[600] == 0

figure, axes = style.new_figure(size=(7, 2.4))
lines = {"L": down_and_up, "F, when it is known": response}
charts.draw_lines(axes, np.arange(1100), lines, xlabel="frame", ylabel="nats per frame")
figure

# %% [markdown]
r"""
## The deviation map

What did all those HMMs discover? That the flow here is usually about so much, and now it is not. We
can ask that directly. For each cell, learn the mean $\mu$ and the standard deviation $\sigma$ of
its flow, and measure a new flow in deviations from the mean:

$$ z_u = \frac{\bar u - \mu_u}{\sigma_u}, \qquad z_v = \frac{\bar v - \mu_v}{\sigma_v}, \qquad
\text{map} = \sqrt{\text{mean of } z_u^2 + z_v^2 \text{ over the } 5 \times 5 \text{ cells around}}. $$

The bar in $\bar u$ and $\bar v$ is an average over 3 × 3 cells and the last $W$ frames, and it is
what makes this work. A passer-by's quirks last a moment and average out; a fall stays. By hand:
suppose that a cell's $u$ is 0.8 ± 0.4 from frame to frame, and takes a fresh value every 2 frames.
A standstill is then only $z = -2$, which is seen every few seconds. The mean of 50 frames holds 25
independent values, so its deviation is $0.4/\sqrt{25} = 0.08$, and the same standstill is
$z = -10$.

An average over time need not be summed afresh. `moving_average` adds the newest value to a running
total and takes off the oldest, so a window of 50 costs no more than one of 5.
"""

# %%
show_source(averages.moving_average, deviation.DeviationMap)

means = list(averages.moving_average(test, window=50))
assert all(np.allclose(means[t], test[t - 49 : t + 1].mean(axis=0)) for t in frames[49:])

quick, slow = (deviation.DeviationRecipe(w).learn([training], seed=0) for w in (5, 50))
quick_maps, slow_maps = (np.array(list(cue.maps(test))) for cue in (quick, slow))


def draw_maps(t, *column):
    for axes, window, values in zip(column, (5, 50), (quick_maps, slow_maps), strict=True):
        title = f"frame {t}, W = {window}: up to {values[t].max():.0f}"
        crowds.draw_map(axes, values[t], 8, slow_maps.max(), title=title)
        crowds.mark_place(axes, place)


step_through(draw_maps, range(500), [290, 325, 400], name="frame", panels=2, size=(3, 2.45))

assert slow_maps[400].max() > quick_maps[400].max()
assert quick_maps[EVENT + 10].max() > slow_maps[EVENT + 10].max()

# %% [markdown]
r"""
The upper row has the short window and the lower row the long one, on one colour scale. The short
window answers sooner, and the long one in the end more strongly. The default preset uses both: the
first suits people who break into a run, and the second a fall. Unlike the edge filter, the map
stays lit for as long as the person stays down.

Two details in `deviation` keep it from crying wolf. A corner where nothing moved in training would
have $\sigma = 0$, so deviations are smoothed over space and given a floor. And `lasting` never lets
the long average exceed the present departure, so that an alarm ends when its cause does.

### Where the map fails

The map describes a cell by one mean and one deviation. On a path that people walk both ways, at
about 1 pixel a frame, the mean is 0 and the deviation is a whole walking speed. A bicycle at 2.5 is
then a modest deviation, although nobody's *speed* has ever been far from 1.
"""

# %%
rng = np.random.default_rng(0)
walkers, bicycle = rng.choice([-1, 1], 10_000) * rng.normal(1, 0.15, 10_000), 2.5
for name, values in {"velocity": walkers, "speed": np.abs(walkers)}.items():
    print(f"By its {name}, the bicycle has z = {(bicycle - values.mean()) / values.std():.1f}.")

show_source(TopSpeed)

# %% [markdown]
r"""
So the default preset has one more cue, the highest averaged speed in the picture. It learns nothing
but its threshold.

## Back to the question

Now the whole default detector, with its thresholds set on held-out footage as in chapter 13. Each
cue that has a map gives a **reading**: its largest value, and a place. For the deviation maps that
is the middle of the hilltop, which is the connected cells that pass three quarters of that value (`cues.summit`). The verdict's
place is that of the strongest such cue.
"""

# %%
model = crowd.learn([training], CROP.view)
verdicts = list(crowd.judge(model, test))
alarms = np.flatnonzero([verdict.alarm for verdict in verdicts])
assert alarms[0] > EVENT and alarms[-1] == frames[-1]
print(f"The alarm rings {alarms[0] - EVENT} frames after the fall.")

figure, axes = style.new_figure(size=(7, 2.8))
crowds.mark_event(axes, EVENT)
crowds.mark_threshold(axes, 1)
names = ["bank", "speed", "deviation", "slow_deviation"]
lines = {name: [verdict.details[name] for verdict in verdicts] for name in names}
charts.draw_lines(axes, frames, lines, xlabel="frame", ylabel="score", ylim=(-3, 13))
figure

# %% [markdown]
r"""
In so small a view the fall fills much of the picture, and even the global bank feels it.

Where does the alarm point? Follow the place along the direction of travel, measured from the middle
of the body.
"""

# %%
size = (CROP.width, CROP.height)
places = [verdicts[t].place for t in alarms]
ahead = (np.multiply(places, size) - place)[:, 0]
assert np.median(ahead[:40]) < -30 and abs(np.median(ahead[100:])) < 10

strongest = max(verdicts, key=lambda verdict: verdict.score)
miss = np.linalg.norm(np.multiply(alarm_place(places, strongest.place), size) - place)
print(f"The alarm as a whole points {miss:.0f} px from the middle of the body.")

figure, axes = style.new_figure(size=(7, 2.4))
crowds.mark_event(axes, EVENT)
axes.axhspan(-36, 36, color=style.GREY, alpha=0.2, linewidth=0, label="the body, feet to head")
charts.draw_lines(axes, alarms, {"the place": ahead}, xlabel="frame", ylabel="px ahead")
figure

# %% [markdown]
r"""
At first the place lies at the feet, where the legs shoot backwards and those behind must
brake. The score often peaks just then. Once the crowd has parted, what is left is the body itself.
So an alarm that stays at one spot for most of its length is reported at that spot, and only a brief
or a moving one at the place of its peak (`stream.alarm_place`).

`refimpl reproduce fall` runs ten falls in the whole picture, and gives each cue's share. Bear in
mind that our fallen person is over two patches long, while the paper's event is smaller than one.

## Exercises

The answers are in
[solutions/local_analysis_and_the_fall.py](solutions/local_analysis_and_the_fall.py).

**1. Only the drops.** Write an edge filter that answers when the likelihood falls, and gives 0 when
it rises. Return its value at frame `t` of a (T,) array, with the same two halves as Eq. 6.
"""


# %%
def drop_at(values, t, width):
    """A number, 0 or more."""
    raise NotImplementedError


checks.drop_at(drop_at)

# %% [markdown]
r"""
**2. Code review.** This should give the (x, y) in pixels of the middle of the patch with the largest
response. It was right for a fall in the top left corner, apart from "a small offset". Fix both bugs.
"""


# %%
def reviewed_place(responses, side):
    x, y = np.unravel_index(responses.argmax(), responses.shape)
    return x * side, y * side


checks.reviewed_place(reviewed_place)

# %% [markdown]
r"""
**3. Code review.** This should give $z$ for the mean of the last `window` values of one cell, from
that cell's training values. With a window of 1 it is right. With 50 it hardly ever alarms. Fix it,
without assuming that frames are independent.
"""


# %%
def reviewed_z(training, recent, window):
    return (recent[-window:].mean() - training.mean()) / training.std()


checks.reviewed_z(reviewed_z)

# %% [markdown]
r"""
## What to remember

- A small event needs a local model, and local measurements are noisy, so average them over time.
- The edge filter finds steps in a noisy likelihood, late, and then forgets them.
- When you test many places, set the threshold on the largest of them.
- Try the simple detector too. A mean and a deviation for each cell go a long way.

**Sources.** Andrade, Blunsden and Fisher, sections 3.6 and 4.1. Dividing by the swing, the
deviation map and the top speed are not in the paper.
"""
