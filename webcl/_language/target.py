"""What the compiler needs to know about a device and its driver."""

from dataclasses import dataclass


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
    #: The driver cannot link a work-item function whose dimension is not a constant.
    needs_constant_dimensions: bool = False
    #: The driver adds barriers to the loops of a kernel that has one, and aborts on many that are in a branch.
    adds_loop_barriers: bool = False
    #: The driver copies the code after a conditional barrier for each edge to it, and then takes one for all.
    copies_barrier_tails: bool = False
    #: The driver crashes if its optimiser merges two calls that name different declared samplers.
    needs_constant_samplers: bool = False
    #: The driver garbles the 3-vector that a function returns, if it vectorises a call without inlining it.
    needs_inlining: bool = False
    #: The driver resumes every work-item of a group after the barrier that the last one reached.
    resumes_strays: bool = False
    #: The attribute of a kernel that keeps the driver from running its work-items in vectors.
    scalar_attribute: str = ""
    #: The driver takes a global offset of 2^31 or more to be negative, and so the ids that come from it.
    sign_extends_ids: bool = False
    #: The driver takes PTX, and its device has a barrier that does not hang when a warp is split.
    has_unaligned_barriers: bool = False
    #: The driver's `sin` and the like are slow calls, and the build's options allow rougher ones.
    inlines_math: bool = False
