"""Typed arrays, against Node's."""

import json
import math
import shutil
import subprocess

import numpy as np
import pytest

import webcl
from webcl import ArrayBuffer, Float32Array, Int16Array, Int32Array, Uint8Array, Uint8ClampedArray

NAMES = [
    f"{kind}Array"
    for kind in ["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"]
]
NUMBERS = [0, 1, -1, 0.5, 1.5, 2.5, -0.9, 127, 128, -129, 254.5, 255.5, 256, 65536.7, 2**31, -(2**31) - 1]
NUMBERS += [2**32 + 5, -(2**40) - 3.0, 2**53, 2**70, 1e300, -1e300, math.inf, -math.inf, math.nan]

#: Expressions that read the same in both languages, on an Int16Array `a`.
EXPRESSIONS = [
    "a.length",
    "a.byteLength",
    "a.BYTES_PER_ELEMENT",
    "a.buffer.byteLength",
    "a.subarray(2).byteOffset",
    "a.subarray(1,-1)",
    "a.subarray(4,2)",
    "a.subarray(-100,2.9)",
    "a.slice(-2)",
    "a.subarray(1).buffer.byteLength",
    "a.fill(70000,1,3)",
    "a.copyWithin(1,0,4)",
    "a.copyWithin(4,0)",
    "a.reverse()",
    "a.sort()",
    "a.indexOf(1)",
    "a.indexOf(1,2)",
    "a.indexOf(8)",
    "a.lastIndexOf(1)",
    "a.includes(9)",
    "a.includes(3,1)",
    "a.lastIndexOf(1,2)",
    "a.lastIndexOf(9,-2)",
    "a.at(-1)",
    "a.toString()",
    "a.join('-')",
    "a.buffer.slice(2,6).byteLength",
]


def node(code):
    if not shutil.which("node"):
        pytest.skip("Node is not installed")
    return json.loads(subprocess.run(["node", "-p", code], capture_output=True, text=True, check=True).stdout)


@pytest.mark.parametrize("name", NAMES)
def test_stores_convert_as_in_javascript(name):
    expected = np.array(node(f"JSON.stringify(Array.from(new {name}({json.dumps(NUMBERS)}), String))"), float)
    kind = getattr(webcl, name)
    one_by_one, sliced = kind(len(NUMBERS)), kind(len(NUMBERS))
    for index, number in enumerate(NUMBERS):
        one_by_one[index] = number
    sliced.set(np.array(NUMBERS, float))
    for array in (kind(NUMBERS), one_by_one, sliced, [kind([number])[0] for number in NUMBERS]):
        np.testing.assert_array_equal(np.array(array, float), expected)
    assert kind(1).itemsize == kind.BYTES_PER_ELEMENT


def test_members_answer_as_in_javascript():
    start = [3, 1, 4, 1, 5, 9]
    calls = ",".join(f"(a => {expression})(new Int16Array({start}))" for expression in EXPRESSIONS)
    expected = node(f"JSON.stringify([{calls}].map(r => ArrayBuffer.isView(r) ? Array.from(r) : r))")
    results = [eval(expression, {"a": Int16Array(start)}) for expression in EXPRESSIONS]
    assert [list(r) if isinstance(r, Int16Array) else r for r in results] == expected


def test_members_that_take_a_function():
    a = Uint8Array([10, 200, 30])
    seen = []
    a.forEach(lambda value, index: seen.append((index, value)))
    assert seen == [(0, 10), (1, 200), (2, 30)]
    assert list(a.map(lambda value: value * 2)) == [20, 144, 60]
    assert list(a.filter(lambda value: value < 100)) == [10, 30]
    assert (a.reduce(max), a.reduce(lambda total, value: total + value, 100)) == (200, 340)
    assert (a.some(lambda value: value > 100), a.every(lambda value: value > 100)) == (True, False)
    assert (a.find(lambda value: value > 10), a.findIndex(lambda value: value > 255)) == (200, -1)
    assert list(a.sort(lambda x, y: y - x)) == [200, 30, 10]


def test_views_share_a_buffer_and_copies_do_not():
    buffer = ArrayBuffer(16)
    words, octets = Int32Array(buffer, 4, 2), Uint8Array(buffer)
    copy = Int32Array(words)
    words.subarray(1)[0] = -1
    assert list(octets) == [0] * 8 + [255] * 4 + [0] * 4
    assert list(copy) == [0, 0]
    assert words.buffer is octets.buffer is buffer
    assert copy.buffer is copy.subarray(1).buffer is not buffer
    Uint8Array(copy.buffer)[0] = 7
    assert copy[0] == 7


def test_sizes_and_indices_may_be_floats():
    array = Float32Array(9 / 2)
    array[4 / 2] = 1
    assert list(array) == [0, 0, 1, 0]
    with pytest.raises(IndexError, match="whole number"):
        array[1.5]


def test_elements_are_python_numbers_and_arithmetic_is_numpys():
    array = Uint8ClampedArray([200, 100])
    assert array[0] + array[1] == sum(array) == 300
    assert type(array / 2) is np.ndarray
    array[0] += 100
    array -= 1
    assert repr(array) == "Uint8ClampedArray([254,  99])"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((-1,), ValueError),
        (("3",), TypeError),
        ((["3", "4"],), TypeError),
        ((ArrayBuffer(8), 2), ValueError),
        ((ArrayBuffer(8), 4, 2), ValueError),
        ((ArrayBuffer(6),), ValueError),
    ],
)
def test_bad_constructions_are_refused(arguments, error):
    with pytest.raises(error):
        Int32Array(*arguments)


def test_set_refuses_what_does_not_fit():
    array = Int32Array(2)
    with pytest.raises(ValueError, match="do not fit"):
        array.set([1, 2], 1)
    assert list(array) == [0, 0]


def test_updates_in_place_store_as_javascript_does():
    clamped, whole = Uint8ClampedArray([100]), Int32Array([5, -5])
    clamped += 200
    whole *= 0.5
    assert (list(clamped), list(whole)) == ([255], [2, -2])


def test_habits_of_javascript():
    array = Float32Array.from_([1, 2], lambda value, index: value / index if index else math.inf)
    assert array and Float32Array(1) and ArrayBuffer(4)
    assert (array.join(), array.subarray(math.nan).length, array[np.sqrt(1)]) == ("Infinity,2", 2, 2)
    assert Int32Array([1, 2, 3]).reduceRight(lambda total, digit: 10 * total + digit) == 321


def test_other_element_types_are_converted_and_never_mislabelled():
    assert list(Float32Array(memoryview(np.array([1.0, 2.0])))) == [1, 2]
    assert type(Float32Array(2).astype(float)) is type(Float32Array(2).argsort()) is np.ndarray


@pytest.mark.parametrize("name", NAMES)
def test_one_store_converts_as_many_do(name):
    kind = getattr(webcl, name)
    numbers = [
        0,
        -1,
        255,
        256,
        2**31,
        -(2**31) - 1,
        2**53 + 2,
        10**30,
        0.5,
        1.5,
        -2.5,
        254.5,
        1e20,
        1e39,
        -1e300,
    ]
    numbers += [
        float("nan"),
        float("inf"),
        True,
        np.float32(-7.5),
        np.uint64(2**63 + 1),
        np.int8(-3),
        np.True_,
    ]
    array = kind(1)
    for number in numbers:
        array[0] = number
        assert array.tobytes() == kind([number, number])[:1].tobytes(), number


def test_a_returned_list_has_an_arrays_methods():
    sizes = webcl.getPlatforms()[0].getDevices()[0].getInfo(webcl.DEVICE_MAX_WORK_ITEM_SIZES)
    assert sizes.join(" x ") == " x ".join(map(str, sizes))
    assert (sizes.indexOf(sizes[0]), sizes.indexOf(-1), sizes.includes(sizes[2])) == (0, -1, True)
    assert sizes.map(lambda size, index: index).slice(1).concat([5], 6).join() == "1,2,5,6"
    seen = []
    sizes.forEach(lambda size: seen.append(size))
    assert seen == sizes
