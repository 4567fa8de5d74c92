"""The parts of `webcl.js` that Node cannot be asked about."""

import re

import pytest

import webcl
from tests.processes import ROOT, output_of
from webcl import js


def test_the_manual_has_every_name():
    tables = (ROOT / "docs/translator.md").read_text(encoding="utf-8").partition("These names are")[2]
    assert set(js.__all__) <= set(re.findall(r"[`= ](\w+)[`(]", tables))
    assert {name for name in vars(js) if not name.startswith("_")} == set(js.__all__)


def test_webcl_takes_undefined_and_objects():
    platform = webcl.getPlatforms()[0]
    assert platform.getDevices(js.undefined) == platform.getDevices()
    with webcl.createContext(js.Object(platform=platform, devices=js.undefined)) as context:
        queue, data = context.createCommandQueue(js.undefined), js.Int32Array(2)
        buffer = context.createBuffer(webcl.MEM_READ_WRITE, 8, js.undefined)
        queue.enqueueWriteBuffer(buffer, True, 0, 8, js.Int32Array([4, "5"]), None, js.undefined)
        queue.enqueueReadBuffer(buffer, True, 0, 8, data, js.Array(), js.undefined)
        assert data.join() == "4,5"


def test_an_error_that_javascript_would_not_throw_is_not_caught():
    for mistake in (lambda: 1 / 0, lambda: "a" + 1, lambda: "a".length):
        with pytest.raises((ZeroDivisionError, TypeError, AttributeError)) as raised:
            mistake()
        with pytest.raises(js.Untranslated):
            js.caught(raised.value)


def test_a_canvas_gives_no_pixels_that_it_did_not_draw():
    canvas = js.document.createElement("canvas")
    context = canvas.getContext("2d")
    context.fillText("a", 0, 0)
    with pytest.raises(js.Untranslated, match="fillText"):
        context.getImageData(0, 0, 1, 1)
    canvas.width = 2
    context.fillStyle = "red"
    context.fillRect(1, 0, 1, 1)
    assert context.getImageData(0, 0, 2, 1).data.join() == "0,0,0,0,255,0,0,255"


def test_timers_run_in_order_until_none_is_left():
    program = """
        from webcl.js import clearInterval, clearTimeout, run, setInterval, setTimeout
        ticks = setInterval(lambda: print("tick"), 20)
        setTimeout(lambda word: (print(word), clearInterval(ticks)), 50, "end")
        setTimeout(lambda: print("first"))
        clearTimeout(setTimeout(lambda: print("never"), 60_000))
        print("script")
        run()
    """
    assert output_of(program).split() == ["script", "first", "tick", "tick", "end"]


def test_a_group_indents_the_log(capsys):
    js.console.group("outer")
    js.console.log("a\nb")
    js.console.groupEnd()
    js.console.log("c")
    assert capsys.readouterr().out == "outer\n  a\n  b\nc\n"
