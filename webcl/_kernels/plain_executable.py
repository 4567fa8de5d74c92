"""OpenCL C, or a binary, handed to the driver unchecked. It is what a native context builds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from webcl import _driver as driver
from webcl import constants as cl
from webcl._kernels.executable import Choice, Demand, Signature, Variant
from webcl._language import Parameter
from webcl._runtime.devices import Device

#: The type of a parameter about which a binary tells nothing.
UNKNOWN = "?"


class Binary(NamedTuple):
    code: bytes
    #: By kernel. Empty for a binary that came straight from a driver.
    parameters: Mapping[str, Sequence[Parameter]]


class PlainExecutable:
    """Raises `driver.BuildFailure`."""

    def __init__(
        self, context: driver.Context, device: Device, code: str | Binary, options: Sequence[str]
    ) -> None:
        self._context = context  # A driver may make no kernel once nothing of ours refers to it.
        self._device = device.facts.handle
        self._binary = None if isinstance(code, str) else code
        if isinstance(code, str):
            if "\0" in code:  # The driver would stop reading there.
                raise driver.BuildFailure("error: the source contains a null character; is it UTF-16?")
            given: str | bytes = code.removeprefix("\ufeff").encode(errors="replace").decode()
            if not any("-cl-std=" in option for option in options):
                options = ["-cl-std=CL1.2", *options]
        else:
            given = code.code
        program, self.log = driver.build(context, self._device, given, [*options, "-cl-kernel-arg-info"])
        self._variant = Variant(program)
        self.signatures = {name: self._signature(name) for name in driver.kernel_names(program)}

    def _signature(self, name: str) -> Signature:
        kernel = self._variant.shared_kernel(name)
        local_bytes = driver.work_group_info(kernel, self._device, cl.KERNEL_LOCAL_MEM_SIZE)
        required = driver.required_group_size(kernel, self._device)
        return Signature(name, self._parameters(name, kernel), required, local_bytes, 0)

    def _parameters(self, name: str, kernel: driver.Kernel) -> tuple[Parameter, ...]:
        if self._binary is not None and name in self._binary.parameters:
            return tuple(self._binary.parameters[name])
        try:
            return tuple(map(_parameter, driver.kernel_parameters(kernel)))
        except driver.Error:
            if self._binary is None:
                raise
            # Trying arguments out is no way to learn more: a driver may crash on one of the wrong kind.
            return (Parameter("", UNKNOWN, "private", "none"),) * driver.parameter_count(kernel)

    def binary(self) -> Binary:
        """Drivers need not give back a binary that they were given, so that one is kept."""
        parameters = {name: signature.parameters for name, signature in self.signatures.items()}
        return self._binary or Binary(driver.program_binary(self._variant.program), parameters)

    def steering(self, name: str) -> frozenset[int]:
        return frozenset()

    def choose(self, name: str, demand: Demand) -> Choice:
        return Choice(self._variant, demand.ndrange)

    def first_variant(self) -> Variant:
        return self._variant


def _parameter(info: driver.ArgumentInfo) -> Parameter:
    """Drivers resolve no typedefs, but only an image is global, has an access qualifier, and is no pointer."""
    name, kind, address, access = info
    if kind.startswith("image") or (address == "global" and access != "none" and "*" not in kind):
        return Parameter(name, kind if kind.startswith("image") else "image", "private", access)
    return Parameter(name, kind.rstrip("* "), address, access)
