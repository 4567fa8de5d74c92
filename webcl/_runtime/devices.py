"""WebCLDevice."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._runtime import process

if TYPE_CHECKING:
    from webcl._api.devices import Platform

#: The queries that the driver answers, with the type of the answer.
DRIVER_QUERIES: dict[int, type] = {
    getattr(cl, name): kind
    for kind, names in {
        str: "DEVICE_NAME DEVICE_VENDOR DRIVER_VERSION",
        bool: """DEVICE_AVAILABLE DEVICE_COMPILER_AVAILABLE DEVICE_IMAGE_SUPPORT DEVICE_ENDIAN_LITTLE
            DEVICE_ERROR_CORRECTION_SUPPORT DEVICE_HOST_UNIFIED_MEMORY""",
        List: "DEVICE_MAX_WORK_ITEM_SIZES",
        int: """DEVICE_VENDOR_ID DEVICE_MAX_COMPUTE_UNITS DEVICE_MAX_CLOCK_FREQUENCY DEVICE_ADDRESS_BITS
            DEVICE_MAX_WORK_ITEM_DIMENSIONS DEVICE_MAX_WORK_GROUP_SIZE DEVICE_PROFILING_TIMER_RESOLUTION
            DEVICE_PREFERRED_VECTOR_WIDTH_CHAR DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
            DEVICE_PREFERRED_VECTOR_WIDTH_INT DEVICE_PREFERRED_VECTOR_WIDTH_LONG
            DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
            DEVICE_PREFERRED_VECTOR_WIDTH_HALF DEVICE_NATIVE_VECTOR_WIDTH_CHAR DEVICE_NATIVE_VECTOR_WIDTH_SHORT
            DEVICE_NATIVE_VECTOR_WIDTH_INT DEVICE_NATIVE_VECTOR_WIDTH_LONG DEVICE_NATIVE_VECTOR_WIDTH_FLOAT
            DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE DEVICE_NATIVE_VECTOR_WIDTH_HALF
            DEVICE_MAX_READ_IMAGE_ARGS DEVICE_MAX_WRITE_IMAGE_ARGS DEVICE_MAX_SAMPLERS
            DEVICE_IMAGE2D_MAX_WIDTH DEVICE_IMAGE2D_MAX_HEIGHT
            DEVICE_IMAGE3D_MAX_WIDTH DEVICE_IMAGE3D_MAX_HEIGHT DEVICE_IMAGE3D_MAX_DEPTH
            DEVICE_MAX_MEM_ALLOC_SIZE DEVICE_MAX_PARAMETER_SIZE DEVICE_MEM_BASE_ADDR_ALIGN
            DEVICE_GLOBAL_MEM_CACHE_TYPE DEVICE_GLOBAL_MEM_CACHELINE_SIZE DEVICE_GLOBAL_MEM_CACHE_SIZE
            DEVICE_GLOBAL_MEM_SIZE DEVICE_MAX_CONSTANT_BUFFER_SIZE DEVICE_MAX_CONSTANT_ARGS
            DEVICE_LOCAL_MEM_TYPE DEVICE_LOCAL_MEM_SIZE DEVICE_SINGLE_FP_CONFIG DEVICE_QUEUE_PROPERTIES
            DEVICE_EXECUTION_CAPABILITIES""",
    }.items()
    for name in names.split()
}

QUEUE_PROPERTY_BITS = cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl.QUEUE_PROFILING_ENABLE

#: Bit fields to which later versions of OpenCL added bits that WebCL does not have.
_KNOWN_BITS = {
    cl.DEVICE_SINGLE_FP_CONFIG: cl.FP_SOFT_FLOAT * 2 - 1,
    cl.DEVICE_QUEUE_PROPERTIES: QUEUE_PROPERTY_BITS,
    cl.DEVICE_EXECUTION_CAPABILITIES: cl.EXEC_KERNEL,
}

#: Queries that answer 0 until an extension is enabled.
_EXTENSION_OF = {
    cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: "KHR_fp64",
    cl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: "KHR_fp64",
    cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF: "KHR_fp16",
    cl.DEVICE_NATIVE_VECTOR_WIDTH_HALF: "KHR_fp16",
}

#: Queries whose answer is WebCL's own name for the thing, followed by the driver's.
_PREFIXES = {
    cl.DEVICE_PROFILE: "WEBCL_PROFILE",
    cl.DEVICE_VERSION: "WebCL 1.0",
    cl.DEVICE_OPENCL_C_VERSION: "WebCL C 1.0",
}


class Device:
    """A processor that runs kernels."""

    #: Each extension that the library has, with the OpenCL extension it needs from the driver, if any.
    _extensions: ClassVar[Mapping[str, str | None]] = {}

    def __init__(self, platform: "Platform", facts: driver.DeviceFacts, shown_type: int) -> None:
        self._platform = platform
        self._facts = facts
        self._type = shown_type
        self._enabled: set[str] = set()
        #: Extensions to report as unsupported, for a caller that must not have them.
        self._withheld: frozenset[str] = frozenset()

    def getInfo(self, name: Number) -> Any:
        """The DEVICE_* property `name`, or DRIVER_VERSION."""
        number = values.as_integer(name)
        if number == cl.DEVICE_TYPE:
            return self._type
        if number == cl.DEVICE_PLATFORM:
            return self._platform
        if number == cl.DEVICE_EXTENSIONS:
            return " ".join(self.getSupportedExtensions())
        if number in _PREFIXES:
            return f"{_PREFIXES[number]} ({self._ask(number)})"
        if number not in DRIVER_QUERIES:
            raise WebCLException("INVALID_VALUE", f"getInfo: name must be a DEVICE_* query, got {show(name)}")
        if number in _EXTENSION_OF and _EXTENSION_OF[number] not in self._enabled:
            return 0
        value = DRIVER_QUERIES[number](self._ask(number))
        return value & _KNOWN_BITS[number] if number in _KNOWN_BITS else value

    def _ask(self, name: int) -> Any:
        process.refuse_if_forked("getInfo")
        with translated("getInfo"):
            return driver.query(self._facts.handle, name)

    def getSupportedExtensions(self) -> List[str]:
        """The names that `enableExtension` accepts for this device."""
        offered = self._facts.extensions
        usable = (name for name, needs in self._extensions.items() if needs is None or needs in offered)
        return List(name for name in usable if name not in self._withheld)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on this device. Returns False if it is not supported."""
        if not isinstance(extensionName, str) or extensionName not in self.getSupportedExtensions():
            return False
        self._enabled.add(extensionName)
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._facts.name}>"


def supported_by_all(devices: list[Device]) -> List[str]:
    """The extensions that every one of `devices` supports."""
    lists = [device.getSupportedExtensions() for device in devices]
    return List(name for name in lists[0] if all(name in other for other in lists)) if lists else List()


def enable_on_all(devices: list[Device], name: str) -> bool:
    """Enables an extension on all of `devices` or, if one of them lacks it, on none."""
    if not isinstance(name, str) or name not in supported_by_all(devices):
        return False
    return all(device.enableExtension(name) for device in devices)


def listed_devices(call: str, devices: object) -> list[Device]:
    """The distinct devices of a sequence that must hold at least one, and nothing else."""
    listed = values.as_list(devices)
    if listed == []:
        raise WebCLException("INVALID_VALUE", f"{call}: devices is empty; list at least one WebCLDevice")
    if listed is None or not all(isinstance(device, Device) for device in listed):
        raise WebCLException("INVALID_DEVICE", f"{call}: expected WebCLDevice objects, got {show(devices)}")
    return list(dict.fromkeys(listed))


def one_of(call: str, device: object, devices: list[Device], owner: str) -> Device:
    """`device`, if it is among the `devices` of `owner`."""
    if not isinstance(device, Device) or device not in devices:
        raise WebCLException(
            "INVALID_DEVICE", f"{call}: {show(device)} is not a device of this {owner}: {devices}"
        )
    return device
