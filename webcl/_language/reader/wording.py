"""Puts the cause into those of clang's messages that give only a symptom of one of WebCL's rules."""

import re
from dataclasses import replace

from webcl._language.reader.builtins import ATOMIC, is_builtin
from webcl._language.reader.environment import FP16, FP64, macros
from webcl._language.target import Target

_NO_OVERLOAD = re.compile(r"call to '(\w+)' is ambiguous|no matching function for call to '(\w+)'")
_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'")
_LATER = re.compile(
    r"(sub_group|work_group|get_sub_group|get_enqueued|atomic_fetch)_\w+|get_(global|local)_linear_id"
)
_TYPES = {FP64: "double", FP16: "half"}


def reworded(message: str, target: Target) -> str:
    """The message to show in place of clang's."""
    if found := _NO_OVERLOAD.fullmatch(message):
        name = found[1] or found[2]
        if ATOMIC.fullmatch(name):
            rule = "WebCL C has atomics only on int and uint in global or local memory, and none of 64 bits"
            return f"'{name}' cannot take these arguments: {rule}"
        if found[1] and is_builtin(name):
            return f"{message}, as its arguments fit none of its forms exactly; cast them to one type"
    if (found := _UNDECLARED.fullmatch(message)) and (extension := _extension_with(found[1], target)):
        return (
            f"""'{found[1]}' needs the extension {extension}; call enableExtension("KHR_{extension[7:]}")"""
        )
    if found and _LATER.fullmatch(found[1]):
        return f"'{found[1]}' is not a built-in function of WebCL C, which follows 1.1"
    if message.startswith("declaring variable of type 'half"):
        return (
            f"""'half' values need the extension {FP16}; call enableExtension("KHR_fp16") or use vload_half"""
        )
    return message


def _extension_with(name: str, target: Target) -> str | None:
    """The extension, not enabled, that would define a macro or a conversion of this name."""
    for extension in _TYPES.keys() - target.extensions:
        is_conversion = is_builtin(name) and name.partition("_")[2].startswith(_TYPES[extension])
        if is_conversion or name in macros(replace(target, extensions=frozenset([extension])), ()):
            return extension
    return None
