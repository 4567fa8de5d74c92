"""KHR_fp64 and KHR_fp16: double and half in kernels, once they are enabled and not before."""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from webcl import constants as cl
from webcl.strict import WebCLException


class Precision(NamedTuple):
    extension: str
    type: str
    dtype: type
    #: The element type of the typed array that sets an argument.
    carrier: type

    @property
    def pragma(self):
        return f"#pragma OPENCL EXTENSION cl_{self.extension.lower()} : enable\n"

    def widths(self, device):
        names = (f"DEVICE_{kind}_VECTOR_WIDTH_{self.type.upper()}" for kind in ("PREFERRED", "NATIVE"))
        return [device.getInfo(getattr(cl, name)) for name in names]


PRECISIONS = [
    Precision("KHR_fp64", "double", np.float64, np.float64),
    Precision("KHR_fp16", "half", np.float16, np.uint16),
]
each = pytest.mark.parametrize(
    "precision", [pytest.param(p, marks=pytest.mark.section(p.extension), id=p.extension) for p in PRECISIONS]
)

ARITHMETIC = """
kernel void add(global T* out, T a, T2 b, T3 c, T4 d, T8 e, T16 f) {
    out[0] += a;
    vstore2(vload2(0, out + 1) + b, 0, out + 1);
    vstore3(vload3(0, out + 3) + c, 0, out + 3);
    vstore4(vload4(0, out + 6) + d, 0, out + 6);
    vstore8(vload8(0, out + 10) + e, 0, out + 10);
    vstore16(vload16(0, out + 18) + f, 0, out + 18);
}
"""
LENGTHS = (1, 2, 3, 4, 8, 16)


def enable(device, precision):
    if not device.enableExtension(precision.extension):
        pytest.skip(f"the device has no {precision.extension}")


def run(context, source, start, *arguments):
    """Run a program's only kernel on a buffer that begins as `start`, and return what it ends as."""
    program = context.createProgram(source)
    program.build()
    [kernel] = program.createKernelsInProgram()
    buffer, result = context.createBuffer(cl.MEM_READ_WRITE, start.nbytes, start), np.empty_like(start)
    for index, value in enumerate((buffer, *arguments)):
        kernel.setArg(index, value)
    queue = context.createCommandQueue()
    queue.enqueueNDRangeKernel(kernel, 1, None, [1])
    queue.enqueueReadBuffer(buffer, True, 0, result.nbytes, result)
    return result


@each
def test_vector_widths(precision, fresh_device):
    """The type's vector widths are 0 until the extension is enabled, which it can be exactly if it is listed."""
    assert precision.widths(fresh_device) == [0, 0]
    listed = precision.extension in fresh_device.getSupportedExtensions()
    assert fresh_device.enableExtension(precision.extension) is listed
    assert [width > 0 for width in precision.widths(fresh_device)] == [listed, listed]


@each
def test_device_without_it(precision, simulate):
    """Where one device lacks the extension, enabling it for all fails and changes none."""
    root = simulate(
        {"extensions": frozenset([f"cl_{precision.extension.lower()}"])}, {"extensions": frozenset()}
    )
    [platform] = root.getPlatforms()
    able, unable = platform.getDevices()
    for owner in (root, platform, unable):
        assert precision.extension not in owner.getSupportedExtensions()
        assert owner.enableExtension(precision.extension) is False
    assert precision.widths(able) == [0, 0]
    assert able.enableExtension(precision.extension) is True


@each
@pytest.mark.parametrize("declaration", ["T x = 1;", "T4 x = (T4)(1);"])
@pytest.mark.parametrize("with_pragma", [False, True], ids=["bare", "pragma"])
def test_not_enabled(precision, declaration, with_pragma, context):
    """Without the extension the type does not build, whatever the source's pragmas say."""
    source = f"kernel void k(global int* out) {{ {declaration.replace('T', precision.type)} out[0] = 1; }}"
    with pytest.raises(WebCLException, match=r"^BUILD_PROGRAM_FAILURE"):
        context.createProgram(precision.pragma * with_pragma + source).build()


@each
def test_macro(precision, fresh_device, fresh_context):
    """The extension's macro is defined exactly when it is enabled."""
    source = f"#ifdef cl_{precision.extension.lower()}\n#error it is there\n#endif\n"
    source += "kernel void k(global int* out) { out[0] = 1; }"
    fresh_context.createProgram(source).build()
    enable(fresh_device, precision)
    with pytest.raises(WebCLException, match="it is there"):
        fresh_context.createProgram(source).build()


@each
def test_arithmetic(precision, fresh_root, fresh_device):
    """Scalars and vectors of the type can be arguments, and sums keep all of its digits."""
    enable(fresh_device, precision)
    step = np.finfo(precision.dtype).eps
    addends = (np.arange(1, 35) * step).astype(precision.dtype)
    arguments = [part.view(precision.carrier) for part in np.split(addends, np.cumsum(LENGTHS)[:-1])]
    source = precision.pragma + ARITHMETIC.replace("T", precision.type)
    result = run(fresh_root.createContext(fresh_device), source, np.ones(34, precision.dtype), *arguments)
    assert_array_equal(result, 1 + addends)


@pytest.mark.section("KHR_fp16")
def test_half_as_storage(context):
    """Loading and storing halves as floats needs no extension."""
    source = "kernel void k(global half* p) { vstore_half(vload_half(0, p) * 3, 1, p); }"
    assert run(context, source, np.float16([1.5, 0])).tolist() == [1.5, 4.5]
