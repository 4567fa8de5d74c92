"""The passes: each takes a tree and gives another, and leaves the first as it was.

Together they turn a tree that means what `tree` says into one that means the same as plain OpenCL C, which is
all that the writer knows. They run for each variant, on just the functions that it needs.
"""

from collections.abc import Iterator
from itertools import takewhile

from webcl._language.passes.arithmetic import DefineArithmetic
from webcl._language.passes.barriers import AvoidLoopBarriers, KeepLoopExits
from webcl._language.passes.bounds import GuardAccesses
from webcl._language.passes.constant_arguments import KeepDimensionsConstant, KeepSamplersConstant
from webcl._language.passes.group_size import RequireGroupSize
from webcl._language.passes.hidden import DeclareHiddenArguments, DropUnusedSizes
from webcl._language.passes.ids import NarrowIds
from webcl._language.passes.inlining import InlineFunctions
from webcl._language.passes.joins import JoinBranches
from webcl._language.passes.lazy_zeroing import ZeroLazily
from webcl._language.passes.masking import MaskBranches
from webcl._language.passes.merged_pointers import HideMergedPointers, OffsetLocalVariables
from webcl._language.passes.nested_loops import ShieldNestedLoops
from webcl._language.passes.order import FixEvaluationOrder
from webcl._language.passes.padding import PadBranches
from webcl._language.passes.pointers import LowerPointers
from webcl._language.passes.prints import RecordPrints
from webcl._language.passes.private_addresses import OffsetAddressedVariables, ReturnThroughPointers
from webcl._language.passes.probes import ConnectProbes
from webcl._language.passes.ranges import SubstituteRange
from webcl._language.passes.relaxed_math import InlineRelaxedMath
from webcl._language.passes.report import ReportFaults
from webcl._language.passes.rewriting import Pass, Variant
from webcl._language.passes.rolling import KeepLoopsRolled
from webcl._language.passes.selection import select_kernel
from webcl._language.passes.splitting import SplitLoops
from webcl._language.passes.statements import MakeStatements
from webcl._language.passes.stop_entry import StopAtEntry
from webcl._language.passes.stop_loops import StopLoops
from webcl._language.passes.unaligned_barriers import UnalignBarriers
from webcl._language.passes.unrolling import LimitUnrolling
from webcl._language.passes.watch_accesses import WatchAccesses
from webcl._language.passes.watch_barriers import WatchBarriers
from webcl._language.passes.watch_operations import WatchChannelTypes, WatchDivisions
from webcl._language.passes.zeroing import ZeroMemory
from webcl._language.tree import Unit

__all__ = ["Variant", "lower", "mask"]


def lower(unit: Unit, variant: Variant, kernel: str | None = None) -> Unit:
    """The tree to print for a variant of a whole program, or of one kernel."""
    if kernel is not None:
        unit = select_kernel(unit, kernel)
    for each in pipeline(variant):
        unit = each(unit, variant).run()
    return unit


def mask(unit: Unit, variant: Variant) -> Unit:
    """The tree as it is once it has its masks, and before it has its guards."""
    for each in (*takewhile(lambda each: each is not MaskBranches, pipeline(variant)), MaskBranches):
        unit = each(unit, variant).run()
    return unit


def pipeline(variant: Variant) -> Iterator[type[Pass]]:
    """The passes, in order. Up to `FixEvaluationOrder`, the analyses of `proof` hold for the tree."""
    target, faults = variant.target, variant.target.faults
    if not (target.gpu or variant.features.rolled):
        yield LimitUnrolling
    if faults.aligns_barriers:
        yield UnalignBarriers
    if target.debugging:
        yield WatchBarriers
    yield FixEvaluationOrder
    if target.debugging:
        yield from (RecordPrints, WatchDivisions, WatchChannelTypes)
    yield DeclareHiddenArguments
    yield ZeroLazily
    yield ZeroMemory
    # The zeroing of local memory ends in a barrier, so these come after it.
    if faults.copies_barrier_tails:
        yield ShieldNestedLoops
    if not target.gpu:
        yield KeepLoopExits
    elif not target.debugging:
        yield SplitLoops
    if variant.features.range:
        yield SubstituteRange
    if variant.features.stop:
        yield StopLoops
    if not target.gpu:
        yield MaskBranches
    if faults.adds_loop_barriers:
        yield AvoidLoopBarriers
    if variant.features.stop:
        yield StopAtEntry
    if variant.features.rolled:
        yield KeepLoopsRolled
    if faults.needs_constant_samplers:
        yield KeepSamplersConstant
    if faults.needs_constant_dimensions:
        yield KeepDimensionsConstant
    if faults.needs_inlining:
        yield InlineFunctions
    if faults.confuses_merged_pointers:
        yield HideMergedPointers
    if target.inlines_math:
        yield InlineRelaxedMath
    yield DefineArithmetic
    yield GuardAccesses
    if variant.features.report:
        yield ReportFaults
    if target.debugging:
        yield from (WatchAccesses, ConnectProbes)
    if faults.sign_extends_ids:
        yield NarrowIds
    if variant.features.group:
        yield RequireGroupSize
    if faults.copies_barrier_tails:
        yield from (PadBranches, JoinBranches)
    yield LowerPointers
    if faults.copies_barrier_tails:
        yield from (ReturnThroughPointers, OffsetAddressedVariables)
    if faults.confuses_merged_pointers:
        yield OffsetLocalVariables
    yield MakeStatements
    if variant.features.lean:
        yield DropUnusedSizes
