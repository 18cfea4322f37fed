"""One race between our code and its peers, in CPU time."""

import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

ENOUGH_SECONDS = 2.0  # a task is repeated until it has taken this long


class Race(NamedTuple):
    ours: Callable
    peers: dict[str, Callable]
    check: Callable  # of our result and a peer's; raises if they disagree
    peer_share: float = 1.0  # the share of the work that a slow peer is timed on


class Outcome(NamedTuple):
    ours: float  # seconds
    peer: str  # the fastest
    theirs: float
    peak_bytes: int  # ours


def best_time(task):
    """The task's result, and its shortest time."""
    times = []
    while sum(times) < ENOUGH_SECONDS:
        start = time.process_time()
        result = task()
        times.append(time.process_time() - start)
    return result, min(times)


def peak_memory(task):
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run(race):
    result, seconds = best_time(race.ours)
    times = {}
    for name, peer in race.peers.items():
        expected, taken = best_time(peer)
        race.check(result, expected)
        times[name] = taken / race.peer_share
    fastest = min(times, key=times.get)
    return Outcome(seconds, fastest, times[fastest], peak_memory(race.ours))
