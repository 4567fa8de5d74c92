"""The older forms of a queue's commands."""

from collections.abc import Sequence

from webcl._api.memory import WebCLMemoryObject
from webcl._api.resource import unwrap
from webcl._dialects.events import TRANSFERS, WebCLEvent
from webcl._dialects.forms import Call, Form, Forms, Names
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._kernels.ndrange import CALL
from webcl._memory.objects import Image
from webcl._runtime.events import Event
from webcl._runtime.queues import Queue

#: What the third element of each origin and region is, where there is no third dimension.
_FLAT = {
    **dict.fromkeys(("origin", "srcOrigin", "dstOrigin", "bufferOrigin", "hostOrigin"), 0),
    **dict.fromkeys(("region", "srcRegion", "dstRegion"), 1),
}


def _is_3d(call: Call) -> bool:
    """Whether a command is for one of WEBCL_native's 3D images, whose regions do have three elements."""
    images = (unwrap(call[name]) for name in ("image", "srcImage", "dstImage") if name in call)
    return any(isinstance(image, Image) and len(image.shape) == 3 for image in images)


def _extents(call: Call, length: int) -> dict[str, list[object]]:
    """The origins and regions that have so many elements."""
    return {
        name: each
        for name in call
        if name in _FLAT and len(each := values.as_list(call[name]) or []) == length
    }


def _drop_third(call: Call) -> None:
    call.update({name: each[:2] for name, each in _extents(call, 3).items() if each[2:] == [_FLAT[name]]})


def _add_third(call: Call) -> None:
    call.update({name: [*each, _FLAT[name]] for name, each in _extents(call, 2).items()})


def _with_slice_pitch(names: Names, args: Sequence[object]) -> Names | None:
    """An image transfer has one if a number stands where 1.0 has the host's memory."""
    at = names.index("hostPtr")
    return (
        (*names[:at], "slicePitch", *names[at:])
        if len(args) > at + 1 and values.is_number(args[at])
        else None
    )


def _take_slice_pitch(call: Call) -> None:
    """WEBCL_native takes the two pitches as a pair."""
    pitches = call["hostRowPitch"], call.pop("slicePitch")
    call["hostRowPitch"] = pitches if _is_3d(call) else pitches[0]


def _has_listed_pitch(call: Call) -> bool:
    """Whether the row pitch is a list that JavaScript would take for a number."""
    return (listed := values.as_list(call["hostRowPitch"])) is not None and len(listed) < 2


def _lacks_work_dim(call: Call) -> bool:
    return call["workDim"] is None or values.as_list(call["workDim"]) is not None


def _has_zero_for_offset(call: Call) -> bool:
    return (
        values.is_number(call["workDim"])
        and call["workDim"] == 0
        and bool(values.as_list(call["globalWorkOffset"]))
    )


def _add_work_dim(call: Call) -> None:
    """Without `workDim`, positional arguments arrive one parameter early, but keywords arrive where they belong."""
    if "workDim" in call and call["globalWorkOffset"] is None:
        call["globalWorkOffset"] = call["workDim"]
    elif "workDim" in call:
        local, wait_list, event = call["globalWorkSize"], call["localWorkSize"], call["eventWaitList"]
        if local is None and any(map(values.is_number, values.as_list(wait_list) or ())):
            local, wait_list = wait_list, None
        if wait_list is None and values.as_list(event) is not None:
            wait_list, event = event, None
        if event is not None and call["event"] is not None:
            raise TypeError(f"{CALL}: too many arguments for the form without workDim")
        call["globalWorkSize"], call["globalWorkOffset"] = call["globalWorkOffset"], call["workDim"]
        call.update(
            localWorkSize=local, eventWaitList=wait_list, event=call["event"] if event is None else event
        )
    call["workDim"] = _dimensions(call["globalWorkSize"])


def _dimensions(size: object) -> int:
    sizes = values.as_list(size)
    if size is None:
        raise TypeError(f"{CALL}: globalWorkSize is required, as in (kernel, None, globalWorkSize)")
    if not sizes or len(sizes) > 3:
        raise WebCLException(
            "INVALID_GLOBAL_WORK_SIZE", f"{CALL}: globalWorkSize must list 1, 2 or 3 sizes, got {show(size)}"
        )
    return len(sizes)


def _has_empty_offset(call: Call) -> bool:
    offset = call["globalWorkOffset"]
    return offset is not None and (values.as_list(offset) == [] or (values.is_number(offset) and offset == 0))


def _wants_event(call: Call) -> bool:
    """Nokia's commands ended with the wait list, which was required, and returned an event.

    Its programs start with an empty list and go on with lists of those events. Only such calls get one, so 1.0
    does not pay for it.
    """
    wait_list = call["eventWaitList"]
    if call["event"] is not None or not isinstance(wait_list, list):
        return False
    return not wait_list or any(isinstance(each, Event) and each.returned for each in map(unwrap, wait_list))


def _return_event(call: Call) -> None:
    call["event"] = event = WebCLEvent()

    def mark(_: object) -> WebCLEvent:
        state = unwrap(event)
        assert isinstance(state, Event)
        state.returned = True
        return event

    call.finish = mark


def _waits_for_none(call: Call) -> bool:
    """None is what an `enqueue` method of 1.0 returns."""
    return any(each is None for each in values.as_list(call["eventWaitList"]) or ())


def _is_unchecked_mapping(call: Call) -> bool:
    queue = unwrap(call.owner)
    return isinstance(queue, Queue) and not queue.context.native


_LAUNCH = (CALL,)
_PIXELS = ("enqueueReadImage", "enqueueWriteImage")
_IMAGE_COPIES = ("enqueueCopyImage", "enqueueCopyImageToBuffer", "enqueueCopyBufferToImage")
_RECTS = ("enqueueReadBufferRect", "enqueueWriteBufferRect", "enqueueCopyBufferRect")
_GL = ("enqueueAcquireGLObjects", "enqueueReleaseGLObjects")
_COPIES = ("enqueueCopyBuffer", "enqueueCopyBufferRect", *_IMAGE_COPIES)
_WAITS = ("enqueueWaitForEvents", "waitForEvents")
_WITH_WAIT_LIST = (CALL, *TRANSFERS, *_COPIES, *_GL, *_WAITS, "enqueueUnmapMemObject")

FORMS = Forms(
    Form("mapping", "DNK", "enqueueMapBuffer(...), enqueueUnmapMemObject(...)",
         "enqueueReadBuffer and enqueueWriteBuffer", "WEBCL_EXTENSION_NOT_ENABLED",
         "The view is a copy, which unmapping writes back. It is safe to keep.",
         methods=("enqueueMapBuffer", "enqueueMapImage", "enqueueUnmapMemObject"), recognise=_is_unchecked_mapping),
    Form("image-pitch-in-list", "D", "Uint32Array([pitch]) or [] as hostRowPitch", "pitch or 0 as hostRowPitch",
         "INVALID_VALUE", "In reading or writing an image.",
         methods=_PIXELS, recognise=_has_listed_pitch,
         rewrite=lambda call: call.update(hostRowPitch=next(iter(call["hostRowPitch"]), 0))),
    Form("image-slice-pitch", "DNK",
         "enqueueWriteImage(image, blocking, origin, region, rowPitch, slicePitch, data)",
         "(image, blocking, [x, y], [width, height], hostRowPitch, hostPtr)", "INVALID_EVENT_WAIT_LIST",
         "Reading likewise.",
         methods=_PIXELS, parameters=_with_slice_pitch,
         recognise=lambda call: "slicePitch" in call, rewrite=_take_slice_pitch),
    Form("image-three-elements", "DNK", "origin [x, y, 0], region [width, height, 1]",
         "origin [x, y], region [width, height]", "INVALID_VALUE",
         "In every call that reads, writes or copies an image.",
         methods=(*_PIXELS, *_IMAGE_COPIES, "enqueueMapImage"),
         recognise=lambda call: _extents(call, 3) and not _is_3d(call), rewrite=_drop_third),
    Form("rect-two-elements", "D", "origin [x, y], region [width, height] of a buffer",
         "origin [x, y, 0], region [width, height, 1]", "INVALID_VALUE",
         "In the three `Rect` calls. An example in the specification has it.",
         methods=_RECTS, recognise=lambda call: _extents(call, 2), rewrite=_add_third),
    Form("one-gl-object", "DN", "enqueueAcquireGLObjects(memObject)", "([memObject])", "TypeError",
         "Releasing likewise.",
         methods=_GL, recognise=lambda call: isinstance(call["memObjects"], WebCLMemoryObject),
         rewrite=lambda call: call.update(memObjects=[call["memObjects"]])),
    Form("no-work-dim", "DN", "enqueueNDRangeKernel(kernel, None, size, local)",
         "enqueueNDRangeKernel(kernel, len(size), None, size, local)", "INVALID_WORK_DIMENSION",
         methods=_LAUNCH, recognise=_lacks_work_dim, rewrite=_add_work_dim),
    Form("zero-offset", "D", "enqueueNDRangeKernel(kernel, 0, size, local)",
         "enqueueNDRangeKernel(kernel, len(size), None, size, local)", "INVALID_WORK_DIMENSION",
         methods=_LAUNCH, recognise=_has_zero_for_offset, rewrite=_add_work_dim),
    Form("empty-offset", "DK", "[] as globalWorkOffset", "None as globalWorkOffset", "INVALID_GLOBAL_OFFSET",
         methods=_LAUNCH, recognise=_has_empty_offset, rewrite=lambda call: call.update(globalWorkOffset=None)),
    Form("empty-local-size", "K", "[] as localWorkSize", "None as localWorkSize", "accepted"),
    Form("enqueue-task", "DNK", "enqueueTask(kernel)", "enqueueNDRangeKernel(kernel, 1, None, [1], [1])",
         "AttributeError", names=("WebCLCommandQueue.enqueueTask",)),
    Form("returned-event", "K", "event = queue.enqueueReadBuffer(..., [])",
         "event = WebCLEvent(); queue.enqueueReadBuffer(..., None, event)", "INVALID_EVENT_WAIT_LIST",
         "When the call has no event, and its wait list is `[]` or holds a returned event. `webcl.strict` returns"
         " None, which no wait list takes.",
         methods=_WITH_WAIT_LIST, recognise=_wants_event, rewrite=_return_event, symptom=_waits_for_none),
    Form("returned-marker", "K", "event = queue.enqueueMarker()", "event = WebCLEvent(); queue.enqueueMarker(event)",
         "TypeError",
         methods=("enqueueMarker",), recognise=lambda call: call["event"] is None, rewrite=_return_event),
)  # fmt: skip
