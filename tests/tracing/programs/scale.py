"""A hand port of scale.js, in another dialect, with its own order, layout and queries."""

import math
import random
import time

import webcl.strict as webcl

SOURCE = """
// Écrit à la main.
kernel void scale(global float *out, global const int *in, float by)
{
    int i = get_global_id(0); out[i] = in[i]*by + SHIFT;
}
"""
n = 64
context = webcl.createContext()
output = context.createBuffer(webcl.MEM_WRITE_ONLY, 4 * n)
source = context.createBuffer(webcl.MEM_READ_ONLY, 4 * n)
queue = context.createCommandQueue()
program = context.createProgram(SOURCE)
program.build(None, f"-w -DSHIFT={n // 8}")
[kernel] = program.createKernelsInProgram()
kernel.setArg(1, source)
kernel.setArg(0, output)
numbers, results = webcl.Int32Array(n + 5), webcl.Float32Array(n)
start = time.time() * 1000
for _ in range(2):
    for i in range(n):
        byte = int(random.random() * 1000) & 255
        numbers[i] = (byte - 256 if byte > 127 else byte) << 4
    queue.enqueueWriteBuffer(source, False, 0, 4 * n, numbers)
    print(1 / (time.perf_counter() - time.perf_counter()), output.getInfo(webcl.MEM_SIZE))
    kernel.setArg(2, webcl.Float32Array([math.sin(round(time.time() * 1000 - start))]))
    queue.enqueueNDRangeKernel(kernel, 1, [0], [n])
    queue.flush()
    queue.enqueueReadBuffer(output, True, 0, 4 * n, results)
output.release()
