"""After `release`, every other method of an object raises the error of its kind."""

import numpy as np
import pytest

import spec
from conformance.things import Things
from webcl import constants as cl

INHERITS = {row["name"]: row.get("inherits", row["name"]) for row in spec.load("interfaces")}
RELEASABLE = {row.interface for row in spec.overloads() if row.name == "release"}
METHODS = sorted(
    {
        (row.interface, row.name)
        for row in spec.overloads()
        if INHERITS[row.interface] in RELEASABLE
        and row.section in spec.load("sections")
        and not row.name.startswith("release")
    }
)


def valid_arguments(interface, method, things, device):
    if method.startswith("enqueue"):
        return things.arguments(method)
    for group in spec.load("queries"):
        if (group["interface"], group["method"]) == (interface, method):
            which = {"device": device} if method in ("getBuildInfo", "getWorkGroupInfo") else {}
            return which | {"name": spec.constants()[group["queries"][0]["name"]]}
    flags = {"memFlags": cl.MEM_READ_WRITE}
    return {
        "createBuffer": flags | {"sizeInBytes": 4},
        "createSubBuffer": flags | {"origin": 0, "sizeInBytes": 4},
        "createImage": flags | {"descriptor": {"width": 1, "height": 1}},
        "createProgram": {"source": " "},
        "createSampler": {
            "normalizedCoords": True,
            "addressingMode": cl.ADDRESS_CLAMP,
            "filterMode": cl.FILTER_LINEAR,
        },
        "createKernel": {"kernelName": "plain"},
        "getArgInfo": {"index": 0},
        "setArg": {"index": 0, "value": np.int8([1])},
        "setCallback": {"commandExecCallbackType": cl.COMPLETE, "notify": lambda *_: None},
        "setStatus": {"executionStatus": cl.COMPLETE},
    }.get(method, {})


@pytest.mark.parametrize(
    ("interface", "method"),
    [
        pytest.param(name, method, marks=pytest.mark.rule(f"released.{INHERITS[name]}"))
        for name, method in METHODS
    ],
)
def test_use_after_release(interface, method, profiled, root, device, refused):
    def make():
        if interface == "WebCLContext":
            return root.createContext(device)
        if interface == "WebCLProgram":
            return Things(profiled.context, profiled.queue).program()  # not the one that tests share
        return profiled.kernel("numbers") if interface == "WebCLKernel" else profiled.instances(interface)[0]

    getattr(make(), method)(**valid_arguments(interface, method, profiled, device))
    thing = make()
    thing.release()
    with refused():
        getattr(thing, method)(**valid_arguments(interface, method, profiled, device))
    thing.release()  # the one method that stays allowed


@pytest.mark.rule("released.WebCLMemoryObject")
def test_memory_queries_after_release(things, refused):
    for thing in things.instances("WebCLMemoryObject"):
        thing.getInfo(cl.MEM_SIZE)
        thing.release()
        with refused():
            thing.getInfo(cl.MEM_SIZE)
