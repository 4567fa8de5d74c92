"""Each method takes the IDL's parameters, under the IDL's names and with its defaults."""

import inspect

import pytest

import spec

# Overloads share one method, with the parameters of the first. The exceptions have tests of their own.
FIRST = {(row.interface, row.name): row for row in reversed(spec.overloads())}
EXCEPTIONS = [("WebCL", "createContext"), ("WebCLKernel", "setArg"), ("WebCLImage", "getInfo")]


def each(rows):
    marked = [
        pytest.param(row, marks=pytest.mark.section(row.section), id=f"{row.interface}.{row.name}")
        for row in rows
    ]
    return pytest.mark.parametrize("row", marked)


def signature(api, interface, method):
    """Return a method's signature without `self`."""
    owner = getattr(api, interface)
    found = inspect.signature(getattr(owner if inspect.isclass(owner) else type(owner), method))
    return found.replace(parameters=list(found.parameters.values())[1:])


@each(row for key, row in FIRST.items() if key not in EXCEPTIONS)
def test_parameters(row, api):
    """The methods have the IDL's parameters in order, which also work as keywords, and its defaults."""
    found = list(signature(api, row.interface, row.name).parameters.values())
    assert [(parameter.name, parameter.kind) for parameter in found] == [
        (parameter.name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for parameter in row.parameters
    ]
    # A parameter that a shorter overload leaves out must have some default, whatever the first one says.
    siblings = [
        other for other in spec.overloads() if (other.interface, other.name) == (row.interface, row.name)
    ]
    fewest = min(sum(not parameter.optional for parameter in other.parameters) for other in siblings)
    if row.name == "enqueueNDRangeKernel":  # the IDL gives the third a default, so Python needs one after it
        fewest = 2
    for position, (parameter, declared) in enumerate(zip(found, row.parameters, strict=True)):
        if declared.optional:
            assert parameter.default == declared.default, parameter.name
        elif position < fewest:
            assert parameter.default is inspect.Parameter.empty, parameter.name


@each(row for row in spec.overloads() if row is not FIRST[row.interface, row.name])
def test_overload(row, api):
    """Each further overload can be called with and without its optional arguments."""
    found = signature(api, row.interface, row.name)
    for given in (row.parameters, [parameter for parameter in row.parameters if not parameter.optional]):
        assert len(found.bind(*given).args) == len(given)


@pytest.mark.section("3.1")
def test_keywords_of_createContext(api, root, device):
    """createContext takes the parameters of each overload as keywords."""
    values = {
        "platform": device.getInfo(api.DEVICE_PLATFORM),
        "deviceType": api.DEVICE_TYPE_DEFAULT,
        "device": device,
        "devices": [device],
    }
    for row in spec.overloads():
        if (row.name, row.section) == ("createContext", "3.1"):
            context = root.createContext(
                **{parameter.name: values[parameter.name] for parameter in row.parameters}
            )
            assert isinstance(context, api.WebCLContext)
    assert "gl" in signature(api, "WebCL", "createContext").parameters


@pytest.mark.section("3.9")
def test_parameters_of_setArg(api):
    """setArg takes an index and a value."""
    assert list(signature(api, "WebCLKernel", "setArg").parameters) == ["index", "value"]


@pytest.mark.section("3.6.2")
def test_both_forms_of_getInfo(api, things):
    """An image's getInfo gives its descriptor, or with a name what any memory object gives."""
    image = things.image(5, 3, channelType=api.FLOAT)
    assert image.getInfo() == api.WebCLImageDescriptor(api.RGBA, api.FLOAT, 5, 3, 5 * 16)
    assert image.getInfo(name=api.MEM_TYPE) == api.MEM_OBJECT_IMAGE2D
