"""The names in the written program, and the declarations that they need. Only what is used is declared.

No name of the user's but a kernel's is written as it stands, so none can clash with a macro of the driver's.
"""

from webcl._language.ctype import Array, Field, Opaque, Pointer, RawPointer, Record, Scalar, Type, Vector
from webcl._language.tree import RESERVED_PREFIX, Landing, Variable


def member_name(field: Field) -> str:
    return f"{RESERVED_PREFIX}{field.number}_{field.name}"


def _is_natural(record: Record) -> bool:
    """Whether a record is laid out as it would be with no attributes."""
    end, alignment = 0, max(field.type.alignment for field in record.fields)
    for field in record.fields:
        if field.offset != (0 if record.union else end + -end % field.type.alignment):
            return False
        end = max(end, field.offset + field.type.size)
    return (record.alignment, record.size) == (alignment, end + -end % alignment)


class Names:
    """`declarations` collects what comes before the user's functions, each after those it needs."""

    def __init__(self, numbers_objects: bool = False) -> None:
        self._numbers_objects = numbers_objects
        self.declarations: dict[str, str] = {}
        self._names: dict[object, str] = {}

    def _name(self, thing: object, hint: str) -> str:
        if thing not in self._names:
            self._names[thing] = f"{RESERVED_PREFIX}{hint.partition('.')[0][:40]}_{len(self._names) + 1}"
        return self._names[thing]

    def variable(self, variable: Variable) -> str:
        return self._name(variable, variable.name)

    def function(self, name: str) -> str:
        return self._name(("function", name), name)

    def label(self, landing: Landing) -> str:
        return self._name(landing, "end")

    def sampler(self, flags: str) -> str:
        name = self._name(flags, "sampler")
        self.declarations.setdefault(name, f"constant sampler_t {name} = {flags};")
        return name

    def bytes_of(self, type: Type) -> str:
        """A structure of as many bytes as a type has."""
        name = self._name(("bytes", type), "bytes")
        self.declarations.setdefault(
            name, f"typedef struct {{ uchar all[sizeof({self.type(type)})]; }} {name};"
        )
        return name

    def type(self, type: Type) -> str:
        """A type as it stands before a variable. A `bool` is a `uchar`, of which no bit pattern is undefined."""
        if isinstance(type, Scalar | Vector):
            return "uchar" if type.name == "bool" else type.name
        if isinstance(type, RawPointer):
            return f"{'volatile ' * type.volatile}{type.space} {self.type(type.target)}*"
        if isinstance(type, Opaque):
            return type.name if type.access == "none" else f"{type.access} {type.name}"
        if not type.size:
            return "void"
        if isinstance(type, Pointer):
            name = f"{RESERVED_PREFIX}{type.space}"
        else:
            name = self._name(type, "array" if isinstance(type, Array) else type.name)
        if name not in self.declarations:
            self.declarations[name] = self._typedef(type, name)
        return name

    def _typedef(self, type: Pointer | Array | Record, name: str) -> str:
        if isinstance(type, Pointer):
            number = " uint object;" * (self._numbers_objects and type.space != "private")
            return f"typedef struct {{ {type.space} uchar *base; ulong size, offset;{number} }} {name};"
        if isinstance(type, Array):
            return f"typedef {self.type(type.element)} {name}[{type.length}];"
        return f"typedef {self._record(type)} {name};"

    def _record(self, record: Record) -> str:
        """Spell a record; an unusual layout is pinned with explicit padding."""
        pinned = not record.sealed and not _is_natural(record)
        members, end = [], 0
        for field in record.fields:
            if pinned and field.offset > end:
                members.append(f"uchar wcl_gap_{end}[{field.offset - end}];")
            members.append(f"{'volatile ' * field.volatile}{self.type(field.type)} {member_name(field)};")
            end = field.offset + field.type.size
        layout = f" __attribute__((packed, aligned({record.alignment})))" if pinned else ""
        return f"{'union' if record.union else 'struct'}{layout} {{ {' '.join(members)} }}"
