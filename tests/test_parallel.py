import io
import math
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import pytest
from tqdm import tqdm

from refimpl import parallel
from refimpl.parallel import counted, map_jobs

TWO_CORES = "from refimpl import parallel\nparallel.n_cores = lambda: 2\n"


@pytest.mark.parametrize("cores", [1, 2])
def test_results_keep_their_order_and_the_first_failure_is_raised(monkeypatch, cores):
    monkeypatch.setattr(parallel, "n_cores", lambda: cores)
    assert map_jobs(math.sqrt, [9, 1, 4]) == [3, 1, 2]
    assert map_jobs(math.sqrt, []) == []
    with pytest.raises(ValueError, match="'first'"):
        map_jobs(int, ["1", "first", "second"])


def test_a_given_executor_does_the_work_and_is_left_open():
    with ThreadPoolExecutor(1) as executor:
        assert map_jobs(lambda item: item + 1, [1, 2], executor) == [2, 3]
        assert executor.submit(abs, -1).result() == 1


def test_workers_get_one_blas_thread_and_the_caller_keeps_its_own(monkeypatch):
    monkeypatch.setattr(parallel, "n_cores", lambda: 2)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
    assert map_jobs(os.getenv, names) == ["1", "1"]
    assert [os.getenv(name) for name in names] == ["8", None]


@pytest.mark.parametrize(("n_frames", "expected"), [(0, (2, 2)), (5, (5, 5)), (None, (5, None))])
def test_the_bar_counts_jobs_or_frames(monkeypatch, n_frames, expected):
    bars = []
    monkeypatch.setattr(parallel, "n_cores", lambda: 1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(tqdm, "__exit__", lambda bar, *_: bars.append((bar.n, bar.total)))
    assert map_jobs(lambda n: sum(counted(range(n))), [2, 3], n_frames=n_frames) == [1, 3]
    assert bars == [expected]


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(TWO_CORES + "print('once')\nprint(parallel.map_jobs(abs, [-1, -2]))")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("once\n[1, 2]\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal to a process group")
def test_ctrl_c_stops_busy_workers_without_a_word():
    job = "import os, time; os.write(1, b'busy\\n'); time.sleep(100)"
    script = TWO_CORES + (
        "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"try: parallel.map_jobs(exec, [{job!r}] * 5)\n"
        "except KeyboardInterrupt: print('stopped')"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as child:
        assert [child.stdout.readline(), child.stdout.readline()] == ["busy\n"] * 2
        os.killpg(child.pid, signal.SIGINT)
        assert child.communicate(timeout=30) == ("stopped\n", "")


def test_the_bar_shows_in_a_notebook_but_not_where_a_kernel_is_merely_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    monkeypatch.setattr(multiprocessing, "parent_process", lambda: None)
    for module, shown in ("io", False), ("ipykernel.iostream", True):
        monkeypatch.setattr(sys, "stderr", type("Stream", (io.StringIO,), {"__module__": module})())
        with parallel.progress_bar("Work", 2, "job"):
            assert ("Work" in sys.stderr.getvalue()) == shown
