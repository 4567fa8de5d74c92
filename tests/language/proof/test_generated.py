"""Proofs about generated kernels, held against what those kernels do on a real device."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

from tests.language import harness
from tests.language.proof import generator
from webcl._language.proof import Prover

SEEDS = range(30)
GROUP = 4
DATA = np.array([0, 1, -1, 2, 5, 7, 8, 9, 31, 100, -128, 255, 256, 2**31 - 1, -(2**31), 2**30], np.int32)


@dataclass
class Launch:
    size: int
    elements: int
    n: int
    u: int

    def prove(self, prover):
        facts = (4 * self.elements, DATA.nbytes, self.n, self.u)
        return prover.prove(prover.describe((0, 0, 0), (self.size, 1, 1), (GROUP, 1, 1), facts, 1))

    def arguments(self, seed, out):
        """The arguments of the kernel `each`."""
        return np.arange(1, self.elements + 1, dtype=np.int32), DATA, self.n, np.uint32(self.u), seed, out

    def report(self, bench, seed):
        """Run with every guard, and give each work-item's result and the sites that faulted."""
        out = np.zeros(self.size, np.int32)
        faults = bench.reporting.run("each", *self.arguments(seed, out), items=self.size, group=GROUP)
        return out.tolist(), {fault.site for fault in faults}


def random_launch(rng):
    elements = rng.choice([rng.randint(1, 20), rng.randint(1, 70), 255, 256])
    u = rng.choice([0, 1, 3, 8, 2**32 - 1])
    return Launch(GROUP * rng.randint(1, 4), elements, rng.randint(-1, 12), u)


class Bench:
    """A generated program on a device, with a prover for each of its kernels."""

    def __init__(self, seeds):
        self.reporting = harness.Guarded(generator.program(seeds), report=True)
        self.program = self.reporting.program
        self.provers = {seed: Prover(self.program, f"k{seed}") for seed in seeds}


@pytest.fixture(scope="module")
def bench():
    return Bench(SEEDS)


def test_a_proved_access_never_faults(bench):
    contested = set()
    for seed, prover in bench.provers.items():
        rng = random.Random(seed)
        ever_proved, ever_faulted = set(), set()
        for _ in range(20):
            launch = random_launch(rng)
            proved, (_, faulted) = launch.prove(prover), launch.report(bench, seed)
            assert not proved & faulted, (seed, launch, [bench.program.sites[s] for s in proved & faulted])
            ever_proved |= proved
            ever_faulted |= faulted
        contested |= ever_proved & ever_faulted
    # The test has force only where a site is proved for some launches and faults in others.
    assert len(contested) > len(bench.provers) // 2


def test_leaving_out_proved_guards_changes_no_result(bench):
    launch = Launch(size=16, elements=20, n=7, u=3)
    sites = bench.program.sites
    proved = frozenset(
        site
        for seed, prover in bench.provers.items()
        for site in launch.prove(prover)
        if sites[site].function == f"f{seed}"
    )
    assert {sites[site].kind for site in proved} >= {"access", "overflow", "division"}
    fast = harness.build(bench.program.source(proved))
    for seed in bench.provers:
        out = np.zeros(launch.size, np.int32)
        harness.launch(fast, "each", launch.arguments(seed, out), launch.size, GROUP)
        assert out.tolist() == launch.report(bench, seed)[0], seed
