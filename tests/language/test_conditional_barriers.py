"""Round a barrier that a condition leads to, each work-item still takes its own way through branches and guards."""

import numpy as np
import pytest

from tests.language.public import build, run
from webcl._kernels import tiers

ITEMS = 16
# Work-items with an odd key store 1, others below `n` store 2, and the rest nothing. `at` keeps its guards.
CHOICE = "if (keys[id] & 1) out[at] = 1; else if (id < n) out[at] = 2;"
RETURNS = "if (keys[id] & 1) { out[at] = 1; return; } if (id >= n) return; out[at] = 2;"
# This one leaves a brace open, for a jump.
ODD, EVEN = "if (keys[id] & 1) { out[at] = 1;", "if (id < n) out[at] = 2;"
MEET = "barrier(CLK_GLOBAL_MEM_FENCE);"
LOOP = "for (int j = 0; j < 999; j++) at += keys[ITEMS] / (j + 1);"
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
    "return_past_more": f"if (n > 0) {{ {MEET} {ODD} return; }} }} {EVEN}",
    "return_past_more_after_a_loop": f"{MEET} if (n > 0) {{ {LOOP} {ODD} return; }} }} {EVEN}",
    "return_from_deep_down": f"if (n > 0) {{ if (n > 1) {{ {MEET} {ODD} return; }} }} keys[id] = 0; }} {EVEN}",
    "return_beside_a_barrier": f"if (n > 0) {{ {MEET} if (n < 2) {MEET} else {ODD} return; }} keys[id] = 0; }} {EVEN}",
    "continue_past_more": f"for (int r = 8; r < n; r++) {{ if (keys[1]) {{ {MEET} {ODD} continue; }} }} {EVEN} }}",
    "break_from_a_case": f"switch (n) {{ case 9: {MEET} {ODD} break; }} {EVEN} break; case 3: {MEET} }}",
    "return_from_a_case": f"switch (n) {{ case 9: {MEET} {ODD} return; }} break; case 3: {MEET} }} {EVEN}",
    "value_returned_past_more": "int value = pick(keys, id, n); if (value) out[at] = value;",
    "after_a_loop": f"{MEET} if (n > 0) {{ {LOOP} {CHOICE} }}",
}


def kernels(shapes):
    return "".join(
        f"""kernel void {name}(global int *out, global int *keys, int n) {{
            int id = get_global_id(0), at = id + keys[ITEMS];
            {body}
        }}\n"""
        for name, body in shapes.items()
    )


def build_with(function, shapes):
    return build(f"#define ITEMS {ITEMS}\n{function}\n{kernels(shapes)}")


@pytest.fixture(scope="module")
def program():
    heading = "int choose(global int *out, global int *keys, int id, int at, int n)"
    pick = f"""int pick(global int *keys, int id, int n) {{
        if (n > 0) {{ {MEET} if (keys[id] & 1) return 1; }}
        if (id < n) return 2;
    }}"""
    return build_with(f"{heading} {{ {MEET} {CHOICE} return 0; }} {pick}", SHAPES)


@pytest.mark.parametrize("name", SHAPES)
def test_each_work_item_takes_its_own_way(program, name):
    keys = np.int32([*(id % 3 for id in range(ITEMS)), 0])
    expected = [1 if id % 3 == 1 else 2 if id < 9 else 0 for id in range(ITEMS)]
    out = np.zeros(ITEMS, np.int32)
    run(program, name, out, keys, 9, items=ITEMS, group=ITEMS)
    assert out.tolist() == expected


# No condition here changes from round to round. So all are worked out before the loop, and only a branch is left.
ADD = f"if (id < 9) {{ out[at] += 1; out[at + ITEMS] += 1; }} {MEET} if (keys[id] > 7) out[at] = 0;"
OTHERS = "keys[1] == 1"
EACH = "for (int r = 0; r < n; r++)"
ROUNDS = {
    "in_a_branch": f"{EACH} {{ {MEET} if ({OTHERS}) {{ {ADD} {MEET} }} }}",
    "in_the_other_arm": f"{EACH} {{ {MEET} if (!({OTHERS})) keys[2]++; else {{ {ADD} {MEET} }} }}",
    "after_a_break": f"for (int r = 0;; r++) {{ {MEET} if (r == n) break; {ADD} {MEET} }}",
    "after_a_continue": f"for (int r = 0; r <= n; r++) {{ {MEET} if (r == keys[1]) continue; {ADD} {MEET} }}",
    "after_a_return": f"for (int r = 0;; r++) {{ {MEET} if (r == n) return; {ADD} {MEET} }}",
    "first_in_a_loop": f"int r = 0; while (1) {{ {ADD} {MEET} if (++r == n * keys[1]) break; }}",
    "first_in_a_case": f"{EACH} {{ {MEET} switch (keys[1]) {{ case 1: {ADD} {MEET} break; case 5: keys[2]++; }} }}",
    "first_in_a_function": f"{EACH} {{ {MEET} keys[3] = {OTHERS} && add(out, keys, id, at); }}",
    "between_barriers": f"if ({OTHERS}) {EACH} {{ {MEET} {ADD} {MEET} }}",
    "before_a_loop": f"{EACH} {{ {MEET} if (r < 99 * n) {{ {ADD} {LOOP} }} }}",
}


@pytest.fixture(scope="module")
def rounds():
    return build_with(
        f"int add(global int *out, global int *keys, int id, int at) {{ {ADD} {MEET} return 0; }}", ROUNDS
    )


@pytest.mark.parametrize("name", ROUNDS)
def test_a_branch_on_the_way_to_a_barrier_is_each_work_items_own(rounds, name):
    keys = np.int32([*(id % 3 for id in range(ITEMS)), 0])
    out = np.zeros(2 * ITEMS, np.int32)
    run(rounds, name, out, keys, 5, items=ITEMS, group=ITEMS)
    assert out.tolist() == 2 * [5 if id < 9 else 0 for id in range(ITEMS)]


# It is short, so it never looks at the stop flag.
INNER = "for (int j = 0; j < keys[1] % 3u + 4; j++) { if (id) out[at] += keys[ITEMS + 1]; else out[at]++; }"
RAGGED = {
    "by_a_break": f"{MEET} for (int r = 0; r < 3; r++) {{ {INNER} if (r == keys[id]) break; }}",
    "by_a_return": f"{MEET} for (int r = 0; r < 3; r++) {{ {INNER} if (r == keys[id]) return; }}",
    "by_its_condition": f"{MEET} int r = 0; do {{ {INNER} }} while (r++ < keys[id]);",
    "round_a_call": f"{MEET} int r = 0; do inner(out, keys, id, at, n); while (r++ < keys[id]);",
    "before_the_barrier": f"int r = 0; do {{ {INNER} }} while (r++ < keys[id]); {MEET}",
}


@pytest.mark.parametrize("name", RAGGED)
def test_work_items_leave_a_loop_round_another_in_their_own_time(name):
    inner = f"void inner(global int *out, global int *keys, int id, int at, int n) {{ {INNER} }}"
    keys, out = np.int32([*(id % 3 for id in range(ITEMS)), 0, 1]), np.zeros(ITEMS, np.int32)
    run(build_with(inner, {name: RAGGED[name]}), name, out, keys, 5, items=ITEMS, group=ITEMS)
    assert out.tolist() == [5 * (1 + id % 3) for id in range(ITEMS)]


# The whole group reaches every barrier in these. Plain PoCL 3 still takes it along the first work-item's way.
LAST_JUMPS = {
    "out_of_a_last_trip": f"for (int r = 8; r < n; r++) {{ {MEET} if (id >= 4) return; out[id] = 1; }}",
    "break_in_a_last_trip": f"for (int r = 8; r < n; r++) {{ {MEET} if (id >= 4) break; out[id] = 1; }}",
    "before_the_next_case": f"switch (n) {{ case 9: {MEET} if (id >= 4) return; out[id] = 1; case 3: keys[id] = 1; }}",
    "past_the_next_case": f"switch (n) {{ case 9: {MEET} if (id >= 4) return; case 3: out[id] = 1; }} keys[id] = 0;",
}


@pytest.mark.parametrize("price", [0, tiers.PRICE])
@pytest.mark.parametrize("name", LAST_JUMPS)
def test_some_work_items_jump_after_the_last_barrier(name, price, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", price)
    out, keys = np.zeros((2, ITEMS), np.int32)
    run(build_with("", {name: LAST_JUMPS[name]}), name, out, keys, 9, items=ITEMS, group=ITEMS)
    assert out.tolist() == [1] * 4 + [0] * (ITEMS - 4)
