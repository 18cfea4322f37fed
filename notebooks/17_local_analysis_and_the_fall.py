# %% [markdown]
r"""
# 17. Local analysis and the fall

In the same crowded passage, one person trips and stays down. The others walk round, and the crowd
flows on. The eigenflows of chapter 16 describe the crowd as a whole, and of a hundred people in
view, ninety-odd are doing just what they always do.

**How can the camera notice a small change, and say where it is?** We follow Andrade, Blunsden and
Fisher's *local analysis*, which repeats chapter 16 in every small patch of the picture and looks
for a step in each patch's likelihood. Then we build a much simpler detector, the default preset's
*standstill cue*, and compare the two.
"""

# %%
import numpy as np
from scipy.stats import norm

from refimpl import crowd
from refimpl.course.checks import local_analysis_and_the_fall as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.crowd import averages, eigenflows, local_analysis
from refimpl.crowd.additions import standstill
from refimpl.crowd.settings import LOCAL
from refimpl.experiments.crowd_footage import Crop, Shot, film
from refimpl.plots import charts, crowds, style
from refimpl.stream import alarm_place

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## The footage

`film` simulates a run, draws it and estimates its fields, as we did in chapter 16. We take a normal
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

local = LOCAL.learn([training], frame_rate=25, seed=0)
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
masked_maps = np.array(list(LOCAL.learn([masked_training], 25, seed=0).maps(masked_test)))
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
held-out frame, and applies the three deviations to those. That allows for the number of places, and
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
## The standstill cue

What did all those HMMs discover? That people here usually move, and now they do not. We can ask that
directly. Average the flow over the last second, take its length, and average that over 3 × 3 cells.
Call the result the **speed** $s$ of that region. A passer-by's quirks last a moment and average out,
while a fall stays. From training, take the region's mean speed less two standard deviations as its
**steady speed** $s_0$: what it can be relied on to show. Then $s_0 / s$ says how many times too slow
the region is.

That is not yet enough, because the slowest crowd of all is one that has gone home. Flow cannot tell
the two apart, but brightness can. The default preset's fields have a third channel, the mean grey
level of each cell. A cell is **occupied** if that differs from its commonest value in training, which
is the floor's. With $o$ for the share of the 7 × 7 cells around that are occupied, and $o_0$ for its
mean in training,

$$ \text{ratio} = \frac{\text{presence} \cdot s_0 + c}{s + c}, \qquad
\text{presence} = \min\!\left(1, \max\!\left(0, \frac{2o}{o_0} - 1\right)\right). $$

The constant $c$, a fifth of the typical speed, keeps the ratio finite. By hand, with $s_0 = 0.6$ and
$c = 0.2$:

| | Presence | $s$ | Ratio |
|---|---|---|---|
| The crowd walks | 1 | 0.8 | 0.8 |
| Someone lies still | 1 | 0 | 4 |
| Everyone has left | 0 | 0 | 1 |

The whole picture is one more region, for a thin crowd that stops all at once, and no region has more
presence than it does. An average over time need not be summed afresh: `averages.moving_average` adds
the newest value to a running total and takes off the oldest.
"""

# %%
show_source(averages.moving_average, standstill.Standstill)

normal_fields, fall_fields = (run.fields(crowd.DEFAULT.preparation) for run in (normal, fall))
cue = standstill.StandstillRecipe().learn([normal_fields], frame_rate=25, seed=0)
ratios = np.array([local_ratios for local_ratios, _ in cue.maps(fall_fields)])


def draw_ratios(t, above, below):
    crowds.draw_arrows(above, fall_fields[t], longest=1.2, title=f"frame {t}")
    crowds.draw_map(below, ratios[t], 8, ratios.max(), title=f"ratio: up to {ratios[t].max():.1f}")
    crowds.mark_place(below, place)


step_through(draw_ratios, range(500), [290, 325, 450], name="frame", panels=2, size=(3, 2.45))

assert ratios[EVENT + 50 :].max(axis=(1, 2)).min() > ratios[:EVENT].max()

# %% [markdown]
r"""
Unlike the edge filter, the map stays lit for as long as the person stays down.

Now take away all motion, once with the people of frame 250 and once with only the floor.
"""

# %%
stopped = np.tile(fall_fields[250] * [0, 0, 1], (50, 1, 1, 1))
empty = stopped.copy()
empty[..., 2] = cue.background
for name, fields in {"stopped": stopped, "empty": empty}.items():
    *_, last = cue.read(fields)
    print(f"The {name} passage has a ratio of {last.value:.0f}.")

# %% [markdown]
r"""
### Where it fails

Where people pass only now and then, the standard deviation of the speed exceeds half its mean, and
the steady speed is 0. So this cue says nothing about one person who lies down on a quiet path. That
is deliberate: flow and brightness cannot tell them from someone who has stopped to talk.

## Back to the question

Here is the whole default detector. Its other cue, the speed map, and its rule for thresholds are the
subject of chapter 18. Each cue gives a **measurement**: its largest value, and a place. For the
standstill cue the place is the centroid of the connected cells that pass three quarters of that
value. The verdict takes its place, and its reason, from the strongest cue.
"""

# %%
model = crowd.learn([normal_fields], CROP.view)
verdicts = list(crowd.judge(model, fall_fields))
alarms = np.flatnonzero([verdict.alarm for verdict in verdicts])
print(f"The alarm rings {alarms[0] - EVENT} frames after the fall.")
print(f"At the end, {verdicts[-1].reason}.")
assert alarms[0] > EVENT and alarms[-1] == frames[-1]

figure, axes = style.new_figure(size=(7, 2.8))
crowds.mark_event(axes, EVENT)
crowds.mark_threshold(axes, 1)
lines = {name: [verdict.details[name] for verdict in verdicts] for name in ("speed", "standstill")}
charts.draw_lines(axes, frames, lines, xlabel="frame", ylabel="score")
figure

# %% [markdown]
r"""
Where does the alarm point? Follow the place along the direction of travel, measured from the middle
of the body.
"""

# %%
size = (CROP.width, CROP.height)
places = [verdicts[t].place for t in alarms]
ahead = (np.multiply(places, size) - place)[:, 0]

strongest = max(verdicts, key=lambda verdict: verdict.score)
miss = np.linalg.norm(np.multiply(alarm_place(places, strongest.place), size) - place)
print(f"The alarm as a whole points {miss:.0f} px from the middle of the body.")
assert miss < 32

figure, axes = style.new_figure(size=(7, 2.4))
crowds.mark_event(axes, EVENT)
axes.axhspan(-36, 36, color=style.GREY, alpha=0.2, linewidth=0, label="the body, feet to head")
charts.draw_lines(axes, alarms, {"the place": ahead}, xlabel="frame", ylabel="px ahead")
figure

# %% [markdown]
r"""
At first the place wanders, and often lies at the feet, which shoot backwards against the stream.
Once the crowd has parted, what
is left is the body itself. So an alarm that stays at one spot for most of its length is reported at
that spot, and only a brief or a moving one at the place of its peak (`stream.alarm_place`).

`refimpl reproduce fall` runs ten falls in the whole picture, and gives each cue's share. Bear in
mind that our fallen person is over two patches long, while the paper's event is smaller than one.

## Exercises

The answers are in
[solutions/local_analysis_and_the_fall.py](solutions/local_analysis_and_the_fall.py).

**1. On paper: a short fall.** A patch's $L$ drops by 10 for 30 frames, and then returns. With
$W_s = 200$, what is the largest response of Eq. 6? And if the drop lasts 300 frames?

<details><summary>Answer</summary>

The response is largest when all 30 frames are in the later half, of 100 frames: $10 \cdot 30 / 100 = 3$.
A drop that fills that half gives its full height, 10, and lasting longer adds nothing.

</details>

**2. Only the drops.** Write an edge filter that answers when the likelihood falls, and gives 0 when
it rises. Return its value at frame `t` of a (T,) array, with the same two halves as Eq. 6.
"""


# %%
def drop_at(values, t, width):
    """A number, 0 or more."""
    raise NotImplementedError


checks.drop_at(drop_at)

# %% [markdown]
r"""
**3. Code review.** This should give the (x, y) in pixels of the middle of the patch with the largest
response. It was right for a fall in the top left corner, apart from "a small offset". Fix both bugs.
"""


# %%
def reviewed_place(responses, side):
    x, y = np.unravel_index(responses.argmax(), responses.shape)
    return x * side, y * side


checks.reviewed_place(reviewed_place)

# %% [markdown]
r"""
**4. Code review.** This should say by how many standard deviations, $z$, the mean of the last
`window` values of one cell differs from that cell's training values. With a window of 1 it is right. With 50 it hardly ever alarms. Fix it,
without assuming that frames are independent.
"""


# %%
def reviewed_z(training, recent, window):
    return (recent[-window:].mean() - training.mean()) / training.std()


checks.reviewed_z(reviewed_z)

# %% [markdown]
r"""
**5. Open: two thresholds for one picture.** The paper allows each patch a threshold of its own. Ours
divides each response by the patch's swing, and tests only the largest. When would that be unfair to
some patches, and what would you measure to find out?

<details><summary>Answer</summary>

The swing measures how much $L$ varies, and not how slowly. Of two patches with one swing, that whose
$L$ drifts gives larger steps, and sets the threshold for all. A good answer counts which patch holds
the largest held-out response, and compares with dividing by the deviation of $F$ itself, noting that
a minute of footage holds only a few independent values of $F$.

</details>

## What to remember

- A small event needs a local model, and local measurements are noisy, so average them over time.
- The edge filter finds steps in a noisy likelihood, late, and then forgets them.
- When you test many places, set the threshold on the largest of them.
- No motion may mean a jam or an empty floor. Telling them apart takes more than flow.

Chapter 18 builds the default's other cue, for what moves too fast.

**Sources.** Andrade, Blunsden and Fisher, sections 3.6 and 4.1. Dividing by the swing and the
standstill cue are not in the paper.
"""
