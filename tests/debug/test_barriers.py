"""A barrier that only part of a group reaches."""

import numpy as np
import pytest

from tests.language import harness, public

MEET = "barrier(CLK_LOCAL_MEM_FENCE);"
# In each, the barrier that is missed is the one on the second line.
DIVERGENT = {
    "first_goes": f"if (l < n)\n{MEET}",
    "first_stays": f"if (l >= n)\n{MEET}",
    "early_return": f"if (l >= n) return; a[l] = 1;\n{MEET} a[l]++;",
    "ragged_loop": f"for (int i = l; i < 8 + n; i += 8)\n{MEET}",
    "left_early": f"for (int i = 0; i < n; i++) {{ if (i == l) break;\n{MEET} }} {MEET}",
    "past_a_return": f"do {{ if (l < n) break; return; }} while (0); a[l] = 1;\n{MEET} a[l]++;",
    "a_case": f"switch (l) {{ case 1: a[l] = 1; break; default:\n{MEET} }}",
}
SOUND = {
    "same_for_all": f"if (l < 8 * n) {MEET} for (int i = l; i < 16; i += 8) {MEET}",
    "never_reached": f"if (l < n) {{ if (n < 0) {MEET} a[l] = 1; }}",
    "continued": f"for (int i = 0; i < n; i++) {{ {MEET} if (l > i) continue; a[l]++; }}",
    "returns_last": f"for (int i = 0;; i++) {{ {MEET} if (i == n) {{ if (l) return; a[0] = 1; return; }} }}",
    "from_memory": f"do {{ {MEET} }} while (a[8]); switch (a[9]) {{ case 0: {MEET} case 1: a[l] = 1; }}",
}


def launch(rig, body, prelude="", n=3, items=8):
    program = rig.build(f"{prelude}kernel void k(global int *a, int n) {{ int l = get_local_id(0); {body} }}")
    return rig.run(program, "k", np.zeros(2 * items, np.int32), n, items=items, group=items)


@pytest.mark.parametrize("name", DIVERGENT)
def test_divergent(rig, name):
    findings = launch(rig, DIVERGENT[name])
    assert findings
    assert all("line 2: only part of a work-group reaches this barrier" in each for each in findings)


@pytest.mark.parametrize("name", ["first_goes", "first_stays", "early_return"])
@pytest.mark.parametrize("n", [1, 16, 40, 63])
def test_divergent_in_a_group_of_several_vectors(rig, name, n):
    (finding,) = launch(rig, DIVERGENT[name], n=n, items=64)
    assert "line 2: only part of a work-group reaches this barrier" in finding


@pytest.mark.parametrize("body", ["a[l] = l < n && meet();", "a[l] = l < n ? 2 : meet();"])
def test_in_a_function_that_an_expression_may_skip(rig, body):
    (finding,) = launch(rig, body, f"int meet(void) {{ {MEET} return 1; }}\n")
    assert "line 1: only part of a work-group" in finding


@pytest.mark.parametrize(
    "body", [f"if (l < n)\n{MEET}\n{MEET}", f"for (int i = 0; i < 2; i++) if (i == (l < n))\n{MEET}"]
)
def test_a_cpu_blames_the_very_barrier_even_if_all_reach_it_equally_often(rig, body):
    if harness.device_target().gpu:
        pytest.skip("needs a CPU, since a GPU counts a work-item at whichever barrier it comes to")
    (finding,) = launch(rig, body)
    assert "line 2: only part of a work-group reaches this barrier" in finding


@pytest.mark.parametrize("name", SOUND)
def test_sound(rig, name):
    assert launch(rig, SOUND[name]) == []


@pytest.mark.parametrize("name", DIVERGENT)
@pytest.mark.parametrize("items", [8, 256])
def test_with_no_checks_the_launch_still_ends(monkeypatch, name, items):
    monkeypatch.delenv("WEBCL_DEBUG", raising=False)
    heading = "kernel void k(global int *a, global int *begun, int n)"
    program = public.build(f"{heading} {{ int l = get_local_id(0); *begun = 1; {DIVERGENT[name]} }}")
    begun = np.zeros(1, np.int32)
    public.run(program, "k", np.zeros(items, np.int32), begun, 3, items=items, group=items)
    assert begun[0] == 1
