"""Video of a simulated crowd, from a camera that looks straight down."""

from collections.abc import Iterator

import numpy as np

from synthetic.camera import Camera, channels, to_pixels
from synthetic.crowd.figures import BORDER, CANVAS, cover, random_palette
from synthetic.crowd.places import HEIGHT, WALL, WIDTH, Place
from synthetic.crowd.simulation import Run
from synthetic.drawing import mottle, pixel_grid
from synthetic.truth import Array, Pixels

NOISE = 2.0  # grey levels
OUTFITS = 211
TILE, JOINT = 0.6, 0.025  # m
FLOOR, STONE, EXIT_STRIPE = (158, 152, 142), (92, 88, 88), (190, 170, 70)
SHADOW_LIGHT = 0.74  # the share of light left in a shadow
SHADOW_OFFSET = (0.07, 0.1)  # m, rightwards and downwards


def scenery(place: Place) -> Array:
    """The empty canvas (H, W, 3): a worn tiled floor, with walls and an exit or with pillars."""
    random = np.random.default_rng(0)  # the scenery is the same in every run
    pixel = pixel_grid(CANVAS[1], CANVAS[0]) - BORDER * (1 + 1j)
    x, y = pixel.real / place.scale, pixel.imag / place.scale
    picture = np.full((*CANVAS, 3), FLOOR, float)
    if not place.concourse:
        picture[(x > place.width - TILE / 2) & ((x + y) % TILE < TILE / 2)] = EXIT_STRIPE
    column, row = ((value // TILE - value.min() // TILE).astype(int) for value in (x, y))
    tone = 1 + 0.035 * random.standard_normal((row.max() + 1, column.max() + 1))[row, column]
    tone[np.minimum(x % TILE, y % TILE) < max(JOINT, 1 / place.scale)] = 0.84
    picture *= tone[..., None]
    if not place.concourse:
        picture[(pixel.imag < WALL) | (pixel.imag >= HEIGHT - WALL)] = STONE
    for pillar in place.pillars:
        picture[np.abs(pixel / place.scale - pillar.start) < pillar.radius] = STONE
    wear = 1 + 0.04 * mottle(CANVAS, 0.8, random) + 0.035 * mottle(CANVAS, 12, random)
    return picture * wear[..., None]


def packed(colours: Array, grey: bool) -> Array:
    """Colours (..., 3) as one number each, flattened: a byte of grey, or four bytes of RGB."""
    levels = to_pixels(channels(colours.reshape(-1, 3), grey))
    return levels.ravel() if grey else np.pad(levels, ((0, 0), (0, 1))).view(np.uint32).ravel()


def unpacked(picture: Array) -> Pixels:
    """Packed pixels (H, W) as (H, W, 1) grey or (H, W, 3) RGB."""
    planes = picture[..., None].view(np.uint8).transpose(2, 0, 1)
    return np.dstack(tuple(planes[:3]))


def render(run: Run, grey: bool = False) -> Iterator[Pixels]:
    """Yield each frame, (288, 384, 3) RGB or, more cheaply, (288, 384) grey."""
    random = np.random.default_rng(run.seed)
    palettes = np.stack([random_palette(random) for _ in range(OUTFITS)])  # (outfits, codes, 3)
    empty = scenery(run.place)
    colours, floor, shaded = (
        packed(part, grey) for part in (palettes, empty, SHADOW_LIGHT * empty)
    )
    right, down = (round(offset * run.scale) for offset in SHADOW_OFFSET)
    camera = Camera((WIDTH, HEIGHT), NOISE, run.seed, grey)
    seen = slice(BORDER - 1, 1 - BORDER)
    for frame in range(run.frames):
        pixel, row, code = cover(run, frame)
        first_colour = run.people[frame]["identity"] % OUTFITS * palettes.shape[1]
        shadow = pixel + (down * CANVAS[1] + right)
        canvas = floor.copy()
        canvas[shadow] = shaded.take(shadow)
        canvas[pixel] = colours.take(first_colour.take(row) + code)
        yield camera.record(unpacked(canvas.reshape(CANVAS)[seen, seen]))
