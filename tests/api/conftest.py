import pytest

import webcl
import webcl.strict
from tests.dialects.rig import Rig


@pytest.fixture(scope="package", params=[webcl, webcl.strict], ids=["webcl", "strict"])
def rig(request):
    return Rig(request.param)
