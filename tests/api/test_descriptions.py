"""Objects describe themselves, and a likely mistake is met with its remedy."""

import functools
import time
import warnings

import numpy as np
import pytest

import webcl
from tests.api.objects import instances
from webcl import MEM_READ_ONLY, MEM_READ_WRITE
from webcl._runtime import background


def test_reprs(rig):
    name, things = rig.device.getInfo(webcl.DEVICE_NAME), instances(rig)
    expected = {
        "device": f"<WebCLDevice {name}>",
        "context": f"<WebCLContext on {name}>",
        "queue": f"<WebCLCommandQueue on {name}>",
        "buffer": "<WebCLBuffer of 64 bytes, MEM_READ_WRITE>",
        "image": "<WebCLImage of 3 x 2 RGBA UNORM_INT8, MEM_READ_WRITE>",
        "sampler": "<WebCLSampler with pixel coordinates, ADDRESS_CLAMP, FILTER_NEAREST>",
        "program": "<WebCLProgram not built>",
        "kernel": "<WebCLKernel place(global int* out)>",
        "event": "<WebCLEvent COMMAND_MARKER, COMPLETE>",
        "user event": "<WebCLUserEvent COMMAND_USER, SUBMITTED>",
    }
    assert {kind: repr(things[kind]) for kind in expected} == expected
    assert repr(rig.program.createKernel("sample")) == (
        "<WebCLKernel sample(global float4* out, read_only image2d_t image, sampler_t sampler)>"
    )


def test_reprs_follow_the_object(rig):
    things = instances(rig)
    assert repr(things["buffer"].createSubBuffer(MEM_READ_ONLY, 0, 8)) == (
        "<WebCLBuffer of 8 bytes, MEM_READ_ONLY, at 0 in its parent>"
    )
    things["program"].build()
    assert repr(things["program"]) == "<WebCLProgram with kernels f>"
    things["user event"].setStatus(-7)
    assert repr(things["user event"]) == "<WebCLUserEvent COMMAND_USER, failed with status -7>"
    assert repr(rig.api.WebCLEvent()) == "<empty WebCLEvent>"
    for kind in ("queue", "buffer", "image", "sampler", "program", "kernel", "event", "user event"):
        things[kind].release()
        assert repr(things[kind]) == f"<released {type(things[kind]).__name__}>"


def test_a_descriptor_names_its_enums(rig):
    assert repr(rig.image().getInfo()) == (
        "WebCLImageDescriptor(channelOrder=RGBA, channelType=UNORM_INT8, width=3, height=2, rowPitch=12)"
    )
    assert "channelOrder=7, channelType='float'" in repr(webcl.WebCLImageDescriptor(7, "float"))


@pytest.mark.parametrize(
    ("key", "nearest"),
    [
        ("channel_type", "channelType"),
        ("ChannelOrder", "channelOrder"),
        ("dataType", "channelType"),
        ("row_pitch", "rowPitch"),
    ],
)
def test_an_unknown_descriptor_key_is_warned_of(rig, key, nearest):
    rig.need_images()
    as_object = webcl.WebCLImageDescriptor(width=1, height=1)
    setattr(as_object, key, webcl.FLOAT)
    for descriptor in ({"width": 1, "height": 1, key: webcl.FLOAT}, as_object):
        with pytest.warns(UserWarning, match=f"'{key}' is ignored.*'{nearest}'") as caught:
            image = rig.context.createImage(MEM_READ_WRITE, descriptor)
        assert [warning.filename for warning in caught] == [__file__]
        assert image.getInfo() == webcl.WebCLImageDescriptor(width=1, height=1, rowPitch=4)


def test_known_descriptor_keys_are_not(rig):
    descriptors = [rig.image().getInfo()]
    if rig.api is webcl:
        descriptors += [{"order": webcl.RGBA, "data_type": webcl.UNORM_INT8, "size": [3, 2]}]
    with warnings.catch_warnings(action="error"):
        for descriptor in descriptors:
            assert rig.context.createImage(MEM_READ_WRITE, descriptor, bytes(24)).getInfo().width == 3


async def coroutine(*_):
    pass


class Awaiting:
    async def __call__(self):
        pass


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize("callback", [coroutine, functools.partial(coroutine, 1), Awaiting()])
def test_an_async_callback_is_warned_of(rig, callback):
    things = instances(rig)
    calls = [
        (things["event"].setCallback, webcl.COMPLETE, callback),
        (things["queue"].finish, callback),
        (things["root"].waitForEvents, [things["event"]], callback),
        (things["program"].build, None, None, callback),
    ]
    if rig.api is webcl:
        calls += [
            (things["event"].setCallback, webcl.COMPLETE, callback, "data"),
            (instances(rig)["program"].build, None, None, "data", callback),
        ]
    for method, *arguments in calls:
        with pytest.warns(RuntimeWarning, match="`async def`, whose body will never run") as caught:
            method(*arguments)
        assert [each.filename for each in caught if "async def" in str(each.message)] == [__file__]
    while not background.idle():  # Python's own warnings belong to this test too.
        time.sleep(0.01)


def test_only_a_source_is_advised_to_be_copied(rig):
    """Reading into `ascontiguousarray(array)` would fill a copy, and leave the array as it was."""
    gapped, buffer, image = np.zeros(64, np.uint8)[::2], rig.buffer(range(8)), rig.image()
    for what, arguments in [
        ("Buffer", (buffer, True, 0, 32)),
        ("BufferRect", (buffer, True, [0, 0, 0], [0, 0, 0], [4, 1, 1], 0, 0, 0, 0)),
        ("Image", (image, True, [0, 0], [3, 2], 0)),
    ]:
        for way in ("Read", "Write"):
            with pytest.raises(webcl.WebCLException, match=r"^INVALID_VALUE.*C-contiguous") as caught:
                getattr(rig.queue, f"enqueue{way}{what}")(*arguments, gapped)
            assert ("ascontiguousarray" in caught.value.message) == (way == "Write")
            assert ("read into a contiguous array" in caught.value.message) == (way == "Read")
