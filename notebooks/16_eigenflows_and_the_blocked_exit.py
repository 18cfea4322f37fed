# %% [markdown]
r"""
# 16. Eigenflows and the blocked exit

Our camera now hangs above a crowded passage. Hundreds of people walk towards an exit, too close
together to be told apart or followed. Then the exit closes. Nobody runs and nothing new appears:
the crowd merely stops, and those behind begin to press.

**How soon can the camera notice, having seen only normal days?** This chapter builds Andrade,
Blunsden and Fisher's answer. Describe each frame by its optical flow, boil the flow down to ten
numbers, learn how those numbers behave with hidden Markov models, and raise the alarm when they
become improbable. The new ideas are principal component analysis and an honest way to set a
threshold. The rest comes from chapters 4, 6, 7 and 15.
"""

# %%
from dataclasses import replace

import numpy as np

from refimpl import crowd
from refimpl.clustering import affinity
from refimpl.course.checks import eigenflows_and_the_blocked_exit as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.crowd import detector, eigenflows, flow_fields, model_bank, thresholds
from refimpl.crowd.additions import shake, timing
from refimpl.crowd.additions.residual import log_residual
from refimpl.crowd.settings import GLOBAL
from refimpl.experiments.crowd_footage import Crop
from refimpl.learning import hmm, pca
from refimpl.plots import charts, crowds, style
from refimpl.stream import Frame
from synthetic.crowd import simulate

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
r"""
## A crowd to practise on

Nobody blocks a real exit to test a detector, so the paper simulates, and so do we. In Helbing's
**social force** model each person is a disc with a velocity $v$ and a desired velocity $v_0 e$: a
pace $v_0$ of their own, in the direction $e$ of the exit. They accelerate by

$$ \frac{dv}{dt} = \frac{v_0 e - v}{\tau} + \text{pushes from people} + \text{pushes from walls} + \text{noise}. $$

The first term closes the gap to the desired velocity in about $\tau$ = 0.5 s. The pushes grow
quickly as a gap shrinks, and are felt more from ahead than from behind. No rule says "queue", yet a
dense crowd slows down and a blocked one jams. The people are then drawn as a camera would see them,
at 25 frames a second, and the detector gets only those pixels.

We simulate one normal run to learn from, and another in which the exit closes at frame 300. To keep
the chapter quick, the camera watches only a quarter of the passage, next to the exit.
"""

# %%
CROP, EVENT = Crop(left=192, top=72, width=192, height=144), 300


def footage(*arguments, **options):
    pictures = CROP.pictures(simulate(*arguments, **options))
    return [Frame(n / 25, picture) for n, picture in enumerate(pictures)]


training_frames = footage("normal", frames=801, seed=0)
test_frames = footage("blocked-exit", frames=451, event_frame=EVENT, seed=2)

# %% [markdown]
r"""
## From frames to fields

The frames are smoothed, the flow between each two is estimated as in chapter 15, and each **cell**
of 8 × 8 pixels keeps the median of its flow. We call the result a **field**: a vector $(u, v)$ for
each cell, in pixels per frame, with $u$ to the right and $v$ downwards. `crowd.observe` gives all
the fields of a clip. We take the published preset, with its first cue only and no foreground mask.
"""

# %%
show_source(flow_fields.velocities)

SETTINGS = replace(
    crowd.PUBLISHED, cues=crowd.PUBLISHED.cues[:1], preparation=flow_fields.Preparation()
)
training = crowd.observe(training_frames, CROP.view, SETTINGS).astype(float)
test = crowd.observe(test_frames, CROP.view, SETTINGS).astype(float)
print("(frames, rows, columns, 2):", training.shape)


def draw_moment(t, above, below):
    crowds.draw_picture(above, test_frames[t].pixels, title=f"frame {t}", xlabel="")
    crowds.draw_arrows(below, test[t], longest=1.2)


step_through(draw_moment, range(450), [250, 345, 440], name="frame", panels=2, size=(3, 2.4))

# %% [markdown]
r"""
The exit is the right edge. The three pictures look much alike, and the three fields do not: the
standstill spreads back from the exit.

The paper also sets the flow to zero outside the foreground of chapter 10, and chapter 17 shows why we
do not. Real cameras need more care than the paper describes. A recorder that repeats a frame would
show a crowd standing still, and one that loses frames a crowd that leaps, so `timing` skips repeats
and cuts the clip at gaps. A camera that shakes adds one vector to every cell, and `shake` takes out
the quick part of any such motion.
"""

# %%
spoilt = [Frame(n / 25, training_frames[k].pixels) for n, k in enumerate([0, 1, 2, 2, 3])]
spoilt += training_frames[20:23]  # one frame is repeated, and then many are lost
runs = timing.runs(timing.without_repeats(spoilt), period=1 / 25)
print("frames used:", [[round(25 * frame.time) for frame in run] for run in runs])

jolts = np.random.default_rng(0).normal(0, 0.5, (200, 1, 1, 2))
steady = np.array(list(shake.without_shake(training[:200] + jolts)))
left_over = (steady - training[:200])[shake.WINDOW :].std()
print(f"A shake of 0.5 px a frame is cut to {left_over:.1f}.")

# %% [markdown]
r"""
## Too many numbers

Even our small field holds $D = 18 \times 24 \times 2 = 864$ numbers, and the paper's holds 3,456.
A Gaussian over so many cannot be learnt from a few hundred frames. But neighbouring cells move
together, so a field may be close to a weighted sum of a few fixed patterns.

Write a field as one long vector $x$. Choose a pattern $e$ of length 1. The multiple of $e$ that
comes nearest to $x$ is $g\,e$, where the weight $g = x \cdot e$ is called the **projection**. By
Pythagoras, what is left over has squared length $|x|^2 - g^2$. So the pattern that leaves least,
over training fields $x_1, \dots, x_N$, is the one with the largest mean squared projection:

$$ \frac{1}{N} \sum_n (x_n \cdot e)^2 = e^\top C e, \qquad C = \frac{1}{N} \sum_n x_n x_n^\top = \frac{X^\top X}{N}. $$

Here $X$ has a field in each row. $C$ is symmetric, so it has perpendicular eigenvectors, and
$e^\top C e$ is a weighted mean of their eigenvalues. It is largest when $e$ is the eigenvector with
the largest eigenvalue. The best second pattern is the next eigenvector, and so on. This is
**principal component analysis** (PCA), and the top $J$ eigenvectors of flow fields are called
**eigenflows**.

### By hand

Take a camera with just two cells, which measures only $u$. It has seen two fields, $(3, 1)$ and
$(1, 3)$: people always move, but sometimes one side is quicker. Then

$$ C = \frac{1}{2} \begin{pmatrix} 9 + 1 & 3 + 3 \\ 3 + 3 & 1 + 9 \end{pmatrix} = \begin{pmatrix} 5 & 3 \\ 3 & 5 \end{pmatrix}. $$

Multiply it out to check that $(1, 1)/\sqrt 2$ has eigenvalue 8 and $(1, -1)/\sqrt 2$ has 2. The
first eigenflow says "everyone walks", and both fields have the weight $4/\sqrt 2 = 2.83$ on it. The
second says "one side is quicker". A stopped crowd, $(0, 0)$, has weight 0 on the first.
"""

# %%
two_fields = np.array([[3.0, 1.0], [1.0, 3.0]])
by_hand = pca.fit(two_fields, 2, centre=False)
print("eigenvalues:", by_hand.variances, " first eigenflow:", by_hand.components[0])
assert np.allclose(by_hand.variances, [8, 2])
quoted(pca.project(by_hand, two_fields)[0, 0], "2.83")

# %% [markdown]
r"""
### The definition, and a short cut

The definition asks for the eigenvectors of a $D \times D$ matrix, which costs about $D^3$ steps.
With fewer fields than numbers in each, there is a cheaper way. If $a$ is an eigenvector of the
$N \times N$ matrix $X X^\top$, with $X X^\top a = \lambda a$, then multiplying by $X^\top$ gives
$X^\top X \,(X^\top a) = \lambda \,(X^\top a)$. So $X^\top a$ is an eigenflow, once its length is
made 1. The library takes whichever matrix is smaller. An eigenvector's sign is arbitrary, so the
check ignores it.
"""

# %%
show_source(pca.fit, pca.project)

vectors = training.reshape(len(training), -1)  # (N, D)
few = vectors[::4]
_, defined = np.linalg.eigh(few.T @ few / len(few))  # columns, from the smallest eigenvalue up
quick = pca.fit(few, 10, centre=False).components
assert np.allclose(np.abs(quick @ defined[:, :-11:-1]), np.eye(10), atol=1e-8)
print("The two agree on all ten eigenflows.")

# %%
basis = pca.fit(vectors, 50, centre=False)
shares = basis.variances / (vectors**2).sum(axis=1).mean()

figure, row = style.new_figure(1, 3, (9.5, 2.9), sharey=True)
for j, axes in enumerate(row):
    title = f"eigenflow {j + 1}: {shares[j]:.1%} of the energy"
    crowds.draw_arrows(axes, basis.components[j].reshape(training.shape[1:]), title=title)
figure

# %% [markdown]
r"""
The **energy** of a field is its squared length. Most of it lies along the first eigenflow,
which is the march to the exit: this is the paper's Fig. 1. The others are ripples, in which some
people go a little faster and others slower. Each panel has its own scale.

Now rebuild two fields that PCA has not seen, adding one eigenflow at a time: a normal one above,
and one from the jam below. The part that is still missing is the **residual**.
"""


# %%
def draw_rebuilt(n_eigenflows, *column):
    top = pca.PCA(basis.origin, basis.components[:n_eigenflows], basis.variances[:n_eigenflows])
    for axes, t in zip(column, [250, 360], strict=True):
        field = test[t].reshape(1, -1)
        rebuilt = pca.reconstruct(top, pca.project(top, field)).reshape(test.shape[1:])
        missing = pca.residual_energy(top, field)[0] / (field**2).sum()
        title = f"frame {t}, J = {n_eigenflows}: {missing:.0%} missing"
        crowds.draw_arrows(axes, rebuilt, longest=1.2, title=title)


step_through(draw_rebuilt, range(1, 51), [1, 10, 50], name="J", panels=2, size=(3, 2.5))

# %% [markdown]
r"""
One eigenflow gives most of the normal field, and the rest comes slowly, since it is the whims of
single people. The jam is of a kind that training never showed, and a larger share of it stays
missing. We shall come back to that.

The paper keeps $J = 10$ weights for each frame (its Eq. 1 and 2). `eigenflows.fit` does the PCA,
and also standardises each weight: it subtracts the training mean and divides by the training
deviation. These are the **features**. Their first axis is for *regions*, of which there is only
one until chapter 17.
"""

# %%
flows = eigenflows.fit([training], n_eigenflows=10)
(features,) = flows.features(test)  # (T, J)

figure, axes = style.new_figure(size=(7, 2.8))
crowds.mark_event(axes, EVENT)
lines = {f"feature {j + 1}": features[:, j] for j in range(3)}
charts.draw_lines(axes, np.arange(450), lines, xlabel="frame", ylabel="training deviations")
figure

# %% [markdown]
r"""
## A bank of models

Here the first feature alone gives the jam away. The paper wants a detector that does not need to be
told which feature to watch, and that can learn a scene with several kinds of normal motion. So it
models all the features, in four steps.

1. Cut the training features into **segments** $W_n$ of 100 frames. Fit an HMM $B_n$ to each, with
   10 states and a mixture of 3 Gaussians in each state (chapter 6).
2. Write $L(W \mid B)$ for the log-likelihood per frame. Two segments are alike if each is probable
   under the other's model: $S_{ij} = \frac12 [L(W_j \mid B_i) + L(W_i \mid B_j)]$ (Eq. 3).
3. Group the segments by self-tuning spectral clustering (chapter 7), which chooses the number $K$
   of groups, and fit one HMM $M_k$ to each group. These are the **bank**, $M$.
4. A new **window** $W$, the last 50 frames, is as normal as its best model says:
   $L(W \mid M) = \max_k L(W \mid M_k)$ (Eq. 4).
"""

# %%
show_source(model_bank.cluster_segments)

segments = [flows.features(part)[0] for part in model_bank.segments([training], 100)]
own_models = model_bank.fit_models([[segment] for segment in segments], GLOBAL.bank, seed=0)
similarity = affinity.likelihood_affinity(own_models, segments)
labels = model_bank.cluster_segments(own_models, segments)
assert (similarity.argmax(axis=1) == np.arange(8)).all()

figure, axes = style.new_figure(size=(4.6, 3.4))
figure.colorbar(axes.imshow(similarity, cmap=style.SEQUENTIAL), label="S (nats per frame)")
axes.set_xticks(range(8), labels)
charts.label(axes, xlabel="each segment's group", ylabel="segment")
figure

# %% [markdown]
r"""
Each square is $S_{ij}$ for two of the eight segments. The diagonal stands out, and little else
does. Each model has some 700 parameters for the 1,000 numbers of its segment, so it half memorises
them. And this crowd has only one kind of normal motion, so the groups mean little. The clustering
earns its keep in a scene that has several, such as a platform with and without a train.

By the definition, Eq. 4 runs the forward algorithm afresh over every window, 50 steps for each new
frame. The library lets the forward pass run on, and averages the last 50 log-evidences $\log c_t$
of chapter 4, which takes one step. The two differ only in the belief with which a window starts.
So they must agree exactly on the first window, and should be close afterwards.
"""

# %%
show_source(model_bank.window_likelihoods)

cue = GLOBAL.learn([training], frame_rate=25, seed=0)  # eigenflows and bank together


def likelihoods(cue, fields):
    """L for each window, from the first that is full."""
    return np.ravel(list(cue.trace(fields, stretch=100)))[49:]


windows = [features[t : t + 50] for t in range(401)]
afresh = hmm.log_likelihood(cue.bank.models, windows).max(axis=0) / 50
running = likelihoods(cue, test)
assert np.isclose(afresh[0], running[0])
assert np.median(np.abs(afresh - running)) < 0.1
print("They agree on the first window, and on most others to within 0.1 nats a frame.")

# %% [markdown]
r"""
## Where to put the threshold

The alarm rings when $L(W \mid M)$ falls below a threshold $Th_{Ab}$ (Eq. 5), which the paper puts
three standard deviations below normal; we take "normal" to be the median. But which normal frames
should be measured? The bank has half memorised its training frames, and finds them more probable
than any new ones.

So we **hold out** a part of the training footage, learn from the rest, and measure on that part.
Each part, or **fold**, takes its turn. A fold is one long stretch, since a frame's neighbours are
nearly copies of it, and holding out scattered frames would hide nothing from the model.
"""

# %%
show_source(thresholds.held_out_values)

seen = likelihoods(cue, training)
held_out = -thresholds.held_out_values(GLOBAL, [training], 25, n_folds=2, seed=0)  # it gives −L
new = running[: EVENT - 49]
naive, honest = (np.median(values) - 3 * values.std() for values in (seen, held_out))
assert honest < new.min() < naive

figure, axes = style.new_figure(size=(7, 3.2))
axes.axvline(naive, color=style.INK, linestyle=":", label="threshold from training")
axes.axvline(honest, color=style.INK, linestyle="--", label="threshold from held-out")
samples = {"training frames": seen, "held-out frames": held_out, "a new normal run": new}
charts.draw_histograms(axes, samples, xlabel=crowds.LIKELIHOOD, ylabel="windows", ylim=(0, 170))
figure

# %% [markdown]
r"""
The new run is perfectly normal, yet it lies in the far tail of the training frames, and a threshold
from those is crossed within twelve seconds. The held-out frames are a much better guide. They are
not perfect: they come from the same run as the training frames, and their models had only half as
much to learn from.

## Back to the question
"""

# %%
frames = np.arange(49, 450)
delay = frames[(running < honest) & (frames >= EVENT)][0] - EVENT
print(f"The alarm rings {delay} frames after the exit closes.")

figure, axes = style.new_figure(size=(7, 2.8))
crowds.mark_event(axes, EVENT)
crowds.mark_threshold(axes, honest)
charts.draw_lines(axes, frames, {"": running}, xlabel="frame", ylabel=crowds.LIKELIHOOD)
axes.set_ylim(-100, 0)
figure

# %% [markdown]
r"""
This is the paper's Fig. 2, for one run; the curve goes on falling far below the picture. The paper
claims an alarm within 200 frames. `refimpl reproduce blocked-exit` tests that on ten runs of the
whole picture, and counts the false alarms too. There the paper's foreground mask is in use, which
makes the drop shallower and the alarm later.

## How it fails

### Centring

Nearly every PCA routine first subtracts the mean, and the paper does not say whether its own does.
Try that by hand. The mean of our two fields is $(2, 2)$, which leaves $(1, -1)$ and $(-1, 1)$, and
the only pattern is "one side is quicker". The stopped crowd becomes $(-2, -2)$, which is
perpendicular to it. Its projection is 0, exactly the average of the normal ones.
"""

# %%
centred = pca.fit(two_fields, 1, centre=True)
stopped = np.zeros((1, 2))
assert np.allclose(pca.project(centred, stopped), 0)
print("residual energy of the stopped crowd:", pca.residual_energy(centred, stopped))

# %% [markdown]
r"""
The one thing that all normal fields have in common has been thrown away. A real crowd's pace varies
a little, so some of the march may survive in the centred eigenflows, but only by luck. The library
does not centre.

### Motion that the eigenflows cannot express

That example also shows the remedy: what the projections miss is in the residual. Whatever is
perpendicular to the eigenflows is invisible to the bank, however violent. Add a pattern of that
kind to some normal fields, as strong as the march itself, and compare the two measures.
"""

# %%
calm = test[100:200]
scatter = np.random.default_rng(0).normal(0, 0.6, calm.shape).reshape(100, -1)
scatter -= pca.reconstruct(flows.bases[0], pca.project(flows.bases[0], scatter))
wild = calm + scatter.reshape(calm.shape)

assert np.allclose(likelihoods(cue, wild), likelihoods(cue, calm))
rise = np.exp((log_residual(flows.bases[0], wild) - log_residual(flows.bases[0], calm)).mean())
print(
    f"L has not changed at all. The residual's energy is about {round(rise, -1):.0f} times as high."
)

# %% [markdown]
r"""
### A standstill in the training footage

The bank believes whatever it is shown. Let the first second of training be frozen, as it is when a
recorder stalls, or when a foreground mask is still empty. Some state then learns that no motion is
normal, and the bank is happy to stay in that state for ever.
"""

# %%
frozen = np.concatenate([np.zeros_like(training[:25]), training[25:]])
fooled, standstill = GLOBAL.learn([frozen], frame_rate=25, seed=0), np.zeros_like(calm)
assert likelihoods(cue, standstill).mean() < honest
assert likelihoods(fooled, standstill).mean() > likelihoods(fooled, calm).mean()
print("A complete standstill is now more probable than a normal crowd.")

# %% [markdown]
r"""
That is why repeated and frozen frames are skipped, and why the published preset waits for its background model
to settle before it gives any field.

## The whole detector

A **cue** is any way of turning fields into a number that rises when something is wrong. We have met
two, $-L$ and the residual. `crowd.learn` fits each cue of a preset, and uses held-out footage to
give it a scale on which its usual value is 0 and its threshold is 1. `crowd.judge` takes the highest
as the frame's **score**, and raises the alarm above 1. The presets are listed in
`refimpl.crowd.settings`.
"""

# %%
show_source(detector.calibrate)

model = crowd.learn([training], CROP.view, SETTINGS)
verdicts = list(crowd.judge(model, test))
first = next(t for t, verdict in enumerate(verdicts) if verdict.alarm)
print(f"{first - EVENT} frames after the exit closes, {verdicts[first].reason}.")
assert first == EVENT + delay

# %% [markdown]
r"""
That is the alarm that we found step by step. The published preset adds the local analysis of
chapter 17. The default preset has neither the bank nor the residual: on real footage they add
nothing to the simpler model of chapter 18.

## Exercises

The answers are in
[solutions/eigenflows_and_the_blocked_exit.py](solutions/eigenflows_and_the_blocked_exit.py).

**1. On paper: three cells.** A camera with three cells has seen the fields $(2, 2, 0)$ and
$(2, 2, 0)$ by day, and $(0, 0, 1)$ at night. Find the uncentred eigenflows and their eigenvalues.
With $J = 2$, what are the projections and the residual energy of $(2, -2, 0)$, in which two people
walk towards each other?

<details><summary>Answer</summary>

The two kinds of field are perpendicular, so they are the eigenflows: $(1, 1, 0)/\sqrt 2$ with
eigenvalue $2 \cdot 8 / 3 = 16/3$, and $(0, 0, 1)$ with $1/3$. Both projections of $(2, -2, 0)$ are 0,
so to the bank it looks like an empty scene. All of its energy, 8, is in the residual.

</details>

**2. How many eigenflows?** Return the smallest $J$ whose uncentred eigenflows hold at least `share`
of the energy of the (N, D) `points`. Try it on `vectors` with 0.8 and with 0.95. Why is
"keep a fixed share of the energy", a common rule, a poor one here?
"""


# %%
def fewest_eigenflows(points, share):
    """A count, from 1 up."""
    raise NotImplementedError


checks.fewest_eigenflows(fewest_eigenflows)

# %% [markdown]
r"""
**3. Code review.** This function is given $\log c_t$ for each frame of a window under each model of
a bank, shape (K, T), and should return Eq. 4. It passed its tests with a bank of one model. Fix it,
and describe an abnormal window that the faulty version would accept.
"""


# %%
def reviewed_bank_likelihood(log_evidences):
    return log_evidences.max(axis=0).mean()


checks.reviewed_bank_likelihood(reviewed_bank_likelihood)

# %% [markdown]
r"""
**4. Code review.** This should return the frame numbers to learn from and those to hold out, for
one fold of a clip. The two never overlap and every frame is held out once, yet the threshold that
results gives many false alarms. Fix it.
"""


# %%
def reviewed_fold(n_frames, fold, n_folds):
    frames = np.arange(n_frames)
    held = frames % n_folds == fold
    return frames[~held], frames[held]


checks.reviewed_fold(reviewed_fold)

# %% [markdown]
r"""
**5. Open: a platform.** On a railway platform, people wait, and then all move at once when a train
comes. Which steps of the bank would matter there that did not matter here? Could it notice a crowd
that rushes when no train has come?

<details><summary>Answer</summary>

The clustering would matter, since there are at least two kinds of normal motion, and so would the
transitions, for windows in which one turns into the other. Eq. 4 accepts any window that some model
explains, whatever came before it. So a rush without a train is caught only if the train itself is in
the picture and in the eigenflows. A good answer also asks whether each fold holds both kinds.

</details>

## What to remember

- PCA finds the few patterns that leave the least residual. Do not centre when the mean is the very
  thing whose absence you want to notice.
- A bank scores a window by the best of several HMMs. It sees only the projections, and is blind
  to the residual.
- Set a threshold on long stretches of footage that the model has not seen.

A blocked exit changes the whole picture. [Chapter 17](17_local_analysis_and_the_fall.ipynb) looks
for one person.

**Sources.** Andrade, Blunsden and Fisher, sections 3.1 to 3.5 and 4.1. Their $L$ is a sum over the
window, where ours is a mean. The residual and the held-out thresholds are not in the paper.
"""
