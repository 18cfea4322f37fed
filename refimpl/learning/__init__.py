"""General statistics, with no video in it: Gaussians, mixtures, HMMs and PCA."""

import numpy as np

# Linux's allocator hands freed memory back to the system, and every round of EM would spend a third
# of its time on getting it again. It keeps twice the largest block yet freed, so free a large one.
LARGE_BLOCK = 30_000_000  # bytes, never touched; the allocator ignores blocks above 32 MiB
np.empty(LARGE_BLOCK, np.uint8)
