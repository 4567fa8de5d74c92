"""Which loops are known to end, whatever their bounds and their starts."""

import pytest

from webcl._language import Target, translate, tree
from webcl._language.proof.termination import always_ends

ENDING = [
    "for (int i = n; i < m; i++);",
    "for (int i = n; m > i; i = i + 1);",
    "for (int i = n; i >= 0; i--);",
    "for (int i = n; i <= 64; i += 4);",
    "for (int i = 0; i < get_local_size(0); i++);",
    "for (uint i = n; i > 0; --i);",
    "for (int i = 0; a[i] && i < a[0]; i++, n--);",
]
DOUBTFUL = [
    "for (;;);",
    "while (n < m) n += a[0];",
    "for (int i = 0; i <= m; i++);",
    "for (int i = 0; i < m; i += 2);",
    "for (int i = 0; i < 9; i += m);",
    "for (int i = 0; i < 9; i += 0);",
    "for (int i = 0; i < 9; i--);",
    "for (int i = 0; i < 9; n++);",
    "for (int i = 0; i < 9; i++) i = a[0];",
    "for (int i = 0; i < 9 || n; i++);",
    "for (int i = 0; i <= INT_MAX; i++);",
    "for (int i = 0; i < (long)m * m; i++);",
    "for (uint i = n; i >= 0; i--);",
    "for (uint i = n; i > 0; i -= 2);",
    "for (uint i = 0; i < (ulong)m; i++);",
    "for (uchar i = 0; i < 300; i++);",
    "for (int i = 0, *p = &i; i < 9; i++) *p = 0;",
]


@pytest.mark.parametrize("text", ENDING + DOUBTFUL)
def test_a_loop_is_known_to_end_only_if_it_must(text):
    unit = translate(f"kernel void k(global int *a, int n, int m) {{ {text} }}", Target()).unit
    (loop,) = (node for node in unit.functions["k"].body if isinstance(node, tree.Loop))
    assert always_ends(loop) == (text in ENDING)
