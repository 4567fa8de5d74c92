"""The checks in programs/, each host running all of its own in one go."""

import json
import re
from pathlib import Path

import pytest

from tests.bridge.hosts import needs_chromium, needs_node, webcl_run

PROGRAMS = Path(__file__).with_name("programs")


def checks_in(*files):
    return [
        name
        for file in files
        for name in re.findall(r'^check\("(.+?)"', (PROGRAMS / file).read_text("utf-8"), re.M)
    ]


def errors_of(result):
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    return {row["name"]: row["error"] for row in map(json.loads, result.stdout.splitlines())}


@pytest.fixture(scope="module")
def in_node():
    return errors_of(webcl_run(PROGRAMS / "checks.js"))


@pytest.fixture(scope="module")
def in_page():
    return errors_of(webcl_run(PROGRAMS / "page.html", "--headless", "--seconds", 240))


@needs_node
@pytest.mark.parametrize("check", checks_in("checks.js"))
def test_in_node(in_node, check):
    assert in_node[check] is None


@needs_chromium
@pytest.mark.parametrize("check", checks_in("checks.js", "page.html"))
def test_in_a_page(in_page, check):
    assert in_page[check] is None
