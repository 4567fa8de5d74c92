"""Runs a script in the user's Node, and answers its WebCL calls over a pair of pipes."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from io import BufferedReader, FileIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

import numpy as np

from webcl._bridge import HostError, helpers, protocol, table
from webcl._bridge.options import Options
from webcl._bridge.protocol import HEADER, Message
from webcl._bridge.session import Session
from webcl._memory.host import Bytes
from webcl._runtime import stopping, waiting

_PIPE_SIZE = 1 << 20
#: Bytes to ask for first. Python allocates this many quickly, and most requests are shorter.
_SMALL = 448


class Child(NamedTuple):
    process: "subprocess.Popen[bytes]"
    requests: BufferedReader
    replies: FileIO


def find_node() -> str:
    wanted = os.environ.get("WEBCL_NODE")
    found = shutil.which(wanted) if wanted else shutil.which("node") or shutil.which("nodejs")
    if found is None:
        problem = f"WEBCL_NODE is {wanted!r}, which is no program" if wanted else "there is no `node` on PATH"
        raise HostError(f"{problem}; install Node 18 or later, or set WEBCL_NODE to its path")
    if sys.platform == "win32":
        raise HostError(
            "scripts need pipes that Windows cannot pass on; use WSL, or run the program as a page"
        )
    return found


def _pipe() -> tuple[int, int]:
    ends = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # A smaller pipe is merely slower.
            fcntl.fcntl(ends[0], fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
    return ends


@contextmanager
def started(node: str, arguments: Sequence[str]) -> Iterator[Child]:
    """Node, with the numbers of its two pipes in WEBCL_PIPES. It has ended when this returns."""
    (requests, their_requests), (their_replies, replies) = _pipe(), _pipe()
    theirs = (their_requests, their_replies)
    with open(requests, "rb") as reader, open(replies, "wb", buffering=0) as writer:
        try:
            environment = os.environ | {"WEBCL_PIPES": json.dumps(theirs)}
            process = subprocess.Popen([node, *arguments], pass_fds=theirs, env=environment)
        except OSError as error:
            raise HostError(f"cannot start {node}: {error.strerror}") from error
        finally:
            for end in theirs:
                os.close(end)
        try:
            yield Child(process, reader, writer)
            process.wait()
        finally:
            process.kill()
            process.wait()


def send(pipe: FileIO, message: Message) -> None:
    for piece in message:
        done = pipe.write(piece)
        while done < len(piece):
            done += pipe.write(memoryview(piece)[done:])


def greet(child: Child, options: Options) -> Session:
    """Sends the first message, which the client waits for, and returns the session that it describes."""
    names = table.load(strict=options.strict)
    functions = helpers.add_to(names, images=True)
    session = options.session(names, protocol.NODE_LIMIT)
    limits = [protocol.TEXT_LIMIT, protocol.NODE_LIMIT]
    greeting = {"table": names, "limits": limits, "clu": session.expose(functions)}
    send(child.replies, protocol.reply(greeting | options.for_client()))
    return session


def serve(child: Child, session: Session, requests: Iterable[object]) -> None:
    """Answers a request for each of `requests`. Raises EOFError or BrokenPipeError once Node has gone."""
    source, sink = child.requests.fileno(), child.replies.fileno()
    for _ in requests:
        # Most requests and replies take one system call and no more, which is most of what a small call costs.
        first = os.read(source, _SMALL)
        if len(first) < HEADER.size:  # Node writes no less at once, so it has gone.
            raise EOFError
        length, size = HEADER.unpack_from(first)
        end = HEADER.size + length
        if len(first) == end + size:
            reply = session.answer(first[HEADER.size : end], first[end:])
        else:
            text = _completed(child.requests, first[HEADER.size : end], np.empty(length, np.uint8)).tobytes()
            reply = session.answer(text, _completed(child.requests, first[end:], session.memory.take(size)))
        for piece in reply:
            if (done := os.write(sink, piece)) < len(piece):
                send(child.replies, [memoryview(piece)[done:]])


def _completed(pipe: BufferedReader, start: bytes, whole: Bytes) -> Bytes:
    """`whole`, filled with `start` and then from the pipe."""
    whole.data[: len(start)] = start
    if len(start) + pipe.readinto(whole.data[len(start) :]) < whole.size:
        raise EOFError
    return whole


def _share_interrupt(process: "subprocess.Popen[bytes]") -> None:
    """Lets a script that handles SIGINT carry on, with WebCL. A second one ends the run in any case."""

    def interrupted(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not _in_foreground():  # Otherwise the terminal has told Node too.
            process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            if process.wait(0.25) == -signal.SIGINT:
                raise KeyboardInterrupt  # This side may be waiting for a long kernel.

    signal.signal(signal.SIGINT, interrupted)


def _stop_kernels_after(process: "subprocess.Popen[bytes]") -> None:
    """Node may be killed while this side waits for a kernel on its behalf."""
    process.wait()
    stopping.stop_everything()


def _in_foreground() -> bool:
    if sys.platform != "win32":
        with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def run(script: Path, options: Options) -> int:
    """Returns the script's exit status; as a shell has it, if a signal ended it."""
    waiting.event_loop.alone = True
    if isinstance(sys.stdout, TextIOWrapper):  # `printArray`'s lines must keep their place among Node's.
        sys.stdout.reconfigure(line_buffering=True)
    command = ["--require", str(table.SCRIPTS / "node.js"), str(script.absolute()), *options.arguments]
    with (
        started(find_node(), command) as child,
        suppress(EOFError, BrokenPipeError),
        closing(greet(child, options)) as session,
    ):
        _share_interrupt(child.process)
        threading.Thread(target=_stop_kernels_after, args=[child.process], daemon=True).start()
        serve(child, session, itertools.count())
    status = child.process.returncode
    return status if status >= 0 else 128 - status
