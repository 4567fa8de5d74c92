"""How the host calls a translated kernel: the user's parameters, and the hidden arguments that follow them.

`hidden_arguments` is the one description of their order. The passes declare what it lists, and the host binds it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from webcl._language.ctype import UINT, ULONG, RawPointer, Type

# The report buffer is a table with a slot for each site that has faulted:
# the site's number plus one, the work-item's three global ids, and the index.
REPORT_SLOTS = 64
REPORT_SLOT_WORDS = 6
REPORT_BYTES = REPORT_SLOTS * REPORT_SLOT_WORDS * 4

HiddenKind = Literal["size", "report"]

HIDDEN_TYPES: dict[HiddenKind, Type] = {
    # The bytes in the buffer, or in the local memory, of one pointer parameter.
    "size": ULONG,
    # A zeroed buffer of REPORT_BYTES.
    "report": RawPointer(UINT, "global"),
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


class Features(NamedTuple):
    """What a variant does besides guarding. Each of these turns on a pass, and may add hidden arguments."""

    #: Each guard notes its first failure in the report buffer.
    report: bool = False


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
    if features.report:
        wanted.append(("report", None))
    return [HiddenArgument(position, *each) for position, each in enumerate(wanted, len(parameters))]
