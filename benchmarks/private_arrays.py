"""What zeroing costs where a private array is sized for the worst case, against plain pyopencl.

Run `python -m benchmarks.private_arrays`. Each kernel has `float window[1024]`, and writes the elements that it
uses before it reads them. Times are taken as in `benchmarks.kernels`.
"""

import argparse
import os
from dataclasses import dataclass

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import Case, least_times, on_pyopencl, on_webcl, same_device
from benchmarks.timing import Row

TARGET = 1.5
SOURCE = """
float spread(float *window, global const float *samples, int count) {{
    float most = 0;
    for (int j = 0; j < count; j++) window[j] = samples[j];
    for (int j = 0; j < count; j++) most = fmax(most, window[j] - window[count - 1 - j]);
    return most;
}}
kernel void widest(global float *out, global const float *samples, global const int *counts, int given) {{
    int id = get_global_id(0), count = {count};
    float window[1024], most = 0;
    {work}
    out[id] = most;
}}"""
IN_PLACE = """for (int j = 0; j < count; j++) window[j] = samples[id + j];
    for (int j = 0; j < count; j++) most = fmax(most, window[j] - window[count - 1 - j]);"""
LENT = "most = spread(window, samples + id, count);"
# For each row: where the count comes from, the work, and how many elements are used.
ROWS = {
    "5 used, by an argument": ("given", IN_PLACE, 5),
    "5 used, by a count in memory": ("counts[id]", IN_PLACE, 5),
    "5 used, by a clamped count": ("clamp(counts[id], 0, 1024)", IN_PLACE, 5),
    "5 used in a call, by an argument": ("given", LENT, 5),
    "5 used in a call, by memory": ("counts[id]", LENT, 5),
    "all used, by an argument": ("given", IN_PLACE, 1024),
    "all used, by a count in memory": ("counts[id]", IN_PLACE, 1024),
}


@dataclass
class WrittenCase(Case):
    """A case whose source is given, and is in no file."""

    text: str

    @property
    def source(self) -> str:
        return self.text


def make_case(count: str, work: str, used: int, gpu: bool) -> Case:
    items = (1 << 22 if gpu else 1 << 15) // (64 if used > 64 else 1)
    samples = np.random.default_rng(0).random(items + 1024, np.float32)
    arguments = [np.zeros(items, np.float32), samples, np.full(items, used, np.int32), np.int32(used)]
    return WrittenCase("widest", arguments, (items,), (64,), SOURCE.format(count=count, work=work))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="how long to time each kernel (default 1)")
    seconds = parser.parse_args().seconds
    os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "1")
    context = webcl.createContext()
    device = same_device(context.getInfo(webcl.CONTEXT_DEVICES)[0])
    print(f"{device.name.strip()}, driver {device.driver_version}")
    for what, shape in ROWS.items():
        case = make_case(*shape, gpu=bool(device.type & cl.device_type.GPU))
        (plain, expected), (safe, output) = on_pyopencl(cl.Context([device]), case), on_webcl(context, case)
        if not np.array_equal(output, expected):
            raise SystemExit(f"{what}: the outputs differ")
        plain_time, safe_time = least_times([plain, safe], seconds)
        print(Row(what, safe_time / 1e9, "pyopencl", plain_time / 1e9, TARGET), flush=True)


if __name__ == "__main__":
    main()
