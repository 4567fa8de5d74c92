"""Digests and the tolerance."""

import numpy as np
import pytest

from webcl._porting.compare import data, sources
from webcl._porting.trace import contents


@pytest.mark.parametrize("shape", [(1, 3, 5), (2, 700, 1000), (1, 2, 1_500_000), (300, 40, 100)])
def test_rows_that_lie_apart_have_the_digest_of_packed_ones(shape):
    padded = np.random.default_rng(1).integers(0, 256, [side + 1 for side in shape], np.uint8)
    rows = padded[:-1, :-1, :-1]
    packed = rows.reshape(-1).copy()
    assert contents.digests(rows) == contents.digests(packed)
    packed[-1] ^= 1
    assert contents.digests(rows)[0] != contents.digests(packed)[0]


@pytest.mark.parametrize(
    ("kind", "first", "second", "differ"),
    [
        ("float32", 0.1, 0.10000001, False),
        ("float32", 0.1, 0.1000003, True),
        ("float32", 3_000_000, 3_000_001, True),
        ("float32", 1e-30, 2e-30, True),
        ("float32", 0.0, -0.0, False),
        ("float32", np.nan, -np.nan, False),
        ("float32", np.nan, 1, True),
        ("float32", np.inf, 3.4e38, True),
        ("float64", np.inf, -np.inf, True),
        ("float64", 0.1, 0.1 + 1e-16, False),
        ("float64", 0.1, float(np.float32(0.1)), True),
        ("uint64", 2**63, 2**63 + 1, True),
    ],
)
def test_the_tolerance(kind, first, second, differ):
    assert data.beyond(np.array([first], kind), np.array([second], kind), None).tolist() == [differ]


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("int a; // é", "\ufeffint /* b */\r\n  a ;", False),
        ("a + +b", "a ++b", True),
        ("#define F(x) x", "#define F (x) x", True),
        ("#define A 1\nint a;", "#define A 1 int a;", True),
        ("#if (A)\n#endif", "# if(A)\n#endif", False),
        ("int a;", "int a; int b;", True),
    ],
)
def test_only_the_layout_of_a_source_is_ignored(first, second, differ):
    assert bool(sources.source_mismatch(first, second)) == differ
