"""The examples run, and the libraries keep to the public API."""

import ast
import re
import sys

import pytest

from conformance.devices import device_names
from tests.processes import ROOT, run


def printed_by(name, folder):
    result = run([sys.executable, str(ROOT / "examples" / "ports" / name)], cwd=folder)
    if "needs a device with double precision" in result.stderr:
        pytest.skip("no device has double precision")
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_nooocl(tmp_path):
    printed = printed_by("nooocl_vector_add.py", tmp_path)
    assert float(printed.removeprefix("Final result:")) == pytest.approx(0.3, abs=1e-15)


def test_cljs_on_every_device(tmp_path):
    means = [float(mean) for mean in re.findall(r"mean (\S+)", printed_by("cljs_random.py", tmp_path))]
    assert means == pytest.approx([127.5] * len(device_names()), abs=0.5)
    assert len(set(means)) == 1


def test_rivertrail(tmp_path):
    outcomes = re.findall(r"gives (.*) in \d+ ns", printed_by("rivertrail_gather.py", tmp_path))
    assert outcomes == ["[3.5, 1.5, 2.5, 3.5]", "failure 1"]


def test_every_private_member_that_a_library_uses_is_its_own():
    paths = (ROOT / "webcl" / "ports").rglob("*.py")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {
        node.attr
        for node in attributes
        if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    }
    assert {node.attr for node in attributes} - own == set()
