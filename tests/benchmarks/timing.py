"""One race between our code and its peers, in CPU time."""

import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

ENOUGH_SECONDS = 1.2  # a task is repeated until it has taken this long
TURNS = 4  # rivals take turns, so that a busy spell of the machine slows them alike


class Race(NamedTuple):
    ours: Callable
    peers: dict[str, Callable]
    check: Callable | None = None  # of our result and a peer's; raises if they disagree
    peer_share: float = 1.0  # the share of the work that a slow peer is timed on


class Outcome(NamedTuple):
    ours: float  # seconds
    peer: str  # the fastest
    theirs: float
    peak_bytes: int  # ours


def best_times(tasks):
    """Each task's result, and each one's shortest time."""
    results, times = len(tasks) * [None], [[] for _ in tasks]
    for turn in range(1, TURNS + 1):
        for n, task in enumerate(tasks):
            while sum(times[n]) < ENOUGH_SECONDS * turn / TURNS:
                start = time.process_time()
                results[n] = task()
                times[n].append(time.process_time() - start)
    return results, [min(each) for each in times]


def peak_memory(task):
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run(race):
    (result, *theirs), (seconds, *times) = best_times([race.ours, *race.peers.values()])
    for expected in theirs if race.check else []:
        race.check(result, expected)
    least, fastest = min(zip(times, race.peers, strict=True))
    return Outcome(seconds, fastest, least / race.peer_share, peak_memory(race.ours))
