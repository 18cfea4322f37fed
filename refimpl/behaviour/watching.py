"""Judge new footage frame by frame (Xiang and Gong, section V), in constant memory.

The segmentation says which pattern is under way, and a `Monitor` follows that pattern. Nothing
waits for a later frame: where a segmentation is not yet sure, the verdict is simply a little old.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, tee

from refimpl.arrays import Array
from refimpl.behaviour.activity import Activity, activities, relative_boxes
from refimpl.behaviour.additions import clock
from refimpl.behaviour.additions.handovers import centres
from refimpl.behaviour.additions.peak_hold import PeakHold
from refimpl.behaviour.detector import Model
from refimpl.behaviour.monitor import Monitor, Reading
from refimpl.behaviour.online import UNDECIDED
from refimpl.behaviour.patterns import METHODS
from refimpl.learning import gmm
from refimpl.stream import Box, Frame, Verdict, View
from refimpl.vision.blobs import Blobs

NO_READING = Reading(0.0, False, UNDECIDED)
IDLE = Reading(-1.0, False, UNDECIDED)  # an empty scene is less suspect than any pattern
LEAST_LIKENESS = 1.0  # seconds that a pattern must pass for a class to be said to have been like it
OPENED_IN_ACTION = "under way when the clip began"


class Follower:
    """Feeds the pattern that began at frame `first` to a monitor, as far as it is known."""

    def __init__(self, model: Model, first: int) -> None:
        self.model, self.first = model, first
        self.monitor, self.reading = Monitor(model.profile), NO_READING
        self.hold = PeakHold(model.settings.release)
        self.age = 0  # frames
        self.memory: Array | None = None  # of the features
        self.like, self.like_until = UNDECIDED, 0  # the class last recognised, and at what age

    def catch_up(self, last: int, recent: deque[Activity], now: int) -> Reading:
        """The reading at frame `last`, given the `recent` frames, which end with frame `now`."""
        due = range(self.first + self.age, last + 1)
        if frames := [recent[frame - now - 1] for frame in due]:
            rows, self.memory = self.model.features.describe(frames, self.memory)
            scores, _, labels, *_ = self.monitor.extend(rows)
            self.age += len(rows)
            score = self.hold.extend(scores.tolist(), [frame.moving_area for frame in frames])
            alarm = self.age > self.model.profile.warm_up and score > self.model.threshold
            self.reading = Reading(score, alarm, UNDECIDED if alarm else int(labels[-1]))
            if self.reading.label != UNDECIDED:
                self.like, self.like_until = self.reading.label, self.age
        return self.reading

    def reason(self) -> str:
        """Why the pattern is in alarm."""
        model = self.model
        seconds = self.like_until / model.settings.steady_rate(model.view.frame_rate)
        story = (
            f"this was like {class_name(self.like)} until {seconds:.1f} s in, and then left it"
            if seconds >= LEAST_LIKENESS
            else "this began like no known behaviour"
        )
        return f"{story}: it scores {self.reading.score:.3g} against {model.threshold:.3g} allowed"


def watch(model: Model, frames: Iterable[Frame]) -> Iterator[Verdict]:
    """One verdict for each of the `frames`, which are at the size of the model's view."""
    rate = model.settings.steady_rate(model.view.frame_rate)
    for run in clock.unbroken_runs(frames, model.settings.longest_dropout / rate):
        yield from watch_run(model, run, rate)


def watch_run(model: Model, frames: Iterable[Frame], rate: float) -> Iterator[Verdict]:
    """A frame that falls between two ticks of the steady rate repeats the last verdict."""
    counted, shown = tee(clock.ticks(frames, rate))
    pictures = (frame.pixels for frame in chain.from_iterable(shown))
    verdicts = judge(model, activities(pictures, model.view, model.settings))
    for due in counted:
        for _ in due:
            verdict = next(verdicts)
        yield verdict


def judge(model: Model, frames: Iterable[Activity]) -> Iterator[Verdict]:
    """The verdict on the activity of each frame at the steady rate."""
    cutter, spans_pauses = model.cutter, METHODS[model.segmentation].spans_pauses
    frames, for_spans, for_openings = tee(frames, 3)
    steps = zip(frames, cutter.spans(for_spans), cutter.openings(for_openings), strict=True)
    recent: deque[Activity] = deque(maxlen=cutter.reach_back)
    follower, place = None, (0.5, 0.5)
    for now, (frame, span, opening) in enumerate(steps):
        recent.append(frame)
        boxes = relative_boxes(frame.events, model.view)
        if len(boxes):
            place = tuple(centres(boxes)[frame.events.areas.argmax()].tolist())
        reason = unjudged = ""
        if span is None or not (len(boxes) or spans_pauses):
            reading, word = (NO_READING, "undecided") if len(boxes) else (IDLE, "idle")
        elif span.first < opening:
            reading, word, unjudged = NO_READING, "unjudged", OPENED_IN_ACTION
        else:
            if follower is None or follower.first != span.first:
                follower = Follower(model, span.first)
            reading = follower.catch_up(span.last, recent, now)
            reading = reading if span.length >= model.settings.shortest else NO_READING
            word, reason = class_name(reading.label), follower.reason() if reading.alarm else ""
        drawn = event_boxes(frame.events, model.event_classes, model.view)
        yield Verdict(reading.score, reading.alarm, place, {"class": word}, drawn, reason, unjudged)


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
