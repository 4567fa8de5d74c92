"""Launching a kernel: the checks, the choice of a variant, and the way to the driver."""

import struct
from typing import NamedTuple

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl.errors import WebCLException, from_driver
from webcl._kernels import ndrange as ranges
from webcl._kernels.arguments import Slot
from webcl._kernels.executable import Fact, Signature, Variant
from webcl._kernels.kernels import Kernel
from webcl._kernels.ndrange import CALL, NDRange
from webcl._runtime.devices import Device
from webcl._runtime.events import Event
from webcl._runtime.lanes import Action
from webcl._runtime.queues import Queue, Request

_pack_size = struct.Struct("=Q").pack


class Launch(NamedTuple):
    """A launch that has passed every check, with the arguments as they were then."""

    variant: Variant
    signature: Signature
    ndrange: NDRange
    slots: tuple[Slot, ...]
    payloads: list[object]
    facts: list[Fact]

    def bind(self, kernel: driver.Kernel) -> None:
        hidden = len(self.slots)
        for slot, payload, fact in zip(self.slots, self.payloads, self.facts, strict=True):
            slot.bind(kernel, slot.index, payload)
            if self.variant.takes_sizes and slot.parameter.is_pointer:
                driver.set_bytes(kernel, hidden, _pack_size(fact))
                hidden += 1

    def action(self) -> Action:
        """This launch as a command, which may be held while the kernel's arguments change."""
        kernel = self.variant.shared_kernel(self.signature.name)
        start = self.variant.action(kernel, self.signature, self.ndrange)

        def action(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
            self.bind(kernel)
            return start(queue, wait_for)

        return action


def repeat(
    queue: Queue,
    kernel: Kernel,
    work_dim: object,
    offset: object,
    size: object,
    local: object,
    event: Event | None,
) -> bool:
    """The fast path of `launch`, for a call with no wait list that the kernel's plan covers. False if it is not one."""
    plan, lane = kernel.plan, queue.handle
    try:
        plan.lock.acquire()  # `with` costs a tenth of the launch more.
        if (
            lane is not plan.lane
            or lane is None
            or not lane.direct
            or plan.variant is None
            or plan.kernel is None
        ):
            return False
        if not (
            (
                size is plan.size
                and local is plan.local
                and offset is plan.offset
                and work_dim is plan.work_dim
            )
            or plan.covers(work_dim, offset, size, local)
        ):
            return False
        checked = plan.ndrange
        native = driver.launch(lane.borrow(), plan.kernel, checked.size, checked.local, checked.offset)
    except driver.Error as error:
        raise from_driver(CALL, error) from error
    finally:
        plan.lock.release()
    if event is not None:
        event.fill(queue.context, cl.COMMAND_NDRANGE_KERNEL, lane.adopt(native))
    return True


def launch(
    request: Request, kernel: Kernel, work_dim: object, offset: object, size: object, local: object
) -> None:
    """Checks what the kernel's plan does not cover, and enqueues the launch."""
    plan, lane = kernel.plan, request.lane
    try:
        with plan.lock:
            checked = _check(kernel, request.queue.device, work_dim, offset, size, local)
            if lane.direct and not request.needs and checked.variant.plain_launch:
                plan.kernel, plan.lane = plan.kernel or _own_kernel(kernel, checked), lane
                ndrange = checked.ndrange
                request.adopt(
                    driver.launch(lane.borrow(), plan.kernel, ndrange.size, ndrange.local, ndrange.offset)
                )
                return
        action = checked.action()
    except driver.Error as error:
        raise from_driver(CALL, error) from error
    request.submit(action)


def _check(
    kernel: Kernel, device: Device, work_dim: object, offset: object, size: object, local: object
) -> Launch:
    """Brings the plan's range and variant up to date. Call it with the plan's lock held."""
    executable, plan = kernel.use(CALL).get(device), kernel.plan
    if executable is None:
        raise WebCLException(
            "INVALID_PROGRAM_EXECUTABLE", f"{CALL}: {kernel.name!r} is not built for {device}"
        )
    signature, slots = executable.signatures[kernel.name], tuple(kernel.slots.values())
    if plan.variant is None or plan.device is not device:
        _check_arguments(kernel, signature, device)
    if plan.device is not device or not plan.covers(work_dim, offset, size, local):
        ndrange = ranges.fit_range(ranges.read_range(work_dim, offset, size, local), signature, device.facts)
        require_link_tools(CALL, device)
        plan.set_range(device, ndrange, work_dim, offset, size, local)
    facts, variant = [slot.fact for slot in slots], plan.variant
    if variant is None:
        plan.set_variant(variant := executable.variant(kernel.name, plan.ndrange, facts))
    return Launch(variant, signature, plan.ndrange, slots, [slot.payload for slot in slots], facts)


def _check_arguments(kernel: Kernel, signature: Signature, device: Device) -> None:
    for slot in kernel.slots.values():
        if slot.payload is None:
            raise WebCLException(
                "INVALID_KERNEL_ARGS",
                f"{CALL}: argument {slot.index} ({slot.parameter.name}) of {kernel.name!r} is not set, "
                "or has been released; call setArg",
            )
        if slot.owner is not None:
            slot.owner.check_device(CALL, device)
    if (needed := kernel.local_bytes(signature)) > device.facts.local_memory:
        raise WebCLException(
            "OUT_OF_RESOURCES",
            f"{CALL}: {kernel.name!r} needs {needed} bytes of local memory, more than DEVICE_LOCAL_MEM_SIZE "
            f"({device.facts.local_memory})",
        )


def _own_kernel(kernel: Kernel, checked: Launch) -> driver.Kernel:
    """A driver's kernel of this object's own, set up for the launch."""
    own = kernel.driver_kernels.get(checked.variant)
    if own is None:
        own = kernel.driver_kernels[checked.variant] = driver.create_kernel(
            checked.variant.program, kernel.name
        )
    checked.bind(own)
    return own


def require_link_tools(call: str, device: Device) -> None:
    """A driver that links kernels aborts the process if it cannot."""
    if device.facts.links_kernels and (missing := driver.missing_link_tools(device.facts.platform)):
        raise WebCLException(
            "COMPILER_NOT_AVAILABLE",
            f"{call}: the driver links each kernel with the system's tools, and this machine lacks "
            f"{', '.join(missing)}; run `sudo apt-get install gcc libc6-dev`, or install your system's C compiler",
        )
