# %% [markdown]
r"""
# 10. The background model

Until now our camera has been handed tidy numbers: a position, a motion score. What it really gets
is a grid of brightnesses, nearly all of which show walls and floor. Before it can learn what people
normally do, it has to find the people.

**Which pixels are not part of the scene?** Nobody will give it a photograph of the empty scene, and
one would soon be out of date: the sun moves, a sign blinks, a chair is left somewhere new. So the
camera must learn what is normal *for each pixel*, and go on learning. It is the problem of the
whole course in miniature, and its solution is the mixture of chapter 2, fitted one frame at a time.
Both papers begin with this step, which is due to Stauffer and Grimson. All the footage here is
simulated.
"""

# %%
from dataclasses import replace
from itertools import accumulate, islice

import numpy as np
from scipy.stats import norm

from refimpl.course import scenes
from refimpl.course.checks import background_model as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.plots import charts, pictures, style
from refimpl.vision import background, camera, filters, motion
from refimpl.vision.additions import ghosts
from refimpl.vision.pictures import to_channels
from synthetic import corridor, crowd, nuisance

# %% [markdown]
r"""
## The life of one pixel

Brightness is measured in **grey levels**, from 0 for black to 255 for white. Follow a single pixel,
on a sign that blinks between two levels. Someone dark walks past it, and later a pale box is left
in front of it for good.
"""

# %%
rng = np.random.default_rng(0)
levels = np.where(np.arange(400) // 4 % 2 == 0, 90.0, 150.0)
levels[150:160] = 25  # the passer-by
levels[250:] = 220  # the box
values = levels + rng.normal(0, 3, 400)

figure, axes = style.new_figure(size=(8, 2.4))
axes.plot(values, ".", markersize=3)
charts.label(axes, xlabel="frame", ylabel="grey level", ylim=(0, 255))
figure

# %% [markdown]
r"""
We would like both levels of the sign to count as **background**, and the passer-by as
**foreground**. The box should be foreground when it is new, and background once it has been there a
while. Comparing with the first frame fails on the sign and the box. Comparing with the previous
frame fails on the sign, and sees only the first and last moments of the passer-by. The pixel needs
a *distribution*, with room for more than one peak, and with a memory that fades.

## An average that forgets

There is no room to store the past, and no need. The mean of $t$ values follows from the mean of the
first $t - 1$:

$$ \mu_t = \frac{(t - 1) \, \mu_{t-1} + x_t}{t} = \mu_{t-1} + \frac{1}{t} \, (x_t - \mu_{t-1}). $$

In words: move a fraction of the way towards the new value. As $1/t$ shrinks, the mean stops
listening. So hold the fraction at a constant **learning rate** $\alpha$ (no relation to chapter
4's):

$$ \mu \leftarrow \mu + \alpha \, (x - \mu). $$

Each update multiplies the influence of all earlier values by $1 - \alpha$, so one that is $n$
frames old has faded by $(1 - \alpha)^n \approx e^{-\alpha n}$. The memory is about $1/\alpha$
frames long.

## A mixture that forgets

Give the pixel $K$ Gaussians, each with a weight $w$, a mean $\mu$ and a variance $\sigma^2$.
Everything in EM's M-step was an average, so everything can become a running average.

1. **Match.** This is a cheap E-step. The value $x$ belongs wholly to the first component whose mean is
   within $2.5\sigma$ of it. Let $M$ be 1 for that component and 0 for the others.
2. **Weights.** A weight is the share of values that a component has matched, so it is the running average
   of $M$: $\; w \leftarrow w + \alpha \, (M - w)$.
3. **Mean and variance.** Only the matched component changes. It holds the share $w$ of a memory of
   $1/\alpha$ frames, which is $w/\alpha$ values. So its own "$1/t$" is $\rho = \alpha/w$:
   $$ \sigma^2 \leftarrow \sigma^2 + \rho \, \big( (x - \mu)^2 - \sigma^2 \big), \qquad \mu \leftarrow \mu + \rho \, (x - \mu). $$
   Both use the old $\mu$, and $\rho$ uses the new $w$. A floor of 49 keeps the variance from collapsing, as in
   chapter 2.
4. **Something new.** If nothing matches, the last component is replaced by one centred on $x$, with the wide
   variance 225 and the small weight $\alpha$. The weights are rescaled to sum to 1.
5. **Rank.** Sort the components by $w/\sigma$. The scene is what is seen *often* and varies *little*.

Which components are the scene? Take them in order of rank until their weights add up to more than a
share $T$, here a half. A value that matches none of those is foreground. We judge each value before
learning from it.

## The code

Pixels do not interact, so the library applies each rule to all of them together. Arrays have the
shape (K, H, W) for $K$ components and a picture $H$ high and $W$ wide. Means have a further axis
for the $C$ colour channels, and `squared_distance` averages $(x - \mu)^2$ over it. Here is the
model, with the test that says which components are the scene, and the verdict on a new frame.
"""

# %%
show_source(background.MixtureSettings, background.PixelMixture, background.foreground)

# %% [markdown]
r"""
`update` is rules 1 to 5, in order. It has no `if`: a rule for the match alone is multiplied by
`matched`, which is $M$, and a rule for the pixels with no match is a masked copy.
"""

# %%
show_source(background.update, background.first_match, background.sort_by_rank)

# %% [markdown]
r"""
### By hand

Let $\alpha = 0.1$. The pixel's first value was 100, so it has one component, with $w = 1$,
$\mu = 100$ and the initial variance 225, which is $\sigma = 15$.

- **110 arrives.** It is within $2.5 \times 15$ of the mean: background. The weight stays 1, so
  $\rho = 0.1$. The mean becomes 101, and the variance $225 + 0.1 \times (100 - 225) = 212.5$.
- **200 arrives.** No match: foreground. The old weight falls to 0.9, and a new component starts at
  200 with weight 0.1.
- **200 again.** It matches the new component, but the first alone exceeds $T$, so it is still
  foreground. The weights become 0.81 and 0.19. Now $\rho = 0.1/0.19$, and the new variance drops to
  106.6.

Give the same values to those functions, as pictures of size 1 × 1.
"""


# %%
def as_image(x):
    return np.full((1, 1, 1), float(x))  # (C, H, W)


def components(model):
    """A row (w, μ, σ²) for each component in use."""
    rows = np.column_stack([model.weights.ravel(), model.means.ravel(), model.variances.ravel()])
    return rows[rows[:, 0] > 0]


SETTINGS = background.MixtureSettings()
model, trail = background.initial_mixture(as_image(100), SETTINGS), []
for x in (110, 200, 200, 200, 200, 200):
    verdict = "foreground" if background.foreground(model, as_image(x)).item() else "background"
    model = background.update(model, as_image(x), rate=0.1)
    trail.append(components(model))
    print(x, verdict, *(f" (w {w:.2f}, μ {m:.0f}, σ² {v:5.1f})" for w, m, v in trail[-1]))

quoted(trail[0][0, 2], "212.5")
quoted(trail[2][1, 2], "106.6")
assert verdict == "background" and trail[4][0, 1] == 200 and trail[4][0, 0] < 0.5

# %% [markdown]
r"""
See the fifth line: the newcomer takes first place with less than half the weight, because it is so
much narrower. From then on 200 is background.

### The whole life of the pixel

Now the pixel on the blinking sign, with $\alpha = 0.01$. One panel shows the
values so far, with crosses for those judged foreground. The other shows each component's density
times its weight, solid if it counts as background and dashed if not.
"""

# %%
images = values.reshape(-1, 1, 1, 1)  # frames of shape (C, H, W)
first = background.initial_mixture(images[0], SETTINGS)
models = list(accumulate(images[1:], lambda m, x: background.update(m, x, 0.01), initial=first))
judged = [background.foreground(m, x).item() for m, x in zip(models, images[1:], strict=False)]
flagged, grey = np.array([False, *judged]), np.linspace(0, 255, 400)


def draw_pixel(t, history, mixture):
    for kind, marker, colour in ((False, ".", style.BLUE), (True, "x", style.ALARM)):
        frames = np.flatnonzero(flagged[: t + 1] == kind)
        history.plot(frames, values[frames], marker, color=colour, markersize=3)
    charts.label(history, f"frame {t}", xlabel="frame", ylabel="grey level")
    history.set(xlim=(0, 400), ylim=(0, 255))
    model = models[t]
    fields = model.weights, model.means, model.variances, model.is_background
    for w, mean, variance, is_scene in zip(*map(np.ravel, fields), strict=True):
        look = {"color": style.BLUE} if is_scene else {"color": style.ALARM, "linestyle": "--"}
        mixture.plot(grey, w * norm.pdf(grey, mean, variance**0.5), **look)
    charts.label(mixture, xlabel="grey level", ylabel="w × density", ylim=(0, 0.05))


step_through(draw_pixel, range(400), [20, 159, 270, 399], name="frame", panels=2, size=(2.4, 2.0))

assert flagged[150:160].all() and flagged[250:280].all() and not flagged[330:].any()
for name, stretch in (("the sign", slice(100, 150)), ("the sign, later", slice(200, 250))):
    print(f"{name}: {flagged[stretch].mean():.0%} of frames wrongly foreground")

# %% [markdown]
r"""
The passer-by gets a component too, but it never gains enough weight to matter. The box takes over
that spare component, stays foreground for a while, and then becomes the scene. All as we wished.

The sign is another story: its brighter level is *still* flagged. The dimmer level, which was there
first, holds just over half the weight, and that alone fills the share $T$. (Only when the box has
drained both weights, at frame 270, do both count.) Raising $T$ makes room for a second look, as the
next cell shows, but it also lets in anything that is present for more than $1 - T$ of the time,
such as a steady stream of people. No setting tells a busy walkway from a blinking sign. The library
keeps $T$ low, because it is there to watch people.
"""

# %%
model, wrong = background.initial_mixture(images[0], replace(SETTINGS, background_share=0.7)), []
for image in images[1:250]:
    wrong.append(background.foreground(model, image).item())
    model = background.update(model, image, 0.01)
print(f"With T = 0.7, the sign: {np.mean(wrong[200:]):.0%} of frames wrongly foreground")
assert flagged[200:250].mean() > 0.3 and not any(wrong[200:])

# %% [markdown]
r"""
## Are they really averages?

We argued that $\rho = \alpha/w$ is a component's own "$1/t$". If so, then with $\alpha = 1/t$
nothing is forgotten, and the model must end with what EM's M-step would give: each weight is the
share of the values that the component matched, and each mean is their plain mean. Try it on values
that jump at random among three levels.
"""

# %%
kinds = rng.choice(3, size=300, p=[0.2, 0.5, 0.3])
samples = np.array([30.0, 120, 210])[kinds] + rng.normal(0, 3, 300)
model = background.initial_mixture(as_image(samples[0]), SETTINGS)
for t, x in enumerate(samples[1:], start=2):
    model = background.update(model, as_image(x), rate=1 / t)

for kind, (weight, mean, _) in enumerate(sorted(components(model), key=lambda row: row[1])):
    share, plain = np.mean(kinds == kind), samples[kinds == kind].mean()
    print(f"w {weight:.3f}, μ {mean:6.2f}    share {share:.3f}, plain mean {plain:6.2f}")

# %% tags=["claims"]
for kind, row in enumerate(sorted(components(model), key=lambda row: row[1])):
    assert np.allclose(row[:2], [np.mean(kinds == kind), samples[kinds == kind].mean()])

# %% [markdown]
r"""
## Back to the question

Now a whole corridor. `background_steps` brings each frame to levels from 0 to 255, so that bytes,
16-bit pictures and floats from 0 to 1 all meet the same thresholds. Then it calls the function
below. Skip each step that is marked as an addition, and what remains is `foreground` and then
`update`. That is all that the `PUBLISHED` settings do, with $\alpha = 0.001$. `DEFAULT` makes the
additions, which the next section explains. It also learns from only one frame in 11, at about 11
times the rate, since a scene changes slowly and learning is the costly step.
"""

# %%
show_source(background.background_step)

# %% [markdown]
r"""
The panels are the frame, the mean of each pixel's first component, and the two masks, which are
white on foreground.
"""

# %%
run = corridor.simulate(patterns=1, anomalies=0, seed=1)
begin, end = run.patterns[0].first_frame, run.patterns[0].last_frame
footage = [frame[::2, ::2] for frame in islice(corridor.render(run), end + 1)]
steps = [
    (step.mask, step.model.means[0].transpose(1, 2, 0).round().astype(np.uint8))
    for step in background.background_steps(footage, background.PUBLISHED)
]
improved = list(background.foreground_masks(footage, background.DEFAULT))


def draw_corridor(t, seen, remembered, published, default):
    pictures.draw_picture(seen, footage[t], f"frame {t}")
    pictures.draw_picture(remembered, steps[t][1], "the model's scene")
    pictures.draw_picture(published, steps[t][0], "mask: PUBLISHED")
    pictures.draw_picture(default, improved[t], "mask: DEFAULT")


shown = np.linspace(begin, end, 5).astype(int)[1:4].tolist()
step_through(draw_corridor, range(end + 1), shown, name="frame", panels=4, size=(2.0, 1.7))
assert improved[shown[0]].sum() > 1.5 * steps[shown[0]][0].sum()

# %% [markdown]
r"""
The person never enters the model's picture of the scene. An opening door is foreground too: the
model knows nothing of people, only of change.

The published mask is full of holes. At so slow a rate, each $\sigma$ is still near its initial 15,
and dark clothes lie within $2.5\sigma$ of a dark floor. `DEFAULT` learns at the rate $1/t$ while
the model is young, which is the plain mean that we began with, so its variances have already shrunk
to fit the scene.

## How it fails

Each failure below has a remedy in this library, or a reason why it has none. The remedies are not
Stauffer and Grimson's. We use a smaller scene, a dark figure before a mottled wall, so that the
truth is known at every pixel.

### Specks and holes

Pixels are judged alone, so noise makes lone specks, and clothes of the wall's shade make holes.
Real things are not like that, so ask the neighbours. `majority` lets each 3 × 3 square vote.
`close_gaps` grows the mask and shrinks it again: the outline returns to where it was, but a narrow
gap that has filled stays filled.
"""

# %%
truth = scenes.figure_at(48)
spoilt = truth ^ (rng.random(truth.shape) < 0.05)
spoilt[42:45] = False  # a belt of the wall's shade
voted = filters.majority(spoilt, radius=1)
stages = {
    "raw": spoilt,
    "after the vote": voted,
    "after closing": filters.close_gaps(voted, radius=2),
}

figure, panels = style.new_figure(1, 3, (7.5, 2.1))
for axes, (name, mask) in zip(panels, stages.items(), strict=True):
    pictures.draw_picture(axes, mask, f"{name}: {(mask != truth).sum()} wrong")
assert np.diff([(mask != truth).sum() for mask in stages.values()]).max() < 0
figure

# %% [markdown]
r"""
### Ghosts, and people who dissolve

Someone who is in the first frame is taken for the scene. When they move, the wall behind them is
new, and is flagged as a **ghost**. Learning faster would clear the ghost, but it would just as
quickly absorb the person where they now stand. To a single pixel the two cases are identical: a new
value came and stayed.

A whole blob can tell them apart by its *outline*. Round a real object there is an edge in the
frame, and none in the model's scene. Round a ghost it is the other way about. `ghosts.edge_ratio` is
the frame's share of the contrast along the outline, and `DEFAULT` learns quickly only where that
share is low.
"""

# %%
frames = scenes.room([*np.linspace(25, 70, 10), *[70] * 190])
hasty = replace(background.PUBLISHED, learning_rate=0.02)
choices = {"α = 0.001": background.PUBLISHED, "α = 0.02": hasty, "DEFAULT": background.DEFAULT}
last = {name: list(background.foreground_masks(frames, each))[-1] for name, each in choices.items()}

ratio = ghosts.edge_ratio(last["α = 0.001"], to_channels(frames[-1]), to_channels(frames[0]))
print(f"edge ratio of the ghost {ratio[44, 25]:.1f}, and of the person {ratio[44, 70]:.1f}")

figure, panels = style.new_figure(1, 5, (10, 1.8))
views = {"frame 0": frames[0], "frame 199": frames[-1], **last}
for axes, (name, view) in zip(panels, views.items(), strict=True):
    pictures.draw_picture(axes, view, name)
assert [(mask[44, 25], mask[44, 70]) for mask in last.values()] == [(1, 1), (0, 0), (0, 1)]
figure

# %% [markdown]
r"""
The three masks are for frame 199. Slow learning keeps both, fast learning loses both, and the
outline test keeps the right one.

### The light changes

When a lamp comes on, or the camera adjusts its exposure, every pixel is surprised at once. But they
are all surprised in the same way. Here the light rises by a quarter. Plot each pixel's new value
against its mean so far, and the scene falls on a line, with the people off it.
`camera.fit_exposure` finds that line by least squares, refitting several times with less weight
on the points that lie far from it. `DEFAULT` then moves every mean along the line.
"""

# %%
frames = list(nuisance.brightness_jump(scenes.room([None] * 100 + [48] * 5), at=102, gain=1.25))
before = np.mean([to_channels(frame) for frame in frames[:100]], axis=0)
after = to_channels(frames[-1])
line = camera.fit_exposure(before, after)
assert abs(line.gain.item() - 1.25) < 0.05

figure, (scatter, *panels) = style.new_figure(1, 3, (9, 2.5))
scatter.plot(before.ravel()[::5], after.ravel()[::5], ".", markersize=2, color=style.GREY)
ends = np.array([before.min(), before.max()])
fitted = {f"slope {line.gain.item():.2f}": line.apply(ends).ravel()}
charts.draw_lines(scatter, ends, fitted, xlabel="grey level before", ylabel="grey level after")
for axes, name in zip(panels, ("PUBLISHED", "DEFAULT"), strict=True):
    *_, mask = background.foreground_masks(frames, getattr(background, name))
    pictures.draw_picture(axes, mask, f"{name}: {(mask != truth).mean():.0%} wrong")
assert (mask != truth).mean() < 0.01
figure

# %% [markdown]
r"""
The flat band at the bottom of the plot is the figure, which the fit has ignored. This repairs only
a change of the *whole* picture. A shadow or a patch of sunlight is still foreground.

### A floor that is seldom seen

In a dense crowd, people hide each bit of floor about half of the time. With $\sigma = 15$, the
floor's component matches every coat within 37 grey levels. It learns from those coats, which keeps
it wide, so it never shrinks to fit the floor, and much of the crowd counts as background. `CROWDED`
starts each component at $\sigma = 6$, and lowers $T$ to a quarter. It also starts every pixel at the
rate $1/t$, since the crowd and its ghosts merge into one blob, which the outline test cannot judge.
"""

# %%
frames = [frame[96:192, 128:256] for frame in crowd.render(crowd.simulate(frames=400), grey=True)]

figure, (seen, *panels) = style.new_figure(1, 3, (7.5, 2.1))
pictures.draw_picture(seen, frames[-1], "frame 399")
shares = []
for axes, name in zip(panels, ("DEFAULT", "CROWDED"), strict=True):
    *_, mask = background.foreground_masks(frames, getattr(background, name))
    pictures.draw_picture(axes, mask, name)
    shares.append(mask.mean())
assert shares[1] > 1.5 * shares[0]
figure

# %% [markdown]
r"""
`DEFAULT` keeps only the darkest and palest parts of people. `CROWDED` keeps most of each person,
and their shadow too. The published crowd detector of chapters 16 and 17 uses it.

### A rate that does not learn

The original update is usually given as $\rho = \alpha \, \mathcal{N}(x \mid \mu, \sigma^2)$, not
$\alpha/w$. But a density is not a fraction: it has units, and on this scale it is tiny. With
$\sigma = 15$ it is at most 0.027, so at $\alpha = 0.001$ a mean would need some 38,000 frames to
follow a change. All of the library's settings use $\alpha/w$.
"""

# %% tags=["claims"]
quoted(norm.pdf(0, scale=15), "0.027")
quoted(round(1 / (0.001 * norm.pdf(0, scale=15)), -3), "38,000")

# %% [markdown]
r"""
### Present is not the same as moving

An aircraft parks, and is rightly foreground for a long time. A truck that drives up to it merges
into the same blob, and its arrival is lost. For such scenes `motion.motion_masks` asks a different
question: what differs from four frames ago? This is **frame differencing**. It forgets a thing as
soon as it stops. The price is that it marks both where a thing is and where it just was, and may
miss the middle of a plain one.
"""

# %%
frames = scenes.room([None] * 5 + [*np.linspace(10, 60, 11)] + [60] * 10)
present, moving = list(background.foreground_masks(frames)), list(motion.motion_masks(frames))

figure, grid = style.new_figure(2, 3, (6.6, 3.6))
for row, (t, name) in zip(grid, ((12, "walking"), (25, "standing")), strict=True):
    views = {name: frames[t], "foreground": present[t], "motion": moving[t]}
    for axes, (title, view) in zip(row, views.items(), strict=True):
        pictures.draw_picture(axes, view, title)
assert present[25].any() and moving[12].any() and not moving[25].any()
figure

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/background_model.py](solutions/background_model.py).

Exercises 3 to 6 build the model from nothing, for grey pictures, and each may call the ones before it. Work from the
five rules, with $T = 0.5$. The last two are checked by the verification kit of chapter 20.
"""

# %% [markdown]
r"""
**1. On paper: one more value.** A pixel has the components $(w, \mu, \sigma^2)$ = (0.6, 100, 64), (0.3, 130, 100) and
(0.1, 30, 225), and $\alpha = 0.1$. The value 118 arrives. Which component matches, and is the value foreground? What is
the model afterwards? Answer again for 122.

<details><summary>Answer</summary>

The first component reaches $2.5 \times 8 = 20$ either side of 100. So 118 matches it, although the second is nearer, and is
background. The weights become 0.64, 0.27 and 0.09. Then $\rho = 0.1/0.64$, the mean becomes 102.8, and the variance
$64 + \rho \, (18^2 - 64)$ = 104.6.

122 is out of the first's reach, and matches the second. The weight ahead of that, 0.6, is more than $T$, so the value is
foreground. The weights become 0.54, 0.37 and 0.09. The second's mean becomes 127.8 and its variance 90.3. Neither value
changes the order.

</details>
"""

# %% tags=["claims"]
rows = np.array([[0.6, 0.3, 0.1], [100, 130, 30], [64, 100, 225]])[..., None, None]
pixel = background.PixelMixture(rows[0], rows[1][:, None], rows[2], SETTINGS)
assert [background.foreground(pixel, as_image(x)).item() for x in (118, 122)] == [False, True]
near, far = (components(background.update(pixel, as_image(x), 0.1)) for x in (118, 122))
assert np.allclose([near[:, 0], far[:, 0]], [[0.64, 0.27, 0.09], [0.54, 0.37, 0.09]])
quoted(near[0, 1], "102.8")
quoted(near[0, 2], "104.6")
quoted(far[1, 1], "127.8")
quoted(far[1, 2], "90.3")

# %% [markdown]
r"""
**2. How long may someone stand still?** A pixel has one component, of weight 1. Then a new value
comes and stays. After how many updates has the old weight fallen to `share` or below, so that the
newcomer is certainly background? What is that in seconds, for $\alpha = 0.001$ at 25 frames a
second?
"""


# %%
def frames_until_background(rate, share):
    raise NotImplementedError


checks.frames_until_background(frames_until_background)

# %% [markdown]
r"""
**3. The match.** For one pixel, return the index of the component that `x` matches, or −1 if there is none. A
component of weight 0 is not in use, and matches nothing.
"""


# %%
def matching_component(weights, means, variances, x):
    """From three (K,) arrays and a number, an index or -1."""
    raise NotImplementedError


checks.matching_component(matching_component)

# %% [markdown]
r"""
**4. The scene.** Say which of one pixel's components are background, if $T$ is `share`.
"""


# %%
def background_components(weights, share):
    """From (K,) weights in order of rank, (K,) booleans."""
    raise NotImplementedError


checks.background_components(background_components)

# %% [markdown]
r"""
**5. One pixel.** Judge the value `x`, and then learn from it by all five rules. Use `if` as freely as you like.
"""


# %%
def pixel_step(weights, means, variances, x, rate):
    """Whether x is foreground, then the new (K,) weights, means and variances."""
    raise NotImplementedError


checks.pixel_step(pixel_step)

# %% [markdown]
r"""
**6. Every pixel at once.** Do the same for an (H, W) picture, leaving the arguments unchanged. A loop over
`pixel_step` will pass. Time it on 160 × 120 pixels, and then replace each `if` by a mask.
"""


# %%
def background_step(weights, means, variances, image, rate):
    """The (H, W) foreground, then the new (K, H, W) weights, means and variances."""
    raise NotImplementedError


checks.background_step(background_step)

# %% [markdown]
r"""
**7. Code review.** This is the match test for one Gaussian at each pixel. The frame and the mean
are `uint8` pictures, as a video reader gives them. It has two bugs: one flags far too little, and
one is about the type.
"""


# %%
def reviewed_foreground(frame, mean, variance):
    """True where the frame is 2.5 deviations or more from the mean."""
    return np.abs(frame - mean) >= 2.5 * variance


checks.reviewed_foreground(reviewed_foreground)

# %% [markdown]
r"""
**8. Open: shadows.** A walker's shadow is foreground, and joins their blob. In colour footage, what tells a shadow from
a dark coat? Propose a rule that uses the model's scene, and say how you would find out whether it helps.

<details><summary>Answer</summary>

A shadow multiplies the three channels of the scene by about the same factor, somewhat below 1, and keeps the floor's
pattern. So project the pixel's colour on the background's mean, and call it shadow if it is moderately shorter and
points the same way. A grey coat on a grey floor passes that test too; comparing the texture of a small patch can
catch it. Count both kinds of error against labelled masks, the shadows kept and the people lost, on scenes that you
did not tune on. Then ask whether the detector gains: a shadow that is there in all the normal footage may do no harm.

</details>
"""

# %% [markdown]
r"""
## What to remember

- Each pixel keeps a small mixture, updated by running averages. Its heavy, narrow components are
  the scene.
- The learning rate sets how soon the new becomes normal. No rate suits both ghosts and people who
  stand still.
- What one pixel cannot know, its neighbours often can: specks, ghosts and changes of light are all
  found by looking more widely.

Chapter 11 turns these masks into events.

**Sources.** Stauffer and Grimson, "Adaptive background mixture models for real-time tracking"
(1999), is cited in Xiang and Gong's section III-B and Andrade, Blunsden and Fisher's section 3.
Neither gives its settings, so the constants are this library's.
[The page on vision](../docs/vision.md) measures each remedy on real footage.
"""
