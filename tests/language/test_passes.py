"""The text that the passes and the writer make of a program.

Each snapshot is the expected text of a variant of the `.cl` file beside it. After a deliberate change, run
these tests with UPDATE_SNAPSHOTS=1, and read the difference.
"""

import os
import pickle
from pathlib import Path

import pytest

from tests.language import harness
from webcl._faults import CompilerFaults
from webcl._language import Features, Target, hidden_arguments, translate

FOLDER = Path(__file__).parent / "snapshots"
# For each file and variant: the target, whether every site is proved, and the features.
SNAPSHOTS = {
    "gather.guarded": (Target(), False, Features()),
    "gather.proved": (Target(), True, Features()),
    "gather.gpu": (Target(gpu=True), False, Features()),
    "gather.reporting": (Target(), False, Features(report=True)),
    "loops.stoppable": (Target(), False, Features(stop=True, range=True)),
    "loops.gpu": (Target(gpu=True), False, Features(stop=True)),
    "pointers.guarded": (Target(), False, Features()),
    "window.guarded": (Target(), False, Features()),
    "barriers.joined": (Target(faults=CompilerFaults(copies_barrier_tails=True)), True, Features()),
    "barriers.steered": (Target(faults=CompilerFaults(adds_loop_barriers=True)), True, Features()),
    "split.masked": (Target(), False, Features()),
}
TWO_KERNELS = """
constant int first_table[2] = {1, 2}, second_table[2] = {3, 4};
int shared_helper(int i) { return i + 1; }
int first_helper(int i) { return first_table[shared_helper(i)]; }
kernel void first(global int *a, int n, local int *l) { a[n] = first_helper(l[n]); }
kernel void second(global int *a) { a[1] = second_table[shared_helper(*a)]; }"""


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_snapshot(name):
    target, proved, features = SNAPSHOTS[name]
    program = translate((FOLDER / name).with_suffix(".cl").read_text(), target)
    text = program.source(frozenset(program.sites if proved else ()), features=features)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (FOLDER / f"{name}.c").write_text(text)
    assert text == (FOLDER / f"{name}.c").read_text()


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_making_a_variant_leaves_the_program_as_it_was(name):
    target, _, features = SNAPSHOTS[name]
    program = translate((FOLDER / name).with_suffix(".cl").read_text(), target)
    before = pickle.dumps(program)
    program.source(features=features)
    assert pickle.dumps(program) == before


def test_a_variant_of_one_kernel_has_only_what_that_uses():
    program = translate(TWO_KERNELS, harness.device_target())
    text = program.source(kernel="second")
    assert "first" not in text
    data = harness.ints(0, 0)
    harness.launch(harness.build(text), "second", [data])
    assert data.tolist() == [0, 4]


def test_only_a_kernels_own_sites_change_its_text():
    program = translate(TWO_KERNELS, Target())
    guarded = program.source(kernel="first")
    changing = {
        site for site in program.sites if program.source(frozenset([site]), kernel="first") != guarded
    }
    assert changing == program.sites_of("first") != program.sites.keys()


@pytest.mark.parametrize("report", [False, True])
def test_a_kernel_takes_the_hidden_arguments_that_are_described(report):
    program, features = translate(TWO_KERNELS, harness.device_target()), Features(report=report)
    hidden = hidden_arguments(program.kernels["first"].parameters, features)
    assert hidden == [(3, "size", 0), (4, "size", 2), (5, "report", None)][: 2 + report]
    (kernel,) = harness.build(program.source(kernel="first", features=features)).all_kernels()
    assert kernel.num_args == 3 + len(hidden)


@pytest.mark.parametrize(("count", "may_split"), [("n", False), ("get_local_id(0)", True), ("a[0]", True)])
def test_only_a_kernel_that_may_split_its_group_gets_unaligned_barriers(count, may_split):
    source = f"kernel void k(global int *a, int n) {{ for (int i = 0; i < {count}; i++) barrier(0); }}"
    program = translate(source, Target(gpu=True, faults=CompilerFaults(aligns_barriers=True)))
    assert ("barrier.sync" in program.source(features=Features(stop=True))) == may_split
