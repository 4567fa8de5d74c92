"""What safety costs where launches keep changing, and where nothing has been compiled before.

Run `python -m benchmarks.changing`. A cold figure is the time from source text to the end of the last launch, in a
new process with empty caches. It is the least of several such runs, in which the two sides take turns.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import same_device
from benchmarks.timing import Row, interleaved

PASSES = (Path(__file__).parent / "passes.cl").read_text(encoding="utf-8")
TILE = 16
COLD_RUNS = 5
SUM = """kernel void sum(global float* totals, global const float* values, local float* part, uint n) {
    uint lane = get_local_id(0);
    part[lane] = get_global_id(0) < n ? values[get_global_id(0)] : 0;
    for (uint half_ = get_local_size(0) / 2; half_; half_ /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < half_) part[lane] += part[lane + half_];
    }
    if (lane == 0) totals[get_group_id(0)] = part[0];
}"""


class Work(NamedTuple):
    """Each launch is a kernel's name, its sizes, and the integers that follow the `arrays` among its arguments."""

    source: str
    arrays: list[np.ndarray]
    launches: list[tuple[str, tuple[int, ...], tuple[int, ...] | None, list[int]]]


def kernels_named(prefix: str) -> str:
    head, *kernels = re.split(r"(?=kernel void)", PASSES)
    return head + "".join(each for each in kernels if each.startswith(f"kernel void {prefix}"))


def wavefront(tiles: int = 64) -> Work:
    pitch = tiles * TILE + 1
    costs = np.random.default_rng(0).integers(0, 3, (2, pitch, pitch), np.int32)
    firsts = [max(0, diagonal - tiles + 1) for diagonal in range(2 * tiles - 1)]
    launches = [
        ("wavefront", (TILE * (diagonal - 2 * first + 1),), (TILE,), [pitch, diagonal, first])
        for diagonal, first in enumerate(firsts)
    ]
    return Work(kernels_named("wavefront"), list(costs), launches)


def lu(order: int = 512) -> Work:
    matrix = (np.random.default_rng(0).random((order, order)) + order * np.eye(order)).astype(np.float32)
    launches = []
    for at in range(0, order, TILE):
        launches.append(("lu_corner", (TILE,), (TILE,), [order, at]))
        if rest := order - at - TILE:
            launches.append(("lu_edges", (rest,), (TILE,), [order, at]))
            launches.append(("lu_rest", (rest, rest), (TILE, TILE), [order, at]))
    return Work(kernels_named("lu"), [matrix], launches)


def bitonic(bits: int = 18) -> Work:
    keys = np.random.default_rng(0).integers(0, 2**32, 1 << bits, np.uint32)
    steps = [[2 << stage, 1 << gap] for stage in range(bits) for gap in range(stage, -1, -1)]
    return Work(
        kernels_named("bitonic"), [keys], [("bitonic", (keys.size // 2,), (256,), each) for each in steps]
    )


def sixteen_kernels() -> Work:
    body = "int i = get_global_id(0); out[where[i]] = out[where[i]] * {} + i;"
    source = "".join(
        f"kernel void k{n}(global uint* out, global int* where) {{ {body.format(n + 2)} }}" for n in range(16)
    )
    arrays = [np.ones(4096, np.uint32), np.random.default_rng(0).permutation(4096).astype(np.int32)]
    return Work(source, arrays, [(f"k{n}", (4096,), (64,), []) for n in range(16)])


def ten_sizes() -> Work:
    source = "kernel void count(global int* out) { out[get_global_id(0)] += get_global_size(0); }"
    return Work(source, [np.zeros(2000, np.int32)], [("count", (n,), None, []) for n in range(1001, 1011)])


COLD = {
    "wavefront": (wavefront, 1.3),
    "LU": (lu, 1.3),
    "bitonic sort": (bitonic, 1.3),
    "16 kernels that keep a guard": (sixteen_kernels, 1.5),
    "ten new sizes": (ten_sizes, None),
}


def on_webcl(work: Work) -> float:
    context = webcl.createContext()
    queue = context.createCommandQueue()
    buffers = [context.createBuffer(webcl.MEM_READ_WRITE, each.nbytes, each) for each in work.arrays]
    start = time.perf_counter()
    program = context.createProgram(work.source)
    program.build()
    kernels = {each.getInfo(webcl.KERNEL_FUNCTION_NAME): each for each in program.createKernelsInProgram()}
    for name, size, local, numbers in work.launches:
        for index, value in enumerate([*buffers, *numbers]):
            kernels[name].setArg(index, value)
        queue.enqueueNDRangeKernel(kernels[name], len(size), None, size, local)
    queue.enqueueReadBuffer(buffers[0], True, 0, work.arrays[0].nbytes, work.arrays[0])
    return time.perf_counter() - start


def on_pyopencl(work: Work) -> float:
    context = cl.Context([same_device(webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)[0])])
    queue = cl.CommandQueue(context)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in work.arrays]
    start = time.perf_counter()
    kernels = {each.function_name: each for each in cl.Program(context, work.source).build().all_kernels()}
    for name, size, local, numbers in work.launches:
        kernels[name](queue, size, local, *buffers, *map(np.int32, numbers))
    cl.enqueue_copy(queue, work.arrays[0], buffers[0])
    return time.perf_counter() - start


def run_cold(side: str, name: str) -> tuple[float, str, int]:
    """The seconds, a digest of the result, and how many kernels PoCL compiled."""
    with tempfile.TemporaryDirectory() as cache:
        empty = {"XDG_CACHE_HOME": cache, "POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache}
        empty["PYTHONDONTWRITEBYTECODE"] = ""  # An installed package has its bytecode.
        command = [sys.executable, "-m", "benchmarks.changing", side, name]
        seconds, digest = subprocess.check_output(command, env=os.environ | empty, text=True).split()
        return float(seconds), digest, len(list(Path(cache).rglob("*.so")))


def cold_rows() -> Iterator[Row | str]:
    for name, (_, target) in COLD.items():
        runs = [[run_cold(side, name) for side in ("webcl", "pyopencl")] for _ in range(COLD_RUNS)]
        ours, theirs = map(min, zip(*runs, strict=True))
        assert ours[1] == theirs[1], f"{name}: the two sides disagree"
        yield Row(f"{name}, cold", ours[0], "plain pyopencl", theirs[0], target)
        if target is None and theirs[2]:
            yield f"  in {ours[2]} compilations, against {theirs[2]}"


def new_lengths() -> Row:
    """The host's time in `setArg` and the launch, with no length seen twice."""
    lengths = np.random.default_rng(0).permutation(np.arange(100, 20_100)).reshape(-1, 100).tolist()

    def launcher(root):
        context, batches = root.createContext(), iter(lengths)
        queue, program = context.createCommandQueue(), context.createProgram(SUM)
        program.build()
        kernel, ready = program.createKernel("sum"), []
        kernel.setArg(2, webcl.Uint32Array([4 * 64]))

        def prepare() -> None:
            queue.finish()
            if not ready:
                for n in next(batches):
                    sizes = (4 * -(-n // 64), 4 * n)
                    ready.append((n, *(context.createBuffer(webcl.MEM_READ_WRITE, size) for size in sizes)))

        def launch() -> None:
            while ready:
                n, totals, values = ready.pop()
                kernel.setArg(0, totals)
                kernel.setArg(1, values)
                kernel.setArg(3, n)
                queue.enqueueNDRangeKernel(kernel, 1, None, [n + -n % 64], [64])

        return prepare, launch

    native = type(webcl.WebCL)()
    native.enableExtension("WEBCL_native")
    (prepare, ours), (prepare_native, theirs) = launcher(webcl.WebCL), launcher(native)
    rounds = interleaved(
        [ours, theirs], len(lengths) - 2, lambda: (prepare(), prepare_native()), time.thread_time
    )
    safe, plain = (np.mean(each[1:]) / len(lengths[0]) for each in rounds)
    return Row("a new length at each launch", safe, "a native context", plain, 1.5)


def main() -> None:
    if len(sys.argv) == 3:
        work = COLD[sys.argv[2]][0]()
        seconds = (on_webcl if sys.argv[1] == "webcl" else on_pyopencl)(work)
        rounded = work.arrays[0].astype(np.float16) if work.arrays[0].dtype.kind == "f" else work.arrays[0]
        print(seconds, hashlib.sha256(rounded.tobytes()).hexdigest())
        return
    print(webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)[0].getInfo(webcl.DEVICE_NAME))
    print(new_lengths(), flush=True)
    for row in cold_rows():
        print(row, flush=True)


if __name__ == "__main__":
    main()
