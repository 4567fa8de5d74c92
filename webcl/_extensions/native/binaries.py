"""Program binaries: the driver's own, behind a header with a checksum and the kernels' parameters.

The checksum is there because drivers crash on a binary that was cut short. The parameters are there because
drivers need not report them for a binary, and `setArg` needs them for its checks.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from webcl import _driver as driver
from webcl._driver import native as native_driver
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._kernels.executable import Parameter, PlainExecutable
from webcl._memory.host import as_array
from webcl._runtime.devices import Device, one_of

_MAGIC = b"WebCL binary 1\n"
_DIGEST_SIZE = 32

#: The type of a parameter about which a binary tells nothing.
UNKNOWN = "?"


class Binary(NamedTuple):
    code: bytes
    #: By kernel. Empty for a binary that came straight from a driver.
    parameters: Mapping[str, Sequence[Parameter]]

    def packed(self) -> bytes:
        import json

        body = json.dumps(self.parameters).encode() + b"\n" + self.code
        return _MAGIC + hashlib.sha256(body).digest() + body


def read_binaries(
    call: str, devices: object, binaries: object, allowed: list[Device]
) -> dict[Device, Binary]:
    targets, blobs = values.as_list(devices), values.as_list(binaries)
    if not targets or blobs is None or len(blobs) != len(targets):
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: pass lists of devices and of one binary for each, got {show(devices)} and {show(binaries)}",
        )
    return {
        one_of(call, device, allowed, "context"): _unpacked(call, blob)
        for device, blob in zip(targets, blobs, strict=True)
    }


def _unpacked(call: str, blob: object) -> Binary:
    import json

    array = as_array(blob)
    if array is None or array.dtype.hasobject or not array.nbytes:
        raise WebCLException("INVALID_VALUE", f"{call}: a binary must be non-empty bytes, got {show(blob)}")
    data = array.tobytes()
    if not _MAGIC.startswith(data[: len(_MAGIC)]):
        return Binary(data, {})
    digest, body = data[len(_MAGIC) :][:_DIGEST_SIZE], data[len(_MAGIC) + _DIGEST_SIZE :]
    if digest != hashlib.sha256(body).digest():
        raise WebCLException(
            "INVALID_BINARY",
            f"{call}: this binary is damaged or cut short; build the program from source again",
        )
    header, _, code = body.partition(b"\n")
    return Binary(
        code, {name: [Parameter(*row) for row in rows] for name, rows in json.loads(header).items()}
    )


def binary_of(executable: PlainExecutable) -> Binary:
    if isinstance(executable, BinaryExecutable):  # Drivers need not give back what they were given.
        return executable.binary
    parameters = {name: signature.parameters for name, signature in executable.signatures.items()}
    return Binary(native_driver.program_binary(executable.any_variant().program), parameters)


class BinaryExecutable(PlainExecutable):
    """A program built from a binary."""

    def __init__(self, context: driver.Context, device: Device, binary: Binary, options: Sequence[str]):
        self.binary = binary
        super().__init__(context, device, binary.code, options)

    def _parameters(self, name: str) -> tuple[Parameter, ...]:
        if name in self.binary.parameters:
            return tuple(self.binary.parameters[name])
        try:
            return super()._parameters(name)
        except driver.Error:
            # Trying arguments out is no way to learn more: NVIDIA's driver crashes on one of the wrong kind.
            count = self.any_variant().shared_kernel(name).num_args
            return (Parameter("", UNKNOWN, "private", "none"),) * count
