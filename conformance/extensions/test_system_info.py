"""WEBCL_system_info: the driver's own answers."""

import pytest

import spec
from webcl import constants as cl
from webcl.strict import WebCLException

NAME = "WEBCL_system_info"
UNMASKED = [name for name in spec.constants() if name.startswith("UNMASKED_")]

pytestmark = pytest.mark.section(NAME)


def test_constants():
    """Each UNMASKED constant has the value of the query that it unmasks."""
    pairs = [(name, name.removeprefix("UNMASKED_")) for name in UNMASKED]
    pairs = [(name, plain) for name, plain in pairs if hasattr(cl, plain)]
    assert len(pairs) >= len(UNMASKED) - 2
    assert all(getattr(cl, name) == getattr(cl, plain) for name, plain in pairs)


def test_device(fresh_device):
    """A device gives WebCL's profile, versions and extensions until the extension is enabled, then OpenCL's."""
    ask = fresh_device.getInfo
    queries = (cl.UNMASKED_DEVICE_PROFILE, cl.UNMASKED_DEVICE_VERSION, cl.UNMASKED_DEVICE_OPENCL_C_VERSION)
    assert all(ask(query).upper().startswith("WEBCL") for query in queries)
    assert NAME in ask(cl.UNMASKED_DEVICE_EXTENSIONS).split()
    assert fresh_device.enableExtension(NAME)
    profile, version, language = map(ask, queries)
    assert profile in ("FULL_PROFILE", "EMBEDDED_PROFILE")
    assert version.startswith("OpenCL ")
    assert language.startswith("OpenCL C ")
    assert all(name.startswith("cl") for name in ask(cl.UNMASKED_DEVICE_EXTENSIONS).split())
    assert NAME in fresh_device.getSupportedExtensions()


def test_platform(fresh_device):
    """So does a platform, for which it has to be enabled on every device."""
    platform = fresh_device.getInfo(cl.DEVICE_PLATFORM)
    assert platform.getInfo(cl.UNMASKED_PLATFORM_VERSION).startswith("WebCL 1.0")
    assert platform.enableExtension(NAME)
    assert platform.getInfo(cl.UNMASKED_PLATFORM_VERSION).startswith("OpenCL ")
    assert platform.getInfo(cl.UNMASKED_PLATFORM_PROFILE) in ("FULL_PROFILE", "EMBEDDED_PROFILE")
    assert NAME not in platform.getInfo(cl.UNMASKED_PLATFORM_EXTENSIONS)


def test_one_device_of_several(simulate):
    """Enabling it on one device unmasks neither the others nor their platform."""
    [platform] = simulate({}, {}).getPlatforms()
    first, second = platform.getDevices()
    first.enableExtension(NAME)
    assert second.getInfo(cl.DEVICE_VERSION).startswith("WebCL")
    assert platform.getInfo(cl.PLATFORM_VERSION).startswith("WebCL")


def test_every_query_has_an_answer(fresh_device):
    """Each UNMASKED query can be asked once the extension is enabled, and others still cannot."""
    platform = fresh_device.getInfo(cl.DEVICE_PLATFORM)
    platform.enableExtension(NAME)
    for name in UNMASKED:
        owner = platform if name.startswith("UNMASKED_PLATFORM") else fresh_device
        answer = owner.getInfo(getattr(cl, name))
        assert answer is platform or isinstance(answer, int | str | list), name
    for owner in (platform, fresh_device):
        with pytest.raises(WebCLException, match=r"^INVALID_VALUE"):
            owner.getInfo(cl.MEM_SIZE)


@pytest.mark.parametrize(("precision", "extension"), [("DOUBLE", "KHR_fp64"), ("HALF", "KHR_fp16")])
def test_precisions(precision, extension, fresh_device):
    """It tells what the device can do with double and half, whether or not those are enabled."""
    query = getattr(cl, f"UNMASKED_DEVICE_{precision}_FP_CONFIG")
    with pytest.raises(WebCLException, match=r"^INVALID_VALUE"):
        fresh_device.getInfo(query)
    fresh_device.enableExtension(NAME)
    assert bool(fresh_device.getInfo(query)) == (extension in fresh_device.getSupportedExtensions())
