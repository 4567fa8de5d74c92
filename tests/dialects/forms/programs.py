"""Programs, their options and their language."""

import pytest

from tests.dialects.forms import form
from tests.dialects.rig import Calls
from webcl import constants as cl

SEVEN = "kernel void f(global int* out) { out[0] = 7; }"


def built(rig, source, options=None):
    program = rig.context.createProgram(source)
    program.build(None, options)
    return program


@form("program-with-source")
def program_with_source(rig):
    assert rig.context.createProgramWithSource(SEVEN).getInfo(cl.PROGRAM_SOURCE) == SEVEN


@form("build-program")
def build_program(rig):
    for devices in ([rig.device], []):
        program = rig.context.createProgram(SEVEN)
        program.buildProgram(devices, "")
        assert rig.result_of(program) == [7, 0]


@form("build-one-device")
def build_one_device(rig):
    program = rig.context.createProgram(SEVEN)
    program.build(rig.device)
    assert rig.result_of(program) == [7, 0]


@form("build-user-data")
def build_user_data(rig):
    for source, error in [(SEVEN, cl.SUCCESS), ("not C", cl.BUILD_PROGRAM_FAILURE)]:
        done = Calls()
        rig.context.createProgram(source).build([rig.device], None, "data", done)
        assert done.wait() == (error, "data")
    program = rig.context.createProgram(SEVEN)
    program.build([rig.device], None, None, None)
    assert rig.result_of(program) == [7, 0]


@form("get-program-build-info")
def get_program_build_info(rig):
    assert rig.program.getProgramBuildInfo(rig.device, cl.PROGRAM_BUILD_STATUS) == cl.BUILD_SUCCESS


@form("define-without-space")
def define_without_space(rig):
    assert rig.result_of(built(rig, SEVEN.replace("7", "N + M"), "-DN=3 -D M=4")) == [7, 0]


@form("argument-info-option")
def argument_info_option(rig):
    assert built(rig, SEVEN, "-cl-kernel-arg-info").createKernel("f").getArgInfo(0).name == "out"


@form("pragma-alone")
def pragma_alone(rig):
    if "KHR_fp64" not in rig.device.getSupportedExtensions():
        pytest.skip("the device has no KHR_fp64")
    pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    source = "kernel void f(global int* out) { real x = out[1] + 16777216; out[0] = (x + 1) - x; }"
    assert rig.result_of(built(rig, f"{pragma}typedef double real;\n{source}")) == [1, 0]
    # Source that can do without the extension means what it does in 1.0.
    guarded = f"#ifdef cl_khr_fp64\n{pragma}#error enabled\n#endif\n{SEVEN}"
    assert rig.result_of(built(rig, guarded)) == [7, 0]


@form("core-pragmas")
def core_pragmas(rig):
    source = """
        #pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
        #pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
        kernel void f(global int* out) { atom_inc(out + 1); }"""
    assert rig.result_of(built(rig, source), 3) == [0, 3]


@form("struct-pointers")
def struct_pointers(rig):
    source = "typedef struct { int a, b; } Pair; kernel void f(global Pair* out) { out->b = 5; }"
    assert rig.result_of(built(rig, source)) == [0, 5]
