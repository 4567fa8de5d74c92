"""Timing two ways of doing one thing, side by side."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

Step = Callable[[], object]


class Row(NamedTuple):
    """Seconds for webcl and for what it is set against. `target` is the most that their ratio should be."""

    what: str
    ours: float
    against: str
    theirs: float
    target: float | None

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        verdict = (
            "" if self.target is None else f"{'<=' if ratio <= self.target else 'MISSES'} {self.target:.2f}"
        )
        times = f"{self.ours * 1e6:10.2f} us  {self.against:<24}{self.theirs * 1e6:10.2f} us"
        return f"{self.what:<36}{times}{ratio:7.2f}x  {verdict}"


def interleaved(
    steps: list[Step],
    rounds: int,
    between: Step = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> list[list[float]]:
    """The seconds that each step took in each round. A first round, which warms up, is left out."""
    times: list[list[float]] = [[] for _ in steps]
    for _ in range(rounds + 1):
        for step, taken in zip(steps, times, strict=True):
            start = clock()
            step()
            taken.append(clock() - start)
            between()
    return [taken[1:] for taken in times]


def medians(steps: list[Step], rounds: int, between: Step = lambda: None) -> list[float]:
    return [statistics.median(taken) for taken in interleaved(steps, rounds, between)]
