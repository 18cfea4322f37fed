# %% [markdown]
r"""
# 15. Optical flow

Move the camera from a quiet corridor to a packed concourse. The background model of chapter 10 now
finds people everywhere, touching and hiding one another, and its mask looks much the same whatever
they do. Yet anyone watching can see at once that the crowd is streaming to the right, and would
notice if it stopped.

**How is each part of the picture moving?** The answer is the **optical flow**: for every pixel of
one frame, a vector $(u, v)$ that says where that point is in the next, $u$ pixels to the right and
$v$ pixels down. Andrade, Blunsden and Fisher's detector is built on it. This chapter builds the
method that they use, Black and Anandan's. It needs partial derivatives, and none of the earlier
chapters. All the pictures are simulated, so that we know the true flow.
"""

# %%
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.optimize import minimize

from refimpl.course import scenes
from refimpl.course.checks import optical_flow as checks
from refimpl.course.showing import quoted, show_source, step_through
from refimpl.plots import charts, pictures, style
from refimpl.vision import camera, filters, optical_flow, smoothing
from refimpl.vision.block_median import block_median
from refimpl.vision.optical_flow import ACCURATE, Constraint, Penalty, estimate_flow
from refimpl.vision.pictures import to_grey
from synthetic import crowd, nuisance

# %% [markdown]
r"""
## One row of pixels, by hand

A row of pixels has the grey levels 10, 20, 30, 40. In the next frame it has 5, 15, 25, 35. The
brightness rises by 10 for each pixel to the right, and every pixel has become 5 darker. So the ramp
has slid half a pixel to the right: each pixel now shows what used to lie half a pixel to its left.

That reasoning assumed that **a point keeps its brightness as it moves**. For frames $I_1$ and
$I_2$,

$$ I_2(x + u, \, y + v) = I_1(x, y). $$

If the motion is small, replace the left side by its tangent, $I_2(x, y) + I_x u + I_y v$. Here
$I_x$ and $I_y$ are the slopes of brightness across and down, together called the **gradient**.
Write $I_t = I_2 - I_1$ for the change at a fixed pixel. What remains is the **brightness
constraint**:

$$ I_x u + I_y v + I_t = 0. $$

For the ramp, $10u - 5 = 0$, so $u = 0.5$. `linearise` measures the three derivatives. It takes the
slopes from the average of the two frames, using two pixels on each side. Its first line does
nothing while the flow is zero; we shall need it for large motions.
"""

# %%
show_source(optical_flow.linearise)

# %%
ramp = np.tile(10.0 * np.arange(1, 10), (5, 1))
at_rest = np.zeros((2, 5, 9))  # inside the library a flow is (2, H, W): first u, then v
gradient, change = optical_flow.linearise(ramp, ramp - 5, at_rest, filters.linear)
print(
    f"I_x = {gradient[0, 2, 4]:.0f}, I_y = {abs(gradient[1, 2, 4]):.0f}, I_t = {change[2, 4]:.0f}"
)
quoted(-change[2, 4] / gradient[0, 2, 4], "0.5")
assert np.allclose(gradient, filters.image_gradient(ramp))

# %% [markdown]
r"""
And $v$? The ramp's rows are all alike, so it could have slid up or down by any amount, and the
pictures would be the same. One equation cannot fix two unknowns. A pixel sees only the motion
*along its gradient*, and on a plain surface it sees none at all. This is the **aperture problem**.

Two pixels with different gradients can settle it, if they move alike. Say that a second pixel has
$I_x = 10$, $I_y = 10$ and $I_t = -15$. With $u = 0.5$ from the first, $5 + 10v - 15 = 0$ gives
$v = 1$. So we need a second assumption: **neighbours move alike**.

## The definition: the flow of least energy

Neither assumption holds exactly, so we charge for breaking each, and look for the flow with the
lowest total charge, called the **energy**:

$$ E = \sum_p \rho(I_x u_p + I_y v_p + I_t, \, \sigma_d) + \lambda \sum_{(p, n)} \big[ \rho(u_p - u_n, \, \sigma_s) + \rho(v_p - v_n, \, \sigma_s) \big] + \frac{\mu}{2} \sum_p (u_p^2 + v_p^2). $$

The first sum, over the pixels $p$, is the *data* term. The second, over each pair of side-by-side
pixels, is the *smoothness* term, and $\lambda$ says how much it matters. The third is this
library's addition: a very weak preference for rest, of strength $\mu$, for places where the
pictures say nothing.

The function $\rho$ is the charge for an error of size $r$. The classic choice, by Horn and Schunck,
is $r^2/2$. But at the edge of a moving person, neighbours really do move differently, and some
pixels really do vanish behind others. A square charges so much for those few large errors that it
prefers to smear them over many pixels. Black and Anandan use the **Lorentzian**, which is $r^2/2$
for errors smaller than a scale $\sigma$ and nearly flat beyond. The data term has one scale,
$\sigma_d$, in grey levels, and the smoothness term another, $\sigma_s$, in pixels.

$$ \rho(r, \sigma) = \sigma^2 \log \Big( 1 + \frac{r^2}{2\sigma^2} \Big), \qquad \frac{d\rho}{dr} = \underbrace{\frac{1}{1 + r^2/2\sigma^2}}_{\text{weight}} \times r. $$
"""


# %%
def lorentzian(r, sigma):
    return sigma**2 * np.log1p(r**2 / (2 * sigma**2))


def energy(flow, constraint, penalty):
    (slope_x, slope_y), change = constraint
    data = lorentzian(slope_x * flow[0] + slope_y * flow[1] + change, penalty.data_sigma).sum()
    rough = sum(lorentzian(np.diff(flow, axis=a), penalty.smooth_sigma).sum() for a in (1, 2))
    return data + penalty.smoothness * rough + penalty.stillness * (flow**2).sum() / 2


r = np.linspace(-8, 8, 200)
figure, (left, right) = style.new_figure(1, 2, (8, 2.5))
charges = {"square": r**2 / 2, "Lorentzian, σ = 1": lorentzian(r, 1)}
charts.draw_lines(left, r, charges, xlabel="error, r", ylabel="charge, ρ", ylim=(0, 10))
weights = {"square": np.ones_like(r), "Lorentzian, σ = 1": optical_flow.lorentzian_weight(r, 1)}
charts.draw_lines(right, r, weights, xlabel="error, r", ylabel="weight", ylim=(0, 1.4))

quoted(lorentzian(8, 1), "3.5")
quoted(8 * lorentzian(1, 1), "3.2")
quoted(lorentzian(8, 0.1), "0.08")
quoted(8 * lorentzian(1, 0.1), "0.31")
figure

# %% [markdown]
r"""
Suppose that the flow must rise by 8 pixels, either in one jump or in eight steps of 1. The square
charges $8^2/2 = 32$ for the jump and $8 \times 1^2/2 = 4$ for the steps, so it blurs. With
$\sigma = 1$ the Lorentzian charges 3.5 and 3.2, nearly a tie. With $\sigma = 0.1$ it charges 0.08
and 0.31, and keeps the edge sharp.

We could hand `energy` to a general optimiser, and for a tiny picture we shall. But a frame of 384 ×
288 pixels has over 200,000 unknowns, and there are 25 frames a second.

## Minimising it, step by step

### Freeze the weights

At the minimum, the derivative of $E$ with respect to every $u_p$ and $v_p$ is zero. The derivative
of each $\rho$ is its error times the *weight* in the right-hand plot. Call the weights $a_p$ in the
data term and $k_{pn}$ in the smoothness term, taking $\lambda$ into the latter. Then
$\partial E / \partial u_p = 0$ reads

$$ a_p I_x \, (I_x u_p + I_y v_p + I_t) + \sum_n k_{pn} (u_p - u_n) + \mu u_p = 0, $$

where $n$ runs over the four neighbours, and there is a twin for $v_p$. If the weights were
constants, these equations would be linear. So compute the weights from the present flow, freeze
them, solve, and repeat. This is **iteratively reweighted least squares**. It works for the same
reason as EM: the frozen problem is a parabola that touches the Lorentzian and nowhere lies below
it, so lowering the one lowers the other.
"""

# %%
show_source(
    optical_flow.lorentzian_weight, optical_flow.Equations, optical_flow.reweighted_equations
)

# %% [markdown]
r"""
Compare the two forms of the equation: $d = a_p I_x^2 + \mu$, $c = a_p I_x I_y$ and, while the flow is
zero, $b = -a_p I_x I_t$. The other terms of $b$ are for warping, which comes below.

### Ask the neighbours

Hold a pixel's neighbours still, and its two equations have only two unknowns:

$$ \underbrace{\begin{pmatrix} d_u + \sum_n k_{pn} & c \\ c & d_v + \sum_n k_{pn} \end{pmatrix}}_{T} \begin{pmatrix} u_p \\ v_p \end{pmatrix} = \begin{pmatrix} b_u + \sum_n k_{pn} u_n \\ b_v + \sum_n k_{pn} v_n \end{pmatrix}, $$

where each row has its own $k_{pn}$. The solution is a compromise between the pixel's own constraint
and the average of its neighbours. It pays to overshoot, moving $\omega$ times as far as that
solution asks, with $\omega$ between 1 and 2. For the vector $w_p = (u_p, v_p)$, the move is

$$ w_p \leftarrow w_p - \omega \, T^{-1} \, \frac{\partial E}{\partial w_p}. $$

This is **successive over-relaxation**. Black and Anandan make the same move for $u$ and $v$ in turn,
dividing by an upper bound on the second derivative in place of our $T$.

Colour the pixels like a chessboard, red and black. All the neighbours of a red pixel are black, so
all red pixels can move at once, and then all black ones. One such round is a **sweep**. The sums
over neighbours are one product with a sparse matrix, whose entry $(p, n)$ is $k_{pn}$.
"""

# %%
show_source(optical_flow.relax, optical_flow.link_matrix)

# %% [markdown]
r"""
Try it by hand on two pixels, with $\omega = 1$, $\lambda = 100$, $\mu = 0$, and scales so large that
every weight is 1. The red pixel is on our ramp, so $d = 100$ and $b = 50$. The black one is on plain
ground, so $d = b = 0$. Both start at rest. In the first sweep the red pixel takes
$u = (50 + 100 \times 0) / 200 = 0.25$, and the black one, which knows nothing, copies it. In the
second, $u = (50 + 100 \times 0.25) / 200 = 0.375$. Each sweep halves the distance to 0.5.
"""

# %%
still = np.zeros((2, 1, 2))
two_pixels = Constraint(gradient=np.array([[[10.0, 0]], [[0, 0]]]), change=np.array([[-5.0, 0]]))
equations = optical_flow.reweighted_equations(two_pixels, still, Penalty(1e6, 1e6, 100, 0))
for sweeps in (1, 2, 3):
    red, black = optical_flow.relax(equations, still, sweeps, omega=1.0)[0, 0]
    print(f"sweep {sweeps}: u = {red:.4f} and {black:.4f}")

# %% tags=["claims"]
for n in (1, 2, 3):
    assert np.allclose(optical_flow.relax(equations, still, n, omega=1.0)[0, 0], 0.5 - 0.5 / 2**n)

# %% [markdown]
r"""
Now watch it solve the aperture problem. A plain square moves half a pixel right and half a pixel down.
Its sides see only $u$, its top and bottom only $v$, and its inside nothing. In all our pictures of
flow, darker blue is faster, and the arrows give the direction.
"""


# %%
def plain_square(shift):
    y, x = np.indices((40, 40)) - 19.5 - shift
    return 50 + 150 / (1 + np.exp(np.abs(x) - 11)) / (1 + np.exp(np.abs(y) - 11))


zero = np.zeros((2, 40, 40))
square = optical_flow.linearise(plain_square(0), plain_square(0.5), zero, filters.linear)
gentle = Penalty(data_sigma=100, smooth_sigma=100, smoothness=20, stillness=1e-4)
equations = optical_flow.reweighted_equations(square, zero, gentle)


def draw_sweeps(sweeps, axes):
    flow = optical_flow.relax(equations, zero, sweeps, omega=1.0)
    pictures.draw_flow(axes, flow.transpose(1, 2, 0), top_speed=0.9, title=f"sweeps: {sweeps}")


counts = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300]
step_through(draw_sweeps, counts, shown=[1, 10, 50, 300], name="sweeps", size=(1.8, 1.9))

figure, axes = style.new_figure(size=(6.5, 2.4))
centres = {
    f"ω = {omega}": [optical_flow.relax(equations, zero, n, omega)[0, 20, 20] for n in counts]
    for omega in (1.0, 1.8)
}
labels = {"xlabel": "sweeps", "ylabel": "u at the centre (pixels)", "xscale": "log"}
charts.draw_lines(axes, np.array(counts, float), centres, **labels)
assert all(abs(each[-1] - 0.5) < 0.05 for each in centres.values())
assert centres["ω = 1.8"][counts.index(30)] > centres["ω = 1.0"][counts.index(200)]
figure

# %% [markdown]
r"""
After one sweep only the edges move, each at right angles to itself, since that is all that it can
see. What each edge knows then spreads, round the corners, along the edges and into the middle. It
spreads outwards too: plain ground offers no evidence that it is still. The plot shows the gain from
overshooting, which gets further in 30 sweeps than plain relaxation does in 200.

## Do the two agree?

Take a random problem of 5 × 6 pixels. Give `energy` to SciPy's general optimiser, which knows
nothing of weights or chessboards, and compare its answer with reweighting and relaxation.
"""

# %%
rng = np.random.default_rng(0)
problem = Constraint(gradient=rng.normal(0, 3, (2, 5, 6)), change=rng.normal(0, 2, (5, 6)))
penalty = Penalty(data_sigma=2, smooth_sigma=1, smoothness=5, stillness=0.1)
direct = minimize(lambda w: energy(w.reshape(2, 5, 6), problem, penalty), np.zeros(60))

flow, energies = np.zeros((2, 5, 6)), []
for _ in range(60):
    energies.append(energy(flow, problem, penalty))
    remaining = problem.change + (problem.gradient * flow).sum(axis=0)  # the error at this flow
    frozen = optical_flow.reweighted_equations(
        Constraint(problem.gradient, remaining), flow, penalty
    )
    flow = optical_flow.relax(frozen, flow, sweeps=10, omega=1.5)

print("energy by round:", *(f"{value:.2f}" for value in energies[:6]), "...")
print(f"the general optimiser: {direct.fun:.2f}")
assert (np.diff(energies) < 1e-9).all()
assert np.allclose(flow.ravel(), direct.x, atol=1e-4)

# %% [markdown]
r"""
## Large motions

The tangent that gave us the constraint is good for about a pixel. People move further than that.
Three devices extend its reach, and all are loops round what we have.

**Warping.** Given a rough flow, look up $I_2(x + u, y + v)$ for every pixel, interpolating between
pixels. That drags the second frame back onto the first, and only a small motion is left to find.
Solve for it, add it on, and warp again. `refine` is one warp. Its last two lines are this library's
additions: no vector moves by more than a pixel along an axis, and a small median filter removes lone
wild vectors.
"""

# %%
show_source(optical_flow.refine)

# %% [markdown]
r"""
**A pyramid.** Where does the first rough flow come from? Halve the pictures twice, and a motion of
4 pixels is a motion of 1. Solve there, then enlarge the flow, *doubling its vectors* as well as its
grid, and refine it at the next size. Level 0 is the full size.

**Graduated non-convexity.** A Lorentzian with a small $\sigma$ gives up on any large error, and at
the start all errors are large. So each coarse level begins with a large $\sigma$, where the energy
is nearly a parabola with a single minimum, and lowers it as the flow improves.
"""

# %%
show_source(optical_flow.build_pyramid, optical_flow.flow_steps)

# %% [markdown]
r"""
You have now seen the whole method: `estimate_flow` builds two pyramids and returns the last step.
Two more additions are marked. We come to `texture` under changes of light. `borrow_from_neighbours`
is there because a coarse level leaves a band round each object with the wrong side's motion. So each
pixel tries the vectors from a few pixels away, and takes one if it matches the pictures clearly better.

Our test is a mottled disc that moves 5 pixels right and 2 down over still ground. We measure the
**endpoint error**: the distance between the estimated and the true vector, averaged over the
pixels.
"""

# %%
first, second, truth = scenes.moving_disc(5, 2)

figure, panels = style.new_figure(1, 3, (7.2, 1.8))
pictures.draw_picture(panels[0], first, "first frame")
pictures.draw_picture(panels[1], second, "second frame")
figure.colorbar(pictures.draw_flow(panels[2], truth, 6, "true flow"), label="pixels per frame")
figure

# %% [markdown]
r"""
Step through the warps, with the library's `ACCURATE` settings. One panel is the flow so far, in
pixels of the full frame. The other is what the flow leaves unexplained: the warped second picture
minus the first at that level, white where they agree, and red or blue where they do not.
"""

# %%
pyramids = [optical_flow.build_pyramid(to_grey(frame), ACCURATE) for frame in (first, second)]
warps = list(optical_flow.flow_steps(*pyramids, ACCURATE))


def draw_warp(k, field, residual):
    level, penalty, flow = warps[k - 1]
    title = f"warp {k}: level {level}, $σ_s$ = {penalty.smooth_sigma}"
    pictures.draw_flow(field, 2**level * flow.transpose(1, 2, 0), 6, title)
    warped, _ = filters.warp(pyramids[1][level], flow, filters.cubic)
    colours = {"cmap": style.DIVERGING, "vmin": -30, "vmax": 30, "interpolation": "nearest"}
    pictures.draw_map(residual, warped - pyramids[0][level], "unexplained", **colours)


steps = range(1, len(warps) + 1)
step_through(draw_warp, steps, [1, 12, len(warps)], name="warp", panels=2, size=(2.4, 2.0))

# %% [markdown]
r"""
The coarse level finds roughly the right motion in roughly the right place, and the finer ones
sharpen its edge. A thin ring stays unexplained to the end, widest in front of the disc. That is the
ground which the disc is about to cover: it is not in the second frame, so no vector is right for
it. This is called **occlusion**.

Does each device earn its place? Take them away one at a time.
"""


# %%
def endpoint_error(flow, truth):
    return np.linalg.norm(flow - truth, axis=-1).mean()


def squares(schedule):
    return tuple(each._replace(data_sigma=1e3, smooth_sigma=1e3) for each in schedule)


variants = {
    "everything": ACCURATE,
    "no borrowing": replace(ACCURATE, borrow_distances=()),
    "squares for Lorentzians": replace(
        ACCURATE,
        coarse_schedule=squares(ACCURATE.coarse_schedule),
        fine_schedule=squares(ACCURATE.fine_schedule),
    ),
    "no pyramid": replace(ACCURATE, coarsest_level=0),
}
figure, panels = style.new_figure(1, 4, (8, 1.95))
errors = {}
for axes, (name, settings) in zip(panels, variants.items(), strict=True):
    flow = estimate_flow(first, second, settings)
    errors[name] = endpoint_error(flow, truth)
    pictures.draw_flow(axes, flow, 6, f"{name}\nerror {errors[name]:.2f} px")
assert min(errors, key=errors.get) == "everything" and max(errors, key=errors.get) == "no pyramid"
figure

# %% [markdown]
r"""
Without the pyramid the motion is not found at all. With squares it is found, but fades out across
the edge of the disc. Borrowing trims some of what spills over.

## Back to the question

Andrade, Blunsden and Fisher put one step before the flow and one after it. Before, they smooth the
clip with a small Gaussian, 5 pixels by 5 pixels by 5 frames, since derivatives magnify noise
(`smooth_frames`). After, they keep one vector for each block of 8 × 8 pixels: the median of $u$ and
the median of $v$ (`block_median`). A median, like the Lorentzian, ignores a wild minority, such as
a swinging arm.

Block medians do not need sharp edges, so `block_flows` uses the `FAST` settings, which stop at half
size and make one warp at each level. It runs the same `flow_steps`.
"""

# %%
show_source(optical_flow.block_flows)

# %%
run = crowd.simulate("normal", frames=8, seed=0)
frames = list(crowd.render(run, grey=True))
estimated = list(optical_flow.block_flows(smoothing.smooth_frames(frames)))[3]
exact = block_median(next(islice(crowd.exact_flow(run), 3, None)))

figure, panels = style.new_figure(1, 3, (8.4, 2.2))
pictures.draw_picture(panels[0], frames[3], "a crowd from above")
pictures.draw_flow(panels[1], exact, 1.5, "true block medians")
figure.colorbar(pictures.draw_flow(panels[2], estimated, 1.5, "estimated"), label="px/frame")
figure

# %% tags=["claims"]
on_people = exact.any(axis=-1)
assert abs(estimated[on_people, 0].mean() / exact[on_people, 0].mean() - 1) < 0.1
assert estimated[~on_people, 0].mean() > exact[on_people, 0].mean() / 2
assert estimated.shape == (36, 48, 2)
assert endpoint_error(estimated[on_people], exact[on_people]) < 0.3

# %% [markdown]
r"""
The stream to the right is plain, and on the people its mean speed is within a tenth of the truth.
As with the square, the estimate also fills the bare floor between people. That does no harm to a
detector, provided that it happens in normal footage too. Each frame has become 36 × 48 vectors,
which is where chapter 16 begins.

## How it fails

### The aperture problem, with no corners to help

Diagonal stripes move one pixel to the right. Every gradient in the picture points the same way, so
asking the neighbours adds nothing.
"""

# %%
y, x = np.indices((72, 96))
stripes = [0.5 + 0.3 * np.sin((x - shift + y) / 3) for shift in (0, 1)]
flow = estimate_flow(*stripes)

figure, panels = style.new_figure(1, 2, (5.5, 2.1))
pictures.draw_picture(panels[0], 255 * stripes[0], "stripes that move right")
pictures.draw_flow(panels[1], flow, 1.2, "estimated")
figure

# %% tags=["claims"]
u, v = np.median(flow, axis=(0, 1))
assert abs(u + v - 1) < 0.05 and v > 0.15

# %% [markdown]
r"""
Any flow with $u + v = 1$ explains these pictures perfectly, and the estimate is one of them: it
slants downwards, though nothing moved down. No algorithm can recover what the pictures do not hold.
Your own eyes fail in the same way when a barber's pole seems to climb.

### Too fast

The pyramid cannot go on for ever, since it shrinks the object, and the picture, along with the
motion. For our small picture it ends at a quarter of the size, where a motion of 8 pixels is
still 2. Speed the disc up.
"""

# %%
speeds = np.array([1, 2, 4, 6, 8, 12, 16, 20])
found = {"truth": speeds, "ACCURATE": [], "FAST": []}
for speed in speeds:
    *pair, true_flow = scenes.moving_disc(speed, 0)
    for name in ("ACCURATE", "FAST"):
        flow = estimate_flow(*pair, getattr(optical_flow, name))
        found[name].append(np.median(flow[true_flow.any(axis=-1), 0]))

figure, axes = style.new_figure(size=(6.5, 2.6))
charts.draw_lines(
    axes, speeds, found, xlabel="true u (pixels per frame)", ylabel="median u on the disc"
)
assert abs(found["ACCURATE"][3] - 6) < 0.2 and abs(found["ACCURATE"][-1]) < 10
assert found["FAST"][4] < found["ACCURATE"][4] - 1
figure

# %% [markdown]
r"""
Beyond its reach the estimate does not just level off. It falls back, so that something very fast
reads as *slow*. `FAST` gives out sooner. If the people in your footage jump many pixels between
frames, you need a higher frame rate.

### The light changes

Darken the second frame, and the first assumption is false at every pixel. The method can only
explain a darker pixel by motion. The library therefore matches **texture**: each picture minus its
own local average, which a change of light hardly alters (`additions.texture`).
"""

# %%
dimmed = (0.85 * second).round().astype(np.uint8)
raw = replace(ACCURATE, shading_removed=0.0)
figure, panels = style.new_figure(1, 2, (5.5, 2.3))
for axes, name, settings in zip(panels, ("brightness", "texture"), (raw, ACCURATE), strict=True):
    flow = estimate_flow(first, dimmed, settings)
    errors[name] = endpoint_error(flow, truth)
    pictures.draw_flow(axes, flow, 6, f"matching {name}\nerror {errors[name]:.2f} px")
assert errors["brightness"] > 2 and errors["texture"] < 1.2 * errors["everything"]
figure

# %% [markdown]
r"""
With the second frame 15% darker, matching brightness invents motion all over the still ground.
Matching texture is hardly affected.

### The camera shakes

A camera on a pole sways by a fraction of a pixel, and the whole scene seems to move. By the
brightness constraint, each pixel then changes by its gradient times the shift, which outlines every
edge and can fool the background model of chapter 10 too. But now all the pixels share *one* vector,
so there are many equations for two unknowns, and no need of smoothness. `camera.estimate_shift`
solves them by reweighted least squares, so that things which really move count for little, and
`undo_shift` moves the picture back by interpolation. A second round measures what is left. This is
**stabilisation**. Here the camera slips 0.4 pixels one way and 0.3 the other while the disc moves.
"""

# %%
shaken = nuisance.shifted(second, right=0.4, down=-0.3)
correction = camera.estimate_shift(to_grey(shaken), to_grey(first))
correction += camera.estimate_shift(to_grey(camera.undo_shift(shaken, *correction)), to_grey(first))
assert np.allclose(correction, [-0.4, 0.3], atol=0.1)

figure, panels = style.new_figure(1, 2, (6.2, 2.2))
views = {"shaken": shaken, "stabilised": camera.undo_shift(shaken, *correction)}
for axes, (name, view) in zip(panels, views.items(), strict=True):
    difference = to_grey(view) - to_grey(first)
    image = pictures.draw_map(axes, difference, name, cmap=style.DIVERGING, vmin=-30, vmax=30)
figure.colorbar(image, ax=panels, label="grey levels")
figure

# %% [markdown]
r"""
Each panel is the second frame minus the first. Stabilisation finds the slip to within a tenth of a
pixel, and leaves little but the disc and the noise. Like the tangent that it rests on, it is good
for about a pixel.
"""

# %% [markdown]
r"""
## Exercises

Where there is code to write, edit the cell and run it: its last line checks your function, and gives
a hint if it is wrong. The answers are in [solutions/optical_flow.py](solutions/optical_flow.py).

Exercises 3 to 7 build a small estimator of your own, from one patch to a whole picture.
"""

# %% [markdown]
r"""
**1. On paper: what one pixel knows.** A pixel has $I_x = 3$, $I_y = 4$ and $I_t = -10$. Draw all the flows that it allows.
Which is the slowest? A neighbour that moves alike has $(6, \, 8, \, -20)$, and another has $(4, \, -3, \, -5)$. What does each add?

<details><summary>Answer</summary>

The flows lie on the line $3u + 4v = 10$. Its nearest point to the origin lies along the gradient, at
$-I_t \, (I_x, I_y) / (I_x^2 + I_y^2) = (1.2, \, 1.6)$, and is called the *normal flow*. The first neighbour gives the same line, and adds
nothing. The second gives $4u - 3v = 5$, which crosses it at $(2, \, 1)$. It takes a corner, not a stronger edge.

</details>
"""

# %% tags=["claims"]
assert np.allclose(np.linalg.lstsq([[3, 4], [6, 8]], [10, 20])[0], [1.2, 1.6])
assert np.allclose(np.linalg.solve([[3, 4], [4, -3]], [10, 5]), [2, 1])

# %% [markdown]
r"""
**2. On paper: why reweighting works.** Let $a$ be the Lorentzian's weight at the present error $r_0$. Show that
$\rho(r) \le \rho(r_0) + \frac{a}{2} (r^2 - r_0^2)$ for every $r$. Why does it follow that a round cannot raise the energy?

<details><summary>Answer</summary>

As a function of $z = r^2$, the charge $\sigma^2 \log(1 + z/2\sigma^2)$ curves downwards, so it lies below its tangent at $z_0 = r_0^2$.
The tangent's slope is $\frac{1}{2} / (1 + z_0/2\sigma^2) = a/2$, which gives the inequality. Add it up over all the terms: the frozen
problem, plus a constant, is nowhere below the energy, and equals it at the present flow. Whatever lowers the frozen problem
therefore lowers the energy at least as much, and it need not be solved exactly. This is the bound of chapter 2, upside down.

</details>
"""

# %% [markdown]
r"""
**3. One vector for a whole patch.** Suppose that $N$ pixels all move alike. Return the $(u, v)$
that minimises the sum of their squared constraints. This is Lucas and Kanade's method. If several
vectors tie, as on stripes, return the shortest.
"""


# %%
def patch_flow(slope_x, slope_y, change):
    """Three (N,) arrays, I_x, I_y and I_t, to (u, v)."""
    raise NotImplementedError


checks.patch_flow(patch_flow)

# %% [markdown]
r"""
**4. A patch with an intruder.** Now a few of the pixels belong to something else. Minimise the sum of Lorentzians of
scale `sigma`, by starting from your last answer and reweighting 50 times.
"""


# %%
def robust_patch_flow(slope_x, slope_y, change, sigma):
    """Three (N,) arrays and a number, to (u, v)."""
    raise NotImplementedError


checks.robust_patch_flow(robust_patch_flow)

# %% [markdown]
r"""
**5. Ask the neighbours.** Return the flow of one pixel that minimises the energy while its neighbours are held still. Take
squares for the charges, $\rho = r^2/2$, and $\mu = 0$. Sweeping this over a picture is Horn and Schunck's method.
"""


# %%
def relax_pixel(gradient, change, neighbours, smoothness):
    """From (I_x, I_y), I_t, the neighbours' (n, 2) flows and λ, the pixel's (u, v)."""
    raise NotImplementedError


checks.relax_pixel(relax_pixel)

# %% [markdown]
r"""
**6. Code review.** This warp, for a flow in whole pixels, should drag the second frame back onto
the first. It passed a test in which the picture moved by $(1, -1)$. It has two bugs, which that
test let cancel.
"""


# %%
def reviewed_warp(second, u, v):
    """The picture second(x + u, y + v), wrapping round at the edges."""
    rows, columns = np.indices(second.shape)
    return second[(rows - u) % second.shape[0], (columns - v) % second.shape[1]]


checks.reviewed_warp(reviewed_warp)

# %% [markdown]
r"""
**7. A whole estimator.** Find the flow between two smooth pictures, for motions of up to 3 pixels. One way is to solve
exercise 3 in a window round every pixel, warp, and repeat. `gaussian_filter` and `map_coordinates` from `scipy.ndimage` will do the
sums and the warp. The verification kit of chapter 20 accepts any method whose mean endpoint error is within 0.25 pixels.
"""


# %%
def dense_flow(first, second):
    """Two (H, W) pictures, from 0 to 1, to the (H, W, 2) flow as (u, v)."""
    raise NotImplementedError


checks.dense_flow(dense_flow)

# %% [markdown]
r"""
**8. Open: when to believe a vector.** Real footage has no true flow to compare with. Invent a measure of confidence for each
vector that needs only the two frames. Try it on the disc, on the stripes, and on the disc that is too fast.

<details><summary>Answer</summary>

There are at least three candidates, and they fail differently. What the warp leaves unexplained finds occlusion, but is small on
stripes and plain ground, where any flow fits. The smaller eigenvalue of the window's $\sum \nabla I \, \nabla I^\top$ finds just those
places, but knows nothing of the estimate. Following the flow forwards, and then the flow of the swapped frames back, should return
to the start; that catches occlusion and many wild vectors, at twice the cost. To judge a measure where the truth is known, drop the
least trusted vectors first, and plot the error of the rest. Compare with dropping them at random, and in the order of their true error.

</details>
"""

# %% [markdown]
r"""
## What to remember

- Constant brightness gives one equation for two unknowns at each pixel. Smoothness supplies the
  rest.
- A robust charge lets both assumptions fail at edges. Reweighting makes it a linear problem, and
  relaxation solves that.
- Warping and a pyramid stretch a method for one pixel to many, but not without limit.

In chapter 16 the camera learns which flow is normal.

**Sources.** Black and Anandan, "The robust estimation of multiple motions" (1996); the factor
$\sigma^2$ in $\rho$ is this library's. Texture and the median follow Sun, Roth and Black (2010).
The smoothing and the block medians are in Andrade, Blunsden and Fisher's section 3, which gives no
settings for the flow itself. [The page on vision](../docs/vision.md) has the errors on a public
benchmark.
"""
