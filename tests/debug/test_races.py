"""Data races: each is found whichever access comes first, and sound kernels are left alone."""

import numpy as np
import pytest

import webcl
from webcl._kernels import reports, slices

LOCAL, GLOBAL = "barrier(CLK_LOCAL_MEM_FENCE);", "barrier(CLK_GLOBAL_MEM_FENCE);"
PRELUDE = """typedef struct { int a; char b, c; } Pair;
void put(global int *p, int v) { *p = v; }
int get(local int *p, int i) { return p[i]; }
"""


def kernel(first, second):
    """The two statements are on lines 6 and 7."""
    return f"""{PRELUDE}kernel void k(global int *a, global int *out) {{
        local int t[64], s; int i = get_global_id(0), l = get_local_id(0), g = get_group_id(0);
        {first}
        {second}
    }}"""


def both_orders(first, second, *expected):
    """For work-items 0 and 5, and then the other way round. `{0}` and `{1}` stand for their ids."""
    return [
        (f"if (i == {x}) {first}", f"if (i == {y}) {second}", [each.format(x, y) for each in expected])
        for x, y in ((0, 5), (5, 0))
    ]


RACES = [
    *both_orders(
        "t[3] = 1;",
        "out[0] = t[3];",
        "line 6: data race on local 't' at index 3: work-item ({0}, 0, 0) writes it on line 6, and work-item "
        "({1}, 0, 0) of the same group reads it on line 7; put barrier(CLK_LOCAL_MEM_FENCE) between them",
    ),
    *both_orders("a[9] = 1;", "a[9] = 2;", "global 'a' at index 9", "writes it on line 7", GLOBAL[:-1]),
    *both_orders("atomic_inc(a);", "out[0] = a[0];", "atomically updates it on line 6", "make both atomic"),
    *both_orders(
        "atomic_inc(&s);", "s = 0;", "({0}, 0, 0) of the same group atomically updates it on line 6"
    ),
    ("if (i == 1) a[2] = 1;", f"{GLOBAL} if (i == 70) out[0] = a[2];", ["(70, 0, 0) of another group reads"]),
    (
        "if (i == 70) out[0] = a[2];",
        f"{GLOBAL} if (i == 130) a[2] = 1;",
        ["no barrier orders different groups"],
    ),
    ("a[0] += 1;", "", ["another group", "atomic_add"]),
    ("t[l % 4]++;", "", ["the same group", "atomic_add"]),
    ("a[i] = i;", f"{LOCAL} out[i] = a[i ^ 1];", ["put barrier(CLK_GLOBAL_MEM_FENCE)"]),
    ("t[l] = i;", f"{GLOBAL} out[i] = t[l ^ 1];", ["put barrier(CLK_LOCAL_MEM_FENCE)"]),
    # Every work-item reads, so the writer may itself be the first reader, or the last.
    ("out[i] = s;", "if (l == 0) s = 1;", ["writes it on line 7", "reads it on line 6"]),
    ("out[i] = s;", "if (l == 63) s = 1;", ["writes it on line 7", "reads it on line 6"]),
    # Only some of these stores differ, and the finding names two that do.
    ("if (l == 0) s = 2;", "if (l < 2) s = 1;", ["writes it on line 6", "writes it on line 7"]),
    ("s = 0;", "if (l == 0) s = 5;", ["writes it on line 6", "writes it on line 7"]),
    ("s = 0;", "if (l == 63) s = 5;", ["writes it on line 6", "writes it on line 7"]),
    ("t[l] = 1;", "out[i] = get(t, 63 - l);", ["local 't'", "reads it as 'p' on line 3"]),
    ("put(a + i / 2, i);", "", ["global 'a'", "writes it as 'p' on line 2"]),
    ("if (i == 0) ((global char *)a)[7] = 1;", "if (i == 1) out[0] = a[1];", ["'a' at index 1"]),
    ("if (i == 0) vstore4((int4)(1), 0, a + 1);", "if (i == 1) out[0] = a[4];", ["'a' at index 4"]),
]
SOUND = [
    ("t[l] = i;", f"{LOCAL} out[i] = t[63 - l];"),
    ("a[i] = i;", f"{GLOBAL} out[i] = a[i ^ 1];"),
    (f"t[l] = a[i]; {LOCAL}", "a[i ^ 1] = t[l];"),
    ("((global char *)a)[i] = i;", "((local char *)t)[l] = l; ((global Pair *)out)[i / 2].a = 3;"),
    ("global Pair *p = (global Pair *)a + i / 2;", "if (i & 1) p->b = i; else p->c = i;"),
    ("global int4 *p = (global int4 *)a + i / 2;", "if (i & 1) p->xz = i; else p->wy = i;"),
    ("atomic_add(a, i); atomic_inc(&s);", f"{LOCAL} out[i] = s;"),
    (f"if (i % 3) a[0] = 7; s = g; {LOCAL}", "if (i % 5) a[0] = 7; vstore2((int2)(4, 5), 0, out);"),
    (f"for (int r = 0; r < 5; r++) {{ s = r; {LOCAL}", f"out[i] += s; {LOCAL} }}"),
    ("a[0] = 1;", LOCAL),
    ("a[i] += a[300 + g] * 2;", "a[i]++;"),
]


def launch(rig, first, second):
    return rig.run(rig.build(kernel(first, second)), "k", *np.zeros((2, 512), np.int32), items=256, group=64)


@pytest.mark.parametrize(("first", "second", "expected"), RACES)
def test_race(rig, first, second, expected):
    (finding,) = launch(rig, first, second)
    assert [each for each in expected if each not in finding] == [], finding


@pytest.mark.parametrize(("first", "second"), SOUND)
def test_sound(rig, first, second):
    assert launch(rig, first, second) == []


@pytest.mark.parametrize(("target", "second"), [("s", 1), ("a[0]", 64)])
def test_stores_of_different_values_are_told_apart(rig, target, second):
    source = kernel(f"if (i == 0) {target} = out[0];", f"if (i == {second}) {target} = out[1];")
    for pair in [(2, 79), (0, -1), (-1, 255), (-2047, 2047), (0, -(2**31)), (0x3F800000, 0x40000000), (5, 5)]:
        found = rig.run(rig.build(source), "k", np.zeros(1, np.int32), np.int32(pair), items=128, group=64)
        assert len(found) == (pair[0] != pair[1]), pair


SHIFT = (
    "kernel void k(global int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }"
)


def test_a_buffer_and_its_parts_share_a_shadow(rig):
    whole = rig.buffer(np.zeros(4096, np.int32))
    low, high = (whole.createSubBuffer(webcl.MEM_READ_WRITE, start, 8192) for start in (0, 8192))
    program = rig.build(SHIFT)
    assert rig.run(program, "k", whole, whole, items=4096) == []
    assert rig.run(program, "k", low, high, items=2048) == []
    assert rig.run(program, "k", whole, high, items=2048) == []
    late = whole.createSubBuffer(webcl.MEM_READ_WRITE, 4096, 8192)
    (finding,) = rig.run(program, "k", whole, late, items=1025)
    assert "work-item (0, 0, 0) writes it" in finding
    assert "work-item (1024, 0, 0) of" in finding


@pytest.mark.parametrize("group", [None, [2, 3, 1]])
def test_work_items_are_named_in_three_dimensions_with_an_offset(rig, group):
    program = rig.build("""kernel void k(global int *a) {
        int id = get_global_id(0) * 10000 + get_global_id(1) * 100 + get_global_id(2);
        if (id == 132230) a[0] = 1;
        if (id == 152531) a[0] = 2; }""")
    (finding,) = rig.run(program, "k", np.int32([0]), items=[6, 6, 2], group=group, offset=[10, 20, 30])
    assert "work-item (13, 22, 30) writes it on line 3, and work-item (15, 25, 31) of" in finding


def test_a_finding_is_told_once_for_each_build(rig):
    for _ in range(2):
        program = rig.build(kernel("a[0] = i;", ""))
        counts = [len(rig.run(program, "k", *np.zeros((2, 4), np.int32), items=8)) for _ in range(3)]
        assert counts == [1, 0, 0]


def test_past_the_limit_a_buffer_is_named_and_the_rest_are_checked(rig, monkeypatch):
    monkeypatch.setattr(reports, "MAX_SHADOW", 1 << 16)
    program = rig.build("""kernel void k(global int *large, global int *small) {
        local int t[64];
        t[get_local_id(0)] = large[get_global_id(0)] = 1;
        small[0] = get_global_id(0); }""")
    large = np.zeros(1 << 14, np.int32)
    race, buffer, local = rig.run(program, "k", large, np.int32([0]), items=large.size, group=64)
    assert "data race on global 'small'" in race
    assert "'large' is not checked for races, because that takes 262144 bytes" in buffer
    assert "local 't' is checked for races in only the first 63 of 256 work-groups" in local
    assert large.all()


def test_the_largest_group_still_runs(rig):
    largest = rig.queue.getInfo(webcl.QUEUE_DEVICE).getInfo(webcl.DEVICE_MAX_WORK_GROUP_SIZE)
    program = rig.build(f"""kernel void k(global int *a, local int *t) {{
        int l = get_local_id(0);
        t[l] = l; {LOCAL} a[l] = t[get_local_size(0) - 1 - l]; }}""")
    a = np.zeros(largest, np.int32)
    assert rig.run(program, "k", a, a.nbytes, items=largest, group=largest) == []
    assert a.tolist() == list(range(largest))[::-1]


def test_a_range_that_is_cut_into_slices_has_one_shadow(rig, monkeypatch):
    monkeypatch.setattr(slices, "_limits", lambda device: (2, 128))
    findings = rig.run(
        rig.build(kernel("if (i == 1) a[0] = 1;", "if (i == 1000) a[0] = 2;")),
        "k",
        *np.zeros((2, 4), np.int32),
        items=1024,
        group=64,
    )
    assert ["(1, 0, 0)" in each and "(1000, 0, 0) of another group" in each for each in findings] == [True]
