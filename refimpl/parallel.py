"""Running independent jobs on all cores, behind one progress bar."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any

from tqdm import tqdm

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
POLL_SECONDS = 0.2


_report_step: ContextVar[Callable[[], object]] = ContextVar("report_step", default=lambda: None)


def progress_bar(
    description: str, total: int | None, unit: str, items: Iterable[Any] | None = None
) -> Any:
    """A bar that shows in a terminal or a notebook, and stays out of logs, pipes and workers."""
    watched = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    shown = watched and multiprocessing.parent_process() is None
    layout = "{desc}..." if total == 1 else None  # a single step has no progress to show
    return tqdm(
        items, description, total, unit=unit, leave=False, disable=not shown, bar_format=layout
    )


def n_cores() -> int:
    """The cores that this process may use. A worker has just its own."""
    if multiprocessing.parent_process() is not None:
        return 1
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_jobs[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item],
    executor: Executor | None = None,
    description: str = "",
    n_frames: int | None = 0,
) -> list[Result]:
    """`function` of each item, in order, on `executor` or else on all cores.

    The function must be importable: one from a module, or a `functools.partial` of one.
    The bar counts jobs. If they pass their frames through `counted`, give the total as `n_frames`,
    or None if it is unknown, and the bar counts those instead.
    """
    if executor is not None:
        with progress_bar(description, len(items), "job") as bar:
            futures = [executor.submit(function, item) for item in items]
            try:
                return _gather(futures, bar, lambda: sum(future.done() for future in futures))
            finally:
                for future in futures:
                    future.cancel()
    total, unit = (len(items), "job") if n_frames == 0 else (n_frames, "frame")
    with progress_bar(description, total, unit) as bar:
        if min(n_cores(), len(items)) > 1:
            return _map_in_processes(function, items, bar, unit)
        token = _report_step.set(bar.update if unit == "frame" else lambda: None)
        try:
            return [function(item) for item in (_ticking(items, bar) if unit == "job" else items)]
        finally:
            _report_step.reset(token)


def counted[Item](frames: Iterable[Item]) -> Iterator[Item]:
    """Pass a job's frames on, moving the bar of `map_jobs` for each."""
    report = _report_step.get()
    for frame in frames:
        yield frame
        report()


def _ticking[Item](items: Iterable[Item], bar: Any) -> Iterator[Item]:
    for item in items:
        yield item
        bar.update()


def _gather[Result](
    futures: list[Future[Result]], bar: Any, progress: Callable[[], int]
) -> list[Result]:
    """Wait for the results. Of several failures, the first in order is raised."""
    for future in futures:
        while not wait([future], POLL_SECONDS).done:
            bar.update(progress() - bar.n)
        future.result()
    return [future.result() for future in futures]


def _map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], bar: Any, unit: str
) -> list[Result]:
    context = multiprocessing.get_context("spawn")  # forking is unsafe once threads are running
    frames_done = context.Value("q", 0)
    bystanders = set(multiprocessing.active_children())
    n_workers = min(n_cores(), len(items))
    with ProcessPoolExecutor(n_workers, context, _start_worker, (frames_done,)) as pool:
        try:
            with _as_workers_should_start():
                futures = [pool.submit(function, item) for item in items]
            if unit == "frame":
                return _gather(futures, bar, lambda: frames_done.value)
            return _gather(futures, bar, lambda: sum(future.done() for future in futures))
        except BaseException:
            for worker in set(multiprocessing.active_children()) - bystanders:
                worker.terminate()
            raise


@contextmanager
def _as_workers_should_start() -> Iterator[None]:
    """New processes get one BLAS thread each, and do not run the caller's script again."""
    main, earlier = sys.modules["__main__"], {name: os.environ.get(name) for name in ONE_THREAD}
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.update(ONE_THREAD)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name, value in earlier.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _start_worker(frames_done: Any) -> None:
    def count_frame() -> None:
        with frames_done.get_lock():
            frames_done.value += 1

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _report_step.set(count_frame)
