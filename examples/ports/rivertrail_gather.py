"""River Trail's runtime: a kernel such as its compiler writes, which reports a bad index through the failure code."""

from webcl import Float32Array, Int32Array
from webcl.ports.rivertrail import DPOInterface

SOURCE = """
__kernel void gather(__global int* _FAILRET, __global float* values, int count, __global int* indices,
                     __global float* result) {
    int i = get_global_id(0);
    if (indices[i] < 0 || indices[i] >= count) *_FAILRET = 1;
    else result[i] = values[indices[i]];
}
"""

context = DPOInterface().getPlatform().createContext()
kernel = context.compileKernel(SOURCE, "gather")
values = Float32Array([1.5, 2.5, 3.5])
result = context.allocateData(values, 4)
kernel.setArgument(0, context.mapData(values))
kernel.setScalarArgument(1, values.length, True, False)
kernel.setArgument(3, result)

for indices in ([2, 0, 1, 2], [2, 0, 7, 2]):
    kernel.setArgument(2, context.mapData(Int32Array(indices)))
    failure = kernel.run(1, [4])
    outcome = f"failure {failure}" if failure else result.getValue().tolist()
    print(f"{indices} gives {outcome} in {context.lastExecutionTime} ns")
