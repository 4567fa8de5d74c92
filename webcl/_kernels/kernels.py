"""The state of a WebCLKernel."""

import dataclasses

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List
from webcl._kernels import ndrange
from webcl._kernels.arguments import Place, Slot, ValueSlot, declaration, slot_for
from webcl._kernels.executable import Executable, Signature, Variant
from webcl._kernels.plan import Plan
from webcl._runtime.contexts import Context
from webcl._runtime.devices import Device, one_of
from webcl._runtime.interrupts import holding
from webcl._runtime.resources import Resource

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


class Kernel(Resource[dict[Device, Executable]]):
    interface = "WebCLKernel"
    invalid = "INVALID_KERNEL"

    def __init__(self, context: Context, executables: dict[Device, Executable], name: str) -> None:
        self.name = name
        self.plan = Plan()
        parameters = next(iter(executables.values())).signatures[name].parameters
        steering = frozenset().union(*(executable.steering(name) for executable in executables.values()))
        #: By index. There are none once the kernel has been released.
        self.slots: dict[object, Slot] = {
            index: slot_for(Place(context, self.plan, name, index, parameter), index in steering)
            for index, parameter in enumerate(parameters)
        }
        self.scalars = {
            i: slot for i, slot in self.slots.items() if isinstance(slot, ValueSlot) and slot.width == 1
        }
        if findings := next(iter(executables.values())).first_variant().findings:
            self.scalars = {}  # Their fast path lets a float overflow.
            for slot in self.slots.values():
                slot.findings = findings
        #: The driver's kernels that this object alone sets arguments on.
        self.driver_kernels: dict[Variant, driver.Kernel] = {}
        super().__init__(context, executables)

    def slot(self, call: str, index: object) -> Slot:
        self.use(call)
        # Web IDL converts a string of digits, and JavaScript's `for (i in array)` gives its indices as those.
        is_digits = isinstance(index, str) and index.isascii() and index.isdecimal() and len(index) < 10
        number = int(str(index)) if is_digits else values.as_integer(index)
        if number not in self.slots:
            raise WebCLException(
                "INVALID_ARG_INDEX",
                f"{call}: {self.name!r} has {len(self.slots)} parameters, got index {show(index)}",
            )
        return self.slots[number]

    def local_bytes(self, signature: Signature) -> int:
        """Those of its variables, and of the arguments that have been set."""
        sizes = (slot.fact for slot in self.slots.values() if slot.parameter.address == "local")
        return signature.local_bytes + sum(size for size in sizes if isinstance(size, int))

    def work_group_info(self, call: str, chosen: object, name: object) -> int | List[int]:
        executables = self.use(call)
        devices = list(executables)
        device = one_of(
            call, devices[0] if chosen is None and len(devices) == 1 else chosen, devices, "kernel"
        )
        query = values.enum(call, "name", name, _WORK_GROUP_QUERIES)
        signature = executables[device].signatures[self.name]
        if query == cl.KERNEL_COMPILE_WORK_GROUP_SIZE:
            return List(signature.required_group_size or (0, 0, 0))
        if query == cl.KERNEL_LOCAL_MEM_SIZE:
            return self.local_bytes(signature)
        with translated(call):
            kernel = executables[device].first_variant().shared_kernel(self.name)
            answer = driver.work_group_info(kernel, device.facts.handle, query)
        if query == cl.KERNEL_PRIVATE_MEM_SIZE:
            return max(answer, signature.private_bytes)
        if device.type != device.facts.type and signature.required_group_size is None:
            answer = min(answer, _GPU_GROUP_SIZE)
        return min(answer, ndrange.largest_group(signature, device.facts))

    def disown(self) -> object:
        inherited = super().disown()
        self.plan, self.slots, self.scalars = Plan(), {}, {}
        return inherited

    def release(self) -> None:
        holding(self.plan.lock, self._release)

    def _release(self) -> None:
        super().release()
        self.plan.clear()
        self.slots, self.scalars, self.driver_kernels = {}, {}, {}

    def describe(self) -> str:
        return f"{self.name}({', '.join(declaration(slot.parameter) for slot in self.slots.values())})"
