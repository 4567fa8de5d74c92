"""Runs a page: in the user's browser, or in Chromium without a window, with its console on ours."""

import base64
import json
import math
import re
import sys
import time
import webbrowser
from pathlib import Path
from typing import Any

from webcl._bridge import HostError, chromium
from webcl._bridge.options import Options
from webcl._bridge.server import Server, serving

#: Seconds without a request or a line of output after which a page counts as finished.
QUIET = 2.0

_CLOSE = "webclClose"
_SCRIPT = f"window.close = ((close) => () => close(''))({_CLOSE}); delete window.{_CLOSE};"
_SETTLE = "window[Symbol.for('webcl.settle')]?.()"
#: The terminal has already shown a line of the console that starts so.
_WARNING = "webcl: warning: "
#: A page must not be able to drive the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _complain(text: str) -> None:
    print(_CONTROLS.sub("\ufffd", f"webcl: {text}"), file=sys.stderr, flush=True)


def _echo(text: str) -> None:
    if not text.startswith(_WARNING):
        print(_CONTROLS.sub("\ufffd", text), flush=True)


def show(page: Path, folder: Path, options: Options) -> int:
    """Serves the page until Ctrl-C."""
    with serving(folder, **options._asdict()) as server:
        server.listener = _complain
        server.console = _echo
        address = server.address_of(page)
        print(f"Serving {address}\nPress Ctrl-C to stop.", flush=True)
        if not webbrowser.open(address):
            print(
                "webcl: found no browser to start; open that address in one, or pass --headless",
                file=sys.stderr,
            )
        while True:
            time.sleep(3600)


def run_headless(
    page: Path,
    folder: Path,
    options: Options,
    *,
    seconds: float | None = None,
    screenshot: Path | None = None,
) -> int:
    """Returns 1 if the page left an exception uncaught, and otherwise 0."""
    program = chromium.find_chromium()
    with serving(folder, **options._asdict()) as server, chromium.launched(program) as browser:
        server.listener = _complain
        visit = Visit(browser, server)
        browser.post("Page.navigate", visit.tab, url=server.address_of(page))
        visit.follow(seconds)
        if screenshot is not None:  # A page that is always busy would never let its picture be taken.
            browser.ask("Emulation.setScriptExecutionDisabled", visit.tab, value=True)
            picture = base64.b64decode(browser.ask("Page.captureScreenshot", visit.tab)["data"])
            try:
                screenshot.write_bytes(picture)
            except OSError as error:
                raise HostError(f"cannot write {screenshot}: {error.strerror}") from error
        return int(visit.failed)


class Visit:
    """One tab, whose console it prints."""

    def __init__(self, browser: chromium.Browser, server: Server) -> None:
        self._browser, self._server = browser, server
        self.tab, _ = browser.open_tab(_SCRIPT, _CLOSE)
        self.failed = False
        self._loaded = self._closed = False
        self._lines = 0

    def follow(self, seconds: float | None) -> None:
        """Returns when the page closes itself; or else after `seconds` or, given none, once it has gone quiet."""
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        seen, since, question = None, 0.0, None
        while not self._closed and time.monotonic() < deadline:
            message = self._browser.receive(0.05) or {}
            self._take(message.get("method"), message.get("params", {}))
            activity = (self._loaded, self._server.requests, self._lines)
            if question is not None and message.get("id") == question:
                # The page answered, so it is not busy. It also had no callback to wait for, unless this is true.
                if not message.get("result", {}).get("result", {}).get("value") and activity == seen:
                    return
                question = seen = None
            if question is None and activity != seen:
                seen, since = activity, time.monotonic()
            elif question is None and seconds is None and self._loaded and time.monotonic() > since + QUIET:
                question = self._browser.post("Runtime.evaluate", self.tab, expression=_SETTLE)

    def _take(self, event: str | None, about: dict[str, Any]) -> None:
        if event == "Page.loadEventFired":
            self._loaded = True
        elif event == "Runtime.bindingCalled":
            self._closed = True
        elif event == "Runtime.consoleAPICalled":
            if not (text := logged(about["args"])).startswith(_WARNING):
                self._print(text, problem=about["type"] in ("error", "warning", "assert"))
        elif event == "Runtime.exceptionThrown":
            self.failed = True
            self._print(uncaught(about), problem=True)
            if tracing := self._server.options.tracing:
                tracing.note_crash(uncaught(about).partition("\n")[0])
        elif event == "Page.javascriptDialogOpening":
            self._print(f"{about['type']}: {about['message']}", problem=False)
        elif event == "Log.entryAdded" and about["entry"]["source"] == "network":
            if not (address := about["entry"].get("url", "")).startswith(f"{self._server.origin}/"):
                self._print(f"webcl: cannot load {address}", problem=True)  # The server tells of its own.
        elif event == "Inspector.targetCrashed":
            raise HostError("the page crashed in Chromium")

    def _print(self, text: str, *, problem: bool) -> None:
        self._lines += 1
        text = text.replace(self._server.origin + self._server.base, self._server.origin)
        print(_CONTROLS.sub("\ufffd", text), file=sys.stderr if problem else sys.stdout, flush=True)


def logged(arguments: list[dict[str, Any]]) -> str:
    """The line for a call of `console.log`, whose first argument may have places for the others."""
    first, *rest = [text_of(argument) for argument in arguments] or [""]

    def fill(place: re.Match[str]) -> str:
        text = rest.pop(0) if rest else place[0]
        return "" if place[0] == "%c" else text

    return " ".join([re.sub("%[sdifoOc]", fill, first) if rest else first, *rest])


def uncaught(about: dict[str, Any]) -> str:
    details = about["exceptionDetails"]
    thrown = [text_of(details["exception"])] if "exception" in details else []
    return " ".join([details["text"], *thrown])


def text_of(value: dict[str, Any]) -> str:
    """A value of the DevTools protocol, much as a console shows it."""
    if "value" in value and "description" not in value:
        return value["value"] if value["type"] == "string" else json.dumps(value["value"])
    preview = value.get("preview")
    if preview is None or value.get("subtype") not in (None, "array", "typedarray"):
        return str(value.get("description", "undefined"))
    more = ["..."] if preview["overflow"] else []
    if value.get("subtype"):
        elements = [p.get("value", "") for p in preview["properties"] if p["name"].isdecimal()]
        return f"[{', '.join(elements + more)}]"
    members = ", ".join([f"{p['name']}: {p.get('value')}" for p in preview["properties"]] + more)
    return f"{value['className']} {{{members}}}".removeprefix("Object ")
