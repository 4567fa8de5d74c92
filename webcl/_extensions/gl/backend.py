"""What sharing needs of a GL context and its objects. `objects` has them for moderngl, and the bridge for WebGL."""

from abc import ABC, abstractmethod
from typing import Any

from webcl._extensions.gl.formats import Format
from webcl._memory.host import Bytes


class Shared(ABC):
    """A GL object whose contents can be copied to and from host memory. Rows are never flipped."""

    gl: "Backend"
    #: The object as the program knows it, and its GL_OBJECT_* constant.
    source: Any
    type: int
    nbytes: int
    #: A texture has these two.
    target: int | None = None
    level: int | None = None
    #: Anything made of pixels has these three.
    width: int
    height: int
    format: Format

    @abstractmethod
    def check(self) -> None:
        """Raises unless the object can be copied now, on this thread."""

    @abstractmethod
    def read(self) -> Bytes:
        """A copy of the contents."""

    @abstractmethod
    def write(self, data: Bytes) -> None:
        """Replaces the contents."""


class Backend(ABC):
    """Each method that makes a `Shared` raises if `source` is not such an object of this context."""

    #: The context as the program knows it.
    context: Any

    @abstractmethod
    def is_current(self) -> bool:
        """Whether this thread can copy."""

    @abstractmethod
    def has_gone(self) -> bool: ...

    @abstractmethod
    def buffer(self, source: object) -> Shared: ...

    @abstractmethod
    def renderbuffer(self, source: object) -> Shared: ...

    @abstractmethod
    def texture(self, source: object, target: int, level: int) -> Shared: ...
