"""Values of the wrong Python type: a named error where there is one, and otherwise a TypeError."""

import math

import numpy as np
import pytest

from conformance.rules import each_method
from conformance.things import NUMBERS, SOURCE, host, parameters
from webcl import constants as cl

rule = pytest.mark.rule

TRANSFERS = [method for method in NUMBERS if "Read" in method or "Write" in method]
NO_NUMBERS = [None, "4", [4], math.nan, math.inf]
NO_SEQUENCES = [4, "44", b"\1\1", {1: 1, 2: 2}, np.ones((2, 2), int)]
NO_HOST_MEMORY = [[0] * 512, "0" * 512, 512, host(2048)[::2], np.zeros(512, object), np.zeros(512, [])]


@each_method("unusable-host", TRANSFERS)
def test_transfer_with_what_is_no_host_memory(method, things, refused):
    read_only = [bytes(512), np.frombuffer(bytes(512), np.uint8)]
    for usable in [bytearray(512), host().reshape(2, -1), *read_only * ("Write" in method)]:
        things.call(method, hostPtr=usable)
    for unusable in [None, *NO_HOST_MEMORY, *read_only * ("Read" in method)]:
        with refused():
            things.call(method, hostPtr=unusable)


@each_method("unusable-host", ["enqueueReadBuffer", "enqueueWriteBuffer"])
def test_empty_transfer_with_elements_of_no_size(method, things, refused):
    things.call(method, numBytes=0, hostPtr=host(0))
    with refused():
        things.call(method, numBytes=0, hostPtr=np.zeros(1, []))


@each_method("unusable-host", ["createBuffer", "createImage"])
def test_contents_that_are_no_host_memory(method, context, refused):
    size = 16 if method == "createBuffer" else {"width": 2, "height": 2}
    getattr(context, method)(cl.MEM_READ_WRITE, size, bytes(16))
    for unusable in NO_HOST_MEMORY:
        with refused():
            getattr(context, method)(cl.MEM_READ_WRITE, size, unusable)


@rule("createImage.bad-format")
def test_descriptor_that_is_no_dictionary(api, context, refused):
    context.createImage(cl.MEM_READ_WRITE, api.WebCLImageDescriptor(width=1, height=1))
    for wrong in (None, [1, 1], 1):
        with refused():
            context.createImage(cl.MEM_READ_WRITE, wrong)


@rule("createProgram.empty-source")
def test_source_that_is_no_text(context, refused):
    context.createProgram(SOURCE)
    for wrong in (None, 1, [SOURCE]):
        with refused():
            context.createProgram(wrong)


@rule("build.bad-options", "build.invalid-device-in-list")
def test_build_with_other_types(context, refused):
    program = context.createProgram(SOURCE)
    for wrong in (1, ["-w"]):
        with refused("build.bad-options"):
            program.build(None, wrong)
        with refused("build.invalid-device-in-list"):
            program.build(wrong)
    program.build(None, "")


@rule("enqueueCopyBuffer.invalid-wait-list")
def test_wait_list_that_is_no_sequence(things, refused):
    things.call("enqueueCopyBuffer", eventWaitList=(things.event(),))
    for wrong in (things.event(), *NO_SEQUENCES):
        with refused():
            things.call("enqueueCopyBuffer", eventWaitList=wrong)


@rule(
    "setStatus.bad-status", "createCommandQueue.bad-properties", "setArg.bad-index", "createBuffer.bad-size"
)
@pytest.mark.parametrize("wrong", NO_NUMBERS[1:], ids=repr)
def test_enum_index_or_size_that_is_no_number(wrong, things, refused):
    with refused("setStatus.bad-status"):
        things.user_event(wrong)
    with refused("createCommandQueue.bad-properties"):
        things.context.createCommandQueue(None, wrong)
    with refused("setArg.bad-index"):
        things.kernel().setArg(wrong, things.buffer())
    with refused("createBuffer.bad-size"):
        things.buffer(wrong)


@rule("setArg.wrong-type")
def test_argument_that_is_no_array(things, refused):
    kernel = things.kernel("numbers")
    kernel.setArg(1, bytes(1))
    for number in (1, np.uint8(1)):
        with refused(unless="plain-number"):
            kernel.setArg(1, number)
    for wrong in ("1", None, np.ones(1, object)):
        with refused():
            kernel.setArg(1, wrong)


@pytest.mark.section("2.1")
@pytest.mark.parametrize("method", [method for method in NUMBERS if method != "enqueueNDRangeKernel"])
def test_numbers_of_a_command(method, api, things):
    """Offsets, pitches and regions take any kind of number, truncated; other things are INVALID_VALUE."""
    valid = NUMBERS[method]
    things.call(method, **{name: np.add(value, 0.9).tolist() for name, value in valid.items()})
    things.call(method, **{name: np.uint32(value) for name, value in valid.items()})
    wrong = [(name, value) for name in parameters(method, "CLuint") for value in NO_NUMBERS]
    for name in parameters(method, "sequence<CLuint>"):
        wrong += [(name, value) for value in (None, *NO_SEQUENCES)]
        wrong += [(name, [value, *valid[name][1:]]) for value in NO_NUMBERS]
    for name, value in wrong:
        with pytest.raises(api.WebCLException, match=r"^INVALID_VALUE"):
            things.call(method, **{name: value})


@pytest.mark.section("2.5")
@pytest.mark.parametrize("callback", [1, "f", object()], ids=["number", "text", "object"])
def test_callback_that_cannot_be_called(callback, root, things):
    """A callback that cannot be called is a TypeError."""
    calls = [
        (root.waitForEvents, [things.event()]),
        (things.queue.finish,),
        (things.context.createProgram(SOURCE).build, None, None),
        (things.event().setCallback, cl.COMPLETE),
    ]
    for method, *arguments in calls:
        with pytest.raises(TypeError, match="must be callable, got"):
            method(*arguments, callback)


@pytest.mark.section("3.5")
def test_launch_without_a_global_size(things):
    """A null globalWorkSize is a TypeError."""
    with pytest.raises(TypeError, match="globalWorkSize"):
        things.call("enqueueNDRangeKernel", globalWorkSize=None)


@pytest.mark.section("3.1")
def test_arguments_of_no_overload(root, platform, device):
    """Arguments that fit no overload of createContext are a TypeError."""
    calls = [
        ((device, cl.DEVICE_TYPE_DEFAULT), {}),
        ((platform, cl.DEVICE_TYPE_DEFAULT, None), {}),
        ((device,), {"device": device}),
        ((), {"platform": platform, "device": device}),
    ]
    for arguments, keywords in calls:
        with pytest.raises(TypeError):
            root.createContext(*arguments, **keywords)


@rule("createCommandQueue.invalid-device", "createKernel.unknown-kernel")
def test_array_for_a_device_or_a_name(device, things, refused):
    things.context.createCommandQueue(device)
    with refused("createCommandQueue.invalid-device", unless="queue-device-list"):
        things.context.createCommandQueue(np.array([device, device]))
    things.program().createKernel(np.str_("plain"))
    with refused("createKernel.unknown-kernel"):
        things.program().createKernel(np.array(["plain", "shaped"]))


@pytest.mark.section("2.1")
def test_largest_number(api, things):
    """A number is refused from 2**63 on, even where it would not be used."""
    one_row = {"region": [4, 1]}
    things.call("enqueueReadImage", **one_row, hostRowPitch=2**63 - 1)
    with pytest.raises(api.WebCLException, match=r"^INVALID_VALUE"):
        things.call("enqueueReadImage", **one_row, hostRowPitch=2**63)


@pytest.mark.section("3.4")
def test_pinned_array_of_no_type_or_length(api, context):
    """createPinnedArray needs a class of typed array, and a length that a buffer can have."""
    assert context.createPinnedArray(api.Int16Array, 1).tolist() == [0]
    for wrong in (np.int16, "Int16Array", api.Int16Array(1)):
        with pytest.raises(TypeError, match="arrayType"):
            context.createPinnedArray(wrong, 1)
    for length in (0, -1):
        with pytest.raises(api.WebCLException, match=r"^INVALID_BUFFER_SIZE"):
            context.createPinnedArray(api.Int16Array, length)
