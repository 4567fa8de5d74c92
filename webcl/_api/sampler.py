"""WebCLSampler."""

from typing import TYPE_CHECKING, Any

from webcl import _driver as driver
from webcl._idl import values
from webcl._idl.values import Number
from webcl._runtime.resources import Argument

if TYPE_CHECKING:
    from webcl._api.context import Context


class Sampler(Argument[driver.Sampler]):
    """How a kernel reads an image."""

    _interface = "WebCLSampler"
    _invalid = "INVALID_SAMPLER"

    def __init__(self, context: "Context", normalized: bool, addressing: int, filtering: int) -> None:
        handle = driver.create_sampler(context._use("createSampler"), normalized, addressing, filtering)
        super().__init__(context, handle)
        self._answers = {
            "SAMPLER_CONTEXT": context,
            "SAMPLER_NORMALIZED_COORDS": normalized,
            "SAMPLER_ADDRESSING_MODE": addressing,
            "SAMPLER_FILTER_MODE": filtering,
        }

    def getInfo(self, name: Number) -> Any:
        """The SAMPLER_* property `name`."""
        self._use("getInfo")
        return values.answer("getInfo", name, self._answers)
