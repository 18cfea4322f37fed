"""`refimpl update`: let a behaviour model go on learning from later footage."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refimpl import behaviour
from refimpl.behaviour import Model
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.watching import class_name
from refimpl.commands.detection import open_model
from refimpl.commands.fitting import check_model_name, learn_from, observe_all
from refimpl.commands.inputs import Clips, clip_paths
from refimpl.files.atomic import StrPath, replacing
from refimpl.files.clips import open_clip
from refimpl.files.models import save_model
from refimpl.wording import clock, count

MOST_LISTED = 5  # patterns that were not learnt


class Updated(NamedTuple):
    """What `update` made."""

    before: Model
    model: Model
    path: Path
    clip_names: list[str]
    notes: list[str]  # such as that a clip ended early

    @property
    def learnt(self) -> list[int]:
        """The numbers of the new classes, from 0."""
        return np.setdiff1d(self.model.profile.numbers, self.before.profile.numbers).tolist()

    @property
    def dropped(self) -> list[int]:
        """The numbers of the classes that have stopped occurring."""
        return np.setdiff1d(self.before.profile.numbers, self.model.profile.numbers).tolist()

    def where(self, pattern: int) -> str:
        """The time and the clip at which one of the new patterns begins."""
        clips, times = self.model.source
        return f"{clock(times[pattern, 0])} in {self.clip_names[clips[pattern]]}"

    def __str__(self) -> str:
        labels = self.model.profile.labels
        sizes = {k: int((labels == k).sum()) for k in np.unique(labels).tolist()}
        known = [
            f"{n} of {class_name(k)}" for k, n in sizes.items() if k not in (RARE, *self.learnt)
        ]
        learnt = [
            f"{class_name(k)}, as at {self.where(int(np.argmax(labels == k)))}" for k in self.learnt
        ]
        odd = [self.where(n) for n in np.flatnonzero(labels == RARE).tolist()]
        if len(odd) > MOST_LISTED:
            odd[MOST_LISTED:] = [f"and {len(odd) - MOST_LISTED} more"]
        lines = {
            "Patterns of known behaviours": known,
            "Learnt as new behaviours": learnt,
            "Dropped, as they no longer occur": [class_name(k) for k in self.dropped],
            "Abnormal, and not learnt unless they recur": odd,
        }
        return "\n".join(
            [
                f"Found {count(len(labels), 'pattern')} in {count(len(self.clip_names), 'clip')}.",
                *(f"{title}: {'; '.join(items) or 'none'}." for title, items in lines.items()),
                f"Model: {self.path}",
            ]
        )


def update(
    model: StrPath, clips: Clips, output: StrPath, seed: int = 0, executor: Executor | None = None
) -> Updated:
    """Learn from further footage, and save the result as a new model.

    Args:
        model: the file of a behaviour model. It is left as it is.
        clips: video files or folders of frames from the same camera, the oldest first.
        output: the new model's file.
        seed: for random choices.
        executor: runs the work on each clip; by default, a process for each core.
    """
    (kind, before), output = open_model(model), Path(output)
    if kind != "behaviour":
        raise ValueError(f"{model}: is a {kind} model, but only a behaviour model can be updated")
    if before.profile.experience is None:
        raise ValueError(
            f"{model}: was saved by release 0.1, without the counts that an update builds on; "
            "make it again with `refimpl fit behaviour`"
        )
    opened = [open_clip(path) for path in clip_paths(clips)]
    for clip in opened:
        clip.check_shape(before.view)
    check_model_name(output, [Path(model), *(clip.path for clip in opened)])
    with replacing(output) as draft:
        seen = observe_all(kind, before.view, before.settings, opened, executor)
        after = learn_from(partial(behaviour.update, before, seed=seed), seen, opened)
        save_model(draft, kind, after)
    notes = [note for _, notes in seen for note in notes]
    return Updated(before, after, output, [clip.name for clip in opened], notes)
