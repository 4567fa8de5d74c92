"""The rules that `import webcl` relaxes, each with the older forms that it takes where 1.0 raises."""

_TRANSFERS = [
    f"enqueue{way}{what}" for way in ("Read", "Write") for what in ("Buffer", "BufferRect", "Image")
]
_IMAGES = ["ReadImage", "WriteImage", "CopyImage", "CopyImageToBuffer", "CopyBufferToImage"]

RELAXED: dict[str, set[str]] = {
    "createContext.bad-type": {"context-any-type"},
    "createContext.in-callback": {"blocking-in-callback"},
    "WebCLDevice.getInfo.unknown-name": {"device-queries"},
    "createBuffer.bad-flags": {"host-pointer-flags"},
    "createImage.bad-flags": {"host-pointer-flags"},
    "createImage.pitch-without-host": {"pitch-without-data"},
    "createCommandQueue.in-callback": {"blocking-in-callback"},
    "createCommandQueue.invalid-device": {"queue-device-list", "queue-without-device"},
    "build.bad-options": {"argument-info-option"},
    "setArg.plain-list": {"plain-number"},
    "setArg.local-not-a-size": {"other-integer-array"},
    "setArg.wrong-type": {"plain-number", "other-integer-array"},
    "setArg.impossible-length": {"longer-array", "other-integer-array"},
    "setArg.wrong-length": {"longer-array", "other-integer-array"},
    "enqueueMarker.used-event": {"returned-marker"},
    "finish.blocking-in-callback": {"blocking-in-callback"},
    **{
        f"enqueue{way}BufferRect.not-three-numbers": {"rect-two-elements"}
        for way in ("Read", "Write", "Copy")
    },
    **{f"enqueue{what}.not-two-numbers": {"image-three-elements"} for what in _IMAGES},
    **{f"{method}.blocking-in-callback": {"blocking-in-callback"} for method in _TRANSFERS},
}
