"""A WebCL C program, built for one device: the driver gets only text whose accesses are guarded or proved."""

import threading
from collections.abc import Sequence
from functools import cache, partial

from webcl import _driver as driver
from webcl import _language as language
from webcl._debug.findings import Findings
from webcl._idl.errors import WebCLException
from webcl._kernels import arguments, toolchain
from webcl._kernels.executable import Choice, Demand, Signature, Variant
from webcl._kernels.ndrange import CALL
from webcl._kernels.tiers import Tiers, has_room_to_vote
from webcl._language.interface import HiddenArgument
from webcl._language.proof import Prover
from webcl._runtime import background
from webcl._runtime.devices import Device
from webcl._runtime.interrupts import holding

#: The most private memory per work-item on a device that has no stack to measure. GPUs allow no more.
_MAX_PRIVATE_BYTES = 512 << 10


class SafeExecutable:
    """Raises `driver.BuildFailure` if the device cannot run the program.

    It starts with one variant, which has all the kernels with every guard, and `Tiers` adds others.
    """

    def __init__(
        self, context: driver.Context, device: Device, program: language.Program, options: Sequence[str]
    ) -> None:
        self._context, self._device, self._program = context, device.facts, program
        self._options = ["-cl-std=CL1.2", "-w", *(option for option in options if option.startswith("-cl-"))]
        self._lock = threading.RLock()
        self._tiers: dict[str, Tiers] = {}
        self.log = program.warnings
        self.signatures = program.kernels
        for signature in self.signatures.values():
            _check_private_memory(signature, device)
        stop = all(has_room_to_vote(each.local_bytes, device.facts) for each in self.signatures.values())
        debugging = program.target.debugging
        self._findings = Findings() if debugging else None
        rolled = device.facts.compiles_each_group_size and not debugging
        features = language.Features(report=debugging, stop=stop, range=True, rolled=rolled)
        self._first = self._build(None, frozenset(), features)

    def _build(self, kernel: str | None, proved: frozenset[int], features: language.Features) -> Variant:
        _prepare_for_kernels_meanwhile()
        text, hidden = self._program.emit(proved, kernel, features)
        for name, added in hidden.items():
            _check_argument_bytes(self.signatures[name], added, self._device)
        built, _ = driver.build(self._context, self._device.handle, text, self._options)
        variant = Variant(built, self._program, features, hidden, self._findings)
        if self._device.discrete:  # The first making of each holds up all work until the device is idle.
            for name in hidden:
                variant.shared_kernel(name)
        return variant

    def _build_for_launch(self, kernel: str, proved: frozenset[int], features: language.Features) -> Variant:
        toolchain.require_compiler(CALL, self._device)
        return background.run_to_the_end(partial(self._build, kernel, proved, features))

    def _tiers_of(self, name: str) -> Tiers:
        """Call it with the lock held."""
        if name not in self._tiers:
            prover, build = Prover(self._program, name), partial(self._build_for_launch, name)
            self._tiers[name] = Tiers(self.signatures[name], self._device, prover, self._first, build)
        return self._tiers[name]

    def steering(self, name: str) -> frozenset[int]:
        return holding(self._lock, self._tiers_of, name).prover.steering

    def first_variant(self) -> Variant:
        return self._first

    def choose(self, name: str, demand: Demand) -> Choice:
        try:
            return holding(self._lock, lambda: self._tiers_of(name).choose(demand))
        except driver.BuildFailure as error:
            raise WebCLException(
                "WEBCL_IMPLEMENTATION_FAILURE",
                f"{CALL}: the driver refuses this kernel with its guards:\n{error}",
            ) from error


@cache
def _prepare_for_kernels_meanwhile() -> None:
    background.run(driver.prepare_for_kernels)


def _check_private_memory(kernel: Signature, device: Device) -> None:
    stack = device.facts.stack
    limit = _MAX_PRIVATE_BYTES if stack is None else stack // 2
    if kernel.private_bytes > limit:
        raise driver.BuildFailure(
            f"error: kernel {kernel.name!r} needs {kernel.private_bytes} bytes of private memory per work-item, "
            f"more than the {limit} that this device has room for; move large arrays to a global buffer"
        )


def _check_argument_bytes(
    kernel: Signature, hidden: Sequence[HiddenArgument], device: driver.DeviceFacts
) -> None:
    if device.max_argument_bytes is None:
        return
    own = sum(map(arguments.bytes_of, kernel.parameters))
    added = sum(arguments.size_of("uint", 8) if each.kind == "range" else arguments.HANDLE for each in hidden)
    if own + added > device.max_argument_bytes:
        raise driver.BuildFailure(
            f"error: the parameters of kernel {kernel.name!r} take {own} bytes, and its guards add {added}, "
            f"which is more than DEVICE_MAX_PARAMETER_SIZE ({device.max_argument_bytes}); pass fewer, in a buffer"
        )
