"""Calling the user's callbacks: on the one callback thread, never inline, with no lock held."""

from collections.abc import Callable
from functools import partial

from webcl._runtime import background, overruns, process, waiting
from webcl._runtime.lanes import Listener


def notifier(job: background.Job, wanted: Callable[[], bool]) -> Listener:
    """A listener that has `job` run on the callback thread, unless it is no longer `wanted` by then."""

    def deliver() -> None:
        if wanted() and not process.ending:
            for report in waiting.after_wait:
                report()
            overruns.warn_of_untold()
            try:
                job()
            except SystemExit as request:
                process.exit_from_callback(request)

    return partial(background.post, deliver)


def run_then_notify(work: background.Job, job: background.Job, wanted: Callable[[], bool]) -> None:
    """Does `work` on a worker and, however that ends, has `job` called back."""
    notify = notifier(job, wanted)

    def run() -> None:
        try:
            work()
        finally:
            notify()

    background.run(run)
