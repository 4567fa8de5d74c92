"""WEBCL_DEBUG=1: what a launch has found, in words. Each message has a key, which is the same for the same mistake."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from webcl import _language as language
from webcl import constants as cl
from webcl._debug.ordering import VERBS
from webcl._language.report import Clash, Fault, Problem, Triple, Words
from webcl._language.shadow import PRINT_BYTES, Layout
from webcl._language.tree import Site
from webcl._language.usage import Kind, Shared
from webcl._memory import formats

_Finding = tuple[Hashable, str]


class _Party(NamedTuple):
    """One of the two accesses in a race."""

    kind: Kind
    at: Site
    work_item: Triple


class Ended(NamedTuple):
    """A launch, and the `result` that it left. It had `room` bytes for its shadow."""

    name: str
    program: language.Program
    layout: Layout
    result: Words
    room: int
    #: Whether it may have been cut short.
    stopped: bool

    def findings(self) -> Iterator[_Finding]:
        faults = self.program.faults(self.result)
        key: Hashable
        # Work-items that have been stopped, or have parted ways, do not count their barriers alike.
        is_in_step = not self.stopped and all(each.problem is not Problem.DIVERGENCE for each in faults)
        for fault in faults:
            if fault.problem is not Problem.RACE and not (
                self.stopped and fault.problem is Problem.DIVERGENCE
            ):
                key = (
                    fault.problem,
                    fault.at.file,
                    fault.at.line,
                    fault.at.name,
                    fault.at.write,
                    fault.index < 0,
                )
                yield key, self._at(fault.at, self._describe(fault))
        if is_in_step:
            races = (self._race(each) for each in faults if each.problem is Problem.RACE)
            yield from ((key, message) for _, key, message in sorted(races, key=lambda race: race[0]))
        for number, size in self.layout.unchecked.items():
            name = self._object(number).name
            yield (
                name,
                (
                    f"kernel {self.name!r}: {name!r} is not checked for races, because that takes {size} bytes and a "
                    f"launch has {self.room} for all its buffers; try a smaller input"
                ),
            )
        for key, shortfall in self.layout.shortfalls(self.result):
            yield ("limit", key), f"kernel {self.name!r}: {shortfall}"

    def _at(self, site: Site, problem: str) -> str:
        return f"kernel {self.name!r}, {_place(site)}: {problem}"

    def _object(self, number: int) -> Shared:
        return self.program.usage(self.name).objects[number]

    def _element(self, fault: Fault) -> str:
        shared = self._object(fault.details[0])
        return f"{shared.name!r} at index {fault.index // max(shared.types[0].size, 1)}"

    def _describe(self, fault: Fault) -> str:
        site, who = fault.at, f"(work-item {fault.work_item})"
        dropped = "write to {} was dropped" if site.write else "read of {} gave zero"
        match fault.problem:
            case Problem.BOUNDS:
                return f"out-of-bounds {dropped.format(f'{site.name!r} at index {fault.index}')} {who}"
            case Problem.MISALIGNED:
                return (
                    f"misaligned {dropped.format(f'{site.name!r} at byte {fault.index}')} {who}; its type needs a "
                    f"multiple of {fault.details[0]}, so use narrower accesses, such as vload and vstore"
                )
            case Problem.READ_ONLY:
                return (
                    f"write to {self._element(fault)}, a MEM_READ_ONLY buffer {who}; make it MEM_READ_WRITE"
                )
            case Problem.WRITE_ONLY:
                return (
                    f"read of {self._element(fault)}, a MEM_WRITE_ONLY buffer {who}; make it MEM_READ_WRITE"
                )
            case Problem.DIVISION:
                return f"integer division by zero {who}; it divided by 1 instead, so test the divisor first"
            case Problem.CHANNEL_TYPE:
                type = formats.name_of(fault.index)
                suffix = {"SIGNED": "i", "UNSIGNED": "ui"}.get(type.partition("_")[0], "f")
                return (
                    f"{site.call} on {site.name!r}, whose channel type is {type}, is undefined {who}; "
                    f"use {site.call.partition('_')[0]}_image{suffix}, or an image of another channel type"
                )
        first, second = sorted([fault.work_item, self.layout.work_item(self.result, fault.details[0])])
        return (
            f"only part of a work-group reaches this barrier: work-items {first} and {second} go different ways; "
            "move the barrier out of the branch or loop, or give the whole group the same condition"
        )

    def _race(self, fault: Fault) -> tuple[tuple[object, ...], Hashable, str]:
        """Its rank, its key and its message. The races of one writing line are one finding: the first in rank."""
        number, item, mark, bits = fault.details
        shared, other_site = self._object(number), self.program.usage(self.name).sites[mark]
        parties = (
            _Party(Kind(bits & 7), fault.at, fault.work_item),
            _Party(
                Kind(bits >> Clash.OTHER_KIND & 7),
                self.program.sites[other_site],
                self.layout.work_item(self.result, item),
            ),
        )
        writer, other = sorted(
            parties,
            key=lambda each: (
                each.kind is not Kind.WRITE,
                each.kind is Kind.READ,
                _line(each.at),
                each.work_item,
            ),
        )
        between, both_write = (bool(bits >> bit & 1) for bit in (Clash.BETWEEN_GROUPS, Clash.BOTH_WRITE))
        is_update = _line(writer.at) == _line(other.at) and (both_write or fault.site == other_site)

        def action(party: _Party) -> str:
            alias = (
                ""
                if party.at.name == shared.name or not party.at.name.isidentifier()
                else f" as {party.at.name!r}"
            )
            return f"{VERBS[party.kind]} it{alias} on {_place(party.at)}"

        message = (
            f"data race on {shared.space} {self._element(fault)}: work-item {writer.work_item} {action(writer)}, and "
            f"work-item {other.work_item} of {'another' if between else 'the same'} group {action(other)}; "
            f"{_cure(shared, writer.kind | other.kind, between, is_update)}"
        )
        line = max(_line(each.at) for each in (writer, other) if each.kind == writer.kind)
        rank = _line(writer.at), not between, not is_update, other.kind, _line(other.at), number, fault.index
        key = Problem.RACE, self.layout.sharing(number), line
        return rank, key, self._at(writer.at, message)


def _cure(shared: Shared, kinds: Kind, between: bool, is_update: bool) -> str:
    flag = "CLK_LOCAL_MEM_FENCE" if shared.space == "local" else "CLK_GLOBAL_MEM_FENCE"
    order = "no barrier orders different groups" if between else f"put barrier({flag}) between them"
    if is_update and Kind.ATOMIC not in kinds:
        cure = "give each work-item its own element, or update it with atomic_add or its kin"
        return (
            f"{order}, so {cure}" if between else f"{cure}; if they are in different trips of a loop, {order}"
        )
    if not between:
        return f"{order}, or make both atomic" if Kind.ATOMIC in kinds else order
    remedy = "make both atomic" if Kind.ATOMIC in kinds else "write to another buffer or element"
    return f"{order}, so {remedy}, or use two launches"


def _line(site: Site) -> tuple[str, int]:
    return site.file, site.line


def _place(site: Site) -> str:
    return language.place(site.line, site.file)


def of_image(kernel: str, flags: int, names: dict[str, str]) -> Iterator[str]:
    """`names` has the parameters that one image is the argument of, by their access qualifiers."""
    source, target = names.get("read_only"), names.get("write_only")
    if source and target:
        yield (
            f"kernel {kernel!r} has one image as both its input {source!r} and its output {target!r}, so what it "
            "reads is undefined; write to a second image"
        )
    if target and flags == cl.MEM_READ_ONLY:
        yield f"kernel {kernel!r} writes {target!r}, a MEM_READ_ONLY image; make it MEM_READ_WRITE"
    if source and flags == cl.MEM_WRITE_ONLY:
        yield f"kernel {kernel!r} reads {source!r}, a MEM_WRITE_ONLY image; make it MEM_READ_WRITE"


def of_cut_output(kernel: str, dropped: int) -> str:
    return (
        f"kernel {kernel!r}: the output of printf was cut, and {dropped} calls are missing, because a launch may "
        f"print {PRINT_BYTES} bytes; print from fewer work-items"
    )
