"""What a type checker makes of programs that use the package."""

import re
import sys
from pathlib import Path

import pytest

from tests.processes import output_of, run

PROGRAMS = Path(__file__).with_name("programs")


@pytest.fixture(scope="module")
def errors():
    """The line and code of each of mypy's errors, by file."""
    pytest.importorskip("mypy", reason="mypy is not installed")
    result = run([sys.executable, "-m", "mypy", "--strict", *map(str, PROGRAMS.glob("*.py"))])
    assert result.returncode == 1, result.stdout + result.stderr
    found = {}
    for name, line, code in re.findall(r"(\w+\.py):(\d+): error: .*\[(.*)\]$", result.stdout, re.MULTILINE):
        found.setdefault(name, set()).add((int(line), code))
    return found


def test_each_wrong_call_is_rejected(errors):
    lines = enumerate((PROGRAMS / "wrong.py").read_text(encoding="utf-8").splitlines(), 1)
    expected = {(number, line.split()[-1]) for number, line in lines if "# rejected:" in line}
    assert len(expected) == 10
    assert errors["wrong.py"] == expected


def test_a_ported_program_is_accepted_and_runs(errors):
    assert "ported.py" not in errors
    assert output_of((PROGRAMS / "ported.py").read_text(encoding="utf-8")).endswith("6.25 12.5 18.75")
