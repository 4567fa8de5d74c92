"""What masks cost in a kernel whose groups might split at a barrier, against plain pyopencl.

Run `python -m benchmarks.masks`. Each kernel starts by returning if its id is past a count that it reads from
memory. None is, so the plain driver gets it right too. Times are taken as in `benchmarks.kernels`.
"""

import numpy as np

from benchmarks.kernels import Case
from benchmarks.written import WrittenCase, compare_all

TARGET = 2
SOURCE = """#pragma OPENCL FP_CONTRACT OFF
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
kernel void masked(global float *out, global const float *in, global const int *count) {{
    local float tile[64];
    int id = get_global_id(0), me = get_local_id(0);
    float sum = 0;
    if (id >= *count) return;
    {}
    out[id] = sum;
}}"""
ROWS = {
    "stencil": "tile[me] = in[id]; MEET; sum = tile[(me + 63) & 63] + tile[me] + tile[(me + 1) & 63];",
    "reduction": """tile[me] = in[id]; MEET;
        for (int step = 32; step; step /= 2) { if (me < step) tile[me] += tile[me + step]; MEET; }
        sum = tile[0];""",
    "n-body step": """for (int first = 0; first < 256; first += 64) {
            tile[me] = in[first + me]; MEET;
            for (int j = 0; j < 64; j++) { float d = tile[j] - in[id]; sum += d / (d * d + 1); }
            MEET;
        }""",
}


def make_cases(gpu: bool) -> dict[str, Case]:
    items = 1 << (24 if gpu else 18)
    arguments = [
        np.zeros(items, np.float32),
        np.random.default_rng(0).random(items, np.float32),
        np.int32([items]),
    ]
    return {
        what: WrittenCase("masked", arguments, (items,), (64,), SOURCE.format(work))
        for what, work in ROWS.items()
    }


if __name__ == "__main__":
    compare_all(__doc__, TARGET, make_cases)
