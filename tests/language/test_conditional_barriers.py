"""After a barrier that a condition leads to, each work-item still takes its own way through branches and guards."""

import numpy as np
import pytest

from tests.language.public import build, run

ITEMS = 16
# Work-items with an odd key store 1, others below `n` store 2, and the rest nothing. `at` keeps its guards.
CHOICE = "if (keys[id] & 1) out[at] = 1; else if (id < n) out[at] = 2;"
RETURNS = "if (keys[id] & 1) { out[at] = 1; return; } if (id >= n) return; out[at] = 2;"
MEET = "barrier(CLK_GLOBAL_MEM_FENCE);"
SHAPES = {
    "branch": f"if (n > 0) {{ {MEET} {CHOICE} }}",
    "branch_then_more": f"if (n > 0) {{ {MEET} {CHOICE} }} keys[id] = 0;",
    "both_arms": f"if (n < 0) {{ {MEET} out[at] = 9; }} else {{ {MEET} {CHOICE} }}",
    "early_return": f"if (n < 0) return; {MEET} {CHOICE}",
    "late_returns": f"if (n < 0) return; {MEET} {RETURNS}",
    "returns_in_a_branch": f"if (n > 0) {{ {MEET} {RETURNS} }}",
    "before_a_break": f"for (int r = 0; r < n; r++) {{ {MEET} if (r == 2) {{ {CHOICE} break; }} }}",
    "case_of_a_switch": f"switch (n) {{ case 9: {MEET} {CHOICE} break; case 3: out[at] = 9; }}",
    "called": "keys[ITEMS] = n > 0 && choose(out, keys, id, at, n);",
    "after_a_loop": f"{MEET} if (n > 0) {{ for (int j = 0; j < 999; j++) at += keys[ITEMS] / (j + 1); {CHOICE} }}",
}
SOURCE = f"""#define ITEMS {ITEMS}
int choose(global int *out, global int *keys, int id, int at, int n) {{ {MEET} {CHOICE} return 0; }}
""" + "".join(
    f"""kernel void {name}(global int *out, global int *keys, int n) {{
        int id = get_global_id(0), at = id + keys[ITEMS];
        {body}
    }}\n"""
    for name, body in SHAPES.items()
)


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


@pytest.mark.parametrize("name", SHAPES)
def test_each_work_item_takes_its_own_way(program, name):
    keys = np.int32([*(id % 3 for id in range(ITEMS)), 0])
    expected = [1 if id % 3 == 1 else 2 if id < 9 else 0 for id in range(ITEMS)]
    out = np.zeros(ITEMS, np.int32)
    run(program, name, out, keys, 9, items=ITEMS, group=ITEMS)
    assert out.tolist() == expected
