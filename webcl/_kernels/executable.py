"""What a build leaves for one device."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from webcl import _driver as driver
from webcl import _language as language
from webcl._debug.findings import Findings
from webcl._kernels.ndrange import NDRange
from webcl._runtime import background, idle

#: What a launch may assume about an argument: a pointer's size in bytes, an image's shape, or an integer.
Fact: TypeAlias = int | tuple[int, ...] | None
#: A kernel function, as its callers see it.
Signature: TypeAlias = language.Kernel

FOR_EVER = -1


class Variant:
    """One of the driver's programs, from which launches of the executable's kernels are served.

    It was made from a `checked` program, with `features`, or else from the user's own text.
    """

    def __init__(
        self,
        program: driver.Program,
        checked: language.Program | None = None,
        features: language.Features = language.NO_FEATURES,
        hidden: Mapping[str, Sequence[language.HiddenArgument]] | None = None,
        findings: Findings | None = None,
    ) -> None:
        self.program = program
        idle.tie(self, program)
        #: Those of its executable, under WEBCL_DEBUG.
        self.findings = findings
        self.checked = checked
        self.features = features
        #: The kernels and ranges that the driver may have linked it for.
        self.launched_shapes: set[tuple[object, ...]] = set()
        self._shared: dict[str, driver.Kernel] = {}
        self._hidden = hidden

    def shared_kernel(self, name: str) -> driver.Kernel:
        """A driver's kernel for queries and, under the lanes' lock, for launches that set all arguments."""
        if name not in self._shared:
            self._shared[name] = self.new_kernel(name)
        return self._shared[name]

    def new_kernel(self, name: str) -> driver.Kernel:
        known_as = language.name_in_driver(name) if self.checked else name
        return background.run_to_the_end(partial(driver.create_kernel, self.program, known_as))

    def hidden_arguments(self, name: str) -> Sequence[language.HiddenArgument]:
        return self._hidden[name] if self._hidden else ()


class Demand(NamedTuple):
    """A launch that wants a variant."""

    ndrange: NDRange
    facts: Sequence[Fact]
    #: Of the kernel's variables and arguments.
    local_bytes: int
    #: How many launches just like it were served by the last choice, if that has run out.
    repeated: int
    #: Whether it will be held in the lane, where no variant makes its way to the driver shorter.
    held: bool = False
    #: Whether its queue has a timeout.
    timed: bool = False


class Choice(NamedTuple):
    """How to serve a launch."""

    variant: Variant
    #: The range that the driver is given, or None if it gets the user's in slices.
    given: NDRange | None
    #: How many more such launches may be served before asking again, or FOR_EVER.
    repeats: int = FOR_EVER


class Executable(Protocol):
    """A program, built for one device."""

    log: str
    signatures: dict[str, Signature]

    def steering(self, name: str) -> frozenset[int]:
        """The integer parameters of a kernel whose values `choose` needs as facts."""

    def choose(self, name: str, demand: Demand) -> Choice:
        """What to launch a kernel from."""

    def first_variant(self) -> Variant:
        """The one with every kernel. Any group that it can run, a launch may have."""
