"""Local analysis (Andrade, Blunsden and Fisher's section 3.6): a model bank for each patch.

A *patch*, which the paper calls a block, is a square of cells with eigenflows and a bank of its
own. Its likelihood varies too widely for a threshold, so the cue looks for a lasting step (Eq. 6).

The paper tests each patch "in the same way" as the whole picture, against a threshold that may be
adapted to the patch. Here each patch's response is divided by the standard deviation of its own
likelihood, and the largest of these is tested at three standard deviations, as in section 3.5.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import model_bank
from refimpl.crowd.cues import Cue, Measurement, peak
from refimpl.crowd.global_analysis import Likelihood, LikelihoodRecipe

LOCAL_STRETCH = 25  # frames scored at a time; a hundred banks are slow to call for a single one
LEAST_SCALE = 0.1  # of the edge filter's width, which held-out footage must fill
FEWEST_FRAMES = 200  # about the footage that this takes with the published preset
LEAST_SWING = 1.0  # nats; in a patch where nothing moves, the likelihood does not vary at all


def edge_filter(likelihoods: Iterable[Array], width: int) -> Iterator[Array]:
    """Eq. 6: F(t) = | mean L over [t − W/2, t] − mean L over (t, t + W/2] |.

    likelihoods   L for each frame, (P,) with one value for each patch
    width         W, in frames

    F(t) is yielded when it becomes known, at t + W/2. Until W frames have passed, the halves are
    shorter and the response is scaled down with them.
    """
    recent: deque[Array] = deque(maxlen=width + 1)
    for likelihood in likelihoods:
        recent.append(likelihood)
        half = (len(recent) - 1) // 2
        if half == 0:
            yield np.zeros_like(likelihood)
        else:
            values = np.array(recent)
            step = values[:-half].mean(axis=0) - values[-half:].mean(axis=0)
            yield np.abs(step) * half / (width // 2)


@dataclass(frozen=True)
class LocalAnalysis(Cue):
    """The learnt cue."""

    window: int  # W_s
    likelihood: Likelihood
    swing: (
        Array  # (patch rows, patch columns)  the standard deviation of each patch's L in training
    )

    def maps(self, fields: Iterable[Array]) -> Iterator[Array]:
        """The edge filter's response in each patch, in units of that patch's swing."""
        responses = self.responses(self.likelihood.trace(fields, LOCAL_STRETCH))
        return (response.reshape(self.swing.shape) / self.swing for response in responses)

    def responses(self, likelihoods: Iterable[Array]) -> Iterator[Array]:
        """Eq. 6, but 0 while the likelihood's own window fills, which would look like a step."""
        stream = iter(likelihoods)
        yield from map(np.zeros_like, islice(stream, self.likelihood.window))
        yield from edge_filter(stream, self.window)

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        return (peak(each, self.likelihood.eigenflows.patch or 1) for each in self.maps(fields))

    def explain(self, value: float) -> str:
        return f"the likelihood of the motion here stepped by {value:.1f} standard deviations"

    def settled_values(self, clips: Sequence[Array]) -> Array:
        """The cue's values on some clips, joined since its window is longer than many a clip.

        `edge_filter` scales its first responses down. That is undone here, so that footage shorter
        than the filter still gives values of full size. The noisiest, early half is left out.
        """
        values = np.array([each.value for each in self.read(np.concatenate(clips))])
        halves = (np.arange(len(values)) - self.likelihood.window) // 2
        scales = np.minimum(halves / (self.window // 2), 1)
        if scales[-1] < LEAST_SCALE:
            raise ValueError(
                f"too short for local analysis, which needs about {FEWEST_FRAMES} frames to learn"
                " from; give more footage, or use the default preset"
            )
        late = scales > scales[-1] / 2
        return values[late] / scales[late]


@dataclass(frozen=True)
class LocalRecipe:
    """How to learn local analysis."""

    window: int  # W_s, in frames
    likelihood: LikelihoodRecipe

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> LocalAnalysis:
        likelihood = self.likelihood.learn(clips, frame_rate, seed)
        segments = model_bank.segments(clips, self.likelihood.bank.segment_length)
        values = [value for part in segments for value in likelihood.trace(part, LOCAL_STRETCH)]
        swing = np.maximum(np.std(values, axis=0), LEAST_SWING)
        patch_rows = clips[0].shape[1] // (self.likelihood.patch or 1)
        return LocalAnalysis(self.window, likelihood, swing.reshape(patch_rows, -1))
