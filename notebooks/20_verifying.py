# %% [markdown]
r"""
# 20. Verifying an implementation

You have written your own Baum-Welch. It runs, its log-likelihood rises, and the states that it finds
look sensible. **Is it right?**

Learning algorithms are good at hiding mistakes, because they fit the data as well as their mistakes
allow. This chapter takes a Baum-Welch that passes the usual checks and has three bugs. We find them
one at a time with the library's verification kit, and see for each why the usual checks were blind.

You need chapter 6. The method carries over to any numerical code.
"""

# %%
import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from refimpl.course.checks import verifying as checks
from refimpl.course.showing import quoted, show_source
from refimpl.course.story import door_clip
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.probability import log
from refimpl.plots import charts, style
from refimpl.verify import comparison
from refimpl.verify.checking import check
from refimpl.verify.operations import OPERATIONS

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
r"""
## The suspect

Here is one round, for states that emit from diagonal Gaussians. The E-step gives $\gamma_t(i)$, the
chance of state $i$ at frame $t$, and $\xi_t(i, j)$, the chance of a move from $i$ to $j$ after it.
For each sequence, `gammas` holds $\gamma$, of shape (T, Q), and `moves` holds $\sum_t \xi_t$, of
shape (Q, Q). The M-step is three small functions. Read them as a reviewer would, and note anything
that you doubt.
"""


# %%
def new_start(gammas):
    return gammas[0][0]


def new_transition(gammas, moves):
    return sum(moves) / np.concatenate(gammas).sum(axis=0)[:, None]


def new_gaussians(gamma, frames, means):
    mass = gamma.sum(axis=0)[:, None]
    squares = (frames[:, None] - means) ** 2  # (T, Q, D)
    return gamma.T @ frames / mass, np.einsum("tq,tqd->qd", gamma, squares) / mass


def one_round(start, transition, means, variances, sequences):
    logs = [norm.logpdf(x[:, None], means, np.sqrt(variances)).sum(axis=2) for x in sequences]
    posteriors = [forward_backward(start, transition, each) for each in logs]
    gammas = [each.smoothed for each in posteriors]
    moves = [each.transition_counts for each in posteriors]
    gaussians = new_gaussians(np.concatenate(gammas), np.concatenate(sequences), means)
    log_likelihood = sum(each.log_likelihood for each in posteriors)
    return log_likelihood, new_start(gammas), new_transition(gammas, moves), *gaussians


# %% [markdown]
r"""
Its author tested it in the customary way: train on a clip of the door, and watch the log-likelihood.
The rows of the transition matrix "drifted a little, from rounding", so the training loop tidies them.
We run the library's round beside it.
"""


# %%
def train(step, sequences, n_rounds=25):
    model = np.full(3, 1 / 3), np.full((3, 3), 1 / 3), np.c_[[1.0, 5, 9]], np.ones((3, 1))
    scores = []
    for _ in range(n_rounds):
        score, start, transition, means, variances = step(*model, sequences)
        model = start, transition / transition.sum(axis=1, keepdims=True), means, variances
        scores.append(score)
    return np.array(scores), model


OPERATION = OPERATIONS["baum_welch_diagonal_step"]
clip = [door_clip(400, seed=0)[0]]
theirs, their_model = train(one_round, clip)
ours, our_model = train(OPERATION.reference, clip)
print("the suspect's means:", their_model[2].ravel().round(2))
print("the library's means:", our_model[2].ravel().round(2))
assert (np.diff(theirs) > -1e-9).all() and abs(theirs[-1] - ours[-1]) < 0.1

figure, axes = style.new_figure(size=(6.5, 2.6))
curves = {"the library": ours, "the suspect": theirs}
charts.draw_lines(axes, np.arange(len(ours)), curves, xlabel="round", ylabel="log-likelihood")
figure

# %% [markdown]
r"""
The curve never falls, and it ends where the library's does. Most of us would stop here.

## Compare one step

Whole fits are a poor thing to compare. Two right programs start from different random guesses and
reach different optima, while a wrong one, as we have just seen, can reach the right one. But a single
round from *given* parameters has exactly one right answer. The kit calls such a step an
**operation**, and states its conventions:
"""

# %%
print(OPERATION.signature, "->", ", ".join(OPERATION.returns), end="\n\n")
print(OPERATION.description)

# %% [markdown]
r"""
`check` takes a function, and the name of the operation that it claims to be. It puts a set of cases
to the function, and compares every number that comes back. Left at the end of a cell, its report
shows in brief. Printed, it also gives a failing input.
"""


# %%
def verify():
    report = check(one_round, require="baum_welch_diagonal_step")
    print(report)
    return report.findings[0]


finding = verify()
assert finding.smallest.stage == "start" and "first sequence" in finding.mistake

# %% [markdown]
r"""
## The first bug: an easy test

Every case fails. The outputs are compared in order, and the report is about the earliest that is ever
wrong, since later ones may only be consequences. The log-likelihood is right, so the E-step is sound.
The trouble begins at `start`, and the smallest case that shows it has *two* sequences. The author's
test had one, and with one sequence "the first" and "the average of all" are the same thing.

How can the kit name the cause without reading the code? It keeps a list of mistakes that people make,
each as a function. It runs them on the failing cases, and names one that gives the same wrong numbers.
"""


# %%
def new_start(gammas):  # noqa: F811
    return np.mean([gamma[0] for gamma in gammas], axis=0)


finding = verify()
assert finding.smallest.stage == "transition" and "no move leaves" in finding.mistake

# %% [markdown]
r"""
## The second bug: a symptom tidied away

The divergence has moved on by one stage. The lines at the end of the report are an input that is
ready to paste, and small enough to work through by hand. We take the same one from the finding.
"""

# %%
row_sums = one_round(*finding.smallest.case.arguments)[2].sum(axis=1)
print("the rows sum to", row_sums)
assert row_sums.min() < 0.9

# %% [markdown]
r"""
That is no rounding error. A sequence of $T$ frames makes only $T - 1$ moves, and yet the moves are
divided by the visits of all $T$ frames:

$$ A_{ij} = \frac{\sum_{t=1}^{T-1} \xi_t(i, j)}{\sum_{t=1}^{T-1} \gamma_t(i)}, \qquad
\text{not} \qquad \frac{\sum_{t=1}^{T-1} \xi_t(i, j)}{\sum_{t=1}^{T} \gamma_t(i)}. $$

The error is about one part in $T$. On the author's 400 frames it looked like drift, and on five
frames it is plain. **Short inputs expose the ends of a loop.** The safest divisor is the row's own sum.
"""


# %%
def new_transition(gammas, moves):  # noqa: F811
    counts = sum(moves)
    return counts / counts.sum(axis=1, keepdims=True)


finding = verify()
assert finding.smallest.stage == "variances" and "old means" in finding.mistake

# %% [markdown]
r"""
## The third bug: one that heals itself

The squares were taken about the means that came in. Take one state, with weights $\gamma_t$, and
one feature $x_t$. For any point $m$, the weighted mean square about it is the variance plus the
square of its distance from the weighted mean $\mu$:

$$ \frac{\sum_t \gamma_t (x_t - m)^2}{\sum_t \gamma_t} = \sigma^2 + (\mu - m)^2. $$

So each variance is too large by the square of its mean's last step. As EM settles the steps shrink,
and the bug fades with them. It has the same fixed points as the right algorithm, and no test of the
final model is likely to find it. It does change the route there, and so may change which optimum is
reached. This is a real bug: the kit finds it in the `GMMHMM` of hmmlearn 0.3.3.
"""

# %%
case = finding.smallest.case.arguments
*_, means, variances = one_round(*case)
excess = variances - OPERATION.reference(*case)[-1]
print("excess variance:    ", excess.ravel())
print("mean's step, squared:", ((means - case[2]) ** 2).ravel())
assert np.allclose(excess, (means - case[2]) ** 2)


# %%
def new_gaussians(gamma, frames, _):  # noqa: F811
    mass = gamma.sum(axis=0)[:, None]
    means = gamma.T @ frames / mass
    squares = (frames[:, None] - means) ** 2
    return means, np.einsum("tq,tqd->qd", gamma, squares) / mass


finding = verify()
assert not finding.failures

# %% [markdown]
r"""
## Three levels of right

"Is it right?" is really three questions, and each case asks one of them. A **basic** case asks
whether the method is right, and the plainest code passes it. A **long** one is ordinary input with so
many frames that a product of probabilities underflows. An **extreme** one has exact zeros, or states
that are hundreds of nats apart.

Here is the forward pass twice: straight from the definition, and with Rabiner's scaling. `hmm_alpha`
takes $\alpha$ in any usual scaling, so both can be put to it as they are.
"""


# %%
def unscaled(start, transition, log_emissions):
    alpha = np.exp(log_emissions)
    alpha[0] *= start
    for t in range(1, len(alpha)):
        alpha[t] *= alpha[t - 1] @ transition
    return alpha


report = check(unscaled, require="hmm_alpha")
assert report.findings[0].reached == "basic"
report


# %%
def scaled(start, transition, log_emissions):
    alpha = np.exp(log_emissions)
    for t in range(len(alpha)):
        alpha[t] *= alpha[t - 1] @ transition if t else start
        alpha[t] /= alpha[t].sum()
    return alpha


report = check(scaled, require="hmm_alpha", level="long")
assert report.passed and report.findings[0].reached == "long"
report

# %% [markdown]
r"""
Neither has a mistake in its recursion, and the kit says so. `level` names the hardest cases that must
pass. For homework on scaling that is `"long"`; a library that others will rely on should pass all three.

## A mistake with no name

No list holds every mistake. This pass moves twice at each frame, which the kit has never heard of.
It does not guess. It tells what is still right, and that narrows the search: the first row is sound,
so the fault is in the step, and a chain of one state is sound, so it involves the transitions.
"""


# %%
def hasty(start, transition, log_emissions):
    return scaled(start, transition @ transition, log_emissions)


report = check(hasty, require="hmm_alpha")
assert report.findings[0].mistake is None and "alpha, in its first row" in report.findings[0].clues
report

# %% [markdown]
r"""
## What a pass means

Two right programs add their numbers in different orders, so they differ in the last digits. The kit
must allow that and no more. Each case has a tolerance, which grows with its length and with anything
else that magnifies rounding, such as data that lies far from 0.
"""

# %%
show_source(comparison.close)
for trial in finding.trials:
    print(f"{trial.case.name:28} {trial.case.tolerance(single=False):.0e}")
quoted(1e6 * max(trial.case.tolerance(single=False) for trial in finding.trials), "0.01")

# %% [markdown]
r"""
Even the loosest is 0.01 parts in a million. Where several answers are right, as with tied paths or the
sign of an eigenvector, the kit accepts any of them.

A pass is evidence, not proof. It covers this step on these cases, and says nothing of how you start
EM or when you stop it. And it is only as good as the expected values. The project's tests work those
out a second time with none of the library, by summing over paths in 50-digit decimals.

## Your own function

Paste your function into the next cell, in place of the stub, and set `require` to the operation that
it claims to be. [The list of operations](../docs/operations.md) gives each one's arguments and
conventions. If yours takes other arguments, wrap it in a function that converts them.
"""


# %%
def mine(start, transition, log_emissions):
    raise NotImplementedError


print(check(mine, require="hmm_log_likelihood", level="long"))

# %% [markdown]
r"""
Outside a notebook, put the function in a file under the operation's name and run
`refimpl verify mine.py`. [The manual](../docs/verifying.md) shows how to check a program in another
language, and how to mark a whole class.

## Exercises

The answers are in [solutions/verifying.py](solutions/verifying.py).

**1. On paper: a test that cannot fail.** A forward pass uses $A^\top$ in place of $A$. Its author tests
it on the umbrella model, whose rows are $(0.7, 0.3)$ and $(0.3, 0.7)$, and on sequences of one frame
under many other models. Why does it pass? What is the smallest case that catches it?

<details><summary>Answer</summary>

The umbrella's matrix is symmetric, so it equals its transpose, and one frame makes no move at all.
The smallest case has two states, two frames and $A_{12} \ne A_{21}$. Take $\pi = (1, 0)$, rows
$(0.5, 0.5)$ and $(0, 1)$, and frames that say nothing, $b = 1$. The likelihood is 1, but the
transposed pass gives $\alpha_2 = (0.5, 0)$, which sums to 0.5.

</details>

**2. On paper: how long is long?** Each frame multiplies the unscaled $\alpha$ by about $e^{-5}$. A
double keeps its digits down to about $e^{-708}$, and a single down to $e^{-87}$. How many frames does
each survive? Why do the basic cases stop at a few dozen frames?

<details><summary>Answer</summary>

$708 / 5 \approx 141$ frames, and $87 / 5 \approx 17$. A basic case asks only whether the recursion is
right, so a right recursion without scaling must pass it. If one case asked both questions, its failure
would not say which had gone wrong.

</details>

**3. Right on every ordinary case.** This forward algorithm works in logarithms, and agrees with the
library on random models. Run
`print(check(guarded_forward, require="hmm_log_likelihood"))`, read the smallest failing input, and
mend it. The imported `log` gives $-\infty$ for 0 without a warning.
"""


# %%
def guarded_forward(start, transition, log_emissions):
    alpha = log(start + 1e-300) + log_emissions[0]
    for frame in log_emissions[1:]:
        alpha = logsumexp(alpha[:, None] + log(transition + 1e-300), axis=0) + frame
    return logsumexp(alpha)


checks.guarded_forward(guarded_forward)

# %% [markdown]
r"""
**4. Design a case.** A Viterbi without backtracking reports, at each frame, the state whose best path
so far scores highest. It is often right. Return a `start`, a `transition` and `log_emissions` for two
states and two frames on which it gives the wrong path.
"""


# %%
def case_that_needs_backtracking():
    """Arrays of shape (2,), (2, 2) and (2, 2)."""
    raise NotImplementedError


checks.case_that_needs_backtracking(case_that_needs_backtracking)

# %% [markdown]
r"""
**5. Write to a specification.** Write one round of k-means from its description alone, which
`print(OPERATIONS["kmeans_step"].description)` gives. Get the basic level first. Then think about what
an extreme case might hold before you look: one has a centre with no points, and one defeats the
shortcut $|x|^2 - 2 x \cdot c + |c|^2$.
"""


# %%
def kmeans_step(centres, points):
    """From (K, D) centres and (N, D) points: the (N,) labels, the inertia and the new centres."""
    raise NotImplementedError


checks.kmeans_step(kmeans_step)

# %% [markdown]
r"""
**6. Open: what the kit cannot see.** Write a Baum-Welch whose single round passes every level, but
whose whole fits are poor. Then design a test that would catch it, though no two right programs give
the same fit.

<details><summary>Answer</summary>

Start every state with the same Gaussian, and with uniform start and transitions: no round can then
tell them apart. Or stop after the first round that gains little. A good test plants a truth. It samples
from a known model, fits from several seeds, and asks that the fit's likelihood on fresh data come
close to the true model's. It compares likelihoods and not parameters, since states may be renumbered.

</details>

## What to remember

- A rising likelihood and a sensible fit do not show that EM is right. Compare single steps from given
  parameters.
- Mend the earliest wrong stage first, on the smallest input that shows it.
- Ask three questions: is the method right, does it survive long input, and does it survive zeros?
- Good cases are short, lopsided and extreme: several sequences, few frames, exact zeros.

**Sources.** The re-estimation formulas are Eq. 40 and 52 to 54 of Rabiner's "A tutorial on hidden
Markov models and selected applications in speech recognition" (1989).
"""
