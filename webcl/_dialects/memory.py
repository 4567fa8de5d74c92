"""WebCLMemoryObject, WebCLBuffer, WebCLImage and WebCLSampler."""

from typing import Any

from webcl._dialects.descriptors import OlderDescriptor
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard
from webcl._idl import values
from webcl._idl.values import Number


class WebCLMemoryObject(standard.WebCLMemoryObject, OlderResource):
    """A buffer or an image."""

    def getMemObjectInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)


class WebCLBuffer(WebCLMemoryObject, standard.WebCLBuffer):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, standard.WebCLImage):
    """A two-dimensional image on the device. From `createImage`."""

    def getImageInfo(self, name: Number) -> Any:
        """The IMAGE_* property `name`, which 1.0 has as a member of `getInfo()`."""
        descriptor = self.getInfo()
        answers = {
            "IMAGE_FORMAT": OlderDescriptor(*self._format),
            "IMAGE_ELEMENT_SIZE": self._pixel_size,
            "IMAGE_ROW_PITCH": descriptor.rowPitch,
            "IMAGE_WIDTH": descriptor.width,
            "IMAGE_HEIGHT": descriptor.height,
        }
        return values.answer("getImageInfo", name, answers)


class WebCLSampler(standard.WebCLSampler, OlderResource):
    """How a kernel reads an image. From `createSampler`."""

    def getSamplerInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)
