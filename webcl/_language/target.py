"""What the front end needs to know about a device."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """`extensions` holds the OpenCL names of those that are both supported and enabled.

    `gpu` chooses between two forms of a checked read that differ only in speed. `pocl7` adds text without
    which that driver fails on ordinary kernels.
    """

    address_bits: int = 64
    little_endian: bool = True
    extensions: frozenset[str] = frozenset()
    gpu: bool = False
    pocl7: bool = False
