"""`pytest conformance --report DIR`: the results by section and rule, as JSON and as one HTML page."""

import inspect
import json

from conformance.report.page import render
from conformance.report.summary import summarize
from conformance.rules import rule_ids


def describe(item):
    """Return what the report must know about a test, as plain data that can travel between processes."""
    section = item.get_closest_marker("section")
    name = getattr(item, "originalname", item.name)
    documentation = inspect.getdoc(item.function) if hasattr(item, "function") else None
    title = name.removeprefix("test_").replace("_", " ")
    return {
        "check": f"{item.nodeid.partition('::')[0]}::{name}",
        "title": documentation.splitlines()[0] if documentation else f"{title[:1].upper()}{title[1:]}.",
        "section": section.args[0] if section else None,
        "rules": rule_ids(item),
        "device": item.callspec.params.get("device_index") if hasattr(item, "callspec") else None,
    }


def crashed_in_setup(report):
    """Return the little that is known of a test whose process died before it could describe itself."""
    return {"check": report.nodeid, "title": "A test's setup.", "section": None, "rules": [], "device": None}


def note_of(report):
    """Return why a test failed or was skipped."""
    if hasattr(report, "wasxfail"):
        return f"Expected to fail: {report.wasxfail}" if report.skipped else ""
    if report.skipped:
        return report.longrepr[2].removeprefix("Skipped: ")
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        return f"{report.head_line}: {crash.message if crash else report.longreprtext}"
    return ""


class Report:
    """The pytest plugin that gathers the outcomes, and writes both files when the run ends."""

    def __init__(self, folder, khronos):
        self.folder = folder
        self.khronos = khronos
        self.folder.mkdir(parents=True, exist_ok=True)  # now, so that a bad path does not cost a whole run
        self.started = {}
        self.tests = {}

    def pytest_runtest_logreport(self, report):
        about = dict(report.user_properties).get("conformance")
        if report.when == "???":  # pytest-xdist's report of a worker that crashed, which has no properties
            about = self.started.get(report.nodeid) or crashed_in_setup(report)
        self.started[report.nodeid] = about
        if about is None or (report.passed and report.when != "call"):
            return
        if self.tests.get(report.nodeid, {}).get("outcome") != "failed":
            self.tests[report.nodeid] = about | {"outcome": report.outcome, "note": note_of(report)}

    def pytest_sessionfinish(self):
        summary = summarize(list(self.tests.values()))
        for index, device in enumerate(summary["devices"]):
            if parts := self.khronos.parts(index):
                device["khronos"] = parts
        (self.folder / "report.json").write_text(json.dumps(summary, indent=1) + "\n", encoding="utf-8")
        (self.folder / "report.html").write_text(render(summary), encoding="utf-8")

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.write_line(f"Conformance report: {self.folder / 'report.html'}")
