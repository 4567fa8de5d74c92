"""Fixtures that hand out valid objects and calls, so that a test spells out only what it gets wrong."""

from concurrent.futures import Future

import pytest

from conformance.things import Things
from webcl.constants import COMPLETE, DEVICE_PLATFORM

PATIENCE = 60  # seconds; only a failing test waits this long


@pytest.fixture(scope="session")
def other_context(root, device):
    return root.createContext(device)


@pytest.fixture
def foreign(other_context):
    """The same things, in another context on the same device."""
    with other_context.createCommandQueue() as queue:
        yield Things(other_context, queue)


@pytest.fixture
def platform(device):
    return device.getInfo(DEVICE_PLATFORM)


@pytest.fixture
def in_callback(context):
    """`in_callback(function)` calls it from a WebCLCallback, and returns or raises what it does."""

    def in_callback(function):
        outcome = Future()

        def callback(_event=None):
            try:
                outcome.set_result(function())
            except Exception as error:
                outcome.set_exception(error)

        event = context.createUserEvent()
        event.setCallback(COMPLETE, callback)
        event.setStatus(COMPLETE)
        return outcome.result(PATIENCE)

    return in_callback


@pytest.fixture
def never(context):
    """A wait list that ends in failure: commands behind it are checked and accepted, but do not run."""
    event = context.createUserEvent()
    yield [event]
    event.setStatus(-1)
