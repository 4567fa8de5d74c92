"""Random calls of every public method, with arguments that mostly suit the IDL and sometimes suit nothing."""

import contextlib
import inspect
import math
from collections import defaultdict

import numpy as np
from PIL import Image

import spec
from conformance.devices import devices_of, new_root
from conformance.things import NUMBERS, Things
from webcl import constants as cl

SOURCE = """kernel void k(global int* out, local int* scratch, int n) {
    scratch[n] = out[n];
    out[get_global_id(0)] = scratch[0] / n;
}"""

# No number here is both valid and large, so no call takes long. WEBCL_native would switch the safety off.
JUNK = [
    *(
        None,
        True,
        False,
        -1,
        0,
        1,
        3,
        2.5,
        -0.5,
        2**40,
        2**63 - 1,
        2**63,
        2**64,
        -(10**5000),
        math.nan,
        math.inf,
        1j,
    ),
    *(
        "",
        "text",
        "\0",
        "\ud800",
        b"",
        b"bytes",
        object(),
        lambda: None,
        Ellipsis,
        range(3),
        {1, 2},
        {},
        {1: 2},
    ),
    *([], [None], [[]], [-1, -1], [1.5, 1, 1], [2**62] * 2, [2**62] * 3, ["1", "1"], [0] * 4, (math.nan,)),
    *({"width": 2**40, "height": 1}, {"width": None}, {"devices": 1}, {"size": "x"}, {"platform": []}),
    *(
        np.int8(2),
        np.float16(1),
        np.True_,
        np.array(1),
        np.zeros(0),
        np.ones((2, 2), int),
        np.ones(8, int)[::4],
    ),
    *(
        np.array([None]),
        np.array(["a", "b"]),
        np.zeros(2, "M8[s]"),
        np.ones(2, ">u4"),
        memoryview(bytes(8))[::2],
    ),
]
SEQUENCES = [[0], [1], [2], [0, 0], [1, 1], [2, 2], [0, 0, 0], [1, 1, 1], [2, 2, 1]]
# For the methods that the IDL does not have.
COMMON_TYPES = ("CLuint", "CLuint", "sequence<CLuint>", "ArrayBufferView", "WebCLBuffer", "WebCLKernel")
STRINGS = {
    "source": [SOURCE, "kernel void k(", "\0", "// nothing"],
    "kernelName": ["k", "other"],
    "options": ["", "-D", "-x", "-D A=("],
    "extensionName": ["WEBCL_html_image", "WEBCL_html_video", "WEBCL_system_info", "khr_fp64", "none"],
}
ENUMS = {
    "memFlags": ("MEM_READ", "MEM_WRITE"),
    "deviceType": "DEVICE_TYPE_",
    "addressingMode": "ADDRESS_",
    "filterMode": "FILTER_",
    "properties": "QUEUE_",
    "commandExecCallbackType": "COMPLETE",
}
QUERIES = defaultdict(list)
for table in spec.load("queries"):
    QUERIES[table["method"]] += [spec.constants()[row["name"]] for row in table["queries"]]
OVERLOADS = defaultdict(list)
for row in spec.overloads():
    OVERLOADS[row.name].append(row)


class Video:
    width, height = 4, 3

    def currentFrame(self):
        return Image.new("RGB", (4, 3))


class Wild:
    """A `WebCL` object of its own, and whatever calls on it have returned.

    `strangers` are objects of another context. They are offered as arguments, and must come to no harm.
    """

    def __init__(self, api, device_index, strangers):
        self.api, self.strangers = api, strangers
        self.root = new_root(api)
        self.device = devices_of(self.root)[device_index]
        for name in ("WEBCL_html_image", "WEBCL_html_video", "WEBCL_validation_info", "KHR_gl_sharing"):
            self.device.enableExtension(name)
        self.gates = []
        self.stock()

    def stock(self):
        """Start again from one sound object of each kind."""
        context = self.root.createContext(self.device)
        things, program = Things(context, context.createCommandQueue()), context.createProgram(SOURCE)
        program.build()
        kernel = program.createKernel("k")
        for index, value in enumerate([things.buffer(), np.uint32([8]), np.int32([1])]):
            kernel.setArg(index, value)
        self.objects = [
            self.root,
            self.device.getInfo(cl.DEVICE_PLATFORM),
            self.device,
            context,
            things.queue,
        ]
        self.objects += [program, kernel, things.buffer(), things.buffer(), things.image(), things.image()]
        self.objects += [things.sampler(), things.event()]
        self.keep(context.createUserEvent())

    def keep(self, result):
        for value in result if isinstance(result, list) else [result]:
            if hasattr(value, "release") and not any(value is known for known in self.objects):
                self.objects.append(value)
                if isinstance(value, self.api.WebCLUserEvent):
                    self.gates.append(value)

    def choose(self, random):
        """Return an object, the name of one of its methods, and arguments."""
        queues = [each for each in self.objects if isinstance(each, self.api.WebCLCommandQueue)]
        target = random.choice(queues if random.random() < 0.4 else self.objects)
        methods = [
            name
            for name in dir(type(target))
            if name[0].islower() and inspect.isfunction(getattr(type(target), name))
        ]
        name = random.choices(methods, [0.05 if name.startswith("release") else 1 for name in methods])[0]
        rows = [
            row
            for row in OVERLOADS[name]
            if row.interface in [kind.__name__ for kind in type(target).__mro__]
        ]
        if rows:
            parameters = random.choice([rows[0], random.choice(rows)]).parameters
            arguments = [self.suitable(random, name, parameter) for parameter in parameters]
            del arguments[random.randint(sum(not p.optional for p in parameters), len(parameters) + 2) :]
        else:
            kinds = random.choices(COMMON_TYPES, k=random.randint(0, 5))
            arguments = [self.of_type(random, kind) for kind in kinds]
        for _ in range(random.choice([0, 0, 1, 1, 2]) if arguments else 0):
            arguments[random.randrange(len(arguments))] = self.anything(random)
        if random.random() < 0.05:
            arguments = random.choice([arguments[:-1], arguments[1:], [*arguments, self.anything(random)]])
        return target, name, arguments

    def anything(self, random):
        value = random.choice(random.choice([JUNK, JUNK, JUNK, self.objects, self.strangers() or JUNK]))
        return [value] if random.random() < 0.1 else value.copy() if isinstance(value, np.ndarray) else value

    def suitable(self, random, method, parameter):
        name, kind = parameter.name, parameter.type.removesuffix("?")
        if name in NUMBERS.get(method, {}) and random.random() < 0.9:
            return NUMBERS[method][name]
        if parameter.type.endswith("?") and random.random() < 0.4:
            return None
        if name == "event":
            return self.api.WebCLEvent()
        if kind == "CLenum" and name in ENUMS:
            return random.choice(
                [value for key, value in spec.constants().items() if key.startswith(ENUMS[name])]
            )
        if kind == "CLenum":
            return random.choice(QUERIES[method] or [0])
        if kind == "DOMString":
            return random.choice(STRINGS.get(name, [""]))
        return self.of_type(random, kind)

    def of_type(self, random, kind):
        if kind.startswith("sequence<") and kind != "sequence<CLuint>":
            return [self.of_type(random, kind[9:-1]) for _ in range(random.randint(0, 2))]
        makers = {
            "sequence<CLuint>": lambda: random.choice(SEQUENCES),
            "CLuint": lambda: random.choice([0, 0, 1, 2, 4, 16, 512]),
            "CLint": lambda: random.choice([0, -1, 1]),
            "CLboolean": lambda: random.random() < 0.5,
            "ArrayBufferView": lambda: np.ones(
                random.choice([1, 512]), random.choice(["u1", "i4", "u4", "f4"])
            ),
            "WebCLCallback": lambda: lambda: None,
            "WebCLImageDescriptor": lambda: {"width": random.choice([1, 16]), "height": 12},
            "ImageData": lambda: self.api.ImageData(8, 6),
            "HTMLCanvasElement": lambda: Image.new("RGBA", (8, 6)),
            "HTMLImageElement": lambda: Image.new(random.choice(Image.MODES), (8, 6)),
            "HTMLVideoElement": Video,
        }
        if kind in makers:
            return makers[kind]()
        return random.choice(
            [each for each in self.objects if isinstance(each, getattr(self.api, kind, ()))] or JUNK
        )

    def call(self, random, target, name, arguments):
        """Make the call. Return whether it was accepted."""
        waits = name in ("finish", "waitForEvents") or name.startswith(
            ("enqueueRead", "enqueueWrite", "enqueueMap")
        )
        if waits and not any(argument is False for argument in arguments[1:2]):
            self.open_gates(random)
        try:
            self.keep(getattr(target, name)(*arguments))
        except (self.api.WebCLException, TypeError):
            return False
        if name == "releaseAll":
            self.stock()
        return True

    def open_gates(self, random):
        """End every user event, since a blocking call may rightly wait for one."""
        while self.gates:
            with contextlib.suppress(self.api.WebCLException):
                self.gates.pop().setStatus(random.choice([cl.COMPLETE, -1]))
