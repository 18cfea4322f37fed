"""The residual: how much of a field the eigenflows cannot express.

The model bank sees only the projections, so motion of a kind that training never showed passes it
by. That motion is in the residual. Both directions count: its energy rises when people scatter, and
falls in a jam, where they lose the small differences in pace that they normally have.
Neither preset uses it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import eigenflows
from refimpl.crowd.averages import moving_average
from refimpl.crowd.cues import Cue, Measurement
from refimpl.learning import pca


@dataclass(frozen=True)
class Residual(Cue):
    window: int
    basis: pca.PCA
    usual: float  # the mean of `log_residual` in training

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        departures = (log_residual(self.basis, field[None])[0] - self.usual for field in fields)
        return (Measurement(abs(float(mean))) for mean in moving_average(departures, self.window))

    def explain(self, value: float) -> str:
        return f"the energy of small-scale motion changed by a factor of {np.exp(value):.1f}"


@dataclass(frozen=True)
class ResidualRecipe:
    window: int
    n_eigenflows: int

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> Residual:
        basis = eigenflows.fit(clips, self.n_eigenflows).bases[0]
        usual = log_residual(basis, eigenflows.sample(clips)).mean()
        return Residual(self.window, basis, float(usual))


def log_residual(basis: pca.PCA, fields: Array) -> Array:
    """The log of each field's mean squared residual, or of the flow's noise if that is more."""
    (vectors,) = eigenflows.regions(fields, patch=None)
    mean_square = pca.residual_energy(basis, vectors) / vectors.shape[-1]
    return np.log(np.maximum(mean_square, eigenflows.LEAST_SPREAD**2))
