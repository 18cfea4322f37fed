"""Writing a file so that it is either whole or as it was before.

Drafts are written in a hidden folder beside their destination. The process that owns the folder
holds a lock on a file in it, which the system lets go even if the process is killed. That is how a
later run tells the drafts of a dead run, which it clears, from those of one that is still at work.
"""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

StrPath = str | os.PathLike[str]

PREFIX, SUFFIX = ".refimpl-", ".part"  # of the hidden folders
LOCK, DRAFTS = "lock", "drafts"  # what each of them holds
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # errors that only writing can cause


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden draft near `path`, which takes its place if the block succeeds.

    The draft is made on entry, so an output that cannot be written fails before the work starts.
    """
    check_replaceable(path)
    with _drafts(path.parent, path) as stage:
        draft = stage / path.name
        draft.touch()
        yield draft
        draft.replace(path)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a hidden, temporary folder inside `folder`, for files that must appear together."""
    with _drafts(folder, folder) as stage:
        yield stage


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Like `staging`, and the staged files are moved into `folder` if the block succeeds."""
    with staging(folder) as stage:
        yield stage
        for file in list(stage.iterdir()):
            file.replace(folder / file.name)


@contextmanager
def _drafts(folder: Path, output: Path) -> Iterator[Path]:
    """Yield a hidden folder in `folder`. A failure to write there is put down to `output`."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(folder)
            hidden = Path(held.enter_context(TemporaryDirectory(SUFFIX, PREFIX, folder.absolute())))
            lock = held.enter_context((hidden / LOCK).open("wb"))
            with suppress(OSError):  # where there are no locks, no other run will get one either
                _lock(lock)
            (hidden / DRAFTS).mkdir()
        except (FileExistsError, NotADirectoryError) as error:
            raise ValueError(
                f"{output}: cannot be written: a file is in its folder's way"
            ) from error
        except OSError as error:
            raise ValueError(f"{output}: cannot be written: {error.strerror}") from error
        try:
            yield hidden / DRAFTS
        except OSError as error:
            unnamed = error.errno in NO_ROOM and error.filename in (None, "<none>")
            if not (unnamed or hidden.name in str(error.filename)):
                raise
            reason = os.strerror(error.errno or errno.EIO)
            raise OSError(error.errno, f"cannot be written: {reason}", str(output)) from error


def _clear_abandoned(folder: Path) -> None:
    for drafts in folder.glob(f"{PREFIX}*{SUFFIX}/{DRAFTS}"):  # made only once the lock was held
        with suppress(OSError):
            with drafts.with_name(LOCK).open("r+b") as lock:
                _lock(lock)
            shutil.rmtree(drafts.parent)


def _lock(file: IO[bytes]) -> None:
    """Hold a lock on a file until it is closed. Raises OSError if it is held elsewhere."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def check_replaceable(path: Path) -> None:
    """Raise if something other than a file is at `path`."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: is a folder or a device, where a file is to be written")


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[StrPath]) -> None:
    """Raise if an output is one of the inputs, under whatever name."""
    sources = [source for source in inputs if Path(source).exists()]
    for output in filter(Path.exists, outputs):
        if any(output.samefile(source) for source in sources):
            raise ValueError(f"{output}: is an input, and would be overwritten")
