"""What the compiler needs to know about a device and its driver."""

from dataclasses import dataclass

from webcl._faults import CompilerFaults

NO_FAULTS = CompilerFaults()


@dataclass(frozen=True)
class Target:
    """A device. Nothing from `gpu` on changes what a kernel may compute."""

    address_bits: int = 64
    little_endian: bool = True
    #: The OpenCL names of the extensions that are both supported and enabled.
    extensions: frozenset[str] = frozenset()
    #: WEBCL_DEBUG: `printf` is allowed, and every variant checks for races and the like.
    debugging: bool = False
    #: Whether a group's work-items run side by side. Otherwise they take turns from barrier to barrier.
    gpu: bool = False
    faults: CompilerFaults = NO_FAULTS
    #: The driver's `sin` and the like are slow calls, and the build's options allow rougher ones.
    inlines_math: bool = False
