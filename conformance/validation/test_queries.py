"""Each info method answers its own queries, and no others."""

import pytest

import spec
import webcl
from conformance.rules import methods_with

# Queries of OpenCL 1.1 that WebCL leaves out: reference counts, host pointers, binaries and the like.
LEFT_OUT = [
    0x101A,
    0x1080,
    0x1082,
    0x1092,
    0x1103,
    0x1104,
    0x1105,
    0x1150,
    0x1160,
    0x1165,
    0x1166,
    0x1192,
    0x11D2,
]


def names_of(*groups):
    return {spec.constants()[query["name"]] for group in groups for query in group["queries"]}


def case(prefix):
    """Return the interface and method that a rule's id begins with, and the queries they answer."""
    [rules] = [group for group in spec.load("rules")["groups"] if group["id"] == prefix]
    owner = rules["interface"], prefix.rpartition(".")[2]
    groups = [group for group in spec.load("queries") if (group["interface"], group["method"]) == owner]
    return pytest.param(
        *owner, names_of(*groups), marks=pytest.mark.rule(f"{prefix}.unknown-name"), id=prefix
    )


@pytest.mark.parametrize(
    ("interface", "method", "known"), [case(name) for name in methods_with("unknown-name")]
)
def test_name_of_no_query(interface, method, known, profiled, refused):
    thing = profiled.instances(interface)[0]
    for name in known:
        profiled.query(thing, method, name)
    others = {*names_of(*spec.load("queries")), *LEFT_OUT, min(known) - 1, max(known) + 1}
    for name in [*(others - known), 0, -1, 2**32 + min(known), None, "NAME"]:
        older = interface == "WebCLDevice" and name == webcl.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE
        with refused(unless="device-queries" if older else None):
            profiled.query(thing, method, name)
