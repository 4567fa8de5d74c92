"""Each older form works through `webcl`, and is answered by `webcl.strict` as its row says."""

import builtins
import warnings

import pytest

import spec
import webcl
import webcl.strict
from spec import generate
from tests.dialects.forms import CASES, contexts, events, kernels, memory, programs  # noqa: F401 (they fill CASES)
from webcl._dialects import table

FORMS = {row.id: row for row in table.FORMS.rows}
NAMES = {name: row for row in FORMS.values() for name in row.names}
INTERFACES = [row["name"] for row in spec.load("interfaces")]

each_case = pytest.mark.parametrize(("form_id", "case"), CASES, ids=[case.__name__ for _, case in CASES])


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_each_form_has_a_case():
    assert len(FORMS) == len(table.FORMS.rows)
    assert {form_id for form_id, _ in CASES} == set(FORMS)


@each_case
def test_result(form_id, case, rig):
    case(rig)


@each_case
def test_strict(form_id, case, strict_rig):
    answer = FORMS[form_id].strict
    if answer == "accepted":
        case(strict_rig)
        return
    kind = UserWarning if answer == "warning" else getattr(builtins, answer, webcl.WebCLException)
    with warnings.catch_warnings(action="error", category=UserWarning), pytest.raises(kind) as caught:
        case(strict_rig)
    assert kind is not webcl.WebCLException or caught.value.name == answer
    assert FORMS[form_id].standard in str(caught.value)


def test_the_table_has_every_older_name():
    constants = {name for group in generate.older_constant_groups() for name in group["constants"]}
    for interface in INTERFACES:
        older, standard = getattr(webcl, interface), getattr(webcl.strict, interface)
        owners = [interface] if interface == "WebCL" else [kind.__name__ for kind in older.__mro__]
        listed = {name.partition(".")[2] for name in NAMES if name.partition(".")[0] in owners}
        assert public(older) - public(standard) == listed | (constants if interface == "WebCL" else set())
    on_module = {name for name in NAMES if "." not in name} | public(webcl.WebCL) - public(webcl.strict)
    submodules = {"clu", "constants", "js", "ports", "strict"}
    assert public(webcl) - public(webcl.strict) - submodules == on_module
    assert set(webcl.__all__) == public(webcl) - submodules - {"size", "type", "types"}


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("WebCLImageDescriptor")])
def test_strict_answers_each_older_name(name):
    interface, _, member = name.rpartition(".")
    owner = getattr(webcl.strict, interface) if interface else webcl.strict
    with pytest.raises(AttributeError) as caught:
        getattr(object.__new__(owner) if isinstance(owner, type) else owner, member)
    assert NAMES[name].standard in str(caught.value)


def test_each_prefixed_constant_has_the_plain_one_s_value():
    prefixed = [name for name in webcl.__all__ if name.startswith("CL_")]
    assert "CL_INVALID_VALUE" in prefixed
    for name in prefixed:
        assert getattr(webcl, name) == getattr(webcl.WebCL, name) == getattr(webcl, name.removeprefix("CL_"))


@pytest.mark.parametrize("api", [webcl, webcl.strict])
def test_a_misspelt_name_is_only_missing(api):
    for owner in (api, api.WebCL):
        with pytest.raises(AttributeError, match=r"'CL_MEM_READ_WRIRE'$"):
            _ = owner.CL_MEM_READ_WRIRE


def test_a_mistake_in_1_0_gets_no_hint(strict_rig):
    kernel = strict_rig.kernel("place", strict_rig.buffer([0]))
    for call, arguments in [
        (strict_rig.queue.enqueueNDRangeKernel, (kernel, 4, None, [1])),
        (strict_rig.program.createKernel("echo_int").setArg, (1, webcl.Float32Array(1))),
        (strict_rig.context.createBuffer, (3, 4)),
        (strict_rig.root.createContext, ([],)),
    ]:
        with pytest.raises(webcl.WebCLException) as caught:
            call(*arguments)
        assert "before WebCL 1.0" not in caught.value.message


def test_a_call_in_1_0_returns_no_event(rig):
    buffer, event = rig.buffer([0]), webcl.WebCLEvent()
    assert rig.queue.enqueueWriteBuffer(buffer, True, 0, 4, b"abcd", [], event) is None
    assert rig.queue.enqueueCopyBuffer(buffer, rig.buffer([0]), 0, 0, 4, [event]) is None
    assert rig.queue.enqueueNDRangeKernel(rig.kernel("place", buffer), 1, None, [1], None, [event]) is None
