"""The time to mark a class of 60: `python -m tests.benchmarks.marking`.

Each submission has the five operations that were set. 36 have a mistake, a third are notebooks,
a third import SciPy's statistics, one hangs and one does not import.
"""

import json
import resource
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.verify.homework import EDITS, LOGS, SCALED

SET = "hmm_log_likelihood,hmm_beta,hmm_posterior,hmm_best_path,baum_welch_discrete_step"
HANG = "def hmm_best_path(*_):\n    while True: pass\n"


def submissions():
    wrong = [
        (SCALED + LOGS[LOGS.index("def hmm_best") :] if source is SCALED else SCALED + LOGS)
        .replace(source, source.replace(old, new))
        for source, old, new, names, _ in EDITS
        if source in (SCALED, LOGS) and set(names.split()) & set(SET.split(","))
    ]  # fmt: skip
    return [*islice(cycle(wrong), 36), *[SCALED + LOGS] * 22, SCALED + HANG, "import absent"]


def main():
    with TemporaryDirectory() as folder:
        for n, source in enumerate(submissions()):
            text = "import scipy.stats\n" * (n % 3 == 1) + source
            notebook = json.dumps({"cells": [{"cell_type": "code", "source": text}]})
            path = Path(folder, f"{n:02}.{'py' if n % 3 else 'ipynb'}")
            path.write_text(text if n % 3 else notebook, encoding="utf-8")
        began = time.perf_counter()
        options = ["--require", SET, "--level", "long"]
        subprocess.run([sys.executable, "-m", "refimpl", "verify", folder, *options], check=False)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{time.perf_counter() - began:.0f} s, and {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    )


if __name__ == "__main__":
    main()
