"""`webcl run page.html` as a command, and its refusals."""

import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from tests import processes
from tests.bridge.hosts import COMMAND, left_behind, mentioning, needs_chromium, needs_proc, webcl_run


@needs_chromium
def test_the_console_is_printed_until_the_page_is_quiet(tmp_path):
    (tmp_path / "shared.js").write_text("console.log('shared', typeof webcl, typeof WebCL.getPlatforms)")
    (tmp_path / "demo").mkdir()
    page = tmp_path / "demo/my page é.html"
    page.write_text(
        """\ufeff<!DOCTYPE html>\r\n<body style="background: #0f0"><script src="../shared.js"></script>
        <script src="missing.js"></script><script>
        console.log("é", 1.5, null, undefined, true, [1, 2], { a: 1 }, "\\x1b[2J");
        console.warn("careful");
        console.log("%c%s is %d%", "color: red", "half", 50, "!");
        alert("hello");
        (window.never = webcl.createContext().createUserEvent()).setCallback(webcl.COMPLETE, () => {});
        webcl.createContext().createCommandQueue().finish(() => console.log("late"));
        webcl.createContext(12345);</script>""",
        encoding="utf-8",
    )
    result = webcl_run(
        "--strict", page, "--headless", "--root", tmp_path, "--screenshot", tmp_path / "shot.png"
    )
    assert result.stdout.splitlines() == [
        "shared object undefined",
        "é 1.5 null undefined true [1, 2] {a: 1} \ufffd[2J",
        "half is 50% !",
        "alert: hello",
        "late",
    ]
    for expected in ("careful", "cannot load /demo/missing.js", "Uncaught", "createContext"):
        assert expected in result.stderr
    assert result.returncode == 1
    assert Image.open(tmp_path / "shot.png").convert("RGB").getpixel((50, 50)) == (0, 255, 0)


@needs_chromium
@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_a_page_keeps_its_encoding_and_its_own_scripts(tmp_path, encoding):
    (tmp_path / "a.html").write_text(
        f"""<!doctype html><html><head><meta charset="{encoding}"><script type="text/x-opencl">é</script><script>
        console.log(escape(document.scripts[0].text), document.compatMode, typeof webcl); close()</script>""",
        encoding=encoding,
    )
    assert webcl_run("--headless", tmp_path / "a.html").stdout == "%E9 CSS1Compat object\n"


@needs_chromium
@needs_proc
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_chromium_does_not_outlive_python(tmp_path_factory, ending):
    folder = tmp_path_factory.mktemp("t")
    (folder / "a.html").write_text("<script>console.log('ready')</script>")
    command = [*COMMAND, "--headless", "--seconds", "300", folder / "a.html"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(folder)}
    ) as python:
        assert python.stdout.readline() == "ready\n"
        assert mentioning(folder / "webcl-")
        python.send_signal(ending)
        python.wait(processes.TIMEOUT)
    assert left_behind(folder / "webcl-") == []
    assert ending == signal.SIGKILL or not list(folder.glob("webcl-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a default browser")
def test_without_a_browser_the_address_is_printed(tmp_path):
    (tmp_path / "a.html").touch()
    environment = os.environ | {"PATH": str(tmp_path), "BROWSER": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, tmp_path / "a.html"], text=True, env=environment, **pipes) as python:
        address, complaint = python.stdout.readline(), python.stderr.readline()
        python.terminate()
    assert address.startswith("Serving http://127.0.0.1:")
    assert "found no browser" in complaint


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["a.js"], {"PATH": "", "WEBCL_NODE": ""}, "no `node` on PATH; install Node"),
        (["a.js"], {"WEBCL_NODE": "/no/node"}, "WEBCL_NODE is '/no/node'"),
        (["--headless", "a.html"], {"WEBCL_CHROMIUM": "/no/browser"}, "install Chromium"),
        (["--headless", "a.html"], {"WEBCL_CHROMIUM": "false"}, "Chromium has quit"),
        (["b.js"], {}, "there is no file b.js"),
        (["--headless", "a.js"], {}, "only --strict and --eval apply to a script"),
        (["a.html", "--root", "other"], {}, "--root must be a folder that holds a.html"),
        (["a.html", "--seconds", "3"], {}, "need --headless"),
    ],
)
def test_what_cannot_run_is_refused_in_a_sentence(tmp_path, arguments, variables, message):
    for name in ("a.js", "a.html"):
        (tmp_path / name).touch()
    result = webcl_run(*arguments, cwd=tmp_path, **variables)
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
