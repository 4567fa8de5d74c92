"""How the shorter overloads of the HTML extensions share one Python method with the core's form.

A picture arrives in a parameter that is named for something else, and the wait list and event follow it.
"""

from collections.abc import Sequence

from webcl._extensions.html.pictures import is_picture
from webcl._extensions.html.video import is_video
from webcl._idl.values import OMITTED

#: By method, the parameters in which a picture or video may arrive with others left out after it.
_SOURCES = {
    "enqueueWriteBuffer": ("numBytes",),
    "enqueueReadBufferRect": ("hostRowPitch",),
    "enqueueWriteBufferRect": ("hostRowPitch",),
    "enqueueReadImage": ("hostRowPitch",),
    "enqueueWriteImage": ("origin", "hostRowPitch"),
}


def require_all(call: str, **arguments: object) -> None:
    """Raises TypeError, as Python would have, if the core's form was called without one of `arguments`."""
    for name, value in arguments.items():
        if value is OMITTED:
            raise TypeError(f"{call}() is missing the required argument '{name}'")


def list_and_event(
    call: str, following: Sequence[object], wait_list: object, event: object
) -> tuple[object, object]:
    """An overload's last two arguments, from the parameters `following` its picture or from the keywords."""
    given = [value for value in following if value is not OMITTED]
    if not given:
        return wait_list, event
    given += [value for value in (wait_list, event) if value is not None]
    if len(given) > 2:
        raise TypeError(f"{call}: only eventWaitList and event may follow a picture or video")
    return given[0], given[1] if len(given) == 2 else None


def name_list_and_event(call: str, parameters: Sequence[str], arguments: dict[str, object]) -> None:
    """Moves a wait list and an event that follow a picture or video among a call's `arguments` to their own names."""
    for name in _SOURCES.get(call, ()):
        if is_picture(source := arguments.get(name)) or is_video(source):
            following = [
                arguments.pop(later, OMITTED) for later in parameters[parameters.index(name) + 1 : -2]
            ]
            last = list_and_event(call, following, arguments.get("eventWaitList"), arguments.get("event"))
            arguments["eventWaitList"], arguments["event"] = last
            return
