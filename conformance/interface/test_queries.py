"""Each info query gives a value of the right type, within what the specification requires."""

import functools
import operator

import pytest

import spec

RANGES = {
    "CLint": range(-(2**31), 2**31),
    "CLuint": range(2**32),
    "CLenum": range(2**32),
    "CLulong": range(2**64),
}
QUERIES = [
    pytest.param(group, query, marks=pytest.mark.section(group["section"]), id=query["name"])
    for group in spec.load("queries")
    for query in group["queries"]
]


def has_type(value, kind, api):
    if kind.endswith("?"):
        return value is None or has_type(value, kind[:-1], api)
    if kind.startswith("sequence<"):
        inner = kind.removeprefix("sequence<").removesuffix(">")
        elements_fit = all(has_type(element, inner, api) for element in value)
        return isinstance(value, list) and value.length == len(value) and elements_fit
    if kind in RANGES:
        return type(value) is int and value in RANGES[kind]
    if kind in ("DOMString", "CLboolean"):
        return type(value) is (str if kind == "DOMString" else bool)
    return isinstance(value, getattr(api, kind))


def bits(names):
    return functools.reduce(operator.or_, (spec.constants()[name] for name in names), 0)


def check_value(value, query, ask):
    if "startsWith" in query:
        assert value.startswith(query["startsWith"])
    if "minimum" in query:
        assert (min(value) if isinstance(value, list) else value) >= query["minimum"]
    if "minimumLength" in query:
        assert len(value) >= query["minimumLength"]
    if "oneOf" in query:
        assert value in [spec.constants().get(allowed, allowed) for allowed in query["oneOf"]]
    if "someOf" in query:
        assert value & bits(query["someOf"])
    if "someOf" in query or "anyOf" in query:
        assert value & ~bits(query.get("someOf", []) + query.get("anyOf", [])) == 0


@pytest.mark.parametrize(("group", "query"), QUERIES)
def test_query(group, query, api, profiled):
    """Each info query gives the type and the value that are required."""
    instances = profiled.instances(group["interface"])
    for thing in instances[:1] if group["method"] == "getProfilingInfo" else instances:

        def ask(name, thing=thing):
            return profiled.query(thing, group["method"], spec.constants()[name])

        value = ask(query["name"])
        assert has_type(value, query["type"], api), f"{value!r} is no {query['type']}"
        check_value(value, query, ask)


@pytest.mark.section("4")
def test_supported_extensions(fresh_root, fresh_device, api):
    """An extension is listed if, and only if, it can be enabled; what a platform lists, its devices do."""
    holders = [fresh_root, fresh_device.getInfo(api.DEVICE_PLATFORM), fresh_device]
    listed = [holder.getSupportedExtensions() for holder in holders]
    assert all(has_type(names, "sequence<DOMString>", api) for names in listed)
    assert set(listed[0]) <= set(listed[1]) <= set(listed[2])
    for holder, names in zip(holders, listed, strict=True):
        for name in {*names, *(row["name"] for row in spec.load("extensions")), "KHR_no_such_thing"}:
            assert holder.enableExtension(name) is (name in names)


@pytest.mark.section("3.4")
@pytest.mark.parametrize("flags", ["MEM_READ_WRITE", "MEM_READ_ONLY", "MEM_WRITE_ONLY"])
def test_supported_image_formats(flags, api, context):
    """The ten required RGBA formats are listed, as descriptors with no size."""
    formats = context.getSupportedImageFormats(spec.constants()[flags])
    assert has_type(formats, "sequence<WebCLImageDescriptor>", api)
    assert {(row.width, row.height, row.rowPitch) for row in formats} == {(0, 0, 0)}
    integers = [f"{sign}_INT{size}" for sign in ("SIGNED", "UNSIGNED") for size in (8, 16, 32)]
    required = {
        spec.constants()[name] for name in [*integers, "UNORM_INT8", "UNORM_INT16", "HALF_FLOAT", "FLOAT"]
    }
    assert required <= {row.channelType for row in formats if row.channelOrder == api.RGBA}
