"""Blocking until a command has ended, without going deaf to Ctrl-C and without waiting for ever.

No caller's thread waits long inside the driver. There it could not be interrupted, and if it came back
while the interpreter was exiting it would abort the process.
"""

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NoReturn

from webcl import constants as cl
from webcl._idl.errors import WebCLException, error_name
from webcl._runtime import background, daemons, overruns
from webcl._runtime.lanes import Command, Lane
from webcl._runtime.stop_flags import STOPPED

#: Seconds to poll before handing the wait to a worker, which costs two thread wake-ups. It is brief if the driver
#: would put that worker to use.
_POLL, _BRIEF_POLL = 250e-6, 30e-6

#: Called when a wait has ended, and before a callback runs.
after_wait: list[background.Job] = []


class _EventLoop(threading.local):
    """What a thread declares when it makes the calls of a program with its own event loop, as JavaScript has."""

    #: The program is inside one of its callbacks.
    in_callback = False
    #: No other thread can reach the program's objects.
    alone = False


event_loop = _EventLoop()


def call_after_waits(job: background.Job) -> None:
    """Adds a job to `after_wait`, once. It is for work that must be done on a thread of the program's."""
    if job not in after_wait:
        after_wait.append(job)


def in_callback() -> bool:
    return threading.get_ident() == background.callback_thread or event_loop.in_callback


def refuse_in_callback(call: str, remedy: str) -> None:
    """Raises INVALID_OPERATION if called from a WebCLCallback (specification, "Callbacks")."""
    if in_callback():
        raise WebCLException("INVALID_OPERATION", f"{call} is not allowed inside a callback; {remedy}")


def wait_until_submitted(call: str, commands: Iterable[Command | None]) -> None:
    """Returns once none of `commands` is held. Raises INVALID_OPERATION if that can never happen."""
    for command in commands:
        if command is not None and command.held:
            _sleep_while(partial(_stays_held, call, command), command)


def _stays_held(call: str, command: Command) -> bool:
    if _alone() and command.held:
        raise WebCLException(
            "INVALID_OPERATION",
            f"{call} would block for ever: it waits for a user event that no callback or other thread "
            "is left to set; call setStatus first, or use the non-blocking form",
        )
    return command.held


def _sleep_while(pending: Callable[[], bool], command: Command) -> None:
    """Sleeps until `command` has ended, or `pending`, which is asked now and then, is false."""
    ended = threading.Lock()
    ended.acquire()
    try:
        command.when_done(ended.release)
        while not ended.acquire(timeout=background.PATIENCE) and pending():
            daemons.admit(command.lane)
    except KeyboardInterrupt as interrupt:
        _note_kernels(interrupt, command.lane)
        raise
    finally:
        command.forget(ended.release)


def _alone() -> bool:
    """Whether no thread but this one can make another WebCL call."""
    others = (
        thread
        for thread in threading.enumerate()
        if thread is not threading.current_thread() and thread.is_alive()
    )
    unaccompanied = event_loop.alone or all(isinstance(thread, background.LibraryThread) for thread in others)
    return unaccompanied and background.idle()


def wait(call: str, command: Command) -> int:
    """Blocks until `command` has ended, and returns its status. Raises if it meets a kernel that overran."""
    wait_quietly(call, command)
    command.note_end()
    for job in after_wait:
        job()
    overruns.refuse(call, command)
    return command.status()


def wait_quietly(call: str, command: Command) -> None:
    if command.held:
        wait_until_submitted(call, [command])
    lane = command.lane
    if lane is not None and command.native is not None:
        if background.stopped and threading.current_thread() is threading.main_thread():
            lane.block_on(command)  # In an exit handler that runs after ours.
        else:
            _wait_in_python(lane, command)


def _note_kernels(interrupt: KeyboardInterrupt, lane: Lane | None) -> None:
    if lane is not None and (names := " or ".join(map(repr, lane.unfinished_kernels()))):
        interrupt.add_note(
            f"The kernel {names} is still running. queue.abort() stops it, unless it is WEBCL_native's."
        )


def _wait_in_python(lane: Lane, command: Command) -> None:
    lane.flush()
    deadline = time.perf_counter() + (_BRIEF_POLL if lane.works_in_waiters else _POLL)
    while command.status() > cl.COMPLETE:
        if time.perf_counter() > deadline:
            _sleep_while(lambda: command.status() > cl.COMPLETE, command)
            break
    lane.drop_finished_transfers()


def raise_failure(call: str, status: int) -> NoReturn:
    """For a blocking call whose own command ended with the negative `status`."""
    name = error_name(None if status == -1 else status)  # Some drivers say -1 for any failure.
    raise WebCLException(name, f"{call}: the command failed with {explain(status)}")


def explain(status: int) -> str:
    """A negative execution status, in words."""
    if status == cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return f"status {status}: an event that it waited for failed, or was a user event released or dropped unset"
    if status == STOPPED:
        return f"status {status}: abort() or WEBCL_TIMEOUT stopped it, or the device ran out of resources"
    return f"status {status}"
