"""The rules of setArg and getArgInfo."""

import numpy as np
import pytest

BUFFER, TABLE, PICTURE, CANVAS, SAMPLER, SCRATCH, NUMBER = KINDS = range(7)

# The parameters of the kernel `numbers`: the element type that sets each, and the lengths that fit.
NUMBERS = [
    *((dtype, [1]) for dtype in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32)),
    (np.int32, [2]),
    (np.uint32, [2]),
    *((np.float32, lengths) for lengths in ([1], [2], [3, 4], [4])),
    (np.int16, [8]),
    (np.uint8, [16]),
    (np.int32, [6, 8]),
    (np.uint32, [32]),
]
LONGS = (6, 7, 14, 15)  # These are set from pairs of halves.
ELEMENT_TYPES = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.float32, np.float64]


def older_form(index, dtype, length):
    """The form, if any, in which `import webcl` takes this wrong array for a parameter of `numbers`."""
    right, lengths = NUMBERS[index]
    given, wanted = np.dtype(dtype), np.dtype(right)
    if given == wanted and index not in LONGS:
        return "longer-array" if length > max(lengths) else None
    if "f" in (given.kind, wanted.kind) or given.itemsize > wanted.itemsize:
        return None
    if index in LONGS:  # An element each will do, and so will pairs of halves of the other sign.
        lengths = [each // 2 for each in lengths] + (lengths if given.itemsize == 4 else [])
    return "other-integer-array" if length in lengths else None


def rule(key):
    return pytest.mark.rule(f"setArg.{key}")


@pytest.fixture
def kinds(things):
    return things.kernel("kinds")


@pytest.fixture
def numbers(things):
    return things.kernel("numbers")


@pytest.fixture
def only_fits(kinds, refused):
    """Check that a value is taken by these parameters of `kinds`, and refused by the others."""

    def only_fits(value, *indices):
        for index in indices:
            kinds.setArg(index, value)
        for index in set(KINDS) - set(indices):
            with refused():
                kinds.setArg(index, value)

    return only_fits


@pytest.mark.rule("getArgInfo.bad-index")
def test_information_past_the_last_argument(kinds, refused):
    assert [kinds.getArgInfo(index).name for index in (BUFFER, NUMBER)] == ["buffer", "number"]
    for index in (-1, NUMBER + 1, 2**32):
        with refused():
            kinds.getArgInfo(index)


@rule("bad-index")
def test_setting_past_the_last_argument(kinds, things, refused):
    kinds.setArg(BUFFER, things.buffer())
    kinds.setArg(NUMBER, np.float32([1]))
    for value in (things.buffer(), things.image(), things.sampler(), np.float32([1])):
        for index in (-1, NUMBER + 1, 2**32):
            with refused():
                kinds.setArg(index, value)


@pytest.mark.rule("setArg.bad-index", "getArgInfo.bad-index")
def test_index_as_a_string(kinds, refused):
    kinds.setArg(str(NUMBER), np.float32([1]))
    assert kinds.getArgInfo(str(NUMBER)).name == "number"
    for index in (str(NUMBER + 1), "-1", "number", "", "9" * 5000):
        with refused("setArg.bad-index"):
            kinds.setArg(index, np.float32([1]))
        with refused("getArgInfo.bad-index"):
            kinds.getArgInfo(index)


@rule("unexpected-buffer")
def test_where_a_buffer_fits(only_fits, things):
    only_fits(things.buffer(), BUFFER, TABLE)


@rule("unexpected-image")
def test_where_an_image_fits(only_fits, things):
    only_fits(things.image(), PICTURE, CANVAS)


@rule("unexpected-sampler")
def test_where_a_sampler_fits(only_fits, things):
    only_fits(things.sampler(), SAMPLER)


@rule("unexpected-array")
def test_array_for_an_object(kinds, refused):
    kinds.setArg(NUMBER, np.float32([1]))
    for index in (BUFFER, TABLE, PICTURE, CANVAS, SAMPLER):
        for array in (np.float32([1]), np.uint32([1]), np.uint32([1, 0])):  # the last is as long as a handle
            with refused():
                kinds.setArg(index, array)


@pytest.mark.parametrize(
    ("kind", "index"),
    [
        pytest.param(kind, index, marks=rule(f"invalid-{kind}"), id=kind)
        for kind, index in (("buffer", BUFFER), ("image", PICTURE), ("sampler", SAMPLER))
    ],
)
def test_released_object(kind, index, kinds, things, refused):
    thing = getattr(things, kind)()
    kinds.setArg(index, thing)
    thing.release()
    for anywhere in KINDS:  # the Khronos suite wants this error even where the kind is wrong too
        with refused():
            kinds.setArg(anywhere, thing)


@rule("foreign-object")
def test_object_of_another_context(kinds, things, foreign, refused):
    for kind, index in (("buffer", BUFFER), ("image", PICTURE), ("sampler", SAMPLER)):
        kinds.setArg(index, getattr(things, kind)())
        with refused():
            kinds.setArg(index, getattr(foreign, kind)())


@rule("plain-list")
def test_plain_list(kinds, refused):
    kinds.setArg(NUMBER, np.float32([1.5]))
    with refused(unless="plain-number"):
        kinds.setArg(NUMBER, [1.5])


@rule("local-not-a-size")
def test_local_memory_from_other_arrays(kinds, refused):
    kinds.setArg(SCRATCH, np.uint32([16]))
    for other in (np.int32([16]), np.uint16([16])):
        with refused(unless="other-integer-array"):
            kinds.setArg(SCRATCH, other)
    for wrong in (np.float32([16]), np.uint32([16, 16])):
        with refused():
            kinds.setArg(SCRATCH, wrong)


@rule("local-zero")
def test_local_memory_of_no_size(kinds, refused):
    kinds.setArg(SCRATCH, np.uint32([1]))
    for wrong in (np.uint32([0]), np.uint32([])):
        with refused():
            kinds.setArg(SCRATCH, wrong)


@rule("wrong-type")
def test_each_wrong_element_type(numbers, refused):
    for index, (right, lengths) in enumerate(NUMBERS):
        numbers.setArg(index, np.ones(lengths[0], right))
        for wrong in set(ELEMENT_TYPES) - {right}:
            with refused(unless=older_form(index, wrong, lengths[0])):
                numbers.setArg(index, np.ones(lengths[0], wrong))


@rule("impossible-length")
def test_length_of_no_vector(numbers, refused):
    for index, (dtype, lengths) in enumerate(NUMBERS):
        numbers.setArg(index, np.ones(lengths[0], dtype))
        for length in (0, 5, 17, 33, 64):
            with refused(unless=older_form(index, dtype, length)):
                numbers.setArg(index, np.ones(length, dtype))


@rule("wrong-length")
def test_length_of_another_vector(numbers, refused):
    for index, (dtype, lengths) in enumerate(NUMBERS):
        for length in lengths:
            numbers.setArg(index, np.ones(length, dtype))
        for length in {1, 2, 3, 4, 8, 16, 32} - set(lengths):
            with refused(unless=older_form(index, dtype, length)):
                numbers.setArg(index, np.ones(length, dtype))
