"""Pieces of the messages that the commands and the report share."""

from collections.abc import Sequence


def cause(error: ValueError | OSError) -> str:
    """A user's mistake as one line that names the file."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())


def count(number: int, noun: str) -> str:
    """As in "no alarms", "1 alarm" and "1,200 frames"."""
    return f"{f'{number:,}' if number else 'no'} {noun}{'' if number == 1 else 's'}"


def frame_range(first: int, last: int) -> str:
    """As in "frame 7" and "frames 7-12"."""
    return f"frame {first}" if first == last else f"frames {first}-{last}"


def first_few(items: Sequence[str], most: int = 4) -> str:
    """As in "a, b" and "a, b, c, d and 7 more"."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")


def percent(part: int, whole: int) -> str:
    """A share that reads 100% only if nothing is missing."""
    return f"{100 * part // whole}%"


def clock(seconds: float) -> str:
    """A time as a video player shows it: 1:02.5, or 1:00:02.5."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{tenths / 10:04.1f}"
