"""NOOOCL: adds two vectors of doubles without ever blocking, and prints their mean."""

import math

from webcl.ports import nooocl
from webcl.ports.nooocl import Buffer, CLBuffer, CLCommandQueue, CLContext, CLError, CLHost, NDRange, ref

SOURCE = """
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void vecAdd(__global double *a, __global double *b, __global double *c, const unsigned int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}
"""

host = CLHost.createV11()
defs, double = host.cl.defs, ref.types.double
devices = [
    device for platform in host.getPlatforms() for device in platform.allDevices() if device.doubleFpConfig
]
if not devices:
    raise SystemExit("This example needs a device with double precision.")
device = devices[0]
context = CLContext(device)
queue = CLCommandQueue(context, device)

n = 1000
size = n * double.size
h_a, h_b, h_c = Buffer(size), Buffer(size), Buffer(size)
for offset in range(0, size, double.size):
    double.set(h_a, offset, 0.1)
    double.set(h_b, offset, 0.2)

d_a = CLBuffer(context, defs.CL_MEM_READ_ONLY, size)
d_b = CLBuffer(context, defs.CL_MEM_READ_ONLY, size)
d_c = CLBuffer(context, defs.CL_MEM_WRITE_ONLY, size)
queue.enqueueWriteBuffer(d_a, 0, size, h_a)
queue.enqueueWriteBuffer(d_b, 0, size, h_b)
program = context.createProgram(SOURCE)


def launch():
    status = program.getBuildStatus(device)
    if status < 0:
        raise CLError(status, program.getBuildLog(device))
    kernel = program.createKernel("vecAdd")
    kernel.setArg(0, d_a)
    kernel.setArg(1, d_b)
    kernel.setArg(2, d_c)
    kernel.setArg(3, n, "uint")
    queue.enqueueNDRangeKernel(kernel, NDRange(math.ceil(n / 64) * 64), NDRange(64))
    return queue.waitable().enqueueReadBuffer(d_c, 0, size, h_c).promise.then(report)


def report():
    total = math.fsum(double.get(h_c, offset) for offset in range(0, size, double.size))
    print("Final result:", total / n)


# The program ends here. As in Node, the process lives until its promises have settled.
nooocl.scope(lambda: program.build("-cl-fast-relaxed-math").then(launch))
