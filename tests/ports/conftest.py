"""NOOOCL's objects, made once for each device. All kernels are in one program, since builds are slow."""

import pytest

from conformance.devices import device_names
from tests.ports.promises import result_of
from webcl.ports.nooocl import CLCommandQueue, CLContext, CLHost

SOURCE = """
kernel void doStuff(global float* data, uint someValue, local float* tmp) {
    tmp[get_local_id(0)] = someValue;
    data[get_global_id(0)] += tmp[get_local_id(0)];
}
kernel void toGray(read_only image2d_t src, write_only image2d_t dst, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    uint4 pixel = read_imageui(src, sampler, at);
    write_imageui(dst, at, (uint4)((uint3)((pixel.x + pixel.y + pixel.z) / 3), pixel.w));
}
typedef struct { int a, b; } Pair;
kernel void kinds(global float* out, global int* maybe, int number, float2 vector, Pair pair) {
    out[0] = maybe != 0; out[1] = number; out[2] = vector.y; out[3] = pair.b;
}
"""


@pytest.fixture(scope="session", params=range(len(device_names())), ids="device{}".format)
def index(request):
    return request.param


@pytest.fixture(scope="session")
def host():
    return CLHost.createV11()


@pytest.fixture(scope="session")
def defs(host):
    return host.cl.defs


@pytest.fixture(scope="session")
def device(host, index):
    return [device for platform in host.getPlatforms() for device in platform.allDevices()][index]


@pytest.fixture(scope="session")
def context(device):
    return CLContext(device)


@pytest.fixture
def queue(context, device):
    return CLCommandQueue(context, device)


@pytest.fixture(scope="session")
def program(context, device):
    program = context.createProgram(SOURCE)
    result_of(program.build("-cl-fast-relaxed-math"))
    assert program.getBuildStatus(device) == 0, program.getBuildLog(device)
    return program
