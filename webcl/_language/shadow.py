"""Lays out the report buffer for one launch, and reads what the kernel left in it.

Memory has a shadow only if two accesses to it could conflict. The shadow has a cell for each grain, with two words
for reads, four for writes and two for atomics, if the kernel has that kind. In a kernel with barriers a buffer has
two such cells: one for races between groups, and one for those within a group. `passes/probes.cl` has the method.
"""

import math
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from webcl._language.report import STRIPE_WORDS, STRIPES, TABLE_WORDS, Header, Row, Triple, Words
from webcl._language.usage import Kind, Usage

#: What one launch may print: 16 bytes for each call, and 8 for each number or string.
PRINT_BYTES = 1 << 20

_CELL_WORDS = {Kind.READ: 2, Kind.WRITE: 4, Kind.ATOMIC: 2}
#: Within a group, this many bits of a hash stand for the value that was stored.
_LEAST_TAG_BITS = 12
_LARGEST_CHOSEN_GROUP = 4096
#: If the driver chooses the size of a group, there is room for groups of this size, and for this many of any.
_SMALL_GROUP, _FEW_GROUPS = 32, 256


class Binding(NamedTuple):
    """A pointer's argument: `size` bytes at `start` in some `storage`, which is None for local memory."""

    storage: Hashable
    start: int
    size: int
    forbidden: Kind


class Layout:
    """`header` goes after the table, in a buffer of `words` zeros. The first `result_words` are to be read back.

    `bindings` are by object number, and `room` is the most bytes that the shadow may take.
    """

    def __init__(
        self,
        usage: Usage,
        bindings: Mapping[int, Binding],
        offset: Triple,
        size: Triple,
        group: Triple | None,
        room: int,
    ) -> None:
        self._usage, self._offset, self._size = usage, offset, size
        self.header = np.zeros(Header.ROWS + Row.WORDS * max(usage.objects, default=0), np.uint32)
        self._rows = self.header[Header.ROWS :].reshape(-1, Row.WORDS)
        self.words = TABLE_WORDS + len(self.header)
        #: The buffers whose shadows did not fit, and the bytes that each would take.
        self.unchecked: dict[int, int] = {}
        self._local: list[int] = []
        self._first_sharing: dict[int, int] = {}

        items = math.prod(size)
        self._describe_tags(math.prod(group) if group else min(items, _LARGEST_CHOSEN_GROUP))
        buffers = {number: each for number, each in bindings.items() if each.storage is not None}
        for number, binding in buffers.items():
            self._rows[number - 1, Row.FORBIDDEN] = binding.forbidden
            self._rows[number - 1, Row.EXTENTS] = self._take(STRIPES * STRIPE_WORDS)
        self.header[Header.PRINT_START] = self._take(PRINT_BYTES // 4 * usage.prints)
        self.header[Header.PRINT_END] = self.result_words = self.words

        self._end = self.words + room // 4
        if usage.may_diverge:
            self.header[Header.ARRIVAL_ITEMS] = watched = min(items, room // 4 // 8)
            self.header[Header.ARRIVALS] = self._take(2 * watched)
        groups = items // math.prod(group) if group else max(items // _SMALL_GROUP, min(items, _FEW_GROUPS))
        local = dict(self._local_words(bindings))
        # Local memory is the same in every group, so it is the first to make do with less.
        self._end -= (reserve := min(groups * sum(local.values()), room // 4 // 8))
        for overlapping in sorted(_overlapping(buffers), key=lambda each: _span(each.values())):
            self._shadow_buffers(overlapping)
        self._end += reserve
        self._shadow_local(local, groups)

    def _take(self, words: int) -> int:
        self.words += words
        return self.words - words

    def _describe_tags(self, group_size: int) -> None:
        header, mark_bits = self.header, max(self._usage.sites, default=1).bit_length()
        header[Header.OFFSET : Header.OFFSET + 3] = self._offset
        header[Header.SIZE : Header.SIZE + 3] = self._size
        header[Header.MARK_BITS], header[Header.ITEMS] = mark_bits, 1 << 32 - mark_bits
        header[Header.TAG_BITS] = min(max(mark_bits + (group_size - 1).bit_length(), _LEAST_TAG_BITS), 31)
        header[Header.HAS_BARRIERS] = self._usage.has_barriers

    def _shadow_buffers(self, bindings: dict[int, Binding]) -> None:
        """Arguments that overlap share one shadow."""
        self._first_sharing |= dict.fromkeys(bindings, min(bindings))
        objects = [self._usage.objects[number] for number in bindings]
        kinds = reduce(or_, (each.kinds for each in objects))
        if not _can_conflict(kinds):
            return
        start = min(each.start for each in bindings.values())
        grain = math.gcd(*(each.grain for each in objects), *(each.start for each in bindings.values()))
        cell = _cell_words(kinds) * (2 if self._usage.has_barriers else 1)
        words = math.ceil(_span(bindings.values()) / grain) * cell
        if self.words + words > self._end:
            self.unchecked |= dict.fromkeys(bindings, 4 * words)
            return
        place = self._take(words)
        for number, binding in bindings.items():
            self._set_shadow(number, kinds, grain, place + (binding.start - start) // grain * cell)

    def _local_words(self, bindings: Mapping[int, Binding]) -> Iterator[tuple[int, int]]:
        for number, each in self._usage.objects.items():
            if each.space == "local" and _can_conflict(each.kinds):
                size = bindings[number].size if number in bindings else each.size
                yield number, math.ceil(size / each.grain) * _cell_words(each.kinds)

    def _shadow_local(self, group_words: dict[int, int], groups: int) -> None:
        groups = min(groups, (self._end - self.words) // max(sum(group_words.values()), 1))
        for number, words in group_words.items():
            each = self._usage.objects[number]
            self._set_shadow(number, each.kinds, each.grain, self._take(groups * words))
            self._rows[number - 1, [Row.GROUP_WORDS, Row.GROUPS]] = words, groups
            self._local.append(number)

    def _set_shadow(self, number: int, kinds: Kind, grain: int, place: int) -> None:
        self._rows[number - 1, [Row.KINDS, Row.GRAIN_BITS, Row.SHADOW]] = kinds, grain.bit_length() - 1, place

    def sharing(self, number: int) -> int:
        """The first object that has the same shadow as this one."""
        return self._first_sharing.get(number, number)

    def extents(self, result: Words, number: int) -> dict[Kind, range]:
        """For each kind of access that the launch made to a buffer, the bytes from the first to the last."""
        place = self._rows[number - 1, Row.EXTENTS]
        stripes = result[place : place + STRIPES * STRIPE_WORDS].reshape(STRIPES, -1, 2)
        ends = zip(Kind, stripes.max(axis=0).tolist(), strict=False)
        return {kind: range(0xFFFFFFFF - start, end) for kind, (start, end) in ends if end}

    def printed(self, result: Words) -> tuple[Words, int]:
        """The records of `printf`, and the number of calls for which there was no room."""
        header, start = result[TABLE_WORDS:], int(self.header[Header.PRINT_START])
        return result[start : start + int(header[Header.PRINTED])], int(header[Header.UNPRINTED])

    def without_spare_room(self, result: Words) -> Words:
        return result[: int(self.header[Header.PRINT_START]) + len(self.printed(result)[0])].copy()

    def work_item(self, result: Words, number: int) -> Triple:
        """The global ids of a work-item. They are numbered group by group."""
        shape = _group_shape(result)
        group, within = divmod(number, math.prod(shape))
        ids = []
        for offset, size, side in zip(self._offset, self._size, shape, strict=True):
            (group, group_id), (within, local_id) = divmod(group, -(-size // side)), divmod(within, side)
            ids.append(offset + group_id * side + local_id)
        return ids[0], ids[1], ids[2]

    def shortfalls(self, result: Words) -> Iterator[tuple[str, str]]:
        """Each thing that the launch could not check in full, and how far it did. `unchecked` has the buffers."""
        header, items = result[TABLE_WORDS:], math.prod(self._size)
        groups = items // max(math.prod(_group_shape(result)), 1)
        for number in self._local:
            if (checked := self._rows[number - 1, Row.GROUPS]) < groups:
                name = self._usage.objects[number].name
                yield (
                    name,
                    f"local {name!r} is checked for races in only the first {checked} of {groups} work-groups",
                )
        if self._rows[:, Row.KINDS].any() and items > (checked := header[Header.ITEMS]):
            yield "all races", f"only the first {checked} of {items} work-items are checked for races"
        if self._usage.may_diverge and items > (checked := header[Header.ARRIVAL_ITEMS]):
            yield "all barriers", f"only the first {checked} of {items} work-items are checked at barriers"
        if header[Header.TOO_MANY_BARRIERS]:
            passed = 1 << 32 - int(header[Header.TAG_BITS])
            yield (
                "late races",
                f"races within a work-group are not looked for once it has passed {passed} barriers",
            )
        if result[TABLE_WORDS - 1]:
            yield "all findings", "the launch had more findings than there is room for, so some are left out"


def _group_shape(result: Words) -> list[int]:
    start = TABLE_WORDS + Header.GROUP_SIZE
    return list(result[start : start + 3].tolist())


def _can_conflict(kinds: Kind) -> bool:
    return Kind.WRITE in kinds or len(kinds) > 1


def _cell_words(kinds: Kind) -> int:
    return sum(_CELL_WORDS[kind] for kind in kinds)


def _span(bindings: Collection[Binding]) -> int:
    return max(each.start + each.size for each in bindings) - min(each.start for each in bindings)


def _overlapping(buffers: dict[int, Binding]) -> list[dict[int, Binding]]:
    """The arguments, in sets that share no byte with each other."""
    sets: dict[Hashable, list[dict[int, Binding]]] = {}
    for number, binding in sorted(buffers.items(), key=lambda item: item[1].start):
        known = sets.setdefault(binding.storage, [])
        if not known or all(each.start + each.size <= binding.start for each in known[-1].values()):
            known.append({})
        known[-1][number] = binding
    return [each for known in sets.values() for each in known]
