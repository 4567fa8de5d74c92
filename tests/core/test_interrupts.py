"""Ctrl-C at any instruction, and at the worst moment for the driver's linker."""

import os
import sys

import pytest

from tests.core.interrupting import KINDS
from tests.core.programs import SETUP
from tests.core.test_devices import number_of
from tests.processes import output_of, run


def test_every_instruction_of_each_kind_of_call():
    result = run([sys.executable, "-m", "tests.core.interrupting"])
    assert result.returncode == 0 and not result.stderr, result.stdout + result.stderr
    rows = {
        name: (int(tried), int(threads))
        for name, tried, threads in map(str.split, result.stdout.splitlines())
    }
    assert list(rows) == list(KINDS)
    # Dropping an object must run no Python at all, since an interrupt would be lost there.
    assert [name for name, (tried, _) in rows.items() if tried < 10] == ["drop_user_event"]
    assert max(threads for _, threads in rows.values()) < 16


@pytest.mark.skipif(os.name != "posix", reason="this system has no POSIX signals")
def test_interrupted_waits_for_one_kernel_take_no_more_threads():
    waits = """
        prolong_spin()
        launch(spin, event=(event := WebCLEvent()))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for wait in [queue.finish, lambda: webcl.waitForEvents([event])] * 50:
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.002)
                wait()
            except KeyboardInterrupt:
                pass
        print(threading.active_count())
        queue.abort()
        """
    assert int(output_of(SETUP, waits)) < 10


@pytest.mark.skipif(os.name != "posix", reason="this system has no process groups")
def test_signals_to_the_process_group_spare_the_linker(tmp_path):
    """A program stands in for `ld`, signals the group that the test has made, and then becomes the real one."""
    device = number_of(lambda facts: facts.links_kernels, "PoCL CPU device")
    (tmp_path / "ld").write_text(
        f"#!{sys.executable}\n"
        "import os, signal, sys\n"
        "for number in (signal.SIGINT, signal.SIGTERM): os.killpg(int(os.environ['GROUP']), number)\n"
        "os.execv(os.environ['LINKER'], ['ld', *sys.argv[1:]])\n"
    )
    (tmp_path / "ld").chmod(0o755)
    prepare = f"""
        import os, shutil, signal
        os.setpgid(0, 0)
        os.environ.update(GROUP=str(os.getpid()), LINKER=shutil.which("ld"), PATH={str(tmp_path)!r})
        heard = set()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: heard.add(number))
        """
    printed = output_of(
        prepare,
        SETUP,
        "launch(); print(first(), len(heard))",
        WEBCL_DEVICE=device,
        POCL_CACHE_DIR=str(tmp_path),
    )
    if printed == "1 0":
        pytest.skip("this PoCL does not look for its linker on PATH")
    assert printed == "1 2"


def test_a_short_soak():
    result = run([sys.executable, "-m", "conformance.soak", "--calls", "8000", "--threads", "3"])
    assert result.returncode == 0 and result.stdout.endswith("passed\n"), result.stdout + result.stderr
