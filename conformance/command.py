"""The pytest plugin of `webcl conformance`, which runs the suite from any folder, under one line of progress."""

import sys
import tempfile
from pathlib import Path

import pytest

SUITE = Path(__file__).parent


def _in_suite(part):
    path = SUITE / part.removeprefix("conformance/")
    if not Path(str(path).partition("::")[0]).exists():
        folders = ", ".join(sorted({each.parent.name for each in SUITE.glob("*/test_*.py")}))
        raise pytest.UsageError(f"the suite has no part {part!r}; its folders are {folders}")
    return str(path)


def pytest_configure(config):
    """The command names the suite first. Any further path is a part of it, such as `validation/test_events.py`."""
    from hypothesis.configuration import set_hypothesis_home_dir

    config.args = [*map(_in_suite, config.args[1:])] or config.args
    config.option.ignore = [*map(_in_suite, config.option.ignore or [])]
    scratch = tempfile.TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    set_hypothesis_home_dir(scratch.name)
    if sys.stdout.isatty() and config.get_verbosity() < 0 and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Progress())


class Progress:
    """Takes the place of pytest's rows of dots."""

    def pytest_sessionstart(self, session):
        self.session, self.done, self.failed = session, 0, set()

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self):
        category, _, word = yield
        return category, "", word

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.add(report.nodeid)
        if report.when in ("teardown", "???"):
            self.done += 1
            line = f"\r{self.done:,} of {self.session.testscollected:,} tests, {len(self.failed):,} failed"
            self.session.config.get_terminal_writer().write(line, flush=True)
