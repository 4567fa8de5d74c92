"""Evaluates expressions on terms, and notes each site that it cannot prove."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import gcd
from typing import Any

from webcl._language import tree
from webcl._language.ctype import BOOL, INT, LONG, Array, Pointer, Scalar, Vector, is_integer, is_sealed
from webcl._language.proof import builtins, intervals
from webcl._language.proof.intervals import EITHER, Interval, point
from webcl._language.proof.launch import WORK_ITEM_FUNCTIONS
from webcl._language.proof.outline import register_of
from webcl._language.proof.plan import Plan
from webcl._language.proof.relevance import written_by
from webcl._language.proof.state import State, join
from webcl._language.proof.terms import COMPARISONS, Term, Value, lane_types

_MIRRORED = {">": "<", ">=": "<="}
_LARGEST_SUBSCRIPT = 1 << 32


@dataclass(slots=True)
class _Location:
    """A place: its object's size, and its offset as `start` plus each subscript times its stride.

    The first `rooted` steps lead to the place's root.
    """

    size: Term
    start: Term
    steps: list[tuple[Term, int]]
    rooted: int


class Evaluator(ABC):
    """The half of the interpreter that handles expressions. Evaluating one updates `state`."""

    def __init__(
        self,
        plan: Plan,
        state: State,
        work_items: dict[tuple[str, int], Term],
        untrusted: set[tree.Expression],
    ) -> None:
        self.plan = plan
        self.untrusted = untrusted
        self.state = state
        self.terms = state.terms
        self.failed: set[int] = set()
        self._work_items = work_items
        self._previous: list[Value] = []
        self._handlers: dict[type, Callable[[Any], Value | None]] = {
            tree.Constant: self._constant,
            tree.Load: self._load,
            tree.Address: self._address,
            tree.Window: self._window,
            tree.Assign: self._assign,
            tree.Previous: lambda _: self._previous[-1],
            tree.Initialize: self._initialize,
            tree.Cast: self._cast,
            tree.Unary: self._unary,
            tree.Binary: self._binary,
            tree.Logical: self._logical,
            tree.Conditional: self._conditional,
            tree.Comma: lambda node: [self.evaluate(operand) for operand in node.operands][-1],
            tree.Swizzle: lambda node: _pick(self.evaluate(node.base), node),
            tree.VectorLiteral: self._vector,
            tree.Call: self.call,
            tree.Builtin: self._builtin,
            tree.Symbol: lambda _: None,
        }

    @abstractmethod
    def call(self, node: tree.Call) -> Value | None:
        """Run a function of the program."""

    def evaluate(self, node: tree.Expression) -> Value:
        """The value of an expression."""
        if node not in self.plan.live:
            return self.terms.unknown(node.type)
        self.terms.spend(1)
        return self._handlers[type(node)](node) or self.terms.unknown(node.type)

    def branch(self, condition: tree.Expression) -> tuple[State | None, State | None]:
        """Evaluate a condition, and give the states in which it is true and false."""
        if condition not in self.plan.live:
            return self.state, self.state.copy()
        if isinstance(condition, tree.Logical):
            yes, no = self._branch_logical(condition)
        elif isinstance(condition, tree.Unary) and condition.operator == "!":
            no, yes = self.branch(condition.operand)
        else:
            truth = self._truth(condition)
            yes, no = self.state.assuming(truth, 1), self.state.assuming(truth, 0)
        if yes and no and condition in self.untrusted:
            self.note_split()
            either = join([yes, no])
            return either, either and either.copy()
        return yes, no

    def _branch_logical(self, node: tree.Logical) -> tuple[State | None, State | None]:
        order = 1 if node.operator == "&&" else -1
        undecided, decided = self.branch(node.left)[::order]
        if undecided:
            self.state = undecided
            undecided, also_decided = self.branch(node.right)[::order]
            decided = join([decided, also_decided])
        return (undecided, decided) if order == 1 else (decided, undecided)

    def _truth(self, node: tree.Expression) -> Term:
        value = self.evaluate(node)
        return self.state.truth(value[0]) if is_integer(node.type) else self.terms.leaf(EITHER)

    def _require(self, site: int | None, holds: bool) -> None:
        if not holds and site in self.plan.sites:
            self.failed.add(site)

    def note_split(self) -> None:
        """An untrusted condition may go either way."""
        self._require(self.plan.kernel.split_site, holds=False)

    def _constant(self, node: tree.Constant) -> Value | None:
        if isinstance(node.type, Scalar) and node.type.kind != "float":
            return (self.terms.constant(node.type.wrap(int(node.value))),)
        return None

    def _locate(self, place: tree.Expression) -> _Location:
        """Evaluate the pointer and the subscripts in a place."""
        if isinstance(place, tree.Name):
            return _Location(self.terms.constant(place.variable.type.size), self.terms.constant(0), [], 0)
        assert isinstance(place, tree.Index | tree.Member | tree.Swizzle)
        if isinstance(place, tree.Index) and not isinstance(place.base.type, Array):
            size, start = self.evaluate(place.base)
            location = _Location(size, start, [], 1)
        else:
            location = self._locate(place.base)
        if isinstance(place, tree.Index):
            (index,) = self.evaluate(place.index)
            location.steps.append((self.state.convert(index, LONG), place.stride))
        elif isinstance(place, tree.Member):
            location.steps.append((self.terms.constant(place.field.offset), 1))
        return location

    def _offset(self, start: Term, steps: list[tuple[Term, int]]) -> Interval:
        total = self.state.range(start)
        for index, stride in steps:
            total = intervals.add(total, intervals.multiply(self.state.range(index), point(stride)))
        return total

    def _access(self, place: tree.Expression, site: int | None, width: int | None = None) -> None:
        """Evaluate a place in memory, and test that what is accessed there lies inside its object."""
        while isinstance(place, tree.Swizzle):
            place = place.base
        at = self._locate(place)
        if site is None:
            return
        root = self._offset(at.start, at.steps[: at.rooted])
        end = self._offset(at.start, at.steps).high + (place.type.size if width is None else width)
        forward = all(self.state.range(index).low >= 0 for index, _ in at.steps[at.rooted :])
        self._require(site, root.low >= 0 and forward and end <= self.state.range(at.size).low)
        if at.rooted and self.plan.unit.alignment > 1:
            self._require(site, gcd(root.low, root.step) % tree.root_of(place).type.alignment == 0)
        if self.plan.extents:
            self._note_extent(tree.root_of(place), self.state.range(at.size), end)

    def _note_extent(self, root: tree.Name | tree.Index, size: Interval, end: int) -> None:
        """Of a pointer's object only the size is known, so it may be any variable of that size."""
        self.terms.spend(len(self.plan.extents) // 4)
        for variable, extents in self.plan.extents.items():
            if isinstance(root, tree.Name):
                reaches = root.variable is variable
            else:
                is_private = isinstance(root.base.type, Pointer) and root.base.type.space == "private"
                reaches = is_private and variable.addressed and size.holds(variable.type.size)
            if reaches:
                self.failed.update(site for site, extent in extents.items() if end > extent)

    def _address(self, node: tree.Address) -> Value | None:
        at = self._locate(node.place)
        small = all(self.state.range(i).within(-_LARGEST_SUBSCRIPT, _LARGEST_SUBSCRIPT) for i, _ in at.steps)
        self._require(node.site, small)
        limit = 1 << 8 * node.type.size - 2
        if not small or is_sealed(tree.root_of(node.place).type):
            return None
        if not self._offset(at.start, at.steps).within(-limit, limit):
            return None
        offset = at.start
        for index, stride in at.steps:
            distance = self.state.apply("*", LONG, index, self.terms.constant(stride))
            offset = self.state.apply("+", LONG, offset, distance)
        return at.size, offset

    def _window(self, node: tree.Window) -> None:
        self._access(node.place, node.site, node.width)

    def _read(self, place: tree.Expression) -> Value:
        """The value of a register, or of some of its components."""
        if isinstance(place, tree.Swizzle):
            return _pick(self._read(place.base), place) or self.terms.unknown(place.type)
        assert isinstance(place, tree.Name)
        if place.variable not in self.plan.needed:
            return self.terms.unknown(place.type)
        if place.variable not in self.state.values:
            self.state.values[place.variable] = self.terms.unknown(place.type)
        return self.state.values[place.variable]

    def _write(self, place: tree.Expression, value: Value) -> None:
        if isinstance(place, tree.Swizzle):
            changed = dict(zip(place.components, value, strict=True))
            self._write(place.base, tuple(changed.get(*lane) for lane in enumerate(self._read(place.base))))
        elif isinstance(place, tree.Name) and place.variable in self.plan.needed:
            self.state.values[place.variable] = value

    def _load(self, node: tree.Load) -> Value | None:
        if register_of(node.place):
            return self._read(node.place)
        self._access(node.place, node.site)
        contents = self.plan.table(node.place)
        return (self.terms.leaf(contents),) if contents else None

    def _assign(self, node: tree.Assign) -> Value | None:
        register = register_of(node.place)
        if not register:
            self._access(node.place, node.site)
        self._previous.append(self._read(node.place) if register else ())
        value = self.evaluate(node.value)
        previous = self._previous.pop()
        if not register:
            return None
        self._write(node.place, value)
        return previous if node.postfix else value

    def _initialize(self, node: tree.Initialize) -> None:
        if written_by(node) in self.plan.needed:
            self.state.values[node.variable] = (self.terms.constant(0),) * len(lane_types(node.variable.type))
        for place, part in node.parts:
            value = self.evaluate(part)
            if register_of(place):
                self._write(place, value)

    def _cast(self, node: tree.Cast) -> Value | None:
        if node.type == BOOL:
            return (self._truth(node.operand),)
        value, source = self.evaluate(node.operand), node.operand.type
        if isinstance(source, Pointer) and isinstance(node.type, Pointer):
            return value
        types = lane_types(node.type)
        # A bool becomes a vector of -1, which is not followed.
        if is_integer(source) and isinstance(node.type, Scalar if source == BOOL else Scalar | Vector):
            return tuple(self.state.convert(value[0], type) for type in types)
        return value if source == node.type else None

    def _unary(self, node: tree.Unary) -> Value | None:
        value, types = self.evaluate(node.operand), lane_types(node.type)
        if node.operator == "!":
            if is_integer(node.operand.type):
                return (self.state.apply("==", INT, value[0], self.terms.constant(0)),)
            return (self.terms.leaf(EITHER),) if is_integer(node.type) else None
        start = self.terms.constant(-1 if node.operator == "~" else 0)
        return tuple(
            self.state.apply("-", type, start, term) for type, term in zip(types, value, strict=True)
        )

    def _binary(self, node: tree.Binary) -> Value | None:
        left, right = self.evaluate(node.left), self.evaluate(node.right)
        operator, types = node.operator, lane_types(node.type)
        if operator in _MIRRORED:
            operator, left, right = _MIRRORED[operator], right, left
        if operator in COMPARISONS:
            if is_integer(node.left.type):
                return (self.state.apply(operator, INT, left[0], right[0]),)
            return (self.terms.leaf(EITHER),) if is_integer(node.type) else None
        if not types or isinstance(node.left.type, Pointer) or operator in ("&&", "||"):
            self._require(node.site, holds=False)
            return None
        lanes = builtins.by_lane(len(types), [left, right])
        return tuple([self._arithmetic(node, types[0], a, b) for a, b in lanes])

    def _arithmetic(self, node: tree.Binary, type: Scalar, left: Term, right: Term) -> Term:
        state = self.state
        if node.site in self.plan.sites:
            a, b = state.range(left), state.range(right)
            if node.operator in ("/", "%"):
                self._require(node.site, not b.holds(0) and not (b.holds(-1) and a.holds(type.limits[0])))
            else:
                self._require(node.site, intervals.operate(node.operator, type, a, b).within(*type.limits))
        if type.kind == "unsigned" and node.operator in ("+", "-", "*"):
            left, right = _before_wrapping(left, type), _before_wrapping(right, type)
        return state.apply(node.operator, type, left, right)

    def _logical(self, node: tree.Logical) -> Value:
        """The right operand's term has a meaning only when it was evaluated, and only then does it count."""
        left = self._truth(node.left)
        before, proceed = self.state, int(node.operator == "&&")
        going, stopping = before.assuming(left, proceed), before.assuming(left, 1 - proceed)
        if going is None:
            return (left,)
        trusted = node.left not in self.untrusted
        if stopping and not trusted:
            self.note_split()
        self.state = going if trusted else before.copy()
        right = self._truth(node.right)
        self.state = join([self.state, stopping if trusted else before]) or before
        return (self.state.apply("&" if proceed else "|", INT, left, right),) if trusted else ()

    def _conditional(self, node: tree.Conditional) -> Value | None:
        results = []
        for state, operand in zip(self.branch(node.condition), (node.then, node.otherwise), strict=True):
            if state:
                self.state = state
                results.append((self.evaluate(operand), self.state))
        if len(results) < 2:
            return results[0][0] if results else None
        (value, state), (other_value, other) = results
        self.state = join([state, other]) or state
        return state.either_value(value, other, other_value)

    def _vector(self, node: tree.VectorLiteral) -> Value | None:
        terms = [term for operand in node.operands for term in self.evaluate(operand)]
        return tuple(terms) if len(terms) == len(lane_types(node.type)) else None

    def _builtin(self, node: tree.Builtin) -> Value | None:
        arguments = [self.evaluate(argument) for argument in node.arguments]
        if node.name in WORK_ITEM_FUNCTIONS:
            axis = self.state.range(arguments[0][0]) if arguments else point(0)
            result = None if axis.step else self._work_items.get((node.name, axis.low))
            return (result,) if result else None
        if node.site is not None:
            for size, coordinate in zip(arguments[0], arguments[1], strict=True):
                self._require(
                    node.site, self.state.range(coordinate).within(0, self.state.range(size).low - 1)
                )
        return builtins.result_of(node.name, lane_types(node.type), arguments, self.state)


def _pick(value: Value, swizzle: tree.Swizzle) -> Value | None:
    """Some components of a vector. Nothing is known of the fourth of three."""
    inside = max(swizzle.components) < len(value)
    return tuple(value[component] for component in swizzle.components) if inside else None


def _before_wrapping(term: Term, type: Scalar) -> Term:
    """Undo a conversion to an unsigned type, which would turn -1 to 1 into the type's whole range.

    A sum, difference or product wraps to the same result either way.
    """
    if term.operator == "cast" and term.type == type:
        inner = term.operands[0]
        if inner.bounds.high - inner.bounds.low <= type.limits[1]:
            return inner
    return term
