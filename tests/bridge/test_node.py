"""`webcl run script.js` as a command: what passes through, and how it ends."""

import json
import shutil
import signal
import subprocess

import pytest

from tests import processes
from tests.bridge.hosts import COMMAND, left_behind, mentioning, needs_node, needs_proc, webcl_run

pytestmark = needs_node


@pytest.fixture
def script(tmp_path):
    def write(text, name="my script.js"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def running(file):
    """In a session of its own, so that it behaves alike whether or not the tests have a terminal."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, file], text=True, start_new_session=True, **pipes)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(tmp_path, encoding):
    (tmp_path / "a.js").write_text("console.log(1)", encoding=encoding)
    result = webcl_run(tmp_path / "a.js")
    assert (result.returncode, "a.js is UTF-16" in result.stderr) == (2, True)


def test_input_passes_through(script):
    with running(script("console.log(require('fs').readFileSync(0, 'utf8').toUpperCase())")) as python:
        assert python.communicate("input", processes.TIMEOUT) == ("INPUT\n", "")


@pytest.mark.parametrize("options", [[], ["--strict"]])
def test_every_answer_reaches_javascript(script, options):
    file = script("""
        const context = webcl.createContext(), queue = context.createCommandQueue(), event = new WebCLEvent();
        const program = context.createProgram("kernel void k(global int* a) { a[0] = 1; }");
        program.build();
        queue.enqueueMarker(event);
        const device = queue.getInfo(webcl.QUEUE_DEVICE), kernel = program.createKernel("k");
        const image = context.createImage(webcl.MEM_READ_ONLY, { width: 2, height: 3 });
        const objects = [context, queue, event, program, device, kernel, image, webcl.getPlatforms()[0],
            context.createBuffer(webcl.MEM_READ_ONLY, 4),
            context.createSampler(true, webcl.ADDRESS_CLAMP, webcl.FILTER_LINEAR)];
        const queries = [(name) => program.getBuildInfo(device, name), (name) => kernel.getWorkGroupInfo(device, name),
            ...objects.map((object) => (name) => object.getInfo(name))];
        for (const query of queries) for (const name of new Set(Object.values(WebCL).filter(Number.isInteger))) {
            try { query(name); } catch (error) { if (!/^INVALID_VALUE$|NOT_ENABLED/.test(error.name)) throw error; }
        }
        const [format] = context.getSupportedImageFormats();
        console.log(image.getInfo().height, format.order === format.channelOrder);""")
    result = webcl_run(*options, file)
    assert (result.stdout, result.stderr) == ("3 false\n" if options else "3 true\n", "")


def test_a_script_may_handle_ctrl_c(script):
    file = script("""
        process.on("SIGINT", () => setTimeout(() => process.exit(webcl.getPlatforms().length && 5), 500));
        setInterval(() => webcl.getPlatforms(), 1);
        webcl.getPlatforms();
        console.log("ready");""")
    with running(file) as python:
        assert python.stdout.readline() == "ready\n"
        python.send_signal(signal.SIGINT)
        assert python.wait(processes.TIMEOUT) == 5


def test_arguments_output_and_status_pass_through(script):
    file = script("""\ufeff// é\r
        console.log(JSON.stringify(process.argv.slice(2)));
        console.error("to stderr");
        require("child_process").fork("-e", ["console.log(typeof webcl)"]).on("exit", () => process.exit(7));""")
    result = webcl_run(file, "--", "--strict", "--s", "a b", "$HOME")
    assert result.stdout.splitlines() == ['["--","--strict","--s","a b","$HOME"]', "undefined"]
    assert (result.returncode, result.stderr) == (7, "to stderr\n")


def test_require_finds_us_but_not_in_place_of_the_users_own(script):
    script("module.exports = 'mine';", "webcl.js")
    file = script("""
        const { roundUp, sprintf, fillArray, printArray } = require("node-webcl/lib/clUtils");
        const numbers = [-1, -1];
        fillArray(numbers, 1);
        printArray([4]);
        console.log(JSON.stringify([
            require("node-webcl") === webcl, require("../../webcl") === webcl, require("./webcl"),
            require("../lib/clUtils").DivUp(100, 8), roundUp([8], 10), sprintf("%-3s|", "a"), numbers]));""")
    first, *_, last = webcl_run(file).stdout.splitlines()
    assert "4" in first
    assert json.loads(last) == [True, True, "mine", 14, 16, "a  |", [0, 0]]


def test_the_module_may_be_taken_for_the_object_or_its_class(script):
    file = script("""
        WebCL = require("node-webcl");
        console.log(new WebCL() === webcl, WebCL.getPlatforms()[0] === webcl.getPlatforms()[0], WebCL.COMPLETE);
        WebCL = "mine";
        console.log(WebCL);""")
    assert webcl_run(file).stdout == "true true 0\nmine\n"


def test_strict_has_only_the_standard(script):
    file = script("""
        console.log(typeof WebCL.getPlatforms, typeof webcl.type, typeof webcl.CL_COMPLETE, webcl.COMPLETE);
        webcl.createContext({});""")
    result = webcl_run("--strict", file)
    assert result.stdout == "undefined undefined undefined 0\n"
    assert result.returncode == 1
    assert "createContext" in result.stderr


def test_a_strict_callback_may_not_block(script):
    file = script("""
        const queue = webcl.createContext().createCommandQueue();
        queue.finish(() => {
            setTimeout(() => console.log(queue.finish()));
            try { queue.finish(); } catch (error) { console.log(error.name); }
        });""")
    assert webcl_run("--strict", file).stdout.split() == ["INVALID_OPERATION", "undefined"]


@pytest.mark.parametrize("form", ["{}", "queue.finish(() => {{ {} }})"], ids=["script", "callback"])
def test_an_uncaught_error_is_shown_with_its_place(script, form):
    failing = form.format("context.createBuffer(webcl.MEM_READ_ONLY, 0)")
    result = webcl_run(
        script(f"context = webcl.createContext(); queue = context.createCommandQueue();\n{failing}")
    )
    assert result.returncode == 1
    assert "INVALID_BUFFER_SIZE" in result.stderr
    assert "my script.js:2" in result.stderr.partition("\n    at ")[2].splitlines()[0]


def test_a_callback_that_can_never_come_does_not_keep_it_running(script):
    file = script("""
        const context = webcl.createContext();
        context.createUserEvent().setCallback(webcl.COMPLETE, () => console.log("never"));
        const queue = context.createCommandQueue();
        const again = (left) => (left ? queue.finish(() => again(left - 1)) : console.log("done"));
        again(50);""")
    result = webcl_run(file)
    assert (result.returncode, result.stdout) == (0, "done\n")


def test_collected_objects_are_freed_and_reachable_ones_kept(script):
    file = script("""
        require("v8").setFlagsFromString("--expose-gc");
        const gc = require("vm").runInNewContext("gc");
        const queue = Object.assign(webcl.createContext(), { label: "kept" }).createCommandQueue();
        const event = new WebCLEvent();
        queue.enqueueWaitForEvents([queue.getInfo(webcl.QUEUE_CONTEXT).createUserEvent()]);
        queue.enqueueMarker(event);
        const timer = setInterval(() => {
            gc();
            if (event.status > 0) return; // Until the library lets go of the user event, which ends the wait.
            clearInterval(timer);
            console.log(queue.getInfo(webcl.QUEUE_CONTEXT).label);
        }, 10);""")
    assert webcl_run(file).stdout == "kept\n"


@needs_proc
@pytest.mark.parametrize(
    ("loop", "ending", "message"),
    [
        ("for (;;) webcl.getPlatforms()", signal.SIGKILL, "the Python side has died"),
        ("setInterval(() => {}, 1000)", signal.SIGKILL, "the Python side has died"),
        ("for (;;);", signal.SIGKILL, "the Python side has died"),
        ("for (;;);", signal.SIGTERM, ""),
        ("for (;;);", signal.SIGINT, ""),
    ],
)
def test_node_does_not_outlive_python(script, loop, ending, message):
    file = script(f"console.log('ready'); {loop}")
    with running(file) as python:
        assert python.stdout.readline() == "ready\n"
        assert len(mentioning(file)) >= 2
        python.send_signal(ending)
        _, errors = python.communicate(timeout=processes.TIMEOUT)
    assert message in errors
    assert "Traceback" not in errors
    assert left_behind(file) == []


SPINNING = """
    const context = webcl.createContext(), queue = context.createCommandQueue();
    const program = context.createProgram("kernel void spin(volatile global int* a) { while (!a[0]); }");
    program.build();
    const kernel = program.createKernel("spin");
    kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 4));
    queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
    queue.flush();
"""


def test_a_script_hears_of_a_kernel_that_timed_out(script):
    file = script(f"{SPINNING} try {{ queue.finish() }} catch (error) {{ console.log(error.name) }}")
    assert webcl_run(file, WEBCL_TIMEOUT="0.1").stdout == "OUT_OF_RESOURCES\n"


def test_the_end_of_a_script_stops_its_kernel(script):
    """A process that had to leave a kernel running would skip Python's exit handlers."""
    words = ["run", str(script(SPINNING))]
    program = f"import atexit, webcl._cli; atexit.register(print, 'idle'); webcl._cli.main({words!r})"
    assert processes.output_of(program) == "idle"


@pytest.mark.parametrize(
    ("last", "ending", "status"),
    [
        ("queue.finish()", signal.SIGINT, 130),
        ("queue.finish()", signal.SIGTERM, 143),
        ("process.exit(3)", None, 3),
    ],
)
def test_an_endless_kernel_does_not_hold_up_the_end(script, last, ending, status):
    file = script(f"{SPINNING} console.log('ready'); {last}")
    with running(file) as python:
        assert python.stdout.readline() == "ready\n"
        if ending:
            python.send_signal(ending)
        try:
            assert python.wait(processes.TIMEOUT) == status
        finally:
            python.kill()


def test_a_signal_to_node_is_the_status(script):
    assert webcl_run(script("process.kill(process.pid, 'SIGKILL')")).returncode == 128 + signal.SIGKILL


def test_it_ends_when_node_is_killed_during_an_endless_kernel(tmp_path):
    (tmp_path / "a.js").write_text("""
        const context = webcl.createContext(), queue = context.createCommandQueue();
        const program = context.createProgram("kernel void spin(volatile global int* a) { while (!a[0]) a[1]++; }");
        program.build();
        const kernel = program.createKernel("spin");
        kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 8));
        queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
        require("child_process").exec(`sleep 0.3; kill -9 ${process.pid}`);
        queue.finish();""")
    assert webcl_run(tmp_path / "a.js").returncode == 137


def test_it_works_from_inside_a_package_of_es_modules(tmp_path):
    shutil.copytree(processes.ROOT / "webcl", tmp_path / ".venv/webcl")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "a.js").write_text("console.log(typeof webcl, typeof require)")
    assert webcl_run("a.js", cwd=tmp_path, PYTHONPATH=str(tmp_path / ".venv")).stdout == "object undefined\n"
