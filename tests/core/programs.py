"""The start of each program that the tests of this folder run in a process of its own."""

#: A context, a queue, a buffer of 16 ints, and two kernels that are set to it.
SETUP = '''
import gc, os, signal, sys, threading, time
import numpy as np
import webcl.strict as webcl
from webcl.strict import Int32Array, Uint32Array, WebCLEvent, WebCLException

context = webcl.createContext()
device = context.getInfo(webcl.CONTEXT_DEVICES)[0]
queue = context.createCommandQueue()
buffer = context.createBuffer(webcl.MEM_READ_WRITE, 64)
program = context.createProgram("""
    kernel void add(global int* a, int n) { a[get_global_id(0)] += n; }
    kernel void spin(global uint* a, uint rounds) {
        uint x = a[0];
        for (uint i = 0; i < rounds; i++)
            for (uint j = 0; j < 1000000; j++) x = (x ^ (x >> 7)) * 1664525u + j;
        a[0] = x;
    }
    kernel void scratch(global int* a, local int* room, uint count) {
        for (uint i = 0; i < count; i++) room[i] = i;
        a[0] = room[count - 1];
    }
""")
program.build()
add, spin = program.createKernel("add"), program.createKernel("spin")
for kernel, value in ((add, Int32Array([1])), (spin, Uint32Array([50]))):
    kernel.setArg(0, buffer)
    kernel.setArg(1, value)

def prolong_spin():
    # For years. A GPU may be shared, and a failing test must not hold it, so there it takes about two minutes.
    on_gpu = device.getInfo(webcl.DEVICE_TYPE) & webcl.DEVICE_TYPE_GPU
    spin.setArg(1, Uint32Array([16000 if on_gpu else 4000000000]))

def launch(kernel=add, wait=None, event=None):
    queue.enqueueNDRangeKernel(kernel, 1, None, [1], None, wait, event)

def first():
    result = Int32Array(1)
    queue.enqueueReadBuffer(buffer, True, 0, 4, result)
    return result[0]

def status(event):
    return event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS)

def error_of(call, *arguments):
    try:
        call(*arguments)
    except WebCLException as error:
        return error.name
'''
