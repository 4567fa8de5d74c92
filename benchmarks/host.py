"""What driving a device costs: `import webcl`, with safe kernels, against pyopencl on the same device.

Run `python -m benchmarks.host`. The two sides take turns, their outputs are compared, and each figure is the
median of its rounds. PoCL is run without worker threads (POCL_DEVICES=basic), whose wake-ups would drown
the cost of a call. Transfers and frames are measured on a GPU only.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

os.environ.setdefault("POCL_DEVICES", "basic")

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import same_device
from benchmarks.timing import Row, Step, medians
from webcl import WebCL

AXPY = "kernel void axpy(global float* y, global float* x, float a) { int i = get_global_id(0); y[i] = a * x[i]; }"
SILK = Path(__file__).parent.parent / "examples" / "shadertoy" / "kernels" / "silk.cl"
BATCH = range(100)
ROUNDS = 200
MANY = 100_000

START_WEBCL = f"""
import webcl
context = webcl.createContext()
queue, result = context.createCommandQueue(), webcl.Float32Array([3])
program = context.createProgram({AXPY!r})
program.build()
kernel, buffer = program.createKernel("axpy"), context.createBuffer(webcl.MEM_READ_WRITE, 4, result)
for index, value in enumerate([buffer, buffer, 2.0]):
    kernel.setArg(index, value)
queue.enqueueNDRangeKernel(kernel, 1, None, [1])
queue.enqueueReadBuffer(buffer, True, 0, 4, result)
assert result[0] == 6
"""
START_PYOPENCL = f"""
import sys, numpy as np, pyopencl as cl
context = cl.Context([next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() == sys.argv[1])])
queue, result = cl.CommandQueue(context), np.array([3], np.float32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=result)
cl.Program(context, {AXPY!r}).build().axpy(queue, (1,), None, buffer, buffer, np.float32(2))
cl.enqueue_copy(queue, result, buffer)
assert result[0] == 6
"""


class Sides:
    """A context and a queue of each library, on webcl's default device."""

    def __init__(self) -> None:
        self.context = webcl.createContext()
        self.queue = self.context.createCommandQueue()
        self.device = self.context.getInfo(WebCL.CONTEXT_DEVICES)[0]
        self.name = self.device.getInfo(WebCL.DEVICE_NAME)
        self.cl_context = cl.Context([same_device(self.device)])
        self.cl_queue = cl.CommandQueue(self.cl_context)

    def buffers(self, data: np.ndarray) -> tuple[webcl.WebCLBuffer, cl.Buffer]:
        ours = self.context.createBuffer(WebCL.MEM_READ_WRITE, data.nbytes, data)
        return ours, cl.Buffer(self.cl_context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)

    def kernels(self, source: str, name: str) -> tuple[webcl.WebCLKernel, cl.Kernel]:
        program = self.context.createProgram(source)
        program.build()
        return program.createKernel(name), cl.Kernel(cl.Program(self.cl_context, source).build(), name)

    def finish(self) -> None:
        self.queue.finish()
        self.cl_queue.finish()

    def compare(self, ours: webcl.WebCLBuffer, theirs: cl.Buffer, expected: np.ndarray) -> None:
        results = np.zeros((2, *expected.shape), expected.dtype)
        self.queue.enqueueReadBuffer(ours, True, 0, expected.nbytes, results[0])
        cl.enqueue_copy(self.cl_queue, results[1], theirs)
        assert (results == expected).all(), "the two sides disagree"


def launches(sides: Sides) -> Iterator[Row]:
    data = np.arange(64, dtype=np.float32)
    (x, cl_x), (y, cl_y) = sides.buffers(data), sides.buffers(data)
    (kernel, plain), (_, typed) = sides.kernels(AXPY, "axpy"), sides.kernels(AXPY, "axpy")
    typed.set_scalar_arg_dtypes([None, None, np.float32])
    queue, cl_queue = sides.queue, sides.cl_queue

    def set_and_launch(wrap=None) -> None:
        for n in BATCH:
            kernel.setArg(0, y)
            kernel.setArg(1, x)
            kernel.setArg(2, wrap([n * 0.5]) if wrap else n * 0.5)
            queue.enqueueNDRangeKernel(kernel, 1, None, (64,))

    def call(cl_kernel: cl.Kernel, wrap=None) -> None:
        for n in BATCH:
            cl_kernel(cl_queue, (64,), None, cl_y, cl_x, wrap(n * 0.5) if wrap else n * 0.5)

    def launch() -> None:
        for _ in BATCH:
            queue.enqueueNDRangeKernel(kernel, 1, None, (64,))

    def launch_with_event() -> None:
        for _ in BATCH:
            queue.enqueueNDRangeKernel(kernel, 1, None, (64,), None, None, webcl.WebCLEvent())

    def cl_launch() -> None:
        for _ in BATCH:
            cl.enqueue_nd_range_kernel(cl_queue, typed, (64,), None)

    steps = [set_and_launch, partial(set_and_launch, webcl.Float32Array), partial(call, plain, np.float32)]
    steps += [partial(call, typed), launch, launch_with_event, cl_launch]
    number, array, usual, declared, ours, with_event, theirs = (
        t / len(BATCH) for t in medians(steps, ROUNDS, sides.finish)
    )
    sides.compare(y, cl_y, data * BATCH[-1] * 0.5)
    yield Row("set 3 arguments and launch", number, "kernel(...)", usual, 0.4)
    yield Row("  with the float in a Float32Array", array, "kernel(...)", usual, 0.4)
    yield Row("set 3 arguments and launch", number, "set_scalar_arg_dtypes", declared, 1.6)
    yield Row("launch alone", ours, "enqueue_nd_range_kernel", theirs, 1.75)
    yield Row("launch with a new event", with_event, "webcl's launch alone", ours, 3)
    yield from under_load(sides, kernel, set_and_launch, partial(call, plain, np.float32))


def under_load(
    sides: Sides, kernel: webcl.WebCLKernel, set_and_launch: Step, yardstick: Step
) -> Iterator[Row]:
    """The same calls with very many objects alive, and very many commands waiting.

    Before and after cannot take turns, so each takes turns with pyopencl, which cancels the machine's drift.
    """
    unit = medians([yardstick], 30)[0] / len(BATCH)

    def cost() -> float:
        ours, theirs = medians([set_and_launch, yardstick], 30, sides.cl_queue.finish)
        return unit * ours / theirs

    few = cost()
    alive = [sides.context.createBuffer(WebCL.MEM_READ_WRITE, 4) for _ in range(MANY)]
    yield Row(f"  among {len(alive):,} buffers", cost(), "webcl with few", few, None)
    del alive
    gate = sides.context.createUserEvent()
    sides.queue.enqueueWaitForEvents([gate])
    few = cost()
    for _ in range(MANY):
        sides.queue.enqueueNDRangeKernel(kernel, 1, None, (64,))
    yield Row(f"  behind {MANY:,} waiting commands", cost(), "webcl behind few", few, None)
    gate.setStatus(WebCL.COMPLETE)
    sides.finish()


def transfers(
    sides: Sides, what: str, arrays: list[np.ndarray], targets: tuple[float, float], repeat: int, rounds: int
):
    """Blocking writes and reads. `arrays` holds ours, then pyopencl's."""
    (host, cl_host), size = arrays, arrays[0].nbytes
    expected = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    host[:], cl_host[:] = expected, expected
    buffer, cl_buffer = sides.buffers(np.zeros(size, np.uint8))

    def ours(method) -> None:
        for _ in range(repeat):
            method(buffer, True, 0, size, host)

    def theirs(target, source) -> None:
        for _ in range(repeat):
            cl.enqueue_copy(sides.cl_queue, target, source)

    write = medians(
        [partial(ours, sides.queue.enqueueWriteBuffer), partial(theirs, cl_buffer, cl_host)], rounds
    )
    sides.compare(buffer, cl_buffer, expected)
    host[:], cl_host[:] = 0, 0
    read = medians(
        [partial(ours, sides.queue.enqueueReadBuffer), partial(theirs, cl_host, cl_buffer)], rounds
    )
    assert np.array_equal(host, expected) and np.array_equal(cl_host, expected), "the two sides disagree"
    against = "enqueue_copy" + (", pinned" if cl_host.base is not None else "")
    for verb, times, target in zip(("write", "read"), (write, read), targets, strict=True):
        yield Row(f"{verb} {what}", times[0] / repeat, against, times[1] / repeat, target)


def large_transfers(sides: Sides) -> Iterator[Row]:
    size = 256 << 20
    ordinary, cl_ordinary = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    pinned = sides.context.createPinnedArray(webcl.Uint8Array, size)
    cl_memory = cl.Buffer(sides.cl_context, cl.mem_flags.ALLOC_HOST_PTR, size)
    both_ways = cl.map_flags.READ | cl.map_flags.WRITE
    cl_pinned, _ = cl.enqueue_map_buffer(sides.cl_queue, cl_memory, both_ways, 0, size, np.uint8)
    yield from transfers(sides, "256 MiB", [ordinary, cl_ordinary], (1 / 2, 1 / 1.4), 1, 15)
    yield from transfers(sides, "256 MiB, pinned", [pinned, cl_ordinary], (1 / 4, 1 / 4), 1, 15)
    yield from transfers(sides, "256 MiB, pinned", [pinned, cl_pinned], (1 / 0.9, 1 / 0.9), 1, 15)


def frames(sides: Sides) -> Iterator[Row]:
    size = width, height = (1920, 1080)
    kernel, cl_kernel = sides.kernels(SILK.read_text(encoding="utf-8-sig"), "compute")
    image = sides.context.createImage(WebCL.MEM_WRITE_ONLY, {"width": width, "height": height})
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    cl_image = cl.create_image(sides.cl_context, cl.mem_flags.WRITE_ONLY, rgba, size)
    ordinary, cl_pixels = np.zeros((2, width * height * 4), np.uint8)
    pinned = sides.context.createPinnedArray(webcl.Uint8Array, ordinary.size)

    def frame(pixels: np.ndarray) -> None:
        kernel.setArg(0, image)
        kernel.setArg(1, 1.5)
        sides.queue.enqueueNDRangeKernel(kernel, 2, None, size)
        sides.queue.enqueueReadImage(image, True, (0, 0), size, 0, pixels)

    def cl_frame() -> None:
        cl_kernel(sides.cl_queue, size, None, cl_image, np.float32(1.5))
        cl.enqueue_copy(sides.cl_queue, cl_pixels, cl_image, origin=(0, 0), region=size)

    *ours, theirs = medians([partial(frame, ordinary), partial(frame, pinned), cl_frame], ROUNDS)
    assert np.array_equal(ordinary, pinned) and np.abs(ordinary - cl_pixels.astype(int)).mean() < 0.01
    yield Row("1080p frame", ours[0], "plain pyopencl", theirs, 0.7)
    yield Row("1080p frame, into a pinned array", ours[1], "plain pyopencl", theirs, 0.7)


def start_up(sides: Sides) -> Iterator[Row]:
    commands = [[sys.executable, "-c", program, sides.name] for program in (START_WEBCL, START_PYOPENCL)]
    warm = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    if subprocess.run(commands[1], env=warm, capture_output=True).returncode:
        print("import, build and first launch: plain pyopencl cannot build a kernel on this device")
        return
    ours, theirs = medians(
        [partial(subprocess.run, command, env=warm, check=True) for command in commands], 9
    )
    yield Row("import, build and first launch", ours, "the same in pyopencl", theirs, 1.25)


def rows(sides: Sides) -> Iterator[Row]:
    yield from launches(sides)
    small = [np.zeros(4096, np.uint8), np.zeros(4096, np.uint8)]
    yield from transfers(sides, "4 KiB", small, (1.0, 1.0), len(BATCH), ROUNDS)
    if sides.device.getInfo(WebCL.DEVICE_TYPE) & WebCL.DEVICE_TYPE_GPU:
        yield from large_transfers(sides)
        yield from frames(sides)
    yield from start_up(sides)


def main() -> None:
    sides = Sides()
    print(f"{sides.name}, pyopencl {cl.VERSION_TEXT}, Python {sys.version.split()[0]}; ratios are of times")
    for row in rows(sides):
        print(row, flush=True)


if __name__ == "__main__":
    main()
