"""WEBCL_validation_info."""

import threading

import pytest

import webcl
from conformance.devices import devices_of, new_root
from webcl import _language as language

pytestmark = pytest.mark.section("WEBCL_validation_info")

NAME = "WEBCL_validation_info"
GETTERS = [
    "getValidationStatus",
    "getValidationErrors",
    "getValidationWarnings",
    "getValidationInfo",
    "getValidatedSource",
]
SOURCE = """kernel void k(global int* a) {
#warning take care
    a[INDEX] = 1;
}"""
VALID = "-D INDEX=0"


@pytest.fixture
def program(fresh_device, fresh_context):
    assert fresh_device.enableExtension(NAME)
    return fresh_context.createProgram(SOURCE)


def results(program):
    return [getattr(program, getter)() for getter in GETTERS]


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(name, marks=pytest.mark.rule(f"{NAME}.{name}.not-enabled"))
        for name in ["validate", *GETTERS]
    ],
)
def test_members_need_the_extension(fresh_device, fresh_context, refused, method):
    call = getattr(fresh_context.createProgram("kernel void k(int n) {}"), method)
    with refused():
        call()
    fresh_device.enableExtension(NAME)
    call()


def test_there_are_no_results_at_first(program):
    assert results(program) == [webcl.BUILD_NONE, None, None, None, None]


@pytest.mark.parametrize("method", ["validate", "build"])
def test_results_of_a_valid_program(program, method):
    getattr(program, method)(None, VALID)
    status, errors, warnings, info, source = results(program)
    assert (status, errors) == (0, None)
    assert "take care" in warnings and "kernel k:" in info and "kernel" in source and "INDEX" not in source


@pytest.mark.rule(f"{NAME}.validate.failure")
def test_results_of_an_invalid_program(program, fresh_device, refused):
    program.validate(None, VALID)
    with refused():
        program.validate()
    status, errors, warnings, info, source = results(program)
    assert (status, info, source) == (webcl.BUILD_ERROR, None, None)
    assert ":3:7: error" in errors and "take care" in warnings and "take care" not in errors
    assert program.getBuildInfo(fresh_device, webcl.PROGRAM_BUILD_STATUS) == webcl.BUILD_NONE


@pytest.mark.rule(f"{NAME}.validate.bad-options")
def test_options(program, refused):
    for silence in ("-W", "-w"):
        program.validate(None, f"{VALID} {silence} -cl-opt-disable")
        assert program.getValidationWarnings() is None
    with refused():
        program.validate(None, f"{VALID} -cl-mad-enable")


@pytest.mark.rule(
    *(f"{NAME}.validate.{key}" for key in ("no-devices", "invalid-device-in-list", "foreign-device"))
)
def test_devices(api, program, fresh_device, refused):
    program.validate([fresh_device], VALID)
    with refused(f"{NAME}.validate.no-devices"):
        program.validate([], VALID)
    with refused(f"{NAME}.validate.invalid-device-in-list"):
        program.validate([fresh_device, None], VALID)
    with refused(f"{NAME}.validate.foreign-device"):
        program.validate(devices_of(new_root(api))[:1], VALID)


@pytest.mark.rule(f"{NAME}.validate.in-progress")
def test_callback_form(program, refused, monkeypatch, tmp_path):
    go, done, translate = threading.Event(), threading.Event(), language.translate
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(language, "translate", lambda *arguments: go.wait() and translate(*arguments))
    program.validate(None, None, done.set)
    try:
        with refused():
            program.validate(None, VALID)
    finally:
        go.set()
    assert done.wait(60)
    assert program.getValidationStatus() == webcl.BUILD_ERROR
    program.validate(None, VALID)
