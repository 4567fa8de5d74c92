"""A WebCL C program, built for one device: the driver gets only text whose accesses are guarded or proved.

Each launch is served by a variant that lacks no guard but those which the proof shows it cannot trip. A
variant costs a build by the driver, so the first one is a bet that every proof will succeed, which it does
for most real kernels, and a kernel may ask for only so many more.
"""

import os
import threading
from collections.abc import Sequence
from functools import cache

from webcl import _driver as driver
from webcl import _language as language
from webcl._idl.errors import WebCLException
from webcl._kernels.executable import Fact, Signature, Variant
from webcl._kernels.faults import REPORTING, ReportingVariant
from webcl._kernels.ndrange import CALL, NDRange
from webcl._language.proof import Prover
from webcl._runtime import background
from webcl._runtime.devices import Device

#: The most variants that one kernel may cause to be built, the fully guarded one aside.
MAX_VARIANTS = 6
#: The most private memory per work-item on a device that has no stack to measure. GPUs allow no more.
_MAX_PRIVATE_BYTES = 512 << 10


class GuardedVariant(Variant):
    takes_sizes = True


class _Proofs:
    """What is known of one kernel's launches."""

    def __init__(self, program: language.Program, name: str) -> None:
        self.prover = Prover(program, name)
        #: The sites that the kernel can come to. What a variant does with the others is all the same to it.
        self.reach = program.sites_of(name)
        self.chosen: dict[frozenset[int], Variant] = {}
        self.builds = 0


class SafeExecutable:
    """Raises `driver.BuildFailure` if the device cannot run the program."""

    def __init__(
        self, context: driver.Context, device: Device, program: language.Program, options: Sequence[str]
    ) -> None:
        self._context, self._device, self._program = context, device.facts.handle, program
        self._options = ["-cl-std=CL1.2", "-w", *(option for option in options if option.startswith("-cl-"))]
        self._lock = threading.Lock()
        self._proofs = {name: _Proofs(program, name) for name in program.kernels}
        self._variants: dict[frozenset[int], Variant] = {}
        self.log = program.warnings
        self.signatures = {name: _signature(kernel, device) for name, kernel in program.kernels.items()}
        self._debugging = os.environ.get("WEBCL_DEBUG") == "1"
        if self._debugging:
            self._first: Variant = ReportingVariant(
                self._compile(program.source(features=REPORTING)), program
            )
        else:
            self._first = self._build(
                frozenset().union(*(each.prover.sites for each in self._proofs.values()))
            )

    def _compile(self, text: str) -> driver.Program:
        _prepare_for_kernels_meanwhile()
        return driver.build(self._context, self._device, text, self._options)[0]

    def _build(self, proved: frozenset[int]) -> Variant:
        variant = self._variants[proved] = GuardedVariant(self._compile(self._program.source(proved)))
        return variant

    def steering(self, name: str) -> frozenset[int]:
        return self._proofs[name].prover.steering

    def any_variant(self) -> Variant:
        return self._first

    def variant(self, name: str, ndrange: NDRange, facts: Sequence[Fact]) -> Variant:
        if self._debugging:
            return self._first
        proofs = self._proofs[name]
        offset, size, local = ndrange
        with self._lock:
            proved = proofs.prover.prove(
                _padded(offset or (), 0),
                _padded(size, 1),
                _padded(local, 1) if local else None,
                facts,
                work_dim=len(size),
            )
            return proofs.chosen.get(proved) or self._choose(proofs, proved)

    def _choose(self, proofs: _Proofs, proved: frozenset[int]) -> Variant:
        """The variant with the fewest guards that is safe under `proved`, built now if that is worth it."""
        safe = [unguarded for unguarded in self._variants if unguarded & proofs.reach <= proved]
        best = max(safe, key=lambda unguarded: len(unguarded & proofs.reach), default=None)
        try:
            if best is not None and best & proofs.reach == proved & proofs.reach:
                variant = self._variants[best]
            elif proofs.builds < MAX_VARIANTS:
                variant = self._build(proved)
                proofs.builds += 1
            else:
                return self._build(frozenset()) if best is None else self._variants[best]
        except driver.BuildFailure as error:
            raise WebCLException(
                "WEBCL_IMPLEMENTATION_FAILURE",
                f"{CALL}: the driver refuses this kernel with its guards:\n{error}",
            ) from error
        proofs.chosen[proved] = variant
        return variant


@cache
def _prepare_for_kernels_meanwhile() -> None:
    background.run(driver.prepare_for_kernels)


def _padded(sizes: tuple[int, ...], filler: int) -> tuple[int, int, int]:
    x, y, z, *_ = (*sizes, filler, filler, filler)
    return x, y, z


def _signature(kernel: language.Kernel, device: Device) -> Signature:
    stack = device.facts.stack
    limit = _MAX_PRIVATE_BYTES if stack is None else stack // 2
    if kernel.private_bytes > limit:
        raise driver.BuildFailure(
            f"error: kernel {kernel.name!r} needs {kernel.private_bytes} bytes of private memory per work-item, "
            f"more than the {limit} that this device has room for; move large arrays to a global buffer"
        )
    return Signature(*kernel)
