"""How the host calls a translated kernel: the user's parameters, and the hidden arguments that follow them.

`hidden_arguments` is the one description of their order. The passes declare what it lists, and the host binds it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from webcl._language.ctype import UINT, ULONG, RawPointer, Type, Vector

# The stop buffer starts with a word in which a kernel leaves the site, plus one, of the loop that it cut short.
# The host raises the flag by filling the rest, from STOP_FLAG_WORD on. A GPU's work-groups read it at STOP_FLAGS
# places, that many words apart, because all of its reads of one cache line wait in turn.
STOP_FLAG_WORD = 32
STOP_FLAGS = 64
#: The most local memory, with padding, that a stoppable kernel uses to agree on stopping.
BALLOT_BYTES = 32

HiddenKind = Literal["size", "report", "stop", "range"]

HIDDEN_TYPES: dict[HiddenKind, Type] = {
    # The bytes in the buffer, or in the local memory, of one pointer parameter.
    "size": ULONG,
    # The buffer that `report.py` describes.
    "report": RawPointer(UINT, "global"),
    # The stop buffer.
    "stop": RawPointer(UINT, "global"),
    # The user's offset and then size, each as x, y, z and the value for any further dimension.
    "range": Vector(UINT, 8),
}


class Parameter(NamedTuple):
    """A kernel's parameter as the user declared it. For a pointer, `type_name` is what it points at."""

    name: str
    type_name: str
    address: str
    access: str

    @property
    def is_pointer(self) -> bool:
        return self.address != "private"


class Kernel(NamedTuple):
    """`private_bytes` is an upper estimate for one work-item; `local_bytes` leaves out the arguments."""

    name: str
    parameters: tuple[Parameter, ...]
    required_group_size: tuple[int, ...] | None
    local_bytes: int
    private_bytes: int
    #: Whether the kernel can tell how its range is divided into work-groups.
    uses_groups: bool = True


class Features(NamedTuple):
    """What a variant does besides guarding. Each of these turns on a pass, and may add hidden arguments."""

    #: Each guard notes its first failure in the report buffer.
    report: bool = False
    #: The kernel ends early once the flag in the stop buffer is raised.
    stop: bool = False
    #: The driver may be given a slice of the user's range or, unless the kernel `uses_groups`, a wider one.
    range: bool = False
    #: The driver is spared unrolling and vectorising loops, which makes it quicker to compile and slower to run.
    rolled: bool = False
    #: The kernel does not take the sizes that it has no use for. `Program.emit` says which are left.
    lean: bool = False
    #: A stopped kernel does not note which loop it was in. Only a timeout asks, and the note slows vector code.
    blameless: bool = False
    #: The one size of work-group that the kernel is built for, if any.
    group: tuple[int, int, int] | None = None


NO_FEATURES = Features()


class HiddenArgument(NamedTuple):
    """The argument at `position` in the driver's kernel.

    It describes the user's parameter at the position `parameter`. If that is None it is about the launch as a
    whole, and every function that the kernel calls is given it too.
    """

    position: int
    kind: HiddenKind
    parameter: int | None


def hidden_arguments(
    parameters: Sequence[Parameter], features: Features = NO_FEATURES
) -> list[HiddenArgument]:
    """What a kernel with these parameters takes after them, in a variant with these features."""
    wanted: list[tuple[HiddenKind, int | None]] = [
        ("size", position) for position, parameter in enumerate(parameters) if parameter.is_pointer
    ]
    optional: dict[HiddenKind, bool] = {
        "report": features.report,
        "stop": features.stop,
        "range": features.range,
    }
    wanted += [(kind, None) for kind, present in optional.items() if present]
    return [HiddenArgument(position, *each) for position, each in enumerate(wanted, len(parameters))]
