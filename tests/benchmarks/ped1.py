"""UCSD Ped1 through the commands: its accuracy, and the speed of `detect` on small frames.

REFIMPL_DATA=FOLDER python -m tests.benchmarks.ped1
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import processes

# One process for all the clips, as `detect` has, so that the peer too starts only once.
EACH_CLIP = f"""
import sys
for clip in sys.argv[1:]:
    sys.argv[1:] = clip, "flow"
    exec({processes.OPENCV!r})
"""


def main(folder):
    data = Path(os.environ["REFIMPL_DATA"], "ucsd_ped1").resolve()
    train, test = (sorted((data / part).glob("*.mp4")) for part in ("train", "test"))
    costs = {
        "fit": [*processes.REFIMPL, "fit", "crowd", *train, "-o", "ped1.npz"],
        "detect": [*processes.REFIMPL, "detect", "ped1.npz", *test, "-o", "results"],
        "OpenCV MOG2 + Farnebäck": [sys.executable, "-c", EACH_CLIP, *test],
    }
    for name, command in costs.items():
        seconds, peak_bytes = processes.cost(command, folder)
        print(f"{name}: {seconds:.1f} s of CPU, {peak_bytes / 1e6:.0f} MB", flush=True)
    evaluate = [*processes.REFIMPL, "evaluate", "results", "--labels", data / "labels.csv"]
    subprocess.run(evaluate, cwd=folder, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
