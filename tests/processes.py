"""Running a program in an interpreter of its own, for what could crash or hang the one that runs the tests."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent

#: Generous, since a cold kernel build on a busy machine is slow. It only bounds a hang.
TIMEOUT = 300


def command_for(*parts):
    return [sys.executable, "-X", "faulthandler", "-c", "\n".join(textwrap.dedent(part) for part in parts)]


def run(command, *, cwd=ROOT, **variables):
    """Runs `command` with some environment `variables` changed, or removed if None."""
    environment = {name: value for name, value in {**os.environ, **variables}.items() if value is not None}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=TIMEOUT)


def output_of(*parts, **variables):
    """What the program made of `parts` prints. It must end well, and print no traceback."""
    result = run(command_for(*parts), **variables)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result.stdout.strip()
