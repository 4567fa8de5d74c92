"""JavaScript's values as the library's arguments, and its results as JavaScript's.

What JSON lacks travels as an object. The two common ones are short:

    {id}                    a WebCL object; results also name its `interface`
    {array, length, at}     an array of that type, whose bytes are at that place among the request's; `sent` says
                            how many there are, if the call needs fewer than all

The others have a `kind`:

    number      text                        NaN or an infinity
    dictionary  members
    picture     type, size, loaded, at, sent; a video also has `video`, its number
    function    call, index                 an argument of the call with that number
    view        read, size, start           a result: a mapped range, for the client to make an array for
    argument    index                       to a callback: one of its call's own arguments, as user data
    gl          see `webgl`
    other       type                        anything else, which the library will refuse in its own words

An array or canvas to read into has no bytes, but `read`, the number by which they will come back.
An array has `within` if it is part of one that a read has yet to fill, and `view` if it came from mapping.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from webcl._arrays.typed_arrays import TypedArray
from webcl._bridge import webgl
from webcl._bridge.pictures import PIXEL, Picture, Video
from webcl._bridge.protocol import Data, Memory, ProtocolError
from webcl._bridge.reads import View
from webcl._idl.errors import show
from webcl._memory.host import Bytes

#: The class and element of each kind of array. A DataView or an ArrayBuffer stays bytes.
_ARRAYS: dict[str, tuple[Any, np.dtype[Any]]] = {
    **{kind.__name__: (kind, kind().dtype) for kind in TypedArray.__subclasses__()},
    "BigInt64Array": (np.ndarray, np.dtype(np.int64)),
    "BigUint64Array": (np.ndarray, np.dtype(np.uint64)),
    "Float16Array": (np.ndarray, np.dtype(np.float16)),
    "DataView": (np.ndarray, np.dtype(np.uint8)),
    "ArrayBuffer": (np.ndarray, np.dtype(np.uint8)),
}
_new_array: Callable[..., Any] = np.ndarray.__new__


class Other:
    """A JavaScript value that means nothing to WebCL."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"[object {self._name}]"


class Argument(NamedTuple):
    """For a callback: the argument at `position` of the call that it was given to."""

    position: int


class Objects:
    """The WebCL objects that JavaScript holds, by number."""

    def __init__(self, interfaces: dict[type, str]) -> None:
        self._interfaces = interfaces
        self._counter = itertools.count()
        self._numbers: dict[int, int] = {}
        self._by_number: dict[int, object] = {}

    def interface_of(self, value: object) -> str:
        for kind in type(value).__mro__:
            if kind in self._interfaces:
                return self._interfaces[kind]
        raise TypeError(f"{show(value)} has no counterpart in JavaScript")

    def find(self, number: int) -> object:
        if number not in self._by_number:
            raise ProtocolError(f"there is no object {show(number)}")
        return self._by_number[number]

    def drop(self, number: int) -> None:
        if number == 0:
            raise ProtocolError("the WebCL object cannot be dropped")
        del self._numbers[id(self.find(number))], self._by_number[number]

    def encode(self, value: object) -> object:
        """A result, in the form for a reply."""
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, float):
            text = str(value).replace("nan", "NaN").replace("inf", "Infinity")
            return value if math.isfinite(value) else {"kind": "number", "text": text}
        if isinstance(value, View):
            return {"kind": "view", "read": value.number, "size": value.size, "start": value.start}
        if isinstance(value, Argument):
            return {"kind": "argument", "index": value.position}
        if isinstance(value, webgl.Known):
            return {"kind": "gl", "number": value.number}
        if isinstance(value, list | tuple):
            return [self.encode(element) for element in value]
        if dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value)]
            # The older dialects' names for a field are properties.
            names += [name for name, member in vars(type(value)).items() if isinstance(member, property)]
            members = {name: self.encode(getattr(value, name)) for name in names}
            members = {name: member for name, member in members.items() if member is not None}
            return {"kind": "dictionary", "members": members}
        interface = self.interface_of(value)
        if id(value) not in self._numbers:
            self._numbers[id(value)] = number = next(self._counter)
            self._by_number[number] = value
        return {"id": self._numbers[id(value)], "interface": interface}


@dataclasses.dataclass
class Decoder:
    """Turns the arguments of requests into the library's."""

    objects: Objects
    memory: Memory
    #: The most bytes that an array or picture may claim to have.
    limit: int
    function: Callable[[int, int], object]
    _videos: "WeakValueDictionary[int, Video]" = dataclasses.field(default_factory=WeakValueDictionary)
    page: webgl.Page = dataclasses.field(default_factory=webgl.Page)

    def decode(self, value: Any, data: Data) -> object:
        """Raises LookupError, TypeError or ValueError for a malformed value."""
        if type(value) is not dict:
            return [self.decode(element, data) for element in value] if type(value) is list else value
        if "id" in value:
            if "gl" in value:
                self._gl(value["gl"], data)
            return self.objects.find(value["id"])
        if "array" in value:
            (kind, element), length, start = _ARRAYS[value["array"]], value["length"], value["at"]
            size = length * element.itemsize
            if "sent" in value:
                return _new_array(
                    kind, length, element, self._padded(_part(data, start, value["sent"]), size)
                )
            return _new_array(kind, length, element, data[start : start + size])  # NumPy trusts an offset.
        match value:
            case {"kind": "number", "text": "NaN" | "Infinity" | "-Infinity" | "-0" as text}:
                return float(text)
            case {"kind": "dictionary", "members": dict(members)}:
                return {key: self.decode(member, data) for key, member in members.items()}
            case {"kind": "function", "call": int(call), "index": int(index)}:
                return self.function(call, index)
            case {"kind": "picture", "size": [int(width), int(height)], "at": int(start), "sent": int(sent)}:
                return self._picture(value, (width, height), _part(data, start, sent))
            case {"kind": "gl"}:
                return self._gl(value, data)
            case {"kind": "other", "type": str(name)}:
                return Other(name)
        raise ProtocolError(f"{show(value)} is no value")

    def _gl(self, value: dict[str, Any], data: Data) -> webgl.Known:
        return self.page.decode(value, _part(data, value["at"], value["sent"]) if "sent" in value else None)

    def _picture(self, value: dict[str, Any], size: tuple[int, int], pixels: Bytes) -> Picture | Video:
        if "read" in value and 0 <= (count := math.prod(size) * PIXEL) <= self.limit:
            pixels = self.memory.take(count)
        picture = Picture(str(value["type"]), size, bool(value["loaded"]), pixels)
        if "video" not in value:
            return picture
        video = self._videos.setdefault(value["video"], Video())
        video.show(picture)
        return video

    def _padded(self, sent: Bytes, size: int) -> Bytes:
        """An array of `size` bytes that starts with those which were sent. The call will not look at the rest."""
        if not sent.size <= size <= self.limit:
            raise ProtocolError(
                f"an array of {size} bytes is past the limit of {self.limit}, or its own size"
            )
        whole = self.memory.take(size)
        whole[: sent.size] = sent
        return whole


def _part(data: Data, start: int, size: int) -> Bytes:
    return np.frombuffer(data, np.uint8)[start : start + size]
