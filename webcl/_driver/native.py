"""What only WEBCL_native asks of the driver: host memory, binaries, and pyopencl's public wrappers."""

from typing import Any

import pyopencl

from webcl import constants as cl
from webcl._driver.handles import Buffer, Context, Image, Program, raw


def wrap_buffer(context: Context, memory: Any) -> Buffer:
    """A buffer over `memory`. The caller keeps that alive for as long as a command may use it."""
    return Buffer(context, cl.MEM_READ_WRITE | cl.MEM_USE_HOST_PTR, memory.nbytes, memory)


def wrap_image(
    context: Context, flags: int, image_format: tuple[int, int], shape: tuple[int, ...], memory: Any
) -> Image:
    """The same for an image, whose pixels must be packed: NVIDIA's driver ignores a slice pitch here."""
    create: Any = pyopencl.create_image
    image: Image = create(
        context, flags | cl.MEM_USE_HOST_PTR, raw.ImageFormat(*image_format), shape, hostbuf=memory
    )
    return image


def program_binary(program: Program) -> bytes:
    """The binary of a program that was built for one device. The context's other devices have empty ones."""
    return bytes(max(raw._Program.get_info(program, cl.PROGRAM_BINARIES), key=len))


def public_program(program: Program) -> pyopencl.Program:
    return pyopencl.Program(program)
