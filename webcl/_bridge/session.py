"""One JavaScript program's side of the library: a `WebCL` object of its own, and the answer to each request.

Callbacks belong on JavaScript's event loop, so the library's callback thread only notes that one is due. The
client asks for it between tasks. By then its object may have been released, which cancels it after all.
"""

import functools
import inspect
import json
import sys
import threading
import traceback
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import MethodType, SimpleNamespace
from typing import Any, NamedTuple

import webcl
import webcl.strict
from webcl import constants as cl
from webcl._api.devices import device_state
from webcl._api.resource import unwrap
from webcl._bridge import numbers, protocol
from webcl._bridge.protocol import Data, Memory, Message, ProtocolError
from webcl._bridge.reads import Decoded, Reads, Sent
from webcl._bridge.repeats import Repeats
from webcl._bridge.table import Table, members
from webcl._bridge.values import Argument, Decoder, Objects
from webcl._debug import findings
from webcl._dialects.forms import Forms
from webcl._dialects.root import Extension
from webcl._dialects.table import FORMS
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._kernels.programs import Program
from webcl._runtime import background, waiting
from webcl._runtime.resources import Resource

_REPORTED = ("DEVICE_NOT_FOUND", "BUILD_PROGRAM_FAILURE")

_decode = json.JSONDecoder().raw_decode


def _parse(text: bytes) -> Any:
    return _decode(text.decode())[0]


#: A program makes the same short requests in every frame, and parsing one takes longer than most calls do.
#: So what has been parsed must never be changed.
_parse_short = functools.lru_cache(maxsize=1024)(_parse)
_SHORT = 512


class Method(NamedTuple):
    #: JavaScript ignores arguments beyond these, unless an older form has more.
    most: int
    #: What makes the call, if it involves JavaScript's memory.
    through: Callable[[MethodType, Sent, Decoded], object] | None
    numbers: numbers.Positions


class Due(NamedTuple):
    """A callback to run: the argument at `position` of the call with that number."""

    call: "Call"
    position: int
    arguments: tuple[object, ...]


class Call:
    """A call that was given a function. The client keeps its arguments for as long as this lives."""

    def __init__(self, number: int) -> None:
        self.number = number
        #: The arguments that a callback may be handed back as user data, by position.
        self.arguments: dict[int, object] = {}
        #: The object that was called, or the events that are waited for. Releasing one cancels the callback.
        self.subjects: list[object] = []

    def is_wanted(self) -> bool:
        return all(each.alive() for each in map(unwrap, self.subjects) if isinstance(each, Resource))


class Session:
    """Requests must come one at a time, though from any thread."""

    def __init__(self, table: Table, limit: int) -> None:
        self._api = api = webcl.strict if table["strict"] else webcl
        self._table = table
        self._root = type(api.WebCL)()
        for platform in self._root.getPlatforms():
            for device in platform.getDevices():
                device_state(device).withhold(frozenset(table["withheld"]))
        self._forms = Forms() if table["strict"] else FORMS
        classes = {
            getattr(api, name): name for name, row in table["interfaces"].items() if "hidden" not in row
        }
        classes |= {type(self._root): "WebCL", Extension: "WebCLExtension", SimpleNamespace: "clu"}
        self._objects = Objects(classes)
        self._objects.encode(self._root)
        self.memory = Memory()
        self._decoder = Decoder(self._objects, self.memory, limit, self._function)
        self._methods: dict[tuple[type, str], Method] = {}
        self._call: Call | None = None
        # These four are shared with the library's threads.
        self._due: deque[Due] = deque()
        self._forgotten: deque[int] = deque()
        self._findings: deque[str] = deque()
        self._changed = threading.Event()
        self._reads = Reads(api.WebCLEvent, self._forms, self._changed.set)
        self._repeats: Repeats | None = None
        self._report: Callable[[str], None] = lambda text: None
        #: What the latest call has shown about batches, and the failure of one that was in a batch.
        self._shapes: dict[str, object] = {}
        self._late: Exception | None = None

    def serve_page(self, report: Callable[[str], None]) -> None:
        """A page batches its calls. Its errors reach no terminal, so those that need the user go to `report`."""
        self._repeats, self._report = Repeats(), report
        findings.consoles.append(self._findings.append)

    def expose(self, value: object) -> object:
        """Gives JavaScript an object that no call leads to."""
        return self._objects.encode(value)

    def close(self) -> None:
        self._root.releaseAll()
        with suppress(ValueError):
            findings.consoles.remove(self._findings.append)

    def answer(self, text: bytes, data: Data) -> Message:
        """The reply to a request. Whatever goes wrong is reported in it."""
        try:
            if self._late is not None:
                late, self._late, self._shapes = self._late, None, {"forget": True}
                raise late
            result = self._perform(text, data, self._repeats)
            if (
                self._reads.pending
                or self._due
                or self._forgotten
                or (self._repeats and self._has_page_news())
            ):
                return self._with_news(self._objects.encode(result), {})
            if result is None:
                return protocol.NOTHING
            if type(result) is int:
                return protocol.integer_reply(result)
            return protocol.reply(self._objects.encode(result))
        except Exception as error:
            if isinstance(error, WebCLException) and error.name in _REPORTED:
                self._report(error.message)
            return self._with_news(None, {"error": _describe(error)})

    def _has_page_news(self) -> bool:
        return bool(self._shapes or self._findings or self._decoder.page.outbox)

    def perform_unanswered(self, text: bytes, data: Data) -> None:
        """Makes a call of a batch. Should it fail after all, the next request gets its error."""
        try:
            self._perform(text, data, None)
        except Exception as error:
            self._late = self._late or error

    def _perform(self, text: bytes, data: Data, repeats: Repeats | None) -> object:
        try:
            request = _parse_short(text) if len(text) < _SHORT else _parse(text)
            verb, number, name, given, waiting.event_loop.in_callback, dropped = request
            for each in dropped:
                self._objects.drop(each)
            target = self._objects.find(number)
            if verb == "call":
                most, through, converted = self._methods.get((type(target), name)) or self._method(
                    target, name
                )
                self._call, arguments = None, [*given]
                for at, value in enumerate(arguments):
                    if type(value) is not int:
                        arguments[at] = self._decoder.decode(value, data)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise ProtocolError(f"the request is malformed: {error}") from None
        if verb != "call":
            return self._other(verb, target, name)
        if self._call is not None:
            self._note_arguments(self._call, target, name, arguments)
        if len(arguments) > most:  # Only now, so that the client is told to forget a function among them.
            older = (
                self._forms.parameters(inspect.unwrap(getattr(target, name)), arguments) if through else ()
            )
            del arguments[max(most, len(older)) :]
        if converted:
            numbers.convert(arguments, converted)
        method = getattr(target, name)
        result = through(method, given, arguments) if through else method(*arguments)
        if repeats is not None and result is None:
            self._shapes = repeats.news(target, name, arguments)
        return result

    def _method(self, target: object, name: str) -> Method:
        interface = self._objects.interface_of(target)
        row = members(self._table, interface)[0].get(name)
        if row is None:
            raise ProtocolError(f"{interface} has no method {show(name)}")
        parameters = inspect.signature(getattr(target, name)).parameters.values()
        positional = [p for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
        endless = any(p.kind is p.VAR_POSITIONAL for p in positional)
        through = getattr(self._reads, row["memory"]) if "memory" in row else None
        converted = {} if self._table["strict"] else numbers.positions([p.name for p in positional])
        self._methods[type(target), name] = Method(
            sys.maxsize if endless else len(positional), through, converted
        )
        return self._methods[type(target), name]

    def _other(self, verb: object, target: object, name: object) -> object:
        """Every request but a method call."""
        if verb == "more":
            return None
        if verb == "poll":
            return self._next_callback()
        if verb == "settle":
            return self._settle()
        if type(name) is str:
            if verb == "get" and name in members(self._table, self._objects.interface_of(target))[1]:
                return getattr(target, name)
            if verb == "new" and self._table["interfaces"].get(name, {}).get("constructible"):
                return getattr(self._api, name)()
        raise ProtocolError(f"cannot {show(verb)} {show(name)}")

    def _function(self, number: int, position: int) -> Callable[..., None]:
        if self._call is None:
            self._call = Call(number)
            weakref.finalize(self._call, self._forgotten.append, number).atexit = False
        call, due, changed = self._call, self._due, self._changed

        def note(*arguments: object) -> None:
            due.append(Due(call, position, arguments))
            changed.set()

        return note

    def _note_arguments(self, call: Call, target: object, name: str, arguments: Decoded) -> None:
        """Leaves out functions, which would make a cycle: from here on only they keep `call` alive."""
        call.arguments = {index: value for index, value in enumerate(arguments) if not callable(value)}
        call.subjects = (values.as_list(arguments[0]) or []) if name == "waitForEvents" else [target]
        self._call = None

    def _next_callback(self) -> list[object] | None:
        while self._due:
            call, position, arguments = self._due.popleft()
            if call.is_wanted():
                self._report_builds(call)
                places = {id(value): Argument(index) for index, value in call.arguments.items()}
                return [call.number, position, [places.get(id(value), value) for value in arguments]]
        return None

    def _report_builds(self, call: Call) -> None:
        for program in map(unwrap, call.subjects):
            for build in program.builds.values() if isinstance(program, Program) else ():
                if build.status == cl.BUILD_ERROR:
                    self._report(f"build: the program does not build:\n{build.log}")

    def _settle(self) -> bool:
        """Waits until a callback is due, and returns True; or returns False once none can come unasked."""
        while True:
            self._changed.clear()
            idle = background.idle()
            if self._due or idle:
                return bool(self._due)
            self._changed.wait(0.005)

    def _with_news(self, result: object, news: dict[str, object]) -> Message:
        landed, arrays, overflow = self._reads.collect(self._decoder.limit)
        painted, outbox = [], self._decoder.page.outbox
        while outbox:
            number, part, data = outbox.popleft()
            painted.append([number, part, data.size])
            arrays.append(data)
        forgotten = []
        with suppress(IndexError):
            while True:
                forgotten.append(self._forgotten.popleft())
        more = {"landed": landed, "more": overflow, "due": len(self._due), "forgotten": forgotten}
        more |= {
            "painted": painted,
            "findings": [self._findings.popleft() for _ in range(len(self._findings))],
        }
        news, self._shapes = news | self._shapes, {}
        return protocol.reply(result, news | {key: value for key, value in more.items() if value}, arrays)


def _describe(error: Exception) -> dict[str, object]:
    """The exception for the client to throw."""
    if isinstance(error, MemoryError):
        error = WebCLException("OUT_OF_HOST_MEMORY", "the host is out of memory")
    if isinstance(error, ProtocolError | TypeError | BrokenPipeError):  # `printArray` writes.
        return {"type": "TypeError" if isinstance(error, TypeError) else "Error", "message": str(error)}
    if not isinstance(error, WebCLException):
        traceback.print_exception(error)
        error = WebCLException("WEBCL_IMPLEMENTATION_FAILURE", f"{type(error).__name__}: {error}")
    return {"type": "WebCLException", "name": error.name, "code": error.code, "message": error.message}
