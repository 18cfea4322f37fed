"""Whole commands, start-up included, each run as its own process on simulated footage."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

REFIMPL = [sys.executable, "-m", "refimpl"]
EXAMPLE = Path(__file__).parents[2] / "docs/examples/check_sklearn.py"

# The peer only decodes and does the first stage of the work: it scores and writes nothing.
OPENCV = """
import sys, cv2
cv2.setNumThreads(1)
video = cv2.VideoCapture(sys.argv[1])
subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
before = None
while (frame := video.read()[1]) is not None:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    mask = subtractor.apply(grey)
    if sys.argv[2] == "components":
        cv2.connectedComponentsWithStats(mask)
    elif before is not None:
        cv2.calcOpticalFlowFarneback(before, grey, None, 0.5, 3, 15, 3, 5, 1.2, 0)
    before = grey
"""
# A process starts with its parent's peak memory, so a small one is put in between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    seconds: float  # of CPU, over the process and its workers
    peak_bytes: int  # resident, in the largest of them


def cost(command, folder):
    metered = [sys.executable, "-c", METER, *map(str, command)]
    seconds, peak_bytes = subprocess.check_output(metered, cwd=folder).split()
    return Cost(float(seconds), int(peak_bytes))


def refimpl(line, folder):
    return cost([*REFIMPL, *line.split()], folder)


def opencv(clip, work, folder):
    return cost([sys.executable, "-c", OPENCV, clip, work], folder)


CROWD = "detect crowd.npz blocked.mp4 -o crowd"
CORRIDOR = "detect corridor.npz later.mp4 -o corridor"
APRON = "detect apron.npz apron.mp4 -o apron"
COMMANDS = [  # in order: each may need the files of those before it
    "--help",
    "simulate crowd --frames 2000 --seed 1000 -o normal.mp4",
    "simulate crowd --frames 2000 --seed 1001 --scenario blocked-exit -o blocked.mp4",
    "fit crowd normal.mp4 -o crowd.npz",
    CROWD,
    f"{CROWD} --overlay",
    "simulate corridor --patterns 30 --seed 1000 -o corridor.mp4",
    "simulate corridor --patterns 15 --seed 1001 -o later.mp4",
    "fit behaviour corridor.mp4 -o corridor.npz",
    CORRIDOR,
    "update corridor.npz later.mp4 -o corridor-2.npz",
    "simulate apron --patterns 18 --seed 1000 -o apron.mp4",
    "fit behaviour apron.mp4 -o apron.npz",
    APRON,
]
RACES = {  # the target, our command, the peer's name, and its clip and work
    "`detect`, crowd, 2,000 frames": (2, CROWD, "OpenCV MOG2 + Farnebäck", ("blocked.mp4", "flow")),
    "`detect`, corridor": (2, CORRIDOR, "OpenCV MOG2 + components", ("later.mp4", "components")),
    "`detect`, apron": (2, APRON, "OpenCV MOG2 + components", ("apron.mp4", "components")),
}


def run_all(folder):
    costs = {line: refimpl(line, folder) for line in COMMANDS}
    return costs | {f"verify {EXAMPLE.name}": cost([*REFIMPL, "verify", EXAMPLE], folder)}
