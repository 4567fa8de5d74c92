"""The report buffer, through which a kernel tells the host what went wrong. It is an array of `uint`.

| Part | Has |
|---|---|
| table | A slot for each fault. A variant that only reports its guards needs nothing more, and the table zeroed |
| header | The words of `Header`, and then those of `Row` for each of the kernel's objects |
| extents | For each buffer and each kind of access, the first and last byte, kept in `STRIPES` copies |
| printed | What `printf` was given |
| shadow | Who last used each part of memory, and who is at which barrier. The host never reads it |

`shadow.py` lays it out for a launch, and `passes/probes.cl` is the kernel's side.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webcl._language.tree import Site

Words = NDArray[np.uint32]
Triple = tuple[int, int, int]

SLOTS = 256
#: A key that is never 0, the problem, the site, three global ids, an index in two halves, and four `details`.
SLOT_WORDS = 12
#: The table ends with a word that is set if a fault found no slot.
TABLE_WORDS = SLOTS * SLOT_WORDS + 1
REPORT_BYTES = 4 * TABLE_WORDS
#: Work-groups take turns at the copies of an extent, because a device does its atomics on one word one by one.
STRIPES = 32
STRIPE_WORDS = 8


class Problem(IntEnum):
    """What `Fault.index` and `Fault.details` hold depends on it."""

    #: The element.
    BOUNDS = 0
    #: The byte; the alignment.
    MISALIGNED = 1
    #: The byte; the object.
    READ_ONLY = 2
    WRITE_ONLY = 3
    #: The byte; the object, the other work-item's number and mark, and the bits of `Clash`.
    RACE = 4
    #: No index; the other work-item's number.
    DIVERGENCE = 5
    DIVISION = 6
    #: The image's channel type.
    CHANNEL_TYPE = 7


class Clash(IntEnum):
    """The first bit of each part of a race's last detail. The kind of the access that found it is at bit 0."""

    OTHER_KIND = 3
    BETWEEN_GROUPS = 6
    BOTH_WRITE = 7


class Header(IntEnum):
    """The host sets those up to `PRINT_END`, and the kernel the rest. A place is a number of words."""

    #: Three words each.
    OFFSET = 0
    SIZE = 3
    MARK_BITS = 6
    #: The bits of a tag that are not its count of barriers.
    TAG_BITS = 7
    HAS_BARRIERS = 8
    #: How many work-items have numbers that fit in a tag.
    ITEMS = 9
    #: The place of two words for each of `ARRIVAL_ITEMS` work-items.
    ARRIVALS = 10
    ARRIVAL_ITEMS = 11
    PRINT_START = 12
    PRINT_END = 13
    PRINTED = 14
    UNPRINTED = 15
    TOO_MANY_BARRIERS = 16
    #: Three words.
    GROUP_SIZE = 17
    ROWS = 20


class Row(IntEnum):
    #: The kinds of access that its memFlags rule out.
    FORBIDDEN = 0
    #: The place of its extents, if it is a buffer.
    EXTENTS = 1
    #: The kinds of access that its shadow has room for, or 0 if it has none.
    KINDS = 2
    GRAIN_BITS = 3
    SHADOW = 4
    #: For local memory: the words of one group's shadow, and how many groups have one.
    GROUP_WORDS = 5
    GROUPS = 6
    WORDS = 7


class Fault(NamedTuple):
    """The first of its kind at a site, in one launch."""

    problem: Problem
    site: int
    at: Site
    work_item: Triple
    index: int  # type: ignore[assignment]
    details: tuple[int, ...]


def faults_in(words: Words, sites: dict[int, Site]) -> list[Fault]:
    """Those in the table, in the order of the source."""
    table = words[: SLOTS * SLOT_WORDS].reshape(SLOTS, SLOT_WORDS)
    faults = [
        Fault(Problem(problem), site, sites[site], (x, y, z), _signed(high << 32 | low), tuple(details))
        for _, problem, site, x, y, z, low, high, *details in table[table[:, 0] != 0].tolist()
    ]
    return sorted(faults, key=lambda fault: (fault.at.file, fault.at.line, fault.at.column, fault.problem))


def _signed(number: int) -> int:
    return number - (number >> 63 << 64)
