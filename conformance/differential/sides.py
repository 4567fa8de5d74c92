"""The ways to run a kernel. Each is used in a child process, which a kernel may crash or keep busy for ever."""

import os
import warnings
from contextlib import suppress
from enum import Enum
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl

import webcl
from conformance.differential import launches
from conformance.differential.launches import IMAGE_SIDE, LOCAL_BYTES, Argument, Launch, Signature
from webcl import _driver as driver
from webcl._api.resource import unwrap
from webcl._kernels import tiers

# Each buffer is part of a larger one, with this many canary bytes on either side.
_MARGIN = 4096
_CANARY = 0x5A
_USUAL_PRICE = tiers.PRICE
_CHANNEL_TYPES = {"f": webcl.FLOAT, "i": webcl.SIGNED_INT32, "u": webcl.UNSIGNED_INT32}
# Fills as much local memory as every device has. The next kernel is likely to be given the same.
_SOIL = """kernel void soil(uint word) {
    volatile local uint all[4096];
    for (int i = get_local_id(0); i < 4096; i += get_local_size(0)) all[i] = word;
}"""


class Tier(Enum):
    """The variants of a kernel that webcl may launch."""

    REPORTING = "under WEBCL_DEBUG"
    FIRST = "as first built"
    PROVED = "as proved"


class Code(NamedTuple):
    source: str
    options: str

    def unfused(self) -> "Code":
        """The same, with every product rounded before it is added to."""
        return self._replace(source=f"#pragma OPENCL FP_CONTRACT OFF\n#line 1\n{self.source}")

    def unoptimised(self) -> "Code":
        return self._replace(options=f"{self.options} -cl-opt-disable")


class Result(NamedTuple):
    """What each buffer and image holds after a launch, and the accesses that were reported as out of bounds."""

    outputs: dict[int, np.ndarray]
    canaries_alive: bool
    faults: list[str]
    #: All that WEBCL_DEBUG reported.
    findings: tuple[str, ...] = ()


@cache
def _context() -> webcl.WebCLContext:
    webcl.enableExtension("KHR_fp64")
    webcl.enableExtension("WEBCL_validation_info")
    return webcl.createContext()


@cache
def _plain_context() -> cl.Context:
    wanted = device_name()
    devices = []
    for platform in cl.get_platforms():
        with suppress(cl.Error):
            devices += platform.get_devices()
    return cl.Context([next(each for each in devices if _label(each.name, each.driver_version) == wanted)])


def _label(name: str, version: str) -> str:
    return f"{name.strip()}, driver {version.strip()}"


def device_name() -> str:
    (device,) = _context().getInfo(webcl.CONTEXT_DEVICES)
    return _label(device.getInfo(webcl.DEVICE_NAME), device.getInfo(webcl.DRIVER_VERSION))


@lru_cache(2 * len(Tier))
def _program(code: Code, tier: Tier) -> webcl.WebCLProgram:
    os.environ["WEBCL_DEBUG"] = str(int(tier is Tier.REPORTING))
    program = _context().createProgram(code.source)
    program.build(None, code.options)
    return program


@lru_cache(4)
def _plain_program(code: Code) -> cl.Program:
    context = _plain_context()
    return driver.build(
        context, context.devices[0], code.source, ["-cl-std=CL1.2", "-w", *code.options.split()]
    )[0]


def signatures(code: Code) -> list[Signature]:
    """The kernels of a program."""
    found = []
    for kernel in _program(code, Tier.REPORTING).createKernelsInProgram():
        name = kernel.getInfo(webcl.KERNEL_FUNCTION_NAME)
        infos = map(kernel.getArgInfo, range(kernel.getInfo(webcl.KERNEL_NUM_ARGS)))
        required = tuple(kernel.getWorkGroupInfo(None, webcl.KERNEL_COMPILE_WORK_GROUP_SIZE))
        text = launches.text_of(code.source, name)
        parameters = [(_type_name(each, text), each.addressQualifier) for each in infos]
        found.append(Signature(name, parameters, launches.group_for(text, required)))
    return found


def _type_name(info: webcl.WebCLKernelArgInfo, text: str) -> str:
    is_image = info.typeName == "image2d_t"
    return f"image2d_t {launches.channel_type(text, info.name)}" if is_image else info.typeName


def validate(code: Code) -> None:
    """Raises if the program is not valid WebCL C."""
    _context().createProgram(code.source).validate(None, code.options)


def build_plain(code: Code) -> None:
    """Raises if the driver refuses the program as it stands."""
    _plain_program(code)


def run_webcl(code: Code, launch: Launch, tier: Tier) -> Result:
    """Launch through the public API."""
    tiers.PRICE = 0 if tier is Tier.PROVED else _USUAL_PRICE  # A launch this short would not earn a proof.
    context, kernel = _context(), _program(code, tier).createKernel(launch.kernel)
    queue, hosts = context.createCommandQueue(), _host_copies(launch)
    if told := unwrap(kernel).slots and unwrap(kernel).slots[0].findings:
        told.forget()  # Or this launch would not tell what an earlier one has.
    memories = {}
    for position, (kind, data) in enumerate(launch.arguments):
        value: Any = np.uint32([LOCAL_BYTES]) if kind == "local" else data
        if kind == "buffer":
            memories[position] = context.createBuffer(
                webcl.MEM_READ_WRITE, hosts[position].nbytes, hosts[position]
            )
            value = memories[position].createSubBuffer(webcl.MEM_READ_WRITE, _MARGIN, value.nbytes)
        elif kind == "image":
            shape = {
                "width": IMAGE_SIDE,
                "height": IMAGE_SIDE,
                "channelType": _CHANNEL_TYPES[value.dtype.kind],
            }
            value = memories[position] = context.createImage(webcl.MEM_READ_WRITE, shape, data)
        elif kind == "sampler":
            value = context.createSampler(False, webcl.ADDRESS_CLAMP_TO_EDGE, webcl.FILTER_NEAREST)
        kernel.setArg(position, value)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        queue.enqueueNDRangeKernel(kernel, len(launch.size), None, launch.size, launch.group)
        queue.finish()
    for position, memory in memories.items():
        if launch.arguments[position].kind == "image":
            queue.enqueueReadImage(memory, True, [0, 0], [IMAGE_SIDE, IMAGE_SIDE], 0, hosts[position])
        else:
            queue.enqueueReadBuffer(memory, True, 0, hosts[position].nbytes, hosts[position])
    findings = tuple(str(each.message) for each in caught)
    faults = [each for each in findings if "out-of-bounds" in each or "misaligned" in each]
    return _result(launch, hosts, faults)._replace(findings=findings)


def run_plain(code: Code, launch: Launch, leftover: int = 0) -> Result:
    """Launch the source as it stands, with no check at all, after filling local memory with `leftover`."""
    context, kernel = _plain_context(), cl.Kernel(_plain_program(code), launch.kernel)
    queue, hosts = cl.CommandQueue(context), _host_copies(launch)
    flags, memories, values = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, {}, []
    for position, (kind, data) in enumerate(launch.arguments):
        value: Any = cl.LocalMemory(LOCAL_BYTES) if kind == "local" else data
        if kind == "buffer":
            memories[position] = cl.Buffer(context, flags, hostbuf=hosts[position])
            value = memories[position].get_sub_region(_MARGIN, value.nbytes)
        elif kind == "image":
            format = cl.ImageFormat(cl.channel_order.RGBA, _CHANNEL_TYPES[value.dtype.kind])
            value = memories[position] = cl.create_image(
                context, flags, format, (IMAGE_SIDE,) * 2, hostbuf=data
            )
        elif kind == "sampler":
            value = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
        kernel.set_arg(position, value)
        values.append(value)
    soil = cl.Kernel(_plain_program(Code(_SOIL, "")), "soil")
    soil.set_arg(0, np.uint32(leftover))
    cl.enqueue_nd_range_kernel(queue, soil, (32 * 8 * queue.device.max_compute_units,), (32,))
    cl.enqueue_nd_range_kernel(queue, kernel, launch.size, launch.group).wait()
    for position, memory in memories.items():
        region = {"origin": (0, 0), "region": (IMAGE_SIDE,) * 2} if isinstance(memory, cl.Image) else {}
        cl.enqueue_copy(queue, hosts[position], memory, **region)
    return _result(launch, hosts, [])


def _host_copies(launch: Launch) -> dict[int, np.ndarray]:
    """The bytes of each image, and of each buffer with its canaries."""
    return {
        position: np.pad(_bytes(each), _MARGIN * (each.kind == "buffer"), constant_values=_CANARY)
        for position, each in enumerate(launch.arguments)
        if each.kind in ("buffer", "image")
    }


def _bytes(argument: Argument) -> np.ndarray:
    assert argument.data is not None
    return argument.data.ravel().view(np.uint8)


def _result(launch: Launch, hosts: dict[int, np.ndarray], faults: list[str]) -> Result:
    outputs, alive = {}, True
    for position, host in hosts.items():
        kind, data = launch.arguments[position]
        assert data is not None
        if kind == "buffer":
            alive &= bool((host[:_MARGIN] == _CANARY).all() and (host[-_MARGIN:] == _CANARY).all())
            host = host[_MARGIN:-_MARGIN]
        outputs[position] = host.view(data.dtype)
    return Result(outputs, alive, faults)
