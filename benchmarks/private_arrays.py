"""What zeroing costs where a private array is sized for the worst case, against plain pyopencl.

Run `python -m benchmarks.private_arrays`. Each kernel has `float window[1024]`, and writes the elements that it
uses before it reads them. Times are taken as in `benchmarks.kernels`.
"""

import numpy as np

from benchmarks.kernels import Case
from benchmarks.written import WrittenCase, compare_all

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


def make_case(count: str, work: str, used: int, gpu: bool) -> Case:
    items = (1 << 22 if gpu else 1 << 15) // (64 if used > 64 else 1)
    samples = np.random.default_rng(0).random(items + 1024, np.float32)
    arguments = [np.zeros(items, np.float32), samples, np.full(items, used, np.int32), np.int32(used)]
    return WrittenCase("widest", arguments, (items,), (64,), SOURCE.format(count=count, work=work))


def main() -> None:
    compare_all(__doc__, TARGET, lambda gpu: {what: make_case(*shape, gpu) for what, shape in ROWS.items()})


if __name__ == "__main__":
    main()
