"""The faults of drivers' compilers: the driver layer knows who has them, and the compiler how to steer round them."""

from typing import NamedTuple


class CompilerFaults(NamedTuple):
    #: It cannot link, or gets wrong, a work-item function whose dimension is not a constant.
    needs_constant_dimensions: bool = False
    #: It adds barriers to the loops of a kernel that has one, and aborts on many that are in a branch.
    adds_loop_barriers: bool = False
    #: It copies the code after a conditional barrier for each edge to it, and then takes one for all.
    copies_barrier_tails: bool = False
    #: It crashes if its optimiser merges two calls that name different declared samplers.
    needs_constant_samplers: bool = False
    #: It garbles the 3-vector that a function returns, if it vectorises a call without inlining it.
    needs_inlining: bool = False
    #: It gives one work-item's or group's variable to another, once a pointer may lead to either of two.
    confuses_merged_pointers: bool = False
    #: It crashes on some nested loops, if it can tell from the inner one's exit whether the outer goes on.
    needs_hidden_exits: bool = False
    #: It takes a global offset of 2^31 or more to be negative, and so the ids that come from it.
    sign_extends_ids: bool = False
    #: Its barrier can hang when a warp is split. It takes PTX, which on this device has one that does not.
    aligns_barriers: bool = False
