"""The colours of every figure, page and video. Unlike `style`, this does not load Matplotlib."""

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
GREY = "#7F7F7F"
INK = "#24292F"
FAINT = "#E3E6EA"

ALARM = VERMILION  # last in the cycle, so that it seldom means anything else
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW, GREY, VERMILION)


def colour(kind: int) -> str:
    """The colour of a class, a state or a cluster."""
    return COLOURS[kind % len(COLOURS)]
