"""Execute the chapters' text sources, and make notebooks or a book of them.

python notebooks/build.py [CHAPTER ...]           store all, or those whose names start so
python notebooks/build.py --check [CHAPTER ...]   store nothing; fail if a stored one is stale
python notebooks/build.py --book                  write build/book/index.html

Each run is kept in build/chapters, and the book repeats only those that are older than the code.
"""

import argparse
import os
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from nbclient.exceptions import CellExecutionError

from book import building, links
from refimpl.parallel import n_cores

FOLDER = Path(__file__).resolve().parent
BUILD = FOLDER.parent / "build"


def last_run(source: Path) -> Path:
    """Where a chapter is kept as it ran, with its sliders."""
    return BUILD / "chapters" / f"{source.stem}.ipynb"


def is_out_of_date(source: Path) -> bool:
    """Whether the chapter, the library or these tools have changed since the chapter last ran."""
    code = [source, *links.modules().values(), *FOLDER.glob("book/*.py")]
    run = last_run(source)
    return not run.exists() or any(file.stat().st_mtime > run.stat().st_mtime for file in code)


def process(source: Path, options: argparse.Namespace) -> list[str]:
    """Run one chapter, and return what is wrong with it."""
    if not source.exists():
        return ["no text source"]
    try:
        executed = building.execute(source)
    except CellExecutionError as error:
        return [str(error)]
    fresh, stored = building.for_storing(executed), source.with_suffix(".ipynb")
    if faults := building.faults(fresh, FOLDER.parent):
        return faults
    building.store(executed, last_run(source))
    if options.check:
        return building.staleness(fresh, stored)
    if not options.book:
        building.store(fresh, stored)
    return []


def report(source: Path, options: argparse.Namespace) -> bool:
    """Process one chapter, say how that went, and return whether it went well."""
    before = os.times().children_user
    problems = process(source, options)
    seconds = os.times().children_user - before
    outcome = f"{source.stem}: {'FAILED' if problems else 'ok'}, {seconds:.1f} s of CPU"
    print("\n".join([outcome, *problems]), flush=True)
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("chapters", nargs="*", default=[""], metavar="CHAPTER")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true")
    mode.add_argument("--book", action="store_true")
    options = parser.parse_args()
    sources = building.chapters(FOLDER)
    for start in options.chapters:
        if not any(source.name.startswith(start) for source in sources):
            parser.error(f"no chapter's name starts with {start!r}")
    chosen = [source for source in sources if source.name.startswith(tuple(options.chapters))]
    if options.book:
        chosen = [source for source in sources if is_out_of_date(source)]
    (BUILD / "chapters").mkdir(parents=True, exist_ok=True)
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # sums in one order
    with Pool(n_cores()) as pool:
        if not all(pool.map(partial(report, options=options), chosen, chunksize=1)):
            return 1
    if options.book:
        from book.publishing import publish  # it needs the extra `book`

        problems = publish([last_run(source) for source in sources], BUILD)
        print("\n".join(problems) or f"The book is at {BUILD / 'book' / 'index.html'}")
        return int(bool(problems))
    return 0


if __name__ == "__main__":
    sys.exit(main())
