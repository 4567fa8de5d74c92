"""An argument means the same by keyword as by position."""

import functools
import inspect

import numpy as np
import pytest

import webcl
from tests.api.objects import instances, methods_of
from tests.dialects.forms import CASES, contexts, events, kernels, memory, programs  # noqa: F401 (they fill CASES)
from tests.dialects.rig import Rig
from webcl._dialects.table import FORMS


def nameable(method):
    parameters = inspect.signature(method).parameters.values()
    return [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]


def arguments_for(name, owner, things, host):
    """A value for each name that a parameter has."""
    flat = "Image" in name
    values = {
        "buffer srcBuffer memObject value": things["buffer"],
        "dstBuffer": things["other buffer"],
        "image srcImage": things["image"],
        "dstImage": things["other image"],
        "memObjects": [things["buffer"]],
        "kernel": things["kernel"],
        "device": things["device"],
        "devices": [things["device"]],
        "hostPtr view": host,
        "binaries": [host],
        "eventWaitList": [things["event"]] if name in ("waitForEvents", "enqueueWaitForEvents") else [],
        "event": webcl.WebCLEvent() if name == "enqueueMarker" else None,
        "whenFinished callback options type globalWorkOffset renderbuffer texture properties userData": None,
        "notify": lambda: None,
        "blocking blockingRead blockingWrite normalizedCoords": True,
        "memFlags flags workDim depth width height": 1,
        "index executionStatus commandExecCallbackType miplevel textureTarget srcOffset": 0,
        "rowPitch slicePitch hostRowPitch hostSlicePitch bufferRowPitch bufferSlicePitch": 0,
        "srcRowPitch srcSlicePitch dstRowPitch dstSlicePitch": 0,
        "bufferOffset dstOffset offset": 4,
        "numBytes size sizeInBytes length": 8,
        "origin": [1, 0] if flat else 0,
        "srcOrigin bufferOrigin": [1, 0] if flat else [4, 0, 0],
        "dstOrigin hostOrigin": [0, 1] if flat else [0, 1, 0],
        "region srcRegion dstRegion": [2, 1] if flat else [8, 1, 1],
        "globalWorkSize": [4],
        "localWorkSize": [2],
        "descriptor format": {"width": 2, "height": 1},
        "arrayType": webcl.Int32Array,
        "source": "kernel void f(global int* a) {}",
        "kernelName": "place",
        "extensionName": "none such",
        "deviceType": webcl.DEVICE_TYPE_DEFAULT,
        "imageType": webcl.MEM_OBJECT_IMAGE2D,
        "addressingMode": webcl.ADDRESS_CLAMP,
        "filterMode": webcl.FILTER_NEAREST,
        "name": webcl.MEM_SIZE,
    }
    by_name = {key: value for keys, value in values.items() for key in keys.split()}
    return {key: by_name[key] for key in nameable(getattr(owner, name))}


def outcome(rig, kind, name, positional):
    """What a call with so many of its arguments by position returns or raises, and all memory after it."""
    things, host = instances(rig), np.arange(100, 164, dtype=np.uint8)
    given = list(arguments_for(name, things[kind], things, host).items())
    try:
        result = getattr(things[kind], name)(*dict(given[:positional]).values(), **dict(given[positional:]))
    except webcl.WebCLException as error:
        result = error.name
    things["queue"].finish()
    buffers = [rig.read(things[each]) for each in ("buffer", "other buffer")]
    images = [rig.pixels(things[each]) for each in ("image", "other image")]
    return result if isinstance(result, int | str) else type(result), host.tolist(), buffers, images


@pytest.mark.parametrize(
    "kind",
    [
        "root",
        "platform",
        "device",
        "context",
        "queue",
        "buffer",
        "image",
        "sampler",
        "program",
        "kernel",
        "event",
        "user event",
    ],
)
def test_each_method(rig, kind):
    methods = {name: len(nameable(method)) for name, method in methods_of(instances(rig)[kind]).items()}
    assert any(methods.values())
    for name, count in methods.items():
        outcomes = [
            outcome(rig, kind, name, cut) for cut in sorted({0, count // 2, count - 1, count}) if count
        ]
        assert all(each == outcomes[0] for each in outcomes), name


def test_create_context(rig):
    kinds = [webcl.DEVICE_TYPE_ALL, rig.device_type, 0x1234]
    overloads = [
        {"device": rig.device},
        {"devices": [rig.device]},
        {"devices": []},
        {"platform": rig.platform},
    ]
    overloads += [
        start | {"deviceType": kind} for start in ({}, {"platform": rig.platform}) for kind in kinds
    ]

    def devices(*leading, **named):
        try:
            return rig.devices_of(rig.root.createContext(*leading, **named))
        except webcl.WebCLException as error:
            return error.name

    for named in overloads:
        first, *rest = named
        mixed = devices(named[first], **{name: named[name] for name in rest})
        assert devices(*named.values()) == devices(**named) == mixed, named


def by_keyword(method):
    """`method`, given by keyword whichever of its arguments have names."""

    @functools.wraps(method)
    def naming(owner, *arguments, **named):
        rewrites = hasattr(method, "__wrapped__")  # Then a form's own parameters can be named too.
        names = FORMS.parameters(method.__wrapped__, arguments) if rewrites else nameable(method)[1:]
        if len(arguments) > len(names):
            return method(owner, *arguments, **named)
        return method(owner, **dict(zip(names, arguments, strict=False)), **named)

    return naming


@pytest.fixture(scope="module")
def lenient():
    return Rig(webcl)


@pytest.mark.parametrize("case", [case for _, case in CASES], ids=lambda case: case.__name__)
def test_each_older_form(case, lenient, monkeypatch):
    """Each form's own program, which checks its result."""
    classes = {type(thing): methods_of(thing) for thing in instances(lenient).values()}
    replacements = [
        (kind, name, by_keyword(getattr(kind, name))) for kind in classes for name in classes[kind]
    ]
    for replacement in replacements:
        monkeypatch.setattr(*replacement)
    case(lenient)
