"""`pytest conformance --report DIR`: the results by section and rule, as JSON and as one HTML page."""

import inspect
import json
import shlex

import pytest

from conformance.report.inventory import SUITE, Inventory
from conformance.report.page import render
from conformance.report.summary import summarize
from conformance.rules import rule_ids

_ORDINARY_ENDS = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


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


def command_of(config):
    """Return the command line that would repeat this run."""
    words = list(map(str, config.invocation_params.args))
    if config.pluginmanager.has_plugin("conformance.command"):
        return shlex.join(["webcl", "conformance", *words[words.index(str(SUITE)) + 1 :]])
    return shlex.join(["pytest", *words])


class Report:
    """The pytest plugin that gathers the outcomes. At the end it gives verdicts, and writes to any `folder`."""

    def __init__(self, folder, khronos):
        self.folder = folder
        self.khronos = khronos
        try:
            if folder:
                folder.mkdir(parents=True, exist_ok=True)  # now, so that a bad path does not cost a whole run
        except OSError as error:
            raise pytest.UsageError(
                f"--report needs a folder that can be made, got {folder}: {error.strerror}"
            ) from None
        self.started = {}
        self.tests = {}
        self.problems = []
        self.summary = None

    def pytest_sessionstart(self, session):
        self.inventory = Inventory(session.config)

    def pytest_collectreport(self, report):
        if report.failed:
            cause = report.longreprtext.strip().splitlines()[-1].removeprefix("E").strip()
            self.problems.append(f"{report.nodeid} could not be loaded: {cause.rstrip('.')}.")

    def pytest_keyboard_interrupt(self, excinfo):
        if excinfo.type is KeyboardInterrupt:
            self.problems.append("The run was interrupted.")

    def pytest_runtest_logreport(self, report):
        about = dict(report.user_properties).get("conformance")
        if report.when == "???":  # pytest-xdist's report of a worker that crashed, which has no properties
            about = self.started.get(report.nodeid) or crashed_in_setup(report)
        self.started[report.nodeid] = about
        if about is None or (report.passed and report.when != "call"):
            return
        if self.tests.get(report.nodeid, {}).get("outcome") != "failed":
            self.tests[report.nodeid] = about | {"outcome": report.outcome, "note": note_of(report)}

    def pytest_sessionfinish(self, session, exitstatus):
        everything, whole = self.inventory.result()
        if not self.problems:
            if exitstatus not in _ORDINARY_ENDS or session.shouldfail or session.shouldstop:
                self.problems.append("The run ended early.")
            elif not whole:
                self.problems.append("A part of the suite could not be loaded.")
        left_out = {key: about | {"outcome": "not run", "note": ""} for key, about in everything.items()}
        tests = list((left_out | self.tests).values())
        self.summary = summarize(tests, command_of(session.config), list(dict.fromkeys(self.problems)))
        for index, device in enumerate(self.summary["devices"]):
            if parts := self.khronos.parts(index):
                device["khronos"] = parts
        if self.folder:
            (self.folder / "report.json").write_text(
                json.dumps(self.summary, indent=1) + "\n", encoding="utf-8"
            )
            (self.folder / "report.html").write_text(render(self.summary), "utf-8", "backslashreplace")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter):
        result = yield
        for index, device in enumerate(self.summary["devices"]):
            terminalreporter.write_line(
                f"device{index}, {device['name']}: {device['verdict']}. {device['reason']}"
            )
        where = self.folder / "report.html" if self.folder else "add --report DIR to have one written"
        terminalreporter.write_line(f"Conformance report: {where}")
        return result
