"""WebCLKernel, and the older ways to set an argument."""

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from webcl._api import kernel as api
from webcl._api.resource import Resource, unwrap, valid
from webcl._dialects import arguments
from webcl._dialects.argument_types import NodeTypes, NokiaTypes, WebCLKernelArgumentTypes, read_type
from webcl._dialects.forms import Call, Form, Forms, followed_by
from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._idl.values import OMITTED, Number
from webcl._kernels.arguments import SCALARS, Slot
from webcl._kernels.kernels import Kernel

if TYPE_CHECKING:
    from webcl._dialects.context import WebCLContext
    from webcl._dialects.program import WebCLProgram

_Kernel: TypeAlias = api.WebCLKernel["WebCLContext", "WebCLProgram"]
Argument: TypeAlias = api.Argument | Number | Sequence[Number]

_set_standard = _Kernel.setArg
_OWN_TYPES = {base: NodeTypes[base.upper()].value for base in SCALARS}
_PLAIN_TYPES = frozenset((list, tuple, bool, *np.sctypeDict.values()))


def _slot(call: Call) -> Slot:
    return valid("setArg", "the kernel", call.owner, Kernel).slot("setArg", call["index"])


def _slot_if_any(call: Call) -> Slot | None:
    try:
        return _slot(call)
    except WebCLException:
        return None


def _take_type(call: Call) -> None:
    slot, value, code = _slot(call), unwrap(call["value"]), call.pop("type")
    stated = read_type(code, call.pop("table", NodeTypes))
    arguments.check_type(slot, value, stated, code)
    if arguments.is_plain(value):
        call["value"] = arguments.from_plain(slot, call["value"], stated)


_SET = ("setArg",)
_TYPED = followed_by("type")

FORMS = Forms(
    Form("get-kernel-work-group-info", "K", "getKernelWorkGroupInfo(device, name)", "getWorkGroupInfo(device, name)",
         "AttributeError", names=("WebCLKernel.getKernelWorkGroupInfo",)),
    Form("type-constants", "DNK", "WebCL.type, WebCL.types, WebCLKernelArgumentTypes, WebCLTypes",
         "setArg(i, Float32Array([2.5]))", "AttributeError",
         "Their numbers collide, so each constant knows its table. A bare number is Nokia's only in "
         "`setKernelArg`.",
         names=("WebCL.type", "WebCL.types", "WebCLKernelArgumentTypes", "WebCLTypes")),
    Form("typed-object", "N", "setArg(i, buffer, type.MEM)", "setArg(i, memObjectOrSampler)", "TypeError",
         "Also `type.SAMPLER`.",
         methods=_SET, parameters=_TYPED, rewrite=_take_type,
         recognise=lambda call: "type" in call and isinstance(call["value"], Resource)),
    Form("local-size", "D", "setArg(i, bytes, type.LOCAL_MEMORY_SIZE)", "setArg(i, Uint32Array([bytes]))",
         "TypeError",
         methods=_SET, parameters=_TYPED, rewrite=_take_type,
         recognise=lambda call: values.as_integer(call["type"]) == NodeTypes.LOCAL_MEMORY_SIZE),
    Form("typed-vector", "DN", "setArg(i, [a, b, c, d], type.FLOAT | type.VEC4)",
         "setArg(i, Float32Array([a, b, c, d]))", "TypeError",
         methods=_SET, parameters=_TYPED, rewrite=_take_type,
         recognise=lambda call: "type" in call and values.as_list(call["value"]) is not None),
    Form("typed-number", "DN", "setArg(i, 2.5, WebCL.type.FLOAT)", "setArg(i, Float32Array([2.5]))", "TypeError",
         "A type that contradicts the parameter's is an error.",
         methods=_SET, parameters=_TYPED, recognise=lambda call: "type" in call, rewrite=_take_type),
    Form("plain-number", "DNK", "setArg(i, 2.5)", "setArg(i, Float32Array([2.5]))", "INVALID_ARG_VALUE",
         "A number or list is cast, as in C, to the parameter's declared type.",
         methods=_SET, recognise=lambda call: arguments.is_plain(call["value"]) and _slot_if_any(call),
         rewrite=lambda call: call.update(value=arguments.from_plain(_slot(call), call["value"]))),
    Form("longer-array", "N", "setArg(i, Float32Array(2)) for a float", "setArg(i, array.subarray(0, 1))",
         "INVALID_ARG_SIZE", "The leading elements are used, with a warning.",
         methods=_SET, recognise=lambda call: arguments.is_too_long(_slot_if_any(call), call["value"]),
         rewrite=lambda call: call.update(value=arguments.leading_elements(_slot(call), call["value"]))),
    Form("other-integer-array", "DNK", "setArg(i, Uint32Array([1])) for an int", "setArg(i, Int32Array([1]))",
         "INVALID_ARG_VALUE", "An integer array of the other sign, or a narrower one, is cast.",
         methods=_SET,
         recognise=lambda call: arguments.recast(_slot_if_any(call), call["value"]) is not None,
         rewrite=lambda call: call.update(value=arguments.from_integers(_slot(call), call["value"]))),
    Form("set-kernel-arg", "K", "setKernelArg(i, 2.5, WebCL.types.FLOAT)", "setArg(i, Float32Array([2.5]))",
         "AttributeError", names=("WebCLKernel.setKernelArg",)),
    Form("set-kernel-arg-local", "K", "setKernelArgLocal(i, bytes)", "setArg(i, Uint32Array([bytes]))",
         "AttributeError", names=("WebCLKernel.setKernelArgLocal",)),
)  # fmt: skip


class WebCLKernel(_Kernel):
    """A kernel function with its arguments. From `createKernel`."""

    def setArg(self, index: Number, value: Argument, type: int | None = None) -> None:
        """Sets an argument to a buffer, image, sampler or typed array, as in 1.0, or to a number or a list.

        Numbers are cast, as in C, to the parameter's type; for a `local` pointer the number is its bytes.
        `type`, from `WebCL.type`, is optional, and may not contradict the parameter.
        """
        kind = value.__class__
        if kind is float or kind is int:
            try:  # The fast path, for a number that needs no cast.
                slot = self._state.scalars[index]
                if type is None or (
                    type.__class__ in (int, NodeTypes, WebCLKernelArgumentTypes)
                    and type == _OWN_TYPES[slot.base]
                ):
                    return slot.store(slot.pack_number(value), value if slot.steers else None)  # type: ignore[arg-type]
            except (KeyError, TypeError, OverflowError, struct.error):
                pass
        elif type is None and kind not in _PLAIN_TYPES:
            try:  # An array is in an older form only if 1.0 refuses it.
                return _set_standard(self, index, value)  # type: ignore[arg-type]
            except WebCLException as error:
                if error.name not in ("INVALID_ARG_VALUE", "INVALID_ARG_SIZE"):
                    raise
        return FORMS.call(_set_standard, self, index, value, OMITTED if type is None else type)

    def setKernelArg(self, index: Number, value: Argument, type: int | None = None) -> None:
        """Nokia's `setArg`, whose `type` is from `WebCL.types`."""
        if type is None:
            self.setArg(index, value)
        else:
            FORMS.call(_set_standard, self, index, value, type, table=NokiaTypes)

    def setKernelArgLocal(self, index: Number, size: Number) -> None:
        """Gives a `local` pointer `size` bytes."""
        self.setArg(index, size, NodeTypes.LOCAL_MEMORY_SIZE)

    getKernelInfo = _Kernel.getInfo
    getKernelWorkGroupInfo = _Kernel.getWorkGroupInfo
    releaseCLResources = _Kernel.release
