"""Pixel Change History: for each pixel, how much of its recent past was foreground.

    P ← min(P + 255/ς, 255)    on foreground
    P ← max(P − 255/τ, 0)      elsewhere

P reaches 255 after ς frames of foreground and fades to 0 in τ frames. Flicker never builds up,
and across a moving body P rises from the leading edge to the trailing one.

Source: Xiang and Gong, section III, who name the method without defining it. This is a
reconstruction of the definition in their reference [29].
"""

from collections.abc import Iterable, Iterator

import numpy as np

from refimpl.arrays import Array, Mask

FULL = 255.0
ACCUMULATION = 12.0  # ς, in frames
DECAY = 10.0  # τ, in frames


def update_history(
    history: Array, mask: Mask, accumulation: float = ACCUMULATION, decay: float = DECAY
) -> Array:
    """The history one frame later.

    history        (H, W), P; before the first frame it is zero
    mask           (H, W), True on the new frame's foreground
    accumulation   ς, the frames of foreground that fill P
    decay          τ, the frames of background that empty it
    """
    updated = history - FULL / decay
    np.add(history, FULL / accumulation, out=updated, where=mask)
    return updated.clip(0, FULL, out=updated)


def change_histories(
    masks: Iterable[Mask], accumulation: float = ACCUMULATION, decay: float = DECAY
) -> Iterator[tuple[Mask, Array]]:
    """Yield each foreground mask together with the float32 history that includes it.

    masks                 (H, W) each, as `foreground_masks` yields them
    accumulation, decay   as for `update_history`
    """
    if not (accumulation > 0 and decay > 0):
        raise ValueError(f"accumulation and decay must be positive, not {accumulation} and {decay}")
    history = None
    for mask in masks:
        previous = np.zeros(mask.shape, np.float32) if history is None else history
        history = update_history(previous, mask, accumulation, decay)
        yield mask, history
