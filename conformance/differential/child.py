"""Calls functions in a child process, which is replaced when it crashes or overruns."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Literal, TypeVar

_Value = TypeVar("_Value")


class Failure(Exception):
    """A call gave no result."""

    def __init__(self, kind: Literal["raised", "crashed", "overran"], detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.detail = kind, detail


class Child:
    def __init__(self, seconds: float, **environment: str) -> None:
        self.seconds = seconds
        self._environment = environment
        self._process: multiprocessing.process.BaseProcess | None = None

    def call(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        """The function's result, or else `Failure`."""
        process = self._process or self._start()
        try:
            self._connection.send((function, arguments))
            if not self._connection.poll(self.seconds):
                self.stop()
                raise Failure("overran", f"no end after {self.seconds:g} s")
            error, value = self._connection.recv()
        except (EOFError, ConnectionError):
            self.stop()
            raise Failure("crashed", f"exit status {process.exitcode}") from None
        if error:
            raise Failure("raised", error)
        result: _Value = value
        return result

    def _start(self) -> multiprocessing.process.BaseProcess:
        spawn = multiprocessing.get_context("spawn")
        self._connection, theirs = spawn.Pipe()
        self._folder = tempfile.TemporaryDirectory()
        self._process = spawn.Process(
            target=_serve, args=(theirs, self._folder.name, self._environment), daemon=True
        )
        self._process.start()
        theirs.close()
        return self._process

    def stop(self) -> None:
        """End the process, whatever it is doing. The next call starts another."""
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._connection.close()
            self._folder.cleanup()
            self._process = None


def _serve(connection: "Connection[Any, Any]", folder: str, environment: dict[str, str]) -> None:
    os.environ.update(environment)
    # Drivers print their compilers' messages, and PoCL leaves files behind when it aborts.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.chdir(folder)
    while True:
        function, arguments = connection.recv()
        try:
            connection.send((None, function(*arguments)))
        except Exception as error:
            first_error = next((line for line in str(error).splitlines() if "error:" in line), error)
            connection.send((f"{type(error).__name__}: {first_error}", None))
