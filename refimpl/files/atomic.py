"""Writing a file so that it is either whole or as it was before."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden draft beside `path`, which takes its place if the block succeeds.

    The draft is made on entry, so an output that cannot be written fails before the work starts.
    """
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: is a folder or a device, where a file is to be written")
    draft = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        cause = "its folder is a file" if isinstance(error, FileExistsError) else error.strerror
        raise ValueError(f"{path}: cannot be written: {cause}") from error
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[StrPath]) -> None:
    """Raise if an output is one of the inputs, under whatever name."""
    sources = [source for source in inputs if Path(source).exists()]
    for output in filter(Path.exists, outputs):
        if any(output.samefile(source) for source in sources):
            raise ValueError(f"{output}: is an input, and would be overwritten")
