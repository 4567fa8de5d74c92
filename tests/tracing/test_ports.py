"""A script against its hand port, and against that port with one mistake at a time."""

import json

import pytest

from tests.bridge.hosts import needs_node
from tests.tracing.tools import PROGRAMS, compared, place_of, traced, webcl, written

pytestmark = needs_node
ORIGINAL, PORT = PROGRAMS / "scale.js", PROGRAMS / "scale.py"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return traced(ORIGINAL, tmp_path_factory.mktemp("original"))


def changed(folder, old, new):
    text = PORT.read_text(encoding="utf-8")
    assert text.count(old) == 1
    return written(folder / "port.py", text.replace(old, new))


def test_a_port_in_another_spelling_agrees():
    result = webcl("compare", ORIGINAL, PORT)
    assert (result.returncode, result.stdout) == (0, "They agree: 17 calls (2 launches) and 1,024 bytes.\n")


def test_a_trace_has_each_call_as_1_0_spells_it(tmp_path):
    result = webcl("trace", ORIGINAL, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    name, launches, time, _ = result.stdout.splitlines()[2].split()
    assert (name, launches) == ("scale", "2") and float(time) > 0
    assert "512 bytes written and 512 read, in 21 calls." in result.stdout
    header, *records = map(json.loads, (tmp_path / "scale.js.trace.jsonl").read_text().splitlines())
    launch = next(each for each in records if each.get("call") == "enqueueNDRangeKernel")
    assert header["version"] == 1
    assert launch["args"] == {"kernel": "kernel1", "workDim": 1, "globalWorkSize": [64]}
    assert f"{launch['at']} ".endswith(place_of("enqueueNDRangeKernel", ORIGINAL))


@pytest.mark.parametrize(
    ("old", "new", "calls", "words"),
    [
        ("byte - 256 if byte > 127 else byte", "byte", ["enqueueWriteBuffer"] * 2, ["element 1 ", "(int32)"]),
        ("n // 8", "n / 8", [".build"] * 2, ["options", "SHIFT=8.0"]),
        ("*by +", "*by -", ["createProgram("] * 2, ["line 3: out[i]", "line 5: int i"]),
        ("* 1000 - start", "* 1000 - start + 1", ["setArg(2"] * 2, ["float by", "-0.5440211", "-0.9999902"]),
        ("[0], [n])", "[0], [n], [8])", ["enqueueNDRange"] * 2, ["localWorkSize", "null", "[8]"]),
        (
            "setArg(0, output)",
            "setArg(0, source)",
            ["setArg(0"] * 2,
            ["argument 0 of scale", "buffer made at"],
        ),
        ("output, True", "output, False", ["enqueueReadBuffer"] * 2, ["goes on without waiting"]),
        ("n = 64\n", "n = 64\nrandom.random()\n", ["enqueueWriteBuffer"] * 2, ["number of random numbers"]),
        ("range(2)", "range(1)", ["enqueueWriteBuffer"], ["has no more commands"]),
        ("queue.flush()", "numbers[0] += 1", [None, "enqueueWriteBuffer"], ["is changed before"]),
    ],
)
def test_a_mistake_is_shown_with_both_lines(original, tmp_path, old, new, calls, words):
    port = changed(tmp_path, old, new)
    status, text = compared(original, traced(port, tmp_path))
    assert status == 1, text
    places = [place_of(call, program) for call, program in zip(calls, [ORIGINAL, port], strict=False) if call]
    assert [word for word in words + places if word not in text] == [], text


def test_a_changed_array_is_blamed_when_the_change_reaches_the_kernel(tmp_path):
    write = "queue.enqueueWriteBuffer(source, False, 0, 4 * n, numbers"
    gated = f"{write}, [gate := context.createUserEvent()]); numbers[0] += {{}}; gate.setStatus(0"
    sides = []
    for amount in (0, 1):
        (folder := tmp_path / str(amount)).mkdir()
        sides.append(traced(changed(folder, write, gated.format(amount)), folder))
    status, text = compared(*sides)
    assert (status, "is changed before" in text) == (1, True), text


def test_a_float_may_differ_in_its_last_bits(original, tmp_path):
    port = traced(changed(tmp_path, "[math.sin(", "[1.0000002 * math.sin("), tmp_path)
    status, text = compared(original, port)
    assert status == 0 and "within a relative error of 1e-06" in text
    assert compared(original, port, tolerance=0).status == 1


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("raise ValueError('oops')", "ValueError: oops"),
        ("import os; os.kill(os.getpid(), 9)", "was ended by signal 9"),
        ("queue.finish(lambda: 1 / 0)", "ZeroDivisionError"),
        ("import atexit; atexit.register(lambda: 1 / 0)", "ZeroDivisionError"),
    ],
)
def test_a_crash_after_the_last_call_is_no_agreement(original, tmp_path, ending, words):
    result = webcl("compare", original.path, changed(tmp_path, "output.release()", ending))
    assert result.returncode == 2 and words in result.stdout
