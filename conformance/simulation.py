"""Conditions that a machine cannot be relied on to offer: more devices, smaller limits, a failing driver.

These reach below the public API, to change what the driver layer tells the core. All work is still done by
the real device.
"""

from contextlib import contextmanager
from types import SimpleNamespace

from conformance.devices import devices_of, new_root
from webcl import _driver as driver
from webcl._api.devices import device_state


class Simulation:
    """Makes roots that see the device under test several times over, each time with other properties."""

    def __init__(self, api, device_index, monkeypatch):
        self.api = api
        self.facts = device_state(devices_of(new_root(api))[device_index]).facts
        self.monkeypatch = monkeypatch
        self.roots = []
        create_context = driver.create_context
        monkeypatch.setattr(driver, "create_context", lambda devices: create_context(devices[:1]))

    def __call__(self, *changes):
        """Return a root with a device for each dict, which replaces fields of `driver.DeviceFacts`.

        Only the core's checks see the new values. `getInfo` still asks the real device.
        """
        root = new_root(self.api)
        with self.monkeypatch.context() as patch:
            patch.delenv("WEBCL_DEVICE", raising=False)
            patch.setattr(driver, "discover", lambda: [self.facts._replace(**change) for change in changes])
            root.getPlatforms()
        self.roots.append(root)
        return root

    def elsewhere(self):
        """Return the change that puts a device on a platform of its own."""
        return {"platform": SimpleNamespace(get_info=self.facts.platform.get_info)}

    def release(self):
        for root in self.roots:
            root.releaseAll()


class InjectedError(driver.Error):
    def __init__(self, code):
        super().__init__("an injected failure")
        self.status = code

    @property
    def code(self):
        return self.status

    def __str__(self):
        return f"an injected failure with status {self.status}"


def left_to_the_driver(error):
    """Whether a WebCLException only passes on an error of the real driver."""
    return isinstance(error.__cause__, driver.Error) and not isinstance(error.__cause__, InjectedError)


@contextmanager
def driver_replaced(monkeypatch, function, replacement):
    """Put `replacement(real function, *arguments)` in the place of a function of the driver layer."""
    real = getattr(driver, function)
    with monkeypatch.context() as patch:
        patch.setattr(driver, function, lambda *arguments: replacement(real, *arguments))
        yield


def driver_failing(monkeypatch, function, failure):
    """Have a function of the driver layer raise an exception, or the driver's error with a status."""

    def fail(*_):
        raise failure if isinstance(failure, Exception) else InjectedError(failure)

    return driver_replaced(monkeypatch, function, fail)
