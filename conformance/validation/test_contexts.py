"""The rules for finding devices and making contexts."""

import pytest

from conformance.devices import devices_of, new_root
from webcl import constants as cl

rule = pytest.mark.rule

KINDS = {cl.DEVICE_TYPE_CPU, cl.DEVICE_TYPE_GPU, cl.DEVICE_TYPE_ACCELERATOR}
NO_TYPES = [0, -1, 0x10, 0x1234, cl.DEVICE_TYPE_CPU | cl.DEVICE_TYPE_GPU, 2**32 + cl.DEVICE_TYPE_DEFAULT]


def kinds_among(devices):
    return {kind for kind in KINDS for device in devices if device.getInfo(cl.DEVICE_TYPE) & kind}


def absent(present):
    if present == KINDS:
        pytest.skip("needs a type of device to be absent")
    return KINDS - present


@rule("getDevices.bad-type")
def test_devices_of_no_type(platform, refused):
    for kind in (cl.DEVICE_TYPE_DEFAULT, cl.DEVICE_TYPE_ALL):
        assert platform.getDevices(kind)
    for kind in NO_TYPES:
        with refused():
            platform.getDevices(kind)


@rule("getDevices.type-not-on-platform", "createContext.type-not-on-platform")
def test_type_that_a_platform_lacks(root, platform, refused):
    present = kinds_among(platform.getDevices())
    for kind in present:
        assert kind in kinds_among(platform.getDevices(kind))
        root.createContext(platform, kind)
    for kind in absent(present):
        with refused("getDevices.type-not-on-platform"):
            platform.getDevices(kind)
        with refused("createContext.type-not-on-platform"):
            root.createContext(platform, kind)


@rule("createContext.type-not-found")
def test_type_that_all_platforms_lack(root, refused):
    present = kinds_among(devices_of(root))
    for kind in present:
        assert kind in kinds_among(root.createContext(kind).getInfo(cl.CONTEXT_DEVICES))
    for kind in absent(present):
        with refused() as caught:
            root.createContext(kind)
        assert ("WEBCL_CPU_AS_GPU" in caught.value.message) == (kind == cl.DEVICE_TYPE_GPU)


@pytest.mark.section("3.1")
def test_device_picked_by_the_environment(api, device, monkeypatch):
    """WEBCL_DEVICE shows one device alone, and is DEVICE_NOT_FOUND if it fits none."""
    name = device.getInfo(cl.DEVICE_NAME)
    monkeypatch.setenv("WEBCL_DEVICE", name)
    [shown] = devices_of(new_root(api))
    assert name.lower() in shown.getInfo(cl.DEVICE_NAME).lower()
    monkeypatch.setenv("WEBCL_DEVICE", f"no {name}")
    with pytest.raises(api.WebCLException, match=r"^DEVICE_NOT_FOUND"):
        new_root(api).getPlatforms()


@rule("createContext.bad-type")
def test_context_of_no_type(root, platform, refused):
    root.createContext(cl.DEVICE_TYPE_DEFAULT)
    root.createContext(platform, cl.DEVICE_TYPE_ALL)
    for kind in [*NO_TYPES, cl.DEVICE_TYPE_ALL]:  # "all" needs a platform
        with refused(unless="context-any-type" if kind == cl.DEVICE_TYPE_ALL else None):
            root.createContext(kind)
    for kind in NO_TYPES:
        with refused():
            root.createContext(platform, kind)


@rule("createContext.in-callback")
def test_context_in_a_callback(root, platform, device, in_callback, refused):
    for arguments in ([], [platform], [device], [[device]]):
        root.createContext(*arguments)
        with refused(unless="blocking-in-callback"):
            in_callback(lambda arguments=arguments: root.createContext(*arguments))


@rule("createContext.invalid-platform")
def test_context_on_no_platform(root, platform, device, context, refused):
    root.createContext(platform, cl.DEVICE_TYPE_DEFAULT)
    root.createContext(platform=platform)
    with refused():
        root.createContext(context, cl.DEVICE_TYPE_DEFAULT)
    with refused():
        root.createContext(platform=device)


@rule("createContext.invalid-device")
def test_context_on_no_device(root, platform, device, refused):
    root.createContext(device=device)
    with refused():
        root.createContext(device=platform)


@rule("createContext.no-devices")
def test_context_on_an_empty_list(root, device, refused):
    root.createContext([device])
    with refused():
        root.createContext([])


@rule("createContext.invalid-device-in-list")
def test_context_on_a_list_with_no_device_in_it(root, platform, device, refused):
    root.createContext([device])
    for devices in ([None], [platform], [device, None]):
        with refused():
            root.createContext(devices)


@rule("KHR_gl_sharing.getGLContext.not-enabled")
def test_extension_reaches_an_earlier_context(fresh_device, fresh_context, refused):
    with refused():
        fresh_context.getGLContext()
    if not fresh_device.enableExtension("KHR_gl_sharing"):
        pytest.skip("the device has no KHR_gl_sharing")
    assert fresh_context.getGLContext() is None
