"""The library's own threads: one that runs callbacks, and workers that block so that nobody else has to.

pyopencl's event callbacks are no use to us. They start a thread each, run out of order, miss failed
events on PoCL, and abort the process if any is pending at exit.

A job counts as active from the moment it is handed over until it returns, and a job hands over whatever
follows from it before it returns. So once `idle()` is true, nothing here will ever act again unasked.

Handing a job over is one step and takes no lock, so it is safe from Ctrl-C and in a finalizer. `Thread.start` is
neither, so the caller never starts a thread: the last free worker starts another before it begins its job.
"""

import _thread
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from webcl._runtime.interrupts import at_once, is_held, lanes_lock

T = TypeVar("T")
Job: TypeAlias = Callable[[], object]
#: It carries the keys of `_active` and of `_finalizers`, and None to end a thread.
_Tickets: TypeAlias = "SimpleQueue[object]"

#: Seconds after which a wait wakes, because the system may deliver a signal to another thread.
PATIENCE = 0.05
_MAX_RESTING = 8

_active: dict[object, Job] = {}
_finalizers: dict[object, Job] = {}
_for_callbacks: _Tickets = SimpleQueue()
_for_workers: _Tickets = SimpleQueue()
_threads: dict["LibraryThread", None] = {}
_resting: set["LibraryThread"] = set()
_starting = threading.Lock()

#: The identity of the thread that runs callbacks, once there is one.
callback_thread: int | None = None
#: Set once `stop` has run. Jobs are then ignored.
stopped = False


class LibraryThread(threading.Thread):
    """A thread that makes WebCL calls only on behalf of a job. It is stopped by `stop`, never by exit."""

    def __init__(self, name: str, tickets: _Tickets) -> None:
        super().__init__(name=name, daemon=True)
        self.tickets = tickets

    def run(self) -> None:
        while (ticket := self.tickets.get()) is not None:
            if (finalizer := _finalizers.pop(ticket, None)) is not None:
                _active[ticket] = finalizer
            del finalizer
            if self.tickets is _for_workers:
                _resting.discard(self)
                if not _resting and not stopped:
                    with suppress(RuntimeError, MemoryError):  # Later jobs then wait for a worker to be free.
                        _spawn("webcl-worker", _for_workers)
            self._do(ticket)
            if self.tickets is _for_workers:
                if len(_resting) >= _MAX_RESTING:
                    break
                _resting.add(self)
        del _threads[self]

    def _do(self, ticket: object) -> None:
        try:
            if ticket in _active:
                _active[ticket]()
        except BaseException as error:
            threading.excepthook(threading.ExceptHookArgs((type(error), error, error.__traceback__, self)))
        finally:
            _active.pop(ticket, None)


def start() -> None:
    """Starts the callback thread and a worker, unless they are running. Raises MemoryError if it cannot."""
    if callback_thread is None and not stopped:
        with suppress(RuntimeError):
            (ended := threading.Lock()).acquire()
            _thread.start_new_thread(_start_threads, (ended,))
            ended.acquire()
        if callback_thread is None:
            raise MemoryError("the system has no thread to give")


def _start_threads(ended: threading.Lock) -> None:
    global callback_thread
    try:
        with _starting, suppress(RuntimeError, MemoryError):
            if not _threads:
                _spawn("webcl-worker", _for_workers)
            if callback_thread is None:
                callback_thread = _spawn("webcl-callbacks", _for_callbacks).ident
    finally:
        ended.release()


def _spawn(name: str, tickets: _Tickets) -> LibraryThread:
    thread = LibraryThread(name, tickets)
    _threads[thread] = None
    if tickets is _for_workers:
        _resting.add(thread)
    try:
        thread.start()
    except BaseException:
        del _threads[thread]
        _resting.discard(thread)
        raise
    return thread


def _hand_over(tickets: _Tickets, job: Job) -> None:
    if not stopped:
        ticket = object()
        at_once(partial(_active.__setitem__, ticket, job), partial(tickets.put, ticket))


def post(job: Job) -> None:
    """Runs `job` on the callback thread, after those posted before it."""
    _hand_over(_for_callbacks, job)


def run(job: Job) -> None:
    """Runs `job`, which may block, on a worker of its own."""
    _hand_over(_for_workers, job)


def post_when_dropped(owner: object, job: Job) -> Job:
    """Has `job` posted once `owner` has been freed. Returns a function that cancels this.

    `weakref.finalize` would run Python on the thread that drops it, and a Ctrl-C there is lost, with the job.
    """
    ticket = weakref.ref(owner, _for_callbacks.put)
    _finalizers[ticket] = job
    return partial(_finalizers.pop, ticket, None)


def run_to_the_end(job: Callable[[], T]) -> T:
    """Does `job` out of the reach of Ctrl-C, which only the main thread hears.

    If an interrupt comes out of here, the job has either ended or will never begin. Only a second one, from a user
    who will not wait, leaves it running.
    """
    # The lock is held if a signal handler or a finalizer has called us, and a worker might wait for it.
    if stopped or threading.current_thread() is not threading.main_thread() or is_held(lanes_lock):
        return job()
    start()
    unclaimed, ended = [job], threading.Lock()
    results: list[T] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(unclaimed.pop()())
        except BaseException as error:
            errors.append(error)
        ended.release()

    def wait() -> None:
        while not (results or errors):
            ended.acquire(timeout=PATIENCE)

    ended.acquire()
    try:
        run(work)
        wait()
    except BaseException:
        if not _claim(unclaimed):
            wait()
        raise
    if errors:
        raise errors.pop()
    return results.pop()


def _claim(unclaimed: list[T]) -> bool:
    try:
        unclaimed.pop()
    except IndexError:
        return False
    return True


def idle() -> bool:
    # A finalizer is not active until its ticket has been taken.
    return (stopped or _for_callbacks.empty()) and not _active


def stop(*, join: bool) -> None:
    """Ends the threads. One that is still inside the driver when the interpreter exits aborts the process."""
    global stopped
    stopped = True
    threads = list(_threads)
    for thread in threads:
        thread.tickets.put(None)
    if join:
        for thread in threads:
            with suppress(RuntimeError):  # It has yet to start, and will then end at once.
                thread.join()


def forget_threads() -> None:
    """In a forked child, where the threads are gone."""
    global stopped
    stopped = True
