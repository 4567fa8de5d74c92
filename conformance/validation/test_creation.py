"""The rules for making queues, buffers, images and samplers."""

import itertools

import pytest

import spec
from conformance.rules import each_method
from conformance.things import host
from webcl import constants as cl

rule = pytest.mark.rule

FLAGS = [cl.MEM_READ_WRITE, cl.MEM_WRITE_ONLY, cl.MEM_READ_ONLY]
REPEATING = [cl.ADDRESS_REPEAT, cl.ADDRESS_MIRRORED_REPEAT]
CLAMPING = [cl.ADDRESS_CLAMP_TO_EDGE, cl.ADDRESS_CLAMP]


def group(title):
    """Return the values of one group of constants."""
    [names] = [group["constants"] for group in spec.load("constants") if group["group"] == title]
    return [spec.constants()[name] for name in names]


@each_method("bad-flags", ["createBuffer", "createImage", "createSubBuffer", "getSupportedImageFormats"])
def test_memory_flags(method, things, refused):
    rest = {
        "createBuffer": [4, host()],
        "createImage": [{"width": 1, "height": 1}, host()],
        "createSubBuffer": [0, 4],
    }
    call = getattr(things.buffer() if method == "createSubBuffer" else things.context, method)
    for flags in FLAGS:
        call(flags, *rest.get(method, []))
    for flags in (0, -1, cl.MEM_READ_ONLY | cl.MEM_WRITE_ONLY, 8, cl.MEM_READ_WRITE | 32, 2**32 + 1):
        older = method in ("createBuffer", "createImage") and flags in (0, 8, cl.MEM_READ_WRITE | 32)
        with refused(unless="host-pointer-flags" if older else None):
            call(flags, *rest.get(method, []))


@rule("createBuffer.bad-size")
def test_buffer_size(things, device, refused):
    # The largest buffer is made in test_limits.py, on a device that claims less memory.
    things.buffer(1)
    largest = device.getInfo(cl.DEVICE_MAX_MEM_ALLOC_SIZE)
    for size in (0, -1, largest + 1, 4 * largest + 1):
        with refused():
            things.buffer(size)


@rule("createBuffer.host-too-small")
def test_buffer_contents_one_byte_short(context, refused):
    for size in (16, 15):
        context.createBuffer(cl.MEM_READ_WRITE, size, host(16, "float32"))
    with refused():
        context.createBuffer(cl.MEM_READ_WRITE, 17, host(16, "float32"))


@rule("createSubBuffer.nested")
def test_sub_buffer_of_a_sub_buffer(things, refused):
    part = things.buffer().createSubBuffer(cl.MEM_READ_WRITE, 0, 8)
    with refused():
        part.createSubBuffer(cl.MEM_READ_WRITE, 0, 4)


@rule("createSubBuffer.wider-access")
def test_sub_buffer_with_more_access(context, refused):
    for flags in (cl.MEM_READ_ONLY, cl.MEM_WRITE_ONLY):
        parent = context.createBuffer(flags, 8)
        parent.createSubBuffer(flags, 0, 4)
        for other in set(FLAGS) - {flags}:
            with refused():
                parent.createSubBuffer(other, 0, 4)


@rule("createSubBuffer.empty")
def test_empty_sub_buffer(things, refused):
    things.buffer().createSubBuffer(cl.MEM_READ_WRITE, 0, 1)
    with refused():
        things.buffer().createSubBuffer(cl.MEM_READ_WRITE, 0, 0)


@rule("createSubBuffer.outside-buffer")
def test_sub_buffer_past_the_end(things, device, refused):
    step = device.getInfo(cl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8
    parent = things.buffer(step + 5)
    parent.createSubBuffer(cl.MEM_READ_WRITE, step, 5)
    for origin, size in ((step, 6), (0, step + 6), (2 * step, 1), (-step, 1), (2**32, 1), (step, -1)):
        with refused():
            parent.createSubBuffer(cl.MEM_READ_WRITE, origin, size)


@rule("createSubBuffer.misaligned")
def test_sub_buffer_alignment(things, device, refused):
    step = device.getInfo(cl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8
    parent = things.buffer(2 * step)
    parent.createSubBuffer(cl.MEM_READ_WRITE, step, 1)
    for origin in (1, step // 2, step - 1, step + 1):
        with refused():
            parent.createSubBuffer(cl.MEM_READ_WRITE, origin, 1)


@pytest.mark.parametrize(
    "side", [pytest.param(side, marks=rule(f"createImage.bad-{side}")) for side in ("width", "height")]
)
def test_image_size(side, things, device, refused):
    largest = device.getInfo(spec.constants()[f"DEVICE_IMAGE2D_MAX_{side.upper()}"])
    for size in (1, largest):
        things.image(**{"width": 1, "height": 1, side: size})
    for size in (0, -1, largest + 1, 2**32 + 1, "10"):
        with refused():
            things.image(**{"width": 1, "height": 1, side: size})


@rule("createImage.pitch-without-host")
def test_pitch_without_contents(things, refused):
    things.image(4, 3, rowPitch=0)
    with refused(unless="pitch-without-data"):
        things.image(4, 3, rowPitch=16)


@rule("createImage.pitch-too-small")
def test_pitch_shorter_than_a_row(context, refused):
    floats = {"width": 4, "height": 3, "channelType": cl.FLOAT}
    for pitch in (0, 64, 65, 80):
        context.createImage(cl.MEM_READ_WRITE, floats | {"rowPitch": pitch}, host())
    for pitch in (1, 48, 63, -1, "64"):
        with refused():
            context.createImage(cl.MEM_READ_WRITE, floats | {"rowPitch": pitch}, host())


@rule("createImage.host-too-small")
def test_image_contents_one_byte_short(context, refused):
    for pitch, size in ((0, 3 * 16), (24, 3 * 24)):
        descriptor = {"width": 4, "height": 3, "rowPitch": pitch}
        context.createImage(cl.MEM_READ_WRITE, descriptor, host(size))
        with refused():
            context.createImage(cl.MEM_READ_WRITE, descriptor, host(size - 1))


@rule("createImage.bad-format")
def test_format_that_does_not_exist(things, refused):
    things.image(channelOrder=cl.RGBA, channelType=cl.FLOAT)
    for field, values in (("channelOrder", group("Channel orders")), ("channelType", group("Channel types"))):
        for wrong in (0, -1, min(values) - 1, max(values) + 1):
            with refused():
                things.image(**{field: wrong})


@rule("createImage.bad-format", "createImage.bad-width")
def test_descriptor_with_older_members(things, refused):
    """Ignoring them, as Web IDL would, makes another image than was meant."""
    things.image(channelType=cl.FLOAT)
    with refused("createImage.bad-format", unless="descriptor-data-type"):
        things.image(channelDataType=cl.FLOAT)
    with refused("createImage.bad-width", unless="descriptor-node"):
        things.image(4, 3, size=[4, 3])


@rule("createImage.unsupported-format")
@pytest.mark.parametrize("flags", FLAGS)
def test_every_format_is_offered_or_refused(flags, things, refused):
    offered = {(row.channelOrder, row.channelType) for row in things.context.getSupportedImageFormats(flags)}
    # With these orders and types every pair is a valid format, whether or not a device has it.
    orders = [cl.R, cl.A, cl.RG, cl.RA, cl.RGBA, cl.Rx, cl.RGx]
    types = set(group("Channel types")) - {cl.UNORM_SHORT_565, cl.UNORM_SHORT_555, cl.UNORM_INT_101010}
    missing = set(itertools.product(orders, types)) - offered
    for order, kind in offered:
        things.image(flags=flags, channelOrder=order, channelType=kind)
    if not missing:
        pytest.skip("the device has no format that it does not support")
    for order, kind in missing:
        with refused():
            things.image(flags=flags, channelOrder=order, channelType=kind)


@rule("createSampler.bad-addressing")
def test_addressing_modes(context, refused):
    for mode in CLAMPING + REPEATING:
        context.createSampler(True, mode, cl.FILTER_NEAREST)
    address_none = cl.ADDRESS_CLAMP_TO_EDGE - 1
    for mode in (0, address_none, cl.ADDRESS_MIRRORED_REPEAT + 1):
        with refused():
            context.createSampler(True, mode, cl.FILTER_NEAREST)


@rule("createSampler.bad-filter")
def test_filter_modes(context, refused):
    for mode in (cl.FILTER_NEAREST, cl.FILTER_LINEAR):
        context.createSampler(True, cl.ADDRESS_CLAMP, mode)
    for mode in (0, cl.FILTER_NEAREST - 1, cl.FILTER_LINEAR + 1):
        with refused():
            context.createSampler(True, cl.ADDRESS_CLAMP, mode)


@rule("createSampler.repeat-unnormalized")
def test_repeating_in_pixels(context, refused):
    for mode in CLAMPING:
        context.createSampler(False, mode, cl.FILTER_NEAREST)
    for mode in REPEATING:
        with refused():
            context.createSampler(False, mode, cl.FILTER_NEAREST)


@rule("createCommandQueue.in-callback")
def test_queue_in_a_callback(context, in_callback, refused):
    context.createCommandQueue()
    with refused(unless="blocking-in-callback"):
        in_callback(context.createCommandQueue)


@rule("createCommandQueue.invalid-device")
def test_queue_for_no_device(context, device, platform, refused):
    context.createCommandQueue(device)
    for wrong, form in [
        (platform, None),
        ([], None),
        ([device], "queue-device-list"),
        (2, "queue-without-device"),
    ]:
        with refused(unless=form):
            context.createCommandQueue(wrong)


@rule("createCommandQueue.bad-properties")
def test_queue_properties(context, device, refused):
    for properties in (0, device.getInfo(cl.DEVICE_QUEUE_PROPERTIES)):
        context.createCommandQueue(device, properties)
    for properties in (4, 4 | cl.QUEUE_PROFILING_ENABLE, -1, 2**32):
        with refused():
            context.createCommandQueue(device, properties)
