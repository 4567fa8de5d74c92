"""`webcl.clu` gives what node-webcl's helpers give."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webcl import clu


@pytest.mark.parametrize(
    ("dividend", "divisor", "expected"),
    [(512, 8, 64), (0, 8, 0), (97, 8, 13), (100, 8, 14), (103, 8, 14), (100, 512, 1), (720, 512.0, 2)],
)
def test_divup_rounds_half_up_and_then_adds_one(dividend, divisor, expected):
    result = clu.DivUp(dividend, divisor)
    assert (result, type(result)) == (expected, int)


@settings(derandomize=True, max_examples=50)
@given(group=st.integers(1, 4096), size=st.integers(0, 2**32))
def test_roundup_gives_the_next_multiple(group, size):
    result = clu.roundUp(group, size)
    assert result % group == 0
    assert size <= result < size + group


@pytest.mark.parametrize("group", [8, 8.0, [8], (8,), np.array([8], np.int32)])
def test_roundup_reads_a_list_of_one_number_as_that_number(group):
    assert clu.roundUp(group, 30) == 32


def test_roundup_refuses_a_longer_list():
    with pytest.raises(TypeError, match=r"list of one number, got \[8, 8\]"):
        clu.roundUp([8, 8], 30)


def test_min_max_and_clamp():
    assert (clu.min(2, 1), clu.min(1, 2), clu.max(2, 1), clu.max(1, 2)) == (1, 1, 2, 2)
    assert [clu.clamp(x, 0, 10) for x in (-1, 0, 5.5, 10, 11)] == [0, 0, 5.5, 10, 10]


@pytest.mark.parametrize(("limit", "count"), [((), 100), ((None,), 100), ((3,), 3)])
@pytest.mark.parametrize("make", [lambda n: [-1] * n, lambda n: np.full(n, -1, np.float32)])
def test_fillarray_draws_every_whole_number_below_the_limit(make, limit, count):
    random.seed(1)
    array = make(2000)
    clu.fillArray(array, *limit)
    assert len(array) == 2000
    assert set(array) == set(range(count))


def test_printarray_numbers_its_lines(capsys):
    clu.printArray(np.array([7.9, -2.5], np.float32))
    assert capsys.readouterr().out == "0: 7\n1: -2\n"


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("%-6s|%-6u|%6s|", ("ab", 42, "cd"), "ab    |42    |    cd|"),
        ("%s %s %s %s %s", (2.0, 0.5, True, None, [1, 2.0]), "2 0.5 true null 1,2"),
        ("%s %s", (np.array([1, 2], np.float32), -math.inf), "1,2 -Infinity"),
        ("%.2s%c 100%% %y", ("abc", 65), "abA 100% %y"),
        ("%d %i %d %u", (3.9, -3.9, 2**31, -1), "3 -3 -2147483648 4294967295"),
        ("%d %f", (math.nan, math.nan), "0 NaN"),
        ("%05d %+d % d %.3d", (-42, 42, 42, 42), "-0042 +42  42 042"),
        ("%x %#X %#o %#06b %#x", (255, 255, 8, 5, 0), "ff 0XFF 010 0b0101 0"),
        ("%f %.2f %.0f %08.3f", (1.5, 123.1, 2.5, -3.14159), "1.500000 123.10 3 -003.142"),
        ("%e %.1E %.2e", (1500, 0.00025, 0), "1.500000e+3 2.5E-4 0.00e+0"),
        ("%g %.3g %.3g %.2g", (0.25, 1.5, 123456, 99.9), "0.25 1.50 1.23e+5 1.0e+2"),
        ("%*d|%*d|%.*f", (4, 1, -4, 2, 1, 0.25), "   1|2   |0.3"),
        ("%2$s %1$s %'#5s", ("a", "b"), "b a ####a"),
    ],
)
def test_sprintf(template, values, expected):
    assert clu.sprintf(template, *values) == expected


@pytest.mark.parametrize("template", ["%d %d", "%2$d", "%*d"])
def test_sprintf_names_a_missing_value(template):
    with pytest.raises(TypeError, match="needs more than the 1 values given"):
        clu.sprintf(template, 1)
