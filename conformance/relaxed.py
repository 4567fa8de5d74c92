"""The rules that `import webcl` relaxes.

A test names the cases that are in an older form, as in `with refused(unless="plain-number"):`. Those must work
on `import webcl`, and every other case must raise the specification's error there too. Each pair of a rule and
a form needs a row here, and a row fails unless its test has such a case.
"""

from typing import NamedTuple


class Relaxed(NamedTuple):
    rule: str
    #: An id from the table of older forms.
    form: str
    test: str


_TRANSFERS = [f"{way}{what}" for way in ("Read", "Write") for what in ("Buffer", "BufferRect", "Image")]
_IMAGES = ["ReadImage", "WriteImage", "CopyImage", "CopyImageToBuffer", "CopyBufferToImage"]
_RECTS = ["ReadBufferRect", "WriteBufferRect", "CopyBufferRect"]

RELAXED = [
    Relaxed("createContext.bad-type", "context-any-type", "test_context_of_no_type"),
    Relaxed("createContext.in-callback", "blocking-in-callback", "test_context_in_a_callback"),
    Relaxed("WebCLDevice.getInfo.unknown-name", "device-queries", "test_name_of_no_query"),
    Relaxed("createBuffer.bad-flags", "host-pointer-flags", "test_memory_flags"),
    Relaxed("createImage.bad-flags", "host-pointer-flags", "test_memory_flags"),
    Relaxed("createImage.pitch-without-host", "pitch-without-data", "test_pitch_without_contents"),
    Relaxed("createImage.bad-format", "descriptor-data-type", "test_descriptor_with_older_members"),
    Relaxed("createImage.bad-width", "descriptor-node", "test_descriptor_with_older_members"),
    Relaxed("createCommandQueue.in-callback", "blocking-in-callback", "test_queue_in_a_callback"),
    Relaxed("createCommandQueue.invalid-device", "queue-without-device", "test_queue_for_no_device"),
    Relaxed("createCommandQueue.invalid-device", "queue-device-list", "test_queue_for_no_device"),
    Relaxed("build.bad-options", "argument-info-option", "test_options"),
    Relaxed("build.failure", "pragma-alone", "test_pragma_of_an_extension_that_is_not_enabled"),
    Relaxed("setArg.plain-list", "plain-number", "test_plain_list"),
    Relaxed("setArg.local-not-a-size", "other-integer-array", "test_local_memory_from_other_arrays"),
    Relaxed("setArg.wrong-type", "plain-number", "test_argument_that_is_no_array"),
    Relaxed("setArg.wrong-type", "other-integer-array", "test_each_wrong_element_type"),
    Relaxed("setArg.impossible-length", "longer-array", "test_length_of_no_vector"),
    Relaxed("setArg.wrong-length", "longer-array", "test_length_of_another_vector"),
    Relaxed("setArg.wrong-length", "other-integer-array", "test_length_of_another_vector"),
    Relaxed("enqueueMarker.used-event", "returned-marker", "test_marker_without_an_event"),
    Relaxed("finish.blocking-in-callback", "blocking-in-callback", "test_finish_in_a_callback"),
    *(
        Relaxed(f"enqueue{what}.blocking-in-callback", "blocking-in-callback", "test_blocking_in_a_callback")
        for what in _TRANSFERS
    ),
    *(
        Relaxed(f"enqueue{what}.not-three-numbers", "rect-two-elements", "test_rectangles_have_three_axes")
        for what in _RECTS
    ),
    *(
        Relaxed(f"enqueue{what}.not-two-numbers", "image-three-elements", "test_images_have_two_axes")
        for what in _IMAGES
    ),
]
