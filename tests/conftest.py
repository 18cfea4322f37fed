import os
from pathlib import Path

# Test workers run side by side, so each keeps to one thread. This must precede NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's data sets, which docs/real-data.md describes."""
    if not os.environ.get("REFIMPL_DATA"):
        pytest.skip("REFIMPL_DATA does not name the folder of real data")
    return Path(os.environ["REFIMPL_DATA"])
