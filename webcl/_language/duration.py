"""Estimates how long one work-item takes to run some code, in steps of about one arithmetic instruction.

The estimate counts both arms of each branch, and so leans high. It decides how often a kernel looks at its stop
flag and when a proof is worth its cost. No memory guarantee rests on it.
"""

from collections.abc import Callable

from webcl._language import tree
from webcl._language.ctype import Array, Pointer, Record, Vector
from webcl._language.tree import Loop, Statement, Unit

_MEMORY = 20
_FUNCTION = 40
_DIVISION = 10
_IMAGE = 200
#: Of floats. It takes a step or more for each bit by which the operands differ in size.
_REMAINDER = 500
#: An atomic operation that all work-items aim at one word. A GPU has far more of them at work.
_ATOMIC, _GPU_ATOMIC = 100, 2000
_PLAIN_FUNCTIONS = (
    "get_",
    "as_",
    "convert_",
    "min",
    "max",
    "abs",
    "clamp",
    "fabs",
    "fma",
    "fmin",
    "mad",
    "select",
    "wcl_",
)


class Durations:
    """The steps in parts of a unit, given how many `trips` each of its loops makes."""

    def __init__(self, unit: Unit, gpu: bool, trips: Callable[[Loop], float]) -> None:
        self._unit, self._gpu, self._trips = unit, gpu, trips
        self._functions: dict[str, float] = {}

    def of_function(self, name: str) -> float:
        if name not in self._functions:
            # Callees come first in a unit, so this never recurses through a chain of calls.
            for each, function in tree.functions_used_by(self._unit, name).items():
                if each not in self._functions:
                    self._functions[each] = self._of(function.body)
        return self._functions[name]

    def of_trip(self, loop: Loop) -> float:
        return 1 + self._of(tree.children(loop))

    def _of(self, statements: list[Statement]) -> float:
        total, pending = 0.0, list(statements)
        while pending:
            node = pending.pop()
            if type(node) is not Loop:
                total += self._own(node)
                pending += tree.children(node)
            elif trips := self._trips(node):
                total += trips * self.of_trip(node)
        return total

    def _own(self, node: Statement) -> float:
        match node:
            case tree.Binary(operator="/" | "%") if not isinstance(node.right, tree.Constant):
                return _width(node) * _DIVISION
            case tree.Binary() | tree.Unary():
                return _width(node)
            case tree.Load() | tree.Assign():
                return (self._access(node.place) if tree.is_place(node.place) else 0) + _copying(node.type)
            case tree.Initialize() | tree.Clear():
                return _copying(node.variable.type)
            case tree.Call():
                return self.of_function(node.name)
            case tree.Builtin():
                return self._builtin(node)
        return 0

    @staticmethod
    def _access(place: tree.Expression) -> int:
        root = tree.root_of(place)
        if isinstance(root, tree.Name):
            return int(root is not place)
        return _MEMORY if isinstance(root.base.type, Pointer) and root.base.type.space == "global" else 2

    def _builtin(self, node: tree.Builtin) -> float:
        if node.name.startswith("atom"):
            target = node.arguments[0].type
            is_global = isinstance(target, Pointer) and target.space == "global"
            return _GPU_ATOMIC if self._gpu and is_global else _ATOMIC
        if node.name.startswith(("read_image", "write_image")):
            return _IMAGE
        if node.name in ("fmod", "remainder", "remquo"):
            return _width(node) * _REMAINDER
        return _width(node) * (1 if node.name.startswith(_PLAIN_FUNCTIONS) else _FUNCTION)


def _width(node: tree.Expression) -> int:
    return node.type.length if isinstance(node.type, Vector) else 1


def _copying(type: object) -> int:
    return type.size // 4 if isinstance(type, Array | Record) else 0
