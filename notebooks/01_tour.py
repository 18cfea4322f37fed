# %% [markdown]
r"""
# 1. A camera that learns what is normal

A camera is screwed to the ceiling of an office corridor. It will see thousands of people, and one
day somebody will slip through the locked door behind someone else. Nobody will be watching the
screen. We would like the camera to speak up.

We cannot teach it by examples of wrongdoing, because we have none, and the next one would be
different anyway. Nor has anyone time to label what it sees. All that it has is a great deal of
ordinary footage.

**Can a camera learn, by itself, what is normal, and tell us when something is not?** This course
builds two systems that do, from two research papers, with nothing hidden. In this chapter you meet
the one idea behind both, on numbers small enough to do by hand. Then you watch each at work.

You need NumPy and first-year probability. Run the cells in order. The folded ones
check the text's claims against the computation, and you need not open them. All the footage
is simulated as you go, so a few cells take some seconds.
"""

# %%
from statistics import mode

import numpy as np
from scipy.stats import norm

from refimpl import behaviour, crowd, metrics, stream
from refimpl.course.checks import tour as checks
from refimpl.course.filming import BRISK, CORRIDOR, EXIT, film_corridor, film_exit
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.learning import gmm
from refimpl.plots import charts, crowds, pictures, style
from refimpl.plots.behaviour import Still, draw_still
from synthetic.corridor import CLASSES

np.set_printoptions(precision=2, suppress=True)

# %% [markdown]
r"""
## The whole idea, with one number

Suppose that the camera notes only how long each visitor is in view. The first five take 4, 7, 5, 8
and 6 seconds. The sixth takes 7, and the seventh takes 14. You already know which to worry about.
Let us do the same in three steps that a machine can follow.

**1. Learn a model of what is normal.** A **model** is a probability distribution for what the camera
sees. Take a Gaussian. The five times have mean $\mu = 6$, and their mean squared distance from it is
$\sigma^2 = (4 + 1 + 1 + 4 + 0)/5 = 2$.

**2. Score each new thing by how improbable it is.** The model's density at a time $x$ is called the
**likelihood** of $x$. Likelihoods get very small, so we take the natural logarithm, and change the
sign so that higher means stranger:

$$ \text{score}(x) = -\log p(x) = \frac{(x - \mu)^2}{2\sigma^2} + \frac{1}{2} \log (2\pi\sigma^2). $$

The second term is 1.27 for every $x$. So 7 seconds scores $1/4 + 1.27$ = 1.52, and 14 seconds scores
$64/4 + 1.27$ = 17.27. The unit is called the **nat**. Each nat is a factor of $e$, about 2.7, in
the likelihood.

**3. Raise an alarm when the score passes a threshold.** Say 6 nats, for now.

Here is that, once by the formula and once by the library, whose `gmm` fits a mixture of any number
of Gaussians. We ask for one.
"""

# %%
times, new = np.array([4.0, 7, 5, 8, 6]), np.array([7.0, 14])
by_formula = (new - times.mean()) ** 2 / (2 * times.var()) + np.log(2 * np.pi * times.var()) / 2

bell = gmm.fit(times[:, None], n_components=1, seed=0).model
_, log_likelihoods = gmm.e_step(bell, new[:, None])
print("by the formula:", by_formula, "\nby the library:", -log_likelihoods)

assert np.allclose(by_formula, -log_likelihoods)
quoted(np.log(4 * np.pi) / 2, "1.27")
quoted(by_formula[0], "1.52")
quoted(by_formula[1], "17.27")

x = np.linspace(0, 15, 200)
figure, (left, right) = style.new_figure(1, 2, (8.5, 2.6))
left.plot(times, 0 * times, "|", color=style.INK, markersize=14, label="the five visits")
charts.draw_lines(left, x, {"": norm.pdf(x, 6, 2**0.5)}, xlabel="seconds", ylabel="likelihood")
right.plot(new, by_formula, "o", color=style.INK, label="the two new visits", zorder=3)
crowds.mark_threshold(right, 6)
score = -norm.logpdf(x, 6, 2**0.5)
charts.draw_lines(right, x, {"": score}, xlabel="seconds", ylabel="score (nats)")
figure

# %% [markdown]
r"""
On the left is the model, and on the right the score that it gives. Notice that nobody told the
camera that *long* visits are suspicious. It would be just as startled by someone who ran through in
one second. It knows only what is usual.

That is an anomaly detector, and everything else in this course improves on one of its parts:

- **What to measure.** Someone who follows a colleague through the door takes a perfectly normal
  time. We need better numbers, and must get them from pixels.
- **The model.** There are several kinds of normal visit, and in each, things happen in an *order*.
  One Gaussian knows nothing of either.
- **The threshold.** We made up the 6. It should come from the footage.

## The first detector: behaviour in a corridor

This one follows Xiang and Gong. It suits a place where things happen one at a time.
Our corridor has the locked office door at the far end, with a card reader beside it, and two side
doors on the right. We film 36 ordinary visits, and give the camera the pixels and nothing else.

Both detectors learn in two calls. `observe` boils a clip down to a few numbers for each frame, and
`learn` makes a model of those. (`CORRIDOR` gives the size and rate of the pictures, and `BRISK` is
the settings.)
"""

# %%
film = film_corridor(patterns=36, anomalies=0, seed=0)
observed = behaviour.observe(film.frames, CORRIDOR, BRISK)
corridor_model = behaviour.learn([observed], CORRIDOR, BRISK)

groups = corridor_model.profile.labels
print(f"It found {groups.max() + 1} kinds of visit in {len(film.frames):,} frames.")
routes = np.array(film.labels_of(corridor_model.source.times))  # the truth, only for the titles
class_of = {route: mode(groups[routes == route].tolist()) for route in CLASSES}
assert len(set(class_of.values()) - {-1}) == 6

figure, grid = style.new_figure(2, 3, (6.4, 3.5))
for axes, (route, k) in zip(grid.flat, class_of.items(), strict=True):
    first, last = corridor_model.source.times[(groups == k) & (routes == route)][-1]
    moments = np.linspace(first * CORRIDOR.frame_rate, last * CORRIDOR.frame_rate, 7, dtype=int)[
        1:-1
    ]
    stills = np.array([film.frames[t].pixels for t in moments], dtype=float)
    most_changed = np.abs(stills - film.frames[0].pixels).argmax(axis=0)
    pictures.draw_picture(axes, np.choose(most_changed, stills), f"C{k + 1}: {route}")
figure

# %% [markdown]
r"""
Each picture lays five moments of one visit over each other, for one of the kinds, or **classes**,
that the camera found. Each of the corridor's six routes has a class of its own. (From so few
examples, it may also split one route in two.) The names are ours: to the camera they are C1, C2 and
so on, and nobody told it how many to look for, or even what a person is.

Now put it on duty. `watch` takes frames as they come, and gives a `Verdict` on each. Of the next
ten visits, three are not ordinary.
"""

# %%
show_source(stream.Verdict)

today = film_corridor(patterns=10, anomalies=0.3, seed=2)
verdicts = list(behaviour.watch(corridor_model, today.frames))
scores, alarms = np.array([v.score for v in verdicts]), np.array([v.alarm for v in verdicts])

figure, axes = style.new_figure(size=(9.5, 3))
for first, last, label, abnormal in today.truth:
    axes.axvspan(first, last, color=style.FAINT)
    if abnormal:
        axes.text((first + last) / 2, 1.05 * scores.max(), label, ha="center", fontsize=9)
crowds.mark_threshold(axes, corridor_model.threshold)
labels = {"xlabel": "frame", "ylabel": "score", "ylim": (-5, 1.15 * scores.max())}
charts.draw_lines(axes, np.arange(len(scores)), {"": scores}, **labels)

caught = [label for first, last, label, _ in today.truth if alarms[first : last + 1].any()]
assert caught == ["turning-back", "sneaking-in"] and today.visit("tampering").abnormal
figure

# %% [markdown]
r"""
Each grey band is a visit. The seven ordinary ones stay under the dashed threshold, which is part of
the model (chapter 13). Two of the others pass it: someone who comes half way and turns back, and someone who
sneaks in. It had never seen either. The third comes out of the office and fiddles with the card reader,
and is missed: each of those steps is ordinary, and only their order is not.

Here is the one who sneaks in, frame by frame. The boxes are where the camera sees something move,
coloured by their kind (chapter 11), and under each picture is the score so far. That
score now adds up surprise over several frames, so it is not on the scale of our first example. In the
book, and once you have run the notebook, every strip like this has a slider under it.
"""

# %%
sneak = today.visit("sneaking-in")
during = np.arange(sneak.first_frame, sneak.last_frame + 1)
raised = int(during[alarms[during].argmax()])


def draw_corridor(t, above, below):
    verdict = verdicts[t]
    draw_still(above, Still(np.dstack(3 * [today.frames[t].pixels]), verdict.boxes, ""))
    charts.label(above, f"frame {t}: " + ("ALARM" if verdict.alarm else verdict.details["class"]))
    below.axhline(corridor_model.threshold, color=style.INK, linewidth=0.9, linestyle="--")
    limits = {"xlim": during[[0, -1]], "ylim": (-5, 1.05 * scores[during].max())}
    so_far = during[during <= t]
    charts.draw_lines(below, so_far, {"": scores[so_far]}, xlabel="frame", ylabel="score", **limits)


shown = [during[12], raised - 15, int(during[scores[during].argmax()]), during[-4]]
step_through(draw_corridor, during.tolist(), shown, name="frame", panels=2, size=(2.4, 1.9))

# %% [markdown]
r"""
Someone walks up the corridor and stops by the door, as everyone does who looks for their card. So
far the camera takes it for an ordinary visit, and names a class. Then the door opens from inside,
one person comes out and the other slips in. No route goes like that, and the score climbs until the alarm is raised.

## The second detector: the motion of a crowd

Move the camera to a station, and point it straight down at the way out. Now there is no background
to speak of, no pause between visits, and no telling one person from the next. Andrade,
Blunsden and Fisher give up on individuals. They measure how each small patch of the
picture moves from one frame to the next, which is called **optical flow**, and learn how that flow
normally behaves.

The calls are the same. We train on 16 seconds of a crowd that walks out to the right. Then we watch
another crowd, whose exit, just beyond the right edge, is shut at frame 200.
"""

# %%
crowd_model = crowd.learn([crowd.observe(film_exit(400, seed=0), EXIT.view)], EXIT.view)

evening = film_exit(300, seed=1, closes_at=200)
crowd_verdicts = list(crowd.watch(crowd_model, evening))
crowd_scores = np.array([verdict.score for verdict in crowd_verdicts])
flow = crowd.observe(evening, EXIT.view)  # only to draw it


def draw_crowd(t, top, middle, bottom):
    title = f"frame {t}" + (": ALARM" if crowd_verdicts[t].alarm else "")
    pictures.draw_picture(top, evening[t].pixels, title)
    crowds.draw_arrows(middle, flow[t], longest=1.2)
    bottom.axhline(crowd_model.threshold, color=style.INK, linewidth=0.9, linestyle="--")
    labels = {
        "xlabel": "frame",
        "ylabel": "score",
        "xlim": (0, 300),
        "ylim": (-1, crowd_scores.max()),
    }
    charts.draw_lines(bottom, np.arange(t + 1), {"": crowd_scores[: t + 1]}, **labels)


step_through(draw_crowd, range(len(flow)), [150, 215, 290], "frame", panels=3, size=(2.6, 1.8))

[(first_alarm, _)] = metrics.stretches([verdict.alarm for verdict in crowd_verdicts])
assert 200 <= first_alarm < 225

# %% [markdown]
r"""
The top row is what the camera sees, heads and shoulders from above, and you could not say which of
the three pictures is the emergency. The middle row is the flow, with an arrow for each patch: a
steady stream to the right, which stops from the exit backwards. The bottom row is the score. It
passes the threshold within a second of the exit closing.

| | Behaviour (Xiang and Gong) | Crowd (Andrade, Blunsden and Fisher) |
|---|---|---|
| It measures | Blobs that stand out from the background | Optical flow |
| It cuts time into | Visits | Overlapping windows |
| It finds the kinds of normal by | Spectral clustering | Spectral clustering |
| It models each kind by | A hidden Markov model | A hidden Markov model |
| It raises an alarm when | The visit so far is improbable | The last moments are improbable |

Two rows are the same, and they are the first half of this course. A **hidden Markov model**
is a probability distribution for sequences, which knows about order. **Spectral clustering** sorts
sequences into groups without being told how many there are.

Each detector comes in two **presets**. `PUBLISHED` follows its paper, as the table does. `DEFAULT`,
which you have just watched, departs from it where something else works better. The chapters build
the published method first, and then show you what goes wrong with it.

## How it fails

Show the crowd detector the calm part of that evening again, in a mirror. The same people walk just
as calmly, but to the left.
"""

# %%
mirrored = [stream.Frame(time, picture[:, ::-1]) for time, picture in evening[:60]]
*_, latest = crowd.watch(crowd_model, mirrored)
print(f"Alarm: {latest.reason}.")
assert latest.alarm

# %% [markdown]
r"""
**Unusual is not the same as wrong.** If the crowd flows the other way each morning and we trained
only on evenings, every morning is an emergency. And if people sneak through the office door all day,
the camera will learn that as one more route. It can only draw a person's attention; the judging is
theirs.

Remember too that these were two short runs in simulated scenes, which are cleaner than any real
one. Chapter 19 shows how to measure a detector properly, on your own footage.

## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives a
hint if it is wrong. The answers are in [solutions/tour.py](solutions/tour.py).

**1. On paper: who passes?** With the model of the first section and a threshold of 6 nats, which lengths of visit
raise no alarm? A second camera measures the same visits in tenths of a second. What happens to its scores, and what
must it do to raise the same alarms?

<details><summary>Answer</summary>

We need $(x - 6)^2/4 \le 6 - 1.27$, so $x$ lies within 4.35 seconds of 6.

In tenths, $x - \mu$ and $\sigma$ are both ten times as large. The first term stays, and the second grows by $\log 10$ =
2.30. Every score rises by that much, so the threshold must too. A score means nothing by itself, and a threshold cannot
be copied from one camera to another.

</details>
"""

# %% tags=["claims"]
quoted(np.sqrt(4 * (6 - np.log(4 * np.pi) / 2)), "4.35")
quoted(norm.logpdf(7, 6, 2**0.5) - norm.logpdf(70, 60, 10 * 2**0.5), "2.30")

# %% [markdown]
r"""
**2. Two kinds of normal.** Staff pass in about 4 seconds, and the cleaner takes about 40. One Gaussian for both would
find 22 seconds the most normal time of all. Score each of the times `x` by a **mixture** instead, whose density is
$\sum_k w_k \, p_k(x)$ for Gaussians $p_k$ and weights $w_k$. `norm.pdf(x, mean, deviation)` is imported.
"""


# %%
def mixture_scores(x, weights, means, deviations):
    """From (N,) times and three arrays of shape (K,), the (N,) scores."""
    raise NotImplementedError


checks.mixture_scores(mixture_scores)

# %% [markdown]
r"""
**3. Choose the threshold.** You have the scores of some normal visits that the model was not trained
on. An alarm is raised by a score *above* the threshold. Return the lowest threshold at which no more
than `allowed` of these visits would raise one. Why should they not be the training visits?
"""


# %%
def lowest_threshold(normal_scores, allowed):
    """A number. `allowed` is less than the number of scores."""
    raise NotImplementedError


checks.lowest_threshold(lowest_threshold)

# %% [markdown]
r"""
**4. Code review.** This should be the score of the first section. It is right when `x` is the same
as `normal`, which is how its author tested it. In use, a whole day of loiterers raised no alarm. Find
the bug.
"""


# %%
def reviewed_scores(normal, x):
    mean, variance = x.mean(), normal.var()
    return (x - mean) ** 2 / (2 * variance) + np.log(2 * np.pi * variance) / 2


checks.reviewed_scores(reviewed_scores)

# %% [markdown]
r"""
**5. Open: your own doorway.** Think of a place that you know, and of three things that should raise an alarm there.
Choose two numbers to measure for each visit. Which of the three would they miss? Which harmless thing would set them
off? Then try the length of a visit as the only number, on `today.truth`.

<details><summary>Answer</summary>

A good answer finds, for each choice of numbers, an anomaly that leaves them as they were. The time and the place of exit
miss someone who follows a colleague in; the number of people misses someone who tries the handle. It also names something
rare and harmless, such as a wheelchair or a delivery, and says who bears the cost of those alarms. In `today`, each abnormal
visit is within the range of the normal lengths in `film`, so the first section's detector has nothing to go on. Always try the simplest
number first: a method has shown nothing until it beats that.

</details>
"""

# %% tags=["claims"]
lengths = [visit.last_frame - visit.first_frame for visit in film.truth]
odd = [visit.last_frame - visit.first_frame for visit in today.truth if visit.abnormal]
assert min(lengths) <= min(odd) and max(odd) <= max(lengths)

# %% [markdown]
r"""
## What to remember, and where to go

- Learn a distribution of what is normal, score by $-\log p$, and alarm above a threshold.
- The craft is in what to measure, how to model it, and where to put the threshold.
- The camera finds what is unfamiliar, whether or not it matters.

Now we take both detectors apart. The camera starts again with almost nothing, and gains one ability
in each chapter.

| The camera learns to | In chapters |
|---|---|
| Describe several kinds of normal, and count them | [2](02_gaussians_and_em.ipynb), [3](03_bic.ipynb) |
| Judge the order of things, and learn that from footage | [4](04_forward_algorithm.ipynb), [5](05_smoothing_and_viterbi.ipynb), [6](06_baum_welch.ipynb) |
| Sort clips into classes with no labels | [7](07_spectral_clustering.ipynb), [8](08_eigenvector_relevance.ipynb), [9](09_mixture_of_hmms.ipynb) |
| See events and movement in pixels | [10](10_background_model.ipynb), [11](11_events_and_segmentation.ipynb) |
| Keep watch on the corridor, and go on learning | [12](12_online_detection.ipynb), [13](13_raising_the_alarm.ipynb), [14](14_incremental_learning.ipynb) |
| See flow, and keep watch on the crowd | [15](15_optical_flow.ipynb), [16](16_eigenflows_and_the_blocked_exit.ipynb), [17](17_local_analysis_and_the_fall.ipynb), [18](18_the_speed_map.ipynb) |

If you have a video and cannot wait, go straight to [chapter 19](19_your_own_footage.ipynb). If you
are writing these algorithms yourself, [chapter 20](20_verifying.ipynb) checks them. Otherwise, turn
to [chapter 2](02_gaussians_and_em.ipynb), where one Gaussian proves to be too few.

**Sources.** Xiang and Gong, "Video behaviour profiling for anomaly detection". Andrade, Blunsden
and Fisher, "Performance analysis of event detection models in crowded scenes" (2006).
"""
