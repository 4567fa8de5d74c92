"""Exit and Ctrl-C, with work in flight."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.core.programs import SETUP
from tests.processes import ROOT, TIMEOUT, command_for, output_of, run

posix_only = pytest.mark.skipif(os.name != "posix", reason="this system has no POSIX signals")

#: Leaves a kernel running, having run it once so that the driver has nothing left to compile.
ENDLESS = """
launch(spin)
queue.finish()
prolong_spin()
result = context.createPinnedArray(Int32Array, 1)
launch(spin)
queue.enqueueReadBuffer(buffer, False, 0, 4, result)
signal.alarm(30)
"""


def test_callbacks_pending_at_exit_are_called():
    printed = output_of(
        SETUP,
        """
        launch(spin)
        for n in range(200):
            launch(event=(event := WebCLEvent()))
            event.setCallback(webcl.COMPLETE, lambda _, n=n: print(n))
        queue.finish(lambda: context.createProgram("kernel void k(int n) {}").build(None, None, lambda: print("built")))
        """,
    )
    assert printed.split() == [*map(str, range(200)), "built"]


def test_exit_does_not_wait_for_a_user_event():
    printed = output_of(
        SETUP,
        """
        gate = context.createUserEvent()
        for _ in range(200):
            queue.enqueueReadBuffer(buffer, False, 0, 4, Int32Array(1), [gate], event := WebCLEvent())
            event.setCallback(webcl.COMPLETE, lambda: print("called"))
        print("leaving")
        """,
    )
    assert printed == "leaving"


def test_exit_with_a_daemon_thread_in_a_wait():
    waiter = "launch(spin); threading.Thread(target=queue.finish, daemon=True).start(); print('leaving')"
    assert output_of(SETUP, waiter) == "leaving"


@pytest.mark.parametrize(
    "steps",
    [
        ["first()", "launch(); first()", "queue.finish(lambda: None)", "launch(); queue.finish()"],
        [
            "context.createBuffer(webcl.MEM_READ_WRITE, 4 << 20)",
            "webcl.createContext().createCommandQueue()",
            "context.createProgram('kernel void k(int n) {}').build()",
            "context.createProgram('kernel void k(int n) {}').build(None, None, lambda: None); time.sleep(0.01)",
            "program.createKernel('add')",
        ],
        [
            "prolong_spin(); launch(spin); queue.finish()",
            "launch(); time.sleep(0.01)",  # Too few to fill NVIDIA's queue, after which nothing stops a kernel.
            "(own := context.createCommandQueue()).enqueueWaitForEvents([gate := context.createUserEvent()]); "
            "own.finish()",
        ],
    ],
    ids=["launching", "creating", "waiting for ever"],
)
def test_exit_with_daemon_threads_at_work(steps):
    workers = [f"def work():\n    while True: {step}\nstart(work)\nstart(work)" for step in steps]
    start = "def start(work): threading.Thread(target=work, daemon=True).start()"
    assert output_of(SETUP, start, *workers, "time.sleep(0.2); print(0)") == "0"


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc lets a process skip the drivers' destructors")
@pytest.mark.parametrize(
    "work",
    [
        "prolong_spin(); launch(spin); time.sleep(1000)",
        "while True:\n        try: first()\n        except BaseException: pass",
        # No flag stops a kernel that has no loop, and each of these may have to be linked.
        "for n in itertools.cycle(range(1, 4000)): queue.enqueueNDRangeKernel(add, 1, None, [n * 1000])",
    ],
    ids=["asleep", "deaf", "far ahead"],
)
def test_exit_does_not_wait_for_what_a_daemon_thread_has_left(work):
    start = "for _ in range(4): threading.Thread(target=work, daemon=True).start()"
    program = (
        "import itertools",
        f"def work():\n    {work}",
        start,
        "time.sleep(0.3); signal.alarm(60); sys.exit(3)",
    )
    result = run(command_for(SETUP, *program))
    assert (result.returncode, result.stderr) == (3, "")


def test_an_exit_handler_may_join_a_daemon_thread():
    early = "import atexit; atexit.register(lambda: (thread.join(), print(first())))"
    worker = (
        "def work():\n    while True: first()\n(thread := threading.Thread(target=work, daemon=True)).start()"
    )
    assert output_of(early, SETUP, worker) == "0"


def test_exit_handlers_may_still_use_the_device():
    early = "import atexit; atexit.register(lambda: (launch(), queue.finish(), print(first()), webcl.releaseAll()))"
    assert output_of(early, SETUP, "launch()") == "2"


def test_a_program_that_dies_stops_its_callbacks():
    result = run(command_for(SETUP, "def again(): launch(); queue.finish(again)", "again(); raise KeyError"))
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "KeyError")


def test_a_callback_may_exit():
    loop = "def again(): queue.finish(again)\nagain(); queue.finish(lambda: (print('leaving'), sys.exit(3)))"
    result = run(command_for(SETUP, loop))
    assert (result.returncode, result.stdout) == (3, "leaving\n")


def interrupted(*parts):
    """Presses Ctrl-C each time that the program prints "ready". Returns its other lines and exit status."""
    # A shell starts its background jobs with SIGINT ignored, and Python then leaves it so.
    hearing = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = command_for(hearing, SETUP, f"signal.alarm({TIMEOUT})", *parts)
    lines = []
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        for line in child.stdout:
            if line == "ready\n":
                time.sleep(0.5)
                child.send_signal(signal.SIGINT)
            else:
                lines.append(line.strip())
    return lines, child.returncode


@posix_only
@pytest.mark.parametrize(
    "wait", ["queue.finish()", "first()", "queue.enqueueMarker(e := WebCLEvent()); webcl.waitForEvents([e])"]
)
def test_ctrl_c_ends_a_wait_for_an_endless_kernel(wait):
    assert interrupted(ENDLESS, "print('ready', flush=True)", wait) == ([], -signal.SIGINT)


@posix_only
def test_ctrl_c_ends_the_wait_at_exit():
    assert interrupted(ENDLESS, "import atexit; atexit.register(print, 'ready', flush=True)") == ([], 130)


@posix_only
def test_the_queue_and_signal_handlers_survive_ctrl_c():
    survivor = """
        gate, alive = context.createUserEvent(), threading.Event()
        threading.Thread(target=alive.wait, daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: print("terminated"))
        launch(wait=[gate])
        try:
            print("ready", flush=True)
            queue.finish()
        except KeyboardInterrupt:
            gate.setStatus(webcl.COMPLETE)
        os.kill(os.getpid(), signal.SIGTERM)
        print(first())
        """
    assert interrupted(survivor) == (["terminated", "1"], 0)
