"""WebCLKernel, and the preparing of its launches."""

import dataclasses
import struct
import threading
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.sampler import Sampler
from webcl._idl import values
from webcl._idl.errors import WebCLException, from_driver, show, translated
from webcl._idl.values import List, Number
from webcl._kernels import ndrange as ranges
from webcl._kernels.arguments import Packed, Slot, slot_for
from webcl._kernels.executable import Executable, Signature, Variant
from webcl._kernels.ndrange import CALL, NDRange
from webcl._memory.objects import Image
from webcl._runtime.devices import Device, one_of
from webcl._runtime.lanes import Action, Lane
from webcl._runtime.resources import Argument, Resource, valid

if TYPE_CHECKING:
    from webcl._kernels.programs import Program

#: The last direct launch: its lane, the caller's range as given, and the arguments for the driver. Until an
#: argument's fact changes, a launch with an equal request needs no check again.
Plan: TypeAlias = tuple[Lane | None, tuple[Any, ...], tuple[Any, ...]]
_NO_PLAN: Plan = (None, (), ())

_UNSET: Packed = (None, None, None)
_PLAIN_NUMBERS = frozenset([int, float])
_pack_size = struct.Struct("=Q").pack

#: What a CPU that is shown as a GPU advises. Programs written for GPUs take the advice for ranges as small as 1024.
_GPU_GROUP_SIZE = 256

_WORK_GROUP_QUERIES = (
    "KERNEL_WORK_GROUP_SIZE",
    "KERNEL_COMPILE_WORK_GROUP_SIZE",
    "KERNEL_LOCAL_MEM_SIZE",
    "KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
    "KERNEL_PRIVATE_MEM_SIZE",
)


@dataclasses.dataclass
class WebCLKernelArgInfo:
    """A kernel's parameter. For a pointer, `typeName` is the type pointed to."""

    name: str
    typeName: str
    addressQualifier: str
    accessQualifier: str


class Launch(NamedTuple):
    """A launch that has passed every check, with the arguments as they were then."""

    variant: Variant
    signature: Signature
    request: tuple[Any, ...]
    ndrange: NDRange
    slots: list[Slot]
    arguments: list[Packed]

    def bind(self, kernel: driver.Kernel) -> None:
        hidden = len(self.slots)
        for slot, (payload, fact, _) in zip(self.slots, self.arguments, strict=True):
            slot.bind(kernel, slot.index, payload)
            if self.variant.takes_sizes and slot.parameter.address != "private":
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


class Kernel(Resource[dict[Device, Executable]]):
    """A kernel function with its arguments.

    While there is a `_plan`, its driver's kernel has exactly the arguments in `_arguments`. `_arguments_lock` guards
    both, since a launch that saw a new buffer with the old one's size could leave it.
    """

    _interface = "WebCLKernel"
    _invalid = "INVALID_KERNEL"

    def __init__(self, program: "Program", executables: dict[Device, Executable], name: str) -> None:
        self._attach(program._context, executables)
        self._program = program
        self._name = name
        parameters = next(iter(executables.values())).signatures[name].parameters
        steering = frozenset().union(*(executable.steering(name) for executable in executables.values()))
        self._slots = {
            i: slot_for(name, i, parameter, i in steering) for i, parameter in enumerate(parameters)
        }
        self._arguments = [_UNSET] * len(parameters)
        self._plan = _NO_PLAN
        #: The last range that was checked: the device, the caller's words for it, and the result.
        self._range: tuple[Device, tuple[Any, ...], NDRange] | None = None
        self._own: dict[Variant, driver.Kernel] = {}
        self._arguments_lock = threading.RLock()
        self._reference = weakref.ref(self)

    def getInfo(self, name: Number) -> Any:
        """The KERNEL_* property `name`."""
        self._use("getInfo")
        answers = {
            "KERNEL_FUNCTION_NAME": self._name,
            "KERNEL_NUM_ARGS": len(self._slots),
            "KERNEL_CONTEXT": self._context,
            "KERNEL_PROGRAM": self._program,
        }
        return values.answer("getInfo", name, answers)

    def getWorkGroupInfo(self, device: Device | None, name: Number) -> Any:
        """A property of this kernel on `device`, which may be None if it was built for only one."""
        call = "getWorkGroupInfo"
        executables = self._use(call)
        devices = list(executables)
        device = one_of(
            call, devices[0] if device is None and len(devices) == 1 else device, devices, "kernel"
        )
        query = values.enum(call, "name", name, _WORK_GROUP_QUERIES)
        signature = executables[device].signatures[self._name]
        if query == cl.KERNEL_COMPILE_WORK_GROUP_SIZE:
            return List(signature.required_group_size or (0, 0, 0))
        if query == cl.KERNEL_LOCAL_MEM_SIZE:
            return self._local_bytes(signature)
        with translated(call):
            kernel = executables[device].any_variant().shared_kernel(self._name)
            answer = driver.work_group_info(kernel, device._facts.handle, query)
        if query == cl.KERNEL_PRIVATE_MEM_SIZE:
            return max(answer, signature.private_bytes)
        if device._type != device._facts.type and signature.required_group_size is None:
            answer = min(answer, _GPU_GROUP_SIZE)
        return min(answer, ranges.largest_group(signature, device._facts))

    def getArgInfo(self, index: Number) -> WebCLKernelArgInfo:
        """The name, type and qualifiers of a parameter."""
        return WebCLKernelArgInfo(*self._slot("getArgInfo", index).parameter)

    def setArg(self, index: Number, value: Any) -> None:
        """Sets an argument to a buffer, image or sampler, or to a typed array of the parameter's type and width.

        A `local` pointer takes `Uint32Array([bytes])`. The value is copied: later changes do not affect it.
        """
        try:
            slot = self._slots[index]  # type: ignore[index]
        except (KeyError, TypeError):
            if isinstance(value, Sampler):  # The Khronos suite wants this error even from a released kernel.
                valid("setArg", "value", value, Sampler)
            slot = self._slot("setArg", index)
        if value is None or value is not self._arguments[slot.index][2]:
            self._store(slot, slot.pack(value))

    def _slot(self, call: str, index: object) -> Slot:
        self._use(call)
        # Web IDL converts a string of digits, and JavaScript's `for (i in array)` gives its indices as those.
        is_digits = isinstance(index, str) and index.isascii() and index.isdecimal() and len(index) < 10
        number = int(str(index)) if is_digits else values.as_integer(index)
        if number not in self._slots:
            raise WebCLException(
                "INVALID_ARG_INDEX",
                f"{call}: {self._name!r} has {len(self._slots)} parameters, got index {show(index)}",
            )
        return self._slots[number]

    def _store(self, slot: Slot, argument: Packed) -> None:
        payload, fact, owner = argument
        if owner is not None:
            if owner._context is not self._context:
                raise WebCLException(
                    "INVALID_CONTEXT", f"setArg: this {owner._interface} belongs to another context"
                )
            owner._kernels[id(self)] = self._reference
        lock, index, arguments = self._arguments_lock, slot.index, self._arguments
        try:
            lock.acquire()
            plan, self._plan = self._plan, _NO_PLAN
            replaced, arguments[index] = arguments[index], argument
            if plan is not _NO_PLAN and fact == replaced[1]:
                _, _, launch_arguments = plan
                slot.bind(launch_arguments[1], index, payload)
                self._plan = plan
        except driver.Error as error:
            raise from_driver("setArg", error) from error
        finally:
            lock.release()

    def _unset(self, released: Argument[Any]) -> None:
        with self._arguments_lock:
            self._plan = _NO_PLAN
            self._arguments[:] = [_UNSET if each[2] is released else each for each in self._arguments]

    def _local_bytes(self, signature: Signature) -> int:
        sizes = (
            self._arguments[i][1] for i, each in enumerate(signature.parameters) if each.address == "local"
        )
        return signature.local_bytes + sum(size for size in sizes if isinstance(size, int))

    def _prepare(self, device: Device, request: tuple[Any, ...]) -> Launch:
        """Checks a launch on `device` over the range in `request`. Call it with `_arguments_lock` held."""
        executable = self._use(CALL).get(device)
        if executable is None:
            raise WebCLException(
                "INVALID_PROGRAM_EXECUTABLE", f"{CALL}: {self._name!r} is not built for {device}"
            )
        signature = executable.signatures[self._name]
        self._check_arguments(signature, device)
        frozen = tuple(map(_frozen, request))
        if self._range is None or self._range[0] is not device or self._range[1] != frozen:
            ndrange = ranges.fit_range(ranges.read_range(*request), signature, device._facts)
            require_link_tools(CALL, device)
            self._range = (device, frozen, ndrange)
        ndrange = self._range[2]
        arguments = self._arguments.copy()
        variant = executable.variant(self._name, ndrange, tuple([fact for _, fact, _ in arguments]))
        return Launch(variant, signature, frozen, ndrange, list(self._slots.values()), arguments)

    def _check_arguments(self, signature: Signature, device: Device) -> None:
        for index, (payload, _, owner) in enumerate(self._arguments):
            if payload is None:
                raise WebCLException(
                    "INVALID_KERNEL_ARGS",
                    f"{CALL}: argument {index} ({signature.parameters[index].name}) of {self._name!r} is not set, "
                    "or has been released; call setArg",
                )
            if isinstance(owner, Image):
                owner._check_device(CALL, device)
        if (needed := self._local_bytes(signature)) > device._facts.local_memory:
            raise WebCLException(
                "OUT_OF_RESOURCES",
                f"{CALL}: {self._name!r} needs {needed} bytes of local memory, more than DEVICE_LOCAL_MEM_SIZE "
                f"({device._facts.local_memory})",
            )

    def _make_plan(self, lane: Lane, launch: Launch) -> tuple[Any, ...]:
        """Sets up `launch` on a driver's kernel of this object's own. Call it with `_arguments_lock` held.

        Returns the arguments for `driver.launch`.
        """
        kernel = self._own.get(launch.variant)
        if kernel is None:
            kernel = self._own[launch.variant] = driver.create_kernel(launch.variant.program, self._name)
        self._plan = _NO_PLAN
        launch.bind(kernel)
        offset, size, local = launch.ndrange
        self._plan = (lane, launch.request, (lane.native, kernel, size, local, offset, None))
        return self._plan[2]

    def _disown(self) -> object:
        inherited = super()._disown()
        self._plan, self._slots, self._arguments_lock = _NO_PLAN, {}, threading.RLock()
        return inherited

    def release(self) -> None:
        """Releases this kernel, and lets go of its arguments. Launches already enqueued still run."""
        with self._arguments_lock:
            super().release()
            self._plan, self._slots, self._own = _NO_PLAN, {}, {}
            self._arguments[:] = [_UNSET] * len(self._arguments)


def require_link_tools(call: str, device: Device) -> None:
    """PoCL aborts the process if it cannot link a kernel."""
    if device._facts.is_pocl_cpu and (missing := driver.missing_link_tools(device._facts.platform)):
        raise WebCLException(
            "COMPILER_NOT_AVAILABLE",
            f"{call}: PoCL links each kernel with the system's tools, and this machine lacks {', '.join(missing)}; "
            "run `sudo apt-get install gcc libc6-dev`, or install your system's C compiler",
        )


def _frozen(part: Any) -> object:
    """A part of a request that stays equal to what the caller gave, whatever the caller does with theirs.

    Anything but plain numbers becomes an object that equals nothing, and so is checked each time.
    """
    kind = type(part)
    if part is None or kind in _PLAIN_NUMBERS:
        return part
    if (kind is list or kind is tuple) and _PLAIN_NUMBERS.issuperset(map(type, part)):
        return kind(part)
    return object()
