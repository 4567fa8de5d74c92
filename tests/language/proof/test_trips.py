"""Which loops must look at the stop flag: never, or in some launches."""

import pytest

from tests.language.proof.launches import Subject
from webcl._language.proof import DESPITE_STOPS


def kernel(loop):
    return Subject(f"kernel void k(global int* a, int n) {{ int x = get_global_id(0); {loop} a[0]++; }}")


def loop_sites(subject):
    return {number for number, site in subject.program.sites.items() if site.kind == "loop"}


@pytest.mark.parametrize(
    "loop",
    [
        "for (int i = 0; i < 16; i++)",
        "for (int i = 0; i < 8; i++) for (int j = i; j > 0; j--)",
        "for (uint s = get_local_size(0) / 2; s > 0; s >>= 1)",
        "for (int i = 0; i < min(n, 20); i = 2 + i)",
        "for (int i = (x & 0xffff) - 2; i <= (x & 0xffff) + 2; i++)",
    ],
)
def test_always_short(loop):
    assert not loop_sites(kernel(loop))


@pytest.mark.parametrize(
    "loop",
    [
        "for (int i = 0; i < n; i++)",
        "for (int i = n; i > 0; i -= 3)",
        "for (int i = x - n; i <= x + n; i++)",
        "for (int i = x; i < n; i += get_global_size(0))",
        "for (int i = 0; i < 100; i++) for (int j = 0; j < n; j++)",
    ],
)
def test_short_in_some_launches(loop):
    subject = kernel(loop)
    assert loop_sites(subject) and loop_sites(subject) <= subject.prove((4, 10))
    assert not loop_sites(subject) & subject.prove((4, 10**9))


@pytest.mark.parametrize(
    "loop",
    [
        "while (1)",
        "while (a[0])",
        "for (int i = 0; i < a[0]; i++)",
        "for (int i = 0; i < n; i += x)",
        "for (int i = 0; i != n; i += 4)",
        "for (uchar i = 0; i < n + 300; i++)",
        "for (uint i = n; i >= 0; i--)",
        "for (int i = x; i < n; i *= 2)",
        "for (int i = -n; i; i >>= 1)",
        "for (int i = 0; i < n; i++) if (a[0]) i--; else",
        "for (float t = 0; t < n; t += 1e-9f)",
    ],
)
def test_never_known_to_be_short(loop):
    subject = kernel(loop)
    assert loop_sites(subject) and not loop_sites(subject) & subject.prove((4, 10))


def test_what_a_loops_end_shows_holds_only_if_it_cannot_be_cut_short():
    subject = Subject("kernel void k(global int* a, int n) { int i = n; while (i > 0) i--; a[i] = a[0]; }")
    assert (subject.unproved((4, 10)), subject.unproved((4, 10**9))) == ([], ["a"])
    assert DESPITE_STOPS in subject.prove((4, 10**9)) - subject.prove((4, 10))
