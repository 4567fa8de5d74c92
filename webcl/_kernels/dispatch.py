"""A checked launch on its way to the driver: its hidden arguments, and the command that runs it."""

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from webcl import _driver as driver
from webcl import _language as language
from webcl import constants as cl
from webcl._kernels import slices
from webcl._kernels.arguments import Slot
from webcl._kernels.executable import Fact, Signature, Variant
from webcl._kernels.ndrange import NDRange, choose_group
from webcl._runtime import background
from webcl._runtime.interrupts import lanes_lock
from webcl._runtime.lanes import Action, Lane, issue
from webcl._runtime.queues import Request
from webcl._runtime.stop_flags import StopFlag
from webcl._runtime.stopping import TimedLaunch

if TYPE_CHECKING:
    from webcl._kernels.reports import Report

_pack_size = struct.Struct("=Q").pack
_pack_range = struct.Struct("=8I").pack


class Launch(NamedTuple):
    """A launch that has passed every check, with the arguments as they were then."""

    variant: Variant
    signature: Signature
    ndrange: NDRange
    slots: tuple[Slot, ...]
    payloads: list[object]
    facts: list[Fact]
    #: Only for a variant that reports: each argument's buffer, image or sampler.
    owners: Sequence[object]

    def bind(self, kernel: driver.Kernel, flag: StopFlag) -> None:
        """Sets every argument but the report buffer."""
        for slot, payload in zip(self.slots, self.payloads, strict=True):
            slot.bind(kernel, slot.index, payload)
        for position, kind, parameter in self.variant.hidden_arguments(self.signature.name):
            if parameter is not None:
                driver.set_bytes(kernel, position, _pack_size(self.facts[parameter]))
            elif kind == "stop":
                driver.set_object(kernel, position, flag.argument())
            elif kind == "range":
                driver.set_bytes(kernel, position, _describe_range(self.ndrange))

    def action(self, lane: Lane, flag: StopFlag, given: NDRange) -> Action:
        """This launch as a command, which may be held while the kernel's arguments change."""
        variant = self.variant
        kernel = variant.shared_kernel(self.signature.name)

        def start(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
            self.bind(kernel, flag)
            event = issue(driver.launch, queue, kernel, given.size, given.local, given.offset, wait_for)
            lane.launched[self.signature.name] = event
            return event

        return start


def _describe_range(ndrange: NDRange) -> bytes:
    return _pack_range(*(*(ndrange.offset or ()), 0, 0, 0, 0)[:4], *(*ndrange.size, 1, 1, 1)[:4])


def submit(request: Request, launch: Launch, given: NDRange | None) -> None:
    """Enqueues a launch as a command. If nothing is `given`, its range is cut into slices."""
    if request.queue.watchdog is not None:
        request.queue.watchdog.make_room()
    report = None
    if launch.variant.features.report:
        from webcl._kernels.reports import Report

        report = Report(request, launch, sliced=given is None)
    if given is None or request.queue.watchdog is not None or report is not None:
        background.run_to_the_end(
            partial(_submit, request, launch, given, report)
        )  # These take several steps.
    else:
        _submit(request, launch, given, None)


def _submit(request: Request, launch: Launch, given: NDRange | None, report: "Report | None") -> None:
    lane, name, watchdog = request.lane, launch.signature.name, request.queue.watchdog
    flag, timed = lane.stop_flag, None
    if watchdog is not None and launch.variant.features.stop:
        flag = flag.another()
        lane.other_flags[flag] = None
        timed = TimedLaunch(name, partial(_place, launch.variant), flag)

    def action(piece: NDRange) -> Action:
        start = launch.action(lane, flag, piece)
        start = watchdog.timing(timed, start) if watchdog and timed else start
        return report.checking(start, piece, flag) if report else start

    if launch.variant.features.stop:
        request.stop_flag = flag
    if given is None:
        request.submit_on_host(partial(_run_slices, _slices_of(launch, request), action, lane, flag, report))
    else:
        request.submit(action(given))
    if timed is not None:
        timed.command = request.command
        if request.command.outcome is not None:
            lane.other_flags.pop(flag, None)


def _slices_of(launch: Launch, request: Request) -> Iterator[NDRange]:
    device, kernel = request.queue.device.facts, launch.variant.shared_kernel(launch.signature.name)
    largest = min(slices.GROUP, driver.work_group_info(kernel, device.handle, cl.KERNEL_WORK_GROUP_SIZE))
    local = launch.ndrange.local or choose_group(launch.ndrange.size, largest, device)
    return slices.cut(launch.ndrange, local, device)


def _run_slices(
    pieces: Iterator[NDRange],
    action: Callable[[NDRange], Action],
    lane: Lane,
    flag: StopFlag,
    report: "Report | None",
) -> None:
    """Keeps one slice waiting behind the one that runs, so that the device is never idle."""
    running: list[driver.Event] = []
    for piece in pieces:
        if flag.raised:
            break
        with lanes_lock:
            running.append(action(piece)(lane.native, None))
        lane.flush()
        if len(running) > 1:
            driver.wait(running.pop(0))
    for event in running:
        driver.wait(event)
    if report is not None:
        report.read_back(lane.native)


def _place(variant: Variant, site: int) -> str:
    assert variant.checked is not None
    return language.place(variant.checked.sites[site].line, variant.checked.sites[site].file)
