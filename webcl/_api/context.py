"""WebCLContext."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, overload

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.devices import AnyDevice, device_state
from webcl._api.resource import (
    BufferT,
    DescriptorT,
    DeviceT,
    ImageT,
    ProgramT,
    QueueT,
    Resource,
    SamplerT,
    UserEventT,
)
from webcl._debug.ordering import Monitor
from webcl._extensions.gl import sharing
from webcl._extensions.html import image as html_image
from webcl._extensions.html import video as html_video
from webcl._extensions.html.pictures import Picture, is_picture
from webcl._extensions.native import binaries as native_binaries
from webcl._extensions.native import memory as native_memory
from webcl._idl import queries, values
from webcl._idl.errors import WebCLException, is_debugging, show
from webcl._idl.values import List, Number
from webcl._kernels.programs import Program
from webcl._memory import creation
from webcl._memory.creation import ArrayT
from webcl._memory.formats import Descriptor
from webcl._memory.host import HostMemory
from webcl._memory.objects import Sampler
from webcl._runtime.contexts import Context
from webcl._runtime.devices import NATIVE, Device
from webcl._runtime.events import UserEvent
from webcl._runtime.interrupts import redo_if_interrupted
from webcl._runtime.queues import Queue

if TYPE_CHECKING:
    import moderngl


class Classes(NamedTuple, Generic[QueueT, BufferT, ImageT, SamplerT, ProgramT, UserEventT, DescriptorT]):
    """The classes of what a context makes."""

    queue: Callable[..., QueueT]
    buffer: Callable[..., BufferT]
    image: Callable[..., ImageT]
    sampler: Callable[..., SamplerT]
    program: Callable[..., ProgramT]
    user_event: Callable[..., UserEventT]
    descriptor: Callable[..., DescriptorT]


class WebCLContext(
    Resource, Generic[DeviceT, QueueT, BufferT, ImageT, SamplerT, ProgramT, UserEventT, DescriptorT]
):
    """One or more devices of a platform, and the objects that they share. From `createContext`."""

    _state: Context
    _classes: Classes[QueueT, BufferT, ImageT, SamplerT, ProgramT, UserEventT, DescriptorT]

    def __init__(self, state: Context, devices: Mapping[Device, DeviceT]) -> None:
        self._state = state
        self._devices = devices

    def createBuffer(
        self, memFlags: Number, sizeInBytes: Number | Picture, hostPtr: HostMemory | None = None
    ) -> BufferT:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros.

        With WEBCL_html_image, `createBuffer(memFlags, picture)` holds a picture's RGBA bytes. With WEBCL_native,
        `memFlags` may include the MEM_*_HOST_PTR flags.
        """
        call, context = "createBuffer", self._state
        if is_picture(sizeInBytes):
            buffer = html_image.create_buffer(call, context, memFlags, sizeInBytes, hostPtr)
        else:
            create = native_memory.create_buffer if context.native else creation.create_buffer
            buffer = create(call, context, memFlags, sizeInBytes, hostPtr)
        return self._classes.buffer(buffer, self)

    def createPinnedArray(self, arrayType: type[ArrayT], length: Number) -> ArrayT:
        """A zeroed typed array, such as a Float32Array, that moves to and from this context at the bus's full speed.

        It is page-locked, which is slow to arrange and takes memory from the system: make few, and reuse them.
        It stays good after the context is released. Without a discrete GPU it is an ordinary array.
        """
        return creation.create_pinned_array("createPinnedArray", self._state, arrayType, length)

    def createCommandQueue(self, device: AnyDevice | None = None, properties: Number | None = 0) -> QueueT:
        """A queue for `device`, or for the first device that supports the QUEUE_* bits in `properties`."""
        queue = Queue(self._state, device_state(device), properties)
        if is_debugging() and not self._state.native:
            Monitor.attach(queue)
        return self._classes.queue(queue, self, self._devices[queue.device])

    def createImage(
        self, memFlags: Number, descriptor: Descriptor | Picture, hostPtr: HostMemory | None = None
    ) -> ImageT:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        With WEBCL_html_image or WEBCL_html_video, a picture or a video may stand for `descriptor, hostPtr`.
        The image is then RGBA UNORM_INT8. That of a video is bound to it, and must be MEM_READ_ONLY. With
        WEBCL_native, `memFlags` may include the MEM_*_HOST_PTR flags.
        """
        call, context = "createImage", self._state
        if html_video.is_meant_as_video(descriptor, context, memFlags):
            image = html_video.create_image(call, context, memFlags, descriptor, hostPtr)
        elif is_picture(descriptor):
            image = html_image.create_image(call, context, memFlags, descriptor, hostPtr)
        else:
            create = native_memory.create_image if context.native else creation.create_image
            image = create(call, context, memFlags, descriptor, hostPtr)
        return self._classes.image(image, self)

    def createProgram(self, source: str) -> ProgramT:
        """A program from WebCL C source text. It has to be built before it has kernels."""
        self._state.use("createProgram")
        if not isinstance(source, str) or not source:
            raise WebCLException(
                "INVALID_VALUE", f"createProgram: source must be a non-empty str, got {show(source)}"
            )
        return self._classes.program(Program(self._state, source), self, self._devices)

    def createSampler(
        self, normalizedCoords: bool | int, addressingMode: Number, filterMode: Number
    ) -> SamplerT:
        """A sampler. The repeating address modes need normalized coordinates."""
        return self._classes.sampler(Sampler(self._state, normalizedCoords, addressingMode, filterMode), self)

    def createUserEvent(self) -> UserEventT:
        """An event for commands to wait on until the program calls its `setStatus`.

        If it is released or dropped unset, the commands that wait for it fail, since nothing can start them now.
        """
        self._state.use("createUserEvent")
        return self._classes.user_event(UserEvent(self._state), self)

    @overload
    def getInfo(self, name: queries.ContextNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.ContextDevices) -> List[DeviceT]: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The CONTEXT_* property `name`."""
        self._state.use("getInfo")
        answers = {"CONTEXT_NUM_DEVICES": len(self._devices), "CONTEXT_DEVICES": List(self._devices.values())}
        return values.answer("getInfo", name, answers)

    def getSupportedImageFormats(self, memFlags: Number = cl.MEM_READ_WRITE) -> List[DescriptorT]:
        """A descriptor, with only its channel order and type filled in, for each format of image."""
        formats = creation.supported_formats("getSupportedImageFormats", self._state, memFlags)
        return List(self._classes.descriptor(*each) for each in formats)

    def releaseAll(self) -> None:
        """Releases this context and everything that was made from it. It waits for nothing."""
        redo_if_interrupted(self._state.release_all)

    def getGLContext(self) -> "moderngl.Context | None":
        """KHR_gl_sharing: the moderngl context that this one shares with, or None."""
        self._state.use("getGLContext")
        gl = sharing.shared_with("getGLContext", self._state)
        return None if gl is None else gl.context

    def createFromGLBuffer(self, memFlags: Number, buffer: "moderngl.Buffer") -> BufferT:
        """A buffer that has the contents of a `moderngl.Buffer` between acquire and release."""
        return self._classes.buffer(
            sharing.from_buffer("createFromGLBuffer", self._state, memFlags, buffer), self
        )

    def createFromGLRenderbuffer(self, memFlags: Number, renderbuffer: "moderngl.Renderbuffer") -> ImageT:
        """An image that has the pixels of a `moderngl.Renderbuffer` between acquire and release."""
        image = sharing.from_renderbuffer("createFromGLRenderbuffer", self._state, memFlags, renderbuffer)
        return self._classes.image(image, self)

    def createFromGLTexture(
        self,
        memFlags: Number,
        textureTarget: Number,
        miplevel: Number,
        texture: "moderngl.Texture | moderngl.TextureCube",
    ) -> ImageT:
        """An image that has the pixels of one level of a texture between acquire and release.

        `textureTarget` is OpenGL's TEXTURE_2D (0x0DE1) for a `moderngl.Texture`, or names a face of a
        `moderngl.TextureCube` (0x8515 to 0x851A).
        """
        image = sharing.from_texture(
            "createFromGLTexture", self._state, memFlags, textureTarget, miplevel, texture
        )
        return self._classes.image(image, self)

    def createImage3D(
        self,
        memFlags: Number,
        descriptor: Descriptor,
        depth: Number,
        hostPtr: HostMemory | None = None,
        slicePitch: Number = 0,
    ) -> ImageT:
        """WEBCL_native: `depth` slices as in `descriptor`, which lie `slicePitch` bytes apart in `hostPtr`."""
        image = native_memory.create_image_3d(
            "createImage3D", self._state, memFlags, descriptor, depth, hostPtr, slicePitch
        )
        return self._classes.image(image, self)

    def getSupportedImage3DFormats(self, memFlags: Number = cl.MEM_READ_WRITE) -> List[DescriptorT]:
        """WEBCL_native: as `getSupportedImageFormats`, for `createImage3D`."""
        call = "getSupportedImage3DFormats"
        self._state.require(call, NATIVE)
        return List(
            self._classes.descriptor(*each)
            for each in creation.supported_formats(call, self._state, memFlags, 3)
        )

    def createProgramWithBinaries(
        self, devices: Sequence[AnyDevice], binaries: Sequence[HostMemory]
    ) -> ProgramT:
        """WEBCL_native: a program from one binary for each device, as PROGRAM_BINARIES gives them. Build it next."""
        listed = [device_state(device) for device in values.as_list(devices) or ()]
        program = native_binaries.create_program("createProgramWithBinaries", self._state, listed, binaries)
        return self._classes.program(program, self, self._devices)

    def getNativeObject(self) -> driver.Context:
        """WEBCL_native: the `pyopencl.Context`."""
        self._state.require("getNativeObject", NATIVE)
        return self._state.use("getNativeObject")
