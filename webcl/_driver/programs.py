"""Building programs and asking about their kernels."""

import importlib
import linecache
import os
import re
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import pyopencl

from webcl import constants as cl
from webcl._driver import obstacles, pocl, pocl_cache
from webcl._driver.handles import Context, Device, Error, Kernel, Program, error_code, raw
from webcl._driver.signals import signals_blocked
from webcl._version import __version__

_KERNEL_NAMES = 0x1168
_ARG_ADDRESS, _ARG_ACCESS, _ARG_TYPE, _ARG_NAME = 0x1196, 0x1197, 0x1198, 0x119A
_ADDRESSES = {0x119B: "global", 0x119C: "local", 0x119D: "constant", 0x119E: "private"}
_ACCESSES = {0x11A0: "read_only", 0x11A1: "write_only", 0x11A2: "read_write", 0x11A3: "none"}

_TEMPORARY_FILE = re.compile(r"[^\s<=]*/tempfile[\w-]*\.cl")
_GENERATED = "<generated: 'pyopencl invoker for "
_creating = threading.Lock()


class ArgumentInfo(NamedTuple):
    """A kernel's parameter as the driver describes it, with no typedef resolved."""

    name: str
    type_name: str
    address: str
    access: str


class BuildFailure(Exception):
    """The driver's compiler refused a program. The message is its log."""


def build(context: Context, device: Device, code: str | bytes, options: Sequence[str]) -> tuple[Program, str]:
    """Builds source text, or a binary, for one device. Returns the program and the compiler's log.

    This goes round `pyopencl.Program`, which warns about any log, adds an include path, and keeps a cache
    of binaries after which Intel's driver forgets the argument names.
    """
    obstacles.require_headroom()
    program = Program(context, code) if isinstance(code, str) else Program(context, [device], [code])
    options = [*options, *pocl.extra_build_options(device, options)]
    settings = (__version__, options, device.name, device.platform.version)
    try:
        with ExitStack() as stack:
            if device.platform.name == pocl.PLATFORM_NAME:
                options = [*stack.enter_context(pocl_cache.intact_entry(code, settings)), *options]
            program._build(" ".join(options).encode(), [device])
    except Error as error:
        if error_code(error) != cl.BUILD_PROGRAM_FAILURE:
            raise
        raise BuildFailure(_log(program, device)) from error
    return program, _log(program, device)


def _log(program: Program, device: Device) -> str:
    try:
        log = str(program.get_build_info(device, cl.PROGRAM_BUILD_LOG))
    except UnicodeDecodeError as error:  # The compiler quoted half a character.
        log = error.object.decode(errors="replace")
    return _TEMPORARY_FILE.sub("<source>", log).strip()


def kernel_names(program: Program) -> list[str]:
    return [name for name in raw._Program.get_info(program, _KERNEL_NAMES).split(";") if name]


def prepare_for_kernels() -> None:
    """Loads what pyopencl would for its first kernel. Doing so during a build, which frees the GIL, is gratis.

    For each kernel it makes a Python function that we never call, and by default keeps that in a database which
    all of the user's jobs share. That may be damaged or locked, and has no switch but that of all its caches.
    """
    if "PYOPENCL_NO_CACHE" not in os.environ:
        pyopencl._PYOPENCL_NO_CACHE = True
    importlib.import_module("pyopencl.invoker")


def create_kernel(program: Program, name: str) -> Kernel:
    """It runs pyopencl's Python, so keep it out of the reach of Ctrl-C."""
    prepare_for_kernels()
    with _creating:  # Or two threads could give their functions one name, at which pytools warns.
        kernel = Kernel(program, name)
        # The text of each function would be kept for ever, and make naming the next one slower.
        for file in [each for each in list(linecache.cache) if each.startswith(_GENERATED)]:
            linecache.cache.pop(file, None)
    return kernel


def parameter_count(kernel: Kernel) -> int:
    return kernel.num_args


def kernel_parameters(kernel: Kernel) -> list[ArgumentInfo]:
    """Needs the -cl-kernel-arg-info option."""
    ask = partial(raw.Kernel.get_arg_info, kernel)
    return [
        ArgumentInfo(
            ask(i, _ARG_NAME),
            ask(i, _ARG_TYPE),
            _ADDRESSES[ask(i, _ARG_ADDRESS)],
            _ACCESSES[ask(i, _ARG_ACCESS)],
        )
        for i in range(kernel.num_args)
    ]


def work_group_info(kernel: Kernel, device: Device, name: int) -> int:
    return int(raw.Kernel.get_work_group_info(kernel, name, device))


def required_group_size(kernel: Kernel, device: Device) -> tuple[int, ...] | None:
    sizes = tuple(raw.Kernel.get_work_group_info(kernel, cl.KERNEL_COMPILE_WORK_GROUP_SIZE, device))
    return sizes if any(sizes) else None


def program_binary(program: Program) -> bytes:
    """The binary of a program that was built for one device. The context's other devices have empty ones."""
    with signals_blocked():  # PoCL links on this thread.
        return bytes(max(raw._Program.get_info(program, cl.PROGRAM_BINARIES), key=len))
