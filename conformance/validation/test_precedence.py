"""Which error a call gets when it breaks two rules. The text does not say; these are the Khronos suite's."""

import pytest

from conformance.rules import each_method, methods_with
from conformance.things import NUMBERS, parameters, released

WITH_MEMORY = methods_with("invalid-memory")


@each_method("invalid-wait-list", NUMBERS)
def test_wait_list_before_event_and_numbers(method, things, refused):
    wrong = {name: [0] * 5 for name in parameters(method, "sequence<CLuint>", "sequence<CLuint>?")}
    with refused():
        things.call(method, eventWaitList=[None], event=things.event(), **wrong)


@each_method("foreign-memory", WITH_MEMORY)
def test_context_before_event(method, things, foreign, refused):
    with refused():
        things.call(method, event=things.event(), **foreign.arguments(method))


@each_method("invalid-memory", WITH_MEMORY)
def test_released_memory_before_released_queue(method, things, refused):
    arguments = things.arguments(method)
    for name in parameters(method, "WebCLBuffer", "WebCLImage"):
        arguments[name].release()
    with refused():
        getattr(released(things.queue), method)(**arguments)


@pytest.mark.rule("setArg.invalid-sampler", "released.WebCLKernel")
def test_released_kernel_with_released_arguments(things, refused):
    kernel = released(things.kernel("kinds"))
    with refused("setArg.invalid-sampler"):
        kernel.setArg(4, released(things.sampler()))
    with refused("released.WebCLKernel"):
        kernel.setArg(0, released(things.buffer()))
