"""Ten wrong calls, which mypy must each reject with the code in its comment. This is never run."""

import webcl
import webcl.strict

context = webcl.createContext()
queue = context.createCommandQueue()
buffer = context.createBuffer(webcl.MEM_READ_WRITE, 16)
image = context.createImage(webcl.MEM_READ_WRITE, {"width": 2, "height": 2})
program = context.createProgram("kernel void f(global float* a, float b) {}")
kernel = program.createKernel("f")
data = webcl.Float32Array(4)
strict_kernel = webcl.strict.createContext().createProgram("kernel void f(float a) {}").createKernel("f")

context.createBuffer(webcl.MEM_READ_WRITE, "16")  # rejected: arg-type
queue.enqueueReadBuffer(buffer, True, 0, 16, [0.0] * 4)  # rejected: arg-type
queue.enqueueCopyBuffer(image, buffer, 0, 0, 16)  # rejected: arg-type
queue.enqueueCopyImage(image, image, [0, 0], [1, 1])  # rejected: call-arg
queue.enqueueReadImage(buffer, True, [0, 0], [2, 2], 0, data)  # rejected: call-overload
queue.enqueueNDRangeKernel(program, 1, None, [4])  # rejected: arg-type
queue.enqueueWriteBuffer(buffer, True, 0, 16, data, waitList=[])  # rejected: call-arg
context.getInfo(webcl.CONTEXT_DEVICES)[0].getDevices()  # rejected: attr-defined
kernel.getInfo(webcl.KERNEL_NUM_ARGS).upper()  # rejected: attr-defined
strict_kernel.setArg(0, 2.5)  # rejected: arg-type
