"""Program binaries: the driver's own, behind a header with a checksum and the kernels' parameters.

The checksum is there because drivers crash on a binary that was cut short. The parameters are there because
drivers need not report them for a binary, and `setArg` needs them for its checks.
"""

import hashlib

from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List
from webcl._kernels.executable import Executable
from webcl._kernels.plain_executable import Binary, PlainExecutable
from webcl._kernels.programs import Program
from webcl._kernels.toolchain import require_linker
from webcl._language import Parameter
from webcl._memory.host import as_array
from webcl._runtime import background
from webcl._runtime.contexts import Context
from webcl._runtime.devices import NATIVE, Device, one_of

_MAGIC = b"WebCL binary 1\n"
_DIGEST_SIZE = 32


def binaries_of(call: str, program: Program) -> List[bytes]:
    return List(_packed(call, device, build.executable) for device, build in program.builds.items())


def _packed(call: str, device: Device, executable: Executable | None) -> bytes:
    import json

    if not isinstance(executable, PlainExecutable):
        return b""
    require_linker(call, device)
    with translated(call):
        binary = background.run_to_the_end(executable.binary)
    body = json.dumps(binary.parameters).encode() + b"\n" + binary.code
    return _MAGIC + hashlib.sha256(body).digest() + body


def create_program(call: str, context: Context, devices: list[object], binaries: object) -> Program:
    context.require(call, NATIVE)
    context.use(call)
    blobs = values.as_list(binaries)
    if not devices or blobs is None or len(blobs) != len(devices):
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: pass lists of devices and of one binary for each, got {show(devices)} and {show(binaries)}",
        )
    pairs = zip(devices, blobs, strict=True)
    return Program(
        context,
        "",
        {one_of(call, device, context.devices, "context"): _unpacked(call, blob) for device, blob in pairs},
    )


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
