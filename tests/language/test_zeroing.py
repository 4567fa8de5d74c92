"""Private and local memory start at zero, whatever ran there before."""

import numpy as np
import pytest

from tests.language.harness import Guarded, Local

SOURCE = """
typedef struct { char c; int v[3]; } Padded;
typedef union { char small; int wide[4]; } Either;
int bits(void *start, int size) {
  int all = 0;
  for (int i = 0; i < size; i++) all |= ((uchar *)start)[i];
  return all;
}
void soil(void *start, int size) { for (int i = 0; i < size; i++) ((uchar *)start)[i] = 0xff; }
int no_return(int n) { if (n < 0) return n; }
Padded no_structure(int n) { }

kernel void in_private(global int *o, int n) {
  for (int round = 0; round < n; round++) {
    int x, self = self + 0, large[200], part[8] = {0};
    float4 v;
    Padded plain, braced = {0};
    Either either = {0};
    global int *p;
    o[0] |= x | self | (p != 0) | bits(&v, sizeof v);
    o[1] |= bits(large, sizeof large) | bits(part, sizeof part);
    o[2] |= bits(&plain, sizeof plain) | bits(&braced, sizeof braced) | bits(&either, sizeof either);
    x = self = n; p = o;
    soil(&v, sizeof v); soil(large, sizeof large); soil(part, sizeof part);
    soil(&plain, sizeof plain); soil(&braced, sizeof braced); soil(&either, sizeof either);
  }
  switch (n) { int skipped = 5, list[9]; case 3: o[3] = skipped | list[n]; }
  o[4] = no_return(n) | no_structure(n).v[n - 1];
  o[5] = 1;
}

kernel void in_local(global int *o, local uchar *bytes, local float4 *vectors, int size) {
  local char odd[37];
  local Padded structure;
  local int scalar;
  int seen = scalar | structure.c | structure.v[2];
  for (int i = 0; i < size; i++) seen |= odd[i] | bytes[i] | ((local char *)vectors)[i];
  atomic_or(o, seen);
  barrier(CLK_LOCAL_MEM_FENCE);
  scalar = structure.c = structure.v[2] = 1;
  for (int i = 0; i < size; i++) odd[i] = bytes[i] = ((local char *)vectors)[i] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_or(o + 1, scalar + structure.c + structure.v[2] + odd[36] + bytes[size - 1] + (vectors[1].x != 0));
}
"""


@pytest.fixture(scope="module")
def program():
    return Guarded(SOURCE)


def test_private_memory(program):
    o = np.zeros(6, np.int32)
    program.run("in_private", o, 3)
    assert o.tolist() == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("group", [1, 5])
def test_local_memory(program, group):
    o = np.zeros(2, np.int32)
    program.run("in_local", o, Local(103), Local(103), 103, items=400 * group, group=group)
    assert o.tolist() == [0, 6]
