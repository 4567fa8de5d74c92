"""How the shorter overloads of the HTML extensions share one Python method with the core's form.

A picture arrives in a parameter that is named for something else, and the wait list and event follow it.
"""

from typing import Any


class _Omitted:
    def __repr__(self) -> str:
        return "<omitted>"


#: The default of a parameter that the core's form requires and a shorter overload does not have.
OMITTED: Any = _Omitted()


def require_all(call: str, **arguments: object) -> None:
    """Raises TypeError, as Python would have, if the core's form was called without one of `arguments`."""
    for name, value in arguments.items():
        if value is OMITTED:
            raise TypeError(f"{call}() is missing the required argument '{name}'")


def list_and_event(call: str, following: tuple[Any, ...], wait_list: Any, event: Any) -> tuple[Any, Any]:
    """An overload's last two arguments, from the parameters `following` its picture or from the keywords."""
    given = [value for value in following if value is not OMITTED]
    if not given:
        return wait_list, event
    given += [value for value in (wait_list, event) if value is not None]
    if len(given) > 2:
        raise TypeError(f"{call}: only eventWaitList and event may follow a picture or video")
    return given[0], given[1] if len(given) == 2 else None
