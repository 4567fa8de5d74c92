"""What safety costs: seven kernels through webcl, against the same source on plain pyopencl.

Run `python -m benchmarks.kernels [FILE.cl ...]`. Times are the device's own, from profiling events. The two
sides are launched in turn on the same inputs and the least time of each is kept, since noise only adds.
The files, by default the repository's, are those on which the front end is timed.
"""

import argparse
import os
import statistics
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl

import webcl
from webcl._language import Rejected, Target, translate

SOURCES = Path(__file__).parent / "cl"
MIN_ROUNDS = 10
# The length of a vector, the order of a matrix, the side of a grid, and the numbers of bodies and sparse rows.
CPU_SIZES = (1 << 16, 96, 256, 384, 1 << 11)
GPU_SIZES = (1 << 25, 2048, 4096, 1 << 15, 1 << 20)

# Runs a kernel once, and gives the nanoseconds it took.
Launch = Callable[[], int]


@dataclass
class Case:
    """A launch of the kernel `name`. Its first argument is its output."""

    name: str
    arguments: list[np.ndarray | np.generic]
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]

    @property
    def source(self) -> str:
        return (SOURCES / f"{self.name}.cl").read_text(encoding="utf-8-sig")


def make_cases(gpu: bool) -> list[Case]:
    """The launches: large enough to fill a GPU, or small enough to stay in a CPU's cache."""
    rng = np.random.default_rng(0)
    length, order, side, bodies, rows = GPU_SIZES if gpu else CPU_SIZES
    picture = side if gpu else side // 4

    def floats(*shape: int) -> np.ndarray:
        return rng.random(shape, np.float32)

    def zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
        return np.zeros(shape, dtype)

    i32 = np.int32
    starts = np.concatenate([[0], np.cumsum(rng.integers(8, 25, rows))]).astype(i32)
    entries = int(starts[-1])
    vectors = [zeros(length), floats(length), floats(length), np.float32(2), i32(length)]
    matrices = [zeros(order, order), floats(order, order), floats(order, order), i32(order)]
    grid = [zeros(side, side), floats(side, side), i32(side), i32(side)]
    samples = [zeros(256, dtype=np.uint32), rng.integers(0, 256, length, np.uint8), np.uint32(length)]
    plane = [zeros(picture, picture, dtype=i32), i32(picture), i32(picture), i32(256)]
    sparse = [zeros(rows), starts, rng.integers(0, rows, entries, i32), floats(entries), floats(rows)]
    return [
        Case("saxpy", vectors, (length,), (256,)),
        Case("matmul", matrices, (order, order), (16, 16)),
        Case("stencil", grid, (side, side), (64, 4)),
        Case("nbody", [zeros(bodies, 4), floats(bodies, 4), i32(bodies)], (bodies,), (64,)),
        Case("histogram", samples, (length // 64,), (256,)),
        Case("mandelbrot", plane, (picture, picture), (16, 16)),
        Case("sparse", sparse, (rows,), (64,)),
    ]


def time_on_webcl(queue: webcl.WebCLCommandQueue, kernel: webcl.WebCLKernel, size, group) -> int:
    """The device's time for one launch, in nanoseconds."""
    with webcl.WebCLEvent() as event:
        queue.enqueueNDRangeKernel(kernel, len(size), None, size, group, None, event)
        queue.finish()
        start = event.getProfilingInfo(webcl.PROFILING_COMMAND_START)
        return event.getProfilingInfo(webcl.PROFILING_COMMAND_END) - start


def time_on_pyopencl(queue: cl.CommandQueue, kernel: cl.Kernel, size, group, *arguments) -> int:
    event = kernel(queue, size, group, *arguments)
    queue.finish()
    return event.profile.end - event.profile.start


def on_webcl(context: webcl.WebCLContext, case: Case) -> tuple[Launch, np.ndarray]:
    """Prepare a case through the public API. Also gives the output of one launch."""
    queue = context.createCommandQueue(None, webcl.QUEUE_PROFILING_ENABLE)
    program = context.createProgram(case.source)
    program.build()
    kernel = program.createKernel(case.name)
    values = [
        context.createBuffer(webcl.MEM_READ_WRITE, value.nbytes, value) if value.ndim else np.array([value])
        for value in case.arguments
    ]
    for position, value in enumerate(values):
        kernel.setArg(position, value)
    launch = partial(time_on_webcl, queue, kernel, case.global_size, case.local_size)
    launch()
    output = np.empty_like(case.arguments[0])
    queue.enqueueReadBuffer(values[0], True, 0, output.nbytes, output)
    return launch, output


def on_pyopencl(context: cl.Context, case: Case) -> tuple[Launch, np.ndarray]:
    """Prepare a case with no checks at all. Also gives the output of one launch."""
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    kernel = cl.Kernel(cl.Program(context, case.source).build(), case.name)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    values = [cl.Buffer(context, flags, hostbuf=value) if value.ndim else value for value in case.arguments]
    launch = partial(time_on_pyopencl, queue, kernel, case.global_size, case.local_size, *values)
    launch()
    output = np.empty_like(case.arguments[0])
    cl.enqueue_copy(queue, output, values[0])
    return launch, output


def same_device(device: webcl.WebCLDevice) -> cl.Device:
    """Find webcl's device among pyopencl's."""
    wanted = (device.getInfo(webcl.DEVICE_NAME), device.getInfo(webcl.DRIVER_VERSION))
    for platform in cl.get_platforms():
        with suppress(cl.Error):
            for candidate in platform.get_devices():
                if (candidate.name.strip(), candidate.driver_version.strip()) == wanted:
                    return candidate
    raise SystemExit(f"pyopencl does not list {wanted[0]}")


def least_times(launches: list[Launch], seconds: float) -> list[int]:
    """Take turns at the launches for a while, in alternating order, and give the least time of each."""
    times: dict[Launch, list[int]] = {launch: [] for launch in launches}
    deadline = time.monotonic() + seconds
    rounds = 0
    while rounds < MIN_ROUNDS or time.monotonic() < deadline:
        for launch in launches[:: 1 if rounds % 2 else -1]:
            times[launch].append(launch())
        rounds += 1
    return [min(times[launch]) for launch in launches]


def compare_kernels(seconds: float) -> None:
    """Print a row for each kernel, and the geometric mean of the ratios."""
    context = webcl.createContext()
    device = same_device(context.getInfo(webcl.CONTEXT_DEVICES)[0])
    plain_context = cl.Context([device])
    print(f"{device.name.strip()}, driver {device.driver_version}")
    print(f"{'kernel':12}{'pyopencl µs':>14}{'webcl µs':>14}{'ratio':>8}")
    ratios = []
    for case in make_cases(gpu=bool(device.type & cl.device_type.GPU)):
        (plain, expected), (safe, output) = on_pyopencl(plain_context, case), on_webcl(context, case)
        # The compilers may fuse a multiply and an add differently, which moves a few points of a fractal.
        agreeing = np.isclose(output, expected, rtol=1e-3, atol=1e-3).mean()
        if agreeing < (0.99 if case.name == "mandelbrot" else 1):
            raise SystemExit(f"{case.name}: only {agreeing:.2%} of the outputs agree")
        plain_time, safe_time = least_times([plain, safe], seconds)
        ratios.append(safe_time / plain_time)
        print(f"{case.name:12}{plain_time / 1e3:14.1f}{safe_time / 1e3:14.1f}{ratios[-1]:8.2f}", flush=True)
    print(f"{'geometric mean':40}{statistics.geometric_mean(ratios):8.2f}")


def time_front_end(files: list[Path]) -> None:
    """Print the processor time from source text to checked text, each file's best of three."""
    times = []
    for file in files:
        source = file.read_text(encoding="utf-8-sig", errors="replace")
        try:
            times.append(
                min(timeit.repeat(partial(front_end, source), timer=time.process_time, number=1, repeat=3))
            )
        except Rejected:
            print(f"{file} is not valid WebCL C on its own, and is left out")
    if times:
        median, most = 1e3 * statistics.median(times), 1e3 * max(times)
        print(f"front end, {len(times)} files: median {median:.1f} ms, most {most:.1f} ms")


def front_end(source: str) -> str:
    """Everything that a build does before the driver's compiler runs."""
    return translate(source, Target()).source()


def main() -> None:
    root = Path(__file__).parent.parent
    own_files = sorted([*SOURCES.glob("*.cl"), *(root / "examples").rglob("*.cl")])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=own_files, metavar="FILE.cl")
    parser.add_argument("--seconds", type=float, default=2, help="how long to time each kernel (default 2)")
    options = parser.parse_args()
    # With more of PoCL's workers, a short launch mostly measures how fast they wake.
    os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "1")
    compare_kernels(options.seconds)
    time_front_end(options.files)


if __name__ == "__main__":
    main()
