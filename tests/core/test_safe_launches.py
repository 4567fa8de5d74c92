"""How launches are matched with variants, and what WEBCL_DEBUG reports."""

import threading
import warnings

import pytest

import webcl.strict as webcl
from webcl import _driver as driver
from webcl._kernels import safe_executable
from webcl.strict import Int32Array

SOURCE = """
void put(global int* p, int i) { p[i] = 1; }
kernel void mark(global int* a, int shift) { put(a, get_global_id(0) + shift); }
kernel void first(global int* a, int unused) { put(a, 0); }
kernel void fetch(global int* a, int from) {
    a[0] = a[from];
}
kernel void spread(global int* a, int n) { a[n] = 1; a[n + 1] = 1; a[n + 2] = 1; a[n + 3] = 1; }
"""


class Fenced:
    """A program, and a buffer of 4 ints with memory after it that no kernel may touch."""

    def __init__(self):
        self.context = webcl.createContext()
        self.queue = self.context.createCommandQueue()
        self.whole = self.context.createBuffer(webcl.MEM_READ_WRITE, 64)
        self.part = self.whole.createSubBuffer(webcl.MEM_READ_WRITE, 0, 16)
        self.program = self.context.createProgram(SOURCE)
        self.program.build()
        self.kernels = {}

    def launch(self, name, number, items=1, buffer=None, wait=None):
        kernel = self.kernels.get(name) or self.kernels.setdefault(name, self.program.createKernel(name))
        kernel.setArg(0, buffer or self.part)
        kernel.setArg(1, Int32Array([number]))
        self.queue.enqueueNDRangeKernel(kernel, 1, None, [items], None, wait)

    def marked(self):
        """The indices that are not zero. It clears them."""
        data = Int32Array(16)
        self.queue.enqueueReadBuffer(self.whole, True, 0, 64, data)
        self.queue.enqueueWriteBuffer(self.whole, True, 0, 64, Int32Array(16))
        return data.nonzero()[0].tolist()


@pytest.fixture
def builds(monkeypatch):
    """The texts that the driver is asked to build."""
    texts, build = [], driver.build
    monkeypatch.delenv("WEBCL_DEBUG", raising=False)
    monkeypatch.setattr(driver, "build", lambda *arguments: texts.append(arguments[2]) or build(*arguments))
    return texts


def test_a_proof_does_not_outlive_what_it_assumed(builds):
    fenced = Fenced()
    for shift, items, buffer, expected in [
        (0, 4, None, [0, 1, 2, 3]),
        (2, 4, None, [2, 3]),
        (0, 4, None, [0, 1, 2, 3]),
        (0, 6, None, [0, 1, 2, 3]),
        (0, 6, fenced.whole, [0, 1, 2, 3, 4, 5]),
        (0, 6, None, [0, 1, 2, 3]),
    ]:
        fenced.launch("mark", shift, items, buffer)
        assert fenced.marked() == expected


def test_the_callers_list_may_change_between_launches(builds):
    fenced, size = Fenced(), [2]
    fenced.launch("mark", 0)
    for _ in range(2):
        fenced.queue.enqueueNDRangeKernel(fenced.kernels["mark"], 1, None, size)
        size[0] = 8
    assert fenced.marked() == [0, 1, 2, 3]


def test_one_kernels_proof_does_not_unguard_a_function_for_another(builds):
    fenced = Fenced()
    fenced.launch("first", 0)
    fenced.launch("mark", 5)
    assert fenced.marked() == [0]


def test_a_held_launch_keeps_the_proof_of_its_own_arguments(builds):
    fenced = Fenced()
    gate = fenced.context.createUserEvent()
    fenced.launch("mark", 3, 2, wait=[gate])
    fenced.launch("mark", 8, 1, fenced.whole)
    gate.setStatus(webcl.COMPLETE)
    assert fenced.marked() == [3, 8]


def test_launches_within_bounds_need_no_second_build(builds):
    fenced = Fenced()
    for shift in range(12):
        fenced.launch("mark", shift, 4, fenced.whole)
    assert (len(builds), fenced.marked()) == (1, list(range(15)))


def test_variants_are_capped(builds, monkeypatch):
    monkeypatch.setattr(safe_executable, "MAX_VARIANTS", 1)
    fenced = Fenced()
    for n in range(-4, 5):
        fenced.launch("spread", n)
        assert fenced.marked() == [i for i in range(n, n + 4) if 0 <= i < 4]
    assert len(builds) <= 3  # The first, the one allowed, and the fully guarded one.


def test_debug_mode_warns_of_each_dropped_access(monkeypatch):
    monkeypatch.setenv("WEBCL_DEBUG", "1")
    fenced = Fenced()
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        fenced.launch("mark", 0, 4)
        fenced.queue.finish()
        assert seen == []
        fenced.launch("mark", 2, 3)
        fenced.launch("fetch", -1)
        assert fenced.marked() == [1, 2, 3]
        fenced.launch("fetch", 4)
        called = threading.Event()
        fenced.queue.finish(called.set)
        called.wait()
    assert [str(warning.message) for warning in seen] == [
        "kernel 'mark', line 2: out-of-bounds write to 'p' at index 4 was dropped (work-item (2, 0, 0))",
        "kernel 'fetch', line 6: out-of-bounds read of 'a' at index -1 gave zero (work-item (0, 0, 0))",
        "kernel 'fetch', line 6: out-of-bounds read of 'a' at index 4 gave zero (work-item (0, 0, 0))",
    ]
    assert (seen[0].category, seen[0].filename) == (RuntimeWarning, __file__)


def test_private_memory_cannot_overflow_the_stack():
    context = webcl.createContext()
    source = """kernel void k(global int* a, int n) {
        int room[WORDS];
        room[n] = 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_global_id(0)] = room[n] + room[n + 1];
    }"""
    program = context.createProgram(source)
    with pytest.raises(webcl.WebCLException, match=r"(?s)BUILD_PROGRAM_FAILURE.*private memory"):
        program.build(None, "-D WORDS=16777216")
    program.build(None, "-D WORDS=4096")
    kernel, result = program.createKernel("k"), Int32Array(8192)
    buffer, queue = (
        context.createBuffer(webcl.MEM_READ_WRITE, result.byteLength),
        context.createCommandQueue(),
    )
    kernel.setArg(0, buffer)
    kernel.setArg(1, Int32Array([4095]))
    queue.enqueueNDRangeKernel(kernel, 1, None, [result.length])
    queue.enqueueReadBuffer(buffer, True, 0, result.byteLength, result)
    assert set(result) == {7}
