"""The arguments that give an older form away. The adapters and `webcl.strict` tell the forms by these alone."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from webcl import constants as cl
from webcl._extensions.html.pictures import is_picture
from webcl._idl.values import as_integer, as_list
from webcl._memory.objects import Image

HOST_POINTER_FLAGS = cl.MEM_USE_HOST_PTR | cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR
ARGUMENT_INFO_OPTION = re.compile(r"(?<!\S)-cl-kernel-arg-info(?!\S)")

_PRECISION_PRAGMA = re.compile(r"pragma\s+OPENCL\s+EXTENSION\s+cl_khr_(fp16|fp64)\s*:\s*enable")


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def members(value: object) -> dict[str, Any] | None:
    """The members of a dict or dataclass, with any that a program has added. None for anything else."""
    if isinstance(value, Mapping):
        return dict(value)
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return None
    declared = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {**getattr(value, "__dict__", {}), **declared}


def descriptor_members(value: object) -> dict[str, Any] | None:
    """`members`, but None for a picture or video, which may be a dataclass too."""
    return None if is_picture(value) or hasattr(value, "currentFrame") else members(value)


def has_three_sizes(args: tuple[Any, ...]) -> bool:
    """Whether the arguments after the descriptor of `createImage3D` start with a width, a height and a depth."""
    return len(args) > 2 and is_number(args[1])


def is_property_list(args: tuple[Any, ...]) -> bool:
    """Whether the arguments of `createContext` are Nokia's: a list of names and values, then the devices."""
    properties = as_list(args[0]) if len(args) == 2 and as_list(args[1]) is not None else None
    return properties is not None and (not properties or is_number(properties[0]))


def lacks_platform(args: tuple[Any, ...]) -> bool:
    """Whether the one argument of `createContext` is None, or the type that 1.0 takes only with a platform."""
    return len(args) == 1 and (args[0] is None or as_integer(args[0]) == cl.DEVICE_TYPE_ALL)


def has_error_callback(args: tuple[Any, ...]) -> bool:
    """Whether the arguments of `createContext` end with node-webcl's `userData` and callback."""
    return len(args) == 3 and callable(args[2])


def shared_gl(properties: Mapping[str, Any]) -> Any:
    """The GL context in the properties of `createContext`, or None."""
    return properties.get("shareGroup") or properties.get("sharedContext") or None


def has_host_pointer_flags(flags: object) -> bool:
    return bool((as_integer(flags) or 0) & HOST_POINTER_FLAGS)


def has_slice_pitch(args: tuple[Any, ...]) -> bool:
    """Whether an image transfer has a number where 1.0 has the host's memory."""
    return len(args) > 6 and is_number(args[5])


def has_listed_pitch(args: tuple[Any, ...]) -> bool:
    """Whether an image transfer's row pitch is a list that JavaScript would take for a number."""
    return len(args) > 5 and (listed := as_list(args[4])) is not None and len(listed) < 2


def has_idle_pitch(descriptor: object, host: object) -> bool:
    """Whether a new image has a row pitch, but no host memory for it to describe."""
    return host is None and (as_integer((descriptor_members(descriptor) or {}).get("rowPitch")) or 0) > 0


def has_depth(args: tuple[Any, ...]) -> bool:
    """Whether a command is for one of WEBCL_native's 3D images, whose regions do have three elements."""
    return any(isinstance(each, Image) and len(each._shape) == 3 for each in args[:2])


def has_three_elements(value: object) -> bool:
    return len(as_list(value) or ()) == 3


def lacks_work_dim(args: tuple[Any, ...]) -> bool:
    """Whether a launch has the drafts' arguments, where the offset comes second and may be the number 0."""
    if len(args) < 2:
        return False
    if is_number(args[1]):
        return bool(args[1] == 0) and len(args) > 2 and bool(as_list(args[2]))
    return args[1] is None or as_list(args[1]) is not None


def is_no_offset(offset: object) -> bool:
    """Whether an offset is `[]` or 0, which stood for none."""
    return as_list(offset) == [] or (is_number(offset) and offset == 0)


def proper_case(name: Any, supported: Iterable[str]) -> Any:
    """The supported extension that `name` spells in any case, or else `name`."""
    if not isinstance(name, str):
        return name
    return next((proper for proper in supported if proper.lower() == name.lower()), name)


def extensions_by_pragma(source: str) -> set[str]:
    """The WebCL extensions whose OpenCL counterparts `source` has a pragma for."""
    return {f"KHR_{name}" for name in _PRECISION_PRAGMA.findall(source)}
