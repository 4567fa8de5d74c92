import pytest

import webcl
import webcl.strict
from tests.dialects.rig import Rig


@pytest.fixture(scope="package")
def rig():
    return Rig(webcl)


@pytest.fixture(scope="package")
def strict_rig():
    return Rig(webcl.strict)
