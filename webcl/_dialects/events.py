"""WebCLEvent and WebCLUserEvent, and what the older dialects did with events and callbacks."""

from typing import TYPE_CHECKING, TypeAlias

from webcl import constants as cl
from webcl._api import events as api
from webcl._dialects.forms import Call, Form, Forms, followed_by
from webcl._idl import functions, values
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED, Number
from webcl._runtime import lanes, waiting

if TYPE_CHECKING:
    from webcl._dialects.context import WebCLContext
    from webcl._dialects.queue import WebCLCommandQueue

_Event: TypeAlias = api.WebCLEvent["WebCLContext", "WebCLCommandQueue"]
_UserEvent: TypeAlias = api.WebCLUserEvent["WebCLContext", "WebCLCommandQueue"]

TRANSFERS = tuple(
    f"enqueue{way}{what}" for way in ("Read", "Write") for what in ("Buffer", "BufferRect", "Image")
)


def _take_user_data(call: Call) -> None:
    notify = functions.require_callback("setCallback", "notify", call["notify"])
    job = functions.fitted(notify, call.owner, call.pop("userData"))
    call["notify"] = lambda: job()


def _blocks_in_callback(call: Call) -> bool:
    """Whether the call blocks or creates, in a callback, at a time when `import webcl` is sure to allow that."""
    flag = next((call[name] for name in ("blockingRead", "blockingWrite", "blocking") if name in call), True)
    blocks = call["whenFinished"] is None and values.is_number(flag) and bool(flag)
    return (
        blocks
        and waiting.in_callback()
        and (call.name.startswith("create") or not lanes.any_awaits_user_event())
    )


FORMS = Forms(
    Form("callback-user-data", "DN", "setCallback(COMPLETE, fn, userData)",
         "setCallback(COMPLETE, lambda event: fn(event, userData))", "TypeError",
         methods=("setCallback",), parameters=followed_by("userData"),
         recognise=lambda call: "userData" in call, rewrite=_take_user_data),
    Form("blocking-in-callback", "N", "queue.finish() inside a callback",
         "contexts and queues made beforehand, and calls that do not block", "INVALID_OPERATION",
         "Also blocking transfers, `createContext` and `createCommandQueue`. Blocking is refused where it might "
         "wait for a user event.",
         methods=("createContext", "createCommandQueue", "finish", "enqueueMapBuffer", "enqueueMapImage", *TRANSFERS),
         recognise=_blocks_in_callback),
    Form("event-status", "N", "event.status", "event.getInfo(EVENT_COMMAND_EXECUTION_STATUS)", "AttributeError",
         names=("WebCLEvent.status",)),
    Form("set-user-event-status", "DN", "setUserEventStatus(SUCCESS)", "setStatus(COMPLETE)", "AttributeError",
         names=("WebCLUserEvent.setUserEventStatus",)),
    Form("get-event-profiling-info", "K", "getEventProfilingInfo(name)", "getProfilingInfo(name)", "AttributeError",
         names=("WebCLEvent.getEventProfilingInfo",)),
)  # fmt: skip


class WebCLEvent(_Event):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""

    @property
    def status(self) -> int:
        """EVENT_COMMAND_EXECUTION_STATUS."""
        return self.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS)

    def setCallback(
        self, commandExecCallbackType: Number, notify: Callback, userData: object = OMITTED
    ) -> None:
        """Calls `notify(event)`, or `notify(event, userData)`, once the command has completed or failed.

        `commandExecCallbackType` must be COMPLETE. Releasing the event cancels the call.
        """
        FORMS.call(_Event.setCallback, self, commandExecCallbackType, notify, userData)

    getEventInfo = _Event.getInfo
    getEventProfilingInfo = _Event.getProfilingInfo
    releaseCLResources = _Event.release


class WebCLUserEvent(WebCLEvent, _UserEvent):
    """An event whose status the program sets. From `createUserEvent`."""

    setUserEventStatus = _UserEvent.setStatus
