"""Findings under `webcl run`."""

from tests.bridge.hosts import needs_chromium, needs_node, webcl_run

SCRIPT = r"""
const context = webcl.createContext(), queue = context.createCommandQueue();
const program = context.createProgram('kernel void k(global float *a) { printf("hello"); a[9] = a[0]; }');
program.build();
const kernel = program.createKernel("k");
kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 8, new Float64Array([1])));
queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
queue.finish();
"""
FINDINGS = [
    "webcl: warning: kernel 'k', line 1: out-of-bounds write to 'a' at index 9 was dropped (work-item (0, 0, 0))",
    "webcl: warning: createBuffer filled a buffer from an array of float64, but kernel 'k' takes that buffer as "
    "`global float* a`; use an array of float32",
]


@needs_node
def test_a_script_has_each_finding_once(tmp_path):
    (tmp_path / "main.js").write_text(SCRIPT)
    result = webcl_run(tmp_path / "main.js", WEBCL_DEBUG="1")
    assert (result.stdout, result.stderr.splitlines()) == ("hello", FINDINGS)


@needs_chromium
def test_a_page_has_them_in_its_console_and_in_the_terminal(tmp_path):
    listen = "const warn = console.warn; console.warn = (text) => { warn(text); console.log('>' + text); };"
    (tmp_path / "page.html").write_text(f"<script>{listen}{SCRIPT}</script>")
    result = webcl_run(tmp_path / "page.html", "--headless", WEBCL_DEBUG="1")
    assert result.stdout.removeprefix("hello").splitlines() == [f">{each}" for each in FINDINGS]
    assert result.stderr.splitlines() == FINDINGS
