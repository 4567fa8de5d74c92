"""A translated program: plain data, from which each variant's text is cut without parsing again."""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

from webcl._language.tree import Site, Unit, walk

# The report buffer is a table with a slot for each site that has faulted:
# the site's number plus one, the work-item's three global ids, and the index.
REPORT_SLOTS = 64
REPORT_SLOT_WORDS = 6
REPORT_BYTES = REPORT_SLOTS * REPORT_SLOT_WORDS * 4

_CHOICE, _FORM = "\x01", "\x02"


def choice(site: int | None, checked: str, proved: str = "", reporting: str | None = None) -> str:
    """Template text that depends on the variant. Choices do not nest, and no site means never proved."""
    forms = (str(site), checked, proved, checked if reporting is None else reporting)
    return f"{_CHOICE}{_FORM.join(forms)}{_CHOICE}"


def fill(template: str, proved: frozenset[int], report: bool) -> str:
    """Make every choice in a template."""
    dropped = set(map(str, proved))
    kept = 3 if report else 1
    pieces = template.split(_CHOICE)
    for position in range(1, len(pieces), 2):
        forms = pieces[position].split(_FORM)
        pieces[position] = forms[2 if forms[0] in dropped else kept]
    return "".join(pieces)


class Parameter(NamedTuple):
    """A kernel's parameter as the user declared it. For a pointer, `type_name` is what it points at."""

    name: str
    type_name: str
    address: str
    access: str
    is_pointer: bool


class Kernel(NamedTuple):
    """`private_bytes` is an upper estimate for one work-item; `local_bytes` leaves out the arguments."""

    name: str
    parameters: tuple[Parameter, ...]
    required_group_size: tuple[int, int, int] | None
    private_bytes: int
    local_bytes: int


@dataclass
class Fault:
    """An access that was dropped. `index` counts elements from the start of the buffer."""

    site: int
    line: int
    column: int
    name: str
    index: int
    work_item: tuple[int, int, int]
    write: bool


@dataclass(eq=False, repr=False)
class Program:
    """A valid WebCL C program.

    In the text from `source`, a kernel takes the user's arguments and then a `ulong` size in bytes for
    each pointer among them. The reporting variant takes one more: a zeroed buffer of `REPORT_BYTES`.
    """

    kernels: dict[str, Kernel]
    warnings: str
    unit: Unit
    template: str
    little_endian: bool

    @property
    def sites(self) -> dict[int, Site]:
        """Every guard, by its number."""
        return self.unit.sites

    def source(self, proved: frozenset[int] = frozenset(), *, report: bool = False) -> str:
        """OpenCL C 1.2 for the driver, without the guards that are `proved` needless."""
        return fill(self.template, proved, report)

    def faults(self, data: bytes) -> list[Fault]:
        """Decode a report buffer: the first fault at each of up to `REPORT_SLOTS` sites, in source order."""
        faults = []
        for tag, x, y, z, index in struct.iter_unpack("<4Iq" if self.little_endian else ">4Iq", data):
            if tag:
                site = self.sites[tag - 1]
                faults.append(Fault(tag - 1, site.line, site.column, site.name, index, (x, y, z), site.write))
        return sorted(faults, key=lambda fault: (fault.line, fault.column))

    def __getstate__(self) -> tuple[object, dict[str, Any]]:
        # Leaves go first, so that pickle finds each node's children done and never recurses deeply.
        nodes = [node for function in self.unit.functions.values() for node in walk(function.body)]
        return nodes[::-1], self.__dict__

    def __setstate__(self, state: tuple[object, dict[str, Any]]) -> None:
        self.__dict__.update(state[1])
