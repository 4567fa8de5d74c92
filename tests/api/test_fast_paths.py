"""Each fast path gives the full path's answer: the same random calls are made with them on and off."""

import random
import warnings
from collections import Counter
from concurrent.futures import Future

import numpy as np
import pytest

import webcl
from tests.processes import TIMEOUT
from webcl._api import kernel as api_kernel
from webcl._api import queue as api_queue
from webcl._dialects.table import FORMS
from webcl._idl.values import OMITTED
from webcl._kernels import launches
from webcl._memory import transfers

SOURCE = """
kernel void add(global int* data, int shift, float amount, uchar small, long large) {
    int id = get_global_id(0);
    // A stray store may land anywhere in its buffer, so only one work-item may make it.
    if (id == 0 || shift == 0 && id < 4)
        data[id + shift] += (int)clamp(amount, -99.f, 99.f) + small + large % 97 + get_global_size(0);
}
"""
STEPS = 700

# Each argument's usual values, and its odd ones. A string may name an object of the scene.
NUMBERS = [0, 1, 2.5, -1, 255, 256, 2**31, 2**63, -(2**70), 1e39, np.nan, True, np.int8(3), [1], [1, 2], None]
ARRAYS = [np.int32([1]), np.uint32([2]), np.float32([3]), np.float32([1, 2]), np.uint8([4]), np.int32([5, 0])]
BUFFERS = ["large", "small", "part"], ["released", "foreign", "image", None]
TYPES = [None], [webcl.type.INT, webcl.type.FLOAT, webcl.types.LONG, webcl.types.INT, 8, 4.0, True, "int"]
RANGE_ODDITIES = [
    *([], (4,), [4.0], [4.5], [4 + 0j], [True], [0], [4, 1], [[4]], 4, None, range(4, 5), "shared range"),
    *(np.array([4]), np.array([[4]]), np.array(4), webcl.Int32Array([4]), [np.int64(4)], [np.array([4])]),
]
WAITS = [None], [[], (), "events", "returned", [None], 0]
EVENTS = [None, None, "empty"], ["used", 0]
TRANSFER = [
    (["large"], ["small", "part", *BUFFERS[1]]),
    ([True, 1], [False, 0, 2, 1.0, "no", np.bool_(True)]),
    ([0], [-1, 1, 4, 60, 64, 65, 4.0, True, None, np.int64(4)]),
    ([16, 64, 64], [0, -4, 3, 68, 8.0, None, np.int64(8)]),
    (["host", "rows"], ["gapped", "columns", "frozen", "bytes", "objects", "no bytes", [0] * 16, None]),
    WAITS,
    EVENTS,
]
CALLS = [
    ("setArg", [([0], [0.0, "0", 5, -1, [0]]), BUFFERS, TYPES]),
    ("setArg", [([1], [True, 1.0]), ([0, 0, 1, 5, np.int32([0]), np.int32([20])], NUMBERS + ARRAYS), TYPES]),
    ("setArg", [([2, 3, 4], [0, 5, None]), (NUMBERS + ARRAYS, BUFFERS[0]), TYPES]),
    ("setArg", [([1, 2, 4], [0]), ([0, 3], [2.5]), (TYPES[1], [None])]),
    *[("enqueueNDRangeKernel", [
        (["kernel"], ["large", None]),
        ([1], [1.0, True, 0, 2, None, np.int32(1)]),
        ([None], [[0], [1], 0, *RANGE_ODDITIES]),
        ([[4], [4], [4], [8], "shared range"], RANGE_ODDITIES),
        ([None], [[2], [3], *RANGE_ODDITIES]),
        WAITS,
        EVENTS,
    ])] * 4,
    *[("enqueueReadBuffer", TRANSFER), ("enqueueWriteBuffer", TRANSFER)] * 2,
    ("change the range", [([4, 8], [0, 4.5])]),
    ("release small", []),
]  # fmt: skip


def random_calls(seed):
    """Yield the name of each call, its arguments, and whether it is made inside a callback."""
    chance = random.Random(seed)
    for _ in range(STEPS):
        name, choices = chance.choice(CALLS[:-1] if chance.random() < 0.9 else CALLS)
        odd = chance.sample(range(len(choices)), min(len(choices), chance.choice([0, 0, 1, 1, 1, 2])))
        yield name, [chance.choice(each[at in odd]) for at, each in enumerate(choices)], chance.random() < 0.1


class Scene:
    """The objects that the calls use, with every fast path on."""

    def __init__(self, rig):
        self.rig, self.lenient = rig, rig.api is webcl
        self.program = rig.context.createProgram(SOURCE)
        self.program.build()
        self.kernel, self.queue = self.program.createKernel("add"), rig.context.createCommandQueue()
        self.host, large = np.arange(32, dtype=np.int32), rig.buffer(range(16))
        rig.queue.enqueueMarker(used := rig.api.WebCLEvent())
        self.things = {
            "large": large,
            "small": rig.buffer(range(4)),
            "part": large.createSubBuffer(webcl.MEM_READ_WRITE, 0, 32),
            "released": rig.buffer([0]),
            "foreign": rig.root.createContext().createBuffer(webcl.MEM_READ_WRITE, 64),
            "image": rig.image(),
            "shared range": [4],
            "used": used,
            "events": [used],
            "returned": [rig.queue.enqueueMarker() if self.lenient else used],
            "host": self.host[:16],
            "rows": self.host[:16].reshape(4, 4),
            "columns": self.host[:16].reshape(4, 4).T,
            "gapped": self.host[::2],
            "frozen": np.frombuffer(bytes(64), np.int32),
            "bytes": memoryview(self.host).cast("B"),
            "objects": np.zeros(8, object),
            "no bytes": np.zeros(4, []),
        }
        self.things["released"].release()
        for index, value in enumerate([large, np.int32([0]), ARRAYS[2], ARRAYS[4], ARRAYS[5]]):
            self.setArg(index, value, None)

    def setArg(self, index, value, kind):
        self.kernel.setArg(index, value, *[kind] * self.lenient)

    def enqueue(self, name, *arguments):
        return getattr(self.queue, name)(*arguments)

    def perform(self, name, given):
        event = self.rig.api.WebCLEvent()
        named = self.things | {"kernel": self.kernel, "empty": event}
        arguments = [named.get(each, each) if type(each) is str else each for each in given]
        if name == "change the range":
            self.things["shared range"][:] = arguments
        elif name == "release small":
            self.things["small"].release()
            self.things["small"] = self.rig.buffer(range(4))
        elif name == "setArg":
            self.setArg(*arguments)
        else:
            returned = self.enqueue(name, *arguments)
            filled = event if arguments[-1] is event else returned
            return returned is None, filled and filled.getInfo(webcl.EVENT_COMMAND_TYPE)
        return None

    def outcome(self, name, given, in_callback):
        """What a call returns or raises, and all memory after it."""
        future = Future()

        def attempt():
            try:
                future.set_result(self.perform(name, given))
            except Exception as error:
                future.set_result(getattr(error, "name", type(error).__name__))

        if in_callback and name.startswith("enqueue"):
            start = self.rig.context.createUserEvent()
            start.setCallback(webcl.COMPLETE, attempt)
            start.setStatus(webcl.COMPLETE)
        else:
            attempt()
        answer = future.result(TIMEOUT)
        self.queue.finish()
        return answer, self.host.tolist(), [self.rig.read(self.things[each]) for each in ("large", "small")]


class SlowScene(Scene):
    """Every call goes by way of the table of forms, and no kernel object is used twice, so none remembers anything."""

    def __init__(self, rig):
        self.history = {}
        super().__init__(rig)

    def call(self, method, owner, *arguments):
        return FORMS.call(method, owner, *arguments) if self.lenient else method(owner, *arguments)

    def setArg(self, index, value, kind):
        arguments = (index, value, *[OMITTED if kind is None else kind] * self.lenient)
        self.call(api_kernel.WebCLKernel.setArg, self.program.createKernel("add"), *arguments)
        self.history[int(index)] = arguments

    def enqueue(self, name, first, *arguments):
        if first is self.kernel:
            first = self.program.createKernel("add")
            for each in self.history.values():
                if not repr(each[1]).startswith("<released"):
                    self.call(api_kernel.WebCLKernel.setArg, first, *each)
        return self.call(getattr(api_queue.WebCLCommandQueue, name), self.queue, first, *arguments)


@pytest.mark.parametrize("seed", range(3))
def test_random_calls(rig, seed, monkeypatch):
    calls, taken = list(random_calls(seed)), Counter()

    def counted(path):
        def counting(*arguments):
            result = path(*arguments)
            taken[path.__name__] += bool(result)
            return result

        return counting

    def run(scene, replace):
        with monkeypatch.context() as patch, warnings.catch_warnings(action="ignore"):
            for module, name in ((launches, "repeat"), (transfers, "move_at_once")):
                patch.setattr(module, name, replace(getattr(module, name)))
            return [scene.outcome(*call) for call in calls]

    fast, slow = run(Scene(rig), counted), run(SlowScene(rig), lambda _: lambda *_: False)
    for call, on, off in zip(calls, fast, slow, strict=True):
        assert on == off, call
    assert taken["repeat"] > 10
    assert taken["move_at_once"] > 2 * STEPS  # So many are those that read the outcome.
    assert len({answer for answer, _, _ in fast}) > 10
