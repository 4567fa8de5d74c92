"""What scripts use of Node: `process`, and a few modules."""

import atexit
import errno
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from webcl._idl.coercion import identical, to_integer, to_number, to_text, truthy, undefined
from webcl.js._arrays import Array
from webcl.js._buffer import Buffer
from webcl.js._console import write
from webcl.js._dates import performance
from webcl.js._errors import Error
from webcl.js._inspect import formatted, inspected
from webcl.js._loop import loop
from webcl.js._members import get
from webcl.js._node_image import NodeImage
from webcl.js._objects import Host, Object, Untranslated, as_function, call, own
from webcl.js._operators import equal


class _Stream(Host):
    def __init__(self, name: str) -> None:
        self._name = name

    def write(self, text: object) -> bool:
        write(getattr(sys, self._name), to_text(text))
        return True


class _Process(Host):
    platform: str = sys.platform
    stdout = _Stream("stdout")
    stderr = _Stream("stderr")

    def __init__(self) -> None:
        self.env = Object(os.environ)
        self.argv = Array.of(sys.executable, *sys.argv)

    def exit(self, status: object = undefined) -> NoReturn:
        sys.exit(to_integer(status, loop.status) & 0xFF)

    @property
    def exitCode(self) -> int:
        return loop.status

    @exitCode.setter
    def exitCode(self, status: object) -> None:
        loop.status = to_integer(status)

    def cwd(self) -> str:
        return os.getcwd()

    def hrtime(self, since: Any = (0, 0)) -> Array:
        seconds, nanoseconds = since or (0, 0)
        return Array.from_(divmod(int(performance.now() * 1e6) - seconds * 10**9 - nanoseconds, 10**9))

    def memoryUsage(self) -> Object:
        """Each figure is the most memory that the process has held, or NaN on Windows."""
        size = math.nan
        if sys.platform != "win32":
            import resource

            size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
                1 if sys.platform == "darwin" else 1024
            )
        return Object(rss=size, heapTotal=size, heapUsed=size)

    def nextTick(self, callback: object, *arguments: object) -> None:
        loop.posted.put(partial(call, callback, undefined, *arguments))

    def on(self, event: str, listener: object) -> None:
        """Listens for `exit`. A signal is left to Python."""
        if event == "exit":
            atexit.register(call, listener, self, 0)
        elif not event.startswith("SIG"):
            raise Untranslated(f"webcl.js has no process event {event!r}")


process = _Process()


@contextmanager
def _file(path: object) -> Iterator[Path]:
    try:
        yield Path(to_text(path))
    except OSError as cause:
        code = errno.errorcode.get(cause.errno or 0, "EIO")
        error = Error(f"{code}: {to_text(cause.strerror).lower()}, open '{path}'")
        error.code = code
        raise error from None


def _encoding(options: object) -> Any:
    return get(options, "encoding") if isinstance(options, Object) else options


class _fs(Host):
    def readFileSync(self, path: object, options: object = undefined) -> Any:
        with _file(path) as file:
            data = Buffer(bytearray(file.read_bytes()))
        return data.toString(encoding) if (encoding := _encoding(options)) else data

    def readFile(self, path: object, *rest: object) -> None:
        try:
            outcome = (None, self.readFileSync(path, *rest[:-1]))
        except Error as error:
            outcome = (error, undefined)  # type: ignore[assignment]
        loop.add(rest[-1], 1, outcome)

    def writeFileSync(self, path: object, data: Any, options: object = undefined) -> None:
        with _file(path) as file:
            file.write_bytes((Buffer(data, _encoding(options)) if isinstance(data, str) else data).tobytes())

    def appendFileSync(self, path: object, data: Any, options: object = undefined) -> None:
        with _file(path) as file, file.open("ab") as stream:
            stream.write((Buffer(data, _encoding(options)) if isinstance(data, str) else data).tobytes())

    def existsSync(self, path: object) -> bool:
        return os.path.exists(to_text(path))


class _path(Host):
    sep: str = os.sep

    def join(self, *parts: str) -> str:
        return os.path.normpath(os.sep.join(filter(None, parts)))

    def resolve(self, *parts: str) -> str:
        return os.path.abspath(os.path.join("", *parts))

    def dirname(self, path: str) -> str:
        return str(Path(path).parent)

    def basename(self, path: str, suffix: str = "") -> str:
        return Path(path).name.removesuffix(suffix)

    def extname(self, path: str) -> str:
        return Path(path).suffix


class _util(Host):
    def inspect(self, value: object, options: object = False, depth: object = 2, *_: object) -> str:
        depth = get(options, "depth") if isinstance(options, Object) else depth
        return inspected(
            value, 2 if depth is undefined else float("inf") if depth is None else to_number(depth)
        )

    def format(self, *values: object) -> str:
        return formatted(*values)

    def inherits(self, child: Any, parent: object) -> None:
        as_function(child).super_ = parent
        own(as_function(child).prototype)["__proto__"] = get(parent, "prototype")


class _assert(Host):
    def __call__(self, value: object = False, message: object = undefined) -> None:
        if not truthy(value):
            error = Error(message or "The expression evaluated to a falsy value")
            error.name = "AssertionError"
            raise error

    ok = __call__

    def equal(self, a: object, b: object, message: object = undefined) -> None:
        self(equal(a, b), message or f"{inspected(a)} == {inspected(b)}")

    def notEqual(self, a: object, b: object, message: object = undefined) -> None:
        self(not equal(a, b), message or f"{inspected(a)} != {inspected(b)}")

    def strictEqual(self, a: object, b: object, message: object = undefined) -> None:
        self(identical(a, b), message or f"{inspected(a)} !== {inspected(b)}")


MODULES: dict[str, Host] = {
    "fs": _fs(),
    "path": _path(),
    "util": _util(),
    "assert": _assert(),
    "node-image": NodeImage(),
}


def require(name: str) -> Any:
    """The part that we have of Node's `fs`, `path`, `util` or `assert`, or of node-image."""
    if (module := MODULES.get(name.removeprefix("node:"))) is None:
        raise Untranslated(f"webcl.js has the modules {', '.join(MODULES)}, got {name!r}")
    return module
