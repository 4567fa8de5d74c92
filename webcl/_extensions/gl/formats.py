"""Which OpenGL internal formats have a WebCL image format with the same bytes."""

from typing import NamedTuple

from webcl import constants as cl


class Format(NamedTuple):
    """One pixel layout, in both APIs' terms."""

    channel_order: int
    channel_type: int
    pixel_bytes: int
    gl_format: int
    gl_type: int


# A WebCL channel order, its channel count, and GL's transfer format for real and for integer channels.
_ORDERS = ((cl.R, 1, 0x1903, 0x8D94), (cl.RG, 2, 0x8227, 0x8228), (cl.RGBA, 4, 0x1908, 0x8D99))

# A WebCL channel type: its bytes, GL's transfer type, and GL's internal formats for the three orders.
_REAL_CHANNELS = {
    cl.UNORM_INT8: (1, 0x1401, (0x8229, 0x822B, 0x8058)),  # R8, RG8, RGBA8
    cl.UNORM_INT16: (2, 0x1403, (0x822A, 0x822C, 0x805B)),  # R16
    cl.SNORM_INT8: (1, 0x1400, (0x8F94, 0x8F95, 0x8F97)),  # R8_SNORM
    cl.SNORM_INT16: (2, 0x1402, (0x8F98, 0x8F99, 0x8F9B)),  # R16_SNORM
    cl.HALF_FLOAT: (2, 0x140B, (0x822D, 0x822F, 0x881A)),  # R16F
    cl.FLOAT: (4, 0x1406, (0x822E, 0x8230, 0x8814)),  # R32F
}
_INTEGER_CHANNELS = {
    cl.SIGNED_INT8: (1, 0x1400, (0x8231, 0x8237, 0x8D8E)),  # R8I
    cl.UNSIGNED_INT8: (1, 0x1401, (0x8232, 0x8238, 0x8D7C)),  # R8UI
    cl.SIGNED_INT16: (2, 0x1402, (0x8233, 0x8239, 0x8D88)),  # R16I
    cl.UNSIGNED_INT16: (2, 0x1403, (0x8234, 0x823A, 0x8D76)),  # R16UI
    cl.SIGNED_INT32: (4, 0x1404, (0x8235, 0x823B, 0x8D82)),  # R32I
    cl.UNSIGNED_INT32: (4, 0x1405, (0x8236, 0x823C, 0x8D70)),  # R32UI
}

FORMATS = {
    internal: Format(order, channel, count * size, integer if channel in _INTEGER_CHANNELS else real, gl_type)
    for channel, (size, gl_type, internals) in (_REAL_CHANNELS | _INTEGER_CHANNELS).items()
    for (order, count, real, integer), internal in zip(_ORDERS, internals, strict=True)
}
FORMATS[0x1908] = FORMATS[0x8058]  # Plain RGBA, as WebGL programs ask for it, is RGBA8.
