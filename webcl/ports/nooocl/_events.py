"""CLEvent and CLUserEvent."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from webcl import constants as cl
from webcl import strict as webcl
from webcl.ports.nooocl._base import CLError, Held, Info, Resource, Wrapper, translated
from webcl.ports.nooocl._context import CLContext, library_for
from webcl.ports.nooocl._promise import Promise

if TYPE_CHECKING:
    from webcl.ports.nooocl._queue import CLCommandQueue


class Promising(Resource[Held]):
    """An object with promises. WebCL cancels the callbacks of a released object, so release waits for them."""

    def __init__(self, context: CLContext, handle: Held) -> None:
        super().__init__(context.cl, handle)
        self.context = context
        self._pending: set[Promise] = set()
        self._released = False

    def _settled(self, promise: Promise) -> None:
        self._pending.discard(promise)
        if self._released:
            self.release()

    def release(self) -> None:
        """Frees this object. A promise that it has given still settles."""
        self._released = True
        if not self._pending:
            super().release()


class ProfilingInfo(Wrapper[webcl.WebCLEvent]):
    """The device's clock, in nanoseconds, at each stage of a finished command on a profiling queue."""

    profilingCommandQueued = Info(cl.PROFILING_COMMAND_QUEUED, "getProfilingInfo")
    profilingCommandSubmit = Info(cl.PROFILING_COMMAND_SUBMIT, "getProfilingInfo")
    profilingCommandStart = Info(cl.PROFILING_COMMAND_START, "getProfilingInfo")
    profilingCommandEnd = Info(cl.PROFILING_COMMAND_END, "getProfilingInfo")


class CLEvent(Promising[webcl.WebCLEvent]):
    """A command's status. From the `enqueue` methods of a waitable queue. Awaiting it awaits its promise."""

    commandType = Info(cl.EVENT_COMMAND_TYPE)
    commandExecutionStatus = Info(cl.EVENT_COMMAND_EXECUTION_STATUS)

    def __init__(
        self, context: CLContext, handle: webcl.WebCLEvent, queue: "CLCommandQueue | None" = None
    ) -> None:
        super().__init__(context, handle)
        self.commandQueue = queue
        self.profilingInfo = ProfilingInfo(context.cl, handle)
        self._promise: Promise | None = None

    @property
    @translated()
    def promise(self) -> Promise:
        """Fulfilled when the command has completed, and rejected with a CLError if it fails."""
        if self._promise is None:
            self.handle.getInfo(cl.EVENT_COMMAND_TYPE)  # Refuses a released event.
            self._promise = Promise()
            self._pending.add(self._promise)
            self.handle.setCallback(cl.COMPLETE, self._ended)
        return self._promise

    def _ended(self) -> None:
        assert self._promise is not None
        status = self.commandExecutionStatus
        self._settled(self._promise)
        if status < 0:
            self._promise._reject(CLError(status, "the command failed"))
        else:
            self._promise._resolve()

    def __await__(self) -> Generator[object, None, object]:
        return self.promise.__await__()


class CLUserEvent(CLEvent):
    """An event whose status the program sets."""

    handle: webcl.WebCLUserEvent

    @translated()
    def __init__(self, context: CLContext) -> None:
        library_for(context)
        super().__init__(context, context.handle.createUserEvent())

    @translated()
    def setStatus(self, status: int) -> None:
        """CL_COMPLETE starts the commands that wait for this event. A negative number fails them."""
        self.handle.setStatus(status)

    def release(self) -> None:
        """Frees this event. If it is unset, its promise and the commands that wait for it fail."""
        if not self._released and self.commandExecutionStatus > cl.COMPLETE:
            self.setStatus(cl.INVALID_EVENT)
        super().release()
