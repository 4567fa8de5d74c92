"""A pointer into a row has the bounds of the whole variable or buffer, however it is spelt."""

import numpy as np
import pytest

from tests.language.public import build, run

# Each reads `step` elements on from the start of the second row.
SPELLINGS = [
    "(&ROWS[1][0])[step]",
    "*(&ROWS[1][0] + step)",
    "*(ROWS[1] + step)",
    "*(ROWS[one] - -step)",
    "*&ROWS[1][step]",
    "(ROWS[1] + 0)[step]",
    "((SPACE int *)ROWS[1])[step]",
    "(*(ROWS + 1) + step)[0]",
    "vload2(0, ROWS[1] + step).x",
]
SPACES = {"own": "private", "shared": "local", "fixed": "constant", "given": "global"}
READS = " ".join(f"*out++ = {spelling};" for spelling in SPELLINGS)
SOURCE = f"""
constant int fixed[3][5] = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
kernel void k(global int *out, global int (*given)[5], int step, int one) {{
    int own[3][5];
    local int shared[3][5];
    for (int i = 0; i < 15; i++) own[i / 5][i % 5] = shared[i / 5][i % 5] = i + 1;
    {" ".join(READS.replace("ROWS", rows).replace("SPACE", space) for rows, space in SPACES.items())}
    *out = own[1][step];
}}"""


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


@pytest.mark.parametrize(("step", "expected"), [(-6, 0), (-5, 1), (-1, 5), (2, 8), (8, 14), (10, 0)])
def test_every_spelling_reads_the_same(program, step, expected):
    out = np.full(4 * len(SPELLINGS) + 1, -1, np.int32)
    run(program, "k", out, np.arange(1, 16, dtype=np.int32), step, 1)
    assert out[:-1].tolist() == [expected] * (len(out) - 1)
    assert out[-1] == (0 if step < 0 else expected), "a subscript on the row itself may not be negative"
