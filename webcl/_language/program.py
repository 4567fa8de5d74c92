"""A translated program: plain data, from which each variant's text is made without parsing again."""

from typing import TYPE_CHECKING, Any, NamedTuple

from webcl._language.interface import NO_FEATURES, Features, HiddenArgument, Kernel, hidden_arguments
from webcl._language.report import Fault, Words, faults_in
from webcl._language.target import Target
from webcl._language.tree import Function, Site, Unit, functions_used_by, walk

if TYPE_CHECKING:
    from webcl._language.usage import Usage


class Emitted(NamedTuple):
    text: str
    hidden: dict[str, list[HiddenArgument]]


def place(line: int, file: str) -> str:
    """A line of the user's source, in words."""
    return f"line {line} of {file!r}" if file else f"line {line}"


class Program:
    """A valid WebCL C program, for one target."""

    def __init__(self, unit: Unit, target: Target, kernels: dict[str, Kernel], warnings: str) -> None:
        self.unit = unit
        self.target = target
        self.kernels = kernels
        self.warnings = warnings
        self._usages: dict[str, Usage] = {}

    @property
    def sites(self) -> dict[int, Site]:
        """Every guard, by its number."""
        return self.unit.sites

    def sites_of(self, kernel: str) -> frozenset[int]:
        """The sites in a kernel and in the functions that it calls. No other changes its text."""
        used = functions_used_by(self.unit, kernel)
        return frozenset(number for number, site in self.sites.items() if site.function in used)

    def source(
        self,
        proved: frozenset[int] = frozenset(),
        *,
        kernel: str | None = None,
        features: Features = NO_FEATURES,
    ) -> str:
        """OpenCL C 1.2 for the driver, without the guards that are `proved` needless.

        Given a `kernel`, the text has only that one and what it uses. Each kernel takes the user's arguments
        and then its `hidden_arguments`.
        """
        return self.emit(proved, kernel, features).text

    def emit(self, proved: frozenset[int], kernel: str | None, features: Features) -> Emitted:
        """`source`, with the hidden arguments of each kernel in it."""
        from webcl._language import passes, writer

        features = features._replace(report=features.report or self.target.debugging)
        lowered = passes.lower(self.unit, passes.Variant(self.target, proved, features), kernel)
        hidden = {
            name: self._hidden_arguments(each, features)
            for name, each in lowered.functions.items()
            if each.kernel
        }
        return Emitted(writer.write(lowered), hidden)

    def _hidden_arguments(self, lowered: Function, features: Features) -> list[HiddenArgument]:
        declared = self.unit.functions[lowered.name].parameters
        taken = (
            each
            for each in hidden_arguments(self.kernels[lowered.name].parameters, features)
            if each.parameter is None or (each.kind, declared[each.parameter]) in lowered.hidden
        )
        return [each._replace(position=position) for position, each in enumerate(taken, len(declared))]

    def usage(self, kernel: str) -> "Usage":
        """How a kernel may use shared memory, in a program that was read for debugging."""
        from webcl._language.usage import usage_of

        if kernel not in self._usages:
            self._usages[kernel] = usage_of(self.unit, self.unit.functions[kernel])
        return self._usages[kernel]

    def faults(self, report: Words) -> list[Fault]:
        """What a launch has left in the table of its report buffer, in the order of the source."""
        return faults_in(report, self.sites)

    def __getstate__(self) -> tuple[object, dict[str, Any]]:
        # Leaves go first, so that pickle finds each node's children done and never recurses deeply.
        nodes = [node for function in self.unit.functions.values() for node in walk(function.body)]
        return nodes[::-1], self.__dict__

    def __setstate__(self, state: tuple[object, dict[str, Any]]) -> None:
        self.__dict__.update(state[1])
