"""NOOOCL's promises and scopes."""

import threading

import pytest

from tests.ports.promises import result_of
from tests.processes import command_for, output_of, run
from webcl.ports.nooocl import CLBuffer, CLError, Promise, scope

START = """
from webcl.ports.nooocl import *
device = CLHost.createV11().getPlatforms()[0].allDevices()[0]
queue = CLCommandQueue(CLContext(device), device)
"""


def alive(buffer):
    try:
        return buffer.size > 0
    except CLError:
        return False


def test_values_and_errors_pass_along_a_chain():
    steps = []
    chain = (
        Promise.resolve(2)
        .then(lambda value: Promise.resolve(value * 3))
        .catch(steps.append)
        .then(lambda value: 1 / (value - 6))
        .then(steps.append)
        .finally_(lambda: steps.append("finally"))
    )
    with pytest.raises(ZeroDivisionError):
        result_of(chain)
    assert steps == ["finally"]
    assert result_of(chain.catch(lambda: "mended")) == "mended"


def test_handlers_run_in_order_and_never_inline():
    seen, settled = [], Promise.resolve()
    promises = [
        settled.then(lambda _, i=i: seen.append((i, threading.current_thread().name))) for i in range(50)
    ]
    assert result_of(Promise.all(promises)) == [None] * 50
    assert seen == [(i, "webcl-callbacks") for i in range(50)]


def test_only_the_first_outcome_counts():
    assert result_of(Promise(lambda resolve, reject: (resolve(1), reject("late"), resolve(2)))) == 1


def test_a_long_loop_of_promises():
    def count(n):
        return Promise.resolve(n - 1).then(count) if n else "done"

    assert result_of(count(3000)) == "done"


def test_scope_releases_all_but_its_result(context):
    made = []

    def body():
        made.extend(CLBuffer(context, 0, 4) for _ in range(2))
        return made[1]

    def outer():
        assert [alive(scope(body)), alive(made[0])] == [True, False]

    scope(outer)
    assert not alive(made[1])


def test_scope_lasts_until_its_promise_has_settled(context):
    made, openers = [], []

    def later():
        made.append(CLBuffer(context, 0, 4))
        raise ValueError([alive(each) for each in made])

    def body():
        made.append(CLBuffer(context, 0, 4))
        return Promise(lambda resolve, _: openers.append(resolve)).then(later)

    promise, outside = scope(body), CLBuffer(context, 0, 4)
    openers[0]()
    with pytest.raises(ValueError, match="True, True"):
        result_of(promise)
    assert [alive(each) for each in (*made, outside)] == [False, False, True]


def test_scope_of_a_coroutine(context, queue):
    made = []

    async def body():
        made.append(CLBuffer(context, 0, 4))
        await queue.enqueueMarker()
        return alive(made[0])

    assert (result_of(scope(body)), alive(made[0])) == (True, False)


def test_scope_by_hand(context):
    scope.begin()
    dropped, kept = CLBuffer(context, 0, 4), scope.escape(CLBuffer(context, 0, 4))
    scope.end()
    assert (alive(dropped), alive(kept)) == (False, True)
    with pytest.raises(RuntimeError, match="no open scope"):
        scope.end()


def test_promises_settle_after_the_program_has_ended():
    program = """
    import time
    def step(n):
        time.sleep(0.05)
        return queue.enqueueMarker().promise.then(lambda: step(n - 1)) if n else 1 / 0
    Promise.resolve(4).then(step).catch(lambda error: print("handled", error))
    """
    assert output_of(START, program) == "handled division by zero"


@pytest.mark.parametrize(
    "order", ["", "import webcl; webcl.getPlatforms()"], ids=["port first", "webcl first"]
)
def test_each_unhandled_rejection_is_reported_once(order):
    program = """
    import time
    def fail(name):
        raise KeyError(name)
    Promise.resolve("dropped").then(fail).then(print)
    kept = Promise.resolve("kept").then(fail)
    late = Promise.resolve("handled late").then(fail)
    time.sleep(0.1)
    late.catch(lambda: None)
    last = Promise.resolve().then(lambda: time.sleep(0.2)).then(lambda: fail("at exit"))
    """
    errors = run(command_for(order, START, program)).stderr
    assert errors.count("Unhandled rejection") == 3
    assert [errors.count(f"KeyError: '{name}'") for name in ("dropped", "kept", "at exit")] == [1, 1, 1]
