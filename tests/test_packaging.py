import sysconfig

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager

from tests.processes import ROOT


@pytest.mark.parametrize(
    ("host", "has_pocl"), [("x86_64-pc-linux-gnu", True), ("x86_64-alpine-linux-musl", False)]
)
def test_the_pocl_wheel_is_required_except_on_musl(monkeypatch, host, has_pocl):
    monkeypatch.setitem(sysconfig.get_config_vars(), "HOST_GNU_TYPE", host)
    names = {
        each.name for each in ProjectMetadata(str(ROOT), PluginManager()).core.dependencies_complex.values()
    }
    assert "pyopencl" in names
    assert ("pocl-binary-distribution" in names) == has_pocl
