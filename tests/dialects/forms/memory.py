"""Buffers and images."""

import numpy as np
import pytest

from tests.dialects.forms import form
from webcl import Int32Array, WebCLException, WebCLImageDescriptor
from webcl import constants as cl

RW = cl.MEM_READ_WRITE
PIXELS = bytes(range(24))


@form("host-pointer-flags")
def host_pointer_flags(rig):
    for flags in (
        RW | cl.MEM_COPY_HOST_PTR,
        cl.MEM_USE_HOST_PTR,
        RW | cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR,
    ):
        data = Int32Array([1, 2])
        buffer = rig.context.createBuffer(flags, 8, data)
        data[0] = 9
        assert rig.read(buffer) == [1, 2]
    assert rig.read(rig.context.createBuffer(RW | cl.MEM_ALLOC_HOST_PTR, 4)) == [0]
    with pytest.raises(WebCLException, match="INVALID_HOST_PTR"):
        rig.context.createBuffer(RW | cl.MEM_COPY_HOST_PTR, 4)


@form("host-pointer-flags")
def host_pointer_flags_of_an_image(rig):
    rig.need_images()
    image = rig.context.createImage(RW | cl.MEM_USE_HOST_PTR, {"width": 3, "height": 2}, PIXELS)
    assert rig.pixels(image) == list(PIXELS)


@form("mapping")
def mapping(rig):
    buffer = rig.buffer([1, 2, 3])
    view = rig.queue.enqueueMapBuffer(buffer, cl.TRUE, cl.MAP_READ | cl.MAP_WRITE, 4, 8)
    assert list(view) == list(Int32Array([2, 3]).tobytes())
    view.view(np.int32)[1] = 7
    rig.queue.enqueueUnmapMemObject(buffer, view)
    assert rig.read(buffer) == [1, 2, 7]
    buffer.release()
    assert view.view(np.int32).tolist() == [2, 7]


@form("host-pointer-flags")
def mapping_updates_the_array_in_use(rig):
    data = Int32Array(2)
    buffer = rig.context.createBuffer(RW | cl.MEM_USE_HOST_PTR, 8, data)
    rig.run(rig.kernel("place", buffer), 2)
    rig.queue.enqueueMapBuffer(buffer, True, cl.MAP_READ, 0, 8)
    assert list(data) == [200, 201]


@form("descriptor-node")
def descriptor_node(rig):
    rig.need_images()
    descriptor = {"order": cl.RGBA, "data_type": cl.UNSIGNED_INT8, "size": [3, 2], "rowPitch": 16}
    image = rig.context.createImage(RW, descriptor, bytes(range(32)))
    assert image.getInfo() == WebCLImageDescriptor(cl.RGBA, cl.UNSIGNED_INT8, 3, 2, 16)
    assert rig.pixels(image) == [*range(12), *range(16, 28)]
    with pytest.raises(WebCLException, match="WEBCL_EXTENSION_NOT_ENABLED"):
        rig.context.createImage(RW, {"size": [3, 2, 2]})


@form("descriptor-data-type")
def descriptor_data_type(rig):
    rig.need_images()
    descriptor = {"channelOrder": cl.RGBA, "channelDataType": cl.FLOAT, "width": 3, "height": 2}
    assert rig.context.createImage(RW, descriptor).getInfo().channelType == cl.FLOAT
    with pytest.raises(WebCLException, match=r"INVALID_IMAGE_FORMAT_DESCRIPTOR.*channelDataType"):
        rig.context.createImage(RW, {**descriptor, "channelType": cl.UNORM_INT8})
    with pytest.warns(match="channelDataType is ignored, since 8 is no channel type"):
        image = rig.context.createImage(RW, {**descriptor, "channelDataType": 8})
    assert image.getInfo().channelType == cl.UNORM_INT8


@form("descriptor-data-type")
def descriptor_data_type_as_an_attribute(rig):
    rig.need_images()
    descriptor = WebCLImageDescriptor(width=3, height=2)
    descriptor.channelDataType = cl.FLOAT
    assert rig.context.createImage(RW, descriptor).getInfo().channelType == cl.FLOAT


@form("pitch-without-data")
def pitch_without_data(rig):
    rig.need_images()
    for descriptor in (
        {"width": 3, "height": 2, "rowPitch": 16},
        WebCLImageDescriptor(width=3, height=2, rowPitch=12),
    ):
        assert rig.pixels(rig.context.createImage(RW, descriptor, None)) == [0] * 24


def check_sized(rig, create):
    rig.need_images()
    image = create(RW, {"channelOrder": cl.RGBA, "channelDataType": cl.FLOAT}, 3, 2, 0)
    assert image.getInfo() == WebCLImageDescriptor(cl.RGBA, cl.FLOAT, 3, 2, 48)


@form("create-image-2d")
def create_image_2d(rig):
    check_sized(rig, rig.context.createImage2D)


@form("create-image-sizes")
def create_image_sizes(rig):
    check_sized(rig, rig.context.createImage)


@form("create-image-3d")
def create_image_3d(rig):
    rig.need_images()
    root = rig.new_root()
    root.enableExtension("WEBCL_native")
    context = root.createContext()
    image = context.createImage3D(cl.MEM_READ_ONLY, {"channelDataType": cl.UNSIGNED_INT8}, 2, 1, 3, 0, 0)
    queue, data = context.createCommandQueue(), bytearray(24)
    queue.enqueueWriteImage(image, True, [0, 0, 0], [2, 1, 3], 8, 16, bytes(range(48)), [])
    queue.enqueueReadImage(image, True, [0, 0, 0], [2, 1, 3], 0, 0, data, [])
    assert list(data) == [*range(8), *range(16, 24), *range(32, 40)]
    assert context.getSupportedImageFormats(cl.MEM_READ_ONLY, cl.MEM_OBJECT_IMAGE3D) != []


@form("get-image-info")
def get_image_info(rig):
    image = rig.image()
    names = [cl.IMAGE_WIDTH, cl.IMAGE_HEIGHT, cl.IMAGE_ROW_PITCH, cl.IMAGE_ELEMENT_SIZE]
    assert [image.getImageInfo(name) for name in names] == [3, 2, 12, 4]
    assert image.getImageInfo(cl.IMAGE_FORMAT).channelDataType == cl.UNORM_INT8


@form("image-formats-by-type")
def image_formats_by_type(rig):
    rig.need_images()
    assert WebCLImageDescriptor() in rig.context.getSupportedImageFormats(RW, cl.MEM_OBJECT_IMAGE2D)
    assert rig.context.getSupportedImageFormats(RW, cl.MEM_OBJECT_IMAGE3D).length == 0


@form("format-members")
def format_members(rig):
    rig.need_images()
    assert (cl.RGBA, cl.FLOAT) in [
        (each.order, each.data_type) for each in rig.context.getSupportedImageFormats()
    ]


@form("image-slice-pitch")
def image_slice_pitch(rig):
    image, data = rig.image(), bytearray(8)
    rig.queue.enqueueWriteImage(image, True, [0, 0, 0], [3, 2, 1], 0, 0, PIXELS)
    rig.queue.enqueueReadImage(image, True, [1, 0, 0], [1, 2, 1], 0, 0, data, [])
    assert list(data) == [*range(4, 8), *range(16, 20)]


@form("image-pitch-in-list")
def image_pitch_in_list(rig):
    image, data = rig.image(), bytearray(24)
    rig.queue.enqueueWriteImage(image, True, [0, 0], [3, 2], Int32Array([16]), bytes(range(32)))
    rig.queue.enqueueReadImage(image, True, [0, 0], [3, 2], [], data)
    assert list(data) == [*range(12), *range(16, 28)]


@form("image-three-elements")
def image_three_elements(rig):
    first, second, third, buffer = rig.image(), rig.image(), rig.image(), rig.buffer([0] * 6)
    origin, region = [0, 0, 0], Int32Array([3, 2, 1])
    rig.queue.enqueueWriteImage(first, True, origin, region, 0, PIXELS)
    rig.queue.enqueueCopyImage(first, second, origin, origin, region)
    rig.queue.enqueueCopyImageToBuffer(second, buffer, origin, region, 0)
    rig.queue.enqueueCopyBufferToImage(buffer, third, 0, origin, region)
    assert rig.pixels(third) == list(PIXELS)
    for wrong in [([0, 0, 1], region), (origin, [3, 1, 2])]:
        with pytest.raises(WebCLException, match="INVALID_VALUE"):
            rig.queue.enqueueWriteImage(first, True, *wrong, 0, PIXELS)


@form("image-info-by-name")
def image_info_by_name(rig):
    image = rig.image()
    assert [image.getInfo(name) for name in (cl.IMAGE_WIDTH, cl.IMAGE_HEIGHT, cl.MEM_SIZE)] == [3, 2, 24]


@form("rect-two-elements")
def rect_two_elements(rig):
    source, target, data = rig.buffer([0] * 6), rig.buffer([0] * 6), Int32Array(4)
    rig.queue.enqueueWriteBufferRect(source, True, [0, 0], [0, 0], [12, 2], 0, 0, 0, 0, Int32Array(range(6)))
    rig.queue.enqueueCopyBufferRect(source, target, [4, 0], [0, 0], [8, 2], 12, 0, 12, 0)
    rig.queue.enqueueReadBufferRect(target, True, [0, 0], [0, 0], [8, 2], 12, 0, 0, 0, data)
    assert list(data) == [1, 2, 4, 5]
