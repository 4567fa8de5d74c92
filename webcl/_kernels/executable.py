"""What a build leaves for one device."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from webcl import _driver as driver
from webcl._kernels.ndrange import NDRange
from webcl._language import Parameter
from webcl._runtime.lanes import Action

#: What a launch may assume about an argument: a pointer's size in bytes, an image's shape, or an integer.
Fact: TypeAlias = int | tuple[int, ...] | None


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
        """A driver's kernel for queries and, under the lanes' lock, for launches that set all arguments."""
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

    def variant(self, name: str, ndrange: NDRange, facts: Sequence[Fact]) -> Variant:
        """What to launch a kernel from, over this range and with such arguments."""

    def any_variant(self) -> Variant:
        """One to ask the driver about."""
