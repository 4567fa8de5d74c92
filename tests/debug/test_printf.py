"""printf in a kernel."""

import ctypes
import itertools
import struct
import sys

import numpy as np
import pytest

import webcl
from webcl._language import Rejected, Target, printf, translate
from webcl._language.shadow import PRINT_BYTES


def test_formats_vectors_and_guards(rig, capsys):
    program = rig.build(r"""constant char word[] = "kept";
    void show(float4 v) { printf("%.1v4hlf|%v2d|%#v2hhx\n", v, (short2)(-1, 2), (uchar2)(250, 7)); }
    kernel void k(global int *a) {
        a[0] = printf("%d %u %5ld%% %c %-6s|%s %s é\n", a[1], -1, 1L << 40, 'x', word, a[0] ? "y" : "n", "");
        printf("%d %zu %e\n", a[9], get_global_size(0), 0.5f, a[1]++);
        show((float4)(1, 2, 3, 4.5f)); }""")
    a = np.int32([1, -7])
    (finding,) = rig.run(program, "k", a)
    assert "line 5: out-of-bounds read of 'a' at index 9" in finding
    assert capsys.readouterr().out.splitlines() == [
        "-7 4294967295 1099511627776% x kept  |y  é",
        "0 1 5.000000e-01",
        "1.0,2.0,3.0,4.5|-1,2|0xfa,0x7",
    ]
    assert a.tolist() == [0, -6]


def test_output_comes_at_the_wait_in_the_order_of_the_work_items(rig, capsys):
    program = rig.build(r"""kernel void k(int n) {
        printf("%d: %d,%d ", n, (int)get_global_id(0), (int)get_global_id(1));
        barrier(CLK_LOCAL_MEM_FENCE);
        printf("again\n"); }""")
    for n in range(2):
        rig.queue.enqueueNDRangeKernel(rig.kernel(program, "k", n), 2, None, [8, 4], [2, 2])
    assert capsys.readouterr().out == ""
    assert rig.told() == []
    expected = [f"{n}: {x},{y} again" for n in range(2) for y in range(4) for x in range(8)]
    assert capsys.readouterr().out.splitlines() == expected


def test_each_launch_says_when_its_output_is_cut(rig, capsys):
    program = rig.build(r'kernel void k(global int *a) { atomic_sub(a, printf("%d\n", 1)); }')
    for _ in range(2):
        failed, fit = np.int32([0]), PRINT_BYTES // 24
        (finding,) = rig.run(program, "k", failed, items=fit + 10)
        assert "the output of printf was cut, and 10 calls are missing" in finding
        assert (capsys.readouterr().out, failed[0]) == ("1\n" * fit, 10)


def test_without_the_variable_the_error_says_how_to_get_it(rig, monkeypatch):
    source = 'kernel void k(void) { printf("x"); }'
    rig.build(source)
    monkeypatch.delenv("WEBCL_DEBUG")
    with pytest.raises(webcl.WebCLException, match="set WEBCL_DEBUG=1"):
        rig.build(source)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ('"%d", 1.5f', "given a value of type float; use %f"),
        ('"%f", (float4)(1)', "given a value of type float4; use %v4f"),
        ('"%d %d", 1', "no argument for '%d'"),
        ('"%n", a', "not a conversion"),
        ('"50%"', "not a conversion"),
        ('"%v5d", 1', "not a vector's conversion"),
        ('"%99999999999d", 1', "up to 4096"),
        ('"%d", a', "not given a number"),
        ('"%s", a', "a string in quotes"),
        ("a", "a string in quotes"),
    ],
)
def test_a_wrong_call_is_a_build_error(arguments, message):
    with pytest.raises(Rejected, match=f"<source>:2:.*{message}"):
        translate(f"kernel void k(constant char *a) {{\n printf({arguments}); }}", Target(debugging=True))


@pytest.mark.skipif(sys.platform != "linux", reason="needs the GNU C library to compare with")
def test_conversions_agree_with_the_c_library():
    snprintf, text = ctypes.CDLL(None).snprintf, ctypes.create_string_buffer(512)
    snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]
    integers = [(f"{n}{x}", v) for n in ("hh", "h", "", "l") for x in "douxX" for v in (0, 77, -200, 1 << 35)]
    floats = [(x, v) for x in "aAeEfFgG" for v in (0.0, -0.0, 1.5, -1234.5678, 1e-7, 1.999999, float("inf"))]
    for flags, size, (ending, value) in itertools.product(
        ["", "-", "+0", " ", "#", "#0"], ["", "12", ".0", "9.3"], integers + floats
    ):
        written, is_float = f"%{flags}{size}{ending}", isinstance(value, float)
        snprintf(text, len(text), written.encode(), (ctypes.c_double if is_float else ctypes.c_int64)(value))
        record = [1, 0, 0, 0, *struct.unpack("<2I", struct.pack("<d" if is_float else "<q", value))]
        found = printf.render(record, {0: printf.Format(printf.parse(written), [8], [])})
        assert found == text.value.decode(), (written, value)
