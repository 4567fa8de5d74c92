"""The `WebCL` object, its platforms and their devices."""

from typing import TYPE_CHECKING, Any, ClassVar

from webcl._api.context import Context
from webcl._api.devices import Platform
from webcl._dialects.refusals import recognisers as recognise
from webcl._dialects.refusals.hints import WithoutOlderNames, explained, warn_of_case
from webcl._dialects.refusals.interfaces import WebCLContext
from webcl._dialects.signatures import PlatformOf
from webcl._extensions import interfaces as standard
from webcl._idl.values import List
from webcl._runtime.devices import Device


class WebCLDevice(standard.WebCLDevice, WithoutOlderNames):
    """A processor that runs kernels. From `getDevices`."""

    getInfo = explained(recognise.device_info)(standard.WebCLDevice.getInfo)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on this device. Returns False if it is not supported."""
        warn_of_case(extensionName, self.getSupportedExtensions())
        return super().enableExtension(extensionName)


class WebCLPlatform(PlatformOf[WebCLDevice], WithoutOlderNames):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_type: ClassVar[type[Device]] = WebCLDevice

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on all of this platform's devices. Returns False if any of them lacks it."""
        warn_of_case(extensionName, self.getSupportedExtensions())
        return super().enableExtension(extensionName)


class WebCLRoot(standard.WebCLRoot, WithoutOlderNames):
    """The class of the `WebCL` object."""

    _platform_type: ClassVar[type[Platform]] = WebCLPlatform
    _context_type: ClassVar[type[Context]] = WebCLContext

    if TYPE_CHECKING:

        def getPlatforms(self) -> List[WebCLPlatform]: ...

        def createContext(self, *args: Any, **named: Any) -> WebCLContext: ...

    else:
        createContext = explained(recognise.create_context)(standard.WebCLRoot.createContext)

    waitForEvents = explained(recognise.returned_event)(standard.WebCLRoot.waitForEvents)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on every device. Returns False if any of them lacks it."""
        warn_of_case(extensionName, self.getSupportedExtensions())
        return super().enableExtension(extensionName)
