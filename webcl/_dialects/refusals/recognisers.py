"""For each method with older forms: which one a refused call was in, as its id in spec/dialects.json."""

from typing import Any, TypeAlias

from webcl._dialects import arguments, shapes
from webcl._dialects.argument_types import NodeTypes
from webcl._dialects.descriptors import RENAMED
from webcl._dialects.devices import DROPPED_QUERIES
from webcl._idl.errors import WebCLException
from webcl._idl.values import as_integer, as_list
from webcl._memory.objects import MemoryObject
from webcl._runtime.resources import Argument

Args: TypeAlias = tuple[Any, ...]


def create_context(root: Any, args: Args) -> str | None:
    if args and (properties := shapes.members(args[0])) is not None:
        return "context-share-group" if shapes.shared_gl(properties) else "context-properties"
    if shapes.lacks_platform(args):
        return "context-any-type"
    if shapes.has_error_callback(args):
        return "context-callback"
    return "context-property-list" if shapes.is_property_list(args) else None


def device_info(device: Any, args: Args) -> str | None:
    return "device-queries" if args and as_integer(args[0]) in DROPPED_QUERIES else None


def create_queue(context: Any, args: Args) -> str | None:
    if len(args) == 1 and shapes.is_number(args[0]):
        return "queue-without-device"
    if args and as_list(args[0]):
        return "queue-device-list"
    return "queue-flag-list" if len(args) > 1 and as_list(args[1]) is not None else None


def create_buffer(context: Any, args: Args) -> str | None:
    return (
        "host-pointer-flags"
        if args and shapes.has_host_pointer_flags(args[0]) and not context._native
        else None
    )


def create_image(context: Any, args: Args) -> str | None:
    if len(args) > 3:
        return "create-image-sizes"
    descriptor, host = (*args[1:], None, None)[:2]
    idle = "pitch-without-data" if shapes.has_idle_pitch(descriptor, host) else None
    return create_buffer(context, args) or descriptor_form(descriptor) or idle


def descriptor_form(descriptor: object) -> str | None:
    keys = (shapes.descriptor_members(descriptor) or {}).keys()
    if "channelDataType" in keys:
        return "descriptor-data-type"
    return "descriptor-node" if keys & {*RENAMED, "size"} else None


def refuse_older_members(call: str, descriptor: object) -> None:
    """1.0 would ignore them, and make another image than the one that was meant."""
    given = shapes.descriptor_members(descriptor) or {}
    if older := [key for key in given if key in (*RENAMED, "size")]:
        raise WebCLException(
            "INVALID_IMAGE_SIZE" if "size" in older else "INVALID_IMAGE_FORMAT_DESCRIPTOR",
            f"{call}: a WebCLImageDescriptor has no {' or '.join(older)}",
        )


def create_image_3d(context: Any, args: Args) -> str | None:
    if shapes.has_three_sizes(args[2:]):
        return "create-image-3d"
    return descriptor_form(args[1]) if len(args) > 1 else None


def image_formats(context: Any, args: Args) -> str | None:
    return "image-formats-by-type" if len(args) == 2 else None


def build(program: Any, args: Args) -> str | None:
    if len(args) == 4:
        return "build-user-data"
    if len(args) > 1 and isinstance(args[1], str) and shapes.ARGUMENT_INFO_OPTION.search(args[1]):
        return "argument-info-option"
    wanted = shapes.extensions_by_pragma(program._source)
    lacking = any(wanted - device._enabled for device in program._builds)
    return "pragma-alone" if lacking and not program._context._native else None


def set_argument(kernel: Any, args: Args) -> str | None:
    if len(args) == 3:
        if isinstance(args[1], Argument):
            return "typed-object"
        if as_integer(args[2]) == NodeTypes.LOCAL_MEMORY_SIZE:
            return "local-size"
        return "typed-number" if as_list(args[1]) is None else "typed-vector"
    slot = kernel._slots.get(as_integer(args[0])) if len(args) == 2 else None
    if slot is None:
        return None
    if arguments.is_plain(args[1]):
        return "plain-number"
    if arguments.is_too_long(slot, args[1]):
        return "longer-array"
    return "other-integer-array" if arguments.recast(slot, args[1]) else None


def set_callback(event: Any, args: Args) -> str | None:
    return "callback-user-data" if len(args) == 3 else None


def returned_event(owner: Any, args: Args) -> str | None:
    """A wait list with None in it, which is what an `enqueue` method of 1.0 returns."""
    lists = (each for each in args if isinstance(each, list | tuple))
    return "returned-event" if any(item is None for each in lists for item in each) else None


def launch(queue: Any, args: Args) -> str | None:
    if shapes.lacks_work_dim(args):
        return "zero-offset" if shapes.is_number(args[1]) else "no-work-dim"
    return (
        "empty-offset" if len(args) > 2 and shapes.is_no_offset(args[2]) else returned_event(queue, args[5:])
    )


def marker(queue: Any, args: Args) -> str | None:
    return None if args else "returned-marker"


def mapping(queue: Any, args: Args) -> str | None:
    return None if queue._context._native else "mapping"


def image_command(queue: Any, args: Args) -> str | None:
    if shapes.has_slice_pitch(args):
        return "image-slice-pitch"
    if shapes.has_listed_pitch(args):
        return "image-pitch-in-list"
    three = any(shapes.has_three_elements(each) for each in args[2:5])
    return "image-three-elements" if three and not shapes.has_depth(args) else returned_event(queue, args)


def gl_objects(queue: Any, args: Args) -> str | None:
    return "one-gl-object" if args and isinstance(args[0], MemoryObject) else returned_event(queue, args[1:])
