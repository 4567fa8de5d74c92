"""Names, types and helper functions of the written program. Only those that it uses are declared.

Every pointer is written as a structure of a base address, a size and an offset in bytes. Arithmetic
changes only the offset, so a pointer may leave its buffer and return, and its bounds follow it through
casts, calls and assignments.
"""

import math

from webcl._language import ctype
from webcl._language.ctype import Array, Field, Opaque, Pointer, Record, Scalar, Space, Type, Vector
from webcl._language.program import REPORT_SLOT_WORDS, REPORT_SLOTS
from webcl._language.tree import RESERVED_PREFIX

_INLINE = "static inline __attribute__((always_inline))"
# Up to this size a variable is zeroed by one assignment, which lets the driver keep it in registers.
_SMALL_BYTES = 256

_POINTER = """typedef struct {{ {space} uchar *base; ulong size, offset; }} wcl_{space};
{inline} wcl_{space} wcl_{space}_at({space} uchar *base, ulong size, ulong offset) {{
  wcl_{space} p; p.base = base; p.size = size; p.offset = offset; return p;
}}
{inline} wcl_{space} wcl_{space}_move(wcl_{space} p, ulong bytes) {{ p.offset += bytes; return p; }}
{inline} ulong wcl_{space}_number(wcl_{space} p) {{ return (ulong)(size_t)p.base + p.offset; }}"""

# The word is a vector because compilers assume that a vector may alias any type.
_CLEAR_LOCAL = """{inline} void wcl_clear_{word}(local {word} *start, ulong size) {{
  uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  uint words = size / sizeof({word});
  for (uint i = item; i < words; i += items) start[i] = ({word})(0);
  for (uint i = words * sizeof({word}) + item; i < size; i += items) ((local uchar *)start)[i] = 0;
}}"""

# PoCL crashes unless each use of a declared sampler stays a constant, and its optimizer merges like calls
# at the ends of two branches into one. It does not move them past a volatile store to a variable of their own.
# (Empty assembly would do as much, but makes PoCL 5 abort.)
_APART = """#ifdef POCL_DEVICE_ADDRESS_BITS
#define wcl_apart(type, value) ({ type wcl_kept = value; volatile int wcl_fence = 0; wcl_kept; })
#else
#define wcl_apart(type, value) (value)
#endif"""

_HELPERS = {
    "wcl_fits": f"""{_INLINE} int wcl_fits(ulong offset, ulong width, ulong size) {{
  return offset < (size >= width ? size - width + 1 : 0);
}}""",
    "wcl_near": f"""{_INLINE} long wcl_near(long index, long limit) {{
  return index > limit ? limit : index < -limit ? -limit : index;
}}""",
    "wcl_clear": f"""{_INLINE} void wcl_clear(private uchar *start, uint size) {{
  for (uint i = 0; i < size; i++) start[i] = 0;
}}""",
    "wcl_inside": f"""{_INLINE} int wcl_inside(int2 at, int width, int height) {{
  return ((uint)at.x < (uint)width) & ((uint)at.y < (uint)height);
}}""",
}

# Without the hint, a CPU's compiler lays a loop out as if its checks failed half the time.
LIKELY = """#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif"""

# The caller supplies the ids because PoCL inlines whatever asks for them, and then takes minutes to build.
FAULT = f"""#define wcl_fault(tag, index) \\
  (wcl_record(wcl_report, tag, index, get_global_id(0), get_global_id(1), get_global_id(2)), 0)
__attribute__((noinline)) void wcl_record(global uint *report, uint tag, long index, uint x, uint y, uint z) {{
  for (uint probe = 0; probe < {REPORT_SLOTS}; probe++) {{
    volatile global uint *slot = report + (tag + probe) % {REPORT_SLOTS} * {REPORT_SLOT_WORDS};
    uint owner = slot[0];
    if (owner == 0 && (owner = atomic_cmpxchg(slot, 0u, tag)) == 0) {{
      slot[1] = x; slot[2] = y; slot[3] = z;
      *(volatile global long *)(slot + 4) = index;
      break;
    }}
    if (owner == tag) break;
  }}
}}
"""


def unsigned(type: Scalar) -> Scalar:
    """The unsigned type of the same size."""
    return next(other for other in ctype.NUMBERS if other.kind == "unsigned" and other.size == type.size)


def member_name(field: Field) -> str:
    return f"{RESERVED_PREFIX}{field.number}_{field.name}"


def literal(type: Scalar, value: int | float) -> str:
    """A constant of exactly this type."""
    if type.kind == "float":
        if math.isfinite(value):
            text = repr(float(value)) + ("" if type == ctype.DOUBLE else "f")
            if type != ctype.HALF:
                return f"({text})" if text[0] == "-" else text
        else:
            # A driver's NAN and INFINITY may not be constant expressions.
            text = f"({0.0 if math.isnan(value) else math.copysign(1, value)}f / 0.0f)"
        return f"({type.name}){text}"
    if type.size < 4:
        return f"({'uchar' if type == ctype.BOOL else type.name}){value}"
    suffix = ("u" if type.kind == "unsigned" else "") + ("l" if type.size == 8 else "")
    if value >= 0:
        return f"{value}{suffix}"
    return f"({value + 1}{suffix} - 1)" if value == type.limits[0] else f"({value}{suffix})"


def _is_natural(record: Record) -> bool:
    """Whether a record is laid out as it would be with no attributes."""
    end, alignment = 0, max(field.type.alignment for field in record.fields)
    for field in record.fields:
        if field.offset != (0 if record.union else end + -end % field.type.alignment):
            return False
        end = max(end, field.offset + field.type.size)
    return (record.alignment, record.size) == (alignment, end + -end % alignment)


class Support:
    """Collects the declarations that come before the user's functions, each after those it needs."""

    def __init__(self) -> None:
        self.declarations: dict[str, str] = {}
        self._names: dict[object, str] = {}
        self._count = 0

    def fresh(self, hint: str) -> str:
        """A name that nothing else has, neither in the program nor among the driver's macros."""
        self._count += 1
        return f"{RESERVED_PREFIX}{hint.partition('.')[0][:40]}_{self._count}"

    def name(self, thing: object, hint: str) -> str:
        """The one name of a variable, function or type."""
        if thing not in self._names:
            self._names[thing] = self.fresh(hint)
        return self._names[thing]

    def helper(self, name: str) -> str:
        self.declarations.setdefault(name, _HELPERS[name])
        return name

    def pointer(self, space: Space) -> str:
        """The type of pointers into an address space, which is also the prefix of their functions."""
        name = f"wcl_{space}"
        if name not in self.declarations:
            self.declarations[name] = _POINTER.format(space=space, inline=_INLINE)
        return name

    def type(self, type: Type) -> str:
        """One word for a type. A `bool` is a `uchar`, since no bit pattern of that is undefined."""
        if isinstance(type, Scalar | Vector):
            return "uchar" if type.name == "bool" else type.name
        if isinstance(type, Pointer):
            return self.pointer(type.space)
        if isinstance(type, Opaque):
            return type.name if type.access == "none" else f"{type.access} {type.name}"
        if not type.size:
            return "void"
        name = self.name(type, "array" if isinstance(type, Array) else type.name)
        if name not in self.declarations:
            if isinstance(type, Array):
                self.declarations[name] = f"typedef {self.type(type.element)} {name}[{type.length}];"
            else:
                self.declarations[name] = f"typedef {self._record(type)} {name};"
        return name

    def raw_pointer(self, type: Pointer) -> str:
        """The driver's own type for a pointer."""
        return f"{'volatile ' * type.volatile}{type.space} {self.type(type.target)} *"

    def size(self, type: Type) -> str:
        """A type's size as written. One that holds pointers is larger than the user sees it."""
        return f"sizeof({self.type(type)})" if ctype.is_sealed(type) else str(type.size)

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

    def zero(self, type: Type) -> str:
        """The zero of a number, vector or pointer."""
        if isinstance(type, Pointer):
            return f"{self.pointer(type.space)}_at(0, 0, 0)"
        return literal(type, 0) if isinstance(type, Scalar) else f"(({self.type(type)})(0))"

    def clear(self, variable: str, type: Type) -> str:
        """Zero every byte of a private variable: `= {0}` may skip padding and the rest of a union."""
        if type.size > _SMALL_BYTES:
            return f"{self.helper('wcl_clear')}((private uchar *)&{variable}, sizeof {variable})"
        size = self.size(type)
        name = self.name(("bytes", size), "bytes")
        self.declarations.setdefault(name, f"typedef struct {{ uchar all[{size}]; }} {name};")
        return f"(*(private {name} *)&{variable} = ({name}){{{{0}}}})"

    def clear_local(self, start: str, size: str, alignment: int) -> str:
        """A statement in which a work-group shares the zeroing of some local memory."""
        word = {1: "uchar", 2: "uchar2", 4: "uchar4", 8: "uint2"}.get(alignment, "uint4")
        self.declarations.setdefault(f"wcl_clear_{word}", _CLEAR_LOCAL.format(word=word, inline=_INLINE))
        return f"wcl_clear_{word}((local {word} *){start}, {size});"

    def sampler(self, flags: str) -> str:
        name = self.name(flags, "sampler")
        self.declarations.setdefault(name, f"constant sampler_t {name} = {flags};")
        return name

    def kept_apart(self, call: str, result: Type) -> str:
        """A call that names a declared sampler, in a form that is never merged with another."""
        self.declarations.setdefault("wcl_apart", _APART)
        if result == ctype.VOID:
            return f"({call}, (void)wcl_apart(int, 0))"
        return f"wcl_apart({self.type(result)}, {call})"

    def without_nan(self, type: Scalar | Vector) -> str:
        """A function that replaces NaN by zero. PoCL's saturated conversions leave NaN undefined."""
        name, word = f"wcl_without_nan_{type.name}", type.name
        chosen = f"select(({word})(0), x, x == x)" if isinstance(type, Vector) else f"x == x ? x : ({word})0"
        self.declarations.setdefault(name, f"{_INLINE} {word} {name}({word} x) {{ return {chosen}; }}")
        return name

    def within(self, type: Scalar | Vector, integer: Scalar) -> str:
        """A function that moves a float, NaN included, into the range of an integer type."""
        name, word = f"wcl_{type.name}_within_{integer.name}", type.name
        lane = type.element if isinstance(type, Vector) else type
        digits, largest = {2: (11, 65504), 4: (24, 1 << 64), 8: (53, 1 << 64)}[lane.size]
        low, high = max(integer.limits[0], -largest), min(integer.limits[1], largest)
        inexact = max(high.bit_length() - digits, 0)
        least, most = (f"({word})({literal(lane, bound)})" for bound in (low, high >> inexact << inexact))
        body = f"x = x > {least} ? x : {least}; return x < {most} ? x : {most};"
        self.declarations.setdefault(name, f"{_INLINE} {word} {name}({word} x) {{ {body} }}")
        return name

    def distance(self, type: Scalar | Vector) -> str:
        """A function that gives `abs_diff` of signed integers, with no arithmetic that can overflow."""
        name, word = f"wcl_distance_{type.name}", type.name
        body = f"u{word} x = as_u{word}(a), y = as_u{word}(b); return a < b ? y - x : x - y;"
        self.declarations.setdefault(name, f"{_INLINE} u{word} {name}({word} a, {word} b) {{ {body} }}")
        return name

    def divider(self, operator: str, type: Scalar | Vector) -> str:
        """A function that divides, or takes the remainder, and cannot trap."""
        name = f"wcl_{'divide' if operator == '/' else 'remainder'}_{type.name}"
        lane = type.element if isinstance(type, Vector) else type
        word = type.name
        unsafe = f"(b == ({word})(0))"
        if lane.kind == "signed":
            unsafe += f" | ((a == ({word})({literal(lane, lane.limits[0])})) & (b == ({word})(-1)))"
        divisor = f"select(b, ({word})(1), {unsafe})" if isinstance(type, Vector) else f"({unsafe} ? 1 : b)"
        body = f"return a {operator} {divisor};"
        self.declarations.setdefault(name, f"{_INLINE} {word} {name}({word} a, {word} b) {{ {body} }}")
        return name
