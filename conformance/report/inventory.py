"""Every test that the suite has, so that a run can tell which ones it left out.

A run cannot know that by itself, since it does not read the files that it was not given. So a second process
collects the whole suite meanwhile, with this module as a plugin.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SUITE = Path(__file__).parent.parent
_FILE = "WEBCL_CONFORMANCE_INVENTORY"


class Inventory:
    def __init__(self, config):
        self._folder = tempfile.TemporaryDirectory()
        self._file = Path(self._folder.name, "tests.json")
        words = ["-c", os.devnull, "--rootdir", config.rootpath, "--confcutdir", SUITE.parent, SUITE]
        words += [f"--khronos={checkout}"] if (checkout := config.getoption("khronos", None)) else []
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "pytest",
                "--collect-only",
                "-p",
                "no:cacheprovider",
                "-p",
                __name__,
                *words,
            ],
            env=os.environ
            | {
                _FILE: str(self._file),
                "PYTHONPATH": os.pathsep.join(sys.path),
                "PYTEST_ADDOPTS": "",
                "HYPOTHESIS_STORAGE_DIRECTORY": self._folder.name,
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Out of the reach of Ctrl-C.
        )

    def result(self):
        """Return each test's description by its id, and whether that is all of them."""
        with self._folder:
            whole = self._process.wait() == 0
            return json.loads(self._file.read_text(encoding="utf-8")) if self._file.exists() else {}, whole


def pytest_collection_finish(session):
    tests = {item.nodeid: dict(item.user_properties)["conformance"] for item in session.items}
    Path(os.environ[_FILE]).write_text(json.dumps(tests), encoding="utf-8")
