"""The library has every name of the IDL, and no public name that the tables lack."""

import dataclasses

import pytest

import spec
import webcl
import webcl.constants
import webcl.strict

INTERFACES = {row["name"]: row for row in spec.load("interfaces")}
DICTIONARIES = {row["name"]: row for row in spec.load("dictionaries")}
DECLARED = {name for row in spec.load("departures") for name in row.get("names", [])}


def each(table):
    return [pytest.param(name, marks=pytest.mark.section(row["section"])) for name, row in table.items()]


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def members(interface):
    """Return the names that the tables give an interface, with those it inherits."""
    row = INTERFACES[interface]
    names = {method["name"] for method in row["methods"]}
    names |= {name.partition(".")[2] for name in DECLARED if name.startswith(f"{interface}.")}
    if row.get("singleton"):
        names |= set(spec.constants())
    return names | (members(row["inherits"]) if "inherits" in row else set())


@pytest.mark.section("3.1")
@pytest.mark.parametrize("name", spec.constants())
def test_constant(name):
    """Each constant has its value, on both modules, on their WebCL objects and in webcl.constants."""
    for holder in (webcl, webcl.WebCL, webcl.strict, webcl.strict.WebCL, webcl.constants):
        value = getattr(holder, name)
        assert (type(value), value) == (int, spec.constants()[name])


@pytest.mark.parametrize("interface", each(INTERFACES))
def test_members(interface, api, things):
    """The interface has exactly the members that the tables give it."""
    instances = [api.WebCL] if interface == "WebCL" else things.instances(interface)
    for instance in instances:
        assert interface == "WebCL" or isinstance(instance, getattr(api, interface))
        assert public(instance) == members(interface if instance is api.WebCL else type(instance).__name__)


@pytest.mark.parametrize(
    "interface", each({name: row for name, row in INTERFACES.items() if "inherits" in row})
)
def test_inheritance(interface, api):
    """The class derives from its parent in the IDL."""
    assert issubclass(getattr(api, interface), getattr(api, INTERFACES[interface]["inherits"]))


@pytest.mark.section("3.1")
def test_module(api):
    """The module has the interfaces, the members of WebCL and the declared departures, and nothing else."""
    plain = {name for name in DECLARED if "." not in name}
    expected = {*INTERFACES, *DICTIONARIES, "WebCLException"} | members("WebCL") | plain
    assert set(api.__all__) == expected
    assert public(api) == expected


@pytest.mark.section("3.1")
def test_module_functions(api):
    """The module's functions are the methods of its WebCL object."""
    for method in INTERFACES["WebCL"]["methods"]:
        assert getattr(api, method["name"]) == getattr(api.WebCL, method["name"])


@pytest.mark.parametrize("dictionary", each(DICTIONARIES))
def test_dictionary(dictionary, api):
    """The dictionary is a dataclass with the IDL's members and defaults."""
    declared = [spec.parameter(member) for member in DICTIONARIES[dictionary]["members"]]
    fields = dataclasses.fields(getattr(api, dictionary))
    assert [field.name for field in fields] == [member.name for member in declared]
    for field, member in zip(fields, declared, strict=True):
        assert member.default is None or field.default == member.default


@pytest.mark.section("2.2")
def test_exception(api, context):
    """A WebCLException has a name and a message, and shows both."""
    with pytest.raises(api.WebCLException) as caught:
        context.createProgram("")
    error = caught.value
    extra = {name.partition(".")[2] for name in DECLARED if name.startswith("WebCLException.")}
    assert public(error) - public(Exception()) == {"name", "message"} | extra
    assert error.name in str(error)
    assert error.message in str(error)


@pytest.mark.section("6")
def test_objects_take_new_attributes(things):
    """Programs can hang attributes of their own on any object."""
    for interface in set(INTERFACES) - {"WebCL"}:
        for instance in things.instances(interface):
            instance.name = interface
            assert instance.name == interface
            del instance.name
