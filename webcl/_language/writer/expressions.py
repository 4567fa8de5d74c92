"""Writes expressions, each as one operand that needs no further brackets.

A guard never moves a statement or a barrier: operands go into temporaries, and a condition follows in the
same expression. So side effects happen once, and `&&`, `||` and `?:` still skip what they skipped.
"""

from collections.abc import Callable
from typing import Any

from webcl._language import ctype, tree
from webcl._language.ctype import BOOL, VOID, Array, Opaque, Pointer, Record, Scalar, Type, Vector
from webcl._language.program import choice
from webcl._language.reader.builtins import OUT_POINTER
from webcl._language.tree import Constant, Expression, Load, Name, Window, root_of
from webcl._language.writer.frame import Frame
from webcl._language.writer.places import Access, PlaceWriter, swizzled
from webcl._language.writer.support import literal, unsigned

# A compiler recurses once for each comma in a row, so longer rows are grouped in brackets.
_LONGEST_ROW = 128


def _sequence(steps: list[str], result: str) -> str:
    while len(steps) > _LONGEST_ROW:
        steps = [f"({', '.join(steps[i : i + _LONGEST_ROW])})" for i in range(0, len(steps), _LONGEST_ROW)]
    return f"({', '.join([*steps, result])})" if steps else result


def _is_settled(node: Expression) -> bool:
    """Whether writing a value twice gives the same result, provided nothing is assigned in between."""
    if isinstance(node, Load) and isinstance(node.place, Name):
        variable = node.place.variable
        return variable.space == "private" and not (variable.addressed or variable.volatile)
    return isinstance(node, Constant)


def _provable(place: Expression, site: int | None) -> int | None:
    return None if ctype.is_sealed(root_of(place).type) else site


class ExpressionWriter:
    """Writes the expressions of one function."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._support = frame.support
        self._places = PlaceWriter(frame)
        self._assignments = 0
        self._previous: list[str] = []
        # Sites whose condition the enclosing loop has already tested.
        self.tested: set[int | None] = set()
        self._writers: dict[type, Callable[[Any], str]] = {
            tree.Constant: self._constant,
            tree.Symbol: self._symbol,
            tree.Load: self._load,
            tree.Address: self._address,
            tree.Assign: self._assign,
            tree.Previous: lambda _: self._previous[-1],
            tree.Initialize: self._initialize,
            tree.Swizzle: lambda node: swizzled(f"({self.write(node.base)})", node),
            tree.Cast: self._cast,
            tree.Unary: lambda node: f"({node.operator}{self.write(node.operand)})",
            tree.Binary: self._binary,
            tree.Logical: lambda node: (
                f"({self.condition(node.left)} {node.operator} {self.write(node.right)})"
            ),
            tree.Conditional: self._conditional,
            tree.Comma: self._comma,
            tree.VectorLiteral: self._vector,
            tree.Call: self._call,
            tree.Builtin: self._builtin,
        }

    def write(self, node: Expression) -> str:
        return self._writers[type(node)](node)

    def effect(self, node: Expression) -> str:
        """Write an expression whose value is not used."""
        return self._assign(node, used=False) if isinstance(node, tree.Assign) else self.write(node)

    def condition(self, node: Expression) -> str:
        """Write a value that chooses what runs next."""
        text = self.write(node)
        if node not in self._frame.setting.opaque:
            return text
        hidden = self._frame.temporary(node.type, volatile=True)
        return f"({hidden} = {text}, {hidden})"

    def buffer_test(self, place: Expression) -> str:
        """The bounds check of a place in a kernel's argument whose subscript is a variable, else nothing."""
        if not self._places.buffer(root_of(place)):
            return ""
        return self._places.access(place, [*map(self.write, self._places.operands(place))]).condition

    def _operands(self, nodes: list[Expression], steps: list[str], reused: bool = False) -> list[str]:
        """Write operands, and add to `steps` those that must be evaluated beforehand.

        That is all of them if one assigns, since C leaves their order open and a proof relies on it.
        """
        before, texts = self._assignments, []
        for node in nodes:
            texts.append(self.write(node))
        ordered = self._assignments != before and len(nodes) > 1
        if not (ordered or reused):
            return texts
        return [self._pinned(node, text, steps, ordered) for node, text in zip(nodes, texts, strict=True)]

    def _pinned(self, node: Expression, text: str, steps: list[str], always: bool) -> str:
        if isinstance(node, Constant) or isinstance(node.type, Opaque) or (_is_settled(node) and not always):
            return text
        return self._hold(node.type, text, steps)

    def _constant(self, node: Constant) -> str:
        return (
            literal(node.type, node.value) if isinstance(node.type, Scalar) else self._frame.zero(node.type)
        )

    def _symbol(self, node: tree.Symbol) -> str:
        if node.type == ctype.SAMPLER:
            return self._support.sampler(node.text)
        return f"({self._support.type(node.type)})({node.text})"

    def place(self, place: Expression) -> str:
        """Write a place that needs no guard."""
        if isinstance(place, Name):
            return self._frame.name(place.variable)
        return self._places.access(place, [*map(self.write, self._places.operands(place))], writing=True).text

    def _exact(self, text: str, type: Type) -> str:
        """Undo the promotion of a small type by `?:`, and read any byte as a valid `bool`."""
        if type == BOOL:
            return f"(uchar)({text} != 0)"
        return f"({type.name}){text}" if isinstance(type, Scalar) and type.size < 4 else text

    def _load(self, node: Load) -> str:
        if isinstance(node.place, Name) and node.type != BOOL:
            return self._frame.name(node.place.variable)
        steps: list[str] = []
        texts = self._operands(self._places.operands(node.place), steps, reused=True)
        return _sequence(steps, self._read(self._places.access(node.place, texts), node.place, node.site))

    def _read(self, access: Access, place: Expression, site: int | None) -> str:
        if site is None or site in self.tested:
            return self._exact(access.text, place.type)
        zero, provable = self._frame.zero(place.type), _provable(place, site)
        guard, otherwise = access.guard(site, "", " ? ", provable is not None), choice(provable, f" : {zero}")
        if self._frame.setting.gpu and access.fallback and not isinstance(place.type, Record):
            # A branch would stop a GPU from starting several loads at once, so always load something.
            held = self._frame.temporary(place.type)
            early, late = choice(site, f"{held} = {access.fallback}, "), choice(site, held, access.text)
            return self._exact(f"({early}{guard}{late}{otherwise})", place.type)
        return self._exact(f"({guard}{access.text}{otherwise})", place.type)

    def _address(self, node: tree.Address) -> str:
        assert isinstance(node.type, Pointer)
        steps: list[str] = []
        reused = self._places.narrowed(node.place) is not None
        texts = self._operands(self._places.operands(node.place), steps, reused)
        return _sequence(
            steps, self._places.address(node.type, node.place, texts, _provable(node.place, node.site))
        )

    def _assign(self, node: tree.Assign, used: bool = True) -> str:
        steps: list[str] = []
        if node.site is None:
            target = self.place(node.place)
            previous = self._exact(target, node.type)
            if node.postfix and used:
                previous = self._hold(node.type, previous, steps)
            self._previous.append(previous)
            stored = f"{target} = {self.write(node.value)}"
            self._previous.pop()
            self._assignments += 1
            return _sequence([*steps, stored], previous) if node.postfix and used else f"({stored})"
        return self._guarded_assign(node, used)

    def _guarded_assign(self, node: tree.Assign, used: bool) -> str:
        before, operands, texts = self._assignments, self._places.operands(node.place), []
        for operand in operands:
            texts.append(self.write(operand))
        self._previous.append(self._frame.temporary(node.type) if node.compound else "")
        value = self.write(node.value)
        previous = self._previous.pop()
        steps: list[str] = []
        ordered = self._assignments != before
        texts = [self._pinned(*pair, steps, ordered) for pair in zip(operands, texts, strict=True)]
        self._assignments += 1
        if node.compound:
            steps.append(
                f"{previous} = {self._read(self._places.access(node.place, texts), node.place, node.site)}"
            )
        value = self._pinned(node.value, value, steps, always=False)
        access = self._places.access(node.place, texts, writing=True)
        guard = access.guard(node.site, "", " && ", _provable(node.place, node.site) is not None)
        store = f"{'' if node.site in self.tested else guard}({access.text} = {value}, 0)"
        return (
            _sequence([*steps, store], previous if node.postfix else value)
            if used
            else _sequence(steps, store)
        )

    def _hold(self, type: Type, text: str, steps: list[str]) -> str:
        temporary = self._frame.temporary(type)
        steps.append(f"{temporary} = {text}")
        return temporary

    def _initialize(self, node: tree.Initialize) -> str:
        name, type = self._frame.name(node.variable), node.variable.type
        steps = []
        for place, value in node.parts:
            steps.append(f"{self.place(place)} = {self.write(value)}")
        self._assignments += 1
        whole = len(steps) == 1 and isinstance(node.parts[0][0], Name) and steps[0].count(name) == 1
        if isinstance(type, Array | Record):
            steps.insert(0, self._support.clear(name, type))
        elif not whole:
            steps.insert(0, f"{name} = {self._support.zero(type)}")
        return _sequence(steps[:-1], steps[-1]) if len(steps) > 1 else f"({steps[0]})"

    def _cast(self, node: tree.Cast) -> str:
        text, source = self.write(node.operand), node.operand.type
        if isinstance(node.type, Pointer):
            return text
        if node.type == VOID:
            return "(void)0" if isinstance(source, Opaque) and source != VOID else f"(void){text}"
        if isinstance(source, Pointer):
            text = f"{self._support.pointer(source.space)}_number({text})"
        if node.type == BOOL:
            return self._exact(text, BOOL)
        # Without its own brackets, a comma operand would turn a cast to a vector into a literal.
        name = self._support.type(node.type)
        return f"(({name})({text}))" if isinstance(node.type, Vector) else f"({name}){text}"

    def _binary(self, node: tree.Binary) -> str:
        steps: list[str] = []
        left, right = self._operands([node.left, node.right], steps)
        operator, site = node.operator, node.site
        if isinstance(node.left.type, Pointer):
            text = self._of_pointers(node, node.left.type, left, right)
        elif site is None:
            text = f"({left} {operator} {right})"
        elif operator in ("/", "%"):
            assert isinstance(node.type, Scalar | Vector)
            opening = choice(site, f"{self._support.divider(operator, node.type)}(", "(")
            text = f"{opening}{left}{choice(site, ', ', f' {operator} ')}{right})"
        else:
            # An optimiser may assume that signed arithmetic never overflows, and drop a check for it.
            assert isinstance(node.type, Scalar)
            opening = choice(site, f"({node.type.name})(({unsigned(node.type).name})", "(")
            text = f"{opening}{left} {operator} {right})"
        return _sequence(steps, text)

    def _of_pointers(self, node: tree.Binary, type: Pointer, left: str, right: str) -> str:
        nulls = [isinstance(side, Constant) for side in (node.left, node.right)]
        if node.operator in ("==", "!=") and any(nulls):
            # Local and private memory can start at address 0, so only the size tells a null pointer.
            return f"(({right if nulls[0] else left}).size {node.operator} 0)"
        assert isinstance(node.right.type, Pointer)
        first, second = (f"{self._support.pointer(side.space)}_number" for side in (type, node.right.type))
        distance = f"(long)({first}({left}) - {second}({right}))"
        if node.operator != "-":
            return f"({distance} {node.operator} 0)"
        size = self._support.size(type.target) if type.target.size else 1
        return f"({self._support.type(node.type)})({distance} / (long){size})"

    def _conditional(self, node: tree.Conditional) -> str:
        condition = self.condition(node.condition)
        if not ctype.is_integer(node.condition.type):
            condition = f"{condition} != 0"
        return f"({condition} ? {self.write(node.then)} : {self.write(node.otherwise)})"

    def _comma(self, node: tree.Comma) -> str:
        steps = []
        for operand in node.operands[:-1]:
            steps.append(self.effect(operand))
        return _sequence(steps, self.write(node.operands[-1]))

    def _vector(self, node: tree.VectorLiteral) -> str:
        steps: list[str] = []
        texts = self._operands(node.operands, steps)
        return _sequence(steps, f"(({self._support.type(node.type)})({', '.join(texts)}))")

    def _call(self, node: tree.Call) -> str:
        steps: list[str] = []
        arguments = ", ".join(self._operands(node.arguments, steps))
        report = choice(None, "", "", ", wcl_report" if arguments else "wcl_report")
        call = f"{self._support.name(('function', node.name), node.name)}({arguments}{report})"
        return _sequence(steps, self._with_samplers(node, call))

    def _with_samplers(self, node: tree.Call | tree.Builtin, call: str) -> str:
        declared = any(
            isinstance(each, tree.Symbol) and each.type == ctype.SAMPLER for each in node.arguments
        )
        return self._support.kept_apart(call, node.type) if declared else call

    def _builtin(self, node: tree.Builtin) -> str:
        window = next((argument for argument in node.arguments if isinstance(argument, Window)), None)
        if window is not None:
            return self._through_window(node, window)
        steps: list[str] = []
        texts = self._operands(node.arguments, steps, reused=node.site is not None)
        source, result = ctype.lane(node.arguments[0].type) if texts else None, ctype.lane(node.type)
        if node.name.startswith("convert_") and source and result and source.kind == "float" != result.kind:
            return _sequence(steps, self._to_integer(node, result, texts[0]))
        if node.name in ("abs", "abs_diff") and source in (ctype.INT, ctype.LONG):
            return _sequence(steps, self._distance(node, texts))
        call = f"{node.name}({', '.join(texts)})"
        if node.site is None:
            return _sequence(steps, self._with_samplers(node, call))
        image, at = texts[:2]
        inside = (
            f"{self._support.helper('wcl_inside')}({at}, get_image_width({image}), get_image_height({image}))"
        )
        access = Access("", "", inside, f"(long){at}.y * get_image_width({image}) + {at}.x")
        return f"(void){_sequence(steps, '(' + access.guard(node.site, '', ' && ') + f'({call}, 0))')}"

    def _distance(self, node: tree.Builtin, texts: list[str]) -> str:
        """Drivers subtract in the signed type, so their optimisers take `(int)abs(INT_MIN)` to be positive."""
        type = node.arguments[0].type
        assert isinstance(type, Scalar | Vector)
        other = texts[1] if node.name == "abs_diff" else self._support.zero(type)
        return f"{self._support.distance(type)}({texts[0]}, {other})"

    def _to_integer(self, node: tree.Builtin, result: Scalar, text: str) -> str:
        """Out of range, an optimiser may take the result for one number at a check and another after it."""
        source = node.arguments[0].type
        assert isinstance(source, Scalar | Vector)
        _, target, *modes = node.name.split("_")
        if "sat" not in modes and not self._frame.setting.gpu:
            return f"{node.name}({self._support.within(source, result)}({text}))"
        # A GPU saturates at no cost, where a CPU takes several times as long.
        name = "_".join(["convert", target, "sat", *(mode for mode in modes if mode != "sat")])
        return f"{name}({self._support.without_nan(source)}({text}))"

    def _through_window(self, node: tree.Builtin, window: Window) -> str:
        """Call a function that takes a pointer only if all that it would touch is in bounds."""
        assert isinstance(window.type, Pointer)
        position, inner = node.arguments.index(window), self._places.operands(window.place)
        steps: list[str] = []
        flat = [*node.arguments[:position], *inner, *node.arguments[position + 1 :]]
        texts = self._operands(flat, steps, reused=True)
        before, after = texts[:position], texts[position + len(inner) :]
        access = self._places.access(window.place, texts[position : position + len(inner)], window.width)
        pointer = f"({self._support.raw_pointer(window.type)}){access.pointer}"
        call = f"{node.name}({', '.join([*before, pointer, *after])})"
        if node.name in OUT_POINTER:
            # The result does not depend on the pointer, so it stays right.
            otherwise = f"{node.name}({', '.join(before)}, &{self._frame.temporary(window.type.target)})"
        else:
            otherwise = "(void)0" if node.type == VOID else self._frame.zero(node.type)
        guarded = f"({access.guard(window.site, '', ' ? ')}{call}{choice(window.site, f' : {otherwise}')})"
        return _sequence(steps, self._exact(guarded, node.type))
