"""Finds the suite's pages, and runs one in a tab of its own."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from webcl._bridge.page import uncaught

HARNESS = Path(__file__).with_name("harness.js")
#: Seconds for which a page may show no sign of life. A cold build counts as none.
PATIENCE = 180


@dataclass
class Outcome:
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    finished: bool = False


def pages_of(checkout):
    """Return the pages that the suite's own lists name, as paths from its conformance folder."""
    top = checkout / "conformance"

    def listed(index):
        for line in index.read_text(encoding="utf-8-sig").splitlines():
            if line.strip() and not line.lstrip().startswith(("#", ";", "//")):
                path = index.parent / line.split()[-1]
                yield from listed(path) if path.suffix == ".txt" else [path.relative_to(top).as_posix()]

    return list(listed(top / "00_test_list.txt"))


def run_page(browser, server, page, choice):
    """Return what a page reports on the device that `choice` gives by its platform and index."""
    script = f"((choice) => {{\n{HARNESS.read_text(encoding='utf-8')}\n}})({json.dumps(choice)});"
    tab, target = browser.open_tab(script, "khronosReport")
    browser.post("Page.navigate", tab, url=server.address_of(server.folder / "conformance" / page))
    outcome = Outcome()
    requests, deadline = None, 0
    try:
        while not outcome.finished and (requests != server.requests or time.monotonic() < deadline):
            if requests != server.requests:
                requests, deadline = server.requests, time.monotonic() + PATIENCE
            message = browser.receive(1)
            if message and message.get("sessionId") == tab:
                if message.get("method") == "Inspector.targetCrashed":
                    break
                note(outcome, message)
    finally:
        browser.ask("Target.closeTarget", targetId=target)
        for name in list(server.sessions):
            server.close_session(name)
    return outcome


def note(outcome, message):
    if message.get("method") == "Runtime.exceptionThrown":
        outcome.failures.append(uncaught(message["params"]).splitlines()[0])
    elif message.get("method") == "Runtime.bindingCalled":
        match json.loads(message["params"]["payload"]):
            case {"finished": True}:
                outcome.finished = True
            case {"passed": True}:
                outcome.passed += 1
            case {"message": text}:
                outcome.failures.append(text)
