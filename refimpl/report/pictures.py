"""The size at which a clip's frames are shown as stills."""

STILL_SIDE = 640  # the longer one, in pixels


def still_size(width: int, height: int) -> tuple[int, int]:
    """A still's width and height, given the clip's."""
    scale = STILL_SIDE / max(width, height)
    return round(scale * width), round(scale * height)
