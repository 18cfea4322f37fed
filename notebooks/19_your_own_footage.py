# %% [markdown]
r"""
# 19. Your own footage

So far the camera has been ours. Now it is yours: a doorway, a street, a bird table. This chapter
goes from video files to a report of alarms, and then asks the question that matters before anyone
relies on it: **how good is this detector, on this camera?**

As stored, the chapter runs on a small simulated crowd. Read it through that way once. Then change
the one marked cell and run it again; every later cell works on your clips. You need only
[the tour](01_tour.ipynb).
"""

# %%
import csv
import io
import os
import sys
import tempfile
from contextlib import redirect_stderr
from itertools import islice, product
from pathlib import Path
from urllib.parse import quote

import imageio.v3 as imageio
import numpy as np
from IPython.display import Markdown, display

from refimpl import metrics
from refimpl.commands import detect, evaluate, fit
from refimpl.commands.pipelines import pipeline
from refimpl.course.checks import your_own_footage as checks
from refimpl.course.filming import film_exit
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.files import results
from refimpl.plots import charts, style, timeline
from refimpl.stream import Frame
from synthetic import nuisance

# %% [markdown]
r"""
## Choose a detector and some clips

| | `"crowd"` | `"behaviour"` |
|---|---|---|
| Suits | Many people, always in motion | One visit or activity at a time |
| Learns from | Footage that is *all* normal | Unlabelled footage, in which a few visits may be odd |
| Give it | Every normal state: busy, quiet, each direction | Each normal behaviour many times over |
| Notices | Running, stopping, the wrong way, a fall | A strange route, order or duration |

The camera must be fixed. A clip is a video file, or a folder of numbered pictures. Keep the test
clips apart from the training clips, and preferably take them on another day. Neighbouring frames
are nearly copies, so a test on frames from the midst of the training footage measures memory, and
says nothing about tomorrow.
"""

# %%
# ======================= PUT YOUR OWN PATHS HERE =======================
KIND = "crowd"  # or "behaviour"
TRAINING = []  # such as ["/videos/monday.mp4", "/videos/tuesday.mp4"]
TEST = []  # such as ["/videos/friday.mp4"]
LABELS = "labels.csv"  # what really happened; if it is missing, "Label" below starts it for you
OUTPUT = "my-results"  # a folder for the model and the report
# =======================================================================

# %% [markdown]
r"""
Name both training and test clips, or neither. If you name none, the next cell films a stand-in and saves it in a temporary folder: 16 seconds
of a crowd that walks out through an exit, and then 12 seconds of another crowd, whose exit closes
at frame 200. In this chapter frames count from 0, as they do in the files.
"""

# %%
if bool(TRAINING) != bool(TEST):
    raise ValueError(
        "Name clips in both TRAINING and TEST: a model knows only the camera that it learnt from."
        " If you have one long clip, cut it in two."
    )
SIMULATED = not TEST
if SIMULATED:
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    for name, frames in ("monday", film_exit(400, 0)), ("friday", film_exit(300, 1, closes_at=200)):
        (folder / name).mkdir()
        for n, frame in enumerate(frames):
            imageio.imwrite(folder / name / f"{n}.png", frame.pixels)
    KIND, TRAINING, TEST = "crowd", [folder / "monday"], [folder / "friday"]
    LABELS, OUTPUT = folder / "labels.csv", folder / "results"
progress = io.StringIO() if SIMULATED else sys.stderr  # bars are worth seeing only for long clips

# %% [markdown]
r"""
## Fit

`fit` brings the frames to a working size, learns what is normal, and saves a model. It also sets
the alarm's threshold, from parts of the training footage that it holds out in turn. In a terminal,
the same is `refimpl fit crowd monday.mp4 -o model.npz`.
"""

# %%
Path(OUTPUT).mkdir(parents=True, exist_ok=True)
with redirect_stderr(progress):
    fitted = fit(KIND, TRAINING, Path(OUTPUT) / "model.npz")
model = fitted.model
print(model.view, f"Threshold: {model.threshold:.3g}", fitted.findings, *fitted.notes, sep="\n")

# %% [markdown]
r"""
A behaviour model also writes two pictures beside its file, of the events and the behaviours that it
found. Look at them before you go on. If the classes make no sense to you, neither will the alarms.

## Detect, and read the report

`detect` gives every frame a **score**, which is higher the more abnormal the frame is, and raises
an **alarm** when the score passes the threshold. (A crowd alarm then lasts until the score falls to
half of it.) In a terminal it is `refimpl detect model.npz friday.mp4 -o results`. It writes:

| File | Holds |
|---|---|
| `report.html` | For each clip, the score over time, and a short video of each alarm with its reason |
| `NAME/scores.csv` | A row for each frame: its time, score and alarm, and the detector's details |
| `NAME/alarms.csv` | A row for each alarm: its frames, its peak score, its place in pixels and its reason |

With your own clips, the next cell links the report. (The stand-in's is at `detection.report`, until
the kernel stops.) The cells after it show what the report has for the first clip.
"""

# %%
with redirect_stderr(progress):
    detection = detect(fitted.path, TEST, OUTPUT)
for each in detection.clips:
    print(f"{each.clip.name}: {each.n_frames} frames; alarms: {len(each.alarms)}; {each.coverage}")
print(*detection.failures, *detection.notes, sep="\n", end="")
if not SIMULATED:
    link = quote(Path(os.path.relpath(detection.report)).as_posix())
    display(Markdown(f"[Open the report]({link}), which is `{detection.report.absolute()}`."))

# %%
first = detection.clips[0]
scores = results.read_scores(Path(OUTPUT, first.clip.name))
if SIMULATED:
    assert len(first.alarms) == 1 and 200 < first.alarms[0].first_frame < 250
timeline.score_over_time(*scores, model.threshold)

# %%
figure, row = style.new_figure(1, 3, (9, 2.5))
for axes in row:
    axes.set_axis_off()
pictured = [alarm for alarm in first.alarms if alarm.first_frame in first.excerpts]
for axes, alarm in zip(row, pictured, strict=False):
    axes.imshow(imageio.imread(first.excerpts[alarm.first_frame].poster))
    charts.label(axes, f"alarm in frames {alarm.first_frame} to {alarm.last_frame}")
    print(alarm.reason)
figure

# %% [markdown]
r"""
Begin with the share that was *judged*. A detector needs a moment to settle, and a recording may be
frozen or damaged in places. "No alarms" says nothing about those stretches, so each is listed.

Then read the chart in this order. First the *quiet* part: the score should wander well below the dashed
threshold. If it hugs the line, the test footage differs from the training footage in some way that
you have not noticed. Then the *shape* of each alarm: a real event builds and lasts, as this one
does once the exit has closed at 8 seconds, while a lone spike is more often a glitch in the recording. Last, the
*picture*, in which the most abnormal place is ringed. Ours shows heads and shoulders from straight
above. One frame cannot show that they have stopped, so in the report each alarm plays, from two
seconds before it began. With `overlay=True`, `detect` also writes the whole clip with its marks.

## Label

To measure the detector you need the truth. Watch the test clips, and write down each abnormal
stretch in a spreadsheet, with both ends included. Every other frame counts as normal. Decide what
"abnormal" means first, and label without the scores in front of you, or you will find yourself
agreeing with them. Save it as CSV, at the path `LABELS`, with these columns:

| Column | Holds |
|---|---|
| `clip` | The clip's name, which is its file's name without the ending |
| `first_frame`, `last_frame` | The stretch, counting from 0. A frame's number is its time in seconds times the frame rate. |
| `label` | Optional: what happened. A row labelled `normal` marks no event, and needs no frames. |

If there is no such file, the next cell starts one that calls every clip normal. Add a row for each
event, save it, and run on from here. The curve further down needs at least one event, so stage one
if you must. For the simulation we know the truth.
"""

# %%
if not Path(LABELS).exists():
    with Path(LABELS).open("w", encoding="utf-8", newline="") as file:
        rows = [[each.clip.name, "", "", "normal"] for each in detection.clips]
        rows = [["friday", 200, 299, "blocked exit"]] if SIMULATED else rows
        csv.writer(file).writerows([["clip", "first_frame", "last_frame", "label"], *rows])
    if not SIMULATED:
        print(f"Started {Path(LABELS).absolute()}. Add your events to it.")
print(Path(LABELS).read_text(encoding="utf-8-sig", errors="replace"))

# %% [markdown]
r"""
## What shall we measure?

Not the share of frames that are right. If one frame in a thousand is abnormal, a detector that
never alarms is right 99.9% of the time. There are two ways to be wrong, and we need a number for
each:

- the **detection rate** is the share of the *abnormal* frames that are in alarm;
- the **false alarm rate** is the share of the *normal* frames that are in alarm.

Both depend on the threshold. Lower it, and both rise. To judge the scores apart from any one
threshold, try them all, and plot one rate against the other. That is the **ROC curve** (receiver
operating characteristic, a name from radar).

### Seven frames by hand

Four normal frames score 1, 2, 3 and 5. Three abnormal frames score 3, 6 and 7. Start with the
threshold above them all, at the point $(0, 0)$, and lower it. Each abnormal frame that it reaches
moves the curve up by a third, and each normal frame moves it right by a quarter. At 3 it reaches one
of each together, and the curve goes diagonally.
"""

# %%
seven, odd = np.array([1, 2, 3, 5, 3, 6, 7]), np.arange(7) >= 4
small = metrics.roc_curve(seven, odd)
RATES = {"xlabel": "false alarm rate", "ylabel": "detection rate"}
RATES |= {"xlim": (-0.04, 1.04), "ylim": (-0.04, 1.04)}


def draw_threshold(step, above, below):
    level = min(small.threshold[step], 8)
    above.scatter(seven, odd, c=np.where(seven >= level, style.ALARM, style.GREY))
    above.axvline(level - 0.3, color=style.INK, linestyle="--", linewidth=0.9)
    above.set_yticks([0, 1], ["normal", "abnormal"])
    charts.label(above, f"alarm from {level:.0f} up", xlabel="score", xlim=(0, 8), ylim=(-1, 2))
    below.plot(small.false_alarm_rate, small.detection_rate, color=style.FAINT)
    below.plot(small.false_alarm_rate[: step + 1], small.detection_rate[: step + 1], "o-")
    charts.label(below, **RATES)


step_through(draw_threshold, range(7), shown=[1, 3, 4, 6], panels=2, size=(2.4, 1.9))

# %% [markdown]
r"""
Above, the frames to the right of the dashed threshold are in alarm. Below, the curve grows. A
perfect detector would go up the left side and along the top. Random scores would follow the
diagonal. Two numbers sum the curve up.

The **equal error rate** (EER) is where misses are as common as false alarms: where the false alarm
rate equals 1 minus the detection rate. Here that is on the diagonal step, at 2/7. Lower is better.

The **area under the curve** (AUC) has a neater meaning than it seems. Each normal frame adds a
strip of width $1/N_\text{normal}$, whose height is the share of abnormal frames that scored above
it. Adding up the strips counts *pairs*:

$$ \text{AUC} = P(\text{a random abnormal frame scores above a random normal one}), $$

where a tie, which makes a triangle, counts half. Of our 12 pairs, the 7 and the 6 win four each,
and the 3 wins two and ties one. So the AUC is 10.5/12 = 0.875.

That definition is a double loop, and an hour of video has billions of pairs. The library sorts the
scores once and takes running totals. We check the two against each other on scores full of ties,
which is where implementations go wrong.
"""


# %%
def share_of_pairs_won(scores, abnormal):
    pairs = product(scores[abnormal], scores[~abnormal])
    return np.mean([(high > low) + (high == low) / 2 for high, low in pairs])


show_source(metrics.roc_curve, metrics.auc, metrics.eer)

quoted(share_of_pairs_won(seven, odd), "0.875")
assert np.isclose(metrics.eer(small), 2 / 7)
rng = np.random.default_rng(0)
for _ in range(100):
    flags = np.arange(30) < rng.integers(1, 30)
    values = rng.integers(0, 5, 30) + flags
    assert np.isclose(
        metrics.auc(metrics.roc_curve(values, flags)), share_of_pairs_won(values, flags)
    )

# %% [markdown]
r"""
## Evaluate

`evaluate` joins the raw scores of all the clips into one curve. It also judges the alarms
themselves: how long each event took to raise one, and how many were raised for nothing. In a
terminal it is `refimpl evaluate results --labels labels.csv`.
"""

# %%
evaluation = evaluate(OUTPUT, LABELS)
if evaluation.auc is None:
    print("There is no curve until the labels have both normal and abnormal frames.")
else:
    print(f"AUC {evaluation.auc:.3f}, EER {evaluation.eer:.2f}")
print("False alarms:", evaluation.false_alarms.alarms)
print(*evaluation.events, *evaluation.notes, sep="\n")

pooled = [results.read_scores(Path(OUTPUT, name)) for name in evaluation.n_frames]
truth = {name: np.zeros(length, bool) for name, length in evaluation.n_frames.items()}
for event, *_ in evaluation.events:
    truth[event.clip][event.first_frame : event.last_frame + 1] = True
abnormal = np.concatenate(list(truth.values()))
_, score, alarm = map(np.concatenate, zip(*pooled, strict=True))

figure, axes = style.new_figure(size=(4, 3.4))
axes.plot([0, 1], [0, 1], ":", color=style.GREY, label="guessing")
if evaluation.auc is not None:
    curve = metrics.roc_curve(score, abnormal)
    axes.plot(curve.false_alarm_rate, curve.detection_rate, label="every threshold")
    axes.plot(alarm[~abnormal].mean(), alarm[abnormal].mean(), "o", label="the model's own alarms")
charts.label(axes, **RATES)
figure

# %% [markdown]
r"""
The dot is what you would get in use. The curve is what you could get if you chose the threshold
with the labels in hand, which you never can. Report both, and keep three things in mind.

**Count events, not frames.** Our 100 abnormal frames are *one* event, and a simulated one. A fine
AUC on one event is an anecdote.

**Labels have edges.** The exit closes at frame 200, but the crowd needs a moment to show it. The
frames that are missed are all at the start. Move the label a little and the AUC moves too, so the delay
is often the more useful figure.

**Normal frames are many.** A false alarm rate of 1% looks tiny on this plot. Yet it is over 14
minutes of alarm a day. If real events are rare, most alarms will be false even so.

## What goes wrong with real cameras

Lights switch on, poles sway, and recorders repeat or lose frames. You need not wait for these to
happen. Take the opening of the first test clip, spoil it in each way, and see what the model says.
This uses the detector's `watch`, which takes frames from anywhere and gives a verdict on each.
(With your own footage, set `OPENING` to a number of frames that are all normal.)
"""

# %%
OPENING = 130
clean = list(islice(first.clip.frames(model.view, model.settings.colour, print), OPENING))
times, pictures = zip(*clean, strict=True)
half = len(clean) // 2


def timed(spoilt):
    return [Frame(*pair) for pair in zip(times, spoilt, strict=False)]


versions = {
    "untouched": clean,
    "a light comes on": timed(nuisance.brightness_jump(pictures, at=half)),
    "the camera shakes": timed(nuisance.shake(pictures)),
    "frames are repeated": timed(nuisance.repeat_frames(pictures, share=0.1)),
    "the lens is covered": timed([*pictures[:half], *half * [0 * pictures[0]]]),
    "double speed, same timestamps": timed(pictures[::2]),
    "the view is mirrored": timed(picture[:, ::-1] for picture in pictures),
}
verdicts = {name: list(pipeline(KIND).watch(model, frames)) for name, frames in versions.items()}
judged = [[each.score for each in clip if not each.unjudged] for clip in verdicts.values()]
peaks = [max(clip, default=0) for clip in judged]
shares = [len(some) / len(clip) for some, clip in zip(judged, verdicts.values(), strict=True)]
alarmed = [any(verdict.alarm for verdict in each) for each in verdicts.values()]

figure, axes = style.new_figure(size=(8, 2.8))
names = [f"{name} ({share:.0%} judged)" for name, share in zip(versions, shares, strict=True)]
axes.barh(names, peaks, color=np.where(alarmed, style.ALARM, style.BLUE))
axes.axvline(model.threshold, color=style.INK, linewidth=0.9, linestyle="--", label="threshold")
axes.set_xscale("symlog", linthresh=model.threshold)
axes.xaxis.set_major_formatter("{x:g}")
axes.invert_yaxis()
charts.label(axes, xlabel="highest score (logarithmic above the threshold)")

quoted(0.01 * 24 * 60, "14")
if SIMULATED:
    assert alarmed[:5] == 5 * [False] and shares[4] < 0.5
    assert min(peaks[5:]) > peaks[0]
    assert alarm[first.alarms[0].first_frame :].all()
figure

# %% [markdown]
r"""
Each bar is the highest judged score of one version, and is blue if it raised no alarm. On the
simulated clip, the model shrugs off the three everyday faults. The covered lens raises no alarm
either, for quite another reason: a picture that never changes is taken to be frozen, and most of
that clip was not judged. Only the share tells the two kinds of silence apart.

In the last two versions the people did nothing unusual, yet the score rises, because their motion is
new to the model. Had they really run, or turned round, the pictures would be much the same. So an
orange bar there is a false alarm, and a blue one warns that the real event would be missed.
**The detector finds what is new, and cannot know what is wrong.**
Most trouble with real footage is of this kind:

| You see | Likely cause | What to do |
|---|---|---|
| Alarm from start to end | The camera was moved or zoomed, or the clip's frame rate is wrongly recorded | Fit again; check the rate |
| Alarms at the same hour each day | A normal state that training did not include, such as dusk or the rush | Add footage of it |
| Alarms always in one place | A tree, a screen, a reflection, a printed clock | Crop it out of all clips |
| An obvious event is missed | Something like it was in the training footage | Take that part out |
| A small event is missed | It covers only a few pixels at the working size | Crop to where it happens |
| Good figures that fall apart later | Settings or clips were chosen by looking at the test results | Keep some clips untouched until the end |

An alarm is a reason for a person to look, and no more. Someone in a wheelchair, or a child who runs,
may be rare in your footage and entirely in order. Film only where you have the right to.

## Exercises

The answers are in [solutions/your_own_footage.py](solutions/your_own_footage.py).

**1. On paper: five frames.** Three normal frames score 1, 4 and 6, and two abnormal ones score 4
and 9. Draw the ROC curve. Find the AUC twice: as an area, and by counting pairs. What is the EER?

<details><summary>Answer</summary>

Lowering the threshold past 9, 6, 4 and 1 takes the curve from $(0, 0)$ through $(0, 1/2)$,
$(1/3, 1/2)$ and $(2/3, 1)$ to $(1, 1)$. The three strips have areas $1/6$, $1/4$ and $1/3$, which
add up to 0.75. Of the six pairs, the 9 wins three, and the 4 wins one and ties one: $4.5/6$ again.

On the diagonal step, a share $s$ of the way along, the false alarm rate is $(1 + s)/3$ and the miss
rate is $(1 - s)/2$. They meet at $s = 1/5$, so the EER is 0.4.

</details>
"""

# %% tags=["claims"]
five = metrics.roc_curve([1, 4, 6, 4, 9], [0, 0, 0, 1, 1])
quoted(metrics.auc(five), "0.75")
quoted(metrics.eer(five), "0.4")

# %% [markdown]
r"""
**2. Should you believe an alarm?** A share `prevalence` of all frames is abnormal. Return the
chance that a frame in alarm really is abnormal. Try a detection rate of 0.9, a false alarm rate of
0.01 and a prevalence of 0.001.
"""


# %%
def chance_alarm_is_real(detection_rate, false_alarm_rate, prevalence):
    """A number from 0 to 1."""
    raise NotImplementedError


checks.chance_alarm_is_real(chance_alarm_is_real)

# %% [markdown]
r"""
**3. Count what an operator counts.** An operator is called once for each unbroken run of frames in
alarm, however long it is. Given two boolean arrays with an entry for each frame, return the number
of runs that touch no abnormal frame.
"""


# %%
def needless_calls(alarm, abnormal):
    """A whole number."""
    raise NotImplementedError


checks.needless_calls(needless_calls)

# %% [markdown]
r"""
**4. A threshold for a budget.** You can bear a false alarm rate of at most `budget`. A frame is in
alarm if its score is *above* the threshold. From the scores of normal frames alone, return the lowest
threshold that keeps to the budget. It will be one of those scores.
"""


# %%
def threshold_for(normal_scores, budget):
    """`budget` is at least 0 and less than 1."""
    raise NotImplementedError


checks.threshold_for(threshold_for)

# %% [markdown]
r"""
**5. Code review: several clips.** A colleague puts each clip's scores "on a common scale" before
joining them, and the AUC improves. What has the detector been told that it could not know in use?
What would happen to a clip in which nothing is wrong?
"""


# %%
def reviewed_pooled_auc(clip_scores, clip_labels):
    scaled = [(each - each.min()) / np.ptp(each) for each in clip_scores]
    return metrics.auc(metrics.roc_curve(np.concatenate(scaled), np.concatenate(clip_labels)))


checks.reviewed_pooled_auc(reviewed_pooled_auc)

# %% [markdown]
r"""
**6. Code review: ties.** This AUC matched the library on random scores. Then it gave 1 to a broken
detector whose score was always 0. Explain how, and mend it without calling `metrics`.
"""


# %%
def reviewed_auc(scores, abnormal):
    in_order = abnormal[np.argsort(scores, kind="stable")]
    normals_below = np.cumsum(~in_order)[in_order]
    return normals_below.sum() / (abnormal.sum() * (~abnormal).sum())


checks.reviewed_auc(reviewed_auc)

# %% [markdown]
r"""
**7. Open: beat a clock.** In many test sets each clip starts calmly and ends with its event. Score
every frame of your test clips by its number alone, and find the AUC of that. Try another score that
needs no learning, such as the mean difference from the frame before. Does the detector beat them?
How would you film a test set on which they fail?

<details><summary>Answer</summary>

On the stand-in the frame's number has an AUC of exactly 1, since the event fills the end of the only
clip. No detector can do better, so there the AUC alone shows nothing. A good answer gives each
baseline beside the detector, and compares delays and false alarms too. It films clips in which
nothing happens, clips that go on after their event, and events at varied times. It also notes that
with a handful of events, a small difference in AUC may be luck.

</details>
"""

# %% tags=["claims"]
if SIMULATED:
    assert metrics.auc(metrics.roc_curve(np.arange(len(abnormal)), abnormal)) > 1 - 1e-12

# %% [markdown]
r"""
## What to remember

- Fit on all that is normal, test on another day, and label without looking at the scores.
- The AUC is the chance that an abnormal frame outscores a normal one. It says nothing about the
  threshold, so give the delays and the false alarms too.
- A detector of novelty reports a moved camera as eagerly as a blocked exit.

[The manual](../docs/footage.md) lists every command and format. If you go on to write these
algorithms yourself, [chapter 20](20_verifying.ipynb) shows how to check them.
"""
