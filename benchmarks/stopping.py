"""How long `queue.abort()` takes to stop each kind of long kernel, beside how long the kernel would have run.

Run `python -m benchmarks.stopping`. Each launch is first sized to end by itself in a few seconds.
"""

import time
from pathlib import Path

import webcl

SOURCE = (Path(__file__).parent / "long.cl").read_text(encoding="utf-8")
GROUP = 64
SECONDS = 3


def main() -> None:
    context = webcl.createContext()
    queue, program = context.createCommandQueue(), context.createProgram(SOURCE)
    device = context.getInfo(webcl.CONTEXT_DEVICES)[0]
    items = 2048 * device.getInfo(webcl.DEVICE_MAX_COMPUTE_UNITS)
    program.build()
    print(f"{device.getInfo(webcl.DEVICE_NAME)}\n{'kernel':18}{'whole run, ms':>16}{'abort, ms':>12}")

    def launch(kernel: webcl.WebCLKernel, length: int, event: webcl.WebCLEvent | None = None) -> None:
        wide = kernel.getInfo(webcl.KERNEL_FUNCTION_NAME) == "wide"
        kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 16))
        kernel.setArg(1, length)
        size = [1 << 20, length] if wide else [items, 1]
        queue.enqueueNDRangeKernel(kernel, 2, None, size, [GROUP, 1], None, event)
        queue.flush()

    def run_time(kernel: webcl.WebCLKernel, length: int) -> float:
        start = time.perf_counter()
        launch(kernel, length)
        queue.finish()
        return time.perf_counter() - start

    for kernel in program.createKernelsInProgram():
        length = 1
        while (seconds := run_time(kernel, length)) < 0.1 or (seconds := run_time(kernel, length)) < 0.1:
            length *= 2
        length, times = int(length * SECONDS / seconds), []
        for _ in range(4):
            launch(kernel, length, event := webcl.WebCLEvent())
            time.sleep(0.3)
            start = time.perf_counter()
            queue.abort()
            times.append(time.perf_counter() - start)
            assert event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS) < 0, "it had already ended"
        # The first may have waited for the driver to compile the kernel.
        name = kernel.getInfo(webcl.KERNEL_FUNCTION_NAME)
        print(f"{name:18}{1e3 * SECONDS:16.0f}{1e3 * max(times[1:]):12.1f}", flush=True)


if __name__ == "__main__":
    main()
