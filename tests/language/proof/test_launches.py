"""Whole kernels, and runs of launches: what steers a proof, what is cached and what it may cost."""

from pathlib import Path

import numpy as np
import pytest

from tests.language.proof.launches import Subject
from webcl._language.proof import cache, interpreter
from webcl._language.proof.cache import ProofCache

BENCHMARKS = Path(__file__).parents[3] / "benchmarks" / "cl"
# The facts with buffers of exactly the size needed, the global size, the local size and what stays guarded.
TYPICAL = {
    "saxpy": ((4000, 4000, 4000, None, 1000), (1024,), (64,), []),
    "matmul": ((9216, 9216, 9216, 48), (48, 48), (16, 16), []),
    "stencil": ((2400, 2400, 30, 20), (32, 32), (8, 8), []),
    "nbody": ((2048, 2048, 128), (128,), None, []),
    "histogram": ((1024, 5000, 5000), (512,), (64,), []),
    "mandelbrot": ((2048, 32, 16, 256), (32, 16), None, []),
    "sparse": ((256, 260, 4000, 4000, 256), (64,), None, ["columns", "values", "vector"]),
}
COUNTER = "kernel void k(global char* a, int n, float time) { a[get_global_id(0) + n] = time; }"


@pytest.fixture
def analyses(monkeypatch):
    """The boxes analysed by the provers made during a test."""
    boxes = []

    def analyse(plan, box, stopping):
        boxes.append(box)
        return interpreter.analyse(plan, box, stopping)

    monkeypatch.setattr("webcl._language.proof.analyse", analyse)
    return boxes


@pytest.mark.parametrize("name", TYPICAL)
def test_typical_kernel(name):
    facts, size, group, guarded = TYPICAL[name]
    kernel = Subject((BENCHMARKS / f"{name}.cl").read_text(encoding="utf-8"), name)
    assert sorted(kernel.unproved(facts, size=size, group=group)) == guarded


def test_tiled_product_that_steps_two_offsets():
    kernel = Subject("""kernel void k(global float* a, global float* b, int n) {
        int x = get_local_id(0), y = get_local_id(1);
        int first = n * 16 * get_group_id(1), last = first + n - 1;
        for (int i = first, j = 16 * get_group_id(0); i <= last; i += 16, j += 16 * n) {
            a[i + n * y + x] = b[j + n * y + x];
            barrier(CLK_LOCAL_MEM_FENCE);
        } }""")
    launch = {"size": (64, 64), "group": (16, 16)}
    assert kernel.unproved((16384, 16384, 64), **launch) == []
    assert sorted(kernel.unproved((16383, 16383, 64), **launch)) == ["a", "b"]


def test_only_integers_that_can_reach_a_site_steer():
    kernel = Subject("""
        int pass(int x) { return x; }
        kernel void k(global int* a, int index, int limit, int divisor, int stored, int mode, float time) {
            int i = get_global_id(0);
            if (i < limit) a[i + pass(index) + (int)time] = (stored + 1) / divisor;
            if (mode) a[0] = 1;
        }""")
    assert kernel.prover.steering == {1, 2, 3}


def test_numpy_integers_are_taken_at_their_value():
    assert Subject(COUNTER).unproved((np.uint32(100), np.int32(2**31 - 1), None)) == ["a"]


@pytest.mark.parametrize("values", [range(-50, 5000), range(5000, -50, -1), range(0, 50_000, 16)], ids=str)
def test_counter_is_analysed_rarely_and_exactly(analyses, values):
    kernel = Subject(COUNTER)
    results = {n: kernel.prove((4064, n, None)) for n in values}
    assert {n for n in values if results[n] == kernel.prover.sites} == {n for n in values if 0 <= n <= 4000}
    assert len(set(results.values())) == 2
    assert len(analyses) < 100


def test_growing_range_is_analysed_rarely(analyses):
    kernel = Subject(COUNTER)
    assert not any(kernel.unproved((10**6, 0, None), size=(size,)) for size in range(16, 50_000, 16))
    assert len(analyses) < 20


def test_sizes_that_grow_together_stay_proved():
    kernel = Subject(COUNTER)
    assert not any(kernel.unproved((size, 0, None), size=(size,), group=None) for size in range(1, 300))
    assert kernel.unproved((298, 0, None), size=(299,), group=None) == ["a"]


def test_endless_misses_take_bounded_memory():
    proofs = ProofCache(lambda box: frozenset() if any(each.step for each in box) else frozenset({1}))
    for argument in range(2 * cache.MAX_POINTS):
        assert proofs.learn((0, 0, 0, 64, 1, 1, 0, 0, 0, 1, argument)) == {1}
    assert len(proofs._points) == cache.MAX_POINTS
    assert len(proofs._regions) == cache.MAX_BOXES


def chain_of_calls(depth, calls):
    functions = [f"void f{i + 1}(global char* a) {{ {f'f{i}(a); ' * calls} }}" for i in range(depth)]
    last = f"kernel void k(global char* a) {{ f{depth}(a); }}"
    return Subject("\n".join(["void f0(global char* a) { a[0] = 0; }", *functions, last]))


def test_nothing_is_proved_once_the_steps_run_out(monkeypatch):
    monkeypatch.setattr(interpreter, "STEP_BUDGET", 1000)
    assert chain_of_calls(3, calls=2).unproved((1,)) == []
    assert chain_of_calls(10, calls=2).unproved((1,)) == ["a"]


def test_deep_nesting_is_no_error():
    loops = "".join(f"for (int i{d} = 0; i{d} < 2; i{d}++)" for d in range(30))
    kernel = Subject(f"kernel void k(global char* a) {{ {loops} a[i0 + i29] = 0; }}")
    assert kernel.unproved((2,)) == ["a"]
