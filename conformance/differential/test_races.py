"""The comparison with Oclgrind, on kernels whose mutants are known."""

from pathlib import Path

import pytest

from conformance.differential import races
from conformance.differential.sides import Code

SOURCE = """void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }
kernel void mirror(global int *a, local int *t) {
    t[get_local_id(0)] = 1;  // barrier(CLK_LOCAL_MEM_FENCE);
    meet();
    a[get_global_id(0)] = t[63 - get_local_id(0)];
#ifdef NEVER
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}
kernel void count(global int *a) { atomic_inc(a); }"""


def test_a_mutant_is_tried_on_the_kernels_that_it_changes():
    found = races.mutants(Code(SOURCE, ""), ["mirror", "count"])
    assert [(each.line, each.kernel) for each in found] == [(1, "mirror"), (10, "count")]


@pytest.mark.skipif(not Path(races.OCLGRIND).is_file(), reason="needs Oclgrind")
def test_both_find_the_mutants_and_nothing_else(tmp_path, capsys):
    (tmp_path / "k.cl").write_text(SOURCE)
    assert races.main([str(tmp_path)]) == 0
    assert capsys.readouterr().out.split("\n") == ["     4 as written: neither", "     2 mutants: both", ""]
