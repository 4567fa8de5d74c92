"""`Date` and `performance`."""

import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from webcl import _repeatable
from webcl._idl.coercion import to_integer, to_number
from webcl.js._objects import Function, Host, Object, Untranslated, mark, methods, own

_EPOCH = datetime.fromtimestamp(0, UTC)
_FIELDS: dict[str, Callable[[datetime], int]] = {
    "FullYear": lambda moment: moment.year,
    "Month": lambda moment: moment.month - 1,
    "Date": lambda moment: moment.day,
    "Day": lambda moment: moment.isoweekday() % 7,
    "Hours": lambda moment: moment.hour,
    "Minutes": lambda moment: moment.minute,
    "Seconds": lambda moment: moment.second,
    "Milliseconds": lambda moment: moment.microsecond // 1000,
}


def _milliseconds(moment: datetime) -> int:
    return (moment.astimezone(UTC) - _EPOCH) // timedelta(milliseconds=1)


def _assembled(year: int, month: int = 0, day: int = 1, *time: int) -> datetime:
    rest = dict(zip(("hours", "minutes", "seconds", "milliseconds"), time, strict=False))
    return datetime(year + month // 12, month % 12 + 1, 1) + timedelta(days=day - 1, **rest)


class Date(Object):
    """Now, or the moment given in milliseconds, in ISO 8601, or as a year, a month and so on. It cannot be changed."""

    def __init__(self, *parts: Any) -> None:
        if len(parts) > 1:
            time: float = _milliseconds(_assembled(*map(to_integer, parts)))
        elif parts and isinstance(parts[0], str):
            time = Date.parse(parts[0])
        else:
            time = to_number(parts[0]) if parts else Date.now()
        own(self)["__time__"] = int(time) if math.isfinite(time) else math.nan

    @staticmethod
    def now() -> int:
        return int(_repeatable.now())

    @staticmethod
    def UTC(*parts: object) -> int:
        return _milliseconds(_assembled(*map(to_integer, parts)).replace(tzinfo=UTC))

    @staticmethod
    def parse(text: str) -> int:
        try:
            return _milliseconds(datetime.fromisoformat(text if len(text) > 10 else f"{text}T00:00Z"))
        except ValueError:
            raise Untranslated(f"webcl.js reads dates only in ISO 8601, got {text!r}") from None


Date.prototype = Date.__proto__ = Object()


def _moment(date: Any, *, local: bool = True) -> datetime:
    moment = _EPOCH + timedelta(milliseconds=date.__time__)
    return moment.astimezone() if local else moment


@methods(Date.prototype)
class _DateMethods:
    def getTime(this: Any) -> int:
        return this.__time__  # type: ignore[no-any-return]

    def getTimezoneOffset(this: Any) -> int:
        return -(_moment(this).utcoffset() or timedelta()) // timedelta(minutes=1)

    def toISOString(this: Any) -> str:
        return _moment(this, local=False).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def toString(this: Any) -> str:
        return f"{_moment(this):%a %b %d %Y %H:%M:%S GMT%z (%Z)}"

    def toDateString(this: Any) -> str:
        return f"{_moment(this):%a %b %d %Y}"

    def toTimeString(this: Any) -> str:
        return f"{_moment(this):%H:%M:%S GMT%z (%Z)}"

    def toLocaleDateString(this: Any) -> str:
        """As in the United States."""
        return "{0.month}/{0.day}/{0.year}".format(_moment(this))

    def toLocaleTimeString(this: Any) -> str:
        return f"{_moment(this):%I:%M:%S %p}".removeprefix("0")

    def toLocaleString(this: Any) -> str:
        return f"{this.toLocaleDateString()}, {this.toLocaleTimeString()}"

    def toUTCString(this: Any) -> str:
        return f"{_moment(this, local=False):%a, %d %b %Y %H:%M:%S GMT}"

    valueOf, toJSON = getTime, toISOString


def _getter(field: Callable[[datetime], int], *, local: bool) -> Function:
    def get(this: object) -> int:
        return field(_moment(this, local=local))

    return Function(get)


own(Date.prototype).update(
    {
        f"get{zone}{name}": _getter(field, local=not zone)
        for name, field in _FIELDS.items()
        for zone in ("", "UTC")
    }
)
mark(Date.prototype, "__hidden__", *own(Date.prototype))


class _Performance(Host):
    def __init__(self) -> None:
        self._origin = _repeatable.origin()

    def now(self) -> float:
        """Milliseconds since `webcl.js` was imported."""
        return _repeatable.now() - self._origin


performance = _Performance()
