"""`pytest conformance --khronos DIR`, on a few pages of our own that report as the suite's do."""

import json
import sys

import jsonschema

from tests import processes
from tests.bridge.hosts import needs_chromium

PAGE = """<div id="console"></div><script>
const say = (passed, text) => webclTestHarness.reportResults(location.pathname, passed, text);
say(CLGlobalVariables.getInstance().isStrict() && WebCL.getPlatforms === undefined, "strict");
document.getElementById("console").textContent = "TEST COMPLETE";
setTimeout(() => say(false, "<b>%s"), 100);
</script>"""
KNOWN = "setArg(0, new Int32Array([10, 90, 89])); should throw INVALID_ARG_SIZE. Threw INVALID_ARG_VALUE."


@needs_chromium
def test_only_an_unknown_failure_fails_and_all_are_reported(tmp_path):
    (tmp_path / "conformance/inner").mkdir(parents=True)
    files = {
        "00_test_list.txt": "inner/00_test_list.txt\r\n// skipped.html\r\nother.html\r\n",
        "inner/00_test_list.txt": "cl_kernel_setArg.html",
        "inner/cl_kernel_setArg.html": PAGE % KNOWN,
        "other.html": PAGE % KNOWN,
    }
    for name, text in files.items():
        (tmp_path / "conformance" / name).write_text(text)
    options = [f"--khronos={tmp_path}", f"--report={tmp_path}", "-p", "no:cacheprovider", "-k", "device0"]
    result = processes.run([sys.executable, "-m", "pytest", "conformance/khronos", *options])
    assert "1 failed, 1 passed" in result.stdout
    assert "core: 2 of 4 assertions pass (50.0%) on 2 pages" in result.stdout

    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    jsonschema.validate(report, json.loads((processes.ROOT / "conformance/report/schema.json").read_text()))
    [core] = report["devices"][0]["khronos"]
    assert [bool(failure["reason"]) for failure in core["failures"]] == [True, False]
    assert "&lt;b&gt;setArg" in (tmp_path / "report.html").read_text(encoding="utf-8")
