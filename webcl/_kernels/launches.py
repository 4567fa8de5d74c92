"""Launching a kernel: the checks, the choice of a variant, and the way to the driver."""

from itertools import starmap
from typing import NoReturn

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl.errors import WebCLException, translated
from webcl._kernels import dispatch, toolchain
from webcl._kernels import ndrange as ranges
from webcl._kernels.dispatch import Launch
from webcl._kernels.executable import Demand
from webcl._kernels.kernels import Kernel
from webcl._kernels.ndrange import CALL, NDRange
from webcl._kernels.plan import Plan
from webcl._runtime.devices import Device
from webcl._runtime.events import Event
from webcl._runtime.interrupts import let_go
from webcl._runtime.lanes import Lane
from webcl._runtime.queues import Queue, Request
from webcl._runtime.stop_flags import StopFlag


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
            lane is None
            or lane.stop_flag is not plan.stop_flag
            or not lane.direct
            or plan.choice is None
            or not plan.left
            or not (
                (
                    size is plan.size
                    and local is plan.local
                    and offset is plan.offset
                    and work_dim is plan.work_dim
                )
                or plan.covers(work_dim, offset, size, local)
            )
        ):
            plan.lock.release()
            return False
        plan.left -= 1
        lane.busy = True
        if event is None:
            lane.launched[kernel.name] = driver.launch(*plan.arguments)
        else:
            _launch_planned(kernel, lane, event)
        plan.lock.release()
    except BaseException as error:
        _give_up(plan, error)
    return True


def _launch_planned(kernel: Kernel, lane: Lane, event: Event | None) -> None:
    """Even if this is interrupted, `event` is filled exactly if the kernel will run."""
    issued: list[driver.Event] = []
    try:
        issued.extend(starmap(driver.launch, [kernel.plan.arguments]))
        _record(kernel, lane, event, issued[0])
    except BaseException:
        if issued:
            _record(kernel, lane, event, issued[0])
        raise


def _record(kernel: Kernel, lane: Lane, event: Event | None, native: driver.Event) -> None:
    lane.launched[kernel.name], plan = native, kernel.plan
    if event is not None:
        command = lane.adopt(native)
        if plan.stoppable and plan.stop_flag is not None:
            plan.stop_flag.cover(command)
        event.fill(kernel.context, cl.COMMAND_NDRANGE_KERNEL, command)


def launch(
    request: Request, kernel: Kernel, work_dim: object, offset: object, size: object, local: object
) -> None:
    """Checks what the kernel's plan does not cover, and enqueues the launch."""
    plan, lane = kernel.plan, request.lane
    try:
        with plan.lock:
            checked, given = _check(request, kernel, work_dim, offset, size, local)
            features, flag = checked.variant.features, lane.stop_flag
            if given and lane.direct and not (request.needs or features.report or request.queue.watchdog):
                if flag is not plan.stop_flag:
                    _prepare(kernel, checked, lane.native, flag, given)
                lane.busy = True
                _launch_planned(kernel, lane, request.event)
                return
        dispatch.submit(request, checked, given)
    except BaseException as error:
        _give_up(plan, error)


def _give_up(plan: Plan, error: BaseException) -> NoReturn:
    """An interrupt may have come before the lock was taken, or just before it was to be released."""
    let_go(plan.lock)
    with translated(CALL):
        raise error


def _check(
    request: Request, kernel: Kernel, work_dim: object, offset: object, size: object, local: object
) -> tuple[Launch, NDRange | None]:
    """Brings the plan's range and choice up to date. Call it with the plan's lock held."""
    device, plan = request.queue.device, kernel.plan
    executable = kernel.use(CALL).get(device)
    if executable is None:
        raise WebCLException(
            "INVALID_PROGRAM_EXECUTABLE", f"{CALL}: {kernel.name!r} is not built for {device}"
        )
    signature, slots = executable.signatures[kernel.name], tuple(kernel.slots.values())
    local_bytes = kernel.local_bytes(signature)
    if plan.choice is None or plan.device is not device:
        _check_arguments(kernel, local_bytes, device)
    if plan.device is not device or not plan.covers(work_dim, offset, size, local):
        ndrange = ranges.fit_range(ranges.read_range(work_dim, offset, size, local), signature, device.facts)
        plan.set_range(device, ndrange, work_dim, offset, size, local)
    facts, choice = [slot.fact for slot in slots], plan.choice
    timed = request.queue.watchdog is not None
    if choice is None or not plan.left or (timed and choice.variant.features.blameless):
        repeated = choice.repeats if choice and not plan.left else 0
        demand = Demand(plan.ndrange, facts, local_bytes, repeated, not request.lane.direct, timed)
        choice = executable.choose(kernel.name, demand)
        toolchain.require_linker_if_new(device, choice.variant, kernel.name, choice.given or plan.ndrange)
        plan.set_choice(choice)
    else:
        plan.left -= 1
    payloads = [slot.payload for slot in slots]
    owners = [slot.owner for slot in slots] if choice.variant.features.report else ()
    return Launch(choice.variant, signature, plan.ndrange, slots, payloads, facts, owners), choice.given


def _check_arguments(kernel: Kernel, local_bytes: int, device: Device) -> None:
    for slot in kernel.slots.values():
        if slot.payload is None:
            raise WebCLException(
                "INVALID_KERNEL_ARGS",
                f"{CALL}: argument {slot.index} ({slot.parameter.name}) of {kernel.name!r} is not set, "
                "or has been released; call setArg",
            )
        if slot.owner is not None:
            slot.owner.check_device(CALL, device)
    if local_bytes > device.facts.local_memory:
        raise WebCLException(
            "OUT_OF_RESOURCES",
            f"{CALL}: {kernel.name!r} needs {local_bytes} bytes of local memory, more than DEVICE_LOCAL_MEM_SIZE "
            f"({device.facts.local_memory})",
        )


def _prepare(kernel: Kernel, checked: Launch, queue: driver.Queue, flag: StopFlag, given: NDRange) -> None:
    """Sets up a driver's kernel of this object's own for the launch, which the plan may then repeat."""
    plan, variant = kernel.plan, checked.variant
    own = kernel.driver_kernels.get(variant)
    if own is None:
        own = kernel.driver_kernels[variant] = variant.new_kernel(kernel.name)
    plan.stop_flag = None
    checked.bind(own, flag)
    plan.kernel, plan.stoppable = own, variant.features.stop
    plan.arguments = queue, own, given.size, given.local, given.offset
    plan.stop_flag = flag
