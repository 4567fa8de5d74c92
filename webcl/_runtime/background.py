"""The library's own threads: one that runs callbacks, and workers that block so that nobody else has to.

pyopencl's event callbacks are no use to us. They start a thread each, run out of order, miss failed
events on PoCL, and abort the process if any is pending at exit.

A job counts as active from the moment it is handed over until it returns, and a job hands over whatever
follows from it before it returns. So once `idle()` is true, nothing here will ever act again unasked.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TypeAlias

Job: TypeAlias = Callable[[], object]


class LibraryThread(threading.Thread):
    """A thread that makes WebCL calls only on behalf of a job. It is stopped by `stop`, never by exit."""

    def __init__(self, name: str, jobs: "SimpleQueue[Job | None]", reusable: bool) -> None:
        super().__init__(name=name, daemon=True)
        self.jobs = jobs
        self._reusable = reusable

    def run(self) -> None:
        global _active
        while (job := self.jobs.get()) is not None:
            try:
                job()
            except BaseException as error:
                threading.excepthook(
                    threading.ExceptHookArgs((type(error), error, error.__traceback__, self))
                )
            del job  # It must not keep its objects alive while we wait for the next.
            with _lock:
                if self._reusable:
                    _resting.append(self)
                _active -= 1
                if not _active:
                    _lock.notify_all()


# Reentrant, because finalizers post jobs, and the collector may run one at any point.
_lock = threading.Condition(threading.RLock())
_starting = threading.Lock()
_active = 0
_posted: "SimpleQueue[Job | None]" = SimpleQueue()
_threads: list[LibraryThread] = []
_resting: list[LibraryThread] = []

#: The identity of the thread that runs callbacks, once there is one.
callback_thread: int | None = None
#: Set once `stop` has run. Jobs are then ignored.
stopped = False


def start() -> None:
    """Starts the callback thread, if it is not running yet."""
    global callback_thread
    with _starting:
        if callback_thread is None and not stopped:
            callback_thread = _spawn("webcl-callbacks", _posted, reusable=False).ident


def _spawn(name: str, jobs: "SimpleQueue[Job | None]", *, reusable: bool) -> LibraryThread:
    """Never call this with `_lock` held: it waits for the new thread, where a finalizer may need the lock."""
    thread = LibraryThread(name, jobs, reusable)
    thread.start()
    _threads.append(thread)
    if stopped:  # `stop` may have missed it.
        jobs.put(None)
    return thread


def post(job: Job) -> None:
    """Runs `job` on the callback thread, after those posted before it. Safe to call from a finalizer."""
    global _active
    with _lock:
        if not stopped:
            _active += 1
            _posted.put(job)


def run(job: Job) -> None:
    """Runs `job`, which may block, on a worker of its own."""
    global _active
    with _lock:
        if stopped:
            return
        _active += 1
        if _resting:
            _resting.pop().jobs.put(job)
            return
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    jobs.put(job)
    try:
        _spawn("webcl-worker", jobs, reusable=True)
    except RuntimeError:  # The system has no thread to give, or Python 3.12 has begun to exit.
        _posted.put(job)


def run_and_wait(job: Job) -> None:
    """Runs `job` on a worker, and waits for it. Ctrl-C ends the wait, and leaves the job running."""
    ended = threading.Lock()
    ended.acquire()

    def run_then_tell() -> None:
        try:
            job()
        finally:
            ended.release()

    run(run_then_tell)
    # With a timeout, because the system may deliver a signal to another thread, which does not wake this one.
    while not ended.acquire(timeout=0.05):
        pass


def run_to_the_end(job: Job) -> None:
    """Runs `job` now, out of the reach of Ctrl-C, which only the main thread hears."""
    if threading.current_thread() is threading.main_thread() and not stopped:
        run_and_wait(job)
    else:
        job()


def idle() -> bool:
    return not _active


def wait_until_idle() -> None:
    with _lock:
        while not _lock.wait_for(idle, timeout=0.05):
            pass


def stop(*, join: bool) -> None:
    """Ends the threads. One that is still inside the driver when the interpreter exits aborts the process."""
    global stopped
    with _lock:
        stopped = True
    threads = _threads.copy()
    for thread in threads:
        thread.jobs.put(None)
    if join:
        for thread in threads:
            thread.join()


def forget_threads() -> None:
    """In a forked child, where the threads are gone and one of them may have held the lock."""
    global _lock, stopped
    _lock = threading.Condition(threading.RLock())
    stopped = True
