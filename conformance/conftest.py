"""Fixtures, marks and options of the conformance suite.

A test that uses `device`, directly or through another fixture, runs once for each device. `api` is
`webcl.strict`; under operation/ and validation/ each test runs again with `webcl`, which must take the cases
that relaxed.py declares, and no others.

Say what a test is about, so that the report can place it:

    pytestmark = pytest.mark.section("3.5")  # a key of spec/sections.json, or an extension's name

    @pytest.mark.rule("createProgram.empty-source")  # ids from spec/rules.json
    def test_source_is_required(context, refused):
        context.createProgram(" ")  # the control, just inside the boundary
        with refused():  # expects the table's error; name the rule if the test has several
            context.createProgram("")

A test fails if one of its rules never passed through `refused`. The suite fails if a rule has neither a
test nor a reason in unprovoked.py. `rules.each_method` marks the cases of a parametrized test. Skip inside
a test or a fixture, never on import, or the module's rules will seem to have no tests.

`root`, `device` and `context` are shared and must be left as they were found. A test that enables an
extension, or calls `releaseAll`, takes `fresh_root`, `fresh_device` or `fresh_context`.
"""

from functools import cache, partial
from pathlib import Path

import pytest

import spec
import webcl
import webcl.strict
from conformance.devices import device_names, devices_of, new_root
from conformance.report import Report, describe
from conformance.report.khronos import Tally
from conformance.rules import Refusals, rule_ids
from conformance.simulation import Simulation, driver_failing
from conformance.things import Things
from webcl._kernels import tiers

#: The folders whose tests run on both entry points.
ON_BOTH = {Path(__file__).parent / name for name in ("operation", "validation")}
COLLECTED = pytest.StashKey[list]()


def pytest_addoption(parser):
    group = parser.getgroup("WebCL conformance")
    group.addoption("--report", type=Path, metavar="DIR", help="write report.json and report.html to DIR")
    group.addoption(
        "--khronos", type=Path, metavar="DIR", help="also run the Khronos suite checked out in DIR"
    )


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "rule(*ids): the exception rules in spec/rules.json that a test breaks"
    )
    config.addinivalue_line("markers", "section(id): the section or extension that a test is about")
    folder, checkout = config.getoption("report", None), config.getoption("khronos", None)
    if checkout and not (checkout / "conformance/00_test_list.txt").is_file():
        raise pytest.UsageError(
            f"--khronos needs a checkout of KhronosGroup/WebCL-conformance, got {checkout}"
        )
    khronos = Tally()
    config.pluginmanager.register(khronos)
    wanted = folder or config.pluginmanager.has_plugin("conformance.command")
    # With pytest-xdist, only the main process reports.
    if wanted and not (hasattr(config, "workerinput") or config.option.collectonly or config.option.help):
        config.pluginmanager.register(Report(folder, khronos))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart():
    try:
        names = device_names()
    except webcl.WebCLException as error:  # such as a WEBCL_DEVICE that fits no device
        pytest.exit(error.message, pytest.ExitCode.USAGE_ERROR)
    if not names:
        pytest.exit("There is no OpenCL device to test. `webcl info` says what to install.")


def pytest_generate_tests(metafunc):
    if "device_index" in metafunc.fixturenames:
        indices = range(len(device_names()))
        metafunc.parametrize("device_index", indices, ids=[f"device{i}" for i in indices], scope="session")
    if "api" in metafunc.fixturenames and metafunc.definition.path.parent in ON_BOTH:
        metafunc.parametrize(
            "api", [webcl.strict, webcl], ids=["strict", "webcl"], indirect=True, scope="session"
        )


def pytest_report_header():
    return [f"device{index}: {name}" for index, name in enumerate(device_names())]


def pytest_itemcollected(item):
    unknown = [rule_id for rule_id in rule_ids(item) if rule_id not in spec.rules()]
    unknown += [mark.args[0] for mark in item.iter_markers("section") if mark.args[0] not in spec.sections()]
    if unknown:
        raise pytest.UsageError(f"{item.nodeid} is marked with {unknown}, which spec/ does not have")
    item.extra_keyword_matches.update(rule_ids(item))  # so that -k finds a test by its rule
    item.user_properties.append(("conformance", describe(item)))
    item.config.stash.setdefault(COLLECTED, []).append(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    refusals = getattr(item, "funcargs", {}).get("refused") or Refusals(item)
    if refusals.unseen:
        pytest.fail(f"the test is marked with {sorted(refusals.unseen)}, but never used refused() for that")
    return result


@pytest.fixture
def refused(request, api):
    """`with refused():` expects the error of the rule that the test is marked with."""
    return Refusals(request.node, lenient=api is webcl)


@pytest.fixture(scope="session")
def collected(pytestconfig):
    """Every test of the suite that was found, including those that -k or -m left out."""
    return pytestconfig.stash[COLLECTED]


@pytest.fixture(scope="session")
def api(request):
    """The module under test."""
    return getattr(request, "param", webcl.strict)


@pytest.fixture(autouse=True)
def both_tiers(request, monkeypatch):
    """Launches as short as ours keep every guard. So on one entry point, each is proved and gets its own variant."""
    if "api" in request.fixturenames and request.getfixturevalue("api") is webcl:
        monkeypatch.setattr(tiers, "PRICE", 0)


@pytest.fixture(scope="session")
def root(api, device_index):
    """A `WebCL` object on which no extension is ever enabled."""
    root = new_root(api)
    yield root
    root.releaseAll()


@pytest.fixture(scope="session")
def device(root, device_index):
    return devices_of(root)[device_index]


@pytest.fixture(scope="session")
def context(root, device):
    return root.createContext(device)


@pytest.fixture
def queue(context):
    """An in-order queue for this test alone."""
    with context.createCommandQueue() as queue:
        yield queue


@pytest.fixture(scope="session")
def build(context):
    """`build(source, options)` gives a program in `context`, built once a run. Leave it as it is."""

    @cache
    def build(source, options=None):
        program = context.createProgram(source)
        program.build(None, options)
        return program

    return build


@pytest.fixture
def things(context, queue, build):
    """Makes valid objects and valid calls."""
    return Things(context, queue, build)


@pytest.fixture
def profiled(context, device, build):
    """The same, on a queue that records times."""
    if not device.getInfo(webcl.DEVICE_QUEUE_PROPERTIES) & webcl.QUEUE_PROFILING_ENABLE:
        pytest.skip("the device has no profiling")
    with context.createCommandQueue(device, webcl.QUEUE_PROFILING_ENABLE) as queue:
        yield Things(context, queue, build)


@pytest.fixture
def simulate(api, device_index, monkeypatch):
    """`simulate({}, {"available": False})` gives a root with two devices, of which one is not available."""
    simulation = Simulation(api, device_index, monkeypatch)
    yield simulation
    simulation.release()


@pytest.fixture
def inject(monkeypatch):
    """`with inject("copy_buffer", webcl.OUT_OF_RESOURCES):` has a function of webcl._driver fail so."""
    return partial(driver_failing, monkeypatch)


@pytest.fixture
def fresh_root(api, device_index):
    """A `WebCL` object for this test alone."""
    root = new_root(api)
    yield root
    root.releaseAll()


@pytest.fixture
def fresh_device(fresh_root, device_index):
    return devices_of(fresh_root)[device_index]


@pytest.fixture
def fresh_context(fresh_root, fresh_device):
    return fresh_root.createContext(fresh_device)
