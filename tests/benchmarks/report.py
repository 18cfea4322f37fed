"""What the report adds to the CPU time of `detect`.

    python -m tests.benchmarks.report MODEL.npz CLIP...

Two runs would differ by as much from noise alone, so the report's parts are timed inside one.
Start-up is left out, which counts against the report.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from unittest.mock import patch

from refimpl.commands import detection, scanning
from refimpl.report.excerpts import Cutter
from refimpl.wording import count

PARTS = [
    (Cutter, "_light"),
    (Cutter, "_cut_takes"),
    (scanning, "chart"),
    (detection, "report_page"),
]


def added_share(model, clips):
    """The report's time over that of the rest, the number of alarms, and the page's bytes."""
    spent = []

    def timed(function):
        def run(*arguments):
            start = time.process_time()
            result = function(*arguments)
            spent.append(time.process_time() - start)
            return result

        return run

    with ExitStack() as stack, TemporaryDirectory() as folder, ThreadPoolExecutor(1) as executor:
        for owner, name in PARTS:
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        detection.open_model(model)  # imports the detector
        start = time.process_time()
        found = detection.detect(model, clips, folder, executor=executor)
        rest = time.process_time() - start - sum(spent)
        n_alarms = sum(len(clip.alarms) for clip in found.clips)
        return sum(spent) / rest, n_alarms, found.report.stat().st_size


if __name__ == "__main__":
    share, n_alarms, n_bytes = added_share(sys.argv[1], sys.argv[2:])
    print(f"The report adds {share:.1%}, for {count(n_alarms, 'alarm')} in {n_bytes / 1e6:.1f} MB")
