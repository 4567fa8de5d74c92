"""A port prints what its original prints in Node."""

import re
from pathlib import Path

import pytest

from tests.bridge.hosts import needs_node
from tests.translate.generator import program
from tests.translate.sides import in_node, ported, printed_by
from webcl import js

pytestmark = needs_node

CASES = Path(__file__).with_name("cases.js").read_text(encoding="utf-8")
_, *PARTS = re.split(r"^//// (.*)\n", CASES, flags=re.MULTILINE)
SOURCES = dict(zip(PARTS[::2], PARTS[1::2], strict=True)) | {
    f"generated {seed}": program(seed) for seed in range(25)
}


@pytest.fixture(scope="module")
def expected():
    return dict(zip(SOURCES, in_node(list(SOURCES.values())), strict=True))


@pytest.mark.parametrize("name", SOURCES)
def test_port_prints_the_same(name, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(js.Math, "__dict__", {})  # A case adds to it.
    assert expected[name]
    assert (
        printed_by(ported(SOURCES[name], tmp_path).text, tmp_path).splitlines() == expected[name].splitlines()
    )
