"""WEBCL_DEBUG=1: gives each launch a report buffer, and takes its findings and its output from that.

Launches stay asynchronous. A launch is heard from at the first wait or callback after it has ended, or else at exit.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._debug import findings
from webcl._debug.contents import Contents, Pointer
from webcl._debug.ordering import Step, Use
from webcl._kernels import wording
from webcl._kernels.ndrange import CALL, NDRange
from webcl._language import printf
from webcl._language.report import TABLE_WORDS, Triple, Words
from webcl._language.shadow import Binding, Layout
from webcl._language.usage import Kind
from webcl._memory import regions
from webcl._memory.objects import Buffer, Image
from webcl._runtime import idle, waiting
from webcl._runtime.interrupts import locked
from webcl._runtime.lanes import Action, Lane
from webcl._runtime.queues import Request
from webcl._runtime.stop_flags import StopFlag

if TYPE_CHECKING:
    from webcl._kernels.dispatch import Launch

#: The most bytes of shadow for one launch, if the device can allocate as many.
MAX_SHADOW = 1 << 30

_FORBIDDEN = {cl.MEM_READ_ONLY: Kind.WRITE | Kind.ATOMIC, cl.MEM_WRITE_ONLY: Kind.READ | Kind.ATOMIC}


class _Workspace:
    """A report buffer that launches use in turn, so that a long queue of them takes no more memory than one."""

    def __init__(self) -> None:
        self.buffer: driver.Buffer | None = None
        #: The last command that uses it.
        self.last: driver.Event | None = None
        self._dispose: Callable[[], object] = lambda: None

    def prepare(self, queue: driver.Queue, layout: Layout) -> driver.Event:
        size = -(-layout.words // 4) * 16
        if self.buffer is None or driver.size_of(self.buffer) < size:
            self.buffer = None
            self._dispose()
            self.buffer = driver.scratch_buffer(queue, size)
            self._dispose = idle.tie(self, self.buffer, size)
        zeroed = driver.fill_buffer(
            queue, self.buffer, bytes(16), 0, size, [self.last] if self.last else None
        )
        self.last = driver.write_buffer(queue, self.buffer, layout.header, 4 * TABLE_WORDS, [zeroed], False)
        return self.last


_workspaces: WeakKeyDictionary[Lane, _Workspace] = WeakKeyDictionary()
_pending: "deque[Report]" = deque()


class Report:
    """Of one launch, which may go to the driver in slices. Make it on the caller's thread."""

    _layout: Layout
    _result: Words
    _launch: driver.Event
    _read: driver.Event

    def __init__(self, request: Request, launch: "Launch", sliced: bool) -> None:
        variant, self._name = launch.variant, launch.signature.name
        assert variant.checked is not None and variant.findings is not None
        self._program, self._findings = variant.checked, variant.findings
        self._usage = self._program.usage(self._name)
        self._kernel = variant.shared_kernel(self._name)
        self._position = next(
            each.position for each in variant.hidden_arguments(self._name) if each.kind == "report"
        )
        self._ndrange, self._sliced, self._monitor = launch.ndrange, sliced, request.lane.monitor
        self._room = min(MAX_SHADOW, request.queue.device.facts.max_allocation // 2)
        # Other launches could come between two slices.
        self._workspace = _Workspace() if sliced else _workspaces.setdefault(request.lane, _Workspace())
        self._lane = request.lane
        self._prepared: driver.Event | None = None
        self._step = request.step = Step(findings.caller(CALL), self._findings, self._name)
        self._bindings: dict[int, Binding] = {}
        self._contents: dict[int, Contents] = {}
        self._take_arguments(launch)
        waiting.call_after_waits(_collect)

    def _take_arguments(self, launch: "Launch") -> None:
        images: dict[Image, dict[str, str]] = {}
        for number, slot in enumerate(launch.slots, 1):
            owner, size = launch.owners[slot.index], launch.facts[slot.index]
            if isinstance(owner, Buffer):
                forbidden = _FORBIDDEN.get(owner.flags, Kind(0))
                storage = owner.parent_handle or launch.payloads[slot.index]
                self._bindings[number] = Binding(storage, owner.offset, owner.size, forbidden)
                self._contents |= {number: owner.contents} if owner.contents else {}
            elif isinstance(owner, Image):
                images.setdefault(owner, {})[slot.parameter.access] = slot.parameter.name
            elif slot.parameter.address == "local" and isinstance(size, int):
                self._bindings[number] = Binding(None, 0, size, Kind(0))
        for image, names in images.items():
            for message in wording.of_image(self._name, image.flags, names):
                self._findings.add(message, message, self._step.caller)
            for access, name in names.items():
                kind = Kind.WRITE if access == "write_only" else Kind.READ
                if image.contents is not None:
                    self._step.uses.append(Use(image.contents, regions.span(image.size), kind, repr(name)))

    def checking(self, start: Action, given: NDRange, flag: StopFlag) -> Action:
        """`start`, which launches the kernel or a slice of it, with the report buffer as its argument."""
        self._flag = flag

        def launch(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
            if self._prepared is None:
                self._prepared = self._prepare(queue, given)
            driver.set_object(self._kernel, self._position, self._workspace.buffer)
            self._launch = start(queue, [*(wait_for or ()), self._prepared])
            if not self._sliced:
                self.read_back(queue)
            return self._launch

        return launch

    def _prepare(self, queue: driver.Queue, given: NDRange) -> driver.Event:
        whole = self._ndrange if self._sliced else given
        group = _in_three(given.local, 1) if given.local else None
        lay_out = partial(
            Layout,
            self._usage,
            self._bindings,
            _in_three(whole.offset or (), 0),
            _in_three(whole.size, 1),
            group,
        )
        try:
            self._layout = lay_out(self._room)
            return self._workspace.prepare(queue, self._layout)
        except driver.Error:  # The device has less memory free than that.
            self._room, self._workspace.buffer = 0, None
            self._layout = lay_out(0)
            return self._workspace.prepare(queue, self._layout)

    def read_back(self, queue: driver.Queue) -> None:
        """To be called once the last slice has gone to the driver."""
        workspace = self._workspace
        if self._prepared is None or workspace.buffer is None:
            self._step.complete = True
            return
        self._result = np.empty(self._layout.result_words, np.uint32)
        self._read = driver.read_buffer(queue, workspace.buffer, self._result, 0, [self._launch], False)
        workspace.last = self._read
        _pending.append(self)
        if self._usage.prints:
            self._lane.adopt(self._read).when_done(self._trim)

    def _trim(self) -> None:
        """Lets go of the room that `printf` did not use, which a long queue of launches would multiply."""
        self._result = self._layout.without_spare_room(self._result)

    def has_ended(self) -> bool:
        return driver.event_status(self._launch) <= cl.COMPLETE

    def conclude(self) -> None:
        try:
            if driver.event_status(self._launch) == cl.COMPLETE:
                driver.wait(self._read)
                self._add_output()
                self._add_findings()
                self._add_uses()
        finally:
            self._step.complete = True
        if self._monitor is not None:
            self._monitor.check()

    def _add_output(self) -> None:
        records, dropped = self._layout.printed(self._result)
        if text := printf.render(records.tolist(), self._program.unit.formats):
            findings.add_output(text)
        if dropped:
            findings.add_warning(wording.of_cut_output(self._name, dropped), self._step.caller)

    def _add_findings(self) -> None:
        report = wording.Ended(
            self._name, self._program, self._layout, self._result, self._room, self._flag.raised
        )
        for key, message in report.findings():
            self._findings.add((self._name, key), message, self._step.caller)

    def _add_uses(self) -> None:
        """Reads go first, so that a kernel that updates its input is held to that input's type."""
        uses = []
        for number, contents in self._contents.items():
            parameter, offset = self._usage.objects[number], self._bindings[number].start
            for kind, extent in self._layout.extents(self._result, number).items():
                box = regions.span(len(extent), offset + extent.start)
                uses.append((Use(contents, box, kind, repr(parameter.name)), parameter))
        for use, parameter in sorted(uses, key=lambda each: each[0].kind is Kind.WRITE):
            pointer = Pointer(self._name, parameter, self._findings)
            self._step.uses.append(use)
            self._step.effects.append(
                partial(use.memory.use, use.box.start, use.box.end, pointer, use.kind is Kind.WRITE)
            )


def _in_three(sizes: tuple[int, ...], filler: int) -> Triple:
    x, y, z, *_ = (*sizes, filler, filler, filler)
    return x, y, z


def _collect() -> None:
    for report in _take_ended():
        report.conclude()
    findings.tell()


@locked
def _take_ended() -> list[Report]:
    ended = []
    for _ in range(len(_pending)):
        if _pending[0].has_ended():
            ended.append(_pending.popleft())
        else:
            _pending.rotate(-1)
    return ended
