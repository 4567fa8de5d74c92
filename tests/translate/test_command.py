"""`webcl port`: its files, its errors and its limits."""

import re
import sys

import pytest

from tests.processes import ROOT, run
from tests.translate.sides import printed_by
from webcl._cli import main
from webcl._porting.translate.parser import MOST_DEPTH
from webcl._porting.translate.sources import MOST_BYTES


@pytest.fixture
def port(tmp_path, monkeypatch, capsys):
    """Saves a program and ports it. Gives the status and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="a.js"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            status = main(["port", name, *options])
        except SystemExit as request:
            status = request.code
        return status, "".join(capsys.readouterr())

    return run


def test_an_existing_file_is_kept_unless_asked(port, tmp_path):
    (tmp_path / "a.py").write_text("mine")
    status, printed = port("var a;")
    assert (status, (tmp_path / "a.py").read_text()) == (2, "mine")
    assert "a.py exists; give --force" in printed
    assert port("var a = ;", "--force")[0] == 1
    assert (tmp_path / "a.py").read_text() == "mine"
    assert port("var a = 1;", "--force") == (0, "Wrote a.py\n")
    assert "a = 1" in (tmp_path / "a.py").read_text()
    assert port("var a;", "--force", "-o", "a.js")[0] == 2


def test_problems_are_listed_with_their_places(port):
    status, printed = port('var a;\n  require("node-webgl");')
    assert status == 0
    assert printed.endswith("\n  a.js:2:3: the module 'node-webgl'\n")


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.js", "var é = 1;\nvar b = (é + 2;\n", "a.js:2:15"),
        ("a.js", "f(1);\n\nvar x = 1 @ 2;", "a.js:3:11"),
        ("a.js", "function f() {\n  break;\n}", "a.js:2:3"),
        ("a.js", 'x = "\\xZZ";', "a.js:1:"),
        ("a.html", "<p>\n<p><script>f(1;</script>", "a.html:2:15"),
    ],
)
def test_a_syntax_error_gives_its_place(port, tmp_path, name, content, place):
    status, printed = port(content, name=name)
    assert status == 1
    assert printed.startswith(f"webcl: {place}")
    assert "syntax error" in printed
    assert not (tmp_path / "a.py").exists()


def test_xhtml_is_refused_as_that(port):
    assert port("<html/>", name="a.xhtml") == (
        1,
        "webcl: a.xhtml: XHTML is not translated; save the page as HTML\n",
    )


def test_eval_is_translated_too(port, tmp_path):
    port("function twice(n) { console.log(n + n); }", "--eval", "twice('a')")
    assert printed_by((tmp_path / "a.py").read_text(), tmp_path) == "aa\n"
    assert port("", "--eval", "twice(", "-o", "b.py")[1].startswith("webcl: --eval:1:")


def test_an_entry_point_that_is_never_called_can_be_called_from_python(port, tmp_path):
    port(
        "function run(n, name) { for (var i = 0, t = 0; i < n / 2; i++) t += i * n; console.log(name + ' ' + t / 8); }"
    )
    assert printed_by((tmp_path / "a.py").read_text() + "run(8, 'is')", tmp_path) == "is 6\n"


@pytest.mark.parametrize("name", ["a.js", "a.html"])
def test_a_file_as_windows_saves_it(port, tmp_path, name):
    text = "// café\nvar a = `x\ny`;\nconsole.log(a.length);\n"
    text = text if name == "a.js" else f"<script>\n{text}</script>"
    assert port(text, "-o", "clean.py", name=name)[0] == 0
    assert port(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), name=name)[0] == 0
    assert (tmp_path / "a.py").read_bytes() == (tmp_path / "clean.py").read_bytes()
    status, printed = port(text.encode("utf-16"), "-f", name=name)
    assert status != 0 and f"{name} is UTF-16" in printed
    assert (tmp_path / "a.py").read_bytes() == (tmp_path / "clean.py").read_bytes()
    assert port(text.encode("cp1252"), "-f", name=name)[0] == 0
    assert printed_by((tmp_path / "a.py").read_text("utf-8"), tmp_path) == "3\n"


def test_a_port_prints_what_its_terminal_cannot_show(port, tmp_path):
    port("console.log('é ✓')")
    result = run([sys.executable, tmp_path / "a.py"], PYTHONIOENCODING="ascii", PYTHONPATH=str(ROOT))
    assert (result.returncode, result.stdout) == (0, "\\xe9 \\u2713\n")


def test_a_page_reaches_no_script_outside_its_root(port, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "shared.js").write_text("var shared = 1;")
    page = '<script src="../shared.js"></script>'
    status, printed = port(page, name="site/a.html")
    assert status == 1
    assert "give --root a folder that holds both" in printed
    assert port(page, "--root", ".", name="site/a.html")[0] == 0


def test_a_path_above_the_root_stops_at_the_root_as_in_a_browser(port, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "shared.js").write_text("console.log('from the root');")
    assert port('<script src="../../shared.js"></script>', "--root", ".", name="site/a.html")[0] == 0
    assert "from the root" in (tmp_path / "site" / "a.py").read_text()


def test_a_missing_script_is_named(port):
    status, printed = port('<p>\n<script src="settings.js"></script>', name="a.html")
    assert status == 0
    assert re.search(r"a\.html:2\S* there is no script 'settings\.js'", printed)


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        (" " * (MOST_BYTES + 1), f"limited to {MOST_BYTES} bytes"),
        ("x = " + "(" * 50_000 + "1" + ")" * 50_000, f"limited to {MOST_DEPTH} levels"),
        ("x = " + "x + " * 5000 + "x", f"limited to {MOST_DEPTH} levels"),
        ("for (;;)" * 50 + ";", "20 loops"),
    ],
    ids=["size", "brackets", "sum", "loops"],
)
def test_past_a_limit(port, content, rule):
    status, printed = port(content)
    assert status == 1
    assert rule in printed


def test_within_the_limits(port, tmp_path):
    lines = " +\n".join(['"line " + n'] * 2000)
    branches = " else ".join(f"if (n == {number}) n = -{number};" for number in range(400))
    assert (
        port(f"var n = 399, text = {lines};\n{branches}\nconsole.log(text.length, n{' + n' * 400});")[0] == 0
    )
    assert printed_by((tmp_path / "a.py").read_text(), tmp_path) == f"16000 {-399 * 401}\n"


def test_a_page_may_name_its_files_in_the_wrong_case(port, tmp_path):
    (tmp_path / "Lib").mkdir()
    (tmp_path / "Lib" / "Kernel.cl").write_text("text")
    (tmp_path / "Lib" / "Load.js").write_text(
        'var r = new XMLHttpRequest(); r.open("GET", "lib/kernel.CL", false); r.send(); alert(r.responseText);'
    )
    port('<script src="lib/load.js"></script>', name="a.html")
    assert printed_by((tmp_path / "a.py").read_text(), tmp_path) == "text\n"


@pytest.mark.parametrize("start", ["var ", "const ", "", "if (true) var "])
@pytest.mark.parametrize("name", ["webcl", "WebCL", "cl"])
def test_the_library_may_be_required_by_any_name(port, tmp_path, start, name):
    port(f'{start}{name} = require("node-webcl"); console.log({name}.DEVICE_TYPE_GPU);')
    assert printed_by((tmp_path / "a.py").read_text(), tmp_path) == "4\n"
