"""Calls of the small functions, written in OpenCL C, that several passes use."""

from webcl._language.ctype import INT, UINT, ULONG, VOID, Pointer, Scalar, Type, Vector
from webcl._language.passes.nodes import binary, cast, raw_address, size_of
from webcl._language.tree import Builtin, Clear, Constant, Expression, Helper, Name, Symbol, Variable

INLINE = "static inline __attribute__((always_inline))"
BOTH_FENCES = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"

# Up to this size a variable is zeroed by one assignment, which lets the driver keep it in registers.
_SMALL_BYTES = 256


def call(type: Type, heading: str, body: str, *arguments: Expression) -> Expression:
    """A call of the function with this heading, such as `int wcl_f(int x)`. Its name stands for its body."""
    name = heading.partition("(")[0].rpartition(" ")[2]
    return Helper(type, name, list(arguments), f"{INLINE} {heading} {{\n  {body}\n}}")


def name_of(type: Type) -> str:
    """The name of a scalar or vector type."""
    assert isinstance(type, Scalar | Vector)
    return type.name


def clear(variable: Variable, size: int | None = None) -> Expression:
    """Zero every byte of a private variable, or the first `size`. `= {0}` may skip padding and a union's rest."""
    if size is None and variable.type.size <= _SMALL_BYTES:
        return Clear(VOID, variable)
    return call(
        VOID,
        "void wcl_clear(private uchar *start, uint size)",
        "for (uint i = 0; i < size; i++) start[i] = 0;",
        raw_address(Name(variable.type, variable), "private"),
        cast(UINT, size_of(variable.type) if size is None else Constant(ULONG, size)),
    )


def pointer_at(type: Pointer, base: Expression, size: Expression) -> Expression:
    """A pointer to the start of an object of `size` bytes. `base` is the driver's own pointer to them."""
    kind = f"wcl_{type.space}"
    heading = f"{kind} {kind}_at({type.space} uchar *base, ulong size)"
    return call(type, heading, f"{kind} p; p.base = base; p.size = size; p.offset = 0; return p;", base, size)


def unknown_zero(number: int = 0) -> Expression:
    """It is the same for a whole launch, but an optimiser cannot tell what it is, or that two `number`s agree."""
    return cast(INT, binary(Builtin(UINT, "get_work_dim", []), "/", 4 + number))


def barrier(fences: str = "CLK_LOCAL_MEM_FENCE") -> Expression:
    return Builtin(VOID, "barrier", [Symbol(UINT, fences)])
