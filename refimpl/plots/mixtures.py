"""Points in a plane, the centres or Gaussians that are fitted to them, and the bound of EM."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices
from refimpl.learning.gmm import GMM
from refimpl.plots import charts, style

DEVIATIONS = 2  # the Mahalanobis radius of an ellipse


def draw_points(axes: Axes, points: Array, groups: Indices | Array | None, **labels: Any) -> None:
    """(N, 2) points, coloured by (N,) labels, or blended by (N, K) responsibilities, or grey."""
    colours: Any = style.GREY
    if groups is not None:
        shares = groups if groups.ndim == 2 else groups[:, None] == np.arange(groups.max() + 1)
        palette = to_rgba_array([style.colour(k) for k in range(shares.shape[1])])
        colours = (shares @ palette).clip(0, 1)
    axes.scatter(points[:, 0], points[:, 1], s=9, c=colours, linewidths=0)
    charts.label(axes, **labels)


def draw_centres(axes: Axes, centres: Array) -> None:
    """A cross at each of (K, 2) centres."""
    colours = [style.colour(k) for k in range(len(centres))]
    x, y = centres.T
    axes.scatter(x, y, s=80, c=colours, marker="X", edgecolors=style.INK, zorder=3)


def ellipse(mean: Array, covariance: Array) -> Array:
    """(n, 2) points at `DEVIATIONS` from a Gaussian's mean."""
    angles = np.linspace(0, 2 * np.pi, 100)
    factor = np.linalg.cholesky(covariance)
    return mean + DEVIATIONS * np.column_stack([np.cos(angles), np.sin(angles)]) @ factor.T


def draw_gaussians(axes: Axes, model: GMM) -> None:
    """An ellipse and a cross for each component of a mixture with full covariances."""
    for k, (mean, covariance) in enumerate(zip(model.means, model.covariances, strict=True)):
        axes.plot(*ellipse(mean, covariance).T, color=style.colour(k), linewidth=1.5)
    draw_centres(axes, model.means)


def draw_gap(
    axes: Axes, x: Array, likelihoods: Array, bounds: ArrayLike, now: tuple[float, float, float]
) -> None:
    """The log-likelihood and its lower bound over a parameter `x`, with the gap between shaded.

    `now` holds the present parameter, and the bound and the gap there, drawn as a dot and a bar.
    """
    charts.draw_lines(axes, x, {"ℓ": likelihoods, "bound, F": bounds})
    axes.fill_between(x, bounds, likelihoods, color=style.FAINT, label="gap, KL")
    parameter, bound, gap = now
    axes.vlines(parameter, bound, bound + gap, color=style.INK, linewidth=3, zorder=3)
    axes.plot(parameter, bound, "o", color=style.INK, markersize=5)
