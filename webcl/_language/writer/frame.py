"""The declarations at the top of one written function."""

from dataclasses import dataclass

from webcl._language import ctype
from webcl._language.ctype import Array, Record, Type
from webcl._language.tree import Expression, Function, Loop, Variable
from webcl._language.writer.support import Support

# A written pointer takes 24 bytes, where the user's took as few as 4.
_POINTER_GROWTH = 6


def stored_size(type: Type) -> int:
    """At least as many bytes as a variable of this type takes in the written program."""
    if isinstance(type, ctype.Pointer):
        return 24
    return type.size * (_POINTER_GROWTH if ctype.is_sealed(type) else 1)


@dataclass(frozen=True)
class Setting:
    """What all the functions of a program are written with.

    `opaque` holds the conditions from which the driver's optimiser must learn nothing, and `endless` the
    loops that need an exit which it cannot remove.
    """

    support: Support
    alignment: int
    gpu: bool
    opaque: set[Expression]
    endless: set[Loop]


class Frame:
    """Temporaries and other values that the body asks for as it is written."""

    def __init__(self, setting: Setting, function: Function) -> None:
        self.setting = setting
        self.support = setting.support
        self.function = function
        self.alignment = setting.alignment
        self.declarations: list[str] = []
        self.entry: list[str] = []
        self.temporary_bytes = 0
        self._made: dict[object, str] = {}

    def name(self, variable: Variable) -> str:
        return self.support.name(variable, variable.name)

    def argument(self, parameter: Variable) -> str:
        """A parameter as it was passed, where its variable is a copy."""
        return f"{self.name(parameter)}_argument"

    def buffer_size(self, parameter: Variable) -> str:
        """The hidden argument of a kernel's pointer."""
        return f"{self.name(parameter)}_size"

    def temporary(self, type: Type, volatile: bool = False) -> str:
        """A variable for one use, which is always assigned before it is read."""
        name = self.support.fresh("t")
        self.declarations.append(f"{'volatile ' * volatile}{self.support.type(type)} {name};")
        if isinstance(type, Array | Record):
            self.temporary_bytes += stored_size(type)
        return name

    def zero(self, type: Type) -> str:
        """The zero of any type that a value can have."""
        if not isinstance(type, Record):
            return self.support.zero(type)
        if type not in self._made:
            self._made[type] = self.temporary(type)
            self.entry.append(f"{self.support.clear(self._made[type], type)};")
        return self._made[type]

    def invariant(self, type: str, value: str) -> str:
        """A value that depends only on the kernel's arguments, computed once."""
        if value not in self._made:
            self._made[value] = self.support.fresh("count")
            self.declarations.append(f"const {type} {self._made[value]} = {value};")
        return self._made[value]
