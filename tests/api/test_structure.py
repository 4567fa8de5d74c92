"""The shape of the package: shallow classes, real signatures, a quiet import, and the drivers kept to one layer."""

import ast
import inspect
import io
import re
import tokenize

import pytest

from tests.api.objects import instances, methods_of
from tests.processes import ROOT, output_of

SOURCES = {path.relative_to(ROOT): path.read_text("utf-8") for path in sorted(ROOT.glob("webcl/**/*.py"))}
ABOVE_THE_DRIVER = {path: text for path, text in SOURCES.items() if "_driver" not in path.parts}
VENDORS = re.compile(r"(?<![a-z])(nvidia|cuda|pocl|intel|amd|mesa|rusticl|apple)(?![a-z])", re.IGNORECASE)


def test_no_class_has_more_than_five_of_ours_in_its_mro(rig):
    for thing in instances(rig).values():
        ours = [kind for kind in type(thing).__mro__ if kind.__module__.startswith("webcl.")]
        assert 2 <= len(ours) <= 5, ours


def test_each_method_names_its_parameters_and_has_a_docstring(rig):
    for thing in instances(rig).values():
        for method in methods_of(thing).values():
            kinds = [each.kind for each in inspect.signature(method).parameters.values()]
            assert inspect.Parameter.VAR_KEYWORD not in kinds, method
            assert inspect.Parameter.VAR_POSITIONAL not in kinds[:3], method
            assert inspect.getdoc(method), method


def test_few_signatures_have_any():
    def has_any(function):
        parameters = [node.annotation for node in ast.walk(function.args) if isinstance(node, ast.arg)]
        return any(
            re.search(r"\bAny\b", ast.unparse(each)) for each in [*parameters, function.returns] if each
        )

    # `webcl.js` takes and gives JavaScript's values, which may be anything.
    typed = [text for path, text in SOURCES.items() if path.parts[1] != "js"]
    nodes = [node for text in typed for node in ast.walk(ast.parse(text))]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    assert sum(map(has_any, functions)) < 0.05 * len(functions)


def test_no_file_turns_type_checks_off():
    assert [
        path for path, text in SOURCES.items() if re.search(r"^# (mypy:|type: ignore)", text, re.MULTILINE)
    ] == []


def test_only_the_driver_layer_names_a_vendor():
    """Comments and docstrings may say whose fault a piece of code is there for."""

    def code(text):
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        return " ".join(token.string for token in tokens if not token.string.startswith(("#", '"""')))

    assert VENDORS.search(" ".join(code(SOURCES[path]) for path in SOURCES.keys() - ABOVE_THE_DRIVER.keys()))
    found = {path: VENDORS.findall(code(text)) for path, text in ABOVE_THE_DRIVER.items()}
    assert {path: names for path, names in found.items() if names} == {}


def test_only_the_driver_layer_calls_pyopencl():
    """import-linter keeps its module from the other layers. This keeps them from the members of its objects."""
    members = r"get_\w*info|set_args?|int_ptr|command_execution_status|set_callback|get_sub_region"
    found = {
        path: re.findall(rf"(?<!driver)\.(?:{members})\b", text) for path, text in ABOVE_THE_DRIVER.items()
    }
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize("module", ["webcl", "webcl.strict"])
def test_import_changes_neither_the_disk_nor_the_environment(module, tmp_path):
    """pyopencl's own import comes first, since what that does is not ours."""
    program = f"""
        import os, pathlib, pyopencl
        def world():
            return dict(os.environ), sorted(pathlib.Path.home().rglob("*"))
        before = world()
        import {module}
        assert world() == before
        print(len(before[1]))
    """
    folders = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(tmp_path))
    assert output_of(program, XDG_CACHE_HOME=None, **folders) == "0"
