"""CLHost, CLPlatform and CLDevice."""

import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Self, TypeAlias

from webcl import constants as cl
from webcl import strict as webcl
from webcl.ports._shared import Array
from webcl.ports.nooocl._base import CLError, Info, Library, Wrapper, bits_of, defs, root, translated


def _raw(name: int) -> Info:
    return Info(name, "getNativeInfo")


class CLHost:
    """The entry point, for OpenCL 1.1 or 1.2. Raises CLError if no device has that version."""

    supportedVersions = SimpleNamespace(cl11=1.1, cl12=1.2)

    def __init__(self, version: float) -> None:
        if version not in (1.1, 1.2):
            raise CLError(cl.INVALID_VALUE, f"CLHost: version must be 1.1 or 1.2, got {version!r}")
        self.version = version
        self.cl = Library(version)
        if not any(platform.allDevices() for platform in self.getPlatforms()):
            raise CLError(cl.DEVICE_NOT_FOUND, f"there is no OpenCL {version} device; run `webcl info`")

    @classmethod
    def createV11(cls) -> Self:
        return cls(1.1)

    @classmethod
    def createV12(cls) -> Self:
        return cls(1.2)

    @property
    def platformsCount(self) -> int:
        return len(self.getPlatforms())

    @translated()
    def getPlatforms(self) -> "Array[CLPlatform]":
        """The platforms, that of the best device first."""
        return Array(CLPlatform(self.cl, platform) for platform in root().getPlatforms())


class CLPlatform(Wrapper[webcl.WebCLPlatform]):
    """One OpenCL driver. From `CLHost.getPlatforms`."""

    name = _raw(cl.PLATFORM_NAME)
    vendor = _raw(cl.PLATFORM_VENDOR)
    clVersion = _raw(cl.PLATFORM_VERSION)
    profile = _raw(cl.PLATFORM_PROFILE)
    extensions = _raw(cl.PLATFORM_EXTENSIONS)

    @translated()
    def getDevices(self, deviceType: int = cl.DEVICE_TYPE_ALL) -> "Array[CLDevice]":
        """The devices of the host's version or later that have any of the CL_DEVICE_TYPE_* bits. It may be none."""
        mask = bits_of(deviceType)
        devices = (CLDevice(self.cl, device) for device in self.handle.getDevices())
        usable = [device for device in devices if device.numVersion >= self.version]
        return Array(
            device
            for device in usable
            if mask & (device.deviceType | device.handle.getNativeInfo(cl.DEVICE_TYPE))
            or (mask & cl.DEVICE_TYPE_DEFAULT and device is usable[0])
        )

    def allDevices(self) -> "Array[CLDevice]":
        return self.getDevices(cl.DEVICE_TYPE_ALL)

    def cpuDevices(self) -> "Array[CLDevice]":
        return self.getDevices(cl.DEVICE_TYPE_CPU)

    def gpuDevices(self) -> "Array[CLDevice]":
        return self.getDevices(cl.DEVICE_TYPE_GPU)

    def accelDevices(self) -> "Array[CLDevice]":
        return self.getDevices(cl.DEVICE_TYPE_ACCELERATOR)


class CLDevice(Wrapper[webcl.WebCLDevice]):
    """A processor. Its properties are the driver's own answers. From `CLPlatform.getDevices`."""

    deviceType = Info(cl.DEVICE_TYPE)
    available = Info(cl.DEVICE_AVAILABLE)
    compilerAvailable = Info(cl.DEVICE_COMPILER_AVAILABLE)
    errorCorrectionSupport = Info(cl.DEVICE_ERROR_CORRECTION_SUPPORT)
    hostUnifiedMemory = Info(cl.DEVICE_HOST_UNIFIED_MEMORY)
    imageSupport = Info(cl.DEVICE_IMAGE_SUPPORT)
    littleEndian = Info(cl.DEVICE_ENDIAN_LITTLE)

    name = _raw(cl.DEVICE_NAME)
    vendor = _raw(cl.DEVICE_VENDOR)
    vendorID = _raw(cl.DEVICE_VENDOR_ID)
    driverVersion = _raw(cl.DRIVER_VERSION)
    profile = _raw(cl.DEVICE_PROFILE)
    clVersion = _raw(cl.DEVICE_VERSION)
    clCVersion = _raw(cl.DEVICE_OPENCL_C_VERSION)
    extensions = _raw(cl.DEVICE_EXTENSIONS)

    addressBits = _raw(cl.DEVICE_ADDRESS_BITS)
    commandQueueProperties = _raw(cl.DEVICE_QUEUE_PROPERTIES)
    deviceExecCapabilities = _raw(cl.DEVICE_EXECUTION_CAPABILITIES)
    doubleFpConfig = _raw(defs.CL_DEVICE_DOUBLE_FP_CONFIG)
    singleFpConfig = _raw(cl.DEVICE_SINGLE_FP_CONFIG)
    profilingTimerResolution = _raw(cl.DEVICE_PROFILING_TIMER_RESOLUTION)
    maxClockFrequency = _raw(cl.DEVICE_MAX_CLOCK_FREQUENCY)
    maxComputeUnits = _raw(cl.DEVICE_MAX_COMPUTE_UNITS)
    maxParameterSize = _raw(cl.DEVICE_MAX_PARAMETER_SIZE)
    maxWorkgroupSize = _raw(cl.DEVICE_MAX_WORK_GROUP_SIZE)
    maxWorkItemDimensions = _raw(cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS)
    maxWorkItemSizes = _raw(cl.DEVICE_MAX_WORK_ITEM_SIZES)

    globalMemCacheLineSize = _raw(cl.DEVICE_GLOBAL_MEM_CACHELINE_SIZE)
    globalMemCacheSize = _raw(cl.DEVICE_GLOBAL_MEM_CACHE_SIZE)
    globalMemCacheType = _raw(cl.DEVICE_GLOBAL_MEM_CACHE_TYPE)
    globalMemSize = _raw(cl.DEVICE_GLOBAL_MEM_SIZE)
    localMemSize = _raw(cl.DEVICE_LOCAL_MEM_SIZE)
    localMemType = _raw(cl.DEVICE_LOCAL_MEM_TYPE)
    maxConstArgs = _raw(cl.DEVICE_MAX_CONSTANT_ARGS)
    maxConstBufferSize = _raw(cl.DEVICE_MAX_CONSTANT_BUFFER_SIZE)
    maxMemAllocSize = _raw(cl.DEVICE_MAX_MEM_ALLOC_SIZE)
    memBaseAddrAlign = _raw(cl.DEVICE_MEM_BASE_ADDR_ALIGN)
    minDataTypeAlignSize = _raw(defs.CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE)

    image2DMaxWidth = _raw(cl.DEVICE_IMAGE2D_MAX_WIDTH)
    image2DMaxHeight = _raw(cl.DEVICE_IMAGE2D_MAX_HEIGHT)
    image3DMaxWidth = _raw(cl.DEVICE_IMAGE3D_MAX_WIDTH)
    image3DMaxHeight = _raw(cl.DEVICE_IMAGE3D_MAX_HEIGHT)
    image3DMaxDepth = _raw(cl.DEVICE_IMAGE3D_MAX_DEPTH)
    maxReadImageArgs = _raw(cl.DEVICE_MAX_READ_IMAGE_ARGS)
    maxWriteImageArgs = _raw(cl.DEVICE_MAX_WRITE_IMAGE_ARGS)
    maxSamplers = _raw(cl.DEVICE_MAX_SAMPLERS)

    @property
    def platform(self) -> CLPlatform:
        return CLPlatform(self.cl, self.handle.getInfo(cl.DEVICE_PLATFORM))

    @property
    def numVersion(self) -> float:
        """The version of OpenCL C, as a number."""
        found = re.search(r"\d+\.\d", self.clCVersion)
        return float(found[0]) if found else 1.0


Devices: TypeAlias = CLDevice | Sequence[CLDevice] | None


def wrap_devices(library: Library, handles: Iterable[webcl.WebCLDevice]) -> Array[CLDevice]:
    return Array(CLDevice(library, handle) for handle in handles)
