"""Writes a whole program, and describes its kernels."""

import re
from dataclasses import dataclass
from itertools import accumulate

from webcl._language import limits
from webcl._language.ctype import VOID, Array, Opaque, Pointer, Record
from webcl._language.program import Kernel, Parameter, Program, choice, fill
from webcl._language.proof.divergence import untrusted_conditions
from webcl._language.proof.outline import Outline
from webcl._language.proof.termination import always_ends
from webcl._language.reader.environment import CORE_EXTENSIONS, FP16, FP64
from webcl._language.reader.scope import Violation
from webcl._language.target import Target
from webcl._language.tree import Builtin, Call, Constant, Expression, Function, Loop, Unit, Variable, walk
from webcl._language.writer import pocl7
from webcl._language.writer.frame import Frame, Setting, stored_size
from webcl._language.writer.functions import FunctionWriter
from webcl._language.writer.support import FAULT, LIKELY, Support

_BRACKETS = re.compile(r"[][(){}]")


@dataclass
class _Footprint:
    """Private bytes of a function with its callees.

    What has an address may get space of its own at each place where a call is inlined. Other variables
    are values, of which only those of one chain of calls are alive at a time.
    """

    memory: int
    values: int


def write_program(unit: Unit, target: Target, strict_rounding: bool) -> Program:
    """The program for a unit that has passed the rules, in which callees come before their callers."""
    support = Support()
    waiting = _with_barriers(unit)
    opaque = _splitting(unit) if waiting and not target.gpu else set()
    setting = Setting(
        support, unit.alignment, target.gpu, opaque, set() if target.gpu else _endless(unit, waiting)
    )
    file_scope = FunctionWriter(setting, Function("", VOID, [], 1, 1))
    constants = [file_scope.definition(constant) for constant in unit.constants]
    texts, kernels = [], {}
    footprints: dict[str, _Footprint] = {}
    for name, function in unit.functions.items():
        writer = FunctionWriter(setting, function)
        if target.pocl7 and function.kernel and (name in waiting or _has_local_memory(function)):
            writer.frame.entry += pocl7.OTHER_BARRIER_METHOD
        texts.append(writer.write())
        _check_brackets(function, fill(texts[-1], frozenset(), report=True))
        footprints[name] = _footprint(writer.frame, footprints)
        if function.kernel:
            kernels[name] = _describe(function, footprints[name])
    extensions = [*CORE_EXTENSIONS, *sorted(target.extensions & {FP64, FP16})]
    lines = [f"#pragma OPENCL EXTENSION {name} : enable" for name in extensions]
    lines += ["#pragma OPENCL FP_CONTRACT OFF"] * strict_rounding
    lines.append("#define wcl_likely(condition) (condition)" if target.gpu else LIKELY)
    lines += [pocl7.WORK_ITEM_FUNCTIONS] * target.pocl7
    lines += [*support.declarations.values(), *constants, choice(None, "", "", FAULT), *texts]
    return Program(kernels, "", unit, "\n".join(lines), target.little_endian)


def _with_barriers(unit: Unit) -> set[str]:
    """The functions that call `barrier`, directly or not."""
    found: set[str] = set()
    for name, function in unit.functions.items():
        if any(
            (isinstance(node, Builtin) and node.name == "barrier")
            or (isinstance(node, Call) and node.name in found)
            for node in walk(function.body)
        ):
            found.add(name)
    return found


def _has_local_memory(kernel: Function) -> bool:
    """Whether the written kernel starts by zeroing some, and so with a barrier."""
    pointers = [parameter.type for parameter in kernel.parameters if isinstance(parameter.type, Pointer)]
    return "local" in [pointer.space for pointer in pointers] + [each.space for each in kernel.variables]


def _splitting(unit: Unit) -> set[Expression]:
    """The conditions that can send only part of a group to a barrier.

    A CPU's driver then takes the other items along, after its optimiser has dropped the checks that the
    condition seemed to imply.
    """
    # One caller of every kernel, so that a function that many of them share is looked at once.
    everything = Function("", VOID, [], 1, 1)
    for name, function in unit.functions.items():
        if function.kernel:
            everything.body.append(Call(VOID, name, [Constant(each.type, 0) for each in function.parameters]))
    return untrusted_conditions(Outline(unit, everything))


def _endless(unit: Unit, waiting: set[str]) -> set[Loop]:
    """The loops of kernels with barriers, of which an optimiser could make a copy that has no exit.

    It does so for the case that a guard fails, where a read gives zero for ever. The barriers after such a
    copy no longer lie on every path. A CPU's driver then takes the branch before them for one that the whole
    group follows alike. A loop that holds a barrier is never copied.
    """
    found: set[Loop] = set()
    for name, kernel in unit.functions.items():
        if kernel.kernel and (name in waiting or _has_local_memory(kernel)):
            outline = Outline(unit, kernel)
            nodes = [node for node, _ in outline.nodes]
            meeting = outline.containing(n for n in nodes if isinstance(n, Builtin) and n.name == "barrier")
            found.update(n for n in nodes if isinstance(n, Loop) and n not in meeting and not always_ends(n))
    return found


def _check_brackets(function: Function, text: str) -> None:
    steps = (1 if bracket in "([{" else -1 for bracket in _BRACKETS.findall(text))
    if max(accumulate(steps)) > limits.MAX_WRITTEN_BRACKETS:
        message = f"'{function.name}' is nested too deeply for a driver once guarded; use more variables"
        raise Violation(message, function.line, function.column)


def _footprint(frame: Frame, known: dict[str, _Footprint]) -> _Footprint:
    function = frame.function
    callees = [known[node.name] for node in walk(function.body) if isinstance(node, Call)]
    total = _Footprint(
        frame.temporary_bytes + sum(callee.memory for callee in callees),
        max((callee.values for callee in callees), default=0),
    )
    if isinstance(function.result, Record):
        total.memory += stored_size(function.result)
    for variable in (*function.parameters, *function.variables):
        if variable.space != "private":
            continue
        if variable.addressed or isinstance(variable.type, Array | Record):
            total.memory += stored_size(variable.type) + max(frame.alignment, variable.type.alignment) - 1
        else:
            total.values += stored_size(variable.type)
    return total


def _describe(function: Function, footprint: _Footprint) -> Kernel:
    local_bytes = sum(variable.type.size for variable in function.variables if variable.space == "local")
    parameters = tuple(map(_parameter, function.parameters))
    private_bytes = footprint.memory + footprint.values
    return Kernel(function.name, parameters, function.required_group_size, private_bytes, local_bytes)


def _parameter(variable: Variable) -> Parameter:
    declared = variable.type
    type = declared.target if isinstance(declared, Pointer) else declared
    while isinstance(type, Array):
        type = type.element
    assert not isinstance(type, Pointer)
    address = declared.space if isinstance(declared, Pointer) else "private"
    access = type.access if isinstance(type, Opaque) else "none"
    return Parameter(variable.name, type.name, address, access, isinstance(declared, Pointer))
