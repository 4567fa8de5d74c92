"""What a build leaves for one device, and the plain kind that is the driver's work alone."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from webcl import _driver as driver
from webcl import constants as cl
from webcl._kernels.ndrange import NDRange
from webcl._runtime.devices import Device
from webcl._runtime.lanes import Action

#: What a launch may assume about an argument: a pointer's size in bytes, an image's shape, or an integer.
Fact: TypeAlias = int | tuple[int, ...] | None


class Parameter(NamedTuple):
    name: str
    type_name: str
    address: str
    access: str

    @property
    def is_pointer(self) -> bool:
        return self.address != "private"


class Signature(NamedTuple):
    """A kernel function, as its callers see it."""

    name: str
    parameters: tuple[Parameter, ...]
    required_group_size: tuple[int, ...] | None
    #: Bytes of local variables per work-group, and of private ones per work-item.
    local_bytes: int
    private_bytes: int


class Variant:
    """One of the driver's programs, from which launches of the executable's kernels are served."""

    #: Whether a kernel takes, after its own arguments, the size of each pointer among them.
    takes_sizes = False
    #: Whether a launch is one call of the driver and no more, so that it may skip `action`.
    plain_launch = True

    def __init__(self, program: driver.Program) -> None:
        self.program = program
        self._shared: dict[str, driver.Kernel] = {}

    def shared_kernel(self, name: str) -> driver.Kernel:
        """A driver's kernel for queries and, under the commands' lock, for launches that set all arguments."""
        if name not in self._shared:
            self._shared[name] = driver.create_kernel(self.program, name)
        return self._shared[name]

    def action(self, kernel: driver.Kernel, signature: Signature, ndrange: NDRange) -> Action:
        """The launch of `kernel`, whose arguments are set."""
        return lambda queue, wait_for: driver.launch(
            queue, kernel, ndrange.size, ndrange.local, ndrange.offset, wait_for
        )


class Executable(Protocol):
    """A program, built for one device."""

    log: str
    signatures: dict[str, Signature]

    def steering(self, name: str) -> frozenset[int]:
        """The integer parameters of a kernel whose values `variant` needs as facts."""

    def variant(self, name: str, ndrange: NDRange, facts: tuple[Fact, ...]) -> Variant:
        """What to launch a kernel from, over this range and with such arguments."""

    def any_variant(self) -> Variant:
        """One to ask the driver about."""


def _parameter(name: str, kind: str, address: str, access: str) -> Parameter:
    """Drivers resolve no typedefs, but only an image is global, has an access qualifier, and is no pointer."""
    if kind.startswith("image") or (address == "global" and access != "none" and "*" not in kind):
        return Parameter(name, kind if kind.startswith("image") else "image", "private", access)
    return Parameter(name, kind.rstrip("* "), address, access)


class PlainExecutable:
    """OpenCL C, or a binary, handed to the driver unchecked. Raises `driver.BuildFailure`."""

    def __init__(self, context: driver.Context, device: Device, code: str | bytes, options: Sequence[str]):
        self._context = context  # Intel's driver makes no kernel once nothing of ours refers to it.
        self._device = device._facts.handle
        program, self.log = driver.build(context, self._device, code, [*options, "-cl-kernel-arg-info"])
        self._variant = Variant(program)
        self.signatures = {name: self._signature(name) for name in driver.kernel_names(program)}

    def _parameters(self, name: str) -> tuple[Parameter, ...]:
        return tuple(_parameter(*row) for row in driver.kernel_parameters(self._variant.shared_kernel(name)))

    def _signature(self, name: str) -> Signature:
        kernel, parameters = self._variant.shared_kernel(name), self._parameters(name)
        required = tuple(driver.work_group_info(kernel, self._device, cl.KERNEL_COMPILE_WORK_GROUP_SIZE))
        local_bytes = driver.work_group_info(kernel, self._device, cl.KERNEL_LOCAL_MEM_SIZE)
        return Signature(name, parameters, required if any(required) else None, local_bytes, 0)

    def steering(self, name: str) -> frozenset[int]:
        return frozenset()

    def variant(self, name: str, ndrange: NDRange, facts: tuple[Fact, ...]) -> Variant:
        return self._variant

    def any_variant(self) -> Variant:
        return self._variant
