"""What original JavaScript programs do that is legal WebCL 1.0, and that a Python program would not think of."""

import pytest

pytestmark = pytest.mark.section("3.9")


def test_an_index_may_be_a_string_of_digits(api, build):
    kernel = build("kernel void put(global int* a, int b) { *a = b; }").createKernel("put")
    kernel.setArg("1", api.Int32Array([1]))
    assert kernel.getArgInfo("1").name == "b"
    for index in ("2", "-1", "b", "", "9" * 5000):
        with pytest.raises(api.WebCLException, match="INVALID_ARG_INDEX"):
            kernel.setArg(index, api.Int32Array([1]))
