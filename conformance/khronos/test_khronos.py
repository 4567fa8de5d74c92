"""Each page of the Khronos suite, on each device. A page must run to its end, and fail only as is known."""

import json
from pathlib import Path

import pytest

import webcl.strict
from conformance.devices import devices_of, new_root
from conformance.khronos.runner import pages_of, run_page
from webcl._bridge import HostError, chromium
from webcl._bridge.server import serving

KNOWN = json.loads(Path(__file__).with_name("known_failures.json").read_text(encoding="utf-8"))


def pytest_generate_tests(metafunc):
    checkout = metafunc.config.getoption("khronos")
    if checkout is None:
        reason = "needs --khronos DIR, a checkout of KhronosGroup/WebCL-conformance"
        metafunc.parametrize("page", [pytest.param("suite", marks=pytest.mark.skip(reason=reason))])
    else:
        metafunc.parametrize("page", pages_of(checkout))


@pytest.fixture(scope="module")
def host(pytestconfig):
    try:
        program = chromium.find_chromium()
    except HostError as error:
        pytest.fail(str(error), pytrace=False)
    with (
        serving(pytestconfig.getoption("khronos"), strict=True) as server,
        chromium.launched(program) as browser,
    ):
        yield browser, server


def reason_for(page, failure):
    rows = (row for row in KNOWN if page.endswith(tuple(row["pages"])))
    return next((row["reason"] for row in rows if failure.endswith(tuple(row["endings"]))), None)


def test_khronos_page(host, page, device_index, record_property):
    """The Khronos conformance suite."""
    root = new_root(webcl.strict)
    device = devices_of(root)[device_index]
    platform = device.getInfo(webcl.DEVICE_PLATFORM)
    part = page.split("/")[1] if page.startswith("extension/") else "core"
    if part.startswith("WEBCL_html") and part not in device.getSupportedExtensions():
        pytest.skip(f"the device has no {part}")
    choice = {"platform": root.getPlatforms().index(platform), "device": platform.getDevices().index(device)}

    outcome = run_page(*host, page, choice)

    failures = [{"text": text, "reason": reason_for(page, text)} for text in outcome.failures]
    record_property("khronos", {"page": page, "part": part, "passed": outcome.passed, "failures": failures})
    assert [failure["text"] for failure in failures if not failure["reason"]] == []
    assert outcome.finished, "the page did not run to its end"
