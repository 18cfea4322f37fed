# %% [markdown]
r"""
# 14. Going on learning

The camera at the door learnt its profile in one week, and has judged every clip by it since. But the
world moves. A cleaner starts to come each evening, and raises an alarm each evening. The night guard's
round is abolished, yet someone who copied it would pass unremarked. And as the lens gathers dust, all
the motion scores creep upwards.

The camera could keep every clip and fit again each night, but that takes longer every night, and never
forgets the guard. **Can it learn from each new clip once, throw the clip away, and stay the same
size?** Xiang and Gong took this up in a later paper. We shall follow its plan: store counts in place of
clips, keep a short list of odd behaviours that might recur, and let what has stopped fade away.

You need [Baum-Welch](06_baum_welch.ipynb), and the profile of chapter 12 and chapter 13.
"""

# %%
from dataclasses import replace

import numpy as np

from refimpl.behaviour import incremental, profile
from refimpl.course.checks import incremental_learning as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.course.story import DOOR, SOURCE, door_clip
from refimpl.learning import baum_welch, hmm
from refimpl.plots import charts, style
from synthetic.sequences import sample

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## Three numbers in place of the frames

One Gaussian was fitted to the frames 1, 2 and 3. Now 6 and 8 arrive. Must we still have the old frames?
Summarise each lot by its **mass** $n$, its **mean** $\mu$, and its **scatter** $S = \sum (x - \mu)^2$.
The old lot is $(3, 2, 2)$ and the new is $(2, 7, 2)$. Together they have

$$ n = n_1 + n_2, \qquad \mu = \frac{n_1 \mu_1 + n_2 \mu_2}{n}, \qquad S = S_1 + S_2 + n_1 (\mu_1 - \mu)^2 + n_2 (\mu_2 - \mu)^2. $$

The last follows by writing $x - \mu = (x - \mu_1) + (\mu_1 - \mu)$ for each old frame, and likewise for
the new; the cross terms sum to 0. So $n = 5$, $\mu = 4$ and $S = 2 + 2 + 12 + 18 = 34$, and the variance
is $34 / 5$ = 6.8, exactly as if we had kept all five frames. Such summaries are called **sufficient
statistics**.

An HMM has the same three for each state, with every frame weighted by $\gamma_t(j)$, and also the
expected numbers of starts and of moves. These are Baum-Welch's expected counts, and its M-step looks at
nothing else. Adding them up is what it already does with several clips.
"""

# %%
show_source(baum_welch.Counts, baum_welch.pool)
quoted(np.var([1, 2, 3, 6, 8]), "6.8")

# %% [markdown]
r"""
## Incremental EM

There is one catch. Expected counts depend on the model under which they were taken, and once the old
clips are gone, theirs cannot be taken again. **Incremental EM** accepts that. With $C_{\text{old}}$ the
stored counts and $X$ the new clips, it repeats

$$ C_{\text{new}} = \text{E-step}(X \mid \mathbf{B}), \qquad \mathbf{B} \leftarrow \text{M-step}(\rho \, C_{\text{old}} + C_{\text{new}}) $$

a few times, and then stores the sum. Each round *replaces* $C_{\text{new}}$, so that no clip is counted
twice. This is still EM. The lower bound that EM climbs holds for *any* beliefs about the hidden states,
so leaving the old clips' beliefs as they were only makes the bound less tight.

The factor $\rho$ is 1 at first. Once the stored counts are worth $n > 50$ clips, it is $50 / n$. So old
clips fade, and the model can follow the dust.
"""

# %%
show_source(incremental.absorb)

# %% [markdown]
r"""
How much do the stale counts cost? Fit a model to one clip of the door, and absorb 23 more, one at a
time. Compare that with fitting afresh to all the clips so far, and with the frozen first model. Each is
judged on other clips, by how far it falls short of the true model.
"""

# %%
stream = [door_clip(150, seed)[0] for seed in range(24)]
unseen = [door_clip(300, seed)[0] for seed in range(1000, 1020)]
prior = hmm.default_prior(np.concatenate(stream))


def shortfall(model):
    """In nats per frame."""
    return (hmm.log_likelihood(DOOR, unseen) - hmm.log_likelihood(model, unseen)).mean() / 300


first = hmm.fit(stream[:1], 3, prior=prior).model
component = incremental.counted(hmm.HMM.stack([first]), [stream[:1]], numbers=np.array([0]))
absorbed = [first]
for clip in stream[1:]:
    component = incremental.absorb(component, [clip], np.array([0]), prior)
    absorbed.append(component.models[0])

sizes = np.array([1, 2, 4, 8, 16, 24])
losses = {
    "frozen": [shortfall(first) for _ in sizes],
    "incremental": [shortfall(absorbed[n - 1]) for n in sizes],
    "fitted afresh": [shortfall(hmm.fit(stream[:n], 3, prior=prior).model) for n in sizes],
}
figure, axes = style.new_figure(size=(6, 2.9))
labels = {"xlabel": "clips seen", "ylabel": "nats per frame short", "yscale": "log"}
charts.draw_lines(axes, sizes, losses, **labels)
assert losses["incremental"][-1] < losses["frozen"][-1] / 5
assert losses["incremental"][-1] < losses["fitted afresh"][-1] + 0.005
figure

# %% [markdown]
r"""
The incremental model keeps up with the one that sees everything again, at the cost of one clip a step.
It cannot undo a poor arrangement of its states, though, since the stored counts hold them in place.

## Which model should learn?

A normal clip goes to its likeliest class. An abnormal clip must not: that would teach the class the
anomaly. Nor can it be dropped, or the cleaner would raise an alarm for ever. So it founds a
**candidate**, a component with a model and counts of its own, which takes no part in judging. Later
abnormal clips join the candidate if they **resemble** it.

What is near enough? As in [chapter 7](07_spectral_clustering.ipynb), fit a model $\mathbf{B}_X$ to the
new clip $X$ itself, and ask what the clip loses under the candidate's:

$$ \text{loss} = \frac{\log P(X \mid \mathbf{B}_X) - \log P(X \mid \mathbf{B}_{\text{candidate}})}{T}. $$

The first fit measures this loss on pairs of training clips from one class, and keeps its upper quartile
as the **reach**. A clip resembles a candidate if it loses less than the reach, and if no class explains
it better. The loss is a difference of log-densities, so it does not depend on the features' units.

A behaviour that is far from every class may vary more than they do. So for video a clip may also lose the share
`kinship` of what it loses under its best class, if that is more than the reach. Here that share is 0.
"""

# %%
show_source(incremental.assign)
assert profile.DEFAULT.kinship == 0

# %% [markdown]
r"""
## Promotion and retirement

Each component has a **weight**, a count of its recent clips. Every clip that the camera sees multiplies
all the weights by $e^{-1/M}$, where the memory $M$ is 200 clips, and adds 1 to its own component's. A
behaviour that makes up a share $s$ of the clips therefore settles at a weight of about $sM$.

- A candidate whose weight rounds to 3 becomes a class, with a number that has never been used.
- A candidate that fades below ½ is deleted, and only the 16 heaviest are kept. So a one-off is
  forgotten, and the model's size is bounded.
- A class is **retired** when it has had none of the last $M$ normal clips, and its share says that it
  should have had ten. A class that still occurs misses ten with a chance of only $e^{-10}$.

The classes' weights, scaled to sum to 1, are the shares $N_k / N$ of the composite model.
"""

# %%
show_source(incremental.learn, incremental.retire)

# %% [markdown]
r"""
## Twelve weeks at the door

The camera learns from office hours and the night rounds. Then the rounds stop. From the third week a
cleaner comes, whose machine gives high motion scores. Each week also brings two one-offs, each with
scores unlike any other's. To keep the story short, the memory is 60 clips.
"""

# %%
rng = np.random.default_rng(0)
rounds = np.array([[0.9, 0.1, 0], [0.2, 0.8, 0], [1, 0, 0]])
KINDS = {
    "office hours": SOURCE,
    "night rounds": replace(SOURCE, transition=rounds, means=np.array([[-1.0], [11], [4]])),
    "cleaner": replace(SOURCE, means=np.array([[14.0], [18], [16]])),
}


def clips_of(kind, count):
    return [sample(KINDS[kind], 150, rng) for _ in range(count)]


def one_offs(count):
    odd = [replace(SOURCE, means=rng.uniform(-60, 60, (3, 1))) for _ in range(count)]
    return [sample(source, 150, rng) for source in odd]


training = clips_of("office hours", 20) + clips_of("night rounds", 12)
profiles = [profile.fit(training, 3, settings=replace(profile.DEFAULT, memory=60))]
for week in range(1, 13):
    new = clips_of("office hours", 7) + clips_of("cleaner", int(week >= 3)) + one_offs(2)
    profiles.append(profile.update(profiles[-1], new))


def draw_week(week, axes):
    components = profiles[week].experience.components
    for means, weight, number in zip(
        components.models.means, components.weights, components.numbers, strict=True
    ):
        colour = style.GREY if number == incremental.CANDIDATE else style.colour(number)
        axes.plot(np.sort(means.ravel()), 3 * [weight], "o-", color=colour, markersize=3)
    axes.axhline(2.5, color=style.INK, linewidth=0.8, linestyle="--")
    limits = {"xlim": (-65, 65), "ylim": (0.4, 70), "yscale": "log"}
    charts.label(axes, f"week {week}", xlabel="means of the states", ylabel="weight", **limits)


step_through(draw_week, range(13), shown=[0, 4, 7, 12], name="week", size=(2.5, 2.6))
print("Class numbers by week:", *(each.numbers for each in profiles))
assert [profiles[week].numbers.tolist() for week in (0, 4, 7, 12)] == [
    [0, 1],
    [0, 1],
    [0, 1, 2],
    [0, 2],
]

# %% [markdown]
r"""
Each line is a component, drawn through the means of its three states at the height of its weight.
Classes are in colour, and candidates grey. The one-offs enter at a weight of 1 and sink. The cleaner's
candidate climbs a step each week, crosses the dashed line, and becomes class 2. The night rounds sink
too, until they are retired. Their number is not reused, so a log that says "class 2" means the same thing
in every week.

Here is what that does to the alarms, on clips that the camera does not learn from.
"""

# %%
probes = {kind: clips_of(kind, 15) for kind in KINDS} | {"one-offs": one_offs(15)}
alarmed = {
    kind: np.array([(each.assess(clips)[0] > each.threshold).mean() for each in profiles])
    for kind, clips in probes.items()
}
figure, axes = style.new_figure(size=(6.5, 2.9))
charts.draw_lines(axes, np.arange(13), alarmed, xlabel="week", ylabel="share that raises an alarm")

assert alarmed["office hours"].max() < 0.1 < 0.9 < alarmed["one-offs"].min()
assert alarmed["cleaner"][[0, -1]].round().tolist() == [1, 0]
assert alarmed["night rounds"][[0, -1]].round().tolist() == [0, 1]
figure

# %% [markdown]
r"""
The cleaner becomes normal, the guard's round becomes abnormal, and the other two stay as they were.

## How it fails

### Whatever recurs is normal

The camera has no idea of right and wrong. A thief who comes three times in the same way has a class.
That is why `profile.update` returns a new profile, and leaves the old one as it was: look at what was
learnt before you put it to work.

### A slow change is never noticed

Following the dust is the same thing as being led astray by small steps. Raise all the motion scores by
0.1 a week for thirty weeks, and compare the profile that goes on learning with the first.
"""

# %%
frozen = led = profile.fit(clips_of("office hours", 20), 3, labels=20 * [0])
peaks = []
for week in range(31):
    dusty = [clip + 0.1 * week for clip in clips_of("office hours", 25)]
    peaks.append([np.median(each.assess(dusty[:7])[0]) for each in (frozen, led)])
    led = profile.update(led, dusty)

figure, axes = style.new_figure(size=(6, 2.7))
axes.axhline(frozen.threshold, color=style.INK, linewidth=0.8, linestyle=":", label="threshold")
lines = dict(zip(["frozen", "updated"], np.transpose(peaks), strict=True))
charts.draw_lines(axes, np.arange(31), lines, xlabel="week", ylabel="median peak score")
assert lines["updated"].max() < frozen.threshold < lines["frozen"][-1] and led.n_classes == 1
figure

# %% [markdown]
r"""
The updated profile sees nothing amiss, which is right for dust and wrong for a failing door. Keep an old
profile running beside the new one if slow changes matter. Against a quicker form of the same danger
there is one guard: a clip that peaks above 60% of the threshold is given its class but not learnt from.
Otherwise each near miss would widen the class, and let the next one in. Nor is a clip with a corrupt
value learnt from, since one such frame can ruin a variance.

### If you read the paper beside this

The plan is the 2008 paper's, and the tests are this library's. That paper judges a finished clip by the
ratio of a normal mixture to an abnormal one, starts a component at a fixed −0.5 nats a frame, and
promotes and demotes at fixed weights. Those numbers depend on the features' units and on the number of
classes, so here the alarm is the profile's own, the reach is learnt, and weights count clips.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/incremental_learning.py](solutions/incremental_learning.py).
"""

# %% [markdown]
r"""
**1. On paper: how rare is too rare?** With a memory of 200 clips, a behaviour occurs exactly once in
every $g$ clips. Just after a sighting, what does its weight tend to? It is promoted if that reaches 2.5.
What is the largest $g$ that will do?

<details><summary>Answer</summary>

Between sightings the weight is multiplied by $f = e^{-g/200}$, so it tends to
$1 + f + f^2 + \dots = 1 / (1 - f)$. That reaches 2.5 if $f \ge 0.6$, which means
$g \le 200 \log (1 / 0.6)$, or about 102. So a behaviour must make up some 1% of the clips.

</details>
"""

# %% tags=["claims"]
quoted(200 * np.log(1 / 0.6), "102")

# %% [markdown]
r"""
**2. Pool two summaries.** Each argument is a mass, a mean and a scatter. Return those of both together.
"""


# %%
def pooled(first, second):
    """Three numbers."""
    raise NotImplementedError


checks.pooled(pooled)

# %% [markdown]
r"""
**3. The weights.** `owners` lists the component of each clip, in order. Starting from zeros, apply the
rule of the text one clip at a time: fade every weight, then add 1. Return the final weights.
"""


# %%
def final_weights(owners, n_components, memory):
    """Shape (n_components,)."""
    raise NotImplementedError


checks.final_weights(final_weights)

# %% [markdown]
r"""
**4. A whole update.** Write three rounds of incremental EM for a MOHMM, with $\rho = 1$ and no prior.
[Its description](../docs/operations.md#incremental_update) gives the shapes. You may call
`baum_welch.e_step` for the counts of one clip, and your own `pooled`.
"""


# %%
def incremental_update(
    start, transition, means, variances, stored_starts, stored_moves, stored_mass, sequences
):
    """The new start, transition, means and variances."""
    raise NotImplementedError


checks.incremental_update(incremental_update)

# %% [markdown]
r"""
**5. Open: the weekend.** Office hours stop for two days in seven, and a yearly fire drill is normal too.
What does the rule for retirement do with each? Design something better, and say what it costs.

<details><summary>Answer</summary>

The rule counts clips and not days, so a quiet weekend is harmless, but one with over 200 normal clips of
other kinds retires the office hours; they return after three alarms, under a new number. The drill is
forgotten every year. A good answer weighs a longer memory, which also keeps the guard's round for longer,
against a profile for each time of the week, which needs more training clips, and against keeping retired
classes as candidates that one sighting restores, which lets the model grow.

</details>
"""

# %% [markdown]
r"""
## What to remember

- Expected counts are sufficient for the M-step, so they can be stored in place of the clips.
- An abnormal clip is kept as a candidate. It becomes normal by recurring, and in no other way.
- A model that adapts can be led. Check what an update has learnt.

This detector needs visits that can be told apart, and in a crowd there are none. Chapter 15 starts on the second.

**Source.** Xiang and Gong, "Incremental and adaptive abnormal behaviour detection" (2008). The account
here is a reconstruction, which has not been checked against that paper's text.
"""
