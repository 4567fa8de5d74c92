"""Under -cl-fast-relaxed-math, puts inline code in the place of a driver's slow `sin`, `cos`, `exp`, `log` and `pow`.

Each reduces its argument and sums a short series, within the error that OpenCL allows under that option. Outside the
range where that holds, and so for a zero or negative base and the like, the driver's own function is still called.
"""

from string import Template
from typing import NamedTuple

from webcl._language import ctype
from webcl._language.ctype import FLOAT, Vector
from webcl._language.passes import helpers
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Expression


class _Inline(NamedTuple):
    """`steps` leave the result in `r`, which is good where `holds`. $F and $I are the types of floats and ints."""

    steps: list[str]
    holds: str


def _reduce(value: str, period: str) -> list[str]:
    """Splits a value into `n` periods and a rest `a`. The large term leaves `n` in a float's low bits."""
    return [
        f"$I n = as_$I({value} * (1.0f / {period}) + 0x1.8p23f) - 0x4B400000;",
        f"$F a = {value} - convert_$F(n) * {period}, s = a * a;",
    ]


def _wave(series: str) -> _Inline:
    steps = [*_reduce("x", "M_PI_F"), f"$F r = as_$F(as_u$I({series}) ^ as_u$I(n) << 31);"]
    return _Inline(steps, "(x > -1e3f) & (x < 1e3f)")


def _exponential(value: str) -> _Inline:
    series = "0.49999994f + a * (0.16666521f + a * (4.166839e-2f + a * (8.36871e-3f + a * 1.3814613e-3f)))"
    scaled = f"$F r = as_$F(as_u$I(1.0f + (a + s * ({series}))) + (as_u$I(n) << 23));"
    return _Inline([*_reduce(value, "M_LN2_F"), scaled], f"({value} > -86.0f) & ({value} < 86.0f)")


def _logarithm(result: str) -> _Inline:
    """Splits `x` into a power of two and a factor `m` near 1."""
    series = "2.0f * z + z * t * (0.66666776f + t * (0.39977542f + t * 0.29871726f))"
    steps = [
        "$I e = as_$I(as_u$I(x) - 0x3F3504F3u) >> 23;",
        "$F m = as_$F(as_u$I(x) - (as_u$I(e) << 23)), z = (m - 1.0f) / (m + 1.0f), t = z * z;",
        f"$F {result} = {series} + convert_$F(e) * M_LN2_F;",
    ]
    return _Inline(steps, "(as_$I(x) >= 0x00800000) & (as_$I(x) < 0x7F800000)")


def _power() -> _Inline:
    log, exp = _logarithm("l"), _exponential("p")
    return _Inline([*log.steps, "$F p = y * l;", *exp.steps], f"{log.holds} & {exp.holds}")


_INLINE = {
    "sin": _wave("a + a * s * (-0.16666657f + s * (8.3330091e-3f + s * (-1.9806113e-4f + s * 2.598e-6f)))"),
    "cos": _wave("1.0f + s * (-0.4999993f + s * (4.1663937e-2f + s * (-1.3855574e-3f + s * 2.3187022e-5f)))"),
    "exp": _exponential("x"),
    "log": _logarithm("r"),
    "pow": _power(),
    "powr": _power(),
}


class InlineRelaxedMath(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        inline = _INLINE.get(node.name.removeprefix("native_"))
        if inline is None or ctype.lane(node.type) != FLOAT:
            return node
        word, names = helpers.name_of(node.type), "xy"[: len(node.arguments)]
        lanes = [f"ok.s{n:x}" for n in range(node.type.length)] if isinstance(node.type, Vector) else ["ok"]
        choice = f"return {' & '.join(lanes)} ? r : {node.name}({', '.join(names)});"
        body = Template("\n  ".join([*inline.steps, f"$I ok = {inline.holds};", choice]))
        heading = f"{word} wcl_relaxed_{node.name}_{word}({', '.join(f'{word} {name}' for name in names)})"
        text = body.substitute(F=word, I=word.replace("float", "int"))
        return helpers.call(node.type, heading, text, *node.arguments)
