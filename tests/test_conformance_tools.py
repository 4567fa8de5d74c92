"""The conformance suite's own machinery: its report, its demands on tests, and its mutants."""

import json
import os
import shutil
import subprocess
import sys

import jsonschema
import pytest

import spec
from conformance.mutation import switch
from conformance.mutation.mutants import instrument

SUITE = spec.FOLDER.parent / "conformance"

SAMPLE = """
import os
import pytest

@pytest.mark.rule("createSampler.bad-filter")
def test_crashes():
    os._exit(1)

@pytest.fixture
def fatal():
    os._exit(1)

def test_setup_crashes(fatal):
    pass

@pytest.mark.rule("createProgram.empty-source")
def test_holds(context, refused):
    with refused():
        context.createProgram("")

@pytest.mark.rule("createBuffer.bad-size")
def test_other_error(context, refused):
    with refused():
        context.createProgram("")

@pytest.mark.rule("createBuffer.bad-flags")
def test_marked_but_idle():
    pass

@pytest.mark.rule("createImage.bad-width")
def test_skipped(context):
    pytest.skip("the device lacks <script>")

@pytest.mark.section("3.5")
@pytest.mark.parametrize("number", [1, 2])
def test_two_cases(number):
    assert number == 1
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Run a copy of the suite that has the sample in place of its tests, and return the report's folder."""
    folder = tmp_path_factory.mktemp("suite")
    shutil.copytree(spec.FOLDER, folder / "spec")
    shutil.copytree(SUITE / "report", folder / "conformance/report")
    (folder / "conformance/validation").mkdir()
    (folder / "conformance/validation/test_sample.py").write_text(SAMPLE)
    for path in SUITE.glob("*.py"):
        shutil.copy(path, folder / "conformance")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "conformance", "--report", "new/folder", "-n", "1"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(SUITE.parent)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 1, run.stdout + run.stderr
    return folder / "new/folder"


@pytest.fixture(scope="module")
def summary(report):
    return json.loads((report / "report.json").read_text(encoding="utf-8"))


def test_report_matches_its_schema(summary):
    jsonschema.validate(summary, json.loads((SUITE / "report/schema.json").read_text(encoding="utf-8")))
    assert sum(summary["devices"][0]["rules"].values()) == len(spec.rules())


@pytest.mark.parametrize(
    ("ending", "result", "note"),
    [
        ("createProgram.empty-source", "passed", ""),
        ("createBuffer.bad-size", "failed", "asks for INVALID_BUFFER_SIZE, not INVALID_VALUE"),
        ("createBuffer.bad-flags", "failed", "never used refused()"),
        ("createSampler.bad-filter", "failed", "crashed"),
        ("::test_setup_crashes", "failed", "crashed"),
        ("createImage.bad-width", "skipped", "the device lacks"),
        ("createImage.bad-height", "not run", ""),
        ("WEBCL_html_video.createImage.bad-format", "unprovoked", "no parameter"),
        ("::test_two_cases", "failed", "assert 2 == 1"),
        ("::test_every_rule_has_a_test_or_a_reason", "failed", "have no test"),
    ],
)
def test_row_tells_what_happened(summary, ending, result, note):
    rows = [row for section in summary["sections"] for row in section["rows"]]
    found = next(row for row in rows if row["id"].endswith(ending))["results"][0]
    assert found["result"] == result
    assert note in " ".join(found["notes"])


def test_page_stands_alone_and_keeps_text_as_text(report):
    page = (report / "report.html").read_text(encoding="utf-8")
    assert all(rule_id in page for rule_id in spec.rules())
    assert "the device lacks &lt;script&gt;" in page
    assert [word for word in ("<script", "<link", "src=", "url(") if word in page] == []


def test_unknown_device_is_one_line_with_the_choices():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "conformance/interface"],
        cwd=SUITE.parent,
        env=os.environ | {"WEBCL_DEVICE": "no such device"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "part of a name in: 0: " in run.stderr
    assert "Traceback" not in run.stdout + run.stderr


def test_each_mutant_can_be_switched_on(monkeypatch):
    source, mutants = instrument(
        "sample",
        '''"""A module with one check."""
class WebCLException(Exception):
    def __init__(self, name):
        self.name = name

def check(size, error="INVALID_VALUE"):
    if size is None or size > 4:
        raise WebCLException(error)
''',
        raisers=set(),
    )
    module = {}
    exec(source, module)

    def outcome(size):
        try:
            module["check"](size)
        except Exception as error:
            return getattr(error, "name", "TypeError")

    def behaviour(mutant):
        monkeypatch.setattr(switch, "active", mutant)
        return outcome(None), outcome(4), outcome(5)

    assert behaviour(None) == ("INVALID_VALUE", None, "INVALID_VALUE")
    assert len(mutants) == 6  # never, always, two operands dropped, the boundary, the name
    assert behaviour(None) not in [behaviour(mutant) for mutant in mutants]
