"""WebCLMemoryObject, WebCLBuffer, WebCLImage and WebCLSampler."""

from typing import TYPE_CHECKING, Any, TypeAlias

from webcl import constants as cl
from webcl._api import memory as api
from webcl._dialects.descriptors import OlderDescriptor
from webcl._dialects.forms import Call, Form, Forms
from webcl._idl import values
from webcl._idl.values import Number
from webcl._memory.formats import format_of

if TYPE_CHECKING:
    from webcl._dialects.context import WebCLContext

_Memory: TypeAlias = api.WebCLMemoryObject["WebCLContext", "WebCLBuffer"]
_Image: TypeAlias = api.WebCLImage["WebCLContext", "WebCLBuffer"]
_Sampler: TypeAlias = api.WebCLSampler["WebCLContext"]
_IMAGE_QUERIES = (cl.IMAGE_FORMAT, cl.IMAGE_ELEMENT_SIZE, cl.IMAGE_ROW_PITCH, cl.IMAGE_WIDTH, cl.IMAGE_HEIGHT)


def _asks_about_image(call: Call) -> bool:
    return isinstance(call.owner, api.WebCLImage) and values.as_integer(call["name"]) in _IMAGE_QUERIES


FORMS = Forms(
    Form("get-image-info", "K", "image.getImageInfo(IMAGE_WIDTH)", "image.getInfo().width", "AttributeError",
         names=("WebCLImage.getImageInfo",)),
    Form("image-info-by-name", "D", "image.getInfo(IMAGE_WIDTH)", "image.getInfo().width", "INVALID_VALUE",
         "An example in the specification has it.",
         methods=("getInfo",), recognise=_asks_about_image,
         rewrite=lambda call: call.redirect(WebCLImage.getImageInfo)),
)  # fmt: skip


class WebCLMemoryObject(_Memory):
    """A buffer or an image."""

    getMemObjectInfo = _Memory.getInfo
    releaseCLResources = _Memory.release


class WebCLBuffer(WebCLMemoryObject, api.WebCLBuffer["WebCLContext", "WebCLBuffer"]):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, _Image):
    """A two-dimensional image on the device. From `createImage`."""

    getInfo = FORMS.taken_by(_Image.getInfo)

    def getImageInfo(self, name: Number) -> Any:
        """The IMAGE_* property `name`, which 1.0 has as a member of `getInfo()`."""
        descriptor = super().getInfo()
        answers = {
            "IMAGE_FORMAT": OlderDescriptor(*format_of(descriptor)),
            "IMAGE_ELEMENT_SIZE": self._state.pixel_size,
            "IMAGE_ROW_PITCH": descriptor.rowPitch,
            "IMAGE_WIDTH": descriptor.width,
            "IMAGE_HEIGHT": descriptor.height,
        }
        return values.answer("getImageInfo", name, answers)


class WebCLSampler(_Sampler):
    """How a kernel reads an image. From `createSampler`."""

    getSamplerInfo = _Sampler.getInfo
    releaseCLResources = _Sampler.release
