"""A script and a page, ported by the command, make the WebCL calls that their originals make."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests import processes
from tests.bridge.hosts import needs_chromium, needs_node

CLICK = 'setTimeout(function () { document.getElementsByTagName("input")[1].click(); }, 300)'


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(Path(__file__).with_name("programs"), tmp_path / "original")
    (tmp_path / "port").mkdir()
    pixels = np.arange(4 * 5 * 3, dtype=np.uint8).reshape(4, 5, 3) * 4
    Image.fromarray(pixels).save(tmp_path / "original" / "picture.png")
    return tmp_path


def output_of(*arguments):
    result = processes.run([sys.executable, *map(str, arguments)], PYTHONPATH=str(processes.ROOT))
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@needs_node
def test_script(folder):
    original, port = folder / "original" / "sums.js", folder / "port" / "sums.py"
    assert output_of("-m", "webcl", "port", original, "-o", port) == f"Wrote {port}\n"
    assert "They agree" in output_of("-m", "webcl", "compare", original, port)
    assert output_of(port) == "read 8 true\n"


@needs_chromium
def test_page(folder):
    original, port = folder / "original" / "filter.html", folder / "port" / "page.py"
    wrote, missing = output_of("-m", "webcl", "port", original, "-o", port, "--eval", CLICK).splitlines()
    assert wrote == f"Wrote {port}"
    assert missing.startswith(f"{original}:5:1: there is no script 'missing.js'")
    assert "(3 launches)" in output_of("-m", "webcl", "compare", "--eval", CLICK, original, port)
    assert output_of(port).split() == ["image", "5", "4", "Go", ">", "Frames:", "321"]


@needs_node
def test_script_that_relies_on_conversions(folder):
    original, port = folder / "original" / "loose.js", folder / "port" / "loose.py"
    assert output_of("-m", "webcl", "port", original, "-o", port) == f"Wrote {port}\n"
    assert "(2 launches)" in output_of("-m", "webcl", "compare", original, port, "--", folder / "any.png")
    assert output_of(port, folder / "b.png") == output_of("-m", "webcl", "run", original, folder / "a.png")
    assert (folder / "a.png").read_bytes() == (folder / "b.png").read_bytes()


@needs_chromium
def test_forms_and_tables(folder):
    original, port = folder / "original" / "controls.html", folder / "port" / "controls.py"
    assert output_of("-m", "webcl", "port", original, "-o", port) == f"Wrote {port}\n"
    assert output_of(port) == output_of("-m", "webcl", "run", original, "--headless", "--eval", "close()")
