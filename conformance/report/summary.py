"""Turns the outcomes of single tests into the report that schema.json describes."""

import platform
from collections import Counter, defaultdict
from datetime import UTC, datetime

import spec
import webcl.strict
from conformance.devices import devices_of, new_root
from conformance.unprovoked import UNPROVOKED
from webcl import constants

OUTCOMES = ("failed", "passed", "skipped", "not run")


def summarize(tests, command, problems):
    """Return the whole report. Each list of results has an entry for each device."""
    devices = [about(device) for device in devices_of(new_root(webcl.strict))]
    rows = rule_rows(tests, len(devices)) + check_rows(tests, len(devices))
    for index, device in enumerate(devices):
        device["tests"] = counts(on_device(tests, index))
        device["verdict"], device["reason"] = verdict(device["tests"], problems)
        device["rules"] = dict(Counter(row["results"][index]["result"] for _, row in rows if "error" in row))
    sections = [
        {"id": key, "title": title, "rows": [row for section, row in rows if section == key]}
        for key, title in (spec.sections() | {None: "Other tests"}).items()
    ]
    return {
        "format": 2,
        "command": command,
        "problems": problems,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "webcl": webcl.__version__,
        "python": platform.python_version(),
        "system": platform.platform(),
        "devices": devices,
        "sections": [section for section in sections if section["rows"]],
    }


def verdict(tally, problems):
    """Return whether a device conforms, and why in a sentence or two."""
    total, reasons = sum(tally.values()), [*problems]
    if tally["not run"]:
        cause = "did not run" if problems else "were not selected"
        reasons.insert(0, f"{tally['not run']:,} of the suite's {total:,} tests {cause}.")
    if tally["failed"]:
        return "fails", " ".join([f"Tests that failed: {tally['failed']:,}.", *reasons])
    if reasons:
        return "partial", " ".join([*reasons, "None that ran failed."])
    return (
        "conforms",
        f"Of {total:,} tests, {tally['passed']:,} passed and the rest were skipped for a stated reason.",
    )


def about(device):
    """Return what identifies a device to a reader."""
    return {
        "name": device.getInfo(constants.DEVICE_NAME),
        "platform": device.getInfo(constants.DEVICE_PLATFORM).getInfo(constants.PLATFORM_NAME),
        "driver": device.getInfo(constants.DRIVER_VERSION),
        "extensions": list(device.getSupportedExtensions()),
    }


def rule_rows(tests, device_count):
    """Return (section, row) for every exception rule, whether or not its tests ran."""
    rows = []
    for rule in spec.rules().values():
        own = [test for test in tests if rule.id in test["rules"]]
        results = [result(on_device(own, index), UNPROVOKED.get(rule.id)) for index in range(device_count)]
        rows.append(
            (rule.section, {"id": rule.id, "text": rule.when, "error": rule.error, "results": results})
        )
    return rows


def check_rows(tests, device_count):
    """Return (section, row) for every other test function, with all its cases in one row."""
    checks = defaultdict(list)
    for test in tests:
        if not test["rules"]:
            checks[test["section"], test["check"]].append(test)
    rows = []
    for (section, check), own in sorted(checks.items(), key=lambda entry: entry[0][1]):
        results = [result(on_device(own, index)) for index in range(device_count)]
        rows.append((section, {"id": check, "text": own[0]["title"], "results": results}))
    return rows


def on_device(tests, index):
    """Return the tests that speak for a device, among them those that need none."""
    return [test for test in tests if test["device"] in (index, None)]


def counts(tests):
    return {outcome: sum(test["outcome"] == outcome for test in tests) for outcome in OUTCOMES}


def outcome_of(tally):
    """One failure fails a row, and it is skipped only if all its tests were."""
    ran = next((outcome for outcome in ("failed", "passed", "skipped") if tally[outcome]), "not run")
    return "partial" if tally["not run"] and ran in ("passed", "skipped") else ran


def result(tests, exemption=None):
    """Return one row's result on one device."""
    tally = counts(tests)
    if exemption:
        return {"result": "unprovoked", "tests": tally, "notes": [exemption]}
    return {
        "result": outcome_of(tally),
        "tests": tally,
        "notes": sorted({test["note"] for test in tests if test["note"]}),
    }
