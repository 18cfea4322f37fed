"""The code under test: a program that speaks JSON lines, or functions in this process.

    request   {"id": 1, "operation": "hmm_log_likelihood", "arguments": {"start": [0.6, 0.4], ...}}
    reply     {"id": 1, "result": -4.64}   or   {"id": 1, "error": "what went wrong"}

A program that dies or hangs is started afresh for the next request.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from refimpl.verify import host, wire
from refimpl.verify.loading import Functions

Message = dict[str, Any]
STARTING = 20.0  # seconds that a program may always take to start and give its first reply
LAST_WORDS = 1.0  # seconds to wait for a program that is ending
# After one hang, the share of the timeout that the first and smallest case of a further operation
# gets. Operations share their loops, and a class should not wait for the same one again and again.
SECOND_CHANCE = 0.1


class Crashed(Exception):
    """The program ended without a reply. The text follows the word "it"."""


class Hung(Exception):
    """No reply came in time. The text follows the word "it"."""


class InProcess:
    """Functions called directly, as suits a notebook or a debugger. Nothing stops a hang."""

    first_noise = ""

    def __init__(self, functions: Functions) -> None:
        self.functions = functions

    def ask(self, request: Message) -> Message:
        return host.respond(self.functions, request)

    def name_of(self, operation: str) -> str:
        """What its author calls the function."""
        name = getattr(self.functions[operation], "__name__", "")
        return name if name.isidentifier() else operation

    def close(self) -> None:
        """There is nothing to end."""


class Program:
    """A child process. Whatever it prints besides replies is noise, and is set aside."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = list(command), timeout
        self.process: subprocess.Popen[bytes] | None = None
        self.n_requests = 0
        self.has_hung = False
        self.answered: set[str] = set()  # the operations that it has replied to
        self.first_noise = self.last_noise = ""

    def ask(self, request: Message) -> Message:
        """Send one request and wait for its reply."""
        if self.process is None and request["operation"] != wire.LIST:
            self.ask({"operation": wire.LIST})  # the time that it takes to start is not the case's
        patience = self.timeout if self.process else max(self.timeout, STARTING)
        if self.process and self.has_hung and request["operation"] not in self.answered:
            patience = min(self.timeout, max(SECOND_CHANCE * self.timeout, LAST_WORDS))
        self.n_requests += 1
        self.last_noise = ""
        process = self.process or self._start()
        self.requests.put(json.dumps({"id": self.n_requests, **request}).encode() + b"\n")
        try:
            reply = self.replies.get(timeout=patience)
        except Empty:
            self.close()
            self.has_hung = True
            raise Hung(f"gave no reply in {patience:g} s{self._last_words()}") from None
        if reply is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(LAST_WORDS)
            self.close()
            status = process.returncode
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise Crashed(f"ended with {how} before replying{self._last_words()}")
        self.answered.add(request["operation"])
        return reply

    def name_of(self, operation: str) -> str:
        return operation

    def close(self) -> None:
        """End the program, and any processes that it started."""
        if self.process is None:
            return
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):  # it has ended already
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        self.process = None
        self.requests.put(None)
        for thread in self.threads:
            thread.join(LAST_WORDS)

    def _start(self) -> subprocess.Popen[bytes]:
        """Each pipe has a thread, so that a full one can never block the kit."""
        pipe = subprocess.PIPE
        self.process = process = subprocess.Popen(
            self.command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()
        self.replies: SimpleQueue[Message | None] = SimpleQueue()
        self.threads = [
            _in_background(_write, process.stdin, self.requests),
            _in_background(self._read, process.stdout, self.replies),
            _in_background(self._read, process.stderr, SimpleQueue()),
        ]
        return process

    def _read(self, stream: IO[bytes], replies: SimpleQueue[Message | None]) -> None:
        with stream:
            for raw in stream:
                line = raw.decode(errors="replace").strip()
                if reply := parse_reply(line, self.n_requests):
                    replies.put(reply)
                elif line:
                    self.first_noise, self.last_noise = self.first_noise or line, line
        replies.put(None)

    def _last_words(self) -> str:
        return self.last_noise and f"; the last line it printed was {self.last_noise!r:.200}"


Candidate = InProcess | Program


def python_file(path: Path, timeout: float, among_others: bool) -> Program:
    """A file's functions in a child process: unbuffered, and leaving no __pycache__ behind."""
    path.open("rb").close()  # a missing file is the user's mistake, not the candidate's
    command = [sys.executable, "-uBP", "-m", host.__name__, str(path)]
    return Program(command + [host.AMONG_OTHERS] * among_others, timeout)


def parse_reply(line: str, request_id: int) -> Message | None:
    """The reply on this line, if it is one. Noise that lacked a newline may stand before it."""
    try:
        reply = json.loads(line[line.index("{") :])
    except ValueError, RecursionError:
        return None
    return reply if reply.get("id") == request_id and {"result", "error"} & set(reply) else None


def _write(stream: IO[bytes], requests: SimpleQueue[bytes | None]) -> None:
    with suppress(OSError), stream:  # if the program has died, its reader says so
        for request in iter(requests.get, None):
            stream.write(request)
            stream.flush()


def _in_background(target: Callable[..., None], *arguments: Any) -> Thread:
    thread = Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread
