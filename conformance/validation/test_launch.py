"""The rules of enqueueNDRangeKernel."""

import numpy as np
import pytest

from conformance.things import released
from webcl.constants import DEVICE_MAX_WORK_GROUP_SIZE, DEVICE_MAX_WORK_ITEM_SIZES, KERNEL_WORK_GROUP_SIZE

LARGEST = 2**32 - 1


def rule(key):
    return pytest.mark.rule(f"enqueueNDRangeKernel.{key}")


def along(axis, size, elsewhere=1):
    return [size if index == axis else elsewhere for index in range(3)]


@pytest.fixture
def launch(things, never):
    """Enqueue a kernel that never starts, so that sizes cost neither running time nor a compilation."""

    def launch(size, local=None, offset=None, dimensions=None, name="plain"):
        dimensions = len(size) if dimensions is None else dimensions
        things.queue.enqueueNDRangeKernel(things.kernel(name), dimensions, offset, size, local, never)

    return launch


@rule("foreign-kernel")
def test_kernel_of_another_context(things, foreign, refused):
    things.call("enqueueNDRangeKernel")
    with refused():
        things.call("enqueueNDRangeKernel", kernel=foreign.kernel())


@rule("invalid-kernel")
def test_kernel_that_is_not_valid(things, refused):
    things.call("enqueueNDRangeKernel")
    for wrong in (released(things.kernel()), things.program(), "plain", None):
        with refused():
            things.call("enqueueNDRangeKernel", kernel=wrong)


@rule("unset-argument")
def test_each_argument_left_unset(things, never, refused):
    values = [things.buffer(), things.buffer(), things.image(), things.image(), things.sampler()]
    values += [np.uint32([4]), np.float32([1])]
    for missing in range(len(values)):
        kernel = things.kernel("kinds")
        for index in set(range(len(values))) - {missing}:
            kernel.setArg(index, values[index])
        with refused():
            things.call("enqueueNDRangeKernel", kernel=kernel, eventWaitList=never)
        kernel.setArg(missing, values[missing])
        things.call("enqueueNDRangeKernel", kernel=kernel, eventWaitList=never)


@rule("bad-dimensions")
def test_dimensions(launch, refused):
    for dimensions in (1, 2, 3):
        launch([1] * dimensions)
    for dimensions in (-1, 0, 4):
        with refused():
            launch([1] * dimensions, dimensions=dimensions)


@rule("global-length")
def test_length_of_the_global_size(launch, refused):
    launch([1, 1], dimensions=2)
    for size in ([], [1], [1, 1, 1]):
        with refused():
            launch(size, dimensions=2)


@rule("global-too-large")
@pytest.mark.parametrize("axis", range(3))
def test_largest_global_size(axis, launch, refused):
    launch(along(axis, LARGEST))
    for size in (LARGEST + 1, -1):
        with refused():
            launch(along(axis, size))


@rule("offset-length")
def test_length_of_the_offset(launch, refused):
    launch([1, 1], offset=[0, 0])
    for offset in ([0], [0, 0, 0]):
        with refused():
            launch([1, 1], offset=offset)


@rule("offset-too-large")
@pytest.mark.parametrize("axis", range(3))
def test_largest_offset(axis, launch, refused):
    launch(along(axis, 5), offset=along(axis, LARGEST - 5, 0))
    for offset in (LARGEST - 4, LARGEST + 1, -1):
        with refused():
            launch(along(axis, 5), offset=along(axis, offset, 0))


@rule("local-length")
def test_length_of_the_local_size(launch, refused):
    launch([1, 1], [1, 1])
    launch([1, 1], [])
    for local in ([1], [1, 1, 1]):
        with refused():
            launch([1, 1], local)


@rule("local-not-a-divisor")
@pytest.mark.parametrize("axis", range(3))
def test_local_size_that_does_not_divide(axis, launch, refused):
    for local in (1, 3, 6):
        launch(along(axis, 6), along(axis, local))
    for local in (0, 4, 12, -2):
        with refused():
            launch(along(axis, 6), along(axis, local))


@rule("local-not-as-required")
def test_local_size_other_than_required(launch, refused):
    launch([6, 6, 2], [2, 3, 1], name="shaped")
    launch([6, 6], [2, 3], name="shaped")
    for local in ([1, 3, 1], [2, 1, 1], [2, 3, 2], [3, 2], [2]):
        with refused():
            launch([6, 6, 2][: len(local)], local, name="shaped")


@rule("local-missing")
def test_required_local_size_left_out(launch, refused):
    launch([2, 3], [2, 3], name="shaped")
    for local in (None, []):
        with refused():
            launch([2, 3], local, name="shaped")


@rule("group-too-large")
def test_largest_group(launch, things, device, refused):
    # A kernel can have a lower limit than its device, and then that is the largest group that works.
    largest = things.kernel().getWorkGroupInfo(device, KERNEL_WORK_GROUP_SIZE)
    launch([largest // 2, 2], [largest // 2, 2])
    half = device.getInfo(DEVICE_MAX_WORK_GROUP_SIZE) // 2
    for local in ([half + 1, 2], [2, half + 1], [half, 2, 2]):
        with refused():
            launch(local, local)


@rule("item-size-too-large")
@pytest.mark.parametrize("axis", range(3))
def test_longest_side_of_a_group(axis, launch, things, device, refused):
    # On most devices such a group is too large as a whole as well. The more exact error is wanted.
    longest = device.getInfo(DEVICE_MAX_WORK_ITEM_SIZES)[axis]
    allowed = min(longest, things.kernel().getWorkGroupInfo(device, KERNEL_WORK_GROUP_SIZE))
    launch(along(axis, allowed), along(axis, allowed))
    with refused():
        launch(along(axis, longest + 1), along(axis, longest + 1))


@rule("global-zero")
@pytest.mark.parametrize("axis", range(3))
def test_empty_range(axis, launch, refused):
    launch([1, 1, 1])
    with refused():
        launch(along(axis, 0))


@rule("released-argument")
def test_argument_released_between_launches(things, refused):
    kernel, buffer = things.kernel(), things.buffer()
    kernel.setArg(0, buffer)
    things.call("enqueueNDRangeKernel", kernel=kernel)
    buffer.release()
    with refused():
        things.call("enqueueNDRangeKernel", kernel=kernel)


@pytest.mark.rule(
    *(
        f"enqueueNDRangeKernel.{key}"
        for key in ("global-zero", "used-event", "invalid-wait-list", "foreign-kernel")
    ),
    "enqueueNDRangeKernel.invalid-kernel",
    "released.WebCLCommandQueue",
)
def test_repeated_launch_is_checked_again(things, foreign, refused):
    kernel, size = things.kernel(), [1]

    def launch(queue=things.queue, *rest):
        queue.enqueueNDRangeKernel(kernel, 1, None, size, None, *rest)

    launch()
    size[0] = 0
    with refused("enqueueNDRangeKernel.global-zero"):
        launch()
    size[0] = 1
    with refused("enqueueNDRangeKernel.invalid-wait-list"):
        launch(things.queue, [None])
    with refused("enqueueNDRangeKernel.used-event"):
        launch(things.queue, None, things.user_event())
    with refused("enqueueNDRangeKernel.foreign-kernel"):
        launch(foreign.queue)
    with things.context.createCommandQueue() as other:
        launch(other)
    with refused("released.WebCLCommandQueue"):
        launch(other)
    launch()
    kernel.release()
    with refused("enqueueNDRangeKernel.invalid-kernel"):
        launch()
