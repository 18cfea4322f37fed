# %% [markdown]
r"""
# 10. Change history, events and segmentation

The camera now looks down a whole corridor, with the office door at the far end and two side doors
on the right. [Chapter 9](09_background_model.ipynb) gave it a foreground mask: 19,200 answers of yes
or no for each frame, in a stream that never ends. The models of chapters 4 to 8 want something quite
different: a few numbers for each frame, in separate clips that hold one visit each.

**How do we get from masks to short sequences of a few numbers?** The obvious way is to recognise
people and track them. Xiang and Gong avoid that, because trackers lose people behind doors and each
other, and know nothing of the doors themselves. They ask only *what kind of change is happening,
and where*. The road has four steps:

> masks → a history at each pixel → blobs → classes of event → patterns

You need chapter 9, and the mixtures and BIC of chapters 2 and 3. Frames count from 0 here.
"""

# %%
from itertools import product

import numpy as np

from refimpl.behaviour import (
    PUBLISHED,
    clock,
    event_classes,
    events,
    forward_backward_relevance,
    outlines,
    patterns,
    segmentation,
)
from refimpl.behaviour.watching import event_boxes
from refimpl.course.checks import events_and_segmentation as checks
from refimpl.course.filming import BRISK, CORRIDOR, film_corridor
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.plots import charts, pictures, style
from refimpl.plots.behaviour import Still, draw_still, event_classes_on_scene
from refimpl.plots.events import draw_event_vectors, draw_spans
from refimpl.stream import Frame
from refimpl.vision import blobs, change_history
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

Taken literally, the definition says: pick a pixel, spread to its neighbours until there are no
more, and apply the formulas.
"""


# %%
def blobs_by_definition(mask, history):
    unseen, found = {(y, x) for y, x in np.argwhere(mask).tolist()}, []
    while unseen:
        blob = [min(unseen)]
        unseen.remove(blob[0])
        for y, x in blob:  # the list grows as we go
            neighbours = unseen & set(product([y - 1, y, y + 1], [x - 1, x, x + 1]))
            blob += neighbours
            unseen -= neighbours
        y, x = np.transpose(blob)
        width, height, P = np.ptp(x) + 1, np.ptp(y) + 1, history[y, x]
        moments = [P @ (z - z.mean()) / P.sum() for z in (x, y)]
        found.append([x.mean(), y.mean(), width, height, len(blob) / (width * height), *moments])
    return np.array(found)


print(blobs_by_definition(mask, history))
quoted(blobs_by_definition(mask, history)[0, 5], "−0.33")

# %% [markdown]
r"""
That is a Python loop over pixels, which is too slow for video. But nearly every feature is a *sum*
over a blob. So the library has SciPy number the blobs, and then `np.bincount(blob, values)` adds up
any values for all the blobs at once. Random masks, full of odd shapes, make a good test.
"""

# %%
show_source(blobs.find_blobs)

rng = np.random.default_rng(0)
for _ in range(50):
    speckle, levels = rng.random((12, 16)) < 0.3, rng.uniform(1, 255, (12, 16))
    assert np.allclose(
        blobs.find_blobs(speckle, levels).features, blobs_by_definition(speckle, levels)
    )
print("All 50 agree.")

# %% [markdown]
r"""
## Events in the corridor

A blob is called an **event** if it is large enough, and if its mean history is high enough. A pixel
that flickers for one frame reaches only $255/\varsigma$, so the second test removes it. From here
on we use the library's $\varsigma = 12$ and $\tau = 10$.

Here are six simulated visits, one by each of the corridor's normal routes, at 10 frames a second.
`events.scene_events` runs the whole chain from pictures to events. We also keep the masks and
histories, to look at. (`BRISK` is the default preset, less two precautions that this corridor does
not need. The cue `"presence"` asks for chapter 9's background model.)
"""

# %%
film = film_corridor(patterns=6, anomalies=0, seed=0)
frames = [frame.pixels for frame in film.frames]
seen = list(events.scene_events(frames, "presence", BRISK))
histories = list(change_history.change_histories(foreground_masks(frames)))
classes = event_classes.learn(seen).model
visit = next(each for each in film.truth if each.label == "near-end-to-office")


def draw_frame(t, top, middle, bottom):
    draw_still(top, Still(np.dstack(3 * [frames[t]]), event_boxes(seen[t], classes, CORRIDOR), ""))
    charts.label(top, f"frame {t}", ylabel="events")
    for axes, picture, name in zip(
        (middle, bottom), histories[t], ("mask", "history"), strict=True
    ):
        pictures.draw_picture(axes, picture)
        axes.set_ylabel(name)


during = range(visit.first_frame, visit.last_frame + 1)
step_through(draw_frame, during, [during[k] for k in (10, 22, 42, -14)], "frame", 3, (2.3, 1.8))

assert (change_history.ACCUMULATION, change_history.DECAY) == (12, 10)
quoted(frames[0].size, "19,200")

# %% [markdown]
r"""
Someone walks away from the camera, stands at the card reader, and goes through the door. The top
row has a box round each event, and the middle row is the mask. In the bottom row, white is a full
history. While they walk it trails behind them, and while they stand it fills their outline. In the
last column the open door is part of the blob. That is no mistake: "the door is open, with someone
in it" is just the sort of thing that we want to notice. In the first column, a shirt as grey as the
floor has broken one person into two events. A tracker would be in trouble, but for us it is just
one more thing that normally happens.

## Classes of event

Pool the events of all the frames, as points in seven dimensions. Fit a Gaussian mixture, and let
BIC choose its size $K_e$. Each component is a **class of event**, and gave a box its colour above.
Nobody names the classes, but you can read them off a picture of where they occur.
"""

# %%
event_classes_on_scene(np.dstack(3 * [frames[0]]), classes, CORRIDOR)

# %% [markdown]
r"""
Each ellipse shows where a class's centroids fall, the dashed box is its mean size, and the legend
gives its share of the events. Look for a class that is the office door standing open, one
for people at the side doors, and small boxes that are the heads of broken-up people.

Now a frame can be described by $K_e$ numbers, however many blobs it has. In the paper's Eq. 3,

$$ \mathbf{p}_t = [\, p_t^1, \dots, p_t^{K_e} \,], $$

$p_t^k$ is the probability that an event of class $k$ happened in frame $t$. Each event is put in
its most probable class, and contributes that class's responsibility $r$. A class with no event gets
exactly 0. The paper does not say what two events of one class give. "At least one is real" is the
opposite of "both are not", so the library takes $1 - (1 - r_1)(1 - r_2)$ for two responsibilities
$r_1$ and $r_2$.

## Where does one visit end?

A **behaviour pattern** is the run of these **event vectors** over one visit. The paper offers three
ways to cut the stream into patterns. A live camera cannot wait for the end of the film, so in the
library each of them reads a frame, and at once yields the `Span` of the pattern under way.

**1. Gaps.** In a quiet place, a pattern ends when nothing has happened for a while: 1.5 seconds,
here as in the paper. A shorter pause is bridged.

**2. Windows.** Ignore the content, and take a fixed number of frames, overlapping by half. This
always works, but a window may hold the end of one visit and the start of the next.
"""

# %%
show_source(segmentation.gaps)

vectors = event_classes.event_vectors(classes, seen)
true_spans = [each[:2] for each in film.truth]
cuts = {
    method: patterns.cut(method, seen, classes, CORRIDOR, BRISK) for method in ("gaps", "windows")
}

figure, (above, below) = style.new_figure(2, 1, (9, 3.8), sharex=True, height_ratios=[3, 2])
draw_event_vectors(above, vectors)
draw_spans(below, {"truth": true_spans, **cuts}, xlabel="frame")

assert BRISK.gap == 1.5 and np.abs(np.subtract(cuts["gaps"], true_spans)).max() <= 5
figure

# %% [markdown]
r"""
The upper panel is the whole film as the camera now knows it: a column for each frame, coloured where
$p_t^k$ is near 1. Each visit is a little tune, and a route and its reverse play much the same notes
in the opposite order. Below, each bar is a pattern. Gaps find all six visits, to within five frames.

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
show_source(forward_backward_relevance.relevances, forward_backward_relevance.breakpoints)

hand = forward_backward_relevance.relevances(np.eye(2)[[0, 0, 0, 1, 1, 1, 1]])
assert hand.argmax() == 2 and np.isclose(hand.max(), 2)

stream = np.eye(2)[((np.arange(70) >= 30) ^ (np.arange(70) % 10 == 4)).astype(int)]
path = np.vstack([[0, 0], stream.cumsum(axis=0)])  # path[t + 1] is the sum up to frame t
spans = list(forward_backward_relevance.breakpoints(stream, threshold=8, longest=100))
noticed = next(t for t, span in enumerate(spans) if span.last < t)


def draw_corner(t, above, below):
    first = spans[t].first
    relevance = forward_backward_relevance.relevances(stream[first : t + 1])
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

## How it fails

### A corner is not always the end of a visit

Take the idle frames out of our film, so that each visit follows the last at once.
"""

# %%
busy = [frame for first, last in true_spans for frame in seen[first : last + 1]]
ends = np.cumsum([last - first + 1 for first, last in true_spans])
rows = {"truth": list(zip([0, *ends[:-1]], ends - 1, strict=True))}
for method in ("gaps", "relevance", "handovers"):
    rows[method] = patterns.cut(method, busy, classes, CORRIDOR, BRISK)

figure, (above, below) = style.new_figure(2, 1, (9, 4), sharex=True, height_ratios=[4, 3])
draw_event_vectors(above, event_classes.event_vectors(classes, busy))
draw_spans(below, rows, xlabel="frame")

assert len(rows["gaps"]) == 1 and len(rows["handovers"]) == 4
assert any(np.abs(ends - span.last).min() > 15 for span in rows["relevance"])
figure

# %% [markdown]
r"""
Gaps now see one endless visit. Relevance finds corners, but the mix of events changes *within* a
visit as much as between two, so many of its cuts fall in the middle of one.

The last row is the default preset's own method, which is not in the paper. **Handovers** go by place:
a pattern ends when its motion leaves by the edge of the view, or jumps to somewhere that it has not
been. They were made for vehicles that serve an aircraft in turn. Here they find the last three
boundaries, roughly, and miss the first two, where a visit begins at the very door by which the last
one left. Cutting without gaps is hard.

When it learns, the default tries gaps, then handovers, then windows, and keeps the first whose
patterns make sense for the footage (`patterns.suits`).

### Quick things leave no history

If a body covers each pixel for $n \le \varsigma$ frames, its ramp runs from $255/\varsigma$ to
$255\,n/\varsigma$, and its mean history is $255\,(n + 1)/(2\varsigma)$. To pass the published
preset's threshold of 100 takes $n \ge 9$. So a test that was meant to remove flicker also removes
anyone who runs. The default lowers it to 30, which asks for only two frames.
"""

# %%
for speed in (1, 2, 3, 9):
    moving = [np.array([[0 <= speed * t - x < 18 for x in range(300)]]) for t in range(30)]
    *_, last_frame = change_history.change_histories(moving)
    mean = blobs.find_blobs(*last_frame).mean_history[0]
    fate = "kept" if mean > PUBLISHED.least_history else "lost"
    print(
        f"18 px wide, {speed} px a frame: mean history {mean:3.0f}, {fate} by the published preset"
    )

assert 255 * 9 / 24 < PUBLISHED.least_history == 100 < 255 * 10 / 24
assert 255 * 2 / 24 < BRISK.least_history == 30 < 255 * 3 / 24

# %% [markdown]
r"""
### Event vectors forget how odd an event was

Responsibilities sum to 1, however far a point is from every Gaussian. Make an event twice as wide,
as when a second person slips through the door close behind the first. It is still put firmly in
some class, and its vector looks like any other.

So the default preset describes a frame by its **outline** instead. That is six plain measurements
of all its events together: their centroid, in hundredths of the view; their width, height and size
(the root of their area); and the pattern's age, so that overstaying shows. The last four are on a
log scale, where a second person makes the same difference near the camera as far from it.
"""

# %%
one = seen[during[42]]
wide = one._replace(features=one.features * [1, 1, 2, 1, 1, 1, 1], areas=2 * one.areas)
for name, event in ("one person", one), ("twice as wide", wide):
    strongest = event_classes.event_vectors(classes, [event]).max()
    _, _, width, _, size, _ = outlines.outlines([event], CORRIDOR)[0]
    print(
        f"{name:14} strongest event {strongest:.1f}; outline's width {width:.0f}, size {size:.0f}"
    )
    assert strongest > 0.9

# %% [markdown]
r"""
### BIC does not stop

Real events are not Gaussian, and neighbouring frames nearly repeat each other, which BIC takes for
fresh evidence. As chapter 3 warned, it then keeps adding classes. Show it the same film three
times, which tells it nothing new, and it asks for more. The library stops at eight, the most that
the paper found.
"""

# %%
assert len(classes.weights) < len(event_classes.learn(3 * seen).model.weights)
assert event_classes.MOST_CLASSES == 8

# %% [markdown]
r"""
### Frames are not time

Every length here is in frames, and so is an HMM's sense of duration. Footage at twice the rate
would make everyone seem to dawdle. `clock.ticks` therefore goes by the timestamps: it skips frames
that come too soon, and repeats the last picture where frames were lost.
"""

# %%
uneven = [Frame(time, frames[0]) for time in (0, 0.05, 0.1, 0.15, 0.2, 0.5)]
for frame, due in zip(uneven, clock.ticks(uneven, rate=10), strict=True):
    print(f"At {frame.time:4} s the detector is given the pictures of", [each.time for each in due])

# %% [markdown]
r"""
## Exercises

The answers are in [solutions/events_and_segmentation.py](solutions/events_and_segmentation.py).

**1. How late is the cut?** A pattern has `length` frames of one event, and then another event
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
**2. Code review: the history.** To save memory, a colleague keeps the history in bytes, with steps
of 21 and 25. It looks right on the first frames of a moving blob, but people who stand still begin
to blink, and the empty floor turns white. Mend it, and still return bytes.
"""


# %%
def reviewed_history(history, mask):
    return np.where(mask, np.minimum(history + 21, 255), np.maximum(history - 25, 0))


checks.reviewed_history(reviewed_history)

# %% [markdown]
r"""
**3. Code review: gaps.** This should give the `(first, last)` active frames of each pattern, where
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
## What to remember

- The change history puts recent motion into one picture, and a blob's moments read it off.
- A mixture sorts blobs into classes of event, and a frame becomes a vector of their probabilities.
- Cut at gaps if there are any. Otherwise the paper cuts at corners in the running sum, and the
  default at handovers, with windows as its last resort.
- Each summary throws something away. An anomaly that it throws away can never be detected.

The camera has its patterns. In [chapter 11](11_online_detection.ipynb) it learns them, and keeps
watch.

**Sources.** Xiang and Gong, section III and Eq. 1 to 3. That paper names Pixel Change History and
Forward-Backward Relevance without defining them, and gives no formula for the moments or value for
the thresholds. The definitions here are reconstructions.
"""
