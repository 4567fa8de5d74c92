"""The rules for making and building programs, and for taking kernels from them."""

import threading

import pytest

from conformance.rules import each_method
from conformance.things import SOURCE
from conformance.validation.conftest import PATIENCE
from webcl.constants import BUILD_ERROR, BUILD_SUCCESS, PROGRAM_BUILD_STATUS
from webcl.strict import WebCLException

rule = pytest.mark.rule

BROKEN = "kernel void broken(global int* out) { out[0] = undeclared; }"
SMALL = "kernel void small(global int* out) { out[0] = 1; }"
EVERY_OPTION = (
    "-D A -D B=2 -DC -DD=4 -cl-opt-disable -cl-single-precision-constant -cl-denorms-are-zero -cl-mad-enable"
    " -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -w -Werror"
)


@pytest.fixture
def program(context):
    """A program that has not been built."""
    return context.createProgram(SOURCE)


@rule("createProgram.empty-source")
def test_empty_source(context, refused):
    context.createProgram(" ")
    with refused():
        context.createProgram("")


@rule("build.no-devices")
def test_building_for_no_device(program, device, refused):
    with refused():
        program.build([])
    program.build([device])


@rule("build.invalid-device-in-list")
def test_building_for_what_is_no_device(program, device, platform, refused):
    for devices in ([None], [platform], [device, 1]):
        with refused():
            program.build(devices)
    program.build([device])


@rule("build.bad-options")
def test_options(context, refused):
    program = context.createProgram(SMALL)
    opencl_only = ["-I .", "-cl-std=CL1.1", "-cl-kernel-arg-info", "-cl-strict-aliasing", "-U A"]
    for options in [*opencl_only, "-W", "-werror", "-w-w", "A", "-D", "-D 1A", "-D =1", "-w -x"]:
        with refused(unless="argument-info-option" if options == "-cl-kernel-arg-info" else None):
            program.build(None, options)
    program.build(None, EVERY_OPTION)


@rule("build.failure")
def test_source_that_does_not_compile(context, device, things, refused):
    assert things.program().getBuildInfo(device, PROGRAM_BUILD_STATUS) == BUILD_SUCCESS
    program = context.createProgram(BROKEN)
    with refused():
        program.build()
    assert program.getBuildInfo(device, PROGRAM_BUILD_STATUS) == BUILD_ERROR


@rule("build.failure")
def test_pragma_of_an_extension_that_is_not_enabled(context, device, refused):
    if "KHR_fp64" not in device.getSupportedExtensions():
        pytest.skip("the device has no KHR_fp64")
    source = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nkernel void f(global double* a) { *a = 1; }"
    with refused(unless="pragma-alone"):
        context.createProgram(source).build()
    with refused():
        context.createProgram(source.partition("\n")[2]).build()


@rule("build.has-kernels")
def test_building_under_a_kernel(program, refused):
    program.build()
    for kernel in [program.createKernel("plain"), *program.createKernelsInProgram()]:
        with refused():
            program.build()
        kernel.release()
    program.build()


@rule("build.blocking-in-callback")
def test_building_in_a_callback(program, in_callback, refused):
    with refused():
        in_callback(program.build)
    built = threading.Event()
    in_callback(lambda: program.build(None, None, lambda *_: built.set()))
    assert built.wait(PATIENCE)


@each_method("not-built", ["createKernel", "createKernelsInProgram"])
def test_kernels_before_a_successful_build(method, context, program, refused):
    broken, arguments = context.createProgram(BROKEN), ["plain"] if method == "createKernel" else []
    with pytest.raises(WebCLException):
        broken.build()
    for unbuilt in (program, broken):
        with refused():
            getattr(unbuilt, method)(*arguments)
    program.build()
    getattr(program, method)(*arguments)


@rule("createKernel.unknown-kernel")
def test_name_of_no_kernel(things, refused):
    things.program().createKernel("plain")
    for name in ("Plain", "plai", "plain ", "plain\0", "", "get_global_id"):
        with refused():
            things.program().createKernel(name)
