# %% [markdown]
r"""
# 11. Events, movement and segmentation

The camera now looks down a whole corridor, with the office door at the far end and two side doors
on the right. [Chapter 10](10_background_model.ipynb) gave it a foreground mask: 19,200 answers of yes
or no for each frame, in a stream that never ends. A hidden Markov model wants something quite
different: a few numbers for each frame, in separate clips that hold one visit each.

**How do we get from masks to short sequences of a few numbers?** The obvious way is to recognise
people and track them. Xiang and Gong avoid that, because trackers lose people behind doors and each
other, and know nothing of the doors themselves. They ask only *what kind of change is happening,
and where*. The first half of the chapter follows them:

> masks → a history at each pixel → blobs → classes of event → patterns

The second half finds what that description cannot see, and exchanges three of its steps, as the
default preset does. You need chapter 10, and the mixtures and BIC of chapters 2 and 3. Frames count
from 0 here.
"""

# %%
import numpy as np

from refimpl.behaviour import PUBLISHED, events, features, patterns, segmentation
from refimpl.behaviour.activity import activities
from refimpl.behaviour.additions import episodes, movement, standstill
from refimpl.behaviour.watching import event_boxes
from refimpl.course import scenes
from refimpl.course.checks import events_and_segmentation as checks
from refimpl.course.filming import BRISK, CORRIDOR, film_corridor
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.learning import gmm
from refimpl.plots import charts, pictures, style
from refimpl.plots.behaviour import Still, draw_still, event_classes_on_scene
from refimpl.plots.events import draw_event_vectors, draw_spans
from refimpl.vision import blobs, change_history, motion
from refimpl.vision.additions.lucas_kanade import lucas_kanade
from refimpl.vision.background import foreground_masks

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## A memory at every pixel

A mask says where something is. It does not say which way it is going, or whether it is a person or
one frame of flicker. Both need a little memory. The **Pixel Change History** $P$ is a level at each
pixel that fills while the pixel is foreground and drains while it is not:

$$ P \leftarrow \begin{cases} \min(P + 255/\varsigma, \; 255) & \text{on foreground} \\ \max(P - 255/\tau, \; 0) & \text{elsewhere.} \end{cases} $$

It takes $\varsigma$ frames to fill and $\tau$ frames to drain; 255 is just the white of a picture.

By hand, take $\varsigma = 3$ and $\tau = 5$, so that $P$ goes up by 85 and down by 51. The picture
is a single row of seven pixels, and a body three pixels wide enters from the left, at one pixel a
frame. Each line of the output is a frame. Work out the last line before you read it.
"""

# %%
show_source(change_history.update_history)

row_masks = [np.array([[t - 2 <= x <= t for x in range(7)]]) for t in range(5)]
for mask, history in change_history.change_histories(row_masks, accumulation=3, decay=5):
    print("".join("#" if on else "." for on in mask[0]), *(f"{level:4.0f}" for level in history[0]))

assert history[0].tolist() == [153, 204, 255, 170, 85, 0, 0]

# %% [markdown]
r"""
Under the body, $P$ is a ramp: 255 at the back, which has been covered for three frames, and 85 at
the front, which has just been reached. Behind it is a fading trail. One picture now holds the
direction of motion, and nothing has been tracked.

## Blobs, and seven numbers for each

A **blob** is a set of foreground pixels that are connected through their sides or corners. Xiang
and Gong's Eq. 1 describes each by

$$ \mathbf{f} = [\, \bar{x}, \; \bar{y}, \; w, \; h, \; R_f, \; M_{px}, \; M_{py} \,]. $$

The **centroid** $(\bar{x}, \bar{y})$ is the mean position of its pixels. $w$ and $h$ are the width
and height of the smallest box round it, and the **filling ratio** $R_f$ is the share of that box
that it fills. The last two are the **moments** of the history: how far the centre of $P$ lies from
the centroid,

$$ M_{px} = \frac{\sum P \cdot (x - \bar{x})}{\sum P}, \qquad M_{py} = \frac{\sum P \cdot (y - \bar{y})}{\sum P}, $$

with sums over the blob's pixels. Our body covers $x = 2, 3, 4$, so $\bar{x} = 3$, and
$M_{px} = (-255 + 0 + 85)/510$ = −0.33. The moment points *against* the motion, like a wake, and
fades to 0 if the body stops.

Nearly every feature is a *sum* over a blob. So the library has SciPy number the blobs, and then
`np.bincount(blob, values)` adds up any values for all the blobs at once.
"""

# %%
show_source(blobs.find_blobs)

[body] = blobs.find_blobs(mask, history).features
print(body)
quoted(body[5], "−0.33")

# %% [markdown]
r"""
## Events in the corridor

A blob is called an **event** if it is large enough, and if its mean history is high enough. A pixel
that flickers for one frame reaches only $255/\varsigma$, so the second test removes it. From here
on we use the library's $\varsigma = 12$ and $\tau = 10$, and blobs of 100 pixels or more.

Here are six simulated visits, one by each of the corridor's normal routes. The published preset asks for a
mean history of 100, at 20 frames a second. Our film has 10 frames a second, so we ask for 50.
"""

# %%
show_source(events.scene_events)

film = film_corridor(patterns=6, anomalies=0, seed=2)
frames = [frame.pixels for frame in film.frames]
masks = list(foreground_masks(frames))
seen = list(events.scene_events(masks, PUBLISHED.least_area, least_history=50))

histories = list(change_history.change_histories(masks))  # only to look at
classes = events.learn_classes(seen, max_classes=6).model  # the next section's, to colour the boxes
going_in = film.visit("near-end-to-office")


def draw_frame(t, top, middle, bottom):
    draw_still(top, Still(np.dstack(3 * [frames[t]]), event_boxes(seen[t], classes, CORRIDOR), ""))
    charts.label(top, f"frame {t}", ylabel="events")
    for axes, picture, name in zip(
        (middle, bottom), histories[t], ("mask", "history"), strict=True
    ):
        pictures.draw_picture(axes, picture)
        axes.set_ylabel(name)


during = range(going_in.first_frame, going_in.last_frame + 1)
step_through(draw_frame, during, [during[k] for k in (12, 22, 42, -12)], "frame", 3, (2.3, 1.8))

assert (change_history.ACCUMULATION, change_history.DECAY) == (12, 10)
assert PUBLISHED.least_history == round(PUBLISHED.least_area * frames[0].size) == 100
quoted(frames[0].size, "19,200")

# %% [markdown]
r"""
Someone walks away from the camera, stands at the card reader, and goes through the door. The top
row has a box round each event, and the middle row is the mask. In the bottom row, white is a full
history. While they walk it trails behind them, and while they stand it fills their outline. In the
last column the open door is part of the blob. That is no mistake: "the door is open, with someone
in it" is just the sort of thing that we want to notice.

## Classes of event

Pool the events of all the frames, as points in seven dimensions. Fit a Gaussian mixture, and let
BIC choose its size $K_e$. Each component is a **class of event**, and gave a box its colour above.
Nobody names the classes, but you can read them off a picture of where they occur.
"""

# %%
show_source(events.learn_classes)
event_classes_on_scene(np.dstack(3 * [frames[0]]), classes, CORRIDOR)

# %% tags=["claims"]
assert len(classes.weights) == 6

# %% [markdown]
r"""
Each ellipse shows where a class's centroids fall, the dashed box is its mean size, and the legend
gives its share of the events. Look for the card reader and the office door. Other classes share the middle of the
corridor, and differ in their size or their moments.
BIC took all six classes that we allowed. Real events are not Gaussian, and neighbouring frames nearly
repeat each other, which BIC takes for fresh evidence. As chapter 3 warned, it then hardly stops.

Now a frame can be described by $K_e$ numbers, however many blobs it has. In the paper's Eq. 3,

$$ \mathbf{p}_t = [\, p_t^1, \dots, p_t^{K_e} \,], $$

$p_t^k$ is the probability that an event of class $k$ happened in frame $t$. Each event is put in
its most probable class, and contributes that class's responsibility $r$. A class with no event gets
exactly 0. The paper does not say what two events of one class give. "At least one is real" is the
opposite of "none is", so the library takes

$$ p_t^k = 1 - \prod_{\text{events of class } k} (1 - r). $$
"""

# %%
show_source(events.event_vectors)

# %% [markdown]
r"""
## Where does one visit end?

A **behaviour pattern** is the run of these **event vectors** over one visit, which is Eq. 2.
The paper offers three
ways to cut the stream into patterns. A live camera cannot wait for the end of the film, so in the
library each of them reads a frame, and at once yields the `Span` of the pattern under way.

**1. Gaps.** In a quiet place, a pattern ends when nothing has happened for a while: 1.5 seconds,
here as in the paper. A shorter pause is bridged.

**2. Windows.** Ignore the content, and take a fixed number of frames, overlapping by half. This
always works, but a window may hold the end of one visit and the start of the next.
"""

# %%
show_source(segmentation.gaps)

vectors = events.event_vectors(classes, seen)
true_spans = [each[:2] for each in film.truth]
active = [len(each.areas) > 0 for each in seen]
cuts = {
    "truth": true_spans,
    "gaps": segmentation.patterns(segmentation.gaps(active, longest_pause=15)),
    "windows": segmentation.patterns(segmentation.windows(seen, length=100, step=50)),
}

figure, (above, below) = style.new_figure(2, 1, (9, 3.6), sharex=True, height_ratios=[3, 2])
draw_event_vectors(above, vectors)
draw_spans(below, cuts, xlabel="frame")

assert PUBLISHED.gap == 1.5 and len(cuts["gaps"]) == 6
assert np.abs(np.subtract(cuts["gaps"], true_spans)).max() <= 15
figure

# %% [markdown]
r"""
The upper panel is the whole film as the camera now knows it: a column for each frame, coloured where
$p_t^k$ is near 1. Each visit is a little tune. Below, each bar is a pattern. Gaps find all six visits, though they miss a second or so of some.

**3. Forward-Backward Relevance.** A busy place has no gaps, so we must cut where the *mix* of events
changes. Add up the event vectors as they arrive. Their running sum is a path in $K_e$ dimensions,
which runs straight while the same events go on, and turns when they change. So look for corners.

The **relevance** of a point $v$ on the path, between an earlier point $u$ and a later point $w$, is
the detour that it causes, where $|v - u|$ is the distance from $u$ to $v$. (It has nothing to do
with the relevance of chapter 8.)

$$ \text{relevance}(v) = |v - u| + |w - v| - |w - u|. $$

Three frames of event 1 and then four of event 2 lead from $u = (0, 0)$ by $v = (3, 0)$ to
$w = (3, 4)$. The corner's relevance is $3 + 4 - 5 = 2$. On a straight path it would be 0.

Let $u$ be the last cut and $w$ the present frame. Go *forward* until some point between them has a
relevance above a threshold. Then go *backward* to the most relevant point, cut there, and carry on.
Here is a made-up stream with 30 frames of one event and 40 of another, one frame in ten being
misread. The threshold is 8.
"""

# %%
show_source(segmentation.relevances, segmentation.breakpoints)

hand = segmentation.relevances(np.eye(2)[[0, 0, 0, 1, 1, 1, 1]])
assert hand.argmax() == 2 and np.isclose(hand.max(), 2)

stream = np.eye(2)[((np.arange(70) >= 30) ^ (np.arange(70) % 10 == 4)).astype(int)]
path = np.vstack([[0, 0], stream.cumsum(axis=0)])  # path[t + 1] is the sum up to frame t
spans = list(segmentation.breakpoints(stream, threshold=8, longest=100))
noticed = next(t for t, span in enumerate(spans) if span.last < t)


def draw_corner(t, above, below):
    first = spans[t].first
    relevance = segmentation.relevances(stream[first : t + 1])
    above.plot(*path[: t + 2].T)
    above.plot(*path[[first, first + relevance.argmax() + 1, t + 1]].T, "o--", linewidth=1)
    names = {"xlabel": "sum of event 1", "ylabel": "sum of event 2"}
    charts.label(above, f"frame {t}", xlim=(-2, 42), ylim=(-2, 42), **names)
    below.axhline(8, color=style.INK, linewidth=0.9, linestyle="--")
    names = {"xlabel": "frame of v", "ylabel": "relevance", "xlim": (0, 70), "ylim": (0, 10)}
    charts.draw_lines(below, np.arange(first, t + 1), {"": relevance}, **names)


step_through(draw_corner, range(70), [25, 37, noticed, 69], "frame", panels=2, size=(2.3, 2))
assert segmentation.patterns(spans) == [(0, 29), (30, 69)]
quoted(noticed, "46")

# %% [markdown]
r"""
Above are the path and the three points $u$, the best $v$, and $w$. Below is the relevance of every
candidate $v$. The misread frames make only ripples. After the real turn a peak grows, and at frame
46 it passes the threshold. The cut goes back to the peak, after frame 29, which is exactly right.
In the last column $u$ has moved to the cut, and the path is straight again. A higher threshold
ignores more noise, and takes longer to notice a turn.

That is the whole of the paper's description, and what the preset `PUBLISHED` runs.

## What the event vectors cannot see

**Quick things leave no history.** If a body covers each pixel for $n \le \varsigma$ frames, its ramp
runs from $255/\varsigma$ to $255\,n/\varsigma$, and its mean history is $255\,(n + 1)/(2\varsigma)$.
To pass 100 takes $n \ge 9$. So a test that was meant to remove flicker also removes anyone who runs.

**Responsibilities forget how odd an event was.** They sum to 1, however far a point is from every
Gaussian. Take the person at the reader, and make them twice as wide, as when a second person stands
beside them. The mixture finds that far less likely, but Eq. 3 keeps only the share of the best class.
"""

# %%
one = seen[during[42]]
wide = one._replace(features=one.features * [1, 1, 2, 1, 1, 1, 1])
strongest = events.event_vectors(classes, [one, wide]).max(axis=1)
log_densities = [gmm.e_step(classes, each.features)[1].sum() for each in (one, wide)]
print("The largest entry of Eq. 3, for one person and for two:", strongest.round(1))

assert strongest.min() > 0.9 and log_densities[1] < log_densities[0] - 10
assert 255 * 9 / 24 < PUBLISHED.least_history < 255 * 10 / 24

# %% [markdown]
r"""
The same goes for direction, which is only two of the seven features. If everyone walks one way, no class
stands for the other, and a wrong-way walker is put in one of theirs. An anomaly that the description throws away
can never be detected, however good the model. So the default preset keeps the paper's plan, a few
numbers for each frame and no tracking, and measures other numbers.

## The default's frame: where things are, and how they move

Its foreground is not what differs from the background, but what differs from the picture four frames
ago (`motion.motion_masks`). That needs no time to learn, and forgets a moved chair at once. If a large part
changes all at once by one gain, a lamp was switched, and the differencing starts afresh (`lamps`). Events are the blobs of this mask, with no test of their history.

It also needs the **optical flow** $(u, v)$: how far each part of the picture has moved since the last
frame. A point keeps its brightness $I$ as it moves, so $I_x u + I_y v + I_t = 0$, where $I_x$ and $I_y$
are the slopes of the picture and $I_t$ is its change. That is one equation in two unknowns. Lucas and
Kanade take the flow to be the same all over a small window, and solve by least squares:

$$ \begin{bmatrix} \sum I_x^2 & \sum I_x I_y \\ \sum I_x I_y & \sum I_y^2 \end{bmatrix} \begin{bmatrix} u \\ v \end{bmatrix} = - \begin{bmatrix} \sum I_x I_t \\ \sum I_y I_t \end{bmatrix}. $$

Chapter 15 derives this, and does much better. Here a rough flow will do, on **cells** of 4 × 4 pixels,
since we shall only average it.
"""

# %%
show_source(lucas_kanade)

# %% [markdown]
r"""
Give each cell a weight, and write $\langle \cdot \rangle$ for the weighted mean over the cells. The
weight is the share of the cell that is foreground, times the area of its blob. So specks of noise count
for almost nothing. A frame is then ten numbers, each given here for $x$ and likewise for $y$.

| Name | Formula | Tells |
|---|---|---|
| Place | $\bar{x} = \langle x \rangle$ | Where it happens |
| Spread | $\sigma_x = \sqrt{\langle (x - \bar{x})^2 \rangle + \sigma_0^2}$ | Upright or lying; one person or two. $\sigma_0$ is half a cell. |
| Area (one number) | $a$, of the foreground | How much moves |
| Velocity | $\bar{u} = \langle u \rangle$ | Which way it goes |
| Expansion | $\langle (x - \bar{x}) \, u \rangle / \sigma_x$ | Whether it grows, as in an approach |
| Speed (one number) | $\sqrt{\langle s^3 \rangle / \langle s \rangle}$, where $s = \sqrt{u^2 + v^2}$ | How lively it is, in any direction |

The speed is a root mean square in which each cell counts once more by its own speed, so that a waving arm
outweighs the body that sways with it. (The code adds a little to that weight, in case nothing moves.)

By hand, take two hands of equal weight at $x = 10$ and $x = 30$, which move apart with $u = -1$ and
$u = 1$, and neglect $\sigma_0$. The place is 20 and the spread 10. The velocity is 0, so it alone would
say that nothing happens. But the expansion is $(10 + 10)/2/10 = 1$, and the speed is 1.
"""

# %%
show_source(movement.measure)

# %% [markdown]
r"""
Three small steps make these fit for a Gaussian.

1. **Smooth** over the swing of the legs. The area is a moving average, of rate $\eta$, and each other
   number $f$ moves by the new frame's share of that area. When nothing moves, the area fades and
   the rest stays, so whoever stops keeps their place.

   $$ \bar{a}_t = (1 - \eta) \, \bar{a}_{t-1} + \eta \, a_t, \qquad \bar{f}_t = \bar{f}_{t-1} + \frac{\eta \, a_t}{\bar{a}_t} \, (f_t - \bar{f}_{t-1}). $$

2. **Take logarithms,** so that "a tenth more" is the same step near the camera as far from it. The
   spreads become $\log \sigma$, and the area $\log(\sqrt{\bar{a}} + \text{a constant})$. The flow fades
   with the area. A velocity can be 0, so it keeps its direction, and its length $s$ becomes
   $\operatorname{asinh}(s / s_0)$, which is linear below $s_0$ and logarithmic above.
3. **Standardise** by the training frames: subtract the mean, and divide by the deviation. The two axes
   share a deviation, so a camera on its side gives the same results. Each group of features then gets a
   weight, in `movement.GROUPS`, and place and velocity weigh most.
"""

# %%
show_source(movement.smooth, movement.compressed, movement.features)
assert motion.LAG == 4
by_weight = sorted(movement.GROUPS, key=lambda name: movement.GROUPS[name].weight)
assert set(by_weight[-2:]) == {"place", "velocity"}

# %% [markdown]
r"""
`activities` runs all of this on a stream of pictures. (`BRISK` is the default preset, without the
correction for a shaking camera, which this one does not need.) Compare a route with its reverse.
"""

# %%
activity = list(activities(frames, CORRIDOR, BRISK))
visits = {each.label: activity[each.first_frame + 1 : each.last_frame] for each in film.truth}
describer = features.learn_movement(list(visits.values()))
routes = ["near-end-to-office", "office-to-near-end"]
rows = {route: describer.describe(visits[route])[0] for route in routes}

figure, grid = style.new_figure(1, 3, (9.5, 2.7), sharey=True)
columns = {"place, down the picture": 1, "velocity, down the picture": 6, "expansion, across": 7}
for axes, (name, column) in zip(grid, columns.items(), strict=True):
    axes.axhline(0, color=style.GREY, linewidth=0.6)
    for (route, values), dashes in zip(rows.items(), charts.DASHES, strict=False):
        axes.plot(values[:, column], dashes, label=route)
    axes.set(xlabel="frame of the visit")
    axes.set_title(name, fontsize=10)
charts.label(grid[0], "place, down the picture", ylabel="standardised")

away, towards = rows.values()
assert away[3:15, 6].max() < 0 < towards[-15:-3, 6].min()
assert away[3:15, 7].mean() < 0 < towards[-15:-3, 7].mean()
figure

# %% [markdown]
r"""
The two visits pass through the same places, at the start of one and the end of the other. There they
have opposite velocities, and one shrinks while the other grows. A single frame now tells which way someone goes, and
an odd frame lies far from the usual ones, where a Gaussian can notice it.

## Whoever stops

A difference of frames has one grave fault: someone who collapses and lies still disappears from it.
So when all motion ends, the picture is compared with the **empty scene**, which is the last picture
before the motion began. What differs *at the place where the motion was last seen* stays an event.
Two tests keep out impostors. Its outline must not be much stronger in the old picture, or it is the
gap that something has left. And it must not be the old picture times a gain, which is only light.
"""

# %%
show_source(standstill.stopped, standstill.Standstill)

walk = [*5 * [None], *range(-6, 48, 3), *25 * [48], *range(48, 108, 3), *8 * [None]]
room = scenes.room(walk)
in_room = list(activities(room, scenes.VIEW, BRISK))
moved = list(motion.motion_masks(room))


def draw_stop(t, above, below):
    boxes = event_boxes(in_room[t].events, classes, scenes.VIEW)
    draw_still(above, Still(np.dstack(3 * [room[t]]), [b._replace(kind=1) for b in boxes], ""))
    charts.label(above, f"frame {t}", ylabel="events")
    pictures.draw_picture(below, moved[t])
    below.set_ylabel("motion")


step_through(draw_stop, range(len(room)), [16, 40, 56, 75], "frame", 2, (2.3, 1.8))
assert not moved[40].any() and len(in_room[40].events.areas) == 1
assert len(in_room[75].events.areas) == 0 and BRISK.longest_standstill == 60

# %% [markdown]
r"""
In the second column the mask of motion is empty, but the figure is still an event, and would be for a
minute. Its pattern goes on, with a place and no speed, and is judged like any other. In the last column
the motion has ended at the edge, nothing there differs from the empty scene, and the pattern is over.

## Episodes: one way to cut every scene

The published preset cuts at gaps if the training footage has enough of them, and otherwise by relevance.
So a little more idle footage could change every pattern. And a corner is not always the end of a visit,
since the mix of events changes *within* a visit as much as between two.

The default goes by place, since what holds a visit together is that its motion is connected. An
**episode** ends at the first of these:

- a **gap**, as in the paper;
- a **jump**: the motion is apart from where it just was, and is not anywhere that it has been;
- a **return**: the motion went out to the edge of the view, and now something comes in again;
- its 600th frame, in a scene that is never at rest.

A jump may be only the twitch of a foot. So it starts a *rival* episode, which takes over if it lasts as
long as a gap, and is dropped if the motion goes back. `episodes.Episode` keeps the trail of each. Here is
one made-up box, whose middle moves across the view.
"""

# %%
show_source(episodes.episodes)

across = np.r_[
    0.2:0.3:25j, 6 * [0.8], 0.3:0.4:20j, 0.7:0.99:40j, 0.99:0.6:40j, 25 * [np.nan], 0.3:0.5:30j
]
boxes = [np.array([[x - 0.01, 0.4, x + 0.01, 0.6]])[np.isfinite([x])] for x in across]
by_place = episodes.episodes(((b, len(b) > 0) for b in boxes), 4, longest_pause=15, longest=600)
cuts = {
    "gaps": segmentation.patterns(segmentation.gaps(np.isfinite(across), longest_pause=15)),
    "episodes": segmentation.patterns(by_place),
}

figure, (above, below) = style.new_figure(2, 1, (8.5, 3.4), sharex=True, height_ratios=[5, 2])
above.plot(across, ".")
for frame, name in (28, "a twitch"), (56, "a jump"), (90, "out, and a return"), (143, "a gap"):
    above.text(frame, 1.07, name, ha="center", fontsize=9)
above.set(ylabel="across the view", ylim=(0, 1.2), yticks=[0, 0.5, 1])
draw_spans(below, cuts, xlabel="frame")

assert len(cuts["gaps"]) == 2 and patterns.LONGEST == 600
assert np.abs(np.subtract([span.first for span in cuts["episodes"]], [0, 51, 91, 156])).max() < 10
figure

# %% [markdown]
r"""
Gaps see two patterns, and episodes four. The twitch cuts nothing. If one episode should take half of the
training footage, the default falls back on windows.

## How it fails

**Two people are one.** The ten numbers are means over the whole picture. Two people who pass each other
have a place between them, no velocity and a large expansion. That is rightly odd in a corridor where people
come one at a time, and useless in a street. Crowds need the detector of chapters 15 to 18.

**A standstill is seen only when everything stops.** While someone else walks about, the person on the floor
is no event. And whoever waits out of sight, behind a door, ends their pattern and later begins another.

**Without gaps, a busy corridor is hard to cut.** Take the idle frames out of our film, and most boundaries are
lost, since a visit that begins where the last one has been looks like more of the same. Jumps suit scenes such as
an aircraft's stand, where each activity has a place of its own.

**Frames are not time.** Every length here is in frames, and so is an HMM's sense of duration. Footage at
twice the rate would make everyone seem to dawdle. `clock.ticks` therefore goes by the timestamps: it skips
frames that come too soon, and repeats the last picture where frames were lost.
"""

# %% tags=["claims"]
busy = [frame for first, last in true_spans for frame in activity[first : last + 1]]
assert len(patterns.Cutter("episodes", classes, CORRIDOR, BRISK).cut(busy)) <= 3

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives a hint
if it is wrong. The answers are in [solutions/events_and_segmentation.py](solutions/events_and_segmentation.py).
Exercises 2 to 4 build the paper's description, and the first two of them are checked by the verification kit
of chapter 20.

**1. On paper: the body stops.** In the first example, the body stays at $x = 2, 3, 4$ for two more frames.
Give the history and $M_{px}$ after each. Then a frame has three events, whose responsibilities for two classes
are (0.9, 0.1), (0.6, 0.4) and (0.2, 0.8). Give its event vector.

<details><summary>Answer</summary>

The history becomes 102, 153, 255, 255, 170, 0, 0, and then 51, 102, 255, 255, 255, 0, 0. Only the body's three
pixels count, so $M_{px} = (-255 + 170)/680$ = −0.125, and then 0. The wake has gone.

The first two events are of class 1, which gets $1 - 0.1 \times 0.4 = 0.96$. Class 2 gets 0.8, from the third
event alone.

</details>
"""

# %% tags=["claims"]
*_, later, last = change_history.change_histories([*row_masks, mask, mask], 3, 5)
assert later[1].tolist() == [[102, 153, 255, 255, 170, 0, 0]]
assert last[1].tolist() == [[51, 102, 255, 255, 255, 0, 0]]
quoted(blobs.find_blobs(*later).features[0, 5], "−0.125")

# %% [markdown]
r"""
**2. The history.** Write one frame of Pixel Change History. `accumulation` is $\varsigma$, and `decay` is $\tau$.
"""


# %%
def change_history_step(history, mask, accumulation, decay):
    """From the (H, W) history and mask, the new history."""
    raise NotImplementedError


checks.change_history_step(change_history_step)

# %% [markdown]
r"""
**3. The blobs.** Find the blobs yourself: pick a pixel, and spread to its eight neighbours until there are no
more. Return Eq. 1 for each, in any order. $x$ is the column, and a blob with no history has moments of 0.
"""


# %%
def blob_features(mask, history):
    """Shape (B, 7), even if B is 0."""
    raise NotImplementedError


checks.blob_features(blob_features)

# %% [markdown]
r"""
**4. The event vector.** From the responsibilities of a frame's $B$ events, return Eq. 3.
"""


# %%
def event_vector(responsibilities):
    """From (B, K), shape (K,). B may be 0."""
    raise NotImplementedError


checks.event_vector(event_vector)

# %% [markdown]
r"""
**5. Movement along one axis.** Cells have positions `x`, flows `u` and `weights`, which need not sum to 1.
Return the place, spread, velocity and expansion, with $\sigma_0 = 0$. What happens to each in a mirror?
"""


# %%
def movement_along(x, u, weights):
    """Four numbers."""
    raise NotImplementedError


checks.movement_along(movement_along)

# %% [markdown]
r"""
**6. How late is the cut?** A pattern has `length` frames of one event, and then another event
begins. After how many frames of the second does the corner's relevance first *exceed* the
threshold? Return `np.inf` if it never does. What does that case say about short patterns?
"""


# %%
def frames_until_cut(length, threshold):
    """A whole number, or infinity."""
    raise NotImplementedError


checks.frames_until_cut(frames_until_cut)

# %% [markdown]
r"""
**7. Code review: gaps.** This should give the `(first, last)` active frames of each pattern, where
more than `longest_pause` idle frames end a pattern. It has two bugs, both at boundaries.
"""


# %%
def reviewed_gaps(active, longest_pause):
    found, first, last = [], None, None
    for frame in np.flatnonzero(active):
        if first is None:
            first = frame
        elif frame - last > longest_pause:
            found.append((first, last))
            first = frame
        last = frame
    return found


checks.reviewed_gaps(reviewed_gaps)

# %% [markdown]
r"""
**8. Open: two at once.** Design a description, of a fixed length and with no tracking, under which two
people who each behave normally are normal together. Which anomaly of this corridor does it then miss?

<details><summary>Answer</summary>

Eq. 3 is one such: each person lights their own class. But the HMM must then have seen each *pair* of classes,
and the pairs grow with the square. Another is to measure the movement in each region of a grid, and model each
region alone, which is where the crowd detector goes. A third is to give each blob a pattern of its own, which
is tracking by another name. Any that judges people separately misses tailgating, in which each does something
ordinary. A good answer says what it gives up, and tries it on `film_corridor` with two films laid over each other.

</details>

## What to remember

- The change history puts recent motion into one picture, and a blob's moments read it off.
- The paper sorts blobs into classes, and a frame becomes their probabilities. That forgets how odd a blob was.
- The default describes a frame by weighted means of place and flow, and keeps sight of whoever stops.
- Cut at gaps if there are any. Without them the paper cuts at corners in the running sum, and the default
  where the motion jumps.

The camera has its patterns. In [chapter 12](12_online_detection.ipynb) it keeps watch.

**Sources.** Xiang and Gong, section III and Eq. 1 to 3. That paper names Pixel Change History and
Forward-Backward Relevance without defining them, and gives no formula for the moments or value for
the thresholds. The definitions here are reconstructions. Lucas and Kanade, "An iterative image registration
technique with an application to stereo vision" (1981). Movement, standstill and episodes are this library's
departures, which [the manual](../docs/behaviour.md) measures.
"""
