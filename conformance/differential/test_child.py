"""A child process that fails is replaced."""

import os
import time

import pytest

from conformance.differential.child import Child, Failure


@pytest.mark.parametrize(
    ("call", "kind"), [((os._exit, 3), "crashed"), ((time.sleep, 600), "overran"), ((int, "x"), "raised")]
)
def test_a_failure_is_named_and_survived(call, kind):
    child = Child(seconds=0.2 if kind == "overran" else 60)
    with pytest.raises(Failure) as caught:
        child.call(*call)
    assert caught.value.kind == kind
    child.seconds = 60
    assert child.call(abs, -2) == 2
    child.stop()
