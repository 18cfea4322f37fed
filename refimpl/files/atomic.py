"""Writing a file so that it is either whole or as it was before."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden draft beside `path`, which takes its place if the block succeeds.

    The draft is made on entry, so an output that cannot be written fails before the work starts.
    """
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: is a folder or a device, where a file is to be written")
    draft = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    with _blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a hidden, temporary folder inside `folder`, for files that must appear together."""
    with _blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        stage = TemporaryDirectory(".part", ".", folder.absolute())
    with stage as name:
        yield Path(name)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Like `staging`, and the staged files are moved into `folder` if the block succeeds."""
    with staging(folder) as stage:
        yield stage
        for file in list(stage.iterdir()):
            file.replace(folder / file.name)


@contextmanager
def _blaming(output: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        raise ValueError(f"{output}: cannot be written: a file is in its folder's way") from error
    except OSError as error:
        raise ValueError(f"{output}: cannot be written: {error.strerror}") from error


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[StrPath]) -> None:
    """Raise if an output is one of the inputs, under whatever name."""
    sources = [source for source in inputs if Path(source).exists()]
    for output in filter(Path.exists, outputs):
        if any(output.samefile(source) for source in sources):
            raise ValueError(f"{output}: is an input, and would be overwritten")
