"""`webcl check`."""

import sys

import pytest

from tests.processes import run
from webcl._cli import main


@pytest.fixture
def check(tmp_path, capsys):
    def check(content, *options):
        path = tmp_path / "k.cl"
        path.write_bytes(content)
        status = main(["check", *options, str(path)])
        return status, capsys.readouterr().out.replace(str(path), "k.cl")

    return check


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_a_valid_file_as_people_save_it(check, encoding):
    source = "// café\r\nkernel void k(global int* a) { a[0] = 1; }\r\n"
    assert check(source.encode(encoding)) == (0, "k.cl: valid WebCL C; kernels: k\n")


def test_an_error_shows_its_place_and_line(check):
    status, printed = check(b"kernel void k(global int* a) {\n  goto end;\n  end: a[0] = 1;\n}\n")
    assert status == 1
    assert printed.startswith("k.cl:2:3: error:") and "  goto end;\n  ^" in printed


def test_definitions_and_extensions(check):
    source = b"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nkernel void k(global double* a) { a[0] = N; }"
    assert check(source, "-D", "N=1 + 2", "--enable", "KHR_fp64")[0] == 0
    assert check(source, "-D", "N=1")[0] == 1
    assert check(source, "--enable", "KHR_fp64")[0] == 1


def test_a_missing_file(tmp_path, capsys):
    assert main(["check", str(tmp_path / "none.cl")]) == 1
    assert "cannot read" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(check, encoding):
    status, printed = check("// A kernel.\nkernel void k(global int* a) { a[0] = 1; }".encode(encoding))
    assert (status, printed.startswith("k.cl:1:1: error: this text is UTF-16")) == (1, True)


def test_output_that_is_not_utf_8(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int* a) { a[0] = x; } // π", encoding="utf-8")
    result = run([sys.executable, "-m", "webcl", "check", tmp_path / "k.cl"], PYTHONIOENCODING="cp1252")
    assert (result.stderr, "// \\u03c0" in result.stdout) == ("", True)
