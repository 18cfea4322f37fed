"""Execute the chapters' text sources, and store each as a notebook with its outputs.

python notebooks/build.py [CHAPTER ...]           rebuild all, or those whose names start so
python notebooks/build.py --check [CHAPTER ...]   write nothing; fail if a stored one is stale
"""

import argparse
import os
import sys
from pathlib import Path

from nbclient.exceptions import CellExecutionError

from book import building

FOLDER = Path(__file__).resolve().parent


def process(source: Path, check: bool) -> list[str]:
    """Rebuild or check one chapter, and return what is wrong with it."""
    try:
        fresh = building.execute(source)
    except CellExecutionError as error:
        return [str(error)]
    if faults := building.faults(fresh, FOLDER.parent):
        return faults
    if check:
        return building.staleness(fresh, source.with_suffix(".ipynb"))
    building.store(fresh, source.with_suffix(".ipynb"))
    return []


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("chapters", nargs="*", default=[""], metavar="CHAPTER")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    sources = building.chapters(FOLDER)
    for start in options.chapters:
        if not any(source.name.startswith(start) for source in sources):
            parser.error(f"no chapter's name starts with {start!r}")
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # sums in one order
    failed = False
    for source in (s for s in sources if s.name.startswith(tuple(options.chapters))):
        before = os.times().children_user
        problems = process(source, options.check) if source.exists() else ["no text source"]
        seconds = os.times().children_user - before
        print(f"{source.stem}: {'FAILED' if problems else 'ok'}, {seconds:.1f} s of CPU")
        for problem in problems:
            print(problem, flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
