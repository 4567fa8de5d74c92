"""The conformance suite's own machinery: its report, its demands on tests, and its mutants."""

import json
import re
import shutil
import sys

import jsonschema
import pytest

import spec
from conformance.mutation import switch
from conformance.mutation.mutants import instrument
from tests.processes import run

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


SOUND = """
import pytest

@pytest.mark.section("3.5")
@pytest.mark.parametrize("number", [1, 2])
def test_sound(number):
    pass
"""


def run_suite(folder, modules, *words):
    """Run a copy of the suite that has `modules` in place of its tests, and return the report's folder."""
    shutil.copytree(spec.FOLDER, folder / "spec")
    shutil.copytree(SUITE / "report", folder / "conformance/report")
    for path in SUITE.glob("*.py"):
        if not path.name.startswith("test_"):
            shutil.copy(path, folder / "conformance")
    for name, text in modules.items():
        (folder / "conformance" / name).parent.mkdir(exist_ok=True)
        (folder / "conformance" / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "conformance", "--report", "new/folder", *words]
    result = run(command, cwd=folder, PYTHONPATH=str(SUITE.parent))
    assert "Conformance report: new" in result.stdout, result.stdout + result.stderr
    return folder / "new/folder"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    completeness = (SUITE / "test_completeness.py").read_text(encoding="utf-8")
    modules = {"validation/test_sample.py": SAMPLE, "test_completeness.py": completeness}
    return run_suite(tmp_path_factory.mktemp("suite"), modules, "-n", "1")


@pytest.fixture(scope="module")
def summary(report):
    return json.loads((report / "report.json").read_text(encoding="utf-8"))


def test_report_matches_its_schema(summary):
    jsonschema.validate(summary, json.loads((SUITE / "report/schema.json").read_text(encoding="utf-8")))
    assert sum(summary["devices"][0]["rules"].values()) == len(spec.rules())
    assert summary["devices"][0]["verdict"] == "fails"


@pytest.mark.parametrize(
    ("first", "words", "verdict", "reason", "row"),
    [
        ("", [], "conforms", "2 passed", "passed"),
        ("", ["-k", "2"], "partial", "1 of the suite's 2 tests were not selected", "partial"),
        (
            "def test_stop(): raise KeyboardInterrupt",
            [],
            "partial",
            "did not run. The run was interrupted",
            "not run",
        ),
        ("import absent", [], "partial", "test_first.py could not be loaded: ModuleNotFoundError", "not run"),
    ],
)
def test_only_a_whole_run_conforms(tmp_path, first, words, verdict, reason, row):
    folder = run_suite(tmp_path, {"test_first.py": first, "test_sound.py": SOUND}, *words)
    summary = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    rows = {row["id"]: row["results"][0] for section in summary["sections"] for row in section["rows"]}
    assert rows["conformance/test_sound.py::test_sound"]["result"] == row
    assert (summary["devices"][0]["verdict"], summary["command"][:18]) == (verdict, "pytest conformance")
    assert reason in summary["devices"][0]["reason"]


def test_a_report_of_the_first_format_still_matches_the_schema():
    stored = json.loads((SUITE.parent / "tests/released/8615f46.report.json").read_text(encoding="utf-8"))
    jsonschema.validate(stored, json.loads((SUITE / "report/schema.json").read_text(encoding="utf-8")))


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
    assert all(f'<tr id="{rule_id}">' in page for rule_id in spec.rules())
    assert "the device lacks &lt;script&gt;" in page
    assert [word for word in ("<script", "<link", "src=", "url(") if word in page] == []


def test_a_test_in_two_sections_has_two_anchors_and_any_argument_can_be_shown(tmp_path):
    cases = "[pytest.param(each, marks=pytest.mark.section(each)) for each in ('3.4', '3.5')]"
    module = f"import pytest\n@pytest.mark.parametrize('case', {cases})\ndef test_both(case): pass"
    folder = run_suite(tmp_path, {"test_two.py": module}, "--deselect=caf\udce9")
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert re.findall(r' id="([^"]*):conformance/test_two.py::test_both"', page) == ["3.4", "3.5"]
    assert r"caf\udce9" in page


def test_help_is_short_and_has_the_suites_own_options():
    result = run([sys.executable, "-m", "webcl", "conformance", "--help"])
    assert result.stdout.startswith("usage: webcl conformance") and "--report DIR" in result.stdout
    assert len(result.stdout.splitlines()) < 30


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--report", "taken"], "--report needs a folder"), (["nothing"], "no part 'nothing'; its folders are")],
)
def test_a_wrong_path_is_one_line(tmp_path, words, message):
    (tmp_path / "taken").touch()
    command = [sys.executable, "-m", "webcl", "conformance", *words]
    result = run(command, cwd=tmp_path, PYTHONPATH=str(SUITE.parent))
    assert result.returncode and message in result.stderr and len(result.stderr.strip().splitlines()) == 1


def test_a_part_can_be_ignored(tmp_path):
    command = [sys.executable, "-m", "webcl", "conformance", "--ignore", "validation", "--collect-only"]
    listed = run(command, cwd=tmp_path, PYTHONPATH=str(SUITE.parent)).stdout
    assert "conformance/interface/" in listed and "conformance/validation/" not in listed


def test_unknown_device_is_one_line_with_the_choices(tmp_path):
    command = [sys.executable, "-m", "webcl", "conformance", "interface"]
    result = run(command, cwd=tmp_path, WEBCL_DEVICE="no such device", PYTHONPATH=str(SUITE.parent))
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "part of a name in: 0: " in result.stderr
    assert "Traceback" not in result.stdout + result.stderr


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
