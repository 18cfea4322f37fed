"""Judge new footage frame by frame (Xiang and Gong, section V), in constant memory.

The segmentation says which pattern is under way, and a `Monitor` follows that pattern. Nothing
waits for a later frame: where a segmentation is not yet sure, the verdict is simply a little old.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, tee

from refimpl.arrays import Array
from refimpl.behaviour import clock, patterns
from refimpl.behaviour.detector import Model, describe
from refimpl.behaviour.events import relative_boxes, scene_events
from refimpl.behaviour.handovers import centres
from refimpl.behaviour.monitor import Monitor, Reading
from refimpl.behaviour.online import UNDECIDED
from refimpl.learning import gmm
from refimpl.stream import Box, Frame, Verdict, View
from refimpl.vision.blobs import Blobs

NO_READING = Reading(0.0, False, UNDECIDED)
IDLE = Reading(-1.0, False, UNDECIDED)  # an empty scene is less suspect than any pattern


class Follower:
    """Feeds one pattern to a monitor, as far as the segmentation has got."""

    def __init__(self, model: Model, first: int) -> None:
        self.model, self.first = model, first
        self.monitor, self.reading = Monitor(model.profile), NO_READING
        self.age = 0
        self.previous: Array | None = None

    def catch_up(self, last: int, recent: deque[Blobs], now: int) -> Reading:
        """The reading at frame `last`, given the events of the frames up to `now`."""
        model, due = self.model, range(self.first + self.age, last + 1)
        if frames := [recent[frame - now - 1] for frame in due]:
            rows = describe(
                frames, model.event_classes, model.view, model.settings, self.age, self.previous
            )
            score, alarm, label, *_ = self.monitor.extend(rows)
            self.age, self.previous = self.age + len(rows), rows[-1]
            self.reading = Reading(float(score[-1]), bool(alarm[-1]), int(label[-1]))
        return self.reading


def watch(model: Model, frames: Iterable[Frame]) -> Iterator[Verdict]:
    """One verdict for each frame. A frame that falls between two ticks repeats the last verdict."""
    rate = model.settings.steady_rate(model.view.frame_rate)
    counted, shown = tee(clock.ticks(frames, rate))
    pictures = (frame.pixels for frame in chain.from_iterable(shown))
    verdicts = judge(model, scene_events(pictures, model.segmentation.cue, model.settings))
    for due in counted:
        for _ in due:
            verdict = next(verdicts)
        yield verdict


def judge(model: Model, frames: Iterable[Blobs]) -> Iterator[Verdict]:
    """The verdict on each steady frame's events."""
    view, settings, method = model.view, model.settings, model.segmentation.method
    frames, for_spans, for_openings = tee(frames, 3)
    spans = patterns.spans(method, for_spans, model.event_classes, view, settings)
    openings = patterns.openings(model.segmentation, for_openings, view, settings)
    recent: deque[Blobs] = deque(maxlen=patterns.reach_back(method, view, settings))
    follower, place = None, (0.5, 0.5)
    for now, (events, span, opening) in enumerate(zip(frames, spans, openings, strict=True)):
        recent.append(events)
        boxes = relative_boxes(events, view)
        if len(boxes):
            place = tuple(centres(boxes)[events.areas.argmax()].tolist())
        if span is None or not (len(boxes) or method == "handovers"):
            reading, word = (NO_READING, "undecided") if len(boxes) else (IDLE, "idle")
        elif span.first < opening and not model.judges_openings:
            reading, word = NO_READING, "unjudged"
        else:
            if follower is None or follower.first != span.first:
                follower = Follower(model, span.first)
            reading = follower.catch_up(span.last, recent, now)
            reading = reading if span.length >= settings.shortest else NO_READING
            word = class_name(reading.label)
        drawn = event_boxes(events, model.event_classes, view)
        yield Verdict(reading.score, reading.alarm, place, {"class": word}, drawn)


def class_name(label: int) -> str:
    """Classes are shown from 1, as in the paper."""
    return "undecided" if label == UNDECIDED else f"C{label + 1}"


def event_boxes(events: Blobs, classes: gmm.GMM, view: View) -> tuple[Box, ...]:
    """A box for each event, whose kind is the event's class."""
    if not len(events.areas):
        return ()
    kinds = gmm.classify(classes, events.features).tolist()
    edges = relative_boxes(events, view).tolist()
    return tuple(Box._make([*box, kind]) for box, kind in zip(edges, kinds, strict=True))
