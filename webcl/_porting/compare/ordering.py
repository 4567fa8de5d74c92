"""What a program's waits, wait lists and barriers guarantee.

Programs may wait in different ways, and more often than they need to. Only two things can change a result: whether a
command may overtake an earlier one that uses the same memory, and whether the program waits for what it reads.

Commands are numbered in the order of their calls, and strung into chains in which each follows the one before. What
is sure to have ended is then a vector clock: the latest such command of each chain.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Clock: TypeAlias = dict[int, int]
#: A command's chain and number.
Position: TypeAlias = tuple[int, int]


def _join(clock: Clock, other: Clock) -> None:
    for chain, number in other.items():
        clock[chain] = max(number, clock.get(chain, 0))


@dataclass
class Queue:
    in_order: bool
    #: Every command so far.
    everything: Clock = field(default_factory=dict)
    #: What a new command follows if the queue is not in order.
    barrier: Clock = field(default_factory=dict)


class Ordering:
    def __init__(self) -> None:
        #: What the program has waited for.
        self._ended: Clock = {}
        #: The latest command of each chain.
        self._chains: Clock = {}
        self._events: dict[str, Clock] = {}
        #: For each memory object, the latest commands that wrote it, and that used it at all.
        self._uses: dict[object, tuple[Clock, Clock]] = {}

    def _of(self, events: Iterable[str], *more: Clock) -> Clock:
        clock: Clock = {}
        for each in (*(self._events.get(event, {}) for event in events), *more):
            _join(clock, each)
        return clock

    def command(
        self, number: int, queue: Queue, wait_list: Iterable[str], event: str | None, uses: Mapping[Any, bool]
    ) -> tuple[Clock, Position, int]:
        """Adds a command, which `uses` each memory object, and may write those for which that is True.

        Returns what has ended once it has, its position, and the latest command that it races with, or 0.
        """
        clock = self._of(wait_list, self._ended, queue.everything if queue.in_order else queue.barrier)
        rival = 0
        for memory, writes in uses.items():
            conflicts = self._uses.setdefault(memory, ({}, {}))[writes]
            rival = max(
                [rival, *(other for chain, other in conflicts.items() if other > clock.get(chain, 0))]
            )
        chain = next((each for each, last in clock.items() if self._chains[each] == last), len(self._chains))
        clock[chain] = self._chains[chain] = number
        for memory, writes in uses.items():
            for latest in self._uses[memory][not writes :]:
                latest[chain] = number
        _join(queue.everything, clock)
        if event is not None:
            self._events[event] = clock
        return clock, (chain, number), rival

    def mark(self, queue: Queue, event: str) -> None:
        self._events[event] = dict(queue.everything)

    def hold_back(self, queue: Queue, wait_list: Iterable[str] | None) -> None:
        """Later commands follow the events or, given none, all of the queue so far."""
        clock = queue.everything if wait_list is None else self._of(wait_list)
        _join(queue.barrier, clock)
        _join(queue.everything, clock)

    def wait(self, clock: Clock) -> None:
        _join(self._ended, clock)

    def wait_for(self, events: Iterable[str]) -> None:
        self.wait(self._of(events))

    def has_ended(self, position: Position) -> bool:
        return self._ended.get(position[0], 0) >= position[1]

    def forget(self, event: str) -> None:
        self._events.pop(event, None)
