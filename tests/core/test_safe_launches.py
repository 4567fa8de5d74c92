"""How launches are matched with variants, and what WEBCL_DEBUG reports."""

import re
import threading
import warnings

import pytest

import webcl.strict as webcl
from webcl import _driver as driver
from webcl._kernels import tiers
from webcl._language.proof import Prover
from webcl.strict import Int32Array

PRICE = tiers.PRICE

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
    """The texts that the driver is asked to build, when every launch has earned its own variant."""
    monkeypatch.setattr(tiers, "PRICE", 0)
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


def test_launches_within_bounds_share_a_variant(builds):
    fenced = Fenced()
    for shift in range(12):
        fenced.launch("mark", shift, 4, fenced.whole)
    assert (len(builds), fenced.marked()) == (2, list(range(15)))


def test_variants_are_capped(builds, monkeypatch):
    monkeypatch.setattr(tiers, "MAX_VARIANTS", 1)
    fenced = Fenced()
    for n in range(-4, 5):
        fenced.launch("spread", n)
        assert fenced.marked() == [i for i in range(n, n + 4) if 0 <= i < 4]
    assert len(builds) == 2  # The fully guarded one, and the one allowed.


def test_short_launches_need_no_second_build(builds, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", PRICE)
    fenced = Fenced()
    for shift in range(-50, 50):
        for name in ("mark", "fetch", "spread"):
            fenced.launch(name, shift, 1 + shift % 3)
    assert (len(builds), fenced.marked()[-1]) == (1, 3)


@pytest.mark.parametrize("repeats_exactly", [True, False])
def test_work_earns_a_variant_of_that_kernel_alone(builds, monkeypatch, repeats_exactly):
    monkeypatch.setattr(tiers, "PRICE", 2e-3)
    fenced, launches = Fenced(), 0
    large, mark = fenced.context.createBuffer(webcl.MEM_READ_WRITE, 4100), fenced.program.createKernel("mark")
    mark.setArg(0, large)
    while len(builds) == 1 and launches < 20_000:
        launches += 1
        mark.setArg(1, Int32Array([0 if repeats_exactly else launches % 2]))
        fenced.queue.enqueueNDRangeKernel(mark, 1, None, [1024], [16])
    assert 1 < launches < 20_000
    assert ("void mark(" in builds[1], "void fetch(" in builds[1]) == (True, False)


def test_launches_that_no_proof_covers_are_seldom_analysed(monkeypatch):
    proofs, prove = [], Prover.prove
    monkeypatch.setattr(Prover, "prove", lambda *arguments: proofs.append(arguments) or prove(*arguments))
    monkeypatch.setattr(tiers.time, "monotonic", lambda: 0.0)
    fenced = Fenced()
    for items in range(1, 300):
        fenced.launch("mark", 0, items, fenced.context.createBuffer(webcl.MEM_READ_WRITE, 4 * items))
    assert len(proofs) < 5


def test_a_kernel_that_cannot_tell_its_groups_gets_one_size_of_them(monkeypatch):
    groups, launch, fenced = set(), driver.launch, Fenced()
    if not fenced.queue._state.device.facts.compiles_each_group_size:
        pytest.skip("there is no PoCL CPU device")
    monkeypatch.setattr(driver, "launch", lambda *arguments: groups.add(arguments[3]) or launch(*arguments))
    for items in range(1, 16):
        fenced.launch("mark", 1, items, fenced.whole)
        assert fenced.marked() == list(range(1, items + 1))
    assert len(groups) == 1 and None not in groups


def test_the_advised_group_runs_though_a_variant_cannot_take_it(builds, monkeypatch):
    fenced, asked, launch = Fenced(), driver.work_group_info, driver.launch
    fenced.kernels["mark"] = mark = fenced.program.createKernel("mark")
    advised, programs = mark.getWorkGroupInfo(None, webcl.KERNEL_WORK_GROUP_SIZE), []
    shares = iter([1, 2])  # The first variant is asked first.
    monkeypatch.setattr(driver, "work_group_info", lambda *arguments: asked(*arguments) // next(shares))
    monkeypatch.setattr(driver, "launch", lambda *all: programs.append(all[1].num_args) or launch(*all))
    mark.setArg(0, fenced.context.createBuffer(webcl.MEM_READ_WRITE, 4 * advised))
    mark.setArg(1, Int32Array([0]))
    for local in (advised, advised // 2):
        fenced.queue.enqueueNDRangeKernel(mark, 1, None, [advised], [local])
    guarded, proved = programs  # The guarded variant takes more hidden arguments.
    assert guarded > proved


@pytest.mark.parametrize("price", [0, 1e30], ids=["proved", "guarded"])
def test_a_group_beyond_the_advised_gets_a_variant_that_is_built_for_it(builds, monkeypatch, price):
    monkeypatch.setattr(tiers, "PRICE", price)
    monkeypatch.setattr(driver, "work_group_info", lambda *arguments: 4)
    fenced = Fenced()
    mark = fenced.program.createKernel("mark")
    mark.setArg(0, fenced.whole)
    mark.setArg(1, Int32Array([0]))
    for local in (8, 16, 8, 4):
        fenced.queue.enqueueNDRangeKernel(mark, 1, None, [16], [local])
        assert fenced.marked() == list(range(16))
    assert re.findall(r"reqd_work_group_size\((\d+), 1, 1\)", "".join(builds)) == ["8", "16"]


def test_a_variant_that_the_driver_refuses_is_done_without(builds, monkeypatch):
    fenced, build = Fenced(), driver.build
    monkeypatch.setattr(
        driver, "build", lambda context, device, _, options: build(context, device, "?", options)
    )
    for shift in (0, 0, 1):
        fenced.launch("mark", shift, 2)
    assert (fenced.marked(), len(builds)) == ([0, 1, 2], 2)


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
