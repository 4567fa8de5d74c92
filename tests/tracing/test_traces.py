"""Stored traces: damaged ones, cut ones and those of large transfers."""

import json

import numpy as np
import pytest

from tests.tracing.tools import PRELUDE, compared, traced, webcl, written
from webcl._porting.trace import contents, file, running

ENDLESS = """
    buffer, data = context.createBuffer(webcl.MEM_READ_WRITE, 16), np.zeros(4, np.float32)
    for frame in range({}):
        queue.enqueueWriteBuffer(buffer, True, 0, 16, data)
        launch(buffer)
        queue.enqueueReadBuffer(buffer, True, 0, 16, data)
"""
LARGE = """
    data = np.arange(1 << 22, dtype=np.float32) + 0.5
    data[-2] *= {}
    launch(context.createBuffer(webcl.MEM_READ_WRITE, data.nbytes, data))
"""


def program(folder, name, text):
    return written(folder / name, PRELUDE, text)


@pytest.fixture(scope="module")
def three_frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    return traced(program(folder, "three.py", ENDLESS.format(3)), folder)


DAMAGE = {
    "empty": lambda lines: [],
    "no last line": lambda lines: lines[:-1],
    "half a last line": lambda lines: [*lines[:-1], lines[-1][:20]],
    "no first line": lambda lines: lines[1:],
    "a line lost": lambda lines: lines[:9] + lines[10:],
    "a line twice": lambda lines: lines[:10] + lines[9:],
    "a number changed": lambda lines: [line.replace(b"[4]", b"[2]") for line in lines],
    "its ending changed": lambda lines: [*lines[:-1], lines[-1].replace(b'"end":0', b'"end":1')],
    "noise": lambda lines: [*lines[:5], bytes(range(256)), *lines[5:]],
    "nesting": lambda lines: [b"[" * 100_000],
    "a later version": lambda lines: [lines[0].replace(b'"version":1', b'"version":2'), *lines[1:]],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_trace_is_refused(three_frames, tmp_path, damage):
    (tmp_path / "t").write_bytes(b"\n".join(DAMAGE[damage](three_frames.path.read_bytes().splitlines())))
    with pytest.raises(file.TraceError, match=r"is damaged|is no trace|is in version 2"):
        file.load(tmp_path / "t")


def test_a_damaged_trace_does_not_agree_with_itself(three_frames, tmp_path):
    (tmp_path / "t").write_bytes(three_frames.path.read_bytes()[:-30])
    result = webcl("compare", "t", "t", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == "webcl: t is damaged: its last line is missing; trace the program again\n"


def test_a_trace_as_windows_saves_it(three_frames, tmp_path):
    (tmp_path / "t").write_text(three_frames.path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert compared(three_frames, file.load(tmp_path / "t")).status == 0


def test_an_endless_program_is_cut(three_frames, tmp_path):
    endless = traced(program(tmp_path, "endless.py", ENDLESS.format(10**12)), tmp_path, launches=3)
    assert compared(endless, three_frames, launches=3).text.startswith("They agree up to launch 3:")
    assert compared(three_frames, endless, launches=2).text.startswith("They agree up to launch 2:")
    assert compared(three_frames, endless).status == 1


def test_a_program_that_is_stopped_by_the_clock_agrees_with_nothing(three_frames, tmp_path):
    idle = program(tmp_path, "idle.py", ENDLESS.format(3) + "    import time; time.sleep(1000)")
    stopped = running.trace(running.Job(str(idle), str(tmp_path / "t")), seconds=1)
    status, text = compared(three_frames, stopped)
    assert status == 2 and "was stopped by --seconds" in text


def test_no_launch_is_no_agreement(tmp_path):
    nothing = traced(written(tmp_path / "nothing.py", "import webcl"), tmp_path)
    status, text = compared(nothing, nothing)
    assert status == 2 and "nothing.py launched no kernel" in text


def test_a_large_transfer_makes_a_small_trace_and_is_still_compared_by_element(tmp_path):
    first, close, wrong = (
        traced(program(tmp_path, f"{factor}.py", LARGE.format(factor)), tmp_path)
        for factor in (1, 1.0000002, 2)
    )
    assert first.path.stat().st_size < 5000
    assert compared(first, close).status == 0
    status, text = compared(first, wrong)
    assert status == 1 and "element 4194302 " in text and "1 of 4,194,304 elements differ" in text
    status, text = compared(file.load(first.path), file.load(wrong.path))
    assert status == 1 and "among elements 4128768 to 4194303" in text


def test_many_transfers_make_a_trace_of_bounded_data(monkeypatch):
    monkeypatch.setattr(contents, "BUDGET", 100_000)
    keeper, random = contents.Keeper(None), np.random.default_rng(1)
    described = [keeper.describe(random.integers(0, 256, 10_000, np.uint8), "uint8") for _ in range(100)]
    assert len({each["digest"] for each in described}) == 100
    assert len(json.dumps(described)) < 130_000
