"""Names for the kinds of array that the code passes around. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]  # float64 for statistics, float32 for images
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # (H, W) grey or (H, W, 3) RGB

Seed = int | np.random.Generator
