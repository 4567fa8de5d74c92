"""Chromium without a window, driven by its DevTools protocol over a pair of pipes.

Pipes, unlike a port, are open to nobody else, and the browser quits when they close, however this process ends.
"""

import itertools
import json
import os
import select
import shutil
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from webcl._bridge import HostError

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-background-timer-throttling",
    "--autoplay-policy=no-user-gesture-required",
    "--mute-audio",
    "--window-size=1280,1024",
)


def find_chromium() -> str:
    wanted = os.environ.get("WEBCL_CHROMIUM")
    found = next(filter(None, map(shutil.which, [wanted] if wanted else _NAMES)), None)
    if found is None:
        problem = (
            f"WEBCL_CHROMIUM is {wanted!r}, which is no program" if wanted else "there is no Chromium on PATH"
        )
        raise HostError(f"{problem}; install Chromium or Chrome, or set WEBCL_CHROMIUM to its path")
    return found


class Browser:
    def __init__(self, commands: int, answers: int, log: Path) -> None:
        self._commands, self._answers, self._log = commands, answers, log
        self._numbers = itertools.count(1)
        self._received = bytearray()
        self._events: deque[dict[str, Any]] = deque()

    def post(self, method: str, tab: str | None = None, **params: object) -> int:
        """Sends a command, and returns the `id` that its answer will have."""
        number = next(self._numbers)
        command = {"id": number, "method": method, "params": params} | ({"sessionId": tab} if tab else {})
        data = json.dumps(command).encode() + b"\0"
        try:
            while data:
                data = data[os.write(self._commands, data) :]
        except BrokenPipeError:
            raise self._gone() from None
        return number

    def ask(self, method: str, tab: str | None = None, **params: object) -> Any:
        """Sends a command and waits for its result. What comes meanwhile is kept for `receive`."""
        number = self.post(method, tab, **params)
        while (message := self._read(120)) is not None:
            if message.get("id") != number:
                self._events.append(message)
            elif "error" in message:
                raise HostError(f"Chromium refused {method}: {message['error']['message']}")
            else:
                return message["result"]
        raise HostError(f"Chromium did not answer {method} in two minutes")

    def receive(self, seconds: float) -> dict[str, Any] | None:
        """The next event, or answer to a posted command, if one comes in time."""
        return self._events.popleft() if self._events else self._read(seconds)

    def open_tab(self, script: str, binding: str) -> tuple[str, str]:
        """A blank tab's session and target. Its pages start with `script`, and can call `binding` with a string."""
        target = self.ask("Target.createTarget", url="about:blank")["targetId"]
        tab = self.ask("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Inspector"):
            self.ask(f"{domain}.enable", tab)
        self.ask("Runtime.addBinding", tab, name=binding)
        self.ask("Page.addScriptToEvaluateOnNewDocument", tab, source=script)
        return tab, target

    def _read(self, seconds: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + seconds
        while (end := self._received.find(0)) < 0:
            if not select.select([self._answers], [], [], max(0, deadline - time.monotonic()))[0]:
                return None
            if not (data := os.read(self._answers, 1 << 20)):
                raise self._gone()
            self._received += data
        message: dict[str, Any] = json.loads(self._received[:end].decode(errors="replace"))
        del self._received[: end + 1]
        if message.get("method") == "Page.javascriptDialogOpening":  # Or the page would wait for ever.
            self.post("Page.handleJavaScriptDialog", message["sessionId"], accept=True)
        return message

    def _gone(self) -> HostError:
        last = self._log.read_text(encoding="utf-8", errors="replace").splitlines()[-5:]
        return HostError("\n".join(["Chromium has quit", *last]))


@contextmanager
def launched(program: str) -> Iterator[Browser]:
    """A browser with a fresh profile. It and the profile are gone when this returns."""
    with ExitStack() as stack:
        folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="webcl-", ignore_cleanup_errors=True))
        )
        (their_commands, commands), (answers, their_answers) = os.pipe(), os.pipe()
        stack.callback(os.close, answers)
        stack.callback(os.close, commands)
        try:
            process = _spawn(program, folder, their_commands, their_answers)
        except OSError as error:
            raise HostError(f"cannot start {program}: {error.strerror}") from error
        finally:
            os.close(their_commands)
            os.close(their_answers)
        stack.callback(_end, process)
        yield Browser(commands, answers, folder / "log")


def _spawn(program: str, folder: Path, commands: int, answers: int) -> int:
    """Chromium wants its pipes as descriptors 3 and 4, which `subprocess` cannot arrange."""
    if sys.platform == "win32":
        raise HostError("--headless needs pipes that Windows cannot pass on; use WSL, or leave it out")
    arguments = [program, *_FLAGS, f"--user-data-dir={folder / 'profile'}"]
    if os.geteuid() == 0:  # It will not start as root with its sandbox.
        arguments.append("--no-sandbox")
    spare = max(commands, answers, 4) + 1
    actions = [
        (os.POSIX_SPAWN_DUP2, answers, spare),
        (os.POSIX_SPAWN_DUP2, commands, spare + 1),
        (os.POSIX_SPAWN_DUP2, spare + 1, 3),
        (os.POSIX_SPAWN_DUP2, spare, 4),
        (os.POSIX_SPAWN_CLOSE, spare),
        (os.POSIX_SPAWN_CLOSE, spare + 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, str(folder / "log"), os.O_WRONLY | os.O_CREAT, 0o600),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    environment = os.environ | {"TMPDIR": str(folder)}
    return os.posix_spawn(program, arguments, environment, file_actions=actions, setpgroup=0)


def _end(process: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process, signal.SIGKILL)
        os.waitpid(process, 0)
