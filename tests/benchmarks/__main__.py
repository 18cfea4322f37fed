"""`make bench`: run every race and command, and write the tables of docs/performance.md.

python -m tests.benchmarks          the races, the commands and the monitors; needs REFIMPL_DATA
python -m tests.benchmarks scale    an hour of footage, 1080p and 2,000 sequences
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy's import

import logging
import platform
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.benchmarks import clustering, learning, monitors, processes, scale, timing, vision

PAGE = Path(__file__).parents[2] / "docs/performance.md"
PACKAGES = "numpy", "scipy", "hmmlearn", "scikit-learn", "scikit-image", "opencv-python-headless"


def duration(seconds):
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def table(header, rows):
    return "\n".join(
        "| " + " | ".join(row) + " |" for row in [header, len(header) * ["---"], *rows]
    )


def race_row(name, target, outcome):
    ratio = outcome.theirs / outcome.ours
    short = ratio < (target or 1)
    row = [
        name,
        duration(outcome.ours),
        f"{outcome.peer}, {duration(outcome.theirs)}",
        f"**{ratio:.2g}×**" if short else f"{ratio:.3g}×",
        f"{target}×" if target else "",
        megabytes(outcome.peak_bytes),
    ]
    print(*row, sep="  ", flush=True)
    return row


def hardware():
    cpu_info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else []
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores, {platform.system()},"
        f" Python {platform.python_version()}; {packages}."
    )


def replace_section(name, text):
    """Put `text` between the page's two markers of that name."""
    marker = f"<!-- {name} -->\n"
    before, _, after = PAGE.read_text(encoding="utf-8").split(marker)
    PAGE.write_text(f"{before}{marker}\n{text}\n\n{marker}{after}", encoding="utf-8")


def races_and_commands(folder):
    tasks = learning.TASKS | clustering.TASKS
    if os.environ.get("REFIMPL_DATA"):
        tasks |= vision.TASKS
    else:
        print("REFIMPL_DATA is not set, so the races on real footage are left out.")
    rows = [race_row(name, target, timing.run(make())) for name, (target, make) in tasks.items()]
    costs = processes.run_all(folder)
    for name, (target, line, peer, work) in processes.RACES.items():
        ours, theirs = costs[line], processes.opencv(*work, folder)
        outcome = timing.Outcome(ours.seconds, peer, theirs.seconds, ours.peak_bytes)
        rows.append(race_row(name, target, outcome))
    header = ["Task", "Ours", "Fastest peer", "Speed-up", "Goal", "Our peak memory"]
    replace_section("races", table(header, rows))
    replace_section("commands", cost_table({f"`{line}`": cost for line, cost in costs.items()}))
    times = [[name, duration(seconds)] for name, seconds in monitors.run_all().items()]
    replace_section("monitors", table(["Call", "CPU time a frame"], times))
    replace_section("hardware", hardware())


def cost_table(costs):
    rows = [
        [name, duration(cost.seconds), megabytes(cost.peak_bytes)] for name, cost in costs.items()
    ]
    return table(["Task", "CPU time", "Peak memory"], rows)


if __name__ == "__main__":
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it remarks on every small sample
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["scale"]:
            replace_section("scale", cost_table(scale.run_all(Path(scratch))))
        else:
            races_and_commands(Path(scratch))
    print(f"Wrote {PAGE}")
