"""Arguments and results as JSON, in the spelling of WebCL 1.0."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from webcl import constants as cl
from webcl._api.devices import WebCLDevice, WebCLPlatform
from webcl._api.resource import Resource, unwrap, valid
from webcl._dialects.forms import Call
from webcl._idl import values
from webcl._kernels.arguments import ValueSlot, declaration
from webcl._kernels.kernels import Kernel
from webcl._memory.objects import ACCESS_FLAGS
from webcl._porting.trace.file import Record

#: The most elements of a list, and characters of a result.
_LONGEST = 4096
_ENUMS = frozenset(["name", "addressingMode", "filterMode", "channelOrder", "channelType"])
_CONSTANTS = {getattr(cl, name): name for name in reversed(cl.__all__) if getattr(cl, name) >= 0x900}
_FLAGS = frozenset(["blockingRead", "blockingWrite", "blocking", "normalizedCoords"])
_CONTEXT_PLACES = ("first", "second", "third")


class Names:
    """Calls objects `buffer1`, `buffer2`, `kernel1` and so on, as they are first seen."""

    def __init__(self) -> None:
        self._names: WeakKeyDictionary[object, str] = WeakKeyDictionary()
        self._counters: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    def of(self, thing: object) -> str:
        if thing not in self._names:
            kind = type(thing).__name__.removeprefix("WebCL").removeprefix("Command")
            kind = "webcl" if kind == "Root" else kind[:1].lower() + kind[1:]
            self._names[thing] = f"{kind}{next(self._counters[kind])}"
        return self._names[thing]

    def spell(self, value: object, depth: int = 0) -> object:
        """Any value. A number is an integer, as every one that WebCL takes is, unless it is not finite."""
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return value[:_LONGEST]
        if (number := values.as_integer(value)) is not None:
            return int(number) if abs(number) < 2**64 else "a huge number"
        if isinstance(value, Resource | WebCLDevice | WebCLPlatform):
            return self.of(value)
        if depth < 2 and isinstance(value, np.ndarray) and value.size > 3:
            return array_text(value)
        if depth < 2 and (elements := values.as_list(value)) is not None:
            return [self.spell(each, depth + 1) for each in elements[:_LONGEST]]
        if depth < 2 and (members := values.members(value)) is not None:
            return {str(key): self.argument(str(key), each, depth + 1) for key, each in members.items()}
        return (
            str(value) if values.is_number(value) else "function" if callable(value) else type(value).__name__
        )

    def argument(self, name: str, value: object, depth: int = 0) -> object:
        if name in ("source", "options") and isinstance(value, str):
            return value
        if name == "hostPtr" and isinstance(value, np.ndarray):
            return array_text(value)
        if name in _FLAGS and not isinstance(value, np.ndarray):
            return bool(value)
        if name == "eventWaitList" and (events := values.as_list(value)):
            return [self.spell(each, 2) for each in events]
        spelled = self.spell(value, depth)
        if type(spelled) is int and name == "memFlags" and spelled in (1, 2, 4):
            return values.name_of(spelled, ACCESS_FLAGS)
        return _CONSTANTS.get(spelled, spelled) if type(spelled) is int and name in _ENUMS else spelled

    def arguments(self, call: Call) -> Record:
        if call.name == "createContext":
            _name_choice(call)
        return {name: self.argument(name, value) for name, value in call.items() if value is not None}

    def kernel_argument(self, call: Call) -> Record:
        """What a `setArg` has left with the kernel, which is the same for every way to write it."""
        slot = valid("setArg", "the kernel", call.owner, Kernel).slot("setArg", call["index"])
        value: object
        if slot.owner is not None and slot.owner is unwrap(call["value"]):
            value = self.of(call["value"])
        elif isinstance(slot.payload, bytes):
            element = slot.dtype if isinstance(slot, ValueSlot) else np.dtype(np.uint8)
            numbers = np.frombuffer(slot.payload, element).tolist()
            used = numbers[: slot.width] if isinstance(slot, ValueSlot) else numbers
            value = {element.name: [each if math.isfinite(each) else str(each) for each in used]}
        else:
            value = {"uint32": [slot.fact]}
        return {"args": {"index": slot.index, "value": value}, "parameter": declaration(slot.parameter)}


def array_text(array: np.ndarray) -> str:
    return f"{array.dtype.name.capitalize()}Array({array.size})"


def _name_choice(call: Call) -> None:
    """The parameters of `createContext` are named for what they hold."""
    for value in [call.pop(place) for place in _CONTEXT_PLACES if place in call]:
        if isinstance(value, WebCLPlatform | WebCLDevice):
            call["platform" if isinstance(value, WebCLPlatform) else "device"] = value
        elif value is not None:
            call[
                "deviceType" if values.is_number(value) else "devices" if values.as_list(value) else "gl"
            ] = value
