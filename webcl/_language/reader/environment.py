"""What a program finds already defined: macros, type names and constants (OpenCL 1.1, 6.1 and 6.9 to 6.11)."""

import math
from collections.abc import Sequence

from webcl._language.ctype import DOUBLE, HALF, NUMBERS, VECTOR_LENGTHS, Scalar, Vector
from webcl._language.target import Target

FP64, FP16 = "cl_khr_fp64", "cl_khr_fp16"
# Part of OpenCL 1.1 itself, though programs still ask for them by pragma.
CORE_EXTENSIONS = (
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
)

# These values serve the parse alone. The names are written back, and the driver gives its own values.
ADDRESS_MODES = {
    "CLK_ADDRESS_CLAMP_TO_EDGE": 2,
    "CLK_ADDRESS_CLAMP": 4,
    "CLK_ADDRESS_REPEAT": 6,
    "CLK_ADDRESS_MIRRORED_REPEAT": 8,
}
COORDINATE_MODES = {"CLK_NORMALIZED_COORDS_FALSE": 0, "CLK_NORMALIZED_COORDS_TRUE": 1}
FILTER_MODES = {"CLK_FILTER_NEAREST": 0x10, "CLK_FILTER_LINEAR": 0x20}
_ORDERS = "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx"
_CHANNELS = """SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010
    SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT"""
_DRIVER_INTEGERS = {
    **ADDRESS_MODES,
    **COORDINATE_MODES,
    **FILTER_MODES,
    "CLK_LOCAL_MEM_FENCE": 1,
    "CLK_GLOBAL_MEM_FENCE": 2,
    "FP_ILOGB0": -(2**31) + 1,
    "FP_ILOGBNAN": 2**31 - 1,
    **{f"CLK_{name}": value for value, name in enumerate(_ORDERS.split(), 0x10B0)},
    **{f"CLK_{name}": value for value, name in enumerate(_CHANNELS.split(), 0x10D0)},
}
_DRIVER_FLOATS = {"INFINITY": "1.0f / 0.0f", "HUGE_VALF": "1.0f / 0.0f", "NAN": '__builtin_nanf("")'}

_MATHEMATICAL = {
    "M_E": math.e,
    "M_LOG2E": math.log2(math.e),
    "M_LOG10E": math.log10(math.e),
    "M_LN2": math.log(2),
    "M_LN10": math.log(10),
    "M_PI": math.pi,
    "M_PI_2": math.pi / 2,
    "M_PI_4": math.pi / 4,
    "M_1_PI": 1 / math.pi,
    "M_2_PI": 2 / math.pi,
    "M_2_SQRTPI": 2 / math.sqrt(math.pi),
    "M_SQRT2": math.sqrt(2),
    "M_SQRT1_2": math.sqrt(0.5),
}
_FIXED = {
    "__OPENCL_VERSION__": "110",
    "__OPENCL_C_VERSION__": "110",
    "CL_VERSION_1_0": "100",
    "CL_VERSION_1_1": "110",
    "CL_VERSION_1_2": "120",
    "__IMAGE_SUPPORT__": "1",
    "__kernel_exec(X, T)": "__kernel",
    "kernel_exec(X, T)": "__kernel",
    "NULL": "0",
    "MAXFLOAT": "FLT_MAX",
    "CHAR_BIT": "8",
    "CHAR_MAX": "127",
    "CHAR_MIN": "(-128)",
    "SCHAR_MAX": "127",
    "SCHAR_MIN": "(-128)",
    "UCHAR_MAX": "255",
    "SHRT_MAX": "32767",
    "SHRT_MIN": "(-32768)",
    "USHRT_MAX": "65535",
    "INT_MAX": "2147483647",
    "INT_MIN": "(-2147483647 - 1)",
    "UINT_MAX": "0xffffffffU",
    "LONG_MAX": "0x7fffffffffffffffL",
    "LONG_MIN": "(-0x7fffffffffffffffL - 1)",
    "ULONG_MAX": "0xffffffffffffffffUL",
    **{name: name for name in (*_DRIVER_INTEGERS, *_DRIVER_FLOATS)},
    **dict.fromkeys(CORE_EXTENSIONS, "1"),
    **{name: repr(value) for name, value in _MATHEMATICAL.items()},
    **{f"{name}_F": f"{value!r}f" for name, value in _MATHEMATICAL.items()},
}


def _float_limits(prefix: str, suffix: str, digits: int, top: int) -> dict[str, str]:
    """The macros of <float.h> for a format with so many binary digits and this greatest exponent."""
    largest, smallest = (2 - 2.0 ** (1 - digits)) * 2.0 ** (top - 1), 2.0 ** (2 - top)
    return {
        f"{prefix}_RADIX": "2",
        f"{prefix}_MANT_DIG": str(digits),
        f"{prefix}_DIG": str(int((digits - 1) * math.log10(2))),
        f"{prefix}_MAX_EXP": str(top),
        f"{prefix}_MIN_EXP": f"({3 - top})",
        f"{prefix}_MAX_10_EXP": str(math.floor(math.log10(largest))),
        f"{prefix}_MIN_10_EXP": f"({math.ceil(math.log10(smallest))})",
        f"{prefix}_MAX": largest.hex() + suffix,
        f"{prefix}_MIN": smallest.hex() + suffix,
        f"{prefix}_EPSILON": (2.0 ** (1 - digits)).hex() + suffix,
    }


def macros(target: Target, options: Sequence[str]) -> dict[str, str]:
    """The predefined macros, and those of the -D options."""
    defined = _FIXED | _float_limits("FLT", "f", 24, 128) | dict.fromkeys(target.extensions, "1")
    if FP64 in target.extensions:
        defined |= _float_limits("DBL", "", 53, 1024) | {"HUGE_VAL": "((double)INFINITY)"}
    if FP16 in target.extensions:
        defined |= _float_limits("HALF", "h", 11, 16)
    if target.little_endian:
        defined["__ENDIAN_LITTLE__"] = "1"
    if "-cl-fast-relaxed-math" in options:
        defined["__FAST_RELAXED_MATH__"] = "1"
    for option in options:
        if option.startswith("-D"):
            name, equals, text = option[2:].partition("=")
            defined[name] = text if equals else "1"
    return defined


def _value_types(target: Target) -> list[Scalar | Vector]:
    needs = {DOUBLE: FP64, HALF: FP16}
    scalars = [scalar for scalar in NUMBERS if scalar not in needs or needs[scalar] in target.extensions]
    return [*scalars, *(Vector(scalar, length) for scalar in scalars for length in VECTOR_LENGTHS)]


def prelude(target: Target, names: set[str]) -> str:
    """Declarations that clang lacks without its header, for a program that uses these `names`."""
    word = "long" if target.address_bits == 64 else "int"
    lines = [f"typedef unsigned {name} u{name};" for name in ("char", "short", "int", "long")]
    lines.append(f"typedef unsigned {word} size_t, uintptr_t; typedef {word} ptrdiff_t, intptr_t;")
    lines.append("typedef uint cl_mem_fence_flags;")
    types = _value_types(target)
    for type in types:
        if isinstance(type, Vector) and type.name in names:
            lines.append(f"typedef {_declarable(type)} {type.name};")
    for type in types:
        if f"as_{type.name}" in names:
            lines += [
                f"{_declarable(type)} __attribute__((overloadable)) as_{type.name}({_declarable(other)});"
                for other in types
                if other.size == type.size
            ]
    lines += [f"enum {{ {name} = {value} }};" for name, value in _DRIVER_INTEGERS.items() if name in names]
    lines += [f"constant float {name} = {text};" for name, text in _DRIVER_FLOATS.items() if name in names]
    lines += ["int printf(constant char *format, ...);"] * ("printf" in names)
    return "\n".join(lines) + "\n"


def _declarable(type: Scalar | Vector) -> str:
    if isinstance(type, Scalar):
        return type.name
    return f"__typeof__({type.element.name} __attribute__((ext_vector_type({type.length}))))"


def enabled_extensions(target: Target) -> list[str]:
    """The extensions that a program may use."""
    return [*CORE_EXTENSIONS, *sorted(target.extensions & {FP64, FP16})]


def flags(target: Target, options: Sequence[str]) -> list[str]:
    """The command line for clang."""
    # Without doubles a literal such as 0.5 is a float, as on a device that has none.
    single = FP64 not in target.extensions or "-cl-single-precision-constant" in options
    return [
        *("-x", "cl", "-cl-std=CL1.2", "-target", "spir64" if target.address_bits == 64 else "spir"),
        *("-cl-no-stdinc", "-nostdinc", "-Xclang", "-fdeclare-opencl-builtins"),
        *("-Xclang", "-cl-ext=-all," + ",".join(f"+{name}" for name in enabled_extensions(target))),
        "-D__opencl_c_named_address_space_builtins",
        *("-fno-builtin", "-fno-spell-checking", "-fbracket-depth=512"),
        *("-Werror=array-bounds", "-Wno-error=implicit-int", "-Wno-spir-compat", "-Wno-ignored-pragmas"),
        *(["-cl-single-precision-constant"] if single else []),
    ]
