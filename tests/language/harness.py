"""Runs translated programs on plain pyopencl, with a fence round every buffer."""

import os
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyopencl as cl

from webcl import _driver as driver
from webcl._language import REPORT_BYTES, Features, Target, translate

FENCE_BYTE = 0x5A


@dataclass
class Local:
    """The size in bytes of a local argument."""

    size: int


@cache
def context():
    """A context on the device whose name has WEBCL_DEVICE in it, or else on the best one."""
    driver.discover()  # Prepares the drivers that need it.
    wanted = os.environ.get("WEBCL_DEVICE", "").lower()
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    named = [device for device in devices if wanted in f"{device.platform.name} {device.name}".lower()]
    device = max(named or devices, key=lambda device: bool(device.type & cl.device_type.GPU))
    return cl.Context([device])


@cache
def queue():
    return cl.CommandQueue(context())


def device_target(**changes):
    """The target that the library gives the compiler for this device."""
    device = queue().device
    (facts,) = (each for each in driver.discover() if each.handle == device)
    own = {"address_bits": device.address_bits, "gpu": facts.stack is None, "faults": facts.compiler_faults}
    return Target(**own | changes)


def build(text):
    """The driver's program for some OpenCL C, past pyopencl's cache and its warning about logs."""
    return driver.build(context(), queue().device, text, ["-cl-std=CL1.2", "-w"])[0]


class Fenced:
    """A buffer inside a larger one whose other bytes are not zero, so stray reads and writes show."""

    def __init__(self, array):
        self.array = array
        self.margin = max(queue().device.mem_base_addr_align // 8, 1024)
        fence = np.full(self.margin, FENCE_BYTE, np.uint8)
        self.bytes = np.concatenate([fence, array.view(np.uint8).ravel(), fence])
        self.whole = cl.Buffer(context(), cl.mem_flags.COPY_HOST_PTR, hostbuf=self.bytes)
        self.buffer = self.whole.get_sub_region(self.margin, array.nbytes)

    def read_back(self):
        cl.enqueue_copy(queue(), self.array, self.buffer)
        cl.enqueue_copy(queue(), self.bytes, self.whole)
        assert (self.bytes[: self.margin] == FENCE_BYTE).all(), "wrote before the buffer"
        assert (self.bytes[-self.margin :] == FENCE_BYTE).all(), "wrote after the buffer"


def launch(built, name, arguments, items=1, group=None, sizes=True, last=()):
    """Run a kernel. Arrays among the arguments are updated in place, and a plain int is an `int`."""
    values, hidden, fenced = [], [], []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            fenced.append(Fenced(argument))
            values.append(fenced[-1].buffer)
            hidden.append(np.uint64(argument.nbytes))
        elif isinstance(argument, Local):
            values.append(cl.LocalMemory(argument.size))
            hidden.append(np.uint64(argument.size))
        else:
            values.append(np.int32(argument) if isinstance(argument, int) else argument)
    kernel = cl.Kernel(built, name)
    for position, value in enumerate([*values, *(hidden if sizes else []), *last]):
        kernel.set_arg(position, value)
    cl.enqueue_nd_range_kernel(queue(), kernel, (items,), group and (group,)).wait()
    for buffer in fenced:
        buffer.read_back()


class Guarded:
    """A program translated and built once, with every guard or with none."""

    def __init__(self, source, *, report=False, unguarded=False, **target):
        self.program = translate(source, device_target(**target))
        proved = frozenset(self.program.sites if unguarded else ())
        self.built = build(self.program.source(proved, features=Features(report=report)))
        self.report = report

    def run(self, name, *arguments, items=1, group=None):
        """Launch a kernel, and return the faults if this is the reporting variant."""
        if not self.report:
            return launch(self.built, name, arguments, items, group)
        log = Fenced(np.zeros(REPORT_BYTES, np.uint8))
        launch(self.built, name, arguments, items, group, last=[log.buffer])
        log.read_back()
        return self.program.faults(log.array.view(np.uint32))


def ints(*values):
    return np.array(values, np.int32)
