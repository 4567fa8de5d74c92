"""What every pass is built on: a walk that copies only the nodes above those it replaces."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, TypeVar

from webcl._language import tree
from webcl._language.ctype import Opaque, Record, Type
from webcl._language.interface import Features, HiddenKind
from webcl._language.passes import helpers
from webcl._language.passes.nodes import assign, changed, is_settled, read
from webcl._language.target import Target
from webcl._language.tree import Comma, Constant, Expression, Function, Statement, Temporary, Unit, Variable

_Node = TypeVar("_Node", bound=Statement)

#: Gives what takes a node's place. A statement can become a list of them.
Rule = Callable[[Any], Any]

# The fields of each kind of node that hold other nodes, in the order of evaluation.
_FIELDS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys([tree.Load, tree.Address, tree.Window], ("place",)),
    **dict.fromkeys([tree.Binary, tree.Logical], ("left", "right")),
    **dict.fromkeys([tree.Member, tree.Swizzle], ("base",)),
    **dict.fromkeys([tree.Cast, tree.Unary, tree.Part], ("operand",)),
    **dict.fromkeys([tree.Call, tree.Builtin, tree.Helper, tree.Probe], ("arguments",)),
    **dict.fromkeys([tree.Comma, tree.VectorLiteral], ("operands",)),
    tree.Index: ("base", "index"),
    tree.Assign: ("place", "value"),
    tree.Initialize: ("parts",),
    tree.Conditional: ("condition", "then", "otherwise"),
    tree.Guard: ("condition",),
    tree.If: ("branches", "otherwise"),
    tree.Loop: ("condition", "body", "step"),
    tree.Switch: ("value", "body"),
    tree.Return: ("value",),
}


class Variant(NamedTuple):
    """Which form of a program is wanted."""

    target: Target
    proved: frozenset[int]
    features: Features

    def polls(self, node: Statement) -> bool:
        """Whether a node is a loop that must look at the stop flag."""
        if type(node) is not tree.Loop or node.site is None:
            return False
        return self.features.stop and node.site not in self.proved


class Rewriter:
    """Replaces each node whose exact class has a rule. A rule calls `descend` to have its children rewritten."""

    def __init__(self, rules: dict[type, Rule]) -> None:
        self._rules: dict[type, Rule] = {
            **dict.fromkeys(_FIELDS, self.descend),
            list: self._list,
            tuple: self._pair,
            **rules,
        }

    def rewrite(self, node: Expression) -> Expression:
        rule = self._rules.get(type(node))
        return rule(node) if rule else node

    def rewrite_all(self, statements: list[Statement]) -> list[Statement]:
        return self._list(statements)

    def descend(self, node: _Node) -> _Node:
        """The node with its children rewritten."""
        result, rules = node, self._rules
        for field in _FIELDS.get(type(node), ()):
            child = getattr(node, field)
            if (rule := rules.get(type(child))) and (new := rule(child)) is not child:
                result = changed(node) if result is node else result
                setattr(result, field, new)
        return result

    def _list(self, items: list[Any]) -> list[Any]:
        result: list[Any] = []
        for item in items:
            rule = self._rules.get(type(item))
            new = rule(item) if rule else item
            result += new if type(new) is list and type(item) is not list else [new]
        return items if result == items else result

    def _pair(self, pair: tuple[Any, Any]) -> tuple[Any, ...]:
        return tuple(self._list(list(pair)))


class Pass(Rewriter):
    """Rewrites the functions of a unit in turn. `function` is the copy being made, which a rule may add to."""

    function: Function
    #: Statements to run as `function` starts, before those that earlier passes put there.
    entry: list[Statement]

    def __init__(self, unit: Unit, variant: Variant) -> None:
        self.unit = copy(unit)
        self.variant = variant
        self._made: dict[object, Variable] = {}
        super().__init__(self.rules())

    def rules(self) -> dict[type, Rule]:
        """The nodes that this pass replaces, and how."""
        return {}

    def run(self) -> Unit:
        """The new unit."""
        self.unit.functions = {name: self._copy(each) for name, each in self.unit.functions.items()}
        return self.unit

    def _copy(self, original: Function) -> Function:
        self.function = changed(original, variables=list(original.variables))
        self.entry, self._made = [], {}
        body = self.rewrite_function()
        self.function.body = self.entry + body
        return self.function

    def rewrite_function(self) -> list[Statement]:
        """The new body of `function`."""
        return self.rewrite_all(self.function.body)

    def hidden(self, kind: HiddenKind, parameter: Variable | None = None) -> Expression:
        """The value of a hidden argument."""
        return read(self.function.hidden[kind, parameter])

    def temporary(self, type: Type, name: str = "t", volatile: bool = False) -> Variable:
        """A new private variable."""
        variable = Temporary(name, type, volatile=volatile)
        self.function.variables.append(variable)
        return variable

    def once(self, key: object, name: str, value: Expression, volatile: bool = False) -> Expression:
        """A value that is computed as the function starts, and shared by all who give an equal `key`."""
        if key not in self._made:
            self._made[key] = self.temporary(value.type, name, volatile)
            self.entry.append(assign(self._made[key], value))
        return read(self._made[key])

    def zero(self, type: Type) -> Expression:
        """The zero of any type that a value can have."""
        if not isinstance(type, Record):
            return Constant(type, 0)
        if type not in self._made:
            self._made[type] = self.temporary(type, "zero")
            self.entry.append(helpers.clear(self._made[type]))
        return read(self._made[type])

    def pin(self, value: Expression, steps: list[Expression], assignments_follow: bool = False) -> Expression:
        """Evaluate `value` in `steps`, and give an expression for it that can be evaluated again."""
        if isinstance(value, Comma):
            steps += value.operands[:-1]
            return self.pin(value.operands[-1], steps, assignments_follow)
        if isinstance(value.type, Opaque) or is_settled(value, assignments_follow):
            return value
        variable = self.temporary(value.type)
        steps.append(assign(variable, value))
        return read(variable)
