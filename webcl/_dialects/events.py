"""WebCLEvent and WebCLUserEvent."""

from typing import Any

from webcl import constants as cl
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard
from webcl._idl.values import Number
from webcl._runtime import callbacks

_NO_DATA: Any = object()


class WebCLEvent(standard.WebCLEvent, OlderResource):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""

    #: Whether an `enqueue` call made and returned this event.
    _returned = False

    @property
    def status(self) -> int:
        """EVENT_COMMAND_EXECUTION_STATUS."""
        return int(self.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS))

    def setCallback(
        self, commandExecCallbackType: Number, notify: callbacks.Callback, userData: Any = _NO_DATA
    ) -> None:
        """Calls `notify(event)`, or `notify(event, userData)`, once the command has completed or failed."""
        if userData is _NO_DATA or not callable(notify):
            super().setCallback(commandExecCallbackType, notify)
        else:
            job = callbacks.fitted(notify, self, userData)
            super().setCallback(commandExecCallbackType, lambda: job())

    def getEventInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)

    def getEventProfilingInfo(self, name: Number) -> int:
        """Nokia's name for `getProfilingInfo`."""
        return self.getProfilingInfo(name)


class WebCLUserEvent(WebCLEvent, standard.WebCLUserEvent):
    """An event whose status the program sets. From `createUserEvent`."""

    def setUserEventStatus(self, executionStatus: Number) -> None:
        """The drafts' name for `setStatus`."""
        self.setStatus(executionStatus)
