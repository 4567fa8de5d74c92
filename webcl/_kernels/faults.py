"""WEBCL_DEBUG=1: each access that a kernel's guards dropped becomes a RuntimeWarning.

Launches stay asynchronous. A launch's warnings come from the first wait or callback after it has ended,
or else at exit.
"""

from collections import deque
from typing import NamedTuple

from webcl import _driver as driver
from webcl import _language as language
from webcl import constants as cl
from webcl._idl.errors import warn
from webcl._runtime import waiting
from webcl._runtime.interrupts import locked
from webcl._runtime.lanes import Action


class _Report(NamedTuple):
    program: language.Program
    kernel_name: str
    launch: driver.Event
    read: driver.Event
    data: bytearray


_pending: deque[_Report] = deque()


def reporting(
    program: language.Program, kernel_name: str, kernel: driver.Kernel, position: int, start: Action
) -> Action:
    """`start`, which launches `kernel`, with a report buffer of its own as the argument at `position`."""
    waiting.call_after_waits(_warn_of_faults)

    def launch(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
        data = bytearray(language.REPORT_BYTES)
        report = driver.create_buffer(driver.context_of(queue), len(data), data, lambda: queue)
        driver.set_object(kernel, position, report)
        event = start(queue, wait_for)
        read = driver.read_buffer(queue, report, data, 0, [event], False)
        _pending.append(_Report(program, kernel_name, event, read, data))
        return event

    return launch


def _warn_of_faults() -> None:
    for report in _take_finished():
        if driver.event_status(report.launch) == cl.COMPLETE:
            driver.wait(report.read)
            for fault in report.program.faults(bytes(report.data)):
                warn(_describe(report.kernel_name, fault), RuntimeWarning)


@locked
def _take_finished() -> list[_Report]:
    finished = []
    for _ in range(len(_pending)):
        if driver.event_status(_pending[0].launch) <= cl.COMPLETE:
            finished.append(_pending.popleft())
        else:
            _pending.rotate(-1)
    return finished


def _describe(kernel_name: str, fault: language.Fault) -> str:
    outcome = "write to {} was dropped" if fault.write else "read of {} gave zero"
    access = outcome.format(f"{fault.name!r} at index {fault.index}")
    place = language.place(fault.line, fault.file)
    return f"kernel {kernel_name!r}, {place}: out-of-bounds {access} (work-item {fault.work_item})"
