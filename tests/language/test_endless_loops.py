"""A loop that could be endless, but is not, changes nothing for the work-items that never enter it."""

import numpy as np
import pytest

from tests.language import harness
from tests.language.public import build, run

ITEMS, ELEMENTS, CANARY = 32, 5, -77
# Each ends at once here. The first five would spin if a guard failed, and the rest if the data differed.
LOOPS = {
    "retry": "do cells[slot] = 3; while (cells[slot] != 3);",
    "lock": "while (atomic_or(&cells[slot], 1) == 0);",
    "chase": "while (slot != 1) slot = keys[slot];",
    "stride": "for (int j = 0; j < 4; j += keys[slot]) cells[j] = j;",
    "called": "settle(cells, slot);",
    "forever": "if (slot == 9) for (;;);",
    "invariant": "while (slot == 9) cells[0] = 1;",
    "narrow": "if (slot == 9) for (uchar j = 0; j < 300; j++) cells[0] = j;",
}
SOURCE = """
void settle(volatile local int *cells, int slot) { while (true) { cells[slot] = 2; if (cells[slot]) break; } }
""" + "".join(
    f"""
kernel void {name}(global int *out, global const int *keys, int count) {{
    volatile local int cells[8];
    for (int i = get_local_id(0); i < count; i += get_local_size(0)) {{
        int slot = keys[i];
        {loop}
        out[i] = i;
    }}
    barrier(CLK_LOCAL_MEM_FENCE);
}}"""
    for name, loop in LOOPS.items()
)


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


@pytest.fixture(scope="module")
def unstoppable():
    return harness.Guarded(SOURCE)


@pytest.mark.parametrize("name", LOOPS)
def test_idle_work_items_stay_out_of_the_loop(program, name):
    out = np.full(ITEMS, CANARY, np.int32)
    run(program, name, out, np.ones(ITEMS, np.int32), ELEMENTS, items=ITEMS, group=ITEMS)
    assert out.tolist() == [*range(ELEMENTS), *[CANARY] * (ITEMS - ELEMENTS)]


@pytest.mark.parametrize("name", LOOPS)
def test_and_in_a_variant_that_has_no_stop_flag_to_give_the_loop_an_exit(unstoppable, name):
    out = np.full(ITEMS, CANARY, np.int32)
    unstoppable.run(name, out, np.ones(ITEMS, np.int32), ELEMENTS, items=ITEMS, group=ITEMS)
    assert out.tolist() == [*range(ELEMENTS), *[CANARY] * (ITEMS - ELEMENTS)]
