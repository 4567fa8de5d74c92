"""WebCLKernel."""

import struct
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from webcl._dialects import arguments
from webcl._dialects.argument_types import NodeTypes, NokiaTypes, read_type
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard
from webcl._idl.errors import WebCLException
from webcl._idl.values import Number
from webcl._kernels.arguments import ValueSlot
from webcl._runtime.devices import Device

_set_standard = standard.WebCLKernel.setArg

_FORMATS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"}
_FORMATS |= {"long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d"}
_PLAIN_TYPES = frozenset((list, tuple, bool, *np.sctypeDict.values()))


class WebCLKernel(standard.WebCLKernel, OlderResource):
    """A kernel function with its arguments. From `createKernel`."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        #: For each scalar parameter: what packs a number that needs no cast, and its `WebCL.type`.
        self._scalars: dict[Any, tuple[Callable[[Any], bytes], int]] = {
            index: (struct.Struct(f"={_FORMATS[slot.base]}").pack, NodeTypes[slot.base.upper()].value)
            for index, slot in self._slots.items()
            if isinstance(slot, ValueSlot) and slot.width == 1
        }

    def setArg(self, index: Number, value: Any, type: int | None = None) -> None:
        """Sets an argument to a buffer, image, sampler or typed array, as in 1.0, or to a number or a list.

        Numbers are cast, as in C, to the parameter's type; for a `local` pointer the number is its bytes.
        `type`, from `WebCL.type`, is optional, and may not contradict the parameter.
        """
        kind = value.__class__
        if kind is float or kind is int:
            try:
                slot, (pack, own) = self._slots[index], self._scalars[index]  # type: ignore[index]
                if type is None or (type == own and type.__class__ is not NokiaTypes):
                    data = pack(value)
                    return self._store(slot, (data, value if slot.steers else None, None))  # type: ignore[attr-defined]
            except (KeyError, TypeError, OverflowError, struct.error):
                pass  # It needs a cast, or an error.
        elif type is None and kind not in _PLAIN_TYPES:
            try:
                return _set_standard(self, index, value)
            except WebCLException as error:
                if error.name not in ("INVALID_ARG_VALUE", "INVALID_ARG_SIZE"):
                    raise
        return self._set_older(index, value, type, NodeTypes)

    def _set_older(self, index: Number, value: Any, code: object, table: type[IntEnum]) -> None:
        slot = self._slot("setArg", index)
        stated = read_type(code, table)
        if code is not None:
            arguments.check_type(slot, value, stated, code)
        if arguments.is_plain(value):
            self._store(slot, arguments.pack_plain(slot, value, stated))
        elif isinstance(slot, ValueSlot) and arguments.is_too_long(slot, value):
            _set_standard(self, index, arguments.leading_elements(slot, value))
        elif (packed := arguments.recast(slot, value)) is not None:
            self._store(slot, packed)
        else:
            _set_standard(self, index, value)

    def setKernelArg(self, index: Number, value: Any, type: int | None = None) -> None:
        """Nokia's `setArg`, whose `type` is from `WebCL.types`."""
        if type is None:
            self.setArg(index, value)
        else:
            self._set_older(index, value, type, NokiaTypes)

    def setKernelArgLocal(self, index: Number, size: Number) -> None:
        """Gives a `local` pointer `size` bytes."""
        self.setArg(index, size, NodeTypes.LOCAL_MEMORY_SIZE)

    def getKernelInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)

    def getKernelWorkGroupInfo(self, device: Device | None, name: Number) -> Any:
        """Nokia's name for `getWorkGroupInfo`."""
        return self.getWorkGroupInfo(device, name)
